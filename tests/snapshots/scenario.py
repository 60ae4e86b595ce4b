"""Three buildings on a January afternoon and evening. Together their rooms use every kind of source.

| Building | Room | Purpose |
|---|---|---|
| Home | Study | All sensors, five days of history, a calendar, and published and trained R-Event models |
| Home | Bedroom | No window contact, and a meter that reports every ten minutes |
| Home | Kitchen | No CO₂; smoke at 20:30 |
| Home | Hall, Library | No meter: the study's virtual sensors, and a trained model |
| School | Classroom | A head count, and guided tests |
| School | Meeting room | A ventilator and a purifier under control |
| School | Attic | A motorized window under control |
| Cabin | Lounge | A faulty CO₂ sensor, and a smoke day |

Readings are played open loop: they do not react to the actuators.
"""

import math
import shutil
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
from homeassistant.core import SupportsResponse
from homeassistant.helpers import area_registry as ar
from homeassistant.util import dt as dt_util

from tests.home_assistant.helpers import add_device
from tests.snapshots.devices import PHONE, PURIFIER, SKYLIGHT, VENTILATOR
from tests.snapshots.recordings import INPUT_DIRECTORY, read_rows, write_excerpt

TIME_ZONE = "Europe/Berlin"
START = datetime(2031, 1, 14, 15, 0, tzinfo=ZoneInfo(TIME_ZONE))
FRAME_MINUTES = 5
# Longer than two frames, as an update of Home Assistant is.
RESTART_DURATION = timedelta(minutes=12)
INITIAL_LEVELS = {VENTILATOR: 33, PURIFIER: 0, SKYLIGHT: 0}

# Units by the last words of an entity ID.
UNITS = {
    "co2": "ppm",
    "pm25": "μg/m³",
    "voc": "ppb",
    "temperature": "°C",
    "humidity": "%",
    "illuminance": "lx",
    "wind_speed": "m/s",
    "power": "W",
    "price": "EUR/kWh",
}
OUTDOOR_SOURCES = {
    "outdoor_temperature": "sensor.outdoor_temperature",
    "outdoor_humidity": "sensor.outdoor_humidity",
    "outdoor_pm25": "sensor.outdoor_pm25",
    "wind_speed": "sensor.wind_speed",
    "rain": "binary_sensor.rain",
}
# The entity that plays each column of each recording.
RECORDED_SOURCES = {
    "office": OUTDOOR_SOURCES
    | {key: f"sensor.desk_{key}" for key in ("co2", "pm25", "voc", "temperature", "humidity", "illuminance")}
    | {key: f"binary_sensor.desk_{key}" for key in ("presence", "window", "door", "fan", "purifier")},
    "bedroom": {key: f"sensor.bed_{key}" for key in ("co2", "temperature", "humidity")},
    "kitchen": {key: f"sensor.stove_{key}" for key in ("pm25", "voc", "temperature", "humidity")}
    | {key: f"binary_sensor.stove_{key}" for key in ("window", "purifier")},
}
# The study's sources that belong to one device.
METER_SOURCES = [f"sensor.desk_{key}" for key in ("co2", "pm25", "voc", "humidity")]
# Piecewise linear readings, as `{minutes since START: value}`.
INTERPOLATED_SOURCES = {
    "sensor.meeting_co2": {0: 700, 40: 1250, 90: 800, 280: 520, 360: 1450, 420: 1500, 600: 450},
    "sensor.meeting_pm25": {0: 6, 300: 6, 360: 30, 480: 6},
    "sensor.attic_co2": {0: 500, 320: 600, 380: 1050, 395: 1200, 440: 700, 600: 450},
    "sensor.lounge_co2": {0: 600, 120: 450, 300: 210},
    "sensor.lounge_pm25": {0: 8, 240: 8, 360: 28},
    "sensor.desk_power": {0: 140, 140: 140, 150: 20},
}
CONSTANT_SOURCES = {
    "zone.home": 1,
    "calendar.desk": "off",
    "sensor.aqi": 80,
    "sensor.price": 0.42,
    "sensor.attic_temperature": 22,
}
CALENDAR_EVENTS = [
    {"start": "2031-01-14T16:30:00+01:00", "end": "2031-01-14T17:30:00+01:00", "summary": "Review, 4 people"},
    {"start": "2031-01-15T08:30:00+01:00", "end": "2031-01-15T10:00:00+01:00", "summary": "Planning"},
]


