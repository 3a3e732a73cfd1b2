// One shift in words and figures. What is counted from play is kept apart from what the model estimates.
import type { CountedChange, Stretch, TypeCounts } from "playvane/analysis/v1/analysis";
import { count, countedPercent, percent } from "../format";
import type { Int64, Shift } from "../messages";
import { TypeName } from "./labels";
import { Table, type Column } from "./layout";

/** A shift of the service's, or an alarm from a log. */
export interface ToldShift
  extends Pick<Shift, "outcome" | "fromType" | "toType" | "location" | "changes"> {
  onsetIndex: Int64 | number;
  actionIndex: Int64 | number;
  counted?: CountedChange;
}

const ENDINGS: Record<string, string> = {
  OUTCOME_CONFIRMED: "Later play confirmed it.",
  OUTCOME_DISMISSED: "Later play showed no lasting change.",
  OUTCOME_UNRESOLVED: "Later play left it unclear.",
  OUTCOME_UNSPECIFIED: "Too little play has followed to check it.",
};

export const hasNewFavorite = ({ outcome, fromType, toType }: ToldShift) =>
  outcome === "OUTCOME_CONFIRMED" && fromType !== toType;

/** A type's counted shares before the onset, and from it to the alarm. */
export function countedShares(counted: CountedChange, type: string): [string, string] {
  const counts = counted.types.find((each) => each.type === type);
  return [
    countedPercent(counts?.before ?? 0, counted.before?.actions ?? 0),
    countedPercent(counts?.during ?? 0, counted.during?.actions ?? 0),
  ];
}

function whatMoved(counted?: CountedChange): string {
  if (!counted?.rose) return "";
  const move = (type: string, verb: string) =>
    `${type} ${verb} from ${countedShares(counted, type).join(" to ")}`;
  return `Between the two, ${move(counted.rose, "rose")} of the player's actions, and ${move(counted.fell, "fell")}.`;
}

export function tell(shift: ToldShift): string {
  const { onsetIndex, actionIndex, location, outcome, fromType, toType } = shift;
  return [
    `Play seemed to change at action ${count(onsetIndex)}, and Playvane raised an alarm at action ${count(actionIndex)}${location && `, in ${location}`}.`,
    whatMoved(shift.counted),
    ENDINGS[outcome],
    hasNewFavorite(shift)
      ? `By its estimate, the favourite became ${toType}${fromType && `, in place of ${fromType}`}.`
      : outcome === "OUTCOME_CONFIRMED" && `The favourite is still ${toType}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

const span = ({ firstIndex, actions }: Stretch) =>
  `${count(firstIndex)} to ${count(firstIndex + actions - 1)}`;

export function CountedShares({ counted }: { counted: CountedChange }) {
  const parts = (
    [
      ["before", "Before"],
      ["during", "Onset to alarm"],
      ["later", "Later"],
    ] as const
  ).flatMap(([part, heading]) => {
    const stretch = counted[part];
    return stretch?.actions ? [{ part, heading, stretch }] : [];
  });
  return (
    <div class="shares">
      <Table
        rows={counted.types}
        empty=""
        columns={[
          ["Type", ({ type }) => <TypeName type={type} inFull />],
          ...parts.map(
            ({ part, heading, stretch }): Column<TypeCounts> => [
              heading,
              (row) => (
                <>
                  {countedPercent(row[part], stretch.actions)}
                  <span class="note counted">
                    {" "}
                    {count(row[part])} of {count(stretch.actions)}
                  </span>
                </>
              ),
              "number",
            ],
          ),
        ]}
      />
      <p class="note">
        {parts.map(({ heading, stretch }) => `${heading}: actions ${span(stretch)}.`).join(" ")}
      </p>
    </div>
  );
}

export function EstimatedShares({ changes }: Pick<ToldShift, "changes">) {
  return (
    <div class="shares">
      <Table
        rows={changes}
        empty="The model made no estimate."
        columns={[
          ["Type", ({ type }) => <TypeName type={type} inFull />],
          ["Estimate before", ({ before }) => percent(before), "number"],
          ["Estimate at the alarm", ({ after }) => percent(after), "number"],
        ]}
      />
    </div>
  );
}
