// The blocks that pages are made of.
import type { ComponentChildren } from "preact";
import type { Polled } from "../api";

interface Parent {
  children?: ComponentChildren;
}

export function Heading({ title, children }: Parent & { title: string }) {
  return (
    <div class="heading">
      <h1>{title}</h1>
      <p>{children}</p>
    </div>
  );
}

export function ThemeButton({ theme, onClick }: { theme: string; onClick: () => void }) {
  return <button onClick={onClick}>{theme === "dark" ? "Light" : "Dark"} theme</button>;
}

export function Card({
  title,
  note,
  children,
}: Parent & { title: string; note?: ComponentChildren }) {
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      {note && <p class="note">{note}</p>}
      {children}
    </section>
  );
}

export function Empty({ children }: Parent) {
  return <p class="empty">{children}</p>;
}

export type Stat = [name: string, value: ComponentChildren, note?: string];

export function Stats({ items }: { items: Stat[] }) {
  return (
    <dl class="stats">
      {items.map(([name, value, note]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
          {note && <dd class="note">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}

export interface LoadedProps<T> {
  from: Polled<T>;
  children: (data: T) => ComponentChildren;
}

/** Shows a reply once it has come. After an error the last good reply stays, marked as old. */
export function Loaded<T>({ from: { data, error, waiting }, children }: LoadedProps<T>) {
  return (
    <>
      {error && (
        <p class="error" role="alert">
          <strong>{data ? "This may be out of date." : "This could not be loaded."}</strong> {error}
        </p>
      )}
      {data
        ? children(data)
        : !error && (
            <p class="empty" role="status">
              {waiting ? "This will appear once the server answers." : "Loading…"}
            </p>
          )}
    </>
  );
}

export type Column<T> = [heading: string, cell: (row: T) => ComponentChildren, align?: "number"];

export function Table<T>({
  rows,
  columns,
  empty,
  order,
  onSort,
  canSort = () => true,
  onOpen,
}: {
  rows: T[];
  columns: Column<T>[];
  empty: ComponentChildren;
  /** The heading that the caller has sorted the rows by. */
  order?: { by: string; descending: boolean };
  /** Makes the headings buttons. */
  onSort?: (heading: string) => void;
  canSort?: (heading: string) => boolean;
  /** For a click anywhere in a row. The keyboard needs a link in one of its cells. */
  onOpen?: (row: T) => void;
}) {
  const direction = order?.descending ? "descending" : "ascending";
  if (!rows.length) return <Empty>{empty}</Empty>;
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {columns.map(([heading, , align]) => (
              <th
                scope="col"
                class={align}
                aria-sort={order?.by === heading ? direction : undefined}
              >
                {onSort && canSort(heading) ? (
                  <button onClick={() => onSort(heading)}>{heading}</button>
                ) : (
                  heading
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr
              class={onOpen && "opens"}
              onClick={({ target }) => {
                if (!(target as Element).closest("a") && getSelection()?.type !== "Range")
                  onOpen?.(row);
              }}
            >
              {columns.map(([heading, cell, align]) => (
                <td class={align} data-heading={heading}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
