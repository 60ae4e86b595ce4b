"""The JSON form of each analysis, shared by the actions and the command line. The keys are public."""

from typing import Any

from ..core.types import Estimate, FloatArray
from ..fitting.inference_tree import TreeNode
from ..i18n.catalog import DEFAULT_LANGUAGE
from .calibration.derived import derive_contam_parameters
from .calibration.error_surface import SensitivityAnalysis
from .calibration.fit import Calibration, TracerFit
from .cross_calibration import LinearCorrection
from .period import ExposureStatistics, PeriodStatistics, RoomStatistics
from .retrofit.comparison import RetrofitComparison, RetrofitOutcome

type JsonObject = dict[str, Any]


def serialize_estimate(estimate: Estimate) -> JsonObject:
    """Serialize a value and its interval, with five significant digits."""
    return {
        "value": _round_significant(estimate.value),
        "low": _round_significant(estimate.low),
        "high": _round_significant(estimate.high),
    }


def serialize_quantities(calibration: Calibration) -> JsonObject:
    """Serialize the quantities that a test determined."""
    return {key.value: serialize_estimate(estimate) for key, estimate in calibration.quantities.items()}


def serialize_calibration(
    calibration: Calibration, language: str = DEFAULT_LANGUAGE, with_sensitivity: bool = False
) -> JsonObject:
    """Serialize a test's result, with its notes in `language`."""
    segments = [
        {
            "start_minutes": _round_significant(60 * segment.start_hours),
            "end_minutes": _round_significant(60 * segment.end_hours),
            "air_changes_per_hour": segment.rate and serialize_estimate(segment.rate),
            "counted": segment.is_included,
        }
        for fit in calibration.fits
        for segment in fit.segments
    ]
    return {
        "scenario": calibration.config.scenario.value,
        "volume_m3": _round_significant(calibration.config.room_config.volume_m3),
        **serialize_quantities(calibration),
        **({"stretches": segments} if segments else {}),
        "notes": [note.translate(language) for note in calibration.notes],
        "fits": {
            fit.tracer.quantity.value: _serialize_fit(fit, with_sensitivity) for fit in calibration.fits
        },
        "contam": [
            {"parameter": row.menu_path, "value": _round_significant(row.value), "unit": row.unit}
            for row in derive_contam_parameters(calibration)
        ],
    }


def serialize_correction(correction: LinearCorrection) -> JsonObject:
    """Serialize the cross-calibration of one sensor, with four decimals."""
    values = {
        "slope": correction.slope,
        "intercept": correction.intercept,
        "r_squared": correction.r_squared,
        "rmse_before": correction.rmse_before,
        "rmse_after": correction.rmse_after,
        "low": correction.reference_min,
        "high": correction.reference_max,
        "pairs": correction.pair_count,
    }
    return {key: round(value, 4) for key, value in values.items()}


def serialize_retrofits(comparison: RetrofitComparison, language: str = DEFAULT_LANGUAGE) -> JsonObject:
    """Serialize a comparison of retrofits, with its notes in `language`."""
    parameters = comparison.parameters
    return {
        "hours": _round_significant(comparison.recorded_hours),
        "occupied_hours": _round_significant(comparison.occupied_hours),
        "co2_limit": comparison.snapshot.room_config.co2_limit_ppm,
        "closed_air_changes_per_hour": serialize_estimate(comparison.snapshot.learned_rates.closed),
        "proposal": {
            "leakage": parameters.remaining_leakage,
            "heat_recovery": parameters.heat_recovery,
            "filter_efficiency": parameters.filter_efficiency,
            "ventilator_m3h": parameters.ventilator_m3h,
            "cadr_m3h": parameters.cadr_m3h,
        },
        "measures": {outcome.retrofit.value: _serialize_outcome(outcome) for outcome in comparison.outcomes},
        "notes": [note.translate(language) for note in comparison.notes],
    }


def serialize_period_statistics(statistics: PeriodStatistics) -> JsonObject:
    """Serialize the statistics of a period, with two decimals."""
    return {
        "first_day": statistics.period.days[0].isoformat(),
        "last_day": statistics.period.last_day.isoformat(),
        "rooms": [_round_recursively(_serialize_room(room)) for room in statistics.ranked_rooms],
    }


