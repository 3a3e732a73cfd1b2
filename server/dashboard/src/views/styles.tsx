// The kinds of player that a profile found.
import type { ComponentChildren } from "preact";
import { MixBar, type Mix } from "../charts/mix";
import { countedPercent, plural, sum } from "../format";
import type { Int64 } from "../messages";
import { TypeName } from "./labels";

const NAMED_TYPES = 3;

export const LOSING_INTEREST =
  "Their play has turned far more idle than it used to be, or they have stayed away four times as long as usual.";

export interface Style extends Mix {
  /** Its index in the profile. */
  style: number;
  players: Int64 | number;
  /** The types that set it apart. */
  more: string[];
  less: string[];
  name?: string;
  /** The list of its players. */
  href?: string;
  /** Shown under its size. */
  aside?: ComponentChildren;
}

function Traits({ word, types }: { word: string; types: string[] }) {
  if (!types.length) return null;
  return (
    <span class="traits">
      <span class="note">{word}</span>{" "}
      {types.map((type) => (
        <TypeName type={type} />
      ))}
    </span>
  );
}

function Linked({ to, children }: { to?: string; children: ComponentChildren }) {
  return to ? <a href={to}>{children}</a> : <>{children}</>;
}

export function StyleList({ styles }: { styles: Style[] }) {
  const everyone = sum(styles.map(({ players }) => Number(players)));
  return (
    <ul class="styles">
      {styles.map((style) => (
        <li>
          <div>
            <strong>{style.name ?? `Style ${style.style}`}</strong>
            <div class="note">
              <Linked to={style.href}>{plural(style.players, "player")}</Linked> ·{" "}
              {countedPercent(style.players, everyone)}
            </div>
            {style.aside && <div class="note">{style.aside}</div>}
          </div>
          <div class="legend">
            <Traits word="More" types={style.more} />
            <Traits word="Less" types={style.less} />
            {!style.more.length && !style.less.length && (
              <span class="note">Close to the average</span>
            )}
          </div>
          <div>
            <Linked to={style.href}>
              <MixBar of={style} />
            </Linked>
            <div class="legend note">
              {style.mix.slice(0, NAMED_TYPES).map(({ name, count }) => (
                <span>
                  <TypeName type={name} /> {countedPercent(count, style.actions)}
                </span>
              ))}
            </div>
          </div>
        </li>
      ))}
    </ul>
  );
}
