"""Canvas: the names in its downloads, and its gradebook export."""

import re
from functools import cached_property

from labkit.lms.gradebook import Gradebook
from labkit.lms.names import name_words
from labkit.lms.submission import Submission, System
from labkit.spelling import fold
from labkit.tables.people import ClassList, Person
from labkit.tables.text import to_rate

_NUMBER = r"[1-9]\d{0,17}"
_ANONYMOUS = re.compile(rf"(LATE_)?anon_([A-Za-z0-9]{{5}})_({_NUMBER})_(.+)")
_NAMED = re.compile(rf"(.+?)(_LATE|_late)?_({_NUMBER})_({_NUMBER})_(.+)")
_DATE = re.compile(r"_20\d\d_\d\d?_|_\d\d?_\d\d?_20\d\d\D")
_TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)$")


def submission(entry: str) -> Submission | None:
    if found := _ANONYMOUS.fullmatch(entry):
        late, pseudonym, upload, original = found.groups()
        name, key = f"Anonymous {pseudonym}", f"anon_{pseudonym}"
        return Submission(System.CANVAS, name, key, entry, original, int(upload), bool(late), anonymous=True)
    if found := _NAMED.fullmatch(entry):
        name, late, user, upload, original = found.groups()
        return Submission(System.CANVAS, name, user, entry, original, int(upload), bool(late))
    return None


def may_be_chance(sent: Submission, *, zipped: bool) -> bool:
    """walk_2026_10_15_final.xlsx and lab_1_2_mine.xlsx have the shape of a download too."""
    dated = _DATE.match(f"_{sent.id}_{sent.upload}_{sent.original}")
    return bool(dated) or (len(f"{sent.id}{sent.upload}") < 4 and not zipped)


def is_gradebook(export: ClassList) -> bool:
    id_column, student, last_name, section = map(export.column, ("id", "student", "lastname", "section"))
    return id_column is not None and (student is not None or None not in (last_name, section))


class CanvasGradebook(Gradebook):
    system = System.CANVAS

    def senders(self, submission: Submission) -> list[Person]:
        """A group's download has the group's name and one member's ID. Canvas passes the mark on to the others."""
        if submission.system is not self.system:
            return super().senders(submission)
        rows = self.with_own_id(submission.id)
        if len(rows) > 1 or self.named(submission.name):
            return [person for person in rows if self.bears(person, submission.name)]
        return rows

    def may_be_group(self, submission: Submission) -> bool:
        """A name that has part of the sender's own is only another spelling of it."""
        senders, sent = self.senders(submission), "".join(name_words(submission.name))
        own = (word for one in senders for word in name_words(one.name) if len(word) > 2 and word in sent)
        return submission.system is self.system and bool(senders) and not (self.named(submission.name) or any(own))

    @cached_property
    def _points_possible(self) -> list[str] | None:
        rows = [row for row in self.rows[1:] if not row[self.id_column].strip()]
        labelled = (row for row in rows if "points possible" in map(fold, row))
        numbered = (row for row in rows if any(to_rate(cell) is not None for cell in row))
        return next(labelled, None) or next(numbered, None)

    def _maximum_text(self, person: Person, column: int) -> str:
        row = self._points_possible
        return row[column] if row else ""

    def add_column(self, title: str, most: str = "") -> int:
        at = super().add_column(title)
        if row := self._points_possible:
            row[at] = most
        return at

    def _place_for_new_column(self) -> int:
        return next((at for at, title in enumerate(self.header) if _TOTAL.search(title)), len(self.header))
