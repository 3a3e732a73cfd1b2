import { usePoll } from "../api";
import { CreateGameButton } from "../editor/creation";
import { count, rollout } from "../format";
import { href, type Params } from "../route";
import { ReadOnlyNote, Result } from "../views/commands";
import { NoGames } from "../views/first_steps";
import { Heading, Loaded, Table } from "../views/layout";
import { PAGE_SIZE, Pager } from "../views/paging";

export function GamesPage({ params }: { params: Params }) {
  const list = usePoll("OpsService/ListGames", { pageSize: PAGE_SIZE, pageToken: params.page });
  return (
    <>
      <div class="title-row">
        <Heading title="Games">Pick a game to see how its players' tastes are moving.</Heading>
        <CreateGameButton />
      </div>
      <ReadOnlyNote />
      {list.data?.games.every(({ id }) => id !== params.deleted) && params.deleted && (
        <Result of={{ done: `“${params.deleted}” was deleted.` }} />
      )}
      <Loaded from={list}>
        {({ games, nextPageToken }) =>
          !games.length && !nextPageToken && !params.page ? (
            <NoGames />
          ) : (
            <div class="card">
              <div class="list">
                <Table
                  rows={games}
                  empty="There are no games on this page."
                  columns={[
                    ["Game", ({ id }) => <a href={href("overview", { game: id })}>{id}</a>],
                    ["Roll-out", (game) => rollout(game.rollout)],
                    ["Live sessions", ({ totals }) => count(totals.liveSessions), "number"],
                    ["Players", ({ totals }) => count(totals.players), "number"],
                    ["Actions", ({ totals }) => count(totals.actions), "number"],
                    ["Confirmed shifts", ({ totals }) => count(totals.confirmed), "number"],
                  ]}
                />
              </div>
              <Pager next={nextPageToken} />
            </div>
          )
        }
      </Loaded>
    </>
  );
}
