// Batches of 256 events from request bytes to a synced commit, with checkpoints and no network.
#include <benchmark/benchmark.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/engine/engine.h"
#include "server/model/random.h"
#include "storage/sqlite_store.h"

namespace playvane {
namespace {

constexpr int kBatchEvents = 256;
constexpr int kBenchmarkTypes = 8;
// A multiple of the batches in flight times their sessions, so that no session is in two of them.
constexpr int kBenchmarkSessions = 10'240;

// Writes requests that visit every session in turn.
class BatchSource {
 public:
  BatchSource() {
    for (int i = 0; i < kBenchmarkSessions; ++i) {
      ids_.push_back(absl::StrCat("5f0c2d1e-7a4b-4c3d-9e8f-", absl::Dec(i, absl::kZeroPad12)));
    }
    for (int type = 0; type < kBenchmarkTypes; ++type) {
      v1::Event event;
      event.mutable_action()->set_type(absl::StrCat("type", type));
      events_.push_back(event.SerializeAsString());
    }
  }

  std::string Next(int run) {
    std::string bytes;
    protozero::pbf_writer request(bytes);
    request.add_string(v1::IngestRequest::kGameFieldNumber, "game");
    for (int i = 0; i < kBatchEvents / run; ++i, ++visits_) {
      const size_t session = visits_ % kBenchmarkSessions;
      protozero::pbf_writer entry(request, v1::IngestRequest::kSessionsFieldNumber);
      entry.add_string(v1::SessionEvents::kPlayerIdFieldNumber, ids_[session]);
      entry.add_string(v1::SessionEvents::kSessionIdFieldNumber, ids_[session]);
      entry.add_uint64(v1::SessionEvents::kFirstSeqFieldNumber, 1 + visits_ / ids_.size() * run);
      for (int n = 0; n < run; ++n) {
        const size_t type = random_.Uniform() < 0.6 ? session : random_.Next();
        entry.add_message(v1::SessionEvents::kEventsFieldNumber, events_[type % kBenchmarkTypes]);
      }
    }
    return bytes;
  }

 private:
  std::vector<std::string> ids_;
  std::vector<std::string> events_;
  SplitMix random_{1};
  size_t visits_ = 0;
};

template <typename Response, typename Start>
std::future<absl::Status> StatusOf(Start start) {
  const auto done = std::make_shared<std::promise<absl::Status>>();
  start([done](const absl::StatusOr<Response>& reply) { done->set_value(reply.status()); });
  return done->get_future();
}

void RunCommits(benchmark::State& state, Engine& engine) {
  v1::PutGameRequest put;
  put.mutable_game()->set_id("game");
  for (int type = 0; type < kBenchmarkTypes; ++type) {
    put.mutable_game()->add_action_types(absl::StrCat("type", type));
  }
  absl::Status status =
      StatusOf<v1::PutGameResponse>([&](auto reply) { engine.PutGame(put, reply); }).get();
  BatchSource source;
  std::array<std::future<absl::Status>, 20> in_flight;
  size_t sent = 0;
  for ([[maybe_unused]] auto batch : state) {
    std::future<absl::Status>& slot = in_flight[sent++ % in_flight.size()];
    if (slot.valid()) status.Update(slot.get());
    slot = StatusOf<std::string>(
        [&](auto reply) { engine.Ingest(source.Next(static_cast<int>(state.range(0))), reply); });
  }
  if (!status.ok()) state.SkipWithError(status.ToString().c_str());
  state.SetItemsProcessed(state.iterations() * kBatchEvents);
}

void CommitPath(benchmark::State& state) {
  std::string folder = std::filesystem::temp_directory_path() / "playvane-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return state.SkipWithError("cannot make a folder");
  {
    const std::unique_ptr<Store> store = OpenSqliteStore(folder + "/playvane.db").value();
    RunCommits(state, *Engine::Open(*store, {.background_fits = false}).value());
  }
  std::filesystem::remove_all(folder);
}
BENCHMARK(CommitPath)->ArgName("run")->Arg(1)->Arg(16)->UseRealTime()->MeasureProcessCPUTime();

}  // namespace
}  // namespace playvane
