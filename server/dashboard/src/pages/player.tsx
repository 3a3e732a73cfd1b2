import { useEffect, useRef, useState } from "preact/hooks";
import { ask, usePoll } from "../api";
import { ModelChart } from "../charts/bars";
import { count, label, percent, plural } from "../format";
import type { Model, Story } from "../messages";
import { href } from "../route";
import { useStyleNames, type StyleNames } from "../style_names";
import { Badge, TypeName } from "../views/labels";
import { Card, Heading, Loaded, Stats, type Stat } from "../views/layout";
import { SessionTable, ShiftTable } from "../views/records";
import { SharedIdAdvice } from "../views/shared_ids";
import { StoryList } from "../views/stories";
import { Weights } from "../views/story_weights";
import { LOSING_INTEREST } from "../views/styles";
import { TesterCard } from "../views/tester";
import type { PageProps } from "./props";

const RECENT_STORIES = 5;

function StoryCards({ game, player, story }: { game: string; player: string; story: Story }) {
  const weights = usePoll("OpsService/GetStoryWeights", { game, audience: { playerId: player } });
  const stories = usePoll("OpsService/ListStories", {
    game,
    playerId: player,
    pageSize: RECENT_STORIES,
  });
  return (
    <>
      <Card
        title="Story weights"
        note="What this player values in a story, beside what the author does."
      >
        <Loaded from={weights}>{(reply) => <Weights of={reply} />}</Loaded>
      </Card>
      <Card
        title="Recent stories"
        note={
          stories.data?.nextPageToken && (
            <a href={href("story", { game, player })}>See all of this player's stories</a>
          )
        }
      >
        <Loaded from={stories}>
          {(list) => (
            <StoryList
              stories={list.stories}
              story={story}
              empty="This player has not finished a story yet."
            />
          )}
        </Loaded>
      </Card>
    </>
  );
}

/** Only the list of players has the flag. That takes a search, so it asks once. */
function LosingInterest({ game, player }: { game: string; player: string }) {
  const [losing, setLosing] = useState(false);
  useEffect(() => {
    const segment = { idContains: player, losingInterest: true };
    ask("OpsService/ListPlayers", { game, segment, includeTest: true, pageSize: 1000 }).then(
      ({ players }) => setLosing(players.some(({ playerId }) => playerId === player)),
      // The page's own calls report a server that fails.
      () => undefined,
    );
  }, []);
  return losing ? (
    <>
      {" "}
      <Badge value="LOSING_INTEREST" /> {LOSING_INTEREST}
    </>
  ) : null;
}

const paceOf = ({ paceIntervalMs }: Model): Stat =>
  paceIntervalMs
    ? ["Pace", "By time", `One choice is ${plural(paceIntervalMs / 1000, "second")} of play`]
    : ["Pace", "By action", "Each action is one choice"];

function PlayerModel({
  game,
  served,
  styles,
}: {
  game: string;
  served: Model;
  styles: StyleNames;
}) {
  const model = served.own ?? served;
  const style = styles.of(model.style);
  return (
    <>
      {served.shared && (
        <p class="warning" role="alert">
          <strong>Many people share this id.</strong> <SharedIdAdvice />
        </p>
      )}
      <div class="in-words">
        <Stats
          items={[
            [
              "Favourite",
              <TypeName type={model.favorite} />,
              model.favorite && `${percent(model.confidence)} confidence`,
            ],
            [
              "Style",
              style ? (
                <a href={href("players", { game, style: `${model.style}` })}>{style}</a>
              ) : (
                "–"
              ),
            ],
            ["Phase", label(served.phase)],
            ["Group", label(served.group)],
            ["Actions", count(served.actionCount)],
            paceOf(served),
          ]}
        />
      </div>
      <Card
        title="Model"
        note="How much the player wants each type. A line spans one standard deviation each way, and is long for a type that was seldom on offer."
      >
        {served.own && (
          <p>
            This is the player's own model. They are held out, so the game is served the
            population's.
          </p>
        )}
        <ModelChart model={model} />
      </Card>
    </>
  );
}

export function PlayerPage({ game, definition, params: { player = "" } }: PageProps) {
  const request = { game, playerId: player };
  const polled = usePoll("GameService/GetPlayer", request);
  const sessions = usePoll("OpsService/ListSessions", { ...request, pageSize: 10 });
  const shifts = usePoll("OpsService/ListShifts", {
    ...request,
    pageSize: 10,
    newestFirst: true,
    includeUnmet: true,
  });
  const all = (page: string) => (
    <a href={href(page, { game, player })}>See all of this player's {page}</a>
  );
  const styles = useStyleNames(definition);
  const lastShown = useRef<string>();
  if (polled.data) lastShown.current = player;
  if (polled.missing && lastShown.current === player)
    return (
      <>
        <Heading title={`Player ${player}`} />
        <p class="warning" role="alert">
          <strong>This player has been deleted.</strong> Their model, sessions and shifts are gone.{" "}
          <a href={href("players", { game })}>See the other players</a>.
        </p>
      </>
    );
  return (
    <>
      <Heading title={`Player ${player}`}>
        {polled.missing && (
          <>
            No player has this id: they may have been deleted.{" "}
            <a href={href("players", { game, id: player.trim() })}>Search for ids like it</a>.
          </>
        )}
        {polled.data?.testPlayer && (
          <>
            <Badge value="TEST_PLAYER" /> Left out of profiles and reports.
          </>
        )}
        {polled.data?.linked && (
          <>
            {" "}
            <Badge value="LINKED" /> This is a guest's id, and has been linked to an account.
          </>
        )}
        {polled.data && (
          <LosingInterest key={JSON.stringify(request)} game={game} player={player} />
        )}
      </Heading>
      <Loaded from={polled}>
        {(model) => (
          <>
            <PlayerModel game={game} served={model} styles={styles} />
            <TesterCard key={player} game={game} player={player} marked={model.testPlayer} />
            {definition.game.story && (
              <StoryCards game={game} player={player} story={definition.game.story} />
            )}
            <Card title="Recent shifts" note={shifts.data?.nextPageToken && all("shifts")}>
              <Loaded from={shifts}>
                {(list) => <ShiftTable shifts={list.shifts} empty="No shift has been seen." />}
              </Loaded>
            </Card>
            <Card title="Recent sessions" note={sessions.data?.nextPageToken && all("sessions")}>
              <Loaded from={sessions}>
                {(list) => (
                  <SessionTable
                    sessions={list.sessions}
                    empty="The first session will be listed shortly."
                  />
                )}
              </Loaded>
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}
