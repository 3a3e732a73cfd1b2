#include "tools/speed/ranking.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/random.h"
#include "base/try.h"
#include "playvane/v1/game_service.pb.h"
#include "playvane/v1/ops_service.pb.h"
#include "tools/speed/bench.h"

namespace playvane::speed {
namespace {

constexpr char kRankMethod[] = "/playvane.v1.GameService/Rank";
constexpr size_t kRankedTypes = 10;
constexpr size_t kRankedPlayers = 500;
// Enough for each player to have met most of 200 items.
constexpr size_t kRankedScenes = 200;
// The calls are timed in turns, and the median is taken, since the machine's speed varies.
constexpr int kRankRounds = 5;

std::string RankedType(size_t item) { return absl::StrCat("t", item % kRankedTypes); }

v1::PutGameRequest RankedGame(const std::string& id, size_t items) {
  v1::PutGameRequest request;
  v1::Game& game = *request.mutable_game();
  game.set_id(id);
  for (size_t type = 0; type < kRankedTypes; ++type) game.add_action_types(RankedType(type));
  for (size_t item = 0; item < items; ++item) {
    v1::Content& content = *game.add_content();
    content.set_id(absl::StrCat("item-", item));
    content.set_data(absl::StrCat("Prefabs/Item", item));
    (*content.mutable_types())[RankedType(item / kRankedTypes)] += 1;
    (*content.mutable_types())[RankedType(item)] += 3;
  }
  return request;
}

// One player's play, in which they take the best-liked of three random items.
std::string RankedPlay(const std::string& game, size_t items, size_t player, const char* visit) {
  v1::IngestRequest request;
  request.set_game(game);
  v1::SessionEvents& session = *request.add_sessions();
  session.set_player_id(absl::StrCat("p", player));
  session.set_session_id(visit);
  session.set_first_seq(1);
  SplitMix random(player);
  for (size_t scene = 0; scene < kRankedScenes; ++scene) {
    const std::vector<size_t> shown = {random.Below(items), random.Below(items),
                                       random.Below(items)};
    v1::Scene& offer = *session.add_events()->mutable_scene();
    for (const size_t item : shown) offer.add_content(absl::StrCat("item-", item));
    const size_t taken =
        std::ranges::min(shown, {}, [&](size_t item) { return (item + player) % kRankedTypes; });
    v1::Action& action = *session.add_events()->mutable_action();
    action.set_type(RankedType(taken));
    action.set_content(absl::StrCat("item-", taken));
  }
  return request.SerializeAsString();
}

absl::Status Answered(const Answer& answer) { return answer.body.status(); }

absl::Status PlayRanked(Bench& bench, const std::string& game, size_t items, const char* visit) {
  auto write = [&, player = size_t{0}](size_t, std::string& bytes) mutable -> size_t {
    if (player == kRankedPlayers) return 0;
    bytes = RankedPlay(game, items, player++, visit);
    return 2 * kRankedScenes;
  };
  return bench.Measure({.method = kIngestMethod, .senders = 4, .write = write, .check = Answered})
      .status();
}

template <typename Request>
Traffic Questions(const char* method, const std::string& game) {
  auto write = [game, random = SplitMix(1)](size_t, std::string& bytes) mutable {
    Request request;
    request.set_game(game);
    request.set_player_id(absl::StrCat("p", random.Below(kRankedPlayers)));
    bytes = request.SerializeAsString();
    return 1;
  };
  return {.method = method, .senders = 64, .write = write, .check = Answered};
}

absl::StatusOr<double> AddedMicroseconds(Bench& bench, size_t items, double seconds) {
  const std::string game = absl::StrCat("ranked-", items);
  PV_TRY(bench.server().Call("PutGame", RankedGame(game, items)).status());
  PV_TRY(PlayRanked(bench, game, items, "first"));
  v1::FitProfileRequest fit;
  fit.set_game(game);
  PV_TRY(bench.server().Call("FitProfile", fit).status());
  // A player moves to the new profile with their next event.
  PV_TRY(PlayRanked(bench, game, items, "second"));

  std::vector<double> added;
  for (int round = 0; round < kRankRounds; ++round) {
    const Pace pace{seconds / kRankRounds};
    PV_ASSIGN(const Throughput plain,
              bench.Measure(Questions<v1::DecideRequest>(kDecideMethod, game), pace));
    PV_ASSIGN(const Throughput ranked,
              bench.Measure(Questions<v1::RankRequest>(kRankMethod, game), pace));
    added.push_back(1e6 *
                    (ranked.server_seconds / ranked.events - plain.server_seconds / plain.events));
  }
  std::ranges::sort(added);
  return added[added.size() / 2];
}

}  // namespace

absl::Status MeasureRanking(const SpeedOptions& options, Findings& findings) {
  PV_ASSIGN(auto bench, Bench::Start(options, {.crowd = {.sessions = 100}}));
  std::vector<double> each;
  for (const size_t items : {200, 2'000, 10'000}) {
    PV_ASSIGN(const double added, AddedMicroseconds(*bench, items, options.sizes.seconds));
    const std::string name =
        absl::StrCat("rank: server µs beyond the call, with ", items, " items");
    findings.AddFigure(name, added, 1);
    if (each.empty()) findings.AddLimit(name, added, 10);
    each.push_back(added / static_cast<double>(items));
  }
  findings.AddLimit("rank: time for each item, with 10,000 over 200", each.back() / each.front(),
                    1);
  return absl::OkStatus();
}

}  // namespace playvane::speed
