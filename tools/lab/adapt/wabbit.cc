#include "tools/lab/adapt/wabbit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/try.h"
#include "tools/lab/adapt/wabbit_features.h"
#include "tools/process/child_process.h"

namespace playvane::lab::adapt {
namespace {

// While it learns, after a first round in which every item is drawn evenly.
constexpr Exploration kLearning = {.epsilon = 0.5};

class Wabbit final : public Ranker {
 public:
  // Adds an example for each item shown to `examples`, unless that is null. With no weights, it
  // draws every item.
  Wabbit(const World& world, const std::vector<double>& weights, Exploration exploration,
         uint64_t seed, std::vector<std::string>* examples)
      : world_(world),
        weights_(weights),
        exploration_(exploration),
        features_(world),
        random_(seed),
        examples_(examples) {}

  Shown Rank() override {
    const size_t items = world_.items.size();
    const std::vector<double> costs =
        weights_.empty() ? std::vector<double>(items) : features_.Scores(weights_);
    std::vector<std::pair<double, size_t>> best(world_.types,
                                                {std::numeric_limits<double>::infinity(), 0});
    for (size_t item = 0; item < items; ++item)
      best[MainType(item)] = std::min(best[MainType(item)], {costs[item], item});
    // Gumbel noise makes a sort into draws from a softmax.
    for (auto& [cost, item] : best)
      cost += exploration_.temperature * std::log(-std::log(random_.Between(1e-12, 1)));
    std::ranges::sort(best);

    Shown shown{};
    TypeSet used = 0;
    for (size_t place = 0; place < shown.size(); ++place) {
      const double epsilon = weights_.empty()            ? 1
                             : place + 1 == shown.size() ? exploration_.epsilon
                                                         : 0;
      size_t& item = shown[place] = best[place].second;
      if (random_.Uniform() < epsilon) {
        do item = random_.Below(items);
        while (Has(used, MainType(item)));
      }
      used |= Only(MainType(item));
      const double open =
          static_cast<double>(items * (world_.types - place)) / static_cast<double>(world_.types);
      chances_[place] = epsilon / open + (item == best[place].second ? 1 - epsilon : 0);
    }
    return shown;
  }

  void Observe(const Shown& shown, const Taking& taking) override {
    for (size_t place = 0; examples_ != nullptr && place < shown.size(); ++place) {
      const bool taken = taking.type != kNeutral && taking.item == shown[place];
      std::string& line =
          examples_->emplace_back(absl::StrCat("0:", taken ? -1 : 1, ":", chances_[place], " |"));
      for (const auto& [index, value] : features_.Of(shown, place)) {
        // Its updates are scaled by the largest value so far, so a first trace of one is harmful.
        if (std::abs(value) >= 1e-3) absl::StrAppend(&line, " ", index, ":", value);
      }
    }
    features_.Observe(shown, taking);
  }

 private:
  int MainType(size_t item) const { return world_.items[item][0].type; }

  const World& world_;
  const std::vector<double>& weights_;
  Exploration exploration_;
  WabbitFeatures features_;
  bots::Random random_;
  std::vector<std::string>* examples_;
  std::array<double, Shown().size()> chances_{};
};

// After a header, a readable model has a line "INDEX:WEIGHT ..." for each weight.
absl::StatusOr<std::vector<double>> ReadWeights(const std::string& model) {
  std::vector<double> weights;
  for (const absl::string_view line : absl::StrSplit(model, '\n')) {
    const std::pair<std::string, std::string> fields = absl::StrSplit(line, absl::ByAnyChar(": "));
    size_t index = 0;
    double weight = 0;
    if (!absl::SimpleAtoi(fields.first, &index) || !absl::SimpleAtod(fields.second, &weight))
      continue;
    weights.resize(size_t{1} << WabbitFeatures::kBits);
    if (index < weights.size()) weights[index] = weight;
  }
  if (weights.empty()) return absl::FailedPreconditionError("Vowpal Wabbit wrote no weights");
  return weights;
}

}  // namespace

std::vector<std::string> WabbitLearners() {
  // A --clip_p of 1 gives every example the same weight.
  return {
      "--loss_function squared -l 0.1 --clip_p 1",    "--loss_function squared -l 0.3 --clip_p 1",
      "--loss_function squared -l 0.1 --clip_p 0.3",  "--loss_function squared -l 0.3 --clip_p 0.3",
      "--loss_function logistic -l 0.5 --clip_p 0.3", "--loss_function logistic -l 1 --clip_p 1"};
}

std::vector<Exploration> WabbitExplorations() {
  return {{}, {.epsilon = 0.05}, {.temperature = 0.05}, {.temperature = 0.15}};
}

absl::StatusOr<std::vector<double>> TrainWabbit(const std::string& python, const std::string& flags,
                                                std::span<const Cohort> rounds) {
  const TempDir files;
  std::vector<double> weights;
  for (const Cohort& round : rounds) {
    std::vector<std::string> examples;
    round.Play([&](uint64_t seed) {
      return std::make_unique<Wabbit>(*round.world, weights, kLearning, seed, &examples);
    });
    // Gradient descent does badly on one player after another.
    bots::Random random(round.seed);
    for (size_t left = examples.size(); left > 1; --left)
      std::swap(examples[left - 1], examples[random.Below(left)]);

    std::vector<std::string> command =
        absl::StrSplit(absl::StrCat("-m vowpalwabbit --quiet --cb_adf --cb_type mtr -b ",
                                    WabbitFeatures::kBits, " ", flags),
                       ' ');
    command.insert(command.begin(), python);
    command.insert(command.end(),
                   {"-d", files.Write("examples", absl::StrJoin(examples, "\n\n") + "\n\n"), "-f",
                    files.Path("model"), "--readable_model", files.Write("weights", "")});
    if (!weights.empty()) command.insert(command.end(), {"-i", files.Path("model")});
    if (const ProcessResult result = ChildProcess(command).Wait(); result.exit_code != 0) {
      return absl::FailedPreconditionError(absl::StrCat(
          python, " -m vowpalwabbit ended with status ", result.exit_code, ": ", result.err));
    }
    PV_ASSIGN(weights, ReadWeights(files.Read("weights")));
  }
  return weights;
}

std::unique_ptr<Ranker> NewWabbit(const World& world, const std::vector<double>& weights,
                                  Exploration exploration, uint64_t seed) {
  return std::make_unique<Wabbit>(world, weights, exploration, seed, nullptr);
}

}  // namespace playvane::lab::adapt
