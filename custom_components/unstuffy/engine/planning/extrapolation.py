"""Extrapolates a slow sensor's last CO₂ reading during and after an airing."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.quantities import Quantity
from ..physics.mass_balance import PPM_PER_FRACTION, step_concentration
from ..physics.positions import Weather
from ..timeseries.frame import STEP_SECONDS, STEPS_PER_DAY
from ..timeseries.history import History
from .context import AdviceContext
from .state import Co2ExtrapolatorState

_MIN_GAP_COUNT = 3
# A sensor that reports on change also has long gaps, so its interval is a low quantile of them.
_INTERVAL_QUANTILE = 0.25


@dataclass
class Co2Extrapolator:
    """Prevents an aired room from counting as stuffy until the sensor's next report."""

    reading: float | None = None
    read_at: float = 0.0
    # While extrapolating: the last CO₂ in ppm, and the loss (1/h) and gain (ppm/h) since `co2_at`.
    co2: float | None = None
    co2_at: float = 0.0
    loss: float = 0.0
    gain: float = 0.0

    @classmethod
    def from_state(cls, state: Co2ExtrapolatorState) -> Self:
        """Create an instance from the result of `export_state`."""
        return cls(state.reading, state.read_at, state.co2, state.co2_at, state.loss, state.gain)

    def export_state(self) -> Co2ExtrapolatorState:
        """Return the state to store."""
        return Co2ExtrapolatorState(self.reading, self.read_at, self.co2, self.co2_at, self.loss, self.gain)

    def extrapolate_co2(self, context: AdviceContext, history: History) -> AdviceContext:
        """Return `context` with the modelled CO₂ if its reading is stale, otherwise unchanged."""
        timestamp = context.time.timestamp()
        if context.co2 != self.reading:
            self.reading, self.read_at = context.co2, timestamp
            return context
        if (
            self.co2 is None
            or context.co2 is None
            or timestamp - self.read_at > _estimate_report_timeout(history)
        ):
            return context
        hours = max(timestamp - self.co2_at, 0) / 3600
        if (co2 := step_concentration(self.co2, self.loss, self.gain, hours)) >= context.co2:
            return context
        return replace(context, values={**context.values, Quantity.CO2: co2}, stale_co2=context.co2)

    def update(self, context: AdviceContext) -> None:
        """Record the mass balance of the final `context`, which includes reported and inferred openings."""
        self.co2 = context.co2 if context.is_window_open or context.is_co2_extrapolated else None
        if self.co2 is not None:
            flows = context.estimate.airflows.get_mass_balance_rates(
                context.positions, Weather.from_values(context.values)
            )
            source = context.generation_m3h[0] * PPM_PER_FRACTION / context.spec.volume_m3
            self.loss, self.gain = map(float, flows.get_gas_terms(context.estimate.baseline_ppm, source))
            self.co2_at = context.time.timestamp()

    def clamp_timestamps(self, latest: float) -> None:
        """Limit the timestamps to `latest`."""
        self.read_at, self.co2_at = min(self.read_at, latest), min(self.co2_at, latest)


def _estimate_report_timeout(history: History) -> float:
    """Return the seconds after which a missing report means that the reading has not changed."""
    gaps = np.diff(np.flatnonzero(history.get_update_flags(Quantity.CO2, STEPS_PER_DAY)))
    interval_steps = np.quantile(gaps, _INTERVAL_QUANTILE) if len(gaps) >= _MIN_GAP_COUNT else 1
    # A reading may be processed up to one step after its arrival.
    return float((interval_steps + 1) * STEP_SECONDS) if interval_steps > 1 else -1.0
