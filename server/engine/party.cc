#include "server/engine/party.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>
#include <vector>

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
  std::atomic<size_t> missing = 0;
};

struct RankGathering {
  absl::StatusOr<v1::RankResponse> Rank() {
    std::vector<std::string> members;
    for (absl::StatusOr<std::string>& answer : answers) {
      PV_ASSIGN(members.emplace_back(), std::move(answer));
    }
    return RankForMembers(request, *game->edition(), game->vocabulary(), members);
  }

  v1::RankRequest request;
  std::shared_ptr<Game> game;
  Reply<v1::RankResponse> reply;
  std::vector<absl::StatusOr<std::string>> answers;
  std::atomic<size_t> missing = 0;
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
  party->missing = unserved.size();
  const auto shared = std::make_shared<const absl::StatusOr<v1::DecideResponse>>(response);
  for (const size_t member : unserved) {
    party->request.set_player_id(party->members[member]);
    // A turn that cannot be given back lapses by itself.
    party->calls.give_back_turn(party->request, [party, shared](const auto& /*done*/) {
      if (--party->missing == 0) party->reply(*shared);
    });
  }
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
  party->answers.resize(party->missing = party->members.size());
  request.clear_party();
  for (size_t i = 0; i < party->members.size(); ++i) {
    request.set_player_id(party->members[i]);
    party->calls.decide_for_member(request, [party, i](absl::StatusOr<v1::DecideResponse> answer) {
      party->answers[i] = std::move(answer);
      if (--party->missing == 0) GiveBackUnusedTurns(party, ShareSlots(*party));
    });
  }
}

void RankForParty(v1::RankRequest request, std::shared_ptr<Game> game, const MemberAsker& ask,
                  Reply<v1::RankResponse> reply) {
  const std::vector<std::string> members = MembersOf(request);
  v1::GetPlayerRequest question;
  question.set_game(request.game());
  const auto party = std::make_shared<RankGathering>();
  party->request = std::move(request);
  party->game = std::move(game);
  party->reply = std::move(reply);
  party->answers.resize(party->missing = members.size());
  for (size_t i = 0; i < members.size(); ++i) {
    question.set_player_id(members[i]);
    ask(question, [party, i](absl::StatusOr<std::string> answer) {
      party->answers[i] = std::move(answer);
      if (--party->missing == 0) party->reply(party->Rank());
    });
  }
}

}  // namespace playvane
