"""A lab's lesson for one set of issued inputs: what depends on what, and what every cell should show."""

import re
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple, cast

from labkit.errors import DefinitionError, InvalidValueError
from labkit.model.fields import (
    Choice,
    Computed,
    Entry,
    Field,
    Finding,
    Free,
    Given,
    Goal,
    Marked,
    Pasted,
    Prediction,
    Record,
    Task,
    Working,
)
from labkit.model.formula import (
    STRING_PATTERN,
    Reference,
    first_of,
    literal,
    names_in,
    parse,
    sentence_formula,
    sentence_text,
    strings_in,
)
from labkit.model.lab import Lab, Rule, Step, Table, charts_of, placed_fields
from labkit.model.phrases import Word
from labkit.model.values import UNDEFINED, Value, as_column, as_text
from labkit.model.wording import Wording
from labkit.model.words import ENGLISH, Words

Columns = dict[str, tuple[Value, ...]]
_MOST_RESULTS_KEPT = 256
_REPEAT = re.compile(rf"@?[a-z]\w*(\[-?\d+\])?|\(?{STRING_PATTERN}(&{STRING_PATTERN})*\)?")


class Place(NamedTuple):
    sheet: int
    step: Step | None
    table: Table | None
    rows: int


class Problem(NamedTuple):
    """A bad input."""

    level: int
    names: Sequence[str]
    message: str

    @property
    def name(self) -> str:
        return self.names[0]


def formulas_of(field: Field) -> Sequence[str]:
    """A field's formulas without the equals sign: one for all rows, one per row, or none."""
    if isinstance(field, Finding):
        cases = [(f"{name}={literal(value)}", sentence_formula(text)) for (name, value), text in field.cases.items()]
        return [first_of(cases, sentence_formula(field.label))]
    if isinstance(field, Computed | Working | Task | Choice | Goal):
        return [
            text.removeprefix("=") for text in ([field.formula] if isinstance(field.formula, str) else field.formula)
        ]
    return []


def is_hidden(field: Field) -> bool:
    return isinstance(field, Working) or (isinstance(field, Finding) and field.hidden)


def _rows(field: Field, table: Table | None) -> int:
    rows: int = table.rows if table else getattr(field, "rows", 1)
    return rows * (field.array or 1) if isinstance(field, Working) else rows


