// The messages of proto/playvane/analysis/v1 in Protobuf's JSON mapping.
import type * as analysis from "playvane/analysis/v1/analysis";
import type { Received } from "../messages";

export type Analysis = Received<analysis.Analysis>;
export type Chart = analysis.Chart;
export type Comparison = Received<analysis.Comparison>;
export type Finding = Received<analysis.Finding>;
export type Horizon = Received<analysis.Horizon>;
export type PlayerCharts = analysis.PlayerCharts;
export type Report = Received<analysis.Report>;
