// Serves the manual's room on a free loopback port, and tells its parent which.
import process from "node:process";
import { server } from "./colyseus_room.mjs";

await server.listen(0, "127.0.0.1");
process.send(server.transport.server.address().port);
