#include "tools/age/age.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <optional>
#include <random>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "tools/age/sampler.h"
#include "tools/age/year.h"

namespace playvane::age {
namespace {

// What two timings are of, and how much more a row may cost in the second.
struct Contest {
  const char* first;
  const char* second;
  double most_ratio;
};
constexpr Contest kOfAges = {"young", "aged", 3};
constexpr Contest kOfSpans = {"week", "year", 1};
// A slow case stops early, once it has rounds enough for a median.
constexpr double kSecondsPerCase = 5;
constexpr int kLeastRounds = 3;

// Adds one store's tables, notes and targets to a report.
class StoreRun {
 public:
  StoreRun(const AgeOptions& options, const std::string& store, lab::Report& report)
      : options_(options), store_(store), report_(report) {
    if (store_ == "postgres") postgres_.emplace(std::vector<std::string>(), options.directory);
    std::random_device random;
    while (key_.size() < 32) absl::StrAppend(&key_, absl::Hex(random(), absl::kZeroPad8));
  }

  void Run() {
    NoteFailure("playing the games", CompareGames());
    if (options_.only.empty()) NoteFailure("the slow server", MeasureStorage());
    if (options_.only.empty() || std::ranges::count(options_.only, "GetSummary") > 0)
      NoteFailure("the year of play", CompareSpans());
    Show("");
  }

 private:
  // Neither a fit nor an expiry may change one game and not the other while they are compared. With
  // a key from the start, calls cost the same before CreateKey and after it.
  speed::MeasuredServer NewServer() {
    return {options_.program,
            options_.directory,
            {"--no-background-fits", "--idle-timeout", "24h", "--admin-key-file",
             files_.Write("key", key_)},
            postgres_ ? postgres_->Url(postgres_->CreateDatabase()) : "",
            {.key = key_}};
  }

  void Show(const std::string& step) const {
    if (isatty(STDERR_FILENO) == 0) return;
    std::cerr << "\r\x1b[K" << (step.empty() ? "" : absl::StrCat(store_, ": ", step));
  }

  void NoteFailure(const char* part, const absl::Status& status) {
    if (status.ok()) return;
    report_.notes.push_back(absl::StrCat(store_, ": ", part, " failed: ", status.message()));
    report_.targets.push_back(
        lab::Target::AtMost(absl::StrCat(store_, ": ", part, ": failures"), 1, 0));
  }

  // Adds the game to `table`, and returns its cases.
  absl::StatusOr<std::vector<Case>> Play(speed::MeasuredServer& server, const char* age,
                                         const Sizes& sizes, lab::Table& table) {
    Show(absl::StrCat("playing the ", age, " game"));
    const speed::Clock::time_point start = speed::Clock::now();
    PV_ASSIGN(const History history, PlayHistory(server, sizes, options_.seed));
    lab::Row& row = table.rows.emplace_back(lab::Row{.labels = {age}});
    for (const uint64_t count :
         {history.sessions, history.events, sizes.veteran_events, sizes.regular_sessions,
          sizes.junk_sessions, sizes.distractions, sizes.fits}) {
      row.cells.push_back({static_cast<double>(count)});
    }
    row.cells.insert(row.cells.end(), {{history.bytes_per_fit}, {speed::SecondsSince(start)}});
    return CasesFor(history, options_.only);
  }

  absl::Status CompareGames() {
    lab::Table games{
        .title = store_ + ": the games",
        .label_columns = {"Game"},
        .columns = {"Sessions", "Events", "One player's events", "One player's sessions",
                    "Junk labels", "Distractions", "Fits", "Bytes a fit", "Seconds to play"},
        .decimals = 0};
    speed::MeasuredServer young = NewServer();
    speed::MeasuredServer aged = NewServer();
    PV_ASSIGN(const auto young_cases, Play(young, "young", YoungSizes(options_.scale), games));
    PV_ASSIGN(const auto aged_cases, Play(aged, "aged", AgedSizes(options_.scale), games));

    lab::Table calls{
        .title = store_ + ": the median call, and its cost for each row, aged over young",
        .label_columns = {"RPC", "Case"},
        .columns = {"Young rows", "Aged rows", "Young ms", "Aged ms", "Ratio"}};
    for (size_t i = 0; i < aged_cases.size(); ++i) {
      calls.rows.push_back(
          Compare(kOfAges, aged_cases[i], {young, young_cases[i]}, {aged, aged_cases[i]}));
    }
    report_.tables.insert(report_.tables.end(), {games, calls});
    return absl::OkStatus();
  }

