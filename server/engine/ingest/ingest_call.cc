// The engine's calls that take events.
#include <utility>

#include "base/try.h"
#include "base/worker_pool.h"
#include "server/engine/commit/writer.h"
#include "server/engine/engine.h"
#include "server/engine/ingest/admission.h"
#include "server/engine/ingest/detector_threads.h"
#include "server/engine/ingest/ingestion.h"
#include "server/engine/links/linker.h"

namespace playvane {
namespace {

// Fewer take less time than waking a thread does. More would hold up the event loop's other calls,
// and keep a connection to one core.
constexpr size_t kEventsWorthAThread = 64;
constexpr size_t kCallsOfABusyServer = 3;

}  // namespace

void Engine::Ingest(std::string request, Reply<std::string> reply, std::function<void()> applied) {
  absl::StatusOr<std::shared_ptr<const ParsedIngest>> parsed = ParseIngest(std::move(request));
  if (parsed.ok()) return Ingest(*std::move(parsed), {}, std::move(reply), std::move(applied));
  if (applied) applied();
  reply(parsed.status());
}

absl::StatusOr<std::shared_ptr<const ParsedIngest>> Engine::ParseIngest(std::string request) const {
  auto parsed = std::make_shared<ParsedIngest>();
  parsed->bytes = std::move(request);
  PV_ASSIGN(parsed->request, WireRequest::Parse(parsed->bytes));
  PV_ASSIGN(const std::shared_ptr<Game> game, FindGame(parsed->request.game));
  parsed->game = game->number();
  for (WireEntry& entry : parsed->request.entries)
    entry.player = game->hasher().Player(entry.player_id);
  return parsed;
}

void Engine::Ingest(std::shared_ptr<const ParsedIngest> request, std::vector<uint32_t> indexes,
                    Reply<std::string> reply, std::function<void()> applied) {
  struct Call {
    Reply<std::string> reply;
    std::function<void()> applied;
    std::optional<Ingestion> ingestion;
    bool admitted = false;
  };
  const auto call = std::make_shared<Call>();
  call->reply = std::move(reply);
  call->applied = std::move(applied);

  const auto start = [&]() -> absl::Status {
    PV_ASSIGN(std::shared_ptr<Memory> memory, writer_->ForWriting());
    Ingestion& ingestion =
        call->ingestion.emplace(std::move(memory), std::move(request), std::move(indexes),
                                absl::ToUnixMillis(options_.clock()));
    PV_TRY(ingestion.Begin());
    PV_TRY(admission_->Enter(ingestion.game(), ingestion.weight(), writer_->policy().swamped()));
    call->admitted = true;
    return absl::OkStatus();
  };
  const auto finish = [this, call](const absl::Status& status) {
    if (call->admitted) admission_->Leave(call->ingestion->game(), call->ingestion->weight());
    status.ok() ? call->reply(call->ingestion->TakeResponse()) : call->reply(status);
  };
  const auto commit = [this, call, finish](const absl::Status& status) {
    if (call->applied && !IsMoved(status)) call->applied();
    if (!status.ok()) return finish(status);
    if (call->ingestion->guests().empty())
      return writer_->AwaitCommit(call->ingestion->memory(), finish);
    writer_->AwaitCommit(call->ingestion->memory(), [this, call,
                                                     finish](const absl::Status& committed) {
      committed.ok() ? linker_->Carry(call->ingestion->game(), call->ingestion->guests(), finish)
                     : finish(committed);
    });
  };

  if (const absl::Status started = start(); !started.ok()) return commit(started);

  const uint32_t game = call->ingestion->game();
  const auto apply = [this, call, commit, game] {
    const absl::StatusOr<bool> done = call->ingestion->Advance(nullptr);
    if (!done.ok() || *done) return commit(done.status());
    const auto resume = [this, call, commit] {
      commit(call->ingestion->Advance(&store_).status());
    };
    const absl::Status queued =
        call->ingestion->slow() ? detector_threads_->Post(game, call->ingestion->weight(), resume)
                                : loaders_->Offer(game, resume);
    if (!queued.ok()) commit(queued);
  };
  // While few calls wait, the event loop has time for this one. And a slow detector's thread takes
  // calls in the order in which they came.
  const bool busy = admission_->queued_bytes() > kCallsOfABusyServer * call->ingestion->weight();
  if (!busy || call->ingestion->events() < kEventsWorthAThread || call->ingestion->slow())
    return apply();
  if (const absl::Status queued = appliers_->Offer(game, apply); !queued.ok()) commit(queued);
}

}  // namespace playvane
