import { IntlMessageFormat } from "intl-messageformat";
import type english from "../translations/en.json";

export type TranslationKey = keyof typeof english;
export type Localize = (key: TranslationKey, values?: Record<string, string | number>) => string;
/** Plain text or an ICU syntax tree, as produced by the plugin in vite.config.js. */
export type CompiledMessage = ConstructorParameters<typeof IntlMessageFormat>[0];
export type Catalog = Partial<Record<TranslationKey, CompiledMessage>>;

export const FALLBACK_LANGUAGE = "en";

/** The files in translations/, by language tag. */
export const CATALOGS: Record<string, Catalog> = Object.fromEntries(
  Object.entries(import.meta.glob<Catalog>("../translations/*.json", { eager: true, import: "default" })).map(
    ([path, catalog]) => [path.slice("../translations/".length, -".json".length), catalog],
  ),
);

/** Create a translator that looks up each key in `language` (de-CH), its base language (de), then English. */
export function createLocalize(language: string, catalogs = CATALOGS): Localize {
  const candidates = [language, language.replace(/-.*/, ""), FALLBACK_LANGUAGE];
  const formats = new Map<TranslationKey, IntlMessageFormat>();
  return (key, values) => {
    const locale = candidates.find((candidate) => catalogs[candidate]?.[key]) ?? FALLBACK_LANGUAGE;
    const message = catalogs[locale]?.[key] ?? key;
    if (typeof message === "string") return message;
    const format = formats.get(key) ?? new IntlMessageFormat(message, locale);
    formats.set(key, format);
    return String(format.format(values));
  };
}

/** Translate into the language of `<html lang>`. For editors and pickers, which receive no `hass` object. */
export const localizeForDocument: Localize = (key, values) =>
  createLocalize(document.documentElement.lang)(key, values);
