"""The sensor platform. Each module of this package describes the room sensors of one subject."""

from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from ..hardware.i2c.entities import create_chip_sensors
from ..hardware.i2c.poller import ChipPoller
from ..hardware.zwave.entities import DiscoveredValue, create_node_sensors
from ..room import RoomRuntime
from ..runtime import UnstuffyConfigEntry
from .advice import create_advice_sensors
from .calibration import create_calibration_sensors
from .estimation import create_estimation_sensors
from .forecast import create_forecast_sensors
from .risk import create_regression_sensors, create_risk_sensors
from .virtual import create_virtual_sensors

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: UnstuffyConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Set up the platform for a building."""
    discovery = entry.runtime_data.discovery
    discovery.async_register(RoomRuntime, create_forecast_sensors, async_add_entities)
    discovery.async_register(RoomRuntime, create_estimation_sensors, async_add_entities)
    discovery.async_register(RoomRuntime, create_advice_sensors, async_add_entities)
    discovery.async_register(RoomRuntime, create_risk_sensors, async_add_entities)
    discovery.async_register(RoomRuntime, create_regression_sensors, async_add_entities)
    discovery.async_register(RoomRuntime, create_virtual_sensors, async_add_entities)
    discovery.async_register(RoomRuntime, create_calibration_sensors, async_add_entities)
    discovery.async_register(ChipPoller, create_chip_sensors, async_add_entities)
    discovery.async_register(DiscoveredValue, create_node_sensors, async_add_entities)
