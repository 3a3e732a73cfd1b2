import { useState } from "preact/hooks";
import { ask, command, usePoll } from "../api";
import { time } from "../format";
import type { Change, GameReply, Revision } from "../messages";
import { Confirm, Result, useCommand } from "../views/commands";
import { Badge } from "../views/labels";
import { Card, Heading, Table } from "../views/layout";
import { PAGE_SIZE, Paged } from "../views/paging";
import type { PageProps } from "./props";

type Target = { revision: number } | { profileVersion: number };

/** A rollback whose dry run has been made. */
interface Plan {
  target: Target;
  expectedRevision: number;
  changes: Change[];
}

const nameOf = (target: Target) =>
  "revision" in target ? `revision ${target.revision}` : `profile ${target.profileVersion}`;

const unset = <span class="note">not set</span>;

function Changes({ changes, empty }: { changes: Change[]; empty: string }) {
  return (
    <div class="changes">
      <Table
        rows={changes}
        empty={empty}
        columns={[
          ["Setting", ({ path }) => <code>{path}</code>],
          ["Before", ({ before }) => before || unset],
          ["After", ({ after }) => after || unset],
        ]}
      />
    </div>
  );
}

function Entry({
  entry: { revision, profileVersion, time: since, changes },
  now,
  onRollBack,
}: {
  entry: Revision;
  now: GameReply;
  /** Absent while a call is under way. */
  onRollBack?: (target: Target) => void;
}) {
  const targets: Target[] = [
    ...(revision < now.revision ? [{ revision }] : []),
    ...(profileVersion > 0 && profileVersion < now.profileVersion ? [{ profileVersion }] : []),
  ];
  return (
    <Card
      title={`Revision ${revision}${profileVersion ? `, profile ${profileVersion}` : ""}`}
      note={
        <>
          {since ? time(since) : "Its time was not recorded."}{" "}
          {revision === now.revision && profileVersion === now.profileVersion && (
            <Badge value="IN_USE" />
          )}
        </>
      }
    >
      <Changes
        changes={changes}
        empty={revision === 1 ? "The first definition." : "No change is listed."}
      />
      {targets.length > 0 && (
        <div class="buttons">
          {targets.map((target) => (
            <button disabled={!onRollBack} onClick={() => onRollBack?.(target)}>
              Roll back to {nameOf(target)}
            </button>
          ))}
        </div>
      )}
    </Card>
  );
}

export function RevisionsPage({ game, definition, params: { page } }: PageProps) {
  const list = usePoll("OpsService/ListRevisions", { game, pageSize: PAGE_SIZE, pageToken: page });
  const [progress, run] = useCommand();
  const [plan, setPlan] = useState<Plan>();
  const preview = (target: Target) =>
    run(async () => {
      const { revision: expectedRevision } = await ask("OpsService/GetGame", { game });
      const request = { game, ...target, expectedRevision, dryRun: true };
      const { result } = await command("OpsService/RollBackGame", request);
      setPlan({ target, expectedRevision, changes: result.changes });
    });
  // The revision is the dry run's, so the server refuses changes other than those that were shown.
  const rollBack = ({ target, expectedRevision }: Plan) =>
    run(async () => {
      const request = { game, ...target, expectedRevision };
      const { result } = await command("OpsService/RollBackGame", request);
      return `Rolled back to ${nameOf(target)}. The game is now at revision ${result.revision}.`;
    });
  return (
    <>
      <Heading title="Revisions">
        Each definition and profile, newest first. A rollback adds an entry, and shows its changes
        before it makes them.
      </Heading>
      <Result of={progress} />
      <Paged from={list}>
        {({ revisions }) =>
          revisions.map((entry) => (
            <Entry
              key={`${entry.revision}/${entry.profileVersion}`}
              entry={entry}
              now={definition}
              onRollBack={progress.busy ? undefined : preview}
            />
          ))
        }
      </Paged>
      {plan && (
        <Confirm
          title={`Roll back to ${nameOf(plan.target)}?`}
          action="Roll back"
          onConfirm={plan.changes.length ? () => rollBack(plan) : undefined}
          onClose={() => setPlan(undefined)}
        >
          <p class="note">
            A dry run against revision {plan.expectedRevision}. Nothing has changed yet.
            {"profileVersion" in plan.target &&
              " The profile will be pinned, so that the next fit does not undo this."}
          </p>
          <Changes changes={plan.changes} empty="This would change nothing." />
        </Confirm>
      )}
    </>
  );
}
