"""Writes a laid-out lab: its cells, names and charts go into the blank workbook."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from html import escape
from typing import NamedTuple

from labkit.errors import DefinitionError
from labkit.model.cells import WORKINGS
from labkit.model.design import Design
from labkit.model.values import CellError
from labkit.sheets.address import Address
from labkit.sheets.blank import Style, blank
from labkit.sheets.book import Book
from labkit.sheets.charts import draw
from labkit.sheets.engine import Engine, borrowed_engine
from labkit.sheets.layout import Layout, lay_out
from labkit.sheets.package import Parts, finish, sheet_part
from labkit.sheets.page import Page
from labkit.sheets.rows import TALLEST_ROW, calculated, constant, row_xml, with_rows
from labkit.sheets.saving import chart_xml
from labkit.sheets.stamp import Stamp
from labkit.sheets.theme import LOOKS

_WORKBOOK = "xl/workbook.xml"
_POINTS_PER_PIXEL, _LONGEST_FORMULA = 0.75, 8192
_Grid = dict[int, dict[int, tuple[int, str]]]
"""By row and column: the number of a cell's style, and the end of its element."""


def _drawn(page: Page, styles: Mapping[Style, int]) -> _Grid:
    """The style and text of every box."""
    grid: _Grid = defaultdict(dict)
    for (_, row, first), span, look, text, fmt, align in page.boxes:
        style = styles[look, fmt, align]
        grid[row][first] = style, constant(text)
        if span > 1 and (LOOKS[look].box or LOOKS[look].underline):
            grid[row] |= dict.fromkeys(range(first + 1, first + span), (style, constant(None)))
    return grid


def _contents(book: Book, engine: Engine) -> Iterator[tuple[Address, str]]:
    for at, cell in book.cells.items():
        yield at, calculated(cell, engine.value(at)) if cell.formula else constant(cell.value)
        for filled in cell.array.cells()[1:] if cell.array else ():
            if (value := engine.value(filled)) != "" and not isinstance(value, CellError):
                yield filled, constant(value)


def _filled(xml: str, page: Page, grid: _Grid) -> str:
    heights = {} if page.hidden else page.heights

    def row(number: int) -> str:
        size = ""
        if number in heights:
            pinned = "" if number in page.growing_rows else ' customHeight="1"'
            size = f' ht="{row_points(heights[number]):g}"{pinned}'
        return row_xml(number, size, ((column, *cell) for column, cell in sorted(grid[number].items())))

    extent = max(map(max, grid.values())), max(grid)
    return with_rows(xml, map(row, sorted(grid.keys() | heights.keys())), *extent)


def row_points(pixels: int) -> float:
    return min(pixels * _POINTS_PER_PIXEL, TALLEST_ROW)


def _with_names(xml: str, layout: Layout) -> str:
    """They go before the print areas, which every sheet that shows has."""
    hidden = dict.fromkeys(layout.book.names.keys() - layout.public_names, ' hidden="1"')
    names = (
        f'<definedName name="{name}"{hidden.get(name, "")}>{escape(target, quote=False)}</definedName>'
        for name, target in layout.book.names.items()
    )
    return xml.replace("<definedNames>", "<definedNames>" + "".join(names), 1)


class Written(NamedTuple):
    parts: Parts
    layout: Layout
    engine: Engine
    """It holds the layout's cells, until the next copy is written."""


def write(design: Design, stamp: Stamp) -> Written:
    """One edition of a lab, with its values stored. The same arguments give the same parts."""
    layout = lay_out(design, stamp)
    for at in (at for at, cell in layout.book.cells.items() if len(cell.formula) > _LONGEST_FORMULA):
        name = next(name for name, cells in layout.places.items() if at in cells)
        raise DefinitionError(f"{design.lab.name}: the words of {name} are too long for one formula. Shorten them.")
    engine = borrowed_engine(layout.book) if stamp.is_personal else Engine(layout.book, laid_out=True)
    empty = blank(layout, design.title, design.words)
    parts, grids = dict(empty.parts), {page.name: _drawn(page, empty.styles) for page in layout.pages}
    for number, figure in enumerate((figure for page in layout.pages for figure in page.figures), 1):
        parts[f"xl/charts/chart{number}.xml"] = chart_xml(draw(figure, layout.places, engine.value))
    locked, pasted_into = grids[WORKINGS][1][1][0], {page.name for page in layout.pages if page.column_looks}
    for (sheet, row, column), end in _contents(layout.book, engine):
        cells = grids[sheet][row]
        cells[column] = cells[column][0] if column in cells else locked * (sheet not in pasted_into), end
    parts[_WORKBOOK] = _with_names(parts[_WORKBOOK], layout)
    for index, page in enumerate(layout.pages):
        parts[sheet_part(index)] = _filled(parts[sheet_part(index)], page, grids[page.name])
    return Written(finish(parts, layout.pages), layout, engine)
