import { usePoll } from "../api";
import { ModelChart } from "../charts/bars";
import { count, label, percent } from "../format";
import type { Model, Story } from "../messages";
import { href } from "../route";
import { Badge, TypeName } from "../views/labels";
import { Card, Heading, Loaded, Stats } from "../views/layout";
import { SharedIdAdvice } from "../views/shared_ids";
import { StoryList } from "../views/stories";
import { Weights } from "../views/story_weights";
import { SessionTable, ShiftTable } from "../views/tables";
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

function PlayerModel({ served }: { served: Model }) {
  const model = served.own ?? served;
  return (
    <>
      {served.shared && (
        <p class="warning" role="alert">
          <strong>Many people share this id.</strong> <SharedIdAdvice />
        </p>
      )}
      <Stats
        items={[
          ["Favourite", <TypeName type={model.favorite} />],
          ["Confidence in it", model.favorite ? percent(model.confidence) : "–"],
          ["Phase", label(served.phase)],
          ["Group", label(served.group)],
          ["Actions", count(served.actionCount)],
        ]}
      />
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
  return (
    <>
      <Heading title={`Player ${player}`}>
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
      </Heading>
      <Loaded from={polled}>
        {(model) => (
          <>
            <PlayerModel served={model} />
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
