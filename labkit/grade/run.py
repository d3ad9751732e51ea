"""Grades every hand-in, applies what a person decided, and writes the reports."""

import statistics
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from labkit.course.copies import listed_numbers
from labkit.course.course import Course
from labkit.grade import continuity, reports, timing
from labkit.grade.decisions import apply_entries
from labkit.grade.fairness import flag_odd_copies
from labkit.grade.feedback import Feedback
from labkit.grade.gradebook import Filled, Filler, Filling, covers_class
from labkit.grade.handins import find_hand_ins, with_ods_converted
from labkit.grade.identity import flag_shared_copies, identify_submitters
from labkit.grade.isolation import mark_all
from labkit.grade.marking_file import MARKING, SAVED, MarkingFile
from labkit.grade.marking_sheet import marking_sheet
from labkit.grade.record import RECORD, Record
from labkit.grade.reports import FEEDBACK
from labkit.grade.results import Result
from labkit.grade.returns import ZIP_NAMES, Returns
from labkit.grade.second_opinion import settle
from labkit.grade.totals import Assignment, by_learner, labs_set
from labkit.lms.gradebook import Gradebook
from labkit.model.cells import Edition
from labkit.system.files import Delivery, delivering
from labkit.system.seal import is_untouched
from labkit.system.workers import Progress

GRADES, SUMMARY, GRADEBOOK = "grades.csv", "summary.html", "gradebook-filled.csv"
_REPORTS = (GRADES, SUMMARY, GRADEBOOK, MARKING, RECORD, *ZIP_NAMES.values())


@dataclass(frozen=True)
class Batch:
    paths: Sequence[Path]
    out: Path
    course: Course
    course_file: Path | None = None
    gradebook: Gradebook | None = None
    filling: Filling = field(default_factory=Filling)
    labs: Sequence[str] = ()
    """Those that make up the total. Without them, they are inferred."""
    late: float | None = None
    missing_is_zero: bool = False
    force: bool = False

    @property
    def marking_options(self) -> dict[str, str]:
        """Those given that change marks, as they are typed."""
        late = None if self.late is None else f"{100 * self.late:g}%"
        options = {"--course": self.course_file and self.course_file.name, "--late": late}
        return {option: value for option, value in options.items() if value}

    def is_ours(self, path: Path) -> bool:
        """A folder of hand-ins may also hold the gradebook, the course file, or the reports of an earlier run."""
        given = (self.gradebook.path if self.gradebook else None, self.course_file)
        if any(one and path.name == one.name and path.samefile(one) for one in given):
            return True
        folder = path.parent if path.name in _REPORTS else path.parent.parent
        report = path.name in _REPORTS or path.parent.name in (FEEDBACK, SAVED)
        return report and (folder.resolve() == self.out.resolve() or _holds_reports(folder))


def _holds_reports(folder: Path) -> bool:
    return (folder / SUMMARY).is_file() and is_untouched(folder / SUMMARY)


@dataclass
class Graded:
    results: list[Result]
    filled: Filled | None
    notes: list[str]
    returns: list[str]
    """The zips of feedback that were written."""


def _place(results: Sequence[Result], batch: Batch, record: Record) -> None:
    """Whose each hand-in is, whether it is what they were issued, and whether it is the one that counts."""
    book = batch.gradebook
    identify_submitters(results, book, batch.course.seed)
    continuity.refuse_dropped_options(results, batch.marking_options, record)
    flag_shared_copies(results)
    numbered = bool(book and listed_numbers(book.export) and not covers_class(book, results))
    flag_odd_copies(results, batch.course if batch.course_file else None, numbered=numbered)
    continuity.keep_class_doubts(results, record)
    timing.note_lateness(results, book, batch.late, record)
    timing.keep_latest(results)
    continuity.doubt_older_versions(results, record)


def _assignment(results: Sequence[Result], batch: Batch, filler: Filler | None) -> Assignment:
    labs, course = batch.labs or labs_set(results), batch.course
    if filler and not batch.labs:
        filler.refuse_to_infer(labs, results, course.labs)
    if filler and filler.target is None and not batch.labs:  # Each has a column of its own.
        labs = [one.lab for one in results]

    def worth(lab: str) -> float:
        found = [one.max_points or 0 for one in results if one.lab == lab and not one.doubts]
        found = found or [one.max_points or 0 for one in results if one.lab == lab]
        return statistics.mode(found or [sum(course.stamp(course.design(lab), Edition.GRADED).points.values())])

    return Assignment(
        {lab: worth(lab) for lab in course.known_labs if lab in labs}, batch.missing_is_zero, bool(batch.labs)
    )


def _titles(results: Sequence[Result], assignment: Assignment, course: Course) -> Mapping[str, str]:
    """In teaching order."""
    found = {one.lab: one.title for one in results}
    labs = (lab for lab in course.known_labs if lab in found or lab in assignment.worth)
    return {lab: found.get(lab) or course.design(lab).title for lab in labs}


def _report(results: list[Result], batch: Batch, filler: Filler | None, record: Record, delivery: Delivery) -> Graded:
    def rows(own: Sequence[Result]) -> list[str]:
        return [batch.gradebook.own_id(person) for person in own[0].owners] if batch.gradebook else []

    course, assignment = batch.course, _assignment(results, batch, filler)
    titles = _titles(results, assignment, course)
    feedback = partial(Feedback, titles=titles, words=course.words)
    filled = filler.fill(results, assignment, titles, feedback) if filler else None
    if filler:
        delivery.add(GRADEBOOK, filler.book.csv())
    summed = assignment if assignment.named else assignment.only(labs_set(results))
    pages = reports.with_paths(
        [feedback(own, summed.total(own, record.files(own, rows(own)))) for own in by_learner(results)]
    )
    with Returns(delivery) as returns:
        for path, one in pages.items():
            delivery.add(path, page := reports.feedback_page(one, course))
            returns.add(one, page)
    notes = [*(filled.notes if filled else ()), *returns.notes]
    continuity.remember(results, record)
    for result in results:
        record.saw(result, rows([result]))
    delivery.add(RECORD, record.as_bytes())
    delivery.add(GRADES, reports.grades_csv(results, titles))
    delivery.add(SUMMARY, reports.summary_page(pages, titles, course, notes))
    return Graded(results, filled, notes, returns.names)


def grade(batch: Batch, progress: Progress) -> Graded:
    record = Record(batch.out)
    filler = Filler(batch.gradebook, batch.filling, record) if batch.gradebook else None
    with ExitStack() as resources:
        delivery = resources.enter_context(delivering(batch.out, force=batch.force))
        by_hand = MarkingFile(batch.out)
        hand_ins = with_ods_converted(find_hand_ins(batch.paths, batch.is_ours, resources), resources)
        results = []
        for result in mark_all(hand_ins, batch.course):
            results.append(result)
            progress(len(results), len(hand_ins))
        settle(results)
        _place(results, batch, record)
        slots, unpaired = apply_entries(results, by_hand.entries)
        timing.keep_chosen(results)
        by_hand.replace(marking_sheet(slots, unpaired), delivery)
        graded = _report(results, batch, filler, record, delivery)
    if unpaired:
        graded.notes.append(
            f'Entries in {MARKING} whose hand-in or task is not in this run, kept as "kept": {len(unpaired):,}.'
        )
    pages = () if record.has_more_than(results) else batch.out.glob(f"{FEEDBACK}/*.html")
    earlier = [*pages, *(batch.out / name for name in _REPORTS)]
    delivery.adopt(path.relative_to(batch.out) for path in earlier)
    delivery.remove_leftovers(earlier)
    return graded
