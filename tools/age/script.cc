#include "tools/age/script.h"

#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/random.h"
#include "tools/speed/measured_server.h"

namespace playvane::age {
namespace {

// Nobody but the founders prefers the last.
constexpr std::array kActionTypes = {"talk",  kCommonType, "fight", "loot",
                                     "craft", "sneak",     "trade", kOldType};
constexpr uint64_t kRooms = 16;
constexpr uint64_t kEventsPerScene = 20;
// Enough for the model to settle, and for the recovery after a change to end.
constexpr uint64_t kActionsPerFavorite = 80;
constexpr uint64_t kEventsPerVeteranShift = 200;
constexpr uint64_t kStoriesOfAShifter = 10;
// Slow enough for each action to be a choice.
constexpr uint64_t kPlayMsPerEvent = 5'000;

constexpr char kTwoOpenings[] = R"(
  plot_points { id: 'letter' location: 'letter' }
  plot_points { id: 'rumour' location: 'rumour' }
  plot_points { id: 'finale' ending: true after_any: ['letter', 'rumour'] }
  manager_actions { id: 'hint-letter' kind: MANAGER_ACTION_KIND_HINT plot_point: 'letter' })";

// Uuid's kinds, after those of the cohorts.
constexpr uint64_t kSessionKind = 100;
constexpr uint64_t kJunkKind = 101;

void AddLabel(v1::Start& start, const std::string& label) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(label, '=');
  (*start.mutable_labels())[parts.first] = parts.second;
}

void AddScene(v1::SessionEvents& entry, uint64_t room) {
  v1::Scene& scene = *entry.add_events()->mutable_scene();
  scene.set_location(absl::StrCat("room-", room % kRooms));
  for (const char* type : kActionTypes) scene.add_available(type);
}

void AddAction(v1::SessionEvents& entry, const std::string& type) {
  v1::Event& event = *entry.add_events();
  event.mutable_action()->set_type(type);
  event.set_play_time_ms((entry.first_seq() + entry.events_size()) * kPlayMsPerEvent);
}

// Four times in five the favourite, and otherwise each type in turn.
const char* TypeAt(uint64_t turn, const char* favorite) {
  return turn % 5 != 4 ? favorite : kActionTypes.at(turn / 5 % kActionTypes.size());
}

void AddShift(v1::SessionEvents& entry, const char* new_favorite) {
  for (uint64_t turn = 0; turn < 2 * kActionsPerFavorite; ++turn) {
    if (turn % kEventsPerScene == 0) AddScene(entry, turn / kEventsPerScene);
    AddAction(entry, TypeAt(turn, turn < kActionsPerFavorite ? kActionTypes[0] : new_favorite));
  }
}

void AddStory(v1::SessionEvents& entry, uint64_t choice) {
  for (const char* id : {choice % 2 == 0 ? "letter" : "rumour", "finale"}) {
    entry.add_events()->mutable_plot()->set_id(id);
  }
}

// Lifts for each room and type, as a fit gives, and so near 1 that they change nobody's verdict.
v1::Profile ProfileOfFit(uint64_t fit) {
  v1::Lifts lifts;
  for (const char* type : kActionTypes) (*lifts.mutable_types())[type] = 1;
  (*lifts.mutable_types())[kCommonType] += static_cast<float>(fit % 1'000) / 100'000;
  v1::Profile profile;
  profile.set_actions(fit);
  *profile.mutable_popularity() = lifts;
  for (const char* type : kActionTypes) (*profile.mutable_after_type())[type] = lifts;
  for (uint64_t room = 0; room < kRooms; ++room) {
    (*profile.mutable_at_location())[absl::StrCat("room-", room)] = lifts;
  }
  return profile;
}

}  // namespace

