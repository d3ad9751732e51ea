"""Writes a workbook of plain rows, such as the marking sheet or a learner's feedback.

openpyxl writes the empty workbook, once for each shape. The rows are put in as text, since a class has tens of
thousands of cells and openpyxl would take longer over them than all the marking.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import starmap
from typing import Any, NamedTuple

from labkit.sheets.address import column_letters
from labkit.sheets.package import Parts, finish, sheet_part, zipped
from labkit.sheets.rows import TALLEST_ROW, constant, row_xml, with_rows
from labkit.sheets.theme import LOOKS, PIXELS_PER_CHARACTER, RULE, TONES, Look

LISTING_LOOKS = {name: LOOKS[name] for name in ("title", "heading", "text", "aside")} | {
    "header": LOOKS["header"],
    "cell": Look(10, underline=True),
    "quiet": LOOKS["aside"]._replace(underline=True),
    "number to fill": LOOKS["entry"],
    "text to fill": LOOKS["entry"],
    **{
        tone: Look(10, bold=True, ink=TONES[tone][0], fill=TONES[tone][1], underline=True)
        for tone in ("good", "bad", "warn")
    },
}


class Item(NamedTuple):
    value: str | float | None
    look: str = "cell"


class Frame(NamedTuple):
    name: str
    widths: tuple[int, ...]
    """In pixels."""
    table: bool = False
    """Its first row is a header, which stays in sight and has buttons to sort and filter."""


Rows = Sequence[Sequence[Item]]


def _style_numbers(sheet: Any) -> dict[str, int]:
    from openpyxl.cell import Cell
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

    numbers = {}
    for name, look in LISTING_LOOKS.items():
        cell, edge = Cell(sheet, 1, 1), Side("thin", color=look.box or RULE)
        cell.font = Font("Calibri", look.size, look.bold, color=look.ink, family=2)
        cell.fill = PatternFill("solid", look.fill) if look.fill else PatternFill()
        cell.border = Border(edge, edge, edge, edge) if look.box else Border(bottom=edge if look.underline else None)
        cell.alignment = Alignment("left", "top", indent=1, wrap_text=name not in ("title", "heading"))
        # As text, a comment such as "- good work" is not taken for a formula.
        cell.number_format = "@" if name == "text to fill" else "General"
        numbers[name] = cell.style_id
    return numbers


@lru_cache(maxsize=4)
def _empty(frames: tuple[Frame, ...], table_rows: int) -> tuple[Parts, dict[str, int]]:
    from openpyxl import Workbook

    from labkit.sheets.saving import saved_parts

    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    for frame in frames:
        sheet = workbook.create_sheet(frame.name)
        sheet.sheet_view.showGridLines = False
        sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0
        for column, width in enumerate(frame.widths, 1):
            sheet.column_dimensions[column_letters(column)].width = width / PIXELS_PER_CHARACTER
        if frame.table:
            sheet.freeze_panes, sheet.print_title_rows, sheet.page_setup.orientation = "A2", "1:1", "landscape"
            sheet.auto_filter.ref = f"A1:{column_letters(len(frame.widths))}{table_rows}"
    styles, workbook.properties.creator = _style_numbers(workbook.worksheets[0]), "labkit"
    return finish(saved_parts(workbook), []), styles


@lru_cache(maxsize=4096)
def _height(item: Item, width: int) -> float:
    """In points, erring on the roomy side."""
    look = LISTING_LOOKS[item.look]
    per_line = max(1, (width - 14) / (look.size * 0.6))
    lines = sum(math.ceil(len(line) / per_line) or 1 for line in str(item.value).split("\n"))
    return look.size * 1.6 if item.look in ("title", "heading") else lines * look.size * 1.3 + 4


def _with_rows(xml: str, frame: Frame, rows: Rows, styles: dict[str, int]) -> str:
    def line(number: int, row: Sequence[Item]) -> str:
        height = min(TALLEST_ROW, max(map(_height, row, frame.widths), default=10))
        cells = ((at, styles[one.look], constant(one.value)) for at, one in enumerate(row[: len(frame.widths)], 1))
        return row_xml(number, f' ht="{height:.0f}"', cells)

    return with_rows(xml, starmap(line, enumerate(rows, 1)), len(frame.widths), len(rows))


def listing_bytes(sheets: Sequence[tuple[Frame, Rows]]) -> bytes:
    """Text stays text, whatever it starts with. The same rows give the same bytes."""
    table_rows = max((len(rows) for frame, rows in sheets if frame.table), default=0)
    empty, styles = _empty(tuple(frame for frame, _ in sheets), table_rows)
    parts = dict(empty)
    for index, (frame, rows) in enumerate(sheets):
        parts[sheet_part(index)] = _with_rows(parts[sheet_part(index)], frame, rows, styles)
    return zipped(parts)
