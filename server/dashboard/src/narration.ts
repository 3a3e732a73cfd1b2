// Tells a session in plain words.
import { count, plural } from "./format";
import type { Placement, Shift, Timeline } from "./messages";

export const isUnmet = (shift: Shift) => shift.kind === "SHIFT_KIND_UNMET";

/** What became of a distraction, as a badge's value. */
export const response = ({ taken, gone }: Placement) =>
  taken ? "TAKEN" : gone ? "GONE" : "NOT_TAKEN";

function opening(shift: Shift): string {
  const where = `at action ${count(shift.actionIndex)}${shift.location && ` in ${shift.location}`}`;
  return isUnmet(shift)
    ? `Playvane began looking for a taste that the game was not meeting ${where}.`
    : `Play seemed to change around action ${count(shift.onsetIndex)}, and Playvane raised an alarm ${where}.`;
}

function ending({ outcome, distractions, fromType, toType }: Shift): string {
  const how = distractions
    ? `After ${plural(distractions, "distraction")}`
    : "With no distractions placed";
  switch (outcome) {
    case "OUTCOME_CONFIRMED":
      return `${how}, it confirmed that the player now prefers ${toType}${fromType && fromType !== toType ? ` to ${fromType}` : ""}.`;
    case "OUTCOME_DISMISSED":
      return `${how}, it found no new favourite and kept the old model.`;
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
