playvane_library(ops SOURCES messages.cc queries.cc DEPS playvane_engine)
set_target_properties(playvane_ops PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
