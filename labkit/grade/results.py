"""What grading finds, and what a person decided about it."""

import hashlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from labkit.lms.names import name_key
from labkit.lms.submission import Submission
from labkit.model.cells import Edition
from labkit.sheets.stamp import Learner, Stamp, number_of
from labkit.tables.people import Person

WHOLE, PENALTY = "hand-in", "late-penalty"
"""What a person may decide besides the tasks. No task can have such a name."""


def digest(*parts: object) -> str:
    found = hashlib.sha256()
    for part in parts:
        found.update(part if isinstance(part, bytes) else ascii(part).encode())
    return found.hexdigest()[:8]


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_REVIEW = "needs review"
    UNREADABLE = "unreadable"
    SUPERSEDED = "superseded"


class Outcome(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    BLANK = "blank"
    REVIEW = "to review"
    WRITTEN = "to read"


class Writing(StrEnum):
    """The kinds of answer that only a person can judge."""

    PROSE = "prose"
    ROW = "row"
    CRITERION = "rubric"


@dataclass(frozen=True)
class Counterexample:
    """Inputs at which an answer is wrong."""

    scenario: str
    inputs: tuple[tuple[str, str], ...]
    expected: str
    actual: str


class ChangedInput(NamedTuple):
    label: str
    issued: str
    found: str


@dataclass(frozen=True)
class Mark:
    name: str
    label: str
    outcome: Outcome
    cell: str = ""
    answer: str = ""
    """The learner's formula, or what they typed."""
    hint: str = ""
    """For a mark to review, the reason."""
    counterexample: Counterexample | None = None
    appeal: Any = field(default=None, compare=False, repr=False)
    """For a mark to review, what a second opinion needs."""
    model: str = ""
    """The right answer for this learner's variant."""
    model_gives: str = ""
    """What the right formula gives for it."""
    changed: tuple[ChangedInput, ...] = ()
    """The inputs that the learner changed, where their wrong choice is right for those."""
    writing: Writing | None = None
    basis: str = ""
    """What else a person's mark rests on: other cells that the answer fills or uses."""


@dataclass(frozen=True)
class Decision:
    """A person's entry in the marking sheet."""

    points: float | None = None
    comment: str = ""
    accepted: bool = False
    """The doubts about a hand-in are set aside, and its sum stands."""
    outdated: bool = False
    """It judged an answer that has changed since."""

    @property
    def rules(self) -> bool:
        return self.points is not None or self.accepted


_UNDECIDED = Decision()
_TO_MARK = "a person must mark it."


class Issue(NamedTuple):
    """What a hand-in's stamp says of how it was issued."""

    edition: Edition
    variant: str
    """A digest of its inputs."""
    points: Mapping[str, float]
    personal: bool
    copy: str
    seed: str | None
    """Its digest: empty where there was no seed, and None in format 1, which does not say."""
    seed_from_option: bool

    @classmethod
    def of(cls, stamp: Stamp) -> "Issue":
        variant, personal = digest(sorted(stamp.inputs.items())), bool(stamp.learner or stamp.copy)
        seed = stamp.seed_digest if stamp.manifest else None
        return cls(stamp.edition, variant, stamp.points, personal, stamp.copy, seed, stamp.seed_from_option)


@dataclass
class Result:
    """One hand-in."""

    file: str
    lab: str = ""
    issue: Issue | None = None
    issued_to: Learner | None = None
    submitter: Learner | None = None
    """Whom Canvas or Moodle names in the file's name."""
    marks: list[Mark] = field(default_factory=list)
    worth: dict[str, float] = field(default_factory=dict)
    skipped: frozenset[str] = frozenset()
    written: list[Mark] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Why a person must look at the hand-in as a whole."""
    class_doubts: list[str] = field(default_factory=list)
    """Those of them that come of comparing it with the class."""
    unreadable: str = ""
    title: str = ""
    digest: str = ""
    """Of the file's bytes."""
    download: str = ""
    zipped_at: tuple[int, ...] = ()
    sent: Submission | None = None
    owners: tuple[Person, ...] = ()
    """The gradebook's rows that its mark belongs in: several for a group, and none when in doubt."""
    superseded: bool = False
    is_stale: bool = False
    """An earlier run had a later version, which this one lacks."""
    timed_at: str | None = None
    """The submission time by which this run's worksheet says whether it was late."""
    late: bool = False
    days_late: int | None = None
    """None where the system does not say."""
    penalty_rate: float = 0
    """The share of the mark that lateness costs."""
    decisions: dict[str, Decision] = field(default_factory=dict)

    @property
    def learner(self) -> Learner:
        """Whom the mark belongs to. With nothing else to go on, the file's name stands for them."""
        stem = PurePosixPath(self.file).stem
        number = number_of(self.issue.copy) if self.issue and stem.startswith(self.lab) else ""
        return self.submitter or self.issued_to or Learner(number or stem, (number or self.file,))

    @property
    def learner_id(self) -> str:
        known = self.submitter or self.issued_to
        return known.key if known else ""

    @property
    def who(self) -> Hashable:
        """The same for all of one learner's, or one group's, hand-ins."""
        anonymous = self.sent and self.sent.anonymous  # Its row is known only from its copy, which may be another's.
        return self.owners if self.owners and not anonymous else (name_key(self.learner.name), self.learner.key)

    @property
    def answers(self) -> list[Mark]:
        return self.marks + self.written

    @property
    def prose(self) -> list[tuple[str, str]]:
        return [(one.label, one.answer) for one in self.written if one.writing is not Writing.CRITERION]

    @property
    def is_blank(self) -> bool:
        return all(one.outcome is Outcome.BLANK for one in self.answers)

    def decision(self, name: str) -> Decision:
        """The one in force."""
        found = self.decisions.get(name, _UNDECIDED)
        return _UNDECIDED if found.outdated else found

    def automatic(self, mark: Mark) -> float | None:
        """None where only a person can say."""
        worth = self.worth.get(mark.name, 0)
        unsure = worth and mark.outcome in (Outcome.REVIEW, Outcome.WRITTEN)
        return None if unsure else worth * (mark.outcome is Outcome.RIGHT)

    def earned(self, mark: Mark) -> float | None:
        decided = self.decisions.get(mark.name, _UNDECIDED)
        return self.automatic(mark) if not decided.rules else None if decided.outdated else decided.points

    @property
    def reasons(self) -> list[str]:
        if self.superseded or self.unreadable:
            return [self.unreadable or "Another hand-in of this lab by the same learner counts instead."]
        whole = self.decision(WHOLE)
        open_to_change = self.decisions if whole.points is None else self.decisions.keys() & {PENALTY}
        outdated = [name for name in open_to_change if self.decisions[name].outdated and self.decisions[name].rules]
        reasons = [f"{name}: the answer has changed since a person marked it." for name in outdated]
        if whole.points is None:
            reasons += [] if whole.accepted else self.doubts
            reasons += [
                f"{mark.cell or mark.label}: {_TO_MARK if mark.writing else mark.hint.rstrip('.') + '.'}"
                for mark in self.answers
                if self.earned(mark) is None and mark.name not in outdated
            ]
        return reasons

    @property
    def is_troubled(self) -> bool:
        """Whether more is the matter than prose that awaits its mark."""
        set_aside = self.superseded or (self.unreadable and self.decision(WHOLE).accepted)
        return not set_aside and any(not reason.endswith(_TO_MARK) for reason in self.reasons)

    @property
    def status(self) -> Status:
        if self.unreadable or self.superseded:
            return Status.UNREADABLE if self.unreadable else Status.SUPERSEDED
        return Status.NEEDS_REVIEW if self.reasons else Status.GRADED

    @property
    def task_points(self) -> float:
        return sum(self.earned(mark) or 0 for mark in self.answers)

    @property
    def before_penalty(self) -> float:
        decided = self.decision(WHOLE).points
        return self.task_points if decided is None else decided

    @property
    def penalty(self) -> float:
        decided = self.decision(PENALTY).points
        if decided is None:
            return self.penalty_rate and self.penalty_rate * self.before_penalty
        return min(decided, self.before_penalty)

    @property
    def points(self) -> float | None:
        """None until the mark is certain, so that a doubt never reads as a zero."""
        return self.before_penalty - self.penalty if self.status is Status.GRADED else None

    @property
    def max_points(self) -> float | None:
        return sum(self.worth.values()) if self.worth else None


def figure(points: float | None) -> str:
    return "" if points is None else f"{round(points, 2):.12g}"
