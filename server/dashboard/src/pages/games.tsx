import { usePoll } from "../api";
import { count, rollout } from "../format";
import { href, type Params } from "../route";
import { Heading, Loaded, Table } from "../views/layout";
import { PAGE_SIZE, Pager } from "../views/paging";

export function GamesPage({ params }: { params: Params }) {
  const list = usePoll("OpsService/ListGames", { pageSize: PAGE_SIZE, pageToken: params.page });
  return (
    <>
      <Heading title="Games">Pick a game to see how its players' tastes are moving.</Heading>
      <Loaded from={list}>
        {({ games, nextPageToken }) => (
          <div class="card">
            <Table
              rows={games}
              empty={
                <>
                  No games yet. Define one with <code>PutGame</code>, or let bots play one:{" "}
                  <code>playvane replay --bots --duration 5 --game town</code>
                </>
              }
              columns={[
                ["Game", ({ id }) => <a href={href("overview", { game: id })}>{id}</a>],
                ["Roll-out", (game) => rollout(game.rollout)],
                ["Live sessions", ({ totals }) => count(totals.liveSessions), "number"],
                ["Players", ({ totals }) => count(totals.players), "number"],
                ["Actions", ({ totals }) => count(totals.actions), "number"],
                ["Confirmed shifts", ({ totals }) => count(totals.confirmed), "number"],
              ]}
            />
            <Pager next={nextPageToken} />
          </div>
        )}
      </Loaded>
    </>
  );
}
