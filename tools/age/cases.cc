#include "tools/age/cases.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/games/limits.h"

namespace playvane::age {
namespace {

using absl::StrCat;
using google::protobuf::Message;
using RequestOfRound = std::function<std::string(int round)>;
using RowCount = std::function<uint64_t(const Message&)>;

// Deep enough to show a cost that grows with the page's depth, and quick to reach.
constexpr uint64_t kDeepestListRow = 100'000;
constexpr uint64_t kDeepestExportRow = 1'000'000;
constexpr uint64_t kDefaultPage = 100;
constexpr uint64_t kIngestedEvents = 100;
constexpr const char* kEachRowRead = ", each row read";

template <typename Response, typename Count>
RowCount RowsOf(Count count) {
  return [count](const Message& reply) -> uint64_t {
    return count(dynamic_cast<const Response&>(reply));
  };
}

uint64_t OneRow(const Message& /*reply*/) { return 1; }

// For a filter that may match nothing, which is when a scan would be longest.
uint64_t ListedRowsOrOne(const Message& reply) { return std::max<uint64_t>(ListedRows(reply), 1); }

std::string TextField(const char* name, const std::string& value) {
  return StrCat(name, ": '", value, "' ");
}

std::string TimeField(const char* name, absl::Time time) {
  const timespec parts = absl::ToTimespec(time);
  return StrCat(name, " { seconds: ", parts.tv_sec, " nanos: ", parts.tv_nsec, " } ");
}

// Where a later page of a list of `rows` starts.
uint64_t LaterRow(uint64_t rows) { return std::min(rows / 2, kDeepestListRow); }

class CaseList {
 public:
  explicit CaseList(const History& history)
      : history_(history), script_(history.script), sizes_(history.sizes) {}

  std::vector<Case> Build() && {
    AddQuestions();
    AddSessionLists();
    AddPlayerLists();
    AddSegments();
    AddShiftLists();
    AddStoryQueries();
    AddSessionReads();
    AddTimelines();
    AddSummaries();
    AddExports();
    AddGameReads();
    AddIngests();
    AddEdits();
    AddAdministration();
    return std::move(cases_);
  }

 private:
  Case& Add(const char* method, std::string variant, RequestOfRound request,
            RowCount rows = ListedRows) {
    return cases_.emplace_back(
        Case{method, std::move(variant), std::move(request), std::move(rows)});
  }

  Case& Add(const char* method, std::string variant, const std::string& request,
            RowCount rows = ListedRows) {
    return Add(
        method, std::move(variant), [request](int /*round*/) { return request; }, std::move(rows));
  }

  // The first page, and the one that starts after `skip_rows`.
  void AddPages(const char* method, const std::string& variant, const std::string& request,
                uint64_t skip_rows) {
    Add(method, variant, request);
    Add(method, variant + ", a later page", request).skip_rows = skip_rows;
  }

  std::string Player(Cohort cohort) const {
    return TextField("player_id", script_.PlayerId(cohort));
  }

  std::string Session(Cohort cohort, uint64_t number = 0) const {
    return Player(cohort) + TextField("session_id", script_.SessionId(number));
  }

  // Another player in each round, so that none is in memory. Each `group` has its own players.
  RequestOfRound ColdPlayer(Cohort cohort, int group, const char* more_fields = "") const {
    return [=, script = script_](int round) {
      return TextField("player_id", script.PlayerId(cohort, group * kRounds + round)) + more_fields;
    };
  }

  std::string Oldest() const { return TimeField("until", history_.launch_end); }
  std::string Newest() const { return TimeField("since", history_.recent_start); }

  void AddQuestions() {
    Add("GetPlayer", "not in memory", ColdPlayer(Cohort::kCrowd, 0), OneRow);
    Add("GetPlayer", "from before every fit", ColdPlayer(Cohort::kFounder, 0), OneRow);
    Add("Decide", "not in memory", ColdPlayer(Cohort::kCrowd, 1), OneRow);
    for (const char* method : {"GetPlayer", "Decide", "Rank", "ManageStory"}) {
      Add(method, "many events", Player(Cohort::kVeteran), OneRow);
      Add(method, "many sessions", Player(Cohort::kRegular), OneRow);
    }
    Add("Decide", "in recovery", Player(Cohort::kTester) + "available: 'talk'", OneRow);
    Add("Step", "a decision and a ranking",
        StrCat("decide { ", Player(Cohort::kVeteran), "} rank { ", Player(Cohort::kRegular), "}"),
        RowsOf<v1::StepResponse>([](const auto& reply) {
          return !reply.decisions(0).has_error() && !reply.rankings(0).has_error();
        }));
    Add("Play", "a decision",
        StrCat("decide { ", TextField("game", kGame), Player(Cohort::kVeteran), "}"),
        RowsOf<v1::PlayResponse>(std::mem_fn(&v1::PlayResponse::has_decide)));
  }

