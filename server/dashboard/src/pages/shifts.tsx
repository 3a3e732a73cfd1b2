import { usePoll } from "../api";
import { Choice, PAGE_SIZE, Pager, PlayerFilter } from "../views/filters";
import { Heading, Loaded } from "../views/layout";
import { ShiftTable } from "../views/tables";
import type { PageProps } from "./props";

export function ShiftsPage({
  game,
  definition,
  params: { outcome, type, player, page },
}: PageProps) {
  const list = usePoll("OpsService/ListShifts", {
    game,
    type,
    outcomes: outcome ? [outcome] : [],
    playerId: player,
    includeUnmet: true,
    newestFirst: true,
    pageSize: PAGE_SIZE,
    pageToken: page,
  });
  const empty =
    outcome || type || player
      ? "No shift matches these filters."
      : "Shifts appear here as they are detected.";
  return (
    <>
      <Heading title="Shifts">Each alarm or unmet taste and how it ended, newest first.</Heading>
      <div class="card">
        <div class="filters">
          <Choice
            name="outcome"
            values={[
              "OUTCOME_UNSPECIFIED",
              "OUTCOME_CONFIRMED",
              "OUTCOME_DISMISSED",
              "OUTCOME_UNRESOLVED",
            ]}
          />
          <Choice name="type" values={definition.game.actionTypes} text={String} />
          <PlayerFilter />
        </div>
        <Loaded from={list}>
          {({ shifts, nextPageToken }) => (
            <>
              <ShiftTable shifts={shifts} empty={empty} />
              <Pager next={nextPageToken} />
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}
