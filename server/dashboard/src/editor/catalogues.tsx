// A game's distractions and content, item by item.
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { percent, sum } from "../format";
import type { Content, Distraction, Game } from "../messages";
import { CommandButton, Confirm, Result, useCommand } from "../views/commands";
import { Badge, TypeName } from "../views/labels";
import { Card } from "../views/layout";
import type { Field } from "../views/tables";
import { useDraftAsOpened, type Draft } from "./drafts";
import { Entries } from "./entries";
import {
  NameField,
  NamesField,
  NumberField,
  Option,
  SelectField,
  TextField,
  useForm,
} from "./fields";
import { same } from "./merge";
import { Spreadsheet } from "./spreadsheet";

type Item = Distraction | Content;
type Bind<T extends object> = ReturnType<typeof useForm<T>>[1];

/** What tells one catalogue from the other. */
interface Catalogue<T extends Item> {
  list: "distractions" | "content";
  title: string;
  note: string;
  /** As in "Add a distraction". */
  one: string;
  blank: (game: Game) => T;
  columns: Field<T>[];
  fields: (bind: Bind<T>, game: Game) => ComponentChildren;
}

const BLANK = { id: "", onlyIn: [], neverIn: [], disabled: false, data: "" };

export const DISTRACTIONS: Catalogue<Distraction> = {
  list: "distractions",
  title: "Distractions",
  note: "Small optional objects, placed to find out what a player wants now.",
  one: "a distraction",
  blank: (game) => ({ ...BLANK, type: game.actionTypes[0] ?? "", meantFor: [] }),
  columns: [
    { heading: "Type", value: ({ type }) => type, cell: ({ type }) => <TypeName type={type} /> },
  ],
  fields: (bind, game) => (
    <SelectField
      label="Type"
      hint="The action that uses it."
      options={game.actionTypes.map((type) => [type, type])}
      {...bind("type")}
    />
  ),
};

function mixOf({ types }: Content): string {
  const total = sum(Object.values(types));
  return Object.entries(types)
    .filter(([, weight]) => weight > 0)
    .sort(([a, first], [b, second]) => second - first || a.localeCompare(b))
    .map(([type, weight]) => (weight === total ? type : `${type} ${percent(weight / total)}`))
    .join(", ");
}

function Weights({
  types,
  value,
  onChange,
}: {
  types: string[];
  value: Content["types"];
  onChange: (weights: Content["types"]) => void;
}) {
  const weights = new Map(Object.entries(value));
  const none = ![...weights.values()].some(Boolean);
  return (
    <fieldset class="type-weights">
      <legend>How much of it is each type</legend>
      {types.map((type, index) => (
        <NumberField
          label={type}
          placeholder="0"
          problem={none && index === 0 ? "Give one of the types a weight." : undefined}
          value={weights.get(type)}
          onChange={(weight) => {
            if (weight) weights.set(type, weight);
            else weights.delete(type);
            onChange(Object.fromEntries(weights));
          }}
        />
      ))}
      <p class="note">Only the proportions count, and one must be above zero.</p>
    </fieldset>
  );
}

export const CONTENT: Catalogue<Content> = {
  list: "content",
  title: "Content",
  note: "Quests, levels or shop items, which Playvane ranks for each player.",
  one: "an item",
  blank: () => ({ ...BLANK, types: {}, pool: "" }),
  columns: [
    { heading: "Types", value: mixOf },
    { heading: "Pool", value: ({ pool }) => pool, hideIfEmpty: true },
  ],
  fields: (bind, game) => (
    <>
      <Weights types={game.actionTypes} {...bind("types")} />
      <NameField
        label="Pool"
        hint="A ranking can be narrowed to one pool, such as quests."
        optional
        {...bind("pool")}
      />
    </>
  ),
};

function ItemDialog<T extends Item>({
  catalogue,
  draft,
  item,
  onClose,
}: {
  catalogue: Catalogue<T>;
  draft: Draft;
  item?: T;
  onClose: () => void;
}) {
  const { game, edit } = useDraftAsOpened(draft);
  const items: Item[] = game[catalogue.list];
  const [next, bind] = useForm(item ?? catalogue.blank(game));
  const shared = bind as Bind<Item>;
  const taken = next.id !== item?.id && items.some(({ id }) => id === next.id);
  const put = () => {
    const index = items.findIndex(({ id }) => id === item?.id);
    edit((game) => ({
      ...game,
      [catalogue.list]: index < 0 ? [...items, next] : items.with(index, next),
    }));
  };
  return (
    <Confirm
      title={item ? `Edit “${item.id}”` : `Add ${catalogue.one}`}
      action={item ? "Apply" : "Add"}
      onConfirm={put}
      onClose={onClose}
    >
      <NameField
        label="Id"
        hint={
          item && next.id !== item.id
            ? "Under a new id, its figures start again."
            : "The game knows it by this."
        }
        problem={taken ? `“${next.id}” is already in the list.` : undefined}
        {...shared("id")}
      />
      {catalogue.fields(bind, game)}
      <div class="pair">
        <NamesField
          label="Only in"
          hint="Locations, one to a line. Empty is anywhere."
          {...shared("onlyIn")}
        />
        <NamesField label="Never in" hint="Locations, one to a line." {...shared("neverIn")} />
      </div>
      <TextField
        label="Data"
        hint="For the game's own use, such as an asset's path."
        {...shared("data")}
      />
      <Option
        label="Disabled"
        hint="It stays in the list, and is given to nobody."
        {...shared("disabled")}
      />
    </Confirm>
  );
}

export function CatalogueCard<T extends Item>({
  catalogue,
  draft,
}: {
  catalogue: Catalogue<T>;
  draft: Draft;
}) {
  const { list } = catalogue;
  const [open, setOpen] = useState<{ item?: T }>();
  const [progress, run] = useCommand(draft.revision);
  const items = draft.game[list] as T[];
  const published = useMemo(
    () => new Map(draft.base[list].map((item) => [item.id, item])),
    [draft.base],
  );
  const remove = (item: T) =>
    draft.edit((game) => ({ ...game, [list]: items.filter((other) => other !== item) }));
  const name = (item: T) => (
    <>
      {item.id} {item.disabled && <Badge value="DISABLED" />}{" "}
      {!same(item, published.get(item.id)) && <Badge value="UNPUBLISHED" />}
    </>
  );
  return (
    <Card title={catalogue.title} note={catalogue.note}>
      <Entries<T>
        name={list}
        rows={items}
        empty="There is nothing here yet. Add to it, or upload a spreadsheet."
        fields={[
          { heading: "Id", value: ({ id }) => id, cell: name },
          ...catalogue.columns,
          { heading: "Only in", value: ({ onlyIn }) => onlyIn.join(", "), hideIfEmpty: true },
          { heading: "Never in", value: ({ neverIn }) => neverIn.join(", "), hideIfEmpty: true },
        ]}
        buttons={(item) => (
          <>
            <CommandButton label={`Edit ${item.id}`} onClick={() => setOpen({ item })}>
              Edit
            </CommandButton>
            <CommandButton label={`Remove ${item.id}`} onClick={() => remove(item)}>
              Remove
            </CommandButton>
          </>
        )}
      />
      <div class="buttons">
        <CommandButton onClick={() => setOpen({})}>Add {catalogue.one}</CommandButton>
        <Spreadsheet list={list} draft={draft} busy={progress.busy} run={run} />
      </div>
      <Result of={progress} />
      {open && (
        <ItemDialog
          catalogue={catalogue}
          draft={draft}
          item={open.item}
          onClose={() => setOpen(undefined)}
        />
      )}
    </Card>
  );
}
