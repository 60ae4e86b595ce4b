import { LitElement, type PropertyValues } from "lit";
import { property, state } from "lit/decorators.js";
import type { HomeAssistant } from "../ha/types";
import { LocaleFormatter } from "../localize/locale-formatter";

/**
 * Base class of cards that get their data from a subscription.
 *
 * Home Assistant sets `hass` on every state change. These updates are skipped unless the locale changed.
 */
export abstract class BaseCard<Config> extends LitElement {
  @property({ attribute: false }) hass?: HomeAssistant;
  @state() protected config?: Config;
  protected formatter!: LocaleFormatter;
  private onlyHassChanged = true;

  setConfig(config: Config): void {
    this.config = config;
  }

  override requestUpdate(...args: Parameters<LitElement["requestUpdate"]>): void {
    if (args[0] !== "hass") this.onlyHassChanged = false;
    super.requestUpdate(...args);
  }

  protected override shouldUpdate(changedProperties: PropertyValues): boolean {
    if (!this.hass || !this.config) return false;
    const localeChanged = !this.formatter?.matchesSettings(this.hass);
    if (localeChanged) this.formatter = new LocaleFormatter(this.hass);
    const needsRender = localeChanged || !this.onlyHassChanged;
    this.onlyHassChanged = true;
    return needsRender && super.shouldUpdate(changedProperties);
  }
}
