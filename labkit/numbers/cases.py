"""One model's scored cases of one record type, sorted so that the counts at any threshold are a look-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from labkit.numbers.counts import Counts
from labkit.numbers.gates import Setting
from labkit.numbers.harm import Amounts, Kind

Scores = NDArray[np.float64]
Flags = NDArray[np.bool_]


def are_exposed(kind: Kind, positive: Flags) -> Flags:
    return positive if kind is Kind.SAFETY_NET else ~positive


@dataclass(frozen=True, eq=False)
class Cases:
    """Each array of scores is in ascending order."""

    kind: Kind
    ordered: Scores
    exposed: Scores
    """Those on which the system can err unseen: real nos for an action, real yeses for a safety net."""
    severe: Scores
    """Those of the exposed on which an error would be severe."""
    worth: Scores | None = None
    """What the lowest 0, 1, 2, … of the exposed are worth together, where cases have amounts."""

    @classmethod
    def of(
        cls, kind: Kind, scores: Scores, positive: Flags, severe: Flags | None = None, amounts: Scores | None = None
    ) -> "Cases":
        can_err = are_exposed(kind, positive)
        exposed, worth = scores[can_err], None
        if amounts is not None:
            worth = np.concatenate([[0], amounts[can_err][exposed.argsort()].cumsum()])
        exposed.sort()
        return cls(
            kind, np.sort(scores), exposed, exposed[:0] if severe is None else np.sort(scores[can_err & severe]), worth
        )

    def __len__(self) -> int:
        return len(self.ordered)

    @cached_property
    def positives(self) -> int:
        return len(self.exposed) if self.kind is Kind.SAFETY_NET else len(self) - len(self.exposed)

    def settings(self, thresholds: Sequence[float]) -> list[Setting]:
        below = (scores.searchsorted(thresholds).tolist() for scores in (self.ordered, self.exposed, self.severe))
        return [self._setting(*row) for row in zip(thresholds, *below, strict=True)]

    def _setting(self, threshold: float, said_no: int, exposed_below: int, severe_below: int) -> Setting:
        action = self.kind is Kind.ACTION
        fn = said_no - exposed_below if action else exposed_below
        tp = self.positives - fn
        amounts = None
        if self.worth is not None:
            below = self.worth.item(exposed_below)
            above = self.worth.item(-1) - below
            amounts = Amounts(above, below) if action else Amounts(below, above)
        counts = Counts(tp, len(self) - said_no - tp, fn, said_no - fn)
        return Setting(
            f"{threshold:g}", counts, len(self.severe) - severe_below if action else severe_below, threshold, amounts
        )
