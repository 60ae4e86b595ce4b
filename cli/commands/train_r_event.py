"""`unstuffy train r-event`: train the R-Event paper's network on a user's recording."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import typer

from unstuffy.core.errors import UnstuffyError
from unstuffy.core.room_config import RoomType
from unstuffy.core.types import FloatArray
from unstuffy.i18n.messages import MessageKey
from unstuffy.io.atomic_write import write_atomically
from unstuffy.pipeline.room import Room
from unstuffy.pipeline.state import RoomState
from unstuffy.risk.assumptions import Activity, Presets
from unstuffy.risk.regression import OfficeConditions, build_model_inputs

from ..options import (
    ColumnOption,
    DateOrderOption,
    FileArgument,
    JsonOption,
    MatchOption,
    RoomTypeOption,
    TimezoneOption,
    VolumeOption,
)
from ..recordings import load_recording, replay_recording, track_progress
from .train_virtual import MISSING_EXTRA

if TYPE_CHECKING:
    from ..training.r_event import RegressionMetrics, TrainingResult

# The paper's inputs that a recording can contain. Outdoor PM2.5 replaces the AQI.
_CANDIDATE_INPUTS = (
    *("temperature", "humidity", "window", "door", "occupants", "volume_per_person", "co2"),
    *("outdoor_pm25", "wind_speed_kmh", "outdoor_temperature", "outdoor_humidity", "fan", "purifier"),
)
# Tuning parameters. A larger data set is subsampled to limit the training time; the paper used 2,207 rows.
_MIN_ROW_COUNT = 100
_MAX_ROW_COUNT = 5000
# An input is used only if it is known in this fraction of the rows.
_MIN_INPUT_COVERAGE = 0.8

TOO_FEW_ROWS = MessageKey("cli.too_few_training_rows")
CONSTANT_INPUTS = MessageKey("cli.constant_training_inputs")


def train_r_event(
    file: FileArgument,
    out: Annotated[Path, typer.Option(metavar="MODEL.onnx", help="Output path of the network.")] = Path(
        "r_event.onnx"
    ),
    volume: VolumeOption = None,
    room_type: RoomTypeOption = RoomType.OTHER,
    activity: Annotated[Activity | None, typer.Option(help="Defaults to the room type's activity.")] = None,
    shuffle: Annotated[
        bool, typer.Option(help="Split at random, as the paper does, not by time. This inflates the scores.")
    ] = False,
    as_json: JsonOption = False,
    timezone: TimezoneOption = None,
    date_order: DateOrderOption = None,
    column: ColumnOption = None,
    match: MatchOption = None,
) -> None:
    """Train a small network that predicts a room's Wells-Riley R-Event from its readings."""
    try:
        from ..training.r_event import train_regression
    except ModuleNotFoundError as error:
        raise UnstuffyError(MISSING_EXTRA(module=error.name)) from error

    with write_atomically(out, [file]) as temporary_path:
        recording = load_recording(file, timezone, date_order, column, match)
        room = Room(recording.build_room_config(room_type, volume))
        room.risk_tracker.set_presets(Presets(activity))
        input_names, inputs, targets = _build_dataset(replay_recording(room, recording), room.spec.volume_m3)
        result = train_regression(
            input_names,
            inputs,
            targets,
            shuffle=shuffle,
            progress_wrapper=lambda neuron_counts: track_progress(neuron_counts, "Training"),
        )
        temporary_path.write_bytes(result.onnx_model)
    if not result.network_metrics["test"].nash_sutcliffe > 0:
        typer.echo("On the test part the network is no better than a constant. Do not rely on it.", err=True)
    if as_json:
        typer.echo(json.dumps(_serialize_result(result, input_names, len(inputs)), indent=2))
    else:
        typer.echo(f"{len(inputs)} occupied steps; inputs: {', '.join(input_names)}")
        typer.echo("\n".join(_format_metrics_table(result)))
        typer.echo(f"Wrote {out}, with {result.neuron_count} hidden neurons.")


def _build_dataset(states: Iterable[RoomState], volume_m3: float) -> tuple[list[str], FloatArray, FloatArray]:
    """Return the names of the usable inputs, their matrix (rows × inputs) and each row's R-Event."""
    rows = []
    for state in states:
        if state.risk and state.risk.r_event > 0:
            inputs = build_model_inputs(state.frame, volume_m3, state.risk.people, OfficeConditions())
            rows.append([*(inputs.get(name, np.nan) for name in _CANDIDATE_INPUTS), state.risk.r_event])
    table = np.array(rows).reshape(-1, len(_CANDIDATE_INPUTS) + 1)
    has_coverage = np.isfinite(table).sum(0) >= _MIN_INPUT_COVERAGE * len(table)
    table = table[np.isfinite(table[:, has_coverage]).all(1)]
    table = table[:: len(table) // _MAX_ROW_COUNT + 1]
    if len(table) < _MIN_ROW_COUNT or not np.ptp(table[:, -1]):
        raise UnstuffyError(TOO_FEW_ROWS(minimum=_MIN_ROW_COUNT, rows=len(table)))
    input_indices = np.flatnonzero((has_coverage & (np.ptp(table, axis=0) > 0))[:-1])
    if not len(input_indices):
        raise UnstuffyError(CONSTANT_INPUTS())
    return [_CANDIDATE_INPUTS[index] for index in input_indices], table[:, input_indices], table[:, -1]


def _serialize_result(result: TrainingResult, input_names: list[str], row_count: int) -> dict[str, Any]:
    return {
        "rows": row_count,
        "inputs": input_names,
        "neurons": result.neuron_count,
        "validation_rmse": result.validation_rmse,
        "network": {split: _serialize_metrics(metrics) for split, metrics in result.network_metrics.items()},
        "curve_fit": {split: _serialize_metrics(metrics) for split, metrics in result.linear_metrics.items()},
    }


def _serialize_metrics(metrics: RegressionMetrics) -> dict[str, float]:
    return {
        "r": metrics.correlation,
        "mae": metrics.mae,
        "mape": metrics.mape,
        "rmse": metrics.rmse,
        "ns": metrics.nash_sutcliffe,
        "a20": metrics.a20,
    }


def _format_metrics_table(result: TrainingResult) -> Iterator[str]:
    yield f"{'':22}" + "".join(f"{header:>8}" for header in ("R", "MAE", "MAPE %", "RMSE", "NS", "a20"))
    for model, split_metrics in (("Network", result.network_metrics), ("Curve fit", result.linear_metrics)):
        for split, metrics in split_metrics.items():
            cells = "".join(f" {value:7.3f}" for value in _serialize_metrics(metrics).values())
            yield f"{model + ', ' + split:22}{cells}"
