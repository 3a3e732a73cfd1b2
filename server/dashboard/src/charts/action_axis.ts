// The axis that a timeline's panels share: zooming it, and keeping marks on it apart.

/** The indexes of some of a player's actions, with both ends. */
export interface Range {
  first: number;
  last: number;
}

/** The closest zoom, in actions. */
const NARROWEST = 8;

export const lengthOf = ({ first, last }: Range) => last - first;
export const holds = ({ first, last }: Range, action: number) => first <= action && action <= last;
/** From 0 at the start of the range to 1 at its end. */
export const placeIn = (range: Range, action: number) =>
  (action - range.first) / (lengthOf(range) || 1);

export const rangeOf = (actions: number[]): Range => ({
  first: Math.min(...actions),
  last: Math.max(...actions),
});

/** The part of `whole` that is nearest to `wanted`, and as long as it if possible. */
export function within(whole: Range, wanted: Range): Range {
  const length = Math.min(Math.max(Math.round(lengthOf(wanted)), NARROWEST), lengthOf(whole));
  const start = Math.round((wanted.first + wanted.last - length) / 2);
  const first = Math.max(whole.first, Math.min(start, whole.last - length));
  return { first, last: first + length };
}

/** `range` grown about its middle by `factor`, and then moved by `lengths` of itself. */
export function altered(range: Range, factor: number, lengths = 0): Range {
  const middle = (range.first + range.last) / 2 + lengths * lengthOf(range);
  const half = (factor * lengthOf(range)) / 2;
  return { first: middle - half, last: middle + half };
}

/** What is on screen: some actions, over some pixels. */
export interface Axis {
  range: Range;
  pixels: number;
}

/**
 * Groups the marks in view that would touch. A group is drawn where its first mark is, and the next
 * begins at least `room` pixels on.
 */
export function grouped<T extends { action: number }>(
  marks: T[],
  { range, pixels }: Axis,
  room: (marks: number) => number,
): T[][] {
  const groups: T[][] = [];
  const x = ({ action }: T) => pixels * placeIn(range, action);
  for (const mark of marks.toSorted((a, b) => a.action - b.action)) {
    if (!holds(range, mark.action)) continue;
    const group = groups.at(-1);
    if (group && x(mark) - x(group[0]!) < room(group.length)) group.push(mark);
    else groups.push([mark]);
  }
  return groups;
}
