import { Client } from "playvane";
import { playRoom, rooms } from "./world.mjs";

const client = new Client({ url: process.argv[2], game: "town", answerTimeoutMs: 5000 });
const session = client.startSession("ts-player");
for (const room of rooms) {
  const decision = await session.decide({ available: room.available });
  session.trackScene(decision.toScene());
  for (const action of playRoom(room, decision.place)) session.trackAction(action);
}
console.log("favourite:", (await client.getPlayer("ts-player")).favorite);
session.end();
await client.close();
