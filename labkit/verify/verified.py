"""No workbook leaves labkit unverified."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

from labkit.course.course import Course
from labkit.errors import DefinitionError
from labkit.model.cells import Edition
from labkit.model.design import Design
from labkit.sheets.address import Address
from labkit.sheets.book import Book, Cell
from labkit.sheets.package import zipped
from labkit.sheets.read import read_book
from labkit.sheets.restamp import restamped
from labkit.sheets.stamp import Stamp
from labkit.sheets.write import Written, write
from labkit.verify.compare import Verification
from labkit.verify.opened import Opened


def _formulas(book: Book) -> dict[Address, object]:
    return {at: cell[1:] for at, cell in book.cells.items() if cell.formula}


def _verification(opened: Opened, written: Written) -> Verification:
    """Loading an engine is slow, so the writer's serves again where the file has just the formulas that it holds."""
    verification = Verification(opened, slow_probes=opened.stamp.edition is Edition.WORKED)
    read, laid_out = opened.book, written.layout.book
    if read.names.items() >= laid_out.names.items() and _formulas(read) == _formulas(laid_out):
        written.engine.load(read)
        verification.engine = written.engine
    return verification


def _refuse(design: Design, difference: object) -> NoReturn:
    raise DefinitionError(f"{design.lab.name} does not agree with the library, so nothing was written.\n  {difference}")


def verified_copies(design: Design, stamps: Sequence[Stamp], course: Course | None = None) -> list[bytes]:
    """A file for each stamp, where they differ only in whose copy it is. Any that must name nobody goes first.

    The first is read back, and its formulas must give the library's numbers. The others must read back the same as it.
    """
    written = write(design, stamps[0])
    files = [zipped(written.parts)]
    first = Opened.from_bytes(files[0], course)
    for difference in _verification(first, written).differences():
        _refuse(design, difference)
    for stamp in stamps[1:]:
        parts, texts = restamped(written.parts, written.layout, design, stamp)
        files.append(zipped(parts))
        expected = replace(first.book, cells=first.book.cells | {at: Cell(text) for at, text in texts.items()})
        if read_book(files[-1]) != expected:
            _refuse(design, "A copy differs from the file that was verified.")
    return files


def verified_workbook(design: Design, stamp: Stamp, course: Course | None = None) -> bytes:
    return verified_copies(design, [stamp], course)[0]
