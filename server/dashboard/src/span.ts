// Spans of whole UTC days, as a page's `since` and `until` give them. Both days are included.
import type { Params } from "./route";

const DAY_MS = 86_400_000;

export const today = () => new Date().toISOString().slice(0, 10);

/** Text that is no date comes back as it is, for the server to refuse by name. */
export function addDays(date: string, days: number): string {
  const moved = new Date(Date.parse(date) + days * DAY_MS);
  return Number.isNaN(moved.getTime()) ? date : moved.toISOString().slice(0, 10);
}

/** That many days, ending today. */
export const lastDays = (days: number) => ({ since: addDays(today(), 1 - days), until: today() });

/** For the lists, whose `since` and `until` are times, and whose `until` is left out. */
export const timesOf = ({ since, until }: Params) => ({
  since: since && `${since}T00:00:00Z`,
  until: until && `${addDays(until, 1)}T00:00:00Z`,
});

/** How many days a span has, or NaN if an end is no date. */
export const daysIn = (since: string, until: string) =>
  (Date.parse(until) - Date.parse(since)) / DAY_MS + 1;

export const datesIn = (since: string, until: string) =>
  Array.from({ length: daysIn(since, until) }, (_, index) => addDays(since, index));

const dateFormat = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat("en-GB", {
    day: "numeric",
    month: "short",
    timeZone: "UTC",
    ...options,
  });
  return (date: string) => (Number.isNaN(Date.parse(date)) ? date : format.format(new Date(date)));
};
/** As in "Tue 5", "5 Jan", "Tue 5 Jan" and "5 Jan 2027". */
export const dayOfWeek = dateFormat({ weekday: "short", month: undefined });
export const shortDate = dateFormat({});
export const weekdayDate = dateFormat({ weekday: "short" });
export const fullDate = dateFormat({ year: "numeric" });

export function spanText({ since, until }: Params): string {
  if (!since) return until ? `up to ${fullDate(until)}` : "all time";
  if (!until) return `since ${fullDate(since)}`;
  if (since === until) return fullDate(since);
  const sameYear = since.slice(0, 4) === until.slice(0, 4);
  return `${(sameYear ? shortDate : fullDate)(since)} to ${fullDate(until)}`;
}
