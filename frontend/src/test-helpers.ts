import type { FrontendLocaleData } from "./ha/types";
import { LocaleFormatter } from "./localize/locale-formatter";

export const createFormatter = (locale: Partial<FrontendLocaleData> = {}) =>
  new LocaleFormatter({
    locale: {
      language: "en",
      number_format: "language",
      time_format: "language",
      time_zone: "server",
      ...locale,
    },
    config: {
      time_zone: "Asia/Kolkata",
      currency: "EUR",
      state: "RUNNING",
      unit_system: { temperature: "°F" },
    },
  });
