#include "tests/simulation/simulation.h"

#include <algorithm>
#include <fstream>
#include <functional>
#include <set>
#include <sstream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/util/time_util.h"
#include "tests/simulation/machine.h"
#include "tests/simulation/script.h"

namespace playvane {
namespace {

constexpr int64_t kFirstStepMs = 1'800'000'000'000;
constexpr int kFaultySteps = 30;
// Far more than the faults can use up, so reaching it means that the server has not recovered.
constexpr int kAttempts = 100;

template <typename... Parts>
absl::Status Broken(const Parts&... parts) {
  return absl::InternalError(absl::StrCat(parts...));
}

const std::string& Format1Fixture() {
  static const std::string bytes = [] {
    std::ifstream file(PLAYVANE_FORMAT_1_FIXTURE, std::ios::binary);
    file.exceptions(std::ios::failbit);
    return (std::ostringstream() << file.rdbuf()).str();
  }();
  return bytes;
}

// Each step has a millisecond of its own, so an event's stored time says which step applied it.
class Schedule {
 public:
  Schedule(uint64_t seed, Census& census, PlantedBug bug)
      : random_(seed),
        census_(census),
        options_(Draw(bug)),
        machine_(seed, options_, disk_census_) {
    for (v1::SessionEvents& script : ScriptedSessions(random_)) senders_.push_back({script});
  }

  ~Schedule() {
    machine_.disk().Disarm();
    machine_.Stop();
    for (const auto& [what, count] : disk_census_) census_[what] += count;
  }

  absl::Status Run() {
    PV_TRY(Edit());
    for (int step = 0; step < kFaultySteps; ++step) PV_TRY(RandomStep());
    calm_ = true;
    machine_.disk().Disarm();
    for (int attempt = 0; !std::ranges::all_of(senders_, &Sender::done); ++attempt) {
      if (attempt == kAttempts) return Broken("the clients cannot finish");
      PV_TRY(Deliver(Compose()));
    }
    // Whatever is still in the network arrives very late.
    for (const Request& request : std::exchange(network_, {})) PV_TRY(Deliver(request));
    machine_.disk().Crash(DiskFault::kPowerCut);
    PV_TRY(Revive());
    return Judge();
  }

 private:
  struct Sender {
    v1::SessionEvents script;
    int acknowledged = 0;  // As far as the client has heard.
    int sent = 0;
    std::vector<int64_t> promised_ms;  // When the server first acknowledged each event.
    std::vector<int64_t> stored_ms;    // Read back from the server.
    bool barred = false;

    bool done() const { return barred || acknowledged == script.events_size(); }
  };
  struct Span {
    size_t sender;
    int begin;
    int end;
  };
  using Request = std::vector<Span>;
  // One of the three is set.
  struct Step {
    Request request;
    std::optional<int> edit;
    std::string deletion;
  };

  size_t Below(size_t bound) { return random_() % bound; }
  bool Chance(size_t percent) { return !calm_ && Below(100) < percent; }
  static int64_t TimeOf(size_t step) { return kFirstStepMs + static_cast<int64_t>(step); }
  int64_t now_ms() const { return TimeOf(steps_.size() - 1); }

  MachineOptions Draw(PlantedBug bug) {
    static const std::string empty_format_1 = EmptyFormat1();
    const size_t origin = Below(20);
    return {.database = origin == 0  ? Format1Fixture()
                        : origin < 8 ? empty_format_1
                                     : "",
            .partitions = static_cast<uint32_t>(1 + Below(3)),
            .journal_bytes = size_t{500} << Below(5),
            .bug = bug};
  }

  void Begin(Step step) {
    steps_.push_back(std::move(step));
    machine_.set_time_ms(now_ms());
  }

  // `reach` is about as many calls to the disk as the next piece of work makes.
  void MaybeArm(size_t percent, size_t reach) {
    if (!Chance(percent)) return;
    const auto fault = static_cast<DiskFault>(Below(4));
    const auto delay = static_cast<int>(Below(reach));
    machine_.disk().Arm(fault, delay, static_cast<int>(1 + Below(3)));
  }

