"""Confusion counts and the metrics that follow from them."""

from dataclasses import dataclass

from labkit.errors import InvalidValueError
from labkit.numbers import require


def ratio(part: float, whole: float) -> float | None:
    """`part / whole`, or None (undefined) when `whole` is zero."""
    return part / whole if whole else None


def comparable(value: float) -> float:
    """`value` without floating-point noise, so that equal harms and rates tie as they do on paper."""
    return round(value, 9)


@dataclass(frozen=True)
class Confusion:
    """The four cells of a confusion matrix, which may be expected values, and their metrics."""

    tp: float
    fp: float
    fn: float
    tn: float

    @property
    def total(self) -> float:
        """All cases."""
        return self.tp + self.fp + self.fn + self.tn

    @property
    def accuracy(self) -> float | None:
        """The share of all cases decided rightly."""
        return ratio(self.tp + self.tn, self.total)

    @property
    def precision(self) -> float | None:
        """The share of yeses that were right; None with no yes."""
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float | None:
        """The share of real positives found; None with no real positive."""
        return ratio(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> float | None:
        """2TP / (2TP + FP + FN), the harmonic mean of precision and recall."""
        return self.fbeta(1)

    def fbeta(self, beta: float) -> float | None:
        """F-beta, which leans to precision below a beta of 1 and to recall above it."""
        require.weights(beta=beta)
        found = (1 + beta**2) * self.tp
        return ratio(found, found + beta**2 * self.fn + self.fp)


@dataclass(frozen=True)
class Counts(Confusion):
    """The observed counts of a batch of at least one case.

    >>> Counts(tp=80, fp=40, fn=20, tn=860).recall
    0.8
    >>> Counts(tp=0, fp=0, fn=1, tn=999).precision is None
    True
    """

    tp: int
    fp: int
    fn: int
    tn: int

    def __post_init__(self) -> None:
        require.counts(tp=self.tp, fp=self.fp, fn=self.fn, tn=self.tn)
        if not self.total:
            raise InvalidValueError("a batch needs at least one case, but tp, fp, fn and tn are all 0")


def expected_confusion(cases: int, *, prevalence: float, recall: float, false_flag_rate: float) -> Confusion:
    """What a detector is expected to do with `cases`. `false_flag_rate` is per real negative.

    >>> round(expected_confusion(1_000_000, prevalence=0.0001, recall=0.95, false_flag_rate=0.001).precision, 4)
    0.0868
    """
    require.counts(cases=cases)
    require.shares(prevalence=prevalence, recall=recall, false_flag_rate=false_flag_rate)
    if not cases:
        raise InvalidValueError("cases must be at least 1")
    positives = cases * prevalence
    negatives = cases - positives
    found, false_flags = positives * recall, negatives * false_flag_rate
    return Confusion(found, false_flags, positives - found, negatives - false_flags)
