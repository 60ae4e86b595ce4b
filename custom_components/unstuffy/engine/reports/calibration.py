"""The report of one or more ventilation tests of a room."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from ..analysis.calibration.config import FitParameter, Scenario
from ..analysis.calibration.derived import derive_contam_parameters
from ..analysis.calibration.error_surface import SensitivityProfile
from ..analysis.calibration.fit import (
    DERIVED_NAMES,
    DERIVED_UNITS,
    PARAMETER_NAMES,
    SCENARIO_TITLES,
    Calibration,
    DerivedQuantity,
    TracerFit,
    format_with_unit,
)
from ..core.quantities import QUANTITY_SPECS
from ..i18n.catalog import DEFAULT_LANGUAGE
from ..i18n.messages import Message, MessageKey
from ..i18n.numbers import format_significant
from ..physics.mass_balance import OUTDOOR_CO2_PPM, PPM_PER_FRACTION
from .charts import LineChart, Series
from .rendering import render_template

_AIR_FINDING = MessageKey("calibration_report.finding_air")
_PARTICLE_FINDING = MessageKey("calibration_report.finding_particles")
_CAPACITY = MessageKey("calibration_report.capacity")
_NO_CAPACITY = MessageKey("calibration_report.capacity_zero")
_TRACER_AXIS = MessageKey("calibration_report.tracer_axis")
_MINUTES = MessageKey("calibration_report.minutes")
_MEASURED = MessageKey("calibration_report.series_measured")
_MODEL = MessageKey("calibration_report.series_model")
_BEST_SAMPLE = MessageKey("calibration_report.series_best_sample")
_BEST_LEAF = MessageKey("calibration_report.series_best_leaf")

# A lower air change rate, in 1/h, has no meaningful half-life.
_MIN_REPORTED_RATE = 0.01


@dataclass(frozen=True)
class ReportEntry:
    """A test in a report, with its local start time if that is known."""

    calibration: Calibration
    start_time: datetime | None = None

    @property
    def title(self) -> Message:
        """The name of the scenario."""
        return SCENARIO_TITLES[self.calibration.config.scenario]

    @property
    def headline_quantity(self) -> DerivedQuantity:
        """The quantity that summarises the test."""
        quantities = self.calibration.quantities
        is_purified = self.calibration.config.scenario is Scenario.PURIFIER
        preferred = (DerivedQuantity.CADR, DerivedQuantity.PM25_LOSS) if is_purified else ()
        return next(quantity for quantity in (*preferred, *quantities) if quantity in quantities)

    def iter_findings(self) -> Iterator[Message]:
        """Yield what the rates mean for the occupants: half-lives, and the capacity at the CO₂ limit."""
        room_config, co2, pm25 = (
            self.calibration.config.room_config,
            self.calibration.co2,
            self.calibration.pm25,
        )
        if co2 and co2.rate.value > _MIN_REPORTED_RATE:
            flow_m3h = co2.rate.value * room_config.volume_m3
            max_excess = (room_config.co2_limit_ppm - OUTDOOR_CO2_PPM) / PPM_PER_FRACTION
            occupant_count = int(flow_m3h * max_excess / room_config.co2_per_person_m3h)
            yield _AIR_FINDING(
                test=self.title,
                flow=format_significant(flow_m3h),
                minutes=_calculate_half_life_minutes(co2),
                limit=room_config.co2_limit_ppm,
                capacity=_CAPACITY(count=occupant_count) if occupant_count else _NO_CAPACITY(),
            )
        if pm25:
            minutes = format_significant(_calculate_half_life_minutes(pm25), 2)
            yield _PARTICLE_FINDING(test=self.title, minutes=minutes)


def render_calibration_report(
    room_name: str,
    entries: Sequence[ReportEntry],
    language: str = DEFAULT_LANGUAGE,
    with_sensitivity: bool = False,
) -> str:
    """Render the HTML document. This blocks."""
    fits = [(entry, fit) for entry in entries for fit in entry.calibration.fits]
    return render_template(
        "calibration",
        language,
        room_name=room_name,
        entries=entries,
        fits=fits,
        contam_rows=[
            (entry, row) for entry in entries for row in derive_contam_parameters(entry.calibration)
        ],
        sensitivities=[
            (entry, fit.tracer, fit.error_surface.analyse_sensitivity())
            for entry, fit in fits
            if with_sensitivity and fit.error_surface
        ],
        quantity_names=DERIVED_NAMES,
        quantity_units=DERIVED_UNITS,
        parameter_names=PARAMETER_NAMES,
        format_with_unit=format_with_unit,
        build_fit_chart=_build_fit_chart,
        build_profile_chart=_build_profile_chart,
    )


def _calculate_half_life_minutes(fit: TracerFit) -> float:
    return 60 * math.log(2) / fit.rate.value


def _build_fit_chart(fit: TracerFit) -> LineChart:
    minutes = 60 * fit.samples.hours
    series = [
        Series(_MEASURED(), minutes, fit.samples.values, is_scatter=True),
        Series(_MODEL(), minutes, fit.predictions),
    ]
    y_label = _TRACER_AXIS(tracer=fit.tracer.name, unit=QUANTITY_SPECS[fit.tracer.quantity].unit)
    return LineChart(series, _MINUTES(), y_label)


def _build_profile_chart(parameter: FitParameter, profile: SensitivityProfile) -> LineChart:
    series = [
        Series(_BEST_SAMPLE(), profile.values, profile.sample_errors),
        Series(_BEST_LEAF(), profile.values, profile.leaf_errors),
    ]
    return LineChart(series, PARAMETER_NAMES[parameter], "CV-RMSE (%)")
