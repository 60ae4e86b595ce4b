"""Migrations of room archives. They work on plain data, so that changes to the engine cannot affect them."""

from collections.abc import Iterable
from typing import Any

from ..core.types import SerializedState


def migrate_room_archive(version: int, data: SerializedState) -> SerializedState:
    """Convert the data of a room archive from format `version` to the current one."""
    if version > 1:
        return data
    stages = data["room"]
    rate_limiter = stages["advice"].pop("prompter")
    return {
        "room": {
            "history": migrate_history(stages["history"]),
            "faults": migrate_faults(stages["faults"]),
            "virtual_sensors": migrate_virtual(stages["virtual"]),
            "anomalies": migrate_anomalies(stages["anomalies"]),
            "estimation": migrate_breathing(stages["breathing"]),
            "forecast": migrate_forecast(stages["forecast"]),
            "risk": migrate_risk(stages["risk"]),
            "planning": migrate_advice(stages["advice"]),
            "aggregates": migrate_ledger(stages["ledger"]),
        },
        "persistent_data": data["memory"] | {"rate_limiter": rate_limiter},
    }


def migrate_history(data: SerializedState) -> SerializedState:
    """Convert the version 1 entry "history"."""
    return {"end": data["end"], "values": data["values"], "update_flags": data["fresh"]}


def migrate_faults(data: SerializedState) -> SerializedState:
    """Convert the version 1 entry "faults"."""
    return {
        "monitors": {quantity: _migrate_sensor_monitor(old) for quantity, old in data["watches"].items()},
        "suppressed_kinds": data["excused"],
        "active_kinds": {quantity: kind for quantity, (kind, _) in data["faults"].items()},
        "active_since": {quantity: since for quantity, (_, since) in data["faults"].items()},
    }


def _migrate_sensor_monitor(data: SerializedState) -> SerializedState:
    habits, dropouts, airflow = data["habits"], data["dropouts"], data["airflow"]
    sample_keys = ("timestamp", "value", "absolute_humidity", "has_airflow_changed")
    return {
        "samples": [dict(zip(sample_keys, sample, strict=True)) for sample in data["samples"]],
        "reversal_histogram": data["zigzags"]["weights"],
        "offset": data["offset"] and _migrate_level_step(data["offset"]),
        "frame_count": habits["steps"],
        "reversal_count": habits["turns"],
        "frames_per_reading": habits["steps_a_reading"],
        "typical_change": habits["change"],
        "typical_reversal": habits["zigzag"],
        "last_fault_at": habits["upset"],
        "noisy_since": habits["noisy_since"],
        "invalid_frame_count": dropouts["count"],
        "has_dropout": dropouts["found"],
        "dropout_count": dropouts["bouts"],
        "valid_frame_count": dropouts["sound_steps"],
        "constant_frame_count": data["flatline"]["steps"],
        "longest_constant_runs": data["flatline"]["longest"],
        "last_window": airflow["window"],
        "last_fan": airflow["fan"],
        "has_airflow_changed": airflow["changed"],
        "co2": _migrate_co2_monitor(data) if "floor" in data else None,
    }


def _migrate_level_step(data: SerializedState) -> SerializedState:
    return {
        "timestamp": data["time"],
        "duration_seconds": data["seconds"],
        "previous_value": data["before"],
        "size": data["size"],
        "sharpness": data["sharpness"],
        "isolation": data["isolation"],
        "next_change_fraction": data["sequel"],
        "absolute_humidity_change": data["vapour"],
        "has_airflow_changed": data["airflow_changed"],
    }


def _migrate_co2_monitor(data: SerializedState) -> SerializedState:
    floor, low, level, twinning = data["floor"], data["low"], data["level"], data["twinning"]
    return {
        "baseline": floor["level"],
        "block_minima": floor["lows"],
        "block_frame_count": floor["steps"],
        "drift_origin": floor["drifted_from"],
        "low_since": low["since"],
        "last_low_at": low["seen_at"],
        "low_deficit": low["deficit"],
        "may_be_recalibrated": low["lifted"],
        "last_reading_at": low["last_time"],
        "last_reading": low["last_ppm"],
        "offset_log_odds": level["odds"],
        "min_offset_log_odds": level["bar"],
        "last_off_baseline_at": level["off_floor_at"],
        "lowest_reading": level["lowest"],
        "voc_agreement": twinning["agreement"],
        "is_eco2": twinning["found"],
        "last_co2": twinning["co2"],
        "last_voc": twinning["voc"],
        "last_co2_change": twinning["co2_change"],
        "last_voc_change": twinning["voc_change"],
    }


