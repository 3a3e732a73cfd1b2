find_package(Eigen3 3.4 CONFIG REQUIRED)
find_library(SVM_LIBRARY svm REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc content/*.cc detectors/*.cc policies/*.cc preferences/*.cc)
playvane_library(model SOURCES ${sources}
  DEPS absl::flat_hash_map absl::inlined_vector absl::strings)
target_link_libraries(playvane_model PRIVATE Eigen3::Eigen ${SVM_LIBRARY})
# Vector instructions add in an order that differs between processors, and a replayed journal must
# give the same alarms on all of them.
target_compile_definitions(playvane_model PRIVATE EIGEN_DONT_VECTORIZE)
# Otherwise a square root is a call.
target_compile_options(playvane_model PRIVATE -fno-math-errno)
# Its parts share the path that every action takes, which one translation unit lets the compiler
# inline.
set_target_properties(playvane_model PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(detectors/elliptic_envelope.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Stories share nothing with the code above but the archive.
file(GLOB sources CONFIGURE_DEPENDS story/*.cc)
playvane_library(story_model SOURCES ${sources}
  DEPS absl::inlined_vector absl::strings)
target_link_libraries(playvane_story_model PRIVATE Eigen3::Eigen)
target_compile_definitions(playvane_story_model PRIVATE EIGEN_DONT_VECTORIZE)
