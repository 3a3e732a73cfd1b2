// Tells a shift or a session in plain words.
import { count, percent, plural } from "./format";
import type { Placement, Shift, Timeline } from "./messages";

export const isUnmet = (shift: Pick<Shift, "kind">) => shift.kind === "SHIFT_KIND_UNMET";

/** What can become of a distraction, as badges' values. */
export const RESPONSES = ["TAKEN", "NOT_TAKEN", "GONE"] as const;
export const response = ({ taken, gone }: Placement): (typeof RESPONSES)[number] =>
  taken ? "TAKEN" : gone ? "GONE" : "NOT_TAKEN";

/** The distractions that a record counts, of those in a timeline. */
export const spentOn = ({ number }: Shift, placements: Placement[]) =>
  placements.filter((each) => each.shiftNumber === number && !each.gone && !each.forOthers);

const INTERRUPTIONS = new Map([
  ["INTERRUPTION_RESET", "a tester reset the player, which ended it"],
  ["INTERRUPTION_TESTER", "a tester's next command ended it"],
  ["INTERRUPTION_UPGRADE", "an upgrade of Playvane rebuilt the player's model, which ended it"],
  ["INTERRUPTION_LINK", "the player was linked to an account, which ended it"],
  ["INTERRUPTION_PACE", "play turned out to be real-time, so the model began again"],
]);

function opening(shift: Shift): string {
  const where = `at action ${count(shift.actionIndex)}${shift.location && ` in ${shift.location}`}`;
  if (shift.forced) return `A tester forced a recovery ${where}.`;
  return isUnmet(shift)
    ? `Playvane began looking for a taste that the game was not meeting ${where}.`
    : `Play seemed to change around action ${count(shift.onsetIndex)}, and Playvane raised an alarm ${where}.`;
}

/** What moved most, for a shift that leaves the favourite where it was. */
export function largestChange({ changes, neutral }: Shift): string {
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
        : `${how}, it confirmed that the player ${shift.forced ? "" : "now "}prefers ${toType}${fromType && ` to ${fromType}`}.`;
    case "OUTCOME_DISMISSED":
      return `${how}, it found no lasting change.`;
    case "OUTCOME_UNRESOLVED":
      return `${how}, ${INTERRUPTIONS.get(shift.interruption) ?? "the recovery ended before the evidence was clear"}.`;
    default:
      return `It is still testing ${toType ? `whether the player now prefers ${toType}` : "what the player wants"}.`;
  }
}

export const narrateShift = (shift: Shift) => `${opening(shift)} ${ending(shift)}`;

/** The record that a session's story is about: its last confirmed one, or else its last. */
export const mainShift = ({ shifts }: Timeline) =>
  shifts.findLast((each) => each.outcome === "OUTCOME_CONFIRMED") ?? shifts.at(-1);

export function narrateSession(timeline: Timeline): string {
  const { session, points, placements, partial } = timeline;
  const shift = mainShift(timeline);
  if (shift) {
    const elsewhere = partial ? 0 : shift.distractions - spentOn(shift, placements).length;
    return elsewhere > 0
      ? `${narrateShift(shift)} The recovery spans sessions, and ${plural(elsewhere, "distraction was", "distractions were")} placed outside this one.`
      : narrateShift(shift);
  }
  if (session.commandsOnly) return "This session only carried a tester's command.";
  const last = points.at(-1);
  if (!last)
    return partial
      ? "No shift is on record for this session."
      : "The player has not acted in this session yet.";
  if (last.phase === "PHASE_LEARNING") return "Playvane is still learning what this player likes.";
  return `No shift was seen in this session.${last.favorite && ` The player prefers ${last.favorite}.`}`;
}
