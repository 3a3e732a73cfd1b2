// Defining a new game.
import { useState } from "preact/hooks";
import { createGame } from "../edits";
import { href } from "../route";
import { CommandButton, Confirm, Result, useCommand } from "../views/commands";
import { discardDraft } from "./drafts";
import { NameField, NamesField, Option, useForm } from "./fields";

function NewGameDialog({ onClose }: { onClose: () => void }) {
  const [{ shadow, ...game }, bind] = useForm({
    id: "",
    actionTypes: [] as string[],
    neutralTypes: [] as string[],
    shadow: true,
  });
  const [progress, run] = useCommand();
  const both = game.neutralTypes.find((type) => game.actionTypes.includes(type));
  const create = () =>
    run(async () => {
      await createGame({ ...game, rollout: { shadow } });
      discardDraft(game.id);
      location.hash = href("overview", { game: game.id });
    });
  return (
    <Confirm
      title="Create a game"
      action="Create"
      ready={!progress.busy}
      staysOpen
      onConfirm={create}
      onClose={onClose}
    >
      <NameField
        label="Id"
        hint="Your game sends this with every call. It cannot be changed."
        {...bind("id")}
      />
      <div class="pair">
        <NamesField
          label="Action types"
          hint="What a player can prefer, such as fight, talk. Use commas or new lines."
          commas
          required
          {...bind("actionTypes")}
        />
        <NamesField
          label="Neutral types"
          hint="What is never a taste, such as move, menu."
          commas
          problem={both && `“${both}” is already an action type.`}
          {...bind("neutralTypes")}
        />
      </div>
      <Option
        label="Start in shadow mode"
        hint="Shifts are recorded, and nothing is placed until you leave it."
        {...bind("shadow")}
      />
      <Result of={progress} />
    </Confirm>
  );
}

export function CreateGameButton() {
  const [open, setOpen] = useState(false);
  return (
    <>
      <CommandButton tone="primary" onClick={() => setOpen(true)}>
        Create a game
      </CommandButton>
      {open && <NewGameDialog onClose={() => setOpen(false)} />}
    </>
  );
}
