#include "client/sdk/cpp/question.h"

#include <set>
#include <utility>

#include "client/sdk/cpp/sendable.h"
#include "playvane/v1/game_service.pb.h"

namespace playvane::sdk {
namespace {

// The SDK's enums have the API's numbers. A value that is newer than this SDK is kUnknown.
static_assert(static_cast<int>(Phase::kRecovering) == v1::Phase_MAX);
static_assert(static_cast<int>(Reason::kPartyFull) == v1::Reason_MAX);
static_assert(static_cast<int>(RankBasis::kHoldout) == v1::RankBasis_MAX);
static_assert(static_cast<int>(ManagerAction::Kind::kReenable) == v1::ManagerActionKind_MAX);

Phase DecodePhase(v1::Phase phase) {
  return v1::Phase_IsValid(phase) ? static_cast<Phase>(phase) : Phase::kUnknown;
}

Reason DecodeReason(v1::Reason reason) {
  return v1::Reason_IsValid(reason) ? static_cast<Reason>(reason) : Reason::kUnknown;
}

ManagerAction DecodeManagerAction(const v1::ManagerAction& action) {
  using Kind = ManagerAction::Kind;
  const bool known = v1::ManagerActionKind_IsValid(action.kind());
  return {action.id(), known ? static_cast<Kind>(action.kind()) : Kind::kUnknown,
          action.plot_point()};
}

std::vector<Distraction> DecodeDistractions(
    const google::protobuf::RepeatedPtrField<v1::Distraction>& messages) {
  std::vector<Distraction> distractions;
  distractions.reserve(messages.size());
  for (const v1::Distraction& message : messages) {
    distractions.push_back({message.id(),
                            message.type(),
                            {message.meant_for().begin(), message.meant_for().end()},
                            message.data()});
  }
  return distractions;
}

std::vector<Member> DecodeMembers(const v1::DecideResponse& response, const Question& question) {
  std::vector<Member> members;
  for (const v1::PartyMember& member : response.members()) {
    members.push_back({member.player_id(), DecodePhase(member.phase()),
                       DecodeReason(member.reason()), member.token()});
  }
  if (!members.empty()) return members;
  // The player is alone, or the call failed.
  members.push_back({question.player_id, DecodePhase(response.phase()),
                     DecodeReason(response.reason()), response.token()});
  std::set<std::string_view> listed;
  for (const std::string& id : question.party) {
    if (listed.insert(id).second) members.push_back({id});
  }
  return members;
}

Ranking DecodeRanking(const Reply& reply, const Question& question) {
  v1::RankResponse response;
  Ranking ranking{.request = question.id,
                  .player_id = question.player_id,
                  .session_id = question.session_id,
                  .error = ParseAnswer(reply, response),
                  .refused = FaultsQuestion(reply.code) || reply.code == Code::kUnimplemented,
                  .location = question.location,
                  .available = question.available};
  if (reply.code == Code::kUnimplemented) ranking.error = DescribeMissingMethod("Rank", reply);
  ranking.token = response.token();
  if (v1::RankBasis_IsValid(response.basis()))
    ranking.basis = static_cast<RankBasis>(response.basis());
  for (const v1::RankedItem& item : response.items()) {
    ranking.items.push_back({item.id(), item.score(), item.data()});
    if (!item.has_explanation()) continue;
    const v1::ScoreParts& parts = item.explanation();
    ranking.items.back().explanation = {parts.taste(), parts.doubt(), parts.appeal(),
                                        parts.freshness(), parts.variety()};
  }
  return ranking;
}

// The fields that DecideRequest and RankRequest share.
template <typename Request>
Request SceneRequest(const std::string& game, const Question& question) {
  Request request;
  request.set_game(game);
  request.set_player_id(question.player_id);
  request.set_session_id(question.session_id);
  request.set_location(question.location);
  request.mutable_available()->Add(question.available.begin(), question.available.end());
  request.mutable_candidates()->Add(question.candidates.begin(), question.candidates.end());
  request.mutable_party()->Add(question.party.begin(), question.party.end());
  return request;
}

}  // namespace

std::string ParseAnswer(const Reply& reply, google::protobuf::MessageLite& response,
                        bool may_be_empty) {
  if (reply.code != Code::kOk) return reply.body.empty() ? "the call failed" : reply.body;
  if ((may_be_empty || !reply.body.empty()) && response.ParseFromString(reply.body)) return "";
  response.Clear();
  return "the reply is malformed";
}

std::string DescribeMissingMethod(const std::string& method, const Reply& reply) {
  std::string cause = "the server does not have " + method + ", which needs a release after 0.1.2";
  if (!reply.body.empty()) cause += " (" + reply.body + ")";
  return cause;
}

Group DecodeGroup(int group) {
  if (group == v1::GROUP_TREATMENT) return Group::kTreatment;
  return group == v1::GROUP_HOLDOUT ? Group::kHoldout : Group::kUnknown;
}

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

std::string_view Question::Method() const {
  if (kind == Kind::kManageStory) return "/playvane.v1.GameService/ManageStory";
  if (kind == Kind::kRank) return "/playvane.v1.GameService/Rank";
  return kind == Kind::kDecide ? "/playvane.v1.GameService/Decide"
                               : "/playvane.v1.GameService/GetPlayer";
}

std::string Question::Serialize(const std::string& game) const {
  if (kind == Kind::kGetPlayer) {
    v1::GetPlayerRequest request;
    request.set_game(game);
    request.set_player_id(player_id);
    return request.SerializeAsString();
  }
  if (kind == Kind::kManageStory) {
    v1::ManageStoryRequest request;
    request.set_game(game);
    request.set_player_id(player_id);
    request.set_restart(restart);
    return request.SerializeAsString();
  }
  if (kind == Kind::kRank) {
    auto request = SceneRequest<v1::RankRequest>(game, *this);
    request.set_pool(pool);
    request.set_count(count);
    request.set_explain(explain);
    return request.SerializeAsString();
  }
  auto request = SceneRequest<v1::DecideRequest>(game, *this);
  request.mutable_content()->Add(content.begin(), content.end());
  return request.SerializeAsString();
}

void Question::Answer(const Reply& reply, Updates& updates) const {
  if (kind == Kind::kRank) {
    updates.rankings.push_back(DecodeRanking(reply, *this));
    return;
  }
  if (kind == Kind::kGetPlayer) {
    v1::GetPlayerResponse response;
    PlayerModel model{.request = id, .player_id = player_id, .error = ParseAnswer(reply, response)};
    for (const auto& [type, share] : response.preferences()) model.preferences[type] = share;
    for (const auto& [type, deviation] : response.uncertainty())
      model.uncertainty[type] = deviation;
    model.confidence = response.confidence();
    model.favorite = response.favorite();
    model.action_count = response.action_count();
    model.phase = DecodePhase(response.phase());
    model.group = DecodeGroup(response.group());
    // The game is not given `own`, so that it cannot adapt to a player in the holdout.
    model.from_population = response.has_own();
    model.linked = response.linked();
    model.shared = response.shared();
    updates.players.push_back(std::move(model));
    return;
  }
  if (kind == Kind::kManageStory) {
    v1::ManageStoryResponse response;
    StoryDecision decision{.request = id,
                           .player_id = player_id,
                           .session_id = session_id,
                           .error = ParseAnswer(reply, response, /*may_be_empty=*/true)};
    if (response.has_action()) decision.action = DecodeManagerAction(response.action());
    if (response.has_would_act()) decision.would_act = DecodeManagerAction(response.would_act());
    decision.open.assign(response.open().begin(), response.open().end());
    updates.story_decisions.push_back(std::move(decision));
    return;
  }
  v1::DecideResponse response;
  Decision decision{.request = id,
                    .player_id = player_id,
                    .session_id = session_id,
                    .error = ParseAnswer(reply, response),
                    .sent_at = sent_at,
                    .answered_at = answered_at,
                    .location = location,
                    .available = available,
                    .content = content,
                    .rank_token = rank_token};
  decision.place = DecodeDistractions(response.place());
  decision.would_place = DecodeDistractions(response.would_place());
  decision.members = DecodeMembers(response, *this);
  decision.reason = DecodeReason(response.reason());
  decision.phase = DecodePhase(response.phase());
  updates.decisions.push_back(std::move(decision));
}

}  // namespace playvane::sdk
