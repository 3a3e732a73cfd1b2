playvane_test(base DEPS playvane_text)
