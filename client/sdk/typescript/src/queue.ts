// Holds events and links until the server has answered for them, in one line for each player.
import type { Failure, Part, Result } from "./transport.js";
import type { Session } from "./types.js";

const MAX_QUEUED_BYTES = 64 << 20;
// Keeps the cost of taking events from the front of a run small.
const MAX_RUN_EVENTS = 2048;
// Links have room of their own, so that a full queue does not cost a player their past.
const MAX_LINKS = 10_000;

/** What delivery knows of a session. */
export interface SessionState {
  readonly handle: Session;
  /** The ids, as the start of an entry's JSON. */
  readonly header: string;
  nextSeq: number;
  /** The number that the server is thought to expect. */
  expectedSeq: number;
  /** The ids of the distractions in its scene. */
  distractions: string[];
}

/** Consecutive events of one session, as JSON. */
export interface Run {
  readonly session: SessionState;
  firstSeq: number;
  readonly events: string[];
}

/** It stands in the lines of both its ids. */
export interface Link extends Part {
  readonly lines: Line[];
  readonly resolve: (result: Result) => void;
}

export class Line {
  readonly items: (Run | Link)[] = [];
  /** How many events and links have joined it, and how many have left. */
  added = 0;
  settled = 0;
  /** The failures since its last success, the latest of them, and when to try again. */
  failures = 0;
  failure?: Failure;
  retryAt = 0;

  constructor(readonly playerId: string) {}
}

/** A place in a line, which is reached once all that was before it has left. */
export interface Mark {
  readonly line: Line;
  readonly position: number;
}

export const reached = ({ line, position }: Mark) => line.settled >= position;

export class Queue {
  /** Those that hold something, with the one that has waited longest for a call first. */
  readonly lines = new Map<string, Line>();
  events = 0;
  #bytes = 0;
  readonly #links = new Set<Link>();

  constructor(readonly maxEvents: number) {}

  /** False if the queue is full. */
  addEvent(session: SessionState, seq: number, json: string): boolean {
    if (this.events >= this.maxEvents || this.#bytes + json.length > MAX_QUEUED_BYTES) return false;
    const line = this.#lineOf(session.handle.playerId);
    const last = line.items.at(-1);
    if (
      last !== undefined &&
      "session" in last &&
      last.session === session &&
      last.firstSeq + last.events.length === seq &&
      last.events.length < MAX_RUN_EVENTS
    ) {
      last.events.push(json);
    } else {
      line.items.push({ session, firstSeq: seq, events: [json] });
    }
    line.added++;
    this.events++;
    this.#bytes += json.length;
    return true;
  }

  /** False if the queue is full. */
  addLink(playerIds: string[], json: string, resolve: Link["resolve"]): boolean {
    if (this.#links.size >= MAX_LINKS) return false;
    const lines = [...new Set(playerIds)].map((id) => this.#lineOf(id));
    const link: Link = { list: "link", json, lines, resolve };
    this.#links.add(link);
    for (const line of lines) {
      line.items.push(link);
      line.added++;
    }
    return true;
  }

  /** Takes events from the front of a line, whose first item is a run that has that many. */
  removeEvents(line: Line, count: number) {
    const run = line.items[0] as Run;
    for (const json of run.events.splice(0, count)) this.#bytes -= json.length;
    run.firstSeq += count;
    this.events -= count;
    if (run.events.length === 0) line.items.shift();
    this.#advance(line, count);
  }

  /** Takes a link from the front of its lines, and answers it. */
  removeLink(link: Link, result: Result) {
    this.#links.delete(link);
    for (const line of link.lines) {
      line.items.shift();
      this.#advance(line, 1);
    }
    link.resolve(result);
  }

  /** Gives the other lines their turn first. */
  moveToBack(line: Line) {
    this.lines.delete(line.playerId);
    this.lines.set(line.playerId, line);
  }

  /** The present ends of these players' lines. */
  marks(playerIds: Iterable<string>): Mark[] {
    const lines = [...playerIds].flatMap((id) => this.lines.get(id) ?? []);
    return lines.map((line) => ({ line, position: line.added }));
  }

  /** Gives up everything, and answers each link with `result`. */
  clear(result: Result) {
    for (const link of this.#links) link.resolve(result);
    this.#links.clear();
    this.lines.clear();
    this.events = this.#bytes = 0;
  }

  #lineOf(playerId: string): Line {
    let line = this.lines.get(playerId);
    if (line === undefined) this.lines.set(playerId, (line = new Line(playerId)));
    return line;
  }

  #advance(line: Line, count: number) {
    line.settled += count;
    line.failures = 0;
    line.failure = undefined;
    if (line.items.length === 0) this.lines.delete(line.playerId);
  }
}
