#include "client/sdk/cpp/question.h"

#include <set>
#include <string_view>
#include <utility>

#include "client/sdk/cpp/fields.h"
#include "client/sdk/cpp/protobuf.h"
#include "client/sdk/cpp/sendable.h"
#include "client/sdk/cpp/step_reply.h"

namespace playvane::sdk {
namespace {

// `Numbers` is field::DecideRequest or field::RankRequest, which share these fields' names.
template <typename Numbers>
void EncodeScene(const Question& question, ProtoWriter& out) {
  out.Field(Numbers::kPlayerId, question.player_id);
  out.Field(Numbers::kSessionId, question.session_id);
  out.Field(Numbers::kLocation, question.location);
  out.Field(Numbers::kAvailable, question.available);
  out.Field(Numbers::kCandidates, question.candidates);
  out.Field(Numbers::kParty, question.party);
}

Distraction DecodeDistraction(ProtoReader in) {
  Distraction distraction;
  while (in.Next()) {
    in.Field(field::Distraction::kId, distraction.id);
    in.Field(field::Distraction::kType, distraction.type);
    in.Field(field::Distraction::kMeantFor, distraction.meant_for);
    in.Field(field::Distraction::kData, distraction.data);
  }
  return distraction;
}

Member DecodeMember(ProtoReader in) {
  Member member;
  while (in.Next()) {
    in.Field(field::PartyMember::kPlayerId, member.player_id);
    in.Field(field::PartyMember::kPhase, member.phase, Phase::kRecovering);
    in.Field(field::PartyMember::kReason, member.reason, Reason::kPartyFull);
    in.Field(field::PartyMember::kToken, member.token);
  }
  return member;
}

ScoreParts DecodeScoreParts(ProtoReader in) {
  ScoreParts parts;
  while (in.Next()) {
    in.Field(field::ScoreParts::kTaste, parts.taste);
    in.Field(field::ScoreParts::kDoubt, parts.doubt);
    in.Field(field::ScoreParts::kAppeal, parts.appeal);
    in.Field(field::ScoreParts::kFreshness, parts.freshness);
    in.Field(field::ScoreParts::kVariety, parts.variety);
  }
  return parts;
}

RankedItem DecodeRankedItem(ProtoReader in) {
  RankedItem item;
  while (in.Next()) {
    in.Field(field::RankedItem::kId, item.id);
    in.Field(field::RankedItem::kScore, item.score);
    in.Field(field::RankedItem::kData, item.data);
    if (in.At(field::RankedItem::kExplanation)) item.explanation = DecodeScoreParts(in.Message());
  }
  return item;
}

ManagerAction DecodeManagerAction(ProtoReader in) {
  ManagerAction action;
  while (in.Next()) {
    in.Field(field::ManagerAction::kId, action.id);
    in.Field(field::ManagerAction::kKind, action.kind, ManagerAction::Kind::kReenable);
    in.Field(field::ManagerAction::kPlotPoint, action.plot_point);
  }
  return action;
}

// Given a reader of nothing, each of these four gives the fallback.

Decision DecodeDecision(ProtoReader in, const Question& question) {
  using Numbers = field::DecideResponse;
  Decision decision{.session_id = question.session_id,
                    .sent_at = question.sent_at,
                    .answered_at = question.answered_at,
                    .location = question.location,
                    .available = question.available,
                    .content = question.content,
                    .rank_token = question.rank_token};
  std::string token;
  while (in.Next()) {
    if (in.At(Numbers::kPlace)) decision.place.push_back(DecodeDistraction(in.Message()));
    if (in.At(Numbers::kWouldPlace))
      decision.would_place.push_back(DecodeDistraction(in.Message()));
    if (in.At(Numbers::kMembers)) decision.members.push_back(DecodeMember(in.Message()));
    in.Field(Numbers::kPhase, decision.phase, Phase::kRecovering);
    in.Field(Numbers::kReason, decision.reason, Reason::kPartyFull);
    in.Field(Numbers::kToken, token);
  }
  if (!decision.members.empty()) return decision;
  // The player is alone, or the call failed.
  decision.members.push_back(
      {question.player_id, decision.phase, decision.reason, std::move(token)});
  std::set<std::string_view> listed;
  for (const std::string& id : question.party) {
    if (listed.insert(id).second) decision.members.push_back({id});
  }
  return decision;
}

Ranking DecodeRanking(ProtoReader in, const Question& question) {
  using Numbers = field::RankResponse;
  Ranking ranking{.session_id = question.session_id,
                  .location = question.location,
                  .available = question.available};
  while (in.Next()) {
    if (in.At(Numbers::kItems)) ranking.items.push_back(DecodeRankedItem(in.Message()));
    in.Field(Numbers::kToken, ranking.token);
    in.Field(Numbers::kBasis, ranking.basis, RankBasis::kHoldout);
  }
  return ranking;
}

PlayerModel DecodeModel(ProtoReader in, const Question& /*question*/) {
  using Numbers = field::GetPlayerResponse;
  PlayerModel model;
  while (in.Next()) {
    in.Field(Numbers::kPreferences, model.preferences);
    in.Field(Numbers::kUncertainty, model.uncertainty);
    in.Field(Numbers::kFavorite, model.favorite);
    in.Field(Numbers::kConfidence, model.confidence);
    in.Field(Numbers::kActionCount, model.action_count);
    in.Field(Numbers::kPhase, model.phase, Phase::kRecovering);
    in.Field(Numbers::kGroup, model.group, Group::kHoldout);
    in.Field(Numbers::kLinked, model.linked);
    in.Field(Numbers::kShared, model.shared);
    // The game is not given `own`, so that it cannot adapt to a player in the holdout.
    if (in.At(Numbers::kOwn)) model.from_population = true;
  }
  return model;
}

StoryDecision DecodeStoryDecision(ProtoReader in, const Question& question) {
  using Numbers = field::ManageStoryResponse;
  StoryDecision decision{.session_id = question.session_id};
  while (in.Next()) {
    if (in.At(Numbers::kAction)) decision.action = DecodeManagerAction(in.Message());
    if (in.At(Numbers::kWouldAct)) decision.would_act = DecodeManagerAction(in.Message());
    in.Field(Numbers::kOpen, decision.open);
  }
  return decision;
}

template <typename Answer>
Answer AnswerIn(const Reply& reply, const Question& question,
                Answer (*decode)(ProtoReader, const Question&)) {
  // A reader that starts out failed reads nothing.
  bool ok = reply.code == Code::kOk;
  Answer answer = decode({reply.body, ok}, question);
  if (reply.code != Code::kOk) {
    answer.error = reply.body;
  } else if (!ok) {
    answer = decode({{}, ok}, question);
    answer.error = kMalformedReply;
  }
  answer.request = question.id;
  answer.player_id = question.player_id;
  return answer;
}

}  // namespace

bool Question::Sendable() const {
  return TextCheck()
      .Add(player_id)
      .Add(session_id)
      .Add(location)
      .Add(available)
      .Add(candidates)
      .Add(party)
      .Add(content)
      .Add(pool)
      .sendable();
}

std::string Question::Encode() const {
  std::string bytes;
  ProtoWriter out(bytes);
  if (kind == Kind::kDecide) {
    out.Message(field::StepRequest::kDecide, [&] {
      EncodeScene<field::DecideRequest>(*this, out);
      out.Field(field::DecideRequest::kContent, content);
    });
  } else if (kind == Kind::kRank) {
    out.Message(field::StepRequest::kRank, [&] {
      EncodeScene<field::RankRequest>(*this, out);
      out.Field(field::RankRequest::kCount, count);
      out.Field(field::RankRequest::kPool, pool);
      out.Field(field::RankRequest::kExplain, explain);
    });
  } else if (kind == Kind::kGetPlayer) {
    out.Message(field::StepRequest::kGetPlayer,
                [&] { out.Field(field::GetPlayerRequest::kPlayerId, player_id); });
  } else {
    out.Message(field::StepRequest::kManageStory, [&] {
      out.Field(field::ManageStoryRequest::kPlayerId, player_id);
      out.Field(field::ManageStoryRequest::kRestart, restart);
    });
  }
  return bytes;
}

uint32_t Question::AnswerList() const {
  if (kind == Kind::kDecide) return field::StepResponse::kDecisions;
  if (kind == Kind::kRank) return field::StepResponse::kRankings;
  return kind == Kind::kGetPlayer ? field::StepResponse::kPlayers : field::StepResponse::kStories;
}

void Question::Answer(const Reply& reply, Updates& updates) const {
  if (kind == Kind::kDecide) {
    updates.decisions.push_back(AnswerIn(reply, *this, DecodeDecision));
  } else if (kind == Kind::kRank) {
    updates.rankings.push_back(AnswerIn(reply, *this, DecodeRanking));
    updates.rankings.back().refused =
        FaultsQuestion(reply.code) || reply.code == Code::kUnimplemented;
  } else if (kind == Kind::kGetPlayer) {
    updates.players.push_back(AnswerIn(reply, *this, DecodeModel));
  } else {
    updates.story_decisions.push_back(AnswerIn(reply, *this, DecodeStoryDecision));
  }
}

}  // namespace playvane::sdk
