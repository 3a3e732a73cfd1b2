// The parts that the pages of distractions and of content share.
import { count, countedPercent, plural, tenthsOfPercent } from "../format";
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
    cell: (row) => (row.flag ? <span class="badge flag">{flagOf(row)}</span> : "–"),
  },
  { heading: verb, value: (row) => row.offered, align: "number" },
  { heading: "Taken", value: (row) => row.taken, align: "number" },
];

export function takeTotals(rows: Offered[]) {
  const offered = rows.reduce((all, row) => all + row.offered, 0);
  const taken = rows.reduce((all, row) => all + row.taken, 0);
  const disabled = rows.filter((row) => row.disabled).length;
  return {
    offered: count(offered),
    rate: countedPercent(taken, offered),
    takenNote: `taken ${plural(taken, "time")}`,
    disabledNote: disabled ? `${count(disabled)} disabled` : undefined,
    flagged: count(rows.filter((row) => row.flag).length),
  };
}
