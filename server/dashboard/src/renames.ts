// A rename or a merge is several changes to a definition. This says what they come to.
import type { Change } from "./messages";

const TYPE_LISTS = ["actionTypes", "neutralTypes"];

/** By the path of a type's entry, what to say of it in place of "removed" or "absent". */
export function renameNotes(changes: Change[]): Map<string, string> {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const aliasChange = (name: string) => byPath.get(`typeAliases[${name}]`);
  const notes = new Map<string, string>();
  for (const list of TYPE_LISTS) {
    const entries = changes.filter(({ path }) => path.startsWith(`${list}[`));
    const removed = entries.filter(({ after }) => !after);
    for (const added of entries.filter(({ before }) => !before)) {
      // The old name becomes an alias of the new. A rollback takes that alias away.
      const old = removed.find(
        ({ path, before }) =>
          !notes.has(path) &&
          (aliasChange(before)?.after === added.after ||
            (aliasChange(added.after)?.before === before && !aliasChange(before))),
      );
      if (!old) continue;
      notes.set(old.path, `renamed to “${added.after}”`);
      notes.set(added.path, `called “${old.before}”`);
    }
    for (const { path, before } of removed) {
      const heir = aliasChange(before)?.after;
      if (heir && !notes.has(path)) notes.set(path, `merged into “${heir}”`);
    }
  }
  return notes;
}