  void AddSessionLists() {
    const char* list = "ListSessions";
    const uint64_t crowd = LaterRow(sizes_.crowd_sessions);
    AddPages(list, "all", "", crowd);
    Add(list, "with test players", "include_test: true");
    AddPages(list, "a label of the oldest", TextField("label", kOldLabel), kDefaultPage);
    AddPages(list, "a common label", TextField("label", kCommonLabel), crowd);
    Add(list, "a label after the junk", TextField("label", kNewLabel));
    Add(list, "an unknown label", "label: 'build=none'", ListedRowsOrOne);
    AddPages(list, "many sessions", Player(Cohort::kRegular), LaterRow(sizes_.regular_sessions));
    Add(list, "many sessions, none live", Player(Cohort::kRegular) + "status: SESSION_STATUS_LIVE",
        ListedRowsOrOne);
    Add(list, "live", "status: SESSION_STATUS_LIVE");
    Add(list, "live, with a label", "status: SESSION_STATUS_LIVE " + TextField("label", kOldLabel));
    Add(list, "ended", "status: SESSION_STATUS_ENDED");
    Add(list, "expired", "status: SESSION_STATUS_EXPIRED");
    Add(list, "watching", "phase: PHASE_WATCHING");
    Add(list, "recovering", "phase: PHASE_RECOVERING", ListedRowsOrOne);
    Add(list, "until", Oldest());
    Add(list, "since", Newest());
  }

  void AddPlayerLists() {
    const char* list = "ListPlayers";
    AddPages(list, "all", "", LaterRow(sizes_.crowd_sessions / kSessionsEach));
    Add(list, "with test players", "include_test: true");
    AddPages(list, "a favourite of the oldest", TextField("favorite", kOldType), kDefaultPage);
    Add(list, "a common favourite", TextField("favorite", kCommonType));
    Add(list, "watching", "phase: PHASE_WATCHING");
    Add(list, "recovering", "phase: PHASE_RECOVERING", ListedRowsOrOne);
    Add(list, "until", Oldest());
    Add(list, "since", Newest());
  }

  // What no index serves costs the rows that it reads, up to a limit.
  void AddSegments() {
    const uint64_t players = sizes_.crowd_sessions / kSessionsEach;
    const auto add = [&](const char* method, const char* variant, const std::string& request,
                         uint64_t rows) {
      Add(method, StrCat(variant, kEachRowRead), request, [rows](const Message& /*reply*/) {
        return std::min<uint64_t>(rows, limits::kScannedRows);
      }).rounds = 3;
    };
    const uint64_t everyone = players + sizes_.recent_sessions / kSessionsEach + sizes_.shifters;
    const uint64_t sessions =
        sizes_.crowd_sessions + sizes_.recent_sessions + sizes_.regular_sessions;
    add("GetStyles", "all", "", everyone);
    add("GetStyles", "a label of the oldest", TextField("label", kOldLabel), everyone);
    add("ListPlayers", "part of an id", "segment { id_contains: 'nobody' }", everyone);
    add("ListPlayers", "losing interest", "segment { losing_interest: true } count: true",
        everyone);
    add("ListPlayers", "by confidence", "order_by: 'confidence desc'", everyone);
    add("ListSessions", "by actions", "order_by: 'action_count desc' count: true", sessions);
    add("ListShifts", "a location", "location: 'nowhere' count: true", sizes_.shifters);
  }

