// Minetest's transport over UDP: numbered, acknowledged packets, and long messages in chunks.
import { Buffer } from "node:buffer";
import { createSocket } from "node:dgram";
import { clearInterval, setInterval } from "node:timers";

const PROTOCOL_ID = 0x4f457403;
const FIRST_SEQ = 65500;
const RESEND_MS = 300;
const Packet = { CONTROL: 0, ORIGINAL: 1, SPLIT: 2, RELIABLE: 3 };
const Control = { ACK: 0, SET_PEER_ID: 1, DISCONNECT: 3 };

const integer = (size) => (value) => {
  const bytes = Buffer.alloc(size);
  bytes[value < 0 ? "writeIntBE" : "writeUIntBE"](value, 0, size);
  return bytes;
};
export const [int8, int16, int32] = [1, 2, 4].map(integer);

export class Connection {
  #socket = createSocket({ type: "udp4", recvBufferSize: 1 << 22 });
  #peerId = 0;
  #nextSeq = FIRST_SEQ;
  #unacknowledged = new Map();
  #channels = [0, 1, 2].map(() => ({ nextSeq: FIRST_SEQ, early: new Map(), chunks: new Map() }));
  #timer = setInterval(() => this.#unacknowledged.forEach((p) => this.#write(0, p)), RESEND_MS);

  /** `onMessage` gets each command's number and body. */
  constructor(port, onMessage) {
    this.port = port;
    this.onMessage = onMessage;
    this.#socket.on("message", (datagram) => this.#read(datagram[6], datagram.subarray(7)));
    this.#socket.bind(0, "127.0.0.1");
    // The server answers any first packet with an id.
    this.send(0);
  }

  get hasId() {
    return this.#peerId !== 0;
  }

  /** Everything goes on one channel, so it arrives in order. */
  send(command, ...fields) {
    const seq = this.#nextSeq++ & 0xffff;
    const header = [int8(Packet.RELIABLE), int16(seq), int8(Packet.ORIGINAL), int16(command)];
    this.#unacknowledged.set(seq, [...header, ...fields]);
    this.#write(0, this.#unacknowledged.get(seq));
  }

  close() {
    if (!this.#timer) return;
    clearInterval(this.#timer);
    this.#write(0, [int8(Packet.CONTROL), int8(Control.DISCONNECT)], () => this.#socket.close());
    this.#timer = undefined;
  }

  #write(channel, parts, done) {
    if (!this.#timer) return;
    const header = [int32(PROTOCOL_ID), int16(this.#peerId), int8(channel)];
    this.#socket.send(Buffer.concat([...header, ...parts]), this.port, "127.0.0.1", done);
  }

  #read(number, packet) {
    const channel = this.#channels[number];
    if (packet[0] === Packet.RELIABLE) {
      const seq = packet.readUInt16BE(1);
      if (((seq - channel.nextSeq) & 0xffff) < 0x8000) channel.early.set(seq, packet.subarray(3));
      for (let next; (next = channel.early.get(channel.nextSeq)); ) {
        channel.early.delete(channel.nextSeq);
        channel.nextSeq = (channel.nextSeq + 1) & 0xffff;
        this.#read(number, next);
      }
      this.#write(number, [int8(Packet.CONTROL), int8(Control.ACK), int16(seq)]);
    } else if (packet[0] === Packet.ORIGINAL) {
      this.#deliver(packet.subarray(1));
    } else if (packet[0] === Packet.SPLIT) {
      const [id, count, index] = [1, 3, 5].map((at) => packet.readUInt16BE(at));
      const chunks = channel.chunks.get(id) ?? [];
      chunks[index] = packet.subarray(7);
      channel.chunks.set(id, chunks);
      if (Object.keys(chunks).length < count) return;
      channel.chunks.delete(id);
      this.#deliver(Buffer.concat(chunks));
    } else if (packet[1] === Control.ACK) {
      this.#unacknowledged.delete(packet.readUInt16BE(2));
    } else if (packet[1] === Control.SET_PEER_ID) {
      this.#peerId = packet.readUInt16BE(2);
    }
  }

  #deliver(message) {
    this.onMessage(message.readUInt16BE(0), message.subarray(2));
  }
}
