#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/archive.h"
#include "playvane/v1/game.pb.h"
#include "server/engine/tallies/tallies.h"

namespace playvane {

// How much someone has played, in all that an experiment measures.
struct Amounts {
  struct Metric {
    void Transfer(Archive& archive) { archive(symbol, value); }
    bool operator==(const Metric&) const = default;

    uint32_t symbol = 0;
    double value = 0;
  };

  // Adds one, at zero, if there is none.
  double& MetricNamed(uint32_t symbol);
  void Add(const Amounts& other, double factor = 1);
  void Transfer(Archive& archive) { archive(actions, ms, sessions, days, metrics); }

  double actions = 0;
  double ms = 0;
  double sessions = 0;
  double days = 0;
  std::vector<Metric> metrics;
};

// One player's part in one experiment.
struct Enrolment {
  // Notes that they came back, after a break, on `visit_day`.
  void NoteVisit(uint32_t visit_day);
  // Takes on the days of another enrolment in the same experiment and, if that came first, its
  // labels.
  void JoinDays(const Enrolment& other);
  // Changes the tallies from holding `earlier`, which is of any experiment or none, to holding
  // this.
  void Replace(const Enrolment& earlier, uint32_t game, TallyChanges& changes) const;
  void Transfer(Archive& archive) {
    archive(experiment, group, day, last_visit_day, visits, labels, during, before);
  }

  uint32_t experiment = 0;  // Zero is none, which adds nothing to the tallies.
  v1::Group group = v1::GROUP_UNSPECIFIED;
  Amounts during;
  uint32_t day = 0;
  uint32_t last_visit_day = 0;
  uint64_t visits = 0;  // Bit n is for the nth day after `day`.
  // Of the session in which they enrolled. Later ones could be an effect of the experiment.
  absl::InlinedVector<uint32_t, 4> labels;
  Amounts before;
};

}  // namespace playvane
