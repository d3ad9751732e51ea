"""One model's threshold for one record type, with what the test file says of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from labkit.numbers.bounds import CHANCE
from labkit.numbers.candidates import candidate_thresholds
from labkit.numbers.cases import Cases
from labkit.numbers.counts import comparable
from labkit.numbers.fallback import STARTS, decide, fewest_yeses, starting_shares, top_share
from labkit.numbers.gates import Assessment, Decision, Limits, Setting, Verdict, assess, standing
from labkit.numbers.harm import Costs, Kind
from labkit.numbers.models import Disagreement

APPROVED, UNCONFIRMED = "approved", "not confirmed"


@dataclass(frozen=True)
class Terms:
    """What is fixed before the results."""

    costs: Costs
    limits: Limits
    thresholds: Sequence[float] = ()
    chance: float = CHANCE
    """This model's part of the 5%."""

    @property
    def review_threshold(self) -> float:
        """The threshold at which every case reaches a person."""
        return math.inf if self.costs.kind is Kind.ACTION else -math.inf

    @property
    def sample_needed(self) -> int | None:
        """The fewest checks, none of them wrong, at which any candidate can pass."""
        if not self.limits.tightest:
            return None
        candidates = (len(set(self.thresholds)) or STARTS) if self.costs.kind is Kind.ACTION else 1
        return int(fewest_yeses(self.limits.tightest, top_share(candidates, self.chance)))


class Row(dict[str, Any]):
    """A candidate's figures, by key or as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def figures(row: Assessment) -> Row:
    counts, seen = row.setting.counts, row.exposure
    return Row(
        threshold=row.setting.threshold,
        **vars(counts),
        **{name: getattr(counts, name) for name in ("precision", "recall", "accuracy")},
        **{name: getattr(seen, name) for name in ("errors", "checked", "risk", "coverage", "workload")},
        severe=row.setting.severe,
        harm=row.harm,
        confidence=row.confidence,
        bound=row.error_gate.bound,
        severe_bound=row.severe_gate.bound,
        error_gate=row.error_gate.verdict,
        severe_gate=row.severe_gate.verdict,
        verdict=row.verdict,
    )


@dataclass(frozen=True, repr=False)
class Group:
    """The result for one record type and one model."""

    name: str
    model: str
    decision: Decision
    review: Assessment
    """Leaving everything to people."""
    default: Assessment | None = None
    """The usual 0.5, where scores are probabilities."""
    severe_seen: int = 0
    """The cases on which an error was possible, and would have been severe."""
    fresh: Sequence[Setting] = ()
    """Each candidate on the test cases, then leaving those to people; empty where there are none of this type."""
    fresh_severe_seen: int = 0
    tested: Assessment | None = None
    """The closest threshold on the test cases."""
    test_verdict: Verdict | None = None
    """None when no test cases were given."""
    best: bool = True
    """Whether this is the record type's best model. The next three compare it with that one."""
    harm_gap: float = 0
    margin: float = 0
    """The sampling error of `harm_gap`, at 95%."""
    disagreement: Disagreement = field(default_factory=Disagreement)

    @property
    def within_sampling_error(self) -> bool | None:
        """Whether chance alone could explain the gap in harm to the best model; None for that model."""
        return None if self.best else comparable(abs(self.harm_gap)) <= comparable(self.margin)

    def compared(self, best: "Group", disagreement: Disagreement, costs: Costs) -> "Group":
        gap = self.decision.closest.harm - best.decision.closest.harm
        margin = disagreement.margin(costs, gap, self.review.exposure.total)
        return replace(self, best=False, harm_gap=gap, margin=margin, disagreement=disagreement)

    @property
    def threshold(self) -> float:
        """The closest threshold, approved or not."""
        return self.decision.closest.setting.threshold or 0.0

    @property
    def status(self) -> str:
        """`approved`, `not confirmed`, or the `Verdict` that stopped the closest threshold."""
        if not self.decision.chosen:
            return self.decision.reason.value
        return APPROVED if self.test_verdict in (None, Verdict.PASSES) else UNCONFIRMED

    @property
    def is_worse_on_test(self) -> bool:
        """Whether a rate on the test cases is above its bound on the first."""
        first, test = self.decision.closest, self.tested
        gates = [(first.error_gate, test.error_gate), (first.severe_gate, test.severe_gate)] if test else []
        return any((fresh.rate or 0) > (one.bound or 1) for one, fresh in gates)

    @property
    def chosen(self) -> float | None:
        """The approved threshold."""
        return self.threshold if self.status == APPROVED else None

    @property
    def closest(self) -> Row:
        """The chosen threshold's figures, or those of the one that came nearest to passing."""
        return figures(self.decision.closest)

    @property
    def rows(self) -> list[Row]:
        """Every candidate's figures, from the highest threshold down."""
        return list(map(figures, self.decision.rows))

    @property
    def test(self) -> Row | None:
        return figures(self.tested) if self.tested else None

    def __repr__(self) -> str:
        return f"Group(name={self.name!r}, model={self.model!r}, chosen={self.chosen!r}, status={self.status!r})"


def best_of(models: Sequence[Group]) -> Group:
    """The model that comes nearest to passing, then does least harm, then was given first."""
    return min(models, key=lambda group: standing(group.decision.closest))


def confirm(group: Group, fresh: tuple[Setting, Setting] | None, terms: Terms) -> Group:
    """The closest threshold, then leaving everything to people, on fresh cases and at the plain 95%.

    Capacity was stated for the first sample, so it is left out.
    """
    if not fresh:
        return replace(group, test_verdict=Verdict.NOT_ENOUGH_EVIDENCE if terms.limits.tightest else Verdict.NO_LIMIT)
    (setting, review), costs = fresh, terms.costs
    rival = costs.harm(review.counts, review.amounts).total if group.review.within_capacity else None
    row = assess(setting, costs, replace(terms.limits, capacity=None), rival_harm=rival)
    return replace(group, tested=row, test_verdict=row.verdict)


def decide_on(cases: Cases, terms: Terms) -> tuple[Decision, Assessment]:
    """The decision, and the assessment of leaving everything to people."""
    costs, limits = terms.costs, terms.limits
    cuts = sorted(set(terms.thresholds), reverse=True) or candidate_thresholds(cases, costs, limits, terms.chance)
    *settings, everything = cases.settings([*cuts, terms.review_threshold])
    review = assess(everything, costs, limits)
    return decide(settings, review, costs, limits, starting_shares(settings, costs.kind, limits, terms.chance)), review
