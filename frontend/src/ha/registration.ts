import { localizeForDocument } from "../localize/localize";
import type { HomeAssistant, LovelaceConfig } from "./types";

interface PickerEntry {
  type: string;
  preview?: boolean;
  strategyType?: string;
  getEntitySuggestion?(hass: HomeAssistant, entityId: string): { config: LovelaceConfig } | null;
}
type PickerRegistry = "customCards" | "customStrategies";

/** Define a custom element. Idempotent, because the bundle can be loaded under several URLs. */
export function defineElement(tagName: string, elementClass: CustomElementConstructor): void {
  if (!customElements.get(tagName)) customElements.define(tagName, elementClass);
}

/** Add a card or strategy to Home Assistant's picker. Idempotent. */
export function registerPickerEntry(
  registry: PickerRegistry,
  translationKey: "room" | "building" | "dashboard",
  entry: PickerEntry,
): void {
  const entries = ((window as Partial<Record<PickerRegistry, PickerEntry[]>>)[registry] ??= []);
  // Getters, because the user's language may not be set yet when the bundle loads.
  const labels = {
    get name() {
      return localizeForDocument(`picker.${translationKey}.name`);
    },
    get description() {
      return localizeForDocument(`picker.${translationKey}.description`);
    },
  };
  if (!entries.some(({ type }) => type === entry.type)) entries.push(Object.assign(labels, entry));
}
