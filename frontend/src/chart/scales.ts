import type { Plot } from "./plot";

const TIME_TICK_STEPS_MINUTES = [5, 10, 15, 30, 60, 120, 180, 240, 360, 720];
/** Minimum range of the value axis, so that sensor noise is not magnified to the full height. */
const MIN_VALUE_RANGE = 10;
const DIGIT_WIDTH_PX = 7;

interface ValueAxis {
  min: number;
  max: number;
  ticks: number[];
}

/** Compute a padded, non-negative range that contains all values and the limit, with 1-2-5 ticks. */
export function computeValueAxis({
  series,
  band,
  limit,
}: Pick<Plot, "series" | "band" | "limit">): ValueAxis {
  const points = [...series.map(({ points }) => points), band?.low ?? [], band?.high ?? []].flat();
  const values = [...points.map(([, value]) => value), limit].filter((value) => value != null);
  const [dataMin, dataMax] = [Math.min(...values), Math.max(...values)];
  const range = Math.max(dataMax - dataMin, MIN_VALUE_RANGE, dataMax / 5);
  const min = Math.max((dataMin + dataMax) / 2 - 0.62 * range, 0);
  const max = Math.max(min + 1.1 * range, dataMax + 0.06 * range);
  const magnitude = 10 ** Math.floor(Math.log10((max - min) / 4));
  const step = magnitude * ([1, 2, 5].find((factor) => (max - min) / (factor * magnitude) <= 5) ?? 10);
  return { min, max, ticks: getMultiples(step, min, max) };
}

/** Compute ticks between the timestamps `start` and `end`, aligned to local midnight. */
export function computeTimeTicks(
  start: number,
  end: number,
  maxCount: number,
  startSecondOfDay: number,
): number[] {
  const stepMinutes = TIME_TICK_STEPS_MINUTES.find((minutes) => (end - start) / (60 * minutes) <= maxCount);
  const midnight = Math.floor(start) - startSecondOfDay;
  const offsets = getMultiples(60 * (stepMinutes ?? 1440), start - midnight, end - midnight);
  return offsets.map((offset) => midnight + offset);
}

function getMultiples(step: number, min: number, max: number): number[] {
  const first = Math.ceil(min / step);
  return Array.from({ length: Math.floor(max / step) - first + 1 }, (_, index) => (first + index) * step);
}

/** Maps a plot's timestamps and values to pixel coordinates, for a given width. */
export class ChartLayout {
  readonly top = 16;
  readonly laneHeight = 16;
  readonly left: number;
  readonly bottom: number;
  readonly height: number;
  readonly valueAxis: ValueAxis;

  constructor(
    readonly plot: Plot,
    readonly width: number,
  ) {
    this.valueAxis = computeValueAxis(plot);
    this.left = 8 + DIGIT_WIDTH_PX * this.valueAxis.max.toFixed().length;
    this.bottom = this.top + Math.round(Math.min(Math.max(0.35 * width, 120), 220));
    this.height = this.bottom + plot.lanes.length * this.laneHeight + 20;
  }

  getX(timestamp: number): number {
    const { start, end } = this.plot;
    return this.left + ((this.width - this.left) * (timestamp - start)) / (end - start);
  }

  getY(value: number): number {
    const { min, max } = this.valueAxis;
    return this.bottom - ((this.bottom - this.top) * (value - min)) / (max - min);
  }

  getTimestamp(x: number): number {
    const { start, end } = this.plot;
    return start + ((end - start) * (x - this.left)) / (this.width - this.left);
  }

  /** Build SVG path data through `points`. */
  buildPath(points: [number, number][]): string {
    const vertices = points.map(
      ([timestamp, value]) => `${this.getX(timestamp).toFixed(1)},${this.getY(value).toFixed(1)}`,
    );
    // The zero-length "h0" makes a single point render as a round line cap.
    return `M${vertices.join("L")}h0`;
  }
}
