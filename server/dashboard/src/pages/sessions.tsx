import { usePoll } from "../api";
import { Choice, PAGE_SIZE, Pager, PHASES, PlayerFilter } from "../views/filters";
import { Heading, Loaded } from "../views/layout";
import { SessionTable } from "../views/tables";
import type { PageProps } from "./props";

export function SessionsPage({ game, params: { status, phase, player, page } }: PageProps) {
  const list = usePoll("OpsService/ListSessions", {
    game,
    status,
    phase,
    playerId: player,
    pageSize: PAGE_SIZE,
    pageToken: page,
  });
  const empty =
    status || phase || player
      ? "No session matches these filters."
      : "Sessions appear here once the game sends events.";
  return (
    <>
      <Heading title="Sessions">Newest first. Open one to see its timeline.</Heading>
      <div class="card">
        <div class="filters">
          <Choice
            name="status"
            values={["SESSION_STATUS_LIVE", "SESSION_STATUS_ENDED", "SESSION_STATUS_EXPIRED"]}
          />
          <Choice name="phase" values={PHASES} />
          <PlayerFilter />
        </div>
        <Loaded from={list}>
          {({ sessions, nextPageToken }) => (
            <>
              <SessionTable sessions={sessions} empty={empty} />
              <Pager next={nextPageToken} />
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}
