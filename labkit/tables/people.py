"""A class list or gradebook, as Canvas, Moodle or a spreadsheet exports it."""

import re
from dataclasses import dataclass
from pathlib import Path

from labkit.errors import LabkitError
from labkit.tables.grid import Header, Row, read_grid
from labkit.tables.text import column_key, fold, plain_text

MOST_PEOPLE = 5000
_MOST_BYTES = 20 * 2**20
_LONGEST_CELL = 200
_WHOLE_NAME = ("student", "fullname", "name", "studentname", "learner", "learnername", "participant")
_FIRST_NAME = ("firstname", "givenname", "forename", "first")
_LAST_NAME = ("lastname", "surname", "familyname", "last")
# The most lasting first. Moodle's Identifier is last, because it differs from one assignment to the next.
_IDS = (
    "id", "userid", "studentid", "learnerid", "studentnumber", "emailaddress", "email", "idnumber", "sisuserid",
    "sisloginid", "username", "login", "identifier",
)  # fmt: skip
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

    def column(self, key: str) -> int | None:
        keys = list(map(column_key, self.header.cells))
        return keys.index(key) if key in keys else None


def person_id(text: str) -> str:
    """One spelling for `Participant 12`, `12` and the `12.0` that a data tool makes of it."""
    return re.sub(r"^participant |(?<=\d)[.,]0+$", "", fold(text))


def _known_columns(row: Row) -> int:
    return len(set(map(column_key, row)) & {*_WHOLE_NAME, *_FIRST_NAME, *_LAST_NAME, *_IDS})


def read_class_list(path: Path) -> ClassList:
    header, rows = read_grid(path, _known_columns, _MOST_BYTES)
    if not _known_columns(header.cells):
        found = ", ".join(map(plain_text, header.cells))[:200]
        raise LabkitError(f"{path} has no column for names or IDs, only: {found}. Head one Name, ID or Email.")
    keys, people = list(map(column_key, header.cells)), []
    for index, row in enumerate(rows[header.index + 1 :], header.index + 1):
        if "".join(row[len(keys) :]).strip():
            raise LabkitError(
                f"{path}, row {index + 1}: it has more cells than the header. Put a name that has a comma in quotes."
            )
        row += [""] * (len(keys) - len(row))
        cells = {key: plain_text(cell) for key, cell in zip(keys, row, strict=False)}
        whole, first, last = (
            next(filter(None, map(cells.get, part)), "") for part in (_WHOLE_NAME, _FIRST_NAME, _LAST_NAME)
        )
        name = f"{first} {last}" if first and last else whole or first or last
        ids = tuple(dict.fromkeys(person_id(cells[key]) for key in _IDS if cells.get(key)))
        if max(map(len, (name, *ids))) > _LONGEST_CELL:
            raise LabkitError(
                f"{path}, row {index + 1}: a name or ID is over {_LONGEST_CELL} characters. "
                "Look for a stray quotation mark."
            )
        if column_key(name + "".join(ids)) and fold(name) not in _NOT_PEOPLE and list(map(column_key, row)) != keys:
            people.append(Person(index, name or ids[0], ids))
    if not 0 < len(people) <= MOST_PEOPLE:
        raise LabkitError(
            f"{path} lists {len(people):,} learners. It must list from 1 to {MOST_PEOPLE:,}, one to a row."
        )
    return ClassList(header, rows, people)
