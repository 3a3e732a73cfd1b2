// Targets whose input ends up in a player, who is then used as the server would.
#include <algorithm>
#include <memory>
#include <optional>

#include "server/engine/ingest/wire_request.h"
#include "server/engine/stored/held_player.h"
#include "server/games/definition.h"
#include "server/games/profile_message.h"
#include "server/model/story/drama_manager.h"
#include "server/players/answers.h"
#include "server/players/event_detail.h"
#include "server/players/wire_event.h"
#include "tests/fuzz/sample_game.h"
#include "tests/fuzz/targets.h"

namespace playvane::fuzz {
namespace {

constexpr int64_t kNowMs = 1'800'000'000'000;

// One player of one game, with no store.
class Stage {
 public:
  explicit Stage(const v1::PutGameRequest& request)
      : edition_(request.game(), vocabulary_, request.profile()) {}

  // Applies a serialized IngestRequest to one session. False if any of it was refused.
  bool Ingest(absl::string_view bytes) {
    const absl::StatusOr<WireRequest> request = WireRequest::Parse(bytes);
    if (!request.ok()) return false;
    bool accepted = true;
    for (const WireEntry& entry : request->entries) {
      if (entry.gap_lost) Apply({.kind = Event::Kind::kLost, .number = 1});
      for (const absl::string_view wire : request->EventsOf(entry)) {
        const Event event = ReadWireEvent(wire, edition_, vocabulary_);
        if (event.fault != Fault::kNone) {
          Explain(event.fault, wire);
          accepted = false;
        }
        Require(event == ReadWireEvent(wire, edition_, vocabulary_), "a resent event is the same");
        if (v1::Event detail;
            event.kind == Event::Kind::kScene && ReadDetail(wire, detail) == Fault::kNone)
          Require(event.detail == CanonicalBytes(detail), "a scene's detail is canonical");
        CheckStoredForm(event);
        Apply(event);
      }
    }
    return accepted;
  }

  void Apply(const Event& event) {
    Effects effects;
    player_->Apply(session(), event, edition_, kNowMs, effects);
  }

  // What Decide, GetPlayer and GetStoryWeights ask.
  void Ask() {
    v1::DecideRequest request;
    request.set_location("inn");
    request.add_available("look");
    request.set_explain(true);
    player_->player().Read(edition_, [&](const PlayerModel& model) {
      DecisionFor(request, edition_, vocabulary_, model);
    });
    DescribePlayer(edition_, player_->player());
    const auto& story = player_->player().facts().story;
    if (edition_.story() == nullptr || story == nullptr) return;
    const WeightBelief belief = story->BeliefUnder(*edition_.story());
    Population(edition_.story()->story, {&belief, 1}).Of(belief);
    story->Current(*edition_.story());
  }

  // What ManageStory asks.
  void Manage() const {
    if (edition_.story() == nullptr) return;
    const Story& story = edition_.story()->story;
    DramaManager(story, 1).Advise(StoryRun(story), {}, story.author, {}).Draw(0.5);
  }

  // The session's stored scene behind its length, and then the player's stored state.
  std::string Save() {
    session().dirty = true;
    Commit commit;
    TallyChanges tallies;
    OpenManifests manifests;
    player_->Save(edition_, commit, tallies, manifests);
    player_->Saved();
    std::string bytes;
    PutVarint(bytes, commit.sessions.at(0).state.size());
    return bytes + commit.sessions.at(0).state + commit.players.at(0).state;
  }

  bool Load(absl::string_view bytes) {
    ByteReader in(bytes);
    const SessionRow row{.status = static_cast<int>(SessionStatus::kLive),
                         .state = std::string(in.Bytes(in.Varint()))};
    std::string state;
    while (!in.empty()) state += in.Bytes(1).front();
    absl::StatusOr<std::unique_ptr<HeldPlayer>> loaded = HeldPlayer::Load({.state = state});
    if (!loaded.ok()) return false;
    player_ = *std::move(loaded);
    return player_->Add(row).ok();
  }

