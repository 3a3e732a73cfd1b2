#include "server/ops/shift_styles.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

namespace playvane {
namespace {

std::optional<uint32_t> StyleAtEnd(const Edition& edition, const v1::Shift& shift,
                                   double (v1::ShareChange::*share)() const,
                                   const std::string& favorite_name) {
  const Rules& rules = edition.rules();
  const auto slot_of = [&](const std::string& type) {
    const int slot = edition.Slot(edition.TypeSymbol(type));
    return slot != kNeutral && (rules.active >> slot & 1) != 0 ? slot : kNeutral;
  };
  std::vector<double> shares(rules.slots);
  TypeSet unlisted = rules.active;
  double rest = 1;
  const auto add = [&](int slot, double part) {
    rest -= part;
    if (slot == kNeutral) return;
    shares[slot] += part;
    unlisted &= ~(TypeSet{1} << slot);
  };
  for (const v1::ShareChange& change : shift.changes())
    add(slot_of(change.type()), (change.*share)());
  const int favorite = slot_of(favorite_name);
  if (unlisted == rules.active) {
    if (favorite == kNeutral) return std::nullopt;
    add(favorite, rules.profile->favorite_share);
  }
  // A record lists only the types that moved most.
  for (const int slot : Each(unlisted))
    shares[slot] = std::max(rest, 0.0) / std::popcount(unlisted);
  // The shares are those at the alarm, and the recovery may have found another favourite.
  if (favorite != kNeutral) std::swap(shares[favorite], *std::ranges::max_element(shares));
  return NearestStyle(*rules.profile, rules.active, shares);
}

}  // namespace

void SetStyles(const Edition& edition, v1::Shift& shift) {
  if (shift.kind() != v1::SHIFT_KIND_SHIFT || shift.outcome() != v1::OUTCOME_CONFIRMED ||
      !edition.profile().has_tastes())
    return;
  if (const auto style = StyleAtEnd(edition, shift, &v1::ShareChange::before, shift.from_type()))
    shift.set_from_style(*style);
  if (const auto style = StyleAtEnd(edition, shift, &v1::ShareChange::after, shift.to_type()))
    shift.set_to_style(*style);
}

}  // namespace playvane
