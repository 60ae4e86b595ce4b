import { mdiSchoolOutline } from "@mdi/js";
import { html, nothing } from "lit";
import { state } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import { DOMAIN } from "../../const";
import { SubscriptionController } from "../../controllers/subscription-controller";
import { getRoomDevices, isRoomDevice } from "../../ha/devices";
import { defineElement, registerPickerEntry } from "../../ha/registration";
import type { HomeAssistant } from "../../ha/types";
import type { InactiveRoom, RoomDetails } from "../../protocol";
import { BaseCard } from "../../shared/base-card";
import { validateConfig } from "../../shared/config-form";
import { LEVEL_ICONS, renderIcon } from "../../shared/icons";
import { renderEmptyState } from "../../shared/messages";
import { formatVerdict, getRoomLevel } from "../../shared/room-status";
import { sharedStyles } from "../../shared/styles";
import "./learned-view";
import "./now-view";
import { renderPrimaryReading } from "./readings";
import { DEFAULT_HISTORY_HOURS, ROOM_CARD_NAME, type RoomCardConfig } from "./room-card-config";
import { getRoomCardForm } from "./room-card-editor";
import { roomCardStyles } from "./room-card-styles";

/** Shows one room: a header, and either the "now" view or the "learned" view. */
class RoomCard extends BaseCard<RoomCardConfig> {
  static override styles = [sharedStyles, roomCardStyles];
  static getConfigForm = getRoomCardForm;

  static getStubConfig(hass: HomeAssistant): RoomCardConfig {
    return { device: getRoomDevices(hass)[0]?.id };
  }

  @state() private showLearnedView = false;
  private readonly subscription = new SubscriptionController<RoomDetails>(this);

  override setConfig(config: RoomCardConfig): void {
    validateConfig(config, getRoomCardForm());
    super.setConfig(config);
    this.showLearnedView = config.view === "learned";
  }

  getCardSize(): number {
    return 3 + (this.config?.hide_chart ? 0 : 4) + (this.config?.hide_readings ? 0 : 2);
  }

  getGridOptions() {
    return { columns: 12, min_columns: 9, rows: "auto", min_rows: 3 };
  }

  protected override willUpdate(): void {
    const { device, hours = DEFAULT_HISTORY_HOURS } = this.config ?? {};
    if (!this.hass || !device) return;
    this.subscription.subscribe(this.hass.connection, {
      type: `${DOMAIN}/subscribe_room`,
      device_id: device,
      hours,
      language: this.formatter.language,
    });
  }

  protected override render() {
    return html`<ha-card>${this.renderContent()}</ha-card>`;
  }

  private renderContent() {
    const { localize } = this.formatter;
    const deviceId = this.config?.device;
    if (!deviceId) return renderEmptyState("no_device", localize);
    if (this.subscription.isOffline) return renderEmptyState("offline", localize);
    if (!this.subscription.rooms) return renderEmptyState("loading", localize);
    const room = this.subscription.rooms.get(deviceId);
    if (!room) return renderEmptyState("room_not_found", localize);
    // `keyed` resets the view's state when the card is configured for another room.
    return html`${this.renderHeader(room)}${keyed(deviceId, this.renderView(room, deviceId))}`;
  }

  private renderView(room: RoomDetails | InactiveRoom, deviceId: string) {
    const { formatter } = this;
    if (room.status !== "ready") return renderEmptyState(room.status, formatter.localize);
    const target = { hass: this.hass, deviceId };
    return this.showLearnedView
      ? html`<unstuffy-room-learned
          .room=${room}
          .formatter=${formatter}
          .target=${target}
        ></unstuffy-room-learned>`
      : html`<unstuffy-room-now
          .room=${room}
          .formatter=${formatter}
          .target=${target}
          .config=${this.config}
        ></unstuffy-room-now>`;
  }

  private renderHeader(room: RoomDetails | InactiveRoom) {
    const { localize } = this.formatter;
    const level = getRoomLevel(room);
    const isReady = room.status === "ready";
    const isLearnedView = isReady && this.showLearnedView;
    const primaryReading = isReady && !isLearnedView && room.verdict;
    return html`<div class="header ${level}">
      <span class="badge">${renderIcon(LEVEL_ICONS[level])}</span>
      <div class="titles">
        <h2 class="line-clamp">${this.config?.name || room.name}</h2>
        <p>${isLearnedView ? localize("learned.title") : formatVerdict(room, localize)}</p>
      </div>
      ${primaryReading ? renderPrimaryReading(primaryReading, this.formatter) : nothing}
      ${isReady ? this.renderViewToggle() : nothing}
    </div>`;
  }

  private renderViewToggle() {
    const label = this.formatter.localize("learned.title");
    return html`<button
      class="view-toggle"
      title=${label}
      aria-label=${label}
      aria-pressed=${this.showLearnedView}
      @click=${() => (this.showLearnedView = !this.showLearnedView)}
    >
      ${renderIcon(mdiSchoolOutline)}
    </button>`;
  }
}

defineElement(ROOM_CARD_NAME, RoomCard);
registerPickerEntry("customCards", "room", {
  type: ROOM_CARD_NAME,
  preview: true,
  getEntitySuggestion(hass, entityId) {
    const device = hass.entities[entityId]?.device_id ?? "";
    return isRoomDevice(hass.devices[device])
      ? { config: { type: `custom:${ROOM_CARD_NAME}`, device } }
      : null;
  },
});
