#include "server/model/content/appeal.h"

#include <algorithm>
#include <vector>

namespace playvane {
namespace {

constexpr int kAppealPasses = 25;
// The takings that pull a factor of wear towards its default.
constexpr double kWearTakings = 10;
// The squared expected takings that pull the variance of appeals towards its default.
constexpr double kSpreadEvidence = 50;
// What a fit keeps of the last one's evidence. An item that was dropped is tried again in the end.
constexpr float kKeptEvidence = 0.9F;

struct Takings {
  double taken = 0;
  double expected = 0;
};

// Updates each factor in turn, given the others (Hunter, 2004).
class AppealFitter {
 public:
  explicit AppealFitter(std::span<const Showing> showings) : showings_(showings) {
    absl::flat_hash_map<uint32_t, size_t> indexes;
    for (const Showing& showing : showings) {
      for (const Showing::Item& item : showing.items) {
        const auto [it, added] = indexes.try_emplace(item.id, ids_.size());
        if (added) ids_.push_back(item.id);
        shown_.push_back(it->second);
      }
    }
    appeal_.assign(ids_.size(), 1);
  }

  void Pass(int pass) {
    Count();
    nothing_ = (declined_.taken + 1) / (declined_.expected + 1);
    if (pass % 2 == 1) return UpdateWear();
    UpdateStrength();
    for (size_t i = 0; i < ids_.size(); ++i)
      appeal_[i] = (items_[i].taken + fit_.strength) / (items_[i].expected + fit_.strength);
  }

  Appeals Result() {
    for (size_t i = 0; i < ids_.size(); ++i)
      fit_.items[ids_[i]] = {static_cast<float>(items_[i].taken),
                             static_cast<float>(items_[i].expected)};
    return fit_;
  }

 private:
  void Count() {
    items_.assign(ids_.size(), {});
    worn_ = {};
    declined_ = {};
    auto index = shown_.begin();
    for (const Showing& showing : showings_) {
      double total = nothing_;
      double takings = 0;
      for (auto each = index; const Showing::Item& item : showing.items) {
        total += item.taste * appeal_[*each++] * fit_.wear.at(item.familiarity);
        takings += item.taken ? 1 : 0;
      }
      const double unit = std::max(takings, 1.0) / total;
      declined_.taken += takings == 0 ? 1 : 0;
      declined_.expected += unit;
      for (const Showing::Item& item : showing.items) {
        const auto add = [&](Takings& sum, double others) {
          sum.taken += item.taken ? 1 : 0;
          sum.expected += unit * item.taste * others;
        };
        add(items_[*index], fit_.wear.at(item.familiarity));
        add(worn_.at(item.familiarity), appeal_[*index++]);
      }
    }
  }

  // Relative to an unseen item's.
  void UpdateWear() {
    const Appeals blank;
    const double unseen =
        (worn_[kUnseen].taken + kWearTakings) / (worn_[kUnseen].expected + kWearTakings);
    for (size_t kind = kPassedOver; kind < kFamiliarities; ++kind) {
      const double factor = (worn_.at(kind).taken + kWearTakings) /
                            (worn_.at(kind).expected * unseen + kWearTakings / blank.wear.at(kind));
      fit_.wear.at(kind) = static_cast<float>(std::clamp(factor, 0.01, 10.0));
    }
    nothing_ /= unseen;
  }

  // By the method of moments: what takings vary by, beyond chance.
  void UpdateStrength() {
    double excess = kSpreadEvidence / Appeals().strength;
    double weight = kSpreadEvidence;
    for (const auto& [taken, expected] : items_) {
      // Past a few takings, an item is one sample of the spread however often it was shown.
      const double damping = 1 / ((1 + expected / 10) * (1 + expected / 10));
      excess += damping * ((taken - expected) * (taken - expected) - taken);
      weight += damping * expected * expected;
    }
    fit_.strength = static_cast<float>(1 / std::clamp(excess / weight, 0.005, 1.0));
  }

  std::span<const Showing> showings_;
  std::vector<uint32_t> ids_;
  std::vector<size_t> shown_;  // For each item of each showing, its index in `ids_`.
  std::vector<double> appeal_;
  double nothing_ = 0.1;  // The weight of taking no item.
  Appeals fit_;
  // From the last count. `expected` leaves out the factor that it is for.
  std::vector<Takings> items_;
  std::array<Takings, kFamiliarities> worn_{};
  Takings declined_;
};

}  // namespace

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
