"""What a workbook was issued with: its names, its words and a digest of each supplied formula. It holds no answer."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from labkit.model.cells import Cells, Role
from labkit.model.design import Design
from labkit.model.fields import Choice, Finding
from labkit.model.formula import Reference, parse
from labkit.model.words import key_of
from labkit.sheets.address import Address, Area, Places
from labkit.sheets.book import Book
from labkit.sheets.references import skeleton

_DIGITS = 6
_IN_ARRAY = "-" * _DIGITS
"""The digest of a cell that an array formula above it fills."""
_NOWHERE = Address("", 2, 2)
_Run = tuple[str, int, int]
"""A name, and the first and last of its rows that a formula points at."""


class Issued(NamedTuple):
    """One name."""

    role: Role
    rows: int
    hidden: bool = False
    answer: str = ""
    """The name of the library's result that it should equal."""
    digests: str = ""
    """One for each row, where labkit wrote a formula."""

    def digest(self, row: int) -> str:
        return self.digests[row * _DIGITS : (row + 1) * _DIGITS]


@dataclass(frozen=True)
class Manifest:
    names: Mapping[str, Issued]
    terms: Mapping[str, str]
    """The label of each option, verdict and status, by its key."""
    options: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What each choice offered."""
    sentences: Sequence[Finding] = ()
    revision: int = 1
    as_written: str = ""
    """A digest of all the formulas' text, which spares looking at each one in a file that nobody has saved."""

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "names": {name: [one.role.name.lower(), *one[1:]] for name, one in self.names.items()},
            "sentences": [[one.name, one.label, list(one.cases.items())] for one in self.sentences],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Manifest":
        names = {name: Issued(Role[role.upper()], *rest) for name, (role, *rest) in data["names"].items()}
        sentences = [
            Finding(name, label, cases={tuple(case): text for case, text in cases})
            for name, label, cases in data["sentences"]
        ]
        return cls(names, data["terms"], data["options"], sentences, data["revision"], data["as_written"])

    def altered(self, book: Book, places: Places) -> Iterator[tuple[str, int]]:
        """The name and row of each formula that is not as issued, however an application has spelt or moved it."""
        supplied = [name for name, one in self.names.items() if one.digests]
        if not supplied or _text_digest(book, places, supplied) == self.as_written:
            return
        owners = {at: (name, row) for name, cells in places.items() for row, at in enumerate(cells)}

        def run(area: Area) -> _Run:
            corners = Address(area.sheet, area.top, area.left), Address(area.sheet, area.bottom, area.right)
            (name, first), (other, last) = (owners.get(at, ("", 0)) for at in corners)
            return name if name == other else "", first, last

        for name in supplied:
            for row, at in enumerate(places[name]):
                if self.names[name].digest(row) == _IN_ARRAY:
                    continue
                parts = skeleton(book.at(at).formula, book, at)
                runs = [run(part) for part in parts if isinstance(part, Area)]
                if _digest(_shape(parts), runs) != self.names[name].digest(row):
                    yield name, row


def _shape(parts: Iterable[object]) -> str:
    return "".join(part if isinstance(part, str) else "@" for part in parts)


def _digest(shape: str, runs: Sequence[_Run]) -> str:
    text = shape + "".join(f"|{name},{first},{last}" for name, first, last in runs)
    return f"{zlib.crc32(text.encode()):08x}"[:_DIGITS]


def _text_digest(book: Book, places: Places, supplied: Iterable[str]) -> str:
    formulas = (book.at(at).formula for name in supplied for at in places[name])
    return hashlib.sha256("\n".join([*formulas, *(book.names[name] for name in places)]).encode()).hexdigest()[:16]


@lru_cache(maxsize=4096)
def _shape_over_cells(formula: str) -> str:
    return _shape(skeleton(formula, Book([""], {}), _NOWHERE))


@lru_cache(maxsize=8192)
def _shape_over_names(formula: str) -> tuple[str, list[Reference]]:
    parts = parse(formula.removeprefix("="))
    over_cells = "=" + "".join(part if isinstance(part, str) else "A1" for part in parts)
    return _shape_over_cells(over_cells), [part for part in parts if isinstance(part, Reference)]


def digest_of(formula: str, row: int, array: int, places: Places) -> str:
    """For a formula over names in one row, which may be an array that fills so many cells."""
    shape, references = _shape_over_names(formula)
    rows = ((part.name, [row] if part.this_row else range(len(places[part.name]))[part.rows]) for part in references)
    return _digest(shape, [(name, run[0], run[-1]) for name, run in rows]) + _IN_ARRAY * (array - 1)


def manifest_of(
    design: Design, cells: Mapping[str, Cells], digests: Mapping[str, str], book: Book, places: Places
) -> Manifest:
    return Manifest(
        {
            name: Issued(one.role, one.rows, one.hidden, one.answer, digests.get(name, ""))
            for name, one in cells.items()
        },
        {key_of(term): design.words(term) for term in design.wording.terms.values()},
        {name: one.options for name, one in design.marked.items() if isinstance(one, Choice)},
        [finding for finding in design.findings if finding.name in cells],
        design.lab.revision,
        _text_digest(book, {name: places[name] for name in cells}, digests),
    )
