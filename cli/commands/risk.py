"""`unstuffy risk`: assess the infection risk of a planned event."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

import typer

from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.physics.positions import Weather
from unstuffy.risk.assumptions import Activity, Mask, Pathogen, Presets
from unstuffy.risk.event import (
    DEFAULT_TARGET,
    PARAMETER_OUT_OF_RANGE,
    Event,
    EventAssessment,
    assess_event,
    serialize_assessment,
)

from ..options import JsonOption, RequiredVolumeOption, RoomTypeOption, convert_to_usage_error

_MIN_DISPLAYED_VALUE = 0.0001
_MITIGATION_LABELS = {
    "window_tilted": "Windows tilted",
    "window_open": "Windows open",
    "fan": "A fan",
    "purifier": "A purifier",
    "surgical_masks": "Surgical masks",
    "ffp2_masks": "FFP2 masks",
}


def _create_option(help_text: str, metavar: str | None = None) -> Any:
    """Create an option in the help panel "Assumptions"."""
    return typer.Option(metavar=metavar, help=help_text, case_sensitive=False, rich_help_panel="Assumptions")


def risk(
    volume: RequiredVolumeOption,
    people: Annotated[int, typer.Option(metavar="N", help="Occupants, including the infectious person.")],
    hours: Annotated[float, typer.Option(metavar="H", help="Duration of the event in hours.")],
    air_changes: Annotated[float, typer.Option(metavar="X", help="Air changes per hour.")],
    cadr: Annotated[float, typer.Option(metavar="M3H", help="Clean air from purifiers, in m³/h.")] = 0.0,
    target: Annotated[float, typer.Option(metavar="R", help="Maximum acceptable R-Event.")] = DEFAULT_TARGET,
    room_type: RoomTypeOption = RoomType.OTHER,
    activity: Annotated[Activity | None, _create_option("Defaults to the room type's activity.")] = None,
    pathogen: Annotated[Pathogen, _create_option("Scales the activity's emission rate.")] = Pathogen.TYPICAL,
    mask: Annotated[Mask, _create_option("Mask type of all occupants.")] = Mask.NONE,
    quanta: Annotated[
        float | None, _create_option("Emission rate in quanta/h. Overrides the presets.", "Q")
    ] = None,
    breathing: Annotated[float | None, _create_option("Breathing rate in m³/h.", "B")] = None,
    deposition: Annotated[float | None, _create_option("Deposition per hour. Default: 0.3.", "K")] = None,
    decay: Annotated[
        float | None, _create_option("Loss of infectivity per hour. Default: 0.63.", "D")
    ] = None,
    mask_out: Annotated[float | None, _create_option("Outward mask efficiency, 0 to 1.", "FRACTION")] = None,
    mask_in: Annotated[float | None, _create_option("Inward mask efficiency, 0 to 1.", "FRACTION")] = None,
    as_json: JsonOption = False,
) -> None:
    """Estimate the new infections at an event if one person is infectious, and how to reduce them."""
    preset = Presets(activity, pathogen, mask, hours, quanta).build_assumptions(room_type)
    assumptions = replace(
        preset,
        breathing_m3h=preset.breathing_m3h if breathing is None else breathing,
        deposition_rate=preset.deposition_rate if deposition is None else deposition,
        decay_rate=preset.decay_rate if decay is None else decay,
        outward_mask_efficiency=preset.outward_mask_efficiency if mask_out is None else mask_out,
        inward_mask_efficiency=preset.inward_mask_efficiency if mask_in is None else mask_in,
    )
    config = RoomConfig.from_defaults(room_type, volume_m3=volume)
    event = Event(volume, people, air_changes, assumptions, cadr)
    with convert_to_usage_error("the event", PARAMETER_OUT_OF_RANGE):
        assessment = assess_event(event, config, AirChangeRates.from_defaults(config), Weather(), target)
    if as_json:
        typer.echo(json.dumps(serialize_assessment(assessment), indent=2))
        return
    for label, text in _format_assessment(assessment):
        typer.echo(f"{label:<19}{text}".rstrip())


def _format_value(value: float) -> str:
    if 0 < value < _MIN_DISPLAYED_VALUE:
        return f"under {_MIN_DISPLAYED_VALUE}"
    return f"{value:.2f}" if value >= 0.1 else f"{value:.2g}"


def _format_assessment(assessment: EventAssessment) -> Iterator[tuple[str, str]]:
    """Yield the label and the text of each output line."""
    assumptions, people, hours = assessment.assumptions, assessment.max_people, assessment.max_hours
    low, high = _format_value(assessment.r_event_low), _format_value(assessment.r_event_high)
    yield "R-Event", f"{_format_value(assessment.r_event)} new infections if one person is infectious"
    yield "", f"{low} to {high}, by how much they give off"
    yield "Each other person", f"{_format_value(100 * assessment.infection_probability)}% chance of infection"
    yield (
        "Assuming",
        f"{assumptions.quanta_per_hour:.3g} quanta/h and breathing {assumptions.breathing_m3h:g} m³/h",
    )
    yield "", ""
    status = "Met. It still is with:" if assessment.meets_target else "Missed. It takes:"
    yield f"Target {assessment.target:g}", status
    yield "  People", "any number" if people is None else f"at most {people}"
    yield "  or time", "any length" if hours is None else f"at most {int(hours)} h {int(hours % 1 * 60)} min"
    airflow = assessment.required_clean_air_m3h
    requirement = "more than is feasible" if airflow is None else f"at least {math.ceil(airflow):,} m³/h"
    yield "  or clean air", f"{requirement} (now {assessment.clean_air_m3h:,.0f} m³/h)"
    yield "", ""
    yield "R-Event with", ""
    for mitigation in assessment.mitigations:
        suffix = f"  (typically {mitigation.added_m3h:,.0f} m³/h more)" if mitigation.added_m3h else ""
        yield f"  {_MITIGATION_LABELS[mitigation.name]}", _format_value(mitigation.r_event) + suffix
    yield "", ""
    yield "A model of shared room air, for comparing choices. It is not medical advice.", ""
