"""What is done about the signs of an unsound sample: a sure one stops the analysis, and any other raises a doubt."""

from collections.abc import Iterator

import numpy as np

from labkit.errors import InvalidValueError
from labkit.numbers import sanity
from labkit.numbers.cases import Cases, Flags, Scores, are_exposed
from labkit.numbers.choice import Terms
from labkit.numbers.gates import LOOSE_LIMIT
from labkit.numbers.harm import Kind
from labkit.numbers.sample import Batch
from labkit.numbers.score_shapes import has_two_scales, is_cut_off
from labkit.numbers.walk import USUAL_DEFAULT

FEWEST_TO_DOUBT, _FEWEST_DOUBTED, _NEIGHBOURS = 30, 5, 100


def refuse_reversed(rankings: dict[tuple[str, str], sanity.Ranking], cases: str) -> None:
    """Pairs are compared within a record type, since types may differ in both their scores and their real yeses."""
    for model in dict.fromkeys(model for _, model in rankings):
        share = sanity.reversed_share([one for (_, scored_by), one in rankings.items() if scored_by == model])
        if share is not None:
            raise InvalidValueError(
                f"The scores in {model!r} rank {cases} clearly worse than chance: a real yes outscores a real no only "
                f"{share:.0%} of the time. A higher score must mean a likelier yes. Check which label is the real yes "
                "(--positive), and that the score is not the other class's, a distance or a risk of error (--score)."
            )


def refuse_copies(cases: Cases, where: str) -> None:
    exposed = "real no" if cases.kind is Kind.ACTION else "real yes"
    found = [
        f"every {what} seems to be there {times} times"
        for scores, what in ((cases.ordered, "case"), (cases.exposed, exposed))
        if (times := sanity.copies(scores)) > 1
    ]
    if not found and (spare := sanity.spare_copies(cases)):
        found = [f"about {spare:,} of the {len(cases):,} cases seem to be copies of others"]
    if found:
        raise InvalidValueError(
            f"{where}: {found[0]}, which would make the evidence look stronger than it is. Check for a join, an "
            "appended copy or oversampling, and keep each case once."
        )


def refuse_only_yeses(batch: Batch, case: str, fewest: int = _FEWEST_DOUBTED) -> None:
    """A sound sample may be free of errors, but not among many cases that the model itself takes for nos."""
    for scores in batch.models.values() if batch.positive.all() else ():
        middle = 0 if scores.min() < 0 else USUAL_DEFAULT * (1 if scores.max() <= 1 else 100)
        if (doubted := int((scores < middle).sum())) >= fewest:
            raise InvalidValueError(
                f"Every {case} is a real yes, even the {doubted:,} that score under {middle:g}, so the real nos seem "
                "to be left out. Without them no threshold can make an error. Check for a filter, and check the labels."
            )


def refuse_label_as_score(batch: Batch) -> None:
    for model, scores in batch.models.items() if len(batch) >= FEWEST_TO_DOUBT and not batch.positive.all() else ():
        if all((scores[part] == batch.positive[part]).all() for part in (slice(FEWEST_TO_DOUBT), slice(None))):
            raise InvalidValueError(f"The scores in {model!r} are the labels themselves. Give the model's own scores.")


def refuse_other_scale(first: Batch, test: Batch) -> None:
    for model, scores in first.models.items():
        smaller, larger = sorted((scores, test.models[model]), key=np.max)
        if len(smaller) >= FEWEST_TO_DOUBT and smaller.min() >= 0 and smaller.max() <= 1 and (larger > 2).mean() > 0.1:
            raise InvalidValueError(
                f"The scores in {model!r} run up to {scores.max():.3g}, but up to {test.models[model].max():.3g} in "
                "the test cases. Put both on one scale."
            )


def refuse_two_scales(batch: Batch) -> None:
    for model, scores in batch.models.items():
        if has_two_scales(scores):
            raise InvalidValueError(
                f"Some scores in {model!r} seem to run up to 1, and others up to {scores.max():.3g}. Put them all on "
                "one scale."
            )


def refuse_free_errors(batch: Batch, kind: Kind) -> None:
    exposed = are_exposed(kind, batch.positive)
    if batch.amounts is not None and exposed.sum() >= _FEWEST_DOUBTED and not batch.amounts[exposed].any():
        raise InvalidValueError(
            f"Every real {'no' if kind is Kind.ACTION else 'yes'} has an amount of 0, so no error would cost anything. "
            "Give what was at stake in each case, not what was paid."
        )


def doubts_about(terms: Terms, *, by_amount: bool) -> Iterator[str]:
    limits, costs = terms.limits, terms.costs
    if limits.tightest and costs.error_weight < costs.effort_weight and not by_amount:
        yield "The mistake that nobody sees weighs less than a person's look, so the weights may be swapped."
    if (loosest := max(limits.error or 0, limits.severe or 0)) >= LOOSE_LIMIT:
        yield f"A limit of {100 * loosest:g}% allows that many errors. It may have been meant as a target, or as less."


def at_usual_cut(ends: tuple[float, float] | None) -> bool:
    return ends is not None and any(ends[0] <= cut <= ends[1] for cut in (0, USUAL_DEFAULT))


def _left_out_below(scores: Scores, positive: Flags) -> str:
    """A safety net's misses are the real yeses that score low, which are the cases that nobody reviews."""
    if is_cut_off(scores):
        return f"No score is under {scores.min():.2g}. If lower ones were left out, so were their misses."
    if not positive.any() or len(np.unique(scores[: 10 * _NEIGHBOURS])) <= _NEIGHBOURS:
        return ""
    above = scores >= (edge := scores[positive].min())
    if min(above.sum(), (~above).sum() / 2) <= _NEIGHBOURS:
        return ""
    next_up = scores[above].argpartition((_NEIGHBOURS // 2, _NEIGHBOURS))[:_NEIGHBOURS]
    nearer, further = (half.mean() for half in np.split(positive[above][next_up], 2))
    if max(0.1, further / 2) <= nearer <= 0.9:  # A model that is merely sharp climbs from nothing.
        return f"Real yeses stop abruptly at a score of {edge:.2g}. If nobody checked lower ones, misses are hidden."
    return ""


def doubts(batch: Batch, terms: Terms, case: str) -> Iterator[str]:
    """What an unsound sample would look like. So could a sound one, so these stop nothing."""
    if len(batch) < FEWEST_TO_DOUBT:
        return
    if batch.positive.all():
        yield f"Every {case} is a real yes. If the others were left out, no figure here holds."
        return
    if (
        terms.limits.severe
        and batch.severe is not None
        and not (batch.severe & are_exposed(terms.costs.kind, batch.positive)).any()
    ):
        yield f"No {case} that it could get wrong is marked severe. If nobody looked, the severe limit is untested."
    for model, scores in batch.models.items():
        if at_usual_cut(sanity.own_answers(scores, batch.positive)):
            yield f"Every {case}'s label is what {model!r} itself says. If it came from the model, no figure holds."
        elif terms.costs.kind is Kind.SAFETY_NET and (doubt := _left_out_below(scores, batch.positive)):
            yield doubt
