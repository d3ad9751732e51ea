"""Inputs to try a workbook on, beyond the lab's own probes."""

from collections.abc import Iterator
from random import Random
from typing import Any

from labkit.model.design import Design
from labkit.model.fields import Given
from labkit.model.lab import Probe
from labkit.model.values import Value
from labkit.numbers.require import is_number


def spoiled(design: Design, name: str, value: Value) -> Any:
    """The issued inputs, with `value` in the last cell of one input."""
    return design.with_columns({name: (*design.columns(design.issued)[name][:-1], value)})


def bad_inputs(design: Design) -> Iterator[Probe[Any]]:
    """One unusable input for each level of guard."""
    by_level = {design.levels[name]: given for name, given in design.guarded.items() if given.domain.kind != "text"}
    for given in by_level.values():
        yield Probe(f'text in "{given.label}"', spoiled(design, given.name, "n/a"))


def _nearby(given: Given, others: list[Value], current: Value, random: Random) -> Value:
    """A value likely to sit on an edge: equal to another input, one away from it, or at an end of its range."""
    domain = given.domain
    if domain.optional and random.random() < 0.15:
        return None
    numbers = [value for value in others if is_number(value)] or [domain.low]
    other, base = random.choice(numbers), current if is_number(current) else random.choice(numbers)
    if domain.kind == "moment":
        return round(random.choice([other, base]) + random.choice([0, 0, 1, -1, 30, 31, 7 * 1440, 1440]) / 1440, 10)
    pool = [other, other, base * 2, base / 2, base + 1, base - 1, domain.low, 1, 2]
    pool.append(random.uniform(domain.low, min(domain.high, 2 * max(numbers) + 1)))
    return round(random.choice(pool), 0 if domain.kind == "whole" else 4)


def wander(design: Design, seed: int, steps: int) -> Iterator[Probe[Any]]:
    """Seeded random walks through sound inputs, one from the issued inputs and one from each probe."""
    random = Random(seed)
    starts = [design.issued, *(probe.inputs for probe in design.lab.probes(design.issued))]
    movable = [given for given in design.guarded.values() if given.domain.kind != "text"]
    for start in starts:
        current = start
        for _ in range(steps // len(starts) + 1):
            for given in random.choices(movable, k=4):
                columns = design.columns(current)
                alike = (one for one in movable if one.domain.kind == given.domain.kind)
                column = list(columns[given.name])
                row = random.randrange(len(column))
                column[row] = _nearby(given, [v for one in alike for v in columns[one.name]], column[row], random)
                moved = design.with_columns({given.name: tuple(column)}, current)
                current = current if design.problems(moved) else moved
            yield Probe("other inputs", current)
