// The parts that the pages of distractions and of content share.
import { usePoll } from "../api";
import { count, countedPercent, plural, sum, tenthsOfPercent } from "../format";
import type { Day } from "../messages";
import type { Params } from "../route";
import { isChartable } from "../slices";
import { Badge } from "./labels";
import type { Field } from "./tables";

/** A distraction, or an item of content. */
export interface Offered {
  id: string;
  disabled: boolean;
  offered: number;
  taken: number;
  /** Whether the server flags it as taken by hardly anyone, or by nearly everyone. */
  flag?: "low" | "high";
}

/** Where each day has the counts of all distractions, or of all content. */
export interface Offer {
  offered: (day: Day) => number;
  taken: (day: Day) => number;
}
export const DISTRACTIONS: Offer = {
  offered: (day) => Number(day.placed),
  taken: (day) => Number(day.taken),
};
export const CONTENT: Offer = {
  offered: (day) => Number(day.contentShown),
  taken: (day) => Number(day.contentTaken),
};

/** The summary of the page's span and label, with its days if the overview could chart them. */
export const useTakes = (game: string, { since, until, label }: Params) =>
  usePoll("OpsService/GetSummary", { game, since, until, label, byDay: isChartable(since, until) });

const rateOf = ({ offered, taken }: Offered) => (offered ? taken / offered : undefined);

/** It says "never" or "always" only where the counts beside it do. */
function flagOf({ flag, offered, taken }: Offered): string | undefined {
  if (flag === "low") return taken ? "Rarely taken" : "Never taken";
  if (flag === "high") return taken < offered ? "Nearly always taken" : "Always taken";
}

export const flaggedFirst = <T extends Offered>(rows: T[]) =>
  rows.toSorted((a, b) => Number(!a.flag) - Number(!b.flag));

export const idField = (heading: string): Field<Offered> => ({
  heading,
  value: ({ id }) => id,
  cell: ({ id, disabled }) => (
    <>
      {id} {disabled && <Badge value="DISABLED" />}
    </>
  ),
});

/** `verb` is the heading of the times that it was on offer. */
export const takeFields = (verb: string): Field<Offered>[] => [
  {
    heading: "Take rate",
    value: rateOf,
    cell: (row) =>
      row.offered ? (
        <span class="rate take-rate">
          <progress value={rateOf(row)} aria-hidden />
          {tenthsOfPercent(row.taken / row.offered)}
        </span>
      ) : (
        <span class="note">not {verb.toLowerCase()}</span>
      ),
  },
  {
    heading: "Flag",
    value: flagOf,
    hideIfEmpty: true,
    cell: (row) => (row.flag ? <span class="badge flag">{flagOf(row)}</span> : "–"),
  },
  { heading: verb, value: (row) => row.offered, align: "number" },
  { heading: "Taken", value: (row) => row.taken, align: "number" },
];

/** Days also count what has since left the game, so with them the totals are the overview's. */
export function takeTotals(rows: Offered[], offer: Offer, days: Day[]) {
  const listed = sum(rows.map((row) => row.offered));
  const gone = Math.max(0, sum(days.map(offer.offered)) - listed);
  const offered = listed + gone;
  const taken = sum(gone ? days.map(offer.taken) : rows.map((row) => row.taken));
  const disabled = rows.filter((row) => row.disabled).length;
  return {
    offered: count(offered),
    offeredNote: gone
      ? `${count(gone)} by those no longer in the game`
      : "of those in the game now",
    rate: countedPercent(taken, offered),
    takenNote: `taken ${plural(taken, "time")}`,
    disabledNote: disabled ? `${count(disabled)} disabled` : undefined,
    flagged: count(rows.filter((row) => row.flag).length),
  };
}
