// Works out what rose and fell at alarms.
import { count, percent } from "../format";
import type { Flow } from "../messages";
import type { Finding, ShareChange } from "./messages";

/** A smaller change could round to the same percentage twice. */
const SMALLEST_CHANGE = 0.01;

export const rose = ({ changes }: Finding) =>
  changes.filter(({ before, after }) => after - before >= SMALLEST_CHANGE);
export const fell = ({ changes }: Finding) =>
  changes.filter(({ before, after }) => before - after >= SMALLEST_CHANGE);

/** Counts alarms by the type that fell most and the one that rose most, commonest first. */
export function trades(findings: Finding[]): Flow[] {
  const pairs = new Map<string, Flow>();
  for (const finding of findings) {
    const [fromType, toType] = [fell(finding)[0]?.type, rose(finding)[0]?.type];
    if (fromType === undefined || toType === undefined) continue;
    const key = JSON.stringify([fromType, toType]);
    pairs.set(key, { fromType, toType, count: Number(pairs.get(key)?.count ?? 0) + 1 });
  }
  return [...pairs.values()].sort((a, b) => Number(b.count) - Number(a.count));
}

export const hasNewFavorite = ({ outcome, fromType, toType }: Finding) =>
  outcome === "OUTCOME_CONFIRMED" && fromType !== toType;

const ENDINGS: Record<string, string> = {
  OUTCOME_CONFIRMED: "Later play confirmed it.",
  OUTCOME_DISMISSED: "Later play showed no new favourite.",
  OUTCOME_UNRESOLVED: "Later play left it unclear.",
  OUTCOME_UNSPECIFIED: "The log ends too soon to check it.",
};

/** One alarm in plain words. */
export function tell(finding: Finding): string {
  const { onsetIndex, actionIndex, fromType, toType } = finding;
  const moved = (verb: string, [change]: ShareChange[]) =>
    change && `${change.type} ${verb} from ${percent(change.before)} to ${percent(change.after)}`;
  const what = [moved("rose", rose(finding)), moved("fell", fell(finding))]
    .filter(Boolean)
    .join(", and ");
  return [
    `Play seemed to change around action ${count(onsetIndex)}${what && `: ${what}`}.`,
    `Playvane raised an alarm at action ${count(actionIndex)}.`,
    ENDINGS[finding.outcome],
    hasNewFavorite(finding) &&
      `The favourite became ${toType}${fromType && `, in place of ${fromType}`}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
