import { useState } from "preact/hooks";
import { ask, usePoll } from "../api";
import { makeEdit, tryEdit, type Plan } from "../edits";
import { time } from "../format";
import type { GameReply, Revision } from "../messages";
import { Changes, ConfirmEdit } from "../views/changes";
import { CommandButton, ReadOnlyNote, Result, useCommand } from "../views/commands";
import { Choice } from "../views/filters";
import { Badge } from "../views/labels";
import { Card, Heading } from "../views/layout";
import { PAGE_SIZE, Paged } from "../views/paging";
import type { PageProps } from "./props";

type Target = { revision: number } | { profileVersion: number };

const nameOf = (target: Target) =>
  "revision" in target ? `revision ${target.revision}` : `profile ${target.profileVersion}`;

function Entry({
  entry,
  now,
  inUse,
  busy,
  onRollBack,
}: {
  entry: Revision;
  now: GameReply;
  inUse: boolean;
  busy?: boolean;
  onRollBack: (target: Target) => void;
}) {
  const { revision, profileVersion, time: since, edition } = entry;
  const [whole, setWhole] = useState<Revision>();
  const [progress, run] = useCommand();
  const readWhole = () =>
    run(async () =>
      setWhole(
        (await ask("OpsService/ListRevisions", { game: now.game.id, edition })).revisions[0],
      ),
    );
  const targets: Target[] = [
    ...(revision < now.revision ? [{ revision }] : []),
    ...(profileVersion > 0 && profileVersion < now.profileVersion ? [{ profileVersion }] : []),
  ];
  return (
    <Card
      title={`Revision ${revision}${profileVersion ? `, profile ${profileVersion}` : ""}`}
      note={
        <>
          {since ? time(since) : "Its time was not recorded."} {inUse && <Badge value="IN_USE" />}
        </>
      }
    >
      <Changes
        of={whole ?? entry}
        empty={revision === 1 ? "The first definition." : "No change is listed."}
        onMore={whole ? undefined : readWhole}
      />
      <Result of={progress} />
      {targets.length > 0 && (
        <div class="buttons">
          {targets.map((target) => (
            <CommandButton disabled={busy} onClick={() => onRollBack(target)}>
              Roll back to {nameOf(target)}
            </CommandButton>
          ))}
        </div>
      )}
    </Card>
  );
}

export function RevisionsPage({ game, definition, params: { page, show } }: PageProps) {
  const definitionsOnly = show === "edits";
  const list = usePoll("OpsService/ListRevisions", {
    game,
    pageSize: PAGE_SIZE,
    pageToken: page,
    definitionsOnly,
  });
  const [progress, run] = useCommand(definition.revision);
  const [asked, setAsked] = useState<{ target: Target; plan: Plan }>();
  const preview = (target: Target) =>
    run(async () =>
      setAsked({
        target,
        plan: await tryEdit(game, "OpsService/RollBackGame", { game, ...target }),
      }),
    );
  const rollBack = (target: Target, plan: Plan) =>
    run(async () => {
      const { revision } = await makeEdit(plan);
      const done = `Rolled back to ${nameOf(target)}. The game is now at revision ${revision}.`;
      return { done, revision };
    });
  return (
    <>
      <div class="title-row">
        <Heading title="Revisions">
          Each definition and profile, newest first. A rollback adds an entry, and shows its changes
          before it makes them.
        </Heading>
        <div class="filters">
          <Choice name="show" values={["edits"]} text={() => "Edits only"} unset="Edits and fits" />
        </div>
      </div>
      <ReadOnlyNote />
      <Result of={progress} />
      <Paged from={list}>
        {({ revisions }) =>
          revisions.map((entry) => (
            <Entry
              key={entry.edition}
              entry={entry}
              now={definition}
              inUse={
                entry.revision === definition.revision &&
                (definitionsOnly || entry.profileVersion === definition.profileVersion)
              }
              busy={progress.busy}
              onRollBack={preview}
            />
          ))
        }
      </Paged>
      {asked && (
        <ConfirmEdit
          plan={asked.plan}
          title={`Roll back to ${nameOf(asked.target)}?`}
          action="Roll back"
          onConfirm={() => rollBack(asked.target, asked.plan)}
          onClose={() => setAsked(undefined)}
        >
          {"profileVersion" in asked.target && (
            <p>The profile will be pinned, so that the next fit does not undo this.</p>
          )}
        </ConfirmEdit>
      )}
    </>
  );
}
