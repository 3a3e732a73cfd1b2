#include <cerrno>
#include <chrono>
#include <fstream>
#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <system_error>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/replay/ops_caller.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/text_format.h"
#include "nlohmann/json.hpp"
#include "server/api/json.h"
#include "server/api/server.h"
#include "tools/cli/commands.h"
#include "tools/console/games.h"

namespace playvane {
namespace {

constexpr std::chrono::seconds kPutGameTimeout{30};

struct GamePutFlags {
  std::string file;
  std::string server = ServerOptions().grpc_address;
};

// A file holds a whole PutGameRequest, which may carry a profile, or just the Game.
google::protobuf::Message& FileContents(bool wrapped, v1::PutGameRequest& request) {
  if (wrapped) return request;
  return *request.mutable_game();
}

absl::Status ParseGameJson(const std::string& text, v1::PutGameRequest& request) {
  // Protobuf's parser names a bad field, but not the line of a syntax error.
  bool wrapped = false;
  try {
    wrapped = nlohmann::json::parse(text).contains("game");
  } catch (const nlohmann::json::exception& error) {
    const absl::string_view what = error.what();  // "[library's id] message"
    return absl::InvalidArgumentError(what.substr(what.find(' ') + 1));
  }
  google::protobuf::Message& contents = FileContents(wrapped, request);
  const absl::StatusOr<std::string> wire = JsonToWire(*contents.GetDescriptor(), text);
  if (!wire.ok()) return wire.status();
  contents.ParseFromString(*wire);
  return absl::OkStatus();
}

struct FirstTextError : google::protobuf::io::ErrorCollector {
  void AddError(int line, int column, const std::string& message) override {
    status.Update(absl::InvalidArgumentError(
        absl::StrCat("line ", line + 1, ", column ", column + 1, ": ", message)));
  }
  absl::Status status;
};

absl::Status ParseGameText(const std::string& text, v1::PutGameRequest& request) {
  FirstTextError error;
  google::protobuf::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  google::protobuf::io::Tokenizer tokens(&input, &error);
  tokens.set_comment_style(google::protobuf::io::Tokenizer::SH_COMMENT_STYLE);
  const bool wrapped =
      tokens.Next() && (tokens.current().text == "game" || tokens.current().text == "profile");

  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.ParseFromString(text, &FileContents(wrapped, request));
  return error.status;
}

absl::Status ReadGameFile(const std::string& path, v1::PutGameRequest& request) {
  std::ifstream file(path, std::ios::binary);
  std::ostringstream contents;
  // Reading a directory fails only at the first byte.
  file.peek();
  if (file.fail()) return absl::NotFoundError(std::system_category().message(errno));
  contents << file.rdbuf();
  const std::string text(absl::StripPrefix(contents.str(), "\xEF\xBB\xBF"));
  // Text format never starts with a brace.
  const bool json = absl::EndsWithIgnoreCase(path, ".json") ||
                    absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "{");
  return json ? ParseGameJson(text, request) : ParseGameText(text, request);
}

absl::Status PutGameFile(const GamePutFlags& flags) {
  v1::PutGameRequest request;
  if (const absl::Status status = ReadGameFile(flags.file, request); !status.ok()) {
    return {status.code(), absl::StrCat(flags.file, ": ", status.message())};
  }

  v1::PutGameResponse response;
  absl::Status status = OpsCaller(flags.server, kPutGameTimeout).Call("PutGame", request, response);
  if (absl::IsInvalidArgument(status)) {
    return absl::InvalidArgumentError(absl::StrCat(flags.file, ": ", status.message()));
  }
  if (!status.ok()) return status;
  std::cout << "Game \"" << absl::Utf8SafeCHexEscape(request.game().id()) << "\" is at revision "
            << response.revision();
  if (request.has_profile()) std::cout << ", with profile " << response.profile_version();
  std::cout << ".\n";
  return absl::OkStatus();
}

}  // namespace

void AddGameCommand(CLI::App& app) {
  CLI::App* game = AddCommand(app, "game", "Define games, and look at them", absl::OkStatus);
  game->require_subcommand(1);

  const auto flags = std::make_shared<GamePutFlags>();
  CLI::App* put = AddCommand(*game, "put", "Create a game, or replace its definition",
                             [flags] { return PutGameFile(*flags); });
  put->add_option("FILE", flags->file, "The definition and any profile, as JSON or Protobuf text")
      ->required();
  put->add_option("--server", flags->server, "The server's gRPC address")->type_name("HOST:PORT");

  const auto options = std::make_shared<ConsoleOptions>();
  const auto with_profile = std::make_shared<bool>(false);
  CLI::App* list = AddCommand(*game, "list", "List the games",
                              [options] { return PrintGames(*options, std::cout); });
  CLI::App* show = AddCommand(
      *game, "show", "Print a definition that `game put` accepts",
      [options, with_profile] { return PrintDefinition(*options, *with_profile, std::cout); });
  CLI::App* summary = AddCommand(*game, "summary", "Sum up how a game is played",
                                 [options] { return PrintSummary(*options, std::cout); });
  for (CLI::App* command : {list, show, summary}) {
    AddConsoleFlags(*command, *options);
    command->add_flag("--json", options->json, "Print JSON");
  }
  list->remove_option(list->get_option("--game"));
  show->add_flag("--profile", *with_profile, "Include the game's profile");
}

}  // namespace playvane
