#include "tools/console/privacy.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/replay/printable.h"
#include "tools/console/safe_output.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

// `describe` turns a reply into the words that follow the player's id.
template <typename Request, typename Response, typename Describe>
absl::Status CallForPlayers(const ConsoleOptions& options, const char* method,
                            const std::vector<std::string>& players, std::ostream& out,
                            Describe describe) {
  Console console(options);
  Request request;
  if (absl::Status status = console.Address(request); !status.ok()) return status;
  for (const std::string& player : players) {
    request.set_player_id(player);
    Response response;
    if (const absl::Status status = console.ops().Call(method, request, response); !status.ok()) {
      return {status.code(),
              absl::StrCat("stopped at player ", Quoted(player), ": ", status.message())};
    }
    out << "Player " << Quoted(player) << ' ' << describe(response) << '\n' << std::flush;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunPlayerExport(const ConsoleOptions& options, const std::string& player,
                             const std::string& path) {
  Console console(options);
  SafeOutput out;
  v1::ExportPlayerRequest request;
  request.set_player_id(player);
  absl::Status status = out.Open(path, SafeOutput::Readers::kOwnerOnly);
  if (status.ok()) status = console.Address(request);
  if (!status.ok()) return status;

  v1::ExportPlayerResponse all;
  do {
    v1::ExportPlayerResponse page;
    status = console.ops().Call("ExportPlayer", request, page);
    if (!status.ok()) return status;
    all.MergeFrom(page);
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  all.clear_next_page_token();

  const std::string json = MessageJson(all);
  for (const absl::string_view line : absl::StrSplit(json, '\n', absl::SkipEmpty())) {
    status = out.WriteLine({line.data(), line.size()});
    if (!status.ok()) return status;
  }
  return out.Commit();
}

absl::Status DeletePlayers(const ConsoleOptions& options, const std::vector<std::string>& players,
                           std::ostream& out) {
  return CallForPlayers<v1::DeletePlayerRequest, v1::DeletePlayerResponse>(
      options, "DeletePlayer", players, out, [](const v1::DeletePlayerResponse& response) {
        return response.existed() ? "is deleted, and their events are now refused."
                                  : "had nothing stored, and their events are now refused.";
      });
}

absl::Status ReadmitPlayers(const ConsoleOptions& options, const std::vector<std::string>& players,
                            std::ostream& out) {
  return CallForPlayers<v1::ReadmitPlayerRequest, v1::ReadmitPlayerResponse>(
      options, "ReadmitPlayer", players, out,
      [](const v1::ReadmitPlayerResponse& /*response*/) { return "can start afresh."; });
}

}  // namespace playvane
