// A published catalogue, to and from a CSV file. The server writes and reads the file.
import { useState } from "preact/hooks";
import { ask } from "../api";
import { saveCsvText } from "../csv";
import { makeEdit, tryEdit, type Plan } from "../edits";
import { plural } from "../format";
import { ConfirmEdit } from "../views/changes";
import { CommandButton, Confirm, type Run } from "../views/commands";
import type { Draft } from "./drafts";
import { Option, SelectField, useForm } from "./fields";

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

interface Upload {
  file: File;
  encoding: string;
  keepOthers: boolean;
}

async function inBase64(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(
      `${file.name} is over the limit of ${MAX_FILE_BYTES / 1e6} MB. Upload it in parts, and keep what each part does not list.`,
    );
  const bytes = new Uint8Array(await file.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

function UploadDialog({
  list,
  onConfirm,
  onClose,
}: {
  list: string;
  onConfirm: (upload: Upload) => void;
  onClose: () => void;
}) {
  const [file, setFile] = useState<File>();
  const [options, bind] = useForm({ encoding: "", keepOthers: false });
  return (
    <Confirm
      title={`Upload ${list}`}
      action="Review changes"
      onConfirm={() => onConfirm({ file: file!, ...options })}
      onClose={onClose}
    >
      <p class="note">For a file with the right columns, start from Download CSV.</p>
      <label class="field">
        CSV file
        <input
          type="file"
          accept=".csv,.tsv,.txt"
          required
          onChange={(event) => setFile(event.currentTarget.files?.[0])}
        />
      </label>
      <SelectField label="Encoding" options={ENCODINGS} {...bind("encoding")} />
      <Option
        label="Keep what the file does not list"
        hint="Otherwise the file replaces the whole list."
        {...bind("keepOthers")}
      />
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
  const [asked, setAsked] = useState<{ name: string; plan: Plan<"OpsService/ImportCatalogue"> }>();
  const download = () =>
    run(async () => {
      const { csv, revision } = await ask("OpsService/ExportCatalogue", catalogue);
      saveCsvText(`${game}-${list}`, csv);
      if (draft.changed)
        return `The file is of revision ${revision}, without your unpublished changes.`;
    });
  const review = ({ file, ...options }: Upload) =>
    run(async () => {
      const request = { ...catalogue, ...options, file: await inBase64(file) };
      setAsked({
        name: file.name,
        plan: await tryEdit(game, "OpsService/ImportCatalogue", request),
      });
    });
  const publish = (name: string, plan: Plan) =>
    run(async () => `Published ${name} as revision ${(await makeEdit(plan)).revision}.`);
  const ignored = asked?.plan.reply.ignoredColumns ?? [];
  return (
    <>
      <button type="button" onClick={download}>
        Download CSV
      </button>
      <CommandButton disabled={busy} onClick={() => setChoosing(true)}>
        Upload CSV
      </CommandButton>
      {choosing && (
        <UploadDialog list={list} onConfirm={review} onClose={() => setChoosing(false)} />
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
