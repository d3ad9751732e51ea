"""A class list or gradebook, as Canvas, Moodle or a spreadsheet exports it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from labkit.errors import LabkitError
from labkit.spelling import fold, plain_text
from labkit.tables.csv_out import csv_bytes
from labkit.tables.delimited import Row
from labkit.tables.grid import read_grid
from labkit.tables.header import Header
from labkit.tables.text import WESTERN, column_key, guess_notes

MOST_PEOPLE = 5000
_MOST_BYTES = 20 * 2**20
_LONGEST_CELL = 200
_WHOLE_NAME: tuple[str, ...] = ("student", "fullname", "name", "studentname", "learner", "learnername", "participant")
_WHOLE_NAME += ("nombrecompleto", "nomecompleto", "nomcomplet", "vollständigername")  # Moodle's, in other languages.
_FIRST_NAME = ("firstname", "givenname", "forename", "first")
_LAST_NAME = ("lastname", "surname", "familyname", "last")
# The most lasting first. Moodle's Identifier is last, because it differs from one assignment to the next.
_IDS = (
    "id", "userid", "studentid", "learnerid", "studentnumber", "emailaddress", "email", "idnumber", "sisuserid",
    "sisloginid", "orgdefinedid", "username", "login", "identifier",
)  # fmt: skip
_KNOWN = {*_WHOLE_NAME, *_FIRST_NAME, *_LAST_NAME, *_IDS}
_NOT_PEOPLE = ("points possible", "student, test", "test student")


@dataclass(frozen=True)
class Person:
    row: int
    """Its index in `ClassList.rows`."""
    name: str
    ids: tuple[str, ...]


@dataclass(frozen=True)
class ClassList:
    header: Header
    rows: list[Row]
    """Every row of the file, padded to the header's width from the header down."""
    people: list[Person]
    notes: list[str]
    """What the user should be told about how the file was read."""
    own_cells: frozenset[str]
    identity_keys: frozenset[str]
    """Those of the columns that say who someone is."""

    def filled_csv(self, rows: Iterable[Row]) -> bytes:
        """`rows`, to be imported again. What the file held stays as it was, and new text cannot run as a formula."""
        return csv_bytes(rows, self.header.separator, verbatim=self.own_cells)

    def column(self, key: str) -> int | None:
        keys = list(map(column_key, self.header.cells))
        return keys.index(key) if key in keys else None


def person_id(text: str) -> str:
    """One spelling for `12`, `Participant 12`, Brightspace's `#12`, and the `12.0` that a data tool makes of it."""
    return re.sub(r"^participant |^#|(?<=\d)[.,]0+$", "", fold(text))


def _check_header(path: Path, header: Row, id_column: str | None) -> None:
    keys, found = list(map(column_key, header)), ", ".join(map(plain_text, header))[:200]
    if id_column is not None and (count := keys.count(column_key(id_column))) != 1:
        raise LabkitError(
            f"{path} has {'more than one' if count else 'no'} column {id_column!r}. Its columns are: {found}. "
            "Check --id-column."
        )
    if id_column is None and not _KNOWN & {*keys}:
        raise LabkitError(
            f"{path} has no column for names or IDs, only: {found}. Head one Name, ID or Email, or give --id-column."
        )


def read_class_list(
    path: Path, *, encoding: str | None = None, id_column: str | None = None, titles: Sequence[str] = ()
) -> ClassList:
    """`id_column` gives each person's first ID. It and any other `titles` find a header in any language."""
    id_keys = _IDS if id_column is None else (column_key(id_column), *_IDS)
    known = _KNOWN | {*id_keys, *map(column_key, titles)}
    header, rows = read_grid(path, lambda row: len(known & {*map(column_key, row)}), _MOST_BYTES, encoding=encoding)
    _check_header(path, header.cells, id_column)
    keys, people = list(map(column_key, header.cells)), []
    telling = [(at, key) for at, key in enumerate(keys) if key in known]
    for index, row in enumerate(rows[header.index + 1 :], header.index + 1):
        if "".join(row[len(keys) :]).strip():
            raise LabkitError(
                f"{path}, row {index + 1}: it has more cells than the header. Put a name that has a comma in quotes."
            )
        row += [""] * (len(keys) - len(row))
        cells = {key: plain_text(row[at]) for at, key in telling}
        whole, first, last = (
            next(filter(None, map(cells.get, part)), "") for part in (_WHOLE_NAME, _FIRST_NAME, _LAST_NAME)
        )
        name = f"{first} {last}" if first and last else whole or first or last
        ids = tuple(dict.fromkeys(person_id(cells[key]) for key in id_keys if cells.get(key)))
        if max(map(len, (name, *ids))) > _LONGEST_CELL:
            raise LabkitError(
                f"{path}, row {index + 1}: a name or ID is over {_LONGEST_CELL} characters. "
                "Look for a stray quotation mark."
            )
        is_header = all(map(str.__eq__, map(column_key, row), keys))
        if column_key(name + "".join(ids)) and fold(name) not in _NOT_PEOPLE and not is_header:
            people.append(Person(index, name or ids[0], ids))
    if not 0 < len(people) <= MOST_PEOPLE:
        raise LabkitError(
            f"{path} lists {len(people):,} learners. It must list from 1 to {MOST_PEOPLE:,}, one to a row."
        )
    cells_read = [cell for row in rows for cell in row]
    guessed = header.encoding == WESTERN and not encoding
    notes = guess_notes(path, [one.name for one in people] + cells_read) if guessed else []
    return ClassList(header, rows, people, notes, frozenset(cells_read), frozenset({*_KNOWN, *id_keys}))
