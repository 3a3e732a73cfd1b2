#include "server/model/player_model.h"

#include <algorithm>
#include <cmath>

#include "server/model/random.h"

namespace playvane {
namespace {

// The type among `types` with the highest count above zero, or kNeutral.
int Leader(const std::vector<uint32_t>& counts, TypeSet types) {
  int leader = kNeutral;
  uint32_t most = 0;
  for (const int type : Each(types)) {
    if (counts[type] > most) {
      most = counts[type];
      leader = type;
    }
  }
  return leader;
}

template <typename T>
void FitSlots(std::vector<T>& values, const Rules& rules, TypeSet reused) {
  values.resize(rules.slots);
  for (const int type : Each(reused)) values[type] = T{};
}

}  // namespace

void PlayerModel::Adopt(const Rules& rules, TypeSet reused) {
  FitSlots(counts_, rules, reused);
  FitSlots(placements_, rules, reused);
  if (recovery_ != nullptr) {
    FitSlots(recovery_->counts, rules, reused);
    FitSlots(recovery_->bandit.arms, rules, reused);
  }
  if (detector_kind_ != rules.detector.kind) {
    detector_kind_ = rules.detector.kind;
    detector_ = MakeDetector(detector_kind_);
  }
  detector_->Adopt(rules, reused);
}

std::optional<ShiftNews> PlayerModel::Enter(const Rules& rules, Scene& scene) {
  const std::optional<ShiftNews> news = EndIfSpent(rules);
  TypeSet played = 0;
  for (const Placed& distraction : scene.placed) {
    ++placements_[distraction.type];
    played |= Only(distraction.type);
  }
  if (recovery_ == nullptr) return news;

  Bandit& bandit = recovery_->bandit;
  scene.recovery = shifts_;
  // The scene does not say which of its own types the policy chose, so ask the policy again.
  scene.free_arms = PolicyOf(rules.bandit.policy)
                        .Choose(rules.bandit, bandit, OpeningFor(rules, scene.available))
                        .free;
  played |= scene.free_arms;
  for (const int type : Each(played)) ++bandit.arms[type].pulls;
  bandit.rounds += played != 0;
  recovery_->distractions += scene.placed.size();
  return news;
}

std::optional<ShiftNews> PlayerModel::Act(const Rules& rules, Scene& scene, int type, uint32_t used,
                                          uint32_t location) {
  ++action_count_;
  const Choice choice{type, scene.offer(), location != 0 ? location : scene.location};
  int winner = Has(scene.free_arms, type) ? type : kNeutral;
  if (auto* it = std::ranges::find(scene.placed, used, &Placed::id); it != scene.placed.end()) {
    winner = it->type;
    scene.placed.erase(it);
  }

  if (recovery_ == nullptr) {
    if (type != kNeutral) ++counts_[type];
    const int favorite = Favorite(rules);
    const std::optional<Alarm> alarm = detector_->Observe(rules, choice, favorite);
    if (!alarm) return std::nullopt;
    return StartRecovery(rules, alarm->suspect);
  }

  if (scene.recovery == shifts_ && !scene.settled && winner != kNeutral) {
    ++recovery_->bandit.arms[winner].wins;
    scene.settled = true;
  }
  if (rules.bandit.one_turn_rounds) scene.settled = true;
  if (type != kNeutral) ++recovery_->counts[type];
  const bool clear = !rules.bandit.run_to_budget && EvidenceIsClear(rules);
  if (++recovery_->actions < rules.bandit.max_actions && !clear) return std::nullopt;
  return EndRecovery(rules, clear);
}

ShiftNews PlayerModel::StartRecovery(const Rules& rules, int suspect) {
  const int favorite = Favorite(rules);
  recovery_ = std::make_unique<Recovery>();
  recovery_->counts.resize(rules.slots);
  recovery_->bandit.arms.resize(rules.slots);
  return ShiftNews{.number = ++shifts_, .from = favorite, .to = suspect};
}

std::optional<ShiftNews> PlayerModel::Leave(const Rules& rules, Scene& scene) {
  scene = Scene();
  return EndIfSpent(rules);
}

Decision PlayerModel::Decide(const Rules& rules, Offer available) const {
  if (recovery_ == nullptr) return {.reason = Reason::kNotRecovering};
  const Opening opening = OpeningFor(rules, available);
  if (opening.placeable == 0) return {.reason = Reason::kNoCandidates};
  if (opening.slots == 0) return {.reason = Reason::kBudgetSpent};
  Decision decision;
  const Plan plan = PolicyOf(rules.bandit.policy).Choose(rules.bandit, recovery_->bandit, opening);
  for (const int type : plan.place) {
    const std::vector<CatalogItem>& items = rules.catalog[type];
    decision.place.push_back(items[placements_[type] % items.size()]);
  }
  decision.reason = decision.place.empty() ? Reason::kAlreadyOnOffer : Reason::kProbing;
  return decision;
}

Phase PlayerModel::phase(const Rules& rules) const {
  if (recovery_ != nullptr) return Phase::kRecovering;
  return shifts_ > 0 || detector_->Ready(rules) ? Phase::kWatching : Phase::kLearning;
}

std::vector<double> PlayerModel::Preferences(const Rules& rules) const {
  const std::vector<uint32_t>& counts = ServedCounts(rules);
  double total = 0;
  for (const int type : Each(rules.active)) total += counts[type] + 1.0;
  std::vector<double> shares(rules.slots);
  for (const int type : Each(rules.active)) shares[type] = (counts[type] + 1.0) / total;
  return shares;
}

int PlayerModel::Favorite(const Rules& rules) const {
  return Leader(ServedCounts(rules), rules.active);
}

// The dissertation trusts every alarm: its model is the actions since then.
const std::vector<uint32_t>& PlayerModel::ServedCounts(const Rules& rules) const {
  const bool fresh = recovery_ != nullptr && rules.bandit.run_to_budget &&
                     Leader(recovery_->counts, rules.active) != kNeutral;
  return fresh ? recovery_->counts : counts_;
}

void PlayerModel::Transfer(Archive& archive) {
  bool recovering = recovery_ != nullptr;
  archive(seed_, action_count_, shifts_, counts_, placements_, detector_kind_, recovering);
  if (archive.loading()) {
    detector_ = MakeDetector(detector_kind_);
    recovery_ = recovering ? std::make_unique<Recovery>() : nullptr;
  }
  archive.Require(detector_ != nullptr);
  if (detector_ != nullptr) archive(*detector_);
  if (recovering) archive(*recovery_);
}

PlayerModel PlayerModel::Clone() {
  std::string state;
  Archive save(state);
  Transfer(save);
  ByteReader in(state);
  Archive load(in);
  PlayerModel copy;
  copy.Transfer(load);
  return copy;
}

Opening PlayerModel::OpeningFor(const Rules& rules, Offer available) const {
  const uint32_t left =
      rules.bandit.per_recovery - std::min(rules.bandit.per_recovery, recovery_->distractions);
  Opening opening{.available = available.types & rules.active,
                  .slots = std::min(rules.bandit.per_scene, left),
                  .seed = SubSeed(SubSeed(seed_, shifts_), recovery_->bandit.rounds)};
  for (const int type : Each(rules.active)) {
    if (!rules.catalog[type].empty()) opening.placeable |= Only(type);
  }
  return opening;
}

// A sign test: the leader is ahead of the runner-up by three standard deviations. A game that
// places distractions must first have had every type tried twice.
bool PlayerModel::EvidenceIsClear(const Rules& rules) const {
  const std::vector<uint32_t>& counts = recovery_->counts;
  const int leader = Leader(counts, rules.active);
  if (leader == kNeutral) return false;
  if (recovery_->distractions > 0) {
    for (const int type : Each(rules.active)) {
      if (!rules.catalog[type].empty() && recovery_->bandit.arms[type].pulls < 2) return false;
    }
  }
  const int second = Leader(counts, rules.active & ~Only(leader));
  const double behind = second == kNeutral ? 0 : counts[second];
  return counts[leader] - behind >= 3 * std::sqrt(counts[leader] + behind);
}

// The last distractions have had their scene by the time that the next one starts.
std::optional<ShiftNews> PlayerModel::EndIfSpent(const Rules& rules) {
  if (recovery_ == nullptr || recovery_->distractions == 0 ||
      recovery_->distractions < rules.bandit.per_recovery) {
    return std::nullopt;
  }
  return EndRecovery(rules, false);
}

ShiftNews PlayerModel::EndRecovery(const Rules& rules, bool clear) {
  ShiftNews news{.number = shifts_, .from = Leader(counts_, rules.active)};
  const int leader = Leader(recovery_->counts, rules.active);
  const bool trusted = rules.bandit.run_to_budget && leader != kNeutral;
  if (trusted || (clear && leader != news.from)) {
    news.outcome = leader != news.from ? Outcome::kConfirmed : Outcome::kDismissed;
    counts_ = recovery_->counts;
  } else {
    news.outcome = clear ? Outcome::kDismissed : Outcome::kUnresolved;
    for (size_t type = 0; type < counts_.size(); ++type) counts_[type] += recovery_->counts[type];
  }
  news.to = Favorite(rules);
  news.distractions = recovery_->distractions;
  recovery_ = nullptr;
  detector_->Restart();
  return news;
}

}  // namespace playvane
