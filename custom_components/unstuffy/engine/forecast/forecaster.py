"""The forecast stage of a room: runs all models and combines them."""

from dataclasses import dataclass

import numpy as np

from ..core.quantities import QUANTITY_SPECS, Quantity
from ..core.room_config import RoomConfig
from ..core.schema import Schema
from ..core.types import FloatArray
from ..estimation.estimate import RoomEstimate
from ..physics.positions import Weather
from ..timeseries.frame import STEP_SECONDS, Frame
from ..timeseries.history import History
from .ensemble import Ensemble, EnsembleState
from .forecast import (
    PLAN_STEPS,
    TREND_STEPS,
    Forecast,
    compute_warning_curve,
    find_minutes_to_limit,
    interpolate_horizons,
)
from .generation import (
    BookingModel,
    BookingModelState,
    apply_bookings,
    estimate_generation_profile,
    predict_generation,
)
from .inputs import (
    COVARIATE_STEPS,
    RECENT_STEPS,
    REFRESH_STEPS,
    Co2Balance,
    ForecastHistory,
    ForecastInput,
    RoomStatistics,
)
from .models import BASE_MODELS, LSTM_NAME, LstmModel

# Tuning: the prior weights of the ensemble's members: the base models, "no change" and the calendar.
_PRIOR_WEIGHTS = np.array([*[0.0] * len(BASE_MODELS), 0.0, 0.7])
# Tuning: bookings are unreliable, so the interval widens by this fraction of the calendar's correction.
_CALENDAR_UNCERTAINTY = 0.4
# Tuning: no forecast falls below this fraction of the room's baseline, or of a reading that is lower.
_MIN_BASELINE_FRACTION = 0.8


@dataclass(frozen=True)
class ForecasterState(Schema):
    """The stored state of a `Forecaster`. Steps are counted from the epoch."""

    last_step: int
    last_refresh_step: int
    # In m³/h per m³ of room volume, so that it follows a change of the configured volume.
    generation_profile_per_hour: FloatArray
    untrusted_co2: list[float]
    is_co2_estimated: bool
    lstm_state: FloatArray
    ensemble: EnsembleState
    booking_model: BookingModelState


