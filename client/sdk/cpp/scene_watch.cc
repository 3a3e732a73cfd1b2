#include "client/sdk/cpp/scene_watch.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "playvane/v1/game_service.pb.h"

namespace playvane::sdk {
namespace {

// Far below the server's limit on the entries of one request.
constexpr size_t kSessionsPerCheck = 1'000;

void TakeOne(const std::string& id, std::vector<std::string>& ids) {
  if (const auto found = std::ranges::find(ids, id); found != ids.end()) ids.erase(found);
}

void AddAll(const std::vector<std::string>& more, std::vector<std::string>& ids) {
  ids.insert(ids.end(), more.begin(), more.end());
}

void UpdateDistractions(const EventBody& body, std::vector<std::string>& ids) {
  if (const auto* action = std::get_if<PackedAction>(&body)) {
    if (!action->distraction.empty()) TakeOne(action->distraction, ids);
  } else if (const auto* taking = std::get_if<Boxed<ContentAction>>(&body)) {
    TakeOne((*taking)->action.distraction, ids);
  } else if (const auto* scene = std::get_if<Boxed<Scene>>(&body)) {
    ids = (*scene)->placed;
    AddAll((*scene)->placed_for_others, ids);
  } else if (const auto* change = std::get_if<Boxed<OfferChange>>(&body)) {
    for (const std::string& id : (*change)->gone) TakeOne(id, ids);
    AddAll((*change)->placed, ids);
  } else if (std::holds_alternative<End>(body)) {
    ids.clear();
  }
}

}  // namespace

void NoteWithdrawals(const v1::SessionAck& ack, SessionState& session, Updates& updates) {
  for (const std::string& id : ack.withdraw()) {
    if (std::erase(session.distractions, id) > 0) {
      updates.withdrawals.push_back({session.player_id, session.id, id});
    }
  }
}

void SceneWatch::Follow(const QueuedEvent& event) {
  // A scene from an earlier client's spool ended when that client's process did.
  if (event.position == kRestoredPosition) return;
  SessionState& session = *event.session;
  UpdateDistractions(event.body, session.distractions);
  if (!session.distractions.empty() && !std::exchange(session.watched, true)) {
    sessions_.push_back(event.session);
  }
}

std::vector<SceneWatch::Check> SceneWatch::StartChecks(Time now) {
  if (due_ == Time::max() && !sessions_.empty()) due_ = now + options_.withdrawal_interval;
  if (now < due()) return {};

  std::vector<Check> checks;
  v1::IngestRequest request;
  request.set_game(options_.game);
  Check check;
  const auto close_check = [&] {
    check.request = request.SerializeAsString();
    checks.push_back(std::exchange(check, {}));
    request.clear_sessions();
  };
  for (const std::weak_ptr<SessionState>& handle : std::exchange(sessions_, {})) {
    const std::shared_ptr<SessionState> session = handle.lock();
    if (session == nullptr) continue;
    session->watched = !session->distractions.empty();
    if (!session->watched) continue;
    sessions_.push_back(handle);
    // The server may not know the session yet.
    if (session->acknowledged_seq == 1) continue;
    v1::SessionEvents& entry = *request.add_sessions();
    entry.set_player_id(session->player_id);
    entry.set_session_id(session->id);
    entry.set_first_seq(session->acknowledged_seq);
    check.sessions.push_back(handle);
    check.sent.push_back({.first_seq = session->acknowledged_seq});
    check.bytes += session->player_id.size() + session->id.size() + kEntryFramingBytes;
    if (check.sent.size() == kSessionsPerCheck || check.bytes >= limit_.bytes()) close_check();
  }
  if (!check.sent.empty()) close_check();
  open_checks_ = checks.size();
  due_ = sessions_.empty() ? Time::max() : now + options_.withdrawal_interval;
  return checks;
}

void SceneWatch::FinishCheck(const Check& check, const Reply& reply, Updates& updates) {
  v1::IngestResponse response;
  const bool failed = ReadVerdicts(reply, check.sent, response).code != Code::kOk;
  if (failed) failed_bytes_ = std::max(failed_bytes_, check.bytes);
  if (--open_checks_ == 0) {
    if (failed_bytes_ == 0) {
      limit_.NoteSuccess();
    } else {
      // `too_large` could shrink a call to one session, and all of a round's calls go out at once.
      limit_.NoteFailure(std::exchange(failed_bytes_, 0), /*too_large=*/false);
    }
  }
  if (failed) return;
  for (int i = 0; i < response.sessions_size(); ++i) {
    const std::shared_ptr<SessionState> session = check.sessions[i].lock();
    if (session == nullptr) continue;
    NoteWithdrawals(response.sessions(i), *session, updates);
    // The entry was refused, as for a deleted player. Asking again would not help.
    if (response.sessions(i).next_seq() == 0) session->distractions.clear();
  }
}

}  // namespace playvane::sdk
