import { usePoll } from "../api";
import { percent } from "../format";
import type { PlayerEntry } from "../messages";
import type { Params } from "../route";
import { addDays, today } from "../span";
import { useStyleNames, type StyleNames } from "../style_names";
import {
  Choice,
  EnumChoice,
  enumValue,
  isFiltered,
  LabelFilter,
  ListFilters,
  PHASES,
  SpanFilter,
  StyleFilter,
  TextFilter,
} from "../views/filters";
import { Badge, PlayerLink, TypeName } from "../views/labels";
import { Heading } from "../views/layout";
import { badgeField, timeField } from "../views/records";
import { LOSING_INTEREST } from "../views/styles";
import { PagedTable, type Field } from "../views/tables";
import type { PageProps } from "./props";

/** A filter's choices, by their value in the URL: what each is called, and its part of a Segment. */
type Conditions = Map<string, [text: string, segment: (span: object) => object]>;

const WHO: Conditions = new Map([
  ["new", ["New players", (span) => ({ firstSeen: span })]],
  ["shifted", ["Shifted", (span) => ({ shifted: span })]],
  ["losing", ["Losing interest", (span) => ({ played: span, losingInterest: true })]],
]);
const CONFIDENCE: Conditions = new Map([
  ["high", ["80% or more", () => ({ minConfidence: 0.8 })]],
  ["middle", ["50% to 80%", () => ({ minConfidence: 0.5, maxConfidence: 0.8 })]],
  ["low", ["Under 50%", () => ({ maxConfidence: 0.5 })]],
]);
const within = (days: number) => () => ({ lastSeen: { since: addDays(today(), 1 - days) } });
const before = (days: number) => () => ({ lastSeen: { until: addDays(today(), -days) } });
const SEEN: Conditions = new Map([
  ["today", ["Today", within(1)]],
  ["7", ["In the last 7 days", within(7)]],
  ["30", ["In the last 30 days", within(30)]],
  ["before-3", ["Not for 3 days", before(3)]],
  ["before-7", ["Not for 7 days", before(7)]],
  ["before-30", ["Not for 30 days", before(30)]],
]);

function segmentOf({ id, style, label, since, until, who, confidence, seen, liked }: Params) {
  const span = { since, until };
  const part = (conditions: Conditions, value = "") => conditions.get(value)?.[1](span);
  return {
    idContains: id,
    style,
    label,
    ...(part(WHO, who) ?? { played: span }),
    ...(liked && { favoriteThen: liked, played: span }),
    ...part(CONFIDENCE, confidence),
    ...part(SEEN, seen),
  };
}

function Condition({ of, ...choice }: { of: Conditions; name: string; title?: string }) {
  const text = (value: string) => of.get(value)?.[0] ?? "Any";
  return <Choice {...choice} values={[...of.keys()]} text={text} />;
}

const yesOrNo = (value: boolean) => (value ? "Yes" : "No");

const playerFields = (styles: StyleNames): Field<PlayerEntry>[] => [
  {
    heading: "Player",
    orderBy: "player_id",
    value: (player) => player.playerId,
    cell: (player) => (
      <>
        <PlayerLink of={player} /> {player.model.testPlayer && <Badge value="TEST_PLAYER" />}{" "}
        {player.losingInterest && <Badge value="LOSING_INTEREST" />}
      </>
    ),
  },
  {
    heading: "Favourite",
    orderBy: "favorite",
    value: ({ model }) => model.favorite,
    cell: ({ model }) => <TypeName type={model.favorite} />,
  },
  {
    heading: "Style",
    orderBy: "style",
    value: ({ model }) => styles.of(model.style),
    cell: ({ model }) => <span class="type">{styles.of(model.style) ?? "–"}</span>,
    hideIfEmpty: true,
  },
  badgeField("Phase", "phase", ({ model }) => model.phase),
  badgeField("Group", undefined, ({ model }) => model.group),
  {
    heading: "Confidence",
    orderBy: "confidence",
    value: ({ model }) => (model.favorite ? +model.confidence.toFixed(4) : undefined),
    cell: ({ model }) => (model.favorite ? percent(model.confidence) : "–"),
    align: "number",
  },
  {
    heading: "Sessions",
    orderBy: "session_count",
    value: (player) => Number(player.sessionCount),
    align: "number",
  },
  {
    heading: "Actions",
    orderBy: "action_count",
    value: ({ model }) => Number(model.actionCount),
    align: "number",
  },
  timeField("First seen", "first_time", (player) => player.firstTime),
  timeField("Last seen", "last_time", (player) => player.lastTime),
  { heading: "Shifted", value: (player) => yesOrNo(player.shifted), exportOnly: true },
  { heading: "Losing interest", value: (row) => yesOrNo(row.losingInterest), exportOnly: true },
];

/** A search reads the newest players first, but a whole id is found at once, however old. */
function ExactMatch({ game, id }: { game: string; id: string }) {
  const player = usePoll("GameService/GetPlayer", { game, playerId: id });
  return player.data ? (
    <p>
      One player has exactly this id: <PlayerLink of={{ playerId: id }} />
    </p>
  ) : null;
}

export function PlayersPage({ game, definition, params }: PageProps) {
  const summary = usePoll("OpsService/GetSummary", { game });
  const styles = useStyleNames(definition);
  const id = params.id?.trim();
  return (
    <>
      <Heading title="Players">
        {params.who === "losing" ? LOSING_INTEREST : "Find players, and see what each likes most."}
      </Heading>
      <div class="card">
        <ListFilters
          more={{
            names: ["confidence", "seen", "phase", "label", "liked"],
            filters: (
              <>
                <Condition name="confidence" of={CONFIDENCE} />
                <Condition name="seen" title="Last seen" of={SEEN} />
                <EnumChoice name="phase" values={PHASES} />
                <LabelFilter labels={summary.data?.labels} />
                <Choice
                  name="liked"
                  title="Favourite then"
                  values={definition.game.actionTypes}
                  text={String}
                />
              </>
            ),
          }}
        >
          <TextFilter name="id" title="Id" hint="Any part of it" />
          <Condition name="who" of={WHO} />
          <Choice name="favourite" values={definition.game.actionTypes} text={String} />
          <StyleFilter name="style" title="Style" styles={styles} />
          <SpanFilter title="When" />
        </ListFilters>
        <PagedTable
          name="players"
          method="OpsService/ListPlayers"
          filters={{
            game,
            phase: enumValue(PHASES, params.phase),
            favorite: params.favourite,
            includeTest: !!params.test,
            segment: segmentOf(params),
          }}
          defaultOrder="first_time desc"
          rowsOf={(reply) => reply.players}
          fields={playerFields(styles)}
          ifPartial={id && <ExactMatch game={game} id={id} />}
          empty={
            isFiltered()
              ? "No player matches these filters."
              : "Players appear here once the game sends events."
          }
        />
      </div>
    </>
  );
}
