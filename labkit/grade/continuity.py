"""Holds a run to what earlier ones established, so that leaving out a file or an option changes no mark unseen."""

from collections.abc import Mapping, Sequence

from labkit.errors import LabkitError
from labkit.grade.record import RECORD, Record, Seen
from labkit.grade.results import Result

_WITHOUT = {"--late": "--late 0"}


def refuse_dropped_options(results: Sequence[Result], options: Mapping[str, str], record: Record) -> None:
    """`options` are those of this run that change marks."""
    is_regrade = any(one.digest in record.versions(one) for one in results if one.lab)
    for option, value in record.options.items() if is_regrade else ():
        if option not in options and value != "0%":
            without = f"give {_WITHOUT[option]}" if option in _WITHOUT else f"delete {RECORD} from --out"
            raise LabkitError(
                f"An earlier run marked these hand-ins with {option} {value}, and their marks may change without it. "
                f"Give it again or, to do without, {without}."
            )
    record.options = dict(options)


def keep_class_doubts(results: Sequence[Result], record: Record) -> None:
    """A few hand-ins cannot show that a copy was shared, or is unlike the rest."""
    for one in results if record.has_more_than(results) else ():
        if seen := record.versions(one).get(one.digest):
            one.class_doubts = list(dict.fromkeys([*seen.doubts, *one.class_doubts]))
    for one in results:
        one.doubts += one.class_doubts


def _later_version(result: Result, versions: Mapping[str, Seen]) -> Seen | None:
    """The one that counted before, if this is from before it."""
    counted = next((seen for digest, seen in versions.items() if seen.counts and digest != result.digest), None)
    upload = result.sent.upload if result.sent else 0
    if counted and upload and counted.upload:
        return counted if upload < counted.upload else None
    return counted if result.digest in versions else None


def doubt_older_versions(results: Sequence[Result], record: Record) -> None:
    present = {(one.learner_id, one.digest) for one in results}
    for one in (one for one in results if one.lab and not one.superseded):
        versions = record.versions(one)
        lacks_it = any(seen.counts and (one.learner_id, digest) not in present for digest, seen in versions.items())
        if lacks_it and (later := _later_version(one, versions)):
            one.doubts.append(f"An earlier run had a later version of this lab, {later.file}. Name that file too.")
            one.is_stale = True


def remember(results: Sequence[Result], record: Record) -> None:
    current = [one for one in results if one.lab and not one.is_stale]
    for versions in map(record.versions, current):
        versions |= {digest: seen._replace(counts=False) for digest, seen in versions.items()}
    for one in sorted(current, key=lambda one: not one.superseded):  # The same bytes may be in two downloads.
        versions = record.versions(one)
        upload, before = one.sent.upload if one.sent else 0, versions.get(one.digest)
        run, days, at = (before.run, before.days_late, before.at) if before else (record.run, None, "")
        if one.timed_at is not None:
            days, at = one.days_late or 0, one.timed_at
        versions[one.digest] = Seen(one.file, upload, run, days, one.class_doubts, not one.superseded, at)
