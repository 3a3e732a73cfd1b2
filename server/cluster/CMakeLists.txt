find_package(OpenSSL REQUIRED)

playvane_library(cluster
  SOURCES broadcast.cc cluster.cc membership.cc mover.cc peer_identity.cc peer_link.cc plan.cc
          router.cc routed_ingest.cc
  DEPS playvane_engine playvane_peer_messages)
target_link_libraries(playvane_cluster PRIVATE playvane_peer_stubs OpenSSL::Crypto spdlog::spdlog)
set_target_properties(playvane_cluster PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
