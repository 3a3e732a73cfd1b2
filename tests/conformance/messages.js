// Step's request and reply as lists of parts, in JSON or in Protobuf, so that a fault can change
// one part and leave the others as they were.
import { Buffer } from "node:buffer";

// In the order of their field numbers, which start at 2 in a request and at 1 in a reply.
const REQUEST_LISTS = ["sessions", "decide", "rank", "getPlayer", "manageStory", "link"];
const REPLY_LISTS = ["sessions", "decisions", "rankings", "players", "stories", "links"];
const SESSIONS = 0;
const LINKS = 5;

function varint(value) {
  const bytes = [];
  for (; value >= 128; value = Math.floor(value / 128)) bytes.push((value % 128) + 128);
  return Buffer.from([...bytes, value]);
}

/** One encoded field, whose value is a number, text or a message. */
function field(number, value) {
  if (typeof value === "number") return Buffer.concat([varint(number * 8), varint(value)]);
  const bytes = Buffer.from(value);
  return Buffer.concat([varint(number * 8 + 2), varint(bytes.length), bytes]);
}

/** The values of a field, in a message that has no fixed-width fields of its own. */
function valuesOf(message, number) {
  const values = [];
  let at = 0;
  const next = () => {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = message.readUInt8(at++);
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  };
  while (at < message.length) {
    const tag = next();
    let value = next();
    if (tag % 8 === 2) value = message.subarray(at, (at += value));
    if (tag >> 3 === number) values.push(value);
  }
  return values;
}

const fieldsOf = (lists, first) =>
  lists.flatMap((parts, list) => parts.map((part) => field(first + list, part)));

const protobuf = {
  type: "application/proto",
  readRequest: (body) => REQUEST_LISTS.map((_, list) => valuesOf(body, list + 2)),
  readReply: (body) => REPLY_LISTS.map((_, list) => valuesOf(body, list + 1)),
  writeRequest: (game, lists) => Buffer.concat([field(1, game), ...fieldsOf(lists, 2)]),
  writeReply: (lists) => Buffer.concat(fieldsOf(lists, 1)),
  players(part, list) {
    const numbers = { [SESSIONS]: [1], [LINKS]: [2, 3] }[list] ?? [2];
    return numbers.flatMap((number) => valuesOf(part, number).map(String));
  },
  span: (entry) => ({ first: valuesOf(entry, 3)[0], count: valuesOf(entry, 4).length }),
  acknowledgement: (nextSeq) => field(1, nextSeq),
  error: ({ code, message, retry }) =>
    field(15, Buffer.concat([field(1, code), field(2, message), field(3, Number(retry))])),
};

// Lua writes {} for an empty list.
const listOf = (value) => (Array.isArray(value) ? value : []);
const readLists = (names, object) => names.map((name) => listOf(object[name]));
const named = (names, lists) => Object.fromEntries(lists.map((parts, i) => [names[i], parts]));

// The server takes a field's name in the protos too, such as player_id.
const camelCase = (text) =>
  text.replace(/"[a-z_]+"\s*:/g, (name) => name.replace(/_(.)/g, (_, c) => c.toUpperCase()));
// It also reads these words, which JSON lacks.
const finite = (text) => text.replace(/:\s*-?(NaN|Infinity)/g, ":null");

const json = {
  type: "application/json",
  readRequest: (body) => readLists(REQUEST_LISTS, JSON.parse(camelCase(finite(`${body}`)))),
  readReply: (body) => readLists(REPLY_LISTS, JSON.parse(body)),
  writeRequest: (game, lists) => JSON.stringify({ game, ...named(REQUEST_LISTS, lists) }),
  writeReply: (lists) => JSON.stringify(named(REPLY_LISTS, lists)),
  players: (part, list) => (list === LINKS ? [part.guestId, part.playerId] : [part.playerId]),
  span: (entry) => ({ first: Number(entry.firstSeq), count: listOf(entry.events).length }),
  acknowledgement: (nextSeq) => ({ nextSeq: `${nextSeq}` }),
  error: (error) => ({ error }),
};

/**
 * Reads a request. `lists` has its parts in the order of Step's lists, each with its `players` and
 * its encoded `message`. An entry also has its `first` number and its `count` of events.
 */
export function readRequest(path, contentType, body) {
  const format = contentType === protobuf.type ? protobuf : json;
  const method = path.split("/").at(-1);
  // The C++ SDK also uses the older calls. Ingest is the start of Step, and each other is one part.
  const hasLists = method === "Step" || method === "Ingest";
  const only = ["", "Decide", "Rank", "GetPlayer", "ManageStory", "LinkPlayer"].indexOf(method);
  const messages = hasLists
    ? format.readRequest(body)
    : REQUEST_LISTS.map((_, list) => (list === only ? [body] : []));
  const lists = messages.map((parts, list) =>
    parts.map((message) => ({
      message,
      players: format.players(message, list),
      isLink: list === LINKS,
      ...(list === SESSIONS && format.span(message)),
    })),
  );
  return {
    format,
    method,
    lists,
    entries: lists[SESSIONS],
    questions: lists.slice(SESSIONS + 1, LINKS).flat(),
    links: lists[LINKS],
    events: lists[SESSIONS].reduce((sum, entry) => sum + entry.count, 0),
  };
}
