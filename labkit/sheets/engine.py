"""Recalculation, by formualizer. Nothing else imports it."""

from collections.abc import Iterable, Mapping

import formualizer

from labkit.model.values import CellError, Value, agrees
from labkit.sheets.address import Address
from labkit.sheets.book import Book, Cell
from labkit.sheets.references import with_addresses

_ERROR_CODES = {"Div": "#DIV/0!", "Na": "#N/A", "Name": "#NAME?"}
_FAILURES = (
    formualizer.ExcelEvaluationError,
    formualizer.ParserError,
    formualizer.TokenizerError,
    RuntimeError,
    ValueError,
)
UNREADABLE = CellError("#UNREADABLE!")
"""The value of a formula that the engine cannot parse or run."""


class Engine:
    """Live cells. Names are turned into addresses on the way in, which the engine gets right."""

    def __init__(self, book: Book, cells: Mapping[Address, Cell] | None = None) -> None:
        """Loads `cells`, by default all those of `book`."""
        settings = formualizer.EvaluationConfig()
        settings.enable_parallel = False  # Threads cost more than they save on sheets this small.
        mode = formualizer.WorkbookMode.Ephemeral
        self._engine = formualizer.Workbook(config=formualizer.WorkbookConfig(mode=mode, eval_config=settings))
        self._engine.set_temporal_egress("serial")
        self._book, self._stale = book, True
        self._constants: dict[Address, Value] = {}
        self._unreadable: set[Address] = set()
        for sheet in book.sheets:
            self._engine.add_sheet(sheet)
        cells = book.cells if cells is None else cells
        spilled = {at for cell in cells.values() if cell.array for at in cells if cell.array.holds(at)}
        self.set_values((at, cell.value) for at, cell in cells.items() if not cell.formula and at not in spilled)
        for at, cell in cells.items():
            if cell.formula:
                self.set_formula(at, cell.formula, array=cell.array is not None)

    def set_formula(self, at: Address, formula: str, *, array: bool = False) -> None:
        self._constants.pop(at, None)
        self._stale = True
        try:
            self._engine.set_formula(*at, with_addresses(formula, self._book, at, array=array))
        except _FAILURES:
            self._unreadable.add(at)

    def set_values(self, values: Iterable[tuple[Address, Value]]) -> None:
        # Each call walks everything downstream, so a column goes in at once.
        runs: list[tuple[Address, list[list[Value]]]] = []
        following = None
        for at, value in values:
            if isinstance(value, CellError):
                self.set_formula(at, f"={value}")
            elif at not in self._constants or self._constants[at] != value:
                if at != following:
                    runs.append((at, []))
                runs[-1][1].append([value])
                self._constants[at], self._stale = value, True
                following = at.sheet, at.row + 1, at.column
        for top, column in runs:
            self._engine.set_values_batch(*top, column)

    def value(self, at: Address) -> Value:
        if self._stale:
            try:
                self._engine.evaluate_all()
            except _FAILURES:  # What the cells hold now is left over from other inputs.
                return UNREADABLE
            self._stale = False
        value = self._engine.get_value(*at)
        if type(value) is dict:
            return CellError(_ERROR_CODES.get(value["kind"], f"#{value['kind'].upper()}!"))
        return UNREADABLE if self._unreadable and at in self._unreadable else value


def same_result(stored: Value, computed: Value) -> bool:
    """Whether an application's stored value is the engine's. They differ in which error they pass on."""
    both_errors = isinstance(stored, CellError) and isinstance(computed, CellError) and computed != UNREADABLE
    return both_errors or agrees(stored, computed)
