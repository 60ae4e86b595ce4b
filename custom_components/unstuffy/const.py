"""Constants of the Unstuffy integration."""

import logging
from typing import Final

from homeassistant.const import Platform

DOMAIN: Final = "unstuffy"
LOGGER = logging.getLogger(__package__)

PLATFORMS: Final = (
    Platform.BINARY_SENSOR,
    Platform.BUTTON,
    Platform.EVENT,
    Platform.SELECT,
    Platform.SENSOR,
    Platform.SWITCH,
)

SUBENTRY_BUS: Final = "i2c_bus"
SUBENTRY_ROOM: Final = "room"

CONF_AREA: Final = "area"
CONF_BUS: Final = "bus"
CONF_CHIPS: Final = "chips"
CONF_CO2_LIMIT: Final = "co2_limit"
CONF_CORRECTIONS: Final = "corrections"
CONF_FANS: Final = "fans"
CONF_PM_SCALE: Final = "pm_scale"
CONF_SOURCES: Final = "sources"
CONF_VOC_KIND: Final = "voc_kind"
CONF_VOLUME: Final = "volume"
CONF_WEATHER: Final = "weather"
CONF_WINDOW_AREA: Final = "window_area"
