"""The time series and counts that `unstuffy replay` collects, and their text summary."""

import math
from array import array
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, tzinfo

import numpy as np

from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig
from unstuffy.core.types import FloatArray
from unstuffy.pipeline.state import RoomState
from unstuffy.planning.advice import Action
from unstuffy.timeseries.frame import STEP_HOURS, STEP_MINUTES

# The forecast horizon that is scored and plotted.
HORIZON_MINUTES = 60
HORIZON_STEPS = HORIZON_MINUTES // STEP_MINUTES
_SERIES_NAMES = ("time", "co2", "co2_faulty", "median", "low", "high", "occupants", "air_changes")


class ReplayLog:
    """Collects the series `_SERIES_NAMES`, and counts the steps with each advice, fault and anomaly."""

    def __init__(self, zone: tzinfo) -> None:
        self.zone = zone
        self.advice_counts: Counter[str] = Counter()
        self.fault_counts: Counter[str] = Counter()
        self.anomaly_counts: Counter[str] = Counter()
        # False while all air change rates are defaults.
        self.has_learned_rates = False
        # Row-major, with NaN for unknown values.
        self._values = array("d")

    def add_state(self, state: RoomState) -> None:
        """Record the next step."""
        forecast = state.forecast
        quantiles = (forecast.median, forecast.low, forecast.high) if forecast else ()
        values = (
            state.measured.timestamp,
            state.measured.means.get(Quantity.CO2),
            Quantity.CO2 in state.faults.quantities,
            *([quantile[HORIZON_STEPS - 1] for quantile in quantiles] or [None] * 3),
            state.estimate.occupants,
            state.estimate.air_changes,
        )
        self._values.extend(math.nan if value is None else float(value) for value in values)
        self.has_learned_rates = any(state.estimate.evidence_counts.values())
        if state.advice.action not in (None, Action.NONE):
            self.advice_counts[str(state.advice.action)] += 1
        self.fault_counts.update(state.faults.quantities)
        self.anomaly_counts.update(state.anomalies.quantities)

    def __getitem__(self, name: str) -> FloatArray:
        return np.array(self._values[_SERIES_NAMES.index(name) :: len(_SERIES_NAMES)])

    @property
    def valid_co2(self) -> FloatArray:
        """CO₂ in ppm, with NaN in the steps with a sensor fault."""
        return np.where(self["co2_faulty"], np.nan, self["co2"])


def format_summary(log: ReplayLog, config: RoomConfig) -> Iterator[tuple[str, str]]:
    """Yield the label and the text of each line of the summary."""
    start, end = (datetime.fromtimestamp(timestamp, log.zone) for timestamp in log["time"][[0, -1]])
    yield "Period", f"{start:%Y-%m-%d %H:%M %Z} to {end:%Y-%m-%d %H:%M %Z}"
    quantities = ", ".join(sorted(config.measured_quantities))
    yield "Room", f"{config.volume_m3:g} m³, type {config.type}, with {quantities}"
    yield from _format_co2_lines(log, config.co2_limit_ppm)
    rates = log["air_changes"]
    rates = rates[np.isfinite(rates)]
    if len(rates) and not log.has_learned_rates:
        yield "Air changes", "not shown by these readings, so usual rates are assumed"
    elif len(rates):
        low, median, high = np.quantile(rates, (0.1, 0.5, 0.9))
        yield "Air changes", f"median {median:.2g} an hour, mostly {low:.2g} to {high:.2g} (estimated)"
    yield "Advice", _format_durations(log.advice_counts)
    yield "Sensor faults", _format_durations(log.fault_counts)
    yield "Anomalies", _format_durations(log.anomaly_counts)


def _format_co2_lines(log: ReplayLog, limit_ppm: float) -> Iterator[tuple[str, str]]:
    co2 = log.valid_co2
    if not len(finite_co2 := co2[np.isfinite(co2)]):
        return
    yield "CO₂", f"median {np.median(finite_co2):.0f} ppm, highest {finite_co2.max():.0f} ppm"
    exceeds_limit = finite_co2 > limit_ppm
    yield (
        f"Above {limit_ppm:g} ppm",
        f"{exceeds_limit.sum() * STEP_HOURS:.1f} h, {exceeds_limit.mean():.0%} of the measured time",
    )
    persistence, observed = co2[:-HORIZON_STEPS], co2[HORIZON_STEPS:]
    median, low, high = (log[name][:-HORIZON_STEPS] for name in ("median", "low", "high"))
    if (is_scored := np.isfinite(persistence + observed + median)).any():
        mae, persistence_mae = (
            np.abs(predicted - observed)[is_scored].mean() for predicted in (median, persistence)
        )
        coverage = ((low <= observed) & (observed <= high))[is_scored].mean()
        yield (
            f"{HORIZON_MINUTES}-min forecast",
            f'off by {mae:.0f} ppm on average ("no change": {persistence_mae:.0f}); '
            f"{coverage:.0%} in the 80% band",
        )


def _format_durations(step_counts: Counter[str]) -> str:
    return (
        ", ".join(f"{name} {count * STEP_HOURS:.1f} h" for name, count in step_counts.most_common()) or "none"
    )
