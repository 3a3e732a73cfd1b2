// A view's whole state is in the URL: #/PAGE?NAME=VALUE. Ids go in the query, which can carry any text.
import { useLayoutEffect, useState } from "preact/hooks";

export type Params = Record<string, string | undefined>;
export interface Route {
  page: string;
  params: Params;
}

/** Leaves out empty parameters. */
export function href(page: string, params: Params = {}): string {
  const given = Object.entries(params).filter((entry): entry is [string, string] => !!entry[1]);
  return `#/${page}${given.length ? "?" : ""}${new URLSearchParams(given).toString()}`;
}

export function currentRoute(): Route {
  const [page = "", ...query] = location.hash.slice(2).split("?");
  return { page, params: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/** This view, with some parameters changed. */
export function hrefWith(changes: Params): string {
  const { page, params } = currentRoute();
  return href(page, { ...params, ...changes });
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
