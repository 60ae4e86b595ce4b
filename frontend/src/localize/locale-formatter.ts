import type { HomeAssistant } from "../ha/types";
import { createLocalize, type Localize } from "./localize";

type LocaleSettings = Pick<HomeAssistant, "locale" | "config">;

/** For each `number_format` of the user profile, a locale that has these separators. */
const NUMBER_FORMAT_LOCALES: Record<string, string> = {
  comma_decimal: "en-US",
  decimal_comma: "de",
  space_comma: "fr",
  quote_decimal: "de-CH",
  none: "en-US",
};

/** Formats messages, numbers and times according to the user profile. Timestamps are Unix seconds. */
export class LocaleFormatter {
  readonly language: string;
  readonly localize: Localize;
  private readonly numberFormats = new Map<string, Intl.NumberFormat>();
  private readonly timeFormat: Intl.DateTimeFormat;
  private readonly fullHourFormat: Intl.DateTimeFormat;
  private readonly dateFormat: Intl.DateTimeFormat;

  constructor(private readonly settings: LocaleSettings) {
    const { language, time_format: timeFormat, time_zone: timeZoneSetting } = settings.locale;
    this.language = language;
    this.localize = createLocalize(language);
    const defaults = new Intl.DateTimeFormat(timeFormat === "system" ? undefined : language, {
      hour: "numeric",
    }).resolvedOptions();
    const useAmPm = timeFormat === "12" || (timeFormat !== "24" && defaults.hour12);
    const timeZone = timeZoneSetting === "server" ? settings.config.time_zone : undefined;
    const hourOptions = { timeZone, hour: "numeric", hourCycle: useAmPm ? "h12" : "h23" } as const;
    this.timeFormat = new Intl.DateTimeFormat(language, { ...hourOptions, minute: "2-digit" });
    this.fullHourFormat = useAmPm ? new Intl.DateTimeFormat(language, hourOptions) : this.timeFormat;
    this.dateFormat = new Intl.DateTimeFormat(language, { timeZone, day: "numeric", month: "short" });
  }

  matchesSettings({ locale, config }: LocaleSettings): boolean {
    return locale === this.settings.locale && config === this.settings.config;
  }

  formatNumber(value: number, maximumFractionDigits = 0): string {
    return this.getNumberFormat({ maximumFractionDigits }).format(value);
  }

  /** Format an air change rate with two significant digits, which is all that its uncertainty justifies. */
  formatRate(value: number): string {
    return this.getNumberFormat({ maximumSignificantDigits: 2 }).format(value);
  }

  /** Append `unit` to a formatted number. The spacing of a percent sign depends on the language. */
  appendUnit(value: string, unit: string): string {
    if (unit === "%") return this.localize("format.percent", { value });
    return unit ? `${value}\u00a0${unit}` : value;
  }

  formatWithUnit(value: number, unit: string, maximumFractionDigits = 0): string {
    return this.appendUnit(this.formatNumber(value, maximumFractionDigits), unit);
  }

  /** Format a difference that is already in the unit system's temperature unit. */
  formatTemperatureDifference(difference: number): string {
    return this.formatWithUnit(difference, this.settings.config.unit_system.temperature, 1);
  }

  /** Format a cost. A positive value that rounds to 0.00 is shown as "< 0.01". */
  formatCurrency(value: number): string {
    const options = { style: "currency", currency: this.settings.config.currency } as const;
    return value > 0 && value < 0.005
      ? `<\u00a0${this.getNumberFormat({ ...options, minimumFractionDigits: 2 }).format(0.01)}`
      : this.getNumberFormat(options).format(value);
  }

  formatTime(timestamp: number): string {
    return this.timeFormat.format(1000 * timestamp);
  }

  /** Format an axis label. In the 12-hour format, a full hour omits the minutes: "3 PM". */
  formatAxisTime(timestamp: number): string {
    const isFullHour = this.getSecondOfDay(timestamp) % 3600 === 0;
    return (isFullHour ? this.fullHourFormat : this.timeFormat).format(1000 * timestamp);
  }

  formatDate(timestamp: number): string {
    return this.dateFormat.format(1000 * timestamp);
  }

  /** Return the wall-clock time in the profile's time zone, in seconds after 00:00. */
  getSecondOfDay(timestamp: number): number {
    const { timeZone } = this.timeFormat.resolvedOptions();
    const time = new Date(1000 * timestamp).toLocaleTimeString("en-GB", { timeZone });
    return time.split(":").reduce((total, part) => 60 * total + Number(part), 0);
  }

  private getNumberFormat(options: Intl.NumberFormatOptions): Intl.NumberFormat {
    const cacheKey = JSON.stringify(options);
    let format = this.numberFormats.get(cacheKey);
    if (!format) {
      const setting = this.settings.locale.number_format;
      const locale = setting === "system" ? undefined : (NUMBER_FORMAT_LOCALES[setting] ?? this.language);
      format = new Intl.NumberFormat(locale, {
        ...options,
        ...(setting === "none" && { useGrouping: false }),
      });
      this.numberFormats.set(cacheKey, format);
    }
    return format;
  }
}
