"""A workbook with no contents yet, as openpyxl writes it: sheets, styles, drop-downs, colours and page set-up."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

from openpyxl import Workbook
from openpyxl.cell import Cell as StyledCell
from openpyxl.chart import BarChart
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Protection, Side
from openpyxl.styles.cell_style import StyleArray
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.utils.indexed_list import IndexedList
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.protection import SheetProtection

from labkit.model.formula import literal
from labkit.model.phrases import Frame
from labkit.model.words import Words
from labkit.sheets.address import Address, Places, column_letters, reference
from labkit.sheets.charts import place
from labkit.sheets.layout import Layout
from labkit.sheets.package import Parts
from labkit.sheets.page import Page, Validation
from labkit.sheets.printing import set_up_printing
from labkit.sheets.saving import saved_parts
from labkit.sheets.theme import LOOKS, PIXELS_PER_CHARACTER, RULE, TONES

_LONGEST_TITLE, _LONGEST_MESSAGE = 32, 255
Style = tuple[str, str, str]
"""A look, a number format and an alignment."""


@cache
def _style(look_name: str, fmt: str, align: str) -> dict[str, Any]:
    look = LOOKS[look_name]
    edge = Side("thin", color=look.box or RULE)
    # LibreOffice drops a right indent from some cells, so a number gets its margin from its format.
    padded = align == "right" and look.indent and look_name != "header"
    indent = 0 if padded or align == "center" else look.indent
    return {
        "font": Font("Calibri", look.size, look.bold, color=look.ink, family=2),
        "fill": PatternFill("solid", look.fill) if look.fill else PatternFill(),
        "border": Border(edge, edge, edge, edge) if look.box else Border(bottom=edge) if look.underline else Border(),
        "alignment": Alignment(align, "center", wrap_text=True, indent=indent),
        "number_format": ";".join(f"{section}_)_)" for section in fmt.split(";")) if padded else fmt,
        "protection": Protection(locked=not look.open),
    }


@cache
def _tone_styles() -> list[DifferentialStyle]:
    """A rule points at one by its position. Given the style itself, openpyxl would compare it with all the others."""
    return [
        DifferentialStyle(Font(color=ink), fill=PatternFill("solid", fill, bgColor=fill) if fill else None)
        for ink, fill in TONES.values()
    ]


def _open_workbook() -> Any:
    """A workbook whose cells are open unless we lock them.

    That leaves room for a learner's own helpers, and stops Excel from locking the cells that data is pasted into.
    """
    workbook: Any = Workbook()
    workbook.remove(workbook.worksheets[0])
    # openpyxl never writes out the first protection, and a style that omits its own may inherit Normal's.
    workbook._protections = IndexedList([None, unlocked := Protection(locked=False)])
    workbook._named_styles["Normal"].protection = unlocked
    default = StyleArray()
    default.protectionId = 1
    workbook._cell_styles = IndexedList([default])
    workbook._differential_styles.styles = _tone_styles()
    return workbook


class _Styles(dict[Style, int]):
    """The number of each look, format and alignment, registered with openpyxl when first asked for."""

    def __init__(self, workbook: Any) -> None:
        self.sheet = workbook.worksheets[0]

    def __missing__(self, key: Style) -> int:
        cell: Any = StyledCell(self.sheet, 1, 1)
        for part, value in _style(*key).items():
            setattr(cell, part, value)
        return self.setdefault(key, cell.style_id)


def _validation(rule: Validation, places: Places, words: Words) -> DataValidation:
    accepts = rule.accepts
    made = DataValidation(
        sqref=rule.area.a1, allow_blank=True, showErrorMessage=True, errorTitle=words(Frame.REFUSED)[:_LONGEST_TITLE]
    )
    if rule.prompt:
        made.prompt, made.showInputMessage = rule.prompt[:_LONGEST_MESSAGE], True
    if isinstance(accepts, str):
        made.type, made.formula1, error = "list", reference(places[accepts]), words(Frame.PICK)
    else:
        made.type = {"text": "textLength", "whole": "whole", "moment": "date", "number": "decimal"}[accepts.kind]  # type: ignore[assignment]
        made.operator, made.formula1, made.formula2 = "between", literal(accepts.low), literal(accepts.high)
        error = words(Frame.MUST_BE, wanted=accepts.described(words))
        if accepts.is_rate:  # LibreOffice adds a % as one types, so that 5% becomes 5%%.
            error += f" {words(Frame.NO_SIGN)}"
    made.error = error[:_LONGEST_MESSAGE]
    return made


def _dress(sheet: Any, page: Page, places: Places, words: Words) -> None:
    for column, width in enumerate(page.widths, 1):
        dimension = sheet.column_dimensions[column_letters(column)]
        dimension.width, dimension.protection = width / PIXELS_PER_CHARACTER, Protection(locked=page.hidden)
    for column, look in page.column_looks.items():
        for part, value in _style(look, "General", "left").items():
            setattr(sheet.column_dimensions[column_letters(column)], part, value)
    # With no password. Here False allows a thing.
    sheet.protection = SheetProtection(sheet=True, formatCells=False, formatColumns=False, formatRows=False, sort=False)
    if page.hidden:
        sheet.sheet_state = "hidden"
        return
    sheet.sheet_view.showGridLines = bool(page.column_looks)
    sheet.freeze_panes = f"A{page.frozen_rows + 1}" if page.frozen_rows else None
    for rule in page.validations:
        sheet.add_data_validation(_validation(rule, places, words))
    for area, tones in page.tones:
        first = Address(area.sheet, area.top, area.left).a1
        # Longest first, since one term may start like another.
        for start, tone in sorted(tones.items(), key=lambda pair: -len(pair[0])):
            test = f"LEFT({first},{len(start)})={literal(start)}"
            rule_for_tone = Rule("expression", formula=[test], stopIfTrue=True, dxfId=list(TONES).index(tone))
            sheet.conditional_formatting.add(area.a1, rule_for_tone)


class Blank(NamedTuple):
    parts: Parts
    styles: Mapping[Style, int]


@dataclass(frozen=True)
class _Plan:
    """Equal to another whenever their blanks would be, as those of a lab's variants mostly are."""

    outline: str
    title: str
    words: Words
    layout: Layout = field(compare=False)