  // Returns once the server is up and takes writes.
  absl::Status Revive() {
    absl::Status status;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      if (machine_.running()) {
        machine_.Settle();
        if (!machine_.disk().crashed()) return absl::OkStatus();
      }
      machine_.Stop();
      MaybeArm(migrated_ ? 20 : 60, migrated_ ? 10 : 160);
      status = machine_.Start();
      if (!migrated_ && machine_.disk().crashed()) {
        ++census_[options_.database.empty() ? "crashes in creation" : "crashes in migration"];
      }
      migrated_ |= status.ok();
      PV_TRY(Excusable(status));
    }
    return Broken("the server cannot start: ", status.ToString());
  }

  // Keeps any error that does not tell the caller to try again.
  static absl::Status Excusable(const absl::Status& status) {
    return absl::IsUnavailable(status) || absl::IsResourceExhausted(status) ? absl::OkStatus()
                                                                            : status;
  }

  // Repeats an operator's call until it succeeds.
  absl::Status Insist(size_t percent, size_t reach, const std::function<absl::Status()>& call) {
    absl::Status status;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      PV_TRY(Revive());
      MaybeArm(percent, reach);
      status = call();
      if (status.ok()) return status;
      PV_TRY(Excusable(status));
    }
    return Broken("a call never succeeds: ", status.ToString());
  }

