// The SDK's reading of a reply to Step, against Protobuf's own parser.
#include "client/sdk/cpp/question.h"
#include "client/sdk/cpp/step_reply.h"
#include "client/sdk/cpp/verdict.h"
#include "playvane/v1/game_service.pb.h"
#include "tests/fuzz/targets.h"

namespace playvane::fuzz {
namespace {

constexpr sdk::SentEntry kSentEntry = {.first_seq = 1, .count = 5};

void CompareAnswers(const sdk::Updates& ours, const v1::StepResponse& theirs) {
  if (const sdk::Decision& decision = ours.decisions.at(0); decision.error.empty()) {
    const auto& place = theirs.decisions(0).place();
    Require(
        std::ranges::equal(decision.place, place, {}, &sdk::Distraction::id, &v1::Distraction::id),
        "the SDK reads the same distractions");
  }
  if (const sdk::Ranking& ranking = ours.rankings.at(0); ranking.error.empty()) {
    Require(ranking.token == theirs.rankings(0).token() &&
                std::ssize(ranking.items) == theirs.rankings(0).items_size(),
            "the SDK reads the same ranking");
  }
  if (const sdk::PlayerModel& model = ours.players.at(0); model.error.empty()) {
    Require(model.favorite == theirs.players(0).favorite() &&
                model.action_count == theirs.players(0).action_count(),
            "the SDK reads the same model");
  }
}

bool RunReply(absl::string_view input) {
  sdk::StepReply reply({sdk::Code::kOk, std::string(input)});
  std::vector<sdk::Acknowledgement> acks;
  const bool acknowledged = ReadVerdicts(reply, {&kSentEntry, 1}, acks).code == sdk::Code::kOk;
  if (acknowledged && acks.at(0).error.empty()) {
    const sdk::VerdictCounts counts = CountVerdicts(acks[0], kSentEntry);
    Require(std::max({counts.accepted, counts.duplicates, counts.rejected,
                      counts.accepted + counts.duplicates + counts.rejected}) <= kSentEntry.count,
            "no more events are answered for than were sent");
  }
  sdk::Updates updates;
  using Kind = sdk::Question::Kind;
  for (const Kind kind : {Kind::kDecide, Kind::kRank, Kind::kGetPlayer, Kind::kManageStory}) {
    const sdk::Question question = {.kind = kind};
    question.Answer(reply.Take(question.AnswerList()).reply, updates);
  }
  v1::StepResponse theirs;
  if (theirs.ParseFromString(std::string(input))) CompareAnswers(updates, theirs);
  return acknowledged;
}

Seeds ReplySeeds() {
  v1::StepResponse reply;
  v1::SessionAck& ack = *reply.add_sessions();
  ack.set_next_seq(kSentEntry.end_seq());
  ack.set_duplicates(1);
  ack.add_rejected()->set_seq(3);
  ack.add_withdraw("bard");
  v1::DecideResponse& decision = *reply.add_decisions();
  decision.add_place()->set_id("old-map");
  decision.add_members()->set_player_id("p1");
  v1::RankResponse& ranking = *reply.add_rankings();
  ranking.set_token("token");
  ranking.add_items()->mutable_explanation()->set_taste(0.5);
  v1::GetPlayerResponse& player = *reply.add_players();
  player.set_favorite("read");
  (*player.mutable_preferences())["read"] = 0.7;
  reply.add_stories()->mutable_action()->set_id("hint");
  Seeds seeds = {reply.SerializeAsString()};
  decision.mutable_error()->set_code(14);
  seeds.push_back(reply.SerializeAsString());
  return seeds;
}

}  // namespace

Target ReplyTarget() { return {"reply", RunReply, ReplySeeds}; }

}  // namespace playvane::fuzz
