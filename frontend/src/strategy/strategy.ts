import { DOMAIN } from "../const";
import { getBuildingDevices, getIntegrationEntities, getRoomDevices } from "../ha/devices";
import { defineElement, registerPickerEntry } from "../ha/registration";
import type { HomeAssistant, LovelaceConfig } from "../ha/types";
import { createLocalize } from "../localize/localize";
import type { SourceEntities } from "../protocol";
import { buildOverviewViews } from "./overview-view";
import { buildRoomView } from "./room-view";
import type { StrategyConfig } from "./strategy-config";

const NO_SOURCES: SourceEntities = { rooms: {}, outdoors: {} };

/** Generates the dashboard for `strategy: {type: custom:unstuffy}`. */
class DashboardStrategy extends HTMLElement {
  static noEditor = true;

  static getCreateSuggestions(hass: HomeAssistant) {
    return { title: createLocalize(hass.locale.language)("strategy.title"), icon: "mdi:weather-windy" };
  }

  static shouldRegenerate(_config: StrategyConfig, oldHass: HomeAssistant, newHass: HomeAssistant): boolean {
    return (["devices", "entities", "config", "locale"] as const).some(
      (key) => oldHass[key] !== newHass[key],
    );
  }

  static async generate(config: StrategyConfig, hass: HomeAssistant): Promise<LovelaceConfig> {
    // The command is not registered until the integration loads. The cards report that state themselves.
    const sources = await hass.callWS<SourceEntities>({ type: `${DOMAIN}/sources` }).catch(() => NO_SOURCES);
    const entities = getIntegrationEntities(hass).filter((entry) => !entry.hidden && !entry.entity_category);
    const context = { config, hass, sources, entities, localize: createLocalize(hass.locale.language) };
    const rooms = getRoomDevices(hass);
    return {
      views: [
        ...buildOverviewViews(context, getBuildingDevices(hass, rooms), rooms),
        ...rooms.map((room) => buildRoomView(context, room)),
      ],
    };
  }
}

defineElement(`ll-strategy-dashboard-${DOMAIN}`, DashboardStrategy);
registerPickerEntry("customStrategies", "dashboard", { type: DOMAIN, strategyType: "dashboard" });