class Design:
    """Everything that follows from a lab, the inputs that it was issued with, and the words that it is told in."""

    def __init__(self, lab: Lab[Any], issued: Any, words: Words = ENGLISH, only: Collection[str] | None = None) -> None:
        """`only` limits the inputs and tasks to those that an issued file has."""
        self.lab, self.issued, self.words = lab, issued, words
        self.wording = Wording(lab.name, lab.lesson(issued), words)
        self.lesson, self.undefined = self.wording.lesson, words(Word.UNDEFINED)
        self.title = self.wording.prose("lab.title", lab.title)
        self.purpose = self.wording.prose("lab.purpose", lab.purpose)
        self.fields: dict[str, Field] = {}
        self.places: dict[str, Place] = {}
        for index, sheet in enumerate(self.lesson.sheets):
            for step in sheet.steps:
                for field, table in placed_fields(step):
                    rows = _rows(field, table)
                    self._add(
                        field, Place(-1, None, None, rows) if is_hidden(field) else Place(index, step, table, rows)
                    )
        for working in self.lesson.workings:
            self._add(working, Place(-1, None, None, _rows(working, None)))
        present = {name: field for name, field in self.fields.items() if only is None or name in only}
        self.givens = {name: field for name, field in present.items() if isinstance(field, Given)}
        self.free = {name: field for name, field in present.items() if isinstance(field, Free)}
        self.pasted = {name for name, field in self.fields.items() if isinstance(field, Pasted)}
        self.tasks = {name: field for name, field in present.items() if isinstance(field, Task)}
        self.marked: dict[str, Marked] = {
            name: field
            for name, field in present.items()
            if isinstance(field, Task | Choice | Goal) and not isinstance(field, Prediction)
        }
        self.findings = [field for field in self.fields.values() if isinstance(field, Finding)]
        self.uses = {name: names_in(formulas_of(field)) for name, field in self.fields.items()}
        self._sources: dict[str, frozenset[str]] = {}
        self._needs: dict[str, list[str]] = {}
        self.opening = lab.opening(self.issued)
        self._check_names()
        self._results: dict[Any, Columns] = {}

    def _add(self, field: Field, place: Place) -> None:
        if field.name in self.fields:
            raise DefinitionError(f"{self.lab.name}: the name {field.name} is used twice")
        self.fields[field.name], self.places[field.name] = field, place

    def _check_names(self) -> None:
        used = [name for names in self.uses.values() for name in names]
        used += names_in(mistake.formula for task in self.tasks.values() for mistake in task.mistakes)
        used += names_in(rule.formula for rule in self.lesson.rules)
        used += [name for field in self.fields.values() for name in getattr(field, "after", ())]
        used += [field.ties for field in self.fields.values() if isinstance(field, Choice) and field.ties]
        used += [name for step in self.steps() for chart in charts_of(step) for name in (chart.x, *chart.columns)]
        if unknown := sorted(set(used) - self.fields.keys()):
            raise DefinitionError(f"{self.lab.name}: unknown name {', '.join(unknown)}")
        for name, given in self.givens.items():
            count, rows = len(as_column(getattr(self.opening, name))), self.places[name].rows
            if count > rows or (count < rows and not isinstance(given, Entry)):
                raise InvalidValueError(f"{name} needs {rows} values, not {count}")

    def steps(self) -> Iterator[Step]:
        return (step for sheet in self.lesson.sheets for step in sheet.steps)

    def sources(self, name: str) -> frozenset[str]:
        """Every field that `name` depends on, however indirectly."""
        if name not in self._sources:
            self._sources[name] = frozenset()
            self._sources[name] = frozenset(used := self.uses.get(name, ())).union(*map(self.sources, used))
        return self._sources[name]

    def needs(self, name: str) -> list[str]:
        """The tasks and choices that must be correct before `name` may show."""
        if name not in self._needs:
            waits = set(self.sources(name))
            for source in (name, *self.sources(name)):
                waits.update(getattr(self.fields.get(source), "after", ()))
            self._needs[name] = [marked for marked in self.marked if marked in waits]
        return self._needs[name]

    def texts(self, name: str) -> list[str]:
        """The words that a formula can give, so that its cell can have room for them."""
        field = self.fields[name]
        own = [text for formula in formulas_of(field) for text in strings_in(formula) if text]
        if isinstance(field, Given):
            return [value for value in self.columns(self.issued).get(name, ()) if isinstance(value, str)]
        return own or [text for used in self.uses[name] if used != name for text in self.texts(used)]

    def is_optional(self, name: str) -> bool:
        step = self.places[name].step
        return bool(step and (step.optional or self.lesson.sheets[self.places[name].sheet].further))

    @cached_property
    def starting(self) -> Columns:
        return self.columns(self.issued)

    @cached_property
    def guarded(self) -> dict[str, Given]:
        """The inputs that block their dependants when they are bad."""
        return {name: given for name, given in self.givens.items() if not isinstance(given, Entry | Record)}

    @cached_property
    def levels(self) -> dict[str, int]:
        """For each field, the last sheet whose inputs it needs; -1 for none."""
        own = {name: self.places[name].sheet for name in self.guarded}
        return {name: max(own.get(source, -1) for source in (name, *self.sources(name))) for name in self.fields}

    @cached_property
    def coverage(self) -> dict[int, set[int]]:
        """For each level, the levels whose inputs its guard watches. A slip in part 2 leaves parts 1 and 3 alone."""
        links = [(self.levels[name], used) for name, used in self.uses.items()]
        links += [(self.rule_level(rule), names_in([rule.formula])) for rule in self.lesson.rules]
        covered = {level: {level} for level in self.levels.values() if level >= 0}
        for level, used in sorted(links):
            for name in used:
                covered.get(level, set()).update(covered.get(self.levels[name], ()))
        return covered

    def rule_level(self, rule: Rule) -> int:
        return max(self.levels[name] for name in names_in([rule.formula]))

    def columns(self, given: Any) -> Columns:
        """The inputs as the cells hold them. A pasted column ends where its contents do."""
        columns = {name: as_column(getattr(given, name)) for name in (*self.givens, *self.free)}
        for name, labels in self._labels.items():
            columns[name] = tuple(labels.get(value, value) for value in columns[name])
        for name in columns.keys() - self.pasted:
            columns[name] += (None,) * (self.places[name].rows - len(columns[name]))
        return columns

    @cached_property
    def _labels(self) -> dict[str, dict[Any, str]]:
        return {name: one.domain.labels(self.words) for name, one in self.givens.items() if one.domain.options}

    def with_columns(self, columns: Columns, base: Any = None) -> Any:
        """The issued inputs, or `base`, with the contents of these cells."""
        changes = {}
        for name, values in columns.items():
            domain = cast(Given | Free, self.fields[name]).domain
            labels = domain.labels(self.words)
            # A pasted column's formulas read English as it is spelt.
            if labels and (name not in self.pasted or list(labels) != list(labels.values())):
                meant = {label.lower(): option for option, label in labels.items()}
                values = tuple(meant.get(as_text(value).strip().lower(), value) for value in values)
            values = tuple(map(domain.tidy, values))
            changes[name] = values if self.places[name].table or name in self.pasted else values[0]
        return replace(self.opening if base is None else base, **changes)

    def problems(self, given: Any) -> list[Problem]:
        """What is wrong with the inputs, as the sheet's own guards would find it."""
        unsound = [
            Problem(self.levels[name], [name], f"must be {field.domain.wording}")
            for name, field in self.guarded.items()
            if not all(map(field.domain.accepts, as_column(getattr(given, name))))
        ]
        blocked = self.blocked(unsound)
        rules = ((self.rule_level(rule), rule) for rule in self.lesson.rules)
        broken = [(level, rule) for level, rule in rules if level not in blocked and not rule.holds(given)]
        return unsound + [Problem(level, names_in([rule.formula]), rule.message) for level, rule in broken]

    def blocked(self, problems: Sequence[Problem]) -> set[int]:
        """The levels whose cells show nothing while these problems stand."""
        return {level for level, covered in self.coverage.items() if any(one.level in covered for one in problems)}

    def _from_library(self, given: Any) -> Columns:
        def worded(value: Value) -> Value:
            return self.undefined if value is None or value == UNDEFINED else self.wording.term(value)

        results = {name: tuple(map(worded, as_column(column))) for name, column in self.lab.expected(given).items()}
        return results | self.repeated(ChainMap(results, self.columns(given))) if self._repeats else results

    def repeated(self, known: Mapping[str, tuple[Value, ...]]) -> Columns:
        """The results that follow from `known`, because their formulas only repeat it."""
        found: Columns = {}
        both = ChainMap(found, cast(Columns, known))
        for name, references in self._repeats.items():
            if name not in known:
                with suppress(KeyError, IndexError):
                    found[name] = tuple(_value_of(text, row, both) for row, text in enumerate(references))
        return found

    @cached_property
    def _repeats(self) -> dict[str, Sequence[str]]:
        """For each formula that only repeats cells or a term, its text in each row; what it repeats comes first."""
        repeats = {}
        for name, field in self.fields.items():
            if isinstance(field, Computed | Working) and all(map(_REPEAT.fullmatch, formulas_of(field))):
                repeats[name] = [*formulas_of(field)] * (self.places[name].rows // len(formulas_of(field)))
        return dict(sorted(repeats.items(), key=lambda item: len(self.sources(item[0]))))

    def answers(self, given: Any, *, sentences: bool = True) -> Columns:
        """What the library says that each cell should show at sound inputs."""
        if (known := self._results.get(given)) is None:
            if len(self._results) >= _MOST_RESULTS_KEPT:
                self._results.clear()
            known = self._results[given] = self._from_library(given)
        results = dict(known)
        if sentences:
            rows = {finding.name: self.places[finding.name].rows for finding in self.findings}
            results |= self.worded(self.findings, rows, self.columns(given) | results)
        return results

    def worded(self, findings: Sequence[Finding], rows: Mapping[str, int], known: Columns) -> Columns:
        """The sentences that follow from `known`, and the cells that repeat them, which other sentences may quote."""
        found: Columns = {}
        while True:
            found |= worded_findings([one for one in findings if one.name not in found], rows, known | found)
            if not (repeats := self.repeated(known | found)):
                return found
            found |= repeats


def _value_of(text: str, row: int, known: Mapping[str, tuple[Value, ...]]) -> Value:
    reference = next((part for part in parse(text) if isinstance(part, Reference)), None)
    if not reference:
        return "".join(strings_in(text))
    return known[reference.name][row] if reference.this_row else known[reference.name][reference.rows][0]


def worded_findings(findings: Iterable[Finding], rows: Mapping[str, int], known: Columns) -> Columns:
    """What each sentence should say. One that names a value which is not known is left out."""

    def sentence(finding: Finding, row: int) -> str:
        value_of = partial(_value_of, row=row, known=ChainMap(worded, known))
        matching = (text for (name, value), text in finding.cases.items() if value_of(name) == value)
        return sentence_text(next(matching, finding.label), value_of)

    worded: Columns = {}
    pending, before = list(findings), -1
    while len(worded) > before:  # A sentence may be a part of another.
        before = len(worded)
        for finding in (one for one in pending if one.name not in worded):
            with suppress(KeyError, IndexError):
                worded[finding.name] = tuple(sentence(finding, row) for row in range(rows[finding.name]))
    return worded
