// A list in the definition: searched, paged, and with buttons on each row.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { PAGE_SIZE } from "../views/paging";
import { WholeTable, type Field } from "../views/tables";

/** `name` is what the rows are, as in "distractions". */
export function Entries<T>({
  name,
  rows,
  fields,
  buttons,
  empty,
}: {
  name: string;
  rows: T[];
  fields: Field<T>[];
  buttons: (row: T) => ComponentChildren;
  empty: string;
}) {
  const [typed, setTyped] = useState("");
  const sought = typed.trim().toLowerCase();
  const matches = (row: T) =>
    fields.some(({ value }) => `${value?.(row) ?? ""}`.toLowerCase().includes(sought));
  return (
    <div class="entries">
      {(rows.length > PAGE_SIZE || typed) && (
        <input
          type="search"
          aria-label={`Search ${name}`}
          placeholder={`Search ${name}`}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      )}
      <WholeTable
        name={name}
        rows={sought ? rows.filter(matches) : rows}
        fields={[...fields, { heading: "", cell: buttons, align: "number" }]}
        empty={sought ? "Nothing matches." : empty}
        noExport
      />
    </div>
  );
}

/** Quoted, so that a stray space shows. */
export const Quoted = ({ name }: { name: string }) => <span class="quoted">“{name}”</span>;
