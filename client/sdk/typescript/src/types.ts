// What a game tells the client, and what it gets back.

export interface ClientOptions {
  /** The server's HTTP address, as in "http://127.0.0.1:7471". It may have a path. */
  url: string;
  /** The game's id. */
  game: string;
  /** For a server that has keys. It is sent only over HTTPS, or to loopback. */
  key?: string;
  /** Sends the key over plain HTTP to any host, for a network that you trust. */
  allowKeyInClear?: boolean;
  /** How long events wait to share a call. A question sends them at once. Default 50. */
  batchDelayMs?: number;
  /** New events are dropped while this many, or 64 MiB of them, are queued. Default 500,000. */
  maxQueuedEvents?: number;
  /** How long a call with events may take before it is made again. Default 10,000. */
  callTimeoutMs?: number;
  /** How long a question may take before it falls back. Default 500. */
  answerTimeoutMs?: number;
  /** The pause after a failed call, which doubles up to `maxBackoffMs`. Default 100. */
  minBackoffMs?: number;
  /** Default 5,000. */
  maxBackoffMs?: number;
  /** How often idle sessions that hold distractions ask about withdrawals. Default 2,000. */
  withdrawalIntervalMs?: number;
  /** How long `close`, or a Node process that has nothing left to do, waits. Default 2,000. */
  closeTimeoutMs?: number;
  /** Something for the game's log. By default it goes to `console.warn`. */
  onProblem?: (problem: Problem) => unknown;
  /** A recovery began or ended. A player's notices come in order. */
  onNotice?: (notice: Notice) => unknown;
  /** Remove the distraction, and report that with `trackOffer({ gone })`. */
  onWithdrawal?: (withdrawal: Withdrawal) => unknown;
}

export interface SessionOptions {
  /** Up to eight, such as build and region. A name holds no "=". Put no player's id in one. */
  labels?: Readonly<Record<string, string>>;
  /** Makes this a test player for good, who stays out of profiles and reports. */
  testPlayer?: boolean;
}

/**
 * One stretch of a player's play. No method waits or throws, and no promise rejects. Arguments are
 * copied, so they may be reused. A question sees its players' earlier events.
 */
export interface Session {
  readonly playerId: string;
  /** Random. */
  readonly id: string;
  trackAction(action: Action): void;
  trackScene(scene: Scene): void;
  trackOffer(change: OfferChange): void;
  trackMetric(metric: Metric): void;
  trackPlot(plot: Plot): void;
  /** The server rejects later events. */
  end(times?: Times): void;
  /** Asks which distractions to place in the scene that the player is entering. */
  decide(question?: DecideOptions): Promise<Decision>;
  /** Asks which of the game's content to show. */
  rank(question?: RankOptions): Promise<Ranking>;
  /** Asks what to do before the next plot point. `restart` is as the next Plot will have it. */
  manageStory(question?: { restart?: boolean }): Promise<StoryDecision>;
}

/** Any event may have these. The client sets neither. */
export interface Times {
  /** Play time since the session began. On actions, it lets preferences follow how time is spent. */
  playTimeMs?: number;
  /** The game's clock, since 1970. Stored, and never used for order. */
  clientTimeMs?: number;
}

/** One choice of the player. */
export interface Action extends Times {
  /** One of the game's action types or neutral types. */
  type: string;
  /** The id of the distraction that it used. */
  distraction?: string;
  /** The id of the content that it took up. */
  content?: string;
  /** Where it happened, for games that send no scenes. */
  location?: string;
  /** The player had no choice, so it is no evidence of preference. */
  forced?: boolean;
}

/** A stretch of play with one set of things on offer, usually a room visit. */
export interface Scene extends Times {
  location?: string;
  /** The types on offer, distractions and content aside. None means unknown. */
  available?: readonly string[];
  /** The ids of the distractions that really appeared. */
  placed?: readonly string[];
  /** Those that appeared for other members of the party. */
  placedForOthers?: readonly string[];
  /** Those that were asked for and could not be spawned. */
  failed?: readonly string[];
  /** The ids of the content that was really shown. */
  content?: readonly string[];
  decisionToken?: string;
  /** The game asked for a decision, and none came in time. */
  decisionTimedOut?: boolean;
  rankToken?: string;
}

/** A change inside a scene. */
export interface OfferChange extends Times {
  /** Types that are now on offer. */
  add?: readonly string[];
  /** Types that no longer are. */
  withdraw?: readonly string[];
  /** Distractions that have appeared. */
  placed?: readonly string[];
  /** Those that have gone. They do not count as ignored. */
  gone?: readonly string[];
}

/** An amount to add to one of the game's own measures, such as "revenue". */
export interface Metric extends Times {
  name: string;
  /** From -1e15 to 1e15. */
  value: number;
}

/** A plot point of the game's story happened. */
export interface Plot extends Times {
  id: string;
  /** The id of the manager action that the game carried out since the last plot point. */
  managerAction?: string;
  /** Abandons the story so far, and starts a new one with this plot point. */
  restart?: boolean;
  /** The values, from 0 to 1, that the story so far has for the game's own features. */
  features?: Readonly<Record<string, number>>;
  /** The only other plot points that the player could have chosen. */
  alternatives?: readonly { id: string; features?: Readonly<Record<string, number>> }[];
}

interface Surroundings {
  location?: string;
  /** The types that the scene offers by itself. */
  available?: readonly string[];
  /** The ids of the only items that may be chosen. None allows all. */
  candidates?: readonly string[];
  /** The other players in the room: 63 at most. */
  party?: readonly string[];
}

