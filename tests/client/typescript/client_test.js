// What the conformance suite does not reach.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, describe, it } from "node:test";
import { require } from "./package.js";
import { startTown, storedEvents } from "./town.js";

const { Client } = require("playvane");

const PATIENCE = 60_000;
const ADDITIONS = {
  content: ["look", "talk", "read"].map((type) => ({
    id: `${type}-quest`,
    types: { [type]: 1 },
    pool: "quests",
    data: `quests/${type}`,
  })),
  story: {
    plotPoints: [{ id: "find-safe" }, { id: "open-safe", afterAll: ["find-safe"], ending: true }],
    weights: { choices: 1 },
  },
};

describe("the client", () => {
  let server;
  function connect(t, options) {
    const problems = [];
    const client = new Client({
      url: server.url,
      game: "town",
      answerTimeoutMs: PATIENCE,
      onProblem: (problem) => problems.push(problem),
      ...options,
    });
    t.after(() => client.close(0));
    return { client, problems };
  }

  async function mock(t, handle) {
    const http = createServer(handle);
    await once(http.listen(0, "127.0.0.1"), "listening");
    t.after(() => (http.close(), http.closeAllConnections()));
    return `http://127.0.0.1:${http.address().port}`;
  }

  before(async () => (server = await startTown({}, ADDITIONS)));
  after(() => server.stop());

  it("sends every field, as it was when tracked", async (t) => {
    const { client, problems } = connect(t);
    const session = client.startSession(17, { labels: { build: "é😀" }, testPlayer: true });
    const scene = { location: "square", available: ["talk"], placed: ["gossip"] };
    const action = { type: "talk", distraction: "gossip", content: "talk-quest", location: "inn" };
    session.trackScene({ ...scene, playTimeMs: 0 });
    scene.placed.pop();
    session.trackAction({ ...action, forced: true, playTimeMs: 1520.6, clientTimeMs: 1.7e12 });
    session.trackAction({ type: "look", playTimeMs: 1600.2 });
    session.trackOffer({ add: ["read"] });
    session.trackMetric({ name: "coins", value: -1.5 });
    session.trackPlot({ id: "find-safe" });
    assert.deepEqual((await session.manageStory()).open, ["open-safe"]);
    assert.deepEqual((await session.manageStory({ restart: true })).open, ["find-safe"]);
    session.end({ playTimeMs: 2000 });
    assert.ok(await client.close(PATIENCE));
    assert.deepEqual(problems, []);
    assert.deepEqual(await storedEvents(server, "17"), [
      { start: { labels: { build: "é😀" }, testPlayer: true } },
      { scene: { ...scene, placed: ["gossip"] }, playTimeMs: "0" },
      { action: { ...action, forced: true }, playTimeMs: "1521", clientTimeMs: "1700000000000" },
      { action: { type: "look" }, playTimeMs: "1600" },
      { offer: { add: ["read"] } },
      { metric: { name: "coins", value: -1.5 } },
      { plot: { id: "find-safe", features: {} } },
      { end: {}, playTimeMs: "2000" },
    ]);
  });

  it("keeps actions apart when there are more kinds than it remembers", async (t) => {
    const calls = t.mock.method(globalThis, "fetch");
    const { client } = connect(t);
    const session = client.startSession("varied");
    const actions = Array.from({ length: 40_000 }, (_, i) => ({
      type: "move",
      [i % 2 ? "location" : "content"]: `place-${(i >> 1) % 9000}`,
    }));
    for (const action of actions) session.trackAction(action);
    assert.ok(await client.flush(PATIENCE));
    const sent = [];
    for (const call of calls.mock.calls) {
      for (const { firstSeq, events } of JSON.parse(call.arguments[1].body).sessions) {
        events.forEach(({ action }, i) => (sent[firstSeq - 1 + i] = action));
      }
    }
    assert.deepEqual(sent, actions);
  });

  it("names a misspelt field or option", async (t) => {
    const { client, problems } = connect(t);
    const session = client.startSession("typist");
    session.trackAction({ type: "read", distration: "old-map" });
    assert.match((await session.rank({ pol: "quests" })).error, /unknown field "pol"/);
    assert.match((await session.decide({ availble: [] })).error, /unknown field "availble"/);
    await client.close();
    assert.match(problems[0].message, /unknown field "distration"/);
    assert.throws(() => connect(t, { apiKey: "k" }), /no option apiKey/);
  });

  it("refuses a number that may stand for another player", async (t) => {
    const { client, problems } = connect(t);
    client.startSession(Number("76561198000000101")).trackAction({ type: "read" });
    await client.close();
    assert.equal(client.stats().rejected, 1);
    assert.match(problems[0].message, /below 2\^53/);
  });

  it("tells a party's members their own distractions from their friends'", async (t) => {
    const { client } = connect(t);
    const [host, friend] = ["host", "friend"].map((id) =>
      client.startSession(id, { testPlayer: true }),
    );
    friend.trackAction({ type: "talk" });
    assert.ok(await client.flush(PATIENCE));
    await server.call("OpsService/TestPlayer", {
      game: "town",
      playerId: "friend",
      command: "TESTER_COMMAND_FORCE_RECOVERY",
    });
    const decision = await host.decide({ available: ["look", "talk"], party: ["friend"] });
    assert.deepEqual(decision.place, [
      { id: "old-map", type: "read", data: "", meantFor: ["friend"] },
    ]);
    const lists = ({ placed, placedForOthers, failed }) => [placed, placedForOthers, failed];
    const of = (options) => lists(decision.toScene(options));
    assert.deepEqual(of(), [[], ["old-map"], []]);
    assert.deepEqual(of({ playerId: "friend" }), [["old-map"], [], []]);
    assert.deepEqual(of({ playerId: "friend", failed: ["old-map"] }), [[], [], ["old-map"]]);
    assert.deepEqual(of({ failed: ["old-map"] }), [[], [], []]);
    const tokens = ["host", "friend"].map(
      (playerId) => decision.toScene({ playerId }).decisionToken,
    );
    assert.equal(new Set(tokens.filter(Boolean)).size, 2);
  });

  it("joins a ranking and a decision in one scene", async (t) => {
    const { client, problems } = connect(t);
    const session = client.startSession("ranked");
    const ranking = await session.rank({
      count: 2,
      pool: "quests",
      location: "inn",
      explain: true,
    });
    assert.equal(ranking.items.length, 2);
    assert.match(ranking.items[0].data, /^quests\//);
    assert.ok(ranking.items[0].explanation.taste > 0);
    session.trackScene((await session.decide(ranking.toScene())).toScene());
    assert.ok(await client.flush(PATIENCE));
    const [{ scene }] = await storedEvents(server, "ranked");
    assert.deepEqual(
      scene.content,
      ranking.items.map(({ id }) => id),
    );
    assert.ok(scene.rankToken && scene.decisionToken && scene.location === "inn");
    assert.deepEqual(problems, []);

    const { refused, items, error } = await session.rank({ pool: "nothing" });
    assert.deepEqual([refused, items], [true, []]);
    assert.match(error, /nothing/);
  });

  it("lets no value from JavaScript cost more than its own event or question", async (t) => {
    const { client, problems } = connect(t, { maxBackoffMs: 100 });
    const session = client.startSession("sloppy");
    const loop = {};
    loop.loop = loop;
    const deep = Array.from({ length: 40 }).reduce((inner) => [inner], []);
    const values = [
      NaN,
      -Infinity,
      -1,
      10n ** 30n,
      "\ud83d",
      {},
      [[1]],
      loop,
      deep,
      Symbol(),
      Date,
    ];
    let tracked = 0;
    const answers = [];
    for (const value of [...values, null, undefined, true, "x".repeat(300_000)]) {
      const calls = [
        () => session.trackAction(value),
        () => session.trackAction({ type: value }),
        () => session.trackAction({ type: "move", playTimeMs: value }),
        () => session.trackScene(value),
        () => session.trackScene({ placed: value }),
        () => session.trackPlot({ id: "find-safe", features: { [String(value).slice(0, 9)]: 1 } }),
        () => session.trackOffer({ gone: [value] }),
        () => session.trackPlot({ id: "find-safe", features: { f: value } }),
        () => client.startSession(value).trackAction({ type: "move" }),
        () => session.trackMetric({ name: "good", value: 1 }),
      ];
      for (const call of calls) call();
      tracked += calls.length;
      answers.push(
        session.decide(value),
        session.decide({ available: value, party: value }),
        session.rank({ count: value, candidates: value }),
        client.getPlayer(value),
        client.link(value, "somebody"),
      );
    }
    const good = session.decide({ available: ["talk"] });
    assert.ok(await client.flush(PATIENCE), JSON.stringify(problems.at(-1)));
    await Promise.all(answers);
    assert.equal((await good).error, undefined);
    const { accepted, duplicates, rejected, dropped } = client.stats();
    assert.equal(accepted + duplicates + rejected + dropped, tracked);
    const metrics = (await storedEvents(server, "sloppy")).filter((event) => event?.metric);
    assert.equal(metrics.length, tracked / 10);
    assert.deepEqual(
      problems.filter(({ kind }) => kind === "retrying"),
      [],
    );
  });

  it("bounds the queue in bytes, and reports drops together", async (t) => {
    const { client, problems } = connect(t);
    const session = client.startSession("large");
    const location = "x".repeat(200 << 10);
    for (let i = 0; i < 400; ++i) session.trackScene({ location });
    assert.deepEqual([client.stats().queued, client.stats().dropped], [327, 73]);
    assert.equal(await client.close(0), false);
    assert.deepEqual([problems[0].events, problems[0].message], [73, "the queue is full"]);
  });

  it("answers everything when it closes, and afterwards", async (t) => {
    const { client, problems } = connect(t, { url: await mock(t, () => {}) });
    const session = client.startSession("closing");
    session.trackAction({ type: "talk" });
    const ask = () => [session.decide(), session.rank(), client.link("closing", "account")];
    const open = ask();
    assert.equal(await client.close(10), false);
    session.trackAction({ type: "talk" });
    for (const { error, refused } of await Promise.all([...open, ...ask()])) {
      assert.deepEqual([error, refused], ["the client is closed", false]);
    }
    await client.flush();
    assert.deepEqual(
      problems.map(({ kind, events }) => `${kind} ${events}`),
      ["dropped 1", "dropped 1"],
    );
  });

  it("keeps a key out of errors", async (t) => {
    const url = await mock(t, (request, response) =>
      response.writeHead(401).end(JSON.stringify({ message: request.headers.authorization })),
    );
    const { client } = connect(t, { url, key: "secret\n" });
    assert.equal((await client.getPlayer("p")).error, "access refused: Bearer [key]");
    client.setKey("sec\nret");
    assert.match((await client.getPlayer("p")).error, /^access refused: the key has characters/);
  });

  it("sends a key in clear only to loopback, unless allowed", async (t) => {
    // No call leaves the process.
    t.mock.method(globalThis, "fetch", async () => globalThis.Response.json({ players: [{}] }));
    for (const [url, sent, allowKeyInClear] of [
      ["http://localhost:7471", true],
      ["http://127.1.2.3", true],
      ["http://[::1]:7471/path/", true],
      ["https://playvane.invalid", true],
      ["http://playvane.invalid", true, true],
      ["http://playvane.invalid", false],
      ["http://127.0.0.1.invalid", false],
      ["http://localhost.invalid", false],
    ]) {
      const calls = fetch.mock.callCount();
      const { client } = connect(t, { url, key: "secret", allowKeyInClear });
      const { error = "" } = await client.getPlayer("p");
      assert.equal(fetch.mock.callCount() - calls, Number(sent), url);
      assert.match(error, sent ? /^$/ : /^access refused: .*allowKeyInClear/);
    }
  });

  it("believes no garbled reply, and throws at none", async (t) => {
    const junk = [null, 0, -1, 1e99, "x", "2", true, [], [null], [{}], {}, { message: 1 }];
    const fields = {
      sessions: ["error", "duplicates", "rejected", "withdraw", "unknownDistractions", "phase"],
      decisions: ["error", "place", "wouldPlace", "members", "token"],
      rankings: ["error", "items", "token"],
    };
    let reply;
    t.mock.method(globalThis, "fetch", async (_, { body }) => {
      const { sessions, decide, rank } = JSON.parse(body);
      const lists = { sessions, decisions: decide, rankings: rank };
      const asked = Object.keys(lists).filter((list) => lists[list]);
      return globalThis.Response.json(Object.fromEntries(asked.map((list) => [list, reply(list)])));
    });
    for (const value of junk) {
      const replies = [() => value, () => [value]];
      for (const field of Object.values(fields).flat()) replies.push(() => [{ [field]: value }]);
      for (reply of replies) {
        const { client } = connect(t);
        const session = client.startSession("garbled");
        for (const answer of await Promise.all([session.decide(), session.rank()]))
          answer.toScene();
        session.trackAction({ type: "talk" });
        assert.equal(await client.close(1), false);
      }
    }
  });

  it("names a malformed option", () => {
    const make = (options) => () => new Client({ url: server.url, game: "town", ...options });
    for (const url of ["127.0.0.1:7471", "localhost:7471", "http://me:secret@127.0.0.1", null]) {
      assert.throws(make({ url }), /^TypeError: playvane: url must be http\[s\]:\/\/HOST\S*$/);
    }
    assert.throws(make({ game: "" }), /game must be/);
    assert.throws(make({ minBackoffMs: NaN }), /minBackoffMs must be/);
  });
});
