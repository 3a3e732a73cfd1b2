import type { GameReply } from "../messages";
import type { Params } from "../route";

/** What each page of a game is given. */
export interface PageProps {
  game: string;
  definition: GameReply;
  params: Params;
}
