"""Reads back what people entered in the marking sheet, however they sorted or saved it."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from xml.etree.ElementTree import ParseError

from labkit.errors import LabkitError
from labkit.grade.results import Decision, digest
from labkit.model.values import as_text
from labkit.numbers.require import is_number
from labkit.sheets.address import column_letters
from labkit.sheets.read import DAMAGE
from labkit.spelling import fold, plain_text
from labkit.tables.text import column_key, to_rate

COLUMNS = {
    "to_do": 70, "learner": 105, "learner_id": 88, "lab": 80, "task": 88, "question": 150, "answer": 250, "model": 220,
    "labkit": 64, "out_of": 66, "points": 66, "comment": 170, "earlier_answer": 200, "file": 300, "ref": 330,
}  # fmt: skip
"""With their widths, in pixels."""
CHANGED, ACCEPT = "changed", "ok"
MOST_ROWS = 500_000
_MOST_COLUMNS, _TOP_ROWS = 100, 20
_OURS = {column_key(name): name for name in COLUMNS}
_NEEDED = ("learner", "lab", "task", "points", "comment")
_NAMING = ("learner", "learner_id", "lab", "task")


def row_digest(cells: Mapping[str, Any]) -> str:
    return digest(*(plain_text(as_text(cells.get(name))) for name in _NAMING))


def ruling_digest(decision: Decision) -> str:
    return digest(f"{decision.points or 0:.9g}", decision.accepted) if decision.rules else digest(decision.comment)


class Ref(NamedTuple):
    """Ties a row to what it shows. It travels with the row through any sort."""

    row: str
    file: str
    shown: str
    """The answer in the row."""
    judged: str = ""
    """The earlier answer, in a row flagged as changed."""
    ruling: str = ""
    """The entry as it stood when it was flagged."""

    def __str__(self) -> str:
        return "/".join(filter(None, self))


@dataclass(frozen=True)
class Entry:
    cells: Mapping[str, Any]
    """The whole row, by column."""
    extras: Mapping[str, Any]
    """What it holds in columns that a person added."""
    decision: Decision
    ref: Ref | None
    """None in a row that a person added."""
    place: str
    """Its cell of points."""

    def text(self, column: str) -> str:
        return plain_text(as_text(self.cells.get(column)))

    @property
    def is_flagged(self) -> bool:
        """It stays so until a person changes the entry, or clears the flag."""
        uncleared = "to_do" not in self.cells or fold(self.text("to_do")) in (CHANGED, "kept")
        return bool(self.ref and uncleared and self.ref.ruling == ruling_digest(self.decision))

    @property
    def judged(self) -> str:
        return "" if self.ref is None else self.ref.judged if self.is_flagged else self.ref.shown


class _Reader:
    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self.data = path, data
        self.computed: list[Sequence[Any]] | None = None

    def refuse(self, problem: str) -> NoReturn:
        raise LabkitError(f"{self.path} {problem}. Its entries would be lost, so nothing was written.")

    def sheets(self, *, computed: bool = False) -> list[Any]:
        from openpyxl import load_workbook

        return load_workbook(io.BytesIO(self.data), read_only=True, data_only=computed, keep_links=False).worksheets

    def header(self) -> tuple[Any, int, list[str]]:
        found = []
        for sheet in self.sheets():
            sheet.reset_dimensions()
            for number, row in enumerate(islice(sheet.iter_rows(values_only=True), _TOP_ROWS), 1):
                titles = [_OURS.get(column_key(as_text(cell)), as_text(cell)) for cell in row[:_MOST_COLUMNS]]
                if {*_NEEDED} <= {*titles}:
                    found.append((sheet, number, titles))
                    break
        if len(found) != 1:
            self.refuse(f"needs exactly one sheet with the headings {', '.join(_NEEDED)}, and has {len(found)}")
        if twice := [name for name in COLUMNS if found[0][2].count(name) > 1]:
            self.refuse(f"has two columns headed {twice[0]}; rename one")
        return found[0]

    def value(self, sheet: Any, cell: Any) -> Any:
        """A formula counts as the result that was saved with it."""
        if cell.data_type != "f":
            return cell.value
        if self.computed is None:
            twin = next(one for one in self.sheets(computed=True) if one.title == sheet.title)
            twin.reset_dimensions()
            self.computed = list(twin.iter_rows(values_only=True))
        result = self.computed[cell.row - 1][cell.column - 1]
        return str(cell.value) if result is None or str(result).startswith("#") else result

    def entries(self) -> Iterator[Entry | str]:
        from openpyxl.utils.escape import unescape

        sheet, top, titles = self.header()
        at_points = titles.index("points")
        filled_in = {at for at, title in enumerate(titles) if title in ("points", "comment") or title not in COLUMNS}
        for number, row in enumerate(sheet.iter_rows(min_row=top + 1), top + 1):
            if number > MOST_ROWS + top:
                self.refuse(f"has more than {MOST_ROWS:,} rows")
            if any(cell.value is not None for at, cell in enumerate(row) if at in filled_in or at >= len(titles)):
                if any(cell.value is not None for cell in row[_MOST_COLUMNS:]):
                    self.refuse(f"has more than {_MOST_COLUMNS} columns; move your notes to the left")
                values = (self.value(sheet, cell) for cell in row[:_MOST_COLUMNS])
                cells: dict[str, Any] = dict.fromkeys(filter(COLUMNS.__contains__, titles))
                for at, value in enumerate(values):
                    title = (titles[at] if at < len(titles) else "") or f"column {column_letters(at + 1)}"
                    title += f" {column_letters(at + 1)}" * (title in cells and title not in COLUMNS)
                    cells[title] = unescape(value) if isinstance(value, str) else value
                percent = at_points < len(row) and "%" in (row[at_points].number_format or "")
                yield _entry(cells, f"{self.path}, {sheet.title}!{column_letters(at_points + 1)}{number}", percent)


def _entry(cells: dict[str, Any], place: str, percent: bool) -> Entry | str:
    """Or what is wrong with it."""
    raw, ref = cells["points"], None
    typed = "" if raw is None else str(raw).strip()
    points = raw if is_number(raw) else to_rate(typed) if isinstance(raw, str) else None
    if typed and fold(typed) != ACCEPT and (points is None or points < 0 or percent or "%" in typed):
        return f"{place}: points must be a number from 0 up, not {'a percentage' if percent else repr(typed[:40])}."
    if parts := [part for part in as_text(cells.get("ref")).strip().split("/") if part]:
        if len(parts) not in (3, 5) or parts[0] != row_digest(cells):
            return (
                f"{place}: the row's learner, lab or task no longer goes with its ref. Undo that edit or partial sort."
            )
        ref = Ref(*parts)
    comment = cells["comment"]
    decision = Decision(points, "" if comment is None else str(comment).strip(), fold(typed) == ACCEPT)
    extras = {title: value for title, value in cells.items() if title not in COLUMNS and value is not None}
    return Entry(cells, extras, decision, ref, place)


def refuse_bad_entries(problems: Sequence[str]) -> None:
    if problems:
        more = [f"And {len(problems) - 10:,} more."] * (len(problems) > 10)
        raise LabkitError("\n".join([*problems[:10], *more, "Correct that and run again. Nothing was written."]))


def read_entries(path: Path, data: bytes) -> list[Entry]:
    reader = _Reader(path, data)
    try:
        with warnings.catch_warnings(action="ignore"):  # About features that openpyxl would drop if it saved.
            found = list(reader.entries())
    except (*DAMAGE, ParseError, KeyError, ValueError, TypeError, IndexError):
        reader.refuse("is damaged, encrypted or not an .xlsx workbook; save it again, or move it away")
    refuse_bad_entries([one for one in found if isinstance(one, str)])
    return [one for one in found if isinstance(one, Entry) and (one.extras or one.decision != Decision())]
