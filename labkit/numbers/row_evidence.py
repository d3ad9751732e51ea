"""What a row of the action table rests on: counts from a fresh sample, or a walk over scored cases."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from labkit.errors import InvalidValueError
from labkit.numbers.bounds import CONFIDENCE
from labkit.numbers.counts import comparable
from labkit.numbers.fallback import decide
from labkit.numbers.gates import Assessment, Limits, assess
from labkit.numbers.harm import Costs, Kind
from labkit.numbers.short_walk import short_candidates, short_shares

FEW_TIED = 0.05


@dataclass(frozen=True)
class Sample:
    """Scored cases, each with whether the right answer was yes."""

    scores: Sequence[float] = ()
    labels: Sequence[bool] = ()
    severe: Sequence[bool] | None = None
    """Whether an error on each would be severe. Where nobody has said, every error counts as severe."""
    unreadable: int = 0
    """How many more were given that could not be read. What is left is no random sample, so it shows nothing."""

    def __post_init__(self) -> None:
        if len({len(column) for column in (self.scores, self.labels, self.severe) if column is not None}) > 1:
            raise InvalidValueError("scores, labels and severe must have one value for each case")
        if not all(map(math.isfinite, self.scores)):
            raise InvalidValueError("scores must be finite numbers")
        for name, marks in (("labels", self.labels), ("severe", () if self.severe is None else self.severe)):
            if not set(marks) <= {0, 1}:
                raise InvalidValueError(f"{name} must be 1 or 0, True or False")

    @property
    def is_separated(self) -> bool:
        """Whether a cut gives every label, as when they are the system's own answers. Rounded scores may tie at it."""
        yeses, nos = (
            [one for one, yes in zip(self.scores, self.labels, strict=True) if yes == real] for real in (1, 0)
        )
        return bool(yeses and nos) and min(yeses) >= max(nos) and yeses.count(max(nos)) <= FEW_TIED * len(yeses)


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """The counts at one threshold: the row's own, the walk's choice, or the one that came nearest to passing."""

    threshold: float
    cases: int
    checked: int
    errors: int
    severe_errors: int
    checkable: int
    """All that could have been checked: an action's yeses, or a safety net's real yeses."""
    workload: int | None
    harm: float | None
    manual_harm: float
    """The harm of leaving everything to people."""
    real_yeses: int | None = None
    severe_seen: int | None = None
    """The cases on which the system could have made a severe error."""
    confidence: float = CONFIDENCE
    walk: Sequence[Assessment] = ()
    nearest: int | None = None
    """Which of the walk's candidates the counts belong to."""

    @property
    def beats_review(self) -> bool:
        return self.harm is not None and comparable(self.harm) < comparable(self.manual_harm)


def from_counts(
    costs: Costs, threshold: float, cases: int, checked: int, errors: int, severe_errors: int, said_yes: int | None
) -> Evidence:
    """Where only some of an action's yeses were checked, the rest are taken to be wrong as often."""
    action = costs.kind is Kind.ACTION
    checkable = said_yes if action and said_yes is not None else checked
    workload, harm = cases - checkable if action else said_yes, None
    if workload is not None and checked:
        effort = workload if action else workload - (checked - errors)
        harm = costs.error_weight * errors * checkable / checked + costs.effort_weight * effort
    return Evidence(
        threshold=threshold,
        cases=cases,
        checked=checked,
        errors=errors,
        severe_errors=severe_errors,
        checkable=checkable,
        workload=workload,
        harm=harm,
        manual_harm=costs.effort_weight * (cases if action else cases - checked),
        real_yeses=None if action else checked,
    )


def _last_like(rows: Sequence[Assessment], row: Assessment) -> int:
    return max(at for at, other in enumerate(rows) if other == row)


def from_sample(costs: Costs, limits: Limits, sample: Sample) -> Evidence:
    # Here, so that importing labkit does not load NumPy.
    import numpy as np

    from labkit.numbers.candidates import rounded
    from labkit.numbers.cases import Cases
    from labkit.numbers.choice import Terms

    severe = np.array([True] * len(sample.scores) if sample.severe is None else sample.severe, bool)
    cases = Cases.of(costs.kind, np.array(sample.scores, float), np.array(sample.labels, bool), severe)
    cuts = short_candidates(cases, cast(float, limits.error), cast(float, limits.tightest))
    *settings, everything = cases.settings([*cuts, Terms(costs, limits).review_threshold])
    review = assess(everything, costs, limits)
    decision = decide(settings, review, costs, limits, short_shares(costs.kind))
    closest = decision.closest
    cut = cast(float, closest.setting.threshold)
    return Evidence(
        # The sample says nothing of scores below its lowest.
        threshold=rounded(cases.ordered, cut) if cut > cases.ordered[0] else cut,
        cases=len(cases),
        checked=closest.exposure.checked,
        errors=closest.exposure.errors,
        severe_errors=closest.setting.severe,
        checkable=closest.exposure.checked,
        workload=closest.exposure.workload,
        harm=closest.harm,
        manual_harm=review.harm,
        real_yeses=cases.positives,
        severe_seen=None if sample.severe is None else len(cases.severe),
        confidence=closest.confidence,
        walk=decision.rows,
        nearest=_last_like(decision.rows, closest) if costs.kind is Kind.SAFETY_NET else decision.rows.index(closest),
    )