def migrate_virtual(data: SerializedState) -> SerializedState:
    """Convert the version 1 entry "virtual"."""
    smoother, occupancy = data["smoother"], data["occupancy"]
    return {
        "last_timestamp": data["last"],
        "fit_tokens": data["lessons_left"],
        "voc_kind": data["voc_kind"],
        "smoother": {"weighted_sums": smoother["sums"], "recent_readings": smoother["recent"]},
        "lstm_state": data["general"]["state"],
        "occupancy_model": {
            "scenario_co2_ppm": occupancy["co2"],
            "steps_since_motion": occupancy["still_steps"],
        },
        "estimators": {
            name: _migrate_pollutant_estimator(entry) for name, entry in data["estimators"].items()
        },
    }


def _migrate_pollutant_estimator(data: SerializedState) -> SerializedState:
    return {
        "models": [_migrate_regression_model(model) for model in data["heads"]],
        "is_imported": data["borrowed"],
        "reading_count": data["counts"][0],
        "steps_since_reading": data["counts"][1],
        "bias": data["carry_over"]["drift"],
        "last_residual": data["carry_over"]["last_error"],
        "estimate": data["estimate"] and dict(zip(("value", "low", "high"), data["estimate"], strict=True)),
    }


def _migrate_regression_model(data: SerializedState) -> SerializedState:
    return {
        "available_inputs": data["offered"],
        "used_inputs": data["inputs"],
        "reading_count": data["frames_seen"],
        "feature_columns": data["expansion"]["columns"],
        "feature_means": data["expansion"]["centres"],
        "feature_scales": data["expansion"]["spreads"],
        "feature_relevance": data["expansion"]["relevance"],
        "readout_weights": data["readout"]["weights"],
        "exceedance_probabilities": data["readout"]["chances"],
        "score_quantiles": data["readout"]["scores"],
        "target_median": data["warp"]["median"],
        "target_linear_range": data["warp"]["knee"],
        "target_scale": data["warp"]["spread"],
        "target_minimum": data["warp"]["lowest"],
        "target_maximum": data["warp"]["highest"],
        "interval_log_levels": data["ranges"]["levels"],
        "interval_lower_margins": data["ranges"]["below"],
        "interval_upper_margins": data["ranges"]["above"],
        "validation_mae": data["trial"]["error"],
        "validation_median": data["trial"]["typical"],
        "validation_median_mae": data["trial"]["typical_error"],
        "validation_day_count": data["trial"]["days"],
    }


def migrate_anomalies(data: SerializedState) -> SerializedState:
    """Convert the version 1 entry "anomalies"."""
    event_keys = ("quantity", "kind", "value", "expected", "start", "end")
    return {
        "monitors": {quantity: _migrate_channel_monitor(old) for quantity, old in data["watches"].items()},
        "events": [dict(zip(event_keys, event, strict=True)) for event in data["events"]],
        "high_forecast_count": data["foreseen"],
        "last_airing_at": data["aired_at"],
    }


def _migrate_channel_monitor(data: SerializedState) -> SerializedState:
    low, high = data["normal"] or (None, None)
    falling, rising = (
        [{"timestamp": timestamp, "score": score} for timestamp, score in peaks] for peaks in data["peaks"]
    )
    return {
        "normal_low": low,
        "normal_high": high,
        "range_updated_at": data["renewed"],
        "falling_peaks": falling,
        "rising_peaks": rising,
    }


def migrate_breathing(data: SerializedState) -> SerializedState:
    """Convert the version 1 entry "breathing" to `EstimatorState`."""

    def name_values(keys: str, values: Iterable[Any]) -> SerializedState:
        return dict(zip(keys.split(), values, strict=True))

    evidence, extractor, climate, intervals = (
        data[key] for key in ("knowledge", "survey", "draught", "pace")
    )
    reference = intervals["anchor"]
    return {
        "baseline": name_values("ppm uncertainty_ppm noise_ppm", data["floor"]),
        "step_count": data["steps"],
        "change_count": data["balances"],
        "timestamp": data["timestamp"],
        "co2_at": data["co2_at"],
        "is_airing": data["airing"],
        "probabilities": data["tracker"]["chances"],
        "evidence": {
            "observations": [
                name_values("timestamp weights loss_rate log_std may_be_aired", values)
                for values in evidence["episodes"]
            ],
            "particle_ratios": evidence["particle_ratios"],
            "calibrations": {
                rate: name_values("value low high", values) for rate, values in evidence["adopted"].items()
            },
            "degradations": {
                equipment: name_values("healthy_rate detected_at", values)
                for equipment, values in evidence["weakened"].items()
            },
            "windows": evidence["windows"],
        },
        "extractor": {
            "due_at": extractor["due"],
            "processed_until": extractor["done"],
            "airings": extractor["airings"],
        },
        "occupancy": {
            "occupant_sum": data["occupancy"]["people"],
            "generation_sum": data["occupancy"]["source"],
        },
        "opening_likelihood": name_values("last_celsius last_vapour", climate["last"])
        | name_values("typical_celsius_change typical_vapour_change", climate["usual_change"]),
        "intervals": name_values("typical_seconds updated_at air_changes", intervals["rhythm"])
        | {"reference": reference and name_values("timestamp co2 air_change_sum frame_count", reference)},
    }


