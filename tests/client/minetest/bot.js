// A Minetest client with no screen. It joins, walks, digs, places, crafts and fills in forms by the
// same messages as a player's.
import { Buffer } from "node:buffer";
import { until } from "../../conformance/patience.js";
import { Connection, int8, int16, int32 } from "./connection.js";

const ToServer = {
  INIT: 0x02,
  INIT2: 0x11,
  POSITION: 0x23,
  INVENTORY_ACTION: 0x31,
  CHAT: 0x32,
  INTERACT: 0x39,
  FIELDS: 0x3c,
  READY: 0x43,
  FIRST_SRP: 0x50,
};
const ToClient = { HELLO: 0x02, ACCEPT: 0x03, CHAT: 0x2f, MOVE: 0x34, MEDIA: 0x3c, FORM: 0x44 };
const Interaction = { START_DIGGING: 0, DUG: 2, PLACE: 3, USE: 4 };
const [MAP_FORMAT, PROTOCOL] = [29, 41];

const text = (value) => Buffer.concat([int16(value.length), Buffer.from(value)]);
const longText = (value) => Buffer.concat([int32(value.length), Buffer.from(value)]);
const axes = ({ x, y, z }) => [x, y, z];

export class Bot {
  pos = { x: 0, y: 8.5, z: 0 };
  yaw = 0;
  chat = [];
  forms = [];
  #connection;
  #greeted = false;
  #joined = false;
  #requests = 0;
  #replies = new Map();

  /** The name must be new to the world, since the bot can register and cannot log in. */
  constructor(name, port) {
    this.name = name;
    this.#connection = new Connection(port, (command, body) => this.#receive(command, body));
  }

  async join() {
    await until("an id from Minetest", () => this.#connection.hasId);
    const versions = [int8(MAP_FORMAT), int16(0), int16(PROTOCOL), int16(PROTOCOL)];
    // The server ignores this until it has noticed the connection.
    await until("a greeting", () => {
      this.#connection.send(ToServer.INIT, ...versions, text(this.name));
      return this.#greeted;
    });
    await until("the bot to join", () => this.#joined);
    await this.stage("emerge");
  }

  leave() {
    this.#connection.close();
  }

  say(message) {
    const wide = Buffer.from(message, "utf16le").swap16();
    this.#connection.send(ToServer.CHAT, int16(message.length), wide);
  }

  hear(pattern, from = 0) {
    const find = () => this.chat.slice(from).find((line) => pattern.test(line));
    return until(`chat like ${pattern}`, find);
  }

  /** Runs a command of the stage mod, after all that the bot has done so far. */
  async stage(command, argument) {
    const id = ++this.#requests;
    this.say(`/stage ${JSON.stringify({ id, command, argument })}`);
    return until(`the stage to ${command}`, () => this.#replies.get(id));
  }

  moveTo(x, z) {
    this.pos = { ...this.pos, x, z };
    this.#connection.send(ToServer.POSITION, ...this.#stance());
  }

  dig(pos) {
    this.#interact(Interaction.START_DIGGING, pos);
    this.#interact(Interaction.DUG, pos);
  }

  /** Right-clicks the top of a node with the item in `slot`. */
  place(pos, slot) {
    this.#interact(Interaction.PLACE, pos, slot);
  }

  /** Left-clicks the top of a node with the first item, such as a hoe. */
  use(pos) {
    this.#interact(Interaction.USE, pos);
  }

  craft() {
    this.#connection.send(ToServer.INVENTORY_ACTION, Buffer.from("Craft 1 current_player "));
  }

  press(form, button) {
    this.#connection.send(ToServer.FIELDS, text(form), int16(1), text(button), longText(""));
  }

  #stance() {
    const [position, speed] = [axes(this.pos).map((n) => Math.round(n * 1000)), [0, 0, 0]];
    const [pitch, keys, fieldOfView, rangeInBlocks] = [0, 0, 100, 1];
    const numbers = [...position, ...speed, pitch, this.yaw * 100, keys];
    return [...numbers.map(int32), int8(fieldOfView), int8(rangeInBlocks)];
  }

  #interact(action, under, slot = 0) {
    const [version, node] = [0, 1];
    const nodes = [...axes(under), ...axes({ ...under, y: under.y + 1 })].map(int16);
    const pointed = longText(Buffer.concat([int8(version), int8(node), ...nodes]));
    this.#connection.send(ToServer.INTERACT, int8(action), int16(slot), pointed, ...this.#stance());
  }

  #receive(command, body) {
    const send = (...message) => this.#connection.send(...message);
    if (command === ToClient.HELLO) {
      this.#greeted = true;
      send(ToServer.FIRST_SRP, text("salt"), text("verifier"), int8(0));
    } else if (command === ToClient.ACCEPT) {
      send(ToServer.INIT2, text("en"));
    } else if (command === ToClient.MEDIA) {
      send(ToServer.READY, ...[5, 6, 1, 0].map(int8), text("bot"), int16(4));
    } else if (command === ToClient.MOVE) {
      this.#joined = true;
    } else if (command === ToClient.FORM) {
      const form = body.toString("utf8", 4, 4 + body.readUInt32BE(0));
      if (form) this.forms.push(form);
    } else if (command === ToClient.CHAT) {
      const at = 4 + 2 * body.readUInt16BE(2);
      const wide = body.subarray(at + 2, at + 2 + 2 * body.readUInt16BE(at));
      const line = Buffer.from(wide).swap16().toString("utf16le");
      const [, id, json] = /^stage (\d+) (.*)/s.exec(line) ?? [];
      // The engine writes an empty table as null.
      if (id) this.#replies.set(Number(id), JSON.parse(json) ?? []);
      else this.chat.push(line);
    }
  }
}
