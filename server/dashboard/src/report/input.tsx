// What was read, and what could not be.
import { count, plural, words } from "../format";
import { Card } from "../views/layout";
import type { Analysis } from "./messages";

const FEW_FILES = 6;

function List({ title, items }: { title: string; items: string[] }) {
  if (!items.length) return null;
  return (
    <div>
      <h3>{title}</h3>
      <ul>
        {items.map((item) => (
          <li>{item}</li>
        ))}
      </ul>
    </div>
  );
}

export function Input({ analysis }: { analysis: Analysis }) {
  const { files, columns, badRows, badRowExamples, notes } = analysis;
  const cut = badRows > badRowExamples.length ? ` (${count(badRowExamples.length)} listed)` : "";
  return (
    <Card title="What was read" note={badRows ? undefined : "Every row could be used."}>
      <div class="input">
        <List
          title="Files"
          items={
            files.length > FEW_FILES
              ? [files[0]!, `${count(files.length - 2)} more`, files.at(-1)!]
              : files
          }
        />
        <List
          title="Columns taken"
          items={Object.entries(columns)
            .map(([role, name]) => `${words(role)}: ${name}`)
            .sort()}
        />
        <List title="Notes" items={notes} />
        <List title={`${plural(badRows, "row")} could not be used${cut}`} items={badRowExamples} />
      </div>
    </Card>
  );
}
