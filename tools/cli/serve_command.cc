#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <memory>
#include <string>

#include "absl/time/time.h"
#include "base/try.h"
#include "server/api/logging.h"
#include "server/api/server.h"
#include "spdlog/spdlog.h"
#include "storage/postgres/url.h"
#include "tools/backup/seal.h"
#include "tools/cli/commands.h"
#include "tools/console/typed_time.h"
#include "tools/speed/slow_sync.h"

namespace playvane {
namespace {

struct ServeFlags {
  ServerOptions server;
  std::string idle_timeout = absl::FormatDuration(server.engine.idle_timeout);
  std::string lease = absl::FormatDuration(server.postgres.lease);
  std::string log_format = isatty(STDERR_FILENO) != 0 ? "text" : "json";
};

absl::Status Serve(ServeFlags flags) {
  absl::Duration& idle_timeout = flags.server.engine.idle_timeout;
  idle_timeout = ParseTypedDuration(flags.idle_timeout).value_or(absl::ZeroDuration());
  if (idle_timeout == absl::ZeroDuration()) {
    return absl::InvalidArgumentError("--idle-timeout is \"" + flags.idle_timeout +
                                      "\", not a positive duration such as 90s, 30m or 2h");
  }

  absl::Duration& lease = flags.server.postgres.lease;
  lease = ParseTypedDuration(flags.lease).value_or(absl::ZeroDuration());
  if (lease < absl::Seconds(1) || lease > absl::Minutes(10)) {
    return absl::InvalidArgumentError("--lease is \"" + flags.lease +
                                      "\", not a duration from 1s to 10m");
  }
  flags.server.postgres.partitions = flags.server.sqlite.partitions;
  if (!IsPostgresUrl(flags.server.database)) {
    PV_TRY(CheckNotAUrl(flags.server.database));
    PV_TRY(CheckNotABackup(flags.server.database));
  }

  // Blocked before any thread starts, so that every thread leaves them to sigwait.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  // Losing the log's reader must not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  StartLogging(flags.log_format == "json" ? LogFormat::kJson : LogFormat::kText);

  PV_ASSIGN(std::unique_ptr<Server> server, Server::Start(flags.server));
  spdlog::info("serving grpc={0} http={1} dashboard={3}://{1}/ db={2}", server->grpc_address(),
               server->http_address(), server->database(),
               flags.server.tls.empty() ? "http" : "https");

  int received = 0;
  sigwait(&stop_signals, &received);
  spdlog::info("stopping on {}", received == SIGINT ? "SIGINT" : "SIGTERM");
  // A second signal ends the process at once, which loses nothing that was acknowledged.
  pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);
  server.reset();
  spdlog::info("stopped");
  return absl::OkStatus();
}

}  // namespace

void AddServeCommand(CLI::App& app) {
  const auto flags = std::make_shared<ServeFlags>();
  CLI::App* serve = AddCommand(app, "serve", "Run the server until SIGTERM or SIGINT",
                               [flags] { return Serve(*flags); });
  ServerOptions& server = flags->server;
  const auto add = [serve](const char* name, const char* form, auto& value, const char* help) {
    return serve->add_option(name, value, help)->type_name(form);
  };
  add("--db", "FILE|URL", server.database,
      "A SQLite file, created if missing, or a postgres:// URL that several servers share")
      ->envname("PLAYVANE_DB");
  add("--grpc", "HOST:PORT", server.grpc_address, "The address for gRPC");
  add("--http", "HOST:PORT", server.http_address, "The address for HTTP");
  add("--peer", "HOST:PORT", server.peer_address,
      "With PostgreSQL: the address for other servers. By default a free port");
  add("--advertise", "HOST:PORT", server.advertised_address,
      "With PostgreSQL: how other servers reach that address, if not directly");
  add("--lease", "DURATION", flags->lease,
      "With PostgreSQL: how long a silent server keeps its partitions");
  add("--tls-cert", "FILE", server.tls.certificate, "The PEM certificate chain for both ports");
  add("--tls-key", "FILE", server.tls.key, "The certificate's PEM private key");
  serve->add_flag("--behind-tls-proxy", server.behind_tls_proxy,
                  "A proxy ends TLS, so serve without it off loopback");
  add("--admin-key-file", "FILE", server.admin_key_file,
      "Make the secret in this file an admin key");
  add("--cors-origin", "ORIGIN", server.cors_origins,
      "Let pages from here call GameService, as in https://play.example.com. May be repeated")
      ->delimiter(',');
  add("--max-live-sessions", "N", server.engine.live_sessions,
      "Past this many, the idlest sessions expire early")
      ->check(CLI::Range(int64_t{1}, int64_t{1'000'000'000}).description(""));
  add("--idle-timeout", "DURATION", flags->idle_timeout, "Expire a session after this silence");
  add("--partitions", "N", server.sqlite.partitions,
      "Partitions of a new database. An existing one keeps its own");
  serve->add_option("--log-format", flags->log_format, "By default text on a terminal, else json")
      ->check(CLI::IsMember({"text", "json"}));
  serve->add_flag_callback(
      "--no-background-fits", [flags] { flags->server.engine.background_fits = false; },
      "Fit games' profiles only on request, so that the same events give the same results");
  // For `lab speed`. An empty group hides it from the help.
  serve
      ->add_option_function<int>("--sync-delay-ms",
                                 [flags](int delay) {
                                   flags->server.sqlite.vfs =
                                       speed::RegisterSlowSyncVfs(std::chrono::milliseconds(delay));
                                 })
      ->check(CLI::Range(0, 1'000))
      ->group("");
  // For tests that need a game with a past.
  serve
      ->add_option_function<int>("--days-ago",
                                 [flags](int days) {
                                   flags->server.engine.clock = [days] {
                                     return absl::Now() - absl::Hours(24) * days;
                                   };
                                 })
      ->check(CLI::Range(0, 3'650))
      ->group("");
}

}  // namespace playvane
