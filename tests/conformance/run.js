// Drives one client through every scenario. README.md describes the suite and its drivers.
import { error as complain, log } from "node:console";
import process, { argv, env, exit } from "node:process";
import delivery from "./scenarios/delivery.js";
import links from "./scenarios/links.js";
import losses from "./scenarios/losses.js";
import news from "./scenarios/news.js";
import questions from "./scenarios/questions.js";
import { perform } from "./stage.js";

// Scenarios mostly wait, for a pause or a timeout.
const AT_ONCE = 4;
// A client that is stuck would otherwise use up the suite's patience in every scenario.
const MAX_FAILURES = 6;
const LINE_LENGTH = 300;

const split = argv.indexOf("--");
const [client, pattern = ""] = argv.slice(2, split);
const command = argv.slice(split + 1);
if (split < 3 || split > 4 || command.length === 0 || !env.PLAYVANE) {
  complain("usage: PLAYVANE=PROGRAM node tests/conformance/run.js NAME [PATTERN] -- COMMAND...");
  exit(2);
}

const scenarios = [...news, ...questions, ...links, ...losses, ...delivery].filter(({ name }) =>
  new RegExp(pattern).test(name),
);
if (scenarios.length === 0) {
  complain(`no scenario matches ${pattern}`);
  exit(2);
}

const since = (start) => `${((Date.now() - start) / 1000).toFixed(1)} s`;
const began = Date.now();
const waiting = [...scenarios];
let passes = 0;
let failures = 0;

async function work() {
  while (waiting.length > 0 && failures < MAX_FAILURES) {
    const scenario = waiting.shift();
    const start = Date.now();
    try {
      await perform(scenario, command);
      ++passes;
      log(`ok    ${scenario.name} (${since(start)})`);
    } catch (error) {
      ++failures;
      const place = /scenarios\/\w+\.js:\d+/.exec(error.stack) ?? [];
      const lines = [...error.message.split("\n"), ...place, ...(error.transcript ?? [])];
      log(`FAIL  ${scenario.name} (${since(start)})`);
      for (const line of lines) log(`        ${line.slice(0, LINE_LENGTH)}`);
    }
  }
}

// A scenario that fails leaves its other questions waiting, and they fail later.
process.on("unhandledRejection", (error) => error.code === "ERR_ASSERTION" || complain(error));

await Promise.all(Array.from({ length: AT_ONCE }, work));
log(`${client} passed ${passes} of ${scenarios.length} scenarios in ${since(began)}.`);
exit(passes === scenarios.length ? 0 : 1);