class Forecaster:
    """Forecasts at each step that has a CO₂ value, and learns only from trusted readings."""

    def __init__(self, config: RoomConfig, history: History, lstm_model: LstmModel | None = None) -> None:
        # The last step's CO₂ in ppm at `HORIZONS`, by model name.
        self.member_predictions: dict[str, FloatArray] = {}
        self.booking_model = BookingModel(config)
        self._config = config
        self._history = history
        self._lstm_model = lstm_model or LstmModel()
        self._ensemble = Ensemble(_PRIOR_WEIGHTS)
        self._statistics: RoomStatistics | None = None
        self._profile_m3h: FloatArray = np.empty(0)
        self._last_step = self._last_refresh_step = 0
        # The latest consecutive values that the history omits, because they are faulty or estimated.
        self._untrusted_co2: list[float] = []
        self._is_co2_estimated = False

    def step(self, frame: Frame, measured: Frame, estimate: RoomEstimate) -> Forecast | None:
        """Forecast from the CO₂ in `frame`, or else from the faulty reading in `measured`."""
        if (co2 := frame.means.get(Quantity.CO2, measured.means.get(Quantity.CO2))) is None:
            return None
        step = round(frame.timestamp / STEP_SECONDS)
        is_estimated = Quantity.CO2 in frame.estimated
        is_trusted = Quantity.CO2 in frame.means and not is_estimated
        self._advance_to(step, None if is_trusted else co2, is_estimated)
        inputs = self._build_inputs(frame, estimate)
        if is_trusted and Quantity.CO2 in frame.updated_quantities:
            self._ensemble.score(step, co2, inputs.statistics.hourly_change_ppm)
        booked_m3h = self.booking_model.step(frame.timestamp, estimate.generation_m3h if is_trusted else None)
        low, median, high = interpolate_horizons(self._predict_quantiles(inputs, booked_m3h, is_trusted))
        warning_curve = compute_warning_curve(co2, float(inputs.history.co2[-1 - TREND_STEPS]), median, high)
        offset = step - self._last_refresh_step
        profile_m3h = (
            self._profile_m3h[offset : offset + PLAN_STEPS] if booked_m3h is None else booked_m3h[1:]
        )
        stay_hours, is_window_open = self._config.type_defaults.stay_hours, estimate.positions.window > 0
        return Forecast(
            median,
            low,
            high,
            predict_generation(inputs, median, profile_m3h, stay_hours, is_window_open),
            find_minutes_to_limit(co2, warning_curve, self._config.co2_limit_ppm),
            self._ensemble.metrics,
            is_unreliable=not is_trusted,
            start_timestamp=frame.timestamp,
        )

    def export_state(self) -> ForecasterState:
        """Return a copy of the state, without the room's statistics, which follow from the history."""
        return ForecasterState(
            last_step=self._last_step,
            last_refresh_step=self._last_refresh_step,
            generation_profile_per_hour=self._profile_m3h / self._config.volume_m3,
            untrusted_co2=list(self._untrusted_co2),
            is_co2_estimated=self._is_co2_estimated,
            lstm_state=self._lstm_model.lstm.state.copy(),
            ensemble=self._ensemble.export_state(),
            booking_model=self.booking_model.export_state(),
        )

    def restore_state(self, state: ForecasterState) -> None:
        """Restore the result of `export_state`."""
        self._last_step, self._last_refresh_step = state.last_step, state.last_refresh_step
        self._profile_m3h = state.generation_profile_per_hour * self._config.volume_m3
        self._untrusted_co2, self._is_co2_estimated = list(state.untrusted_co2), state.is_co2_estimated
        self._lstm_model.lstm.restore_state(state.lstm_state)
        self._ensemble.restore_state(state.ensemble)
        self.booking_model.restore_state(state.booking_model)
        self._statistics = None

    def _advance_to(self, step: int, untrusted_co2: float | None, is_estimated: bool) -> None:
        if step < self._last_step:
            # The clock was set back, so the profile and the pending forecasts belong to other times.
            self._last_refresh_step = 0
            self._ensemble.discard_pending()
        if step != self._last_step + 1 or is_estimated != self._is_co2_estimated:
            self._lstm_model.lstm.reset_state()
            self._untrusted_co2 = []
        self._last_step, self._is_co2_estimated = step, is_estimated
        if untrusted_co2 is None:
            self._untrusted_co2 = []
        else:
            # The first estimate is repeated backwards, so its offset from the last reading is not a trend.
            previous = self._untrusted_co2 or [untrusted_co2] * (RECENT_STEPS * is_estimated)
            self._untrusted_co2 = [*previous[-RECENT_STEPS:], untrusted_co2]

    def _build_inputs(self, frame: Frame, estimate: RoomEstimate) -> ForecastInput:
        air_changes = estimate.airflows.get_mass_balance_rates(
            estimate.positions, Weather.from_values(frame.means)
        ).air_changes
        balance = Co2Balance(self._config.volume_m3, estimate.baseline_ppm, air_changes)
        if self._last_step // REFRESH_STEPS != self._last_refresh_step // REFRESH_STEPS:
            self._last_refresh_step, self._statistics = self._last_step, None
            self._profile_m3h = estimate_generation_profile(self._history, estimate.airflows, balance)
            self._ensemble.fit_weights()
        if self._statistics is None:
            # They end at the start of the refresh period, so that a restart reproduces them.
            period_steps = self._last_step % REFRESH_STEPS + 1
            self._statistics = RoomStatistics(
                ForecastHistory.from_history(self._history).drop_last(period_steps)
            )
        history = ForecastHistory.from_history(self._history, COVARIATE_STEPS)
        history.apply_latest(frame, self._untrusted_co2)
        return ForecastInput(history, self._statistics, balance, estimate.generation_m3h or 0.0)

    def _predict_quantiles(
        self, inputs: ForecastInput, booked_m3h: FloatArray | None, is_trusted: bool
    ) -> FloatArray:
        low, median, high = self._lstm_model.predict_quantiles(inputs)
        changes = {name: predict(inputs) for name, predict in BASE_MODELS.items()}
        self.member_predictions = {
            name: inputs.co2 + change for name, change in (changes | {LSTM_NAME: median}).items()
        }
        calendar_changes = apply_bookings(inputs, median, booked_m3h)
        margins = (
            np.array([median - low, high - median])
            + _CALENDAR_UNCERTAINTY * np.abs(calendar_changes - median)
            + inputs.statistics.hourly_change_ppm * self._is_co2_estimated
        )
        members = np.array([*changes.values(), 0 * median, calendar_changes])
        quantiles = self._ensemble.combine(
            inputs.co2, median, margins, members, self._last_step if is_trusted else None
        )
        min_ppm = min(inputs.co2, inputs.statistics.baseline_ppm) * _MIN_BASELINE_FRACTION
        return quantiles.clip(min_ppm, QUANTITY_SPECS[Quantity.CO2].maximum)
