#include "tests/simulation/simulation.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <functional>
#include <latch>
#include <sstream>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "storage/sqlite/schema.h"
#include "tests/simulation/judge.h"
#include "tests/simulation/machine.h"
#include "tests/simulation/script.h"

namespace playvane {
namespace {

constexpr int kFaultyRounds = 10;
// Far more than the faults can use up, so reaching it means that the server has not recovered.
constexpr int kAttempts = 100;
// Events that are about enough for a fit.
constexpr int kEventsForAFit = 750;

std::string Fixture(const char* name) {
  std::ifstream file(absl::StrCat(PLAYVANE_FIXTURES "/", name), std::ios::binary);
  file.exceptions(std::ios::failbit);
  return (std::ostringstream() << file.rdbuf()).str();
}

// Keeps any error that does not tell the caller to try again.
absl::Status Excusable(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsResourceExhausted(status) ? absl::OkStatus()
                                                                          : status;
}

// A schedule is a series of rounds. The calls of one round run at once, each on its own thread.
// Each round has a millisecond of its own, so an event's stored time says which round applied it.
class Schedule {
 public:
  Schedule(uint64_t seed, Census& census, PlantedBug bug)
      : random_(seed), census_(census), machine_(seed, Draw(bug), disk_census_) {}

  ~Schedule() {
    machine_.disk().Disarm();
    machine_.Stop();
    for (const auto& [what, count] : disk_census_) census_[what] += count;
  }

  absl::Status Run() {
    PV_TRY(Open());
    for (int round = 0; round < kFaultyRounds; ++round) PV_TRY(RandomRound());
    calm_ = true;
    machine_.disk().Disarm();
    PV_TRY(FinishSending());
    machine_.disk().Crash(DiskFault::kPowerCut);
    PV_TRY(Revive());
    PV_TRY(machine_.engine().Checkpoint());
    PV_TRY(PullAPage());
    for (const std::string& player : observed_.deleted) PV_TRY(CheckNoTrace(player));
    PV_TRY(Judge(script_, observed_, machine_, census_));
    return CheckThatRetentionFinishes();
  }

 private:
  struct Sender {
    int acknowledged = 0;  // As far as the client has heard.
    int sent = 0;
    bool barred = false;
  };
  using Request = std::vector<Span>;
  using Acks = std::vector<std::pair<Span, v1::SessionAck>>;
  // A call may use only `machine_`. It returns what to do with its answer once the round is over.
  using Handler = std::function<absl::Status()>;
  using Call = std::function<Handler()>;

  size_t Below(size_t bound) { return random_() % bound; }
  bool Chance(size_t percent) { return !calm_ && Below(100) < percent; }
  const std::string& AnyPlayer() { return script_[Below(script_.size())].player_id(); }
  bool Done(size_t session) const {
    return senders_[session].barred ||
           senders_[session].acknowledged == script_[session].events_size();
  }

  MachineOptions Draw(PlantedBug bug) {
    static const std::array full = {Fixture("format-1.sqlite"), Fixture("format-2.sqlite")};
    MachineOptions options{.partitions = static_cast<uint32_t>(1 + Below(3)),
                           .journal_bytes = size_t{500} << Below(5),
                           .bug = bug};
    // A migration takes as long as the rest of a schedule, so most schedules have none.
    const size_t roll = Below(50);
    const size_t format = roll < 10 ? 1 + roll % 2 : SqliteMigrations().size();
    if (roll >= 10 && roll < 16) {
      ++census_["starts from no database"];
      return options;
    }
    ++census_[absl::StrCat("starts from format ", format)];
    options.database = roll < 2 ? full.at(format - 1) : EmptyDatabase(format);
    if (roll < 2) ++census_["starts from a full database"];
    observed_.began_full = roll < 2;
    migrated_ = roll >= 10;
    return options;
  }

  // `reach` is about as many calls to the disk as the next piece of work makes.
  void MaybeArm(size_t percent, size_t reach, bool crashes_only = false) {
    if (!Chance(percent)) return;
    const auto fault = static_cast<DiskFault>(Below(crashes_only ? 2 : 4));
    const auto delay = static_cast<int>(Below(reach));
    machine_.disk().Arm(fault, delay, static_cast<int>(1 + Below(3)));
  }