def _serialize_fit(fit: TracerFit, with_sensitivity: bool) -> JsonObject:
    metrics = fit.metrics
    metric_values = {
        "rmse": metrics.rmse,
        "cv_rmse_percent": metrics.cv_rmse_percent,
        "r": metrics.correlation,
        "slope": metrics.slope,
        "intercept": metrics.intercept,
        "intercept_share": metrics.relative_intercept,
        "nmse": metrics.nmse,
        "fb": metrics.mean_bias,
        "fs": metrics.variance_bias,
    }
    data = {
        "start_minutes": _round_significant(60 * fit.samples.hours[0]),
        "end_minutes": _round_significant(60 * fit.samples.hours[-1]),
        "plateau": serialize_estimate(fit.plateau),
        "on_bound": fit.is_at_bound,
        **{key: _round_significant(value) for key, value in metric_values.items()},
        "meets_d5157": metrics.meets_d5157,
    }
    if with_sensitivity and fit.error_surface:
        names = (fit.tracer.rate_parameter.value, fit.tracer.plateau_parameter.value)
        data["guidance"] = _serialize_sensitivity(fit.error_surface.analyse_sensitivity(), names)
    return data


def _serialize_sensitivity(analysis: SensitivityAnalysis, parameter_names: tuple[str, ...]) -> JsonObject:
    return {
        "best_leaves": [
            {
                **{
                    name: [_round_significant(low), _round_significant(high)]
                    for name, low, high in zip(
                        parameter_names, leaf.lower_bounds, leaf.upper_bounds, strict=True
                    )
                },
                "cv_rmse_percent": _round_significant(leaf.mean),
            }
            for leaf in analysis.best_leaves
        ],
        "profiles": {
            name: {
                "values": _serialize_array(profile.values),
                "in_cloud": _serialize_array(profile.sample_errors),
                "in_tree": _serialize_array(profile.leaf_errors),
            }
            for name, profile in zip(parameter_names, analysis.profiles, strict=True)
        },
        "tree": _serialize_node(analysis.tree, parameter_names),
    }


def _serialize_node(node: TreeNode, parameter_names: tuple[str, ...]) -> JsonObject:
    data = {"samples": node.row_count, "cv_rmse_percent": _round_significant(node.mean)}
    if (split := node.split) is None:
        return data
    return data | {
        "variable": parameter_names[split.variable_index],
        "threshold": _round_significant(split.threshold),
        "at_most": _serialize_node(split.left, parameter_names),
        "above": _serialize_node(split.right, parameter_names),
    }


def _serialize_outcome(outcome: RetrofitOutcome) -> JsonObject:
    values = {
        "pm25_mean": outcome.pm25_mean,
        "pm25_exposure": outcome.pm25_exposure,
        "heat_kwh": outcome.heat_loss_kwh,
        "cooling_kwh": outcome.heat_gain_kwh,
        "electricity_kwh": outcome.electricity_kwh,
    }
    return {
        "hours_above_limit": outcome.hours_above_limit and serialize_estimate(outcome.hours_above_limit),
        **{key: value and _round_significant(value) for key, value in values.items()},
    }


def _serialize_room(room: RoomStatistics) -> JsonObject:
    return {
        "name": room.name,
        "volume_m3": room.volume_m3,
        "co2": room.co2 and _serialize_exposure(room.co2),
        "pm25": room.pm25 and _serialize_exposure(room.pm25),
        "air_changes": {
            "mean": room.ventilation.mean_rate,
            "while_occupied": room.ventilation.occupied_rate,
            "occupied_hours": room.ventilation.occupied_hours,
            "learned": {
                name: {"value": rate.value, "low": rate.low, "high": rate.high}
                for name, rate in room.ventilation.learned_rates.items()
            },
        },
        "energy": {
            "heat_lost_kwh": room.energy.heat_loss_kwh,
            "fan_kwh": room.energy.fan_kwh,
            "purifier_kwh": room.energy.purifier_kwh,
            "metered_kwh": room.energy.metered_kwh,
            "cost": room.energy.cost,
        },
        "faults": [
            {"quantity": fault.quantity, "kind": fault.kind, "hours": fault.hours} for fault in room.faults
        ],
        "weakened": room.degraded_equipment,
    }


def _serialize_exposure(exposure: ExposureStatistics) -> JsonObject:
    return {
        "limit": exposure.limit,
        "measured_hours": exposure.measured_hours,
        "hours_above": exposure.hours_above_limit,
        "hours_above_by_day": exposure.daily_hours_above_limit,
        "mean": exposure.mean,
        "highest": exposure.maximum,
    }


def _serialize_array(values: FloatArray) -> list[float]:
    return [_round_significant(value) for value in values.tolist()]


def _round_significant(value: float) -> float:
    return float(f"{value:.5g}")


def _round_recursively(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _round_recursively(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_round_recursively(item) for item in value]
    return round(float(value), 2) if isinstance(value, float) else value