def get_classroom_readings(minute):
    """Return a lesson, an airing at 4/h from 15:30, an evening class, and a decay at 0.6/h from 19:30."""
    if minute < 30:
        return 1030 + 20 * minute, 20
    if minute < 150:
        return 430 + 1200 * math.exp(-4 * (minute - 30) / 60), 0
    if minute < 270:
        return 430 + 10 * (minute - 150), 12
    return 430 + 1200 * math.exp(-0.6 * (minute - 270) / 60), 0


def get_readings(time):
    """Return `{entity_id: state}` for the sources that report at a frame's end."""
    minute = round((time - START).total_seconds() / 60)
    noise = (minute // FRAME_MINUTES * 7) % 5 - 2
    readings = dict(CONSTANT_SOURCES)
    for name, sources in RECORDED_SOURCES.items():
        for column, cell in read_rows(name).get(time, {}).items():
            if entity_id := sources.get(column):
                is_binary = entity_id.startswith("binary_sensor.")
                readings[entity_id] = ("on" if float(cell) else "off") if is_binary else cell
    for entity_id, points in INTERPOLATED_SOURCES.items():
        readings[entity_id] = round(np.interp(minute, list(points), list(points.values()))) + noise
    co2, occupants = get_classroom_readings(minute)
    return readings | {
        "sensor.class_co2": round(co2) + noise,
        "sensor.class_occupants": occupants,
        "sensor.reference_co2": round(1.05 * co2 - 30),
    }


def set_readings(hass, readings):
    for entity_id, state in readings.items():
        unit = next((unit for suffix, unit in UNITS.items() if entity_id.endswith(suffix)), None)
        hass.states.async_set(entity_id, state, {"unit_of_measurement": unit} if unit else {})


def set_up_calendar(hass):
    async def get_events(call):
        return {"calendar.desk": {"events": CALENDAR_EVENTS}}

    hass.services.async_register(
        "calendar", "get_events", get_events, supports_response=SupportsResponse.ONLY
    )


async def play_until(home, clock_time, interval_minutes=FRAME_MINUTES):
    """Report readings every `interval_minutes`, until the local time is `clock_time` (HH:MM)."""
    interval_seconds = 60 * interval_minutes
    while f"{dt_util.now():%H:%M}" != clock_time:
        await home.advance_time(0, interval_seconds - dt_util.utcnow().timestamp() % interval_seconds)
        set_readings(home.hass, get_readings(dt_util.utcnow()))
        await home.wait_until_idle()
        # The frame closes, and then the notifications' 10 s delay ends.
        await home.advance_time(0, 2)
        await home.advance_time(0, 11)


async def restart_entries(client):
    """Unload all config entries, and set them up again after `RESTART_DURATION`."""
    await client.unload_entries()
    await client.home.advance_time(0, RESTART_DURATION.total_seconds())
    for entry in client.entries.values():
        assert await client.hass.config_entries.async_setup(entry.entry_id)
    await client.home.wait_until_idle()


async def set_up_buildings(client):
    """Add and configure all buildings and rooms through their config flows."""
    hass = client.hass
    shutil.copytree(INPUT_DIRECTORY, client.file_directory)
    add_device(hass, "meter", "Study", *((entity_id, None) for entity_id in METER_SOURCES))
    set_up_calendar(hass)
    set_readings(hass, get_readings(START))
    await set_up_home(client)
    await set_up_school(client)
    await client.add_building({"name": "Cabin"})
    await client.add_room(
        "Cabin",
        {"name": "Lounge", "type": "living_room"},
        {"co2": ["sensor.lounge_co2"], "pm25": ["sensor.lounge_pm25"]},
    )


def select_sources(recording, *columns):
    return {column: [RECORDED_SOURCES[recording][column]] for column in columns}


async def set_up_home(client):
    await client.add_building({"name": "Home", "sources": OUTDOOR_SOURCES})
    for step_id, user_input in {
        "energy": {"price": 0.35, "price_entity": "sensor.price", "heating": "heat_pump", "fuel_price": 0.1},
        "quiet_hours": {"start": "22:00:00", "end": "06:30:00"},
        "smoke": {"threshold": 45},
        "notifications": {
            "targets": [PHONE],
            "only_at_home": False,
            "daily_cap": 6,
            "nights": "all",
            "events": ["particles", "fumes", "cold", "damp"],
        },
    }.items():
        await client.configure_building("Home", step_id, user_input)

    area = ar.async_get(client.hass).async_get_area_by_name("Study")
    more = select_sources("office", "voc", "illuminance", "presence", "door")
    await client.add_room(
        "Home",
        {"area": area.id, "type": "office", "volume": 50},
        select_sources("office", "co2", "pm25", "temperature", "humidity", "window")
        | {"fans": ["binary_sensor.desk_fan", "binary_sensor.desk_purifier"]}
        | {"more": more | {"power": ["sensor.desk_power"]}},
        {
            "role": "outdoor_air",
            "filter": "fine",
            "heat_recovery_percent": 75,
            "flow_m3h": 120,
            "power_w": 30,
        },
        {"role": "purifier", "flow_m3h": 180},
    )
    for step_id, user_input in {
        "details": {"name": "Study", "type": "office", "volume": 52, "co2_limit": 950, "window_area": 0.9},
        "comfort": {"minimum_temperature": 17, "night_cooling": False, "quiet_speed": 50},
        "occupancy": {"entity": "calendar.desk"},
        "risk": {"activity": "conversation", "pathogen": "strong", "mask": "cloth", "hours": 6},
        "office_models": {
            "published": True,
            "aqi": "sensor.aqi",
            "floor_area": 20,
            "opening_area": 2,
            "fan_air_speed": 1,
            "own_network": "r_event.onnx",
        },
        "notifications": {"targets": [PHONE], "muted": False},
    }.items():
        await client.configure_room("Study", step_id, user_input)

    await client.add_room(
        "Home", {"name": "Bedroom"}, select_sources("bedroom", "co2", "temperature", "humidity")
    )
    await client.add_room(
        "Home",
        {"name": "Kitchen"},
        select_sources("kitchen", "pm25", "temperature", "humidity", "window")
        | {"fans": ["binary_sensor.stove_purifier"], "more": select_sources("kitchen", "voc")},
        {"role": "purifier"},
    )
    for name in ("Hall", "Library"):
        await client.add_room(
            "Home",
            {"name": name, "type": "office"},
            select_sources("office", "temperature", "window")
            | {"more": select_sources("office", "illuminance", "presence")},
        )


async def set_up_school(client):
    await client.add_building({"name": "School", "sources": OUTDOOR_SOURCES})
    await client.add_room(
        "School",
        {"name": "Classroom", "type": "classroom"},
        {"co2": ["sensor.class_co2"], "more": {"occupants": ["sensor.class_occupants"]}},
    )
    await client.add_room(
        "School",
        {"name": "Meeting room", "type": "meeting_room"},
        {"co2": ["sensor.meeting_co2"], "pm25": ["sensor.meeting_pm25"], "fans": [VENTILATOR, PURIFIER]},
        {"role": "outdoor_air", "heat_recovery_percent": 80},
        {"role": "purifier"},
    )
    await client.configure_room(
        "Meeting room", "control", {"fans": True, "minimum_run_minutes": 15, "manual_minutes": 90}
    )
    await client.add_room(
        "School",
        {"name": "Attic", "type": "office"},
        {"co2": ["sensor.attic_co2"], "temperature": ["sensor.attic_temperature"], "window": [SKYLIGHT]},
    )
    await client.configure_room("Attic", "control", {"windows": True})


async def import_histories(client):
    """Import the recordings up to `START`, and return the responses by room."""
    responses = {}
    for room, recording, days in (
        ("Study", "office", 5),
        ("Bedroom", "bedroom", 2),
        ("Kitchen", "kitchen", 1),
    ):
        write_excerpt(recording, START - timedelta(days), START, client.file_directory / "history.csv")
        responses[room] = await client.call_action("import_history", room, file="history.csv")
    return responses
