export const ROOM_CARD_NAME = "unstuffy-room-card";
export const DEFAULT_HISTORY_HOURS = 3;
export const MAX_HISTORY_HOURS = 24;

export interface RoomCardConfig {
  /** The room's device ID. */
  device?: string;
  name?: string;
  view?: "now" | "learned";
  /** Hours of history in the chart. */
  hours?: number;
  hide_chart?: boolean;
  hide_readings?: boolean;
}
