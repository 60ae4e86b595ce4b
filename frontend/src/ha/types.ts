/** The subset of the Home Assistant frontend's types that the cards use. */

export interface Connection {
  subscribeMessage<T>(
    callback: (event: T) => void,
    message: object,
    options: { resubscribe: boolean },
  ): Promise<() => Promise<void>>;
  addEventListener(type: "ready" | "disconnected", listener: () => void): void;
  removeEventListener(type: "ready" | "disconnected", listener: () => void): void;
}

export interface FrontendLocaleData {
  language: string;
  number_format: string;
  time_format: string;
  time_zone: string;
}

export interface DeviceRegistryEntry {
  id: string;
  name: string | null;
  name_by_user: string | null;
  model: string | null;
  config_entry_id: string;
  identifiers: [domain: string, id: string][];
  disabled_by: string | null;
}

export interface EntityRegistryEntry {
  entity_id: string;
  device_id?: string;
  entity_category?: string;
  hidden?: boolean;
  platform?: string;
  translation_key?: string;
}

export interface HomeAssistant {
  connection: Connection;
  locale: FrontendLocaleData;
  config: { time_zone: string; currency: string; state: string; unit_system: { temperature: string } };
  user?: { is_admin: boolean };
  devices: Record<string, DeviceRegistryEntry>;
  entities: Record<string, EntityRegistryEntry>;
  states: Record<string, unknown>;
  callWS<T>(message: object): Promise<T>;
  loadBackendTranslation(category: string, domain: string): Promise<(key: string, values?: object) => string>;
}

export interface WebSocketError {
  message?: string;
  translation_domain?: string;
  translation_key?: string;
  translation_placeholders?: object;
}

/** The configuration of a dashboard, view, section, card or badge. */
export type LovelaceConfig = Record<string, unknown>;
