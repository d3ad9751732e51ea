"""Finds damage outside the cells: what makes Excel offer to repair a workbook whose formulas are sound."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree import ElementTree

from labkit.errors import WorkbookError
from labkit.sheets.read import DAMAGE, linked_part, refuse_oversized_xml
from labkit.sheets.stored_cells import SheetXml

_FIRST_OWN_FORMAT = 164
_LISTS = {"fontId": "fonts", "fillId": "fills", "borderId": "borders"}
_USES = {"cellXfs": re.compile(rb' s="(\d+)"'), "dxfs": re.compile(rb' dxfId="(\d+)"')}


def _styles_hold(styles: ElementTree.Element, sheets: list[bytes]) -> bool:
    """Whether every style that a cell names, and every font, fill, border and format that a style names, exists."""

    def size(name: str) -> int:
        return len(styles.findall(f"{{*}}{name}/*"))

    sizes = {attribute: size(name) for attribute, name in _LISTS.items()}
    formats = {one.get("numFmtId") for one in styles.iterfind("{*}numFmts/*")}
    for style in styles.iterfind("{*}cellXfs/*"):
        number_format = style.get("numFmtId", "0")
        if int(number_format) >= _FIRST_OWN_FORMAT and number_format not in formats:
            return False
        if any(int(style.get(attribute, 0)) >= count for attribute, count in sizes.items()):
            return False
    used = {name: {number for sheet in sheets for number in use.findall(sheet)} for name, use in _USES.items()}
    return all(max(map(int, numbers), default=-1) < size(name) for name, numbers in used.items())


def _damaged_parts(archive: zipfile.ZipFile) -> Iterator[str]:
    names = set(archive.namelist())
    parts = [one for one in archive.infolist() if one.filename.endswith((".xml", ".rels"))]
    refuse_oversized_xml(sum(one.file_size for one in parts))
    sheets = {one.filename for one in parts if posixpath.dirname(one.filename) == "xl/worksheets"}
    for name in (one.filename for one in parts):
        try:
            xml = archive.read(name)
            # A sheet's rows have been parsed already, when its cells were read.
            root = ElementTree.fromstring(SheetXml.cut(xml).frame if name in sheets else xml)
            if name == "xl/styles.xml" and not _styles_hold(root, list(map(archive.read, sheets))):
                yield name
        except (*DAMAGE, ElementTree.ParseError, ValueError):
            yield name
            continue
        for link in root if name.endswith(".rels") else ():
            target = linked_part(posixpath.dirname(posixpath.dirname(name)), link.get("Target", ""))
            if link.get("TargetMode") != "External" and not {target, unquote(target)} & names:
                yield target


def require_whole(data: bytes) -> None:
    """For a file that `read_book` has read."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for part in _damaged_parts(archive):
            raise WorkbookError(f"is damaged in its part {part[:80]}; build or download it again")
