"""The inputs of a calibration: the scenario, the options, the tracers and their priors."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from ...core.quantities import Quantity
from ...core.quantity_names import QUANTITY_NAMES
from ...core.room_config import RoomConfig
from ...core.types import FloatArray
from ...fitting.samples import Samples
from ...i18n.messages import Message
from ...physics.airflows import AirChangeRates
from ...timeseries.recording import Recording

type Bounds = tuple[float, float]


class Scenario(StrEnum):
    """The paper's six tests."""

    CLOSED = "closed"
    DOOR = "door"
    WINDOW = "window"
    CROSS = "cross"
    VENTILATOR = "ventilator"
    PURIFIER = "purifier"


class FitMethod(StrEnum):
    """The optimiser for the point estimates."""

    LEAST_SQUARES = "least_squares"
    KRIGING = "kriging"


class FitParameter(StrEnum):
    """What a decay identifies: its rate in 1/h, and its plateau in the tracer's unit."""

    AIR_CHANGES = "air_changes"
    CO2_PLATEAU = "co2_plateau"
    PM25_LOSS = "pm25_loss"
    PM25_PLATEAU = "pm25_plateau"


# What is open or running in each scenario. All other actuators are closed or off.
ACTIVE_ACTUATORS: dict[Scenario, frozenset[Quantity]] = {
    Scenario.CLOSED: frozenset(),
    Scenario.DOOR: frozenset({Quantity.DOOR}),
    Scenario.WINDOW: frozenset({Quantity.WINDOW}),
    Scenario.CROSS: frozenset({Quantity.WINDOW, Quantity.DOOR}),
    Scenario.VENTILATOR: frozenset({Quantity.FAN}),
    Scenario.PURIFIER: frozenset({Quantity.PURIFIER}),
}
VENTILATION_ACTUATORS = (Quantity.WINDOW, Quantity.DOOR, Quantity.FAN)
ALL_ACTUATORS = (*VENTILATION_ACTUATORS, Quantity.PURIFIER)

# From the paper's Table 1. Rates are in 1/h. Cross ventilation is the sum of two inflows of up to 25.
_INFILTRATION_BOUNDS = (0.042, 0.63)
_OPENING_BOUNDS = {Scenario.DOOR: (1.0, 15.0), Scenario.WINDOW: (1.0, 15.0), Scenario.CROSS: (1.0, 50.0)}
MAX_DEPOSITION_RATE = 0.54
_RATED_FLOW_FACTORS = (0.7, 1.3)
_MIN_PURIFIER_EFFICIENCY = 0.5
# The pressure difference that those ranges refer to.
REFERENCE_PRESSURE_PA = 4.0

# Tuning parameters.
MIN_SAMPLE_COUNT = 6
# The resolution of actuator positions, which range from 0 to 1.
POSITION_STEP = 0.05
# The uncertainty of the outdoor CO₂ level. Sensors are specified to about 30 ppm.
OUTDOOR_CO2_STD_PPM = 28.0
# The outdoor PM2.5 that is assumed without a measurement, in μg/m³.
_DEFAULT_OUTDOOR_PM25 = 10.0
# The prior of a sensor's time constant is log-normal around `Tracer.lag_hours`, and truncated.
LAG_LOG_STD = 1.0
MAX_LAG_HOURS = 8 / 60


@dataclass(frozen=True)
class CalibrationConfig:
    """The scenario and the options of one test of one room."""

    scenario: Scenario
    room_config: RoomConfig
    method: FitMethod = FitMethod.LEAST_SQUARES
    # The manufacturer's flow of the ventilator, or CADR of the purifier.
    rated_flow_m3h: float | None = None
    # The sensor's reading in outdoor air. It takes precedence over the recording's outdoor column.
    outdoor_co2_ppm: float | None = None
    # The rates that the room has learned so far.
    prior_rates: AirChangeRates | None = None
    # The PM2.5 loss rate without the purifier, in 1/h.
    natural_loss_rate: float | None = None
    # The user's bounds. Equal ends fix a parameter.
    bounds: Mapping[FitParameter, Bounds] = field(default_factory=dict)
    # Changes of ventilation in addition to the recorded ones, in hours since the first row.
    change_hours: tuple[float, ...] = ()
    # The pressure difference across the envelope during the test.
    pressure_pa: float = REFERENCE_PRESSURE_PA

    @property
    def is_ventilated(self) -> bool:
        """Whether the scenario exchanges more air than the closed room."""
        return not ACTIVE_ACTUATORS[self.scenario].isdisjoint(VENTILATION_ACTUATORS)

    def get_typical_bounds(self, rate_parameter: FitParameter) -> Bounds | None:
        """Return the paper's range for a total rate in 1/h, or None for equipment without a rated flow."""
        low, high = _OPENING_BOUNDS.get(self.scenario, (0.0, 0.0))
        is_pm25 = rate_parameter is FitParameter.PM25_LOSS
        is_purified = is_pm25 and self.scenario is Scenario.PURIFIER
        if is_purified or self.scenario is Scenario.VENTILATOR:
            if self.rated_flow_m3h is None:
                return None
            volume = self.room_config.volume_m3
            low, high = (factor * self.rated_flow_m3h / volume for factor in _RATED_FLOW_FACTORS)
            low *= _MIN_PURIFIER_EFFICIENCY if is_purified else 1
        return low + _INFILTRATION_BOUNDS[0], high + _INFILTRATION_BOUNDS[1] + is_pm25 * MAX_DEPOSITION_RATE


