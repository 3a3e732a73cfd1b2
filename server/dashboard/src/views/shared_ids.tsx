// Player ids that many people use at once.
import { plural } from "../format";
import type { NameCount } from "../messages";
import { PlayerLink } from "./labels";

export function SharedIdAdvice() {
  return (
    <>
      Such an id has nobody's model, and is left out of experiments. Have the game send an id for
      each person, such as a random one that is saved on the device.
    </>
  );
}

export function SharedIdsBanner({ ids }: { ids: NameCount[] }) {
  if (ids.length === 0) return null;
  return (
    <p class="warning" role="alert">
      <strong>Many people share {ids.length === 1 ? "one player id" : "these player ids"}.</strong>{" "}
      {ids.map(({ name, count }) => (
        <>
          <PlayerLink of={{ playerId: name }} /> has {plural(count, "session")}.{" "}
        </>
      ))}
      <SharedIdAdvice />
    </p>
  );
}
