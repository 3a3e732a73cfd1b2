#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "client/replay/endpoint.h"

namespace playvane {

// What a replay and a load test both need.
struct ReplayOptions {
  Endpoint server;
  // Defined from what is sent if the server does not have it.
  std::string game;
  // The types of a log that such a definition marks as neutral.
  std::vector<std::string> neutral_types;
  // Goes before every session's id, to keep apart logs that use the same ids.
  std::string session_prefix;
  // How long the server may go without answering.
  std::chrono::milliseconds patience{30'000};
  // Once it is true nothing more is sent, and the run ends as if that had been all. May be null.
  const std::atomic<bool>* interrupted = nullptr;
  // Takes one line on how the run is going, every kProgressInterval. May be empty.
  std::function<void(const std::string& line)> show_progress;
};

inline constexpr std::chrono::milliseconds kProgressInterval(500);

}  // namespace playvane
