// What PostgreSQL's store promises to the servers that share it.
#include <future>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "storage/postgres/commit.h"
#include "storage/postgres/journal.h"
#include "storage/postgres/schema.h"
#include "storage/postgres/store.h"
#include "tests/server/cluster/test_cluster.h"

namespace playvane {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class LeaseTest : public testing::Test {
 protected:
  struct Holder {
    std::unique_ptr<SharedStore> store;
    int64_t id;
  };

  Holder Join(absl::Duration lease = absl::Minutes(5)) {
    auto store = OpenPostgresStore(url_, {.partitions = 2, .lease = lease}).value();
    const int64_t id = store->Join({}).value();
    return {std::move(store), id};
  }

  void Lapse(const Holder& holder) {
    PostgresSql(url_, "UPDATE servers SET expires = now() WHERE id = " + std::to_string(holder.id));
  }

  static std::string SectionOf(uint32_t partition, const std::string& bytes) {
    return std::string{static_cast<char>(partition), static_cast<char>(bytes.size())} + bytes;
  }

  static std::vector<std::string> JournalOf(const Holder& holder, uint32_t partition) {
    std::vector<std::string> rows;
    const auto keep = [&](uint64_t position, absl::string_view row) {
      rows.push_back(absl::StrCat(position, " ", row.substr(2)));
      return absl::OkStatus();
    };
    EXPECT_EQ(holder.store->ReadJournal({partition}, keep), absl::OkStatus());
    return rows;
  }

  // A journal row, a shift and a manifest.
  static Commit CommitUnder(const LeaseRow& lease, uint64_t position) {
    const Id player = MakeId(lease.partition, position);
    return {.position = position,
            .journal = SectionOf(lease.partition, "x"),
            .sections = {{lease.partition, lease.epoch}},
            .shifts = {{.player = player, .game = 1, .seq = position}},
            .closed_manifests = {{.game = 1, .position = position, .partition = lease.partition}}};
  }

  // Gets as far as a writer that is paused just before its COMMIT.
  std::unique_ptr<PostgresConnection> Begin(const Commit& commit) {
    auto db = PostgresConnection::Open({url_, kPostgresWriter, absl::Minutes(5)}).value();
    db->Queue("BEGIN");
    PostgresJournal(2).Queue(*db, commit);
    QueueRows(*db, commit, 2);
    EXPECT_EQ(db->Finish(), absl::OkStatus());
    return db;
  }

  static absl::Status End(PostgresConnection& db) {
    db.Queue("COMMIT");
    return db.Finish();
  }