  // Returns once the server is up and takes writes.
  absl::Status Revive() {
    absl::Status status;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      if (machine_.running()) {
        machine_.AwaitRecovery();
        if (!machine_.disk().crashed()) return absl::OkStatus();
      }
      machine_.Stop();
      MaybeArm(migrated_ ? 20 : 60, migrated_ ? 10 : 160);
      status = machine_.Start();
      ++starts_;
      if (!migrated_ && machine_.disk().crashed()) {
        ++census_[machine_.options().database.empty() ? "crashes in creation"
                                                      : "crashes in migration"];
      }
      migrated_ |= status.ok();
      PV_TRY(Excusable(status));
    }
    return Broken("the server cannot start: ", status.ToString());
  }

  absl::Status RunAtOnce(const std::vector<Call>& calls) {
    std::vector<Handler> handlers(calls.size());
    {
      std::latch ready(std::ssize(calls));
      std::vector<std::jthread> threads;
      for (size_t i = 0; i < calls.size(); ++i) {
        // A late start meets the other calls in the middle of their commits.
        const std::chrono::microseconds delay(Chance(40) ? Below(400) : 0);
        threads.emplace_back([&, i, delay] {
          ready.arrive_and_wait();
          std::this_thread::sleep_for(delay);
          ++machine_.disk().calls_in_flight;
          handlers[i] = calls[i]();
          --machine_.disk().calls_in_flight;
        });
      }
    }
    census_["calls"] += std::ssize(calls);
    for (const Handler& handle : handlers) PV_TRY(Excusable(handle()));
    return absl::OkStatus();
  }

  // Repeats a call, with no other in flight, until `done`.
  absl::Status Insist(size_t percent, size_t reach, const std::function<Call()>& next,
                      const std::function<bool()>& done) {
    for (int attempt = 0; !done(); ++attempt) {
      if (attempt == kAttempts) return Broken("a call never succeeds");
      PV_TRY(Revive());
      MaybeArm(percent, reach);
      const Call call = next();
      const Handler handle = call();
      PV_TRY(Excusable(handle()));
    }
    return absl::OkStatus();
  }

  // Defines the game, opens the cursor, and sends the names that sessions share.
  absl::Status Open() {
    observed_.days_ms.push_back(now_ms_);
    const v1::Game game = NextDefinition();
    PV_TRY(Insist(
        20, 20, [&] { return Edit(game); }, [&] { return !observed_.definitions.empty(); }));
    PV_TRY(FinishExpiry());
    PV_TRY(PullAPage());
    return Insist(
        15, 10,
        [&] {
          return Deliver({{0, 0, kNamingEvents}});
        },
        [&] { return senders_[0].acknowledged > 0; });
  }

  absl::Status RandomRound() {
    PV_TRY(Revive());
    const bool new_day = Chance(has_retention_ ? 45 : 10);
    machine_.set_time_ms(now_ms_ += new_day ? kLongDayMs : 1);
    std::vector<Call> calls = ClientCalls();
    if (Chance(20)) calls.push_back(Pull());
    if (Chance(8)) calls.push_back(Plain([this] { return machine_.engine().Checkpoint(); }));
    if (has_retention_ && Chance(new_day ? 70 : 20)) {
      calls.push_back(Plain([this] { return machine_.engine().ApplyRetention(); }));
    }
    PV_TRY(new_day ? RunWithExpiry(std::move(calls)) : RunWithOperators(std::move(calls)));
    if (!Chance(8)) return absl::OkStatus();
    PV_TRY(Revive());
    Chance(50) ? MaybeArm(70, 80) : machine_.disk().Crash(DiskFault::kPowerCut);
    machine_.Stop();
    return absl::OkStatus();
  }

  // The clean run expires all of a day's sessions in one call, and so under one edition. That is
  // why no edit, fit or deletion is in such a round.
  absl::Status RunWithExpiry(std::vector<Call> calls) {
    observed_.days_ms.push_back(now_ms_);
    calls.push_back(Plain([this] { return machine_.engine().Sweep(); }));
    MaybeArm(30, Chance(50) ? 15 : 80);
    PV_TRY(RunAtOnce(calls));
    return FinishExpiry();
  }

