"""The deliverable: one row for each action and record type of the learner's own workflow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import zip_longest
from random import Random
from typing import Any

import labkit
from labkit import ActionRow, Kind, Status
from labkit.labs import common
from labkit.labs.action_status import CONFLICT, FLAGS, MISFIT, OPTIONAL, ROW_WORKINGS, STATUS, WORDING, when_sound
from labkit.model.domains import CASES, COUNT, DAY, FINE_PERCENT, PERCENT, RATE, WEIGHT, WHOLE, Domain
from labkit.model.fields import TEXT, Choice, Computed, Entry, Explain, Finding, Goal, Prediction, Tone, Working
from labkit.model.formula import literal
from labkit.model.lab import Lab, Lesson, Probe, Sheet, Step, Table
from labkit.model.values import Answers, Value, as_text, from_serial, show, to_serial
from labkit.numbers.readiness import METRICS, REQUIRED, kind_of, words
from labkit.numbers.require import is_number

SPARE_ROWS = 12
COLUMNS = (*REQUIRED, *OPTIONAL)
NO_ALERT_COUNT = "unknown"
KEEP_A_PERSON = "Keep a person on it"
Column = tuple[Value, ...]


def _day(month: int, day: int) -> float:
    return to_serial(datetime(2026, month, day))


@dataclass(frozen=True)
class Inputs:
    action: Column = ("Rewrite the delivery date", "Route the email to a planner")
    record_type: Column = ("Delay notice", "Delay notice")
    kind: Column = ("action", "safety net")
    wrong_yes: Column = ("A good date is overwritten, unseen", "A planner reads one needless email")
    wrong_no: Column = ("A planner updates the date by hand", "A delay goes unnoticed")
    metric: Column = ("precision", "recall")
    yes_weight: Column = (100, 1)
    no_weight: Column = (1, 20)
    threshold: Column = (0.90, 0.70)
    severe_means: Column = ("A customer is promised a wrong date", "A missed delay stops production")
    severe_limit: Column = (0.005, 0.05)
    owner: Column = ("Head of logistics", "Planning lead")
    cases: Column = (1000, 5)
    checked: Column = (700, 3)
    errors: Column = (2, 0)
    severe_errors: Column = (0, 0)
    said_yes: Column = (700, 4)
    error_limit: Column = (0.01, None)
    capacity: Column = (400, None)
    limit_agreed: Column = (_day(2, 2), _day(2, 2))
    evidence_gathered: Column = (_day(3, 2), _day(3, 2))
    examples: tuple[str, ...] = ()
    """The rows that were issued, by action and record type. Every other row is the learner's own."""

    def __post_init__(self) -> None:
        if not self.examples:
            object.__setattr__(self, "examples", tuple(map(_identity, self.action, self.record_type)))


def _identity(action: object, record_type: object) -> str:
    return f"{words(action)}|{words(record_type)}"


def rows_of(given: Inputs) -> list[dict[str, Value]]:
    rows = [
        dict(zip(COLUMNS, cells, strict=True)) for cells in zip_longest(*(getattr(given, name) for name in COLUMNS))
    ]
    return rows + [dict.fromkeys(COLUMNS)] * (len(given.examples) + SPARE_ROWS - len(rows))


def with_rows(given: Inputs, rows: Sequence[Mapping[str, Value]]) -> Inputs:
    columns: dict[str, Any] = {name: tuple(row.get(name) for row in rows) for name in COLUMNS}
    return replace(given, **columns)


