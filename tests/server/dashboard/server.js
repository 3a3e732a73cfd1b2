// The built `playvane serve`, on free loopback ports and a temporary database. If TEST_POSTGRES
// names a PostgreSQL, it is a cluster of two: pages come from one server, and calls go to the other.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { env } from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

const FREE_PORTS = { grpc: "127.0.0.1:0", http: "127.0.0.1:0" };

function newDatabase(directory) {
  if (!env.TEST_POSTGRES) return join(directory, "test.db");
  const name = `test_${randomUUID().slice(0, 8)}`;
  execFileSync("psql", [env.TEST_POSTGRES, "--quiet", "--command", `CREATE DATABASE ${name}`]);
  return env.TEST_POSTGRES.replace(/\/postgres(?=\?|$)/, `/${name}`);
}

async function serve(flags, { grpc, http }) {
  const child = spawn(env.PLAYVANE, ["serve", "--grpc", grpc, "--http", http, ...flags]);
  const exited = once(child, "exit");
  const addresses = await new Promise((resolve, reject) => {
    let log = "";
    child.stderr.on("data", (text) => {
      log += text;
      const found = / grpc=(?<grpc>\S+) http=(?<http>\S+) /.exec(log);
      if (found) resolve(found.groups);
    });
    exited.then(() => reject(new Error(`the server did not start: ${log}`)), reject);
  });
  const stop = async (signal) => {
    child.kill(signal);
    await exited;
  };
  return { ...addresses, stop };
}

/**
 * With `adminKey`, the server needs keys, and `call` and `run` send that one. With `daysAgo`, its
 * clock is that far behind.
 */
export async function startServer({ adminKey, daysAgo = 0, extraFlags = [] } = {}) {
  const directory = mkdtempSync(join(tmpdir(), "playvane-"));
  const keyFile = join(directory, "admin.key");
  if (adminKey) writeFileSync(keyFile, adminKey, { mode: 0o600 });
  const database = newDatabase(directory);
  const flags = [
    ...["--db", database, "--no-background-fits", ...extraFlags],
    ...(adminKey ? ["--admin-key-file", keyFile] : []),
    ...(env.TEST_POSTGRES ? ["--lease", "3s", "--partitions", "4"] : []),
  ];
  let servers = env.TEST_POSTGRES ? [FREE_PORTS, FREE_PORTS] : [FREE_PORTS];
  const halt = (signal) => Promise.all(servers.map((server) => server.stop?.(signal)));
  const restart = async ({ daysAgo = 0, newPorts = false } = {}) => {
    await halt();
    if (newPorts) servers = servers.map(() => FREE_PORTS);
    const start = (addresses) => serve([...flags, "--days-ago", `${daysAgo}`], addresses);
    servers = await Promise.all(servers.map(start));
    for (const { http } of servers)
      while (!(await fetch(`http://${http}/readyz`)).ok) await sleep(50);
  };
  await restart({ daysAgo });
  return {
    get url() {
      return `http://${servers[0].http}/`;
    },
    database,
    async call(method, request) {
      const response = await fetch(`http://${servers.at(-1).http}/playvane.v1.${method}`, {
        method: "POST",
        headers: {
          "Content-Type": "application/json",
          // A connection that outlived a restart would fail the next call.
          Connection: "close",
          ...(adminKey && { Authorization: `Bearer ${adminKey}` }),
        },
        body: JSON.stringify(request),
      });
      const reply = await response.json();
      assert.ok(response.ok, reply.message);
      return reply;
    },
    /** Runs a `playvane` command against it, and returns what that printed. */
    run: (...words) =>
      execFileSync(env.PLAYVANE, [...words, "--server", servers.at(-1).grpc], {
        encoding: "utf8",
        env: { ...env, ...(adminKey && { PLAYVANE_KEY: adminKey }) },
      }),
    /** Stops serving until `restart`, which keeps the data and, without `newPorts`, the addresses. */
    halt,
    restart,
    async stop() {
      await halt();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
