import { usePoll } from "../api";
import { CountChart } from "../charts/bars";
import { FlowMap } from "../charts/flows";
import { count, plural, rollout, time } from "../format";
import type { Summary, Totals } from "../messages";
import { href } from "../route";
import { Holdout } from "../views/holdout";
import { Card, Heading, Loaded, Stats, Table } from "../views/layout";
import { ShiftTable } from "../views/tables";
import type { PageProps } from "./props";

function Headlines({ totals }: { totals: Totals }) {
  return (
    <Stats
      items={[
        ["Live sessions", count(totals.liveSessions), `of ${plural(totals.sessions, "session")}`],
        ["Players", count(totals.players), plural(totals.actions, "action")],
        ["Confirmed shifts", count(totals.confirmed), `of ${plural(totals.alarms, "alarm")}`],
        ["Dismissed alarms", count(totals.dismissed), `and ${count(totals.unresolved)} unresolved`],
        [
          "Recovering now",
          count(totals.recovering),
          `${plural(totals.unmet, "unmet taste")} so far`,
        ],
      ]}
    />
  );
}

function InputProblems({ summary }: { summary: Summary }) {
  return (
    <div class="columns problems">
      <Card title="Unmapped types" note="Sent by the game but not defined, so counted as neutral.">
        <Table
          rows={summary.unmappedTypes}
          empty="Every action's type is defined."
          columns={[
            ["Type", (type) => type.name],
            ["Actions", (type) => count(type.count), "number"],
          ]}
        />
      </Card>
      <Card title="Recent rejections" note="Events that were refused since the server started.">
        <Table
          rows={summary.recentRejections}
          empty="No event has been rejected."
          columns={[
            ["Reason", (event) => event.reason],
            ["Player", (event) => event.playerId],
            ["Session", (event) => event.sessionId],
            ["Event", (event) => (event.seq === "0" ? "all" : event.seq), "number"],
            ["Time", (event) => time(event.time), "number"],
          ]}
        />
      </Card>
    </div>
  );
}

export function OverviewPage({ game, definition }: PageProps) {
  const polled = usePoll("OpsService/GetSummary", { game });
  const recent = usePoll("OpsService/ListShifts", { game, pageSize: 6, newestFirst: true });
  return (
    <>
      <Heading title="Overview">{rollout(definition.game.rollout)}</Heading>
      <Loaded from={polled}>
        {(summary) => (
          <>
            <Headlines totals={summary.totals} />
            <div class="columns charts">
              <Card title="Shift flows" note="Confirmed shifts, by old and new favourite.">
                <FlowMap flows={summary.flows} />
              </Card>
              <Card title="Where shifts happen" note="The locations with the most alarms.">
                <CountChart counts={summary.shiftLocations} empty="No alarm has been raised yet." />
              </Card>
              <Card title="Favourites" note="Players, by what they like most now.">
                <CountChart counts={summary.favorites} ofTypes empty="Nobody has played yet." />
              </Card>
            </div>
            <Card
              title="Recent shifts"
              note={<a href={href("shifts", { game })}>See all shifts</a>}
            >
              <Loaded from={recent}>
                {({ shifts }) => (
                  <ShiftTable shifts={shifts} empty="Shifts appear here as they are detected." />
                )}
              </Loaded>
            </Card>
            <Card title="Holdout comparison" note="With 95% confidence intervals, by player.">
              <Holdout summary={summary} />
            </Card>
            <InputProblems summary={summary} />
          </>
        )}
      </Loaded>
    </>
  );
}
