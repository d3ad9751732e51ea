"""Numbered copies, which a whole class can receive together because none says whose it is."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count

from labkit.sheets.stamp import Learner, number_of
from labkit.tables.people import ClassList, Person
from labkit.tables.text import column_key, to_rate

COLUMN = "Lab copy"
_FIRST, _LAST = 10_000, 99_999


def _digest(*parts: object) -> str:
    """With the course's seed among the parts, it tells a classmate no more than the variant's own numbers do."""
    return hashlib.sha256("/".join(map(str, ("copy", *parts))).encode(errors="replace")).hexdigest()[:16]


def token(number: str, seed: int | None, learner: Learner) -> str:
    """What a copy's stamp holds in place of the learner."""
    return f"{number}-{_digest(seed or 0, learner.key)}"


def owners_of(tokens: Iterable[str], seed: int | None, numbers: Mapping[Learner, str]) -> dict[str, Learner]:
    """The one learner whom each token was made for; or, where the seed is unknown, the one listed with its number."""
    by_sign = defaultdict[str, set[Learner]](set)
    for one, number in numbers.items():
        for sign in (number, *(_digest(seed or 0, key) for key in (one.key, *one.ids))):
            by_sign[sign].add(one)
    found = {copy: by_sign.get(copy.partition("-")[2]) or by_sign.get(number_of(copy), set()) for copy in tokens}
    return {copy: next(iter(owners)) for copy, owners in found.items() if len(owners) == 1}


def as_number(cell: str) -> str:
    """A gradebook may give 48213 back as 48213.00 or 48,213.00."""
    value = to_rate(cell) or 0
    digits = str(int(value)) if value >= _FIRST else "".join(filter(str.isdigit, cell))[:5]
    return digits if digits.isascii() and len(digits) == len(str(_FIRST)) and digits[0] != "0" else ""


def number_columns(export: ClassList) -> list[int]:
    """Whatever ending the gradebook's system has given the title."""
    return [at for at, title in enumerate(export.header.cells) if column_key(title).startswith(column_key(COLUMN))]


def listed_numbers(export: ClassList) -> dict[Person, str]:
    columns = number_columns(export)
    cells = {person: {as_number(export.rows[person.row][at]) for at in columns} - {""} for person in export.people}
    return {person: found.pop() for person, found in cells.items() if len(found) == 1}


def numbered(learners: Iterable[Learner], seed: int | None, given: Mapping[str, str]) -> dict[Learner, str]:
    """Each keeps the number already `given` to their key. A new one follows from who they are, not from the list."""
    owners = {number: key for key, number in reversed(list(given.items()))}
    numbers = {}
    for learner in learners:
        drawn = (int(_digest(seed or 0, learner.key, attempt), 16) % (_LAST - _FIRST + 1) for attempt in count())
        number = given.get(learner.key)
        while number is None or owners.setdefault(number, learner.key) != learner.key:
            number = str(_FIRST + next(drawn))
        numbers[learner] = number
    return numbers
