import { usePoll } from "../api";
import { count, percent, sum } from "../format";
import type { Summary } from "../messages";
import { Badge, TypeName } from "../views/labels";
import { Card, Heading, Loaded, Stats, Table } from "../views/layout";
import type { PageProps } from "./props";

type Use = Summary["distractions"][number];

const isFlagged = (use: Use) => use.flag !== "DISTRACTION_FLAG_UNSPECIFIED";

function TakeRate({ use }: { use: Use }) {
  if (use.placed === "0") return <span class="note">not placed yet</span>;
  const rate = Number(use.taken) / Number(use.placed);
  return (
    <span class="rate">
      <progress value={rate} aria-hidden />
      {percent(rate)}
    </span>
  );
}

export function DistractionsPage({ game, definition }: PageProps) {
  const disabled = new Set(
    definition.game.distractions.filter((each) => each.disabled).map(({ id }) => id),
  );
  const polled = usePoll("OpsService/GetSummary", { game });
  return (
    <>
      <Heading title="Distractions">
        How players respond to each object that Playvane places.
      </Heading>
      <Loaded from={polled}>
        {({ distractions }) => {
          const placed = sum(distractions.map((use) => Number(use.placed)));
          const taken = sum(distractions.map((use) => Number(use.taken)));
          const flagged = distractions.filter(isFlagged);
          return (
            <>
              <Stats
                items={[
                  [
                    "Objects",
                    count(distractions.length),
                    disabled.size ? `${count(disabled.size)} disabled` : undefined,
                  ],
                  ["Times placed", count(placed)],
                  ["Take rate", placed ? percent(taken / placed) : "–"],
                  ["Flagged", count(flagged.length)],
                ]}
              />
              <Card
                title="Take rates"
                note="An object that nearly everyone takes, or nearly no one, says little about taste. Those are flagged, and come first."
              >
                <Table
                  rows={[...flagged, ...distractions.filter((use) => !isFlagged(use))]}
                  empty="This game defines no distractions, so recoveries rest on ordinary play."
                  columns={[
                    [
                      "Distraction",
                      (use) => (
                        <>
                          {use.id} {disabled.has(use.id) && <Badge value="DISABLED" />}
                        </>
                      ),
                    ],
                    ["Type", (use) => <TypeName type={use.type} />],
                    ["Take rate", (use) => <TakeRate use={use} />],
                    ["Flag", (use) => (isFlagged(use) ? <Badge value={use.flag} /> : "–")],
                    ["Placed", (use) => count(use.placed), "number"],
                    ["Taken", (use) => count(use.taken), "number"],
                  ]}
                />
              </Card>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
