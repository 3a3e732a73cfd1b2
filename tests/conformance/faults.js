// What can befall a call. Each fault takes a call from the proxy, and gives the reply.
import { setTimeout as sleep } from "node:timers/promises";
import { BROKEN } from "./proxy.js";
import { TOWN } from "./town.js";

const reply = (status, type, body) => ({ status, headers: { "Content-Type": type }, body });

export const lostRequest = () => BROKEN;
export const lostReply = (call) => call.forward().then(() => BROKEN);
export const hang = () => new Promise(() => {});
export const slow = (call) => sleep(100).then(() => call.forward());

/** Gives a fault that holds calls back, and a function that lets them all go on. */
export function held() {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  return [(call) => released.then(() => call.forward()), release];
}

export async function cutReply(call) {
  const real = await call.forward();
  return real === BROKEN ? real : { ...real, cutAt: real.body.length >> 1 };
}

export const page = (status) => () =>
  reply(status, "text/html", `<html>\r\n<body><h1>${status}</h1></body>\r\n</html>\r\n`);

export const redirect = (call) => ({
  status: 307,
  headers: { Location: `/elsewhere${call.url}` },
  body: "",
});

/** A 200 with the type that the client expects, and this body. */
export const success = (body) => (call) => reply(200, call.format.type, body);

/** A whole call's failure, as the server writes it. */
export const refusal = (status, code, message) => () =>
  reply(status, "application/json", JSON.stringify({ code, message }));

export const overload = refusal(429, "resource_exhausted", "too much is waiting to be committed");

/** Stores nothing, and acknowledges the numbers that `edit` makes of the right ones. */
export const forged = (edit) => (call) => {
  const numbers = edit(call.entries.map(({ first, count }) => first + count));
  return success(call.format.writeReply([numbers.map(call.format.acknowledgement)]))(call);
};

/** The parts that `picks` accepts fail with an `error`, and the server gets the others. */
export const failingAlone = (picks) => async (call) => {
  const { format, lists } = call;
  if (!lists.flat().some(picks)) return call.forward();
  if (call.method !== "Step") return overload();
  const rest = lists.map((parts) => parts.filter((part) => !picks(part)).map((p) => p.message));
  const real = await call.forward(format.writeRequest(TOWN.id, rest));
  if (real.status !== 200) return real;
  const results = format.readReply(real.body);
  const error = format.error({ code: 14, message: "the partition is moving", retry: true });
  const merged = lists.map((parts, list) =>
    parts.map((part) => (picks(part) ? error : results[list].shift())),
  );
  return { ...real, body: format.writeReply(merged) };
};
