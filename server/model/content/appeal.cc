#include "server/model/content/appeal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace playvane {
namespace {

constexpr int kAppealPasses = 120;
// An estimate of a taste is wrong in much the same way for a stretch of so many slates. Its error
// is a factor with a gamma prior of this shape.
constexpr uint32_t kStretchSlates = 100;
constexpr float kErrorStrength = 1;
// Added to each taste, since a type that is shown although it seems unwanted is often misjudged.
constexpr float kTasteFloor = 0.02F;
// The takings that pull a level of wear towards its default.
constexpr float kWearTakings = 10;
// The squared expected takings that pull the variance of appeals towards its default.
constexpr double kSpreadEvidence = 50;
// What a fit keeps of the last one's evidence. An item that was dropped is tried again in the end.
constexpr float kKeptEvidence = 0.9F;

struct Takings {
  void Add(double more_taken, double more_expected) {
    taken += more_taken;
    expected += more_expected;
  }
  double Factor(double prior) const { return (taken + prior) / (expected + prior); }

  double taken = 0;
  double expected = 0;
};

// One thing that a player could have chosen: an item, or taking none.
struct Alternative {
  uint32_t item = 0;  // Index 0 stands for taking none.
  uint32_t error = 0;
  float taste = 1;
  bool taken = false;
  bool met = false;
  Wear::Place wear;
};

// The showings, as choices that tell of appeal.
//
// Players repeat a type out of habit, whatever its item is like. So a repeat is a choice only among
// the items of that type, and anything else is a choice among the rest.
class ChoiceSets {
 public:
  explicit ChoiceSets(std::span<const Showing> showings) {
    uint32_t last = 0;
    int habit = kNone;
    for (const Showing& showing : showings) {
      if (showing.number != last + 1) habit = kNone;
      if (showing.number <= last || showing.number / kStretchSlates != last / kStretchSlates)
        error_indexes_.clear();
      last = showing.number;
      const auto* taken = std::ranges::find(showing.items, true, &Showing::Item::taken);
      const int type = taken != showing.items.end() ? taken->type : kNone;
      Add(showing, std::exchange(habit, type), type);
    }
  }

  std::vector<Alternative> alternatives;
  std::vector<size_t> sizes;        // Of each set, in order.
  std::vector<uint32_t> ids = {0};  // By the index of an item.
  uint32_t errors = 0;

 private:
  static constexpr int kNone = -1;

  void Add(const Showing& showing, int habit, int taken_type) {
    const bool repeat = habit != kNone && taken_type == habit;
    const size_t start = alternatives.size();
    if (!repeat) alternatives.push_back({.error = ErrorOf(kNone), .taken = taken_type == kNone});
    for (const Showing::Item& item : showing.items) {
      if ((item.type == habit) != repeat) continue;
      const auto [index, added] = item_indexes_.try_emplace(item.id, ids.size());
      if (added) ids.push_back(item.id);
      alternatives.push_back({index->second, ErrorOf(item.type), item.taste + kTasteFloor,
                              item.taken, item.familiarity.met(),
                              Wear::PlaceOf(item.familiarity.takes)});
    }
    const size_t size = alternatives.size() - start;
    size > 1 ? sizes.push_back(size) : alternatives.resize(start);
  }

  uint32_t ErrorOf(int type) {
    const auto [index, added] = error_indexes_.try_emplace(type, errors);
    errors += added ? 1 : 0;
    return index->second;
  }

  absl::flat_hash_map<uint32_t, uint32_t> item_indexes_;
  absl::flat_hash_map<int, uint32_t> error_indexes_;  // By type, in this stretch.
};

// Updates each family of factors in turn, given the others (Hunter, 2004).
//
// A player who likes a type more than was thought keeps taking its items. Without a factor for that
// error, those items would seem appealing, and would seem to gain by being taken.
class AppealFitter {
 public:
  explicit AppealFitter(std::span<const Showing> showings)
      : sets_(showings), appeal_(sets_.ids.size(), 1), errors_(sets_.errors, 1) {
    fit_.wear.levels.fill(1);
  }

  void Pass(int pass) {
    Count();
    if (pass % 2 == 0) {
      for (size_t i = 0; i < errors_.size(); ++i) errors_[i] = by_error_[i].Factor(kErrorStrength);
    } else if (pass % 4 == 1) {
      UpdateWear();
    } else {
      UpdateStrength();
      appeal_[0] = by_item_[0].Factor(1);
      for (size_t i = 1; i < appeal_.size(); ++i) appeal_[i] = by_item_[i].Factor(fit_.strength);
    }
  }

  Appeals Result() {
    for (size_t i = 1; i < appeal_.size(); ++i)
      fit_.items[sets_.ids[i]] = {static_cast<float>(by_item_[i].taken),
                                  static_cast<float>(by_item_[i].expected)};
    return fit_;
  }