  void AddShiftLists() {
    const char* list = "ListShifts";
    const std::string newest = "newest_first: true ";
    AddPages(list, "oldest first", "", LaterRow(sizes_.shifters));
    AddPages(list, "newest first", newest, LaterRow(sizes_.shifters));
    Add(list, "with unmet and test players", newest + "include_unmet: true include_test: true");
    Add(list, "confirmed", newest + "outcomes: OUTCOME_CONFIRMED");
    Add(list, "open", newest + "outcomes: OUTCOME_UNSPECIFIED", ListedRowsOrOne);
    Add(list, "unresolved", newest + "outcomes: OUTCOME_UNRESOLVED", ListedRowsOrOne);
    Add(list, "a type of the oldest", newest + TextField("type", kOldType));
    AddPages(list, "a label of the oldest", newest + TextField("label", kOldLabel), kDefaultPage);
    Add(list, "a label with no shifts", TextField("label", kNewLabel), ListedRowsOrOne);
    AddPages(list, "many events", Player(Cohort::kVeteran), LaterRow(sizes_.veteran_events / 400));
    Add(list, "until", newest + Oldest());
    Add(list, "since", Newest(), ListedRowsOrOne);
    Add("WatchShifts", "from the start", "", ListedRowsOrOne);
    Add("WatchShifts", "from now", "from_now: true", ListedRowsOrOne);
  }

  void AddStoryQueries() {
    AddPages("ListStories", "all", "", LaterRow(sizes_.shifters));
    AddPages("ListStories", "many sessions", Player(Cohort::kRegular),
             LaterRow(sizes_.regular_sessions));
    Add("GetStoryWeights", "everyone", "");
    Add("GetStoryWeights", "the holdout", "audience { group: GROUP_HOLDOUT }");
    Add("GetStoryWeights", "many sessions", StrCat("audience { ", Player(Cohort::kRegular), "}"));
    Add("GetStoryEffect", "everyone", "", OneRow);
  }

  void AddSessionReads() {
    AddPages("GetSession", "many events", Session(Cohort::kVeteran),
             sizes_.veteran_events - 2 * kDefaultPage);
    Add("GetSession", "many sessions", Session(Cohort::kRegular));
    Add("GetSession", "from before every fit", Session(Cohort::kFounder));
  }

  void AddTimelines() {
    Add("GetTimeline", "from before every fit", Session(Cohort::kFounder));
    Add("GetTimeline", "before many sessions", Session(Cohort::kRegular));
    Add("GetTimeline", "after many sessions",
        Session(Cohort::kRegular, sizes_.regular_sessions - 1));
    Add("GetTimeline", "after many events", Session(Cohort::kVeteran, 1));
    const auto shift = [&](Cohort cohort, uint64_t number) {
      return StrCat(Player(cohort), "shift_number: ", number);
    };
    Add("GetTimeline", "a shift from before every fit", shift(Cohort::kFounder, 1));
    Add("GetTimeline", "a shift before many events", shift(Cohort::kVeteran, 1));
    // The veteran changes every 200 events, so this is about halfway.
    Add("GetTimeline", "a shift among many", shift(Cohort::kVeteran, sizes_.veteran_events / 400));
    Add("GetTimeline", "a shift before many sessions", shift(Cohort::kTester, 1));
    // Its curves are made from every event of the session.
    const RowCount events = [count = sizes_.veteran_events](const Message& reply) {
      return ListedRows(reply) > 0 ? count : 0;
    };
    Add("GetTimeline", "many events, each event", Session(Cohort::kVeteran), events).rounds = 3;
  }

  void AddSummaries() {
    using Summary = v1::GetSummaryResponse;
    const RowCount if_counted = RowsOf<Summary>([](const Summary& summary) {
      return summary.totals().sessions() > 0 ? ListedRowsOrOne(summary) : 0;
    });
    Add("GetSummary", "all", "", if_counted);
    Add("GetSummary", "a label of the oldest", TextField("label", kOldLabel), if_counted);
    Add("GetSummary", "the label of the junk", TextField("label", kCommonLabel), if_counted);
    Add("GetSummary", "a label after the junk", TextField("label", kNewLabel), if_counted);
    Add("GetSummary", "shows a type after the junk", "",
        RowsOf<Summary>([](const Summary& summary) {
          const auto is_new = [](const v1::NameCount& type) { return type.name() == kNewType; };
          return std::ranges::any_of(summary.unmapped_types(), is_new) ? ListedRows(summary) : 0;
        }));
  }

