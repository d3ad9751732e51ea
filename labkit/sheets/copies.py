"""Sheets that repeat a few formulas once for each set of inputs, so that one recalculation tries them all."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from labkit.model.values import Value
from labkit.sheets.address import Address, Area
from labkit.sheets.book import Book, Cell, Names
from labkit.sheets.engine import NO_SUCH_NAME
from labkit.sheets.functions import HIDES_REFERENCES, LARGE_OF_EACH
from labkit.sheets.plain import Rewriter, plain
from labkit.sheets.syntax import Call, parse, walk

_REACH_OUTSIDE = frozenset(("DDE", "WEBSERVICE"))
"""A hand-in must not make the instructor's machine fetch anything."""
_ASK_WHERE = HIDES_REFERENCES | {"ADDRESS", "CELL", "FORMULATEXT", "LOOKUP", "ROW", "ROWS", "SUMIF", "AVERAGEIF"}
"""These depend on a cell's place, or may read beyond the range that they are given."""
_TALLEST_COPY, _COPIES_TO_A_SHEET = 1000, 1000
_Inputs = frozenset[tuple[Address, Value]]


class _Copy(Rewriter):
    """Spells a formula for the sheets of one copy."""

    def __init__(self, names: Names, at: Address, copies: "Copies", number: int, written: Mapping[str, str]) -> None:
        super().__init__(names, at)
        self.copies, self.number, self.written = copies, number, written

    def address(self, area: Area) -> str:
        there = self.copies.moved(area, self.number)
        return f"{there.sheet}!{there.a1}"

    def spelled(self, function: str) -> str:
        return "LARGE" if function == LARGE_OF_EACH else self.written.get(function, function)

    def spreads(self, function: str) -> bool:
        return True


class Copies:
    def __init__(self, cells: Mapping[Address, Cell], names: Names, title: str) -> None:
        """Its sheets' names start with `title`."""
        self.cells, self.names, self.title = cells, names, title
        self._canaries: list[Address] = []
        self._numbers: dict[_Inputs, int] = {}
        self._titles: dict[tuple[str, int], str] = {}
        self._book: Book | None = None
        formulas = [cell.formula for cell in (*cells.values(), *names.spills.values()) if cell.formula]
        calls = (node for formula in formulas for node, _ in walk(parse(formula)) if isinstance(node, Call))
        self._written = {call.function: call.written for call in calls}

    @cached_property
    def _stride(self) -> int:
        """The rows from one copy to the next below it, since each sheet is slow to load. 0 where they cannot move."""
        bottom = max((at.row for at in (*self.cells, *(at for inputs in self._numbers for at, _ in inputs))), default=0)
        for at, cell in self.cells.items():
            found = plain(cell.formula, self.names, at, cell.array is not None) if cell.formula else None
            if found and (found.functions & _ASK_WHERE or self._written.keys() & _ASK_WHERE):
                return 0
            bottom = max([bottom, *(area.bottom for area in (*(found.reads if found else ()), cell.array) if area)])
        return bottom if bottom <= _TALLEST_COPY else 0

    def moved(self, area: Area, number: int) -> Area:
        """Where it lies in one copy."""
        sheet, place = divmod(number, _COPIES_TO_A_SHEET) if self._stride else (number, 0)
        title, down = (
            self._titles.setdefault((area.sheet, sheet), f"{self.title}_{len(self._titles)}"),
            place * self._stride,
        )
        return Area(title, area.top + down, area.left, area.bottom + down, area.right)

    def _moved_cell(self, at: Address, number: int) -> Address:
        return Address(*self.moved(Area(*at, at.row, at.column), number)[:3])

    def ask(self, inputs: Iterable[Mapping[Address, Value]]) -> None:
        for writes in inputs:
            self._numbers.setdefault(frozenset(writes.items()), len(self._numbers))

    @property
    def size(self) -> int:
        """In cells."""
        return sum(len(self.cells) + len(inputs) for inputs in self._numbers)

    def add_to(self, workbook: Any) -> bool:
        """False if a formula cannot be carried over."""
        from openpyxl.worksheet.formula import ArrayFormula

        contents: dict[Address, object] = {}
        functions = set[str]()
        for inputs, number in self._numbers.items():
            for at, cell in {**self.cells, **{at: Cell(value) for at, value in inputs}}.items():
                there = self._moved_cell(at, number)
                if not cell.formula:
                    contents[there] = cell
                    continue
                found = _Copy(self.names, at, self, number, self._written).plain(cell.formula, array=bool(cell.array))
                if not found or found.unknown or found.functions & _REACH_OUTSIDE:
                    return False
                # A sheet's name inside text would not follow the copy.
                if "INDIRECT" in found.functions and "!" in cell.formula:
                    return False
                functions |= found.functions - {":"}
                contents[there] = (
                    ArrayFormula(self.moved(cell.array, number).a1, f"={found.whole.text}")
                    if cell.array
                    else f"={found.whole.text}"
                )
        # IFERROR would hide a function that the application lacks, so each is also called on its own.
        for row, function in enumerate(sorted(functions), 1):
            self._canaries.append(Address(f"{self.title}_functions", row, 1))
            contents[self._canaries[-1]] = f"={self._written.get(function, function)}(1)"
        sheets = {title: workbook.create_sheet(title) for title in (f"{self.title}_functions", *self._titles.values())}
        for at, content in contents.items():
            target = sheets[at.sheet].cell(at.row, at.column)
            if not isinstance(content, Cell):
                target.value = content
            elif content.value is not None:
                target.value = content.value if isinstance(content.value, int | float) else str(content.value)
                target.data_type = "s" if isinstance(content.value, str) else target.data_type
        return True

    def answer(self, book: Book) -> None:
        """Takes the file as the application saved it."""
        self._book = book

    @property
    def understood(self) -> bool:
        """Whether the application recalculated the file, and knew every function."""
        book = self._book
        return book is not None and all(book.at(at).value != NO_SUCH_NAME for at in self._canaries)

    def values(self, writes: Mapping[Address, Value], cells: Sequence[Address]) -> tuple[Value, ...]:
        number, book = self._numbers[frozenset(writes.items())], self._book or Book([], {})
        return tuple(book.at(self._moved_cell(at, number)).value for at in cells)
