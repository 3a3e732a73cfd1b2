
playvane_test(story
  SOURCES definition_test.cc effect_test.cc estimators_test.cc features_test.cc lab_test.cc manager_test.cc
  DEPS playvane_engine playvane_lab)