  void AddExports() {
    const uint64_t founders = kTwoPages * script_.Session(Cohort::kFounder, 0, 0).events_size();
    const uint64_t crowd =
        sizes_.crowd_sessions * script_.Session(Cohort::kCrowd, 0, 0).events_size();
    AddPages("Export", "events", "kind: EXPORT_KIND_EVENTS",
             std::min(founders + crowd / 2, kDeepestExportRow));
    AddPages("Export", "shifts", "kind: EXPORT_KIND_SHIFTS", LaterRow(sizes_.shifters));
    AddPages("Export", "models", "kind: EXPORT_KIND_MODELS",
             LaterRow(sizes_.crowd_sessions / kSessionsEach));
    Add("ExportPlayer", "an ordinary player", Player(Cohort::kCrowd));
    // A first page holds shifts and stories, and then events if there is room. Those rows differ
    // tenfold in size, so only bytes compare like with like.
    const RowCount kilobytes = [](const Message& reply) { return reply.ByteSizeLong() / 1'000; };
    Add("ExportPlayer", "many events, each kB", Player(Cohort::kVeteran), kilobytes);
    Add("ExportPlayer", "many sessions, each kB", Player(Cohort::kRegular), kilobytes);
    Add("ExportPlayer", "many events, a later page", Player(Cohort::kVeteran)).skip_rows =
        sizes_.veteran_events * 3 / 4;
    Add("ExportPlayer", "many sessions, a later page", Player(Cohort::kRegular)).skip_rows =
        RowsOfSessions(Cohort::kRegular, sizes_.regular_sessions) * 3 / 4;
  }

  void AddGameReads() {
    const RowCount named = RowsOf<v1::GetGameResponse>([](const v1::GetGameResponse& stored) {
      return stored.game().distractions_size() + stored.unmapped_types_size();
    });
    Add("GetGame", "now", "include_profile: true", named);
    Add("GetGame", "the first revision", "revision: 1 include_profile: true", named);
    Add("ExportCatalogue", "distractions", "kind: CATALOGUE_KIND_DISTRACTIONS",
        RowsOf<v1::ExportCatalogueResponse>([](const v1::ExportCatalogueResponse& sheet) {
          return std::ranges::count(sheet.csv(), '\n');
        }));
    Add("ListGames", "all", "");
    AddPages("ListRevisions", "all", "", LaterRow(sizes_.fits));
    Add("ListRevisions", "definitions only", "definitions_only: true");
    Add("ListRevisions", "one edition", "edition: 2");
    Add("FitProfile", "each action read", "",
        RowsOf<v1::FitProfileResponse>(std::mem_fn(&v1::FitProfileResponse::actions)))
        .rounds = 3;
  }

  // Each round sends the next `entry`, from `first` on. Its events are all resent, or all new.
  void AddIngest(const char* variant, bool resent, uint64_t first,
                 const std::function<v1::SessionEvents(uint64_t number)>& entry) {
    const int events = entry(first).events_size();
    const auto request = [=](int round) {
      return StrCat("sessions { ", entry(first + round).DebugString(), "}");
    };
    Add("Ingest", variant, request, RowsOf<v1::IngestResponse>([=](const auto& reply) {
          const bool right = reply.sessions_size() == 1 && reply.sessions(0).rejected().empty() &&
                             std::cmp_equal(reply.sessions(0).duplicates(), resent ? events : 0);
          return right ? events : 0;
        }));
  }

  void AddIngests() {
    const auto veteran = [script = script_](uint64_t stretch) {
      return script.Stretch(Cohort::kVeteran, 0, stretch * kIngestedEvents + 1, kIngestedEvents);
    };
    const auto regular = [script = script_](uint64_t session) {
      return script.Session(Cohort::kRegular, 0, session);
    };
    const auto players = [this](Cohort cohort, uint64_t session) {
      return [=, script = script_](uint64_t player) {
        return script.Session(cohort, player, session);
      };
    };
    const uint64_t stretches = sizes_.veteran_events / kIngestedEvents;
    AddIngest("a resend, early in many events", true, 0, veteran);
    AddIngest("a resend, late in many events", true, stretches - kRounds, veteran);
    AddIngest("a resend, in many sessions", true, 0, regular);
    AddIngest("a resend, from before every fit", true, 0, players(Cohort::kFounder, 0));
    AddIngest("a new player", false, 0, players(Cohort::kNewcomer, 0));
    AddIngest("a player from before every fit", false, kRounds, players(Cohort::kFounder, 1));
    AddIngest("after many events", false, stretches, veteran);
    AddIngest("after many sessions", false, sizes_.regular_sessions, regular);
  }

  void AddEdits() {
    const auto fit = [script = script_](int round) {
      return script.Put(1, 1 + round).DebugString();
    };
    const auto edit = [script = script_](int round) { return script.Put(2 + round).DebugString(); };
    Add("PutGame", "a new profile", fit, OneRow);
    Add("PutGame", "a new definition", edit, OneRow);
    Add("PutGame", "a dry run", script_.Put(0).DebugString() + "dry_run: true", OneRow);
    const auto sheet = [](int round) {
      return StrCat("kind: CATALOGUE_KIND_DISTRACTIONS keep_others: true file: 'id,type\\nnew-",
                    round, ",talk'");
    };
    Add("ImportCatalogue", "one more distraction", sheet, OneRow);
    // Between 1 and 2, so that every round changes something.
    const auto alternate = [](const char* field) {
      return [field](int round) { return StrCat(field, ": ", 1 + round % 2); };
    };
    Add("RollBackGame", "to an early revision", alternate("revision"), OneRow);
    Add("RollBackGame", "to an early profile", alternate("profile_version"), OneRow);
  }

  void AddAdministration() {
    const auto ids = std::make_shared<std::vector<std::string>>();
    const RowCount keep_id = RowsOf<v1::CreateKeyResponse>([ids](const auto& reply) {
      ids->push_back(reply.key().id());
      return 1;
    });
    const auto kept_id = [ids](int round) {
      return TextField("id", ids->empty() ? "" : ids->at(round % ids->size()));
    };
    Add("CreateKey", "read-only", "role: ROLE_READ_ONLY", keep_id).undone_by = "RevokeKey";
    Add("RevokeKey", "read-only", kept_id, OneRow);
    Add("ListKeys", "all", "");
    Add("GetAccess", "the caller", "", OneRow);

    const auto link = [script = script_](int round) {
      return TextField("guest_id", script.PlayerId(Cohort::kCrowd, kRounds + round)) +
             TextField("player_id", StrCat("account-", round));
    };
    Add("LinkPlayer", "to a new account", link, OneRow);
    Add("TestPlayer", "reset", Player(Cohort::kTester) + "command: TESTER_COMMAND_RESET", OneRow);
    Add("TestPlayer", "mark", ColdPlayer(Cohort::kFounder, 2, "command: TESTER_COMMAND_MARK"),
        OneRow);

    const auto erased = [](uint64_t rows) {
      return RowsOf<v1::DeletePlayerResponse>(
          [rows](const v1::DeletePlayerResponse& reply) { return reply.existed() ? rows : 0; });
    };
    Add("DeletePlayer", "an ordinary player", ColdPlayer(Cohort::kCrowd, 0),
        erased(RowsOfSessions(Cohort::kCrowd, kSessionsEach)))
        .undone_by = "ReadmitPlayer";
    Add("ReadmitPlayer", "an ordinary player", ColdPlayer(Cohort::kCrowd, 0), OneRow);
    Add("DeletePlayer", "many sessions", Player(Cohort::kRegular),
        erased(RowsOfSessions(Cohort::kRegular, sizes_.regular_sessions)))
        .rounds = 1;
    Add("DeletePlayer", "many events", Player(Cohort::kVeteran), erased(sizes_.veteran_events))
        .rounds = 1;
    // Its reply does not wait for the erasing.
    Add("DeleteGame", "whole", "", OneRow).rounds = 1;
  }

  // The sessions and their events.
  uint64_t RowsOfSessions(Cohort cohort, uint64_t sessions) const {
    return sessions * (1 + script_.Session(cohort, 0, 0).events_size());
  }

  const History& history_;
  const Script& script_;
  const Sizes& sizes_;
  std::vector<Case> cases_;
};

}  // namespace

uint64_t ListedRows(const Message& reply) {
  const google::protobuf::Reflection& reflection = *reply.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(reply, &fields);
  uint64_t rows = 0;
  for (const auto* field : fields) {
    if (!field->is_repeated()) continue;
    const bool runs = field->message_type() == v1::ExportedRun::descriptor();
    for (int i = 0; i < reflection.FieldSize(reply, field); ++i) {
      rows += runs ? ListedRows(reflection.GetRepeatedMessage(reply, field, i)) : 1;
    }
  }
  return rows;
}

std::vector<Case> CasesFor(const History& history, const std::vector<std::string>& only) {
  std::vector<Case> cases = CaseList(history).Build();
  std::erase_if(cases, [&](const Case& each) {
    return !only.empty() &&
           std::ranges::count(only, each.method) + std::ranges::count(only, each.undone_by) == 0;
  });
  return cases;
}

}  // namespace playvane::age
