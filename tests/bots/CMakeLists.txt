playvane_test(bots
  SOURCES agents_test.cc demo_test.cc goal_agent_test.cc playthrough_test.cc random_test.cc
          random_world_test.cc world_test.cc
  DEPS playvane_game playvane_harness)
