import { usePoll } from "../api";
import { CountChart } from "../charts/bars";
import { FlowMap } from "../charts/flows";
import { amount, count, playTime, plural, rollout, time } from "../format";
import type { Summary, Totals } from "../messages";
import { href } from "../route";
import { ExperimentVerdict } from "../views/experiment";
import { LabelFilter } from "../views/filters";
import { Card, Heading, Loaded, Stats, Table, type Stat } from "../views/layout";
import { ProbingCard, SurgeBanner } from "../views/probing";
import { SharedIdsBanner } from "../views/shared_ids";
import { ShiftTable } from "../views/tables";
import type { PageProps } from "./props";

const NOT_BY_LABEL = "Favourites are not counted by label. Set the label to Any to see them.";

function Headlines({ totals, labelled }: { totals: Totals; labelled: boolean }) {
  return (
    <Stats
      items={[
        labelled
          ? ["Sessions", count(totals.sessions), "with this label"]
          : [
              "Live sessions",
              count(totals.liveSessions),
              `of ${plural(totals.sessions, "session")}`,
            ],
        ["Players", count(totals.players), plural(totals.actions, "action")],
        ["Shifted players", count(totals.shiftedPlayers), "with a confirmed shift"],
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

function MetricTotals({ summary: { totals, metricTotals } }: { summary: Summary }) {
  return (
    <Card title="Play time and metrics" note="Totals for all time.">
      <Stats
        items={[
          ["Play time", playTime(totals.playSeconds)],
          ...metricTotals.map(
            ({ name, sum, events }): Stat => [name, amount(sum), plural(events, "event")],
          ),
        ]}
      />
    </Card>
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

function FullNamesBanner({ groups }: { groups: Summary["fullNameGroups"] }) {
  if (groups.length === 0) return null;
  return (
    <p class="warning" role="alert">
      <strong>The game has sent too many names</strong> like{" "}
      {groups.map(({ kind, example }) => `the ${kind} “${example}”`).join(", ")}. Further ones like
      them are stored, but not counted, and no filter finds them.
    </p>
  );
}

export function OverviewPage({ game, definition, params: { label } }: PageProps) {
  const polled = usePoll("OpsService/GetSummary", { game, label });
  const recent = usePoll("OpsService/ListShifts", { game, label, pageSize: 6, newestFirst: true });
  return (
    <>
      <div class="title-row">
        <Heading title="Overview">{rollout(definition.game.rollout)}</Heading>
        <div class="filters">
          <LabelFilter labels={polled.data?.labels} />
        </div>
      </div>
      <Loaded from={polled}>
        {(summary) => (
          <>
            <SurgeBanner probing={summary.probing} />
            <FullNamesBanner groups={summary.fullNameGroups} />
            <SharedIdsBanner ids={summary.sharedIds} />
            <Headlines totals={summary.totals} labelled={!!label} />
            <Card
              title="Experiment"
              note={<a href={href("experiments", { game, label })}>See the results</a>}
            >
              <ExperimentVerdict summary={summary} />
            </Card>
            <div class="columns charts">
              <Card title="Shift flows" note="Confirmed shifts, by old and new favourite.">
                <FlowMap flows={summary.flows} />
              </Card>
              <Card title="Where shifts happen" note="The locations with the most alarms.">
                <CountChart counts={summary.shiftLocations} empty="No alarm has been raised yet." />
              </Card>
              <Card title="Favourites" note="Players, by what they like most now.">
                <CountChart
                  counts={summary.favorites}
                  ofTypes
                  empty={label ? NOT_BY_LABEL : "Nobody has played yet."}
                />
              </Card>
            </div>
            <ProbingCard probing={summary.probing} />
            <Card
              title="Recent shifts"
              note={<a href={href("shifts", { game, label })}>See all shifts</a>}
            >
              <Loaded from={recent}>
                {({ shifts }) => (
                  <ShiftTable shifts={shifts} empty="Shifts appear here as they are detected." />
                )}
              </Loaded>
            </Card>
            <MetricTotals summary={summary} />
            <InputProblems summary={summary} />
          </>
        )}
      </Loaded>
    </>
  );
}
