#include "server/engine/registry/fitter.h"

#include <malloc.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/engine/peers.h"
#include "server/engine/registry/stored_traces.h"

namespace playvane {
namespace {

constexpr auto kSchedulePause = std::chrono::seconds(1);
// A quarter of a contended core. With much less, a busy server would keep FitProfile's caller, and
// its own shutdown, waiting for a long time.
constexpr int kNiceness = 5;

absl::StatusOr<uint64_t> TotalActions(Store& store, uint32_t game) {
  PV_ASSIGN(const auto rows, store.Tallies({game, TallyKind(Tally::kStanding, 0)}));
  double actions = 0;
  for (const TallyRow& row : rows) {
    if (row.b == kStandingActions) actions += row.value;
  }
  return static_cast<uint64_t>(actions);
}

// Tastes from little play are better than none, however much play the lifts came from.
uint64_t ChoicesToBeat(const Edition& edition) {
  return LacksTastes(edition.profile()) ? 0 : edition.profile().actions();
}

// What a fit may replace. Nothing but a request replaces lifts whose tastes are still to be fitted.
absl::StatusOr<FitScope> ScopeOf(const Edition& edition, bool background) {
  const absl::Status unpinned = CheckNotPinned(edition);
  if (LacksTastes(edition.profile()) && (background || !unpinned.ok())) return FitScope::kTastes;
  PV_TRY(unpinned);
  return FitScope::kWhole;
}

absl::Status TooFewActions(const Edition& edition, const Traces& traces) {
  size_t actions = 0;
  for (const Trace& trace : traces.players) actions += trace.size();
  const v1::Game& game = edition.record().game();
  return absl::FailedPreconditionError(absl::StrCat(
      "a profile needs at least ", kFitLeastActions, " actions, and the game \"",
      absl::Utf8SafeCEscape(game.id()), "\" has ", actions, " in its recent sessions",
      traces.actions_per_choice > 1 ? ", counting each interval of real-time play as one" : "",
      game.profile().leave_out().empty() ? "" : ", outside profile.leaveOut"));
}

}  // namespace

Fitter::~Fitter() {
  thread_.Stop();
  for (const Request& request : requests_) {
    for (const auto& reply : request.replies)
      reply(absl::UnavailableError("the server is stopping"));
  }
}

void Fitter::Fit(uint32_t game, Reply<v1::FitProfileResponse> reply) {
  const MutexLock lock(mutex_);
  const auto it = std::ranges::find(requests_, game, &Request::game);
  (it != requests_.end() ? *it : requests_.emplace_back(Request{game}))
      .replies.push_back(std::move(reply));
  thread_.Wake();
}

BackgroundThread::Rest Fitter::Step() {
  // On Linux this affects only the calling thread.
  [[maybe_unused]] thread_local const int lowered = nice(kNiceness);
  MutexLock lock(mutex_);
  if (requests_.empty()) {
    lock.Unlock();
    return options_.background_fits && FitNextDue() ? BackgroundThread::Rest() : kSchedulePause;
  }
  const Request request = std::move(requests_.front());
  requests_.pop_front();
  lock.Unlock();
  const absl::StatusOr<v1::FitProfileResponse> response = Refit(request.game, std::nullopt);
  for (const auto& reply : request.replies) reply(response);
  return {};
}

bool Fitter::FitNextDue() {
  const absl::StatusOr<std::shared_ptr<Memory>> memory = writer_.ForWriting();
  if (!memory.ok() || !(*memory)->partitions.front()->serving()) return false;
  const absl::Time now = options_.clock();
  for (uint32_t number = 1; const Game* game = (*memory)->registry.Find(number); ++number) {
    const std::shared_ptr<const Edition> edition = game->edition();
    if (game->deleted()) continue;
    const bool lacking = LacksTastes(edition->profile());
    const Rules& rules = edition->rules();
    const bool used = rules.detector.kind == DetectorKind::kStyleFilter || rules.content != nullptr;
    if (!lacking && (!used || !CheckNotPinned(*edition).ok())) continue;
    const uint64_t traffic = TotalActions(store_, number).value_or(0);
    FitSchedule& schedule = schedules_.try_emplace(number, now).first->second;
    if (lacking) schedule.AwaitTastes(edition->profile().version());
    if (!schedule.Due(traffic, ChoicesToBeat(*edition), now)) continue;
    schedule.Tried(traffic, now);
    if (const absl::Status status = Refit(number, traffic).status(); !status.ok()) {
      spdlog::warn("cannot fit a profile: {}", status.ToString());
    }
    return true;
  }
  return false;
}

absl::StatusOr<v1::FitProfileResponse> Fitter::Refit(uint32_t number,
                                                     std::optional<uint64_t> traffic) {
  // The traces are tens of megabytes, which glibc would keep for this thread alone.
  const absl::Cleanup give_memory_back = [] { malloc_trim(0); };
  PV_ASSIGN(const std::shared_ptr<Memory> memory, writer_.ForWriting());
  Game* game = memory->registry.Find(number);
  if (game == nullptr) return absl::NotFoundError("the game's definition was not committed");
  PV_TRY(ScopeOf(*game->edition(), traffic.has_value()).status());
  if (options_.peers != nullptr) options_.peers->Checkpoint();
  PV_TRY(writer_.Checkpoint());

  const std::shared_ptr<const Edition> edition = game->edition();
  PV_ASSIGN(const FitScope scope, ScopeOf(*edition, traffic.has_value()));
  const std::string id = absl::Utf8SafeCEscape(edition->record().game().id());
  const auto store = [&](const v1::Profile& profile) -> absl::StatusOr<uint32_t> {
    PV_ASSIGN(const uint32_t version,
              memory->registry.SetProfile(*game, *edition, profile, scope,
                                          absl::ToUnixMillis(options_.clock())));
    PV_TRY(writer_.CommitWith(*memory, [](Commit& /*commit*/) {}));
    return version;
  };
  PV_ASSIGN(const Traces traces, GatherStoredTraces(store_, *game, *edition));
  bool waits = false;
  if (traffic) {
    FitSchedule& schedule = schedules_.at(number);
    schedule.set_actions_per_choice(traces.actions_per_choice);
    waits = !FitSchedule::Enough(schedule.ChoicesIn(*traffic), ChoicesToBeat(*edition));
  }
  const auto fit = scope == FitScope::kWhole ? FitToTraces : FitTastesToTraces;
  const std::optional<v1::Profile> profile = waits ? std::nullopt : fit(*edition, traces);
  // This is known long before there are choices enough for a fit, and changes what a choice is.
  if (traces.real_time && !edition->profile().real_time()) {
    v1::Profile marked = edition->profile();
    marked.set_real_time(true);
    if (!profile) PV_TRY(store(marked).status());
    spdlog::info("play is real-time: game=\"{}\"", id);
  }
  if (waits) {
    spdlog::info("a fit waits for more real-time play: game=\"{}\"", id);
    return v1::FitProfileResponse();
  }
  if (!profile) return TooFewActions(*edition, traces);
  PV_ASSIGN(const uint32_t version, store(*profile));
  spdlog::info("fitted game=\"{}\" profile={} players={} actions={}", id, version,
               profile->players(), profile->actions());
  v1::FitProfileResponse response;
  response.set_version(version);
  response.set_players(profile->players());
  response.set_actions(profile->actions());
  return response;
}

}  // namespace playvane