v1::PutGameRequest Script::Put(uint64_t edit, uint64_t fit) const {
  v1::PutGameRequest request;
  v1::Game& game = *request.mutable_game();
  game.set_id(kGame);
  for (const char* type : kActionTypes) game.add_action_types(type);
  for (uint64_t i = 0; i < distractions_; ++i) {
    v1::Distraction& distraction = *game.add_distractions();
    distraction.set_id(absl::StrCat("distraction-", i));
    distraction.set_type(kActionTypes.at(i % kActionTypes.size()));
  }
  for (const char* type : kActionTypes) {
    v1::Content& item = *game.add_content();
    item.set_id(absl::StrCat("quest-", type));
    (*item.mutable_types())[type] = 1;
  }
  game.mutable_rollout()->set_holdout(0.2);
  game.mutable_bandit()->set_per_recovery(40 + edit);
  speed::MergeText(kTwoOpenings, *game.mutable_story());
  if (fit > 0) *request.mutable_profile() = ProfileOfFit(fit);
  return request;
}

std::string Script::Uuid(uint64_t kind, uint64_t number) const {
  const uint64_t salt = SubSeed(seed_, kind);
  // No two numbers give the same bits.
  const uint64_t bits = SubSeed(salt, number);
  return absl::StrFormat("%08x-%04x-%04x-%04x-%012x", bits >> 32, bits >> 16 & 0xffff,
                         bits & 0xffff, kind, salt >> 16);
}

std::string Script::PlayerId(Cohort cohort, uint64_t player) const {
  return Uuid(static_cast<uint64_t>(cohort), player);
}

std::string Script::SessionId(uint64_t session) const { return Uuid(kSessionKind, session); }

v1::SessionEvents Script::Entry(Cohort cohort, uint64_t player, uint64_t session) const {
  v1::SessionEvents entry;
  entry.set_player_id(PlayerId(cohort, player));
  entry.set_session_id(SessionId(session));
  entry.set_first_seq(1);
  return entry;
}

v1::SessionEvents Script::Session(Cohort cohort, uint64_t player, uint64_t session,
                                  bool junk) const {
  v1::SessionEvents entry = Entry(cohort, player, session);
  v1::Start& start = *entry.add_events()->mutable_start();
  start.set_test_player(cohort == Cohort::kTester);
  if (cohort == Cohort::kFounder) {
    AddLabel(start, kOldLabel);
    AddShift(entry, kOldType);
    return entry;
  }
  AddLabel(start, cohort >= Cohort::kRecent ? kNewLabel : kCommonLabel);
  if (cohort == Cohort::kAbandoner) return entry;

  if (cohort == Cohort::kShifter) {
    AddShift(entry, kCommonType);
    for (uint64_t story = 0; story < kStoriesOfAShifter; ++story) AddStory(entry, player + story);
  } else {
    if (cohort == Cohort::kTester && session == 0) {
      entry.add_events()->mutable_tester()->set_command(v1::TESTER_COMMAND_FORCE_RECOVERY);
    }
    AddScene(entry, session);
    AddAction(entry, TypeAt(session, kActionTypes[0]));
    if (junk) {
      const std::string unique = Uuid(kJunkKind, player * kSessionsEach + session);
      AddLabel(start, "match=" + unique);
      AddAction(entry, unique);
    } else {
      AddAction(entry, cohort == Cohort::kRecent ? kNewType : kActionTypes[0]);
    }
    if (cohort != Cohort::kCrowd) AddStory(entry, player + session);
  }
  entry.add_events()->mutable_end();
  return entry;
}

v1::SessionEvents Script::Stretch(Cohort cohort, uint64_t player, uint64_t first_seq,
                                  uint64_t events) const {
  v1::SessionEvents entry = Entry(cohort, player, 0);
  entry.set_first_seq(first_seq);
  for (uint64_t turn = first_seq - 1; turn < first_seq - 1 + events; ++turn) {
    if (turn % kEventsPerScene == 0) {
      AddScene(entry, turn / kEventsPerScene);
      continue;
    }
    const uint64_t favorite = cohort == Cohort::kVeteran ? turn / kEventsPerVeteranShift : player;
    AddAction(entry, TypeAt(turn, kActionTypes.at(favorite % (kActionTypes.size() - 1))));
  }
  return entry;
}

}  // namespace playvane::age
