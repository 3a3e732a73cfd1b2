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
