// The bar that takes a draft through its dry run to a new revision.
import { useState } from "preact/hooks";
import { ask } from "../api";
import { makeEdit, tryDefinition, type Plan } from "../edits";
import { ConfirmEdit } from "../views/changes";
import { CommandButton, Confirm, Result, useCommand } from "../views/commands";
import { discardDraft, draftOn, type Draft } from "./drafts";

const CLASHES_NAMED = 10;

function OthersEdits({
  draft: { begunAt, clashes },
  revision,
}: {
  draft: Draft;
  revision: number;
}) {
  if (begunAt === revision) return null;
  const more = clashes.length - CLASHES_NAMED;
  return (
    <p class={clashes.length ? "warning" : undefined}>
      The game has gone from revision {begunAt} to {revision} since you began. Those changes are
      kept
      {clashes.length > 0 &&
        `, except where yours replace them: ${clashes.slice(0, CLASHES_NAMED).join(", ")}`}
      {more > 0 && ` and ${more} more`}.
    </p>
  );
}

export function PublishBar({ draft }: { draft: Draft }) {
  const game = draft.game.id;
  const [progress, run] = useCommand(draft.revision);
  const [asked, setAsked] = useState<{ plan: Plan; draft: Draft }>();
  const [discarding, setDiscarding] = useState(false);
  const shown = draft.changed ? { ...progress, done: undefined } : progress;
  const clear = () => run(() => Promise.resolve());
  const review = () =>
    run(async () => {
      // The page's own copy can be some seconds old.
      const published = await ask("OpsService/GetGame", { game });
      const latest = draftOn(published);
      setAsked({ plan: await tryDefinition(latest.game, published.revision), draft: latest });
    });
  const publish = (plan: Plan, reviewed: Draft) =>
    run(async () => {
      const { revision } = await makeEdit(plan);
      reviewed.finish();
      return { done: `Published as revision ${revision}.`, revision };
    });
  return (
    <div class="publish">
      <Result of={shown} />
      {(shown.done ?? shown.error) && (
        <button type="button" onClick={clear}>
          Close
        </button>
      )}
      {draft.changed && (
        <div class="card">
          <strong role="status">You have unpublished changes.</strong>
          <div class="buttons">
            <button type="button" onClick={() => setDiscarding(true)}>
              Discard
            </button>
            <CommandButton tone="primary" disabled={progress.busy} onClick={review}>
              Review and publish
            </CommandButton>
          </div>
        </div>
      )}
      {asked && (
        <ConfirmEdit
          plan={asked.plan}
          title="Publish these changes?"
          action="Publish"
          onConfirm={() => publish(asked.plan, asked.draft)}
          onClose={() => setAsked(undefined)}
        >
          <OthersEdits draft={asked.draft} revision={asked.plan.tried.revision} />
        </ConfirmEdit>
      )}
      {discarding && (
        <Confirm
          title="Discard your changes?"
          action="Discard changes"
          tone="danger"
          onConfirm={() => {
            discardDraft(game);
            clear();
          }}
          onClose={() => setDiscarding(false)}
        >
          <p>The game stays as it is published.</p>
        </Confirm>
      )}
    </div>
  );
}
