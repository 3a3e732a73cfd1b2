#include "client/bots/agents.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <numeric>
#include <vector>

namespace playvane::bots {
namespace {

constexpr double kWanderChance = 0.1;

// The index of one of the greatest values. The pseudocode leaves ties open, and a random choice
// keeps the order in which a world lists things from mattering.
int ArgMax(const std::vector<double>& values, Random& random) {
  const double most = std::ranges::max(values);
  size_t skip = random.Below(std::ranges::count(values, most));
  return static_cast<int>(
      std::ranges::find_if(values, [&](double value) { return value == most && skip-- == 0; }) -
      values.begin());
}

// Some weight must be above zero.
int PickType(std::vector<double> weights, Reading reading, Random& random) {
  if (reading == Reading::kArgMax) return ArgMax(weights, random);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  // DrawType gives the last type whatever rounding leaves over.
  while (weights.back() == 0) weights.pop_back();
  return DrawType(weights, random);
}

// Algorithm 3: wanders now and then, and otherwise picks among the types in the room.
class ExplorationAgent final : public Agent {
 public:
  explicit ExplorationAgent(Reading reading) : reading_(reading) {}

  Action Choose(const Playthrough& play, const Preferences& preferences, Random& random) override {
    if (random.Uniform() < kWanderChance || play.uses().empty()) return RandomMove(play, random);
    std::vector<double> weights(preferences.size());
    for (const Action& use : play.uses()) {
      // Even a type that is not wanted at all comes before one that is not there.
      weights[use.type] = std::max(preferences[use.type], std::numeric_limits<double>::min());
    }
    return RandomUse(play, PickType(weights, reading_, random), random).value();
  }

  std::optional<ChoiceRule> Rule(const Playthrough& play) const override {
    ChoiceRule rule = ChoiceRule::Plain(play);
    rule.wander_chance = play.uses().empty() ? 1 : kWanderChance;
    rule.reading = reading_;
    rule.picks_absent = play.uses().empty();
    return rule;
  }

 private:
  Reading reading_;
};

// Algorithms 4 and 5: weighs each type by its preference and by the freshness of its objects.
class NoveltyAgent final : public Agent {
 public:
  explicit NoveltyAgent(Reading reading) : reading_(reading) {}

  Action Choose(const Playthrough& play, const Preferences& preferences, Random& random) override {
    const Action action = random.Uniform() < kWanderChance ? RandomMove(play, random)
                                                           : Seek(play, preferences, random);
    recent_.push_front(action.object);
    if (recent_.size() > kMemoryTurns) recent_.pop_back();
    return action;
  }

  std::optional<ChoiceRule> Rule(const Playthrough& play) const override {
    ChoiceRule rule = ChoiceRule::Plain(play);
    rule.wander_chance = kWanderChance;
    rule.reading = reading_;
    const std::vector<double> bonuses = Bonuses(play, FreshnessOfUses(play));
    for (ChoiceRule::Offered& offered : rule.offered) offered.bonus = bonuses[offered.type];
    return rule;
  }

 private:
  static constexpr size_t kMemoryTurns = 50;

  // 1 / (NoveltyScore + 1), which is 1 for an object not used lately.
  double Freshness(int object) const {
    double score = 0;
    double age = 1;
    for (const int used : recent_) {
      if (used == object) score += 1 / age;
      ++age;
    }
    return 1 / (score + 1);
  }

  std::vector<double> FreshnessOfUses(const Playthrough& play) const {
    std::vector<double> freshness;
    for (const Action& use : play.uses()) freshness.push_back(Freshness(use.object));
    return freshness;
  }

  // By type, the freshness of its freshest object.
  std::vector<double> Bonuses(const Playthrough& play, const std::vector<double>& freshness) const {
    std::vector<double> bonuses(play.world().types().size());
    for (size_t i = 0; i < freshness.size(); ++i) {
      double& bonus = bonuses[play.uses()[i].type];
      bonus = std::max(bonus, freshness[i]);
    }
    // The prose does not say whether freshness is scaled to sum to 1 before it is averaged with the
    // preferences. Scaling it first fits Table 4.2.
    if (reading_ == Reading::kSampling && !freshness.empty()) {
      const double total = std::accumulate(bonuses.begin(), bonuses.end(), 0.0);
      for (double& bonus : bonuses) bonus /= total;
    }
    return bonuses;
  }

  Action Seek(const Playthrough& play, const Preferences& preferences, Random& random) const {
    const std::span<const Action> uses = play.uses();
    std::vector<double> freshness = FreshnessOfUses(play);
    // Twice the pseudocode's weights. A type with no object here keeps its preference, and can win.
    std::vector<double> weights = Bonuses(play, freshness);
    for (size_t i = 0; i < weights.size(); ++i) weights[i] += preferences[i];
    const int type = PickType(weights, reading_, random);
    if (std::ranges::count(uses, type, &Action::type) == 0) return GoalOrMove(play, random);
    for (size_t i = 0; i < uses.size(); ++i) {
      if (uses[i].type != type) freshness[i] = 0;
    }
    return uses[ArgMax(freshness, random)];
  }

  Reading reading_;
  // The object of each turn, latest first, or kNone for a move.
  std::deque<int> recent_;
};

}  // namespace

Action GoalAgent::Choose(const Playthrough& play, const Preferences& preferences, Random& random) {
  const std::optional<Action> use = RandomUse(play, DrawType(preferences, random), random);
  return use ? *use : GoalOrMove(play, random);
}

std::optional<ChoiceRule> GoalAgent::Rule(const Playthrough& play) const {
  return ChoiceRule::Plain(play);
}

Action GoalOrMove(const Playthrough& play, Random& random) {
  if (random.Uniform() > 0.5) {
    if (const std::optional<Action> goal = play.NextGoal()) return *goal;
  }
  return RandomMove(play, random);
}

Action RandomMove(const Playthrough& play, Random& random) {
  return {.destination = play.exits()[random.Below(play.exits().size())]};
}

std::optional<Action> RandomUse(const Playthrough& play, int type, Random& random) {
  const size_t count = std::ranges::count(play.uses(), type, &Action::type);
  if (count == 0) return std::nullopt;
  size_t skip = random.Below(count);
  return *std::ranges::find_if(play.uses(),
                               [&](const Action& use) { return use.type == type && skip-- == 0; });
}

std::unique_ptr<Agent> MakeAgent(AgentKind kind, Reading reading) {
  if (kind == AgentKind::kExploration) return std::make_unique<ExplorationAgent>(reading);
  if (kind == AgentKind::kNovelty) return std::make_unique<NoveltyAgent>(reading);
  return std::make_unique<GoalAgent>();
}

const char* AgentName(AgentKind kind) {
  return std::array{"Exploration", "Goal", "Novelty"}[static_cast<size_t>(kind)];
}

const char* ReadingName(Reading reading) {
  return reading == Reading::kArgMax ? "arg max" : "sampling";
}

}  // namespace playvane::bots