  ChildPostgres postgres_{{"fsync=off"}};
  std::string url_ = postgres_.Url(postgres_.CreateDatabase());
};

TEST_F(LeaseTest, AFormerOwnerCanNeitherWriteNorRenew) {
  const Holder former = Join();
  const Holder heir = Join();
  const LeaseRow lease = former.store->Take(former.id, {0})->at(0);
  ASSERT_EQ(former.store->Write(CommitUnder(lease, 7)), absl::OkStatus());
  EXPECT_THAT(*heir.store->Take(heir.id, {0}), IsEmpty());

  Lapse(former);
  EXPECT_EQ(heir.store->Renew(heir.id, false)->leases[0].owner, 0);
  ASSERT_EQ(heir.store->Take(heir.id, {0})->size(), 1);
  EXPECT_THAT(former.store->Write(CommitUnder(lease, 8)).ToString(), HasSubstr("taken over"));
  EXPECT_EQ(former.store->Renew(former.id, false)->servers.size(), 1);
  EXPECT_THAT(*former.store->Take(former.id, {0, 1}), IsEmpty());
  ASSERT_TRUE(former.store->Hand({{0, former.id, lease.epoch}}).ok());
  EXPECT_EQ(heir.store->Renew(heir.id, false)->leases[0].owner, heir.id);
  EXPECT_EQ(*heir.store->LastPosition(), 7);
}

// The case that an epoch check alone lets through.
TEST_F(LeaseTest, ACommitThatPassedItsCheckBeforeATakeoverCannotEndAfterIt) {
  const Holder former = Join();
  const Holder heir = Join();
  const auto paused = Begin(CommitUnder(former.store->Take(former.id, {0})->at(0), 7));
  Lapse(former);
  ASSERT_TRUE(heir.store->Renew(heir.id, false).ok());
  ASSERT_EQ(heir.store->Take(heir.id, {0})->size(), 1);
  EXPECT_FALSE(End(*paused).ok());
  EXPECT_THAT(PostgresSql(url_, "SELECT position FROM journal"), IsEmpty());
}

TEST_F(LeaseTest, ADeadServersJournalIsSharedOutAndGoesOnceEveryHeirHasPassedIt) {
  const Holder dead = Join();
  const std::array heirs = {Join(), Join()};
  const std::vector<LeaseRow> leases = dead.store->Take(dead.id, {0, 1}).value();
  for (uint64_t position = 1; position <= 3; ++position) {
    const Commit commit = {.position = position,
                           .journal = SectionOf(0, "a") + SectionOf(1, "b"),
                           .sections = {{0, leases[0].epoch, 1}, {1, leases[1].epoch, position}},
                           .trim_before = 1};
    ASSERT_EQ(dead.store->Write(commit), absl::OkStatus());
  }
  Lapse(dead);
  ASSERT_TRUE(heirs[0].store->Renew(heirs[0].id, false).ok());
  EXPECT_THAT(JournalOf(heirs[0], 0), ElementsAre("1 a", "2 a", "3 a"));
  EXPECT_THAT(JournalOf(heirs[1], 1), ElementsAre("3 b"));

  const auto take_and_checkpoint = [&](uint32_t partition, uint64_t position) {
    const Holder& heir = heirs.at(partition);
    const LeaseRow lease = heir.store->Take(heir.id, {partition})->at(0);
    return heir.store->Write({.position = position,
                              .sections = {{partition, lease.epoch, position}},
                              .trim_before = position});
  };
  const std::string positions = "SELECT position FROM journal ORDER BY 1";
  ASSERT_EQ(take_and_checkpoint(0, 4), absl::OkStatus());
  EXPECT_THAT(PostgresSql(url_, positions), ElementsAre("3", "4"));
  // A player whom the first heir deletes must not come back from the row that the second needs.
  EXPECT_THAT(JournalOf(heirs[0], 0), IsEmpty());
  EXPECT_THAT(JournalOf(heirs[1], 1), ElementsAre("3 b"));
  ASSERT_EQ(take_and_checkpoint(1, 5), absl::OkStatus());
  EXPECT_THAT(PostgresSql(url_, positions), ElementsAre("4", "5"));
  EXPECT_THAT(PostgresSql(url_, "SELECT count(*) FROM journal_runs"), ElementsAre("2"));
  EXPECT_EQ(*heirs[0].store->LastPosition(), 5);
}

TEST_F(LeaseTest, TheDatabaseEndsAnIdleTransactionAndKeepsCommitsSynchronous) {
  PostgresSql(url_, "ALTER ROLE playvane SET synchronous_commit = off");
  const auto db =
      PostgresConnection::Open({.url = url_, .stall_limit = absl::Milliseconds(50)}).value();
  db->Queue("BEGIN");
  db->Queue("SHOW synchronous_commit");
  std::string setting;
  ASSERT_TRUE(db->Finish([&](PostgresRow& row) { row.Read(setting); }).ok());
  EXPECT_EQ(setting, "on");
  Eventually([&] { return !db->Usable(); });
  EXPECT_FALSE(End(*db).ok());
}

TEST_F(LeaseTest, OfSeveralHostsTheOneThatAnsweredIsTriedFirst) {
  TcpProxy former("127.0.0.1:" + std::to_string(postgres_.port()));
  former.Stall();
  const std::string url = absl::StrReplaceAll(url_, {{"@", "@" + former.address() + ","}});
  for (int i = 0; i < 3; ++i) ASSERT_TRUE(PostgresConnection::Open({.url = url}).ok());
  EXPECT_EQ(former.connections(), 1);
}

TEST_F(LeaseTest, NoCursorPassesARowThatCommitsLate) {
  const Holder slow = Join();
  const Holder quick = Join();
  const auto late = Begin(CommitUnder(slow.store->Take(slow.id, {0})->at(0), 1));
  ASSERT_TRUE(quick.store->Write(CommitUnder(quick.store->Take(quick.id, {1})->at(0), 2)).ok());
  EXPECT_THAT(*quick.store->ShiftChanges(1, 0, 10), IsEmpty());
  const int64_t passed = quick.store->LastCursor().value();
  EXPECT_FALSE(quick.store->NextManifest(1, 0)->has_value());

  ASSERT_TRUE(End(*late).ok());
  const auto changes = quick.store->ShiftChanges(1, 0, 10).value();
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].row.seq, 1);
  EXPECT_LT(passed, changes[0].place.id);
  EXPECT_GE(*quick.store->LastCursor(), changes[1].place.id);
  EXPECT_EQ(quick.store->NextManifest(1, 0)->value().position, 1);
}

