// A table of alarms that can be searched, sorted and paged.
import { useState } from "preact/hooks";
import { count, label, percent, plural, time } from "../format";
import { Badge, TypeName } from "../views/labels";
import { Empty, Table, type Column } from "../views/layout";
import { fell, hasNewFavorite, rose } from "./changes";
import type { Finding, ShareChange } from "./messages";

const ROWS_A_PAGE = 10;
const MOST_CHANGES = 2;

function Changes({ changes }: { changes: ShareChange[] }) {
  if (!changes.length) return <>–</>;
  return (
    <>
      {changes.slice(0, MOST_CHANGES).map(({ type, before, after }) => (
        <div class="change">
          <TypeName type={type} />{" "}
          <span class="note">
            {percent(before)} → {percent(after)}
          </span>
        </div>
      ))}
    </>
  );
}

function columns(findings: Finding[]): Column<Finding>[] {
  const place: Column<Finding> = ["Where", (finding) => finding.location || "–"];
  return [
    [
      "When",
      (finding) => (
        <div class="when">
          Action {count(finding.actionIndex)}
          <span class="note"> · {finding.row}</span>
          {finding.time && <div class="note">{time(finding.time, "UTC")} UTC</div>}
          {finding.sessionId && finding.sessionId !== finding.playerId && (
            <div class="note" title={finding.sessionId}>
              Session {finding.sessionId}
            </div>
          )}
        </div>
      ),
    ],
    ...(findings.some((finding) => finding.location) ? [place] : []),
    ["Rose", (finding) => <Changes changes={rose(finding)} />],
    ["Fell", (finding) => <Changes changes={fell(finding)} />],
    [
      "Afterwards",
      (finding) => (
        <>
          <Badge value={finding.outcome} />
          {hasNewFavorite(finding) && (
            <div class="note">
              <TypeName type={finding.fromType} /> → <TypeName type={finding.toType} />
            </div>
          )}
        </>
      ),
    ],
    ["Evidence", (finding) => finding.evidence.toFixed(1), "number"],
  ];
}

const collator = new Intl.Collator(undefined, { numeric: true });
const byText = (text: (finding: Finding) => string) => (a: Finding, b: Finding) =>
  collator.compare(text(a), text(b));
const instant = (finding: Finding) => Date.parse(finding.time) || 0;
const ORDERS: Record<string, (a: Finding, b: Finding) => number> = {
  Player: byText((finding) => finding.playerId),
  When: (a, b) => instant(a) - instant(b) || a.actionIndex - b.actionIndex,
  Where: byText((finding) => finding.location),
  Rose: byText((finding) => rose(finding)[0]?.type ?? ""),
  Fell: byText((finding) => fell(finding)[0]?.type ?? ""),
  Afterwards: byText((finding) => label(finding.outcome)),
  Evidence: (a, b) => a.evidence - b.evidence,
};

function matches(finding: Finding, query: string): boolean {
  const shown = [rose, fell].flatMap((side) => side(finding).slice(0, MOST_CHANGES));
  return [
    finding.playerId,
    finding.sessionId,
    finding.location,
    label(finding.outcome),
    ...shown.map(({ type }) => type),
  ].some((text) => text.toLowerCase().includes(query));
}

export function FindingTable({
  findings,
  total,
  empty,
  charted,
  onChart,
}: {
  findings: Finding[];
  /** How many there were before the list was cut. */
  total: number;
  empty: string;
  /** The players who have a timeline. */
  charted?: Set<string>;
  onChart?: (player: string) => void;
}) {
  const [query, setQuery] = useState("");
  const [order, setOrder] = useState({ by: "Evidence", descending: true });
  const [page, setPage] = useState(0);
  if (!findings.length) return <Empty>{empty}</Empty>;
  const rows = findings
    .filter((finding) => matches(finding, query.trim().toLowerCase()))
    .sort((a, b) => ORDERS[order.by]!(a, b) * (order.descending ? -1 : 1));
  const first = page * ROWS_A_PAGE;
  const end = Math.min(rows.length, first + ROWS_A_PAGE);
  const player = ({ playerId }: Finding) => (
    <div class="player">
      {charted?.has(playerId) ? (
        <button
          class="link"
          title="Show this player's timeline"
          onClick={() => onChart?.(playerId)}
        >
          {playerId}
        </button>
      ) : (
        playerId
      )}
    </div>
  );
  return (
    <>
      {total > findings.length && (
        <p class="note">
          This list holds the {count(findings.length)} strongest of {plural(total, "alarm")}. Run
          the command with <code>--json</code> for all of them.
        </p>
      )}
      <div class="filters">
        <label>
          Search
          <input
            type="search"
            placeholder="Player, type, place, outcome"
            value={query}
            onInput={(event) => {
              setQuery(event.currentTarget.value);
              setPage(0);
            }}
          />
        </label>
      </div>
      <Table
        rows={rows.slice(first, end)}
        empty="No alarm matches this search."
        columns={[["Player", player], ...columns(findings)]}
        order={order}
        onSort={(by) => {
          setOrder({ by, descending: by === order.by ? !order.descending : by === "Evidence" });
          setPage(0);
        }}
      />
      {rows.length > ROWS_A_PAGE && (
        <nav class="pager" aria-label="Paging">
          <span class="note" role="status">
            {count(first + 1)}–{count(end)} of {count(rows.length)}
          </span>
          <button disabled={!page} onClick={() => setPage(page - 1)}>
            Previous
          </button>
          <button disabled={end === rows.length} onClick={() => setPage(page + 1)}>
            Next
          </button>
        </nav>
      )}
    </>
  );
}