PROSE = Domain("text", high=200)
DECIDE = [
    Entry("action", "Action", PROSE, note="What the system does on a yes. Repeat the same words for each record type."),
    Entry("record_type", "Record type", PROSE, note="The kind of case that this row covers."),
    Entry("kind", "Kind", Domain("text", options=tuple(Kind)), note="Action: a yes changes something. Safety net: a yes alerts a person."),
    Entry("wrong_yes", "What a wrong yes does", PROSE, note="What happens when the system says yes and should not have."),
    Entry("wrong_no", "What a wrong no does", PROSE, note="What happens when the system says no and should not have."),
    Entry("metric", "Metric", Domain("text", options=tuple(METRICS)), note="The metric that you will choose the threshold by."),
    Entry("yes_weight", "Weight of a wrong yes", WEIGHT, note="The wrong weight of an action, or the false-alarm weight of a safety net."),
    Entry("no_weight", "Weight of a wrong no", WEIGHT, note="The review weight of an action, or the miss weight of a safety net."),
    Entry("threshold", "Threshold", Domain("number", "0.00####", -1e12, 1e12), note="The threshold that your walk supports."),
    Entry("severe_means", "What counts as severe", PROSE, note="The kind of error that the owner will hardly tolerate."),
    Entry("severe_limit", "Severe limit", RATE, note="The most severe errors per case checked, such as 0.5%."),
    Entry("owner", "Owner", PROSE, note="The role that owns the limit."),
]  # fmt: skip
EVIDENCE = [
    Entry("cases", "Cases in all", CASES, note="Every case in the sample."),
    Entry("checked", "Cases checked", COUNT, note="Action: the yeses that were checked. Safety net: the cases that really needed an alert."),
    Entry("errors", "Errors", COUNT, note="Among the cases checked. Action: wrong yeses. Safety net: misses."),
    Entry("severe_errors", "Severe errors", COUNT, note="How many of those errors were severe."),
    Entry("said_yes", "Times it said yes", COUNT, note="Optional. For an action, leave it blank if every yes was checked. A safety net with a capacity needs it."),
    Entry("error_limit", "Error limit", RATE, note="Optional. The most errors per case checked, such as 1%."),
    Entry("capacity", "Capacity", COUNT, note="Optional. How many of the sample's cases people could handle."),
    Entry("limit_agreed", "Limit agreed on", DAY, note="Optional. A date, such as 2026-02-02."),
    Entry("evidence_gathered", "Evidence gathered on", DAY, note="Optional. A date, such as 2026-03-02."),
]  # fmt: skip
STATUS_TONES: dict[str, Tone] = {
    "Ready": "good",
    "Inc": "quiet",
    "Inv": "bad",
    "Lim": "bad",
    "Over": "bad",
    "Not": "warn",
}
ROW_NAME = 'IF(@started=0,"",TRIM(@action)&" / "&TRIM(@record_type))'


def start(given: Inputs) -> Sheet:
    errors, checked = (show((*column, None, None)[1]) for column in (given.errors, given.checked))
    steps = [
        Step("Predict", "Two worked examples head the table. Answer before you look at them.", [
            Prediction("prediction", f"The second made {errors} errors in {checked} checks. Will it be ready for sign-off?",
                       ("Yes", "No"), f'IF(status[1]={literal(WORDING[Status.READY])},"Yes","No")', after=["rows_complete"]),
        ]),
        Step("Warm up", "", [
            Choice("refund_metric", "A yes pays a refund with nobody looking. Which metric leads?",
                   ("precision", "recall", "accuracy"), '"precision"', "Does the yes change something, or alert someone?"),
            Choice("may_differ", "One action covers invoices and credit notes. What may differ between the two?",
                   ("The threshold", "The severe limit", "Both", "Neither"), '"The threshold"',
                   "Scores behave differently by type. Does the owner's tolerance?"),
            Choice("when_unproven", "A row has too little evidence. What happens to the action for now?",
                   ("Automate it anyway", "Raise the limit", KEEP_A_PERSON), literal(KEEP_A_PERSON),
                   "Not yet shown to be safe is not the same as safe."),
        ]),
    ]  # fmt: skip
    scenario = (
        "Pick a workflow of your own in which a score decides something. You will give each action and record type a "
        'row: first what you decide, then the evidence, then the result. An honest "not ready" is a full answer.'
    )
    return Sheet("Start", "The action table", scenario, steps)


