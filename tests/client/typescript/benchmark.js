// What tracking an action costs a game, and what delivering it to a real server does. Times are CPU
// time, which a busy machine changes less. Costs count every thread, and blocks the event loop's.
// Usage: node benchmark.js [EVENTS_IN_A_RUN]
import assert from "node:assert/strict";
import { log } from "node:console";
import { readFileSync } from "node:fs";
import { argv, cpuUsage } from "node:process";
import { clearInterval, setInterval } from "node:timers";
import { require } from "./package.js";
import { startTown } from "./town.js";

const { Client } = require("playvane");

const EVENTS = Number(argv[2] ?? 50_000);
const RUNS = 9;
const TYPES = ["look", "talk", "read", "move"];
const SHAPES = {
  type: (type) => ({ type }),
  "+ playTimeMs": (type, i) => ({ type, playTimeMs: i * 16.7 }),
  "+ location": (type, i) => ({ type, playTimeMs: i * 16.7, location: "square" }),
};

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

function cpuNs() {
  const { user, system } = cpuUsage();
  return (user + system) * 1e3;
}

function eventLoopNs() {
  // Asking for the process's time brings Linux's count for this thread up to date.
  cpuUsage();
  return parseInt(readFileSync("/proc/thread-self/schedstat", "utf8"));
}

let playersSoFar = 0;

async function measure(client, players, shape) {
  const sessions = Array.from({ length: players }, () => client.startSession(`p${playersSoFar++}`));
  const start = cpuNs();
  for (let i = 0; i < EVENTS; ++i) {
    const type = TYPES[(i + Math.floor(i / players)) % TYPES.length];
    sessions[i % players].trackAction(shape(type, i));
  }
  const trackNs = (cpuNs() - start) / EVENTS;

  let last = eventLoopNs();
  let blockNs = 0;
  const tick = () => {
    const now = eventLoopNs();
    [blockNs, last] = [Math.max(blockNs, now - last), now];
  };
  const ticker = setInterval(tick, 1);
  assert.ok(await client.flush(300_000));
  clearInterval(ticker);
  tick();
  return { trackNs, wholeNs: (cpuNs() - start) / EVENTS, blockMs: blockNs / 1e6 };
}

const server = await startTown();
try {
  const client = new Client({ url: server.url, game: "town", maxQueuedEvents: EVENTS });
  const first = await measure(client, 1000, SHAPES.type);
  log(`The first run, with nothing compiled yet, blocks for ${first.blockMs.toFixed(1)} ms.`);
  log("action\tplayers\ttrack ns\twhole ns\tlongest block ms: median run\tworst run");
  let tracked = EVENTS;
  for (const [name, shape] of Object.entries(SHAPES)) {
    for (const players of [1, 1000]) {
      const runs = [];
      for (let run = 0; run < RUNS; ++run) runs.push(await measure(client, players, shape));
      tracked += RUNS * EVENTS;
      const of = (figure) => runs.map((run) => run[figure]);
      const costs = [median(of("trackNs")), median(of("wholeNs"))].map(Math.round);
      const blocks = [median(of("blockMs")), Math.max(...of("blockMs"))].map((ms) => ms.toFixed(1));
      log([name, players, ...costs, ...blocks].join("\t"));
    }
  }
  const { accepted, duplicates } = client.stats();
  assert.equal(accepted + duplicates, tracked);
} finally {
  await server.stop();
}
