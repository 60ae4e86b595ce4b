import type { LovelaceConfig } from "../ha/types";

export interface StrategyConfig {
  /** Title of the first overview. */
  title?: string;
  /** Markdown shown above each overview. */
  intro?: string;
  /** Additional badges on the first overview. */
  badges?: LovelaceConfig[];
  /** Additional cards below a room's card, by room name. */
  room_cards?: Record<string, LovelaceConfig[]>;
}
