import { usePoll } from "../api";
import { count, countedPercent, sum } from "../format";
import type { Styles } from "../messages";
import { href, type Params } from "../route";
import { nameStyles } from "../style_names";
import { LabelFilter, SpanFilter } from "../views/filters";
import { Card, Empty, Heading, Loaded, Stats } from "../views/layout";
import { LOSING_INTEREST, StyleList } from "../views/styles";
import { WholeTable } from "../views/tables";
import type { PageProps } from "./props";

/** Leads to a list, with this page's span and label. */
type ListHref = (page: string, params?: Params) => string;

const CONFIRMED = { outcome: "confirmed", kind: "shift" };

function Flows({ flows, names, to }: { flows: Styles["flows"]; names: string[]; to: ListHref }) {
  const most = Math.max(...flows.map((flow) => Number(flow.count)));
  return (
    <WholeTable
      name="style-flows"
      rows={flows}
      empty="No shift has been confirmed here."
      fields={[
        { heading: "From", value: (flow) => names[flow.fromStyle] },
        {
          heading: "To",
          value: (flow) => names[flow.toStyle],
          cell: ({ fromStyle, toStyle }) =>
            fromStyle === toStyle ? <span class="note">The same style</span> : names[toStyle],
        },
        {
          heading: "Shifts",
          value: (flow) => Number(flow.count),
          align: "number",
          cell: (flow) => (
            <a
              class="flow"
              href={to("shifts", {
                ...CONFIRMED,
                fromStyle: `${flow.fromStyle}`,
                toStyle: `${flow.toStyle}`,
              })}
            >
              <progress value={Number(flow.count)} max={most} aria-hidden />
              <span>{count(flow.count)}</span>
            </a>
          ),
        },
      ]}
    />
  );
}

function Findings({ game, of, to }: { game: string; of: Styles; to: ListHref }) {
  const named = nameStyles(of.styles);
  const styled = sum(of.styles.map((style) => Number(style.players)));
  const sampled = Number(of.sampledPlayers) > 0;
  const about = sampled ? "about " : "";
  const inFlows = of.flows.flatMap((flow) => [flow.fromStyle, flow.toStyle]);
  const inUse = of.styles
    .filter(({ style, players }) => Number(players) > 0 || inFlows.includes(style))
    .sort((a, b) => Number(b.players) - Number(a.players));
  const unstyled = named.length && !sampled ? Number(of.players) - styled : 0;
  return (
    <>
      <Stats
        items={[
          [
            "Players",
            <a href={to("players")}>{count(of.players)}</a>,
            unstyled ? `${count(unstyled)} with no style yet` : undefined,
          ],
          ["Styles in use", count(inUse.filter((style) => Number(style.players) > 0).length)],
          [
            "Losing interest",
            <a href={to("players", { who: "losing" })}>{about + count(of.losingInterest)}</a>,
            Number(of.players)
              ? `${countedPercent(of.losingInterest, of.players)} of players`
              : undefined,
          ],
        ]}
      />
      <Card
        title="Styles"
        note={`Each player is in the style nearest to their taste now, and a bar shows what the style likes.${sampled ? ` The sizes are estimated from ${count(of.sampledPlayers)} players.` : ""}`}
      >
        {named.length ? (
          <>
            {!inUse.length && <Empty>Nobody with a style played here.</Empty>}
            <StyleList
              styles={inUse.map(({ style, players, preferences, losingInterest }) => ({
                ...named[style]!,
                style,
                players,
                actions: 1,
                mix: Object.entries(preferences)
                  .map(([name, count]) => ({ name, count }))
                  .sort((a, b) => b.count - a.count || a.name.localeCompare(b.name)),
                href: to("players", { style: `${style}` }),
                aside: Number(losingInterest) > 0 && (
                  <a href={to("players", { style: `${style}`, who: "losing" })}>
                    {count(losingInterest)} losing interest
                  </a>
                ),
              }))}
            />
            <p class="note">Losing interest: {LOSING_INTEREST}</p>
          </>
        ) : (
          <Empty>
            Styles appear once enough has been played for the first profile. To ask for one now, run{" "}
            <code>playvane fit --game {game}</code>
          </Empty>
        )}
      </Card>
      {named.length > 0 && (
        <Card
          title="Flows between styles"
          note={`${Number(of.sampledShifts) ? `The latest ${count(of.sampledShifts)} confirmed` : "Confirmed"} shifts, by the style that the player left and the one that they took up.`}
        >
          <Flows flows={of.flows} names={named.map(({ name }) => name)} to={to} />
        </Card>
      )}
    </>
  );
}

export function StylesPage({ game, params: { since, until, label } }: PageProps) {
  const scope = { game, since, until, label };
  const styles = usePoll("OpsService/GetStyles", scope);
  const summary = usePoll("OpsService/GetSummary", { game });
  const to: ListHref = (page, params) => href(page, { ...scope, ...params });
  return (
    <>
      <div class="title-row">
        <Heading title="Styles">The kinds of player that this game has.</Heading>
        <div class="filters">
          <SpanFilter />
          <LabelFilter labels={summary.data?.labels} />
        </div>
      </div>
      <Loaded from={styles}>{(reply) => <Findings game={game} of={reply} to={to} />}</Loaded>
    </>
  );
}
