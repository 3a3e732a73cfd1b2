playvane_test(games DEPS playvane_games)
