"""The lab's inputs, the library's answers to them, its probes and its variants."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import zip_longest
from random import Random
from typing import Any

import labkit
from labkit import ActionRow, Kind, Status
from labkit.labs import common
from labkit.labs.action_table.status import CONFLICT, MISFIT, OPTIONAL, WORDING
from labkit.model.domains import DAY
from labkit.model.lab import Probe
from labkit.model.values import Answers, Value, as_text, from_serial, to_serial
from labkit.numbers.readiness import REQUIRED, kind_of, words
from labkit.numbers.require import is_number

SPARE_ROWS = 12
COLUMNS = (*REQUIRED, *OPTIONAL)
EXAMPLE = "Example: "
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


def _action_row(cells: Mapping[str, Value]) -> ActionRow:
    fields: dict[str, Any] = dict(cells)
    for name in ("limit_agreed", "evidence_gathered"):
        if DAY.accepts(cells[name]):
            fields[name] = from_serial(int(fields[name]))
    return ActionRow(**fields)


def _trimmed(value: Value) -> str:
    return " ".join(filter(None, as_text(value).split(" ")))


def _row_answers(row: ActionRow, conflict: bool, examples: Sequence[str]) -> dict[str, Value]:
    result, kind, started = labkit.readiness(row), kind_of(row), any(map(words, vars(row).values()))
    own = started and _identity(row.action, row.record_type) not in examples
    blanks = {"detail": result.detail, "sample": result.sample_needed or "undefined", "workload": result.workload}
    status = WORDING[result.status].format(**blanks) * started
    name = f"{'' if own else EXAMPLE}{_trimmed(row.action)} / {_trimmed(row.record_type)}" * started
    flags = MISFIT * labkit.metric_misfits(row) + CONFLICT * conflict
    errors, severe = result.error_gate, result.severe_gate
    figures: dict[str, Any] = {
        "signed_threshold": row.threshold,
        "coverage": NO_ALERT_COUNT if result.coverage is None else result.coverage,
        "signed_checked": row.checked,
        "risk": errors and errors.rate,
        "risk_bound": errors and errors.bound,
        "severe_bound": severe and severe.bound,
        "signed_error_limit": row.error_limit if is_number(row.error_limit) else "",
        "signed_limit": row.severe_limit,
        "sample_needed": result.sample_needed,
    }
    return {
        **(figures if errors else dict.fromkeys(figures, "")),
        **dict.fromkeys(("evidence_row", "signed_row"), name),
        "started": int(started),
        "own": int(own),
        "sound": int(errors is not None),
        "status": status,
        "flags": flags,
        "signed_status": flags + status,
        "signed_owner": _trimmed(row.owner),
        "kind_metric": kind.metric if kind and words(row.metric) else "",
    }


def expected(given: Inputs) -> Answers:
    rows = [_action_row(cells) for cells in rows_of(given)]
    conflicts = labkit.severe_limit_conflicts(rows)
    answers = [_row_answers(row, conflict, given.examples) for row, conflict in zip(rows, conflicts, strict=True)]
    own = [at for at, one in enumerate(answers) if one["own"]]
    ready = [one["status"] == WORDING[Status.READY] for one in answers]
    with_metric = [rows[at] for at in own if kind_of(rows[at]) and words(rows[at].metric)]
    with_limit = [at for at in own if words(rows[at].action) and is_number(rows[at].severe_limit)]
    return {
        **{name: [one[name] for one in answers] for name in answers[0]},
        "prediction": "Yes" if ready[1] else "No",
        "refund_metric": Kind.ACTION.metric,
        "small_sample": labkit.gate(0, 20, 0.01).verdict,
        "when_unproven": KEEP_A_PERSON,
        "rows_started": sum(bool(one["started"]) for one in answers),
        "own_rows": len(own),
        "own_ready": sum(ready[at] for at in own),
        "rows_ready": sum(ready),
        "rows_complete": int(bool(own) and all(answers[at]["sound"] for at in own)),
        "metrics_fit": int(bool(with_metric) and not any(map(labkit.metric_misfits, with_metric))),
        "limits_agree": int(bool(with_limit) and not any(conflicts[at] for at in with_limit)),
    }


INVOICES: dict[str, Value] = {
    "action": "Post to the ledger",
    "record_type": "Invoice",
    "kind": "action",
    "metric": "precision",
    "wrong_yes": "A supplier is paid a wrong sum",
    "wrong_no": "A clerk keys it in",
    "yes_weight": 50,
    "no_weight": 1,
    "threshold": 0.85,
    "severe_means": "Money goes to the wrong account",
    "severe_limit": 0.005,
    "owner": "Controller",
    "cases": 2000,
    "checked": 1500,
    "errors": 6,
    "severe_errors": 1,
    "error_limit": 0.01,
}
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