  // Whatever events lead to must load again, or the player would be lost.
  void CheckReload() {
    const std::string saved = Save();
    Require(Load(saved), "a saved player loads");

    Ask();
  }

 private:
  static void CheckStoredForm(const Event& event) {
    std::string bytes;
    EventCodec().Write(event, {}, bytes);
    ByteReader in(bytes);
    Stamp stamp;
    Require(EventCodec().Read(in, stamp) == event && in.ok(), "an event is stored whole");
  }

  HeldSession& session() {
    HeldSession* const found = player_->Find(0);
    return found != nullptr ? *found : player_->Open(0, 0);
  }

  Vocabulary vocabulary_;
  Edition edition_;
  std::unique_ptr<HeldPlayer> player_ = std::make_unique<HeldPlayer>(PlayerKey{}, Player(1, 1, 1));
};

const v1::PutGameRequest& Variant(size_t variant) {
  static const std::vector<v1::PutGameRequest> kGames = [] {
    std::vector<v1::PutGameRequest> games(kGameVariants);
    for (size_t i = 0; i < games.size(); ++i) games[i] = SampleGame(i);
    return games;
  }();
  return kGames.at(variant);
}

bool RunIngest(absl::string_view input) {
  Stage stage(Variant(TakeChoice(input, kGameVariants)));
  const bool accepted = stage.Ingest(input);
  stage.Ask();
  stage.Apply({.kind = Event::Kind::kExpiry});
  stage.CheckReload();
  return accepted;
}

Seeds IngestSeeds() {
  Seeds seeds;
  for (size_t variant = 0; variant < kGameVariants; ++variant) {
    v1::IngestRequest play = SamplePlay(variant % 2 == 0 ? 64 : 48);
    play.mutable_sessions(0)->add_events()->mutable_end();
    seeds.push_back(WithChoice(variant, play.SerializeAsString()));
  }
  seeds.push_back(WithChoice(kGameVariants - 1, SamplePlay(2).SerializeAsString()));
  return seeds;
}

bool RunState(absl::string_view input) {
  static const std::string kPlay = SamplePlay(10).SerializeAsString();
  Stage stage(Variant(TakeChoice(input, kGameVariants)));
  if (!stage.Load(input)) return false;
  stage.Ask();
  // The first action is in the scene that was loaded.
  stage.Apply({.type = {.symbol = 1}});
  stage.Ingest(kPlay);
  stage.Ask();
  stage.Apply({.kind = Event::Kind::kEnd});
  stage.Save();
  return true;
}

// Players who are learning, watching and recovering.
Seeds StateSeeds() {
  Seeds seeds;
  for (size_t variant = 0; variant < kGameVariants; ++variant) {
    for (const int events : {12, 52, 62, 72}) {
      v1::IngestRequest play = SamplePlay(80);
      auto& all = *play.mutable_sessions(0)->mutable_events();
      all.DeleteSubrange(events, all.size() - events);
      Stage stage(Variant(variant));
      stage.Ingest(play.SerializeAsString());
      seeds.push_back(WithChoice(variant, stage.Save()));
    }
  }
  return seeds;
}

bool RunDefinition(absl::string_view input) {
  static const std::string kPlay = SamplePlay(48).SerializeAsString();
  v1::PutGameRequest request;
  if (!request.ParseFromString(std::string(input)) || !CheckDefinition(request.game()).ok() ||
      !CheckProfile(request.profile()).ok()) {
    return false;
  }
  Stage stage(request);
  stage.Ingest(kPlay);
  stage.Manage();
  stage.CheckReload();
  return true;
}

Seeds DefinitionSeeds() {
  Seeds seeds(kGameVariants);
  for (size_t i = 0; i < seeds.size(); ++i) seeds[i] = Variant(i).SerializeAsString();
  return seeds;
}

}  // namespace

Target IngestTarget() { return {"ingest", RunIngest, IngestSeeds}; }
Target StateTarget() { return {"state", RunState, StateSeeds}; }
Target DefinitionTarget() { return {"definition", RunDefinition, DefinitionSeeds}; }

}  // namespace playvane::fuzz
