#include "tests/server/engine/steps.h"

namespace playvane {
namespace {

class LinkTest : public testing::Test {
 protected:
  LinkTest() { RollOut(rig_, "holdout: 0.5 shadow: true"); }

  absl::StatusOr<v1::LinkPlayerResponse> Link(const std::string& guest,
                                              const std::string& account) {
    const auto request = Naming<v1::LinkPlayerRequest>(account, "guest_id: '" + guest + "'");
    return Call<v1::LinkPlayerResponse>(
               [&](auto reply) { rig_.engine().LinkPlayer(request, reply); })
        .get();
  }
  std::string Refusal(const std::string& guest, const std::string& account) {
    return Link(guest, account).status().ToString();
  }
  bool Erase(const std::string& player) {
    const auto request = Naming<v1::DeletePlayerRequest>(player);
    return Call<v1::DeletePlayerResponse>(
               [&](auto reply) { rig_.engine().DeletePlayer(request, reply); })
        .get()
        .value()
        .existed();
  }
  uint64_t Enrolled() { return MeasureNamed(SummaryNow(rig_), "actions").players(); }

  Rig rig_{{.timed_checkpoints = false, .background_fits = false}};
};

TEST_F(LinkTest, TheAccountTakesTheModelCountsAndGroupAndTheSummaryDoesNotChange) {
  constexpr int kGuests = 12;
  std::vector<std::string> models;
  for (int i = 0; i < kGuests; ++i) {
    rig_.Send(WholeSession(absl::StrCat("guest", i), "s", 30 + i, i));
    models.push_back(rig_.Player(absl::StrCat("guest", i))->DebugString());
    if (i == kGuests / 2) rig_.Restart();
  }
  const auto summaries = [&] {
    return SummaryNow(rig_, "by_day: true").DebugString() +
           TotalsNow(rig_, "since: '2027-01-15' label: 'on=pc'").DebugString();
  };
  const std::string before = summaries();
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < kGuests; ++i)
      EXPECT_TRUE(Link(absl::StrCat("guest", i), absl::StrCat("account", i))->model_carried());
    round == 0 ? rig_.Crash() : rig_.Restart();
    for (int i = 0; i < kGuests; ++i)
      EXPECT_EQ(rig_.Player(absl::StrCat("account", i))->DebugString(), models[i]);
    EXPECT_EQ(summaries(), before);
  }
  const auto listed = rig_.queries().ListPlayers(FromText<v1::ListPlayersRequest>("game: 'town'"));
  ASSERT_EQ(listed->players_size(), kGuests);
  EXPECT_EQ(listed->players(0).session_count(), 1);

  for (int i = 0; i < kGuests; ++i)
    rig_.Send(Entry(absl::StrCat("account", i), "later", 1, Actions("read", 60)));
  ASSERT_EQ(rig_.Shifts().size(), kGuests);
  for (const v1::Shift& shift : rig_.Shifts())
    EXPECT_EQ(shift.group(), rig_.Player(shift.player_id())->group());
  ASSERT_TRUE(rig_.engine().Checkpoint().ok());
  const v1::ExportResponse exported = Pull(rig_, "EXPORT_KIND_EVENTS");
  for (const v1::ExportedRun& run : exported.runs())
    EXPECT_EQ(run.group(), rig_.Player(run.player_id())->group());
  EXPECT_EQ(TotalsNow(rig_, "since: '2027-01-15'").players(), kGuests);
}

TEST_F(LinkTest, AnAccountWithPlayKeepsItsModelAndGetsWhatArrivesForTheGuestLater) {
  RollOut(rig_, "");
  rig_.Send(WholeSession("bystander", "s", 1));
  rig_.Send(Entry("account", "s", 1, Actions("read", 50)));
  rig_.Advance(absl::Hours(24));
  rig_.Send(WholeSession("guest", "s", 20, 4));
  EXPECT_FALSE(Link("guest", "account")->model_carried());
  EXPECT_EQ(rig_.Player("account")->favorite(), "read");
  EXPECT_EQ(rig_.Player("account")->action_count(), 70);
  EXPECT_TRUE(rig_.Player("guest")->linked());

  rig_.Send(WholeSession("guest", "late", 5, 6));
  rig_.Crash();
  EXPECT_EQ(rig_.Player("account")->action_count(), 75);
  const v1::GetSummaryResponse summary = SummaryNow(rig_, "since: '2027-01-15' experiment: 3");
  EXPECT_EQ(summary.totals().players(), 2);
  EXPECT_EQ(summary.totals().new_players(), 2);
  EXPECT_EQ(summary.totals().actions(), 76);
  EXPECT_EQ(MeasureNamed(summary, "revenue").treatment().value(), 10.0 / 2);
  EXPECT_EQ(MeasureNamed(summary, "actions").treatment().value(), 76.0 / 2);
  EXPECT_EQ(MeasureNamed(summary, "returnRate").treatment().value(), 0.5);
}

TEST_F(LinkTest, AGuestJoinsTheGroupOfAnAccountWithPlayAndExposesItOnlyByWhatTheySaw) {
  RollOut(rig_, "holdout: 0.5");
  uint64_t exposed = 0;
  for (int i = 0; i < 24; ++i) {
    const std::string guest = absl::StrCat("guest", i);
    const std::string account = absl::StrCat("account", i);
    rig_.Send(WholeSession(account, "s", 3));
    rig_.Send(Entry(guest, "s", 1,
                    {i % 2 == 0 ? SceneEvent("inn", {"talk"}, {"read-1"}) : ActionEvent("talk")}));
    const v1::Group group = rig_.Player(account)->group();
    EXPECT_EQ(Link(guest, account)->group(), group);
    if (i % 8 == 0) rig_.Crash();
    EXPECT_EQ(rig_.Player(guest)->group(), group);
    exposed += i % 2 == 0 && group == v1::GROUP_HOLDOUT ? 1 : 0;
  }
  EXPECT_EQ(SummaryNow(rig_).groups(2).players(), exposed);
  EXPECT_EQ(Enrolled(), 24);
}

