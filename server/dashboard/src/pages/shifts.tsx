import { usePoll } from "../api";
import { Choice, LabelFilter, PlayerFilter, TestPlayerSwitch } from "../views/filters";
import { Heading } from "../views/layout";
import { PAGE_SIZE, Paged } from "../views/paging";
import { SurgeBanner } from "../views/probing";
import { ShiftTable } from "../views/tables";
import type { PageProps } from "./props";

export function ShiftsPage({
  game,
  definition,
  params: { outcome, type, player, label, test, page },
}: PageProps) {
  const summary = usePoll("OpsService/GetSummary", { game });
  const list = usePoll("OpsService/ListShifts", {
    game,
    type,
    outcomes: outcome ? [outcome] : [],
    playerId: player,
    label,
    includeTest: !!test,
    includeUnmet: true,
    newestFirst: true,
    pageSize: PAGE_SIZE,
    pageToken: page,
  });
  const empty =
    outcome || type || player || label
      ? "No shift matches these filters."
      : "Shifts appear here as they are detected.";
  return (
    <>
      <Heading title="Shifts">Each alarm or unmet taste and how it ended, newest first.</Heading>
      <SurgeBanner probing={summary.data?.probing} />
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
          <LabelFilter labels={summary.data?.labels} />
          <PlayerFilter />
          <TestPlayerSwitch />
        </div>
        <Paged from={list}>
          {({ shifts }) => (
            <ShiftTable shifts={shifts} empty={empty} markTests={!!(test || player)} />
          )}
        </Paged>
      </div>
    </>
  );
}