def sign_off(rows: int) -> Sheet:
    metric = f'IF(@is_action=1,"{Kind.ACTION.metric}",IF(@is_net=1,"{Kind.SAFETY_NET.metric}",""))'
    coverage = f'IF(@workload="","{NO_ALERT_COUNT}",(@cases-@workload)/@cases)'
    columns = [
        Computed("signed_row", "Action / record type", ROW_NAME, TEXT, room=55),
        Computed("signed_threshold", "Threshold", when_sound("@threshold"), "0.00####"),
        Computed("kind_metric", "Metric for its kind", metric, TEXT),
        Computed("coverage", "Coverage", when_sound(coverage), PERCENT),
        Computed("signed_checked", "Cases checked", when_sound("@checked"), WHOLE),
        Computed("risk", "Risk", when_sound(common.share("@errors", "@checked")), FINE_PERCENT),
        Computed("risk_bound", "Risk bound", when_sound(common.bound("@errors", "@checked")), FINE_PERCENT),
        Computed("severe_bound", "Severe bound", when_sound(common.bound("@severe_errors", "@checked")), FINE_PERCENT),
        Computed("signed_limit", "Severe limit", when_sound("@severe_limit"), RATE.fmt),
        Computed("sample_needed", "Sample needed", when_sound(f'IFERROR({common.clean_sample("@tightest")},"undefined")'), WHOLE),
        Computed("signed_status", "Status", '@status&IF(@flags="","",". "&@flags)', TEXT, tones=STATUS_TONES, room=90),
        Computed("signed_owner", "Owner, to sign and date", "TRIM(@owner)", TEXT, room=20),
    ]  # fmt: skip
    summary = "{rows_ready:n} of {rows_started:n} rows ready for sign-off. Every other row still needs a person."
    step = Step(
        "Read the result",
        "Risk is errors per case checked, and a bound is how high its rate could be, with 95% confidence. The sample "
        "needed is how many checks with no errors would show the tightest limit. Print this sheet for the owners.",
        [Finding("summary", summary), Table(columns, rows)],
    )
    widths = (170, 80, 85, 80, 72, 80, 80, 80, 68, 70, 215, 165)
    return Sheet("Sign-off", "Result and sign-off", "Nothing to type here.", [step], widths=widths)


def finish() -> Sheet:
    step = Step("Check your table", "These are marked. Whether a row is ready is not.", [
        Goal("rows_complete", "You have a row of your own, and each one is complete and valid.",
             "IF(AND(SUM(own)>0,SUMPRODUCT(own,sound)=SUM(own)),1,0)", "add a row, and read its status."),
        Goal("metrics_fit", "Each of your rows names a metric that fits its kind.",
             "IF(AND(SUMPRODUCT(own,names_metric)>0,SUMPRODUCT(own,misfit)=0),1,0)", "ask which mistake nobody sees."),
        Goal("limits_agree", "Each of your actions has one severe limit, whatever the record type.",
             "IF(AND(SUMPRODUCT(own,has_limit)>0,SUMPRODUCT(own,conflict)=0),1,0)", "give each action one limit."),
        Explain("next_step", "In a sentence: what must happen next for your least ready row?",
                "Credit notes stay with a clerk until a fresh sample, large enough to show the limit that the "
                "controller has already agreed, comes back clean."),
    ])  # fmt: skip
    return Sheet("Finish", "Before you hand in", "Your rows are the ones that are not worked examples.", [step])


