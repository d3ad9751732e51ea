"""`labkit verify`: finds the workbooks, verifies each, and reports."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from labkit.course.course import Course
from labkit.errors import LabkitError
from labkit.model.values import CellError
from labkit.sheets.damage import require_whole
from labkit.sheets.read import read_file
from labkit.system.workers import Progress, can_fork, in_parallel, ran_away
from labkit.verify.compare import Difference, Verification
from labkit.verify.opened import Opened

_MOST_SHOWN, _BATCH = 10, 4
_FEWEST_TO_SPAWN = 40
"""A spawned worker must load the labs for itself, which only a larger batch repays."""
_MOST_SECONDS, _MOST_MEMORY = 180, 2**30


@dataclass
class Report:
    file: Path
    lab: str = ""
    edition: str = ""
    compared: int = 0
    differences: list[Difference] = field(default_factory=list)
    error: str = ""
    left_out: list[str] = field(default_factory=list)
    """Results whose rule has changed since the file was written."""

    def as_json(self) -> dict[str, Any]:
        def plain(found: Difference) -> dict[str, Any]:
            return asdict(found) | {
                key: str(value) for key, value in vars(found).items() if isinstance(value, CellError)
            }

        ok = not (self.error or self.differences)
        return vars(self) | {"file": str(self.file), "ok": ok, "differences": list(map(plain, self.differences))}

    def __str__(self) -> str:
        if not self.differences:
            older = f"; {len(self.left_out)} follow an older rule and were left out. A rebuild brings the new rule"
            return f"ok    {self.file}: {self.compared:,} results agree with the library{older * bool(self.left_out)}"
        count = len(self.differences)
        lines = [f"FAIL  {self.file}: {count} difference{'s' * (count > 1)}"]
        lines += [f"  {difference}" for difference in self.differences[:_MOST_SHOWN]]
        if count > _MOST_SHOWN:
            lines.append(f"  and {count - _MOST_SHOWN} more; --json lists them all")
        return "\n".join(lines)


def find_workbooks(paths: Sequence[Path]) -> list[Path]:
    found = []
    for path in paths:
        if not path.exists():
            raise LabkitError(f"{path} does not exist. Name a workbook or a folder, or run labkit build first.")
        inside = (one for one in sorted(path.rglob("*")) if one.suffix.lower() == ".xlsx" and one.is_file())
        files = [one for one in inside if not one.name.startswith(("~$", "."))] if path.is_dir() else [path]
        if not files:
            raise LabkitError(
                f"{path} holds no .xlsx workbook to verify. Run labkit build first, or name another folder."
            )
        found += files
    return list(dict.fromkeys(found))


def verify_file(course: Course, path: Path) -> Report:
    try:
        data = read_file(path)
        verification = Verification(Opened.from_bytes(data, course), slow_probes=False, brief=True)
        require_whole(data)
        differences = list(verification.differences())
    except LabkitError as error:
        return Report(path, error=f"{path} {error}.")
    stamp = verification.opened.stamp
    return Report(path, stamp.lab, stamp.edition, verification.compared, differences, left_out=verification.left_out)


def _verify_each(course: Course, paths: Sequence[Path]) -> list[Report]:
    return [verify_file(course, path) for path in paths]


def _batches(paths: Sequence[Path]) -> list[Sequence[Path]]:
    """The largest first. One lab's files share their formulas, which a worker then reads only once."""
    by_name = defaultdict(list)
    for path in sorted(paths, key=lambda path: -path.stat().st_size):
        by_name[path.stem.removesuffix("-worked")].append(path)
    return [alike[at : at + _BATCH] for alike in by_name.values() for at in range(0, len(alike), _BATCH)]


def _in_workers(batches: Sequence[Sequence[Path]], course: Course) -> Iterator[Report]:
    """A batch that hangs or crashes is tried again a file at a time, so that only the cause goes without a result."""
    again = []
    outcomes = in_parallel(partial(_verify_each, course), batches, seconds=_MOST_SECONDS, memory=_MOST_MEMORY)
    for batch, outcome in zip(batches, outcomes, strict=True):
        if not isinstance(outcome, Exception):
            yield from outcome
        elif not ran_away(outcome):
            raise outcome
        elif len(batch) > 1:
            again += [[path] for path in batch]
        else:
            limit = f"{_MOST_SECONDS} seconds" if isinstance(outcome, TimeoutError) else f"{_MOST_MEMORY >> 30} GB"
            yield Report(batch[0], error=f"{batch[0]} is past the limit of {limit}. Look for a runaway formula.")
    yield from _in_workers(again, course) if again else ()


def verify_files(paths: Sequence[Path], course: Course, progress: Progress) -> list[Report]:
    if len(paths) < _FEWEST_TO_SPAWN and not can_fork():
        return _verify_each(course, paths)
    reports: dict[Path, Report] = {}
    for report in _in_workers(_batches(paths), course):
        reports[report.file] = report
        progress(len(reports), len(paths))
    return [reports[path] for path in paths]


def repeat_in_libreoffice(reports: Sequence[Report], course: Course) -> None:
    from labkit.sheets.libreoffice import convert
    from labkit.verify.applications import recalculated_differences

    readable = [report for report in reports if not report.error]
    workbooks = [
        (data, Verification(Opened.from_bytes(data, course))) for data in (read_file(one.file) for one in readable)
    ]
    found = recalculated_differences(workbooks, convert, "LibreOffice")
    for report, (_, verification), differences in zip(readable, workbooks, found, strict=True):
        report.compared += verification.compared
        report.differences += differences
