// The messages of proto/playvane/v1 in Protobuf's JSON mapping. buf.gen.yaml makes their types.
import type * as admin from "playvane/v1/admin";
import type * as catalogue from "playvane/v1/catalogue";
import type * as experiment from "playvane/v1/experiment";
import type * as game from "playvane/v1/game";
import type * as play from "playvane/v1/game_service";
import type * as insight from "playvane/v1/insight";
import type * as ops from "playvane/v1/ops_service";
import type * as segments from "playvane/v1/segments";
import type * as story from "playvane/v1/story";
import type * as stories from "playvane/v1/story_insight";

/** The fields that hold a message, and that the server never leaves out. */
type AlwaysSet =
  | "analysis"
  | "counted"
  | "game"
  | "mixOverTime"
  | "model"
  | "probing"
  | "result"
  | "score"
  | "session"
  | "timeline"
  | "totals"
  | "verdict"
  | "weight";

/** A message as it arrives: with those fields, and with its enumerations as plain strings. */
export type Received<T> = T extends string
  ? `${T}`
  : { [K in keyof T]: Received<K extends AlwaysSet ? NonNullable<T[K]> : T[K]> };

/** A 64-bit integer. */
export type Int64 = string;
export type Shares = Record<string, number>;

export type Rollout = game.Rollout;
export type Story = Received<story.Story>;
export type Model = Received<play.GetPlayerResponse>;

export type Game = Received<game.Game>;
export type Content = game.Content;
export type Distraction = game.Distraction;
export type Grant = Received<admin.GetAccessResponse>;
export type PutResult = ops.PutGameResponse;
export type Change = ops.Change;
export type GameReply = Received<ops.GetGameResponse>;
export type PlayerEntry = Received<ops.PlayerEntry>;
export type Revision = ops.Revision;
export type Session = Received<ops.Session>;
export type Shift = Received<ops.Shift>;
export type Timeline = Received<ops.GetTimelineResponse>;

export type ListCount = segments.ListCount;
export type Styles = segments.GetStylesResponse;

export type Experiment = experiment.Experiment;
export type Interval = experiment.Interval;
export type MeasureResult = experiment.MeasureResult;

export type Day = Received<insight.Day>;
export type Placement = insight.Placement;
export type Probing = insight.Probing;
export type SceneDecision = Received<insight.SceneDecision>;
export type Summary = Received<insight.GetSummaryResponse>;
export type TimelinePoint = Received<insight.TimelinePoint>;
export type Totals = insight.Totals;

/** A report's counts have 32 bits, and so are numbers. */
type Counted<T> = Omit<T, "count"> & { count: Int64 | number };
export type Flow = Counted<insight.Flow>;
export type NameCount = Counted<insight.NameCount>;

export type FeatureWeight = Received<stories.FeatureWeight>;
export type ManagerEffect = stories.ManagerEffect;
export type ScoreDistribution = stories.ScoreDistribution;
export type StoryEffect = stories.GetStoryEffectResponse;
export type StoryWeights = Received<stories.GetStoryWeightsResponse>;
export type ToldStory = Received<stories.ToldStory>;

/** The reply of each method that changes something. */
export type Commands = Received<{
  "OpsService/DeleteGame": ops.DeleteGameResponse;
  "OpsService/ImportCatalogue": ops.ImportCatalogueResponse;
  "OpsService/PutGame": ops.PutGameResponse;
  "OpsService/RollBackGame": ops.RollBackGameResponse;
  "OpsService/TestPlayer": ops.TestPlayerResponse;
}>;

/** The reply of each method that reads. */
export type Replies = Received<{
  "GameService/GetPlayer": play.GetPlayerResponse;
  "OpsService/ExportCatalogue": catalogue.ExportCatalogueResponse;
  "OpsService/GetAccess": admin.GetAccessResponse;
  "OpsService/GetGame": ops.GetGameResponse;
  "OpsService/GetStoryEffect": stories.GetStoryEffectResponse;
  "OpsService/GetStoryWeights": stories.GetStoryWeightsResponse;
  "OpsService/GetStyles": segments.GetStylesResponse;
  "OpsService/GetSummary": insight.GetSummaryResponse;
  "OpsService/GetTimeline": ops.GetTimelineResponse;
  "OpsService/ListGames": ops.ListGamesResponse;
  "OpsService/ListPlayers": ops.ListPlayersResponse;
  "OpsService/ListRevisions": ops.ListRevisionsResponse;
  "OpsService/ListSessions": ops.ListSessionsResponse;
  "OpsService/ListShifts": ops.ListShiftsResponse;
  "OpsService/ListStories": stories.ListStoriesResponse;
}>;
