// Changes that are not published yet. They last as long as the tab, and follow others' edits.
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Game, GameReply } from "../messages";
import { sharedValue } from "../shared_value";
import { keepInTab, readFromTab } from "../tab_storage";
import { merge, same } from "./merge";

const STORED_AS = "playvane-drafts";

interface Stored {
  /** The revision in use when the first change was made. */
  begunAt: number;
  /** The published definition that `game` was last made from. */
  base: Game;
  game: Game;
  /** Where it overrules an edit that was published since it was begun. */
  clashes: string[];
}

export interface Draft extends Stored {
  /** The revision in use. */
  revision: number;
  changed: boolean;
  edit: (change: (game: Game) => Game) => void;
  /** Ends it once it is published, unless it has been edited since. */
  finish: () => void;
}

const drafts = sharedValue(
  new Map(JSON.parse(readFromTab(STORED_AS) ?? "[]") as [string, Stored][]),
);

function keep(all: Map<string, Stored>) {
  keepInTab(STORED_AS, all.size ? JSON.stringify([...all]) : null);
  drafts.set(all);
}

export const discardDraft = (id: string) =>
  keep(new Map([...drafts.get()].filter(([game]) => game !== id)));
export const discardAllDrafts = () => keep(new Map());

/** So that a setting which is changed and changed back leaves no difference. */
const withDefaults = (game: Game): Game => ({
  ...game,
  rollout: game.rollout ?? { shadow: false, holdout: 0 },
  retention: game.retention ?? { eventDays: 0, modelDays: 0 },
});

/** The game's draft, brought up to `published`. With no draft, it is that definition. */
export function draftOn(published: GameReply): Draft {
  const base = withDefaults(published.game);
  const stored = drafts.get().get(base.id);
  const { game, clashes } = stored
    ? merge(stored.base, stored.game, base)
    : { game: base, clashes: [] };
  const changed = !same(game, base);
  const draft: Stored =
    stored && changed
      ? {
          begunAt: stored.begunAt,
          base,
          game,
          clashes: [...new Set([...stored.clashes, ...clashes])],
        }
      : { begunAt: published.revision, base, game, clashes: [] };
  const edit = (change: (game: Game) => Game) => {
    const next = change(game);
    if (same(next, base)) discardDraft(base.id);
    else keep(new Map(drafts.get()).set(base.id, { ...draft, game: next }));
  };
  const finish = () => {
    if (stored && drafts.get().get(base.id) === stored) discardDraft(base.id);
  };
  return { ...draft, revision: published.revision, changed, edit, finish };
}

export function useDraft(published: GameReply): Draft {
  const stored = drafts.use().get(published.game.id);
  const draft = useMemo(() => draftOn(published), [published, stored]);
  useEffect(() => {
    if (!draft.changed) draft.finish();
  }, [draft]);
  return draft;
}

/** A dialog edits the draft as it was when it opened, so it undoes nothing published meanwhile. */
export const useDraftAsOpened = (draft: Draft) => useState(draft)[0];
