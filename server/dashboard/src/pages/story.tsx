import { usePoll } from "../api";
import { count, percent, plural } from "../format";
import type { NameCount, Story } from "../messages";
import { Choice, PlayerFilter } from "../views/filters";
import { Card, Empty, Heading, Loaded, Table } from "../views/layout";
import { Paged } from "../views/paging";
import { groupName, StoryList } from "../views/stories";
import { Effects } from "../views/story_effect";
import { estimatorName, ESTIMATORS, Weights } from "../views/story_weights";
import type { PageProps } from "./props";

// Fewer than other lists, since a story takes several lines.
const STORIES_PER_PAGE = 10;

function UnknownPlotPoints({ counts }: { counts: NameCount[] }) {
  return (
    <Card
      title="Unknown plot points"
      note="Events named these, but the story does not define them, so they changed nothing. Correct the id in the game, or add it to the story."
    >
      <Table
        rows={counts}
        empty=""
        columns={[
          ["Plot point", (each) => each.name],
          ["Events", (each) => count(each.count), "number"],
        ]}
      />
    </Card>
  );
}

function Findings({
  game,
  definition,
  params: { group, estimator, player, page },
  story,
}: PageProps & { story: Story }) {
  const audience = player ? { playerId: player } : { group };
  const weights = usePoll("OpsService/GetStoryWeights", { game, audience, estimator });
  const effect = usePoll("OpsService/GetStoryEffect", { game });
  const list = usePoll("OpsService/ListStories", {
    game,
    playerId: player,
    pageSize: STORIES_PER_PAGE,
    pageToken: page,
  });
  return (
    <>
      <Heading title="Story">
        {plural(story.plotPoints.length, "plot point")} ·{" "}
        {plural(story.managerActions.length, "manager action")} · The manager follows the author{" "}
        {percent(1 - story.playerShare)} and the player {percent(story.playerShare)}
      </Heading>
      <Card
        title="Weights"
        note="What players value in a story, judged by how they play, beside what the author values."
      >
        <div class="filters">
          {!player && (
            <Choice
              name="group"
              values={["GROUP_TREATMENT", "GROUP_HOLDOUT"]}
              text={groupName}
              unset="Everyone"
            />
          )}
          <PlayerFilter />
          <Choice
            name="estimator"
            values={[...ESTIMATORS.keys()]}
            text={estimatorName}
            unset="The game's own"
          />
        </div>
        <Loaded from={weights}>{(reply) => <Weights of={reply} />}</Loaded>
      </Card>
      <Loaded from={effect}>
        {(reply) => (
          <>
            <Effects of={reply} rollout={definition.game.rollout} />
            {reply.unknownPlotPoints.length > 0 && (
              <UnknownPlotPoints counts={reply.unknownPlotPoints} />
            )}
          </>
        )}
      </Loaded>
      <Card
        title="Finished stories"
        note={`${player ? `Only those of ${player}, newest` : "Newest"} first. Satisfaction is estimated from what was known of the player when the story began, and is 0.50 if nothing was.`}
      >
        <Paged from={list}>
          {({ stories }) => (
            <StoryList
              stories={stories}
              story={story}
              empty={
                player
                  ? "This player has not finished a story yet."
                  : "A story appears here when a player reaches an ending."
              }
            />
          )}
        </Paged>
      </Card>
    </>
  );
}

export function StoryPage(props: PageProps) {
  const { story } = props.definition.game;
  if (story) return <Findings {...props} story={story} />;
  return (
    <>
      <Heading title="Story" />
      <div class="card">
        <Empty>
          This game has no story. Add <code>story</code> to its definition and send plot points as
          events, to see what players value in a story and whether managing it helps.
        </Empty>
      </div>
    </>
  );
}
