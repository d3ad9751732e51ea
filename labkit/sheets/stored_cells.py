"""The cells in a sheet's XML. A class's files repeat four fifths of their rows, so each row is parsed only once."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import IO, Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from labkit.model.values import CellError, Value, to_serial
from labkit.sheets.address import Address, Area, column_number
from labkit.sheets.book import Cell

_OPENING, _CLOSING, _ROW = b"<sheetData>", b"</sheetData>", b'<row r="'
_ROOT = re.compile(rb'(?:<\?xml[^<>]*>\s*)?<worksheet(?:\s+[\w:]+="[^"<]*")*\s*>')
_MOST_BYTES_KNOWN, _TOP_BYTES = 16 * 2**20, 2**14


class _Stored(NamedTuple):
    """A cell, as far as its own row tells."""

    at: Address
    cell: Cell
    string: int | None
    """Which of the workbook's shared strings it holds."""
    fill: str | None
    """Which of the sheet's filled-down formulas it has. Excel stores each once, in its first cell."""


class SheetXml(NamedTuple):
    frame: bytes
    """All but `rows`."""
    root: bytes = b""
    rows: Sequence[bytes] = ()
    """Each from its number on."""

    @classmethod
    def cut(cls, xml: bytes) -> "SheetXml":
        """XML that is not spelt in the usual way stays whole, in the frame."""
        root, start, end = _ROOT.match(xml), xml.find(_OPENING) + len(_OPENING), xml.rfind(_CLOSING)
        if not root or not root.end() < start <= end:
            return cls(xml)
        before, *rows = xml[start:end].split(_ROW)
        usual = not before.strip() and xml.count(b"<row") == len(rows) + xml.count(b"<rowBreaks")
        return cls(xml[:start] + xml[end:], root[0], rows) if usual and b"<!" not in xml else cls(xml)


def top_of_sheet(part: IO[bytes], last_row: int) -> bytes:
    """A sheet's XML, unpacked no further than this row where the next is spelt in the usual way."""
    xml = part.read(_TOP_BYTES)
    while (end := xml.find(b'%s%d"' % (_ROW, last_row + 1))) < 0 and (more := part.read(len(xml))):
        xml += more
    return xml + part.read() if end < 0 or b"<!" in xml else xml[:end] + _CLOSING + b"</worksheet>"


def rich_text(element: Element) -> str:
    if len(element) == 1 and element[0].tag.endswith("}t"):  # Nearly always, and far quicker than a search.
        return (element[0].text or "").replace("_x005F_", "_")
    return "".join(part.text or "" for path in ("{*}t", "{*}r/{*}t") for part in element.iterfind(path))


def _value(kind: str | None, text: str | None) -> Value:
    if kind == "str":
        return text or ""
    if not text:
        return None
    if kind in (None, "n"):
        return float(text)
    if kind == "d":
        return to_serial(datetime.fromisoformat(text.removesuffix("Z")))
    return text in ("1", "true") if kind == "b" else CellError(text)


def _parsed(sheet: str, xml: bytes) -> Iterator[list[_Stored]]:
    root, row = ElementTree.fromstring(xml), 0
    space = root.tag.removesuffix("worksheet")
    formula_tag, value_tag, inline_tag = f"{space}f", f"{space}v", f"{space}is"
    for line in root.iter(f"{space}row"):
        row, column, cells = int(line.get("r", row + 1)), 0, []
        for element in line:
            position = element.get("r")
            column = column_number(position.rstrip("0123456789")) if position else column + 1
            if not len(element):
                continue
            value, formula, array, string, fill = None, "", None, None, None
            for child in element:
                if child.tag == value_tag:
                    if (kind := element.get("t")) == "s" and child.text:
                        string = int(child.text)
                    else:
                        value = _value(kind, child.text)
                elif child.tag == inline_tag:
                    value = rich_text(child)
                elif child.tag == formula_tag:
                    formula = f"={child.text or ''}"
                    if child.get("t") == "array":
                        array = Area.on(sheet, child.attrib["ref"])
                    elif child.get("t") == "shared":
                        fill = child.get("si", "")
            if formula or value is not None or string is not None:
                cells.append(_Stored(Address(sheet, row, column), Cell(value, formula, array), string, fill))
        yield cells


class _KnownRows:
    def __init__(self) -> None:
        self.by_sheet: dict[tuple[str, bytes], dict[bytes, list[_Stored]]] = {}
        self.size = 0

    def of(self, sheet: str, xml: SheetXml) -> Iterator[list[_Stored]]:
        if self.size > _MOST_BYTES_KNOWN:
            self.by_sheet, self.size = {}, 0
        known = self.by_sheet.setdefault((sheet, xml.root), {})
        if new := [row for row in xml.rows if row not in known]:
            alone = _ROW.join([xml.root + _OPENING, *new]) + _CLOSING + b"</worksheet>"
            known |= dict(zip(new, _parsed(sheet, alone), strict=True))
            self.size += len(alone)
        return map(known.__getitem__, xml.rows)


_known = _KnownRows()


def _filled_down(firsts: dict[str, Any], stored: _Stored, fill: str) -> str:
    from openpyxl.formula.translate import Translator

    if stored.cell.formula != "=":
        firsts[fill] = Translator(stored.cell.formula, stored.at.a1)
        return stored.cell.formula
    return str(firsts[fill].translate_formula(stored.at.a1))


def cells_of(sheet: str, xml: SheetXml, strings: Sequence[str]) -> Iterator[tuple[Address, Cell]]:
    firsts: dict[str, Any] = {}
    for row in _known.of(sheet, xml) if xml.root else _parsed(sheet, xml.frame):
        for stored in row:
            at, cell, string, fill = stored
            if string is not None:
                cell = Cell(strings[string], cell.formula, cell.array)
            yield at, cell if fill is None else cell._replace(formula=_filled_down(firsts, stored, fill))
