// A flat world in a temporary folder, with the mod installed, and Debian's headless server for it.
import { execFileSync, spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { until } from "../../conformance/patience.js";
import { Bot } from "./bot.js";

// From deploy/install-packages. The script in /usr/games would use the system's settings and log.
const PROGRAM = "/usr/local/bin/minetestserver";
const WORLD = {
  gameid: "minetest",
  player_backend: "sqlite3",
  auth_backend: "sqlite3",
  mod_storage_backend: "sqlite3",
};
const SETTINGS = {
  bind_address: "127.0.0.1",
  ipv6_server: false,
  server_announce: false,
  "secure.http_mods": "playvane",
  // The bot is quicker than a player may be.
  disable_anticheat: true,
  dedicated_server_step: 0.005,
  chat_message_limit_per_10sec: 0,
  chat_message_max_size: 2000,
  max_block_generate_distance: 1,
  max_block_send_distance: 1,
  active_block_mgmt_interval: 0.2,
  server_map_save_interval: 0.2,
  sqlite_synchronous: 0,
  enable_damage: false,
  static_spawnpoint: "0,8.5,0",
  fixed_map_seed: 1,
  mg_name: "flat",
  mg_flags: "nocaves,nodungeons,light,nodecorations,nobiomes,noores",
};

function writeSettings(path, settings) {
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${value}\n`);
  writeFileSync(path, lines.join(""));
}

async function freePort() {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  await once(socket, "listening");
  const { port } = socket.address();
  await once(socket.close(), "close");
  return port;
}

export class World {
  log = "";
  #home = mkdtempSync(join(tmpdir(), "playvane-minetest-"));
  #folder = join(this.#home, "world");
  #bots = [];
  #server;
  #exited;

  constructor() {
    const mods = join(this.#folder, "worldmods");
    execFileSync("client/minetest/install", [mods]);
    cpSync("tests/client/minetest/stage", join(mods, "stage"), { recursive: true });
    writeSettings(join(this.#folder, "world.mt"), WORLD);
    this.definition = join(mods, "playvane/game.json");
  }

  async start(settings) {
    this.port = await freePort();
    const config = join(this.#home, "minetest.conf");
    writeSettings(config, { ...SETTINGS, port: this.port, ...settings });
    // Lets the bots register again under their names.
    rmSync(join(this.#folder, "auth.sqlite"), { force: true });
    const flags = ["--config", config, "--world", this.#folder, "--logfile", "", "--info"];
    this.#server = spawn(PROGRAM, flags, { env: { HOME: this.#home } });
    this.#exited = once(this.#server, "close");
    this.log = "";
    for (const stream of [this.#server.stdout, this.#server.stderr]) {
      stream.on("data", (text) => (this.log += text));
    }
    await this.logs(/listening on 127\.0\.0\.1/);
  }

  logs(pattern) {
    return until(`Minetest to log ${pattern}`, () => pattern.test(this.log));
  }

  async join(name) {
    const bot = new Bot(name, this.port);
    this.#bots.push(bot);
    await bot.join();
    return bot;
  }

  async stop(signal) {
    this.#server?.kill(signal);
    await this.#exited;
    for (const bot of this.#bots.splice(0)) bot.leave();
  }

  async remove() {
    await this.stop("SIGKILL");
    rmSync(this.#home, { recursive: true });
  }
}
