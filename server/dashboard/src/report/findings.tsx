// A table of alarms that can be searched, sorted and paged.
import { useState } from "preact/hooks";
import { count, label, plural, time } from "../format";
import { Badge, TypeName } from "../views/labels";
import { Empty, Table, type Column } from "../views/layout";
import { countedShares, hasNewFavorite } from "../views/shift_story";
import { alarmHref, go, Link } from "./links";
import type { Finding } from "./messages";

const ROWS_A_PAGE = 10;

function Change({ of: { counted }, side }: { of: Finding; side: "rose" | "fell" }) {
  if (!counted[side]) return <>–</>;
  return (
    <div class="change">
      <TypeName type={counted[side]} />{" "}
      <span class="note">{countedShares(counted, counted[side]).join(" → ")}</span>
    </div>
  );
}

function columns(findings: Finding[], gained?: boolean): Column<Finding>[] {
  const place: Column<Finding> = ["Where", (finding) => finding.location || "–"];
  return [
    ["Player", (finding) => <Link to={alarmHref(finding, gained)}>{finding.playerId}</Link>],
    [
      "Outcome",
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
    ["Rose", (finding) => <Change of={finding} side="rose" />],
    ["Fell", (finding) => <Change of={finding} side="fell" />],
    [
      "When",
      (finding) => (
        <div class="when">
          Action {count(finding.actionIndex)}
          <span class="note" title={finding.row}>
            {" "}
            · {finding.row.replace(/ of .*\//, " of ")}
          </span>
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
    ["Evidence", (finding) => finding.evidence.toFixed(1), "number"],
  ];
}

const collator = new Intl.Collator(undefined, { numeric: true });
const byText = (text: (finding: Finding) => string) => (a: Finding, b: Finding) =>
  collator.compare(text(a), text(b));
const instant = (finding: Finding) => Date.parse(finding.time) || 0;
const OUTCOMES = [
  "OUTCOME_DISMISSED",
  "OUTCOME_UNRESOLVED",
  "OUTCOME_UNSPECIFIED",
  "OUTCOME_CONFIRMED",
];
const ORDERS: Record<string, (a: Finding, b: Finding) => number> = {
  Player: byText((finding) => finding.playerId),
  When: (a, b) => instant(a) - instant(b) || a.actionIndex - b.actionIndex,
  Where: byText((finding) => finding.location),
  Rose: byText((finding) => finding.counted.rose),
  Fell: byText((finding) => finding.counted.fell),
  Outcome: (a, b) =>
    OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) || a.evidence - b.evidence,
  Evidence: (a, b) => a.evidence - b.evidence,
};

function matches(finding: Finding, query: string): boolean {
  return [
    finding.playerId,
    finding.sessionId,
    finding.location,
    label(finding.outcome),
    finding.counted.rose,
    finding.counted.fell,
  ].some((text) => text.toLowerCase().includes(query));
}

export function FindingTable({
  findings,
  total,
  empty,
  gained,
}: {
  findings: Finding[];
  /** How many there were before the list was cut. */
  total: number;
  empty: string;
  /** Whether they are the second definition's. */
  gained?: boolean;
}) {
  const [query, setQuery] = useState("");
  const [order, setOrder] = useState({ by: "Outcome", descending: true });
  const [page, setPage] = useState(0);
  if (!findings.length) return <Empty>{empty}</Empty>;
  const rows = findings
    .filter((finding) => matches(finding, query.trim().toLowerCase()))
    .sort((a, b) => ORDERS[order.by]!(a, b) * (order.descending ? -1 : 1));
  const first = page * ROWS_A_PAGE;
  const end = Math.min(rows.length, first + ROWS_A_PAGE);
  return (
    <div class="alarms">
      {total > findings.length && (
        <p class="note">
          This list holds the {count(findings.length)} strongest of {plural(total, "alarm")}, to
          keep the page small. The rest have no row or chart here: <code>--json</code> lists them
          all.
        </p>
      )}
      {findings.length > ROWS_A_PAGE && (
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
      )}
      <Table
        rows={rows.slice(first, end)}
        empty="No alarm matches this search."
        columns={columns(findings, gained)}
        onOpen={(finding) => go(alarmHref(finding, gained))}
        order={order}
        onSort={(by) => {
          setOrder({
            by,
            descending: by === order.by ? !order.descending : ["Evidence", "Outcome"].includes(by),
          });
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
    </div>
  );
}
