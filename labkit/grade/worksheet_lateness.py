"""Moodle times only a learner's last change, so a file that was there before keeps the lateness that it had."""

from collections.abc import Sequence

from labkit.grade.record import Record, Seen
from labkit.grade.results import Result
from labkit.lms.gradebook import Standing

_DRAFT = "Moodle has this as a draft, which was never submitted."
_NOT_DOWNLOADED = "Moodle shows a late change since this was marked, and no file is new. Download the work again."
_LESS_LATE = "This was later when it was marked, and the worksheet times another change. Export and download again."
_NO_SUBMISSION = "The worksheet shows no submission, so it cannot say if this was late. Export it again."
_STALE = "The worksheet times an earlier file of theirs, so it cannot say if this was late. Export it again."
_IN_TWO_DOWNLOADS = "This is in an earlier download too, so it may be less late than their last change."


class _LastChange:
    """The one that the worksheet times, beside what earlier runs saw of this learner."""

    def __init__(self, own: Sequence[Result], standings: Sequence[Standing], record: Record) -> None:
        self.record = record
        self.days = min(one.days_late for one in standings)  # A member's extension covers their group.
        self.at = max(one.submitted_at for one in standings)
        self.is_submitted = any(one.submitted for one in standings)
        self.newest_run = max(map(self._first_run, own))
        versions = (seen for one in own for seen in record.versions(one).values())
        self.runs_timed = [seen.run for seen in versions if self._timed(seen)]
        """For each file that this change has timed before, the run that first had it."""
        newest = max(one.zipped_at for one in own)
        older = {one.digest for one in own if one.download and one.zipped_at < newest}
        self.carried_over = older if any(one.digest not in older for one in own) else set()
        """The files of an earlier download, where a later one adds others."""

    def _seen(self, one: Result) -> Seen | None:
        return self.record.versions(one).get(one.digest)

    def _first_run(self, one: Result) -> int:
        return seen.run if (seen := self._seen(one)) else self.record.run

    def _timed(self, seen: Seen | None) -> bool:
        return bool(seen and self.at and seen.at == self.at)

    def _predates(self, one: Result) -> bool:
        return not self._timed(self._seen(one)) and any(run < self._first_run(one) for run in self.runs_timed)

    def _keep(self, one: Result, seen: Seen, known: int) -> str:
        """An extension may lessen the lateness that another change gave it."""
        may_lessen = self.is_submitted and not self._predates(one)
        one.days_late = (min(self.days, known) if may_lessen else known) or None
        is_unexplained = self._first_run(one) == self.newest_run and not self.runs_timed
        if is_unexplained and self.days > known:
            return _NOT_DOWNLOADED
        # The time tells an extension from a worksheet of before this file only where both runs had one.
        is_other_change = bool(self.at and seen.at)
        return _LESS_LATE if is_unexplained and is_other_change and may_lessen and self.days < known else ""

    def time(self, one: Result) -> str:
        """Gives a file its lateness, and returns any doubt about that."""
        seen = self._seen(one)
        known = seen.days_late if seen else None
        if seen and known is not None and not (self._timed(seen) and self.is_submitted):
            return self._keep(one, seen, known)
        one.days_late = self.days or None
        if not self.is_submitted:
            return _NO_SUBMISSION
        if self._predates(one):
            return _STALE
        if self.days and known is None and one.digest in self.carried_over:
            return _IN_TWO_DOWNLOADS
        one.timed_at = self.at
        return ""


def time_by_worksheet(own: Sequence[Result], standings: Sequence[Standing], record: Record, *, costs: bool) -> None:
    """For one learner's files. A doubt about lateness matters only where lateness `costs` points."""
    change = _LastChange(own, standings, record)
    for one in own:
        doubt = change.time(one)
        if any(standing.draft for standing in standings):
            one.doubts.append(_DRAFT)
        elif doubt and costs and one.sent:
            one.doubts.append(doubt)
