// A published catalogue, to and from a CSV file. The server writes and reads the file.
import { useEffect, useState } from "preact/hooks";
import { ask } from "../api";
import { saveCsvText } from "../csv";
import { makeEdit, tryEdit, type Plan } from "../edits";
import { plural } from "../format";
import { ConfirmEdit } from "../views/changes";
import { CommandButton, Confirm, Result, useCommand, type Run } from "../views/commands";
import type { Draft } from "./drafts";
import { Option, SelectField, useForm } from "./fields";
import { same } from "./merge";

/** A request holds 4 MiB, and JSON carries three bytes in four. */
const MAX_FILE_BYTES = 3_000_000;

const ENCODINGS: [string, string][] = [
  ["", "Unicode (UTF-8 or UTF-16)"],
  ["windows-1252", "Western European (Windows-1252)"],
  ["windows-1250", "Central European (Windows-1250)"],
  ["windows-1251", "Cyrillic (Windows-1251)"],
  ["cp932", "Japanese (Shift JIS)"],
  ["gb18030", "Simplified Chinese (GB 18030)"],
  ["big5", "Traditional Chinese (Big5)"],
  ["cp949", "Korean (Windows-949)"],
];

/** A file that has passed its dry run. */
interface Upload {
  name: string;
  plan: Plan<"OpsService/ImportCatalogue">;
}

async function inBase64(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(
      `${file.name} is over the limit of ${MAX_FILE_BYTES / 1e6} MB. Upload it in parts, and keep what each part does not list.`,
    );
  const buffer = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} has changed or moved since you chose it. Choose it again.`);
  });
  const bytes = new Uint8Array(buffer);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

function UploadDialog({
  list,
  catalogue,
  onTried,
  onClose,
}: {
  list: string;
  catalogue: { game: string; kind: string };
  onTried: (upload: Upload) => void;
  onClose: () => void;
}) {
  const [file, setFile] = useState<File>();
  const [options, bind] = useForm({ encoding: "", keepOthers: false });
  const [progress, run] = useCommand();
  // By way of the state, so that a dry run which ends after Cancel leads nowhere.
  const [tried, setTried] = useState<Upload>();
  useEffect(() => tried && onTried(tried), [tried]);
  const review = (chosen: File) =>
    run(async () => {
      const request = { ...catalogue, ...options, file: await inBase64(chosen) };
      const plan = await tryEdit(catalogue.game, "OpsService/ImportCatalogue", request);
      setTried({ name: chosen.name, plan });
    });
  return (
    <Confirm
      title={`Upload ${list}`}
      action="Review changes"
      ready={!progress.busy}
      staysOpen
      onConfirm={() => review(file!)}
      onClose={onClose}
    >
      <p class="note">For a file with the right columns, start from Download CSV.</p>
      <label class="field">
        CSV file
        <input
          type="file"
          accept=".csv,.tsv,.txt"
          required
          // Or choosing the same file again, once it is mended, would be no change.
          onClick={(event) => (event.currentTarget.value = "")}
          onChange={(event) => setFile(event.currentTarget.files?.[0])}
        />
      </label>
      <SelectField label="Encoding" options={ENCODINGS} {...bind("encoding")} />
      <Option
        label="Keep what the file does not list"
        hint="Otherwise the file replaces the whole list."
        {...bind("keepOthers")}
      />
      <Result of={progress} />
    </Confirm>
  );
}

export function Spreadsheet({
  list,
  draft,
  busy,
  run,
}: {
  list: "distractions" | "content";
  draft: Draft;
  busy?: boolean;
  run: Run;
}) {
  const game = draft.game.id;
  const catalogue = { game, kind: `CATALOGUE_KIND_${list.toUpperCase()}` };
  const [choosing, setChoosing] = useState(false);
  const [asked, setAsked] = useState<Upload>();
  const [warning, setWarning] = useState(false);
  const download = () =>
    run(async () => {
      const { csv } = await ask("OpsService/ExportCatalogue", catalogue);
      saveCsvText(`${game}-${list}`, csv);
    });
  const offerDownload = () =>
    same(draft.game[list], draft.base[list]) ? download() : setWarning(true);
  const review = (upload: Upload) => {
    setChoosing(false);
    setAsked(upload);
  };
  const publish = (name: string, plan: Plan) =>
    run(async () => {
      const { revision } = await makeEdit(plan);
      return { done: `Published ${name} as revision ${revision}.`, revision };
    });
  const ignored = asked?.plan.reply.ignoredColumns ?? [];
  return (
    <>
      <button type="button" onClick={offerDownload}>
        Download CSV
      </button>
      <CommandButton disabled={busy} onClick={() => setChoosing(true)}>
        Upload CSV
      </CommandButton>
      {warning && (
        <Confirm
          title="Download without your changes?"
          action={`Download revision ${draft.revision}`}
          onConfirm={download}
          onClose={() => setWarning(false)}
        >
          <p>
            This list has unpublished changes, and the file holds only what is published. To have
            them in the file, publish them first.
          </p>
        </Confirm>
      )}
      {choosing && (
        <UploadDialog
          list={list}
          catalogue={catalogue}
          onTried={review}
          onClose={() => setChoosing(false)}
        />
      )}
      {asked && (
        <ConfirmEdit
          plan={asked.plan}
          title={`Publish ${asked.name}?`}
          action="Publish"
          onConfirm={() => publish(asked.name, asked.plan)}
          onClose={() => setAsked(undefined)}
        >
          <p>
            The file lists {plural(asked.plan.reply.itemCount, "item")}.{" "}
            {draft.changed && "Your other changes stay unpublished."}
          </p>
          {ignored.length > 0 && (
            <p class="warning">
              These columns are ignored: {ignored.map((name) => `“${name}”`).join(", ")}.
            </p>
          )}
        </ConfirmEdit>
      )}
    </>
  );
}