def lesson(given: Inputs) -> Lesson:
    rows = len(given.examples) + SPARE_ROWS
    evidence = [
        Computed("evidence_row", "Action / record type", ROW_NAME, TEXT, room=55),
        *EVIDENCE,
        Computed("status", "Status", STATUS, TEXT, tones=STATUS_TONES, room=80),
        Computed("flags", "Flags", FLAGS, TEXT, tones={"Metric": "warn", "Severe": "warn"}, room=55),
    ]
    decide = Step(
        "Describe each action",
        "Use the first empty row, and fill every column. Select a cell for help. The worked examples are illustrative.",
        [Table(DECIDE, rows, fewest_rows=2)],
    )
    gather = Step(
        "Add the evidence",
        "The first four counts are needed and the rest is optional. The status says what is still missing.",
        [Table(evidence, rows)],
    )
    identity = '@action_key&"|"&LOWER(TRIM(@record_type))'
    own = f"IF(OR({','.join(f'{identity}={literal(example)}' for example in given.examples)}),0,@started)"
    return Lesson(
        [
            start(given),
            Sheet("Decide", "Decide", "One score may drive two actions. Each gets its own row, metric and threshold.",
                  [decide], widths=(135, 95, 85, 150, 150, 80, 72, 72, 80, 150, 68, 108)),
            Sheet("Evidence", "Evidence", "Each row here continues the same row of the Decide sheet.",
                  [gather], widths=(170, 68, 72, 64, 64, 68, 64, 74, 92, 92, 240, 177)),
            sign_off(rows),
            finish(),
        ],
        [
            *(Working(name, name, formula, rows) for name, formula in (ROW_WORKINGS | {"own": own}).items()),
            Working("rows_started", "Rows started", "SUM(started)"),
            Working("rows_ready", "Rows ready", f"SUMPRODUCT(--(status={literal(WORDING[Status.READY])}))"),
        ],
        discussion=[
            ("A row made no errors and is still not ready. Is that fair?",
             "Yes. A handful of clean checks is what a poor system would often show too. The status gives the size of "
             "a fresh sample that could tell them apart."),
            ("Why a fresh sample, and not more checks until it passes?",
             "Stopping at the first pass gives luck many chances. Fix the size first, then look once."),
        ],
    )  # fmt: skip


def _action_row(cells: Mapping[str, Value]) -> ActionRow:
    fields: dict[str, Any] = dict(cells)
    for name in ("limit_agreed", "evidence_gathered"):
        if DAY.accepts(cells[name]):
            fields[name] = from_serial(int(fields[name]))
    return ActionRow(**fields)


def _trimmed(value: Value) -> str:
    return " ".join(filter(None, as_text(value).split(" ")))


def _row_answers(row: ActionRow, conflict: bool) -> dict[str, Value]:
    result, kind, started = labkit.readiness(row), kind_of(row), any(map(words, vars(row).values()))
    status = WORDING[result.status].format(detail=result.detail, sample=result.sample_needed or "undefined") * started
    flags = MISFIT * labkit.metric_misfits(row) + CONFLICT * conflict
    errors, severe = result.error_gate, result.severe_gate
    figures: dict[str, Any] = {
        "signed_threshold": row.threshold,
        "coverage": NO_ALERT_COUNT if result.coverage is None else result.coverage,
        "signed_checked": row.checked,
        "risk": errors and errors.rate,
        "risk_bound": errors and errors.bound,
        "severe_bound": severe and severe.bound,
        "signed_limit": row.severe_limit,
        "sample_needed": result.sample_needed,
    }
    return {
        **(figures if errors else dict.fromkeys(figures, "")),
        **dict.fromkeys(
            ("evidence_row", "signed_row"), f"{_trimmed(row.action)} / {_trimmed(row.record_type)}" * started
        ),
        "started": int(started),
        "sound": int(errors is not None),
        "status": status,
        "flags": flags,
        "signed_status": status + (f". {flags}" if flags else ""),
        "signed_owner": _trimmed(row.owner),
        "kind_metric": kind.metric if kind else "",
    }


