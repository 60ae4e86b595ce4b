"""The entry point for reading a CSV file into a recording.

Two formats are read: a table with one column for each reading, and Home Assistant's history download with one
row for each state change. Functions in this package append non-fatal messages for the user to a list `notes`.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..core.errors import UnstuffyError
from ..i18n.messages import Message, MessageKey
from ..timeseries.recording import Recording
from .assembly import Series, assemble_recording
from .headers import ColumnSpec, split_header
from .layout import (
    DUPLICATE_QUANTITY,
    Layout,
    detect_layout,
    format_names,
    identify_columns,
    identify_entity,
    score_header_row,
    select_columns,
)
from .numbers import NumberColumn
from .options import ReadOptions
from .table import Row, Table, open_text_file, read_table
from .time_headers import TimeHeaders
from .times import TimeColumn

MAX_ENTITY_COUNT = 5000

NO_ROWS = MessageKey("io.no_rows")
NO_RECOGNIZED_COLUMN = MessageKey("io.no_recognized_column")
NO_MATCHING_COLUMN = MessageKey("io.no_matching_column")
COLUMN_NOT_FOUND = MessageKey("io.column_not_found")
TOO_MANY_ENTITIES = MessageKey("io.too_many_entities")
COLUMNS_IGNORED = MessageKey("io.columns_ignored")
ENTITY_SELECTED = MessageKey("io.entity_selected")
ROWS_SKIPPED = MessageKey("io.rows_skipped")


def read_recording(path: Path, options: ReadOptions | None = None) -> Recording:
    """Read a plain or gzip-compressed CSV file. Raises `UnstuffyError` if it is invalid or ambiguous."""
    options = options or ReadOptions()
    notes: list[Message] = []
    with open_text_file(path, options.limit) as file:
        table = read_table(file, options.limit, lambda cells: score_header_row(cells, options))
        layout = detect_layout(table.headers, options, table.sample_rows)
        time_column = TimeColumn(_parse_time_headers(table, layout, options), options)
        rows = _read_timed_rows(table, layout, time_column, notes)
        if layout.entity_index is None or layout.state_index is None:
            all_series = _read_columns(table, layout, rows, options, notes)
        else:
            states = (
                (line_number, cells[layout.entity_index], cells[layout.state_index])
                for line_number, cells in rows
            )
            all_series = _read_entities(states, table.headers, options, notes)
    return assemble_recording(time_column, all_series, table.separator, notes)


def _parse_time_headers(table: Table, layout: Layout, options: ReadOptions) -> TimeHeaders:
    """Parse the time columns' headers, with the unit that the user assigned or that a row of units states."""
    # A row of readings or totals contains numbers, and a row of units does not.
    has_unit_row = not any(cell[:1].isdigit() for row in table.sample_rows[:1] for cell in row)
    texts = []
    for index in reversed(layout.time_indices):
        header, unit = table.headers[index], table.get_unit_cell(index)
        if split_header(assignment := options.columns.get(header, ""))[1]:
            texts.append(assignment)
        elif has_unit_row and any(map(str.isalpha, unit)) and unit != header:
            texts.append(f"{header} ({unit})")
        else:
            texts.append(header)
    return TimeHeaders(texts)


def _read_timed_rows(
    table: Table, layout: Layout, time_column: TimeColumn, notes: list[Message]
) -> Iterator[Row]:
    """Add each row's time to `time_column` and yield the row. Skips totals, units and repeated headers."""
    skipped_lines = array("I")
    for line_number, cells in table.rows:
        time_text = " ".join([cells[index] for index in layout.time_indices])
        if any(map(str.isdigit, time_text)) and cells != table.headers:
            time_column.add_cell(time_text, line_number)
            yield line_number, cells
        elif "".join(cells).strip():
            skipped_lines.append(line_number)
    if not len(time_column):
        raise UnstuffyError(NO_ROWS())
    if skipped_lines:
        notes.append(ROWS_SKIPPED(count=len(skipped_lines), line=skipped_lines[0]))


def _read_columns(
    table: Table, layout: Layout, rows: Iterator[Row], options: ReadOptions, notes: list[Message]
) -> list[Series]:
    headers = table.headers
    names = [header for index, header in enumerate(headers) if header and index not in layout.time_indices]
    columns = {}
    for name, spec in _resolve_selection(
        identify_columns(names, options), names, headers, options, notes
    ).items():
        if headers.count(name) > 1:
            raise UnstuffyError(DUPLICATE_QUANTITY(names=format_names([name, name]), quantity=spec.quantity))
        index = headers.index(name)
        columns[index] = NumberColumn(name, spec.quantity, spec.unit)
        columns[index].accept_unit(table.get_unit_cell(index))
    for line_number, cells in rows:
        for index, column in columns.items():
            column.add_cell(cells[index], line_number)
    return [Series(column) for column in columns.values()]


def _read_entities(
    states: Iterator[tuple[int, str, str]], headers: list[str], options: ReadOptions, notes: list[Message]
) -> list[Series]:
    """Read a history download. `states` yields the line number, entity ID and state of each row."""
    specs: dict[str, ColumnSpec | None] = {}
    columns: dict[str, NumberColumn] = {}
    row_indices: dict[str, array[int]] = defaultdict(lambda: array("I"))
    for row_index, (line_number, entity_cell, state) in enumerate(states):
        if (entity_id := entity_cell.strip().lower()) not in specs:
            if len(specs) == MAX_ENTITY_COUNT:
                raise UnstuffyError(TOO_MANY_ENTITIES(limit=MAX_ENTITY_COUNT))
            specs[entity_id] = spec = identify_entity(entity_id, options)
            if spec:
                columns[entity_id] = NumberColumn(entity_id, spec.quantity, spec.unit)
        if entity_id in columns:
            columns[entity_id].add_cell(state, line_number)
            row_indices[entity_id].append(row_index)
    recognized = {entity_id: spec for entity_id, spec in specs.items() if spec}
    selected = _resolve_selection(recognized, list(specs), [*specs, *headers], options, notes)
    notes += [
        ENTITY_SELECTED(name=format_names([name]), quantity=spec.quantity) for name, spec in selected.items()
    ]
    return [Series(columns[name], row_indices[name], options.corrections.get(name)) for name in selected]


def _resolve_selection(
    specs: dict[str, ColumnSpec],
    data_names: list[str],
    assignable_names: list[str],
    options: ReadOptions,
    notes: list[Message],
) -> dict[str, ColumnSpec]:
    """Select among the recognized `specs`, and add a note on the other `data_names`.

    Raises `UnstuffyError` if nothing is selected, or `options.columns` has a key not in `assignable_names`.
    """
    for name in options.columns:
        if name not in assignable_names:
            raise UnstuffyError(COLUMN_NOT_FOUND(name=name, names=format_names(data_names)))
    if not (selected := select_columns(specs, options)):
        if options.match:
            raise UnstuffyError(NO_MATCHING_COLUMN(text=options.match, names=format_names(data_names)))
        raise UnstuffyError(NO_RECOGNIZED_COLUMN(names=format_names(data_names)))
    if ignored := [name for name in data_names if name not in selected]:
        notes.append(COLUMNS_IGNORED(names=format_names(ignored)))
    return selected
