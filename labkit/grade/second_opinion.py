"""Asks LibreOffice about the formulas on which the engine cannot be trusted, in one launch for a whole class."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from labkit.errors import LabkitError
from labkit.grade.bench import Circuit
from labkit.grade.diagnosis import quoted
from labkit.grade.results import Counterexample, Mark, Outcome, Result
from labkit.model.fields import Task
from labkit.model.values import Value
from labkit.model.words import Words
from labkit.sheets.address import Address
from labkit.sheets.copies import Copies
from labkit.sheets.engine import same_result
from labkit.sheets.libreoffice import convert, find_soffice
from labkit.sheets.read import read_book

_MOST_CELLS = 2000
"""In one formula's circuit. Each is copied once for every trial."""
_CELLS_TO_A_FILE = 10_000

Writes = dict[Address, Value]


class Case(NamedTuple):
    writes: Writes
    expected: tuple[Value, ...]
    scope: tuple[bool, ...]
    described: Counterexample


class Appeal(NamedTuple):
    circuit: Circuit
    task: Task
    cases: list[Case]
    witness: tuple[Writes, tuple[Value, ...]] | None
    """The inputs as they were saved, and what the learner's application made of them."""
    words: Words


def _verdict(mark: Mark, appeal: Appeal, shown: Iterator[tuple[Value, ...]]) -> Mark:
    """LibreOffice speaks for the learner's application only if it gives what that one stored."""
    if appeal.witness and not all(map(same_result, appeal.witness[1], next(shown))):
        return mark
    for case, values in zip(appeal.cases, shown, strict=True):
        for actual, expected, counts in zip(values, case.expected, case.scope, strict=True):
            if counts and not appeal.task.accepts(actual, expected):
                found = replace(
                    case.described, expected=quoted(expected, appeal.words), actual=quoted(actual, appeal.words)
                )
                return replace(mark, outcome=Outcome.WRONG, hint=appeal.task.hint, counterexample=found, appeal=None)
    return replace(mark, outcome=Outcome.RIGHT, hint="", appeal=None)


def _inputs(appeal: Appeal) -> list[Writes]:
    return [*([appeal.witness[0]] if appeal.witness else []), *(case.writes for case in appeal.cases)]


def _recalculate(formulas: Sequence[Copies]) -> None:
    """Small ones share a file, since LibreOffice takes longer to open and save one than to calculate it."""
    import openpyxl

    files: list[list[Copies]] = []
    for copies in formulas:
        if not files or sum(one.size for one in (*files[-1], copies)) > _CELLS_TO_A_FILE:
            files.append([])
        files[-1].append(copies)
    with tempfile.TemporaryDirectory(prefix="labkit-") as name:
        sent = {}
        for number, together in enumerate(files):
            workbook, path = openpyxl.Workbook(), Path(name, f"{number}.xlsx")
            if added := [copies for copies in together if copies.add_to(workbook)]:
                workbook.save(path)
                sent[path] = added
        for added, path in zip(sent.values(), convert(list(sent), Path(name)), strict=True):
            with suppress(OSError, LabkitError):
                book = read_book(path.read_bytes())
                for copies in added:
                    copies.answer(book)


def settle(results: Sequence[Result]) -> None:
    """Replaces each mark to review that LibreOffice, where it is installed, can decide."""
    appeals = [(result, at, mark) for result in results for at, mark in enumerate(result.marks) if mark.appeal]
    if not appeals or not find_soffice():
        return
    # Learners who wrote the same formula share its copies, and most of its trials.
    books: dict[object, Copies] = {}
    for _, _, mark in appeals:
        circuit = mark.appeal.circuit
        if len(circuit.cells) <= _MOST_CELLS:
            copies = Copies(dict(circuit.cells), circuit.names, f"copy_{len(books)}")
            books.setdefault(_key(circuit), copies).ask(_inputs(mark.appeal))
    _recalculate(list(books.values()))
    for result, at, mark in appeals:
        circuit = mark.appeal.circuit
        if (answered := books.get(_key(circuit))) and answered.understood:
            shown = (answered.values(writes, circuit.outputs) for writes in _inputs(mark.appeal))
            result.marks[at] = _verdict(mark, mark.appeal, shown)


def _key(circuit: Circuit) -> object:
    return circuit.cells, frozenset(circuit.names.defined.items()), circuit.names.tables
