// Turns numbers, times and enumerations into words.
import type { Int64, Rollout } from "./messages";

export const count = (value: Int64 | number = 0) => Number(value).toLocaleString("en");
export const percent = (share: number) => `${Math.round(100 * share)}%`;
export const tenthsOfPercent = (share: number) => `${(100 * share).toFixed(1)}%`;
/** A count's share of all, or a dash if there was nothing to count. */
export const countedPercent = (part: Int64 | number, all: Int64 | number) =>
  Number(all) ? percent(Number(part) / Number(all)) : "–";
/** Keeps the decimals of a setting such as 0.5%. */
export const exactPercent = (share: number) => `${+(100 * share).toPrecision(6)}%`;
export const plural = (value: Int64 | number, noun: string, nouns = `${noun}s`) =>
  `${count(value)} ${Number(value) === 1 ? noun : nouns}`;
export const decimal = (value: number, digits = 2) =>
  value
    .toLocaleString("en", {
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
      signDisplay: "negative",
    })
    .replace("-", "−");
/** A sum of one of the game's metrics, without the digits that rounding errors leave. */
export const amount = (value: number) =>
  value.toLocaleString("en", { maximumSignificantDigits: 11 }).replace("-", "−");
export const playTime = (seconds: number) =>
  seconds < 7200
    ? plural(Math.round(seconds / 60), "minute")
    : plural(Math.round(seconds / 3600), "hour");
export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function time(timestamp?: string, timeZone?: string): string {
  if (!timestamp) return "–";
  return new Date(timestamp).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "medium",
    timeZone,
  });
}

/** To the minute, and with the year only if it is not this one. */
export function shortTime(timestamp?: string): string {
  if (!timestamp) return "–";
  const date = new Date(timestamp);
  return date.toLocaleString("en-GB", {
    year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
  });
}

/** "max_actions" and "maxActions" become "Max actions". */
export function words(name: string): string {
  const spaced = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

/** "PHASE_WATCHING" becomes "Watching". */
export function label(value: string): string {
  if (value === "OUTCOME_UNSPECIFIED") return "Open";
  return words(
    value.replace(
      /^(PHASE|SESSION_STATUS|OUTCOME|GROUP|DISTRACTION_FLAG|DETECTOR_KIND|POLICY_KIND|TUNING|KERNEL|ROUND|MANAGER_ACTION_KIND)_/,
      "",
    ),
  );
}

export function rollout(settings?: Rollout): string {
  if (settings?.shadow) return "Shadow mode: nothing is placed";
  return settings?.holdout
    ? `Live, with a ${exactPercent(settings.holdout)} holdout`
    : "Live for every player";
}