def expected(given: Inputs) -> Answers:
    rows = [_action_row(cells) for cells in rows_of(given)]
    conflicts = labkit.severe_limit_conflicts(rows)
    answers = list(map(_row_answers, rows, conflicts))
    own = [
        at
        for at, row in enumerate(rows)
        if answers[at]["started"] and _identity(row.action, row.record_type) not in given.examples
    ]
    ready = [one["status"] == WORDING[Status.READY] for one in answers]
    with_metric = [rows[at] for at in own if kind_of(rows[at]) and words(rows[at].metric)]
    with_limit = [at for at in own if words(rows[at].action) and is_number(rows[at].severe_limit)]
    return {
        **{name: [one[name] for one in answers] for name in answers[0]},
        "prediction": "Yes" if ready[1] else "No",
        "refund_metric": Kind.ACTION.metric,
        "may_differ": "The threshold",
        "when_unproven": KEEP_A_PERSON,
        "rows_started": sum(bool(one["started"]) for one in answers),
        "rows_ready": sum(ready),
        "rows_complete": int(bool(own) and all(answers[at]["sound"] for at in own)),
        "metrics_fit": int(bool(with_metric) and not any(map(labkit.metric_misfits, with_metric))),
        "limits_agree": int(bool(with_limit) and not any(conflicts[at] for at in with_limit)),
    }


INVOICES: dict[str, Value] = {
    "action": "Post to the ledger", "record_type": "Invoice", "kind": "action", "metric": "precision",
    "wrong_yes": "A supplier is paid a wrong sum", "wrong_no": "A clerk keys it in", "yes_weight": 50, "no_weight": 1,
    "threshold": 0.85, "severe_means": "Money goes to the wrong account", "severe_limit": 0.005, "owner": "Controller",
    "cases": 2000, "checked": 1500, "errors": 6, "severe_errors": 1, "error_limit": 0.01,
}  # fmt: skip
CREDIT_NOTES: dict[str, Value] = INVOICES | {
    "record_type": "Credit note",
    "threshold": 0.95,
    "cases": 120,
    "checked": 60,
    "errors": 0,
    "severe_errors": 0,
}


def solved(given: Inputs) -> Inputs:
    return with_rows(given, [*rows_of(given)[: len(given.examples)], INVOICES, CREDIT_NOTES])


def probes(given: Inputs) -> Iterator[Probe[Inputs]]:
    """Each case is turned through every row, so that no row's formulas go untried."""
    net: dict[str, Value] = {"action": "Flag for audit", "kind": "Safety net", "metric": "miss rate"}
    cases: list[dict[str, Value]] = [
        {"capacity": 500, "limit_agreed": _day(1, 5), "evidence_gathered": _day(1, 5)},
        {"owner": None, "metric": "recall", "severe_limit": 0.02},
        {"errors": "few", "action": "Hold"},
        {"action": "Merge", "limit_agreed": _day(6, 2), "evidence_gathered": _day(6, 1), "said_yes": 1700},
        net | {"checked": 3, "errors": 3, "severe_errors": 3, "said_yes": 40},
        net | {"checked": 0, "errors": 0, "severe_errors": 0, "error_limit": None},
        {"action": "Close", "capacity": 499, "severe_limit": 0.03},
    ]
    rows = len(given.examples) + SPARE_ROWS
    for turn in range(len(cases)):
        turned = common.cycled(cases[turn:] + cases[:turn], rows)
        table: list[dict[str, Value]] = [
            INVOICES | case | {"threshold": at / 50, "record_type": f"Type {at}"} for at, case in enumerate(turned)
        ]
        yield Probe(f"a row of every status, turn {turn + 1}", with_rows(given, table), marks=False)
    yield Probe("an empty table", with_rows(given, []), marks=False)


def vary(given: Inputs, random: Random) -> Inputs:
    first, *others = rows_of(given)[: len(given.examples)]
    cases = random.randrange(1000, 3001, 100)
    checked = cases * random.randrange(65, 90, 5) // 100
    evidence = {
        "cases": cases,
        "checked": checked,
        "said_yes": checked,
        "errors": random.randint(0, 5),
        "capacity": cases,
    }
    return with_rows(given, [{**first, **evidence, "severe_errors": 0}, *others])


def teaches(given: Inputs) -> bool:
    """The first worked example is ready."""
    return labkit.readiness(_action_row(rows_of(given)[0])).status is Status.READY


LAB = Lab(
    "action-table", "The action table", "Decide, for each action in your own workflow, whether it is ready.", 10,
    Inputs(), lesson, expected, probes, vary=vary, teaches=teaches, solved=solved, core=True,
)  # fmt: skip
