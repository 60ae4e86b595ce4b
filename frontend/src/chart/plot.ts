import type { DataPoint } from "../protocol";

export interface Series {
  /** Selects the stroke style. */
  kind: "measured" | "forecast" | "baseline" | "plan";
  label: string;
  points: DataPoint[];
  /** Label at the last point, for a series that ends before the time axis does. */
  endLabel?: string;
}

/** A time interval in which a piece of equipment is, or is planned to be, open or on. */
export interface Interval {
  label: string;
  iconPath: string;
  start: number;
  end: number;
  isPlanned?: boolean;
}

/** The data of a chart, independent of its size. Timestamps are Unix seconds. */
export interface Plot {
  name: string;
  unit: string;
  start: number;
  end: number;
  now?: number;
  limit?: number | null;
  series: Series[];
  band?: { label: string; low: DataPoint[]; high: DataPoint[] };
  /** One lane below the plot area for each piece of equipment. */
  lanes: Interval[][];
  /** Event markers. A marker whose `value` is null is drawn at the top of the plot area. */
  markers: { timestamp: number; value: number | null; label: string }[];
}

/** Interpolate `points` linearly. Returns null inside a gap and outside their time range. */
export function interpolateValue(points: DataPoint[], timestamp: number): number | null {
  const nextIndex = points.findIndex((point) => point[0] >= timestamp);
  const [previous, next] = [points[nextIndex - 1], points[nextIndex]];
  if (next?.[0] === timestamp) return next[1];
  if (!previous || !next || previous[1] === null || next[1] === null) return null;
  return previous[1] + ((next[1] - previous[1]) * (timestamp - previous[0])) / (next[0] - previous[0]);
}

/** Split `points` into contiguous segments at null values. */
export function splitAtGaps(points: DataPoint[]): [number, number][][] {
  const segments: [number, number][][] = [[]];
  for (const [timestamp, value] of points) {
    if (value === null) segments.push([]);
    else segments.at(-1)?.push([timestamp, value]);
  }
  return segments.filter((segment) => segment.length);
}
