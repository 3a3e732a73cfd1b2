// Tells a session in plain words.
import { count, percent, plural } from "./format";
import type { Placement, Shift, Timeline } from "./messages";

export const isUnmet = (shift: Pick<Shift, "kind">) => shift.kind === "SHIFT_KIND_UNMET";

/** What became of a distraction, as a badge's value. */
export const response = ({ taken, gone }: Placement) =>
  taken ? "TAKEN" : gone ? "GONE" : "NOT_TAKEN";

function opening(shift: Shift): string {
  const where = `at action ${count(shift.actionIndex)}${shift.location && ` in ${shift.location}`}`;
  return isUnmet(shift)
    ? `Playvane began looking for a taste that the game was not meeting ${where}.`
    : `Play seemed to change around action ${count(shift.onsetIndex)}, and Playvane raised an alarm ${where}.`;
}

/** What moved most, for a shift that leaves the favourite where it was. */
function largestChange({ changes, neutral }: Shift): string {
  const size = ({ before, after }: Shift["changes"][number]) => Math.abs(after - before);
  const all = neutral ? [...changes, { ...neutral, type: "neutral actions" }] : changes;
  const largest = all.toSorted((a, b) => size(b) - size(a))[0];
  return largest
    ? `${largest.type} went from ${percent(largest.before)} to ${percent(largest.after)}`
    : "the mix changed";
}

function ending(shift: Shift): string {
  const { outcome, distractions, fromType, toType } = shift;
  const how = distractions
    ? `After ${plural(distractions, "distraction")}`
    : "With no distractions placed";
  switch (outcome) {
    case "OUTCOME_CONFIRMED":
      return fromType === toType
        ? `${how}, it confirmed that ${largestChange(shift)}, though the favourite is still ${toType}.`
        : `${how}, it confirmed that the player now prefers ${toType}${fromType && ` to ${fromType}`}.`;
    case "OUTCOME_DISMISSED":
      return `${how}, it found no lasting change.`;
    case "OUTCOME_UNRESOLVED":
      return `${how}, the budget ran out before the evidence was clear.`;
    default:
      return `It is still testing ${toType ? `whether the player now prefers ${toType}` : "what the player wants"}.`;
  }
}

/** The session's last confirmed shift, or else its last record, or else how things stand. */
export function narrate({ shifts, points }: Timeline): string {
  const shift = shifts.findLast((each) => each.outcome === "OUTCOME_CONFIRMED") ?? shifts.at(-1);
  if (shift) return `${opening(shift)} ${ending(shift)}`;
  const last = points.at(-1);
  if (!last) return "The player has not acted in this session yet.";
  if (last.phase === "PHASE_LEARNING") return "Playvane is still learning what this player likes.";
  return `No shift was seen in this session.${last.favorite && ` The player prefers ${last.favorite}.`}`;
}
