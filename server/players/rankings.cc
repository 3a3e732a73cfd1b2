#include "server/players/rankings.h"

#include <vector>

#include "absl/strings/escaping.h"
#include "server/games/definition.h"
#include "server/players/decision_token.h"
#include "server/players/setting.h"

namespace playvane {
namespace {

constexpr uint32_t kDefaultRankedItems = 3;

v1::RankBasis BasisOf(const Edition& edition, const Player* player) {
  if (player == nullptr) return v1::RANK_BASIS_UNKNOWN_PLAYER;
  if (edition.record().game().rollout().shadow()) return v1::RANK_BASIS_SHADOW;
  return edition.GroupOf(player->model().seed()) == v1::GROUP_HOLDOUT ? v1::RANK_BASIS_HOLDOUT
                                                                      : v1::RANK_BASIS_PLAYER;
}

// One who is served the population's taste is still spared repeats, as any game would spare them.
Viewer ViewerOf(const Edition& edition, Player* player) {
  Viewer viewer{.history = player != nullptr ? &player->facts().content : nullptr};
  if (player == nullptr || BasisOf(edition, player) != v1::RANK_BASIS_PLAYER) {
    viewer.leaning = PopulationLeaning(edition.rules());
    return viewer;
  }
  player->Read(edition,
               [&](const PlayerModel& model) { viewer.leaning = model.Leanings(edition.rules()); });
  viewer.seed = player->model().seed();
  return viewer;
}

absl::StatusOr<v1::RankResponse> RankForViewers(const v1::RankRequest& request,
                                                const Edition& edition,
                                                const Vocabulary& vocabulary,
                                                std::span<const Viewer> viewers,
                                                v1::RankBasis basis) {
  PV_TRY(CheckSetting(request));
  PV_TRY(CheckRange("count", request.count(), 0, limits::kRankedItems));
  const Catalogue* catalogue = edition.rules().content.get();
  if (catalogue == nullptr)
    return absl::FailedPreconditionError("the game's definition lists no content to rank");
  SlateRequest slate{.count = request.count() != 0 ? request.count() : kDefaultRankedItems,
                     .pool = edition.content_names().Pool(request.pool()),
                     .restriction = {vocabulary.Find(NameKind::kLocation, request.location())},
                     .available = OfferOf(request.available(), edition).types};
  if (slate.pool == 0 && !request.pool().empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("none of the game's content is in the pool \"",
                     absl::Utf8SafeCEscape(request.pool().substr(0, limits::kNameBytes)), "\""));
  }
  const std::vector<uint32_t> candidates =
      SymbolsOf(request.candidates(), NameKind::kContent, vocabulary);
  if (!candidates.empty()) slate.restriction.candidates = candidates;

  v1::RankResponse response;
  response.set_basis(basis);
  response.set_token(SealRanking(basis));
  for (const RankedItem& ranked : RankContent(*catalogue, viewers, slate)) {
    const v1::Content& content =
        edition.record().game().content(static_cast<int>(ranked.item->index));
    v1::RankedItem& item = *response.add_items();
    item.set_id(content.id());
    item.set_data(content.data());
    item.set_score(ranked.score);
    if (!request.explain()) continue;
    v1::ScoreParts& parts = *item.mutable_explanation();
    parts.set_taste(ranked.taste);
    parts.set_doubt(ranked.doubt);
    parts.set_appeal(ranked.appeal);
    parts.set_freshness(ranked.freshness);
    parts.set_variety(ranked.variety);
  }
  return response;
}

}  // namespace

absl::StatusOr<v1::RankResponse> RankFor(const v1::RankRequest& request, const Edition& edition,
                                         const Vocabulary& vocabulary, Player* player) {
  const Viewer viewer = ViewerOf(edition, player);
  return RankForViewers(request, edition, vocabulary, {&viewer, 1}, BasisOf(edition, player));
}

std::string PackMember(const Edition& edition, Player* player) {
  const auto [leaning, history, seed] = ViewerOf(edition, player);
  const ContentHistory none;
  std::string bytes;
  Archive(bytes).Save(BasisOf(edition, player), leaning.shares, leaning.deviations,
                      leaning.suspected, seed, history != nullptr ? *history : none);
  return bytes;
}

absl::StatusOr<v1::RankResponse> RankForMembers(const v1::RankRequest& request,
                                                const Edition& edition,
                                                const Vocabulary& vocabulary,
                                                std::span<const std::string> members) {
  std::vector<ContentHistory> histories(members.size());
  std::vector<Viewer> viewers(members.size());
  v1::RankBasis basis{};
  for (size_t i = 0; i < members.size(); ++i) {
    ByteReader in(members[i]);
    Archive archive(in);
    Leaning& leaning = viewers[i].leaning;
    v1::RankBasis own{};
    archive(own, leaning.shares, leaning.deviations, leaning.suspected, viewers[i].seed,
            histories[i]);
    if (!in.ok()) return absl::InternalError("another server's reply is damaged");
    // The member's server may be an edition behind or ahead.
    leaning.shares.resize(edition.rules().slots, 1e-9);
    leaning.deviations.resize(edition.rules().slots);
    viewers[i].history = &histories[i];
    leaning.personal = own == v1::RANK_BASIS_PLAYER;
    if (i == 0 || own == v1::RANK_BASIS_PLAYER) basis = own;
  }
  return RankForViewers(request, edition, vocabulary, viewers, basis);
}

}  // namespace playvane
