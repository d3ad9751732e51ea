"""A lab's lesson for one set of issued inputs: what depends on what, and what every cell should show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from labkit.errors import DefinitionError, InvalidValueError
from labkit.model.fields import (
    Choice,
    Computed,
    Entry,
    Field,
    Finding,
    Given,
    Goal,
    Marked,
    Prediction,
    Record,
    Task,
    Working,
)
from labkit.model.formula import Reference, first_of, literal, names_in, parse, sentence_formula, sentence_text
from labkit.model.lab import Lab, Rule, Step, Table, charts_of, placed_fields
from labkit.model.values import UNDEFINED, Value, as_column

Columns = dict[str, tuple[Value, ...]]


class Place(NamedTuple):
    sheet: int
    step: Step | None
    table: Table | None
    rows: int


class Problem(NamedTuple):
    """A bad input."""

    level: int
    name: str
    message: str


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


class Design:
    """Everything that follows from a lab and the inputs that it was issued with."""

    def __init__(self, lab: Lab[Any], issued: Any) -> None:
        self.lab, self.issued, self.lesson = lab, issued, lab.lesson(issued)
        self.fields: dict[str, Field] = {}
        self.places: dict[str, Place] = {}
        for index, sheet in enumerate(self.lesson.sheets):
            for step in sheet.steps:
                for field, table in placed_fields(step):
                    self._add(field, Place(index, step, table, table.rows if table else 1))
        for working in self.lesson.workings:
            self._add(working, Place(-1, None, None, working.rows))
        self.givens = {name: field for name, field in self.fields.items() if isinstance(field, Given)}
        self.tasks = {name: field for name, field in self.fields.items() if isinstance(field, Task)}
        self.marked: dict[str, Marked] = {
            name: field
            for name, field in self.fields.items()
            if isinstance(field, Task | Choice | Goal) and not isinstance(field, Prediction)
        }
        self.uses = {name: names_in(formulas_of(field)) for name, field in self.fields.items()}
        self._sources: dict[str, frozenset[str]] = {}
        self._check_names()
        self._library = lru_cache(maxsize=32)(lab.expected)

    def _add(self, field: Field, place: Place) -> None:
        if field.name in self.fields:
            raise DefinitionError(f"{self.lab.name}: the name {field.name} is used twice")
        self.fields[field.name], self.places[field.name] = field, place

    def _check_names(self) -> None:
        used = [name for names in self.uses.values() for name in names]
        used += names_in(mistake.formula for task in self.tasks.values() for mistake in task.mistakes)
        used += names_in(rule.formula for rule in self.lesson.rules)
        used += [name for field in self.fields.values() for name in getattr(field, "after", ())]
        used += [name for step in self.steps() for chart in charts_of(step) for name in (chart.x, *chart.columns)]
        if unknown := sorted(set(used) - self.fields.keys()):
            raise DefinitionError(f"{self.lab.name}: unknown name {', '.join(unknown)}")
        for name, given in self.givens.items():
            count, rows = len(as_column(getattr(self.issued, name))), self.places[name].rows
            if count > rows or (count < rows and not isinstance(given, Entry)):
                raise InvalidValueError(f"{name} needs {rows} values, not {count}")

    def steps(self) -> Iterator[Step]:
        return (step for sheet in self.lesson.sheets for step in sheet.steps)

    def sources(self, name: str) -> frozenset[str]:
        """Every field that `name` depends on, however indirectly."""
        if name not in self._sources:
            self._sources[name] = frozenset()
            self._sources[name] = frozenset(self.uses[name]).union(*map(self.sources, self.uses[name]))
        return self._sources[name]

    def needs(self, name: str) -> list[str]:
        """The tasks and choices that must be correct before `name` may show."""
        waits = set(self.sources(name))
        for source in (name, *self.sources(name)):
            waits.update(getattr(self.fields[source], "after", ()))
        return [marked for marked in self.marked if marked in waits]

    def is_optional(self, name: str) -> bool:
        step = self.places[name].step
        return bool(step and step.optional)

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
        """The inputs as the cells hold them."""
        columns = {name: as_column(getattr(given, name)) for name in self.givens}
        return {name: values + (None,) * (self.places[name].rows - len(values)) for name, values in columns.items()}

    def with_columns(self, columns: Columns, base: Any = None) -> Any:
        """The issued inputs, or `base`, with the contents of these cells."""
        tidy = {name: tuple(map(self.givens[name].domain.tidy, values)) for name, values in columns.items()}
        changes = {name: values if self.places[name].table else values[0] for name, values in tidy.items()}
        return replace(self.issued if base is None else base, **changes)

    def problems(self, given: Any) -> list[Problem]:
        """What is wrong with the inputs, as the sheet's own guards would find it."""
        unsound = [
            Problem(self.levels[name], name, f"must be {field.domain.wording}")
            for name, field in self.guarded.items()
            if not all(map(field.domain.accepts, as_column(getattr(given, name))))
        ]
        blocked = self.blocked(unsound)
        rules = ((self.rule_level(rule), rule) for rule in self.lesson.rules)
        broken = [(level, rule) for level, rule in rules if level not in blocked and not rule.holds(given)]
        return unsound + [Problem(level, names_in([rule.formula])[0], rule.message) for level, rule in broken]

    def blocked(self, problems: Sequence[Problem]) -> set[int]:
        """The levels whose cells show nothing while these problems stand."""
        return {level for level, covered in self.coverage.items() if any(one.level in covered for one in problems)}

    def answers(self, given: Any, *, sentences: bool = True) -> Columns:
        """What the library says that each cell should show at sound inputs."""
        results: Columns = {
            name: tuple(UNDEFINED if value is None else value for value in as_column(column))
            for name, column in self._library(given).items()
        }
        if sentences:
            known = self.columns(given) | results
            findings = (field for field in self.fields.values() if isinstance(field, Finding))
            results |= {finding.name: (_worded(finding, known),) for finding in findings}
        return results


def _worded(finding: Finding, known: Columns) -> str:
    def value_of(text: str) -> Value:
        reference = next(part for part in parse(text) if isinstance(part, Reference))
        return known[reference.name][reference.rows][0]

    matching = (text for (name, value), text in finding.cases.items() if value_of(name) == value)
    return sentence_text(next(matching, finding.label), value_of)
