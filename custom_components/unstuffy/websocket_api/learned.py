"""The payloads of the room card's "learned" view: air change rates, forecast metrics and guided tests."""

from ..calibration.serializers import serialize_running_test, serialize_scenario
from ..engine.analysis.calibration.config import Scenario
from ..engine.analysis.calibration.fit import format_derived_quantity
from ..engine.analysis.serializers import serialize_estimate
from ..engine.core.quantities import Quantity
from ..engine.core.room_config import RoomConfig
from ..engine.pipeline.state import RoomState
from ..room import RoomRuntime
from .subscription import JsonObject


def serialize_rates(spec: RoomConfig, state: RoomState) -> list[JsonObject]:
    """Return the air change rates that were observed, or that the room's configuration implies."""
    airflows = state.estimate.airflows
    candidates = (
        ("closed", airflows.closed, True),
        ("door", airflows.door, Quantity.DOOR in spec.measured_quantities),
        ("tilted", airflows.tilted, False),
        ("window", airflows.window, spec.window_area_m2),
        ("fan", airflows.fan[-1], spec.ventilator),
        ("purifier", airflows.purifier, spec.purifier),
    )
    return [
        {"key": key, "evidence": observation_count, **serialize_estimate(rate)}
        for key, rate, is_configured in candidates
        if ((observation_count := state.estimate.evidence_counts.get(key, 0)) or is_configured)
        and rate.value > 0
    ]


def serialize_metrics(state: RoomState) -> JsonObject | None:
    """Return the forecast's recent errors, or None until enough forecasts have been verified."""
    if state.forecast is None or (record := state.forecast.metrics) is None:
        return None
    return {
        "error_ppm": round(record.error_ppm, 2),
        "no_change_error_ppm": round(record.no_change_error_ppm, 2),
        "share_in_range": round(record.coverage, 2),
    }


def serialize_available_tests(room: RoomRuntime, language: str) -> list[JsonObject]:
    """Return the guided tests that the room's sensors and equipment allow."""
    return [
        {
            **serialize_scenario(room.calibration, scenario, language),
            "done": result.started
            if (result := room.calibration.store.get_latest_result(scenario))
            else None,
        }
        for scenario in _get_available_scenarios(room.spec)
    ]


def serialize_active_test(room: RoomRuntime, language: str) -> JsonObject | None:
    """Return the running guided test with its texts in `language`, or None."""
    payload, test = serialize_running_test(room.calibration, language), room.calibration.test
    if payload is None or test is None:
        return None
    quantities = test.progress.calibration.quantities if test.progress.calibration else {}
    return payload | {
        "figures": [format_derived_quantity(*item).translate(language) for item in quantities.items()]
    }


def _get_available_scenarios(spec: RoomConfig) -> list[Scenario]:
    if spec.measured_quantities.isdisjoint({Quantity.CO2, Quantity.PM25}):
        return []
    requirements = {
        Scenario.WINDOW: spec.window_area_m2,
        Scenario.CROSS: spec.window_area_m2,
        Scenario.VENTILATOR: spec.ventilator,
        Scenario.PURIFIER: spec.purifier and Quantity.PM25 in spec.measured_quantities,
    }
    return [scenario for scenario in Scenario if requirements.get(scenario, True)]
