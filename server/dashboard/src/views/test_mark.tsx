import { useEffect, useState } from "preact/hooks";
import { ask } from "../api";
import { currentRoute } from "../route";
import { Badge } from "./labels";

/** Marks a test player. Sessions and shifts do not say who is one, so it asks, once. */
export function TestMark({ of: { playerId } }: { of: { playerId: string } }) {
  const { game } = currentRoute().params;
  const [marked, setMarked] = useState<{ game?: string; playerId: string }>();
  useEffect(() => {
    ask("GameService/GetPlayer", { game, playerId }).then(
      ({ testPlayer }) => testPlayer && setMarked({ game, playerId }),
      // The page's own calls report a server that fails.
      () => undefined,
    );
  }, [game, playerId]);
  return marked?.game === game && marked?.playerId === playerId ? (
    <Badge value="TEST_PLAYER" />
  ) : null;
}
