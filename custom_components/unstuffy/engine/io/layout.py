"""Selection of the columns that hold the time, and of the columns or entities to read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from ..core.errors import UnstuffyError
from ..core.quantities import QUANTITY_SPECS, Quantity
from ..core.units import UnknownUnitError, get_conversion
from ..i18n.messages import MessageKey
from .headers import WEATHER_QUANTITIES, ColumnSpec, parse_entity_id, parse_header, split_header
from .keywords import get_name_keywords, normalize_name
from .options import IGNORED_COLUMN, TIME_COLUMN, ReadOptions
from .time_headers import get_time_units
from .times import is_datetime

_OUTDOOR_QUANTITIES = WEATHER_QUANTITIES | {
    quantity for quantity in Quantity if quantity.startswith("outdoor_")
}
_BUILDING_QUANTITIES = _OUTDOOR_QUANTITIES | {Quantity.PRESSURE, Quantity.WORKDAY}
_MAX_LISTED_NAMES = 20

UNKNOWN_QUANTITY = MessageKey("io.unknown_quantity")
INVALID_UNIT = MessageKey("io.invalid_unit")
DUPLICATE_QUANTITY = MessageKey("io.duplicate_quantity")

type SampleRows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    """The indices of the columns with a special role."""

    # One column, or those of the date and the time of day. Empty if there is none.
    time_indices: tuple[int, ...]
    # Only in Home Assistant's history download, which has one row for each state change.
    entity_index: int | None = None
    state_index: int | None = None


def detect_layout(headers: list[str], options: ReadOptions, sample_rows: SampleRows = ()) -> Layout:
    """Find the special columns from their `headers` and the first rows."""
    # The header of a column that the user has assigned is disregarded.
    names = [
        "" if header in options.columns else normalize_name(split_header(header)[0]) for header in headers
    ]
    time_indices = _find_time_columns(headers, names, sample_rows, options)
    if "entityid" in names and "state" in names:
        return Layout(time_indices, names.index("entityid"), names.index("state"))
    return Layout(time_indices)


def score_header_row(cells: list[str], options: ReadOptions) -> int:
    """Score `cells` as headers: 0 without a time column, 2 with a time and a readable column, else 1."""
    layout = detect_layout(cells, options)
    if not layout.time_indices or len(cells) < 2:
        return 0
    return 1 + (
        layout.entity_index is not None or any(parse_header(cell, allow_prefix=True) for cell in cells)
    )


def identify_columns(headers: list[str], options: ReadOptions) -> dict[str, ColumnSpec]:
    """Return the content of each column that the user has assigned or whose header is recognized."""
    unassigned = [header for header in headers if header not in options.columns]
    specs = {header: spec for header in unassigned if (spec := parse_header(header))}
    unprefixed_quantities = {spec.quantity for spec in specs.values()}
    # If the room's columns have no prefix, a prefixed one such as "radiator temperature" is not the room's.
    if options.match or unprefixed_quantities <= _BUILDING_QUANTITIES:
        specs |= {
            header: spec
            for header in unassigned
            if (spec := parse_header(header, allow_prefix=True))
            and spec.quantity not in unprefixed_quantities & _OUTDOOR_QUANTITIES
        }
    return {header: spec for header, spec in specs.items() if _matches_filter(header, spec, options)} | {
        header: spec
        for header in headers
        if header in options.columns and (spec := _parse_assignment(options.columns[header]))
    }


def identify_entity(entity_id: str, options: ReadOptions) -> ColumnSpec | None:
    """Return the content of an entity in a history download, or None to ignore the entity."""
    if (assignment := options.columns.get(entity_id) or options.known_entities.get(entity_id)) is not None:
        return _parse_assignment(assignment)
    spec = parse_entity_id(entity_id)
    return spec if spec and _matches_filter(entity_id, spec, options) else None


def select_columns(specs: Mapping[str, ColumnSpec], options: ReadOptions) -> dict[str, ColumnSpec]:
    """Select for each quantity all columns or entities that the user has assigned to it, or else one."""
    assigned_names = options.columns.keys() | options.known_entities.keys()
    # If the file contains the room's own indoor entities, all unassigned entities belong to other rooms.
    if any(
        name in options.known_entities and spec.quantity not in _OUTDOOR_QUANTITIES
        for name, spec in specs.items()
    ):
        specs = {name: spec for name, spec in specs.items() if name in assigned_names}
    selected: dict[str, ColumnSpec] = {}
    for quantity in dict.fromkeys(spec.quantity for spec in specs.values()):
        candidates = {name: spec for name, spec in specs.items() if spec.quantity is quantity}
        names = [name for name in candidates if name in assigned_names]
        for name in names or [_select_candidate(quantity, candidates)]:
            _validate_unit(name, specs[name])
            selected[name] = specs[name]
    return selected


def format_names(names: Iterable[str]) -> str:
    """Join `names` for a message, with control characters escaped and long names and lists truncated."""
    escaped = [repr(name[:60])[1:-1] for name in names]
    return ", ".join(escaped[:_MAX_LISTED_NAMES]) + (", …" if len(escaped) > _MAX_LISTED_NAMES else "")


def _select_candidate(quantity: Quantity, candidates: Mapping[str, ColumnSpec]) -> str:
    preferred = [name for name in candidates if name.lower() == quantity]
    # Columns that all differ in their unit, such as temp_C and temp_F, hold the same reading.
    units = {spec.unit for spec in candidates.values()}
    if not QUANTITY_SPECS[quantity].is_discrete and len(units) == len(candidates):
        preferred += filter(parse_header, candidates)
    if not preferred and len(candidates) > 1:
        raise UnstuffyError(DUPLICATE_QUANTITY(names=format_names(candidates), quantity=quantity))
    return next(iter(preferred or candidates))


def _matches_filter(name: str, spec: ColumnSpec, options: ReadOptions) -> bool:
    return spec.quantity in _OUTDOOR_QUANTITIES or normalize_name(options.match) in normalize_name(name)


def _parse_assignment(assignment: str) -> ColumnSpec | None:
    if assignment == IGNORED_COLUMN or _is_time_assignment(assignment):
        return None
    if spec := parse_header(assignment):
        return spec
    raise UnstuffyError(UNKNOWN_QUANTITY(text=assignment, quantities=", ".join(Quantity)))


def _is_time_assignment(assignment: str) -> bool:
    """Return whether `assignment` is "time", with or without a unit as in "time (min)"."""
    return split_header(assignment)[0] == TIME_COLUMN


def _validate_unit(name: str, spec: ColumnSpec) -> None:
    try:
        if spec.unit is not None:
            get_conversion(spec.quantity, spec.unit)
    except UnknownUnitError as error:
        raise UnstuffyError(INVALID_UNIT(name=name, cause=error.message)) from error


@cache
def _compile_time_name_patterns() -> dict[str, re.Pattern[str]]:
    """Return the patterns of the normalized names of time columns, by the kind of column."""
    timestamps, dates, clocks = ("|".join(get_name_keywords(name)) for name in ("timestamp", "date", "clock"))
    patterns = {
        "timestamp": rf"(utc|local)?({timestamps})(utc|local|ms|s)?",
        # Databases' fields for the time at which a row was stored, which can be long after the measurement.
        "stored": r"(utc|local)?(lastchanged|lastupdated|createdat)(utc|local|ms|s)?",
        "date": dates,
        "clock": rf"(utc|local)?({clocks})(utc|local)?",
        "elapsed": rf"(elapsed|elapsedtime|timeelapsed|time|t)((in)?({'|'.join(get_time_units())}))?"
        r"|seconds|minutes|hours|hourofday",
    }
    return {kind: re.compile(pattern) for kind, pattern in patterns.items()}


def _find_time_columns(
    headers: list[str], names: list[str], sample_rows: SampleRows, options: ReadOptions
) -> tuple[int, ...]:
    """Return the index of the time column, or those of a date and a time of day. `names` is normalized."""
    patterns = _compile_time_name_patterns()
    timestamps, stored, dates, clocks, elapsed = (
        [index for index, name in enumerate(names) if patterns[kind].fullmatch(name)]
        for kind in ("timestamp", "stored", "date", "clock", "elapsed")
    )
    assigned = tuple(
        index for index, header in enumerate(headers) if _is_time_assignment(options.columns.get(header, ""))
    )
    if assigned:
        candidates = [*((index,) for index in assigned), assigned, assigned[::-1]]
        candidates += [*((date, assigned[0]) for date in dates), *((assigned[0], clock) for clock in clocks)]
        return _find_datetime_columns(candidates, sample_rows) or assigned

    exact_matches = [index for index in clocks if headers[index].lower() == TIME_COLUMN]
    undated = sorted(
        {*clocks, *elapsed},
        key=lambda index: (index not in exact_matches, names[index] != TIME_COLUMN, index),
    )
    # "14.30" is a time of day only under a clock's header. Under "T" it can be a temperature.
    clocks = [index for index in undated if index in clocks or any(":" in row[index] for row in sample_rows)]
    candidates = [(index,) for index in exact_matches + timestamps + dates + clocks]
    candidates += [(date, clock) for date in dates + timestamps + exact_matches for clock in clocks]
    candidates += [(index,) for index in undated + ([] if exact_matches else stored)]
    if indices := _find_datetime_columns(candidates, sample_rows):
        return indices
    if options.allow_elapsed_time and undated and _starts_at_zero(undated[0], sample_rows):
        return (undated[0],)
    return tuple(timestamps[:1] or dates[:1] + undated[:1] or stored[:1])


def _find_datetime_columns(candidates: list[tuple[int, ...]], sample_rows: SampleRows) -> tuple[int, ...]:
    """Return the first of `candidates` whose joined cells hold both a date and a time of day."""
    for indices in candidates:
        if any(is_datetime(" ".join(row[index] for index in indices)) for row in sample_rows):
            return indices
    return ()


def _starts_at_zero(index: int, sample_rows: SampleRows) -> bool:
    first_number = next((row[index] for row in sample_rows if row[index][:1].isdigit()), "")
    return re.fullmatch(r"0([.,]0*)?", first_number) is not None
