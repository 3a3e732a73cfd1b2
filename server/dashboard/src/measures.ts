// An experiment's measures and metrics in words and units that a producer knows.
import { decimal, plural } from "./format";
import type { Interval, MeasureResult, Summary } from "./messages";

const MOST_DECIMALS = 6;

interface Style {
  title: string;
  meaning?: string;
  scale?: number;
  unit?: string;
  differenceUnit?: string;
}

const SHARE = { scale: 100, unit: "%", differenceUnit: " points" };
const STYLES = new Map<string, Style>([
  ["playSeconds", { title: "Play time", scale: 1 / 60, unit: " min", differenceUnit: " min" }],
  ["sessions", { title: "Sessions" }],
  ["actions", { title: "Actions" }],
  ["actionsPerSession", { title: "Actions per session" }],
  ["returnRate", { title: "Came back", meaning: "On any later day", ...SHARE }],
  ...[1, 7, 30].map((day): [string, Style] => [
    `day${day}`,
    { title: `Back on day ${day}`, ...SHARE },
  ]),
]);

/** The decimal places that give `size` this many significant digits. */
function decimalsFor(size: number, significant: number): number {
  if (!size) return 0;
  const places = significant - 1 - Math.floor(Math.log10(Math.abs(size)));
  return Math.min(Math.max(places, 0), MOST_DECIMALS);
}

/** All the numbers of one row have the same unit and precision. */
function rowOf(result: MeasureResult, style: Style = { title: result.name }) {
  const { title, meaning, scale = 1, unit = "", differenceUnit = "" } = style;
  const { treatment, holdout, difference } = result;
  const largest = Math.max(Math.abs(treatment?.value ?? 0), Math.abs(holdout?.value ?? 0));
  const width = difference ? difference.high - difference.low : 0;
  const decimals = Math.max(decimalsFor(scale * largest, 3), decimalsFor(scale * width, 2));
  const signed = (value: number) =>
    (value < 0 ? "−" : "+") + decimal(Math.abs(scale * value), decimals);
  return {
    ...result,
    title,
    meaning,
    valueText: (mean?: Interval) => (mean ? decimal(scale * mean.value, decimals) + unit : "–"),
    differenceText: ({ value }: Interval) => signed(value) + differenceUnit,
    rangeText: ({ low, high }: Interval) => `${signed(low)} to ${signed(high)}`,
  };
}

export type Row = ReturnType<typeof rowOf>;

export const rowsOf = ({ measures, metrics }: Summary): Row[] => [
  ...measures.map((measure) => rowOf(measure, STYLES.get(measure.name))),
  ...metrics.map((metric) => rowOf(metric)),
];

export function verdictOf(difference: Interval) {
  if (difference.low > 0) return "HIGHER";
  return difference.high < 0 ? "LOWER" : "NO_EFFECT_SHOWN";
}

/** When an effect of the size asked about would show. */
export function waitText({ daysToShow, playersNeeded }: MeasureResult): string {
  if (daysToShow === undefined)
    return playersNeeded ? `With ${plural(playersNeeded, "player")}` : "–";
  if (daysToShow === 0) return "By now";
  return daysToShow > 365 ? "In over a year" : `In about ${plural(Math.ceil(daysToShow), "day")}`;
}
