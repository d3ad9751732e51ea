"""Whether one row of the action table is ready for its owner's sign-off."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import cast

from labkit.numbers.bounds import sample_size
from labkit.numbers.gates import Gate, Limits, Verdict, gate, overall
from labkit.numbers.harm import Kind
from labkit.numbers.require import is_number

Typed = float | str | None
"""A figure as a person typed it: perhaps missing, perhaps not a number."""


class Status(StrEnum):
    """In order of precedence. Every status but the last means that the action still needs a person."""

    INCOMPLETE = "incomplete"
    INVALID = "invalid"
    LIMIT_SET_LATE = "limit set after the results"
    OVER_LIMIT = "over the limit"
    NOT_ENOUGH_EVIDENCE = "not enough evidence"
    OVER_CAPACITY = "over capacity"
    READY = "ready for the owner's sign-off"


@dataclass(frozen=True, kw_only=True)
class ActionRow:
    """One action on one record type. A missing or impossible field gives a status, never an exception."""

    action: Typed = None
    record_type: Typed = None
    kind: Typed = None
    wrong_yes: Typed = None
    wrong_no: Typed = None
    metric: Typed = None
    yes_weight: Typed = None
    no_weight: Typed = None
    threshold: Typed = None
    severe_means: Typed = None
    severe_limit: Typed = None
    owner: Typed = None
    cases: Typed = None
    checked: Typed = None
    """An action's yeses that were checked, or the real positives that a safety net was tried on."""
    errors: Typed = None
    severe_errors: Typed = None
    said_yes: Typed = None
    """All the system's yeses. For an action it defaults to `checked`; a safety net with a capacity needs it."""
    error_limit: Typed = None
    capacity: Typed = None
    limit_agreed: date | Typed = None
    evidence_gathered: date | Typed = None


REQUIRED = {
    "action": "action",
    "record_type": "record type",
    "kind": "kind",
    "wrong_yes": "what a wrong yes does",
    "wrong_no": "what a wrong no does",
    "metric": "metric",
    "yes_weight": "weight of a wrong yes",
    "no_weight": "weight of a wrong no",
    "threshold": "threshold",
    "severe_means": "what counts as severe",
    "severe_limit": "severe limit",
    "owner": "owner",
    "cases": "cases in all",
    "checked": "cases checked",
    "errors": "errors",
    "severe_errors": "severe errors",
}
SAID_YES = "times it said yes"
METRICS = {"precision": Kind.ACTION, "recall": Kind.SAFETY_NET, "miss rate": Kind.SAFETY_NET}


class Fault(StrEnum):
    """Why a row is invalid, in the order of testing."""

    KIND = "kind must be action or safety net"
    WEIGHT = "weights must be numbers, 0 or more"
    THRESHOLD = "threshold must be a number"
    LIMIT = "limits must be above 0% and below 100%"
    COUNT = "counts must be whole numbers, 0 or more"
    DATE = "dates must be real dates"
    NO_CASES = "cases in all must be at least 1"
    CHECKED = "more cases checked than cases in all"
    ERRORS = "more errors than cases checked"
    SEVERE = "more severe errors than errors"
    YESES = "times it said yes does not fit the other counts"


@dataclass(frozen=True)
class Readiness:
    """A row's status. The figures are None while it is incomplete or invalid."""

    status: Status
    detail: str = ""
    """The missing field, or why the row is invalid."""
    coverage: float | None = None
    error_gate: Gate | None = None
    severe_gate: Gate | None = None
    sample_needed: int | None = None
    """The size of a fresh sample which, with no errors, would show the tightest limit."""
    workload: int | None = None
    """The cases that would reach a person."""


def words(value: object) -> str:
    """Typed text without its letter case and stray spaces."""
    return "" if value is None else " ".join(str(value).lower().split())


def kind_of(row: ActionRow) -> Kind | None:
    """The row's kind, where it names one."""
    return next((kind for kind in Kind if kind == words(row.kind)), None)


