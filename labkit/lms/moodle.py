"""Moodle: the names in its downloads and its feedback zip, and its offline grading worksheet."""

import hashlib
import html
import math
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from labkit.lms.gradebook import Gradebook, Standing
from labkit.lms.names import name_words, same_name
from labkit.lms.submission import Submission, System
from labkit.spelling import fold, plain_text
from labkit.tables.people import ClassList, Person
from labkit.tables.text import column_key

_ENTRY = re.compile(r"([^_]+)(?:_(\d+))?_assignsubmission_(?:file|onlinetext)(?:_(.*))?")
_IDENTIFIER = re.compile(r"([^\d#@]{3,}?)\s*(\d+)")
_OUR_COMMENT = re.compile(r'<div class="labkit-(\w+)">(.*?)</div>', re.DOTALL)
_DAYS = {"year": 365, "day": 1, "hour": 1 / 24, "min": 1 / 1440, "sec": 1 / 86400}
_GROUP = ("group", "grupo", "groupe", "gruppe", "gruppo", "groep", "grupa", "grupp")
_COMMENTS = tuple(map(column_key, ("Feedback comments", "Comentarios de retroalimentación")))
_STATUS = ("status", "estado", "estatus", "statut", "stato")
_NO = ("no", "non", "nein", "não", "nee", "nej", "nei", "nie", "ne", "ei", "нет", "hayır", "いいえ", "否", "아니오")  # noqa: RUF001


def submission(entry: str, file_name: str) -> Submission | None:
    """`entry` is a folder or a file. Those in no group share one with no number."""
    found = _ENTRY.fullmatch(entry)
    if not found:
        return None
    name, number, original = found.groups("")
    blind = fold(name) in ("participant", "participante", "partecipante")
    return Submission(System.MOODLE, name, number, entry, original or file_name, anonymous=blind)


def feedback_entry(name: str, number: str, file_name: str) -> str:
    """For "Upload multiple feedback files in a zip", which reads the number after the first underscore."""
    label = plain_text(re.sub(r'[_/\\:*?"<>|.~]', " ", name))[:60] or "Participant"
    return f"{label}_{number}_assignsubmission_file_{file_name}"


def identifier_column(export: ClassList, named: int | None = None) -> int | None:
    """The column of "Participant 12", if this is a worksheet. In another language it is known by its shape."""
    column = export.column("identifier")
    if column is not None and export.column("grade") is not None:
        return column
    return next((at for at in (named or 0, 0) if _holds_identifiers(export, at)), None)


def _holds_identifiers(export: ClassList, column: int) -> bool:
    cells = [_IDENTIFIER.fullmatch(plain_text(export.rows[person.row][column])) for person in export.people]
    words = {cell and cell[1] for cell in cells}
    alike = len(words) == 1 and None not in words
    return alike and (_has_scale(export) or fold(str(*words)).startswith("particip"))


def _has_scale(export: ClassList) -> bool:
    """A worksheet gives the same maximum grade in every row, with two decimals."""
    columns = zip(*(export.rows[person.row] for person in export.people), strict=False)
    return any(len({*cells}) == 1 and re.fullmatch(r"\d+[.,]\d\d", cells[0]) for cells in columns)