  // A fault may have undone the day's expiries.
  absl::Status FinishExpiry() {
    machine_.disk().Disarm();
    bool committed = false;
    const auto expire = [&] {
      // The first wait shows that no commit is still about to fail.
      PV_TRY(machine_.AwaitCommit());
      PV_TRY(machine_.engine().Sweep());
      PV_TRY(machine_.AwaitCommit());
      committed = true;
      return absl::OkStatus();
    };
    return Insist(
        0, 1, [&] { return Plain(expire); }, [&] { return committed; });
  }

  absl::Status RunWithOperators(std::vector<Call> calls) {
    if (Chance(10)) calls.push_back(Edit(NextDefinition()));
    int sent = 0;
    for (const Sender& sender : senders_) sent += sender.acknowledged;
    if (has_fit_ && observed_.profile_version == 0 && sent > kEventsForAFit) calls.push_back(Fit());
    if (!Chance(7)) {
      MaybeArm(30, Chance(50) ? 15 : 60);
      return RunAtOnce(calls);
    }
    // A deletion that fails half-way has expired the player's sessions, which the clean run cannot
    // do. A crash keeps events from following that, and the later attempts meet every fault.
    machine_.disk().Disarm();
    PV_TRY(Revive());
    MaybeArm(50, 160, /*crashes_only=*/true);
    const std::string& player = AnyPlayer();
    doomed_.insert(player);
    bool deleted = false;
    calls.insert(calls.begin() + static_cast<ptrdiff_t>(Below(calls.size())),
                 Delete(player, deleted));
    PV_TRY(RunAtOnce(calls));
    PV_TRY(Insist(
        50, 160, [&] { return Delete(player, deleted); }, [&] { return deleted; }));
    observed_.deleted.insert(player);
    ++census_["deletions"];
    if (Chance(25)) {
      machine_.disk().Crash(DiskFault::kPowerCut);
      machine_.Stop();
    }
    return CheckNoTrace(player);
  }

  // Requests of one round often overlap, in their players and in their events.
  std::vector<Call> ClientCalls() {
    std::vector<Call> calls = {Read(AnyPlayer())};
    if (!network_.empty() && Chance(40)) {
      std::swap(network_[Below(network_.size())], network_.back());
      calls.push_back(Deliver(network_.back()));
      network_.pop_back();
      ++census_["requests delivered out of order"];
    }
    for (size_t left = 1 + Below(3); left > 0; --left) {
      const Request request = Compose();
      if (Chance(8)) {
        ++census_["requests dropped"];
      } else if (Chance(10)) {
        network_.push_back(request);
      } else {
        if (Chance(12)) {
          ++census_["requests duplicated"];
          network_.push_back(request);
        }
        calls.push_back(Deliver(request));
      }
    }
    return calls;
  }

  // Clients send on from their last event, or go back to the first that is not acknowledged.
  Request Compose() {
    Request request;
    for (size_t i = 0; i < senders_.size(); ++i) {
      Sender& sender = senders_[i];
      const bool follows = i > 0 && script_[i - 1].player_id() == script_[i].player_id();
      if (Done(i) || Chance(follows && !Done(i - 1) ? 90 : 55)) continue;
      // A stored state names the favourite under the definition at its last checkpoint. Keeping an
      // event back until the edits are over makes that the same definition in the clean run.
      const int size = script_[i].events_size() - (calm_ ? 0 : 1);
      const int begin = sender.sent < size && Chance(50) ? sender.sent : sender.acknowledged;
      sender.sent =
          calm_ ? size : std::min(size, begin + 1 + static_cast<int>(Below(has_fit_ ? 300 : 45)));
      request.push_back({i, begin, sender.sent});
    }
    return request;
  }

  absl::Status FinishSending() {
    machine_.set_time_ms(++now_ms_);
    const auto all_done = [&] {
      for (size_t i = 0; i < senders_.size(); ++i) {
        if (!Done(i)) return false;
      }
      return true;
    };
    PV_TRY(Insist(
        0, 1, [&] { return Deliver(Compose()); }, all_done));
    // Whatever is still in the network arrives very late.
    machine_.set_time_ms(++now_ms_);
    std::vector<Call> calls;
    for (const Request& request : network_) calls.push_back(Deliver(request));
    return RunAtOnce(calls);
  }

  static Call Plain(std::function<absl::Status()> call) {
    return [call = std::move(call)] { return [status = call()] { return status; }; };
  }

