// Filters, which keep their state in the URL.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { label, words } from "../format";
import type { NameCount } from "../messages";
import { currentRoute, href, hrefWith, type Params } from "../route";
import { lastDays } from "../span";
import type { StyleNames } from "../style_names";
import "../lists.css";

export const PHASES = ["PHASE_LEARNING", "PHASE_WATCHING", "PHASE_RECOVERING"];

/** Changes what a list holds, and goes to its first page. */
export function setFilters(changes: Params) {
  location.hash = hrefWith({ ...changes, page: "", row: "" });
}

export function Choice({
  name,
  title = words(name),
  values,
  text = label,
  unset = "Any",
  chosen = currentRoute().params[name] ?? "",
}: {
  name: string;
  title?: string;
  values: string[];
  text?: (value: string) => string;
  /** What choosing none of the values is called. */
  unset?: string;
  chosen?: string;
}) {
  // A shared URL may name a value that is not on offer, such as a rare label.
  const offered = chosen && !values.includes(chosen) ? [...values, chosen] : values;
  return (
    <label>
      {title}
      <select
        name={name}
        value={chosen}
        onChange={(event) => setFilters({ [name]: event.currentTarget.value })}
      >
        <option value="">{unset}</option>
        {offered.map((value) => (
          <option value={value}>{text(value)}</option>
        ))}
      </select>
    </label>
  );
}

/** A URL may give an enumeration's value by its word, as in "confirmed" for OUTCOME_CONFIRMED. */
export const enumValue = (values: string[], given?: string) =>
  values.find((value) => label(value).toLowerCase() === given) ?? given;

export function EnumChoice({ name, values }: { name: string; values: string[] }) {
  return (
    <Choice name={name} values={values} chosen={enumValue(values, currentRoute().params[name])} />
  );
}

export function StyleFilter({
  styles,
  ...choice
}: {
  name: string;
  title: string;
  styles: StyleNames;
}) {
  return <Choice {...choice} values={styles.values} text={(style) => styles.of(style) ?? style} />;
}

export function LabelFilter({ labels = [] }: { labels?: NameCount[] }) {
  return <Choice name="label" values={labels.map(({ name }) => name).sort()} text={String} />;
}

function TestPlayerSwitch() {
  return (
    <label>
      <input
        type="checkbox"
        checked={!!currentRoute().params.test}
        onChange={(event) => setFilters({ test: event.currentTarget.checked ? "1" : "" })}
      />
      Include test players
    </label>
  );
}

/** What is typed, kept apart from the URL, or a poll would wipe it. */
function useDraft(name: string, params = currentRoute().params) {
  const applied = params[name] ?? "";
  const [draft, setDraft] = useState(applied);
  useEffect(() => setDraft(applied), [applied]);
  return [draft, setDraft] as const;
}

export function TextFilter(props: { name: string; title: string; hint: string }) {
  const [draft, setDraft] = useDraft(props.name);
  return (
    <label>
      {props.title}
      <input
        name={props.name}
        placeholder={props.hint}
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onChange={(event) => setFilters({ [props.name]: event.currentTarget.value.trim() })}
      />
    </label>
  );
}

export function PlayerFilter() {
  return <TextFilter name="player" title="Player" hint="The whole id" />;
}

function DateFilter({ name, title, span }: { name: string; title: string; span: Params }) {
  const [draft, setDraft] = useDraft(name, span);
  return (
    <label>
      {title}
      <input
        type="date"
        name={name}
        min="2000-01-01"
        max="2999-12-31"
        value={draft}
        onChange={({ currentTarget: input }) => {
          setDraft(input.value);
          // A year passes through 0002 and 0020 while it is typed.
          if (input.validity.valid) setFilters({ ...span, [name]: input.value });
        }}
      />
    </label>
  );
}

const PRESET_DAYS = [1, 7, 14, 30, 90, 365];

/**
 * Sets `since` and `until`: UTC dates, both included. `unset` is what having neither is called. On a
 * page that then shows `defaultDays`, it also takes `span=all`.
 */
export function SpanFilter({ title = "Span", unset = "All time", defaultDays = 0 }) {
  const { params } = currentRoute();
  const byDefault = defaultDays && !params.since && !params.until && params.span !== "all";
  const { since, until } = byDefault ? lastDays(defaultDays) : params;
  const preset = PRESET_DAYS.find((days) => {
    const span = lastDays(days);
    return span.since === since && span.until === (until ?? span.until);
  });
  const chosen = preset?.toString() ?? (since || until ? "dates" : "");
  return (
    <span class="span-filter">
      <label>
        {title}
        <select
          name="span"
          value={chosen}
          onChange={({ currentTarget: { value } }) =>
            setFilters(
              value
                ? { ...lastDays(Number(value)), span: "" }
                : { since: "", until: "", span: defaultDays ? "all" : "" },
            )
          }
        >
          <option value="">{unset}</option>
          {PRESET_DAYS.map((days) => (
            <option value={days}>{days === 1 ? "Today" : `Last ${days} days`}</option>
          ))}
          {chosen === "dates" && <option value="dates">These dates</option>}
        </select>
      </label>
      <DateFilter name="since" title="From" span={{ since, until }} />
      <DateFilter name="until" title="To" span={{ since, until }} />
    </span>
  );
}

const NOT_FILTERS = ["game", "order", "page", "row"];
const filtersInUse = () =>
  Object.keys(currentRoute().params).filter((name) => !NOT_FILTERS.includes(name)).length;
export const isFiltered = () => filtersInUse() > 0;

/**
 * The filters above a list. Those in `more` are folded away until one is asked for or in use. On a
 * phone all are folded away at first, with the list's headings that sort.
 */
export function ListFilters({
  children,
  more,
}: {
  children: ComponentChildren;
  more?: { names: string[]; filters: ComponentChildren };
}) {
  const { page, params } = currentRoute();
  const inUse = !!more?.names.some((name) => params[name]);
  const [open, setOpen] = useState(inUse);
  useEffect(() => setOpen((was) => was || inUse), [inUse]);
  const [unfolded, setUnfolded] = useState(false);
  return (
    <div class={unfolded ? "list-filters" : "list-filters folded"}>
      <button class="fold" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
        Filter and sort{isFiltered() && ` (${filtersInUse()} in use)`}
      </button>
      <div class="fields">
        {children}
        {open && more?.filters}
      </div>
      <div class="filters">
        {more && (
          <button aria-expanded={open} onClick={() => setOpen(!open)}>
            {open ? "Fewer" : "More"} filters
          </button>
        )}
        <TestPlayerSwitch />
        <a
          href={href(page, { game: params.game, order: params.order })}
          aria-disabled={!isFiltered()}
        >
          Clear filters
        </a>
      </div>
    </div>
  );
}