TEST_F(LeaseTest, ServersThatStartTogetherAgreeOnTheLayout) {
  std::vector<std::future<Layout>> starts;
  for (uint32_t partitions = 1; partitions <= 6; ++partitions) {
    starts.push_back(std::async(std::launch::async, [this, partitions] {
      return OpenPostgresStore(url_, {.partitions = partitions}).value()->layout();
    }));
  }
  std::set<std::pair<uint32_t, std::array<unsigned char, 16>>> layouts;
  for (std::future<Layout>& start : starts) {
    const Layout layout = start.get();
    layouts.emplace(layout.partitions, layout.secret);
  }
  EXPECT_EQ(layouts.size(), 1);
}

TEST_F(LeaseTest, EveryKeyOfAPlayersRowsHasThePartition) {
  Join();
  EXPECT_THAT(
      PostgresSql(url_,
                  "SELECT DISTINCT tablename FROM pg_indexes WHERE schemaname = 'playvane' "
                  "AND indexdef LIKE '%UNIQUE%' AND indexdef NOT LIKE '%partition%' ORDER BY 1"),
      ElementsAre("api_keys", "editions", "eras", "games", "journal", "journal_runs", "profiles",
                  "servers", "symbols"));
}

TEST_F(LeaseTest, EveryTableCanBePublished) {
  PostgresSql(url_, "SET client_min_messages = error; CREATE PUBLICATION copied FOR ALL TABLES");
  const Holder holder = Join();
  EXPECT_EQ(holder.store->Write(CommitUnder(holder.store->Take(holder.id, {0})->at(0), 1)),
            absl::OkStatus());
  EXPECT_THAT(PostgresSql(url_,
                          "SELECT tablename FROM pg_tables WHERE schemaname = 'playvane' EXCEPT "
                          "SELECT conrelid::regclass::text FROM pg_constraint WHERE contype = 'p'"),
              IsEmpty());
}

TEST_F(LeaseTest, ALaterFormatIsRefusedUntouched) {
  Join();
  PostgresSql(url_, "UPDATE layout SET format = 999");
  EXPECT_THAT(OpenPostgresStore(url_).status().ToString(), HasSubstr("format version 999"));
  EXPECT_THAT(PostgresSql(url_, "SELECT format FROM layout"), ElementsAre("999"));
}

TEST_F(LeaseTest, AServerDoesNotJoinADatabaseThatHasBeenReplaced) {
  const Holder away = Join();
  PostgresSql(url_, "SET client_min_messages = error; DROP SCHEMA playvane CASCADE");
  Join();
  EXPECT_THAT(away.store->Join({}).status().ToString(), HasSubstr("restart the server"));
}

TEST_F(LeaseTest, ABadDatabaseIsNamedAndItsPasswordIsNot) {
  const std::string place = "@127.0.0.1:" + std::to_string(postgres_.port());
  for (const auto& [url, cause] : std::map<std::string, std::string>{
           {"postgres://playvane:hunter2" + place + "/db1", "password authentication failed"},
           {"postgres://playvane:x@hunter2" + place + "/db1", "%40"},
           {"postgres://playvane:x/hunter2" + place + "/db1", "%2F"},
           {"postgres://playvane:hunter2%" + place + "/db1", "%25"},
           {"postgress://playvane:hunter2" + place + "/db1", "begins with postgres://"},
           {"host=127.0.0.1 password=hunter2", "begins with postgres://"},
           {postgres_.Url("absent"), "\"absent\" does not exist"}}) {
    const ProcessResult result =
        RunPlayvane({"serve", "--db", url, "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"});
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_THAT(result.err, Not(HasSubstr("hunter2")));
  }
  const ServerProcess server({"--db", url_, "--lease", "5s"});
  EXPECT_THAT(server.log(), HasSubstr(" db=postgres://playvane" + place + "/db1"));
}

}  // namespace
}  // namespace playvane
