"""`unstuffy train virtual`: trains a room's virtual sensors on its recordings."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import typer

from unstuffy.core.errors import UnstuffyError
from unstuffy.core.quantities import Quantity
from unstuffy.i18n.messages import MessageKey
from unstuffy.io.atomic_write import write_atomically
from unstuffy.timeseries.frame import STEP_MINUTES, STEPS_PER_DAY
from unstuffy.timeseries.recording import Recording
from unstuffy.virtual_sensors.metadata import ModelMetadata, serialize_metadata

from ..options import ColumnOption, DateOrderOption, JsonOption, MatchOption, TimezoneOption
from ..recordings import load_recording, track_progress

if TYPE_CHECKING:
    from ..training.virtual import Evaluation
    from ..training.virtual_dataset import Dataset, DatasetSplit

# The time of year is an input only from this length on, at which the training set covers a whole year.
MIN_SEASONAL_DAYS = 650
MAX_YEARS = 10

MISSING_EXTRA = MessageKey("training.no_extra")
RECORDINGS_TOO_LONG = MessageKey("training.recordings_too_long")
MIXED_VOC_KINDS = MessageKey("training.mixed_voc_kinds")
TRANSFER_INPUTS_MISSING = MessageKey("training.transfer_inputs_missing")
NO_TRANSFER_SAMPLES = MessageKey("training.no_transfer_samples")


def train_virtual(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="CSV files of one room. They may overlap.")
    ],
    out: Annotated[Path, typer.Option(metavar="MODEL.onnx", help="Where to write the model.")] = Path(
        "virtual.onnx"
    ),
    without: Annotated[
        list[Quantity] | None,
        typer.Option(
            metavar="READING", help="Leave out a reading, such as the meter's own humidity. May be repeated."
        ),
    ] = None,
    transfer: Annotated[Path | None, typer.Option(metavar="FILE", help="Also test on a second room.")] = None,
    trials: Annotated[
        int, typer.Option(min=1, max=500, help="How many sets of hyperparameters to try.")
    ] = 12,
    epochs: Annotated[int, typer.Option(min=1, max=1000, help="The most epochs of each trial.")] = 30,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Of all random choices.")] = 0,
    as_json: JsonOption = False,
    timezone: TimezoneOption = None,
    date_order: DateOrderOption = None,
    column: ColumnOption = None,
    match: MatchOption = None,
) -> None:
    """Train an LSTM that estimates CO₂, PM2.5 and VOC from a room's other sensors."""
    try:
        from ..training.lstm import export_onnx
        from ..training.virtual import evaluate_model, search_hyperparameters
        from ..training.virtual_dataset import clean_recordings, split_table
    except ModuleNotFoundError as error:
        raise UnstuffyError(MISSING_EXTRA(module=error.name)) from error

    paths = [*files, *filter(None, [transfer])]
    with write_atomically(out, paths) as temporary_path:
        all_recordings = [load_recording(path, timezone, date_order, column, match) for path in paths]
        voc_kinds = {recording.voc_kind for recording in all_recordings if Quantity.VOC in recording.columns}
        if len(voc_kinds) > 1 and Quantity.VOC not in (without or ()):
            raise UnstuffyError(MIXED_VOC_KINDS(kinds=", ".join(sorted(voc_kinds))))
        recordings = all_recordings[: len(files)]
        day_count = float(np.ptp([recording.timestamps[[0, -1]] for recording in recordings])) / 86400
        if day_count > MAX_YEARS * 366:
            raise UnstuffyError(RECORDINGS_TOO_LONG(years=MAX_YEARS))
        is_seasonal = day_count >= MIN_SEASONAL_DAYS
        split = split_table(clean_recordings(recordings, is_seasonal), without or ())
        transfer_set = _build_transfer_set(all_recordings[-1], split, is_seasonal) if transfer else None

        model = search_hyperparameters(split, track_progress(range(trials), "Training", trials), epochs, seed)
        test_results = evaluate_model(model, split, split.dataset, split.test_rows)
        transfer_results = (
            evaluate_model(model, split, transfer_set, transfer_set.usable_rows) if transfer_set else []
        )
        parameters = model.hyperparameters
        metadata = ModelMetadata(
            split.input_scalers,
            tuple(result.build_metadata() for result in test_results),
            parameters.lookback_steps,
            min(voc_kinds, default=recordings[0].voc_kind),
            is_seasonal,
        )
        temporary_path.write_bytes(export_onnx(model.weights, serialize_metadata(metadata)))

    parts = {"training": split.training_rows, "validation": split.validation_rows, "test": split.test_rows}
    report = {
        "model": str(out),
        "inputs": [scaler.quantity for scaler in split.input_scalers],
        "days": {name: len(rows) / STEPS_PER_DAY for name, rows in parts.items()},
        "hyperparameters": {
            "learning_rate": parameters.learning_rate,
            "batch_size": parameters.batch_size,
            "lookback": parameters.lookback_steps,
            "units": parameters.hidden_size,
            "balance": parameters.balance_exponent,
        },
        "test": {result.scaler.quantity: _serialize_evaluation(result) for result in test_results},
        "transfer": {result.scaler.quantity: _serialize_evaluation(result) for result in transfer_results},
    }
    typer.echo(json.dumps(report, indent=2) if as_json else _format_report(report))


def _build_transfer_set(recording: Recording, split: DatasetSplit, is_seasonal: bool) -> Dataset:
    from ..training.virtual_dataset import Dataset, clean_recordings

    inputs = [scaler.quantity for scaler in split.input_scalers]
    if missing_inputs := [quantity for quantity in inputs if quantity not in recording.columns]:
        raise UnstuffyError(TRANSFER_INPUTS_MISSING(inputs=", ".join(missing_inputs)))
    pollutants = [scaler.quantity for scaler in split.output_scalers]
    dataset = Dataset.from_table(clean_recordings([recording], is_seasonal), split.input_scalers, pollutants)
    if not len(dataset.usable_rows):
        raise UnstuffyError(NO_TRANSFER_SAMPLES())
    return dataset


def _serialize_evaluation(evaluation: Evaluation) -> dict[str, float | str | None]:
    metrics, readings = evaluation.compute_metrics(), evaluation.readings
    mse, variance = float(np.mean((readings - evaluation.estimates) ** 2)), float(readings.var())
    return {
        "mae": metrics.mae,
        "rmse": mse**0.5,
        "r2": 1 - mse / variance if variance else None,
        "median_mae": metrics.median_mae,
        "days": metrics.day_count,
        "verdict": metrics.status,
    }


def _format_report(report: dict[str, Any]) -> str:
    parameters = report["hyperparameters"]
    minutes = parameters["lookback"] * STEP_MINUTES
    lines = [
        f"Inputs    {', '.join([*report['inputs'], 'the calendar'])}",
        f"Days      {', '.join(f'{days:.1f} for {name}' for name, days in report['days'].items())}",
        f"Network   2 layers of {parameters['units']} units, looking back {minutes} minutes",
        f"Wrote     {report['model']}",
    ]
    for key, title in (("test", "Test days"), ("transfer", "Second room")):
        if report[key]:
            lines += ["", f"{title:<12}{'MAE':>8}{'RMSE':>8}{'R²':>8}  Median's MAE"]
        for name, row in report[key].items():
            r2 = "–" if row["r2"] is None else f"{row['r2']:.2f}"
            status = row["verdict"].replace("_", " ")
            lines.append(
                f"{name:<12}{row['mae']:>8.1f}{row['rmse']:>8.1f}{r2:>8}{row['median_mae']:>14.1f}  {status}"
            )
    return "\n".join(lines)
