// How many players are being probed, against the cap.
import { count, plural } from "../format";
import type { Probing } from "../messages";
import { Card, Stats } from "./layout";

export function SurgeBanner({ probing }: { probing?: Probing }) {
  if (!probing || probing.waiting === "0") return null;
  return (
    <p class="warning" role="alert">
      <strong>Surge: {plural(probing.waiting, "player")} waiting to be probed.</strong> The cap
      allows {count(probing.cap)} at once, of {count(probing.playing)} playing. The others get no
      distractions until their turn. A patch or an event can make many players shift together. To
      work through them sooner, raise <code>rollout.maxProbedShare</code>.
    </p>
  );
}

export function ProbingCard({ probing }: { probing: Probing }) {
  return (
    <Card
      title="Probing now"
      note="The whole game, whatever the label. Playing includes test players."
    >
      <Stats
        items={[
          ["Playing", count(probing.playing)],
          ["Being probed", count(probing.probed)],
          ["Cap", count(probing.cap)],
          ["Waiting for a turn", count(probing.waiting)],
        ]}
      />
    </Card>
  );
}
