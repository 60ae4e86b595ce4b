import { getRoomViewPath } from "../cards/building-card/building-card-config";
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

const GRAPH_QUANTITIES = ["co2", "pm25", "voc", "humidity", "temperature"];
/** For fan and switch tiles, whose names are truncated at the default half width. */
const FULL_WIDTH = { grid_options: { columns: 12 } };

const prependHeading = (heading: string, cards: LovelaceConfig[]) =>
  cards.length ? [{ type: "heading", heading }, ...cards] : [];

/** Build a room's subview: both views of its card, its sources, its entities and a 24-hour graph. */
export function buildRoomView(context: StrategyContext, room: DeviceRegistryEntry): LovelaceConfig {
  const { localize } = context;
  const sources = getExistingSources(context, context.sources.rooms[room.id]);
  const roomEntities = context.entities
    .filter((entry) => entry.device_id === room.id && entry.translation_key !== "advice")
    .map(({ entity_id: entity }) => ({ entity, name: ENTITY_NAME_ONLY }));
  const tiles = [
    ...sources.map(([entity]) => ({
      entity,
      ...(entity.startsWith("fan.") ? FULL_WIDTH : { name: ENTITY_NAME_ONLY }),
    })),
    ...roomEntities
      .filter(({ entity }) => entity.startsWith("switch."))
      .map((tile) => ({ ...tile, ...FULL_WIDTH })),
  ].map((tile) => ({ type: "tile", ...tile }));
  const sensors = roomEntities.filter(({ entity }) => /^(binary_)?sensor\./.test(entity));
  const graphEntityIds = sources
    .filter(([, quantity]) => GRAPH_QUANTITIES.includes(quantity))
    .map(([entityId]) => entityId);
  const sensorCards = sensors.length ? [{ type: "entities", entities: sensors }] : [];
  const graphCards = graphEntityIds.length
    ? [{ type: "history-graph", hours_to_show: 24, entities: graphEntityIds }]
    : [];
  const columns = [
    [
      buildRoomCard(room),
      ...getExtraCards(context, room),
      ...prependHeading(localize("strategy.sensors"), tiles),
    ],
    [
      buildRoomCard(room, { view: "learned" }),
      ...prependHeading(localize("strategy.estimates"), sensorCards),
    ],
    prependHeading(localize("strategy.history"), graphCards),
  ];
  return {
    title: getDeviceName(room),
    path: getRoomViewPath(room.id),
    subview: true,
    type: "sections",
    max_columns: MAX_COLUMNS,
    sections: columns.filter((cards) => cards.length).map((cards) => buildSection(cards)),
  };
}
