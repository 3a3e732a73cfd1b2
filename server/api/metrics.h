#pragma once

#include <list>
#include <string>

#include "server/api/method.h"
#include "server/engine/engine_stats.h"

namespace playvane {

// Counts and times calls, and prints them with the engine's figures for Prometheus.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  // The same methods, recording each unary call, each request on a two-way stream and each poll.
  // That costs two clock readings and three atomic additions, and takes no lock. This object must
  // outlive the calls. Not to be called at the same time as Render.
  MethodTable Meter(MethodTable methods);

  // In Prometheus's text format, version 0.0.4. Thread-safe.
  std::string Render(const EngineStats& engine) const;

  // Only the figures of the games that `grant` reaches. The server's totals would tell of others.
  static std::string RenderScoped(EngineStats engine, const Grant& grant);

 private:
  class CallMeter;

  std::list<CallMeter> meters_;
};

}  // namespace playvane
