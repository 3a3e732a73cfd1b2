// A warning that more players need probing than the cap allows.
import { count, plural } from "../format";
import type { Probing } from "../messages";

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
