"""Recalculation, by formualizer."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

import formualizer

from labkit.model.values import CellError, Value, agrees
from labkit.sheets.address import Address, Area
from labkit.sheets.as_is import as_is
from labkit.sheets.book import Book, Cell, Names
from labkit.sheets.functions import ADDED, ASK_OF_A_FORMULA
from labkit.sheets.plain import MOST_SPREAD, plain
from labkit.sheets.syntax import tokens

_ERROR_CODES = {"Div": "#DIV/0!", "Na": "#N/A", "Name": "#NAME?"}
_FAILURES = (
    formualizer.ExcelEvaluationError,
    formualizer.ParserError,
    formualizer.TokenizerError,
    RuntimeError,
    ValueError,
)
NO_SUCH_NAME = CellError("#NAME?")
_UNSET = object()
_FLAGS = "labkit_is_formula"
UNREADABLE = CellError("#UNREADABLE!")
"""The value of a formula that the engine cannot parse or run."""


class Engine:
    """Live cells. Formulas are made plain on the way in."""

    def __init__(self, book: Book, names: Names | None = None, *, laid_out: bool = False) -> None:
        """`names` are those of the whole workbook, where `book` is a part of one.

        A book that we `laid_out` is linked up all at once, which is quicker, but lets one bad formula spoil them all.
        """
        settings = formualizer.EvaluationConfig()
        settings.enable_parallel = False  # Threads cost more than they save on sheets this small.
        mode = formualizer.WorkbookMode.Interactive if laid_out else formualizer.WorkbookMode.Ephemeral
        self._engine = formualizer.Workbook(config=formualizer.WorkbookConfig(mode=mode, eval_config=settings))
        self._engine.set_changelog_enabled(False)
        self._engine.set_temporal_egress("serial")
        self._names, self._stale = names or book.scope, True
        self._constants: dict[Address, Value] = {}
        self._unreadable: set[Address] = set()
        self._formulas: dict[Address, str] = {}
        self._anchors: dict[Address, Address] = {}
        """For the cells of an array formula that may give one value, which then stands for them all."""
        self._flags: dict[Address, int] = {}
        for name, function in ADDED.items():
            self._engine.register_function(name, function, min_args=2, max_args=2, allow_override_builtin=True)
        for sheet in (*book.sheets, _FLAGS):
            self._engine.add_sheet(sheet)
        self.load(book)

    def load(self, book: Book) -> None:
        """Takes these cells in place of those that it holds. The book's sheets, names and arrays must be the same."""
        cells = book.cells
        held = {at: Cell() for at in (*self._constants, *self._formulas) if at not in cells} | cells
        spilled = {at for cell in cells.values() if cell.array for at in cell.array.among(held)}
        self.set_values((at, cell.value) for at, cell in held.items() if not cell.formula and at not in spilled)
        for at, cell in cells.items():
            if cell.formula and cell.formula != self._formulas.get(at):
                self.set_formula(at, cell.formula, cell.array)

    def _with_flags(self, text: str) -> str:
        """The engine's ISFORMULA is always false, and it has only our plain text, so we keep both answers in cells."""
        parts = tokens(text)
        for index, (call, argument, end) in enumerate(zip(parts, parts[1:], parts[2:], strict=False)):
            if call[:-1] in ASK_OF_A_FORMULA and end == ")" and (area := Area.parse(argument)):
                at = Address(*area[:3])
                if at not in self._flags:
                    self._flags[at] = len(self._flags) + 1
                    self._mark(at, self._formulas.get(at, ""))
                flag = f"{_FLAGS}!{'A' if call == 'ISFORMULA(' else 'B'}{self._flags[at]}"
                parts[index : index + 2] = "(", flag
        return "".join(parts)

    def _mark(self, at: Address, formula: str) -> None:
        self._formulas[at] = formula
        if at in self._flags:
            self._engine.set_values_batch(_FLAGS, self._flags[at], 1, [[bool(formula), formula]])

    def _texts(self, at: Address, formula: str, array: Area | None) -> dict[Address, str]:
        """An array formula spills. One whose result has another size than its cells is given to each of them."""
        if (not array or array.size == 1) and (text := as_is(formula, self._names, at, bool(array))):
            return {at: text}
        found = plain(formula, self._names, at, array is not None)
        if found and array and array.size <= MOST_SPREAD and found.whole.shape:
            if found.whole.shape != array.shape:
                return {cell: found.whole.item(cell.row - at.row, cell.column - at.column) for cell in array.cells()}
            if "IF" in found.functions:
                self._anchors |= dict.fromkeys(array.cells()[1:], at)
        return {at: found.whole.text if found else ""}

    def set_formula(self, at: Address, formula: str, array: Area | None = None) -> None:
        self._stale = True
        for cell, text in self._texts(at, formula, array).items():
            self._constants.pop(cell, None)
            self._unreadable.add(cell)
            self._mark(cell, formula)
            if "FORMULA" in text:
                text = self._with_flags(text)
            with suppress(*_FAILURES):
                if text:
                    self._engine.set_formula(*cell, f"={text}")
                    self._unreadable.remove(cell)

    def set_values(self, values: Iterable[tuple[Address, Value]]) -> None:
        # Each call walks everything downstream, so a column with any change goes in at once, with its neighbours.
        runs: dict[Address, list[list[Value]]] = {}
        changed: set[Address] = set()
        top, following = Address("", 0, 0), None
        for at, value in values:
            if isinstance(value, CellError):
                self.set_formula(at, f"={value}")
                following = None
                continue
            if at != following:
                top, runs[at] = at, []
            runs[top].append([value])
            following = at.sheet, at.row + 1, at.column
            held = self._constants.get(at, _UNSET if self._formulas.get(at) else None)
            if held != value or (type(held) is bool) != (type(value) is bool):
                changed.add(top)
                self._constants[at], self._stale = value, True
                if self._formulas.get(at):
                    self._mark(at, "")
        for top in (top for top in sorted(changed) if top in runs):
            rows = runs.pop(top)
            while len(runs.get(beside := Address(top.sheet, top.row, top.column + len(rows[0])), ())) == len(rows):
                rows = list(map(list.__add__, rows, runs.pop(beside)))
            self._engine.set_values_batch(*top, rows)

    def value(self, at: Address) -> Value:
        if self._stale:
            try:
                self._engine.evaluate_all()
            except _FAILURES:  # What the cells hold now is left over from other inputs.
                return UNREADABLE
            self._stale = False
        value = self._engine.get_value(*at)
        if value is None and at in self._anchors:
            return self.value(self._anchors[at])
        if type(value) is dict:
            return CellError(_ERROR_CODES.get(value["kind"], f"#{value['kind'].upper()}!"))
        return UNREADABLE if self._unreadable and at in self._unreadable else value


@lru_cache(maxsize=32)
def _kept(sheets: tuple[str, ...], names: Names, laid_out: bool) -> Engine:
    return Engine(Book(list(sheets), {}), names, laid_out=laid_out)


def borrowed_engine(book: Book, *, laid_out: bool = False) -> Engine:
    """One that holds `book`, until it is next borrowed. For files with only labkit's formulas.

    A lab's copies share nearly all of those, which take far longer to load than to recalculate.
    """
    engine = _kept(tuple(book.sheets), book.scope, laid_out)
    engine.load(book)
    return engine


def same_result(stored: Value, computed: Value) -> bool:
    """Whether an application's stored value is the engine's. They differ in which error they pass on."""
    both_errors = isinstance(stored, CellError) and isinstance(computed, CellError) and computed != UNREADABLE
    return both_errors or agrees(stored, computed)
