"""The re-evaluator: recalculate the formulas that are really in a file, and compare them with the library."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from labkit.errors import WorkbookError
from labkit.model.cells import Edition, Role
from labkit.model.checks import key_name
from labkit.model.design import Columns
from labkit.model.fields import Choice, Given, Record
from labkit.model.lab import Probe
from labkit.model.scenarios import bad_inputs, in_scope, stock
from labkit.model.values import CellError, Value, agrees, show
from labkit.sheets.address import Address, reference
from labkit.sheets.book import ValueAt
from labkit.sheets.engine import Engine, borrowed_engine, same_result
from labkit.verify.opened import Opened

AS_ISSUED = "that labkit issued"
SAVED = "the saved inputs"
MOST_ADDED_FORMULAS = 2000
_MODEL_TRIALS = 600
"""Random ones for an edited model answer. It is rare and a class relies on it, so it gets more than a hand-in."""
_ANYTHING = CellError("#ANYTHING")
"""Expected of a person's formula at inputs that its task does not answer for."""
_LONGEST_COLUMN_SHOWN = 20


@dataclass(frozen=True)
class Difference:
    kind: str
    """`result`, `stale` (the stored value), `formula` (missing, or not as labkit wrote it) or `setting`."""
    sheet: str
    cell: str
    name: str
    formula: str
    scenario: str
    inputs: dict[str, Any]
    expected: Value
    actual: Value
    engine: str = "formualizer"

    def __str__(self) -> str:
        if self.kind == "setting":
            return f"The workbook's {self.actual}."
        heading = f"{self.sheet}!{self.cell} ({self.name})  {self.formula or '(no formula)'}"
        if self.kind == "formula":
            return f"{heading}\n    expected the formula {self.expected}, found {show(self.actual)}"
        inputs = "; ".join(f"{name} = {', '.join(map(show, values))}" for name, values in self.inputs.items())
        found = "but the stale value stored is" if self.kind == "stale" else f"but {self.engine} gives"
        values = f"expected {show(self.expected)}, {found} {show(self.actual)}"
        return f"{heading}\n    {values}\n    with {self.scenario}: {inputs}"


class Scenario(NamedTuple):
    label: str
    inputs: Columns
    expected: Columns
    """By the name of the cells to compare."""


