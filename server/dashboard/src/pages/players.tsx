import { usePoll } from "../api";
import { count, label, percent, time } from "../format";
import { Choice, PHASES, TestPlayerSwitch } from "../views/filters";
import { Badge, PlayerLink, TypeName } from "../views/labels";
import { Heading, Table } from "../views/layout";
import { PAGE_SIZE, Paged } from "../views/paging";
import type { PageProps } from "./props";

export function PlayersPage({
  game,
  definition,
  params: { phase, favourite, test, page },
}: PageProps) {
  const list = usePoll("OpsService/ListPlayers", {
    game,
    phase,
    favorite: favourite,
    includeTest: !!test,
    pageSize: PAGE_SIZE,
    pageToken: page,
  });
  const empty =
    phase || favourite
      ? "No player matches these filters."
      : "Players appear here once the game sends events.";
  return (
    <>
      <Heading title="Players">Newest first, with what each likes most.</Heading>
      <div class="card">
        <div class="filters">
          <Choice name="phase" values={PHASES} />
          <Choice name="favourite" values={definition.game.actionTypes} text={String} />
          <TestPlayerSwitch />
        </div>
        <Paged from={list}>
          {({ players }) => (
            <Table
              rows={players}
              empty={empty}
              columns={[
                [
                  "Player",
                  (player) => (
                    <>
                      <PlayerLink of={player} />{" "}
                      {player.model.testPlayer && <Badge value="TEST_PLAYER" />}
                    </>
                  ),
                ],
                ["Favourite", ({ model }) => <TypeName type={model.favorite} />],
                ["Phase", ({ model }) => <Badge value={model.phase} />],
                ["Group", ({ model }) => label(model.group)],
                [
                  "Confidence",
                  ({ model }) => (model.favorite ? percent(model.confidence) : "–"),
                  "number",
                ],
                ["Sessions", (player) => count(player.sessionCount), "number"],
                ["Actions", ({ model }) => count(model.actionCount), "number"],
                ["First seen", (player) => time(player.firstTime), "number"],
              ]}
            />
          )}
        </Paged>
      </div>
    </>
  );
}
