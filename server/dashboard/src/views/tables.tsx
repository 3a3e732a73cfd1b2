// The tables that several pages show.
import { count, time } from "../format";
import type { Session, Shift } from "../messages";
import { isUnmet } from "../narration";
import { Badge, PlayerLink, SessionLink, TypeName } from "./labels";
import { Table } from "./layout";

export function SessionTable({ sessions, empty }: { sessions: Session[]; empty: string }) {
  return (
    <Table
      rows={sessions}
      empty={empty}
      columns={[
        ["Session", (session) => <SessionLink of={session} />],
        ["Player", (session) => <PlayerLink of={session} />],
        ["Status", (session) => <Badge value={session.status} />],
        ["Phase", (session) => <Badge value={session.phase} />],
        ["Actions", (session) => count(session.actionCount), "number"],
        ["Started", (session) => time(session.startTime), "number"],
        ["Last event", (session) => time(session.lastEventTime), "number"],
      ]}
    />
  );
}

export function ShiftTable({ shifts, empty }: { shifts: Shift[]; empty: string }) {
  return (
    <Table
      rows={shifts}
      empty={empty}
      columns={[
        ["Session", (shift) => <SessionLink of={shift} />],
        ["Player", (shift) => <PlayerLink of={shift} />],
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
