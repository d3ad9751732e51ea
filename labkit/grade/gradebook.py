"""Puts totals in a copy of the instructor's export. What is in doubt, or a person decided, is left and listed."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from labkit.course.feedback_phrases import Feedback as Say
from labkit.errors import LabkitError
from labkit.grade.feedback import Feedback
from labkit.grade.record import Record
from labkit.grade.results import WHOLE, Result, digest, figure
from labkit.grade.totals import Assignment, Total
from labkit.lms.gradebook import Gradebook, Standing, bare_title
from labkit.lms.submission import System
from labkit.spelling import fold
from labkit.tables.people import Person
from labkit.tables.text import to_rate

_FEW = 10


@dataclass(frozen=True)
class Filling:
    """How the instructor wants the gradebook filled."""

    column: str | None = None
    overwrite: bool = False
    update: bool = False
    """Replace only the marks that labkit itself gave."""
    out_of: float | None = None


@dataclass
class Filled:
    marks: int = 0
    notes: list[str] = field(default_factory=list)


def covers_class(gradebook: Gradebook, results: Sequence[Result]) -> bool:
    """Whether at least half the class is in the batch. A Canvas group shows as one learner."""
    return 2 * len({person for result in results for person in result.owners}) >= len(gradebook.people)


class Filler:
    def __init__(self, gradebook: Gradebook, filling: Filling, record: Record) -> None:
        self.book, self.filling, self.record, self.filled = gradebook, filling, record, Filled()
        self._statuses: set[str] = set()
        self._export = digest(gradebook.path.read_bytes(), gradebook.path.stat().st_mtime_ns)
        self._left = defaultdict[tuple[str, str], list[str]](list)
        self.target = gradebook.column(filling.column) if filling.column else gradebook.total_column()
        if self.target is not None:
            gradebook.maximum(gradebook.people[0], self.target)  # Refuses a scale before any work is done.

    def refuse_to_infer(self, labs: Sequence[str], results: Sequence[Result], in_course: Sequence[str]) -> None:
        """Where the labs that most of the batch handed in may be only some of those that make up the total."""
        if self.target is None or not labs:
            return
        before = self.record.totals.get(self.book.header[self.target], [])
        rare = [lab for lab in in_course if lab not in labs and any(one.lab == lab for one in results)]
        if {*labs} < {*before}:
            cause = f"An earlier run also had {', '.join(lab for lab in before if lab not in labs)}"
        elif not covers_class(self.book, results):
            cause = f"Less than half of the class in {self.book.path} is in this batch"
        elif rare:
            cause = f"Only a few learners handed in {', '.join(rare)}"
        else:
            return
        raise LabkitError(
            f"{cause}, so it is not clear which labs make up the total. Name all that do, as in --labs "
            f"{','.join(dict.fromkeys([*before, *labs, *rare]))}."
        )

    def _named(self, person: Person) -> str:
        own_id = self.book.own_id(person)
        return f"{person.name} ({own_id})" if self.book.has_name(person) and own_id else own_id or person.name

    def _leave(self, person: Person, column: int, why: str) -> None:
        self._left[self.book.header[column], why].append(self._named(person))

    def _lab_column(self, lab: str, title: str, most: float) -> int:
        column = self.book.titled(lab, title, title.removeprefix("The "))
        if column is None:
            column = self.book.add_column(title, figure(most))
            self.filled.notes.append(
                f'No column is named for {lab}, so "{title}" was added; Canvas makes it a new assignment. To fill one '
                "that exists, give --column."
            )
        return column

    def _scaled(self, person: Person, column: int, total: Total) -> float:
        title, out_of = self.book.header[column], self.filling.out_of or self.book.maximum(person, column)
        if out_of is None:
            self.filled.notes.append(
                f'The export gives no maximum for "{title}", so marks are unscaled points, out of '
                f"{figure(total.most)}. --out-of scales them."
            )
        elif out_of != total.most:
            self.filled.notes.append(
                f'Marks in "{title}" are scaled from {figure(total.most)} points to its maximum of {figure(out_of)}.'
            )
        return (total.points or 0) * (out_of or total.most) / total.most

    def _write(self, person: Person, column: int, total: Total, decimal: str, *, may_replace: bool) -> bool:
        """Whether the cell now holds this total."""
        if total.points is None or not total.most:
            self._leave(person, column, total.problem or "no points are at stake")
            return False
        mark, there = figure(self._scaled(person, column, total)), self.book.cell(person, column)
        title, row, old = fold(self.book.header[column]), self.book.own_id(person), to_rate(there)
        # Where a row says when it was last graded, a new export shows that nobody has touched it.
        export = (self.book.standing(person) or Standing()).graded_at or self._export
        # A column that labkit added comes back with an ending.
        is_ours = any(self.record.gave(one, row, old, export) for one in (title, bare_title(title)))
        may_replace &= old is not None
        if self.book.is_locked(person):
            self._leave(person, column, "its grade cannot be changed")
            return False
        if old == float(mark):
            if is_ours:
                self.record.gives(title, row, old, export, old)
            return True
        if may_replace and (self.filling.overwrite or (self.filling.update and is_ours)):
            self.filled.notes.append(
                f'"{self.book.header[column]}" changes from {there} to {mark} for {self._named(person)}.'
            )
        elif not self.book.is_empty(person, column):
            remedy = ", which labkit gave; --update" if is_ours else "; --overwrite"
            self._leave(
                person, column, f'labkit has {mark}, and it holds "{there}"' + f"{remedy} replaces it" * may_replace
            )
            return False
        self.book.write(person, column, mark.replace(".", decimal))
        self.record.gives(title, row, float(mark), export, old if is_ours else None)
        self.filled.marks += 1
        return True

    def _why_no_zero(self, results: Sequence[Result]) -> tuple[str, str]:
        """Why a missing lab may not be missing at all: for someone with hand-ins, and for someone with none."""
        unmatched = (one for one in results if not one.owners and not (one.unreadable and one.decision(WHOLE).accepted))
        if any(not (one.sent and self.book.is_stranger(one.sent)) for one in unmatched):
            return ("a hand-in that matched nobody may be theirs",) * 2
        if any(one.sent and one.sent.has_pseudonym for one in results):
            return "", "the download is anonymous, and they may have handed in another's copy"
        if not covers_class(self.book, results):
            return "", "less than half the class is in this batch"
        groups = (one for one in results if one.sent and self.book.may_be_group(one.sent))
        return "", "they may be in a group that handed in" if any(groups) else ""

    def _may_have_work(self, person: Person) -> bool:
        """In a language that labkit cannot read: their status is that of someone who handed in, or gives a date."""
        status = "" if self.book.standing(person) else self.book.status(person)
        return bool(status) and (status.partition(" - ")[0] in self._statuses or bool(re.search(r"\b20\d\d\b", status)))

    def _total(self, person: Person, own: Sequence[Result], assignment: Assignment, doubt: str) -> Total:
        earlier = self.record.files(own, [self.book.own_id(person)])
        total, standing = assignment.total(own, earlier if own else {}), self.book.standing(person) or Standing()
        if not own and earlier.keys() & assignment.worth:
            doubt = "an earlier run had work of theirs"
        elif not own and (standing.submitted or standing.draft):
            doubt = "Moodle has work of theirs that is not in this batch"
        elif not own and standing.extension:
            doubt = "they have an extension"
        elif not own and self._may_have_work(person):
            doubt = "their status may mean a submission or an extension"
        held = doubt and total.missing and total.points is not None
        return replace(total, points=None, problem=f"no zero is given, since {doubt}") if held else total

    def _unmatched(self, results: Sequence[Result], handed: Container[Person]) -> Iterator[str]:
        """In a regrade of a few, the rest of the class is not listed."""
        yield from (
            f"Not matched in the gradebook: {one.learner.name} ({one.file})." for one in results if not one.owners
        )
        absent = [person for person in self.book.people if person not in handed]
        listed = covers_class(self.book, results) or len(absent) <= _FEW
        for person in absent:
            if (draft := (self.book.standing(person) or Standing()).draft) or listed:
                yield f"No hand-in matched: {self._named(person)}{', who has a draft' * draft}."
        if not listed:
            yield f"{len(absent):,} of the {len(self.book.people):,} learners have no hand-in in this batch."

    def _alone(self, lab: str, assignment: Assignment, results: Sequence[Result]) -> Assignment:
        """A lab in a column of its own. One that few handed in may not be due yet, so nobody is missing it."""
        is_due = assignment.named or covers_class(self.book, [one for one in results if one.lab == lab])
        if assignment.missing_is_zero and not is_due and self.target is None:
            self.filled.notes.append(f"Less than half the class handed in {lab}, so it gets zeros only with --labs.")
        return replace(assignment.only([lab]), missing_is_zero=assignment.missing_is_zero and is_due)

    def fill(
        self,
        results: Sequence[Result],
        assignment: Assignment,
        titles: Mapping[str, str],
        feedback: Callable[[Sequence[Result], Total], Feedback],
    ) -> Filled:
        handed, notes = defaultdict[Person, list[Result]](list), self.filled.notes
        for result in results:
            for person in result.owners:
                handed[person].append(result)
        self._statuses = {self.book.status(person).partition(" - ")[0] for person in handed}
        notes += self._unmatched(results, handed)
        if self.book.system is System.MOODLE and not any(map(self.book.standing, self.book.people)):
            notes.append("The worksheet has no Status in English, so drafts and lateness were not seen.")
        if self.target is not None and assignment.worth:
            self.record.totals[self.book.header[self.target]] = list(assignment.worth)
            notes.append(f'"{self.book.header[self.target]}" gets the total of {", ".join(assignment.worth)}.')
        strays = {one.lab for one in results if one.lab} - assignment.worth.keys()
        notes += [
            f"Hand-ins of {lab} are not counted in the gradebook; --labs says which are." for lab in sorted(strays)
        ]
        doubts = self._why_no_zero(results)
        apart = [self._alone(lab, assignment, results) for lab in assignment.worth]
        for part in apart if self.target is None else [assignment] if apart else []:
            lab = next(iter(part.worth))
            column = self._lab_column(lab, titles[lab], part.worth[lab]) if self.target is None else self.target
            decimal = self.book.decimal_mark(column)
            for person in self.book.people:
                own = handed.get(person, [])
                took = any(one.lab in part.worth for one in own)
                if took or part.missing_is_zero or any(self.target is not None or one.unreadable for one in own):
                    total = self._total(person, own, part, doubts[not own])
                    # A zero for no work never replaces a mark: that work was in another batch.
                    if self._write(person, column, total, decimal, may_replace=took):
                        said = feedback(own, total)
                        self.book.add_comment(person, said.comment(), said.words(Say.REVISED))
        notes += [
            f'"{title}" is left as it was for {"; ".join(who)}: {why}.' for (title, why), who in self._left.items()
        ]
        self.filled.notes = list(dict.fromkeys(notes))
        return self.filled
