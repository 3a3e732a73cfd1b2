// Moving through a list. Its links never leave the page, so the keyboard's focus stays on them.
import type { ComponentChildren } from "preact";
import { count } from "../format";
import { currentRoute, hrefWith } from "../route";
import { Loaded, type LoadedProps } from "./layout";

export const PAGE_SIZE = 25;

/** As in "1–25 of 210". */
export const rangeText = (before: number, rows: number, total?: string) =>
  rows ? `${count(before + 1)}–${count(before + rows)}${total ? ` of ${total}` : ""}` : "";

/** A link to another page of the list. Without `to`, there is no such page. */
function Step({ to, go, children }: { to?: string | false; go: () => void; children: string }) {
  return (
    <a
      href={to || location.hash}
      aria-disabled={!to}
      onClick={(event) => {
        if (to && (event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        if (to) go();
      }}
    >
      {children}
    </a>
  );
}

/** For rows that the browser holds. `page` counts from 0. */
export function LocalPager(props: { page: number; pages: number; go: (page: number) => void }) {
  const { page, pages, go } = props;
  if (pages < 2) return null;
  return (
    <nav class="pager" aria-label="Paging">
      <Step to={page > 0 && location.hash} go={() => go(page - 1)}>
        Previous page
      </Step>
      <Step to={page + 1 < pages && location.hash} go={() => go(page + 1)}>
        Next page
      </Step>
    </nav>
  );
}

/** How many rows come before this page of the server's. */
export function rowsBefore(): number {
  const { page, row } = currentRoute().params;
  return (page && Number(row)) || 0;
}

/** For the server's pages. `rows` is how many this one has. */
export function Pager({ next, rows }: { next?: string; rows?: number }) {
  // Tokens lead only forwards, so the way back is kept with the history's entry.
  const trail = (history.state as { trail?: string[] } | null)?.trail ?? [];
  const go = (to: string, trail: string[]) => () => {
    location.hash = to;
    history.replaceState({ trail }, "");
  };
  const onLaterPage = !!currentRoute().params.page;
  const first = hrefWith({ page: "", row: "" });
  const previous = onLaterPage && trail.at(-1);
  const following = hrefWith({ page: next, row: rows?.toString() && `${rowsBefore() + rows}` });
  // No reply yet leaves `next` undefined.
  if (!onLaterPage && next === "") return null;
  return (
    <nav class="pager" aria-label="Paging">
      <Step to={onLaterPage && first} go={go(first, [])}>
        First page
      </Step>
      <Step to={previous} go={go(previous || first, trail.slice(0, -1))}>
        Previous page
      </Step>
      <Step to={next && following} go={go(following, [...trail, location.hash])}>
        Next page
      </Step>
    </nav>
  );
}

/** One page of a list once it has come, and the links to the others. */
export function Paged<T extends { nextPageToken: string }>({ from, children }: LoadedProps<T>) {
  return (
    <>
      <Loaded from={from}>{children}</Loaded>
      <Pager next={from.data?.nextPageToken} />
    </>
  );
}

/** The line under a table. */
export function ListFoot({ status, children }: { status: string; children: ComponentChildren }) {
  return (
    <div class="list-foot">
      <span class="note range" aria-live="polite">
        {status}
      </span>
      {children}
    </div>
  );
}
