// One scenario's server, proxy and driver.
import assert from "node:assert/strict";
import { startServer } from "../server/dashboard/server.js";
import { audit } from "./audit.js";
import { Driver } from "./driver.js";
import { Game } from "./game.js";
import { Proxy } from "./proxy.js";
import { TOWN } from "./town.js";

const TRANSCRIPT_LINES = 25;

/**
 * Plays a scenario with a new driver, and audits the outcome. Beside `name` and `play`, a scenario
 * may give the `queue`'s limit, the server's `adminKey`, and `defined: false` for a server that
 * lacks the game. An error carries the end of the driver's `transcript`.
 */
export async function perform({ play, queue = 0, adminKey, defined = true }, command) {
  const server = await startServer({ adminKey });
  const proxy = new Proxy();
  proxy.upstream = server.url;
  const driver = new Driver([...command, await proxy.listen(), TOWN.id, `${queue}`]);
  const game = new Game(driver);
  const stage = {
    server,
    proxy,
    driver,
    game,
    define: (changes) => server.call("OpsService/PutGame", { game: { ...TOWN, ...changes } }),
    drain: async () => assert.ok(await game.flush(), "the queue did not drain"),
    halt(signal) {
      proxy.upstream = undefined;
      return server.halt(signal);
    },
    async resume() {
      // Another scenario may have been given the old ports.
      await server.restart({ newPorts: true });
      proxy.upstream = server.url;
    },
  };
  try {
    if (defined) await stage.define();
    await play(stage);
    proxy.heal();
    await audit(server, game);
    await driver.finish();
    assert.ok(proxy.offences.length === 0, proxy.offences[0]);
  } catch (error) {
    // A client that is stuck says the same thing over and over.
    const lines = driver.transcript.filter((line, i, all) => line !== all[i - 1]);
    error.transcript = [...proxy.offences.slice(0, 1), ...lines.slice(-TRANSCRIPT_LINES)];
    throw error;
  } finally {
    driver.kill();
    proxy.close();
    await server.stop();
  }
}
