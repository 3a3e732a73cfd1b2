// What DecideRequest and RankRequest both say about a scene.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/games/edition.h"
#include "server/games/limits.h"

namespace playvane {

using NameList = google::protobuf::RepeatedPtrField<std::string>;

inline absl::Status CheckList(absl::string_view field, int size, size_t limit) {
  if (std::cmp_less_equal(size, limit)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(field, " has more than the limit of ", limit, " names"));
}

// InvalidArgument for a request past a limit.
template <typename Request>
absl::Status CheckSetting(const Request& request) {
  if (std::cmp_greater_equal(request.party_size(), limits::kParty)) {
    return absl::InvalidArgumentError(
        absl::StrCat("party is past the limit of ", limits::kParty, " players"));
  }
  PV_TRY(CheckList("available", request.available_size(), limits::kNamesPerScene));
  return CheckList("candidates", request.candidates_size(),
                   std::max(limits::kDistractions, limits::kContent));
}

// The player who asks, and then the rest of their party, each once.
template <typename Request>
std::vector<std::string> MembersOf(const Request& request) {
  std::vector<std::string> members = {request.player_id()};
  for (const std::string& id : request.party()) {
    if (std::ranges::count(members, id) == 0) members.push_back(id);
  }
  return members;
}

inline Offer OfferOf(const NameList& available, const Edition& edition) {
  Offer offer{.known = !available.empty()};
  for (const std::string& type : available)
    offer.types |= Only(edition.Slot(edition.TypeSymbol(type)));
  return offer;
}

// Sorted, with zero for each name that has no symbol.
inline std::vector<uint32_t> SymbolsOf(const NameList& names, NameKind kind,
                                       const Vocabulary& vocabulary) {
  std::vector<uint32_t> symbols;
  for (const std::string& name : names) symbols.push_back(vocabulary.Find(kind, name));
  std::ranges::sort(symbols);
  return symbols;
}

}  // namespace playvane
