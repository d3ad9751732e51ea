"""The pasted cases as Python reads them, by the same rules as the formulas in `pasted`."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, product, starmap, zip_longest
from operator import eq
from typing import NamedTuple, cast

import numpy as np

from labkit import Sample
from labkit.labs.action_table.inputs import Inputs
from labkit.labs.action_table.pasted import (
    FAULTS,
    FEWEST_BORROWED,
    FEWEST_PAIRS,
    FIRST_ROW,
    MOST_ALIKE,
    NO_WORDS,
    RUN,
    YES_WORDS,
)
from labkit.model.values import CellError, Value, as_text
from labkit.numbers.require import is_number
from labkit.numbers.score_shapes import has_two_scales


class _Case(NamedTuple):
    sample: Value
    score: Value
    label: Value
    severe: Value


class Drawn(NamedTuple):
    sample: Sample = Sample()
    unmarked: bool = False
    """Some of its cases count as severe for want of a mark."""


def _is_blank(value: Value) -> bool:
    return value is None or value == ""


def _is_yes(value: Value) -> bool:
    return as_text(value).lower() in YES_WORDS


def _is_unknown(value: Value) -> bool:
    return not _is_blank(value) and as_text(value).lower() not in YES_WORDS + NO_WORDS


def _key(value: Value) -> Value:
    return value.lower() if isinstance(value, str) else value


def _spellings(name: Value) -> set[Value]:
    return {None, "", _key(name), f"{as_text(name).lower()} "}


class Reading:
    def __init__(self, given: Inputs) -> None:
        self.given = given
        columns = given.case_sample, given.case_score, given.case_label, given.case_severe
        self.cases = [_Case(*cells) for cells in zip_longest(*columns)]
        self.scored = [case for case in self.cases if is_number(case.score)]
        first = self.cases[0] if self.cases else _Case(None, None, None, None)
        has_header = (
            isinstance(first.score, str) and _is_unknown(first.label) and not isinstance(first.label, CellError)
        )
        self.header = _key(first.score) if has_header else ""
        self.beyond = sum(value is not None for value in given.case_beyond)

    def _faults_of(self, case: _Case) -> dict[str, bool]:
        scored, blank = is_number(case.score), _is_blank(case.score)
        return {
            "text_score": not (scored or blank or _key(case.score) == self.header),
            "blank_score": blank and not all(map(_is_blank, case)),
            "bad_label": scored and (_is_blank(case.label) or _is_unknown(case.label)),
            "bad_severe": scored and _is_unknown(case.severe),
            "bad_sample": isinstance(case.sample, CellError),
        }

    @cached_property
    def faulty_rows(self) -> dict[str, list[int]]:
        found = list(map(self._faults_of, self.cases))
        return {name: [row for row, faults in enumerate(found, FIRST_ROW) if faults[name]] for name in FAULTS}

    @property
    def faults(self) -> int:
        return sum(map(len, self.faulty_rows.values())) + self.beyond

    @cached_property
    def is_practice_copied(self) -> bool:
        pasted, supplied = [case.score for case in self.scored], self.given.practice_score
        sums = [sum(filter(is_number, scores)) for scores in (pasted, supplied)]
        return len(pasted) == len(supplied) > 0 and abs(sums[0] - sums[1]) < 1e-9

    def _is_repeated(self) -> bool:
        scores = [case.score for case in self.cases]
        run = scores[1 : RUN + 1]
        if self.faults or sum(map(is_number, run)) < RUN or sum(starmap(eq, product(run, run))) > MOST_ALIKE:
            return False
        alike = (at for at, case in enumerate(self.cases) if at > 1 and _key(case.sample) == _key(self.cases[1].sample))
        return any(scores[at : at + RUN] == run for at in alike)

    def _is_paired(self) -> bool:
        scores = enumerate(pairwise(_key(case.score) for case in self.cases))
        changes = [at % 2 for at, (above, below) in scores if above != below and not _is_blank(below)]
        return not self.faults and len(changes) >= FEWEST_PAIRS and len({*changes}) == 1

    def _is_borrowed(self) -> bool:
        scores, supplied = self.given.case_score, self.given.practice_score
        has_errors = any(isinstance(score, CellError) for score in scores[: len(supplied) + 1])
        return not has_errors and any(sum(map(eq, scores[top:], supplied)) >= FEWEST_BORROWED for top in (0, 1))

    def _has_two_scales(self, headers: int) -> bool:
        is_one_sample = sum(one is not None for one in self.given.case_sample) <= headers
        scores = [case.score for case in self.scored]
        return bool(scores and is_one_sample and not self.faults and has_two_scales(np.array(scores)))

    def sample(self, name: Value) -> Drawn:
        spellings = _spellings(name)
        return _sample([case for case in self.scored if _key(case.sample) in spellings], self.faults)

    def practice(self) -> Drawn:
        columns = self.given.practice_score, self.given.practice_label, self.given.practice_severe
        return _sample([_Case(None, *cells) for cells in zip_longest(*columns)], 0)

    def report(self, names: Sequence[Value]) -> dict[str, int]:
        """`names` are the samples that the table's rows read."""
        claimed = set[Value]().union(*map(_spellings, names))
        numbered = list(enumerate(self.cases, FIRST_ROW))
        unclaimed = [
            row
            for row, case in numbered
            if is_number(case.score) and _key(case.sample) not in claimed and not isinstance(case.sample, CellError)
        ]
        located = self.faulty_rows | {"unclaimed": unclaimed}
        headers = sum(bool(self.header) and _key(case.score) == self.header for case in self.cases)
        last = max((row for row, case in enumerate(self.cases, 1) if is_number(case.score)), default=0)
        unread = len(unclaimed) == len(self.scored) or all(one is None for one in self.given.case_label)
        has_names = any(one is not None for one in self.given.case_sample)
        counts = {
            **{name: len(rows) for name, rows in located.items()},
            **{f"{name}_at": min(rows, default=0) for name, rows in located.items()},
            "usable": len(self.scored),
            "headers": headers,
            "beyond": self.beyond,
            "faults": self.faults,
            "gaps": 0 if self.faults else max(0, last - len(self.scored) - headers),
            "shifted": int(any(map(is_number, self.given.case_sample)) and unread),
            "repeated": int(self._is_repeated() or self._is_paired()),
            "borrowed": int(self._is_borrowed()),
            "mixed": int(self._has_two_scales(headers)),
            "unnamed": sum(_is_blank(case.sample) for case in self.scored) if has_names else 0,
            "copied": int(self.is_practice_copied),
        }
        return {f"cases_{name}": count for name, count in counts.items()}


def _sample(cases: Sequence[_Case], unreadable: int) -> Drawn:
    """A blank severe mark means no where only the severe cases are marked. Otherwise nobody has judged that case."""
    marks = [_is_yes(case.severe) for case in cases if not _is_blank(case.severe)]
    blank_is_severe = not (marks and all(marks))
    severe = [blank_is_severe if _is_blank(case.severe) else _is_yes(case.severe) for case in cases]
    scores, labels = [cast(float, case.score) for case in cases], [_is_yes(case.label) for case in cases]
    return Drawn(
        Sample(scores, labels, severe if marks else None, unreadable), blank_is_severe and len(marks) < len(cases)
    )
