"""Splits lines into cells, and never lets a quotation mark swallow a row."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from pathlib import Path

from labkit.errors import LabkitError

LONGEST_LINE = 16 * 2**20
Row = list[str]
_END = "\x04"
_NUMBER = re.compile(r'\s*"?[+\u2212-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?\s*%?"?\s*')
_ADDRESS = re.compile(r"\s*[^\s@]+@\S+\s*")


class SplitError(LabkitError):
    """A row that this way of reading quotation marks does not split as the header is split."""


def is_number(cell: str) -> bool:
    return len(cell) < 100 and bool(_NUMBER.fullmatch(cell))


def _kind(cell: str) -> str:
    return "number" if is_number(cell) else "address" if len(cell) < 100 and _ADDRESS.fullmatch(cell) else ""


def _holds_rows(row: Row, separator: str) -> bool:
    """Whether a cell of several lines is really several rows: they have numbers and addresses in the same columns."""
    for at, cell in enumerate(row):
        lines = [line.split(separator) for line in cell.splitlines()] if separator in cell else []
        if len(lines) < 2:
            continue
        lines[0], lines[-1] = row[:at] + lines[0], lines[-1] + row[at + 1 :]
        after = len(row) - at - 1
        shapes = [tuple(map(_kind, one[:at] + one[len(one) - after :])) for one in lines if len(one) >= len(row)]
        telling = list(filter(any, shapes))
        if len({*telling}) < len(telling):
            return True
    return False


def unescaped(lines: Iterable[str]) -> Iterator[str]:
    """R and Spark put a backslash before a quotation mark, where CSV doubles it."""
    return (line.replace('\\"', '""') for line in lines)


def split_lines(lines: Iterable[str], separator: str, *, quoted: bool = True, spaces: bool = False) -> Iterator[Row]:
    csv.field_size_limit(LONGEST_LINE)
    return csv.reader(lines, delimiter=separator, skipinitialspace=not spaces, quotechar='"' if quoted else None)


def csv_rows(lines: Iterable[str], separator: str, path: Path, *, quoted: bool = True) -> Iterator[Row]:
    """An unclosed quotation mark would swallow the rows below it, so the file must reach a last line of ours."""
    reader, number, read = split_lines(chain(lines, [_END]), separator, quoted=quoted), 1, 0
    try:
        for row in takewhile([_END].__ne__, reader):
            if reader.line_num > (read := read + 1):  # type: ignore[attr-defined]
                read = reader.line_num  # type: ignore[attr-defined]
                if row[-1].endswith(_END):
                    raise csv.Error("a quotation mark is never closed")
                if _holds_rows(row, separator):
                    raise csv.Error("a quotation mark takes the rows below it into one cell")
            yield row
            number += 1
    except csv.Error as error:
        raise SplitError(f"{path}, row {number}: {error}. Look for a stray quotation mark.") from error
