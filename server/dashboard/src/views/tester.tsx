// A tester's commands for one player.
import { useState } from "preact/hooks";
import { command } from "../api";
import { label } from "../format";
import { Confirm, Result, useCommand } from "./commands";
import { Card } from "./layout";

export function TesterCard({
  game,
  player,
  marked,
}: {
  game: string;
  player: string;
  marked: boolean;
}) {
  const [progress, run] = useCommand();
  const [asking, setAsking] = useState(false);
  const send = (name: string, done: string) =>
    run(async () => {
      const { phase } = await command("OpsService/TestPlayer", {
        game,
        playerId: player,
        command: `TESTER_COMMAND_${name}`,
      });
      return `${done} Their phase is now ${label(phase).toLowerCase()}.`;
    });
  return (
    <Card
      title="Testing"
      note={
        marked
          ? "A forced recovery probes every type that is not on offer. A reset forgets the model and story, and keeps the events."
          : "Only a test player can be forced into a recovery, or reset."
      }
    >
      <div class="buttons">
        <button disabled={marked || progress.busy} onClick={() => setAsking(true)}>
          Mark as test player
        </button>
        <button
          disabled={!marked || progress.busy}
          onClick={() => send("FORCE_RECOVERY", "A recovery was forced.")}
        >
          Force a recovery
        </button>
        <button
          disabled={!marked || progress.busy}
          onClick={() => send("RESET", "The player was reset.")}
        >
          Reset player
        </button>
      </div>
      <Result of={progress} />
      {asking && (
        <Confirm
          title="Mark as a test player?"
          action="Mark for good"
          onConfirm={() => send("MARK", "The player was marked.")}
          onClose={() => setAsking(false)}
        >
          <p>
            <strong>This cannot be undone.</strong> {player} will stay out of this game's profiles
            and reports for good.
          </p>
        </Confirm>
      )}
    </Card>
  );
}