  // A call whose answer goes to `handle`, unless it is an error.
  template <typename Ask, typename Handle>
  static Call Answered(Ask ask, Handle handle) {
    return [ask, handle] {
      return [answer = ask(), handle] { return answer.ok() ? handle(*answer) : answer.status(); };
    };
  }

  v1::Game NextDefinition() {
    v1::Game game = ScriptedGame(edits_++);
    if (!has_retention_) return game;
    game.mutable_retention()->set_event_days(Chance(20) ? 0 : 1 + Below(2));
    game.mutable_retention()->set_model_days(Chance(40) ? 0 : 1 + Below(2));
    return game;
  }

  Call Edit(const v1::Game& game) {
    return Answered([this, game] { return machine_.Put(game); },
                    [this, game](const v1::PutGameResponse& response) {
                      ++census_["definitions put"];
                      census_["retentions shortened"] += response.has_retention_shortens_time();
                      observed_.definitions[response.revision()] = game;
                      return absl::OkStatus();
                    });
  }

  Call Fit() {
    return [this] {
      return [this, response = machine_.Fit()] {
        if (response.ok()) observed_.profile_version = response->version();
        // There may be too few actions.
        return absl::IsFailedPrecondition(response.status()) ? absl::OkStatus() : response.status();
      };
    };
  }

  Call Delete(const std::string& player, bool& deleted) {
    return [this, &player, &deleted] {
      return [this, &deleted, status = machine_.Delete(player)] {
        if (machine_.disk().crashed()) ++census_["crashes in a deletion"];
        deleted = status.ok();
        return status;
      };
    };
  }

  Call Pull() {
    return [this, cursor = cursor_, anyway = refused_] {
      return [this, anyway, page = machine_.ExportEvents(cursor, anyway)] {
        if (absl::IsFailedPrecondition(page.status()) && !anyway &&
            absl::StrContains(page.status().message(), "retention")) {
          refused_ = true;
          return absl::OkStatus();
        }
        PV_TRY(page.status());
        if (std::exchange(starts_at_pull_, starts_) != starts_ && !cursor_.empty()) {
          ++census_["cursors resumed after a restart"];
        }
        observed_.pulls.push_back({*page, now_ms_, std::exchange(refused_, false)});
        cursor_ = page->cursor();
        return absl::OkStatus();
      };
    };
  }

  // One page has room for all that a schedule sends.
  absl::Status PullAPage() {
    const size_t pulls = observed_.pulls.size();
    return Insist(
        0, 1, [&] { return Pull(); }, [&] { return observed_.pulls.size() > pulls; });
  }

  // A read shows all that earlier rounds acknowledged, and nothing that was not sent.
  Call Read(const std::string& player) {
    if (Chance(60)) {
      return Plain([this, player, question = static_cast<Question>(Below(kQuestions))] {
        const absl::Status status = machine_.Ask(question, player);
        return absl::IsNotFound(status) ? absl::OkStatus() : status;
      });
    }
    std::map<std::string, uint64_t> least;
    for (size_t i = 0; i < script_.size(); ++i) {
      if (script_[i].player_id() == player)
        least[script_[i].session_id()] = senders_[i].acknowledged;
    }
    return [this, player, least] {
      return [this, player, least, held = machine_.ExportPlayer(player)] {
        if (!absl::IsNotFound(held.status())) PV_TRY(held.status());
        // The player may go in the middle of the read.
        if (has_retention_ || doomed_.contains(player)) return absl::OkStatus();
        std::map<std::string, uint64_t> counts;
        const v1::ExportPlayerResponse page = held.value_or(v1::ExportPlayerResponse());
        for (const v1::ExportedRun& run : page.runs()) {
          PV_TRY(CheckRun(script_, run));
          counts[run.session_id()] += run.events_size();
        }
        for (const auto& [session, events] : least) {
          if (counts[session] < events) return Broken("a read shows that ", session, " was lost");
        }
        return absl::OkStatus();
      };
    };
  }

  Call Deliver(const Request& request) {
    return Answered(
        [this, message = RequestFor(script_, request)] { return machine_.Ingest(message); },
        [this, request](const v1::IngestResponse& response) { return Receive(request, response); });
  }

