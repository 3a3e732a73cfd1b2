# The town is compiled in, so that the program needs no files beside it.
file(READ town.txtpb town)
file(CONFIGURE OUTPUT client/bots/town.inc CONTENT "R\"world(@town@)world\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS town.txtpb)

playvane_library(bots
  SOURCES agents.cc bursty_agent.cc game_definition.cc goal_agent.cc playthrough.cc preferences.cc
          random_player.cc random_world.cc scenario.cc story.cc timed_world.cc town.cc world.cc
  DEPS playvane_messages absl::statusor absl::strings)
target_include_directories(playvane_bots SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
