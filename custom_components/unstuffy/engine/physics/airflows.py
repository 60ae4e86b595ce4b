"""A room's air change rates for each position of its openings and equipment."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..core.room_config import RoomConfig
from ..core.types import Estimate
from .mass_balance import MassBalanceRates
from .positions import TILTED, ActuatorPositions, Weather

FAN_SPEEDS = (1 / 3, 2 / 3, 1.0)


@dataclass(frozen=True, slots=True)
class AirChangeRates:
    """Rates in 1/h with 90% intervals. The rate of each opening is in addition to `closed`."""

    closed: Estimate
    # Window rates are for the default `Weather`, with all of the room's windows in that position.
    tilted: Estimate
    window: Estimate
    door: Estimate
    # The additional cross ventilation when both the window and the door are open.
    cross: Estimate
    # At each of `FAN_SPEEDS`.
    fan: tuple[Estimate, ...]
    # The clean air delivery rate at full speed, divided by the room's volume.
    purifier: Estimate
    deposition: Estimate
    # Fractions from 0 to 1.
    penetration: Estimate
    filter_efficiency: float
    # In a room with several windows: the rate of each one alone and wide open, by its frame key.
    windows: Mapping[str, Estimate] = field(default_factory=dict)

    @classmethod
    def from_defaults(cls, config: RoomConfig) -> AirChangeRates:
        """Return the prior for a room without measurements. The numbers are tuning parameters."""
        window = Weather().calculate_window_flow(config.window_area_m2) / config.volume_m3
        fan = config.ventilator.flow_m3h / config.volume_m3 if config.ventilator else 0.0
        purifier = config.purifier.cadr_m3h / config.volume_m3 if config.purifier else 0.0
        return cls(
            closed=Estimate.within_factor(0.5, 4),
            tilted=Estimate.within_factor(window * TILTED, 3),
            window=Estimate.within_factor(window, 3),
            door=Estimate.within_factor(60 / config.volume_m3, 4),
            cross=Estimate.within_factor(window, 4),
            fan=tuple(Estimate.within_factor(fan * speed, 2.5) for speed in FAN_SPEEDS),
            purifier=Estimate.within_factor(purifier, 2.5),
            deposition=Estimate.within_factor(0.3, 3),
            penetration=Estimate(0.8, 0.5, 1.0),
            filter_efficiency=config.ventilator.filter_efficiency if config.ventilator else 0.0,
        )

    def get_mass_balance_rates(self, positions: ActuatorPositions, weather: Weather) -> MassBalanceRates:
        """Return the rates of the mass balance for `positions` in `weather`."""
        window = np.interp(positions.window, (0, TILTED, 1), (0, self.tilted.value, self.window.value))
        cross = self.cross.value * positions.window * positions.door
        fan = np.interp(positions.fan, (0, *FAN_SPEEDS), (0, *(rate.value for rate in self.fan)))
        return MassBalanceRates(
            infiltration=self.closed.value,
            window=float(window + cross) * weather.window_drive,
            door=self.door.value * positions.door,
            ventilator=float(fan),
            purifier=self.purifier.value * positions.purifier,
            penetration=self.penetration.value,
            filter_efficiency=self.filter_efficiency,
            deposition=self.deposition.value,
        )
