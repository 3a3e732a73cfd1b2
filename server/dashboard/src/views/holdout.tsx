// Compares the players who get distractions with those who never do.
import { count, label } from "../format";
import type { Interval, Summary } from "../messages";
import { Empty, Table } from "./layout";

function Estimate({ of, scale = 1, unit = "" }: { of?: Interval; scale?: number; unit?: string }) {
  if (!of) return <span class="note">too few players</span>;
  const text = (value: number) => (scale * value).toFixed(1);
  return (
    <>
      <strong>
        {text(of.value)}
        {unit}
      </strong>{" "}
      <span class="note">
        ({text(of.low)} to {text(of.high)})
      </span>
    </>
  );
}

function verdict(difference?: Interval): string {
  if (!difference) return "not comparable yet";
  if (difference.low > 0) return "higher with distractions";
  return difference.high < 0 ? "lower with distractions" : "no clear difference";
}

export function Holdout({ summary }: { summary: Summary }) {
  const hasPlayers = (name: string) =>
    summary.groups.some(({ group, players }) => group === name && Number(players) > 0);
  if (!hasPlayers("GROUP_HOLDOUT") && !hasPlayers("GROUP_EXPOSED")) {
    return (
      <Empty>
        Nobody has played in a holdout yet. Set <code>rollout.holdout</code> in the game's
        definition to measure what distractions change.
      </Empty>
    );
  }
  const { actionsPerSessionDifference: actions, returnRateDifference: returns } = summary;
  const rows = [
    ...summary.groups.map((result) => ({
      ...result,
      name: label(result.group),
      players: count(result.players),
      unit: "%",
    })),
    {
      name: "Difference",
      players: "",
      actionsPerSession: actions,
      returnRate: returns,
      unit: " points",
    },
  ];
  return (
    <>
      <Table
        rows={rows}
        empty=""
        columns={[
          ["Group", (row) => row.name],
          ["Players", (row) => row.players, "number"],
          ["Actions per session", (row) => <Estimate of={row.actionsPerSession} />, "number"],
          [
            "Return rate",
            (row) => <Estimate of={row.returnRate} scale={100} unit={row.unit} />,
            "number",
          ],
        ]}
      />
      <p>
        Actions per session: {verdict(actions)}. Return rate: {verdict(returns)}.
      </p>
      {hasPlayers("GROUP_EXPOSED") && (
        <p class="note">
          Exposed players are in the holdout, but saw a distraction all the same, such as a friend's
          in a party. They are counted apart: the difference is treatment less holdout, without
          them.
        </p>
      )}
    </>
  );
}
