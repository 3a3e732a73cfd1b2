#include <map>
#include <thread>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "server/api/limits.h"
#include "server/games/limits.h"
#include "tests/harness/test_server.h"
#include "tests/server/api/api_client.h"

namespace playvane {
namespace {

v1::PlayRequest PlayTalk(uint64_t id, const std::string& player, uint64_t seq) {
  v1::PlayRequest request;
  request.set_request_id(id);
  *request.mutable_ingest() = Talk(player, seq);
  return request;
}

v1::PlayRequest PlayDecide(uint64_t id, const std::string& player) {
  auto request = FromText<v1::PlayRequest>("decide { game: 'town' }");
  request.set_request_id(id);
  request.mutable_decide()->set_player_id(player);
  return request;
}

class PlayTest : public testing::Test {
 protected:
  PlayTest() { client_.PutTown(); }

  // Sends the requests without waiting for replies, half-closes, and returns the replies by id.
  std::map<uint64_t, v1::PlayResponse> Exchange(const std::vector<v1::PlayRequest>& requests) {
    std::thread writer([&] {
      for (const v1::PlayRequest& request : requests) stream_->Write(request);
      stream_->WritesDone();
    });
    std::map<uint64_t, v1::PlayResponse> replies;
    for (v1::PlayResponse reply; stream_->Read(&reply);) {
      EXPECT_TRUE(replies.emplace(reply.request_id(), reply).second) << "answered twice";
    }
    writer.join();
    EXPECT_TRUE(stream_->Finish().ok());
    EXPECT_EQ(replies.size(), requests.size());
    return replies;
  }

  TestServer server_;
  ApiClient client_{server_.grpc_address()};
  grpc::ClientContext context_;
  std::unique_ptr<ApiClient::PlayStream> stream_ = client_.Play(context_);
};

TEST_F(PlayTest, ARankingSeesTheEventsBeforeIt) {
  ASSERT_TRUE(
      client_
          .Call(&Ops::PutGame, std::string("game { id: 'town' action_types: 'talk' content { id: "
                                           "'chat' types { key: 'talk' value: 1 } } }"))
          .status.ok());
  const auto rank = [](int id) {
    return FromText<v1::PlayRequest>(
        absl::StrCat("request_id: ", id, " rank { game: 'town' player_id: 'p' }"));
  };
  const auto replies = Exchange({rank(1), PlayTalk(2, "p", 1), rank(3)});
  EXPECT_EQ(replies.at(1).rank().basis(), v1::RANK_BASIS_UNKNOWN_PLAYER);
  EXPECT_EQ(replies.at(3).rank().basis(), v1::RANK_BASIS_PLAYER);
  EXPECT_EQ(replies.at(3).rank().items(0).id(), "chat");
}

TEST_F(PlayTest, ADecisionSeesTheEventsBeforeItAndNoneAfter) {
  constexpr uint64_t kPlayers = 200;
  std::vector<v1::PlayRequest> requests;
  for (uint64_t i = 0; i < kPlayers; ++i) {
    const std::string player = "p" + std::to_string(i);
    requests.push_back(PlayDecide(3 * i, player));
    requests.push_back(PlayTalk(3 * i + 1, player, 1));
    requests.push_back(PlayDecide(3 * i + 2, player));
  }
  auto replies = Exchange(requests);
  for (uint64_t i = 0; i < kPlayers; ++i) {
    EXPECT_EQ(replies[3 * i].decide().reason(), v1::REASON_UNKNOWN_PLAYER);
    EXPECT_EQ(replies[3 * i + 2].decide().reason(), v1::REASON_NOT_RECOVERING);
  }
}

TEST_F(PlayTest, AppliesALongPipelineInOrder) {
  std::vector<v1::PlayRequest> requests;
  for (uint64_t seq = 1; seq <= 3 * limits::kRequestsPerStream; ++seq) {
    requests.push_back(PlayTalk(seq, "p1", seq));
  }
  for (const auto& [seq, reply] : Exchange(requests)) {
    ASSERT_EQ(reply.ingest().sessions_size(), 1) << reply.DebugString();
    ASSERT_EQ(reply.ingest().sessions(0).next_seq(), seq + 1);
  }
}

TEST_F(PlayTest, AFailedRequestLeavesTheStreamOpen) {
  auto replies = Exchange({FromText<v1::PlayRequest>("request_id: 1"),
                           FromText<v1::PlayRequest>("request_id: 2 ingest { game: 'city' }"),
                           FromText<v1::PlayRequest>("request_id: 3 decide { game: 'city' }"),
                           PlayTalk(4, "p1", 1)});
  EXPECT_EQ(replies[1].error().code(), grpc::INVALID_ARGUMENT);
  EXPECT_EQ(replies[2].error().code(), grpc::NOT_FOUND);
  EXPECT_THAT(replies[2].error().message(), testing::HasSubstr("city"));
  EXPECT_EQ(replies[3].error().code(), grpc::NOT_FOUND);
  EXPECT_TRUE(replies[4].has_ingest());
}

TEST_F(PlayTest, AnOversizedMessageFailsAlone) {
  stream_->Write(PlayTalk(1, std::string(limits::kRequestBytes, 'x'), 1));
  stream_->Write(PlayTalk(2, "p1", 1));
  v1::PlayResponse reply;
  ASSERT_TRUE(stream_->Read(&reply));
  EXPECT_EQ(reply.request_id(), 1);
  EXPECT_EQ(reply.error().code(), grpc::INVALID_ARGUMENT);
  EXPECT_THAT(reply.error().message(), testing::HasSubstr(std::to_string(limits::kRequestBytes)));
  ASSERT_TRUE(stream_->Read(&reply));
  EXPECT_TRUE(reply.has_ingest());
}

TEST_F(PlayTest, CancellingMidStreamKeepsWhatWasAcknowledged) {
  for (uint64_t sent = 1; sent <= 200; sent += 20) {
    const std::string player = "p" + std::to_string(sent);
    grpc::ClientContext context;
    const auto stream = client_.Play(context);
    for (uint64_t seq = 1; seq <= sent; ++seq) stream->Write(PlayTalk(seq, player, seq));
    v1::PlayResponse reply;
    ASSERT_TRUE(stream->Read(&reply));
    context.TryCancel();
    EXPECT_EQ(stream->Finish().error_code(), grpc::CANCELLED);
    EXPECT_EQ(client_.Call(&ApiClient::Game::Ingest, Talk(player, 1))->sessions(0).duplicates(), 1);
  }
}

TEST_F(PlayTest, ShutdownEndsAnIdleStreamWithUnavailable) {
  v1::PlayResponse reply;
  stream_->Write(PlayTalk(1, "p1", 1));
  ASSERT_TRUE(stream_->Read(&reply));
  server_.Stop();
  EXPECT_FALSE(stream_->Read(&reply));
  const grpc::Status status = stream_->Finish();
  EXPECT_EQ(status.error_code(), grpc::UNAVAILABLE);
  EXPECT_EQ(status.error_message(), "the server is shutting down");
}

}  // namespace
}  // namespace playvane
