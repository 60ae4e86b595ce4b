import { DOMAIN, ROOM_DEVICE_MODEL } from "../const";
import type { DeviceRegistryEntry, EntityRegistryEntry, HomeAssistant } from "./types";

export const getDeviceName = (device: DeviceRegistryEntry): string =>
  device.name_by_user ?? device.name ?? "";

export const isRoomDevice = (device?: DeviceRegistryEntry): boolean =>
  device?.model === ROOM_DEVICE_MODEL &&
  !device.disabled_by &&
  device.identifiers.some(([domain]) => domain === DOMAIN);

/** Return the integration's entities that the user can read. `hass.states` is filtered by permission. */
export const getIntegrationEntities = (hass: HomeAssistant): EntityRegistryEntry[] =>
  Object.values(hass.entities).filter(
    (entity) => entity.platform === DOMAIN && entity.entity_id in hass.states,
  );

/** Return the room devices that have a readable entity, sorted by name. */
export function getRoomDevices(hass: HomeAssistant): DeviceRegistryEntry[] {
  const readableDeviceIds = new Set(getIntegrationEntities(hass).map((entity) => entity.device_id));
  return findDevices(hass, (device) => isRoomDevice(device) && readableDeviceIds.has(device.id));
}

/** Return the building devices of `rooms`, sorted by name. */
export function getBuildingDevices(hass: HomeAssistant, rooms: DeviceRegistryEntry[]): DeviceRegistryEntry[] {
  const entryIds = new Set(rooms.map((room) => room.config_entry_id));
  return findDevices(hass, ({ identifiers }) =>
    identifiers.some(([domain, id]) => domain === DOMAIN && entryIds.has(id)),
  );
}

function findDevices(hass: HomeAssistant, predicate: (device: DeviceRegistryEntry) => boolean) {
  const collator = new Intl.Collator(hass.locale.language, { numeric: true });
  return Object.values(hass.devices)
    .filter(predicate)
    .sort((a, b) => collator.compare(getDeviceName(a), getDeviceName(b)));
}
