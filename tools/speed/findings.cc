#include "tools/speed/findings.h"

#include <cmath>
#include <utility>

namespace playvane::speed {
namespace {

lab::Cell WholeCell(double value) { return {.value = value, .decimals = 0}; }

}  // namespace

double Findings::AddRate(const std::string& workload, const Throughput& measured,
                         const std::string& reference_name,
                         const std::optional<Throughput>& reference) {
  const double ratio = reference ? measured.rate() / reference->rate() : NAN;
  const auto events = static_cast<double>(measured.events);
  const Latency& latency = measured.latency;
  rates_.rows.push_back({{workload, reference_name},
                         {WholeCell(events),
                          WholeCell(measured.rate()),
                          {ratio},
                          {1e6 * measured.server_seconds / events},
                          {1e6 * measured.client_seconds / events},
                          {latency.p50},
                          {latency.p99},
                          {latency.max}}});
  return ratio;
}

double Findings::AddDecisions(const std::string& during, const Probed& probed) {
  const auto& [decide, empty, recovering] = probed;
  const double ratio = decide.p99 / empty.p99;
  decisions_.rows.push_back({{during},
                             {WholeCell(static_cast<double>(decide.calls)),
                              WholeCell(static_cast<double>(recovering)),
                              {decide.p50},
                              {decide.p99},
                              {decide.max},
                              {empty.p50},
                              {empty.p99},
                              {empty.max},
                              {ratio}}});
  return ratio;
}

void Findings::AddFigure(const std::string& name, double value, int decimals) {
  figures_.rows.push_back({{name}, {{value}}, decimals});
}

void Findings::AddTarget(lab::Target target) { targets_.push_back(std::move(target)); }

lab::Report Findings::ToReport() const {
  lab::Report report = {.experiment = "speed", .trials = 1, .targets = targets_};
  for (const lab::Table* table : {&rates_, &decisions_, &figures_}) {
    if (!table->rows.empty()) report.tables.push_back(*table);
  }
  return report;
}

}  // namespace playvane::speed
