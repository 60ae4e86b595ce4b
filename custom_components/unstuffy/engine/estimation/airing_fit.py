"""Fits the air change rate of one airing to the CO₂ before, during and after it."""

import numpy as np

from ..core.quantities import Quantity
from ..core.types import FloatArray
from ..physics.mass_balance import integrate_concentration
from ..timeseries.frame import STEP_HOURS, STEP_MINUTES
from .baseline import Co2Baseline
from .decay_fit import LOG_RATES, MIN_RANGE_PPM, RATES, calculate_range, summarize_likelihood
from .history_window import POSITION_TOLERANCE, HistoryWindow
from .pooling import RateObservation
from .rates import RateDistribution

BEFORE_STEPS = 6
AFTER_STEPS = 3
MAX_AIRING_STEPS = 9
# The candidate time constants of a sensor in its housing.
_LAGS_MINUTES = np.array([2.0, 3.5, 5.5])
# Such a lag would hide a rate above this (1/h), so a faster fit is repeated with shorter lags.
_MAX_RATE_WITH_LAG = 14.0
_SHORT_LAGS_MINUTES = np.array([0.7, 2.0])
# The simulation's substeps in each frame.
_SUBSTEPS = 2
_SHAPE_ERROR = 0.03
# The log priors that the occupants stay, leave at the opening, or are absent only during it.
_OCCUPANCY_LOG_PRIORS = np.log([0.5, 0.3, 0.2])
_RATE_GRID = slice(20, None, 3)


