"""The JSON form of a running test, for the action `get_test` and the room card."""

from typing import Any

import numpy as np

from ..engine.analysis.calibration.config import CO2, PM25, Scenario
from ..engine.analysis.calibration.fit import SCENARIO_TITLES
from ..engine.analysis.calibration.guided import build_recording
from ..engine.analysis.serializers import serialize_quantities
from ..engine.core.quantities import QUANTITY_SPECS
from ..engine.fitting.samples import Samples
from .session import CalibrationSession

MAX_POINT_COUNT = 120


def serialize_scenario(session: CalibrationSession, scenario: Scenario, language: str) -> dict[str, Any]:
    """Serialize `scenario` with its title and its instructions."""
    return {
        "scenario": scenario.value,
        "title": SCENARIO_TITLES[scenario].translate(language),
        "instructions": session.get_instructions(scenario).translate(language),
    }


def serialize_running_test(session: CalibrationSession, language: str) -> dict[str, Any] | None:
    """Serialize the progress with the measured and the modelled curves, or return None without a test.

    A point is `[timestamp, value]`. A modelled curve covers only the fitted samples.
    """
    if (test := session.test) is None:
        return None
    data, calibration = test.sampler.export_test(), test.progress.calibration
    recording = build_recording(data.samples)
    fits = calibration.fits if calibration else []
    predictions = {fit.tracer: Samples(fit.samples.hours, fit.predictions) for fit in fits}
    return {
        **serialize_scenario(session, test.scenario, language),
        "started": data.started,
        "status": test.progress.status.value,
        "message": test.progress.message.translate(language),
        "figures": serialize_quantities(calibration) if calibration else {},
        "curves": {
            tracer.quantity.value: {
                "unit": QUANTITY_SPECS[tracer.quantity].unit,
                "measured": _serialize_curve(
                    Samples.from_recording(recording, tracer.quantity), data.started
                ),
                "modelled": _serialize_curve(predictions.get(tracer), data.started),
            }
            for tracer in (CO2, PM25)
            if tracer.quantity in recording.columns
        },
    }


def _serialize_curve(samples: Samples | None, start_timestamp: float) -> list[list[float]]:
    if not samples:
        return []
    points = samples.downsample(MAX_POINT_COUNT)
    return list(np.column_stack([start_timestamp + 3600 * points.hours, points.values]).round(1).tolist())
