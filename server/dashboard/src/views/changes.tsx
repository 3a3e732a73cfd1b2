// What an edit changes, with the risks first, and the question that shows it.
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Plan } from "../edits";
import { count, plural } from "../format";
import type { Change } from "../messages";
import { renameNotes } from "../renames";
import { Confirm } from "./commands";
import { Table } from "./layout";

/** Thousands of rows would take seconds to draw. */
const ROWS_AT_FIRST = 200;

/** The path of a list's entry ends in its name, in brackets. */
const absent = (path: string, asEntry: string) => (
  <span class="note">{path.endsWith("]") ? asEntry : "not set"}</span>
);

/** `onMore` fetches the changes that are counted and not listed. */
export function Changes({
  of: { changes, changeCount },
  empty,
  onMore,
}: {
  of: { changes: Change[]; changeCount: number };
  empty: string;
  onMore?: () => void;
}) {
  const [rows, setRows] = useState(ROWS_AT_FIRST);
  const shown = changes.slice(0, rows);
  const renames = useMemo(() => renameNotes(changes), [changes]);
  const risky = changes.filter(({ risk }) => risk).length;
  const more = shown.length < changes.length ? () => setRows(rows * 5) : onMore;
  return (
    <div class="changes">
      {(changeCount > 5 || risky > 0) && (
        <p class="tally">
          {plural(changeCount, "change")}.{" "}
          {risky > 0 && (
            <strong>
              {risky === changes.length && risky < changeCount && "At least "}
              {count(risky)} {risky === 1 ? "needs" : "need"} care
              {risky < changeCount && `, and ${risky === 1 ? "comes" : "come"} first`}.
            </strong>
          )}
        </p>
      )}
      <Table
        rows={shown}
        empty={empty}
        columns={[
          [
            "Setting",
            ({ path, risk }) => (
              <>
                <code>{path}</code> {risk && <p class="risk">{risk}</p>}
              </>
            ),
          ],
          ["Before", ({ path, before }) => before || (renames.get(path) ?? absent(path, "absent"))],
          ["After", ({ path, after }) => after || (renames.get(path) ?? absent(path, "removed"))],
        ]}
      />
      {shown.length < changeCount && (
        <p class="note">
          These are the first {count(shown.length)} of {count(changeCount)}.{" "}
          {more ? (
            <button type="button" onClick={more}>
              Show more changes
            </button>
          ) : (
            "The rest do not fit in one reply."
          )}
        </p>
      )}
    </div>
  );
}

/** Shows a dry run, and asks whether to make its changes. */
export function ConfirmEdit({
  plan: { tried },
  title,
  action,
  onConfirm,
  onClose,
  children,
}: {
  plan: Plan;
  title: string;
  action: string;
  onConfirm: () => void;
  onClose: () => void;
  children?: ComponentChildren;
}) {
  return (
    <Confirm
      title={title}
      action={action}
      onConfirm={tried.changeCount ? onConfirm : undefined}
      onClose={onClose}
    >
      <p class="note">A dry run against revision {tried.revision}. Nothing has changed yet.</p>
      {children}
      <Changes of={tried} empty="This would change nothing." />
    </Confirm>
  );
}
