"""The analysis's result, laid out as the action table wants it."""

from labkit import Kind
from labkit.labs.analysis import formulas
from labkit.labs.analysis.answers import Inputs
from labkit.labs.analysis.columns import PASSES, THRESHOLD, record_types
from labkit.model.domains import RATE, WHOLE
from labkit.model.fields import TEXT, Computed, Formulas
from labkit.model.formula import literal
from labkit.model.lab import Sheet, Step, Table


def action_rows(given: Inputs, pool: dict[str, Formulas]) -> Sheet:
    kind, tested, counts = (
        Kind(given.kind),
        bool(given.test_sizes),
        ("tp", "fp", "fn", "tn", "checked", "errors", "severe"),
    )
    pool["has_evidence"] = (
        "IF(@confirm_tp+@confirm_fp+@confirm_fn+@confirm_tn>0,1,0)" if tested else f"IF(@closest_verdict={PASSES},1,0)"
    )
    for name in counts:
        walked = formulas.closest(given, f"walk_{name}")
        fallback = walked if name in counts[:4] else ["0"] * len(walked)
        pairs = zip([f"@confirm_{name}"] * len(walked) if tested else walked, fallback, strict=True)
        pool[f"evidence_{name}"] = [
            f"IF(@has_evidence=1,{known},{otherwise})" if known != otherwise else known for known, otherwise in pairs
        ]

    def if_set(name: str, applies: bool = True) -> str:
        return f'IF(ISNUMBER({name}),{name},"")' if applies else '""'

    yes_weight, no_weight = ("error_weight", "effort_weight")[:: 1 if kind is Kind.ACTION else -1]
    decide = [
        record_types(given, "row_type"),
        Computed("row_kind", "Kind", literal(kind), TEXT),
        Computed("row_wrong_yes", "What a wrong yes does", '""', TEXT),
        Computed("row_wrong_no", "What a wrong no does", '""', TEXT),
        Computed("row_metric", "Metric", literal(kind.metric), TEXT),
        Computed("row_yes_weight", "Weight of a wrong yes", yes_weight),
        Computed("row_no_weight", "Weight of a wrong no", no_weight),
        Computed("row_threshold", "Threshold", "@closest_threshold", THRESHOLD.fmt),
        Computed("row_severe_means", "What counts as severe", '""', TEXT),
        Computed("row_severe_limit", "Severe limit", if_set("severe_limit", given.has_severe), RATE.fmt),
    ]
    severe = "@evidence_severe" if given.has_severe else 'IF(@has_evidence=1,"",0)'
    evidence = [
        record_types(given, "row_evidence_type"),
        Computed("row_cases", "Cases in all", "@evidence_tp+@evidence_fp+@evidence_fn+@evidence_tn", WHOLE),
        Computed("row_checked", "Cases checked", "@evidence_checked", WHOLE),
        Computed("row_errors", "Errors", "@evidence_errors", WHOLE),
        Computed("row_severe", "Severe errors", severe, WHOLE),
        Computed("row_said_yes", "Times it said yes", "@evidence_tp+@evidence_fp", WHOLE),
        Computed("row_error_limit", "Error limit", if_set("error_limit"), RATE.fmt),
        Computed("row_capacity", "Capacity", if_set("capacity", not tested), WHOLE),
    ]
    source = (
        "The counts come from the test file. The capacity was for the first file, so enter one that fits this sample."
        if tested
        else "Where nothing was approved, the row has the threshold that came closest, and 0 cases checked: data that "
        "picked a threshold cannot vouch for it, so gather a fresh sample."
    )
    rows = len(given.types)
    steps = [
        Step("For the Decide sheet", 'Paste under "Record type".', [Table(decide, rows)]),
        Step(
            "For the Evidence sheet",
            f'Leave out the record type, and paste under "Cases in all". {source}',
            [Table(evidence, rows)],
        ),
    ]
    scenario = "Copy each block's rows, use Paste Special to paste their values, and then fill in the blanks."
    return Sheet("Action rows", "Rows for the action table", scenario, steps, widths=(170, *(104,) * 9))
