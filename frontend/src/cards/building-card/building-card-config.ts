export const BUILDING_CARD_NAME = "unstuffy-building-card";
export const DEFAULT_ROW_COUNT = 8;
export const MAX_ROW_COUNT = 200;

export type SortOrder = "now" | "week";

export interface BuildingCardConfig {
  title?: string;
  /** Config entry ID. If unset, the rooms of all buildings are listed. */
  building?: string;
  sort?: SortOrder;
  rows?: number;
  /** Set by the strategy: a click navigates to the room's subview instead of expanding the row. */
  room_views?: boolean;
}

export const getRoomViewPath = (deviceId: string) => `room-${deviceId}`;
