"""The analysis's result, as the page to sign and the action table want it."""

from labkit.labs import sign_off
from labkit.labs.analysis import phrases
from labkit.labs.analysis.columns import count_width, threshold_domain, threshold_width
from labkit.labs.analysis.formulas import any_of
from labkit.labs.analysis.inputs import Inputs
from labkit.labs.common import Metric
from labkit.model.domains import RATE, WHOLE
from labkit.model.fields import TEXT, Computed, Field, Finding, Formulas, Working
from labkit.model.formula import first_of, literal
from labkit.model.lab import Sheet, Step, Table
from labkit.numbers.harm import Kind

APPROVES = "OR({0}=Verdict.PASSES,{0}=Outcome.CONFIRMED)"
DESCRIBED = {
    "action": "Action",
    "wrong_yes": "What a wrong yes does",
    "wrong_no": "What a wrong no does",
    "severe_means": "What counts as severe",
    "owner": "Owner",
}
"""What the owner types about the workflow."""
_BLANK = '""'


def _pages(given: Inputs) -> int:
    return len(given.types) if given.paged else 1


def _of_type(given: Inputs, column: str) -> str:
    return f"@{column}" if given.paged else f"INDEX({column},charted)"


def _of_group(given: Inputs, column: str) -> str:
    return f"INDEX({column},{_of_type(given, 'best_group')})" if given.compares else _of_type(given, column)


def _shared_facts(given: Inputs) -> dict[str, str]:
    weights, limits = ("error_weight", "effort_weight"), given.agreed_limits
    return {name: f'IF({name}="","",{name})' for name in DESCRIBED} | {
        "record_type": _of_group(given, "group_type"),
        "yes_weight": weights[not given.is_action],
        "no_weight": weights[given.is_action],
        "error_limit": literal(limits.error),
        "severe_limit": literal(limits.severe),
        "capacity": literal(limits.capacity),
        "threshold": _of_group(given, "group_threshold"),
    }


def basis(given: Inputs) -> list[Field]:
    """For each record type, where its threshold came from."""
    parts = {phrases.BASIS: True, phrases.TESTED_BASIS: given.tested, phrases.SYNTHETIC: given.synthetic}
    text, models = " ".join(text for text, applies in parts.items() if applies), len(given.models)
    if not given.compares:
        return [Finding("basis", text, hidden=True)]
    close = [
        f"MIN(1,COUNTIFS(model_remark{rows},Mark.WITHIN_ERROR,group_verdict{rows},Verdict.PASSES))"
        for rows in (f"[{start}:{start + models}]" for start in range(0, len(given.group_rows), models))
    ]
    cases: dict[tuple[str, str | float], str] = {("@close_rival", 1): f"{text} {phrases.CLOSE_RIVAL}"}
    return [
        Working("close_rival", formula=close),
        Finding("basis", text, cases=cases, hidden=True),
    ]


def _spoken(harm: str) -> str:
    """A harm without the last digits, on which programs differ. The factor settles an exact half."""
    places = first_of([(f"{harm}<{below:G}", str(places)) for below, places in phrases.HARM_PLACES.items()], "-6")
    return f"ROUND(ROUND({harm},9)*(1+1E-14),{places})"


def _worse_on_test(given: Inputs) -> str:
    """`Group.is_worse_on_test`, as the end of a sentence's formula."""
    if not given.tested:
        return ""
    checked, rates = _of_type(given, "confirm_checked"), {"errors": "bound"}
    rates |= {"severe": "severe_bound"} if given.has_severe else {}
    over = [
        f"{_of_type(given, f'confirm_{count}')}>{checked}*{_of_group(given, f'group_{bound}')}"
        for count, bound in rates.items()
    ]
    return f'&IF({_of_group(given, "group_checked")}=0,"",IF({any_of(*over)},{literal(phrases.WORSE_ON_TEST)},""))'