class Verification:
    """One workbook's comparison with the library."""

    def __init__(self, opened: Opened, *, slow_probes: bool = True, brief: bool = False) -> None:
        """One that is `brief` is done with before the next begins, and so can borrow its engine."""
        self.slow_probes, self.brief = slow_probes, brief
        opened.require(opened.cells)
        named = sum(len(cells) for name, cells in opened.places.items() if name not in opened.design.pasted)
        added = sum(bool(cell.formula) for cell in opened.book.cells.values()) - named
        if added > MOST_ADDED_FORMULAS:  # The engine cannot be interrupted.
            raise WorkbookError(
                f"has more than the limit of {MOST_ADDED_FORMULAS:,} added formulas; move them to another file"
            )
        self.opened, self.design, self.book, self.places = opened, opened.design, opened.book, opened.places
        self.worked = opened.stamp.edition is Edition.WORKED
        self.answers = [name for name, one in opened.cells.items() if one.role is Role.ANSWER]
        self.compared = 0
        self._pasted_rows = dict.fromkeys(self.design.pasted, 0)

    @cached_property
    def engine(self) -> Engine:
        supplied = {at for name, one in self.opened.cells.items() if one.digests for at in self.places[name]}
        only_ours = not self.altered and all(at in supplied for at, cell in self.book.cells.items() if cell.formula)
        return (borrowed_engine if only_ours and self.brief else Engine)(self.book, laid_out=only_ours)

    @cached_property
    def altered(self) -> list[tuple[str, int]]:
        return list(self.opened.manifest.altered(self.book, self.places))

    @cached_property
    def written(self) -> list[str]:
        """The tasks that a person answered. As in `grade`, those need be right only where the task answers for it."""
        if self.worked:
            edited = {name for name, row in self.altered if self.book.at(self.places[name][row]).formula}
            return [name for name in self.design.tasks if name in edited]
        return [name for name in self.design.tasks if any(at in self.book.cells for at in self.places[name])]

    def _is_tried(self, probe: Probe[Any]) -> bool:
        if self.altered or not self.opened.manifest.as_written:
            return True
        return (self.slow_probes or not probe.slow) and not (probe.shared and self.opened.stamp.is_personal)

    @cached_property
    def saved(self) -> Columns:
        inputs = (*self.design.givens, *self.design.free)
        return {name: tuple(map(self.engine.value, self.opened.used(name))) for name in inputs}

    @cached_property
    def left_out(self) -> list[str]:
        """The supplied results that today's lab would work out another way, or from cells of another shape."""
        design, manifest = self.design, self.opened.manifest
        changed = {name for name, revision in design.lab.revised.items() if revision > manifest.revision}
        changed |= {
            name for name in manifest.names if isinstance(design.fields.get(name), Given)
        } - design.givens.keys()
        results = {one.answer for one in manifest.names.values() if one.answer in design.fields} - design.tasks.keys()
        return sorted(name for name in results if changed & {name, *design.sources(name)}) if changed else []

    @cached_property
    def stand_ins(self) -> dict[Address, str]:
        """Model answers for an exercise's blank tasks and its choices, so that what they reveal is tried too."""
        found = {}
        for name in [] if self.worked else self.answers:
            for row, at in enumerate(self.places[name]):
                if key_name(name) in self.places and isinstance(self.design.fields.get(name), Choice):
                    found[at] = f"={reference(self.places[key_name(name)])}"
                elif name in self.design.tasks and at not in self.book.cells:
                    found[at] = self.opened.model_formula(name, row)
        return {at: formula for at, formula in found.items() if formula}

    @cached_property
    def unspelt(self) -> list[str]:
        """An older exercise's blank tasks whose model answer needs cells that it lacks. The library fills them."""
        taken = self.book.cells.keys() | self.stand_ins.keys()
        return [] if self.worked else [name for name in self.design.tasks if taken.isdisjoint(self.places[name])]

    @cached_property
    def results(self) -> dict[str, str]:
        """The cells to compare, each with the name of the library's result."""

        def has_formula(name: str) -> bool:
            if name not in self.answers or name in self.design.tasks:
                return name not in self.unspelt
            return self.places[name][0] in self.stand_ins or (self.worked and name in self.design.marked)

        cells = self.opened.cells.items()
        return {n: one.answer for n, one in cells if one.answer and one.answer not in self.left_out and has_formula(n)}

    def _library(self, given: Any) -> Columns:
        """Today's results, and the file's own sentences worded from them."""
        design, manifest = self.design, self.opened.manifest
        known = design.columns(given) | design.answers(given, sentences=False)
        known = {name: column for name, column in known.items() if name not in self.left_out}
        rows = {finding.name: manifest.names[finding.name].rows for finding in manifest.sentences}
        return known | design.worded(manifest.sentences, rows, known)

    def _inputs(self, given: Any) -> Columns:
        """A pasted column is made long enough to clear what the file, or an earlier scenario, put in it."""
        columns = self.design.columns(given)
        for name in self.design.pasted & columns.keys():
            self._pasted_rows[name] = rows = max(self._pasted_rows[name], len(self.saved[name]), len(columns[name]))
            columns[name] += (None,) * (rows - len(columns[name]))
        return columns

    def _asked(self, expected: Columns, scope: Mapping[str, Sequence[bool]]) -> Columns:
        """Without the rows that a task does not answer for, and whatever rests on such a task."""
        excused = {name for name, rows in scope.items() if not all(rows)}
        asked = {
            name: tuple(one if counts else _ANYTHING for one, counts in zip(expected[name], scope[name], strict=True))
            for name in excused & expected.keys()
        }
        shown = (name for name in expected if excused and self.opened.cells[name].role is not Role.CHECK)
        resting = {name for name in shown if excused.intersection(self.design.needs(self.results[name]))}
        return {name: column for name, column in (expected | asked).items() if name not in resting}

    def scenario(self, probe: Probe[Any]) -> Scenario:
        cells, design = self.opened.cells, self.design
        if problems := design.problems(probe.inputs):
            unguarded = self.written if self.worked else self.answers
            supplied = (name for name in self.results if name not in unguarded)
            silent = (n for n in supplied if any({*one.names} <= design.sources(self.results[n]) for one in problems))
            expected: Columns = {name: ("",) * cells[name].rows for name in silent}
            filled_in: Columns = {}
        else:
            known = self._library(probe.inputs)
            expected = {n: known[one] for n, one in self.results.items() if len(known.get(one, ())) == cells[n].rows}
            scope = {name: in_scope(design, name, probe.inputs) for name in self.written}
            expected = self._asked(expected, scope if probe.marks else {n: [False] * len(scope[n]) for n in scope})
            filled_in = {name: known[name] for name in self.unspelt}
        return Scenario(probe.label, self._inputs(probe.inputs) | filled_in, expected)

    def scenarios(self) -> Iterator[Scenario]:
        design = self.design
        yield self.scenario(Probe(SAVED, design.with_columns(self.saved)))
        probes = filter(self._is_tried, design.lab.probes(design.issued))
        yield from map(self.scenario, [*probes, *bad_inputs(design)])

    def _trials(self) -> Iterator[Scenario]:
        """What `grade` tries a person's formulas on. The probes alone were chosen for ours."""
        if not self.written:
            return
        for trial in stock(self.design, _MODEL_TRIALS) if self.worked else stock(self.design):
            expected = {name: trial.answers[name] for name in self.written}
            scope = {name: trial.scope[name] for name in self.written}
            filled_in = {name: trial.answers[name] for name in self.unspelt}
            yield Scenario(trial.label, trial.inputs | filled_in, self._asked(expected, scope))

    def difference(
        self, kind: str, name: str, at: Address, scenario: Scenario | None, values: tuple[Value, Value]
    ) -> Difference:
        field = self.opened.cells[name].answer or name
        sources = self.design.sources(field) if field in self.design.fields else self.design.givens
        inputs = {
            given: values if len(values) <= _LONGEST_COLUMN_SHOWN else (f"{len(values)} rows",)
            for given, values in (scenario.inputs.items() if scenario else ())
            if given in sources and not isinstance(self.design.fields[given], Record)
        }
        label = scenario.label if scenario else ""
        return Difference(kind, at.sheet, at.a1, name, self.book.at(at).formula, label, inputs, *values)

    def compare(self, scenario: Scenario, value_at: ValueAt) -> Iterator[Difference]:
        for name, column in scenario.expected.items():
            self.compared += len(column)
            for at, expected in zip(self.places[name], column, strict=True):
                actual = value_at(at)
                if actual != expected and not agrees(actual, expected) and not self._excused(name, actual, expected):
                    yield self.difference("result", name, at, scenario, (expected, actual))

    def _excused(self, name: str, actual: Value, expected: Value) -> bool:
        """A person's answer may word an undefined ratio in their own way."""
        return expected is _ANYTHING or (name in self.written and self.design.tasks[name].accepts(actual, expected))

    def _stale(self) -> Iterator[Difference]:
        saved = Scenario(SAVED, self.saved, {})
        for name in self.opened.cells:
            for at in self.opened.used(name):
                cell = self.book.at(at)
                if cell.formula and cell.value is not None and not same_result(cell.value, self.engine.value(at)):
                    yield self.difference("stale", name, at, saved, (self.engine.value(at), cell.value))

    def _recalculated(self, scenarios: Iterator[Scenario]) -> Iterator[Difference]:
        for scenario in scenarios:
            self.engine.set_values(self.opened.writes(scenario.inputs))
            yield from self.compare(scenario, self.engine.value)

    def _all_differences(self) -> Iterator[Difference]:
        for setting in self.book.odd_settings:
            yield Difference("setting", "", "", setting.name.lower(), "", "", {}, None, setting.value)
        known, unproven = self._library(self.design.issued) if self.altered else {}, []
        for name, row in self.altered:
            at = self.places[name][row]
            cell = self.book.at(at)
            difference = self.difference("formula", name, at, None, (AS_ISSUED, cell.formula or cell.value))
            if self.opened.cells[name].answer not in known:  # The library has no number for a check.
                yield difference
            elif name not in self.written or not cell.formula:
                unproven.append(difference)
        stale = list(self._stale())
        for at, formula in self.stand_ins.items():
            self.engine.set_formula(at, formula)
        yield from self._recalculated(self._trials())  # First, as a wrong task makes all that follows it differ.
        yield from self._recalculated(self.scenarios())
        yield from unproven
        yield from stale

    def differences(self) -> Iterator[Difference]:
        return first_per_cell(self._all_differences())


def first_per_cell(differences: Iterator[Difference]) -> Iterator[Difference]:
    seen = set()
    for difference in differences:
        if (key := (difference.sheet, difference.cell, difference.name, difference.kind == "stale")) not in seen:
            seen.add(key)
            yield difference
