"""Reads the chosen columns of a table of cases, in one pass."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NoReturn

import pyarrow.compute as pc

from labkit.errors import LabkitError
from labkit.labels import LONGEST_TYPE, MISSING, Coded, category, listed
from labkit.spelling import plain_text
from labkit.tables.cell_text import AmountColumn, CategoryColumn, NumberColumn, as_text
from labkit.tables.columns import Batch, Table

MOST_TYPES, MOST_CLASSES = 50, 100_000


@dataclass(frozen=True)
class Choice:
    """The columns that could hold what an option names. They are one column if they agree."""

    option: str
    columns: Sequence[int]


def title_of(table: Table, at: int) -> str:
    return plain_text(table.titles[at])[:LONGEST_TYPE] or f"column {at + 1}"


def refuse(table: Table, row: int | None, problem: str) -> NoReturn:
    raise LabkitError(f"{table.path}{'' if row is None else f', row {row}'}: {problem}.")


def _reader(table: Table, choice: Choice) -> NumberColumn | CategoryColumn:
    stop: Callable[[int | None, str], NoReturn] = partial(refuse, table)
    if choice.option in ("score", "amount"):
        return NumberColumn(stop) if choice.option == "score" else AmountColumn(stop)
    most, what = (MOST_TYPES, "record types") if choice.option == "by" else (MOST_CLASSES, "different values")

    def too_many(row: int, values: list[str]) -> NoReturn:
        title = title_of(table, choice.columns[0])
        stop(row, f"{title!r} has more than the limit of {most:,} {what}: {listed(values, 8)} Check --{choice.option}")

    return CategoryColumn(stop, most, too_many)


def _value(text: str) -> float | str:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return category(text)


def _agree(one: Any, other: Any) -> bool:
    one, other = as_text(one), as_text(other)
    differ = pc.not_equal(one, other)
    pairs = zip(pc.filter(one, differ), pc.filter(other, differ), strict=True)
    return all(_value(left.as_py()) == _value(right.as_py()) for left, right in pairs)


def _ask(table: Table, choice: Choice) -> NoReturn:
    titles = [title_of(table, at) for at in choice.columns]
    if len({*map(category, titles)}) < len(titles):
        places = " and ".join(f"{at + 1} ({title!r})" for at, title in zip(choice.columns, titles, strict=True))
        problem = f"columns {places} differ. Name one by its position, as in --{choice.option} {choice.columns[0] + 1}"
    else:
        role = "the true label, not the model's own" if choice.option == "label" else f"the {choice.option}"
        problem = f"more than one column could be meant: {listed(titles)}. Name {role}, with --{choice.option}"
        problem += ", and repeat it to compare models" if choice.option == "score" else ""
    refuse(table, None, problem)


def read_choices(table: Table, choices: Sequence[Choice]) -> list[Any]:
    """For each choice, an array of numbers or a `Coded`."""

    def job(batches: Iterator[Batch]) -> list[Any]:
        readers = [_reader(table, choice) for choice in choices]
        for rows, columns in batches:
            for choice in choices:
                if not all(_agree(columns[choice.columns[0]], columns[twin]) for twin in choice.columns[1:]):
                    _ask(table, choice)
            for choice, reader in zip(choices, readers, strict=True):
                reader.add(columns[choice.columns[0]], rows)
        if not readers[0].parts:
            raise LabkitError(f"{table.path} has a header and no rows below it. Add at least one scored case.")
        for amounts in (reader for reader in readers if isinstance(reader, AmountColumn)):
            for scores in (reader for reader in readers if type(reader) is NumberColumn):
                amounts.beside(scores)
        return [reader.finish() for reader in readers]

    return table.read(sorted({at for choice in choices for at in choice.columns}), job)


def _two_valued(column: Coded) -> Coded | None:
    """A gap counts as the commoner value, as when only the cases that were reviewed have a label."""
    known = [at for at, value in enumerate(column.values) if value not in MISSING]
    if len(known) != 2:
        return None
    known.sort(key=lambda at: -int((column.codes == at).sum()))
    return replace(
        column, codes=(column.codes == known[1]).astype("u1"), spellings=[column.spellings[at] for at in known]
    )


def read_flags(table: Table, wanted: Sequence[int], step: int) -> dict[int, Coded]:
    """Every `step`th case, of those columns that turn out to hold two values."""

    def stop(*_: object) -> NoReturn:
        raise LabkitError

    def job(batches: Iterator[Batch]) -> dict[int, Coded]:
        readers, count = {at: CategoryColumn(stop, 3, stop) for at in wanted}, 0
        for rows, columns in batches:
            kept, count = slice(-count % step, None, step), count + len(rows)
            for at in list(readers):
                try:
                    readers[at].add(columns[at], rows)
                    readers[at].parts[-1] = readers[at].parts[-1][kept].copy()
                except LabkitError:
                    del readers[at]
        return {at: flag for at, reader in readers.items() if (flag := _two_valued(reader.finish()))}

    return table.read(wanted, job) if wanted else {}
