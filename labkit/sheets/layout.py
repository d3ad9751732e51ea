"""Gives every cell its address. This is the only place that counts rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from labkit.model import checks
from labkit.model.cells import WORKINGS, Cells, Edition, Quote
from labkit.model.design import Design
from labkit.model.edition import edition_cells, options_name
from labkit.model.fields import TEXT, Choice
from labkit.model.lab import Sheet
from labkit.model.phrases import Frame
from labkit.model.sheet_kinds import EntrySheet, OwnerPages, PasteSheet
from labkit.model.words import filled
from labkit.sheets.address import Address, Area, Places, compile_formula, reference
from labkit.sheets.blocks import SheetLayout
from labkit.sheets.book import Book, Cell
from labkit.sheets.manifest import digest_of, manifest_of
from labkit.sheets.own_layouts import EntryLayout, OwnerLayout, PasteLayout
from labkit.sheets.page import Box, Page
from labkit.sheets.stamp import STAMP_NAME, Stamp, number_of
from labkit.sheets.tryout_search import tryouts

_STAMP_COLUMN = 4
_LAYOUTS: dict[type[Sheet], type[SheetLayout]] = {
    EntrySheet: EntryLayout,
    PasteSheet: PasteLayout,
    OwnerPages: OwnerLayout,
}


@dataclass(frozen=True)
class Layout:
    pages: list[Page]
    places: dict[str, list[Address]]
    book: Book
    """The named cells, with no results yet."""
    public_names: set[str]
    stamp: Stamp
    """With its manifest."""


def _workings(design: Design, cells: Mapping[str, Cells], places: dict[str, list[Address]]) -> Page:
    """The hidden sheet: each run of cells under the last, its name beside it."""
    page, row = Page(WORKINGS, [240, 400], hidden=True), 2
    page.boxes.append(Box(Address(WORKINGS, 1, 1), 1, "text", design.words(Frame.WORKINGS)))
    # A drop-down shows its options in the format of their own cells.
    formats = {
        options_name(one): one.fmt for one in design.fields.values() if isinstance(one, Choice) and one.fmt != TEXT
    }
    for name, one in cells.items():
        if name not in places:
            places[name] = [Address(WORKINGS, row + offset, 2) for offset in range(one.rows)]
            page.boxes.append(Box(Address(WORKINGS, row, 1), 1, "text", name))
            page.boxes += [Box(at, 1, "text", fmt=formats[name]) for at in places[name] if name in formats]
            row += one.rows
    return page


def byline(design: Design, stamp: Stamp) -> str:
    words, minutes = design.words, design.lab.minutes
    parts = {
        design.purpose: True,
        words(Frame.MINUTES, minutes=minutes): minutes,
        words(Frame.WORKED): stamp.edition is Edition.WORKED and design.marked,
        words(Frame.COURSE, course=stamp.course): stamp.course,
        words(Frame.LEARNER, name=stamp.learner and stamp.learner.name): stamp.learner,
        words(Frame.COPY, number=number_of(stamp.copy)): stamp.copy,
    }
    return " ".join(text for text, applies in parts.items() if applies)


def _spelt(quote: Quote, places: Places) -> str:
    if not quote.name:
        return quote.text
    cells = places[quote.name]
    formula = compile_formula(quote.formula, places, cells[0].sheet, quote.row)
    formula = formula if cells[1:] else formula.replace("$", "")  # Only what is filled down needs its pins.
    return filled(quote.text, {"cell": cells[quote.row].a1, "formula": formula})


@dataclass(frozen=True)
class _Addresses:
    """Equal for variants whose names have the same cells, and which so spell a formula alike."""

    references: str
    places: Places = field(compare=False)


@lru_cache(maxsize=32)
def _first_with(addresses: _Addresses) -> _Addresses:
    """One object for them all, which is quick to compare."""
    return addresses


@lru_cache(maxsize=8192)
def _written(
    addresses: _Addresses, name: str, formulas: tuple[str, ...], array: int
) -> tuple[dict[Address, Cell], str]:
    """A name's formulas over addresses, and their digests."""
    places, contents, digests = addresses.places, {}, []
    for row, at in enumerate(places[name][:: array or 1]):
        formula = formulas[row if len(formulas) > 1 else 0]
        area = Area(*at, at.row + array - 1, at.column) if array else None
        contents[at] = Cell(None, compile_formula(formula, places, at.sheet, row), area)
        digests.append(digest_of(formula, row, array, places))
    return contents, "".join(digests)


def _contents(
    cells: Iterable[Cells], places: Places, names: Mapping[str, str]
) -> tuple[dict[Address, Cell], dict[str, str]]:
    """With the digests of each name that has formulas."""
    addresses, contents, digests = _first_with(_Addresses(repr(names), places)), dict[Address, Cell](), {}
    for one in cells:
        if one.formulas:
            formulas, digests[one.name] = _written(addresses, one.name, tuple(one.formulas), one.array)
            contents |= formulas
        else:
            values = zip(places[one.name], [_spelt(quote, places) for quote in one.quotes] or one.values, strict=False)
            contents |= {at: Cell(value) for at, value in values if value is not None}
    return contents, digests


def lay_out(design: Design, stamp: Stamp, *, tests: bool = True) -> Layout:
    """Without the tests to try, which take a while to derive, every field has the same address."""
    cells = edition_cells(
        design, stamp.edition, tryouts(design) if tests and stamp.edition is not Edition.GRADED else ()
    )
    places, line = dict[str, list[Address]](), byline(design, stamp)
    pages = [
        _LAYOUTS.get(type(sheet), SheetLayout)(design, cells, index, places, line).lay_out()
        for index, sheet in enumerate(design.lesson.sheets)
    ]
    pages.append(_workings(design, cells, places))
    names = {name: reference(at) for name, at in places.items()}
    contents, digests = _contents((one for one in cells.values() if one.is_written(stamp.edition)), places, names)
    book = Book([page.name for page in pages], contents, names)
    stamp = replace(stamp, manifest=manifest_of(design, cells, digests, book, places))
    chunks = stamp.chunks()
    # In a column of its own, since its length follows from all the rest.
    places[STAMP_NAME] = [Address(WORKINGS, row, _STAMP_COLUMN) for row, _ in enumerate(chunks, 2)]
    contents.update(zip(places[STAMP_NAME], map(Cell, chunks), strict=True))
    book.names[STAMP_NAME] = reference(places[STAMP_NAME])
    public = {name for name in design.fields if design.places[name].sheet >= 0} | {checks.TASKS_CORRECT}
    return Layout(pages, places, book, public, stamp)
