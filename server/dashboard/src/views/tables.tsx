// Tables that can be sorted, paged and exported, and that fit a phone.
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { ask, usePoll } from "../api";
import { saveCsv, type Cell } from "../csv";
import { count, plural } from "../format";
import type { ListCount, Replies } from "../messages";
import { currentRoute } from "../route";
import { setFilters } from "./filters";
import { Loaded, Table, type Column } from "./layout";
import { ListFoot, LocalPager, PAGE_SIZE, Pager, rangeText, rowsBefore } from "./paging";

/** The browser holds an export whole. For more, there is `playvane export`. */
const MAX_EXPORTED_ROWS = 50_000;
const EXPORT_PAGE_SIZE = 1000;
/** A filter that few rows meet gives short pages, so the calls are bounded too. */
const MAX_EXPORT_CALLS = 200;

/** One column of a list. */
export interface Field<T> {
  heading: string;
  /** What is exported, and what a whole table is sorted by. Without it, the column is only shown. */
  value?: (row: T) => Cell;
  /** What is shown, if that is more than the value. */
  cell?: (row: T) => ComponentChildren;
  /** Numbers and times go on the right, and are sorted from the largest first. */
  align?: "number";
  /** In a paged list, the name that the server sorts it by. */
  orderBy?: string;
  exportOnly?: boolean;
  /** Whether it is left off a page on which no row has a value. */
  hideIfEmpty?: boolean;
}

interface Order {
  by: string;
  descending: boolean;
}

interface TableProps<T> {
  /** What the rows are, as in "players". It names the exported file. */
  name: string;
  fields: Field<T>[];
  empty: ComponentChildren;
}

const plain = (value: Cell) => (typeof value === "number" ? count(value) : value || "–");

/** The rows alone. `sortKey` gives a column's name in `order`, or nothing if it is not sortable. */
export function Rows<T>({
  rows,
  fields,
  empty,
  order,
  sortKey,
  onSort,
}: Omit<TableProps<T>, "name"> & {
  rows: T[];
  order?: Order;
  sortKey?: (field: Field<T>) => string | undefined;
  onSort?: (order: Order) => void;
}) {
  const shown = fields.filter(
    ({ exportOnly, hideIfEmpty, value }) =>
      !exportOnly && (!hideIfEmpty || rows.some((row) => value?.(row))),
  );
  const sortable = new Map(shown.filter((f) => sortKey?.(f)).map((f) => [f.heading, f]));
  const sorted = [...sortable.values()].find((field) => sortKey?.(field) === order?.by);
  return (
    <div class="list">
      <Table
        rows={rows}
        empty={empty}
        columns={shown.map(
          ({ heading, value, cell, align }): Column<T> => [
            heading,
            (row) => <span>{cell ? cell(row) : plain(value?.(row))}</span>,
            align,
          ],
        )}
        order={order && sorted && { by: sorted.heading, descending: order.descending }}
        canSort={(heading) => sortable.has(heading)}
        onSort={(heading) => {
          const field = sortable.get(heading)!;
          const descending = field === sorted ? !order?.descending : !!field.align;
          onSort?.({ by: sortKey!(field)!, descending });
        }}
      />
    </div>
  );
}

function ExportButton<T>({
  name,
  fields,
  read,
}: Omit<TableProps<T>, "empty"> & { read: () => Promise<{ rows: T[]; cut?: boolean }> }) {
  const [{ busy, note }, setProgress] = useState<{ busy?: boolean; note?: string }>({});
  const save = async () => {
    if (busy) return;
    setProgress({ busy: true });
    try {
      const { rows, cut } = await read();
      const exported = fields.filter((field) => field.value);
      const parts = [currentRoute().params.game, name, cut && `first-${rows.length}`];
      saveCsv(parts.filter(Boolean).join("-"), [
        exported.map((field) => field.heading),
        ...rows.map((row) => exported.map((field) => field.value?.(row))),
      ]);
      const short = `The file holds only the first ${plural(rows.length, "row")}. Narrow the filters for the rest.`;
      setProgress(cut ? { note: short } : {});
    } catch (cause) {
      setProgress({ note: `Nothing was exported. ${(cause as Error).message}` });
    }
  };
  return (
    <>
      <button class="export" aria-disabled={busy} onClick={() => void save()}>
        {busy ? "Exporting…" : "Export CSV"}
      </button>
      {note && (
        <p class="warning" role="alert">
          {note}
        </p>
      )}
    </>
  );
}

const collator = new Intl.Collator(undefined, { numeric: true });

