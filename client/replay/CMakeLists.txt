find_package(nlohmann_json CONFIG REQUIRED)
find_package(utf8cpp CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

playvane_library(
  replay
  SOURCES action_log.cc action_order.cc bot_traffic.cc csv_parser.cc drive.cc game_setup.cc
          latency_histogram.cc load.cc load_report.cc log_columns.cc log_reader.cc log_traffic.cc
          log_values.cc ops_caller.cc printable.cc replay.cc replay_report.cc report_phrases.cc
          schedule.cc stored_check.cc aligned.cc csv_cell.cc export_sender.cc exported_event.cc
          json_fields.cc log_builder.cc log_game.cc log_input.cc log_types.cc progress.cc
          row_batch.cc staged_actions.cc type_edits.cc
  DEPS playvane_bots playvane_sdk playvane_messages absl::status absl::statusor absl::strings)
target_link_libraries(
  playvane_replay PRIVATE absl::flat_hash_map absl::flat_hash_set absl::str_format absl::time
                          nlohmann_json::nlohmann_json simdjson::simdjson utf8cpp ZLIB::ZLIB
                          ${CSV_LIBRARY})
