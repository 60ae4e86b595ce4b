"""The immutable result of a room's step."""

from dataclasses import dataclass

from ..detection.anomalies.events import Anomalies
from ..detection.faults.sensor_faults import Faults
from ..estimation.estimate import RoomEstimate
from ..forecast.forecast import Forecast
from ..planning.advice import Advice
from ..planning.context import AdviceContext
from ..risk.estimate import Risk
from ..timeseries.frame import Frame
from ..virtual_sensors.readings import VirtualReadings


@dataclass(frozen=True, slots=True)
class RoomState:
    """The results of all stages. Everything that users see is read from here."""

    # As measured, faulty sensors included.
    measured: Frame
    # Without faulty sensors, and with validated virtual sensors in place of missing ones.
    frame: Frame
    faults: Faults
    virtual: VirtualReadings
    anomalies: Anomalies
    estimate: RoomEstimate
    forecast: Forecast | None
    risk: Risk | None
    advice: Advice
    # The inputs that the advice was derived from.
    context: AdviceContext
