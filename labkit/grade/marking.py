"""Marks one hand-in's formulas and choices, and gathers what only a person can mark."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from labkit.course.course import Course, marked_by_hand
from labkit.errors import LabkitError, WorkbookError
from labkit.grade.formulas import formula_marks
from labkit.grade.own_entries import OwnEntries
from labkit.grade.precedents import Precedents
from labkit.grade.results import ChangedInput, Issue, Mark, Outcome, Result, digest
from labkit.model.cells import Edition
from labkit.model.checks import check_name, key_name
from labkit.model.design import Columns
from labkit.model.domains import show_in_format
from labkit.model.fields import Choice
from labkit.model.phrases import Check
from labkit.model.picks import as_issued, nearly, same_option
from labkit.model.values import Value, agrees, as_text
from labkit.sheets.address import Address
from labkit.sheets.engine import Engine
from labkit.spelling import fold
from labkit.verify.opened import Opened

LOST = "its cells were deleted, or their table changed size"
UNKNOWN = "only the course file knows this question; give it with --course"


class _Marker:
    def __init__(self, opened: Opened) -> None:
        self.opened, self.design, self.book = opened, opened.design, opened.book
        self.answers = self.design.answers(self.design.issued, sentences=False)

    @cached_property
    def named(self) -> set[Address]:
        return {at for name, cells in self.opened.places.items() if name not in self.design.pasted for at in cells}

    @cached_property
    def precedents(self) -> Precedents:
        return Precedents(self.book, self.named)

    @cached_property
    def engine(self) -> Engine:
        """The whole workbook at its issued inputs, for the rare choice or entry that is a formula."""
        engine, issued = Engine(self.book.whole), self.design.starting
        engine.set_values(self.opened.writes({name: issued[name] for name in self.design.guarded}))
        return engine

    def value(self, at: Address) -> Value:
        cell = self.book.at(at)
        return self.engine.value(at) if cell.formula and cell.value is None else cell.value

    def right_options(self, choice: Choice, answers: Columns) -> list[Value]:
        issued = self.opened.manifest.options.get(choice.name, choice.options)
        return [as_issued(answers[choice.name][0], choice.options, issued), *filter(None, answers.get(choice.ties, ()))]

    def changes_behind(self, choice: Choice, picked: Value) -> tuple[ChangedInput, ...]:
        """The inputs that the learner changed, if their choice is right for those."""
        design, issued = self.design, self.design.starting
        behind = (name for name in design.guarded if name in design.sources(choice.name))
        found = {name: tuple(map(self.value, self.opened.places[name])) for name in behind}
        changed = {name: column for name, column in found.items() if not all(map(agrees, column, issued[name]))}
        if not changed or design.problems(given := design.with_columns(changed)):
            return ()
        if not any(
            same_option(picked, one) for one in self.right_options(choice, design.answers(given, sentences=False))
        ):
            return ()
        return tuple(
            ChangedInput(one.label, *(", ".join(map(one.domain.show, side[name])) for side in (issued, changed)))
            for name, one in design.guarded.items()
            if name in changed
        )

    def choice(self, choice: Choice) -> Mark:
        right = self.right_options(choice, self.answers)
        at = self.opened.places[choice.name][0]
        formula = self.book.at(at).formula
        picked = self.engine.value(at) if formula else self.book.at(at).value
        own_checks = {one for name in (key_name, check_name) for one in self.opened.places.get(name(choice.name), ())}
        if formula and own_checks & set(self.precedents.direct(at)):
            outcome, hint = Outcome.WRONG, self.design.words(Check.PEEKS)
        elif right[0] is None:
            outcome, hint = Outcome.REVIEW, "its right answer is not among the options that were issued"
        elif any(same_option(picked, answer) for answer in right):
            outcome, hint = Outcome.RIGHT, ""
        elif any(nearly(picked, answer) for answer in right):
            outcome, hint = Outcome.REVIEW, "it differs from the right option only in accents or spaces"
        elif formula and not agrees(picked, self.value(at)):
            outcome, hint = Outcome.REVIEW, "the choice is a formula, whose result differs from the one stored"
        else:
            outcome, hint = (Outcome.WRONG, choice.hint) if fold(as_text(picked)) else (Outcome.BLANK, "")
        mark = Mark(choice.name, choice.label, outcome, str(at), formula or as_text(picked), hint)
        changed = self.changes_behind(choice, picked) if outcome is Outcome.WRONG else ()
        return replace(mark, model=" / ".join(dict.fromkeys(map(as_text, right))), changed=changed)

    def basis(self, task: str) -> str:
        """All that the learner wrote for a task: each of its rows, and the helper cells behind them."""
        own = self.opened.places[task]
        read = [at for cell in own for at in self.precedents.direct(cell) if at not in self.named]
        cells = map(self.book.at, [*own, *sorted(self.precedents.reach(read, self.named).cells - self.named)])
        return "|".join(one.formula.replace(" ", "") or as_text(one.value) for one in cells)

    def with_model(self, mark: Mark) -> Mark:
        name, basis = mark.name, digest(self.basis(mark.name))
        if mark.outcome is Outcome.RIGHT:
            return replace(mark, basis=basis)
        row = next((row for row, at in enumerate(self.opened.places[name]) if str(at) == mark.cell), 0)
        gives = "; ".join(show_in_format(value, self.design.tasks[name].fmt) for value in self.answers[name])
        return replace(mark, basis=basis, model=self.opened.model_formula(name, row), model_gives=gives)

    def marks(self, goals: Iterable[Mark]) -> list[Mark]:
        marks = {mark.name: mark for mark in (*map(self.with_model, formula_marks(self.opened).values()), *goals)}
        for name, field in self.design.marked.items():
            if isinstance(field, Choice) and name in self.opened.places:
                marks[name] = self.choice(field)
        known = [
            marks.get(name) or Mark(name, field.label, Outcome.REVIEW, hint=LOST)
            for name, field in self.design.marked.items()
        ]
        unknown = self.opened.stamp.points.keys() - self.design.marked.keys() - set(marked_by_hand(self.design))
        return known + [Mark(name, name, Outcome.REVIEW, hint=UNKNOWN) for name in sorted(unknown)]


def _opened(result: Result, data: bytes, course: Course | None) -> Opened | None:
    result.digest = digest(data)
    try:
        opened = Opened.from_bytes(data, course, lazily=True)
        if not opened.design.marked:
            raise WorkbookError("is not one of the labs; hand in the lab's own workbook")
    except LabkitError as error:
        result.unreadable = f"The file {error}."
        return None
    stamp, design = opened.stamp, opened.design
    result.lab, result.title, result.issued_to, result.issue = stamp.lab, design.title, stamp.learner, Issue.of(stamp)
    criteria = [one.name for one in design.lesson.rubric]
    earnable = {*stamp.points, *design.marked, *criteria, *(opened.cells.keys() & marked_by_hand(design))}
    given = course.points.get(stamp.lab, {}) if course else {}
    result.worth = {**stamp.points, **{name: points for name, points in given.items() if name in earnable}}
    result.skipped = course.skip.get(stamp.lab, frozenset()) if course else frozenset()
    result.worth |= dict.fromkeys(result.worth.keys() & result.skipped, 0)
    return opened


def identify(file: str, data: bytes, course: Course | None = None) -> Result:
    """What a hand-in is, without running any of its formulas."""
    result = Result(file)
    _opened(result, data, course)
    return result


def mark(file: str, data: bytes, course: Course | None = None) -> Result:
    result = Result(file)
    if opened := _opened(result, data, course):
        if opened.stamp.edition is Edition.WORKED:
            result.doubts.append("This is the worked edition, which comes with its answers.")
        elif lost := [given.label for name, given in opened.design.guarded.items() if name not in opened.places]:
            result.doubts.append(f'The input "{lost[0]}" cannot be set: {LOST}.')
        else:
            marker = _Marker(opened)
            own = OwnEntries(opened, marker.value)
            result.marks, result.written = marker.marks(own.goals()), list(own.written())
    return result
