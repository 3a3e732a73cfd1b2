// Joins two people's changes to one definition.
import type { Game } from "../messages";

const isRecord = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A message's fields and a map's entries by name, and a list's entries by id or value. */
function partsOf(whole: object): Map<string, unknown> {
  if (!Array.isArray(whole)) return new Map(Object.entries(whole));
  const keyOf = (entry: unknown) =>
    isRecord(entry) && "id" in entry ? entry.id : isRecord(entry) ? JSON.stringify(entry) : entry;
  return new Map(whole.map((entry) => [String(keyOf(entry)), entry]));
}

const isWhole = (value: unknown): value is object => typeof value === "object" && value !== null;

/** As in the server's list of changes, order does not count. */
export function same(first: unknown, second: unknown): boolean {
  if (first === second || !isWhole(first) || !isWhole(second)) return first === second;
  const [a, b] = [partsOf(first), partsOf(second)];
  return [...new Set([...a.keys(), ...b.keys()])].every((key) => same(a.get(key), b.get(key)));
}

/**
 * `theirs`, with the changes that lead from `base` to `mine`. Where both changed one value, mine
 * stands, and `clashes` has its path.
 */
export function merge(base: Game, mine: Game, theirs: Game): { game: Game; clashes: string[] } {
  const clashes: string[] = [];
  const join = (path: string, base: unknown, mine: unknown, theirs: unknown): unknown => {
    if (same(base, mine) || same(mine, theirs)) return theirs;
    if (same(base, theirs)) return mine;
    if (!isWhole(base) || !isWhole(mine) || !isWhole(theirs)) {
      clashes.push(path);
      return mine;
    }
    const isList = Array.isArray(mine);
    const [before, my, their] = [partsOf(base), partsOf(mine), partsOf(theirs)];
    const parts = [...new Set([...their.keys(), ...my.keys()])]
      .map((key) => {
        const inner = isList ? `${path}[${key}]` : path ? `${path}.${key}` : key;
        return [key, join(inner, before.get(key), my.get(key), their.get(key))] as const;
      })
      .filter(([, part]) => part !== undefined);
    return isList ? parts.map(([, part]) => part) : Object.fromEntries(parts);
  };
  return { game: join("", base, mine, theirs) as Game, clashes };
}
