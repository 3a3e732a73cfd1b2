#include "client/sdk/cpp/scene_watch.h"

#include <algorithm>
#include <utility>
#include <variant>

namespace playvane::sdk {
namespace {

void TakeOne(const std::string& id, std::vector<std::string>& ids) {
  if (const auto found = std::find(ids.begin(), ids.end(), id); found != ids.end())
    ids.erase(found);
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

void NoteWithdrawals(const Acknowledgement& ack, SessionState& session, Updates& updates) {
  for (const std::string& id : ack.withdraw) {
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

std::vector<std::shared_ptr<SessionState>> SceneWatch::TakeDue(Time now) {
  if (due_ == Time::max() && !sessions_.empty()) due_ = now + options_.withdrawal_interval;
  if (now < due_) return {};

  std::vector<std::shared_ptr<SessionState>> sessions;
  for (const std::weak_ptr<SessionState>& handle : std::exchange(sessions_, {})) {
    std::shared_ptr<SessionState> session = handle.lock();
    if (session == nullptr) continue;
    session->watched = !session->distractions.empty();
    if (!session->watched) continue;
    sessions_.push_back(handle);
    // The server may not know the session yet.
    if (session->acknowledged_seq > 1) sessions.push_back(std::move(session));
  }
  due_ = sessions_.empty() ? Time::max() : now + options_.withdrawal_interval;
  return sessions;
}

}  // namespace playvane::sdk
