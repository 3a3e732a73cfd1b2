// Stands between a client and the server, and does to each call what the present fault says.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { readRequest } from "./messages.js";
import { until } from "./patience.js";

const MAX_CALL_BYTES = 512 << 10;
const SERVICE = "/playvane.v1.GameService/";

/** In place of a reply: the connection breaks. */
export const BROKEN = Symbol("broken");

export const carriesEvents = (call) => call.events > 0;
export const always = () => true;

export class Proxy {
  /** The server's URL. While there is none, connections break. */
  upstream;
  /** Every call so far. */
  calls = [];
  /** What the client did that no client may. */
  offences = [];

  #fault;
  #server = createServer({ keepAliveTimeout: 0 }, (incoming, response) =>
    this.#serve(incoming, response).catch((error) => {
      this.offences.push(`a call could not be handled: ${error.stack}`);
      response.destroy();
    }),
  );

  /** Returns its URL. */
  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  /**
   * From now on, `fault(call)` gives the reply to each call that `picks` accepts: BROKEN, or
   * {status, headers, body}. Returns the list of those calls, which grows.
   */
  inject(fault, picks = carriesEvents) {
    const struck = [];
    this.#fault = (call) => {
      if (!picks(call)) return call.forward();
      struck.push(call);
      return fault(call);
    };
    return struck;
  }

  heal() {
    this.#fault = undefined;
  }

  /** Waits until a list from `inject` has `count` calls. */
  strikes(struck, count) {
    return until(`call ${count} to meet the fault`, () => struck.length >= count);
  }

  async #serve(incoming, response) {
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const { url, headers } = incoming;
    if (!url.startsWith(SERVICE)) {
      this.offences.push(`it called ${url}`);
      return response.writeHead(404).end();
    }
    if (body.length > MAX_CALL_BYTES) this.offences.push(`it sent a call of ${body.length} bytes`);
    const call = {
      ...readRequest(url, headers["content-type"], body),
      url,
      headers,
      body,
      /** Whether the client still waits for the reply. */
      open: true,
      forward: (other = body) => this.#forward(url, headers, other),
    };
    response.on("close", () => (call.open = false));
    this.calls.push(call);
    call.reply = this.#fault ? this.#fault(call) : call.forward();
    const reply = await call.reply;
    if (reply === BROKEN) return response.destroy();
    const length = Buffer.byteLength(reply.body);
    response.writeHead(reply.status, { "Content-Length": length, ...reply.headers });
    if (reply.cutAt === undefined) return response.end(reply.body);
    response.write(reply.body.subarray(0, reply.cutAt), () => response.destroy());
  }

  async #forward(path, { authorization, "content-type": type }, body) {
    if (!this.upstream) return BROKEN;
    const headers = {
      ...(type && { "content-type": type }),
      ...(authorization && { authorization }),
    };
    const outgoing = request(this.upstream, { path, method: "POST", headers, agent: false });
    // A server that is killed can break the connection after the reply's headers too.
    outgoing.on("error", () => {});
    try {
      const [reply] = await once(outgoing.end(body), "response");
      return {
        status: reply.statusCode,
        headers: { "Content-Type": reply.headers["content-type"] },
        body: await buffer(reply),
      };
    } catch {
      return BROKEN;
    }
  }
}
