// The TypeScript client, as the conformance suite drives it.
import { argv, stdin, stdout } from "node:process";
import { createInterface } from "node:readline";
import { require } from "./package.js";

const { Client } = require("playvane");

const print = (...words) =>
  stdout.write(`${words.map((word = "") => `${word}`.replace(/\s/g, " ")).join("\t")}\n`);
const list = (word) => (word ? word.split(",") : []);
const ids = (items) => items.map(({ id }) => id).join();

const [url, game, limit] = argv.slice(-3);
const client = new Client({
  url,
  game,
  maxQueuedEvents: Number(limit) || undefined,
  minBackoffMs: 20,
  maxBackoffMs: 200,
  callTimeoutMs: 1000,
  answerTimeoutMs: 1000,
  withdrawalIntervalMs: 100,
  onProblem: ({ kind, events, message }) =>
    print("problem", kind === "unknownDistraction" ? "unknown" : kind, events, message),
  onNotice: ({ playerId, kind, favorite }) =>
    print("notice", playerId, kind, ...(kind === "ended" ? [favorite] : [])),
  onWithdrawal: ({ session, distraction }) => print("withdraw", session.playerId, distraction),
});

const sessions = new Map();
const commands = {
  session: (s, player) => sessions.set(s, client.startSession(player)),
  action(s, type, distraction, count) {
    for (let i = 0; i < Number(count); ++i) sessions.get(s).trackAction({ type, distraction });
  },
  scene: (s, location, available, placed) =>
    sessions.get(s).trackScene({ location, available: list(available), placed: list(placed) }),
  metric: (s, name, value) =>
    sessions.get(s).trackMetric({ name, value: value === "inf" ? Infinity : Number(value) }),
  end: (s) => sessions.get(s).end(),
  async decide(q, s, location, available) {
    const session = sessions.get(s);
    const decision = await session.decide({ location, available: list(available) });
    session.trackScene(decision.toScene());
    print("decision", q, ids(decision.place), decision.error);
  },
  async rank(q, s, count) {
    const { items, error } = await sessions.get(s).rank({ count: Number(count) });
    print("ranking", q, ids(items), error);
  },
  async player(q, player) {
    const { favorite, actionCount, error } = await client.getPlayer(player);
    print("player", q, favorite, actionCount, error);
  },
  link: async (q, guest, player) => print("link", q, (await client.link(guest, player)).error),
  key: (key) => client.setKey(key),
  flush: async (q, ms) => print("flushed", q, await client.flush(Number(ms))),
  stats(q) {
    const { queued, accepted, duplicates, rejected, dropped, lost } = client.stats();
    print("stats", q, queued, accepted, duplicates, rejected, dropped, lost);
  },
};

for await (const line of createInterface({ input: stdin })) {
  const [command, ...words] = line.replaceAll("<BAD>", "\ud83d").split("\t");
  commands[command](...words);
}
await client.close();
