import { useContext, useMemo, useState } from "preact/hooks";
import { UnmappedTypes } from "../editor/adoption";
import { CatalogueCard, CONTENT, DISTRACTIONS } from "../editor/catalogues";
import { DeletionCard } from "../editor/deletion";
import { useDraft } from "../editor/drafts";
import { PublishBar } from "../editor/publish";
import { RetentionCard, RolloutCard } from "../editor/rollout";
import { TypesCard } from "../editor/types";
import { label, rollout, time, words } from "../format";
import type { Game } from "../messages";
import { PaletteContext, paletteOf } from "../theme";
import { ReadOnlyNote } from "../views/commands";
import { Card, Heading, Table } from "../views/layout";
import type { PageProps } from "./props";

function SettingsCard({
  title,
  settings = {},
  standard,
}: {
  title: string;
  settings?: object;
  standard: string;
}) {
  const given = Object.entries(settings).filter(
    ([, value]) => !String(value).endsWith("_UNSPECIFIED"),
  );
  const text = (value: unknown) =>
    typeof value === "boolean" ? (value ? "Yes" : "No") : label(String(value));
  return (
    <Card
      title={title}
      note={`Settings that are not listed take their defaults. The default method is ${standard}.`}
    >
      <Table
        rows={given}
        empty="Everything is at its default."
        columns={[
          ["Setting", ([name]) => words(name)],
          ["Value", ([, value]) => text(value), "number"],
        ]}
      />
    </Card>
  );
}

/** It can take megabytes, so it is written out only when it is opened. */
function Request({ game }: { game: Game }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="card" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        The definition as a request to <code>PutGame</code>, which changes any of its settings
      </summary>
      {open && <pre>{JSON.stringify({ game }, null, 2)}</pre>}
    </details>
  );
}

export function GamePage({ definition, params }: PageProps) {
  const { game, revision, profileVersion } = definition;
  const draft = useDraft(definition);
  const { theme } = useContext(PaletteContext);
  const { actionTypes, neutralTypes } = draft.game;
  const palette = useMemo(
    () => paletteOf(theme, actionTypes, neutralTypes),
    [theme, actionTypes, neutralTypes],
  );
  return (
    <PaletteContext.Provider value={palette}>
      <Heading title={`Game ${game.id}`}>
        Revision {revision} ·{" "}
        {profileVersion ? `Profile version ${profileVersion}` : "No profile fitted yet"}
        {game.profile?.pinned && " (pinned)"} · {rollout(game.rollout)}
      </Heading>
      <ReadOnlyNote />
      {definition.retentionShortensTime && (
        <p class="warning" role="alert">
          <strong>
            A shorter retention takes effect {time(definition.retentionShortensTime)}.
          </strong>{" "}
          Until then, putting the longer one back loses nothing.
        </p>
      )}
      <UnmappedTypes definition={definition} asked={params.adopt} />
      <TypesCard draft={draft} />
      <CatalogueCard catalogue={DISTRACTIONS} draft={draft} />
      <CatalogueCard catalogue={CONTENT} draft={draft} />
      <div class="columns">
        <RolloutCard draft={draft} />
        <RetentionCard draft={draft} />
      </div>
      <div class="columns">
        <SettingsCard title="Detector" settings={game.detector} standard="the style filter" />
        <SettingsCard title="Recovery" settings={game.bandit} standard="guided CUCB" />
      </div>

      <Request game={game} />
      <DeletionCard game={game.id} revision={revision} />
      <PublishBar draft={draft} />
    </PaletteContext.Provider>
  );
}
