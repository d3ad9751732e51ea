"""The rows of a workbook's sheet, or of a small CSV file, as text."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any

from labkit.errors import LabkitError
from labkit.tables.delimited import Row, csv_rows, split_lines
from labkit.tables.header import TOP_ROWS, Header, HeaderScore, best_header, empty_table, text_header
from labkit.tables.text import encoding_of, refuse_larger, unreadable_text

MOST_SHEET_BYTES, MOST_SHEET_CELLS = 400 * 2**20, 20_000_000
MOST_GRID_ROWS, MOST_GRID_CELLS = 100_000, 10_000_000
_HIDDEN = b' hidden="1"', b' hidden="true"'
_HIDDEN_ROW = re.compile(rb"<row [^>]*(?:%s|%s)" % _HIDDEN)
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def is_workbook(path: Path) -> bool:
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise LabkitError(f"{path} is in a format that labkit does not read. Save it as CSV or xlsx.")
    return path.suffix.lower() in (".xlsx", ".xlsm") or zipfile.is_zipfile(path)


def _cell_text(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() and abs(value) < 1e16 else str(value)


def _row_text(row: list[Any]) -> Row:
    return row if row.count("") == len(row) else list(map(_cell_text, row))


def _refuse_huge_sheets(archive: zipfile.ZipFile, path: Path) -> None:
    if sum(entry.file_size for entry in archive.infolist()) > MOST_SHEET_BYTES:
        raise LabkitError(f"{path} unpacks to more than the limit of {MOST_SHEET_BYTES // 2**20} MB. Save it as CSV.")
    for name in archive.namelist():
        with archive.open(name) as part:
            corner = _LAST_CELL.search(part.read(4096))
        # A sheet is held as a full rectangle, however little of it is filled.
        if corner and int(corner[2]) * reduce(lambda n, letter: 26 * n + letter - 64, corner[1], 0) > MOST_SHEET_CELLS:
            raise LabkitError(
                f"{path} has a sheet that reaches {(corner[1] + corner[2]).decode()}, past the limit of "
                f"{MOST_SHEET_CELLS:,} cells. Delete the unused rows and columns, or save it as CSV."
            )


def count_hidden_rows(path: Path) -> int:
    count = 0
    with zipfile.ZipFile(path) as archive:
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as part:
                while block := part.read(2**22):
                    count += len(_HIDDEN_ROW.findall(block)) if any(one in block for one in _HIDDEN) else 0
    return count


def sheet_rows(path: Path, score: HeaderScore) -> tuple[Header, Callable[[], Iterator[Row]]]:
    """The header of the sheet that has the best one, and a way to go through all its rows."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(path) as archive:
            _refuse_huge_sheets(archive, path)
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        everything = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names)
        sheets = [sheet for sheet in everything if sheet.height]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise LabkitError(
            f"{path} is damaged, encrypted or not a workbook. Unzip it, or save it as CSV or xlsx."
        ) from error
    if not sheets:
        raise empty_table(path)
    tops = [list(map(_row_text, islice(sheet.iter_rows(), TOP_ROWS))) for sheet in sheets]
    ranked = [best_header(top, score) for top in tops]
    named = [rank[0] for rank, _ in ranked]
    best = named.index(max(named))
    if named[best] and named.count(named[best]) > 1:
        alike = ", ".join(sheet.name for sheet, count in zip(sheets, named, strict=True) if count == named[best])
        raise LabkitError(
            f"{path} has such a table on several sheets ({alike}). Save the right one as a file of its own."
        )
    return ranked[best][1], lambda: map(_row_text, sheets[best].iter_rows())


def _with_leading_spaces(rows: list[Row], text: str, separator: str) -> list[Row]:
    """The reader skips them, to see the quotation mark in `a, "b"`. A copy that is written back must keep them."""
    for row, spaced in zip(rows, split_lines(io.StringIO(text, newline=""), separator, spaces=True), strict=False):
        if [cell.lstrip(" ") for cell in spaced] == [cell.lstrip(" ") for cell in row]:
            row[:] = spaced
    return rows


def _held(rows: Iterable[Row], width: int, path: Path) -> list[Row]:
    """Down to the last row that holds something. A spreadsheet may save a million empty ones below it."""
    held: list[Row] = []
    last, most = 0, min(MOST_GRID_ROWS, MOST_GRID_CELLS // max(1, width))
    for number, row in enumerate(rows, 1):
        last = number if "".join(row).strip() else last
        if last > most:
            raise LabkitError(
                f"{path} reaches row {last:,}, past the limit of {MOST_GRID_ROWS:,} rows or {MOST_GRID_CELLS:,} cells. "
                "Check that it is the right file, and delete any stray cell."
            )
        if number <= most:
            held.append(row)
    return held[:last]


def read_grid(
    path: Path, score: HeaderScore, most_bytes: int, *, encoding: str | None = None
) -> tuple[Header, list[Row]]:
    """A small table whole, from its first row."""
    refuse_larger(path, most_bytes)
    if is_workbook(path):
        header, sheet = sheet_rows(path, score)
        return header, _held(sheet(), len(header.cells), path)
    data = path.read_bytes()
    codec = encoding_of(data, path, encoding)
    try:
        text = data.decode(codec)
    except UnicodeError as error:
        raise unreadable_text(path, encoding) from error
    header = replace(text_header(text, score, path), encoding=codec)
    lines = io.StringIO(text.rstrip("\r\n") + "\n", newline="")
    rows = _held(csv_rows(lines, header.separator, path), len(header.cells), path)
    return header, _with_leading_spaces(rows, text, header.separator)
