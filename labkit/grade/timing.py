"""Late work, drafts, and which of a learner's hand-ins of one lab counts."""

import re
from collections import defaultdict
from collections.abc import Sequence

from labkit.errors import LabkitError
from labkit.grade.record import Record
from labkit.grade.results import WHOLE, Result
from labkit.grade.totals import by_learner
from labkit.grade.worksheet_lateness import time_by_worksheet
from labkit.lms.gradebook import Gradebook
from labkit.lms.submission import System

_COUNTER = re.compile(r"(?:-\d+| ?\(\d+\))*\.\w+$")


def note_lateness(results: Sequence[Result], gradebook: Gradebook | None, rate: float | None, record: Record) -> None:
    """Canvas says only that a file was late, so that counts as one day."""
    told = any(one.sent and one.sent.system is System.CANVAS for one in results)
    for own in by_learner(results):
        if standings := [one for person in own[0].owners if gradebook and (one := gradebook.standing(person))]:
            time_by_worksheet(own, standings, record, costs=bool(rate))
            told = True
    for result in results:
        result.late = bool(result.days_late or (result.sent and result.sent.late))
        result.penalty_rate = min(1, (rate or 0) * (result.days_late or 1)) * result.late
    if rate and not told:
        raise LabkitError(
            "--late was given, but nothing here says who was late. Grade Canvas's download with its names unchanged, "
            "or give Moodle's grading worksheet, in English, as --gradebook."
        )


def _versions(results: Sequence[Result]) -> list[list[Result]]:
    by_lab = defaultdict(list)
    for result in results:
        if result.lab and not result.superseded:
            by_lab[result.who, result.lab].append(result)
    return [own for own in by_lab.values() if len(own) > 1]


def _latest(own: Sequence[Result]) -> Sequence[Result]:
    """Canvas numbers its uploads in order. A later download has the later state. Else any may be the latest."""
    uploads = [one.sent.upload if one.sent else 0 for one in own]
    if all(uploads):
        own = [one for one, upload in zip(own, uploads, strict=True) if upload == max(uploads)]
    if all(one.sent and one.download for one in own):
        newest = max(one.zipped_at for one in own)
        downloads = {one.download for one in own if one.zipped_at == newest}
        return [one for one in own if one.download in downloads]
    return own


def _supersede(own: Sequence[Result], counting: Sequence[Result]) -> None:
    for one in own:
        one.superseded = not any(one is kept for kept in counting)


def _doubt_replaced(results: Sequence[Result]) -> None:
    """An unreadable file does not say which lab it is, but its name may show that it was meant to replace another."""

    def name(one: Result) -> tuple[object, str]:
        return one.who, _COUNTER.sub("", one.sent.original.lower()) if one.sent else ""

    unreadable = defaultdict(list)
    for one in results:
        if one.unreadable and one.sent and one.file.lower().endswith((".xlsx", ".ods")):
            unreadable[name(one)].append(one)
    for one in results:
        if (
            one.lab
            and (others := unreadable.get(name(one)))
            and any(last.unreadable for last in _latest([one, *others]))
        ):
            one.doubts.append("What seems to be a later version of this file is unreadable.")


def keep_latest(results: Sequence[Result]) -> None:
    _doubt_replaced(results)
    for own in _versions(results):
        latest = _latest(own)
        if all(one.is_blank for one in latest) and not all(one.is_blank for one in own):
            latest = own  # The untouched copy may just have been attached after the filled one.
        first = latest[0]
        alike = all((one.answers, one.doubts, one.late) == (first.answers, first.doubts, first.late) for one in latest)
        _supersede(own, [first] if alike else latest)
        for one in () if alike else latest:
            one.doubts.append(
                "The learner handed in different versions of this lab, and it is not clear which should count."
            )


def keep_chosen(results: Sequence[Result]) -> None:
    """Among versions in doubt, the one that a person accepted or gave a total counts."""
    for own in _versions(results):
        chosen = [one for one in own if one.decision(WHOLE).rules]
        if len(chosen) == 1:
            _supersede(own, chosen)
