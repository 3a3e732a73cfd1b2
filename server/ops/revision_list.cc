// The history of a game's definitions and profiles.
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/engine/registry/revisions.h"
#include "server/games/changes.h"
#include "server/ops/game_view.h"
#include "server/ops/messages.h"
#include "server/ops/queries.h"
#include "server/ops/tokens.h"

namespace playvane {
namespace {

constexpr int kChangesPerRevision = 100;
// A page ends early once it has read, or holds, this much.
constexpr size_t kRevisionBytesRead = size_t{16} << 20;
constexpr size_t kRevisionBytesSent = size_t{1} << 20;

// `before` is empty for a game's first edition.
v1::Revision DescribeRevision(uint32_t number, const EditionSource& before,
                              const EditionSource& edition, int most_changes) {
  v1::Revision entry;
  entry.set_edition(number);
  entry.set_revision(edition.record.revision());
  entry.set_profile_version(edition.profile.version());
  if (edition.record.time_ms() != 0) *entry.mutable_time() = ToTimestamp(edition.record.time_ms());
  if (before.record.revision() == 0) return entry;
  const v1::Game& game = edition.record.game();
  // Most editions come from fits, and have no definition to compare.
  ChangesBetween(before.record.revision() == entry.revision() ? game : before.record.game(),
                 before.profile.version(), game, entry.profile_version(), most_changes)
      .MoveTo(entry);
  return entry;
}

// The edition before `number`, with its definition if that differs from `edition`'s.
absl::StatusOr<EditionSource> EditionBefore(const GameView& view, const Revisions& revisions,
                                            uint32_t number, const EditionSource& edition) {
  if (number == 1) return EditionSource();
  PV_ASSIGN(EditionSource before, revisions.Numbered(number - 1));
  if (before.record.revision() != edition.record.revision())
    PV_TRY(before.AddDefinition(view.store, view.game.number()));
  return before;
}

absl::StatusOr<v1::ListRevisionsResponse> OneRevision(const GameView& view,
                                                      const Revisions& revisions, uint32_t number) {
  if (number > revisions.count()) {
    return absl::NotFoundError(
        absl::StrCat("the game has no edition ", number, ": its latest is ", revisions.count()));
  }
  PV_ASSIGN(const EditionSource edition, revisions.Numbered(number));
  PV_ASSIGN(const EditionSource before, EditionBefore(view, revisions, number, edition));
  v1::ListRevisionsResponse response;
  *response.add_revisions() =
      DescribeRevision(number, before, edition, std::numeric_limits<int>::max());
  return response;
}

}  // namespace

absl::StatusOr<v1::ListRevisionsResponse> Queries::ListRevisions(
    const v1::ListRevisionsRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  const Revisions revisions(store_, view.game);
  if (request.edition() != 0) return OneRevision(view, revisions, request.edition());
  const Tokens tokens("revisions", view.game.number());
  PV_ASSIGN(const int size, PageSize(request.page_size()));
  PV_ASSIGN(const Tokens::Numbers from, tokens.Read(request.page_token()));
  uint32_t number =
      from[0] == 0 ? revisions.count() : std::min<int64_t>(from[0], revisions.count());

  v1::ListRevisionsResponse response;
  PV_ASSIGN(EditionSource edition, revisions.Numbered(number));
  size_t read = 0;
  size_t sent = 0;
  for (; number > 0 && response.revisions_size() < size && read < kRevisionBytesRead &&
         sent < kRevisionBytesSent;
       --number) {
    if (request.definitions_only()) {
      PV_ASSIGN(const uint32_t first, revisions.FirstLike(number, edition.record));
      if (first != std::exchange(number, first)) {
        PV_ASSIGN(edition, revisions.Numbered(number));
      }
    }
    PV_ASSIGN(EditionSource before, EditionBefore(view, revisions, number, edition));
    read += before.record.ByteSizeLong() + before.profile.ByteSizeLong();
    // The edition that brings a game of format 1 under today's rules changes neither.
    if (before.record.revision() != edition.record.revision() ||
        before.profile.version() != edition.profile.version()) {
      sent += (*response.add_revisions() =
                   DescribeRevision(number, before, edition, kChangesPerRevision))
                  .ByteSizeLong();
    }
    edition = std::move(before);
  }
  if (number > 0) response.set_next_page_token(tokens.Make({number}));
  return response;
}

}  // namespace playvane
