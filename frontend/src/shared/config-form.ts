import { localizeForDocument, type TranslationKey } from "../localize/localize";

type KeySuffix<Prefix extends string, Key = TranslationKey> = Key extends `${Prefix}.${infer Suffix}`
  ? Suffix
  : never;

interface FormField {
  name: KeySuffix<"editor.field">;
  selector: {
    number?: { min: number; max: number; mode?: string };
    select?: { mode: string; options: { value: string; label: string }[] };
    [selectorType: string]: unknown;
  };
  required?: boolean;
  default?: unknown;
}

/** The result of a card's `getConfigForm`, from which Home Assistant renders the visual editor. */
export interface ConfigForm {
  schema: FormField[];
  computeLabel(field: FormField): string;
}

export const createConfigForm = (schema: FormField[]): ConfigForm => ({
  schema,
  computeLabel: ({ name }) => localizeForDocument(`editor.field.${name}`),
});

export const createDropdownSelector = (labelKeys: Record<string, TranslationKey>) => ({
  select: {
    mode: "dropdown",
    options: Object.entries(labelKeys).map(([value, key]) => ({ value, label: localizeForDocument(key) })),
  },
});

/** Throw if a number or select option of `config` violates the form's schema, as is possible in YAML. */
export function validateConfig(config: object, { schema }: ConfigForm): void {
  for (const { name: option, selector } of schema) {
    const value = (config as Record<string, unknown>)[option];
    if (value === undefined) continue;
    if (selector.number) {
      const { min, max } = selector.number;
      if (!Number.isInteger(value) || Number(value) < min || Number(value) > max) {
        throw new Error(localizeForDocument("editor.error.out_of_range", { option, min, max }));
      }
    }
    const choices = selector.select?.options.map((choice) => choice.value);
    if (choices && !choices.some((choice) => choice === value)) {
      throw new Error(
        localizeForDocument("editor.error.invalid_choice", { option, choices: choices.join(", ") }),
      );
    }
  }
}
