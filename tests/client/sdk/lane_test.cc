// A lane against scripted replies, with no server or clock.
#include "client/sdk/cpp/lane.h"

#include <algorithm>
#include <utility>

#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "playvane/v1/game_service.pb.h"

namespace playvane::sdk {
namespace {

using std::chrono::milliseconds;

TEST(SdkBackoffTest, PausesDoubleUpToTheLimitWithJitter) {
  const ClientOptions options{.min_backoff = milliseconds(100), .max_backoff = milliseconds(500)};
  Lane lane(options, /*seed=*/1);
  lane.Push({std::make_shared<SessionState>(SessionState{"p1", "s1"}), End{}, 1});
  Report report;
  Clock::time_point now(std::chrono::hours(1));
  Clock::duration previous{};
  for (const int limit : {100, 200, 400, 500, 500}) {
    now = std::max(now, lane.ready_at());
    lane.StartBatch(now);
    EXPECT_EQ(lane.ready_at(), Clock::time_point::max());
    StepReply reply({Code::kResourceExhausted, "busy"});
    lane.FinishBatch(reply, now, report);
    const Clock::duration pause = lane.ready_at() - now;
    EXPECT_GE(pause, milliseconds(limit / 2));
    EXPECT_LE(pause, milliseconds(limit));
    EXPECT_NE(pause, std::exchange(previous, pause));
  }
  EXPECT_EQ(report.stats.retries, 5);
}

class SdkLaneTest : public testing::Test {
 protected:
  // Queues actions of about 220 bytes each.
  void Queue(int count, const std::string& player = "p1") {
    std::shared_ptr<SessionState>& session = sessions_[player];
    if (!session) {
      session = std::make_shared<SessionState>(SessionState{player, "s1", HashPlayer(player)});
    }
    for (int i = 0; i < count; ++i) {
      lane_.Push({session, PackedAction({.type = "talk", .location = std::string(200, 'x')}),
                  session->next_seq++, ++position_});
    }
  }

  static Reply Acknowledging(const std::string& text) {
    v1::IngestResponse response;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &response));
    return {.body = response.SerializeAsString()};
  }

  Lane::Batch Start() {
    now_ = std::max(now_, lane_.ready_at());
    return lane_.StartBatch(now_);
  }

  std::vector<Ticket> Finish(const Reply& reply) {
    StepReply step(reply);
    return lane_.FinishBatch(step, now_, report_);
  }

  // Sends a batch through a proxy that fails any over `limit` with `code`. Returns its size.
  size_t SendThrough(size_t limit, Code code) {
    const std::string bytes = Start().request;
    v1::IngestRequest request;
    request.ParseFromString(bytes);
    v1::IngestResponse response;
    for (const v1::SessionEvents& entry : request.sessions()) {
      response.add_sessions()->set_next_seq(entry.first_seq() + entry.events_size());
    }
    Finish(bytes.size() > limit ? Reply{code, "no"} : Reply{.body = response.SerializeAsString()});
    return bytes.size();
  }

  const ClientOptions options_{.game = "town"};
  Lane lane_{options_, /*seed=*/1};
  Report report_;
  Clock::time_point now_{std::chrono::hours(1)};
  std::map<std::string, std::shared_ptr<SessionState>> sessions_;
  uint64_t position_ = 0;
};

TEST_F(SdkLaneTest, NoStatusSettlesAnEvent) {
  Queue(3);
  for (int code = 1; code <= 17; ++code) {
    Start();
    Finish({static_cast<Code>(code), ""});
    ASSERT_EQ(lane_.oldest(), 1) << code;
  }
  EXPECT_EQ(report_.stats.retries, 17);
  for (const Problem& problem : report_.updates.problems) EXPECT_NE(problem.message, "");
}

TEST_F(SdkLaneTest, OnlyAnAcknowledgementThatFitsSettlesEvents) {
  Queue(3);
  Queue(1, "p2");
  const std::string second = " sessions { next_seq: 2 }";
  std::vector<Reply> replies = {Acknowledging("sessions { next_seq: 4 }"),
                                Acknowledging("sessions { next_seq: 4 }" + second + second)};
  for (const char* first :
       {"", "next_seq: 1", "next_seq: 3", "next_seq: 9", "next_seq: 4 duplicates: 4",
        "rejected { seq: 1 reason: 'no' }", "rejected {}", "next_seq: 4 rejected { seq: 4 }",
        "next_seq: 4 rejected { seq: 0 }", "next_seq: 4 rejected { seq: 2 } rejected { seq: 2 }"}) {
    replies.push_back(Acknowledging(std::string("sessions {") + first + "}" + second));
  }
  const Reply right = Acknowledging("sessions { next_seq: 4 rejected { seq: 2 } }" + second);
  for (size_t size = 0; size < right.body.size(); ++size) {
    replies.push_back({.body = right.body.substr(0, size)});
  }
  for (const Reply& reply : replies) {
    Start();
    Finish(reply);
  }
  EXPECT_EQ(report_.stats.retries, replies.size());
  EXPECT_EQ(report_.stats.accepted + report_.stats.duplicates + report_.stats.rejected, 0);

  Start();
  Finish(right);
  EXPECT_EQ(lane_.oldest(), std::nullopt);
  EXPECT_EQ(report_.stats.accepted, 3);
  EXPECT_EQ(report_.stats.rejected, 1);
}

