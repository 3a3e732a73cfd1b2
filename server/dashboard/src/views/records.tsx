// The columns of sessions and shifts, which several pages show.
import { label, shortTime, time } from "../format";
import type { Session, Shift } from "../messages";
import { isUnmet, largestChange } from "../narration";
import { Badge, PlayerLink, SessionLabels, SessionLink, ShiftLink, TypeName } from "./labels";
import { Rows, type Field } from "./tables";
import { TestMark } from "./test_mark";

interface ListProps {
  empty: string;
  /** Whether the rows may be of test players, who are then marked. */
  markTests?: boolean;
}

export const timeField = <T,>(
  heading: string,
  orderBy: string | undefined,
  value: (row: T) => string | undefined,
): Field<T> => ({
  heading,
  orderBy,
  value,
  cell: (row) => <span title={time(value(row))}>{shortTime(value(row))}</span>,
  align: "number",
});

export const badgeField = <T,>(
  heading: string,
  orderBy: string | undefined,
  state: (row: T) => string,
): Field<T> => ({
  heading,
  orderBy,
  value: (row) => label(state(row)),
  cell: (row) => <Badge value={state(row)} />,
});

const playerField = (markTests?: boolean): Field<{ playerId: string }> => ({
  heading: "Player",
  orderBy: "player_id",
  value: (row) => row.playerId,
  cell: (row) => (
    <>
      <PlayerLink of={row} /> {markTests && <TestMark of={row} />}
    </>
  ),
});

const sessionField: Field<{ playerId: string; sessionId: string }> = {
  heading: "Session",
  value: (row) => row.sessionId,
  cell: (row) => <SessionLink of={row} />,
};

export const sessionFields = (markTests?: boolean): Field<Session>[] => [
  { ...sessionField, orderBy: "session_id" },
  playerField(markTests),
  {
    heading: "Labels",
    value: ({ labels }) =>
      Object.entries(labels)
        .map((pair) => pair.join("="))
        .sort()
        .join("; "),
    cell: ({ labels }) => (Object.keys(labels).length ? <SessionLabels labels={labels} /> : "–"),
    hideIfEmpty: true,
  },
  badgeField("Status", "status", (session) => session.status),
  badgeField("Phase", "phase", (session) => session.phase),
  {
    heading: "Actions",
    orderBy: "action_count",
    value: (session) => Number(session.actionCount),
    align: "number",
  },
  timeField("Started", "start_time", (session) => session.startTime),
  timeField("Last event", "last_event_time", (session) => session.lastEventTime),
];

/** Without the column that would name the same player in every row. */
export const ofOnePlayer = <T,>(fields: Field<T>[]) =>
  fields.filter(({ heading }) => heading !== "Player");

export function ShiftBadges({ of: shift }: { of: Shift }) {
  return (
    <>
      <Badge value={shift.outcome} /> {isUnmet(shift) && <Badge value="UNMET_TASTE" />}{" "}
      {shift.forced && <Badge value="FORCED" />}{" "}
      {shift.interruption === "INTERRUPTION_RESET" && <Badge value="RESET" />}
    </>
  );
}

/** What a confirmed shift changed, if that was not the favourite. */
const otherChange = (shift: Shift) =>
  shift.outcome === "OUTCOME_CONFIRMED" && shift.fromType === shift.toType
    ? largestChange(shift)
    : undefined;

function Favourites({ of: shift }: { of: Shift }) {
  const { fromType, toType } = shift;
  const change = otherChange(shift);
  return (
    <>
      <TypeName type={fromType} />{" "}
      {toType !== fromType && (
        <>
          <span class="note">→</span> <TypeName type={toType} />
        </>
      )}
      {change && <span class="note other-change">Unchanged, but {change}</span>}
    </>
  );
}

export const shiftFields = (markTests?: boolean): Field<Shift>[] => [
  {
    heading: "Shift",
    value: (shift) => shift.number,
    cell: (shift) => <ShiftLink of={shift} />,
  },
  playerField(markTests),
  {
    heading: "Favourite",
    orderBy: "from_type",
    cell: (shift) => <Favourites of={shift} />,
  },
  { heading: "From", value: (shift) => shift.fromType, exportOnly: true },
  { heading: "To", value: (shift) => shift.toType, exportOnly: true },
  {
    heading: "Kind",
    value: (shift) => (shift.forced ? "Forced" : isUnmet(shift) ? "Unmet taste" : "Alarm"),
    exportOnly: true,
  },
  {
    heading: "Outcome",
    orderBy: "outcome",
    value: (shift) => label(shift.outcome),
    cell: (shift) => <ShiftBadges of={shift} />,
  },
  {
    heading: "Location",
    orderBy: "location",
    value: (shift) => shift.location,
    // A path wraps at its slashes.
    cell: ({ location }) =>
      location ? location.split(/(?<=\/)/).flatMap((part) => [part, <wbr />]) : "–",
  },
  // A tester's command comes in a session of its own, which has no play.
  { ...sessionField, cell: (shift) => (shift.forced ? "–" : <SessionLink of={shift} />) },
  { heading: "Action", value: (shift) => Number(shift.actionIndex), exportOnly: true },
  {
    heading: "Distractions",
    orderBy: "distractions",
    value: (shift) => (shift.outcome === "OUTCOME_UNSPECIFIED" ? undefined : shift.distractions),
    align: "number",
  },
  timeField("Opened", "alarm_time", (shift) => shift.alarmTime),
  { heading: "Other change", value: otherChange, exportOnly: true },
];

export function SessionTable({ sessions, empty, markTests }: ListProps & { sessions: Session[] }) {
  return <Rows rows={sessions} empty={empty} fields={sessionFields(markTests)} />;
}

export function ShiftTable({ shifts, empty, markTests }: ListProps & { shifts: Shift[] }) {
  return <Rows rows={shifts} empty={empty} fields={shiftFields(markTests)} />;
}
