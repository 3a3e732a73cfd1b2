playvane_test(log SOURCES log_test.cc DEPS playvane_replay)
playvane_test(sdk SOURCES sdk_test.cc replay_test.cc load_test.cc lossy_proxy.cc
  DEPS playvane_harness playvane_replay gRPC::grpc++)
playvane_test(console SOURCES console_test.cc DEPS playvane_harness playvane_replay)