 private:
  double WearOf(const Alternative& one) const { return one.met ? fit_.wear.At(one.wear) : 1; }

  void Count() {
    by_item_.assign(appeal_.size(), {});
    by_error_.assign(errors_.size(), {});
    by_level_ = {};
    unmet_ = {};
    std::span<const Alternative> rest = sets_.alternatives;
    for (const size_t size : sets_.sizes) {
      double total = 0;
      double takings = 0;
      for (const Alternative& one : rest.first(size)) {
        total += one.taste * errors_[one.error] * appeal_[one.item] * WearOf(one);
        takings += one.taken ? 1 : 0;
      }
      for (const Alternative& one : rest.first(size)) CountOne(one, one.taste * takings / total);
      rest = rest.subspan(size);
    }
  }

  // `usual` is how often it would be taken if its factors were all 1.
  void CountOne(const Alternative& one, double usual) {
    const double taken = one.taken ? 1 : 0;
    const double wear = WearOf(one);
    by_item_[one.item].Add(taken, usual * errors_[one.error] * wear);
    by_error_[one.error].Add(taken, usual * appeal_[one.item] * wear);
    const double unworn = usual * errors_[one.error] * appeal_[one.item];
    const auto add_level = [&](size_t level, double part) {
      by_level_[level].Add(one.taken ? part * fit_.wear.levels[level] / wear : 0, unworn * part);
    };
    if (one.met) {
      add_level(one.wear.below, 1 - one.wear.beyond);
      add_level(one.wear.below + 1, one.wear.beyond);
    } else if (one.item != 0) {
      unmet_.Add(taken, unworn);
    }
  }

  // Relative to an unmet item's. A level with little evidence follows the one before it, as it does
  // by default. Taking never raises a level, or wear would take the credit for the best items,
  // which are the ones that are taken again.
  void UpdateWear() {
    const Wear blank;
    const double unmet = unmet_.Factor(kWearTakings);
    auto& levels = fit_.wear.levels;
    for (size_t level = 0; level < levels.size(); ++level) {
      const double usual =
          blank.levels[level] * (level > 0 ? levels[level - 1] / blank.levels[level - 1] : 1);
      const double factor = (by_level_[level].taken + kWearTakings) /
                            (by_level_[level].expected * unmet + kWearTakings / usual);
      levels[level] =
          std::clamp(static_cast<float>(factor), 0.01F, level > 1 ? levels[level - 1] : 1);
    }
  }

  // By the method of moments: what takings vary by, beyond chance.
  void UpdateStrength() {
    double excess = kSpreadEvidence / Appeals().strength;
    double weight = kSpreadEvidence;
    for (const auto& [taken, expected] : std::span(by_item_).subspan(1)) {
      // Past a few takings, an item is one sample of the spread however often it was shown.
      const double damping = 1 / ((1 + expected / 10) * (1 + expected / 10));
      excess += damping * ((taken - expected) * (taken - expected) - taken);
      weight += damping * expected * expected;
    }
    fit_.strength = static_cast<float>(1 / std::clamp(excess / weight, 0.005, 1.0));
  }

  ChoiceSets sets_;
  std::vector<double> appeal_;
  std::vector<double> errors_;
  Appeals fit_;
  // From the last count. `expected` leaves out the factor that it is for.
  std::vector<Takings> by_item_;
  std::vector<Takings> by_error_;
  std::array<Takings, Wear::kLevels> by_level_{};
  Takings unmet_;
};

}  // namespace

// However alike most items are, a few are broken, and are hardly ever taken.
float Appeals::Mean(const Evidence& evidence) const {
  constexpr double kBrokenOdds = 0.01;
  constexpr double kBrokenAppeal = 0.05;
  const auto [taken, expected] = evidence;
  const double usual = (taken + strength) / (expected + strength);
  // The log likelihood of being broken, less that of the best appeal under the prior.
  const double log_ratio = taken * std::log(kBrokenAppeal / usual) +
                           (usual - kBrokenAppeal) * expected +
                           strength * (usual - 1 - std::log(usual));
  const double sound = 1 / (1 + kBrokenOdds * std::exp(std::min(log_ratio, 50.0)));
  return static_cast<float>(std::lerp(std::min(kBrokenAppeal, usual), usual, sound));
}

Appeals FitAppeals(std::span<const Showing> showings, const Appeals& earlier) {
  if (showings.empty()) return earlier;
  AppealFitter fitter(showings);
  for (int pass = 0; pass < kAppealPasses; ++pass) fitter.Pass(pass);
  Appeals fit = fitter.Result();
  for (const auto& [id, before] : earlier.items) {
    Appeals::Evidence& now = fit.items[id];
    const float lacking = kKeptEvidence * before.expected - now.expected;
    if (lacking <= 0) continue;
    now.taken += lacking * before.taken / before.expected;
    now.expected += lacking;
  }
  return fit;
}

}  // namespace playvane
