"""What each lab asks of a learner, and the minutes that follow. To report: python -m tests.effort"""

import re
from typing import NamedTuple

from labkit.course.course import Course
from labkit.labs import NAMES
from labkit.model.cells import Edition
from labkit.model.fields import Choice, Entry, Explain
from labkit.model.sheet_kinds import OwnerPages
from labkit.sheets.tryout_search import tryouts
from labkit.verify.opened import Opened
from tests.helpers import workbook

WORDS_A_MINUTE = 150
MINUTES = {"formulas": 1.5, "choices": 0.5, "entries": 0.5, "sentences": 2, "edits": 1 / 6}


class Effort(NamedTuple):
    marked: int
    words: int
    formulas: int
    choices: int
    entries: int
    sentences: int
    edits: int

    @property
    def minutes(self):
        return self.words / WORDS_A_MINUTE + sum(getattr(self, kind) * each for kind, each in MINUTES.items())


def effort(lab, *, further=False):
    """The words are those of the worked edition, with every check and result showing, but for a learner's entries."""
    design, opened = Course().design(lab), Opened.from_bytes(workbook(lab, Edition.WORKED))
    sheets = {
        index: sheet.name
        for index, sheet in enumerate(design.lesson.sheets)
        if sheet.further == further and not isinstance(sheet, OwnerPages)  # That page is for the owner to read.
    }
    fields = [field for name, field in design.fields.items() if design.places[name].sheet in sheets]
    theirs = {
        at
        for one in fields
        if isinstance(one, Entry | Explain) or one.name in design.pasted
        for at in opened.places[one.name]
    }
    texts = (cell.value for at, cell in opened.book.cells.items() if at.sheet in sheets.values() and at not in theirs)
    return Effort(
        sum(field.name in design.marked for field in fields),
        sum(bool(re.search(r"[^\W\d]", word)) for text in texts if isinstance(text, str) for word in text.split()),
        sum(field.name in design.tasks for field in fields),
        sum(isinstance(field, Choice) for field in fields),
        sum(isinstance(field, Entry) and opened.stored(field.name)[0] is not None for field in fields),
        sum(isinstance(field, Explain) for field in fields),
        sum(len(one.edits) for one in tryouts(design) if one.sheet in sheets),
    )


if __name__ == "__main__":
    for name in NAMES:
        for beyond in (False, True):
            if (counted := effort(name, further=beyond)).words:
                print(f"{name}{', going further' * beyond}: {counted.minutes:.1f} minutes, {counted}")
