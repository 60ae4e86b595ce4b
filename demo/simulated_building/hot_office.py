"""An office in a hot, dry climate, like the one that the published R-Event models were fitted in."""

from dataclasses import replace

from simulation.air import SimulatedAir
from simulation.environment import OutdoorConditions
from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.physics.positions import ActuatorPositions

OUTDOORS = OutdoorConditions(temperature=27, humidity=32, wind_speed=4)
AQI = 120
PEOPLE = 3


class HotOffice:
    """A leaky office with constant occupancy and constant weather."""

    def __init__(self) -> None:
        spec = RoomConfig.from_defaults(RoomType.OFFICE, volume_m3=84)
        defaults = AirChangeRates.from_defaults(spec)
        self._air = SimulatedAir(spec, replace(defaults, closed=replace(defaults.closed, value=2.0)), seed=0)

    def advance(self, hours: float) -> None:
        """Integrate over `hours`."""
        self._air.advance(hours, PEOPLE, ActuatorPositions(), OUTDOORS)

    def read_locations(self) -> dict[str, dict[str, float]]:
        """Return the indoor and outdoor sensor values."""
        indoor_values = {str(quantity): value for quantity, value in self._air.read_sensors().items()}
        outdoor_values = {
            "temperature": OUTDOORS.temperature,
            "humidity": OUTDOORS.humidity,
            "wind_speed": OUTDOORS.wind_speed,
        }
        return {
            "Hot office": indoor_values | {"occupants": PEOPLE},
            "Hot yard": outdoor_values | {"aqi": AQI},
        }