def _days(duration: str) -> int:
    """Each day that was begun."""
    parts = re.findall(rf"(\d+) ({'|'.join(_DAYS)})", duration)
    return max(1, math.ceil(sum(int(count) * _DAYS[unit] for count, unit in parts)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def _letters(markup: str) -> str:
    return "".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


class Worksheet(Gradebook):
    system = System.MOODLE
    _marks_column: int | None = None

    def own_id(self, person: Person) -> str:
        """The participant's number."""
        found = _IDENTIFIER.fullmatch(self.cell(person, self.id_column))
        return found[2] if found else super().own_id(person)

    @cached_property
    def groups(self) -> dict[str, dict[str, list[Person]]]:
        """Their members, by the letters of the name, which outlast its cleaning for a download, and then the name."""
        column = next((at for at, title in enumerate(self.header) if column_key(title) in _GROUP), None)
        groups = dict[str, dict[str, list[Person]]]()
        for person in self.people:
            if letters := "".join(name_words(name := self.cell(person, column))):
                groups.setdefault(letters, {}).setdefault(fold(name), []).append(person)
        return groups

    def is_blind(self, submission: Submission) -> bool:
        """Whether the download calls them what the worksheet calls everyone."""
        word = _IDENTIFIER.fullmatch(self.cell(self.people[0], self.id_column))
        return submission.anonymous or bool(word and same_name(word[1], submission.name))

    def group(self, submission: Submission) -> list[Person]:
        alike = self.groups.get("".join(name_words(submission.name)), {}) if submission.system is self.system else {}
        return next(iter(alike.values())) if len(alike) == 1 else alike.get(fold(submission.name), [])

    def senders(self, submission: Submission) -> list[Person]:
        """A group's number may be some participant's too, so a number counts only with the name that goes with it."""
        if submission.system is not self.system:
            return super().senders(submission)
        return self.group(submission) or [
            person
            for person in self.with_own_id(submission.id)
            if self.is_blind(submission)
            or self.bears(person, submission.name)
            # Before 4.1, a member of a group was "Group-Full Name".
            or (self.has_name(person) and {*name_words(person.name)} < {*name_words(submission.name)})
        ]

    def status(self, person: Person) -> str:
        return fold(self.cell(person, next(filter(None, map(self.export.column, _STATUS)), None)))

    def standing(self, person: Person) -> Standing | None:
        parts = self.status(person).split(" - ")
        if not parts[0].startswith(("submitted", "draft", "no submission", "reopened", "no attempt")):
            return None
        return Standing(
            submitted=parts[0].startswith("submitted"),
            draft=parts[0].startswith("draft"),
            extension=any(part.startswith("extension granted") for part in parts),
            days_late=max((_days(part) for part in parts if part.endswith(" late")), default=0),
            submitted_at=self.cell(person, self.export.column("lastmodifiedsubmission")).strip("-"),
            graded_at=self.cell(person, self.export.column("lastmodifiedgrade")).strip("-"),
        )

    def total_column(self) -> int | None:
        return self.export.column("grade")

    def column(self, title: str) -> int:
        self._marks_column = super().column(title)
        return self._marks_column

    def _beside_marks(self, keys: Iterable[str], offset: int) -> int | None:
        """A column by its English heading; in another language, by its distance from the grade."""
        if self.total_column() is not None or self._marks_column is None:
            return next((at for key in keys if (at := self.export.column(key)) is not None), None)
        return self._marks_column + offset if self._marks_column + offset < len(self.header) else None

    def _maximum_text(self, person: Person, column: int) -> str:
        """An assignment has one maximum, so another row's will do."""
        at = self._beside_marks(("maximumgrade", "scale"), 1)
        cells = () if at is None else (self.cell(one, at) for one in chain([person], self.people))
        return next(filter(None, cells), "")

    def is_locked(self, person: Person) -> bool:
        # A marking workflow puts its state before this column.
        return any(fold(self.cell(person, self._beside_marks(["gradecanbechanged"], at))) in _NO for at in (2, 3))

    def add_comment(self, person: Person, paragraphs: Iterable[str], revised: str) -> None:
        """Goes below what is there. An earlier comment of labkit's is replaced, unless a person has edited it."""
        column = next(filter(None, map(self.export.column, _COMMENTS)), None)
        ours = "".join(f"<p>{html.escape(text, quote=False)}</p>" for text in paragraphs)
        if column is not None and _letters(ours) not in _letters(there := self.export.rows[person.row][column]):
            theirs = _OUR_COMMENT.sub(lambda found: "" if found[1] == _digest(found[2]) else found[0], there)
            if _OUR_COMMENT.search(theirs):
                ours = f"<p><strong>{html.escape(revised, quote=False)}</strong></p>{ours}"
            self.write(person, column, f'{theirs}<div class="labkit-{_digest(ours)}">{ours}</div>')
