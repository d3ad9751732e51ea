"""One task's formulas alone in an engine. A class repeats its formulas, so each is built and tried only once."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, zip_longest
from typing import NamedTuple

from labkit.model.design import Columns
from labkit.model.fields import Task
from labkit.model.scenarios import Trial
from labkit.model.values import Value
from labkit.numbers.require import is_number
from labkit.sheets.address import Address
from labkit.sheets.book import Book, Cell, Names
from labkit.sheets.engine import Engine
from labkit.sheets.plain import Plain, plain

_NUDGE = 1e-9
"""Of a day: more than a stored time's rounding, and far less than a second."""


class Circuit(NamedTuple):
    """All that decides what a task's cells show."""

    sheets: tuple[str, ...]
    names: Names
    cells: frozenset[tuple[Address, Cell]]
    """With no stored results."""
    fed: tuple[tuple[str, tuple[Address, ...]], ...]
    """The inputs that it reads, and the results for which the library's stand in."""
    outputs: tuple[Address, ...]

    def writes(self, columns: Columns) -> Iterator[tuple[Address, Value]]:
        for name, cells in self.fed:
            yield from zip(cells, columns[name], strict=False)

    def formulas(self) -> list[Plain | None]:
        return [plain(one.formula, self.names, at, one.array is not None) for at, one in self.cells if one.formula]


class Fault(NamedTuple):
    trial: Trial
    rows: tuple[int, ...]
    firm: bool
    """False where a time changed in its last digit would put it right: applications round those differently."""


class Bench:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self._engine = Engine(Book(list(circuit.sheets), dict(circuit.cells)), names=circuit.names)
        self._fed = dict(circuit.fed)
        self._read: tuple[tuple[Value, ...], ...] = ()
        """The columns of the trial that the engine holds."""
        self._shown: dict[tuple[tuple[Value, ...], ...], tuple[Value, ...]] = {}
        self._faults: dict[tuple[str, Trial], list[Fault]] = {}

    def given(self, columns: Columns) -> tuple[Value, ...]:
        self._read = ()
        return self._after(self.circuit.writes(columns))

    def _after(self, writes: Iterable[tuple[Address, Value]]) -> tuple[Value, ...]:
        self._engine.set_values(writes)
        return tuple(map(self._engine.value, self.circuit.outputs))

    def shows(self, trial: Trial) -> tuple[Value, ...]:
        """Most trials differ only in inputs that this task does not read, and need no recalculation."""
        read = tuple(map(trial.columns.__getitem__, self._fed))
        if (shown := self._shown.get(read)) is None:
            columns = zip_longest(self._fed.values(), read, self._read)
            changed = (zip(cells, now, strict=False) for cells, now, before in columns if now != before)
            shown, self._read = self._after(chain.from_iterable(changed)), read
            if trial.shared:  # Each variant's own inputs would pile up.
                self._shown[read] = shown
        return shown

    def fault(self, task: Task, trial: Trial, moments: Sequence[str]) -> Fault | None:
        rows = trial.wrong_rows(task, self.shows(trial))
        if not rows:
            return None
        firm = set(rows)
        for name in (name for name, _ in self.circuit.fed if name in moments):
            for nudge in (_NUDGE, -_NUDGE):
                moved = tuple(value + nudge if is_number(value) else value for value in trial.columns[name])
                firm.intersection_update(trial.wrong_rows(task, self.given(trial.columns | {name: moved})))
        return Fault(trial, tuple(sorted(firm)) or rows, bool(firm))

    def faults(self, task: Task, trials: Sequence[Trial], moments: Sequence[str]) -> list[Fault]:
        """Where it is wrong, among the starting inputs and then the shared trials."""
        start, key = self.fault(task, trials[0], moments), (task.name, trials[1])
        if key not in self._faults:
            found: list[Fault] = []
            for trial in trials[1:]:
                if trial.derived and any(one.firm and not one.trial.derived for one in found):
                    break  # The lab's own probes have settled it.
                found += filter(None, [self.fault(task, trial, moments)])
            self._faults[key] = found
        return [start, *self._faults[key]] if start else self._faults[key]


bench_for = lru_cache(maxsize=512)(Bench)
