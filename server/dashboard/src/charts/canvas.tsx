// Hosts a Chart.js chart. It draws all text, tooltips included, on a canvas, so none can be markup.
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
  type ChartConfiguration,
} from "chart.js";
import annotations from "chartjs-plugin-annotation";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { PaletteContext, themeColor, type Palette } from "../theme";

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
  annotations,
);
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.font.family = "Inter, system-ui, sans-serif";

/** For `afterFit`. Chart.js narrows stacked axes on a phone, until their titles cover their ticks. */
export function keepAxisWide(axis: { width: number }) {
  axis.width = Math.max(axis.width, 68);
}

interface Props<T> {
  data: T;
  configure: (data: T, palette: Palette) => ChartConfiguration<"bar"> | ChartConfiguration<"line">;
  height: number;
  /** What a screen reader says in place of the picture. */
  description: string;
}

export function ChartCanvas<T>({ data, configure, height, description }: Props<T>) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const palette = useContext(PaletteContext);
  useLayoutEffect(() => {
    Chart.defaults.color = themeColor("muted");
    Chart.defaults.borderColor = themeColor("line");
    const chart = new Chart(canvas.current!, configure(data, palette) as ChartConfiguration);
    return () => chart.destroy();
  }, [data, configure, palette]);
  return (
    <div class="chart" style={{ height }}>
      <canvas ref={canvas} role="img" aria-label={description} />
    </div>
  );
}
