// The built `playvane serve`, on free loopback ports and a temporary database.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { env } from "node:process";

export async function startServer() {
  const directory = mkdtempSync(join(tmpdir(), "playvane-"));
  const child = spawn(env.PLAYVANE, [
    "serve",
    "--db",
    join(directory, "test.db"),
    "--grpc",
    "127.0.0.1:0",
    "--http",
    "127.0.0.1:0",
    "--no-background-fits",
  ]);
  const exited = once(child, "exit");
  const url = await new Promise((resolve, reject) => {
    let log = "";
    child.stderr.on("data", (text) => {
      log += text;
      const address = / http=(\S+) /.exec(log);
      if (address) resolve(`http://${address[1]}/`);
    });
    exited.then(() => reject(new Error(`the server did not start: ${log}`)), reject);
  });
  return {
    url,
    async call(method, request) {
      const response = await fetch(`${url}playvane.v1.${method}`, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(request),
      });
      const reply = await response.json();
      assert.ok(response.ok, reply.message);
      return reply;
    },
    async stop() {
      child.kill();
      await exited;
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