def find_measured_airings(recent: HistoryWindow) -> list[tuple[int, int]]:
    """Return the start and end rows of the periods in which a contact or the fan is above its minimum."""
    if not recent.openings:
        return []
    columns = np.array([recent.columns[key] for key in recent.openings])
    raised = (columns - np.nanmin(columns, 1, keepdims=True) > POSITION_TOLERANCE / 2).any(0)
    edges = np.flatnonzero(np.diff(raised, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def fit_airing(
    recent: HistoryWindow,
    rows: slice,
    excess: FloatArray,
    baseline: Co2Baseline,
    rates: RateDistribution,
    is_inferred: bool,
) -> RateObservation | None:
    """Fit an airing that starts `BEFORE_STEPS` into `rows`. Return None if its rate is not identifiable."""
    during = recent.get_means(slice(rows.start + BEFORE_STEPS, rows.stop - AFTER_STEPS))
    columns = np.array([recent.columns[key][rows] for key in recent.openings]).reshape(-1, excess.size)
    rest, peak = columns.min(1), columns.max(1)
    closed = recent.get_weights(during | dict(zip(recent.openings, rest.tolist(), strict=True)))
    opened = dict(zip(recent.openings, peak.tolist(), strict=True))
    if is_inferred:
        opened |= dict.fromkeys((Quantity.WINDOW, *recent.windows), 1.0)
        openings = None if (peak - rest > POSITION_TOLERANCE).any() else _generate_openings(excess.size)
    else:
        openings = _get_measured_opening(columns, rest, peak)
    rate_weights = recent.get_weights(during | opened)
    if openings is None or not closed or not rate_weights or calculate_range(excess) < MIN_RANGE_PPM:
        return None
    # If the opening's times are unknown, the longest lag would make any rate plausible.
    lags = _LAGS_MINUTES[:2] if is_inferred else _LAGS_MINUTES
    fit = _fit_open_rate(excess, openings, rates.get_loss_rate(closed), baseline, lags)
    if fit and fit[0] > _MAX_RATE_WITH_LAG:
        fit = _fit_open_rate(excess, openings, rates.get_loss_rate(closed), baseline, _SHORT_LAGS_MINUTES)
    if not fit or (is_inferred and fit[0] < 2 * rates.get_loss_rate(closed)):
        return None
    return recent.create_observation(rows, rate_weights, fit, may_be_aired=False)


def _get_measured_opening(columns: FloatArray, rest: FloatArray, peak: FloatArray) -> FloatArray | None:
    """Return the open fraction of each substep, or None unless all positions changed together."""
    swing = peak - rest
    if not swing.max() > POSITION_TOLERANCE / 2:
        return None
    reference_index = int(swing.argmax())
    fractions: FloatArray = (columns[reference_index] - rest[reference_index]) / swing[reference_index]
    is_synchronous = np.abs(columns - rest[:, None] - swing[:, None] * fractions).max() < POSITION_TOLERANCE
    # The mean of a frame that was open only in part does not identify the position.
    is_position_known = peak[reference_index] > 0.99 or np.count_nonzero(fractions > 0.97) > 1
    if not is_synchronous or not is_position_known:
        return None
    # Within a frame, the open time is placed next to the more open adjacent frame.
    late = np.gradient(fractions) > 0
    order = np.where(late[:, None], np.arange(_SUBSTEPS)[::-1], np.arange(_SUBSTEPS))
    parts: FloatArray = np.clip(_SUBSTEPS * fractions[:, None] - order, 0, 1).reshape(1, -1)
    return parts


def _generate_openings(steps: int) -> FloatArray:
    """Return the open substeps for each candidate start and end of an inferred airing."""
    starts = BEFORE_STEPS - np.array([2.0, 1.5, 1.0, 0.5, 0.0])
    ends = np.append(np.arange(BEFORE_STEPS, steps - AFTER_STEPS + 0.5), steps)
    times = np.arange(steps * _SUBSTEPS) / _SUBSTEPS
    parts: FloatArray = ((starts[:, None] <= times) & (times < ends[:, None, None])).reshape(
        -1, times.size
    ) * 1.0
    return parts


def _build_sensor_response(steps: int, lags_minutes: FloatArray) -> FloatArray:
    """Return, for each lag, the matrix from the levels at the substeps' edges to the frame means."""
    minutes = np.arange(steps * STEP_MINUTES) + 0.5
    levels = np.clip(
        1 - np.abs(np.arange(steps * _SUBSTEPS + 1)[:, None] - minutes * _SUBSTEPS / STEP_MINUTES), 0, 1
    )
    response = 1 / lags_minutes[:, None, None]
    lagged = integrate_concentration(levels[:, 0], response, response * levels, 1.0)
    means: FloatArray = lagged.reshape(*lagged.shape[:2], steps, STEP_MINUTES).mean(-1)
    return means


def _fit_open_rate(
    excess: FloatArray, openings: FloatArray, closed: float, baseline: Co2Baseline, lags: FloatArray
) -> tuple[float, float] | None:
    """Return the open air change rate in 1/h and its log standard deviation, or None if unidentifiable.

    `closed` is the rate before and after. The initial level and the generation rate are fitted for each
    combination of occupancy pattern, sensor lag, rate and opening, which are the arrays' first axes.
    """
    known = np.isfinite(excess)
    if known.sum() < 0.7 * excess.size:
        return None
    observed, sensed, hours = (
        excess[known],
        _build_sensor_response(excess.size, lags)[:, None, :, known],
        STEP_HOURS / _SUBSTEPS,
    )
    loss = closed + (RATES[_RATE_GRID, None, None] - closed) * openings
    has_started = np.arange(openings.shape[1]) >= (BEFORE_STEPS - 2) * _SUBSTEPS
    present = np.stack(
        [np.ones_like(openings), 1 - np.minimum((openings * has_started).cumsum(1), 1), 1 - openings]
    )
    decay_basis = np.exp(-hours * loss.cumsum(-1)) @ sensed[..., 1:, :] + sensed[..., :1, :]
    generation_basis = (
        integrate_concentration(0.0, loss, present[:, None], hours)[:, None] @ sensed[..., 1:, :]
    )
    decay_basis /= np.linalg.norm(decay_basis, axis=-1, keepdims=True)
    orthogonal_basis = generation_basis - np.vecdot(generation_basis, decay_basis)[..., None] * decay_basis
    squares = (
        observed @ observed
        - (decay_basis @ observed) ** 2
        - np.maximum(orthogonal_basis @ observed, 0) ** 2
        / (np.vecdot(orthogonal_basis, orthogonal_basis) + 1e-12)
    )
    error = max(float(squares.min()) / (observed.size - 3), baseline.noise_ppm**2)
    error += (_SHAPE_ERROR * float(np.ptp(observed))) ** 2 + baseline.uncertainty_ppm**2 / 4
    fits = _OCCUPANCY_LOG_PRIORS[:, None, None, None] - 0.5 * squares / error
    likelihood = np.log(np.exp(fits - fits.max()).sum((0, 1, 3)) + 1e-30)
    return summarize_likelihood(np.interp(LOG_RATES, LOG_RATES[_RATE_GRID], likelihood, left=-np.inf))