  absl::Status Receive(const Request& request, const v1::IngestResponse& response) {
    const bool dropped = Chance(10);
    const bool delayed = !dropped && Chance(10);
    if (dropped || delayed) ++census_[dropped ? "replies dropped" : "replies delayed and repeated"];
    const Acks overtaken = delayed ? Acks() : std::exchange(late_acks_, {});
    for (size_t i = 0; i < request.size(); ++i) {
      const v1::SessionAck& ack = response.sessions(static_cast<int>(i));
      PV_TRY(CheckAck(request[i], ack));
      if (delayed) late_acks_.insert(late_acks_.end(), 2, {request[i], ack});
      if (!dropped && !delayed) Hear(request[i], ack);
    }
    for (const auto& [span, ack] : overtaken) Hear(span, ack);
    return absl::OkStatus();
  }

  void Hear(const Span& span, const v1::SessionAck& ack) {
    Sender& sender = senders_[span.session];
    const int stored = static_cast<int>(ack.next_seq()) - 1;
    if (stored < 0) {
      sender.barred = true;
    } else if (stored < span.begin && !Done(span.session)) {
      // A gap, which reaches back to the start if retention has dropped the player.
      sender.sent = sender.acknowledged = stored;
    } else {
      sender.acknowledged = std::max(sender.acknowledged, stored);
      sender.sent = std::max(sender.sent, sender.acknowledged);
    }
  }

  absl::Status CheckAck(const Span& span, const v1::SessionAck& ack) {
    const std::string& player = script_[span.session].player_id();
    const std::string& session = script_[span.session].session_id();
    if (ack.next_seq() == 0 && doomed_.contains(player)) return absl::OkStatus();
    if (observed_.deleted.contains(player)) return Broken(session, " is back after deletion");
    if (ack.rejected_size() > 0) return Broken(session, " was refused: ", ack.ShortDebugString());
    observed_.acks.push_back({session, ack.next_seq() - 1, now_ms_});
    return absl::OkStatus();
  }

  absl::Status CheckNoTrace(const std::string& player) {
    const std::optional<std::string> file = machine_.disk().Find(player);
    return file ? Broken("the deleted ", player, " is still in ", *file) : absl::OkStatus();
  }

  // No fault may have hidden anything from retention, so in the end it drops all that it covers.
  absl::Status CheckThatRetentionFinishes() {
    if (!has_retention_) return absl::OkStatus();
    machine_.set_time_ms(now_ms_ += kLongDayMs);
    PV_TRY(FinishExpiry());
    PV_TRY(machine_.engine().Checkpoint());
    machine_.set_time_ms(now_ms_ += 10 * kLongDayMs);
    PV_TRY(machine_.engine().ApplyRetention());
    PV_ASSIGN(const v1::Retention retention, machine_.Retention());
    for (const v1::SessionEvents& session : script_) {
      const auto held = machine_.ExportPlayer(session.player_id());
      if (absl::IsNotFound(held.status())) continue;
      PV_TRY(held.status());
      const auto has_events = [](const v1::ExportedRun& run) { return !run.events().empty(); };
      if (retention.model_days() != 0 ||
          (retention.event_days() != 0 && std::ranges::any_of(held->runs(), has_events))) {
        return Broken("retention never drops what it should of ", session.player_id());
      }
    }
    return absl::OkStatus();
  }

  std::mt19937_64 random_;
  Census& census_;
  Census disk_census_;  // Apart, because the engine's threads add to it.
  Observed observed_;
  bool migrated_ = false;
  Machine machine_;
  const bool has_retention_ = Below(2) == 0;
  // A fit needs long sessions, and takes longer than all the rest of a schedule.
  const bool has_fit_ = Below(10) == 0;
  const Script script_ = ScriptedSessions(random_, has_fit_ ? 400 : 90);
  std::vector<Sender> senders_ = std::vector<Sender>(script_.size());
  std::vector<Request> network_;
  Acks late_acks_;
  std::set<std::string> doomed_;  // The players whose deletion has been asked for.
  std::string cursor_;
  bool refused_ = false;  // The cursor's next pull has to resume anyway.
  int64_t now_ms_ = kFirstDayMs;
  int edits_ = 0;
  int starts_ = 0;
  int starts_at_pull_ = 0;
  bool calm_ = false;
};

}  // namespace

absl::Status Simulate(uint64_t seed, Census& census, PlantedBug bug) {
  const absl::Status status = Schedule(seed, census, bug).Run();
  ++census["schedules"];
  return status.ok() ? status : Broken("seed ", seed, ": ", status.ToString());
}

}  // namespace playvane