def _outline(layout: Layout) -> str:
    boxes = [box for page in layout.pages for box in page.boxes]
    rules = [rule.accepts for page in layout.pages for rule in page.validations]
    return repr(
        [
            [replace(page, boxes=[]) for page in layout.pages],
            [(*box.at, box.span) for box in boxes if box.span > 1],
            dict.fromkeys((box.look, box.fmt, box.align) for box in boxes),
            [reference(layout.places[name]) for name in rules if isinstance(name, str)],
        ]
    )


@lru_cache(maxsize=128)
def _blank(plan: _Plan) -> Blank:
    workbook, pages = _open_workbook(), plan.layout.pages
    sheets: dict[str, Any] = {page.name: workbook.create_sheet(page.name) for page in pages}
    styles, numbers = _Styles(workbook), {}
    for page in pages:
        sheet = sheets[page.name]
        for (_, row, first), span, look, _, fmt, align in page.boxes:
            numbers[look, fmt, align] = styles[look, fmt, align]
            if span > 1:
                area = CellRange(min_col=first, min_row=row, max_col=first + span - 1, max_row=row)
                sheet.merged_cells.ranges.add(area)
        _dress(sheet, page, plan.layout.places, plan.words)
        for figure in page.figures:
            sheet.add_chart(place(BarChart(), figure))  # It keeps the place for a chart that has the copy's numbers.
    set_up_printing(sheets, pages)
    workbook.calculation.fullCalcOnLoad = True
    workbook.properties.title, workbook.properties.creator = plan.title, "labkit"
    return Blank(saved_parts(workbook), numbers)


def blank(layout: Layout, title: str, words: Words) -> Blank:
    return _blank(_Plan(_outline(layout), title, words, layout))
