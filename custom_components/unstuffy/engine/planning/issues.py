"""Detects air quality issues, each with hysteresis."""

from ..core.quantities import Quantity
from ..timeseries.frame import STEPS_PER_HOUR
from .advice import AirQualityIssue, Hazard
from .context import AdviceContext
from .hazards import UNACCEPTABLE_PPM
from .moisture import (
    DAMP_HYSTERESIS_PERCENT,
    MOULD_PERCENT,
    SIGNIFICANT_GRAMS,
    calculate_drying_potential,
    get_damp_threshold,
    is_airing_too_dry,
    is_outdoor_air_humid,
)

# Tuning parameters. These are fractions of the range from the CO₂ baseline to the limit; with 430 and 1000
# ppm, they give 715, 800 and 885 ppm.
AIRED_FRACTION = 0.5
ELEVATED_FRACTION = 0.65
NEAR_LIMIT_FRACTION = 0.8
SOON_MINUTES = 15
ARRIVAL_STEPS = 6
# The particle issue ends at this fraction of its threshold.
PARTICLE_HYSTERESIS_FRACTION = 0.6
# The PM2.5 threshold in μg/m³ without a purifier: a small excess does not justify an airing.
AIRING_PM25 = 35.0
HOT_CELSIUS = 25.0
COOLED_CELSIUS = 22.5
# How much cooler outdoor air must be to start cooling, and to continue.
COOLER_K = (3.0, 1.0)
# The cold hazard ends this far above the minimum temperature.
COLD_HYSTERESIS_K = 1.0
# How much the critical CO₂ level rises for each μg/m³ of smoke. This is a judgement, not a standard.
CRITICAL_PPM_PER_MICROGRAM = 15.0
# Critical CO₂ ends at this fraction of its threshold.
CRITICAL_HYSTERESIS_FRACTION = 0.85

# Standard: the occupational exposure limit of CO₂.
WORKPLACE_LIMIT_PPM = 5000.0


def interpolate_co2(context: AdviceContext, fraction: float) -> float:
    """Return the CO₂ in ppm at `fraction` of the range from the baseline to the limit."""
    floor = min(context.estimate.baseline_ppm, context.spec.co2_limit_ppm - 200)
    return floor + fraction * (context.spec.co2_limit_ppm - floor)


def get_airing_target(context: AdviceContext) -> float:
    """Return the CO₂ in ppm at which an airing ends. It is higher when airing dries the room."""
    return interpolate_co2(context, ELEVATED_FRACTION if is_airing_too_dry(context) else AIRED_FRACTION)


def is_airing_too_hot(context: AdviceContext, within_k: float = 0.0) -> bool:
    """Return whether outdoor air would heat a warm or air-conditioned room, with a margin of `within_k`."""
    needs_cooling = context.temperature >= HOT_CELSIUS - 1 - within_k or context.preferences.air_conditioned
    return needs_cooling and context.outdoor_temperature > context.temperature + 1 - within_k


def is_arrival_expected(context: AdviceContext) -> bool:
    """Return whether occupants are forecast to arrive soon and raise CO₂ above the limit."""
    if context.forecast is None:
        return False
    source = context.forecast.generation_m3h
    arriving = source[ARRIVAL_STEPS] > 2 * source[0] + context.spec.co2_per_person_m3h / 2
    minutes = context.forecast.minutes_to_limit
    return bool(arriving) and minutes is not None and minutes <= 90


def detect_issues(
    context: AdviceContext, previous: tuple[AirQualityIssue, ...]
) -> tuple[AirQualityIssue, ...]:
    """Return the active issues in descending priority. Those in `previous` end with hysteresis."""
    stuffy = _is_stuffy(
        context,
        AirQualityIssue.STUFFY in previous
        or (context.is_window_open and AirQualityIssue.STUFFY_SOON in previous),
    )
    flags = {
        AirQualityIssue.STUFFY: stuffy,
        AirQualityIssue.PARTICLES: _has_particles(context, AirQualityIssue.PARTICLES in previous),
        AirQualityIssue.DAMP: _is_damp(context, AirQualityIssue.DAMP in previous),
        AirQualityIssue.STUFFY_SOON: not stuffy
        and _is_stuffy_soon(context, AirQualityIssue.STUFFY_SOON in previous),
        AirQualityIssue.HOT: _is_overheated(context, AirQualityIssue.HOT in previous),
    }
    return tuple(issue for issue, present in flags.items() if present)


