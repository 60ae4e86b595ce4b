"""The report on a period, as tables for the command line and as an HTML document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..analysis.period import ExposureStatistics, PeriodStatistics, RoomStatistics
from ..core.quantities import Quantity
from ..core.quantity_names import QUANTITY_NAMES
from ..core.types import Estimate
from ..detection.faults.sensor_faults import FAULT_KIND_NAMES, FaultKind
from ..i18n.catalog import DEFAULT_LANGUAGE
from ..i18n.messages import Message, MessageKey
from ..i18n.numbers import format_number, format_significant
from .rendering import Text, TextTable, render_template

_UNKNOWN = "–"

# A room's cells by the name of their column's heading. An unknown value is None.
type _Cells = Mapping[str, Message | None]


@dataclass(frozen=True)
class ReportSection:
    """A titled table, which may have no rows, with an optional footnote."""

    title: Message
    table: TextTable
    footnote: Message | None = None


def build_sections(statistics: PeriodStatistics) -> list[ReportSection]:
    """Build the sections on CO₂, PM2.5, ventilation, energy and faults, with one row for each room."""
    rooms = statistics.ranked_rooms
    return [
        _build_section(rooms, "title_co2", lambda room: _format_exposure(room.co2)),
        _build_section(rooms, "title_pm25", lambda room: _format_exposure(room.pm25), "footnote_pm25"),
        _build_section(rooms, "title_ventilation", _format_ventilation, "footnote_ventilation"),
        _build_section(rooms, "title_energy", _format_energy, "footnote_energy"),
        _build_fault_section(rooms),
    ]


def render_period_report(statistics: PeriodStatistics, language: str = DEFAULT_LANGUAGE) -> str:
    """Render the HTML document. This blocks."""
    sections = build_sections(statistics)
    measured_rooms = [room for room in statistics.ranked_rooms if room.co2]
    if measured_rooms:
        sections.insert(1, _build_daily_section(statistics))
    return render_template(
        "period",
        language,
        period=statistics.period,
        sections=sections,
        measured_rooms=measured_rooms,
        faulty_room_count=sum(bool(room.faults or room.degraded_equipment) for room in statistics.rooms),
    )


def _create_message(name: str, /, **parameters: object) -> Message:
    return MessageKey(f"period_report.{name}")(**parameters)


def _build_section(
    rooms: list[RoomStatistics],
    title: str,
    format_cells: Callable[[RoomStatistics], _Cells],
    footnote: str | None = None,
) -> ReportSection:
    """Build a section without the columns that are unknown for every room."""
    room_cells = [format_cells(room) for room in rooms]
    all_columns = dict.fromkeys(column for cells in room_cells for column in cells)
    columns = [column for column in all_columns if any(cells.get(column) for cells in room_cells)]
    if not columns:
        return ReportSection(_create_message(title), TextTable([], []), _create_message("footnote_no_data"))
    rows: list[list[Text]] = [
        [room.name, *(cells.get(column) or _UNKNOWN for column in columns)]
        for room, cells in zip(rooms, room_cells, strict=True)
    ]
    table = TextTable([_create_message(column) for column in ("column_room", *columns)], rows)
    return ReportSection(_create_message(title), table, _create_message(footnote) if footnote else None)


def _build_daily_section(statistics: PeriodStatistics) -> ReportSection:
    days = [_create_message("column_day", day=day) for day in statistics.period.days]
    rows: list[list[Text]] = [
        [room.name, *(_format_value(hours) or _UNKNOWN for hours in room.co2.daily_hours_above_limit)]
        for room in statistics.ranked_rooms
        if room.co2
    ]
    return ReportSection(
        _create_message("title_daily"), TextTable([_create_message("column_room"), *days], rows)
    )


def _build_fault_section(rooms: list[RoomStatistics]) -> ReportSection:
    rows: list[list[Text]] = []
    for room in rooms:
        for fault in room.faults:
            sensor, kind = (
                QUANTITY_NAMES[Quantity(fault.quantity)](),
                FAULT_KIND_NAMES[FaultKind(fault.kind)](),
            )
            rows.append([room.name, sensor, kind, format_number(fault.hours, ".1f")])
        for equipment in room.degraded_equipment:
            rows.append([room.name, _create_message(equipment), _create_message("fault_degraded"), _UNKNOWN])
    header = [
        _create_message(name) for name in ("column_room", "column_device", "column_fault", "column_hours")
    ]
    footnote = None if rows else _create_message("footnote_no_faults")
    return ReportSection(_create_message("title_faults"), TextTable(header, rows), footnote)


def _format_exposure(exposure: ExposureStatistics | None) -> _Cells:
    if exposure is None:
        return {}
    return {
        "column_hours_above_limit": _format_value(exposure.hours_above_limit),
        "column_measured_hours": _format_value(exposure.measured_hours, 0),
        "column_limit": _format_value(exposure.limit, 0),
        "column_mean": _format_value(exposure.mean, 0),
        "column_maximum": _format_value(exposure.maximum, 0),
    }


def _format_ventilation(room: RoomStatistics) -> _Cells:
    ventilation = room.ventilation
    return {
        "column_mean": _format_value(ventilation.mean_rate),
        "column_occupied_rate": _format_value(ventilation.occupied_rate),
        "column_occupied_hours": _format_value(ventilation.occupied_hours, 0),
        "column_closed_rate": _format_rate(ventilation.learned_rates.get("closed")),
        "column_window_rate": _format_rate(ventilation.learned_rates.get("window")),
        "column_fan_rate": _format_rate(ventilation.learned_rates.get("fan")),
    }


def _format_energy(room: RoomStatistics) -> _Cells:
    energy = room.energy
    return {
        # The volume is shown only where the heat loss depends on it.
        "column_volume": None if energy.heat_loss_kwh is None else format_significant(room.volume_m3, 4),
        "column_heat_loss": _format_value(energy.heat_loss_kwh),
        "fan": _format_value(energy.fan_kwh),
        "purifier": _format_value(energy.purifier_kwh),
        "column_power_meter": _format_value(energy.metered_kwh),
        "column_cost": _format_value(energy.cost, 2),
    }


def _format_value(value: float | None, decimal_count: int = 1) -> Message | None:
    return None if value is None else format_number(value, f".{decimal_count}f")


def _format_rate(rate: Estimate | None) -> Message | None:
    if rate is None:
        return None
    value, low, high = (format_significant(number, 2) for number in (rate.value, rate.low, rate.high))
    return _create_message("value_with_interval", value=value, low=low, high=high)
