// Prints what an action costs the style filter and each of the dissertation's detectors, in
// processor time.
#include <cstdio>
#include <ctime>
#include <utility>

#include "base/random.h"
#include "server/model/player_model.h"
#include "server/model/preferences/profile_fit.h"
#include "tests/server/model/action_streams.h"

namespace playvane {
namespace {

// A whole step of the model at eight types, with no profile and with one that has eight styles.
void TimeStyleFilter() {
  constexpr int kTypes = 8;
  constexpr size_t kPlayers = 400;
  constexpr size_t kActions = 500;
  SplitMix random(1);
  std::vector<Trace> traces(kPlayers);
  for (Trace& trace : traces) {
    const auto favorite = static_cast<int>(random.Below(kTypes));
    while (trace.size() < kActions) {
      const auto other = static_cast<int>(random.Below(kTypes + 1));
      trace.push_back({.type = random.Below(2) == 0 ? favorite
                               : other < kTypes     ? other
                                                    : kNeutral});
    }
  }
  Rules rules{.slots = kTypes,
              .active = Only(kTypes) - 1,
              .distractions = std::vector<std::vector<DistractionRule>>(kTypes)};
  const auto fitted = std::make_shared<const Profile>(FitProfile(rules, traces).value());
  for (const auto& profile : {BlankProfile(), fitted}) {
    rules.profile = profile;
    rules.detector.alarm_odds = AlarmOdds(*profile, 1);
    const std::clock_t start = std::clock();
    for (const Trace& trace : traces) {
      PlayerModel model;
      model.SetRules(rules);
      Scene scene;
      PlayerModel::News news;
      for (const Choice& choice : trace) model.Act(rules, scene, choice.type, 0, 0, news);
    }
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    std::printf("filter, %zu styles%14.2f microseconds an action\n", profile->styles.size(),
                1e6 * seconds / (kPlayers * kActions));
  }
}

}  // namespace
}  // namespace playvane

int main() {
  playvane::TimeStyleFilter();
  using playvane::DetectorKind;
  constexpr int kActions = 20'000;
  const std::pair<const char*, playvane::DetectorRules> methods[] = {
      {"shift score", {.kind = DetectorKind::kShiftScore}},
      {"elliptic envelope", {.kind = DetectorKind::kEllipticEnvelope}},
      {"local outlier factor", {.kind = DetectorKind::kLocalOutlierFactor}},
      {"polynomial SVM", {.kind = DetectorKind::kOneClassSvm, .test_window = 13}},
      {"sigmoid SVM",
       {.kind = DetectorKind::kOneClassSvm,
        .test_window = 16,
        .kernel = playvane::Kernel::kSigmoid}},
  };
  const std::vector<int> actions = playvane::FickleActions(1, kActions, 200);
  for (const auto& [name, settings] : methods) {
    const std::clock_t start = std::clock();
    playvane::Suspects(playvane::FiveTypes(settings), actions);
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    std::printf("%-22s%8.2f microseconds an action\n", name, 1e6 * seconds / kActions);
  }
}
