import { DOMAIN } from "../../const";
import { createConfigForm, createDropdownSelector } from "../../shared/config-form";
import { DEFAULT_ROW_COUNT, MAX_ROW_COUNT } from "./building-card-config";

export const getBuildingCardForm = () =>
  createConfigForm([
    { name: "title", selector: { text: {} } },
    { name: "building", selector: { config_entry: { integration: DOMAIN } } },
    { name: "sort", selector: createDropdownSelector({ now: "editor.sort.now", week: "editor.sort.week" }) },
    {
      name: "rows",
      default: DEFAULT_ROW_COUNT,
      selector: { number: { min: 1, max: MAX_ROW_COUNT, mode: "box" } },
    },
  ]);
