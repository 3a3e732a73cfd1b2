#pragma once

namespace playvane {

enum class LogFormat {
  kText,
  // One object a line, with "time" (RFC 3339, UTC), "level" and "message".
  kJson,
};

// Sends the process's log, with gRPC's and Protobuf's own messages, to standard error. In both
// formats a message stays on one line, whatever text it quotes. Call once, before threads start.
void StartLogging(LogFormat format);

}  // namespace playvane
