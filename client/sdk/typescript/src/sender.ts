// Delivers the queue, in one call at a time, and has questions answered.
import { type Ack, readAck } from "./ack.js";
import { Batch, type Entry } from "./batch.js";
import { BatchLimit, MAX_BATCH_BYTES } from "./batch_limit.js";
import { backgroundTimer, listenToHost, pageIsHiding, setBusy, type Tenant } from "./host.js";
import { causeOf, MAX_PART_BYTES, toJson } from "./json.js";
import { Question, unanswered } from "./question.js";
import { type Line, type Mark, Queue, reached, type SessionState } from "./queue.js";
import type { Report } from "./report.js";
import { SceneWatch } from "./scene_watch.js";
import { MAX_DELAY_MS, type Settings } from "./settings.js";
import { Failure, type List, type Result, Transport, UNFIT } from "./transport.js";

// A browser allows a page 64 KiB in open keepalive calls, and the game's own listener may cause a
// second call, which repeats the first.
const KEEPALIVE_BYTES = 30 << 10;
const CLOSED = "the client is closed";

interface Flush {
  readonly marks: Mark[];
  readonly finish: (done: boolean) => void;
}

export class Sender implements Tenant {
  readonly queue: Queue;
  readonly scenes: SceneWatch;
  readonly #transport: Transport;
  readonly #limit = new BatchLimit();
  readonly #questions = new Set<Question>();
  readonly #flushes = new Set<Flush>();
  /** The call with events whose reply is awaited. */
  #current?: Batch;
  #timer?: ReturnType<typeof setTimeout>;
  #pumpQueued = false;
  #failures = 0;
  #pausedUntil = 0;
  /** Whether a keepalive call is under way, and nothing has been queued since it left. */
  #lastSent = false;
  #closing?: Promise<boolean>;
  #closed = false;

