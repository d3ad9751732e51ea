"""Reads an xlsx file into a `Book`.

openpyxl gives formulas or stored values, never both, and loading each file twice with it would take longer than
all the rest of grading.
"""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from labkit.errors import WorkbookError
from labkit.sheets.address import Area
from labkit.sheets.book import Book, Setting, Table
from labkit.sheets.stored_cells import SheetXml, cells_of, rich_text, top_of_sheet

MAX_FILE_BYTES = 20 * 2**20
MAX_XML_BYTES = 16 * 2**20
_WORKBOOK = "xl/workbook.xml"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)
"""What reading a broken or encrypted zip raises."""


def refuse_oversized(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise WorkbookError(f"is larger than the limit of {MAX_FILE_BYTES // 2**20} MB; remove pictures or pasted data")


def refuse_oversized_xml(size: int) -> None:
    if size > MAX_XML_BYTES:
        raise WorkbookError(f"unpacks to more than the limit of {MAX_XML_BYTES // 2**20} MB; remove unused rows")


def read_file(path: Path) -> bytes:
    refuse_oversized(path.stat().st_size)
    return path.read_bytes()


def read_book(data: bytes, *, sparing: str = "") -> Book:
    """`sparing` is a defined name. What lies below it on its sheet is read only if a cell there is asked for."""
    if not data:
        raise WorkbookError("is empty; save or download it again")
    if data.startswith(_OLE_SIGNATURE):
        raise WorkbookError("is encrypted or in the old .xls format; save it as .xlsx with no password")
    if not data.startswith(b"PK"):
        raise WorkbookError("is not an .xlsx workbook")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if _WORKBOOK not in archive.namelist():
                raise WorkbookError("is not an .xlsx workbook; save it as one")
            return _Reader(archive).book(sparing, partial(read_book, data))
    except (*DAMAGE, ElementTree.ParseError, KeyError, ValueError, IndexError) as error:
        raise WorkbookError("is damaged or cut short; save or download it again") from error


def linked_part(folder: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")


def _table(sheet: str, table: Element) -> Table:
    whole, columns = Area.on(sheet, table.attrib["ref"]), table.iterfind("{*}tableColumns/{*}tableColumn")
    above, below = int(table.get("headerRowCount", 1)), int(table.get("totalsRowCount", 0))
    body = whole._replace(top=whole.top + above, bottom=whole.bottom - below)
    return Table(table.attrib["displayName"].lower(), tuple(one.attrib["name"].lower() for one in columns), whole, body)


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive, self.unpacked = archive, 0

    def part(self, part: str, last_row: int = 0) -> bytes:
        self.unpacked += self.archive.getinfo(part).file_size
        refuse_oversized_xml(self.unpacked)
        with self.archive.open(part) as file:
            return top_of_sheet(file, last_row) if last_row else file.read()

    def xml(self, part: str) -> Element:
        return ElementTree.fromstring(self.part(part))

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the path of each part that `part` points to, by its id."""
        folder, name = posixpath.split(part)
        listing = f"{folder}/_rels/{name}.rels"
        return {
            link.attrib["Id"]: (
                link.attrib["Type"].rpartition("/")[2],
                linked_part(folder, link.attrib["Target"]),
            )
            for link in (self.xml(listing) if listing in self.archive.NameToInfo else ())
        }

    def book(self, sparing: str, read_whole: Callable[[], Book]) -> Book:
        links = self.links(_WORKBOOK)
        strings = [
            rich_text(item) for kind, part in links.values() if kind == "sharedStrings" for item in self.xml(part)
        ]
        workbook, book = self.xml(_WORKBOOK), Book([], {})
        names = workbook.findall("{*}definedNames/{*}definedName")
        spared = next((Area.parse(name.text or "") for name in names if name.get("name") == sparing), None)
        for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
            book.sheets.append(title := sheet.attrib["name"])
            for part in (links[link_id][1] for key, link_id in sheet.attrib.items() if key.endswith("}id")):
                last_row = spared.bottom if spared and spared.sheet == title else 0
                if last_row:
                    book.unread = title, read_whole
                book.cells.update(cells_of(title, SheetXml.cut(self.part(part, last_row)), strings))
                tables = (path for kind, path in self.links(part).values() if kind == "table")
                book.tables += tuple(_table(title, self.xml(path)) for path in tables)
        for name in names:
            scope = name.get("localSheetId")
            prefix = "" if scope is None else f"{book.sheets[int(scope)]}!"
            book.names[(prefix + name.attrib["name"]).lower()] = name.text or ""
        for settings in workbook.iterfind("{*}calcPr"):
            book.odd_settings += (Setting.MANUAL,) * (settings.get("calcMode") == "manual")
            book.odd_settings += (Setting.AS_DISPLAYED,) * (settings.get("fullPrecision") in ("0", "false"))
        return book
