#include "tools/cli/flags.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "server/api/server.h"
#include "storage/postgres/url.h"

namespace playvane {
namespace {

// Enough for any key. What is cut short here is still too long for the SDK to send.
constexpr std::streamsize kKeyFileBytes = 4096;

// The key in a file, without the white space around it. An error names neither the path, which
// may be a key typed by mistake, nor the contents.
absl::StatusOr<std::string> ReadClientKey(const std::string& path) {
  std::ifstream file(path);
  std::string key(kKeyFileBytes, '\0');
  if (!file.is_open() || file.read(key.data(), kKeyFileBytes).bad()) {
    return absl::InvalidArgumentError("cannot read the file: " +
                                      std::system_category().message(errno));
  }
  key.resize(file.gcount());
  absl::StripAsciiWhitespace(&key);
  if (key.empty()) return absl::InvalidArgumentError("the file is empty");
  return key;
}

}  // namespace

void AddServerFlags(CLI::App& command, Endpoint& server) {
  server.address = ServerOptions().grpc_address;
  sdk::Access& access = server.access;
  // No flag takes the key itself, because other users can see a command line.
  if (const char* key = std::getenv("PLAYVANE_KEY")) {
    access.key = std::string(absl::StripAsciiWhitespace(key));
  }
  const auto read_key = [&access](const std::string& path) {
    const absl::StatusOr<std::string> key = ReadClientKey(path);
    if (!key.ok()) throw CLI::ValidationError("--key-file", std::string(key.status().message()));
    access.key = *key;
  };
  const auto set_address = [&server](const std::string& text) {
    const absl::Status status = server.SetAddress(text);
    if (!status.ok()) throw CLI::ValidationError("--server", std::string(status.message()));
  };
  command
      .add_option_function<std::string>("--server", set_address,
                                        "The server's gRPC address, or its dashboard's URL")
      ->type_name("HOST:PORT|URL")
      ->default_str(server.address);
  command
      .add_option_function<std::string>("--key-file", read_key,
                                        "Holds the API key. By default the key is PLAYVANE_KEY")
      ->type_name("FILE");
  command.add_flag("--tls", access.tls, "Use TLS, trusting the system's roots");
  command
      .add_option("--ca-file", access.ca_file, "Use TLS, trusting only the roots in this PEM file")
      ->type_name("FILE")
      ->check(CLI::ExistingFile.description(""));
  command.add_flag("--allow-key-in-clear", access.allow_key_in_clear,
                   "Send the key without TLS beyond loopback too");
}

void AddConsoleFlags(CLI::App& command, ConsoleOptions& options) {
  AddServerFlags(command, options.server);
  command.add_option("--game", options.game, "The game, if the server has more than one");
}

void AddGameArgument(CLI::App& command, ConsoleOptions& options) {
  AddConsoleFlags(command, options);
  command.add_option("GAME", options.game, "The game, if the server has more than one")
      ->check([](const std::string& text) -> std::string {
        return CheckNotAUrl(text).ok() ? "" : "a URL goes after --server";
      })
      ->excludes(command.get_option("--game")->description("The same as GAME"));
}

void AddSpanFlags(CLI::App& command, const std::string& what, TypedSpan& span) {
  command
      .add_option("--" + span.prefix + "since", span.since,
                  "Only " + what + " from this date or time on, or in the last 7d, say")
      ->type_name("WHEN");
  command
      .add_option("--" + span.prefix + "until", span.until,
                  "Only " + what + " up to the end of this date, or before this time")
      ->type_name("WHEN");
}

CLI::Option* AddLabelFlag(CLI::App& command, std::string& label) {
  return command.add_option("--label", label, "Only from sessions with this label")
      ->type_name("NAME=VALUE")
      ->check([](const std::string& text) -> std::string {
        return text.find('=') != std::string::npos ? "" : "a label is NAME=VALUE, as in build=1.2";
      });
}

void AddShareFlag(CLI::App& command, const char* name, const char* help,
                  const std::function<void(double)>& take) {
  const auto read = [name, take](absl::string_view text) {
    const bool percent = absl::ConsumeSuffix(&text, "%");
    double share = 0;
    // A bare "1" or "5" is refused, since it could be either kind.
    if (!absl::SimpleAtod(text, &share) || !(share >= 0 && (percent ? share <= 100 : share < 1))) {
      throw CLI::ValidationError(name, "give a share of up to 100%, such as 5% or 0.05");
    }
    take(percent ? share / 100 : share);
  };
  command.add_option_function<std::string>(name, read, help)->type_name("SHARE");
}

void AddLimitFlag(CLI::App& command, const char* help, std::optional<int64_t>& limit) {
  command.add_option("--limit", limit, help)
      ->check(CLI::Range(0, 1'000'000'000).description(""))
      ->default_str(std::to_string(kDefaultListLimit));
}

}  // namespace playvane
