#include "server/engine/party.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "server/engine/ask_each.h"
#include "server/players/answers.h"
#include "server/players/rankings.h"
#include "server/players/setting.h"

namespace playvane {
namespace {

struct Gathering {
  std::shared_ptr<Game> game;
  Reply<v1::DecideResponse> reply;
  MemberCalls calls;
  v1::DecideRequest request;
  std::vector<std::string> members;
  std::vector<absl::StatusOr<v1::DecideResponse>> answers;
};

// Members take turns, and those who have been shown least go first. One object serves everyone who
// needs its type.
absl::StatusOr<v1::DecideResponse> ShareSlots(Gathering& party) {
  for (const auto& answer : party.answers) {
    if (!answer.ok()) return answer.status();
  }
  const std::shared_ptr<const Edition> edition = party.game->edition();
  const bool shadow = edition->record().game().rollout().shadow();
  const auto wishes = [&](size_t member) -> const auto& {
    return shadow ? party.answers[member]->would_place() : party.answers[member]->place();
  };
  std::vector<size_t> order(party.members.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](size_t i) { return party.answers[i]->distractions_so_far(); });

  Distractions shared;
  std::vector<Distractions> granted(order.size());
  for (int rank = 0; rank < kMaxTypes; ++rank) {
    for (const size_t member : order) {
      if (rank >= wishes(member).size()) continue;
      const v1::Distraction& wish = wishes(member)[rank];
      auto object = std::ranges::find(shared, wish.type(), &v1::Distraction::type);
      if (object == shared.end()) {
        if (std::cmp_greater_equal(shared.size(), edition->rules().bandit.per_scene)) continue;
        *shared.Add() = wish;
        object = shared.end() - 1;
      }
      object->add_meant_for(party.members[member]);
      *granted[member].Add() = *object;
    }
  }

  v1::DecideResponse response = *party.answers[0];
  for (size_t i = 0; i < order.size(); ++i) {
    v1::PartyMember& member = *response.add_members();
    member.set_player_id(party.members[i]);
    member.set_phase(party.answers[i]->phase());
    const bool crowded_out = !shadow && !wishes(i).empty() && granted[i].empty();
    member.set_reason(crowded_out ? v1::REASON_PARTY_FULL : party.answers[i]->reason());
    member.set_token(shadow || wishes(i).empty()
                         ? party.answers[i]->token()
                         : TokenFor(member.reason(), granted[i], party.game->vocabulary()));
  }
  response.set_token(response.members(0).token());
  if (!shadow)
    party.game->activity().Count([&](GameStats& stats) { stats.distractions += shared.size(); });
  if (!shared.empty()) response.set_reason(shadow ? v1::REASON_SHADOW : v1::REASON_PROBING);
  (shadow ? response.mutable_would_place() : response.mutable_place())->Swap(&shared);
  return response;
}

// A member takes a turn under the cap on probing by asking, and must not keep it for nothing.
void GiveBackUnusedTurns(const std::shared_ptr<Gathering>& party,
                         const absl::StatusOr<v1::DecideResponse>& response) {
  std::vector<size_t> unserved;
  for (size_t i = 0; i < party->members.size(); ++i) {
    if (party->answers[i].ok() && !party->answers[i]->place().empty() &&
        (!response.ok() ||
         response->members(static_cast<int>(i)).reason() == v1::REASON_PARTY_FULL)) {
      unserved.push_back(i);
    }
  }
  if (unserved.empty()) return party->reply(response);
  AskEach<v1::DecideResponse>(
      unserved.size(),
      [&](size_t i, Reply<v1::DecideResponse> reply) {
        party->request.set_player_id(party->members[unserved[i]]);
        party->calls.give_back_turn(party->request, std::move(reply));
      },
      // A turn that cannot be given back lapses by itself.
      [party, response](const auto& /*answers*/) { party->reply(response); });
}

}  // namespace

void DecideForParty(v1::DecideRequest request, std::shared_ptr<Game> game, MemberCalls calls,
                    Reply<v1::DecideResponse> reply) {
  const auto party = std::make_shared<Gathering>();
  party->game = std::move(game);
  party->reply = std::move(reply);
  party->calls = std::move(calls);
  party->request.set_game(request.game());
  party->members = MembersOf(request);
  request.clear_party();
  AskEach<v1::DecideResponse>(
      party->members.size(),
      [&](size_t i, Reply<v1::DecideResponse> answer) {
        request.set_player_id(party->members[i]);
        party->calls.decide_for_member(request, std::move(answer));
      },
      [party](std::vector<absl::StatusOr<v1::DecideResponse>> answers) {
        party->answers = std::move(answers);
        GiveBackUnusedTurns(party, ShareSlots(*party));
      });
}

void RankForParty(v1::RankRequest request, std::shared_ptr<Game> game, const MemberAsker& ask,
                  Reply<v1::RankResponse> reply) {
  const std::vector<std::string> members = MembersOf(request);
  v1::GetPlayerRequest question;
  question.set_game(request.game());
  AskEach<std::string>(
      members.size(),
      [&](size_t i, Reply<std::string> answer) {
        question.set_player_id(members[i]);
        ask(question, std::move(answer));
      },
      [request = std::move(request), game = std::move(game),
       reply = std::move(reply)](std::vector<absl::StatusOr<std::string>> answers) {
        std::vector<std::string> packed;
        for (absl::StatusOr<std::string>& answer : answers) {
          if (!answer.ok()) return reply(answer.status());
          packed.push_back(*std::move(answer));
        }
        reply(RankForMembers(request, *game->edition(), game->vocabulary(), packed));
      });
}

}  // namespace playvane
