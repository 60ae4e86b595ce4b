import { BUILDING_CARD_NAME } from "../cards/building-card/building-card-config";
import { getDeviceName } from "../ha/devices";
import type { DeviceRegistryEntry, LovelaceConfig } from "../ha/types";
import {
  buildRoomCard,
  buildSection,
  ENTITY_NAME_ONLY,
  getExistingSources,
  getExtraCards,
  MAX_COLUMNS,
  type StrategyContext,
} from "./builders";

/** With more rooms than this, an overview has only the building card. */
const MAX_ROOM_CARDS = 6;
const BUILDING_CARD_ROW_COUNT = 24;

/** Build one overview for each building. Without buildings, build one that shows the empty state. */
export function buildOverviewViews(
  context: StrategyContext,
  buildings: DeviceRegistryEntry[],
  rooms: DeviceRegistryEntry[],
): LovelaceConfig[] {
  const { config, localize } = context;
  return (buildings.length ? buildings : [undefined]).map((building, index) => {
    const isFirst = index === 0;
    const entryId = building?.config_entry_id;
    const title = building && buildings.length > 1 ? getDeviceName(building) : localize("strategy.title");
    const buildingRooms = rooms.filter((room) => !entryId || room.config_entry_id === entryId);
    return {
      title: (isFirst && config.title) || title,
      path: isFirst ? "overview" : `building-${entryId}`,
      type: "sections",
      ...(config.intro && { header: { card: { type: "markdown", text_only: true, content: config.intro } } }),
      badges: [...(building ? buildBadges(context, building) : []), ...((isFirst && config.badges) || [])],
      ...buildLayout(context, buildingRooms, entryId),
    };
  });
}

function buildBadges(context: StrategyContext, building: DeviceRegistryEntry): LovelaceConfig[] {
  const outdoorSources = getExistingSources(context, context.sources.outdoors[building.config_entry_id]);
  const outdoorBadges = outdoorSources.map(([entity]) =>
    entity.startsWith("weather.")
      ? { entity, state_content: ["state", "temperature"] }
      : { entity, show_name: true },
  );
  const smokeDayBadges = context.entities
    .filter((entry) => entry.device_id === building.id && entry.translation_key === "smoke_day")
    .map(({ entity_id: entity }) => ({ entity, name: ENTITY_NAME_ONLY, show_name: true }));
  return [...outdoorBadges, ...smokeDayBadges].map((badge) => ({ type: "entity", ...badge }));
}

function buildLayout(
  context: StrategyContext,
  rooms: DeviceRegistryEntry[],
  entryId?: string,
): LovelaceConfig {
  const roomsWithCard = rooms.length <= MAX_ROOM_CARDS ? rooms : [];
  const columnCount = Math.min(Math.max(rooms.length, 1), MAX_COLUMNS);
  const buildingCard = {
    type: `custom:${BUILDING_CARD_NAME}`,
    building: entryId,
    room_views: true,
    rows: BUILDING_CARD_ROW_COUNT,
    grid_options: { columns: "full" },
  };
  return {
    max_columns: columnCount,
    sections: [
      buildSection([buildingCard], { column_span: columnCount }),
      ...roomsWithCard.map((room) => buildSection([buildRoomCard(room), ...getExtraCards(context, room)])),
    ],
  };
}
