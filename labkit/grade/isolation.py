"""Marks each hand-in in a worker process, so that one that hangs or crashes costs no other its result."""

from collections.abc import Iterator, Sequence
from functools import partial

from labkit.course.course import Course
from labkit.errors import WorkbookError
from labkit.grade import marking
from labkit.grade.handins import HandIn
from labkit.grade.results import Result, digest
from labkit.system.workers import in_parallel, ran_away

SECONDS_PER_HAND_IN = 10
MEMORY_PER_HAND_IN = 2**30


def _contents(hand_in: HandIn) -> tuple[str, bytes | WorkbookError]:
    try:
        return hand_in.file, hand_in.read()
    except WorkbookError as error:
        return hand_in.file, error


def _mark(course: Course, contents: tuple[str, bytes | WorkbookError]) -> Result:
    file, data = contents
    if isinstance(data, WorkbookError):
        return Result(file, unreadable=f"The file {data}.", digest=digest(file))
    return marking.mark(file, data, course)


def unfinished(hand_in: HandIn, error: BaseException, course: Course) -> Result:
    try:
        result = marking.identify(hand_in.file, hand_in.read(), course)
    except Exception:  # Whatever stopped the worker must not stop the others' results.
        result = Result(hand_in.file, digest=digest(hand_in.file))
    if ran_away(error):
        slow = isinstance(error, TimeoutError)
        cause = f"took more than the limit of {SECONDS_PER_HAND_IN} seconds" if slow else "ran out of memory or crashed"
        doubt = f"Recalculation {cause}. Look for a runaway formula."
    else:
        doubt = f"labkit itself failed on this file ({type(error).__name__}: {str(error)[:200]}). Mark it by hand."
    if result.lab:
        result.doubts.append(doubt)
    else:
        result.unreadable = result.unreadable or doubt
    return result


def mark_all(hand_ins: Sequence[HandIn], course: Course) -> Iterator[Result]:
    work, files = partial(_mark, course), map(_contents, hand_ins)
    outcomes = in_parallel(work, files, seconds=SECONDS_PER_HAND_IN, memory=MEMORY_PER_HAND_IN)
    for hand_in, outcome in zip(hand_ins, outcomes, strict=True):
        result = outcome if isinstance(outcome, Result) else unfinished(hand_in, outcome, course)
        result.download, result.zipped_at = hand_in.download, hand_in.zipped_at
        result.digest = hand_in.digest or result.digest
        yield result
