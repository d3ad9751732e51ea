"""An analysis as a few plain lines, or as JSON."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from labkit.labs.analysis.answers import outcome_of
from labkit.labs.analysis.columns import WEIGHT_LABELS, decimals, heading
from labkit.labs.analysis.inputs import Inputs
from labkit.labs.analysis.phrases import WORSE_ON_TEST, checked_unit, reasons
from labkit.model.domains import RATE
from labkit.model.formula import sentence_text
from labkit.model.values import Value, as_text
from labkit.numbers.analysis import Analysis
from labkit.numbers.choice import Group
from labkit.numbers.gates import Assessment, Verdict
from labkit.numbers.walk import USUAL_DEFAULT


def _reason(group: Group, given: Inputs) -> str:
    values: dict[str, Value] = {
        "@confirm_verdict": group.test_verdict,
        "fewest_checks": given.sample_needed,
        "checked_unit": checked_unit(is_action=given.is_action),
    }
    return sentence_text(reasons(in_doubt=bool(given.doubts))[outcome_of(group)], values.__getitem__)


def as_json(analysis: Analysis, given: Inputs, workbook: Path) -> dict[str, Any]:
    return {
        "workbook": str(workbook),
        "kind": given.kind,
        "confidence": 1 - analysis.terms.chance,
        "decimals": decimals(given),
        "sample_needed": given.sample_needed,
        "notes": analysis.notes,
        "groups": [
            {
                **{key: getattr(group, key) for key in ("name", "model", "best", "chosen", "status")},
                "reason": _reason(group, given),
                "review_harm": group.review.harm,
                **{key: getattr(group, key) for key in ("harm_gap", "margin", "within_sampling_error")},
                **{key: getattr(group, key) for key in ("closest", "rows", "test")},
            }
            for group in analysis.groups
        ],
    }


def _amount(value: float) -> str:
    return f"{round(value, 2):,.15g}"


def _figures(row: Assessment) -> str:
    seen = row.exposure
    errors = f"{seen.errors:,} error{'s' * (seen.errors != 1)} in {seen.checked:,}"
    return f"harm {_amount(row.harm)}, with {errors} and {seen.workload:,} cases for people"


def _side_by_side(models: Sequence[Group], given: Inputs) -> Iterator[str]:
    table = [["Model", "Threshold", "Harm", heading(given, "risk")[0], "Workload", "Accuracy", "Status"]]
    for group in models:
        row = group.closest
        risk = "undefined" if row.risk is None else f"{row.risk:.2%}"
        figures = as_text(row.threshold), _amount(row.harm), risk, f"{row.workload:,}", f"{row.accuracy:.1%}"
        table.append([group.model, *figures, group.status])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *numbers, status in table:
        yield "  " + "  ".join([name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:]), status])
    for group in (one for one in models if not one.best):
        gap = f"{_amount(abs(group.harm_gap))} {'less' if group.harm_gap < 0 else 'more'} harm"
        judged = "within" if group.within_sampling_error else "beyond"
        yield f"  {group.model} does {gap}, which is {judged} sampling error ({_amount(group.margin)} either way)."


def _type_lines(models: Sequence[Group], given: Inputs) -> Iterator[str]:
    best = next(group for group in models if group.best)
    ungated = best.decision.reason is Verdict.NO_LIMIT
    lead = "Use" if best.chosen is not None else "Least harm, ungated:" if ungated else "Closest:"
    model = f"{best.model} at " * given.compares
    yield f"{best.name}: {_reason(best, given)}"
    yield f"  {lead} {model}{as_text(best.threshold)}, {_figures(best.decision.closest)}."
    if best.tested:
        review = given.costs.harm(best.fresh[-1].counts, best.fresh[-1].amounts).total
        yield f"  On the test file: {_figures(best.tested)}. Reviewing all of it: harm {_amount(review)}."
        if best.is_worse_on_test:
            yield f"  {WORSE_ON_TEST.strip()}"
    if best.default:
        yield f"  At {USUAL_DEFAULT}: {_figures(best.default)}."
    unworkable = ", but over capacity" * (not best.review.within_capacity)
    yield f"  Reviewing everything: harm {_amount(best.review.harm)}{unworkable}."
    if given.compares:
        yield from _side_by_side(models, given)


def _limits(given: Inputs) -> list[str]:
    """Said back in percent, since 0.5 is easily typed for 0.5%."""
    rates = {"errors": given.error_limit, "severe errors": given.severe_limit}
    limits = [f"{name} at most {RATE.show(limit)}" for name, limit in rates.items() if limit]
    limits += [] if given.capacity is None else [f"at most {given.capacity:,} of these cases for people, for each type"]
    return [f"Limits: {'; '.join(limits)}."] if limits else []


def as_lines(analysis: Analysis, given: Inputs, workbook: Path) -> list[str]:
    error, effort = map(str.lower, WEIGHT_LABELS[given.costs.kind])
    per = " per unit of amount" * bool(given.all_amount)
    weights = f"{error} {as_text(given.error_weight)}{per}, {effort} {as_text(given.effort_weight)}"
    count = f"{'up to ' * (len(set(given.group_rows)) > 1)}{max(given.group_rows)}"
    lines = [
        given.source,
        f"Kind: {given.kind}; {weights}; {count} candidate thresholds.",
        *_limits(given),
    ]
    for _, models in groupby(analysis.groups, lambda group: group.name):
        lines += ["", *_type_lines(list(models), given)]
    if analysis.notes:
        lines += ["", "Check before signing:", *(f"  {note}" for note in analysis.notes)]
    return [*lines, "", f"Wrote {workbook}"]
