playvane_test(engine
  SOURCES controls_test.cc fold_test.cc game_test.cc life_cycle_test.cc live_play_test.cc methods_test.cc
          odd_input_test.cc ops_test.cc privacy_test.cc profile_test.cc revisions_test.cc rig.cc storage_test.cc story_test.cc
  DEPS playvane_ops)
set_target_properties(engine_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
