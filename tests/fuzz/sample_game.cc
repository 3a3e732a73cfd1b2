#include "tests/fuzz/sample_game.h"

#include "google/protobuf/text_format.h"
#include "tests/fuzz/targets.h"

namespace playvane::fuzz {
namespace {

template <typename Message>
Message Parsed(const std::string& text) {
  Message message;
  Require(google::protobuf::TextFormat::ParseFromString(text, &message), "this parses: " + text);
  return message;
}

}  // namespace

v1::PutGameRequest SampleGame(size_t variant) {
  auto request = Parsed<v1::PutGameRequest>(R"(
    game {
      id: 'town' action_types: ['look', 'talk', 'read'] neutral_types: 'move'
      distractions {id: 'bird' type: 'look' only_in: 'inn'}
      distractions {id: 'bard' type: 'talk' never_in: 'well'}
      distractions {id: 'book' type: 'read'}
      story {
        weights {key: 'location_flow' value: 1} weights {key: 'pace' value: 0}
        own_features: 'pace' player_share: 0.5
        plot_points {id: 'a' location: 'inn' thought: 't' characters: 'cook'}
        plot_points {id: 'b' location: 'well' motivated_by: 'a' objects: 'key'}
        plot_points {id: 'c' location: 'inn' subplot: 's' after_any: ['a', 'b']}
        plot_points {id: 'z' ending: true after_all: 'c'}
        manager_actions {id: 'hint' kind: MANAGER_ACTION_KIND_HINT plot_point: 'b'}
        manager_actions {id: 'deny' kind: MANAGER_ACTION_KIND_DENY plot_point: 'a'}
      }
    }
    profile {
      popularity {types {key: 'look' value: 1.5}}
      at_location {key: 'inn' value {types {key: 'talk' value: 2}}}
      after_type {key: 'talk' value {types {key: 'read' value: 0.5}}}
      alarm_rates {per_thousand: 1 log_odds: 4}
    })");
  v1::Game& game = *request.mutable_game();
  game.mutable_bandit()->set_policy(static_cast<v1::PolicyKind>(variant + 1));
  // The later variants keep the default detector.
  if (variant < v1::DETECTOR_KIND_ONE_CLASS_SVM) {
    v1::DetectorSettings& detector = *game.mutable_detector();
    detector.set_kind(static_cast<v1::DetectorKind>(variant + 1));
    detector.set_train_window(12);
    detector.set_gap_window(2);
    detector.set_test_window(6);
  }
  return request;
}

v1::IngestRequest SamplePlay(int actions) {
  auto request = Parsed<v1::IngestRequest>(R"(
    game: 'town'
    sessions {
      player_id: 'p' session_id: 's' first_seq: 2 gap_lost: true
      events {plot {id: 'b' manager_action: 'hint' features {key: 'pace' value: 0.5}
                    alternatives {id: 'a' features {key: 'pace' value: 1}}}}
      events {plot {id: 'c'} client_time_ms: 1800000000000}
      events {plot {id: 'z'} play_time_ms: 5}
      events {plot {id: 'a' restart: true}}
      events {action {type: 'move' location: 'well'}}
      events {start {labels {key: 'build' value: '1'} test_player: true}}
      events {tester {command: TESTER_COMMAND_FORCE_RECOVERY}}
      events {scene {decision_token: 'AQU' rank_token: 'r1'}}
      events {scene {decision_token: 'AQU' failed: 'bird' placed_for_others: 'book'}}
      events {offer {add: 'read' withdraw: 'look' placed: 'bard' gone: 'book'}}
      events {action {type: 'look' forced: true}}
      events {action {type: 'talk'} play_time_ms: 100}
      events {action {type: 'talk'} play_time_ms: 200}
      events {action {type: 'talk'} play_time_ms: 300}
      events {action {type: 'talk'} play_time_ms: 400}
      events {action {type: 'read'} play_time_ms: 90000}
    })");
  const auto scene = Parsed<v1::Event>(
      "scene {location: 'inn' available: ['look', 'talk'] placed: ['bard', 'book']}");
  v1::SessionEvents& session = *request.mutable_sessions(0);
  for (int i = 0; i < actions; ++i) {
    if (i % 8 == 0) *session.add_events() = scene;
    v1::Action& action = *session.add_events()->mutable_action();
    action.set_type(2 * i < actions ? "look" : "talk");
    if (2 * i >= actions && i % 8 == 1) action.set_distraction("bard");
  }
  return request;
}

}  // namespace playvane::fuzz
