// Plays through a driver, and keeps a ledger of every event that it has tracked.
import { PATIENCE_MS } from "./patience.js";
import { ON_OFFER } from "./town.js";

/** The driver puts half an emoji in its place. */
export const BAD = "<BAD>";

/** What is to become of an event. */
export const Fate = {
  STORED: "stored",
  /** Dropped by the client or rejected by the server, as the client likes. */
  MALFORMED: "malformed",
  /** Stored, or dropped if the queue was full. */
  AT_RISK: "at risk",
  /** Acknowledged, and then lost in a restore. */
  LOST: "lost",
  /** Acknowledged, and then deleted with its player. */
  ERASED: "erased",
  /** Rejected with its whole entry. */
  REFUSED: "refused",
};

const listOf = (word) => (word ? word.split(",") : []);

export class Game {
  /** Each event in order, as {session, event, fate}. `event` has the fields to compare. */
  ledger = [];
  #sessions = 0;

  constructor(driver) {
    this.driver = driver;
  }

  session(player) {
    const session = { name: `s${++this.#sessions}`, player };
    this.driver.send("session", session.name, player);
    return session;
  }

  action(session, type, { distraction = "", count = 1 } = {}) {
    this.driver.send("action", session.name, type, distraction, count);
    for (let i = 0; i < count; ++i) this.#note(session, { action: { type, distraction } });
  }

  scene(session, location, available, placed = []) {
    this.driver.send("scene", session.name, location, available, placed);
    this.#note(session, { scene: { location, available, placed } });
  }

  metric(session, name, value) {
    this.driver.send("metric", session.name, name, value);
    this.#note(session, { metric: { name, value } });
  }

  end(session) {
    this.driver.send("end", session.name);
    this.#note(session, { end: {} });
  }

  /** The sessions take turns at an action and a metric. No two of the metrics are alike. */
  play(sessions, rounds) {
    for (let round = 0; round < rounds; ++round) {
      for (const session of sessions) {
        this.action(session, "talk");
        this.metric(session, "serial", this.ledger.length);
      }
    }
  }

  /** Gives `fate` to the events that `track` tracks. Returns how many they are. */
  fated(fate, track) {
    const before = this.ledger.length;
    track();
    for (const entry of this.ledger.slice(before)) entry.fate = fate;
    return this.ledger.length - before;
  }

  actionsOf(player) {
    return this.ledger.filter(({ session, event }) => session.player === player && event.action)
      .length;
  }

  /** The driver tracks the decision's scene, so track nothing for this player meanwhile. */
  async decide(session, location = "square") {
    const [ids, error] = await this.driver.ask("decide", session.name, location, ON_OFFER);
    const placed = listOf(ids);
    const echo = { decisionToken: !error, decisionTimedOut: Boolean(error) };
    this.#note(session, { scene: { location, available: ON_OFFER, placed, ...echo } });
    return { ids: placed, error };
  }

  async rank(session, count) {
    const [ids, error] = await this.driver.ask("rank", session.name, count);
    return { ids: listOf(ids), error };
  }

  async player(player) {
    const [favorite, actions, error] = await this.driver.ask("player", player);
    return { favorite, actions: Number(actions), error };
  }

  async link(guest, player) {
    const [error] = await this.driver.ask("link", guest, player);
    return { error };
  }

  /** Calls `ask` until its answer has no error. */
  answered(ask) {
    return this.driver.until("an answer without an error", async () => {
      const answer = await ask();
      return !answer.error && answer;
    });
  }

  /** Whether everything was acknowledged in that time. */
  async flush(milliseconds = PATIENCE_MS / 2) {
    return (await this.driver.ask("flush", Math.round(milliseconds)))[0] === "true";
  }

  async stats() {
    const numbers = (await this.driver.ask("stats")).map(Number);
    const [queued, accepted, duplicates, rejected, dropped, lost] = numbers;
    return { queued, accepted, duplicates, rejected, dropped, lost };
  }

  problems(kind) {
    const lines = this.driver.heard("problem", kind);
    return lines.map(([events, message = ""]) => ({ events: Number(events), message }));
  }

  /** Waits for a problem of this kind, whose message matches. */
  problem(kind, pattern = /./) {
    return this.driver.until(`a "${kind}" problem that matches ${pattern}`, () =>
      this.problems(kind).find(({ message }) => pattern.test(message)),
    );
  }

  #note(session, event) {
    const bad = JSON.stringify([session, event]).includes(BAD);
    this.ledger.push({ session, event, fate: bad ? Fate.MALFORMED : Fate.STORED });
  }
}
