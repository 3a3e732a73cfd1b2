import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { Client } from "playvane";

// One for the process, whatever the number of rooms.
const playvane = new Client({ url: process.env.PLAYVANE_URL, game: "town" });

class TownRoom extends Room {
  onCreate() {
    this.onMessage("enter", async (client) => {
      const session = client.userData;
      const decision = await session.decide({ available: ["look", "talk", "move"] });
      session.trackScene(decision.toScene());
      client.send("place", decision.place);
    });
    this.onMessage("act", (client, action) => client.userData.trackAction(action));
  }

  onJoin(client, { playerId }) {
    client.userData = playvane.startSession(playerId);
  }

  onLeave(client) {
    client.userData.end();
  }
}

export const server = new Server({ transport: new WebSocketTransport() });
server.define("town", TownRoom);
server.onShutdown(() => playvane.close());
