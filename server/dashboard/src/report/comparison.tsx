// What a second game definition would have changed.
import { count, plural } from "../format";
import { Card } from "../views/layout";
import { FindingTable } from "./findings";
import type { Comparison, Report } from "./messages";

function timing({ shared, medianDelay }: Comparison): string {
  if (!shared) return "They find no shift in common.";
  const when = medianDelay
    ? `${plural(Math.abs(medianDelay), "action")} ${medianDelay > 0 ? "later" : "sooner"}`
    : "at the same action";
  return `Both find ${plural(shared, "shift")}, and the second typically notices ${when}.`;
}

interface Props {
  report: Report;
  comparison: Comparison;
}

export function ComparisonSummary({ report, comparison }: Props) {
  return (
    <Card title="Comparison" note={`The same logs under a second definition, ${comparison.file}.`}>
      <p class="lead">
        The second definition raises {plural(comparison.alarms, "alarm")}, and the first{" "}
        {count(report.alarms)}. It adds {count(report.gained)} ({count(comparison.confirmedGained)}{" "}
        confirmed) and drops {count(report.lost)} ({count(comparison.confirmedLost)} confirmed).{" "}
        {timing(comparison)} The final favourite differs for{" "}
        {plural(comparison.changedFavorites, "player")}.
      </p>
    </Card>
  );
}

export function Differences({ report, comparison }: Props) {
  return (
    <>
      <Card
        title="Alarms gained"
        note={`${count(report.gained)} that only the second definition raises.`}
      >
        <FindingTable
          findings={comparison.gained}
          total={report.gained}
          gained
          empty="The second definition adds no alarm."
        />
      </Card>
      <Card
        title="Alarms lost"
        note={`${count(report.lost)} that only the first definition raises.`}
      >
        <FindingTable
          findings={comparison.lost}
          total={report.lost}
          empty="The second definition loses no alarm."
        />
      </Card>
    </>
  );
}
