#include "tools/age/history.h"

#include <sqlite3.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <utility>

#include "absl/time/clock.h"
#include "base/try.h"

namespace playvane::age {
namespace {

using speed::MeasuredServer;

constexpr uint64_t kEventsPerCall = 10'000;

uint64_t Scaled(uint64_t full, double scale, uint64_t least) {
  // Whole players of kSessionsEach.
  const auto players = std::llround(static_cast<double>(full) * scale / kSessionsEach);
  return std::max(least, static_cast<uint64_t>(players) * kSessionsEach);
}

// Restarts the server, and returns the database's size without free pages or dead rows.
absl::StatusOr<double> StoredBytes(MeasuredServer& server) {
  PV_TRY(server.Shutdown());
  double bytes = 0;
  if (server.postgres_url().empty()) {
    sqlite3* db = nullptr;
    sqlite3_stmt* query = nullptr;
    sqlite3_open_v2(server.database().c_str(), &db, SQLITE_OPEN_READWRITE, nullptr);
    sqlite3_prepare_v2(db,
                       "SELECT (page_count - freelist_count) * page_size "
                       "FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                       -1, &query, nullptr);
    if (sqlite3_step(query) == SQLITE_ROW) bytes = sqlite3_column_double(query, 0);
    sqlite3_finalize(query);
    sqlite3_close(db);
  } else {
    PostgresSql(server.postgres_url(), "VACUUM FULL");
    bytes =
        server.QueryNumber("SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables");
  }
  if (bytes == 0) return absl::InternalError("cannot read the database's size");
  server.Start();
  return bytes;
}

class HistoryPlayer {
 public:
  HistoryPlayer(MeasuredServer& server, History& history)
      : server_(server), history_(history), script_(history.script), sizes_(history.sizes) {}

  absl::Status Play() {
    PV_TRY(Put(/*edit=*/0, /*fit=*/0));
    PV_TRY(PlayCohort(Cohort::kFounder, kTwoPages, 1));
    PV_TRY(PlayCohort(Cohort::kAbandoner, kTwoPages, kTwoPages));
    history_.launch_end = TimeBetweenCohorts();
    PV_TRY(PutFits());
    PV_TRY(PlayCohort(Cohort::kCrowd, sizes_.crowd_sessions, kSessionsEach, sizes_.junk_sessions));
    // Exports follow checkpoints, so this keeps other play out of the crowd's pages.
    PV_TRY(RestartAfresh(server_));
    PV_TRY(PlayCohort(Cohort::kShifter, sizes_.shifters, 1));
    PV_TRY(PlayCohort(Cohort::kRegular, sizes_.regular_sessions, sizes_.regular_sessions));
    PV_TRY(PlayVeteran());
    history_.recent_start = TimeBetweenCohorts();
    PV_TRY(PlayCohort(Cohort::kRecent, sizes_.recent_sessions, kSessionsEach));
    PV_TRY(PlayCohort(Cohort::kTester, sizes_.tester_sessions, kSessionsEach));
    return RestartAfresh(server_);
  }

 private:
  // The server keeps times to the millisecond.
  static absl::Time TimeBetweenCohorts() {
    absl::SleepFor(absl::Milliseconds(2));
    const absl::Time now = absl::Now();
    absl::SleepFor(absl::Milliseconds(2));
    return now;
  }

  absl::Status Put(uint64_t edit, uint64_t fit) {
    PV_ASSIGN(const speed::TimedReply reply, server_.Call("PutGame", script_.Put(edit, fit)));
    return dynamic_cast<const v1::PutGameResponse&>(*reply.message).profile_version() == fit
               ? absl::OkStatus()
               : absl::InternalError("a changed profile made no new version");
  }

  absl::Status PutFits() {
    PV_TRY(Put(/*edit=*/1, /*fit=*/0));
    PV_ASSIGN(const double before, StoredBytes(server_));
    for (uint64_t fit = 1; fit <= sizes_.fits; ++fit) PV_TRY(Put(/*edit=*/1, fit));
    PV_ASSIGN(const double after, StoredBytes(server_));
    history_.bytes_per_fit = (after - before) / static_cast<double>(sizes_.fits);
    return absl::OkStatus();
  }

  // The last `junk` sessions have junk.
  absl::Status PlayCohort(Cohort cohort, uint64_t sessions, uint64_t each, uint64_t junk = 0) {
    for (uint64_t i = 0; i < sessions; ++i) {
      PV_TRY(Add(script_.Session(cohort, i / each, i % each, sessions - i <= junk)));
    }
    return Finish();
  }

  absl::Status PlayVeteran() {
    for (uint64_t sent = 0; sent < sizes_.veteran_events; sent += kEventsPerCall) {
      const uint64_t events = std::min(kEventsPerCall, sizes_.veteran_events - sent);
      PV_TRY(Add(script_.Stretch(Cohort::kVeteran, 0, sent + 1, events)));
    }
    PV_TRY(Finish());
    PV_TRY(Add(script_.Session(Cohort::kVeteran, 0, 1)));
    return Finish();
  }

  absl::Status Add(v1::SessionEvents entry) {
    history_.sessions += entry.first_seq() == 1;
    history_.events += entry.events_size();
    batch_events_ += entry.events_size();
    *batch_.add_sessions() = std::move(entry);
    return batch_events_ >= kEventsPerCall ? SendBatch() : absl::OkStatus();
  }

  // Keeps one call in flight, so that the next request is written while the server works.
  absl::Status SendBatch() {
    if (sending_.valid()) PV_TRY(sending_.get());
    batch_events_ = 0;
    batch_.set_game(kGame);
    sending_ =
        std::async(std::launch::async, IngestAll, std::ref(server_), std::exchange(batch_, {}));
    return absl::OkStatus();
  }

  absl::Status Finish() {
    if (batch_events_ > 0) PV_TRY(SendBatch());
    return sending_.get();
  }

  MeasuredServer& server_;
  History& history_;
  const Script& script_;
  const Sizes& sizes_;
  v1::IngestRequest batch_;
  uint64_t batch_events_ = 0;
  std::future<absl::Status> sending_;
};

}  // namespace

absl::Status IngestAll(MeasuredServer& server, const v1::IngestRequest& request) {
  PV_ASSIGN(const speed::TimedReply reply, server.Call("Ingest", request));
  const auto stored = [](const v1::SessionAck& ack, const v1::SessionEvents& entry) {
    return ack.next_seq() == entry.first_seq() + entry.events_size() && ack.rejected().empty();
  };
  const auto& acks = dynamic_cast<const v1::IngestResponse&>(*reply.message).sessions();
  if (std::ranges::equal(acks, request.sessions(), stored)) return absl::OkStatus();
  return absl::DataLossError("Ingest did not store every event");
}

absl::Status RestartAfresh(MeasuredServer& server) {
  PV_TRY(server.Shutdown());
  if (!server.postgres_url().empty()) PostgresSql(server.postgres_url(), "VACUUM ANALYZE");
  server.Start();
  return absl::OkStatus();
}

Sizes YoungSizes(double scale) {
  Sizes young;
  young.distractions = Scaled(young.distractions, scale, 40);
  // These fill the bounded samples of fits, exports and estimates, so they shrink only below a
  // tenth.
  const double share = std::min(1.0, 10 * scale);
  young.recent_sessions = Scaled(young.recent_sessions, share, 2 * kTwoPages);
  young.crowd_sessions = Scaled(young.crowd_sessions, share, 2 * kTwoPages);
  young.regular_sessions = Scaled(young.regular_sessions, share, kTwoPages);
  return young;
}

Sizes AgedSizes(double scale) {
  Sizes aged = YoungSizes(scale);
  aged.fits = Scaled(uint64_t{365} * 24, scale, aged.fits);
  // With the other cohorts' sessions, a little over three million.
  aged.crowd_sessions = Scaled(2'730'000, scale, aged.crowd_sessions);
  aged.junk_sessions = Scaled(60'000, scale, aged.junk_sessions);
  aged.shifters = Scaled(50'000, scale, aged.shifters);
  aged.regular_sessions = Scaled(100'000, scale, aged.regular_sessions);
  // In whole hundreds, which is how the cases resend them.
  aged.veteran_events = 10 * Scaled(2'000'000, scale, aged.veteran_events / 10);
  aged.tester_sessions = Scaled(100'000, scale, aged.tester_sessions);
  return aged;
}

absl::StatusOr<History> PlayHistory(MeasuredServer& server, const Sizes& sizes, uint64_t seed) {
  History history{.sizes = sizes, .script = Script(seed, sizes.distractions)};
  PV_TRY(HistoryPlayer(server, history).Play());
  return history;
}

absl::StatusOr<StorageCost> PlaySlowly(MeasuredServer& server, double scale, uint64_t seed) {
  constexpr uint64_t kPlayers = 200;
  // Played beforehand, so that the players' own rows have their full size.
  constexpr uint64_t kOpeningEvents = 200;
  const Script script(seed, /*distractions=*/8);
  const auto stretches = [&](uint64_t first_seq, uint64_t events) {
    v1::IngestRequest request;
    request.set_game(kGame);
    for (uint64_t player = 0; player < kPlayers; ++player) {
      *request.add_sessions() = script.Stretch(Cohort::kCrowd, player, first_seq, events);
    }
    return request;
  };
  PV_TRY(server.Call("PutGame", script.Put(0)).status());
  PV_TRY(IngestAll(server, stretches(1, kOpeningEvents)));
  PV_ASSIGN(const double before, StoredBytes(server));

  // The square root leaves a small run enough pages to count.
  const uint64_t steps = std::max<uint64_t>(2, std::llround(200 * std::sqrt(scale)));
  double actions = 0;
  for (uint64_t step = 1; step <= steps; ++step) {
    const v1::IngestRequest request = stretches(kOpeningEvents + step, 1);
    PV_TRY(IngestAll(server, request));
    for (const v1::SessionEvents& entry : request.sessions())
      actions += entry.events(0).has_action();
    // A server checkpoints after a quarter of a second of silence.
    absl::SleepFor(absl::Milliseconds(300));
  }
  PV_ASSIGN(const double after, StoredBytes(server));
  return StorageCost{actions, after - before};
}

}  // namespace playvane::age