  absl::Status CompareSpans() {
    Show("playing a year");
    speed::MeasuredServer server = NewServer();
    PV_ASSIGN(const auto cases, PlayYear(server, options_.scale, options_.seed));
    lab::Table calls{
        .title = store_ + ": the median summary by day, and its cost for each day, year over week",
        .label_columns = {"RPC", "Case"},
        .columns = {"Week days", "Year days", "Week ms", "Year ms", "Ratio"}};
    for (const SpanCases& spans : cases) {
      calls.rows.push_back(
          Compare(kOfSpans, spans.year, {server, spans.week}, {server, spans.year}));
    }
    report_.tables.push_back(calls);
    return absl::OkStatus();
  }

  lab::Row Compare(const Contest& contest, const Case& timed, Sampler first, Sampler second) {
    const std::string name = absl::StrCat(timed.method, ", ", timed.variant);
    Show(name);
    for (int round = 0; round < std::min(timed.rounds, options_.rounds); ++round) {
      if (round >= kLeastRounds && first.seconds() + second.seconds() >= kSecondsPerCase) break;
      // They take turns at going first, so that the machine's noise falls on both alike.
      (round % 2 == 0 ? first : second).Sample();
      (round % 2 == 0 ? second : first).Sample();
    }
    for (const auto& [side, status] :
         {std::pair(contest.first, first.status()), {contest.second, second.status()}}) {
      if (status.ok()) continue;
      report_.notes.push_back(
          absl::StrCat(store_, ": ", name, " failed on the ", side, " side: ", status.ToString()));
    }
    // After a failure it is NaN, which meets no target.
    const double ratio = second.MedianMsPerRow() / first.MedianMsPerRow();
    report_.targets.push_back(
        lab::Target::AtMost(absl::StrCat(store_, ": ", name, ": cost for each row, ",
                                         contest.second, " over ", contest.first),
                            ratio, contest.most_ratio));
    return {{timed.method, timed.variant},
            {{.value = first.MedianRows(), .decimals = 0},
             {.value = second.MedianRows(), .decimals = 0},
             {first.MedianMs()},
             {second.MedianMs()},
             {ratio}}};
  }

  absl::Status MeasureStorage() {
    Show("the slow server");
    speed::MeasuredServer server = NewServer();
    PV_ASSIGN(const StorageCost cost, PlaySlowly(server, options_.scale, options_.seed));
    report_.tables.push_back(
        {.title = store_ + ": storage on a slow server",
         .label_columns = {"Workload"},
         .columns = {"Actions", "Bytes an action"},
         .rows = {{{"200 players"},
                   {{.value = cost.actions, .decimals = 0}, {cost.bytes / cost.actions}}}},
         .decimals = 1});
    return absl::OkStatus();
  }

  const AgeOptions& options_;
  const std::string store_;
  lab::Report& report_;
  std::optional<ChildPostgres> postgres_;
  const TempDir files_;
  std::string key_;
};

}  // namespace

absl::StatusOr<lab::Report> RunAge(const AgeOptions& options) {
  for (const std::string& method : options.only) {
    if (CasesFor({.script = Script(options.seed, 0)}, {method}).empty()) {
      return absl::InvalidArgumentError("there is no RPC called " + method);
    }
  }
  lab::Report report{
      .experiment = "age", .seed = options.seed, .trials = static_cast<size_t>(options.rounds)};
  if (options.scale != 1) {
    report.notes.push_back(
        absl::StrCat("The scale is ", options.scale, ", and the targets are set for 1."));
  }
  try {
    for (const std::string& store : options.stores) StoreRun(options, store, report).Run();
  } catch (const std::runtime_error& error) {
    return absl::UnavailableError(error.what());
  }
  return report;
}

}  // namespace playvane::age