def migrate_forecast(data: SerializedState) -> SerializedState:
    """Convert the version 1 entry "forecast"."""
    ensemble, bookings = data["blend"], data["bookings"]
    sum_names = ("scored_count", "error_sum_ppm", "no_change_error_sum_ppm", "covered_count")
    return {
        "last_step": data["step"],
        "last_refresh_step": data["refreshed_at"],
        "generation_profile_per_hour": data["usual"],
        "untrusted_co2": data["untrusted"],
        "is_co2_estimated": data["estimated"],
        "lstm_state": data["lstm"],
        "ensemble": {
            "pending_forecasts": ensemble["waiting"],
            "pending_steps": ensemble["made_at"],
            "moments": ensemble["moments"],
            "weights": ensemble["weights"],
            "log_interval_scales": ensemble["log_widening"],
            **dict(zip(sum_names, ensemble["sums"].tolist(), strict=True)),
        },
        "booking_model": {
            "idle_generation_m3h": bookings["idle_m3h"],
            "relative_booked_generation": bookings["share_of_typical"],
        },
    }


def migrate_risk(data: SerializedState) -> SerializedState:
    """Convert the version 1 entry "risk", a positional list, to the fields of `RiskTrackerState`."""
    keys = ("last_step_time", "last_occupied_time", "quanta_ratio", "accumulated_dose", "accumulated_r_event")
    return dict(zip(keys, data["occupancy"], strict=True))


# Renamed keys of each component. The others keep their names.
_OBSERVER_KEYS = {
    "source_ppm_h": "generation_ppm_h",
    "falling": "is_co2_falling",
    "outdoor_celsius": "mean_outdoor_celsius",
    "pm25": "last_pm25",
    "co2": "last_co2",
    "co2_at": "last_co2_at",
    "left": "retained_fraction",
    "added": "unit_response",
    "surprise": "mean_error_ppm",
}
_SMOKE_KEYS = {"held": "held_pm25", "suspected": "suspected_pm25"}
_DEBOUNCER_KEYS = {
    "switches": "discrete_key",
    "cut_short_at": "interrupted_at",
    "cut_short_by": "interrupted_by",
    "cut_short_humidity": "interrupted_humidity",
}
_OPENING_KEYS = {
    "since": "opened_at",
    "co2": "initial_co2",
    "pm25": "initial_pm25",
    "vapour": "initial_vapour",
    "until": "expires_at",
    "inferred": "is_inferred",
    "needed": "was_needed",
    "against_dust": "is_for_particles",
    "untimed_opening": "untimed_position",
    "lowest_co2": "min_co2",
    "doubted": "is_contradicted",
    "brief": "is_short",
    "unseen_since": "unavailable_since",
}


def migrate_advice(data: SerializedState) -> SerializedState:
    """Convert the version 1 entry "advice" to `AdvisorState`."""

    def rename_keys(component: SerializedState, names: dict[str, str]) -> SerializedState:
        return {names.get(key, key): value for key, value in component.items()}

    method, positions, minutes = data["plan"]
    plan = dict(zip(("window", "door", "fan", "purifier"), positions, strict=True))
    return {
        "observer": rename_keys(data["trends"], _OBSERVER_KEYS),
        "extrapolator": data["reckoning"],
        "smoke": rename_keys(data["smoke"], _SMOKE_KEYS),
        "debouncer": rename_keys(data["steadiness"], _DEBOUNCER_KEYS),
        "opening": data["airing"] and rename_keys(data["airing"], _OPENING_KEYS),
        "action": data["action"],
        "issue": data["need"],
        "plan": plan | {"method": method, "minutes": minutes},
        "issues": data["needs"],
        "hazards": data["hazards"],
    }


_LEDGER_RENAMED_KEYS = {
    "electricity_price": "electricity_price_hours",
    "air_hours": "rate_known_hours",
    "counted_hours": "occupancy_known_hours",
    "heat_kwh_m3": "heat_loss_kwh_per_m3",
    "heat_cost_m3": "heat_cost_per_m3",
}


def migrate_ledger(data: SerializedState) -> SerializedState:
    """Convert the version 1 entry "ledger", whose faults have keys such as "fault:co2:stuck"."""
    daily_totals: SerializedState = {}
    for day, values in data.items():
        daily_totals[day] = {"has_heat_loss": "heat_kwh_m3" in values, "fault_hours": {}}
        for key, value in values.items():
            if key.startswith("fault:"):
                _, quantity, kind = key.split(":")
                daily_totals[day]["fault_hours"].setdefault(quantity, {})[kind] = value
            else:
                daily_totals[day][_LEDGER_RENAMED_KEYS.get(key, key)] = value
    return {"daily_totals": daily_totals}
