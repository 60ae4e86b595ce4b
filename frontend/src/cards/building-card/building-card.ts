import { html, nothing } from "lit";
import { state } from "lit/decorators.js";
import { guard } from "lit/directives/guard.js";
import { ifDefined } from "lit/directives/if-defined.js";
import { repeat } from "lit/directives/repeat.js";
import { DOMAIN } from "../../const";
import { SubscriptionController } from "../../controllers/subscription-controller";
import { navigate } from "../../ha/navigate";
import { defineElement, registerPickerEntry } from "../../ha/registration";
import type { RoomRow } from "../../protocol";
import { BaseCard } from "../../shared/base-card";
import { validateConfig } from "../../shared/config-form";
import { renderEmptyState } from "../../shared/messages";
import { sharedStyles } from "../../shared/styles";
import { ROOM_CARD_NAME, type RoomCardConfig } from "../room-card/room-card-config";
import {
  BUILDING_CARD_NAME,
  DEFAULT_ROW_COUNT,
  getRoomViewPath,
  type BuildingCardConfig,
} from "./building-card-config";
import { getBuildingCardForm } from "./building-card-editor";
import { buildingCardStyles } from "./building-card-styles";
import { renderLevelSummary, renderRowContent } from "./room-row";
import { sortBySeverity, type RoomEntry } from "./sorting";

/** Lists the rooms of one or all buildings, sorted by severity. */
class BuildingCard extends BaseCard<BuildingCardConfig> {
  static override styles = [sharedStyles, buildingCardStyles];
  static getConfigForm = getBuildingCardForm;

  @state() private searchText = "";
  @state() private showAllRows = false;
  @state() private expandedRoom?: { deviceId: string; card: BaseCard<RoomCardConfig> };
  private readonly subscription = new SubscriptionController<RoomRow>(this);

  override setConfig(config: BuildingCardConfig): void {
    validateConfig(config, getBuildingCardForm());
    super.setConfig(config);
  }

  getCardSize(): number {
    return 2 + Math.min(this.subscription.rooms?.size ?? 3, this.config?.rows ?? DEFAULT_ROW_COUNT);
  }

  getGridOptions() {
    return { columns: 12, min_columns: 9, rows: "auto", min_rows: 3 };
  }

  protected override willUpdate(): void {
    if (this.hass) this.subscription.subscribe(this.hass.connection, { type: `${DOMAIN}/subscribe_rooms` });
    if (this.expandedRoom) this.expandedRoom.card.hass = this.hass;
  }

  protected override render() {
    return html`<ha-card>
      <h2>${this.config?.title || this.formatter.localize("building.title")}</h2>
      ${this.renderContent()}
    </ha-card>`;
  }

  private renderContent() {
    const { subscription } = this;
    const { localize, language } = this.formatter;
    const { building, sort = "now", rows: rowCount = DEFAULT_ROW_COUNT } = this.config ?? {};
    if (subscription.isOffline) return renderEmptyState("offline", localize);
    if (!subscription.rooms) return renderEmptyState("loading", localize);
    const entries = [...subscription.rooms].filter(([, room]) => !building || room.building === building);
    if (!entries.length) return renderEmptyState("no_rooms", localize);
    const isSearchable = entries.length > rowCount;
    const query = isSearchable ? this.searchText.trim().toLowerCase() : "";
    const matches = entries.filter(([, room]) => room.name.toLowerCase().includes(query));
    const visibleEntries = sortBySeverity(matches, sort, language).filter(
      ([deviceId], index) => this.showAllRows || index < rowCount || deviceId === this.expandedRoom?.deviceId,
    );
    const rooms = entries.map(([, room]) => room);
    return html`
      ${isSearchable ? this.renderSearchField() : nothing} ${renderLevelSummary(rooms, localize)}
      <ul>
        ${repeat(
          visibleEntries,
          ([deviceId]) => deviceId,
          (entry) => this.renderRow(entry),
        )}
      </ul>
      ${matches.length ? nothing : html`<p class="muted" role="status">${localize("building.no_match")}</p>`}
      ${matches.length > rowCount ? this.renderShowAllButton(matches.length) : nothing}
    `;
  }

  private renderSearchField() {
    const label = this.formatter.localize("building.search");
    const handleInput = (event: Event) => (this.searchText = (event.target as HTMLInputElement).value);
    return html`<input
      type="search"
      placeholder=${label}
      aria-label=${label}
      .value=${this.searchText}
      @input=${handleInput}
    />`;
  }

  private renderShowAllButton(count: number) {
    return html`<button class="button text-only" @click=${() => (this.showAllRows = !this.showAllRows)}>
      ${this.formatter.localize(this.showAllRows ? "common.show_fewer" : "building.show_all", { count })}
    </button>`;
  }

  private renderRow([deviceId, room]: RoomEntry) {
    const card = this.expandedRoom?.deviceId === deviceId ? this.expandedRoom.card : undefined;
    const isExpanded = this.config?.room_views ? undefined : Boolean(card);
    const handleClick = () => this.handleRowClick(deviceId);
    return html`<li class=${card ? "expanded" : ""}>
      <button class="row" aria-expanded=${ifDefined(isExpanded)} @click=${handleClick}>
        ${guard([room, this.formatter], () => renderRowContent(room, this.formatter))}
      </button>
      ${card}
    </li>`;
  }

  private handleRowClick(deviceId: string): void {
    if (this.config?.room_views) {
      const dashboardPath = location.pathname.split("/")[1];
      navigate(`/${dashboardPath}/${getRoomViewPath(deviceId)}`);
    } else if (this.expandedRoom?.deviceId === deviceId) {
      this.expandedRoom = undefined;
    } else {
      const card = document.createElement(ROOM_CARD_NAME) as BaseCard<RoomCardConfig>;
      card.setConfig({ device: deviceId });
      this.expandedRoom = { deviceId, card };
    }
  }
}

defineElement(BUILDING_CARD_NAME, BuildingCard);
registerPickerEntry("customCards", "building", { type: BUILDING_CARD_NAME, preview: true });
