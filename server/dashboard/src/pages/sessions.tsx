import { usePoll } from "../api";
import { Choice, LabelFilter, PHASES, PlayerFilter, TestPlayerSwitch } from "../views/filters";
import { Heading } from "../views/layout";
import { PAGE_SIZE, Paged } from "../views/paging";
import { SessionTable } from "../views/tables";
import type { PageProps } from "./props";

export function SessionsPage({
  game,
  params: { status, phase, player, label, test, page },
}: PageProps) {
  const summary = usePoll("OpsService/GetSummary", { game });
  const list = usePoll("OpsService/ListSessions", {
    game,
    status,
    phase,
    playerId: player,
    label,
    includeTest: !!test,
    pageSize: PAGE_SIZE,
    pageToken: page,
  });
  const empty =
    status || phase || player || label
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
          <LabelFilter labels={summary.data?.labels} />
          <PlayerFilter />
          <TestPlayerSwitch />
        </div>
        <Paged from={list}>
          {({ sessions }) => (
            <SessionTable sessions={sessions} empty={empty} markTests={!!(test || player)} />
          )}
        </Paged>
      </div>
    </>
  );
}
