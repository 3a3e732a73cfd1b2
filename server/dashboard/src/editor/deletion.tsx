// Deleting a game, once its id has been typed.
import { useState } from "preact/hooks";
import { usePoll } from "../api";
import { deleteGame } from "../edits";
import { plural } from "../format";
import { href } from "../route";
import { CommandButton, Confirm, Result, useCommand } from "../views/commands";
import { Card } from "../views/layout";
import { discardDraft } from "./drafts";
import { NameField } from "./fields";

function DeleteDialog({
  game,
  onConfirm,
  onClose,
}: {
  game: string;
  onConfirm: () => void;
  onClose: () => void;
}) {
  const totals = usePoll("OpsService/GetSummary", { game }).data?.totals;
  const [typed, setTyped] = useState("");
  return (
    <Confirm
      title={`Delete “${game}”?`}
      action="Delete for good"
      tone="danger"
      ready={typed === game.trim()}
      onConfirm={onConfirm}
      onClose={onClose}
    >
      <p>
        <strong>This cannot be undone.</strong> It erases the game's definition and history, and{" "}
        {totals
          ? `${plural(totals.players, "player")} with ${plural(totals.actions, "action")}`
          : "its players"}
        .{" "}
        {Number(totals?.liveSessions) > 0 &&
          `It has ${plural(totals!.liveSessions, "live session")}.`}
      </p>
      <NameField label="To confirm, type the game's id" value={typed} onChange={setTyped} />
    </Confirm>
  );
}

export function DeletionCard({ game, revision }: { game: string; revision: number }) {
  const [progress, run] = useCommand();
  const [askedAt, setAskedAt] = useState<number>();
  const erase = (revision: number) =>
    run(async () => {
      await deleteGame(game, revision);
      discardDraft(game);
      location.replace(href("", { deleted: game }));
    });
  return (
    <Card
      title="Delete this game"
      note="Its players, events and history go with it. Only a backup can bring them back."
    >
      <CommandButton tone="danger" disabled={progress.busy} onClick={() => setAskedAt(revision)}>
        Delete game
      </CommandButton>
      <Result of={progress} />
      {askedAt && (
        <DeleteDialog
          game={game}
          onConfirm={() => erase(askedAt)}
          onClose={() => setAskedAt(undefined)}
        />
      )}
    </Card>
  );
}
