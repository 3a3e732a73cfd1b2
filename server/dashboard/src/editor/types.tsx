// A game's action types and neutral types, with their other names.
import { useState } from "preact/hooks";
import { plural } from "../format";
import type { Game } from "../messages";
import { CommandButton, Confirm } from "../views/commands";
import { Badge, TypeName } from "../views/labels";
import { Card } from "../views/layout";
import { useDraftAsOpened, type Draft } from "./drafts";
import { Entries, Quoted } from "./entries";
import { NameField, NamesField, Option, SelectField, useForm } from "./fields";
import { same } from "./merge";
import {
  addType,
  removeType,
  replaceType,
  typeCalled,
  typesOf,
  type TypeEntry,
} from "./type_edits";

interface DialogProps {
  draft: Draft;
  onClose: () => void;
}

function Losses({ before, after }: { before: Game; after: Game }) {
  const distractions = before.distractions.length - after.distractions.length;
  const content = before.content.length - after.content.length;
  const lost = [
    distractions && plural(distractions, "distraction"),
    content && plural(content, "item of content", "items of content"),
  ].filter(Boolean);
  return lost.length ? (
    <p class="warning">This also removes {lost.join(" and ")}, which would have no type left.</p>
  ) : null;
}

function TypeDialog({ type, draft, onClose }: DialogProps & { type?: TypeEntry }) {
  const { game, base, edit } = useDraftAsOpened(draft);
  const [entry, bind] = useForm(type ?? { name: "", neutral: false, aliases: [] });
  const taken = (name: string) => {
    const owner = typeCalled(game, name);
    if (owner === undefined || owner === type?.name) return undefined;
    return owner === name
      ? `“${name}” is already a type.`
      : `“${name}” already counts as “${owner}”.`;
  };
  // No build sends a name that was never published.
  const renamed = type && entry.name !== type.name && typeCalled(base, type.name);
  const next = { ...entry, aliases: renamed ? [...entry.aliases, type.name] : entry.aliases };
  const change = (game: Game) => (type ? replaceType(game, type.name, next) : addType(game, next));
  return (
    <Confirm
      title={type ? `Edit the type “${type.name}”` : "Add a type"}
      action={type ? "Apply" : "Add"}
      onConfirm={() => edit(change)}
      onClose={onClose}
    >
      <NameField
        label="Name"
        hint={
          renamed
            ? `“${type.name}” stays as another name. Players keep their taste, and builds that send it still count.`
            : "Exactly as the game sends it."
        }
        problem={taken(entry.name)}
        {...bind("name")}
      />
      <NamesField
        label="Other names"
        hint="One to a line. Actions with these names count as this type."
        problem={entry.aliases.map(taken).find(Boolean)}
        {...bind("aliases")}
      />
      <Option
        label="Neutral"
        hint="Never a taste, as with moving and menus."
        {...bind("neutral")}
      />
      {entry.neutral && <Losses before={game} after={change(game)} />}
    </Confirm>
  );
}

function RemoveDialog({ type, draft, onClose }: DialogProps & { type: TypeEntry }) {
  const { game, edit } = useDraftAsOpened(draft);
  const [heir, setHeir] = useState("");
  const others = typesOf(game).filter(({ name }) => name !== type.name);
  const change = (game: Game) => removeType(game, type, heir);
  return (
    <Confirm
      title={`Remove the type “${type.name}”?`}
      action="Remove"
      onConfirm={() => edit(change)}
      onClose={onClose}
    >
      <SelectField
        label="Count its actions as"
        hint="To keep players' taste for it, rename it instead."
        options={[["", "Nothing"], ...others.map(({ name }): [string, string] => [name, name])]}
        value={heir}
        onChange={setHeir}
      />
      <Losses before={game} after={change(game)} />
    </Confirm>
  );
}

export function TypesCard({ draft }: { draft: Draft }) {
  const [open, setOpen] = useState<{ type?: TypeEntry; remove?: boolean }>();
  const published = new Map(typesOf(draft.base).map((type) => [type.name, type]));
  const dialog = { draft, onClose: () => setOpen(undefined) };
  return (
    <Card
      title="Action types"
      note="What players can do. Playvane learns each player's taste for those that are not neutral."
    >
      <Entries
        name="types"
        rows={typesOf(draft.game)}
        empty="A game needs at least one action type."
        fields={[
          {
            heading: "Type",
            value: ({ name }) => name,
            cell: (type) => (
              <>
                <TypeName type={type.name} inFull />{" "}
                {!same(type, published.get(type.name)) && <Badge value="UNPUBLISHED" />}
              </>
            ),
          },
          { heading: "Kind", value: ({ neutral }) => (neutral ? "Neutral" : "Can be preferred") },
          {
            heading: "Other names",
            hideIfEmpty: true,
            value: ({ aliases }) => aliases.join(" "),
            cell: ({ aliases }) =>
              aliases.length ? aliases.map((name) => <Quoted name={name} />) : "–",
          },
        ]}
        buttons={(type) => (
          <>
            <CommandButton label={`Edit ${type.name}`} onClick={() => setOpen({ type })}>
              Edit
            </CommandButton>
            <CommandButton
              label={`Remove ${type.name}`}
              onClick={() => setOpen({ type, remove: true })}
            >
              Remove
            </CommandButton>
          </>
        )}
      />
      <div class="buttons">
        <CommandButton onClick={() => setOpen({})}>Add a type</CommandButton>
      </div>
      {open?.remove && open.type ? (
        <RemoveDialog type={open.type} {...dialog} />
      ) : (
        open && <TypeDialog type={open.type} {...dialog} />
      )}
    </Card>
  );
}
