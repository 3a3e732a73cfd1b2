#include "client/replay/load/stored_check.h"

#include <deque>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "playvane/v1/game_service.pb.h"
#include "playvane/v1/ops_service.pb.h"

namespace playvane {
namespace {

constexpr size_t kChecksInFlight = 32;
constexpr size_t kDifferencesShown = 5;

class StoredChecker {
 public:
  StoredChecker(const ReplayOptions& options, OpsCaller& ops) : options_(options), ops_(ops) {}

  // False once a call has failed.
  bool Ask(const SentPlayer& player) {
    for (const SentSession& session : player.sessions) {
      v1::GetSessionRequest request;
      request.set_game(options_.game);
      request.set_player_id(player.id);
      request.set_session_id(session.id);
      request.set_page_size(1);
      open_.push_back(
          {ops_.Start("OpsService", "GetSession", request), player.id, session.id, session.events});
      if (!Compare(kChecksInFlight)) return false;
    }
    v1::GetPlayerRequest request;
    request.set_game(options_.game);
    request.set_player_id(player.id);
    open_.push_back(
        {ops_.Start("GameService", "GetPlayer", request), player.id, std::nullopt, player.actions});
    ShowProgress();
    return Compare(kChecksInFlight);
  }

  absl::StatusOr<StoredCheck> Finish() {
    if (!Compare(0)) return status_;
    return check_;
  }

 private:
  struct Expected {
    OpsCaller::OpenCall call;
    std::string player;
    std::optional<std::string> session;
    // The session's events, or else the player's actions.
    uint64_t count;
  };

  // Takes answers until only `left` are open.
  bool Compare(size_t left) {
    for (; status_.ok() && open_.size() > left; open_.pop_front()) {
      Expected& expected = open_.front();
      const absl::Status status =
          expected.session ? CompareSession(expected) : ComparePlayer(expected);
      // What the server never heard of has been compared as empty.
      if (!absl::IsNotFound(status)) status_ = status;
    }
    return status_.ok();
  }

  absl::Status CompareSession(Expected& expected) {
    v1::GetSessionResponse response;
    absl::Status status = ops_.Finish(std::move(expected.call), response);
    const v1::Session& stored = response.session();
    ++check_.sessions;
    check_.stored_events += stored.event_count();
    if (stored.event_count() != expected.count) {
      Differs(expected,
              absl::StrCat("holds ", stored.event_count(), " events, not ", expected.count));
    } else if (stored.next_seq() != expected.count + 1) {
      Differs(expected,
              absl::StrCat("expects number ", stored.next_seq(), ", not ", expected.count + 1));
    }
    return status;
  }

  absl::Status ComparePlayer(Expected& expected) {
    v1::GetPlayerResponse stored;
    absl::Status status = ops_.Finish(std::move(expected.call), stored);
    ++check_.players;
    if (stored.action_count() != expected.count) {
      Differs(expected,
              absl::StrCat("has ", stored.action_count(), " actions, not ", expected.count));
    }
    return status;
  }

  void Differs(const Expected& expected, const std::string& how) {
    if (++check_.differences > kDifferencesShown) return;
    check_.examples.push_back(absl::StrCat(
        expected.session ? absl::StrCat("session ", Quoted(*expected.session), " of ") : "",
        "player ", Quoted(expected.player), " ", how));
  }

  void ShowProgress() {
    const auto now = std::chrono::steady_clock::now();
    if (!options_.show_progress || now - shown_at_ < kProgressInterval) return;
    options_.show_progress(absl::StrCat("Checking: ", check_.sessions, " sessions, ",
                                        check_.stored_events, " events"));
    shown_at_ = now;
  }

  const ReplayOptions& options_;
  OpsCaller& ops_;
  std::deque<Expected> open_;
  absl::Status status_;
  StoredCheck check_;
  std::chrono::steady_clock::time_point shown_at_;
};

}  // namespace

absl::StatusOr<StoredCheck> CheckStored(const Traffic& traffic, const ReplayOptions& options,
                                        OpsCaller& ops) {
  StoredChecker checker(options, ops);
  traffic.VisitSent([&](const SentPlayer& player) { return checker.Ask(player); });
  return checker.Finish();
}

}  // namespace playvane
