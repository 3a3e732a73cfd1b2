#include "server/engine/registry/revisions.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/try.h"

namespace playvane {

absl::StatusOr<EditionSource> Revisions::Numbered(uint32_t number) const {
  if (number == count()) return EditionSource{latest_->record(), latest_->profile()};
  PV_ASSIGN(const std::optional<EditionRow> row, store_.FindEdition(game_, number));
  if (!row) return absl::UnavailableError("the game's definition is changing: ask again");
  return EditionSource::Parse(*row);
}

absl::StatusOr<uint32_t> Revisions::FirstLike(uint32_t number,
                                              const stored::v1::Edition& record) const {
  uint32_t high = record.defined_in() != 0 ? record.defined_in() : number;
  // The first probe settles it, unless an earlier release stored the definition with every fit.
  for (uint32_t low = 0, probe = high - 1; probe > low; probe = low + (high - low) / 2) {
    PV_ASSIGN(const EditionSource edition, Numbered(probe));
    (edition.record.revision() == record.revision() ? high : low) = probe;
  }
  return high;
}

absl::StatusOr<EditionSource> Revisions::WithRevision(uint32_t revision) const {
  return LastWith("revision", revision,
                  [](const EditionSource& edition) { return edition.record.revision(); });
}

absl::StatusOr<EditionSource> Revisions::WithProfile(uint32_t version) const {
  return LastWith("profile", version,
                  [](const EditionSource& edition) { return edition.profile.version(); });
}

// Neither count ever falls from one edition to the next, so bisection finds it.
absl::StatusOr<EditionSource> Revisions::LastWith(
    const char* what, uint32_t wanted, uint32_t (*count_of)(const EditionSource&)) const {
  PV_ASSIGN(EditionSource last, Numbered(count()));
  const uint32_t newest = count_of(last);
  for (uint32_t low = 0, high = count(); wanted < newest && high - low > 1;) {
    const uint32_t middle = low + (high - low) / 2;
    PV_ASSIGN(EditionSource edition, Numbered(middle));
    if (count_of(edition) > wanted) {
      high = middle;
    } else {
      low = middle;
      last = std::move(edition);
    }
  }
  if (count_of(last) == wanted) {
    PV_TRY(last.AddDefinition(store_, game_));
    return last;
  }
  return absl::NotFoundError(
      absl::StrCat("the game has no ", what, " ", wanted,
                   newest == 0 ? "" : absl::StrCat(": its latest is ", newest)));
}

}  // namespace playvane
