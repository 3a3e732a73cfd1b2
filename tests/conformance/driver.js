// A driver's process, and the lines that pass to and from it. README.md gives the protocol.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { until } from "./patience.js";

const ANSWERS = new Set(["decision", "ranking", "player", "link", "flushed", "stats"]);
const NEWS = new Set(["problem", "notice", "withdraw"]);

export class Driver {
  /** Every line so far, in either direction, and what it wrote to standard error. */
  transcript = [];
  /** The words of each line that it has printed. */
  lines = [];

  #child;
  #ending;
  /** For each question's name, its answers. */
  #answers = new Map();

  constructor([program, ...words]) {
    this.#child = spawn(program, words);
    this.#child.on("error", (error) => (this.#ending = error.message));
    this.#child.on("close", (code, signal) => (this.#ending ??= `status ${signal ?? code}`));
    // If it has gone, the next wait says so.
    this.#child.stdin.on("error", () => {});
    createInterface(this.#child.stderr).on("line", (line) => this.transcript.push(`! ${line}`));
    createInterface(this.#child.stdout).on("line", (line) => {
      this.transcript.push(`< ${line}`);
      const words = line.split("\t");
      this.lines.push(words);
      if (ANSWERS.has(words[0])) this.#answers.get(words[1])?.push(words.slice(2));
    });
  }

  send(...words) {
    const line = words.join("\t");
    this.transcript.push(`> ${line}`);
    this.#child.stdin.write(`${line}\n`);
  }

  /** Sends a question at once, and gives the words of its answer that follow its name. */
  ask(command, ...words) {
    const name = `q${this.#answers.size + 1}`;
    const answers = [];
    this.#answers.set(name, answers);
    this.send(command, name, ...words);
    return this.until(`the answer to ${command} ${name}`, () => answers[0]);
  }

  /** The other words of each line so far that starts with these. */
  heard(...start) {
    const matches = this.lines.filter((words) => start.every((word, i) => words[i] === word));
    return matches.map((words) => words.slice(start.length));
  }

  /** As `until`, and fails at once if the driver has gone. */
  until(what, attempt) {
    return until(what, async () => {
      assert.ok(!this.#ending, `the driver ended with ${this.#ending}, before ${what}`);
      return attempt();
    });
  }

  /** Ends its input, and checks all that it printed. */
  async finish() {
    this.#child.stdin.end();
    await until("the driver to exit", () => this.#ending);
    assert.equal(this.#ending, "status 0", `the driver ended with ${this.#ending}`);
    for (const [kind, name] of this.lines) {
      const known = NEWS.has(kind) || (ANSWERS.has(kind) && this.#answers.has(name));
      assert.ok(known, `the driver printed a stray line: ${kind} ${name}`);
    }
    for (const [name, { length }] of this.#answers)
      assert.equal(length, 1, `${name} got ${length} answers`);
  }

  kill() {
    this.#child.stdin.destroy();
    this.#child.kill("SIGKILL");
  }
}
