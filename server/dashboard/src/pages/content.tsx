import { useMemo } from "preact/hooks";
import { count, countedPercent, decimal } from "../format";
import type { Day, GameReply, Summary } from "../messages";
import { href, hrefWith, type Params } from "../route";
import { Choice, LabelFilter, SpanFilter, TextFilter } from "../views/filters";
import { TypeNames } from "../views/labels";
import { Card, Empty, Heading, Loaded, Stats } from "../views/layout";
import { WholeTable, type Field } from "../views/tables";
import {
  CONTENT,
  flaggedFirst,
  idField,
  takeFields,
  takeTotals,
  useTakes,
  type Offered,
} from "../views/take_rates";
import { UnknownIds } from "../views/unknown_ids";
import type { PageProps } from "./props";

/** In the address, it selects the items that are in no pool. */
const NO_POOL = "-";

interface Item extends Offered {
  pool: string;
  /** The largest part first. */
  types: string[];
  appeal?: number;
}

const KINDS = new Map<string, [name: string, test: (item: Item) => boolean]>([
  ["flagged", ["Never or rarely taken", (item) => !!item.flag]],
  ["unseen", ["Not shown", (item) => !item.offered]],
  ["disabled", ["Disabled", (item) => item.disabled]],
]);

const poolName = (pool: string) => (pool === NO_POOL ? "No pool" : pool);

function itemsOf(uses: Summary["content"], definition: GameReply): Item[] {
  const defined = new Map(definition.game.content.map((item) => [item.id, item]));
  return uses.map(({ id, shown, taken, appeal, neverTaken }) => {
    const { pool, disabled = false, types = {} } = defined.get(id) ?? {};
    return {
      id,
      disabled,
      pool: pool || NO_POOL,
      types: Object.keys(types)
        .filter((type) => types[type])
        .sort((a, b) => types[b]! - types[a]!),
      offered: Number(shown),
      taken: Number(taken),
      appeal,
      flag: neverTaken ? "low" : undefined,
    };
  });
}

const ITEM_FIELDS: Field<Item>[] = [
  idField("Item"),
  {
    heading: "Pool",
    value: ({ pool }) => (pool === NO_POOL ? undefined : pool),
    hideIfEmpty: true,
  },
  {
    heading: "Types",
    value: (item) => item.types.join(", "),
    cell: (item) => <TypeNames types={item.types} />,
  },
  ...takeFields("Shown"),
  {
    heading: "Appeal",
    value: (item) => item.appeal,
    hideIfEmpty: true,
    cell: ({ appeal }) => (appeal === undefined ? "–" : `${decimal(appeal)}×`),
    align: "number",
  },
];

function Pools({ items }: { items: Item[] }) {
  const pools = new Map<string, { pool: string; items: number; offered: number; taken: number }>();
  for (const { pool, offered, taken } of items) {
    const sums = pools.get(pool) ?? { pool, items: 0, offered: 0, taken: 0 };
    pools.set(pool, {
      pool,
      items: sums.items + 1,
      offered: sums.offered + offered,
      taken: sums.taken + taken,
    });
  }
  if (pools.size < 2) return null;
  return (
    <Card title="Pools" note="The groups that the game ranks apart, such as quests or shop items.">
      <WholeTable
        name="pools"
        rows={[...pools.values()]}
        empty=""
        fields={[
          { heading: "Pool", value: ({ pool }) => poolName(pool) },
          {
            heading: "Items",
            value: (row) => row.items,
            cell: ({ pool, items }) => (
              <a href={hrefWith({ pool, id: "", only: "" })} onClick={() => scrollTo(0, 0)}>
                {count(items)}
              </a>
            ),
            align: "number",
          },
          { heading: "Shown", value: (row) => row.offered, align: "number" },
          { heading: "Taken", value: (row) => row.taken, align: "number" },
          {
            heading: "Take rate",
            value: ({ offered, taken }) => (offered ? taken / offered : undefined),
            cell: ({ offered, taken }) => countedPercent(taken, offered),
            align: "number",
          },
        ]}
      />
    </Card>
  );
}

function Items({ items, days, params }: { items: Item[]; days: Day[]; params: Params }) {
  const { id = "", pool, only = "" } = params;
  const totals = takeTotals(items, CONTENT, days);
  const sought = id.trim().toLowerCase();
  const [, wanted = () => true] = KINDS.get(only) ?? [];
  const rows = items.filter(
    (item) =>
      (!pool || item.pool === pool) && wanted(item) && item.id.toLowerCase().includes(sought),
  );
  const kindLink = (only: string, text: string) => (
    <a href={hrefWith({ only, id: "", pool: "" })}>{text}</a>
  );
  const unseen = items.filter((item) => !item.offered).length;
  return (
    <>
      <Stats
        items={[
          ["Items", kindLink("", count(items.length)), totals.disabledNote],
          ["Times shown", totals.offered, totals.offeredNote],
          ["Take rate", totals.rate, totals.takenNote],
          [
            "Never or rarely taken",
            kindLink("flagged", totals.flagged),
            "broken, or out of reach?",
          ],
          ["Not shown", kindLink("unseen", count(unseen)), "nobody has met these"],
        ]}
      />
      <Card
        title="Items"
        note="Appeal is how often an item is taken, over what the tastes of those who saw it predict. It is from the latest fit, whatever the days. Flagged items come first."
      >
        <div class="filters">
          <TextFilter name="id" title="Search" hint="Part of an id, then Enter" />
          <Choice
            name="pool"
            values={[...new Set(items.map((item) => item.pool))].sort()}
            text={poolName}
          />
          <Choice
            name="only"
            title="Show"
            values={[...KINDS.keys()]}
            text={(kind) => KINDS.get(kind)?.[0] ?? kind}
            unset="All items"
          />
        </div>
        <WholeTable
          key={JSON.stringify([sought, pool, only])}
          name="content"
          rows={flaggedFirst(rows)}
          empty="No item matches these filters."
          fields={ITEM_FIELDS}
        />
      </Card>
      <Pools items={items} />
    </>
  );
}

export function ContentPage({ game, definition, params }: PageProps) {
  const polled = useTakes(game, params);
  const uses = polled.data?.content;
  const items = useMemo(() => itemsOf(uses ?? [], definition), [uses, definition]);
  return (
    <>
      <Heading title="Content">How players respond to each thing that the game offers.</Heading>
      <div class="filters page-filters">
        <SpanFilter />
        <LabelFilter labels={polled.data?.labels} />
      </div>
      <Loaded from={polled}>
        {({ unknownContent, days }) => (
          <>
            {items.length ? (
              <Items items={items} days={days} params={params} />
            ) : (
              <div class="card">
                <Empty>
                  This game defines no content. <a href={href("game", { game })}>Add</a> its quests,
                  levels or shop items, and Playvane can rank them for each player.
                </Empty>
              </div>
            )}
            <UnknownIds name="unknown-content" ids={unknownContent} />
          </>
        )}
      </Loaded>
    </>
  );
}
