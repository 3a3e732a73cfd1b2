// One session's stored events.

#include "base/try.h"
#include "server/ops/game_view.h"
#include "server/ops/messages.h"
#include "server/ops/queries.h"
#include "server/ops/stored_events.h"
#include "server/ops/tokens.h"

namespace playvane {

absl::StatusOr<v1::GetSessionResponse> Queries::GetSession(const v1::GetSessionRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  const Tokens tokens("events", view.game.number());
  PV_ASSIGN(const int size, PageSize(request.page_size()));
  PV_ASSIGN(const Tokens::Numbers after, tokens.Read(request.page_token()));
  PV_ASSIGN(const PlayerSnapshot player,
            view.ReadSession(request.player_id(), request.session_id()));
  const auto& [row, history] = player.sessions.front();

  v1::GetSessionResponse response;
  *response.mutable_session() =
      view.Describe(Listed<SessionRow>{{}, request.player_id(), request.session_id(), row});
  PV_ASSIGN(const uint64_t next, ReadEvents(store_, history, after[0] + 1, row.next_seq, size,
                                            view.game.vocabulary(), response));
  if (next < row.next_seq)
    response.set_next_page_token(tokens.Make({static_cast<int64_t>(next - 1)}));
  return response;
}

}  // namespace playvane
