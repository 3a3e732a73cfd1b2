// Shortens long names so that they can still be told apart.

const LONGEST = 22;
/** A cut name shows at least this much from where it parts from the others. */
const TELLING = 6;
const SEPARATOR = /[\s._:/|-]/;

/** By characters, so that no cut splits one. */
type Letters = string[];

function sharedLength(a: Letters, b: Letters = []): number {
  const differs = a.findIndex((letter, index) => letter !== b[index]);
  return differs < 0 ? a.length : differs;
}

/** For each of the names, which are sorted, how long a beginning it shares with another. */
const sharedLengths = (names: Letters[]) =>
  names.map((name, index) =>
    Math.max(sharedLength(name, names[index - 1]), sharedLength(name, names[index + 1])),
  );

/** At most `room` letters of `name` that show the one at `at`, from the start of a word if possible. */
function around(name: Letters, at: number, room: number): string {
  let start = at <= room - TELLING ? 0 : Math.min(at - TELLING, name.length - room);
  if (start > 0) {
    const word = name.findLastIndex((letter, index) => index < at && SEPARATOR.test(letter)) + 1;
    const whole =
      name.findIndex((letter, index) => index >= start - 1 && SEPARATOR.test(letter)) + 1;
    if (whole > 0 && whole <= at) start = whole;
    else if (at - word <= room - TELLING) start = word;
  }
  start = Math.max(0, start);
  const end = start + room;
  return `${start ? "…" : ""}${name.slice(start, end).join("")}${end < name.length ? "…" : ""}`;
}

/** Gives each of `names` a text of its own, which is short unless that would make two alike. */
export function shortNames(names: string[]): Map<string, string> {
  const sorted = [...new Set(names)].sort();
  const letters = sorted.map((name) => [...name]);
  const shared = sharedLengths(letters);
  const cuts = letters.map((name, index) =>
    name.length > LONGEST + 2 ? around(name, shared[index]!, LONGEST) : sorted[index]!,
  );
  const alike = (texts: string[], index: number) =>
    letters.filter((_, other) => other !== index && texts[other] === texts[index]);
  // Names such as "a.long.path.win" and "b.long.path.win" need two of their parts.
  const wider = cuts.map((cut, index) => {
    const name = letters[index]!;
    const others = alike(cuts, index).map((other) => sharedLength(name, other));
    if (!others.length || cut === sorted[index]) return cut;
    const parts = [Math.max(...others), shared[index]!].map((at) => around(name, at, LONGEST - 8));
    return parts.join("").replace("……", "…");
  });
  return new Map(
    sorted.map((name, index) => [name, alike(wider, index).length ? name : wider[index]!]),
  );
}