@dataclass(frozen=True)
class Tracer:
    """A pollutant whose decay is fitted, with the tuning for its sensors. Concentrations are in its unit."""

    quantity: Quantity
    rate_parameter: FitParameter
    plateau_parameter: FitParameter
    resolution: float
    # A smaller drop can be sensor drift or a change outdoors.
    min_drop: float
    max_reliable_value: float
    min_plateau: float
    # The noise is proportional to the reading plus one of these, whichever fits the residuals best.
    noise_offsets: tuple[float, ...]
    # The median of the prior of the sensor's time constant.
    lag_hours: float

    @property
    def name(self) -> Message:
        """The display name."""
        return QUANTITY_NAMES[self.quantity]()


CO2 = Tracer(
    Quantity.CO2,
    FitParameter.AIR_CHANGES,
    FitParameter.CO2_PLATEAU,
    resolution=1,
    min_drop=50,
    max_reliable_value=40_000,
    # The outdoor reading of a badly calibrated sensor.
    min_plateau=200,
    noise_offsets=(1e6, 500),
    lag_hours=60 / 3600,
)
PM25 = Tracer(
    Quantity.PM25,
    FitParameter.PM25_LOSS,
    FitParameter.PM25_PLATEAU,
    resolution=0.5,
    min_drop=8,
    # The specified range of optical sensors.
    max_reliable_value=1000,
    min_plateau=0,
    # Their specified error is absolute up to 100 μg/m³, and relative above that.
    noise_offsets=(1e5, 100),
    lag_hours=15 / 3600,
)


@dataclass(frozen=True)
class PriorComponent:
    """One normal distribution of a mixture prior."""

    weight: float
    mean: float
    std: float


def create_co2_plateau_prior(outdoor_ppm: float, scenario: Scenario) -> tuple[PriorComponent, ...]:
    """Create the prior in ppm: outdoor air, a miscalibrated sensor, air from other rooms, or occupants."""
    indoor_air_weight = 0.15 if scenario is Scenario.DOOR else 0.02
    return (
        PriorComponent(0.93 - indoor_air_weight, outdoor_ppm, OUTDOOR_CO2_STD_PPM),
        PriorComponent(0.06, outdoor_ppm - 20, 90),
        PriorComponent(indoor_air_weight, outdoor_ppm + 120, 120),
        PriorComponent(0.01, outdoor_ppm + 600, 600),
    )


def create_pm25_plateau_prior(outdoor_pm25: float | None, scenario: Scenario) -> tuple[PriorComponent, ...]:
    """Create the prior in μg/m³, mostly between zero and `outdoor_pm25`, which is None if not measured."""
    level = _DEFAULT_OUTDOOR_PM25 if outdoor_pm25 is None else outdoor_pm25
    fraction = {Scenario.WINDOW: 0.9, Scenario.CROSS: 0.9, Scenario.PURIFIER: 0.1}.get(scenario, 0.5)
    return (
        PriorComponent(0.8, fraction * level, 1 + (0.5 if outdoor_pm25 is None else 0.3) * level),
        PriorComponent(0.2, level, 2 + level),
    )


def match_scenario(
    recording: Recording, scenario: Scenario, actuators: Collection[Quantity], hours: FloatArray
) -> NDArray[np.bool_]:
    """Return for each of `hours` whether all recorded `actuators` were set as `scenario` requires."""
    is_match = np.ones(len(hours), np.bool_)
    for actuator in actuators:
        if positions := Samples.from_recording(recording, actuator):
            is_active = positions.interpolate_previous(hours) > POSITION_STEP / 2
            is_match &= is_active == (actuator in ACTIVE_ACTUATORS[scenario])
    return is_match
