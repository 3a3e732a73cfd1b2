#include "client/replay/refusal_text.h"

#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/text/quoting.h"

namespace playvane {
namespace {

using Rewording = std::pair<const char*, const char*>;

// A message about one field starts with its name.
constexpr auto kFieldWords = std::to_array<Rewording>({
    {"guestId and playerId ", "the guest's id and the account's "},
    {"guestId ", "the guest's id "},
    {"playerId ", "the player's id "},
    {"byDay ", "--by-day "},
    {"orderBy ", "--sort "},
    {"segment.minConfidence ", "--min-confidence "},
    {"segment.maxConfidence ", "--max-confidence "},
    {"an id in games ", "--game "},
    {"name ", "--name "},
});

// The advice that ends a message.
constexpr auto kAdviceWords = std::to_array<Rewording>({
    {": define it with PutGame", ": define it with `playvane game put FILE`"},
    {"`encoding`", "--encoding"},
    {": see ListKeys", ": `playvane keys list` shows them"},
    {": send authorization: Bearer KEY", ": set PLAYVANE_KEY or give --key-file"},
    {"use TLS, or allow the key in clear", "give --tls, an https:// URL or --allow-key-in-clear"},
    {": give since and until", ": give --since and --until"},
    {"or set resumeAnyway to", "or give --resume-anyway to"},
    {": mark them first,", ": run `playvane tester mark` first,"},
    {"see the summary's fullNameGroups", "see \"Too many names\" in `playvane game summary`"},
    {": ReadmitPlayer lets", ": `playvane privacy readmit` lets"},
    {"the request does not name one of this API key's games",
     "the key does not reach this game: `playvane games` lists those that it does"},
});

std::string UnreachableText(const Endpoint& server) {
  const std::string start = absl::StrCat("cannot reach a server at ", Printable(server.address),
                                         "; check that `playvane serve` is running, and that ");
  if (server.is_url()) return start + "this URL opens its dashboard";
  return absl::StrCat(start, "this is its gRPC port ",
                      server.access.uses_tls() ? "with" : "without",
                      " TLS, or give --server the dashboard's URL");
}

}  // namespace

std::string RefusalText(const Endpoint& server, const sdk::Reply& reply) {
  const std::string cause = Printable(reply.body);
  if (reply.code == sdk::Code::kUnavailable || reply.code == sdk::Code::kDeadlineExceeded) {
    return absl::StrCat(UnreachableText(server), " (", cause, ")");
  }
  if (reply.code == sdk::Code::kUnimplemented || reply.code == sdk::Code::kUnknown) {
    return absl::StrCat("what answers at ", Printable(server.address),
                        " is not Playvane, or is too old for this command",
                        cause.empty() ? "" : " (" + cause + ")");
  }
  std::string text = absl::StrReplaceAll(cause, kAdviceWords);
  for (const auto& [field, words] : kFieldWords) {
    if (absl::string_view rest = text; absl::ConsumePrefix(&rest, field)) {
      return absl::StrCat(words, rest);
    }
  }
  return text;
}

}  // namespace playvane
