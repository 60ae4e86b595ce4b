"""Serializes advice for entity attributes, action responses and cards, in the user's language and units."""

from typing import Any

from homeassistant.const import UnitOfTemperature
from homeassistant.core import HomeAssistant
from homeassistant.util.unit_conversion import TemperatureConverter, TemperatureDeltaConverter

from ..engine.core.types import FloatArray
from ..engine.planning.advice import Advice, NightOutlook, NightSummary, Plan, PlanOption, Recommendation
from ..engine.timeseries.frame import STEP_MINUTES


def serialize_advice(advice: Advice, language: str) -> dict[str, Any]:
    """Return the fields of `advice` except its action."""
    return {
        "reason": advice.reason.translate(language) if advice.reason else None,
        "minutes": advice.minutes,
        "urgent": advice.is_urgent,
        "need": advice.issue and advice.issue.value,
        "hazard": advice.hazard and advice.hazard.value,
        "not_working": advice.is_ineffective,
        "estimated": advice.is_estimated,
        "unchecked": list(advice.unchecked),
    }


def serialize_outlook(outlook: NightOutlook, language: str) -> dict[str, Any]:
    """Return the fields of a night outlook."""
    return {
        "message": outlook.message.translate(language),
        "peak_co2": round(outlook.peak_ppm),
        "hours_above_limit": round(outlook.hours_above_limit, 1),
        "plan": outlook.plan and outlook.plan.id,
        "peak_co2_with_plan": outlook.peak_with_plan_ppm and round(outlook.peak_with_plan_ppm),
    }


def serialize_summary(summary: NightSummary, language: str) -> dict[str, Any]:
    """Return the fields of a night summary."""
    return {
        "message": summary.message.translate(language),
        "peak_co2": round(summary.peak_ppm),
        "mean_co2": round(summary.mean_ppm),
        "hours_above_limit": round(summary.hours_above_limit, 1),
    }


def serialize_recommendation(
    hass: HomeAssistant, recommendation: Recommendation, language: str | None = None, curves: bool = True
) -> dict[str, Any]:
    """Return the advice, its plan and the alternatives. `curves` adds the predicted trajectories."""
    language = language or hass.config.language
    advice = recommendation.advice
    best, *alternatives = (
        _serialize_option(hass, option, language, curves)
        for option in (recommendation.best, *recommendation.alternatives)
    )
    return {
        "advice": advice.action and advice.action.value,
        **serialize_advice(advice, language),
        "currency": hass.config.currency,
        "temperature_unit": hass.config.units.temperature_unit.value,
        "step_minutes": STEP_MINUTES,
        "best": best,
        "alternatives": alternatives,
        "tonight": advice.night_outlook and serialize_outlook(advice.night_outlook, language),
        "last_night": advice.night_summary and serialize_summary(advice.night_summary, language),
    }


def _serialize_plan(plan: Plan) -> dict[str, Any]:
    positions = plan.positions
    return {
        "plan": plan.id,
        "means": plan.method.value,
        "minutes": plan.minutes,
        "window": round(100 * positions.window),
        "door": round(100 * positions.door),
        "fan": round(100 * positions.fan),
        "purifier": round(100 * positions.purifier),
    }


def _serialize_option(hass: HomeAssistant, option: PlanOption, language: str, curves: bool) -> dict[str, Any]:
    unit = hass.config.units.temperature_unit
    name = option.name.translate(language)
    final_index = (option.plan.minutes or 60) // STEP_MINUTES - 1
    series = {
        "co2": _round_curve(option.co2, None),
        "pm25": _round_curve(option.pm25, 1),
        "humidity": _round_curve(option.humidity, 1),
    }
    drop = TemperatureDeltaConverter.convert(option.temperature_drop, UnitOfTemperature.CELSIUS, unit)
    serialized = {
        **_serialize_plan(option.plan),
        "name": name[0].upper() + name[1:],
        "reason": option.reason.translate(language),
        "works": option.is_effective and not option.blocking_hazard,
        "ruled_out": option.blocking_hazard and option.blocking_hazard.value,
        # The values at the airing's end, or after an hour if the plan has no duration.
        **{key: values and values[final_index] for key, values in series.items()},
        "temperature_drop": round(drop, 1),
        "r_event": None if option.r_event is None else round(option.r_event, 3),
        "kwh": round(option.kwh, 3),
        "cost": round(option.cost, 3),
    }
    if curves:
        convert = TemperatureConverter.converter_factory(UnitOfTemperature.CELSIUS, unit)
        celsius = [] if option.temperature is None else option.temperature.tolist()
        serialized["curves"] = {
            **series,
            "temperature": [round(convert(value), 1) for value in celsius] or None,
        }
    return serialized


def _round_curve(curve: FloatArray | None, digits: int | None) -> list[float] | None:
    return None if curve is None else [round(value, digits) for value in curve.tolist()]
