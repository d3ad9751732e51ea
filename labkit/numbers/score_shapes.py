"""Shapes that a sound sample's scores do not take. The action table has them as formulas too."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from labkit.numbers.cases import Scores

LOWEST_UNCUT, EDGE, CROWDED_EDGE, FEWEST_AT_EDGE = 0.1, 0.03, 0.015, 5
FEWEST_UNDER_ONE, DROP, FEW = 30, 10, 0.02


def is_cut_off(scores: "Scores") -> bool:
    """Probabilities that stop well above 0 without tailing off, as when only the alerts were kept."""
    lowest = scores.min()
    if lowest < LOWEST_UNCUT or scores.max() > 1:
        return False
    at_edge = ((scores > lowest) & (scores < lowest + EDGE)).sum()
    return bool(at_edge >= max(FEWEST_AT_EDGE, CROWDED_EDGE * len(scores)))


def has_two_scales(scores: "Scores") -> bool:
    """Scores that crowd up to 1 and stop, with others far above."""
    if scores.max() <= 2 or scores.min() < 0:
        return False
    below, above = (((scores > low) & (scores < low + 0.5)).sum() for low in (0.5, 1))
    return bool(below >= max(FEWEST_UNDER_ONE, DROP * above) and (scores > 2).sum() > FEW * len(scores))