def is_too_cold(context: AdviceContext, was_active: bool) -> bool:
    """Return whether the room is below its minimum temperature, and outdoor air is colder still."""
    minimum = context.preferences.minimum_temperature + COLD_HYSTERESIS_K * was_active
    return (
        Quantity.TEMPERATURE in context.values and context.outdoor_temperature < context.temperature < minimum
    )


def detect_critical_co2(context: AdviceContext, was_active: bool) -> bool:
    """Return whether CO₂ is so high that a short airing is less harmful than the active hazards."""
    if context.co2 is None or not context.hazards:
        return False
    smoke = CRITICAL_PPM_PER_MICROGRAM * context.outdoor_pm25 if Hazard.SMOKE in context.hazards else 0.0
    threshold = min(max(UNACCEPTABLE_PPM, 1.5 * context.spec.co2_limit_ppm) + smoke, WORKPLACE_LIMIT_PPM)
    if Hazard.STORM in context.hazards:
        threshold = WORKPLACE_LIMIT_PPM
    return context.co2 > threshold * (CRITICAL_HYSTERESIS_FRACTION if was_active else 1)


def _is_stuffy(context: AdviceContext, was_active: bool) -> bool:
    if context.co2 is None:
        return False
    if not was_active:
        return context.co2 > context.spec.co2_limit_ppm
    return context.co2 > (
        get_airing_target(context)
        if context.is_window_open
        else interpolate_co2(context, NEAR_LIMIT_FRACTION)
    )


def _is_stuffy_soon(context: AdviceContext, was_active: bool) -> bool:
    if (
        context.co2 is None
        or context.forecast is None
        or context.is_window_open
        or context.co2 < interpolate_co2(context, ELEVATED_FRACTION)
    ):
        return False
    if was_active:
        return bool(context.forecast.high[:STEPS_PER_HOUR].max() > context.spec.co2_limit_ppm)
    minutes = context.forecast.minutes_to_limit
    crossing = (
        minutes is not None
        and minutes <= SOON_MINUTES
        and context.co2 >= interpolate_co2(context, NEAR_LIMIT_FRACTION)
    )
    return crossing or is_arrival_expected(context)


def _has_particles(context: AdviceContext, was_active: bool) -> bool:
    if context.pm25 is None:
        return context.spec.purifier is not None and Hazard.SMOKE in context.hazards
    if context.spec.purifier:
        return context.pm25 > context.spec.pm25_limit * (PARTICLE_HYSTERESIS_FRACTION if was_active else 1)
    return context.pm25 > max(
        context.spec.pm25_limit, AIRING_PM25 * (PARTICLE_HYSTERESIS_FRACTION if was_active else 1)
    )


def _is_damp(context: AdviceContext, was_active: bool) -> bool:
    percent = context.values.get(Quantity.HUMIDITY)
    if percent is None:
        return False
    # On a hot day, only a risk of mould justifies admitting the heat.
    level = (
        MOULD_PERCENT
        if is_airing_too_hot(context, within_k=0.0 if was_active else 1.0)
        else get_damp_threshold(context)
    )
    if percent < level - DAMP_HYSTERESIS_PERCENT * was_active:
        return False
    return calculate_drying_potential(context) > SIGNIFICANT_GRAMS * (0.5 if was_active else 1)


def _is_overheated(context: AdviceContext, was_active: bool) -> bool:
    if not (
        context.preferences.night_cooling
        and context.is_summer
        and Quantity.OUTDOOR_TEMPERATURE in context.values
    ):
        return False
    if is_outdoor_air_humid(context):
        return False
    warm = context.temperature >= (COOLED_CELSIUS if was_active else HOT_CELSIUS)
    return warm and context.temperature - context.outdoor_temperature >= COOLER_K[was_active]
