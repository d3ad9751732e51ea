"""A labkit workbook read from a file, beside today's lab. What the two share can be verified and marked."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import Any

from labkit.course.course import Course
from labkit.errors import WorkbookError
from labkit.model.cells import Role
from labkit.model.design import Columns, Design, formulas_of
from labkit.model.fields import Choice, Free, Given, Goal, Task
from labkit.model.formula import inline
from labkit.model.guards import INPUTS_OK
from labkit.model.lab import Lab
from labkit.model.values import Value
from labkit.model.words import Words
from labkit.sheets.address import Address, compile_formula, shared_cells
from labkit.sheets.book import Book
from labkit.sheets.manifest import Issued, Manifest
from labkit.sheets.read import read_book
from labkit.sheets.stamp import STAMP_NAME, Stamp, read_stamp
from labkit.verify import format_1

_MOST_ADDED_ROWS = 1000
# A lab's editions, and a class's hand-ins, mostly share their design.
_design = lru_cache(maxsize=64)(Design)


@lru_cache(maxsize=64)
def _holding(lab: Lab[Any], names: frozenset[str]) -> Lab[Any]:
    """The lab with probes that leave these inputs alone, for a file that has no cells for them."""

    def probes(given: Any) -> Iterator[Any]:
        held = {name: getattr(given, name) for name in names}
        return (replace(probe, inputs=replace(probe.inputs, **held)) for probe in lab.probes(given))

    return replace(lab, probes=probes)


def _shared_design(today: Design, stamp: Stamp, manifest: Manifest) -> Design:
    def is_shared(name: str) -> bool:
        field, issued = today.fields[name], manifest.names.get(name)
        if isinstance(field, Goal):
            return name in stamp.points
        role = Role.INPUT if isinstance(field, Given | Free) else Role.ANSWER
        return issued is not None and (issued.role, issued.rows) == (role, today.places[name].rows)

    wanted = [name for name, field in today.fields.items() if isinstance(field, Given | Free | Task | Choice | Goal)]
    shared = frozenset(filter(is_shared, wanted))
    if len(shared) == len(wanted):
        return today
    return _design(
        _holding(today.lab, frozenset({*today.givens, *today.free} - shared)), today.issued, today.words, shared
    )


@dataclass
class Opened:
    book: Book
    stamp: Stamp
    manifest: Manifest
    design: Design
    """Today's lab at the issued inputs and terms, with only the inputs and tasks that the file has."""

    @classmethod
    def from_bytes(cls, data: bytes, course: Course | None = None, *, lazily: bool = False) -> "Opened":
        """Only `course` can bring in a lab or a question of an instructor's own. The file never names code.

        `lazily` leaves the hidden workings, which are most of a file, unread until a cell of them is asked for.
        """
        book, course = read_book(data, sparing=STAMP_NAME * lazily), course or Course()
        stamp = read_stamp(book)
        if stamp.lab not in (*course.known_labs, "analysis"):
            raise WorkbookError(
                f"is from the lab {stamp.lab[:60]!r}, which this labkit lacks; give --course with the course file that "
                "names it, or upgrade labkit"
            )
        lab = course.lab(stamp.lab, skipping=False)
        known = {one.name for one in fields(lab.inputs)}
        inputs = type(lab.inputs)(
            **{name: value for name, value in lab.upgraded(stamp.inputs).items() if name in known}
        )
        terms = stamp.manifest.terms if stamp.manifest else format_1.terms()
        today = _design(lab, inputs, Words(course.words.replaced | dict(terms)))
        manifest = stamp.manifest or format_1.derived_manifest(book, stamp, today)
        return cls(book, stamp, manifest, _shared_design(today, stamp, manifest))

    @property
    def cells(self) -> Mapping[str, Issued]:
        return self.manifest.names

    @cached_property
    def guards(self) -> list[str]:
        """The names of the cells that hold 1 while the inputs are sound."""
        return [name for name in self.places if name.startswith(INPUTS_OK)]

    @cached_property
    def places(self) -> dict[str, list[Address]]:
        """Where each name's cells are now. A name that is lost, or no longer fits its table, is left out."""
        places = {}
        for name, one in self.cells.items():
            area = self.book.area(name)
            if area and name in self.design.pasted and area.shape == (one.rows, 1):
                places[name] = shared_cells(area)
            elif area and area.left == area.right and one.rows <= area.size <= one.rows + _MOST_ADDED_ROWS:
                cells = shared_cells(area) if area.size == one.rows else self._without_inserted_rows(name, area.cells())
                if len(cells) == one.rows:
                    places[name] = cells
        return places

    def _without_inserted_rows(self, name: str, cells: list[Address]) -> list[Address]:
        """A row inserted in a table stretches its names, but holds none of the table's inputs."""
        place = self.design.places.get(name.removeprefix("check_"))
        columns = place.table.columns if place and place.table else ()
        issued = [
            area
            for one in columns
            if one.name in self.cells and one.name not in self.design.tasks and (area := self.book.area(one.name))
        ]
        rows = {
            at.row - area.top
            for area in issued
            if area.size == len(cells)
            for at in area.cells()
            if at in self.book.cells
        }
        return [at for offset, at in enumerate(cells) if offset in rows]

    def require(self, names: Iterable[str]) -> None:
        if lost := [name for name in names if name not in self.places]:
            raise WorkbookError(
                f"has lost the cells named {lost[0]}, or their table has changed size; undo that, or start from a "
                "fresh copy"
            )

    def stored(self, name: str) -> tuple[Value, ...]:
        return tuple(self.book.at(at).value for at in self.places[name])

    def used(self, name: str) -> list[Address]:
        """A name's cells. A pasted column's end with the last that holds something."""
        cells = self.places[name]
        if name in self.design.pasted and (area := self.book.area(name)):
            return cells[: max((at.row - area.top + 1 for at in area.among(self.book.cells)), default=0)]
        return cells

    def writes(self, columns: Columns) -> Iterator[tuple[Address, Value]]:
        for name, values in columns.items():
            yield from zip(self.places[name], values, strict=name not in self.design.pasted)

    def compile(self, formula: str, home: str, row: int) -> str:
        """One of today's formulas over this file's cells; empty where the file has too little to spell it with."""
        spelt = inline(formula, self.places, self._definition)
        return compile_formula(spelt, self.places, home, row) if spelt else ""

    def _definition(self, name: str) -> str:
        formulas = formulas_of(self.design.fields[name]) if name in self.design.fields else ()
        return formulas[0] if len(formulas) == 1 else ""

    def model_formula(self, name: str, row: int) -> str:
        """Today's formula for a cell, with no guard around it; empty where there is none."""
        formulas = formulas_of(self.design.fields[name]) if name in self.design.fields else ()
        formula = formulas[0] if len(formulas) == 1 else formulas[row] if row < len(formulas) else ""
        return self.compile(formula, self.places[name][row].sheet, row)
