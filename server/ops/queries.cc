#include "server/ops/queries.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/engine/engine.h"
#include "server/engine/limits.h"
#include "server/engine/memory.h"
#include "server/ops/messages.h"
#include "storage/try.h"

namespace playvane {
namespace {

constexpr int kDefaultPageSize = 100;

// A token names its list, so that one from another list or game is refused rather than misread.
template <typename Request>
std::string TokenPrefix(const Page& page) {
  return absl::StrCat(StableHash(Request::descriptor()->name()) % 10'000, ".", page.game, ".");
}

template <typename Request>
std::string MakeToken(const Page& page, uint64_t cursor) {
  return absl::WebSafeBase64Escape(absl::StrCat(TokenPrefix<Request>(page), cursor));
}

template <typename Request>
absl::StatusOr<Page> ReadPage(const Game& game, const Request& request) {
  if (request.page_size() < 0) return absl::InvalidArgumentError("pageSize is negative");
  Page page{.game = game.number(),
            .size = request.page_size() == 0 ? kDefaultPageSize
                                             : std::min(request.page_size(), limits::kPageSize)};
  if (request.page_token().empty()) return page;
  std::string token;
  if (absl::WebSafeBase64Unescape(request.page_token(), &token)) {
    absl::string_view cursor = token;
    if (absl::ConsumePrefix(&cursor, TokenPrefix<Request>(page)) &&
        absl::SimpleAtoi(cursor, &page.after) && page.after <= limits::kSeq) {
      return page;
    }
  }
  return absl::InvalidArgumentError("pageToken did not come from this list");
}

// Fills `items` with a page of `list`, and returns the token of the next page.
template <typename Request, typename List, typename Items>
absl::StatusOr<std::string> FillPage(Engine& engine, const Request& request, List list,
                                     Items& items) {
  PV_ASSIGN(const std::shared_ptr<Memory> memory, engine.memory());
  PV_ASSIGN(const Game* game, memory->catalog.Find(request.game()));
  PV_ASSIGN(const Page page, ReadPage(*game, request));
  // One more row shows whether this page is the last.
  PV_ASSIGN(const auto rows, list(Page{page.game, page.after, page.size + 1}));
  for (const auto& row : rows) {
    if (items.size() == page.size) return MakeToken<Request>(page, rows[page.size - 1].cursor);
    *items.Add() = ToMessage(row);
  }
  return "";
}

}  // namespace

absl::StatusOr<v1::ListSessionsResponse> Queries::ListSessions(
    const v1::ListSessionsRequest& request) {
  v1::ListSessionsResponse response;
  const auto list = [&](const Page& page) {
    const absl::Duration lag = absl::Ceil(engine_.Freshen(), absl::Milliseconds(1));
    response.set_max_lag_ms(absl::ToInt64Milliseconds(lag));
    return store_.ListSessions(page);
  };
  PV_ASSIGN(*response.mutable_next_page_token(),
            FillPage(engine_, request, list, *response.mutable_sessions()));
  return response;
}

absl::StatusOr<v1::ListShiftsResponse> Queries::ListShifts(const v1::ListShiftsRequest& request) {
  v1::ListShiftsResponse response;
  const auto list = [&](const Page& page) {
    return store_.ListShifts(page, request.include_unmet());
  };
  PV_ASSIGN(*response.mutable_next_page_token(),
            FillPage(engine_, request, list, *response.mutable_shifts()));
  return response;
}

absl::StatusOr<v1::GetSessionResponse> Queries::GetSession(const v1::GetSessionRequest& request) {
  PV_ASSIGN(const std::shared_ptr<Memory> memory, engine_.memory());
  PV_ASSIGN(Game * game, memory->catalog.Find(request.game()));
  PV_TRY(CheckName("playerId", request.player_id()));
  PV_TRY(CheckName("sessionId", request.session_id()));
  PV_ASSIGN(const Page page, ReadPage(*game, request));

  const PlayerKey key = game->hasher().Player(request.player_id());
  Partition& partition = memory->PartitionOf(key);
  Partition::Ownership ownership = partition.Lock();
  PV_ASSIGN(const Partition::Found found,
            partition.Find(ownership, store_, key, game->hasher().Session(request.session_id())));
  if (found.session == nullptr) return absl::NotFoundError("no event of this session has arrived");
  const SessionRow row = found.player->Summary(*found.session);
  History history{row.id};
  found.session->recent.Copy(row.id, history.recent);
  ownership.unlock();

  v1::GetSessionResponse response;
  *response.mutable_session() =
      ToMessage(Listed<SessionRow>{0, request.player_id(), request.session_id(), row});
  // A lost range is one entry however long it is, so a page may take more than one read.
  uint64_t next = page.after + 1;
  for (uint64_t first = 0;
       next != first && next < row.next_seq && response.events_size() < page.size;) {
    first = next;
    const uint64_t end = std::min(row.next_seq, first + page.size - response.events_size());
    PV_TRY(history.Read(store_, first, end, [&](uint64_t seq, const Event& event, const Stamp& at) {
      if (event.kind == Event::Kind::kExpiry) return;
      *response.add_events() = ToMessage(seq, event, at, game->vocabulary());
      next = seq + event.span();
    }));
  }
  if (next < row.next_seq) {
    response.set_next_page_token(MakeToken<v1::GetSessionRequest>(page, next - 1));
  }
  return response;
}

}  // namespace playvane
