"""Cell addresses, and the step from a formula over names to one over addresses."""

import re
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from itertools import product, repeat
from typing import NamedTuple

from labkit.model.edition import stays_a_name
from labkit.model.formula import Reference, parse

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
SHEET_PATTERN = r"'(?:[^']|'')+'|[\w.]+"
AREA_PATTERN = r"\$?[A-Za-z]{1,3}\$?\d+(?::\$?[A-Za-z]{1,3}\$?\d+)?|\$?[A-Za-z]{1,3}:\$?[A-Za-z]{1,3}|\$?\d+:\$?\d+"
_QUALIFIED = re.compile(rf"({SHEET_PATTERN})!({AREA_PATTERN})")
_CORNER = re.compile(r"\$?([A-Za-z]*)\$?(\d*)")


@cache
def column_letters(column: int) -> str:
    before, last = divmod(column - 1, 26)
    return (column_letters(before) if before else "") + chr(65 + last)


@cache
def column_number(letters: str) -> int:
    return 26 * column_number(letters[:-1]) + ord(letters[-1].upper()) - 64 if letters else 0


def quote(sheet: str) -> str:
    return "'" + sheet.replace("'", "''") + "'"


def unquote(sheet: str) -> str:
    return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet


class Address(NamedTuple):
    sheet: str
    row: int
    column: int

    @property
    def a1(self) -> str:
        return f"{column_letters(self.column)}{self.row}"

    def __str__(self) -> str:
        return f"{self.sheet}!{self.a1}"


class Area(NamedTuple):
    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    @staticmethod
    @lru_cache(maxsize=16384)
    def on(sheet: str, text: str) -> "Area":
        """From text such as `$A$1:B2`, `C:C` or `3:4`."""
        (left, top), (right, bottom) = (_CORNER.match(text.split(":")[end]).groups() for end in (0, -1))  # type: ignore[union-attr]
        rows = sorted((int(top or 1), int(bottom or LAST_ROW)))
        columns = sorted((column_number(left) or 1, column_number(right) or LAST_COLUMN))
        return Area(sheet, rows[0], columns[0], rows[1], columns[1])

    @staticmethod
    @lru_cache(maxsize=16384)
    def parse(text: str) -> "Area | None":
        """From text such as `'My sheet'!$A$1:$A$5`; None for anything else."""
        match = _QUALIFIED.fullmatch(text)
        return Area.on(unquote(match[1]), match[2]) if match else None

    def holds(self, at: Address) -> bool:
        return at.sheet == self.sheet and self.top <= at.row <= self.bottom and self.left <= at.column <= self.right

    @property
    def size(self) -> int:
        return (self.bottom - self.top + 1) * (self.right - self.left + 1)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top + 1, self.right - self.left + 1

    def among(self, cells: Collection[Address]) -> list[Address]:
        """Those of `cells` that it holds, found from whichever side is smaller."""
        if self.size < len(cells):
            return [at for at in self.cells() if at in cells]
        return list(filter(self.holds, cells))

    def cells(self) -> list[Address]:
        rows, columns = range(self.top, self.bottom + 1), range(self.left, self.right + 1)
        # Ten times as quick as calling the class, which tells in a column of pasted cases.
        return list(map(tuple.__new__, repeat(Address), product([self.sheet], rows, columns)))

    @property
    def a1(self) -> str:
        first, last = Address(self.sheet, self.top, self.left), Address(self.sheet, self.bottom, self.right)
        return first.a1 if first == last else f"{first.a1}:{last.a1}"


@lru_cache(maxsize=8192)
def shared_cells(area: Area) -> list[Address]:
    """A name's cells, in a list that all the workbooks which have it share."""
    return area.cells()


@lru_cache(maxsize=32768)
def qualified(area: Area) -> str:
    return f"{quote(area.sheet)}!{area.a1}"


Places = Mapping[str, list[Address]]
"""Each name's cells, top to bottom."""


def reference(cells: list[Address], home: str | None = None) -> str:
    """The pinned reference to a run of cells, as written on the sheet `home`."""
    first, last = cells[0], cells[-1]
    text = f"${column_letters(first.column)}${first.row}"
    if first != last:
        text += f":${column_letters(last.column)}${last.row}"
    return text if first.sheet == home else f"{quote(first.sheet)}!{text}"


def compile_formula(formula: str, places: Places, home: str, row: int) -> str:
    """`IF(@scores>=threshold,1,0)` as `=IF(A5>=$B$12,1,0)`, for the `row`-th cell of a column on the sheet `home`."""
    text = "="
    for part in parse(formula.removeprefix("=")):
        if not isinstance(part, Reference):
            text += part
        elif stays_a_name(part.name):
            text += part.name
        else:
            cells = places[part.name]
            cells = [cells[row]] if part.this_row else cells[part.rows]
            # What is never filled down needs no pin, and reads more easily without.
            text += cells[0].a1 if part.this_row and cells[0].sheet == home else reference(cells, home)
    return text
