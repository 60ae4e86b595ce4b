import { html, nothing } from "lit";
import type { LocaleFormatter } from "../../localize/locale-formatter";
import type { TranslationKey } from "../../localize/localize";
import type { Level, Quantity, Reading, RoomDetails } from "../../protocol";
import { LEVEL_ICONS, renderIcon } from "../../shared/icons";
import { formatReading, formatReadingValue } from "../../shared/room-status";

export type ChipId = Quantity | "risk";

const RISK_LEVELS = { none: "good", low: "good", elevated: "fair", high: "poor" } as const;

interface Chip {
  id: ChipId;
  name: string;
  value?: string;
  level: Level | "unknown";
  levelLabel: string;
  isEstimated: boolean;
}

/** Render the header's large value. The unit is in the caption, except for a percent sign. */
export function renderPrimaryReading(reading: Reading, formatter: LocaleFormatter) {
  const name = formatter.localize(`quantity.${reading.quantity}`);
  const [value, caption] =
    reading.unit === "%"
      ? [formatReading(reading, formatter), name]
      : [formatReadingValue(reading, formatter), `${reading.unit} ${name}`];
  return html`<p class="primary-reading"><span>${value}</span> <small>${caption}</small></p>`;
}

function getLevelKey({ quantity, level, faulty }: Reading): TranslationKey {
  if (!level) return faulty ? "reading.sensor_fault" : "reading.missing";
  if (quantity === "humidity" || level === "dry") return `level.humidity.${level}`;
  return quantity === "co2" ? `level.co2.${level}` : `level.pollutant.${level}`;
}

function buildChips({ readings, risk }: RoomDetails, formatter: LocaleFormatter): Chip[] {
  const { localize } = formatter;
  const chips = readings.map((reading): Chip => ({
    id: reading.quantity,
    name: localize(`quantity.${reading.quantity}`),
    value: reading.level ? formatReading(reading, formatter) : undefined,
    level: reading.level === "dry" ? "fair" : (reading.level ?? "unknown"),
    levelLabel: localize(getLevelKey(reading)),
    isEstimated: reading.estimated,
  }));
  if (risk) {
    chips.push({
      id: "risk",
      name: localize("risk.name"),
      level: RISK_LEVELS[risk.level],
      levelLabel: localize(`risk.level.${risk.level}`),
      isEstimated: true,
    });
  }
  return chips;
}

/** Render a toggle button for each reading and for the infection risk. */
export function renderReadingChips(
  room: RoomDetails,
  formatter: LocaleFormatter,
  selectedIds: (ChipId | undefined)[],
  onSelect: (id: ChipId) => void,
) {
  const estimateLabel = html`<small><i>${formatter.localize("reading.estimate")}</i></small>`;
  const renderChip = (chip: Chip) =>
    html`<button
      class="chip ${chip.level} ${chip.isEstimated ? "estimated" : ""}"
      aria-pressed=${selectedIds.includes(chip.id)}
      @click=${() => onSelect(chip.id)}
    >
      ${renderIcon(LEVEL_ICONS[chip.level])}
      <span class="labels">
        <small>${[chip.name, chip.value].filter(Boolean).join(" · ")}</small>
        <span><b>${chip.levelLabel}</b> ${chip.isEstimated ? estimateLabel : nothing}</span>
      </span>
    </button>`;
  return html`<div class="chips">${buildChips(room, formatter).map(renderChip)}</div>`;
}