def page_to_sign(given: Inputs) -> Sheet:
    def of(name: str, applies: bool = True) -> str:
        return _of_group(given, name) if applies else _BLANK

    approves, shared = APPROVES.format(_of_type(given, "outcome")), _shared_facts(given)
    facts = sign_off.Facts[Formulas](
        **shared,
        model=of("group_model", given.compares),
        doubts=f'{literal(given.doubts)}&IF({of("issued_approved")}=1,"",{literal(phrases.REWEIGHED)})'
        + _worse_on_test(given),
        is_net=str(int(not given.is_action)),
        by_amount=str(int(bool(given.all_amount))),
        reviewer_miss="reviewer_miss",
        agreed='IF(limit_agreed="","",limit_agreed)',
        ready="0" if given.synthetic else f"IF({approves},1,0)",
        reason=f"IF({approves},{literal(phrases.SYNTHETIC if given.synthetic else '')},{_of_type(given, 'decision')})",
        basis=f'{_of_type(given, "basis")}&" Source: "&{literal(given.source)}',
        cases=f"{of('all_yeses')}+{of('all_nos')}",
        real_yeses=of("all_yeses"),
        workload=of("group_workload"),
        harm=_spoken(of("group_harm")),
        manual_harm=_spoken(of("group_review")),
        checked=of("group_checked"),
        errors=of("group_errors"),
        error_bound=of("group_bound"),
        severe_errors=of("group_severe", given.has_severe),
        severe_bound=of("group_severe_bound", given.has_severe),
        severe_seen=of("all_severe", given.has_severe),
    )
    return sign_off.sheet(facts, _pages(given), threshold_fmt=threshold_domain(given).fmt)


def _decide_columns(given: Inputs) -> list[Computed]:
    """The action table's, from its first."""
    formulas = _shared_facts(given) | {
        "kind": literal(Kind(given.kind)),
        "metric": literal(Metric.PRECISION if given.is_action else Metric.RECALL),
    }
    if given.all_amount:
        formulas["yes_weight" if given.is_action else "no_weight"] = _BLANK

    def column(name: str, label: str = "", fmt: str = TEXT) -> Computed:
        return Computed(f"row_{name}", label or DESCRIBED[name], formulas[name], fmt, room=40 * (fmt == TEXT))

    return [
        column("action"),
        column("record_type", "Record type"),
        column("kind", "Kind"),
        column("wrong_yes"),
        column("wrong_no"),
        column("metric", "Metric"),
        column("yes_weight", "Weight of a wrong yes", "General"),
        column("no_weight", "Weight of a wrong no", "General"),
        column("severe_means"),
        column("severe_limit", "Severe limit", RATE.fmt),
        column("error_limit", "Error limit", RATE.fmt),
        column("owner"),
    ]


def _evidence_columns(given: Inputs) -> list[Computed]:
    """The action table takes counts for a fresh sample, which only the test file's are."""

    def confirmed(*cells: str) -> str:
        total = "+".join(_of_type(given, f"confirm_{one}") for one in cells)
        return f'IF({APPROVES.format(_of_type(given, "outcome"))},{total},"")'

    return [
        Computed("row_evidence_type", "Record type", "@row_record_type", TEXT, room=40),
        Computed("row_threshold", "Threshold", confirmed("threshold"), threshold_domain(given).fmt),
        Computed("row_cases", "Cases in all", confirmed("tp", "fp", "fn", "tn"), WHOLE),
        Computed("row_checked", "Cases checked", confirmed("checked"), WHOLE),
        Computed("row_errors", "Errors", confirmed("errors"), WHOLE),
        Computed("row_severe_errors", "Severe errors", confirmed("severe") if given.has_severe else _BLANK, WHOLE),
        Computed("row_said_yes", "Times it said yes", confirmed("tp", "fp"), WHOLE),
    ]


def action_rows(given: Inputs) -> Sheet:
    notes = {
        'Paste under "Action".': True,
        "That table has no amounts, so give the error's weight for a usual case.": given.all_amount,
        "This is the record type on view.": not given.paged,
        "Cases that picked a threshold cannot also vouch for it there: for evidence, gather a fresh sample, or run "
        "labkit analyze with --test.": not given.tested,
    }
    text = " ".join(note for note, applies in notes.items() if applies)
    steps = [Step("The workflow, weights and limits", text, [Table(_decide_columns(given), _pages(given))])]
    if given.tested:
        text = (
            'Leave out the record type, and paste under "Threshold". The counts are the test file\'s, where it '
            "confirmed the threshold, so enter a capacity that fits that sample."
        )
        steps.append(Step("The evidence", text, [Table(_evidence_columns(given), _pages(given))]))
    scenario = "Copy a row, use Paste Special to paste its values into the action table, and fill in the blanks."
    widths = 120, threshold_width(given), *(max(88, count_width(given)),) * 10
    return Sheet("Action rows", "Rows for the action table", scenario, steps, widths=widths)