  absl::Status RandomStep() {
    const size_t roll = Below(100);
    if (roll < 3) return Edit();
    if (roll < 6) return Delete(senders_[Below(senders_.size())].script.player_id());
    if (roll < 9) return Insist(40, 40, [&] { return machine_.engine().Checkpoint(); });
    if (roll < 13) {
      PV_TRY(Revive());
      if (roll < 11) {
        MaybeArm(70, 80);
      } else {
        machine_.disk().Crash(DiskFault::kPowerCut);
      }
      machine_.Stop();
      return absl::OkStatus();
    }
    if (roll < 28 && !network_.empty()) {
      std::swap(network_[Below(network_.size())], network_.back());
      const Request late = std::move(network_.back());
      network_.pop_back();
      ++census_["requests delivered out of order"];
      return Deliver(late);
    }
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
      return Deliver(request);
    }
    return absl::OkStatus();
  }

  absl::Status Edit() {
    Begin({.edit = edits_});
    ++census_["definitions put"];
    const v1::Game game = ScriptedGame(edits_++);
    return Insist(20, 20, [&] { return machine_.Put(game); });
  }

  absl::Status Delete(const std::string& player) {
    if (!deleted_.contains(player)) {
      // The clean run needs their events too. The commit settles any that a fault left in doubt.
      PV_TRY(Insist(0, 1, [&] { return machine_.engine().Record([](Commit& /*commit*/) {}); }));
      PV_TRY(ReadBack(player));
    }
    Begin({.deletion = player});
    PV_TRY(Insist(50, 160, [&] {
      absl::Status status = machine_.Delete(player);
      if (machine_.disk().crashed()) ++census_["crashes in a deletion"];
      return status;
    }));
    ++census_["deletions"];
    deleted_.insert(player);
    if (Chance(25)) {
      machine_.disk().Crash(DiskFault::kPowerCut);
      machine_.Stop();
    }
    return CheckNoTrace(player);
  }

  // Clients send on from their last event, or go back to the first that is not acknowledged.
  Request Compose() {
    Request request;
    for (size_t i = 0; i < senders_.size(); ++i) {
      Sender& sender = senders_[i];
      const bool follows = i > 0 && senders_[i - 1].script.player_id() == sender.script.player_id();
      const bool waits = follows && !senders_[i - 1].done();
      if (sender.done() || Chance(waits ? 95 : 50)) continue;
      // A stored state names the favourite under the definition at its last checkpoint. Keeping an
      // event back until the edits are over makes that the same definition in the clean run.
      const int size = sender.script.events_size() - (calm_ ? 0 : 1);
      const int begin = sender.sent < size && Chance(50) ? sender.sent : sender.acknowledged;
      sender.sent = calm_ ? size : std::min(size, begin + 1 + static_cast<int>(Below(35)));
      request.push_back({i, begin, sender.sent});
    }
    return request;
  }

  v1::IngestRequest ToMessage(const Request& request) const {
    v1::IngestRequest message;
    message.set_game(kSimulatedGame);
    for (const Span& span : request) {
      const v1::SessionEvents& script = senders_[span.sender].script;
      v1::SessionEvents& entry = *message.add_sessions();
      entry.set_player_id(script.player_id());
      entry.set_session_id(script.session_id());
      entry.set_first_seq(span.begin + 1);
      for (int i = span.begin; i < span.end; ++i) *entry.add_events() = script.events(i);
    }
    return message;
  }

  absl::Status Deliver(const Request& request) {
    PV_TRY(Revive());
    Begin({.request = request});
    MaybeArm(15, Chance(60) ? 10 : 50);
    const absl::StatusOr<v1::IngestResponse> response = machine_.Ingest(ToMessage(request));
    if (!response.ok()) {
      PV_TRY(Excusable(response.status()));
      return Chance(50) ? Deliver(request) : absl::OkStatus();
    }
    const bool dropped = Chance(10);
    const bool delayed = !dropped && Chance(10);
    if (dropped || delayed) ++census_[dropped ? "replies dropped" : "replies delayed and repeated"];
    const auto overtaken = delayed ? Acks() : std::exchange(late_acks_, {});
    for (size_t i = 0; i < request.size(); ++i) {
      Sender& sender = senders_[request[i].sender];
      const v1::SessionAck& ack = response->sessions(static_cast<int>(i));
      PV_TRY(CheckAck(sender, ack));
      if (delayed) late_acks_.insert(late_acks_.end(), 2, {&sender, ack});
      if (!dropped && !delayed) Hear(sender, ack);
    }
    for (const auto& [sender, ack] : overtaken) Hear(*sender, ack);
    return absl::OkStatus();
  }

  static void Hear(Sender& sender, const v1::SessionAck& ack) {
    sender.barred |= ack.next_seq() == 0;
    sender.acknowledged = std::max(sender.acknowledged, static_cast<int>(ack.next_seq()) - 1);
    sender.sent = std::max(sender.sent, sender.acknowledged);
  }

  absl::Status CheckAck(Sender& sender, const v1::SessionAck& ack) {
    const std::string& session = sender.script.session_id();
    if (deleted_.contains(sender.script.player_id())) {
      return ack.next_seq() == 0 ? absl::OkStatus() : Broken(session, " is back after deletion");
    }
    if (ack.rejected_size() > 0) return Broken(session, " was refused: ", ack.ShortDebugString());
    if (ack.next_seq() <= sender.promised_ms.size()) return Lost(sender, ack.next_seq());
    sender.promised_ms.resize(ack.next_seq() - 1, now_ms());
    return absl::OkStatus();
  }

  static absl::Status Lost(const Sender& sender, uint64_t seq) {
    return Broken("acknowledged event ", seq, " of ", sender.script.session_id(), " was lost");
  }

  // Checks a player's stored events against what was sent and acknowledged, and notes their times.
  absl::Status ReadBack(const std::string& player) {
    absl::StatusOr<v1::ExportPlayerResponse> held = machine_.Export(player);
    if (absl::IsNotFound(held.status())) held.emplace();
    PV_TRY(held.status());
    census_["shifts stored"] += held->shifts_size();
    census_["stories stored"] += held->stories_size();
    for (Sender& sender : senders_) {
      if (sender.script.player_id() != player) continue;
      for (const v1::ExportedRun& run : held->runs()) {
        if (run.session_id() == sender.script.session_id()) PV_TRY(ReadRun(run, sender));
      }
      for (size_t i = 0; i < sender.promised_ms.size(); ++i) {
        // An event that is newer than its acknowledgement was lost, and a stray copy replaced it.
        if (i == sender.stored_ms.size() || sender.stored_ms[i] > sender.promised_ms[i]) {
          return Lost(sender, i + 1);
        }
      }
      census_["events stored"] += std::ssize(sender.stored_ms);
    }
    return absl::OkStatus();
  }

  static absl::Status ReadRun(const v1::ExportedRun& run, Sender& sender) {
    for (const v1::StoredEvent& stored : run.events()) {
      const auto index = static_cast<int>(sender.stored_ms.size());
      if (index == sender.script.events_size() || stored.seq() != sender.stored_ms.size() + 1 ||
          stored.event().SerializeAsString() != sender.script.events(index).SerializeAsString()) {
        return Broken("event ", index + 1, " of ", run.session_id(),
                      " is not what was sent: ", stored.ShortDebugString());
      }
      sender.stored_ms.push_back(
          google::protobuf::util::TimeUtil::TimestampToMilliseconds(stored.receive_time()));
    }
    return absl::OkStatus();
  }

  absl::Status CheckNoTrace(const std::string& player) {
    const std::optional<std::string> file = machine_.disk().Find(player);
    return file ? Broken("the deleted ", player, " is still in ", *file) : absl::OkStatus();
  }

  absl::Status Judge() {
    std::set<std::string> players;
    for (const Sender& sender : senders_) players.insert(sender.script.player_id());
    for (const std::string& player : players) {
      if (!deleted_.contains(player)) {
        PV_TRY(ReadBack(player));
        continue;
      }
      PV_TRY(CheckNoTrace(player));
      if (!absl::IsNotFound(machine_.Export(player).status())) {
        return Broken(player, " is back after deletion");
      }
    }
    PV_ASSIGN(const std::string actual, machine_.FinalState());
    PV_ASSIGN(const std::string expected, CleanRun());
    if (actual == expected) return absl::OkStatus();
    const std::vector<std::string> ours = absl::StrSplit(actual + "\n(end)", '\n');
    const std::vector<std::string> theirs = absl::StrSplit(expected + "\n(end)", '\n');
    const auto [our, their] = std::ranges::mismatch(ours, theirs);
    return Broken("the state differs from a clean run's:\n", *our, "\nshould be\n", *their);
  }

  // Gives a new server each committed event once, at the step that applied it.
  absl::StatusOr<std::string> CleanRun() {
    Census unused;
    Machine clean(0, {.database = options_.database}, unused);
    PV_TRY(clean.Start());
    for (size_t i = 0; i < steps_.size(); ++i) {
      const Step& step = steps_[i];
      clean.set_time_ms(TimeOf(i));
      if (step.edit) PV_TRY(clean.Put(ScriptedGame(*step.edit)));
      if (!step.deletion.empty()) PV_TRY(clean.Delete(step.deletion));
      Request applied;
      for (const Span& span : step.request) {
        const std::vector<int64_t>& times = senders_[span.sender].stored_ms;
        const auto [begin, end] = std::equal_range(times.begin(), times.end(), TimeOf(i));
        if (begin == end) continue;
        applied.push_back({span.sender, static_cast<int>(begin - times.begin()),
                           static_cast<int>(end - times.begin())});
      }
      if (!applied.empty()) PV_TRY(clean.Ingest(ToMessage(applied)).status());
    }
    return clean.FinalState();
  }

  using Acks = std::vector<std::pair<Sender*, v1::SessionAck>>;

  std::mt19937_64 random_;
  Census& census_;
  Census disk_census_;  // Apart, because the engine's threads add to it.
  const MachineOptions options_;
  Machine machine_;
  std::vector<Sender> senders_;
  std::vector<Step> steps_;
  std::vector<Request> network_;
  Acks late_acks_;
  std::set<std::string> deleted_;
  int edits_ = 0;
  bool migrated_ = false;
  bool calm_ = false;
};

}  // namespace

absl::Status Simulate(uint64_t seed, Census& census, PlantedBug bug) {
  const absl::Status status = Schedule(seed, census, bug).Run();
  ++census["schedules"];
  return status.ok() ? status : Broken("seed ", seed, ": ", status.message());
}

}  // namespace playvane