/** A ranking's `toScene()` is one of these, for a scene with both content and distractions. */
export interface DecideOptions extends Surroundings {
  /** The ids of the content that the scene will show. Its types then need no distraction. */
  content?: readonly string[];
  rankToken?: string;
}

export interface RankOptions extends Surroundings {
  /** Default 3, and at most 100. */
  count?: number;
  /** Only this pool's items. */
  pool?: string;
  /** Whether to fill in each item's `explanation`. */
  explain?: boolean;
}

export type Phase = `PHASE_${"UNSPECIFIED" | "LEARNING" | "WATCHING" | "RECOVERING"}`;
export type Group = `GROUP_${"UNSPECIFIED" | "TREATMENT" | "HOLDOUT"}`;

export interface Answer {
  /** Absent if the server answered. Otherwise the cause. */
  error?: string;
  /** Whether the error is one that waiting does not cure, such as an unknown pool. */
  refused: boolean;
}

export interface Distraction {
  id: string;
  type: string;
  /** As the game's definition gives it, such as an asset's path. */
  data: string;
  /** Only for a party: the players whom it is meant for. */
  meantFor: string[];
}

export interface Decision extends Answer {
  /** What to place, most useful first. Usually empty, and always with an `error`. */
  place: Distraction[];
  /** What `place` would hold but for shadow mode or the holdout. Do not place these. */
  wouldPlace: Distraction[];
  phase: Phase;
  /** Why these, or why none, as in "REASON_PROBING". */
  reason: string;
  /**
   * The scene to track, for the player who asked or for another `playerId` of the party. `failed`
   * has the ids that could not be spawned.
   */
  toScene(options?: { playerId?: string; failed?: readonly string[] }): Scene;
}

export interface RankedItem {
  id: string;
  /** It compares items of one ranking only. */
  score: number;
  data: string;
  /** The score is (taste + doubt) * appeal * freshness * variety. */
  explanation?: Record<"taste" | "doubt" | "appeal" | "freshness" | "variety", number>;
}

export interface Ranking extends Answer {
  /**
   * Best first. With an `error`, unless it is `refused`, the last given for the same count, pool,
   * candidates and location: to this player, or failing that to anyone. There may be none.
   */
  items: RankedItem[];
  /** Whose taste it follows, as in "RANK_BASIS_PLAYER". Show the items whatever it is. */
  basis: string;
  /** The scene to track, for each member of a party, once all of `items` are shown. */
  toScene(): Scene;
}

export interface PlayerModel extends Answer {
  /** A share for each action type. They sum to 1. */
  preferences: Record<string, number>;
  /** The standard deviation of each share. */
  uncertainty: Record<string, number>;
  /** The type with the largest share. Empty until there is one. */
  favorite: string;
  /** The probability that `favorite` is right. */
  confidence: number;
  /** The index of the nearest of the profile's styles. Absent before the game's first fit. */
  style?: number;
  actionCount: number;
  phase: Phase;
  group: Group;
  /** The player is in the holdout, and the tastes are the population's. Do not act on `phase`. */
  fromPopulation: boolean;
  /** This is a guest's id that has been joined to an account. */
  linked: boolean;
  /** Many people evidently share this id. */
  shared: boolean;
}

export interface ManagerAction {
  id: string;
  kind: `MANAGER_ACTION_KIND_${"HINT" | "CAUSE" | "DENY" | "REENABLE"}`;
  /** The id of the plot point that it acts on. */
  plotPoint: string;
}

export interface StoryDecision extends Answer {
  /** Absent to let the story run. */
  action?: ManagerAction;
  /** What `action` would be but for shadow mode or the holdout. Do not carry it out. */
  wouldAct?: ManagerAction;
  /** The plot points that can happen next, before the action. */
  open: string[];
}

/** After an `error` that is not `refused`, the link may or may not have been made. */
export interface LinkResult extends Answer {
  /** Whether the account took the guest's model and group. If it had play already, its own stand. */
  modelCarried: boolean;
  group: Group;
}

/** The server began or ended its search for what a player now prefers. The holdout gets none. */
export interface Notice {
  kind: "began" | "ended";
  playerId: string;
  sessionId: string;
  /** At the end, the player's favourite. Empty if it did not come in time, or in the holdout. */
  favorite: string;
}

export interface Withdrawal {
  session: Session;
  /** The distraction's id. */
  distraction: string;
}

export interface Problem {
  /**
   * - `retrying`: a call failed. Its events stay queued.
   * - `dropped`: the client gave events up.
   * - `rejected`: the server refused events, and sending them again would not help.
   * - `lost`: the server lacks events that it acknowledged, as after a restore.
   * - `unknownDistraction`: events name a distraction that the game does not define.
   */
  kind: "retrying" | "dropped" | "rejected" | "lost" | "unknownDistraction";
  message: string;
  /** How many events it concerns. Problems that come together with one cause are added up. */
  events: number;
  /** Of the first event concerned, if the problem is with any in particular. */
  playerId?: string;
  sessionId?: string;
}

/** Counts since the client was made. Every event tracked is in exactly one of the first five. */
export interface Stats {
  /** Waiting to be sent or acknowledged. */
  queued: number;
  /** Committed by the server. */
  accepted: number;
  /** The server had them already, as when an acknowledgement went missing. */
  duplicates: number;
  rejected: number;
  dropped: number;
  /** Acknowledged once, and later found missing from the server. */
  lost: number;
  /** Calls that failed and were to be made again. */
  retries: number;
}
