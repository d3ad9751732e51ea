"""The columns that several of the analysis's tables share."""

from labkit import Kind, Verdict
from labkit.labs.analysis.answers import Inputs
from labkit.model.domains import AMOUNT, FINE_PERCENT, PERCENT, RATE, WHOLE, Domain
from labkit.model.fields import TEXT, Computed, Field, Formulas

THRESHOLD = Domain("number", "0.00##########", -2e12, 2e12)
LIMIT = Domain("number", RATE.fmt, 1e-7, 1)
PASSES = f'"{Verdict.PASSES}"'
WEIGHT_LABELS = {Kind.ACTION: ("Wrong weight", "Review weight"), Kind.SAFETY_NET: ("Miss weight", "False-alarm weight")}
HEADINGS = {
    "tp": ("Right yeses (TP)", WHOLE),
    "fp": ("Wrong yeses (FP)", WHOLE),
    "fn": ("Wrong nos (FN)", WHOLE),
    "tn": ("Right nos (TN)", WHOLE),
    "errors": ("Errors", WHOLE),
    "checked": ("Out of", WHOLE),
    "severe": ("Severe errors", WHOLE),
    "workload": ("Workload", WHOLE),
    "risk": ("Risk", FINE_PERCENT),
    "coverage": ("Coverage", PERCENT),
    "harm": ("Harm", AMOUNT),
}


def heading(given: Inputs, measure: str) -> tuple[str, str]:
    label, fmt = HEADINGS[measure]
    return ("Miss rate" if measure == "risk" and given.kind == Kind.SAFETY_NET else label), fmt


def shown(given: Inputs, pool: dict[str, Formulas], prefix: str, *measures: str) -> list[Field]:
    """Takes measures out of the hidden workings, to stand in a table."""
    headings = ((f"{prefix}_{one}", *heading(given, one)) for one in measures)
    return [Computed(name, label, pool.pop(name), fmt) for name, label, fmt in headings]


def record_types(given: Inputs, name: str, repeat: int = 1, span: int = 1) -> Computed:
    names = [f"tally_type[{start}]" for start, _ in given.blocks("tally") for _ in range(repeat)]
    return Computed(name, "Record type", names, TEXT, span=span, room=max(map(len, given.types)))
