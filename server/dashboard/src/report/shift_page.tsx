// One alarm: its story, its chart and its counts, and then the rest of that player's log.
import { useMemo, useState } from "preact/hooks";
import type { Range } from "../charts/action_axis";
import { TimelineChart } from "../charts/timeline";
import type { Moment } from "../charts/timeline_marks";
import { fromFirstAction, type Drawn, type DrawnPoint } from "../charts/timeline_series";
import { count, sum, time } from "../format";
import { href, type Params } from "../route";
import { Badge } from "../views/labels";
import { Card, Empty, Heading } from "../views/layout";
import { CountedShares, EstimatedShares, tell } from "../views/shift_story";
import { FindingTable } from "./findings";
import { Link } from "./links";
import type { Chart, Finding, PlayerCharts, Report } from "./messages";

const PHASES = [
  "PHASE_UNSPECIFIED",
  "PHASE_LEARNING",
  "PHASE_WATCHING",
  "PHASE_RECOVERING",
] as const;

function drawn(chart: Chart, { threshold, whole }: PlayerCharts): Drawn {
  // A phase is shaded from its point on. That is the start of a long step, but an alarm ends its own.
  const ahead = chart === whole ? 1 : 0;
  let last = chart.firstIndex - 1;
  const points = chart.actions.map((actions, step): DrawnPoint => {
    const counts = chart.series.map((series) => [series.type, series.actions[step]!] as const);
    return {
      actionIndex: String((last += actions)),
      // No type has an empty name, so that stands for those which are not drawn.
      mix: Object.fromEntries([...counts, ["", actions - sum(counts.map(([, each]) => each))]]),
      preferences: Object.fromEntries(
        chart.series.map(({ type, preferences }) => [type, (preferences[step] ?? 0) / 100]),
      ),
      evidence: chart.evidence[step]! / 10,
      threshold,
      phase: PHASES[chart.phases[step + ahead] ?? chart.phases[step]!]!,
      location: "",
    };
  });
  return fromFirstAction({ points, placements: [] });
}

function LogChart({
  chart,
  of,
  alarm,
  description,
}: {
  chart: Chart;
  of: PlayerCharts;
  alarm: Finding;
  description: string;
}) {
  const [timeline, types] = useMemo(
    () => [drawn(chart, of), chart.series.map(({ type }) => type)] as const,
    [chart, of],
  );
  const [zoom, setZoom] = useState<Range>();
  const moments: Moment[] = [
    { action: alarm.onsetIndex, row: "onset", text: "Onset" },
    { action: alarm.actionIndex, row: "record", text: "Alarm" },
  ];
  return (
    <TimelineChart
      timeline={timeline}
      moments={moments}
      types={types}
      description={description}
      zoom={zoom}
      onZoom={setZoom}
      counted
    />
  );
}

function Shift({ alarm, charts }: { alarm: Finding; charts: PlayerCharts }) {
  const story = tell(alarm);
  return (
    <>
      <section class="card" aria-label="Story">
        <p class="lead">{story}</p>
        <LogChart
          chart={charts.alarms[alarm.actionIndex]!}
          of={charts}
          alarm={alarm}
          description={story}
        />
        <p class="note">
          <b>Counted mix</b> is what the player did; any gap above it is types that are not drawn.{" "}
          <b>Evidence</b> of a shift raises an alarm when it reaches the threshold, and the{" "}
          <b>onset</b> is where the change probably began. <b>Estimated taste</b> is what Playvane
          thinks the player likes. While <b>recovering</b>, it checks an alarm against the next
          actions.
        </p>
      </section>
      <div class="columns">
        <Card title="Counted from the log" note="Each type's share of the player's actions.">
          <CountedShares counted={alarm.counted} />
        </Card>
        <Card
          title="Estimated by the model"
          note="The player's taste, judged from other players and from what was on offer too."
        >
          <EstimatedShares changes={alarm.changes} />
        </Card>
      </div>
      {charts.whole && (
        <Card title="The player's whole log" note="With this alarm marked.">
          <LogChart
            chart={charts.whole}
            of={charts}
            alarm={alarm}
            description={`All actions of ${alarm.playerId}`}
          />
        </Card>
      )}
    </>
  );
}

export function ShiftPage({ report, params }: { report: Report; params: Params }) {
  const { shifts, comparison } = report.analysis;
  const gained = !!params.gained;
  const theirs = ({ playerId }: { playerId: string }) => playerId === params.player;
  const asked = ({ actionIndex }: Finding) => actionIndex === Number(params.action);
  const alarms = (gained ? (comparison?.gained ?? []) : shifts).filter(theirs);
  // The cut may have taken a lost alarm from the main list.
  const alarm = [...alarms, ...(comparison?.lost.filter(theirs) ?? [])].find(asked);
  const charts = (gained ? report.gainedCharts : report.charts).find(theirs);
  const others = alarms.filter((each) => !asked(each));
  const back = (
    <nav>
      <Link to={href("")}>← Back to the report</Link>
    </nav>
  );
  if (!alarm || !charts?.alarms[alarm.actionIndex])
    return (
      <>
        {back}
        <Empty>This report has no such alarm.</Empty>
      </>
    );
  return (
    <>
      {back}
      <Heading title={`${alarm.playerId} at action ${count(alarm.actionIndex)}`}>
        <Badge value={alarm.outcome} />{" "}
        {[
          gained && `Only with ${comparison?.file}`,
          alarm.time && `${time(alarm.time, "UTC")} UTC`,
          alarm.sessionId && `Session ${alarm.sessionId}`,
          alarm.row,
        ]
          .filter(Boolean)
          .join(" · ")}
      </Heading>
      <Shift key={location.hash} alarm={alarm} charts={charts} />
      {others.length > 0 && (
        <Card title="The player's other listed alarms">
          <FindingTable
            key={location.hash}
            findings={others}
            total={others.length}
            gained={gained}
            empty=""
          />
        </Card>
      )}
    </>
  );
}