TEST_F(LinkTest, ARecoveryThatWasOpenEnds) {
  rig_.Send(Entry("guest", "s", 1, Actions("talk", 150)));
  for (int seq = 151;
       rig_.Send(Entry("guest", "s", seq, Actions("eat", 1))).phase() != v1::PHASE_RECOVERING;)
    ++seq;
  ASSERT_TRUE(Link("guest", "account").ok());
  rig_.Crash();
  EXPECT_EQ(TotalsNow(rig_).recovering(), 0);
  EXPECT_EQ(TotalsNow(rig_).unresolved(), 1);
  EXPECT_EQ(rig_.Player("account")->phase(), v1::PHASE_WATCHING);
}

TEST_F(LinkTest, OneWhoShiftsUnderBothIdsIsOneShiftedPlayer) {
  rig_.Send(Entry("guest", "s", 1, Actions("talk", 150)));
  rig_.Send(Entry("guest", "s", 151, Actions("read", 150)));
  ASSERT_TRUE(Link("guest", "account").ok());
  rig_.Send(Entry("account", "s", 1, Actions("eat", 150)));
  for (const char* span : {"", "since: '2027-01-15'"}) {
    EXPECT_EQ(TotalsNow(rig_, span).confirmed(), 2);
    EXPECT_EQ(TotalsNow(rig_, span).shifted_players(), 1);
  }
}

TEST_F(LinkTest, ExportAndDeletionCoverEveryIdWhicheverIsNamed) {
  for (const std::string name : {"first", "second"}) {
    const std::vector<std::string> ids = {name + "-account", name + "-phone", name + "-tablet"};
    for (const std::string& id : ids) rig_.Send(Entry(id, "s", 1, Actions("talk", 30'000)));
    for (const std::string& guest : {ids[1], ids[2]}) ASSERT_TRUE(Link(guest, ids[0]).ok());
    if (name == "second") rig_.Restart();
    for (const std::string& id : ids) {
      int pages = 0;
      const v1::ExportPlayerResponse all = WholeExport(rig_, id, &pages);
      EXPECT_GT(pages, 1);
      EXPECT_EQ(all.player().player_id(), id);
      EXPECT_EQ(all.linked_size(), 2);
      EXPECT_EQ(all.sessions_size(), 3);
      EXPECT_EQ(EventsIn(all.runs()), 90'000);
    }
    EXPECT_TRUE(Erase(ids[name == "first" ? 0 : 1]));
    for (const std::string& id : ids) {
      EXPECT_EQ(rig_.StoredBytes().find(id), std::string::npos);
      EXPECT_EQ(rig_.Send(Entry(id, "late", 1, Actions("talk", 1))).next_seq(), 0);
    }
    EXPECT_EQ(TotalsNow(rig_).players() + TotalsNow(rig_).actions(), 0);
  }
}

TEST_F(LinkTest, ARefusalNamesItsCauseAndChangesNothing) {
  using testing::HasSubstr;
  for (const char* id : {"guest", "other", "null", "gone"}) rig_.Send(WholeSession(id, "s", 5));
  ASSERT_TRUE(Link("guest", "account").ok());
  Erase("gone");
  const uint64_t enrolled = Enrolled();
  EXPECT_THAT(Refusal("nobody", "account"), HasSubstr("NOT_FOUND"));
  EXPECT_THAT(Refusal("", "account"), HasSubstr("guestId is missing"));
  EXPECT_THAT(Refusal("other", "other"), HasSubstr("the same"));
  EXPECT_THAT(Refusal("guest", "sibling"), HasSubstr("another account"));
  EXPECT_THAT(Refusal("account", "other"), HasSubstr("guests of its own"));
  EXPECT_THAT(Refusal("other", "guest"), HasSubstr("itself a guest"));
  EXPECT_THAT(Refusal("null", "account"), HasSubstr("guestId is an id that many"));
  EXPECT_THAT(Refusal("other", "undefined"), HasSubstr("playerId is an id that many"));
  EXPECT_THAT(Refusal("other", "gone"), HasSubstr("playerId is of a player who was deleted"));
  rig_.Crash();
  EXPECT_FALSE(rig_.Player("other")->linked());
  EXPECT_FALSE(rig_.Player("sibling").ok());
  EXPECT_EQ(TotalsNow(rig_).players(), 3);
  EXPECT_EQ(Enrolled(), enrolled);
}

TEST_F(LinkTest, OfAccountsThatRaceForOneGuestJustOneWins) {
  rig_.Send(WholeSession("guest", "s", 5));
  std::vector<std::future<bool>> links(8);
  for (size_t i = 0; i < links.size(); ++i)
    links[i] = std::async(std::launch::async,
                          [this, i] { return Link("guest", absl::StrCat("account", i / 2)).ok(); });
  int won = 0;
  for (std::future<bool>& link : links) won += link.get() ? 1 : 0;
  EXPECT_EQ(won, 2);
  EXPECT_EQ(TotalsNow(rig_).players(), 1);
  EXPECT_EQ(Enrolled(), 1);
}

}  // namespace
}  // namespace playvane
