// Chooses what goes into one call.
import type { Line, Link, Mark, Run, SessionState } from "./queue.js";
import type { Question } from "./question.js";
import type { Part } from "./transport.js";

// Keeps the time that a reply takes to read well inside a frame.
const MAX_PARTS = 1000;
// An entry's JSON, less its ids and events.
const ENTRY_BYTES = 64;

export interface Entry extends Part {
  readonly session: SessionState;
  /** Absent for an entry with no events. */
  readonly line?: Line;
  readonly firstSeq: number;
  readonly count: number;
  readonly gapLost: boolean;
}

export class Batch {
  readonly entries: Entry[] = [];
  readonly links: Link[] = [];
  readonly questions: Question[] = [];
  /** How many events it has of each line that it draws on. */
  readonly taken = new Map<Line, number>();
  bytes = 0;
  events = 0;
  /** Whether something was left out for want of room. */
  full = false;
  #parts = 0;

  /** The first event or other part goes in whatever its size. */
  constructor(readonly maxBytes: number) {}

  get parts(): Part[] {
    return [...this.entries, ...this.links, ...this.questions];
  }

  get empty() {
    return this.#parts === 0;
  }

  /** Takes what may go now from the front of a line. */
  addLine(line: Line) {
    if (this.taken.has(line)) return;
    const nextSeqs = new Map<SessionState, number>();
    for (const item of line.items) {
      if (!("session" in item)) return this.#addLink(item);
      // A gap is declared only once the events before it are acknowledged. Were they to fail in the
      // same call, the server would pass over them for good.
      const follows = nextSeqs.get(item.session);
      if (follows !== undefined && follows !== item.firstSeq) return;
      if (!this.#addRun(line, item, item.firstSeq > (follows ?? item.session.expectedSeq))) return;
      nextSeqs.set(item.session, item.firstSeq + item.events.length);
    }
  }

  /** Asks where an idle session stands. False if there is no room. */
  addCheck(session: SessionState): boolean {
    if (!this.#reserve(session.header.length + ENTRY_BYTES)) return false;
    this.#addEntry(session, undefined, session.expectedSeq, [], false);
    return true;
  }

  /** False if there is no room. */
  addQuestion(question: Question): boolean {
    if (!this.#reserve(question.json.length + 1)) return false;
    this.questions.push(question);
    return true;
  }

  /** Whether the mark is reached once this call's events are stored. */
  covers({ line, position }: Mark): boolean {
    return line.settled + (this.taken.get(line) ?? 0) >= position;
  }

  #addLink(link: Link) {
    if (link.lines.some((line) => line.items[0] !== link)) return;
    if (!this.#reserve(link.json.length + 1)) return;
    this.links.push(link);
    for (const line of link.lines) this.taken.set(line, 0);
  }

  #addRun(line: Line, { session, firstSeq, events }: Run, gapLost: boolean): boolean {
    if (!this.#reserve(session.header.length + ENTRY_BYTES + events[0]!.length)) return false;
    let count = 1;
    while (count < events.length && this.#spend(events[count]!.length + 1)) count++;
    this.#addEntry(session, line, firstSeq, events.slice(0, count), gapLost);
    this.taken.set(line, (this.taken.get(line) ?? 0) + count);
    this.events += count;
    return count === events.length;
  }

  #addEntry(
    session: SessionState,
    line: Line | undefined,
    firstSeq: number,
    events: string[],
    gapLost: boolean,
  ) {
    const gap = gapLost ? `,"gapLost":true` : "";
    const json = `${session.header},"firstSeq":${firstSeq}${gap},"events":[${events.join()}]}`;
    const count = events.length;
    this.entries.push({ list: "sessions", json, session, line, firstSeq, count, gapLost });
  }

  #reserve(bytes: number): boolean {
    if (this.#parts === MAX_PARTS) this.full = true;
    if (this.full || !this.#spend(bytes)) return false;
    this.#parts++;
    return true;
  }

  #spend(bytes: number): boolean {
    if (!this.empty && this.bytes + bytes > this.maxBytes) this.full = true;
    else this.bytes += bytes;
    return !this.full;
  }
}
