// A tester's commands for one player.
import { useState } from "preact/hooks";
import { ask, command } from "../api";
import { label } from "../format";
import { CommandButton, Confirm, ReadOnlyNote, Result, useCommand } from "./commands";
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
  const [asking, setAsking] = useState<"MARK" | "RESET">();
  const request = { game, playerId: player };
  const findMark = async () => {
    const { testPlayer, phase } = await ask("GameService/GetPlayer", request);
    return testPlayer ? { phase } : undefined;
  };
  const send = (name: string, done: string) =>
    run(async () => {
      const { phase } = await command(
        "OpsService/TestPlayer",
        { ...request, command: `TESTER_COMMAND_${name}` },
        name === "MARK" ? findMark : undefined,
      );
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
        <CommandButton disabled={marked || progress.busy} onClick={() => setAsking("MARK")}>
          Mark as test player
        </CommandButton>
        <CommandButton
          disabled={!marked || progress.busy}
          onClick={() => send("FORCE_RECOVERY", "A recovery was forced.")}
        >
          Force a recovery
        </CommandButton>
        <CommandButton disabled={!marked || progress.busy} onClick={() => setAsking("RESET")}>
          Reset player
        </CommandButton>
        <ReadOnlyNote />
      </div>
      <Result of={progress} />
      {asking === "MARK" && (
        <Confirm
          title="Mark as a test player?"
          action="Mark for good"
          onConfirm={() => send("MARK", "The player was marked.")}
          onClose={() => setAsking(undefined)}
        >
          <p>
            <strong>This cannot be undone.</strong> {player} will stay out of this game's profiles
            and reports for good.
          </p>
        </Confirm>
      )}
      {asking === "RESET" && (
        <Confirm
          title="Reset this player?"
          action="Reset"
          tone="danger"
          onConfirm={() => send("RESET", "The player was reset.")}
          onClose={() => setAsking(undefined)}
        >
          <p>
            Playvane will forget what {player} likes and where they are in the story, and end any
            recovery. Their sessions and shifts stay.
          </p>
        </Confirm>
      )}
    </Card>
  );
}
