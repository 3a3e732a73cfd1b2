// Which play the overview counts, what it compares that with, and the figures of each.
import { usePoll, type Polled } from "./api";
import { plural } from "./format";
import type { Day, Summary } from "./messages";
import { href, type Params } from "./route";
import { addDays, daysIn, lastDays, today } from "./span";

export const DEFAULT_DAYS = 30;
/** Of a longer span the charts show the end, since a day would be too thin to see. */
const MOST_CHARTED_DAYS = 366;

/** A game's play in some days, under one label or all. It is a request, and a list's filters. */
export type Slice = { game: string; since?: string; until?: string; label?: string };

export interface Figures {
  slice: Slice;
  summary: Summary;
  /** The part of the slice that `days` covers. */
  charted: Slice & { since: string; until: string };
  days: Day[];
}

/** What a slice is compared with. */
export interface Rival {
  slice: Slice;
  /** As in "the 7 days before". */
  name: string;
  /** How many days earlier it is. */
  lag: number;
}

export function sliceOf(game: string, { since, until, label, span }: Params): Slice {
  if (since) return { game, label, since, until: until && until < today() ? until : today() };
  if (until || span === "all") return { game, label, until };
  return { game, label, ...lastDays(DEFAULT_DAYS) };
}

/** The same days under the label `versus`, or else as many days just before. */
export function rivalOf(slice: Slice, versus?: string): Rival | undefined {
  if (versus) return { slice: { ...slice, label: versus }, name: versus, lag: 0 };
  const { since = "", until = "" } = slice;
  const lag = daysIn(since, until);
  if (!(lag > 0)) return undefined;
  return {
    slice: { ...slice, since: addDays(since, -lag), until: addDays(since, -1) },
    name: lag === 1 ? "the day before" : `the ${plural(lag, "day")} before`,
    lag,
  };
}

export const dayOf = (slice: Slice, date: string): Slice => ({
  ...slice,
  since: date,
  until: date,
});

export const playersOf = (slice: Slice, more: Params = {}) =>
  href("players", { ...slice, ...more });
export const shiftsOf = (slice: Slice, more: Params = {}) =>
  href("shifts", { ...slice, kind: "shift", outcome: "confirmed", ...more });

export const isChartable = (since = "", until = today()) =>
  daysIn(since, until) <= MOST_CHARTED_DAYS;

/** Without a slice it asks for nothing. */
export function useFigures(slice?: Slice): Polled<Figures> {
  const until = slice?.until ?? today();
  const whole = isChartable(slice?.since, until);
  const since = whole ? slice!.since! : addDays(until, 1 - MOST_CHARTED_DAYS);
  const charted = slice && { ...slice, since, until };
  const byDay = usePoll("OpsService/GetSummary", charted && { ...charted, byDay: true });
  const longer = usePoll("OpsService/GetSummary", whole ? undefined : slice);
  const summary = whole ? byDay.data : longer.data;
  return {
    error: longer.error ?? byDay.error,
    data: slice &&
      charted &&
      summary &&
      byDay.data && { slice, summary, charted, days: byDay.data.days },
  };
}
