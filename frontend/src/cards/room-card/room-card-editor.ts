import { DOMAIN, ROOM_DEVICE_MODEL } from "../../const";
import { createConfigForm, createDropdownSelector } from "../../shared/config-form";
import { DEFAULT_HISTORY_HOURS, MAX_HISTORY_HOURS } from "./room-card-config";

export const getRoomCardForm = () =>
  createConfigForm([
    {
      name: "device",
      required: true,
      selector: { device: { filter: { integration: DOMAIN, model: ROOM_DEVICE_MODEL } } },
    },
    { name: "name", selector: { text: {} } },
    {
      name: "view",
      selector: createDropdownSelector({ now: "editor.view.now", learned: "editor.view.learned" }),
    },
    {
      name: "hours",
      default: DEFAULT_HISTORY_HOURS,
      selector: { number: { min: 1, max: MAX_HISTORY_HOURS } },
    },
    { name: "hide_chart", selector: { boolean: {} } },
    { name: "hide_readings", selector: { boolean: {} } },
  ]);
