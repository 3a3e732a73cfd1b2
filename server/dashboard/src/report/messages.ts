// What the report reads of proto/playvane/analysis/v1, in Protobuf's JSON mapping.
import type { Flow, NameCount, Timeline } from "../messages";

export interface ShareChange {
  type: string;
  before: number;
  after: number;
}
export interface Finding {
  playerId: string;
  actionIndex: number;
  sessionId: string;
  onsetIndex: number;
  fromType: string;
  toType: string;
  outcome: string;
  changes: ShareChange[];
  evidence: number;
  location: string;
  time: string;
  row: string;
}
export interface TypeUse {
  name: string;
  actions: number;
  neutral: boolean;
  favoriteOf: number;
}
export interface Comparison {
  file: string;
  alarms: number;
  shared: number;
  medianDelay: number;
  gained: Finding[];
  lost: Finding[];
  changedFavorites: number;
}
export interface Analysis {
  events: number;
  players: number;
  shifts: Finding[];
  sessions: number;
  files: string[];
  columns: Record<string, string>;
  badRows: number;
  badRowExamples: string[];
  notes: string[];
  types: TypeUse[];
  watchedPlayers: number;
  shiftedPlayers: number;
  expectedFalseAlarms?: number;
  moves: Flow[];
  shiftLocations: NameCount[];
  comparison?: Comparison;
}
export interface PlayerTimeline {
  playerId: string;
  timeline: Timeline;
}
export interface Report {
  analysis: Analysis;
  alarms: number;
  timelines: PlayerTimeline[];
  gained: number;
  lost: number;
}
