"""`unstuffy calibrate`: air changes and particle loss from the recording of a test."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated

import typer

from unstuffy.analysis.calibration.calibrate import INVALID_BOUNDS, override_occupants
from unstuffy.analysis.calibration.calibrate import calibrate as calibrate_recording
from unstuffy.analysis.calibration.config import (
    REFERENCE_PRESSURE_PA,
    Bounds,
    CalibrationConfig,
    FitMethod,
    FitParameter,
    Scenario,
)
from unstuffy.analysis.calibration.fit import Calibration, DerivedQuantity, TracerFit, format_derived_quantity
from unstuffy.analysis.serializers import serialize_calibration
from unstuffy.core.room_config import RoomType
from unstuffy.i18n.numbers import format_significant
from unstuffy.io.atomic_write import write_atomically
from unstuffy.reports.calibration import ReportEntry, render_calibration_report

from ..options import (
    ColumnOption,
    DateOrderOption,
    FileArgument,
    JsonOption,
    MatchOption,
    ReportOption,
    RequiredVolumeOption,
    RoomTypeOption,
    TimezoneOption,
    convert_to_usage_error,
    create_number_option,
)
from ..recordings import load_recording

_PARAMETER_NAMES = ", ".join(FitParameter)


def calibrate(
    file: FileArgument,
    scenario: Annotated[Scenario, typer.Option(case_sensitive=False, help="How the room stood.")],
    volume: RequiredVolumeOption,
    as_json: JsonOption = False,
    report: ReportOption = None,
    room_type: RoomTypeOption = RoomType.OTHER,
    occupants: Annotated[
        float | None, create_number_option(0, 5000, "N", "The head count throughout; 0 for empty.")
    ] = None,
    change: Annotated[
        list[float] | None,
        typer.Option(metavar="MINUTES", help="When an occupied room's ventilation changed. May be repeated."),
    ] = None,
    outdoor_co2: Annotated[
        float | None, create_number_option(200, 2000, "PPM", "What this sensor reads outdoors.")
    ] = None,
    rated_flow: Annotated[
        float | None, create_number_option(1, 1e6, "M3H", "The maker's flow or CADR.")
    ] = None,
    natural_loss: Annotated[
        float | None, create_number_option(0, 1000, "RATE", "PM2.5 loss an hour without the purifier.")
    ] = None,
    pressure: Annotated[
        float, create_number_option(0.1, 200, "PA", "Across the envelope, for the leakage area.")
    ] = REFERENCE_PRESSURE_PA,
    method: Annotated[FitMethod, typer.Option(help="How to find the best values.")] = FitMethod.LEAST_SQUARES,
    ranges: Annotated[
        list[str] | None,
        typer.Option("--range", metavar="NAME=LOW:HIGH", help=f"Bound one of {_PARAMETER_NAMES}."),
    ] = None,
    values: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Set one of those by hand.")
    ] = None,
    guidance: Annotated[
        bool, typer.Option("--guidance", help="Add the tree and influence profiles.")
    ] = False,
    timezone: TimezoneOption = None,
    date_order: DateOrderOption = None,
    column: ColumnOption = None,
    match: MatchOption = None,
) -> None:
    """Find a room's air changes and particle loss from a test, with 90% intervals."""
    bounds = dict(_parse_bounds(text, "--range", "LOW:HIGH") for text in ranges or ())
    bounds |= (_parse_bounds(text, "--set", "VALUE") for text in values or ())
    recording = load_recording(file, timezone, date_order, column, match, elapsed=True)
    if occupants is not None:
        recording = override_occupants(recording, occupants)
    config = CalibrationConfig(
        scenario,
        recording.build_room_config(room_type, volume),
        method,
        rated_flow_m3h=rated_flow,
        outdoor_co2_ppm=outdoor_co2,
        natural_loss_rate=natural_loss,
        bounds=bounds,
        change_hours=tuple(minutes / 60 for minutes in change or ()),
        pressure_pa=pressure,
    )
    with convert_to_usage_error("--range or --set", INVALID_BOUNDS):
        calibration = calibrate_recording(recording, config)
    if report:
        start = datetime.fromtimestamp(recording.timestamps[0], recording.zone) if recording.dated else None
        html = render_calibration_report(
            file.stem, [ReportEntry(calibration, start)], with_sensitivity=guidance
        )
        with write_atomically(report, [file]) as path:
            path.write_text(html, "utf-8")
    if as_json:
        typer.echo(json.dumps(serialize_calibration(calibration, with_sensitivity=guidance), indent=2))
    else:
        typer.echo("\n".join(_format_calibration(calibration, guidance)))


def _parse_bounds(text: str, option: str, syntax: str) -> tuple[FitParameter, Bounds]:
    """Parse `NAME=<syntax>`. A single value gives equal bounds."""
    name, _, value_text = text.partition("=")
    with suppress(ValueError):
        numbers = [float(part) for part in value_text.split(":")]
        if len(numbers) == len(syntax.split(":")):
            return FitParameter(name.strip()), (numbers[0], numbers[-1])
    message = f"write NAME={syntax} with one of {_PARAMETER_NAMES}, not {text!r}"
    raise typer.BadParameter(message, param_hint=option)


def _format_calibration(calibration: Calibration, with_sensitivity: bool) -> Iterator[str]:
    yield from (format_derived_quantity(*item).translate() for item in calibration.quantities.items())
    for fit in calibration.fits:
        yield ""
        yield from _format_fit(fit, with_sensitivity)
    yield ""
    yield "Ranges in brackets are 90% intervals."
    yield from (f"{note.translate()}." for note in calibration.notes)


def _format_fit(fit: TracerFit, with_sensitivity: bool) -> Iterator[str]:
    metrics = fit.metrics
    yield (
        f"{fit.tracer.name.translate()} from minute {_format_range(*60 * fit.samples.hours[[0, -1]])}: "
        f"CV-RMSE {metrics.cv_rmse_percent:.1f}%, "
        f"{'meets' if metrics.meets_d5157 else 'does not meet'} ASTM D5157"
    )
    for segment in fit.segments:
        rate = segment.rate and format_derived_quantity(DerivedQuantity.AIR_CHANGES, segment.rate).translate()
        span = f"{60 * segment.start_hours:5.0f} to {60 * segment.end_hours:5.0f}"
        yield f"  {span}  {rate or 'Cannot be told'}{', counted' if segment.is_included else ''}"
    if with_sensitivity and fit.error_surface:
        yield "The tree's best regions:"
        parameters = (fit.tracer.rate_parameter, fit.tracer.plateau_parameter)
        for leaf in fit.error_surface.analyse_sensitivity().best_leaves:
            bounds = zip(parameters, leaf.lower_bounds, leaf.upper_bounds, strict=True)
            region = ", ".join(f"{parameter} {_format_range(low, high)}" for parameter, low, high in bounds)
            yield f"  CV-RMSE {leaf.mean:.1f}%: {region}"


def _format_range(low: float, high: float) -> str:
    return f"{format_significant(low).translate()} to {format_significant(high).translate()}"
