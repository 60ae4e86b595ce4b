"""Decoding of a CSV file within size limits, and detection of its header row and separator."""

import csv
import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from ..core.errors import UnstuffyError
from ..i18n.messages import MessageKey
from .options import SizeLimit

_MAX_LINE_LENGTH = 20_000
_MAX_HEADER_LINE = 50
_SAMPLE_ROW_COUNT = 20
_SEPARATORS = ",;\t|"

FILE_TOO_LARGE = MessageKey("io.file_too_large")
LINE_TOO_LONG = MessageKey("io.line_too_long")
FILE_CORRUPT = MessageKey("io.file_corrupt")
FILE_EMPTY = MessageKey("io.file_empty")
HEADER_NOT_FOUND = MessageKey("io.header_not_found")
INVALID_ENCODING = MessageKey("io.invalid_encoding")
TOO_MANY_CELLS = MessageKey("io.too_many_cells")

# A line number, and at least one cell for each header.
type Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    """The headers of a file, and an iterator over the non-blank rows below them."""

    headers: list[str]
    # The stripped cells of the first rows, for detecting the content of columns.
    sample_rows: list[list[str]]
    separator: str
    rows: Iterator[Row]

    def get_unit_cell(self, column_index: int) -> str:
        """Return the cell directly below a header, where some loggers write the unit."""
        return self.sample_rows[0][column_index].strip("[]()") if self.sample_rows else ""


def open_text_file(path: Path, limit: SizeLimit) -> TextIO:
    """Open a plain or gzip-compressed file as UTF-8, with or without a byte order mark."""
    is_compressed = path.suffix.lower() == ".gz"
    if not is_compressed and path.stat().st_size > limit.max_characters:
        raise _create_size_error(limit)
    return gzip.open(path, "rt", encoding="utf-8-sig") if is_compressed else path.open(encoding="utf-8-sig")


def read_table(file: TextIO, limit: SizeLimit, score_headers: Callable[[list[str]], int]) -> Table:
    """Start reading at the line and with the separator that maximize `score_headers`, which must exceed 0."""
    lines = _read_lines(file, limit)
    first_lines = list(islice(lines, _MAX_HEADER_LINE))
    if not (first_text := "".join(first_lines).strip()):
        raise UnstuffyError(FILE_EMPTY())
    candidates = [
        (index, separator, [cell.strip() for cell in next(_split_lines([line], separator, strict=False), [])])
        for index, line in enumerate(first_lines)
        for separator in _SEPARATORS
    ]
    header_index, separator, headers = max(candidates, key=lambda candidate: score_headers(candidate[2]))
    if not score_headers(headers) or "\0" in first_lines[header_index]:
        # NUL bytes are valid UTF-8, but indicate UTF-16 or a binary format.
        if "\0" in first_text:
            raise UnstuffyError(INVALID_ENCODING())
        raise UnstuffyError(HEADER_NOT_FOUND(start=first_text.splitlines()[0][:60]))
    # Drop a last line that is truncated within its first cell, as it could parse as a different date.
    body = (
        line
        for line in chain(first_lines[header_index + 1 :], lines)
        if line[-1] in '\n"' or separator in line
    )
    rows = _parse_rows(body, separator, len(headers), header_index + 1)
    first_rows = list(islice(rows, _SAMPLE_ROW_COUNT))
    sample_rows = [[cell.strip() for cell in cells] for _, cells in first_rows]
    return Table(headers, sample_rows, separator, chain(first_rows, rows))


def _split_lines(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _parse_rows(lines: Iterator[str], separator: str, column_count: int, line_number: int) -> Iterator[Row]:
    """Yield the rows that are neither blank nor comments. `line_number` is that of the header row."""
    try:
        # Without `strict`, an unbalanced quote would turn the rest of the file into one cell.
        for cells in _split_lines(lines, separator, strict=True):
            line_number += 1
            if not any(cells) or cells[0].startswith("#"):
                continue
            if len(cells) != column_count:
                if "".join(cells[column_count:]).strip():
                    raise UnstuffyError(
                        TOO_MANY_CELLS(
                            line=line_number, cells=len(cells), headers=column_count, separator=separator
                        )
                    )
                cells += [""] * (column_count - len(cells))
            yield line_number, cells
    except csv.Error as error:
        raise UnstuffyError(FILE_CORRUPT(line=line_number + 1, cause=str(error))) from error


def _read_lines(file: TextIO, limit: SizeLimit) -> Iterator[str]:
    line_count = character_count = 0
    try:
        while line := file.readline(_MAX_LINE_LENGTH + 1):
            line_count += 1
            character_count += len(line)
            if len(line) > _MAX_LINE_LENGTH:
                raise UnstuffyError(LINE_TOO_LONG(line=line_count, limit=_MAX_LINE_LENGTH))
            if line_count > limit.max_lines or character_count > limit.max_characters:
                raise _create_size_error(limit)
            yield line
    except UnicodeDecodeError as error:
        raise UnstuffyError(INVALID_ENCODING()) from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UnstuffyError(FILE_CORRUPT(line=line_count + 1, cause=str(error))) from error


def _create_size_error(limit: SizeLimit) -> UnstuffyError:
    return UnstuffyError(FILE_TOO_LARGE(megabytes=limit.max_characters // 10**6, lines=limit.max_lines))
