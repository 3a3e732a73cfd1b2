// Types that the game sends and the definition lacks. Adopting one is an edit of its own.
import { useEffect, useState } from "preact/hooks";
import { useReadOnlyReason } from "../access";
import { makeEdit, tryDefinition, type Plan } from "../edits";
import { count } from "../format";
import type { GameReply } from "../messages";
import { hrefWith } from "../route";
import { Changes } from "../views/changes";
import { CommandButton, Confirm, Result, useCommand } from "../views/commands";
import { Card } from "../views/layout";
import { Entries, Quoted } from "./entries";
import { Option, SelectField } from "./fields";
import { addAliases, addType, typeCalled, typesOf } from "./type_edits";

const nearType = ({ nearTypes }: GameReply, name: string) =>
  Object.hasOwn(nearTypes, name) ? nearTypes[name] : undefined;

function AdoptDialog({
  name,
  definition,
  onAdopt,
  onClose,
}: {
  name: string;
  definition: GameReply;
  onAdopt: (plan: Plan, as: string) => void;
  onClose: () => void;
}) {
  const { game, revision } = definition;
  const near = nearType(definition, name);
  // The near match can come with a later reply than the one that the dialog opened on.
  const [way = near ? "alias" : "action", setWay] = useState<string>();
  const [twin = near ?? game.actionTypes[0]!, setTwin] = useState<string>();
  const choice = JSON.stringify([way, twin, revision]);
  const [tried, setTried] = useState<{ choice: string; plan?: Plan; error?: string }>();
  useEffect(() => {
    let wanted = true;
    const next =
      way === "alias"
        ? addAliases(game, twin, [name])
        : addType(game, { name, neutral: way === "neutral", aliases: [] });
    tryDefinition(next, revision).then(
      (plan) => wanted && setTried({ choice, plan }),
      ({ message }: Error) => wanted && setTried({ choice, error: message }),
    );
    return () => void (wanted = false);
  }, [choice]);
  const plan = tried?.choice === choice ? tried.plan : undefined;
  const option = (value: string) => ({
    group: "way",
    value: way === value,
    onChange: () => setWay(value),
  });
  const as = way === "alias" ? `“${twin}”` : way === "action" ? "an action type" : "neutral";
  return (
    <Confirm
      title={`Adopt “${name}”`}
      action="Adopt"
      ready={!!plan}
      onConfirm={() => onAdopt(plan!, as)}
      onClose={onClose}
    >
      {near && (
        <p class="warning">
          <Quoted name={name} /> looks like a slip for <Quoted name={near} />.
        </p>
      )}
      <Option
        label="Another name for a type"
        hint="Its actions count as that type's."
        {...option("alias")}
      />
      {way === "alias" && (
        <SelectField
          label="Counts as"
          options={typesOf(game).map(({ name }) => [name, name])}
          value={twin}
          onChange={setTwin}
        />
      )}
      <Option
        label="A new action type"
        hint="Players can come to prefer it."
        {...option("action")}
      />
      <Option
        label="A neutral type"
        hint="Never a taste, as with moving and menus."
        {...option("neutral")}
      />
      <Result of={{ error: tried?.error }} />
      {tried?.plan && <Changes of={tried.plan.tried} empty="This would change nothing." />}
    </Confirm>
  );
}

/** `asked` is a type that the link to this page asks to adopt. */
export function UnmappedTypes({ definition, asked }: { definition: GameReply; asked?: string }) {
  const { game, unmappedTypes, unmappedTypeCount } = definition;
  const [progress, run] = useCommand(definition.revision);
  const readOnly = useReadOnlyReason();
  const [name, setName] = useState<string>();
  useEffect(() => {
    if (!asked) return;
    // Neither a reload nor Back asks again.
    location.replace(hrefWith({ adopt: "" }));
    if (typeCalled(game, asked)) run(() => Promise.resolve(`“${asked}” is already defined.`));
    else setName(asked);
  }, [asked]);
  const adopt = (plan: Plan, as: string) =>
    run(async () => {
      const { revision } = await makeEdit(plan);
      return { done: `“${name}” now counts as ${as}, from revision ${revision}.`, revision };
    });
  const some = unmappedTypes.length < unmappedTypeCount;
  return (
    <>
      <Result of={progress} />
      {unmappedTypes.length > 0 && (
        <Card
          title="Unmapped types"
          note={`Sent by the game or once defined, and now counted as neutral.${some ? ` These are ${count(unmappedTypes.length)} of ${count(unmappedTypeCount)}.` : ""}`}
        >
          <Entries
            name="unmapped types"
            rows={unmappedTypes}
            empty=""
            fields={[
              { heading: "Type", value: (name) => name, cell: (name) => <Quoted name={name} /> },
              {
                heading: "Probably",
                hideIfEmpty: true,
                value: (name) => nearType(definition, name),
              },
            ]}
            buttons={(name) => (
              <CommandButton
                label={`Adopt “${name}”`}
                disabled={progress.busy}
                onClick={() => setName(name)}
              >
                Adopt
              </CommandButton>
            )}
          />
        </Card>
      )}
      {name && !readOnly && (
        <AdoptDialog
          name={name}
          definition={definition}
          onAdopt={adopt}
          onClose={() => setName(undefined)}
        />
      )}
    </>
  );
}
