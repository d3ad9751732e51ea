"""The gates, and the choice of a setting among those that pass them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from labkit.errors import InvalidValueError
from labkit.numbers import require
from labkit.numbers.bounds import CONFIDENCE, upper_bound
from labkit.numbers.counts import Counts, comparable, ratio
from labkit.numbers.harm import Amounts, Costs, Exposure, Kind, exposure


class Verdict(StrEnum):
    """What a gate says, or why no setting was chosen."""

    PASSES = "passes"
    OVER_LIMIT = "over the limit"
    NOT_ENOUGH_EVIDENCE = "not enough evidence"
    OVER_CAPACITY = "over capacity"
    NO_BETTER_THAN_REVIEW = "no better than review"
    NO_LIMIT = "no limit set"


LOOSE_LIMIT = 0.5
"""A limit this high may be a target, such as a recall of 90%, or 0.5 typed for 0.5%."""

NEAREST_TO_PASSING = (
    Verdict.PASSES,
    Verdict.NO_BETTER_THAN_REVIEW,
    Verdict.OVER_CAPACITY,
    Verdict.NOT_ENOUGH_EVIDENCE,
    Verdict.OVER_LIMIT,
    Verdict.NO_LIMIT,
)


@dataclass(frozen=True)
class Gate:
    """An observed rate, its bound, and how they stand against a limit."""

    rate: float | None
    bound: float | None
    verdict: Verdict

    @property
    def passes(self) -> bool:
        return self.verdict is Verdict.PASSES


def gate(errors: int, checked: int, limit: float | None, *, confidence: float = CONFIDENCE) -> Gate:
    """A gate passes when bound <= limit. An undefined rate or a missing limit never passes.

    >>> print(gate(9, 900, 0.01).verdict)
    not enough evidence
    """
    # With no share of the 5% to spend, nothing bounds a rate below 1.
    bound = upper_bound(checked, checked) if confidence == 1 else upper_bound(errors, checked, confidence=confidence)
    rate = ratio(errors, checked)
    if limit is None:
        return Gate(rate, bound, Verdict.NO_LIMIT)
    require.shares(limit=limit)
    if bound is not None and bound <= limit:
        return Gate(rate, bound, Verdict.PASSES)
    over = rate is not None and rate > limit
    return Gate(rate, bound, Verdict.OVER_LIMIT if over else Verdict.NOT_ENOUGH_EVIDENCE)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What the business owner fixed beforehand. Leave out a limit that does not apply.

    Nothing qualifies until there is an error limit or a severe limit.
    """

    error: float | None = None
    severe: float | None = None
    capacity: int | None = None

    def __post_init__(self) -> None:
        for name, limit in (("error limit", self.error), ("severe limit", self.severe)):
            if limit is not None:
                require.shares(**{name: limit})
        if self.capacity is not None:
            require.counts(capacity=self.capacity)

    @property
    def tightest(self) -> float | None:
        """The lower of the limits on rates, which sets the size of a sample."""
        return min((limit for limit in (self.error, self.severe) if limit is not None), default=None)


def overall(gates: Sequence[Gate], *, over_capacity: bool, beats_review: bool = True) -> Verdict:
    """One verdict from several gates: the first way of failing that applies."""
    verdicts = {one.verdict for one in gates} - {Verdict.NO_LIMIT}
    if not verdicts:
        return Verdict.NO_LIMIT
    for failure in (Verdict.OVER_LIMIT, Verdict.NOT_ENOUGH_EVIDENCE):
        if failure in verdicts:
            return failure
    if over_capacity:
        return Verdict.OVER_CAPACITY
    return Verdict.PASSES if beats_review else Verdict.NO_BETTER_THAN_REVIEW


@dataclass(frozen=True)
class Setting:
    """A candidate, with how many of its errors were severe."""

    name: str
    counts: Counts
    severe: int = 0
    threshold: float | None = None
    amounts: Amounts | None = None


@dataclass(frozen=True)
class Assessment:
    """One setting's harm and, apart from it, its feasibility."""

    setting: Setting
    exposure: Exposure
    harm: float
    error_gate: Gate
    severe_gate: Gate
    within_capacity: bool
    beats_review: bool = True
    """Whether it does less harm than leaving everything to people, where that is a rival."""
    confidence: float = CONFIDENCE

    @cached_property
    def verdict(self) -> Verdict:
        gates = self.error_gate, self.severe_gate
        return overall(gates, over_capacity=not self.within_capacity, beats_review=self.beats_review)

    @property
    def within_limits(self) -> bool:
        """Whether it passes every limit on a rate, whatever its workload and harm."""
        return self.verdict in (Verdict.PASSES, Verdict.NO_BETTER_THAN_REVIEW, Verdict.OVER_CAPACITY)


def assess(
    setting: Setting, costs: Costs, limits: Limits, *, confidence: float = CONFIDENCE, rival_harm: float | None = None
) -> Assessment:
    """Weigh one setting and put it through the gates. To pass, it must also do less harm than `rival_harm`."""
    seen, harm = exposure(setting.counts, costs.kind), costs.harm(setting.counts, setting.amounts).total
    require.part_of(severe=setting.severe, errors=seen.errors)
    return Assessment(
        setting,
        seen,
        harm,
        gate(seen.errors, seen.checked, limits.error, confidence=confidence),
        gate(setting.severe, seen.checked, limits.severe, confidence=confidence),
        limits.capacity is None or seen.workload <= limits.capacity,
        rival_harm is None or comparable(harm) < comparable(rival_harm),
        confidence,
    )


@dataclass(frozen=True)
class Decision:
    """Every setting's assessment."""

    rows: tuple[Assessment, ...]
    closest: Assessment
    """The least harmful of the settings that came nearest to passing."""

    @property
    def chosen(self) -> Assessment | None:
        """None when no setting qualifies."""
        return self.closest if self.closest.verdict is Verdict.PASSES else None

    @property
    def reason(self) -> Verdict:
        """PASSES when a setting was chosen; otherwise what stopped the closest."""
        return self.closest.verdict


def choose_setting(
    settings: Sequence[Setting], costs: Costs, limits: Limits, *, confidence: float = CONFIDENCE
) -> Decision:
    """The lowest harm among the settings that pass every limit.

    Equal harm goes to the higher threshold for an action and the lower for a safety net. Where settings have no
    threshold, that is the one which gives people more work; then the first listed.

    >>> bold = Setting("bold", Counts(847, 3, 123, 27), severe=2)
    >>> strict = Setting("strict", Counts(698, 2, 272, 28))
    >>> costs = Costs.action(wrong_weight=100, review_weight=1)
    >>> choose_setting([bold, strict], costs, Limits(error=0.01, severe=0.005)).chosen.setting.name
    'strict'
    """
    if not settings:
        raise InvalidValueError("settings must hold at least one setting")
    return decision_among([assess(setting, costs, limits, confidence=confidence) for setting in settings], costs.kind)


def tier(row: Assessment) -> int:
    """Lower is nearer to passing. With no limit on a rate, capacity still counts."""
    verdict = row.verdict
    return NEAREST_TO_PASSING.index(verdict) + (verdict is Verdict.NO_LIMIT and not row.within_capacity)


def standing(row: Assessment) -> tuple[int, float]:
    """Lower is better: nearest to passing, then least harm."""
    return tier(row), comparable(row.harm)


def decision_among(rows: Sequence[Assessment], kind: Kind) -> Decision:
    direction = -1 if kind is Kind.ACTION else 1
    return Decision(
        tuple(rows),
        min(rows, key=lambda row: (*standing(row), direction * (row.setting.threshold or 0), -row.exposure.workload)),
    )
