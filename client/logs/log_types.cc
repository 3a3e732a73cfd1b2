#include "client/logs/log_types.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text/cell_values.h"
#include "base/text/name_match.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/logs/formats/json_fields.h"

namespace playvane {
namespace {

using OptionalNames = std::vector<std::optional<std::string>>;

std::vector<uint64_t> CountUses(const ActionLog& log, uint32_t LoggedAction::*name, size_t names) {
  std::vector<uint64_t> uses(names);
  for (const PlayerLog& player : log.players) {
    for (const LoggedAction& action : player.actions) ++uses[action.*name];
  }
  return uses;
}

// Gives names with one NameKey their most used spelling. If there are any, it
// returns true and adds a note that starts with `what`.
bool FoldSpellings(OptionalNames& names, const std::vector<uint64_t>& uses, const char* what,
                   std::vector<std::string>& notes) {
  std::vector<uint32_t> by_use(names.size());
  std::iota(by_use.begin(), by_use.end(), 0);
  std::ranges::sort(by_use, std::greater(),
                    [&](uint32_t i) { return std::tie(uses[i], names[i]); });
  absl::flat_hash_map<std::string, std::string> spellings;
  bool changed = false;
  for (const uint32_t i : by_use) {
    std::optional<std::string>& name = names[i];
    if (!name) continue;
    const std::string& kept = spellings.try_emplace(NameKey(*name), *name).first->second;
    if (kept != *name && !std::exchange(changed, true)) {
      notes.push_back(absl::StrCat(
          what, " that differ only in letter case or Unicode form are the same: ", Quoted(*name),
          " is read as ", Quoted(kept), "."));
    }
    name = kept;
  }
  return changed;
}

// Lists the names that are used, each once, and points the actions at them.
std::vector<std::string> Renumber(ActionLog& log, uint32_t LoggedAction::*field,
                                  const OptionalNames& names, const std::vector<uint64_t>& uses) {
  NameNumbers kept;
  std::vector<uint32_t> numbers(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    if (const auto& name = names[i]; name && uses[i] > 0) numbers[i] = kept.Number(*name);
  }
  for (PlayerLog& player : log.players) {
    for (LoggedAction& action : player.actions) action.*field = numbers[action.*field];
  }
  return kept.TakeNames();
}

}  // namespace

void FoldLocations(ActionLog& log) {
  if (log.locations.size() < 2) return;
  OptionalNames names(log.locations.begin(), log.locations.end());
  const std::vector<uint64_t> uses = CountUses(log, &LoggedAction::location, names.size());
  if (FoldSpellings(names, uses, "Locations", log.notes)) {
    log.locations = Renumber(log, &LoggedAction::location, names, uses);
  }
}

LogTypes::LogTypes(const TypeEdits& edits) : edits_(edits) { offer_numbers_[offers_[0]] = 0; }

uint32_t LogTypes::Number(std::string_view name) {
  const uint32_t number = types_.Number(name);
  if (number == edited_.size()) edited_.push_back(edits_.Apply(std::string(name)));
  return number;
}

std::optional<uint32_t> LogTypes::Type(std::string_view name, const Vendor* vendor) {
  const uint32_t number = Number(name);
  if (!edited_[number]) {
    ++ignored_rows_;
    return std::nullopt;
  }
  if (vendor == nullptr) return number;
  origins_.resize(edited_.size());
  Origin& origin = origins_[number];
  if (std::exchange(origin.vendor, vendor) != vendor) {
    origin.is_automatic = vendor->IsAutomatic(name) && !edits_.Keeps(std::string(name));
  }
  if (!origin.is_automatic) return number;
  ++origin.rows_left_out;
  return std::nullopt;
}

std::string LogTypes::DescribeAutomatic() const {
  uint64_t rows = 0;
  std::vector<std::string> names;
  for (size_t i = 0; i < origins_.size(); ++i) {
    rows += origins_[i].rows_left_out;
    if (origins_[i].rows_left_out > 0) names.push_back(types_.names()[i]);
  }
  if (rows == 0) return "";
  std::ranges::sort(names);
  return absl::StrCat("Automatic events, which are no player's choice, are left out: ",
                      Counted(rows, "row"), " of ", QuotedList(names), ". --keep TYPE keeps one.");
}

std::optional<uint32_t> LogTypes::Offer(std::string_view cell) {
  if (cell.empty()) return 0;
  // One set can be written in endless orders, so the cells that are remembered have a bound.
  constexpr size_t kCellsRemembered = 100'000;
  if (offer_of_cell_.size() == kCellsRemembered) {
    offer_cells_.TakeNames();
    offer_of_cell_.clear();
  }
  const uint32_t number = offer_cells_.Number(cell);
  if (number == offer_of_cell_.size()) {
    const std::optional<std::vector<std::string>> names = ParseNameList(cell);
    offer_of_cell_.push_back(names ? std::optional(Offer(*names)) : std::nullopt);
  }
  return offer_of_cell_[number];
}

uint32_t LogTypes::Offer(const std::vector<std::string>& names) {
  std::vector<uint32_t> offer;
  offer.reserve(names.size());
  for (const std::string& name : names) offer.push_back(Number(name));
  std::ranges::sort(offer);
  const auto [found, is_new] = offer_numbers_.try_emplace(offer, offers_.size());
  if (is_new) offers_.push_back(std::move(offer));
  return found->second;
}

absl::Status LogTypes::Finish(ActionLog& log, bool fold_case) {
  PV_TRY(edits_.Check(types_.names()));
  const std::vector<uint64_t> uses = CountUses(log, &LoggedAction::type, edited_.size());
  OptionalNames spelled = edited_;
  if (fold_case) FoldSpellings(spelled, uses, "Actions", log.notes);
  log.types = Renumber(log, &LoggedAction::type, spelled, uses);
  if (offers_.size() == 1) return absl::OkStatus();

  std::map<std::vector<std::string>, uint32_t> offers = {{std::vector<std::string>(), 0}};
  std::vector<uint32_t> offer_numbers;
  for (const std::vector<uint32_t>& offer : offers_) {
    std::vector<std::string> names;
    for (const uint32_t type : offer) {
      if (const auto& name = spelled[type]) names.push_back(*name);
    }
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    offer_numbers.push_back(offers.try_emplace(std::move(names), offers.size()).first->second);
  }
  log.offers.resize(offers.size());
  while (!offers.empty()) {
    auto offer = offers.extract(offers.begin());
    log.offers[offer.mapped()] = std::move(offer.key());
  }

  for (PlayerLog& player : log.players) {
    for (LoggedAction& action : player.actions) {
      action.offer = offer_numbers[action.offer];
    }
  }
  return absl::OkStatus();
}

}  // namespace playvane
