// The tables that several pages show.
import { count, time } from "../format";
import type { Session, Shift } from "../messages";
import { isUnmet } from "../narration";
import { Badge, PlayerLink, SessionLabels, SessionLink, TypeName } from "./labels";
import { Table, type Column } from "./layout";
import { TestMark } from "./test_mark";

interface ListProps {
  empty: string;
  /** Whether the rows may be of test players, who are then marked. */
  markTests?: boolean;
}

const playerColumn = (markTests?: boolean): Column<{ playerId: string }> => [
  "Player",
  (row) => (
    <>
      <PlayerLink of={row} /> {markTests && <TestMark of={row} />}
    </>
  ),
];

export function SessionTable({ sessions, empty, markTests }: ListProps & { sessions: Session[] }) {
  const labels: Column<Session> = [
    "Labels",
    (session) => <SessionLabels labels={session.labels} />,
  ];
  return (
    <Table
      rows={sessions}
      empty={empty}
      columns={[
        ["Session", (session) => <SessionLink of={session} />],
        playerColumn(markTests),
        ...(sessions.some((session) => Object.keys(session.labels).length) ? [labels] : []),
        ["Status", (session) => <Badge value={session.status} />],
        ["Phase", (session) => <Badge value={session.phase} />],
        ["Actions", (session) => count(session.actionCount), "number"],
        ["Started", (session) => time(session.startTime), "number"],
        ["Last event", (session) => time(session.lastEventTime), "number"],
      ]}
    />
  );
}

export function ShiftTable({ shifts, empty, markTests }: ListProps & { shifts: Shift[] }) {
  return (
    <Table
      rows={shifts}
      empty={empty}
      columns={[
        ["Session", (shift) => <SessionLink of={shift} />],
        playerColumn(markTests),
        [
          "Favourite",
          (shift) => (
            <>
              <TypeName type={shift.fromType} />{" "}
              {shift.toType !== shift.fromType && (
                <>
                  <span class="note">→</span> <TypeName type={shift.toType} />
                </>
              )}
            </>
          ),
        ],
        [
          "Outcome",
          (shift) => (
            <>
              <Badge value={shift.outcome} />{" "}
              {isUnmet(shift) && <span class="badge">Unmet taste</span>}
            </>
          ),
        ],
        ["Location", (shift) => shift.location || "–"],
        ["Action", (shift) => count(shift.actionIndex), "number"],
        [
          "Distractions",
          (shift) => (shift.outcome === "OUTCOME_UNSPECIFIED" ? "–" : shift.distractions),
          "number",
        ],
        ["Opened", (shift) => time(shift.alarmTime), "number"],
      ]}
    />
  );
}
