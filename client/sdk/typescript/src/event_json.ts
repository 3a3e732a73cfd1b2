// Writes events as JSON, as they are tracked.
import { toJson } from "./json.js";
import type { Action, Times } from "./types.js";

const MAX_SHAPES = 16_384;
const MAX_SHAPE_LENGTH = 256;
const ACTION_FIELDS = new Set([
  "type",
  "forced",
  "location",
  "content",
  "distraction",
  "playTimeMs",
  "clientTimeMs",
]);

// Printing a fraction costs as much as the rest of an action, and the server would round it.
const timeJson = (time: number) =>
  Number.isFinite(time) && time >= 0 ? `${Math.round(time)}` : toJson(time);

const clientTimeJson = (time?: number) => (time == null ? "" : `,"clientTimeMs":${timeJson(time)}`);

export function eventJson(kind: string, { playTimeMs, clientTimeMs, ...body }: Times): string {
  const playTime = playTimeMs == null ? "" : `,"playTimeMs":${timeJson(playTimeMs)}`;
  return `{"${kind}":${toJson(body)}${playTime}${clientTimeJson(clientTimeMs)}}`;
}

/**
 * An action, less its times. A game repeats few of these, so each is written once and found again
 * field by field. That also leaves the garbage collector little to do for a queued action.
 */
class Shape {
  readonly start: string;
  readonly whole: string;
  readonly timedStart: string;
  /** By a further field's name, and then its value. */
  readonly next = new Map<keyof Action, Map<unknown, Shape>>();

  constructor(readonly fields: Partial<Action>) {
    this.start = `{"action":${toJson(fields)}`;
    this.whole = `${this.start}}`;
    this.timedStart = `${this.start},"playTimeMs":`;
  }

  with(field: keyof Action, value: unknown): Shape {
    if (!value) return this;
    let shape = this.next.get(field)?.get(value);
    if (shape !== undefined) return shape;
    shape = new Shape({ ...this.fields, [field]: value });
    if (typeof value === "object" || shape.start.length > MAX_SHAPE_LENGTH) return shape;
    this.next.set(field, (this.next.get(field) ?? new Map<unknown, Shape>()).set(value, shape));
    if (++shapes % MAX_SHAPES === 0) EMPTY.next.clear();
    return shape;
  }
}

const EMPTY = new Shape({});
let shapes = 0;

/** As eventJson, for the one kind that a game tracks many times in a frame. */
export function actionJson(action: Action): string {
  // The server names a field that is misspelt.
  for (const field in action) if (!ACTION_FIELDS.has(field)) return eventJson("action", action);
  const shape = EMPTY.with("type", action.type)
    .with("forced", action.forced)
    .with("location", action.location)
    .with("content", action.content)
    .with("distraction", action.distraction);
  const { playTimeMs, clientTimeMs } = action;
  if (playTimeMs == null && clientTimeMs == null) return shape.whole;
  const start = playTimeMs == null ? shape.start : shape.timedStart + timeJson(playTimeMs);
  return `${start}${clientTimeJson(clientTimeMs)}}`;
}
