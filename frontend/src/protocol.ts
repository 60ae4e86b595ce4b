/** Payloads of the integration's websocket commands. Timestamps are Unix seconds. */

export type Level = "good" | "fair" | "poor" | "bad";
export type Quantity = "co2" | "pm25" | "voc" | "humidity";
export type Equipment = "window" | "fan" | "purifier";
export type Actuator = Equipment | "door";
/** `wait` leaves the actuators as they are; `rest` closes and switches off all of them. */
export type VentilationMethod = "wait" | "rest" | "window" | "tilt" | "cross" | "door" | "fan" | "purifier";
export type DataPoint = [timestamp: number, value: number | null];
export type AdviceAction =
  | "none"
  | "open_window"
  | "keep_open"
  | "close_window"
  | "keep_closed"
  | "run_fan"
  | "stop_fan"
  | "run_purifier"
  | "open_door"
  | "air_briefly";

export interface Reading {
  quantity: Quantity;
  unit: string;
  limit: number | null;
  value: number | null;
  level: Level | "dry" | null;
  estimated: boolean;
  faulty: boolean;
}

interface RoomIdentity {
  name: string;
  /** Config entry ID. */
  building: string;
}

export interface InactiveRoom extends RoomIdentity {
  status: "starting" | "stopped" | "failed";
}

/** The fields that both subscriptions send for a running room. */
export interface RoomSummary extends RoomIdentity {
  status: "ready";
  /** The reading with the worst level. */
  verdict: (Reading & { level: Level; value: number }) | null;
  /** A pollutant whose sensor has no value while other sensors do. */
  missing: Quantity | null;
  dry: boolean;
  /** Null if the advice is unknown, because the room has no usable readings. */
  action: AdviceAction | null;
  means: VentilationMethod | null;
  minutes: number | null;
  urgent: boolean;
  /** The outdoor condition that prevents opening a window. */
  hazard: string | null;
  /** The advised action is in progress. */
  under_way: boolean;
  faulty: boolean;
  /** At least one reading is estimated. */
  estimates: boolean;
}

/** A room in `unstuffy/subscribe_rooms`. */
export interface RoomRow extends RoomSummary {
  /** Hours above the CO₂ limit in the last seven days. */
  hours_above: number | null;
  /** The same for each day, oldest first. Null for a day without data. */
  days: (number | null)[];
}

/** A simulated plan. The `Actuator` fields are positions in percent. */
export interface VentilationOption extends Record<Actuator, number> {
  /** The plan's ID, for the `apply_ventilation` action. */
  plan: string;
  means: VentilationMethod;
  name: string;
  reason: string;
  /** Duration of the airing. Null for a plan without an end time. */
  minutes: number | null;
  works: boolean;
  ruled_out: string | null;
  /** `co2`, `pm25` and `humidity` are the values at the end of the airing, or after one hour. */
  co2: number | null;
  pm25: number | null;
  humidity: number | null;
  temperature_drop: number;
  kwh: number;
  cost: number;
  /** One value for each future step. */
  curves: Partial<Record<Quantity, number[] | null>>;
  /** The actuators that the plan changes and that the integration may control. */
  switched: Actuator[];
  /** The actuators that the plan changes and that the user must operate. */
  by_hand: Actuator[];
  /** The action that reports the new state of a window without a contact sensor. */
  announce: "window_opened" | "window_closed" | null;
}

/** An air change rate in 1/h, with its 90% interval. */
export interface AirChangeRate {
  key: "closed" | "door" | "tilted" | Equipment;
  /** Number of observations. With 0, the rate is the prior. */
  evidence: number;
  value: number;
  low: number;
  high: number;
}

export interface ForecastMetrics {
  error_ppm: number;
  no_change_error_ppm: number;
  share_in_range: number;
}

export interface AvailableTest {
  scenario: string;
  title: string;
  instructions: string;
  /** Timestamp of the last completed run. */
  done: number | null;
}

export interface ActiveTest {
  scenario: string;
  title: string;
  instructions: string;
  started: number;
  status: "waiting" | "measuring" | "disturbed" | "ready";
  message: string;
  figures: string[];
  curves: Partial<Record<Quantity, { unit: string; measured: DataPoint[]; modelled: DataPoint[] }>>;
}

/** The room in `unstuffy/subscribe_room`. Its texts are translated by the integration. */
export interface RoomDetails extends RoomSummary {
  now: number;
  advice: Record<"step" | "cause" | "unchecked" | "night", string | null>;
  readings: Reading[];
  /** The quantity that triggered the advice. */
  concern: Quantity | null;
  risk: { level: "none" | "low" | "elevated" | "high"; rebreathed: number } | null;
  faults: string[];
  events: { quantity: string; start: number; end: number | null; message: string }[];
  /** The mean of each step up to `end`, oldest first. */
  past: { end: number | null; values: Partial<Record<Quantity | Equipment, (number | null)[]>> };
  /** CO₂ quantiles for each step after `past.end`. */
  forecast: {
    median: number[];
    low: number[];
    high: number[];
    minutes_to_limit: number | null;
    doubtful: boolean;
  } | null;
  /** The recommended option is first. */
  options: VentilationOption[];
  /** The actuators that are open or on. */
  running: Actuator[];
  snoozed_until: number | null;
  may_control: boolean;
  rates: AirChangeRate[];
  record: ForecastMetrics | null;
  tests: AvailableTest[];
  test: ActiveTest | null;
}

/** The result of `unstuffy/sources`: quantity by entity ID, for each room device and each config entry. */
export type SourceEntities = Record<"rooms" | "outdoors", Record<string, Record<string, string>>>;