// Status 413 or today's server, an 0.1.2 server, and a connection that closes.
TEST_F(SdkLaneTest, BatchesSettleUnderALimitAndGrowOnceItIsLifted) {
  constexpr size_t kLimit = 20'000;
  for (const Code code : {Code::kInvalidArgument, Code::kResourceExhausted, Code::kUnavailable}) {
    const auto send = [&](int batches, size_t limit) {
      std::vector<size_t> sizes;
      for (int i = 0; i < batches; ++i) {
        Queue(static_cast<int>(3000 - (position_ - report_.stats.accepted)));
        sizes.push_back(SendThrough(limit, code));
      }
      return sizes;
    };
    send(10, kLimit);
    const std::vector<size_t> sizes = send(100, kLimit);
    EXPECT_LE(std::ranges::count_if(sizes, [](size_t size) { return size > kLimit; }), 7);
    EXPECT_GT(std::ranges::min(sizes), kLimit / 2);
    EXPECT_THAT(send(6 * BatchLimit::kSuccessesBeforeGrowth, SIZE_MAX).back(),
                testing::AllOf(testing::Gt(500'000), testing::Le(BatchLimit::kMaxBytes)));
  }
}

TEST_F(SdkLaneTest, AnOutageCostsOneSmallBatch) {
  for (const Code code : {Code::kInvalidArgument, Code::kUnavailable}) {
    Queue(6000);
    for (int i = 0; i < 30; ++i) SendThrough(0, code);
    SendThrough(SIZE_MAX, code);
    EXPECT_GT(SendThrough(SIZE_MAX, code), 500'000);
  }
}

TEST_F(SdkLaneTest, APlayerWhoWasSetAsideGetsATurnInALaneThatNeverEmpties) {
  Queue(1);
  SendThrough(0, Code::kInvalidArgument);
  const Clock::time_point turn = lane_.ready_at();
  for (int i = 0; i < 17; ++i) {
    Queue(1, "p2");
    SendThrough(SIZE_MAX, Code::kInvalidArgument);
    ASSERT_EQ(lane_.oldest(), 1);
    ASSERT_EQ(lane_.ready_at(), turn);
  }
  Queue(1, "p2");
  now_ = turn;
  SendThrough(SIZE_MAX, Code::kInvalidArgument);
  EXPECT_EQ(lane_.oldest(), std::nullopt);
}

TEST_F(SdkLaneTest, AnEntryThatFailsAloneRestsItsPlayerAndEndsNoWait) {
  Queue(2);
  Queue(1, "p2");
  lane_.Await(HashPlayer("p1"), 1);
  lane_.Await(HashPlayer("p2"), 2);
  EXPECT_THAT(Start().completes, testing::UnorderedElementsAre(1, 2));
  EXPECT_THAT(Finish(Acknowledging("sessions { error { code: 14 message: 'moving' retry: true } }"
                                   "sessions { next_seq: 2 }")),
              testing::ElementsAre(2));
  EXPECT_THAT(report_.updates.problems, testing::ElementsAre(testing::FieldsAre(
                                            Problem::Kind::kRetrying, "moving", 2, "p1", "s1", 1)));
  EXPECT_GT(lane_.ready_at(), now_);

  EXPECT_THAT(Start().completes, testing::ElementsAre(1));
  EXPECT_THAT(Finish(Acknowledging("sessions { next_seq: 3 }")), testing::ElementsAre(1));
  EXPECT_EQ(report_.stats.accepted, 3);
}

TEST_F(SdkLaneTest, InAnOutageEachPlayersQuestionsGetOneTryAndInOverloadNone) {
  for (const Code code : {Code::kUnavailable, Code::kResourceExhausted}) {
    Queue(1);
    SendThrough(0, code);
    const Clock::time_point end = lane_.ready_at();
    Queue(1, "p2");
    int tries = 0;
    for (Ticket ticket = 1; ticket <= 5; ++ticket) {
      lane_.Await(HashPlayer("p2"), ticket);
      for (; lane_.ready_at() <= now_; ++tries) SendThrough(0, code);
    }
    EXPECT_EQ(tries, code == Code::kUnavailable ? 1 : 0);
    EXPECT_EQ(lane_.ready_at(), end);
    SendThrough(SIZE_MAX, code);
    ASSERT_EQ(lane_.oldest(), std::nullopt);
  }
}

TEST_F(SdkLaneTest, EventsThatWereHeldBackTakeTheirPlacesAroundABatchInFlight) {
  const auto held = std::make_shared<SessionState>(SessionState{"held", "s1", HashPlayer("held")});
  std::vector<QueuedEvent> events;
  for (int i = 0; i < 3; ++i) {
    events.push_back({held, End{}, held->next_seq++, ++position_});
    Queue(1);
  }
  Start();
  lane_.Merge(std::move(events));
  EXPECT_EQ(lane_.oldest(), 1);
  Finish(Acknowledging("sessions { next_seq: 4 }"));
  EXPECT_FALSE(lane_.Holds(HashPlayer("p1")));
  EXPECT_TRUE(lane_.Holds(held->player_hash));

  SendThrough(SIZE_MAX, Code::kOk);
  EXPECT_EQ(held->acknowledged_seq, 4);
  EXPECT_FALSE(lane_.Holds(held->player_hash));
  EXPECT_EQ(report_.stats.accepted, 6);
}

TEST_F(SdkLaneTest, OverloadAlwaysBringsAPause) {
  Queue(6000);
  for (int i = 0; i < 20; ++i) {
    SendThrough(i % 2 == 0 ? 0 : SIZE_MAX, Code::kResourceExhausted);
    EXPECT_EQ(lane_.ready_at() > now_, i % 2 == 0);
  }
}

}  // namespace
}  // namespace playvane::sdk
