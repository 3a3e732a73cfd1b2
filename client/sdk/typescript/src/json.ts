// Writes JSON as ASCII, so that a text's length is its size in bytes. The server judges the values.

/** For one event or question. */
export const MAX_PART_BYTES = 256 << 10;

// More than any event has, and less than the server's limit, past which it refuses the whole call.
const MAX_DEPTH = 16;

const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Throws for a value that holds itself, or is nested too deeply. */
export function toJson(root: unknown): string {
  const parents: unknown[] = [];
  const json = JSON.stringify(root, function (this: unknown, _, value: unknown) {
    if (typeof value === "object") {
      parents.length = parents.indexOf(this) + 1;
      if (parents.push(value) > MAX_DEPTH) throw new RangeError("it is nested too deeply");
    }
    // NaN would be written as null, which the server reads as zero.
    const odd = typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));
    return odd ? String(value) : value;
  });
  return (json ?? "null").replace(/[\u007f-\uffff]/g, escape);
}

/**
 * A whole number is taken for its digits, unless it is so large that it may have been rounded.
 * Anything else becomes the empty id, which the server refuses.
 */
export const toId = (id: unknown): string =>
  typeof id === "string" || typeof id === "bigint" || Number.isSafeInteger(id) ? String(id) : "";

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const causeOf = (error: unknown) =>
  error instanceof Error ? error.message : "unknown error";
