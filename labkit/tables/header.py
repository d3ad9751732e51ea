"""Finds a table's header below any titles and comments, and the separator that splits it."""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path

from labkit.errors import LabkitError
from labkit.tables.delimited import Row, is_number, split_lines, unescaped
from labkit.tables.text import UTF_8

SEPARATORS = (",", ";", "\t", "|")
TOP_ROWS, _MOST_COMMENTS = 100, 5000
MOST_COLUMNS = 50_000
COMMENT = re.compile(r"#+(\s+|$)")
HeaderScore = Callable[[Row], int]
"""How many of the columns that a reader wants does this row name?"""
Rank = tuple[int, bool, int]


@dataclass(frozen=True)
class Header:
    cells: Row
    """All blank, where the table starts with its numbers."""
    index: int
    """How many rows stand above it."""
    separator: str = ","
    encoding: str = UTF_8
    row_names: bool = False
    """R starts each row with a name, for which the header has no cell."""


def empty_table(path: Path) -> LabkitError:
    return LabkitError(f"{path} is empty. It needs a header row, and rows below it.")


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_comment(row: Row, separator: str) -> bool:
    return bool(row) and row[0].startswith("#") and (row[0] != "#" or separator == " " or len(row) == 1)


def _uncommented(row: Row, separator: str) -> Row:
    if not _is_comment(row, separator):
        return row
    first = row[0].lstrip("# ")
    return [first, *row[1:]] if first else row[1:]


def _heads_an_index(row: Row) -> bool:
    """pandas leaves its index untitled, which must not make the first case look like a wider header."""
    return len(row) > 2 and not row[0] and all(cell and not is_number(cell) for cell in row[1:])


def best_header(rows: Sequence[Row], score: HeaderScore, separator: str = ",") -> tuple[Rank, Header]:
    """The row that names the most wanted columns; failing that, the first of the widest.

    NumPy writes its header as the last comment, and by default writes none.
    """
    plain = [_filled(row) > 0 and not _is_comment(row, separator) for row in rows]
    ranks = {at: (score(row), True, _filled(row) + _heads_an_index(row)) for at, row in enumerate(rows) if plain[at]}
    for at, row in enumerate(rows[:-1]):
        titles, below = _uncommented(row, separator), rows[at + 1]
        if _is_comment(row, separator) and plain[at + 1] and len(titles) >= _filled(below) > 1:
            ranks[at] = score(titles), False, _filled(titles)
    if not ranks:
        return (0, False, 0), Header([], 0, separator)
    best = max(sorted(ranks), key=lambda at: (*ranks[at][:2], 0 if ranks[at][0] > 1 else ranks[at][2]))
    rank, cells = ranks[best], _uncommented(rows[best], separator)
    numbered = [cell for cell in cells if cell] == list(map(str, range(rank[2])))  # As pandas heads a bare array.
    if not rank[0] and not numbered and all(is_number(cell) for cell in cells if cell):
        above = _uncommented(rows[best - 1], separator) if best - 1 in ranks and not plain[best - 1] else []
        cells, best = above if len(above) == rank[2] else [""] * rank[2], best - 1
    return rank, Header(cells, best, separator)


def _below(header: Header, rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows[header.index + 1 :] if _filled(row) and not _is_comment(row, header.separator)]


def _has_row_names(header: Header, rows: Sequence[Row], lines: Sequence[str]) -> bool:
    """A decimal comma or a column with no title also makes rows too long, so the names must look like R's."""
    below = _below(header, rows)
    names = [row[0] for row in below]
    quoted = all(line.startswith('"') for line in lines[header.index : header.index + 2])
    return (
        {len(row) for row in below} == {len(header.cells) + 1}
        and any(row[-1] for row in below)
        and len({*names}) == len(names)
        and (quoted or (header.separator in "\t " and not any(is_number(one) and "." in one for one in names)))
    )


def refuse_wide(path: Path, rows: Iterable[Row]) -> None:
    if any(len(row) > MOST_COLUMNS for row in rows):
        raise LabkitError(f"{path} has more than the limit of {MOST_COLUMNS:,} columns. Keep only those that you need.")


def text_header(text: str, score: HeaderScore, path: Path, *, from_programs: bool = False) -> Header:
    """From the start of a file. Tables `from_programs` may also be split by spaces, or have row names."""
    comments = sum(1 for _ in takewhile(lambda line: line[0] == "#", islice(io.StringIO(text), _MOST_COMMENTS)))
    top = list(islice(io.StringIO(text, newline=""), comments + TOP_ROWS))
    readings = {separator: list(split_lines(top, separator)) for separator in (*SEPARATORS, " ")}
    refuse_wide(path, (row for one in SEPARATORS for row in readings[one][: comments + 1]))
    alike = [one for one in SEPARATORS if one not in text][1:]  # Those that split nothing all read the same.
    rank, header = max((best_header(readings[one], score, one) for one in SEPARATORS if one not in alike), key=_by_rank)
    if not rank[2]:
        raise empty_table(path)
    if not from_programs:
        return header
    spaced_rank, spaced = best_header(readings[" "], score, " ")
    width = _filled(spaced.cells) or len(spaced.cells)
    fits = any(0 <= _filled(row) - width <= 1 for row in _below(spaced, readings[" "])[:3])
    if (
        fits
        and not {*"".join(spaced.cells)} & {*SEPARATORS}
        and _by_rank((spaced_rank, spaced)) > _by_rank((rank, header))
    ):
        header = spaced
    escaped = split_lines(unescaped(top), header.separator)
    return replace(header, row_names=_has_row_names(header, list(escaped), top))


def _by_rank(reading: tuple[Rank, Header]) -> tuple[int, int]:
    return reading[0][0], reading[0][2]