def _missing(row: ActionRow) -> str | None:
    for name, label in REQUIRED.items():
        if not words(getattr(row, name)):
            return label
    needs_alerts = kind_of(row) is Kind.SAFETY_NET and words(row.capacity)
    return SAID_YES if needs_alerts and not words(row.said_yes) else None


def _filled(*values: object) -> list[object]:
    return [value for value in values if words(value)]


def _malformed(row: ActionRow) -> Fault | None:
    counts = _filled(row.cases, row.checked, row.errors, row.severe_errors, row.said_yes, row.capacity)
    sound = {
        Fault.KIND: kind_of(row) is not None,
        Fault.WEIGHT: all(is_number(weight) and weight >= 0 for weight in (row.yes_weight, row.no_weight)),
        Fault.THRESHOLD: is_number(row.threshold),
        Fault.LIMIT: all(is_number(limit) and 0 < limit < 1 for limit in _filled(row.severe_limit, row.error_limit)),
        Fault.COUNT: all(is_number(count) and count >= 0 and count == int(count) for count in counts),
        Fault.DATE: all(isinstance(day, date) for day in _filled(row.limit_agreed, row.evidence_gathered)),
    }
    return next((fault for fault, holds in sound.items() if not holds), None)


def _count(value: Typed) -> int | None:
    return int(value) if is_number(value) else None


def readiness(row: ActionRow) -> Readiness:
    """The first status that applies, with the figures behind it.

    >>> result = readiness(ActionRow(action="Rewrite the date"))
    >>> print(result.status, "-", result.detail)
    incomplete - record type
    """
    if missing := _missing(row):
        return Readiness(Status.INCOMPLETE, missing)
    if fault := _malformed(row):
        return Readiness(Status.INVALID, fault)

    cases, checked, errors, severe = (_count(n) or 0 for n in (row.cases, row.checked, row.errors, row.severe_errors))
    action, yeses = kind_of(row) is Kind.ACTION, _count(row.said_yes)
    fewest_yeses, most_yeses = (checked, cases) if action else (checked - errors, cases - errors)
    for fault, applies in (
        (Fault.NO_CASES, cases < 1),
        (Fault.CHECKED, checked > cases),
        (Fault.ERRORS, errors > checked),
        (Fault.SEVERE, severe > errors),
        (Fault.YESES, yeses is not None and not fewest_yeses <= yeses <= most_yeses),
    ):
        if applies:
            return Readiness(Status.INVALID, fault)

    workload = cases - (checked if yeses is None else yeses) if action else yeses
    error_limit = row.error_limit if is_number(row.error_limit) else None
    limits = Limits(error=error_limit, severe=cast(float, row.severe_limit), capacity=_count(row.capacity))
    gates = gate(errors, checked, limits.error), gate(severe, checked, limits.severe)
    verdict = overall(gates, over_capacity=limits.capacity is not None and (workload or 0) > limits.capacity)
    agreed, gathered = row.limit_agreed, row.evidence_gathered
    if isinstance(agreed, date) and isinstance(gathered, date) and agreed.toordinal() > gathered.toordinal():
        status = Status.LIMIT_SET_LATE
    else:
        status = Status.READY if verdict is Verdict.PASSES else Status(verdict.value)
    coverage = None if workload is None else (cases - workload) / cases
    return Readiness(status, "", coverage, *gates, sample_size(cast(float, limits.tightest)), workload)


def metric_misfits(row: ActionRow) -> bool:
    """Whether the row names a metric that does not fit its kind."""
    kind = kind_of(row)
    return kind is not None and bool(words(row.metric)) and METRICS.get(words(row.metric)) is not kind


def severe_limit_conflicts(rows: Sequence[ActionRow]) -> list[bool]:
    """For each row, whether its action has another severe limit elsewhere. Only thresholds may vary by type."""
    limits = defaultdict(set)
    for row in rows:
        if words(row.action) and is_number(row.severe_limit):
            limits[words(row.action)].add(round(row.severe_limit, 12))
    return [is_number(row.severe_limit) and len(limits[words(row.action)]) > 1 for row in rows]
