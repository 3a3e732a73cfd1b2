#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/lab/report.h"
#include "tools/speed/drive.h"
#include "tools/speed/probe.h"

namespace playvane::speed {

// Gathers the workloads' figures into a report's tables.
class Findings {
 public:
  // Returns the ratio of the two rates, or NaN with no reference.
  double AddRate(const std::string& workload, const Throughput& measured,
                 const std::string& reference_name = "",
                 const std::optional<Throughput>& reference = std::nullopt);
  // Returns the ratio of Decide's p99 to the empty RPC's.
  double AddDecisions(const std::string& during, const Probed& probed);
  void AddFigure(const std::string& name, double value, int decimals = 0);
  void AddTarget(lab::Target target);

  // Leaves out empty tables.
  lab::Report ToReport() const;

 private:
  lab::Table rates_ = {"Throughput",
                       {"Workload", "Reference"},
                       {"Events", "Events/s", "Ratio", "Server µs/event", "Client µs/event",
                        "p50 ms", "p99 ms", "Max ms"}};
  lab::Table decisions_ = {"Decide and the empty RPC, in ms from the time when each call was due",
                           {"During"},
                           {"Decisions", "Recovering", "p50", "p99", "Max", "Empty p50",
                            "Empty p99", "Empty max", "Ratio of p99"}};
  lab::Table figures_ = {"Memory, disk and recovery", {"Figure"}, {"Value"}};
  std::vector<lab::Target> targets_;
};

}  // namespace playvane::speed