/** Rows with no value come last, either way. */
function sortedBy<T>(rows: T[], value: (row: T) => Cell, descending: boolean): T[] {
  return rows.toSorted((first, second) => {
    const [a, b] = [value(first), value(second)];
    if (a === undefined || b === undefined)
      return Number(a === undefined) - Number(b === undefined);
    const rising =
      typeof a === "number" && typeof b === "number" ? a - b : collator.compare(`${a}`, `${b}`);
    return descending ? -rising : rising;
  });
}

/** A table whose rows are all here. They stay in the order given until a heading is pressed. */
export function WholeTable<T>({
  rows,
  noExport,
  ...table
}: TableProps<T> & { rows: T[]; noExport?: boolean }) {
  const [order, setOrder] = useState<Order>();
  const [wanted, setPage] = useState(0);
  const value = table.fields.find((field) => field.heading === order?.by)?.value;
  const all = order && value ? sortedBy(rows, value, order.descending) : rows;
  const pages = Math.ceil(rows.length / PAGE_SIZE);
  const page = Math.max(0, Math.min(wanted, pages - 1));
  const shown = all.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  return (
    <>
      <Rows
        {...table}
        rows={shown}
        order={order}
        sortKey={(field) => field.value && field.heading}
        onSort={(next) => {
          setOrder(next);
          setPage(0);
        }}
      />
      {rows.length > 0 && (
        <ListFoot status={rangeText(page * PAGE_SIZE, shown.length, count(rows.length))}>
          <LocalPager page={page} pages={pages} go={setPage} />
          {!noExport && <ExportButton {...table} read={() => Promise.resolve({ rows: all })} />}
        </ListFoot>
      )}
    </>
  );
}

interface ListReply {
  nextPageToken: string;
  total?: ListCount;
  sortedAmong: string;
}
type ListMethod = { [M in keyof Replies]: Replies[M] extends ListReply ? M : never }[keyof Replies];

/** A list that the server sorts, counts and pages. The URL's `order`, `page` and `row` are its own. */
export function PagedTable<M extends ListMethod, T>({
  method,
  filters,
  rowsOf,
  defaultOrder,
  ifPartial,
  ...table
}: TableProps<T> & {
  method: M;
  /** The request, without its paging and order. */
  filters: object;
  rowsOf: (reply: Replies[M]) => T[];
  /** As in "first_time desc". */
  defaultOrder: string;
  /** Shown above the rows when the server has searched only some of the list. */
  ifPartial?: ComponentChildren;
}) {
  const { page, order: orderBy = defaultOrder } = currentRoute().params;
  const request = { ...filters, orderBy };
  const list = usePoll(method, { ...request, pageSize: PAGE_SIZE, pageToken: page });
  // Apart from the rows, since counting takes longer and is the same for every page and order.
  const total = usePoll(method, { ...filters, count: true, pageSize: 1 }).data?.total;
  // The last rows stay while the next page or order loads, so that a heading keeps the focus.
  const key = JSON.stringify(filters);
  const last = useRef<{ key: string; data?: Replies[M]; before: number }>();
  if (list.data || list.error || last.current?.key !== key)
    last.current = { key, data: list.data, before: rowsBefore() };
  const { data, before } = last.current;
  const rows = data ? rowsOf(data) : [];
  const totalText = total && `${total.atLeast ? "at least " : ""}${count(total.count)}`;
  const [by = "", direction] = orderBy.split(" ");

  const readAll = async () => {
    const all: T[] = [];
    for (let calls = 1, pageToken = ""; ; calls++) {
      const reply = await ask(method, { ...request, pageSize: EXPORT_PAGE_SIZE, pageToken });
      all.push(...rowsOf(reply));
      pageToken = reply.nextPageToken;
      if (!pageToken || all.length >= MAX_EXPORTED_ROWS || calls === MAX_EXPORT_CALLS)
        return { rows: all, cut: !!pageToken || Number(reply.sortedAmong) > 0 };
    }
  };
  return (
    <div aria-busy={!list.data && !list.error}>
      {total?.atLeast && ifPartial}
      <Loaded from={{ ...list, data }}>
        {({ nextPageToken, sortedAmong }) => (
          <>
            {Number(sortedAmong) > 0 && (
              <p class="note">
                Only the newest {count(sortedAmong)} {table.name} were searched and sorted.
              </p>
            )}
            <Rows
              {...table}
              rows={rows}
              empty={nextPageToken ? "None so far. The next page searches further." : table.empty}
              order={{ by, descending: direction === "desc" }}
              sortKey={(field) => field.orderBy}
              onSort={(next) => setFilters({ order: next.by + (next.descending ? " desc" : "") })}
            />
          </>
        )}
      </Loaded>
      <ListFoot status={rangeText(before, rows.length, totalText)}>
        <Pager next={list.data?.nextPageToken} rows={rows.length} />
        {(rows.length > 0 || data?.nextPageToken) && <ExportButton {...table} read={readAll} />}
      </ListFoot>
    </div>
  );
}
