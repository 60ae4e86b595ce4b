import { ROOM_CARD_NAME } from "../cards/room-card/room-card-config";
import { getDeviceName } from "../ha/devices";
import type { DeviceRegistryEntry, EntityRegistryEntry, HomeAssistant, LovelaceConfig } from "../ha/types";
import type { Localize } from "../localize/localize";
import type { SourceEntities } from "../protocol";
import type { StrategyConfig } from "./strategy-config";

/** The inputs from which the views are built. */
export interface StrategyContext {
  config: StrategyConfig;
  hass: HomeAssistant;
  localize: Localize;
  sources: SourceEntities;
  /** The integration's entities, without hidden, configuration and diagnostic ones. */
  entities: EntityRegistryEntry[];
}

export const MAX_COLUMNS = 3;
/** A `name` option that shows the entity's name without the device name. */
export const ENTITY_NAME_ONLY = { type: "entity" };

export const buildSection = (cards: LovelaceConfig[], options: LovelaceConfig = {}) => ({
  type: "grid",
  cards,
  ...options,
});

export const buildRoomCard = (room: DeviceRegistryEntry, options: LovelaceConfig = {}) => ({
  type: `custom:${ROOM_CARD_NAME}`,
  device: room.id,
  ...options,
});

/** Return the room's `room_cards`. Searches own keys only, because a room can be named "constructor". */
export const getExtraCards = ({ config }: StrategyContext, room: DeviceRegistryEntry): LovelaceConfig[] =>
  Object.entries(config.room_cards ?? {}).find(([name]) => name === getDeviceName(room))?.[1] ?? [];

/** Return the `[entityId, quantity]` pairs of those `sources` that have a state. */
export const getExistingSources = ({ hass }: StrategyContext, sources: Record<string, string> = {}) =>
  Object.entries(sources).filter(([entityId]) => entityId in hass.states);
