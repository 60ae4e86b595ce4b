"""Extracts one undisturbed decay from a tracer's samples, from its peak to its plateau."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...core.errors import UnstuffyError
from ...core.types import FloatArray
from ...fitting.change_points import find_decay_change_point, find_turning_points
from ...fitting.samples import Samples
from ...i18n.messages import MessageKey
from .config import MIN_SAMPLE_COUNT, Tracer
from .fit import FLAT_CURVE

RISING_CURVE = MessageKey("calibration.error_rising_curve")
_TOO_SHORT = MessageKey("calibration.error_too_short")

# Tuning parameters.
# A shorter recording is accepted only if the excess over the background has halved in it.
_MIN_DURATION_HOURS = 0.24
# As a fraction of the excess over the background.
_MIN_DROP_FRACTION = 0.08
# As fractions of the largest drop.
_MIN_REVERSAL_FRACTION = 0.06
_MAJOR_DROP_FRACTION = 0.25
_MAX_CHANGE_POINT_COUNT = 3


@dataclass(frozen=True)
class Decay:
    """The samples to fit."""

    samples: Samples
    # The time at which a disturbance ended the decay, since the recording's first row.
    disturbance_hours: float | None
    # The recording has other decays of a similar size.
    is_repeated: bool
    # The decay before it was truncated at change points, if it was.
    untruncated: Decay | None = None


def extract_decay(samples: Samples, tracer: Tracer, background: float, prefer_faster: bool) -> Decay:
    """Extract the largest undisturbed decay towards `background`, which is in the tracer's unit.

    Of two major parts the earlier is used, unless the later is faster and `prefer_faster` is set.
    Raises `UnstuffyError` if `samples` are too short, flat or rising.
    """
    validate_sample_count(samples, tracer)
    validate_duration(samples, tracer, background)
    start_hours, end_hours, is_repeated = _find_largest_drop(samples, tracer, background)
    decay = samples.select_span(start_hours, end_hours)
    decay = _trim_flat_ends(decay[decay.values <= tracer.max_reliable_value], tracer)
    disturbance_hours = end_hours if end_hours < samples.hours[-1] and end_hours == decay.hours[-1] else None
    untruncated = Decay(decay, disturbance_hours, is_repeated)
    for _ in range(_MAX_CHANGE_POINT_COUNT):
        change = find_decay_change_point(
            decay,
            noise_offset=tracer.noise_offsets[-1],
            resolution=tracer.resolution,
            min_jump=tracer.min_drop / 2,
        )
        if change is None:
            break
        before, after = change.drop_before, change.drop_after
        has_minor_part = min(before, after) < _MAJOR_DROP_FRACTION * (before + after)
        use_later = after > before if has_minor_part else prefer_faster and change.is_acceleration
        part = decay.select_span(change.hours, np.inf) if use_later else decay.select_span(0, change.hours)
        if len(part) < MIN_SAMPLE_COUNT:
            break
        decay, disturbance_hours = part, disturbance_hours if use_later else change.hours
    if decay is untruncated.samples:
        return untruncated
    return Decay(decay, disturbance_hours, is_repeated, untruncated)


def validate_sample_count(samples: Samples, tracer: Tracer) -> None:
    """Raise `UnstuffyError` if there are fewer than `MIN_SAMPLE_COUNT` samples."""
    if len(samples) < MIN_SAMPLE_COUNT:
        raise _create_too_short_error(samples, tracer)


def validate_duration(samples: Samples, tracer: Tracer, background: float) -> None:
    """Raise `UnstuffyError` for a short recording in which the excess over `background` has not halved."""
    excess = samples.compute_moving_median() - background
    required_drop = max(excess.max() / 2, tracer.min_drop)
    if samples.duration_hours < _MIN_DURATION_HOURS and excess.max() - excess[-1] < required_drop:
        raise _create_too_short_error(samples, tracer)


def _create_too_short_error(samples: Samples, tracer: Tracer) -> UnstuffyError:
    minutes = 60 * samples.duration_hours
    return UnstuffyError(_TOO_SHORT(tracer=tracer.name, count=len(samples), minutes=minutes))


def _find_largest_drop(samples: Samples, tracer: Tracer, background: float) -> tuple[float, float, bool]:
    """Return the start and end of the largest drop in hours, and whether there are similar ones."""
    width = 3 if len(samples) < 30 else 5 if len(samples) < 300 else 9
    median = samples.compute_moving_median(width)
    noise_range = 9 * samples.noise_std / width**0.5
    max_drawdown = float((np.maximum.accumulate(median) - median).max())
    min_reversal = max(noise_range, tracer.min_drop / 2, _MIN_REVERSAL_FRACTION * max_drawdown)
    turning_points = find_turning_points(median.tolist(), min_reversal)
    drops = {
        (start, end): float(median[start] - median[end])
        for start, end in pairwise(turning_points)
        if median[start] > median[end]
    }
    peak, trough = max(drops, key=lambda span: drops[span], default=(0, 0))
    drop, min_drop = drops.get((peak, trough), 0.0), max(noise_range, tracer.min_drop)
    rise = median[-1] - median.min()
    is_minor_dip = drop < _MAJOR_DROP_FRACTION * rise and median[-1] > median[peak]
    if rise > min_drop and (drop < min_drop or is_minor_dip):
        raise UnstuffyError(RISING_CURVE(tracer=tracer.name))
    excess = median[peak] - min(background, median[trough])
    if drop < max(min_drop, _MIN_DROP_FRACTION * excess) or excess < 2 * tracer.min_drop:
        raise UnstuffyError(FLAT_CURVE(tracer=tracer.name))
    is_repeated = any(
        start != peak
        and size > max(_MAJOR_DROP_FRACTION * drop, min_drop)
        and _are_separate_peaks(median, *sorted((start, peak)))
        for (start, _), size in drops.items()
    )
    end_index = -1 if trough == turning_points[-1] else trough
    return float(samples.hours[peak]), float(samples.hours[end_index]), is_repeated


def _are_separate_peaks(values: FloatArray, first_index: int, second_index: int) -> bool:
    """Return whether the second peak regains over half of the drop, and so is more than an interruption."""
    minimum = values[first_index:second_index].min()
    return bool(values[second_index] - minimum > (values[first_index] - minimum) / 2)


def _trim_flat_ends(decay: Samples, tracer: Tracer) -> Samples:
    """Retain about six time constants, from where the decay's tangent intersects its initial level."""
    validate_sample_count(decay, tracer)
    envelope = np.minimum.accumulate(decay.compute_moving_median())
    progress = (envelope[0] - envelope) / max(np.ptp(envelope), tracer.resolution)
    quarter, half, three_quarters = np.interp((0.25, 0.5, 0.75), progress, decay.hours)
    start = int(np.abs(decay.hours - quarter + 1.3 * (half - quarter)).argmin())
    start = min(start, len(decay) - MIN_SAMPLE_COUNT)
    end = int(np.searchsorted(decay.hours, three_quarters + 4.5 * (three_quarters - quarter)))
    return decay[start : max(end, start + 2 * MIN_SAMPLE_COUNT)]
