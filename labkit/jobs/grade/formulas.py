"""Judges a hand-in's formulas by their behaviour: set the probes, recalculate, compare."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from labkit.jobs.grade import trust
from labkit.jobs.grade.precedents import Precedents
from labkit.jobs.grade.results import Counterexample, Mark, Outcome
from labkit.jobs.opened import Opened
from labkit.model import checks
from labkit.model.cells import Role
from labkit.model.design import Columns
from labkit.model.guards import ok_name
from labkit.model.lab import Probe
from labkit.model.values import Value, agrees, means_undefined, show
from labkit.sheets.address import Address, compile_formula
from labkit.sheets.book import Cell
from labkit.sheets.engine import UNREADABLE, Engine, same_result

POINTS_AT_CHECKS = "This reads the answer from the sheet's own checks. Work it out from the inputs."
NOT_A_FORMULA = "This is typed in. Write a formula, so that it follows the inputs."
UNFILLED = "Fill the formula into every row."
_SCRATCH = "labkit mistakes"
Runs = list[tuple[Value, ...]]
"""A task's cells, in each trial."""


class Trial(NamedTuple):
    label: str
    inputs: Columns
    answers: Columns


class FormulaJudge:
    def __init__(self, opened: Opened) -> None:
        self.opened, self.design, self.book, self.places = opened, opened.design, opened.book, opened.places
        self.tasks = [name for name in self.design.tasks if name in self.places]
        self.intact = (opened.cells.keys() & self.design.fields.keys()) <= self.places.keys()
        self.owner = {at: name for name, cells in self.places.items() for at in cells}
        self.guards = {at for level in self.design.coverage for at in self.places.get(ok_name(level), ())}
        # Inputs are set and feedback is withheld, so the formulas behind either do not matter.
        self.ends = {at for at, name in self.owner.items() if not self._is_live(name)}
        self.precedents = Precedents(self.book, self.ends)
        self.reach = {name: self.precedents.reach(self.places[name]) for name in self.tasks}
        self.behind = {
            name: {self.owner[at] for at in reach.cells if at in self.owner} - {name}
            for name, reach in self.reach.items()
        }

    def _is_live(self, name: str) -> bool:
        cells = self.opened.cells[name]
        return name in self.design.tasks or (cells.role is Role.SUPPORT and not cells.hidden)

    def _written(self, name: str) -> list[Address]:
        """The cells behind a task that the learner wrote, upstream tasks included."""
        return [at for at in self.reach[name].cells if at not in self.owner or self.owner[at] in self.design.tasks]

    @cached_property
    def trials(self) -> list[Trial]:
        design = self.design
        probes = [Probe("the starting inputs", design.issued), *design.lab.probes(design.issued)]
        return [
            Trial(one.label, design.columns(one.inputs), design.answers(one.inputs, sentences=False))
            for one in probes
            if one.marks
        ]

    @cached_property
    def loaded(self) -> dict[Address, Cell]:
        """Only what the tasks rest on, so that a runaway formula elsewhere costs nothing."""
        needed = {
            at for at, name in self.owner.items() if at not in self.ends or name in self.design.givens
        } | self.guards
        needed = needed.union(*(reach.cells for reach in self.reach.values()))
        if any(
            word in self.book.at(at).formula.upper() for at in needed - self.ends for word in trust.HIDDEN_REFERENCES
        ):
            needed |= self.book.cells.keys() - self.ends
        cells = {at: self.book.cells[at] for at in needed if at in self.book.cells}
        return {at: Cell(cell.value) if at in self.ends else cell for at, cell in cells.items()}

    @cached_property
    def engine(self) -> Engine:
        return Engine(replace(self.book, sheets=[*self.book.sheets, _SCRATCH]), self.loaded)

    def _disagreements(self) -> dict[Address, str]:
        computed = {at for name in self.tasks for at in self._written(name) if self.precedents.formula(at)}
        found = trust.disagreements(self.book, self.engine, computed)
        flags = {
            at: Cell(1 if self.engine.value(at) else 0)
            for at in computed
            if found and type(self.engine.value(at)) is bool
        }
        if flags:  # LibreOffice adds TRUE up as 1, where Excel and the engine pass over it.
            again = trust.disagreements(self.book, Engine(self.book, self.loaded | flags), found)
            return {at: reason for at, reason in found.items() if at in again}
        return found

    def _prepare_for_probes(self) -> None:
        """Withholds the feedback, opens the guards, and repairs any supplied formula that was typed over."""
        self.engine.set_values(
            (at, 1 if at in self.guards else None) for at in self.ends & {*self.loaded, *self.guards}
        )
        for name in self.places.keys() - self.tasks if self.intact else ():
            for row, at in enumerate(self.places[name] if self._is_live(name) else ()):
                if not self.book.at(at).formula:
                    self.engine.set_formula(at, self.opened.model_formula(name, row))

    def _run(self, read: Mapping[str, list[Address]], supplied: Collection[str]) -> dict[str, Runs]:
        """The values of some cells in each trial, with the library's answers standing in for `supplied`."""
        runs: dict[str, Runs] = {name: [] for name in read}
        for trial in self.trials:
            self.engine.set_values(self.opened.writes(trial.inputs | {name: trial.answers[name] for name in supplied}))
            for name, cells in read.items():
                runs[name].append(tuple(map(self.engine.value, cells)))
        return runs

    def _faults(self, name: str, runs: Runs) -> list[tuple[int, int]]:
        """The trial and row of each wrong value."""
        task = self.design.tasks[name]
        return [
            (number, row)
            for number, (trial, values) in enumerate(zip(self.trials, runs, strict=True))
            for row, (actual, expected) in enumerate(zip(values, trial.answers[name], strict=True))
            if not task.accepts(actual, expected)
        ]

    def _failures(self, pending: set[str]) -> dict[str, Runs]:
        """The tasks that fail even when everything upstream is right, so that a mistake is charged once."""
        upstream = {name: self.behind[name] & set(self.tasks) for name in pending}
        known = self.trials[0].answers
        results = {
            one
            for name in pending
            for one in self.behind[name]
            if self.opened.cells[one].role is Role.RESULT and one in known
        }
        failed: dict[str, Runs] = {}
        supplied = set(self.tasks) - pending
        while pending:
            needed = supplied & set().union(*(upstream[name] for name in pending))
            runs = self._run({name: self.places[name] for name in pending}, needed | results)
            failing = {name for name in pending if self._faults(name, runs[name])}
            settled = {name for name in failing if upstream[name] <= supplied}
            if failing == pending and not settled:  # They rest on each other.
                settled = failing
            failed |= {name: runs[name] for name in settled}
            supplied |= (pending - failing) | settled
            pending = failing - settled
        return failed

    def _known_mistakes(self, failed: Mapping[str, Runs]) -> dict[str, str]:
        """For each failed task, the hint of the known mistake that behaves as it does in every trial."""
        scratch: dict[str, list[Address]] = {}
        candidates = [(name, mistake) for name in failed for mistake in self.design.tasks[name].mistakes]
        if not candidates or not self.intact:
            return {}
        for column, (name, mistake) in enumerate(candidates, 1):
            scratch[str(column)] = [Address(_SCRATCH, row + 1, column) for row in range(len(self.places[name]))]
            for row, at in enumerate(scratch[str(column)]):
                self.engine.set_formula(at, compile_formula(mistake.formula, self.places, _SCRATCH, row))
        hints: dict[str, str] = {}
        for (name, mistake), runs in zip(candidates, self._run(scratch, self.tasks).values(), strict=True):
            pairs = (pair for both in zip(failed[name], runs, strict=True) for pair in zip(*both, strict=True))
            if all(agrees(*pair) or all(map(means_undefined, pair)) for pair in pairs):
                hints.setdefault(name, mistake.hint)
        return hints

    def _reads_checks(self, name: str) -> bool:
        cells = [self.opened.cells[one] for one in self.behind[name]]
        return any(one.role is Role.CHECK or (one.role is Role.SUPPORT and one.hidden) for one in cells)

    def _reads_own_result(self, name: str) -> bool:
        results = (one for one in self.behind[name] if self.opened.cells[one].role is Role.RESULT)
        return any(name in self.design.needs(result) for result in results)

    def _general_hint(self, name: str, faults: list[tuple[int, int]]) -> str:
        task, cells = self.design.tasks[name], self.places[name]
        if checks.can_slide(self.design, task) and all(row > 0 for _, row in faults):
            return checks.SLID
        seen = self.behind[name].union(
            *(self.design.sources(one) for one in self.behind[name] if one in self.design.fields)
        )
        ignored = [given.label for one, given in self.design.givens.items() if one in self.design.sources(name) - seen]
        if ignored and self.precedents.formula(cells[0]):
            return f'The formula does not follow "{ignored[0]}". Point at that cell, and type no numbers.'
        return task.hint

    def _mark(self, name: str, outcome: Outcome, hint: str = "", row: int = 0) -> Mark:
        at = self.places[name][row]
        typed = self.book.at(at).value
        answer = self.precedents.formula(at) or ("" if typed is None else show(typed))
        return Mark(name, self.design.tasks[name].label, outcome, str(at), answer, hint)

    def _wrong(self, name: str, runs: Runs, known_hint: str | None) -> Mark:
        faults, cells = self._faults(name, runs), self.places[name]
        bare = [row for row, at in enumerate(cells) if not self.precedents.formula(at)]
        number, row = next((fault for fault in faults if fault[1] in bare), faults[0])
        if bare:
            hint = NOT_A_FORMULA if cells[row] in self.book.cells else UNFILLED
        elif self._reads_checks(name):
            return self._mark(name, Outcome.WRONG, POINTS_AT_CHECKS, row)
        else:
            hint = known_hint or self._general_hint(name, faults)
        trial, sources = self.trials[number], self.design.sources(name)
        inputs = tuple(
            (given.label, ", ".join(map(given.domain.show, trial.inputs[one])))
            for one, given in self.design.givens.items()
            if one in sources
        )
        example = Counterexample(trial.label, inputs, show(trial.answers[name][row]), show(runs[number][row]))
        return replace(self._mark(name, Outcome.WRONG, hint, row), counterexample=example)

    def _doubt(self, name: str, runs: Runs) -> str:
        """Why a failure under the probes may be the engine's, not the learner's."""
        cells = self.places[name]
        if not all(map(self.precedents.formula, cells)):
            return ""
        if self.reach[name].circular:
            return "the formula is part of a circular reference"
        if any(UNREADABLE in values for values in runs):
            return "the engine cannot read the formula"
        # What the learner's own application showed at the starting inputs is evidence that needs no engine.
        unmoved = all(self.opened.stored(one) == self.trials[0].inputs[one] for one in self.design.givens)
        stored, task = self.opened.stored(name), self.design.tasks[name]
        confirmed = unmoved and None not in stored and all(map(same_result, stored, runs[0]))
        if confirmed and not all(map(task.accepts, stored, self.trials[0].answers[name])):
            return ""
        moments = {
            at for one, given in self.design.givens.items() if given.domain.kind == "moment" for at in self.places[one]
        }
        own = Precedents(self.book, self.ends | {at for one in self.tasks if one != name for at in self.places[one]})
        written = [at for at in own.reach(cells).cells if self.owner.get(at, name) == name]
        return trust.known_weakness(written, own, moments).removesuffix(f" ({cells[0]})")

    def marks(self) -> dict[str, Mark]:
        marks, disagreements = {}, self._disagreements()
        for name in self.tasks:
            distrusted = [disagreements[at] for at in sorted(self._written(name)) if at in disagreements]
            if not any(at in self.book.cells for at in self.places[name]):
                marks[name] = self._mark(name, Outcome.BLANK)
            elif self._reads_own_result(name):
                marks[name] = self._mark(name, Outcome.WRONG, POINTS_AT_CHECKS)
            elif distrusted and not self._reads_checks(name):
                marks[name] = self._mark(name, Outcome.REVIEW, distrusted[0])
        self._prepare_for_probes()
        failed = self._failures(set(self.tasks) - marks.keys())
        doubts = {name: "" if self._reads_checks(name) else self._doubt(name, runs) for name, runs in failed.items()}
        hints = self._known_mistakes(failed)
        for name, runs in failed.items():
            marks[name] = (
                self._mark(name, Outcome.REVIEW, doubts[name])
                if doubts[name]
                else self._wrong(name, runs, hints.get(name))
            )
        return {name: marks.get(name) or self._mark(name, Outcome.RIGHT) for name in self.tasks}
