#include "client/game/demo.h"

#include <array>
#include <chrono>

#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/bots/agents.h"
#include "client/bots/game_definition.h"
#include "client/bots/town.h"
#include "client/replay/game_setup.h"
#include "client/replay/ops_caller.h"
#include "google/protobuf/util/message_differencer.h"

namespace playvane::game {
namespace {

constexpr size_t kShiftTurn = 100;  // As in Vinogradov (2024), section 3.3.2.
constexpr size_t kLastTurn = 300;
constexpr double kDemoHoldout = 0.2;
constexpr double kConfident = 0.9;
// Far longer than a game would wait, so that a busy machine does not change the story.
constexpr std::chrono::seconds kPatience(20);

// A quest is four parts `type` and one part `also`.
struct DemoQuest {
  const char* id;
  const char* title;
  const char* type;
  const char* also;
};
constexpr std::array<DemoQuest, 10> kDemoQuests = {{
    {"feud", "Settle a feud", "talk", "look"},
    {"witness", "Question a witness", "talk", "touch"},
    {"will", "Decipher a will", "read", "look"},
    {"recipe", "Trace a lost recipe", "read", "eat"},
    {"watch", "Keep the night watch", "look", "talk"},
    {"forgery", "Spot a forgery", "look", "read"},
    {"clock", "Mend the town clock", "touch", "look"},
    {"harvest", "Pick the orchard", "touch", "eat"},
    {"pies", "Judge the pie fair", "eat", "talk"},
    {"truffles", "Hunt for truffles", "eat", "touch"},
}};

absl::Status DefineDemoTown(OpsCaller& ops) {
  v1::Game town = bots::DefineGame(bots::Town(), kDemoGame);
  for (const DemoQuest& quest : kDemoQuests) {
    v1::Content& item = *town.add_content();
    item.set_id(quest.id);
    (*item.mutable_types())[quest.type] = 4;
    (*item.mutable_types())[quest.also] = 1;
    item.set_data(absl::StrCat(quest.title, " (", quest.type, ")"));
  }
  // No profile is fitted to earlier demos, so that a seed always tells one story.
  town.mutable_profile()->set_pinned(true);
  return DefineSampleGame(ops, town);
}

// A returning player would start from the model that an earlier demo left.
std::string UnusedPlayerId(sdk::Client& client, uint64_t seed) {
  for (int run = 1;; ++run) {
    std::string id = absl::StrCat("bot-", seed, "-", run);
    client.GetPlayer(id);
    sdk::Updates updates;
    while (updates.players.empty()) updates = client.Poll(kPatience);
    if (updates.players.front().action_count == 0) return id;
  }
}

absl::Status FetchShifts(OpsCaller& ops, DemoRecord& record) {
  v1::ListShiftsRequest request;
  request.set_game(kDemoGame);
  request.set_include_unmet(true);
  request.set_player_id(record.player_id);
  return ops.ForEachPage<v1::ListShiftsResponse>("ListShifts", request, [&](const auto& page) {
    record.shifts.insert(record.shifts.end(), page.shifts().begin(), page.shifts().end());
  });
}

// The demo shows what Playvane has learned of the bot, which the SDK withholds in the holdout.
sdk::PlayerModel OwnModel(SampleGame& game, OpsCaller& ops) {
  sdk::PlayerModel model = game.Model();
  if (!model.from_population) return model;
  v1::GetPlayerRequest request;
  request.set_game(kDemoGame);
  request.set_player_id(model.player_id);
  v1::GetPlayerResponse served;
  model.error =
      std::string(ops.Finish(ops.Start("GameService", "GetPlayer", request), served).message());
  const v1::GetPlayerResponse& own = served.has_own() ? served.own() : served;
  model.preferences = {own.preferences().begin(), own.preferences().end()};
  model.uncertainty = {own.uncertainty().begin(), own.uncertainty().end()};
  model.favorite = own.favorite();
  model.confidence = own.confidence();
  model.from_population = false;
  return model;
}

// Fills in the record's player, turns, models and rankings.
absl::Status PlayTown(const Endpoint& server, OpsCaller& ops, DemoRecord& record) {
  const bots::World& town = bots::Town();
  sdk::Client client({.game = kDemoGame, .answer_timeout = kPatience}, server.Connect());
  record.player_id = UnusedPlayerId(client, record.seed);
  bots::GoalAgent agent;
  SampleGame game(client, town, agent, bots::Random(record.seed), record.player_id);

  const bots::Preferences before = bots::Favoring(town.types().size(), record.old_favorite);
  while (game.problems().empty() && record.turns.size() < record.shift_turn) {
    record.turns.push_back(game.PlayTurn(before));
  }
  record.model_before = OwnModel(game, ops);
  record.ranking_before = game.Rank();
  bool recovered = false;
  while (game.problems().empty()) {
    record.turns.push_back(game.PlayTurn(record.truth));
    const bool late = record.turns.size() >= kLastTurn;
    record.model_after = OwnModel(game, ops);
    const sdk::PlayerModel& model = record.model_after;
    if (model.phase == sdk::Phase::kRecovering) {
      recovered = true;
      continue;
    }
    const bool changed = model.favorite != record.model_before.favorite;
    if (late || (recovered && changed && model.confidence >= kConfident)) break;
  }
  record.ranking_after = game.Rank();
  game.End();

  if (!game.problems().empty()) return absl::UnavailableError(game.problems().front());
  for (const sdk::PlayerModel* model : {&record.model_before, &record.model_after}) {
    if (!model->error.empty()) return absl::UnavailableError(model->error);
  }
  for (const sdk::Ranking* ranking : {&record.ranking_before, &record.ranking_after}) {
    if (!ranking->error.empty() && !ranking->refused) return absl::UnavailableError(ranking->error);
  }
  if (record.model_after.action_count != record.turns.size()) {
    return absl::AbortedError(
        absl::StrCat("something else has played as ", record.player_id, "; run the demo again"));
  }
  if (!client.Shutdown(kPatience)) return absl::UnavailableError("events went unacknowledged");
  return absl::OkStatus();
}

}  // namespace

absl::Status DefineTownWithHoldout(const Endpoint& server, const std::string& game) {
  v1::Game town = bots::DefineGame(bots::Town(), game);
  town.mutable_rollout()->set_holdout(kDemoHoldout);
  OpsCaller ops(server, kPatience);
  PV_ASSIGN(const ServedGame served, DefineGameIfAbsent(ops, game, [&] { return town; }));
  if (google::protobuf::util::MessageDifferencer::Equals(served.game, town))
    return absl::OkStatus();
  return absl::AlreadyExistsError(
      absl::StrCat("the server has a game called ", Quoted(game),
                   " with another definition, which was left as it is; name a new game"));
}

absl::StatusOr<DemoRecord> PlayDemo(const Endpoint& server, uint64_t seed) {
  const bots::World& town = bots::Town();
  DemoRecord record{.seed = seed,
                    .old_favorite = town.FindType("talk").value(),
                    .new_favorite = town.FindType("read").value(),
                    .shift_turn = kShiftTurn};
  record.truth = bots::Favoring(town.types().size(), record.new_favorite);
  OpsCaller ops(server, kPatience);
  PV_TRY(DefineDemoTown(ops));
  PV_TRY(PlayTown(server, ops, record));
  PV_TRY(FetchShifts(ops, record));
  return record;
}

}  // namespace playvane::game
