// An experiment's results, with a row for each measure and metric.
import { amount, count, exactPercent, plural } from "../format";
import { rowsOf, verdictOf, waitText, type Row } from "../measures";
import type { Interval, Summary } from "../messages";
import { Badge, LegendKey } from "./labels";
import { Table } from "./layout";

/** Leaves some room beyond the end of a row's longest mark. */
const MARGIN = 1.1;

function Measure({ row }: { row: Row }) {
  return (
    <>
      <strong>{row.title}</strong>
      <div class="note">
        {[row.meaning, plural(row.players, "player")].filter(Boolean).join(" · ")}
      </div>
    </>
  );
}

/** A range around zero, over a band from -`band` to `band`. The row's other cells say the same in text. */
function Range({ of, band }: { of: Interval; band: number }) {
  const reach = MARGIN * Math.max(-of.low, of.high, band) || 1;
  const at = (value: number) => 50 + (50 * value) / reach;
  const span = (from: number, to: number) => ({ left: `${at(from)}%`, right: `${100 - at(to)}%` });
  return (
    <div class="track" data-verdict={verdictOf(of)} aria-hidden="true">
      <i class="band" style={span(-band, band)} />
      <i class="range" style={span(of.low, of.high)} />
      <i class="point" style={{ left: `${at(of.value)}%` }} />
    </div>
  );
}

/** A narrow screen has no headings, so a cell carries its own. */
function Headed({ heading, children }: { heading: string; children: string }) {
  return (
    <>
      <span class="note heading-in-cell">{heading} </span>
      {children}
    </>
  );
}

export function Comparison({ summary, effect }: { summary: Summary; effect: number }) {
  const rows = rowsOf(summary);
  const size = exactPercent(effect);
  const running = !summary.experiment?.endTime;
  const verdict = ({ difference, players }: { difference?: Interval; players: string }) => {
    if (!difference)
      return (
        <Badge
          value={players !== "0" ? "TOO_FEW_PLAYERS" : running ? "TOO_EARLY" : "ENDED_TOO_SOON"}
        />
      );
    const value = verdictOf(difference);
    return <Badge value={running && value === "NO_EFFECT_SHOWN" ? "NO_EFFECT_SHOWN_YET" : value} />;
  };
  const wait = `A ${size} effect would show`;
  return (
    <div class="comparison">
      <div class="legend">
        <LegendKey mark="point">Best guess</LegendKey>
        <LegendKey mark="range">Likely range</LegendKey>
        <LegendKey mark="band">{`Within ${size} of the holdout`}</LegendKey>
      </div>
      <Table
        rows={rows}
        empty="Nobody has played in this experiment."
        columns={[
          ["Measure", (row) => <Measure row={row} />],
          [
            "Treatment",
            (row) => <Headed heading="Treatment">{row.valueText(row.treatment)}</Headed>,
            "number",
          ],
          [
            "Holdout",
            (row) => <Headed heading="Holdout">{row.valueText(row.holdout)}</Headed>,
            "number",
          ],
          [
            "Difference",
            (row) =>
              row.difference && (
                <>
                  <strong>{row.differenceText(row.difference)}</strong>
                  <div class="note">{row.rangeText(row.difference)}</div>
                </>
              ),
            "number",
          ],
          [
            "Lower ← 0 → Higher",
            ({ difference, holdout }) =>
              difference && <Range of={difference} band={effect * Math.abs(holdout?.value ?? 0)} />,
          ],
          ["Verdict", verdict],
          [wait, (row) => row.difference && <Headed heading={`${wait}:`}>{waitText(row)}</Headed>],
        ]}
      />
      {rows.map(
        ({ withoutLargest: rest, ...row }) =>
          rest?.difference && (
            <p>
              <strong>{row.title}</strong> without the {plural(rest.players, "player")} with{" "}
              {amount(rest.least)} or more, who widen its range:{" "}
              <strong>{row.differenceText(rest.difference)}</strong> (
              {row.rangeText(rest.difference)}) {verdict(rest)}
            </p>
          ),
      )}
      <p class="note">
        The difference is treatment less holdout, allowing for how each player played before, so it
        can differ from a plain subtraction. An effect has shown once its likely range leaves out
        zero. You may look as often as you like. The last column says when a real change of {size}{" "}
        would probably show.
      </p>
    </div>
  );
}

/** The results of an experiment with no holdout. */
export function OneGroup({ summary }: { summary: Summary }) {
  return (
    <Table
      rows={rowsOf(summary)}
      empty="Nobody has played in this experiment."
      columns={[
        ["Measure", (row) => row.title],
        ["Players", (row) => count(row.players), "number"],
        ["Average", (row) => row.valueText(row.treatment), "number"],
      ]}
    />
  );
}
