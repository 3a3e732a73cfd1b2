// Who is given distractions, and how long data is kept.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { exactPercent, plural } from "../format";
import type { Game } from "../messages";
import { CommandButton, Confirm } from "../views/commands";
import { Badge } from "../views/labels";
import { Card } from "../views/layout";
import { useDraftAsOpened, type Draft } from "./drafts";
import { NumberField, Option, useForm } from "./fields";
import { same } from "./merge";

type Section = "rollout" | "retention";
type Settings<S extends Section> = NonNullable<Game[S]>;
type Bind<S extends Section> = ReturnType<typeof useForm<Settings<S>>>[1];

interface SectionProps<S extends Section> {
  section: S;
  title: string;
  draft: Draft;
  fields: (bind: Bind<S>) => ComponentChildren;
}

function SectionDialog<S extends Section>({
  section,
  title,
  draft,
  fields,
  onClose,
}: SectionProps<S> & { onClose: () => void }) {
  const { game, edit } = useDraftAsOpened(draft);
  const [settings, bind] = useForm(game[section] as Settings<S>);
  const apply = () => edit((game) => ({ ...game, [section]: settings }));
  return (
    <Confirm
      title={`Edit ${title.toLowerCase()}`}
      action="Apply"
      onConfirm={apply}
      onClose={onClose}
    >
      {fields(bind)}
    </Confirm>
  );
}

function SectionCard<S extends Section>({
  note,
  facts,
  ...props
}: SectionProps<S> & { note: string; facts: [name: string, value: string][] }) {
  const { section, title, draft } = props;
  const [open, setOpen] = useState(false);
  return (
    <Card
      title={title}
      note={
        <>
          {note} {!same(draft.game[section], draft.base[section]) && <Badge value="UNPUBLISHED" />}
        </>
      }
    >
      <dl class="facts">
        {facts.map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <div class="buttons">
        <CommandButton onClick={() => setOpen(true)}>Edit {title.toLowerCase()}</CommandButton>
      </div>
      {open && <SectionDialog {...props} onClose={() => setOpen(false)} />}
    </Card>
  );
}

/** 0.07 times 100 is not quite 7. */
const scaled = (value: number | undefined, factor: number) =>
  value && +(value * factor).toPrecision(12);

export function RolloutCard({ draft }: { draft: Draft }) {
  const { shadow, holdout, maxProbedShare } = draft.game.rollout!;
  return (
    <SectionCard
      section="rollout"
      title="Roll-out"
      note="Who is given distractions."
      draft={draft}
      facts={[
        ["Mode", shadow ? "Shadow: nothing is placed" : "Live"],
        ["Holdout", holdout ? exactPercent(holdout) : "None"],
        [
          "Probed at once",
          maxProbedShare === undefined ? "25%, and at least 100" : exactPercent(maxProbedShare),
        ],
      ]}
      fields={(bind) => (
        <>
          <Option
            label="Shadow mode"
            hint="Shifts are recorded, and nothing is placed."
            {...bind("shadow")}
          />
          <NumberField
            label="Holdout, in percent"
            hint="These players are given nothing, so that an experiment can compare them with the rest."
            placeholder="0"
            max={100}
            value={scaled(holdout, 100)}
            onChange={(value) => bind("holdout").onChange(scaled(value, 0.01) ?? 0)}
          />
          <NumberField
            label="Most players probed at once, in percent"
            hint="Of those who are playing. The others wait their turn."
            placeholder="25, and at least 100 players"
            max={100}
            value={scaled(maxProbedShare, 100)}
            onChange={(value) => bind("maxProbedShare").onChange(scaled(value, 0.01))}
          />
        </>
      )}
    />
  );
}

export function RetentionCard({ draft }: { draft: Draft }) {
  const { eventDays, modelDays } = draft.game.retention!;
  const kept = (days: number) => (days ? plural(days, "day") : "For good");
  const days = ({ value, onChange }: { value: number; onChange: (days: number) => void }) => ({
    whole: true,
    placeholder: "For good",
    value: value || undefined,
    onChange: (typed?: number) => onChange(typed ?? 0),
  });
  return (
    <SectionCard
      section="retention"
      title="Retention"
      note="How long data is kept."
      draft={draft}
      facts={[
        ["Raw events", kept(eventDays)],
        ["Players who stay away", kept(modelDays)],
      ]}
      fields={(bind) => (
        <>
          <NumberField
            label="Days to keep raw events"
            hint="Models, sessions and shifts stay."
            {...days(bind("eventDays"))}
          />
          <NumberField
            label="Days to keep a player who stays away"
            hint="They are then erased whole."
            {...days(bind("modelDays"))}
          />
        </>
      )}
    />
  );
}
