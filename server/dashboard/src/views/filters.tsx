// Filters and paging, which keep their state in the URL.
import { useEffect, useState } from "preact/hooks";
import { label, words } from "../format";
import type { NameCount } from "../messages";
import { currentRoute, hrefWith } from "../route";
import { Loaded, type LoadedProps } from "./layout";

export const PAGE_SIZE = 25;
export const PHASES = ["PHASE_LEARNING", "PHASE_WATCHING", "PHASE_RECOVERING"];

function setFilter(name: string, value: string) {
  location.hash = hrefWith({ [name]: value, page: "" });
}

export function Choice({
  name,
  values,
  text = label,
  unset = "Any",
}: {
  name: string;
  values: string[];
  text?: (value: string) => string;
  /** What choosing none of the values is called. */
  unset?: string;
}) {
  const chosen = currentRoute().params[name] ?? "";
  // A shared URL may name a value that is not on offer, such as a rare label.
  const offered = chosen && !values.includes(chosen) ? [...values, chosen] : values;
  return (
    <label>
      {words(name)}
      <select
        name={name}
        value={chosen}
        onChange={(event) => setFilter(name, event.currentTarget.value)}
      >
        <option value="">{unset}</option>
        {offered.map((value) => (
          <option value={value}>{text(value)}</option>
        ))}
      </select>
    </label>
  );
}

export function LabelFilter({ labels = [] }: { labels?: NameCount[] }) {
  return <Choice name="label" values={labels.map(({ name }) => name).sort()} text={String} />;
}

export function TestPlayerSwitch() {
  return (
    <label>
      <input
        type="checkbox"
        checked={!!currentRoute().params.test}
        onChange={(event) => setFilter("test", event.currentTarget.checked ? "1" : "")}
      />
      Include test players
    </label>
  );
}

export function PlayerFilter() {
  const applied = currentRoute().params.player ?? "";
  // Kept apart from the URL, or a poll would wipe what is half typed.
  const [draft, setDraft] = useState(applied);
  useEffect(() => setDraft(applied), [applied]);
  return (
    <label>
      Player
      <input
        placeholder="Exact id, then Enter"
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onChange={(event) => setFilter("player", event.currentTarget.value)}
      />
    </label>
  );
}

export function Pager({ next }: { next: string }) {
  return (
    <nav class="pager" aria-label="Paging">
      {currentRoute().params.page && <a href={hrefWith({ page: "" })}>First page</a>}
      {next && <a href={hrefWith({ page: next })}>Next page</a>}
    </nav>
  );
}

/** One page of a list once it has come, and the links to the others. */
export function Paged<T extends { nextPageToken: string }>(props: LoadedProps<T>) {
  return (
    <Loaded from={props.from}>
      {(page) => (
        <>
          {props.children(page)}
          <Pager next={page.nextPageToken} />
        </>
      )}
    </Loaded>
  );
}
