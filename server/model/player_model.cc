#include "server/model/player_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.h"

namespace playvane {
namespace {

// A recovery ends when one type is this likely to be the favourite.
constexpr float kClearChance = 0.97F;
// A game is taken to place nothing once it has ignored this many decisions in a row, or has let
// this many actions pass.
constexpr uint32_t kIgnoredScenes = 12;
constexpr uint32_t kPassiveActions = 25;
// A smaller change of taste does not matter.
constexpr float kLeastShiftSize = 0.2F;
// A search for an unmet want opens as a shift instead, if one is this likely.
constexpr float kSearchShiftChance = 0.4F;

bool Guided(const Rules& rules) { return rules.bandit.policy == PolicyKind::kGuidedCucb; }

TypeSet Placeable(const Rules& rules, const Restriction& restriction) {
  TypeSet types = 0;
  for (const int type : Each(rules.active)) {
    const auto allowed = [&](const DistractionRule& item) { return restriction.Allows(item); };
    if (std::ranges::any_of(rules.distractions[type], allowed)) types |= Only(type);
  }
  return types;
}

TypeSet TypesWithDistractions(const Rules& rules) {
  TypeSet types = 0;
  for (const int type : Each(rules.active))
    types |= rules.distractions[type].empty() ? 0 : Only(type);
  return types;
}

}  // namespace

void PlayerModel::SetRules(const Rules& rules, TypeSet reused) {
  filter_.SetRules(rules, reused);
  counts_.SetRules(rules, reused);

  if (recovery_ != nullptr) {
    recovery_->bandit.arms.resize(rules.slots);
    for (const int type : Each(reused)) recovery_->bandit.arms[type] = {};
    if (Has(reused, recovery_->from)) recovery_->from = kNeutral;
  }
  if (detector_kind_ != rules.detector.kind) {
    detector_kind_ = rules.detector.kind;
    detector_ = MakeDetector(detector_kind_);
  }
  if (detector_ != nullptr) detector_->SetRules(rules, reused);
}

void PlayerModel::Presume(const Rules& rules, std::span<const float> shares, uint64_t actions) {
  // Enough to hold a favourite, and few enough for the next hundred choices to overturn it.
  constexpr uint64_t kMostPresumed = 100;
  choices_ = actions_ = std::min(actions, kMostPresumed);
  filter_.Presume(rules, shares, static_cast<float>(choices_));
  for (const int type : Each(rules.active)) {
    for (auto times = std::lround(shares[type] * choices_); times > 0; --times)
      counts_.Observe(type, false);
  }
}

void PlayerModel::TakeOverFrom(const Rules& rules, const PlayerModel& earlier, uint32_t records) {
  News unrecorded;
  Abandon(rules, Interruption::kUpgrade, unrecorded);
  shifts_ = records;
  rotation_ = earlier.rotation_;
}

void PlayerModel::Enter(const Rules& rules, Scene& scene, News& news) {
  has_scenes_ = true;
  EndIfSpent(rules, news);
  for (const Placed& distraction : scene.placed) rotation_.Record(distraction.id);
  if (recovery_ == nullptr) return;

  Bandit& bandit = recovery_->bandit;
  // The scene does not say which of its own types the policy chose, so ask the policy again.
  const Plan plan =
      PolicyOf(rules.bandit.policy)
          .Choose(rules.bandit, bandit, OpeningFor(rules, {scene.OwnOffer(), scene.location}));
  scene.recovery = shifts_;
  scene.free_arms = plan.free;
  const TypeSet played = plan.free | scene.offer().placed;
  for (const int type : Each(played)) ++bandit.arms[type].pulls;
  bandit.rounds += played != 0;
  Spend(scene.placed.size() - scene.shared.size());
  const bool ignored = !plan.place.empty() && !scene.paused && !scene.excused;
  recovery_->ignored = scene.placed.empty() ? recovery_->ignored + ignored : 0;
}

void PlayerModel::Spend(size_t distractions) {
  if (recovery_ != nullptr) recovery_->distractions += distractions;
}

void PlayerModel::Reoffer(const Scene& before, const Scene& after) {
  const bool in_round = recovery_ != nullptr && after.recovery == shifts_;
  for (const Placed& distraction : after.placed) {
    if (before.Holds(distraction.id)) continue;
    rotation_.Record(distraction.id);
    Spend(1);
  }
  if (!in_round) return;
  for (const Placed& distraction : before.placed) {
    const bool own = std::ranges::count(before.shared, distraction.id) == 0;
    if (own && !after.Holds(distraction.id) && recovery_->distractions > 0)
      --recovery_->distractions;
  }
  const TypeSet was = before.free_arms | before.offer().placed;
  const TypeSet is = after.free_arms | after.offer().placed;
  std::vector<Arm>& arms = recovery_->bandit.arms;
  for (const int type : Each(was ^ is)) {
    if (type >= std::ssize(arms)) continue;
    Arm& arm = arms[type];
    arm.pulls = Has(is, type) ? arm.pulls + 1 : arm.pulls - (arm.pulls > arm.wins);
  }
  if ((is & ~was) != 0) recovery_->ignored = 0;
}

absl::InlinedVector<Choice, 2> PlayerModel::Act(const Rules& rules, Scene& scene, int type,
                                                uint32_t used, uint32_t location, News& news,
                                                PlayClock& clock,
                                                std::optional<uint64_t> play_time_ms) {
  const Choice choice = scene.ChoiceOf(type, location);
  const int used_type = scene.Use(used);
  // An action with no play time is one choice, and so takes an interval off the cool-down.
  if (!play_time_ms) quiet_until_ms_ -= std::min<uint64_t>(quiet_until_ms_, rules.pace.interval_ms);
  if (const auto made = pace_.Recount(rules, choices_)) StartAgainFrom(rules, *made, news);
  auto choices = pace_.Act(rules.pace, clock, choice, used_type != kNeutral, play_time_ms);
  ++actions_;
  for (const Choice& made : choices) {
    // The definition may have dropped a type since its action.
    if (made.type != kNeutral && !Has(rules.active, made.type)) continue;
    Choose(rules, scene, made, &made == &choices.back() ? used_type : kNeutral, news);
  }
  return choices;
}

void PlayerModel::StartAgainFrom(const Rules& rules, std::vector<float> made, News& news) {
  Abandon(rules, Interruption::kPace, news);
  const uint64_t cooling = quiet_until_ - std::min(quiet_until_, choices_);
  choices_ = 0;
  filter_ = {};
  counts_ = {};
  detector_ = MakeDetector(detector_kind_);
  SetRules(rules);
  if (const float total = std::accumulate(made.begin(), made.end(), 0.0F); total > 0) {
    for (float& share : made) share /= total;
    const uint64_t actions = actions_;
    Presume(rules, made, static_cast<uint64_t>(total));
    actions_ = actions;
  }
  quiet_until_ = choices_ + cooling;
  wants_ = WantWatch(choices_ + kLearningActions);
}

void PlayerModel::Choose(const Rules& rules, Scene& scene, const Choice& choice, int used_type,
                         News& news) {
  ++choices_;
  const int type = choice.type;
  const bool in_doubt = recovery_ != nullptr && recovery_->kind == ShiftKind::kShift;
  filter_.Observe(rules, choice);
  counts_.Observe(type, in_doubt);
  wants_.Observe(choice);

  if (recovery_ != nullptr) {
    const int winner = used_type != kNeutral        ? used_type
                       : Has(scene.free_arms, type) ? type
                                                    : kNeutral;
    if (scene.recovery == shifts_ && !scene.settled && winner < rules.slots) {
      Arm& arm = recovery_->bandit.arms[winner];
      arm.wins = std::min(arm.wins + 1, arm.pulls);
      scene.settled = true;
    }
    if (rules.bandit.one_turn_rounds) scene.settled = true;
    if (type != kNeutral) recovery_->offered |= choice.offer.types | Only(type);
    recovery_->probed |= Only(used_type);
    recovery_->actions += !scene.paused;
  }
  if (!in_doubt) {
    const uint32_t shifts = shifts_;
    Watch(rules, choice, news);
    if (recovery_ == nullptr || shifts != shifts_) return;
  }
  const bool clear = !rules.bandit.run_to_budget && EvidenceIsClear(rules);
  // With nothing to place or rank, watching does as well as recovering, and can raise the next
  // alarm.
  const bool helpless =
      Guided(rules) && !rules.bandit.run_to_budget && scene.slate.types == 0 &&
      (!has_scenes_ || TypesWithDistractions(rules) == 0 || recovery_->ignored >= kIgnoredScenes) &&
      recovery_->actions >= kPassiveActions;
  if (clear || helpless || recovery_->actions >= rules.bandit.max_actions)
    Close(rules, clear, news);
}

void PlayerModel::Watch(const Rules& rules, const Choice& choice, News& news) {
  std::optional<Alarm> alarm;
  if (detector_ != nullptr) {
    alarm = detector_->Observe(rules, choice, Favorite(rules));
  } else if (choices_ >= kLearningActions && !CoolingDown() && filter_.Alarming(rules)) {
    const std::vector<double> after = filter_.Evidence(rules).after;
    alarm = Alarm{static_cast<int>(std::ranges::max_element(after) - after.begin())};
  }
  if (CoolingDown()) return;
  if (alarm) return RaiseAlarm(rules, alarm->suspect, news);
  if (!wants_.Due(choices_)) return;
  const bool free = recovery_ == nullptr && rules.detector.find_unmet && Guided(rules);
  const std::optional<int> wanted =
      wants_.Look(rules, filter_, free ? TypesWithDistractions(rules) : 0, choices_);
  if (!wanted) return;
  // The player is to be probed either way, so it takes less to call the cause a shift.
  if (detector_ == nullptr && filter_.Odds(rules) >= OddsOfChance(kSearchShiftChance))
    return RaiseAlarm(rules, *wanted, news);
  Open(rules, ShiftKind::kUnmet, *wanted, news);
}

void PlayerModel::RaiseAlarm(const Rules& rules, int suspect, News& news) {
  if (open_record() == ShiftKind::kShift) return;
  ShiftEvidence evidence = filter_.Evidence(rules);
  // The filter counts choices, each of which may stand for many actions.
  evidence.age = evidence.age * actions_ / std::max<uint64_t>(choices_, 1);
  filter_.Suspect();
  if (recovery_ == nullptr) {
    Open(rules, ShiftKind::kShift, suspect, news);
  } else {
    // The want that was being searched for turns out to be a shift.
    recovery_->kind = ShiftKind::kShift;
    recovery_->actions = 0;
    news.push_back(
        {.number = shifts_, .from = recovery_->from, .to = suspect, .replaces_search = true});
  }
  news.back().evidence = std::move(evidence);
}

void PlayerModel::Abandon(const Rules& rules, Interruption cause, News& news) {
  if (recovery_ == nullptr) return;
  Rules undecided = rules;
  undecided.bandit.run_to_budget = false;
  Close(undecided, /*clear=*/false, news);
  news.back().interruption = cause;
}

void PlayerModel::ForceRecovery(const Rules& rules, News& news) {
  Abandon(rules, Interruption::kTester, news);
  RaiseAlarm(rules, kNeutral, news);
  news.back().forced = true;
  news.back().from = recovery_->from = kNeutral;
}

void PlayerModel::Reset(const Rules& rules, News& news) {
  Abandon(rules, Interruption::kReset, news);
  PlayerModel fresh(seed_);
  fresh.SetRules(rules);
  fresh.shifts_ = shifts_;
  *this = std::move(fresh);
}

void PlayerModel::Open(const Rules& rules, ShiftKind kind, int suspect, News& news) {
  const int favorite = Guided(rules) ? filter_.UsualFavorite() : Favorite(rules);
  recovery_ = std::make_unique<Recovery>(Recovery{.kind = kind, .from = favorite});

  recovery_->bandit.arms.resize(rules.slots);
  has_had_record_ = true;
  news.push_back({.number = ++shifts_, .kind = kind, .from = favorite, .to = suspect});
}

bool PlayerModel::Passive() const {
  return recovery_->ignored >= kIgnoredScenes ||
         (recovery_->distractions == 0 && recovery_->actions >= kPassiveActions);
}

// A player who has lost their favourite may settle for something else. So before another type of
// the game's own is named, each type that has not been on offer gets a turn.
TypeSet PlayerModel::Untried(const Rules& rules, int leader) const {
  if (Passive() || rules.bandit.per_recovery == 0 || leader == recovery_->from ||
      Has(recovery_->probed, leader)) {
    return 0;
  }
  TypeSet untried = 0;
  for (const int type : Each(TypesWithDistractions(rules) & ~recovery_->offered)) {
    if (recovery_->bandit.arms[type].pulls < 2) untried |= Only(type);
  }
  return untried;
}

bool PlayerModel::EvidenceIsClear(const Rules& rules) const {
  if (!Guided(rules)) {
    for (const int type : Each(recovery_->distractions > 0 ? TypesWithDistractions(rules) : 0)) {
      if (recovery_->bandit.arms[type].pulls < 2) return false;
    }
    return counts_.HasClearLeader(rules);
  }
  const int leader = Favorite(rules);
  if (leader == kNeutral || Untried(rules, leader) != 0) return false;
  const StyleFilter::Chances chances = filter_.FavoriteChances(rules);
  if (chances[leader] >= kClearChance) return true;
  if (recovery_->kind == ShiftKind::kUnmet) return wants_.RulesOut(chances);
  // A player may have changed for certain, and yet like two types about equally.
  float seen = 0;
  for (const int type : Each(recovery_->offered & rules.active)) seen += chances[type];
  return recovery_->actions >= kPassiveActions && seen >= kClearChance &&
         filter_.Change(rules) >= kLeastShiftSize;
}

void PlayerModel::EndIfSpent(const Rules& rules, News& news) {
  if (recovery_ != nullptr && recovery_->distractions > 0 &&
      recovery_->distractions >= rules.bandit.per_recovery) {
    Close(rules, Guided(rules) && EvidenceIsClear(rules), news);
  }
}

void PlayerModel::Close(const Rules& rules, bool clear, News& news) {
  // The dissertation trusts every alarm.
  if (rules.bandit.run_to_budget) clear = true;
  const int leader =
      Guided(rules) ? Favorite(rules) : counts_.Favorite(rules, ActionCounts::Span::kSinceAlarm);
  const bool changed =
      leader != recovery_->from || (Guided(rules) && recovery_->kind == ShiftKind::kShift &&
                                    filter_.Change(rules) >= kLeastShiftSize);
  const bool recount = rules.bandit.run_to_budget &&
                       counts_.Favorite(rules, ActionCounts::Span::kSinceAlarm) != kNeutral;
  counts_.Settle(recount || (clear && changed));
  // A search for an unmet want leaves a budding shift to raise its own alarm.
  if (recovery_->kind == ShiftKind::kShift || (clear && recovery_->distractions > 0)) {
    filter_.Settle(rules);
  }
  if (detector_ != nullptr && recovery_->kind == ShiftKind::kShift) detector_->Restart();
  if (recovery_->distractions > 0 && pace_.timed() && rules.bandit.cool_down_ms) {
    quiet_until_ms_ = pace_.played_ms() + *rules.bandit.cool_down_ms;
  } else if (recovery_->distractions > 0) {
    quiet_until_ = choices_ + rules.bandit.cool_down;
  }
  const bool unheeded = recovery_->distractions == 0 && recovery_->ignored >= kIgnoredScenes;
  using enum WantWatch::Result;
  const WantWatch::Result vain = recovery_->kind == ShiftKind::kUnmet ? kFruitless : kSettled;
  wants_.Pause(unheeded ? kUnheeded : changed && clear ? kFound : vain, choices_);

  const std::unique_ptr<Recovery> ended = std::move(recovery_);
  news.push_back({.number = shifts_,
                  .kind = ended->kind,
                  .outcome = !clear    ? Outcome::kUnresolved
                             : changed ? Outcome::kConfirmed
                                       : Outcome::kDismissed,
                  .from = ended->from,
                  .to = Favorite(rules),
                  .distractions = ended->distractions});
}

Opening PlayerModel::OpeningFor(const Rules& rules, const Setting& setting) const {
  const uint32_t left =
      rules.bandit.per_recovery - std::min(rules.bandit.per_recovery, recovery_->distractions);
  Opening opening{.available = setting.available.types & rules.active,
                  .placeable = Placeable(rules, {setting.location, setting.candidates}),
                  .slots = std::min(rules.bandit.per_scene, left),
                  .seed = SubSeed(SubSeed(seed_, shifts_), recovery_->bandit.rounds)};
  if (Guided(rules)) {
    opening.chances = filter_.FavoriteChances(rules);
    // A forced recovery assumes nothing, so neither the crowd's taste nor a pass rules a type out.
    const bool forced = recovery_->kind == ShiftKind::kShift && recovery_->from == kNeutral;
    opening.untried = forced ? rules.active : Untried(rules, Favorite(rules));
  }
  return opening;
}

Decision PlayerModel::Decide(const Rules& rules, const Setting& setting) const {
  if (recovery_ == nullptr) {
    return {.reason = CoolingDown() ? Reason::kCoolingDown : Reason::kNotRecovering};
  }
  const Opening opening = OpeningFor(rules, setting);
  if (opening.placeable == 0) return {.reason = Reason::kNoCandidates};
  if (opening.slots == 0) return {.reason = Reason::kBudgetSpent};
  Decision decision;
  const Plan plan = PolicyOf(rules.bandit.policy).Choose(rules.bandit, recovery_->bandit, opening);
  for (const int type : plan.place) {
    const DistractionRule* item =
        rotation_.Next(rules.distractions[type], {setting.location, setting.candidates}, seed_);
    decision.place.push_back({item->id, type});
  }
  const bool passed_over = (opening.placeable & ~opening.available) != 0;
  decision.reason = !decision.place.empty()            ? Reason::kProbing
                    : passed_over && plan.lacking != 0 ? Reason::kNoCandidates
                                                       : Reason::kAlreadyOnOffer;
  return decision;
}

std::vector<ArmView> PlayerModel::Explain(const Rules& rules, const Setting& setting) const {
  if (recovery_ == nullptr) return {};
  return PolicyOf(rules.bandit.policy)
      .Explain(rules.bandit, recovery_->bandit, OpeningFor(rules, setting), rules.active);
}

Phase PlayerModel::phase(const Rules& rules) const {
  if (recovery_ != nullptr) return Phase::kRecovering;
  const bool ready = detector_ != nullptr ? detector_->Ready(rules) : choices_ >= kLearningActions;
  return has_had_record_ || ready ? Phase::kWatching : Phase::kLearning;
}

ActionCounts::Span PlayerModel::span(const Rules& rules) const {
  return recovery_ != nullptr && rules.bandit.run_to_budget ? ActionCounts::Span::kSinceAlarm
                                                            : ActionCounts::Span::kSinceShift;
}

Estimate PlayerModel::Preferences(const Rules& rules) const {
  return Guided(rules) ? filter_.Preferences(rules) : counts_.Preferences(rules, span(rules));
}

Leaning PlayerModel::Leanings(const Rules& rules) const {
  Leaning leaning = filter_.Leanings(rules);
  leaning.suspected = open_record() == ShiftKind::kShift;
  return leaning;
}

int PlayerModel::Favorite(const Rules& rules) const {
  return Guided(rules) ? filter_.Favorite(rules) : counts_.Favorite(rules, span(rules));
}

double PlayerModel::evidence(const Rules& rules) const { return std::log(filter_.Odds(rules)); }

void PlayerModel::Transfer(Archive& archive) {
  bool recovering = recovery_ != nullptr;
  archive(choices_, actions_, shifts_, has_had_record_, quiet_until_, quiet_until_ms_, wants_,
          has_scenes_, pace_, filter_, counts_, detector_kind_, recovering);
  if (archive.loading()) {
    detector_ = MakeDetector(detector_kind_);
    recovery_ = recovering ? std::make_unique<Recovery>() : nullptr;
  }
  if (detector_ != nullptr) archive(*detector_);
  archive.Require(counts_.slots() == filter_.slots());
  if (!recovering) return;
  archive(*recovery_);
  archive.Require(recovery_->bandit.arms.size() == filter_.slots() &&
                  IsTypeOrNeutral(recovery_->from) &&
                  (recovery_->kind == ShiftKind::kShift || recovery_->kind == ShiftKind::kUnmet));
}

PlayerModel PlayerModel::Clone() {
  std::string state;
  Archive save(state);
  Transfer(save);

  ByteReader in(state);
  Archive load(in);
  PlayerModel copy(seed_, rotation_);
  copy.Transfer(load);

  return copy;
}

}  // namespace playvane
