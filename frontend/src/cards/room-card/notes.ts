import {
  mdiAlertCircleOutline,
  mdiBellSleepOutline,
  mdiFlaskOutline,
  mdiInformationOutline,
  mdiRhombus,
  mdiSchoolOutline,
  mdiWeatherNight,
} from "@mdi/js";
import type { LocaleFormatter } from "../../localize/locale-formatter";
import type { RoomDetails } from "../../protocol";
import { renderNote } from "../../shared/messages";

/** Render the notes at the bottom of the "now" view, in order of priority. */
export function renderRoomNotes(room: RoomDetails, formatter: LocaleFormatter) {
  const { localize } = formatter;
  const { forecast, test, snoozed_until: snoozedUntil } = room;
  const co2 = room.readings.find(({ quantity }) => quantity === "co2");
  // An estimated value with a history means that the sensor exists but is unavailable.
  const hasCo2Sensor = co2 && (!co2.estimated || room.past.values.co2);
  const activeEvents = room.events
    .filter(({ end }) => end === null)
    .map(({ message, start }) => localize("note.event", { time: formatter.formatTime(start), message }));
  return [
    ...room.faults.map((fault) => renderNote(mdiAlertCircleOutline, fault, "error")),
    ...activeEvents.map((event) => renderNote(mdiRhombus, event, "event")),
    test && renderNote(mdiFlaskOutline, localize("tests.running", { title: test.title })),
    snoozedUntil &&
      renderNote(mdiBellSleepOutline, localize("note.snoozed", { time: formatter.formatTime(snoozedUntil) })),
    room.advice.night && renderNote(mdiWeatherNight, room.advice.night),
    !hasCo2Sensor &&
      room.readings.length &&
      renderNote(mdiInformationOutline, localize("note.no_co2_sensor")),
    hasCo2Sensor &&
      forecast?.doubtful &&
      renderNote(mdiInformationOutline, localize("note.uncertain_forecast")),
    hasCo2Sensor && forecast && !room.record && renderNote(mdiSchoolOutline, localize("note.still_learning")),
  ].filter(Boolean);
}