  constructor(
    readonly settings: Settings,
    readonly report: Report,
  ) {
    this.#transport = new Transport(settings);
    this.queue = new Queue(settings.maxQueuedEvents);
    this.scenes = new SceneWatch(settings.withdrawalIntervalMs, () => this.#pumpSoon());
    listenToHost();
  }

  /** Gives the event its number, which it uses up even if it is dropped. */
  track<T>(session: SessionState, write: (event: T) => string, event: T): boolean {
    const seq = session.nextSeq++;
    let json;
    try {
      json = write(event);
    } catch (error) {
      return this.#drop(session, `the event cannot be written as JSON: ${causeOf(error)}`);
    }
    if (this.#closing) return this.#drop(session, CLOSED);
    if (json.length + session.header.length > MAX_PART_BYTES) {
      return this.#drop(session, "the event exceeds 256 KiB");
    }
    if (!this.queue.addEvent(session, seq, json)) return this.#drop(session, "the queue is full");
    this.#noteQueued();
    return true;
  }

  /** The question sees what these players have queued. */
  ask(list: List, request: object, playerIds: string[]): Promise<Result> {
    const json = this.#write(request);
    if (typeof json !== "string") return Promise.resolve(json);
    const marks = this.queue.marks(playerIds);
    this.#pumpSoon();
    return new Question(list, json, marks, this.settings.answerTimeoutMs, this.#questions).result;
  }

  link(guestId: string, playerId: string): Promise<Result> {
    const json = this.#closing ? unanswered(CLOSED) : this.#write({ guestId, playerId });
    if (typeof json !== "string") return Promise.resolve(json);
    return new Promise((resolve) => {
      if (!this.queue.addLink([guestId, playerId], json, resolve)) {
        return resolve(unanswered("the queue is full"));
      }
      this.#noteQueued();
      this.#pumpSoon();
    });
  }

  setKey(key: string) {
    this.#transport.key = key;
    this.#failures = this.#pausedUntil = 0;
    for (const line of this.queue.lines.values()) line.retryAt = 0;
    this.#pumpSoon();
  }

  async flush(timeoutMs: number): Promise<boolean> {
    const marks = this.queue.marks(this.queue.lines.keys());
    const done =
      marks.length === 0 ||
      (await new Promise<boolean>((resolve) => {
        const finish = (done: boolean) => {
          clearTimeout(timer);
          this.#flushes.delete(flush);
          resolve(done);
        };
        const flush = { marks, finish };
        const timer = setTimeout(() => finish(false), Math.min(timeoutMs, MAX_DELAY_MS));
        this.#flushes.add(flush);
        this.#pumpSoon();
      }));
    this.report.giveProblems();
    return done;
  }

  close(timeoutMs: number): Promise<boolean> {
    // The flush begins after `#closing` is set, since it may call the game back.
    return (this.#closing ??= Promise.resolve().then(async () => {
      const done = await this.flush(timeoutMs);
      if (done) await Promise.all([...this.#questions].map((question) => question.result));
      this.#closed = true;
      this.#giveUp(CLOSED);
      await this.report.notices;
      return done;
    }));
  }

  drain() {
    void this.flush(this.settings.closeTimeoutMs).then(
      (done) => done || this.#giveUp("the process ended before the server could be reached"),
    );
  }

  abandon() {
    this.#giveUp("the process exited before close() had finished");
  }

  // The call under way may die with the page, so this one takes its place, and repeats its events.
  sendLast() {
    if (this.#lastSent) return;
    const batch = new Batch(Math.min(this.#limit.bytes, KEEPALIVE_BYTES));
    for (const line of this.queue.lines.values()) batch.addLine(line);
    if (batch.empty) return;
    this.#lastSent = true;
    for (const question of this.#current?.questions ?? []) question.sent = false;
    void this.#send(batch, true);
  }

  #drop(session: SessionState, cause: string): false {
    this.report.problem("dropped", 1, cause, session.handle);
    return false;
  }

  /** A request's JSON, or the result that it gets without being sent. */
  #write(request: object): string | Result {
    try {
      const json = toJson(request);
      if (json.length <= MAX_PART_BYTES) return this.#closed ? unanswered(CLOSED) : json;
      return { error: { message: "the request exceeds 256 KiB" } };
    } catch (error) {
      return { error: { message: `the request cannot be written as JSON: ${causeOf(error)}` } };
    }
  }

  #giveUp(cause: string) {
    if (this.queue.events > 0) this.report.problem("dropped", this.queue.events, cause);
    this.queue.clear(unanswered(cause));
    this.scenes.clear();
    for (const question of this.#questions) question.answer(unanswered(cause));
    for (const flush of this.#flushes) flush.finish(false);
    this.#current = undefined;
    this.#transport.abortAll();
    this.#rest();
    this.report.giveProblems();
  }

  #noteQueued() {
    this.#lastSent = false;
    if (this.#timer === undefined) this.#rest();
    if (pageIsHiding()) this.#pumpSoon();
  }

  /** Sets the timer for the next call, if there is anything to send. */
  #rest() {
    clearTimeout(this.#timer);
    setBusy(this, this.queue.lines.size > 0);
    const pause = this.#pausedUntil - performance.now();
    this.#timer =
      this.queue.lines.size + this.scenes.due.size > 0
        ? backgroundTimer(() => this.#pump(), pause > 0 ? pause + 1 : this.settings.batchDelayMs)
        : undefined;
  }

  /** What the game asks in one go shares a call. */
  #pumpSoon() {
    if (this.#pumpQueued) return;
    this.#pumpQueued = true;
    queueMicrotask(() => {
      this.#pumpQueued = false;
      this.#pump();
    });
  }

  #pump() {
    if (pageIsHiding()) this.sendLast();
    const waiting = this.#askReady();
    if (this.#current === undefined) {
      const batch = this.#compose(waiting);
      if (!batch.empty) void this.#send(batch, false);
    }
    this.#rest();
  }

  /** Sends the questions that wait for no events, and returns those that still do. */
  #askReady(): Question[] {
    const now = performance.now();
    const refused = ({ line }: Mark) => line.failure?.outright && line.retryAt > now;
    const waiting = [];
    const batches: Batch[] = [];
    for (const question of this.#questions) {
      if (question.sent) continue;
      const ahead = question.marks.filter((mark) => !reached(mark));
      const refusal = ahead.find(refused)?.line.failure;
      if (refusal) {
        question.answer(unanswered(refusal.message));
      } else if (ahead.length > 0) {
        waiting.push(question);
      } else {
        while (!batches.at(-1)?.addQuestion(question)) batches.push(new Batch(MAX_BATCH_BYTES));
      }
    }
    for (const batch of batches) void this.#askAlone(batch.questions);
    return waiting;
  }

  async #askAlone(questions: Question[]) {
    for (const question of questions) question.sent = true;
    const results = await this.#transport.step(questions, this.settings.answerTimeoutMs);
    questions.forEach((question, i) =>
      question.answer(results instanceof Failure ? unanswered(results.message) : results[i]!),
    );
  }

  // Players with a question go first, and need not sit out a pause that others' events caused.
  #compose(waiting: Question[]): Batch {
    const now = performance.now();
    const batch = new Batch(this.#limit.bytes);
    for (const question of waiting) {
      for (const mark of question.marks) {
        if (!reached(mark) && mark.line.retryAt <= now) batch.addLine(mark.line);
      }
      if (question.marks.every((mark) => batch.covers(mark))) batch.addQuestion(question);
    }
    if (now < this.#pausedUntil) return batch;
    for (const session of this.scenes.due) {
      const idle = !this.queue.lines.has(session.handle.playerId);
      if (idle && session.distractions.length > 0 && !batch.addCheck(session)) break;
      this.scenes.due.delete(session);
    }
    for (const line of this.queue.lines.values()) {
      if (batch.full) break;
      if (line.retryAt <= now) batch.addLine(line);
    }
    return batch;
  }

  async #send(batch: Batch, keepalive: boolean) {
    this.#current = batch;
    for (const line of batch.taken.keys()) this.queue.moveToBack(line);
    for (const question of batch.questions) question.sent = true;
    const results = await this.#transport.step(batch.parts, this.settings.callTimeoutMs, keepalive);
    if (this.#current !== batch) return;
    this.#current = undefined;
    this.#lastSent = false;
    for (const question of batch.questions) question.sent = false;

    const failure = results instanceof Failure ? results : this.#settle(batch, results);
    if (failure) this.#noteFailure(batch, failure);
    for (const { marks, finish } of this.#flushes) {
      while (marks.length > 0 && reached(marks.at(-1)!)) marks.pop();
      if (marks.length === 0) finish(true);
    }
    if (batch.full || this.#questions.size + this.#flushes.size > 0) this.#pumpSoon();
    this.#rest();
  }

  /** Acts on a reply, unless it does not fit the call. */
  #settle(batch: Batch, results: Result[]): Failure | undefined {
    const acks = batch.entries.map((entry, i) => readAck(results[i]!, entry));
    if (acks.includes(undefined)) return UNFIT;
    this.#failures = this.#pausedUntil = 0;
    this.#limit.noteSuccess();

    // A line leaves from the front, so what follows an entry that stays is sent again with it.
    const held = new Set<Line | undefined>();
    batch.entries.forEach((entry, i) => {
      if (entry.line && held.has(entry.line)) return;
      if (!this.#settleEntry(entry, acks[i]!, batch)) held.add(entry.line);
    });
    let next = acks.length;
    for (const link of batch.links) {
      const result = results[next++]!;
      if (result.error?.retry) this.#retry(link.lines, 0, new Failure(result.error.message));
      else this.queue.removeLink(link, result);
    }
    for (const question of batch.questions) {
      const result = results[next++]!;
      if (question.marks.every(reached)) question.answer(result);
    }
  }

  /** False if the entry's events stay queued. */
  #settleEntry({ session, line, firstSeq, count }: Entry, ack: Ack, batch: Batch): boolean {
    if (ack.error) {
      if (line) this.#retry([line], batch.taken.get(line)!, new Failure(ack.error.message));
      return false;
    }
    if (ack.nextSeq === 0) {
      // The server refuses the session, so there is no use in asking about it.
      session.distractions = [];
    } else if (ack.nextSeq < firstSeq) {
      const message = "the server no longer has events that it acknowledged";
      this.report.problem("lost", session.expectedSeq - ack.nextSeq, message, session.handle);
      session.expectedSeq = ack.nextSeq;
      return false;
    } else {
      session.expectedSeq = firstSeq + count;
    }
    if (line) {
      this.queue.removeEvents(line, count);
      this.report.countVerdicts(session, count, ack);
    }
    this.report.readNews(session, ack);
    return true;
  }

  #noteFailure(batch: Batch, failure: Failure) {
    this.#limit.noteFailure(batch.bytes, failure.tooLarge);
    // Checks of idle sessions are not worth a problem or a pause. Their next round repeats them.
    if (batch.taken.size === 0) return;
    const jitter = Math.random();
    this.#retry(batch.taken.keys(), batch.events, failure, jitter);
    this.#pausedUntil = this.#retryTime(++this.#failures, jitter);
  }

  #retry(lines: Iterable<Line>, events: number, failure: Failure, jitter = Math.random()) {
    for (const line of lines) {
      line.failure = failure;
      line.retryAt = this.#retryTime(++line.failures, jitter);
    }
    this.report.counts.retries++;
    this.report.problem("retrying", events, failure.message);
  }

  // The jitter keeps many clients from coming back at once.
  #retryTime(failures: number, jitter: number): number {
    const { minBackoffMs, maxBackoffMs } = this.settings;
    const pause = Math.min(minBackoffMs * 2 ** (failures - 1), maxBackoffMs);
    return performance.now() + pause * (1 - jitter / 4);
  }
}
