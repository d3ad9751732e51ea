"""What earlier runs into one folder saw and wrote, since a later download or export does not say."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from labkit.grade.results import Result
from labkit.system.seal import is_untouched

RECORD = "earlier-runs.json"


class Seen(NamedTuple):
    """One version of one learner's lab."""

    file: str
    upload: int
    run: int
    """The first that had it."""
    days_late: int | None
    doubts: Sequence[str]
    """Those that came of comparing it with the class."""
    counts: bool
    at: str = ""
    """The submission time in the worksheet that gave `days_late`."""


def _keys(own: Sequence[Result], rows: Iterable[str]) -> Iterator[str]:
    """A run may or may not have a gradebook, so a learner is known both ways."""
    yield from (f"row {row}" for row in rows if row)
    yield from (f"id {one.learner_id}" for one in own if one.learner_id)


def _work(result: Result) -> str:
    return f"{result.lab} {result.learner_id or result.digest}"


class Record:
    def __init__(self, folder: Path) -> None:
        path = folder / RECORD
        found = json.loads(path.read_bytes()) if path.is_file() and is_untouched(path) else {}
        self.run: int = found.get("run", 0) + 1
        self._files: dict[str, dict[str, str]] = found.get("files", {})
        """By learner and lab, the file last seen."""
        self._versions = {
            work: {digest: Seen(*seen) for digest, seen in versions.items()}
            for work, versions in found.get("versions", {}).items()
        }
        self._marks: dict[str, dict[str, list[float]]] = found.get("marks", {})
        """By column and row, the marks that labkit wrote in one export. Any of them may have been imported."""
        self._held: dict[str, dict[str, list[list[Any]]]] = found.get("held", {})
        """By column and row, each export in turn, and the earlier mark of labkit's that it held."""
        self.totals: dict[str, list[str]] = found.get("totals", {})
        """By column, the labs that made up its total."""
        self.options: dict[str, str] = found.get("options", {})
        """Those of the last run that change marks."""

    def files(self, own: Sequence[Result], rows: Iterable[str]) -> dict[str, str]:
        return {lab: file for key in _keys(own, rows) for lab, file in self._files.get(key, {}).items()}

    def saw(self, result: Result, rows: Iterable[str]) -> None:
        for key in _keys([result], rows) if result.lab and not result.superseded else ():
            self._files.setdefault(key, {})[result.lab] = result.file

    def versions(self, result: Result) -> dict[str, Seen]:
        """Of this learner's lab, by the digest of each file. Changes to it are kept."""
        return self._versions.setdefault(_work(result), {})

    def has_more_than(self, results: Sequence[Result]) -> bool:
        """Whether these are a part of what earlier runs had, as in a regrade of a few."""
        known, now = {work for work, seen in self._versions.items() if seen}, set(map(_work, results))
        return bool(known - now and known & now)

    def gave(self, column: str, row: str, mark: float | None, export: str) -> bool:
        """In a newer export, a mark from before labkit's last may as well have been put back by a person."""
        held, marks = self._held.get(column, {}).get(row, []), self._marks.get(column, {}).get(row, [])
        return mark is not None and (mark in (marks if held else marks[-1:]) or [export, mark] in held)

    def gives(self, column: str, row: str, mark: float, export: str, replaced: float | None) -> None:
        if not row:
            return
        marks, held = self._marks.setdefault(column, {}), self._held.setdefault(column, {}).setdefault(row, [])
        if not held or held[-1][0] != export:
            marks[row] = []
            held.append([export, replaced])
        marks[row] = list(dict.fromkeys([*marks[row], mark]))

    def as_bytes(self) -> bytes:
        parts = {name.lstrip("_"): part for name, part in vars(self).items()}
        return json.dumps({"format": 1, **parts}, sort_keys=True).encode()
