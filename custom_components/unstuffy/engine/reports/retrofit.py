"""The comparison of retrofits, as a table for the command line and as an HTML document."""

from dataclasses import dataclass

from ..analysis.retrofit.comparison import Retrofit, RetrofitComparison
from ..core.types import Estimate
from ..i18n.catalog import DEFAULT_LANGUAGE
from ..i18n.messages import Message, MessageKey
from ..i18n.numbers import format_number, format_significant
from .rendering import TextTable, render_template

_RETROFIT_NAMES = {retrofit: MessageKey(f"retrofit.name_{retrofit}")() for retrofit in Retrofit}
_EXISTING_VENTILATOR_FILTER = MessageKey("retrofit.name_filter_on_existing")
_RETROFIT_COLUMN = MessageKey("retrofit.column_retrofit")
_HOURS_COLUMN = MessageKey("retrofit.column_hours_above_limit")
_PM25_COLUMN = MessageKey("retrofit.column_pm25_mean")
_HEAT_LOSS_COLUMN = MessageKey("retrofit.column_heat_loss")
_HEAT_GAIN_COLUMN = MessageKey("retrofit.column_heat_gain")
_ELECTRICITY_COLUMN = MessageKey("retrofit.column_electricity")
_UNKNOWN = MessageKey("retrofit.value_unknown")
_VALUE_WITH_INTERVAL = MessageKey("retrofit.value_with_interval")
_SUBTITLE = MessageKey("retrofit.subtitle")
_CLOSED_RATE_ASSUMPTION = MessageKey("retrofit.assumption_closed_rate")
_PARAMETER_ASSUMPTION = MessageKey("retrofit.assumption_parameters")
_OPERATION_ASSUMPTION = MessageKey("retrofit.assumption_operation")


@dataclass(frozen=True)
class _MetricColumn:
    """One metric for all retrofits. `values` has 0 where it is unknown."""

    heading: Message
    values: list[float]
    cells: list[Message]


def build_subtitle(comparison: RetrofitComparison) -> Message:
    """Describe the simulated period."""
    days = format_significant(comparison.recorded_hours / 24)
    return _SUBTITLE(days=days, occupied_hours=comparison.occupied_hours)


def build_outcome_table(comparison: RetrofitComparison) -> TextTable:
    """Build the table with one row for each retrofit."""
    columns, names = _build_columns(comparison), dict(_RETROFIT_NAMES)
    if comparison.snapshot.room_config.ventilator:
        names[Retrofit.FILTER] = _EXISTING_VENTILATOR_FILTER()
    rows = [
        [names[outcome.retrofit], *(column.cells[index] for column in columns)]
        for index, outcome in enumerate(comparison.outcomes)
    ]
    return TextTable([_RETROFIT_COLUMN(), *(column.heading for column in columns)], rows)


def list_assumptions(comparison: RetrofitComparison) -> list[Message]:
    """List the simulation's assumptions and notes, as sentences without a final full stop."""
    rate, parameters = comparison.snapshot.learned_rates.closed, comparison.parameters
    value, low, high = (format_significant(number, 2) for number in (rate.value, rate.low, rate.high))
    return [
        _CLOSED_RATE_ASSUMPTION(value=value, low=low, high=high),
        _PARAMETER_ASSUMPTION(
            leakage=parameters.remaining_leakage,
            ventilator_m3h=parameters.ventilator_m3h,
            heat_recovery=parameters.heat_recovery,
            filter_efficiency=parameters.filter_efficiency,
            cadr_m3h=parameters.cadr_m3h,
        ),
        _OPERATION_ASSUMPTION(),
        *comparison.notes,
    ]


def render_retrofit_report(
    room_name: str, comparison: RetrofitComparison, language: str = DEFAULT_LANGUAGE
) -> str:
    """Render the HTML document. This blocks."""
    return render_template(
        "retrofit",
        language,
        room_name=room_name,
        subtitle_text=build_subtitle(comparison),
        outcome_table=build_outcome_table(comparison),
        charted_columns=[column for column in _build_columns(comparison) if any(column.values)],
        assumptions=list_assumptions(comparison),
    )


def _build_columns(comparison: RetrofitComparison) -> list[_MetricColumn]:
    """Build a column for each metric that is known for the unchanged room, omitting a heat gain of zero."""
    outcomes, limit = comparison.outcomes, comparison.snapshot.room_config.co2_limit_ppm
    metrics: dict[MessageKey, list[Estimate | float | None]] = {
        _HOURS_COLUMN: [outcome.hours_above_limit for outcome in outcomes],
        _PM25_COLUMN: [outcome.pm25_mean for outcome in outcomes],
        _HEAT_LOSS_COLUMN: [outcome.heat_loss_kwh for outcome in outcomes],
        _HEAT_GAIN_COLUMN: [outcome.heat_gain_kwh for outcome in outcomes],
        _ELECTRICITY_COLUMN: [outcome.electricity_kwh for outcome in outcomes],
    }
    return [
        _MetricColumn(
            heading(limit=limit),
            [value.value if isinstance(value, Estimate) else value or 0 for value in values],
            [_format_cell(value) for value in values],
        )
        for heading, values in metrics.items()
        if values[0] is not None and (values[0] or heading is not _HEAT_GAIN_COLUMN)
    ]


def _format_cell(value: Estimate | float | None) -> Message:
    if not isinstance(value, Estimate):
        return _UNKNOWN() if value is None else format_number(value, ".1f")
    if value.high - value.low < 1:
        return format_number(value.value, ".1f")
    return _VALUE_WITH_INTERVAL(value=value.value, low=value.low, high=value.high)
