"""The library's answers for the action table."""

from collections.abc import Mapping, Sequence
from typing import Any

import labkit
from labkit import Kind, Readiness, Status
from labkit.labs import sign_off
from labkit.labs.action_table import cautions
from labkit.labs.action_table.copies import is_copy
from labkit.labs.action_table.inputs import Inputs, Row, action_row, examples_of, rows_of
from labkit.labs.action_table.phrases import Basis, Say, State
from labkit.labs.action_table.reading import Drawn, Reading
from labkit.labs.action_table.results import PAGE_CAUTIONS, PAGE_ENTRIES, PAGE_FIGURES
from labkit.labs.common import Metric, yes_or_no
from labkit.model.values import Answers, Value, as_text
from labkit.numbers.gates import Assessment
from labkit.numbers.readiness import flaw, has_counts, kind_of, words
from labkit.numbers.require import is_number
from labkit.numbers.short_walk import SLOTS

_FIGURES = (
    "found_threshold", "found_cases", "found_yeses", "found_checked", "found_errors", "found_severe", "workload",
    "found_harm", "review_harm", "row_harm", "coverage", "risk", "risk_bound", "severe_bound", "cases_needed",
)  # fmt: skip
_TRIED = ("cut", "checked", "errors", "bound", "severe", "severe_bound", "harm", "verdict")


def example_state(example: Row) -> State:
    return State[labkit.readiness(action_row(example)).status.name]


def _trimmed(value: Value) -> str:
    return " ".join(filter(None, as_text(value).split(" ")))


def _known(value: Value, otherwise: str = "") -> Value:
    return otherwise if value is None else value


def _figures(result: Readiness) -> dict[str, Value]:
    found, errors, severe = result.evidence, result.error_gate, result.severe_gate
    if not (found and errors and severe):
        return dict.fromkeys(_FIGURES, "")
    return {
        "found_threshold": found.threshold,
        "found_cases": found.cases,
        "found_yeses": _known(found.real_yeses),
        "found_checked": found.checked,
        "found_errors": found.errors,
        "found_severe": found.severe_errors,
        "workload": _known(found.workload),
        "found_harm": _known(found.harm),
        "review_harm": found.manual_harm,
        "row_harm": _known(found.harm, Say.UNKNOWN),
        "coverage": _known(result.coverage, Say.UNKNOWN),
        "risk": errors.rate,
        "risk_bound": errors.bound,
        "severe_bound": severe.bound,
        "cases_needed": _known(result.cases_needed),
    }


class _Judged:
    """One row of the table, with the library's verdict."""

    def __init__(self, cells: Row, number: int, given: Inputs, reading: Reading) -> None:
        self.cells, self.number, self.row = cells, number, action_row(cells)
        self.started, self.kind = any(map(words, cells.values())), kind_of(self.row)
        name = cells["sample"] if words(cells["sample"]) else cells["record_type"]
        self.sample_name = name if is_number(name) else _trimmed(name)
        # Format 1 had no pasted cases, and asked every row for counts.
        self.sound = not flaw(self.row) and (has_counts(self.row) or not given.named_examples)
        self.practice = practice = words(cells["sample"]) == Say.PRACTICE
        self.drawn = reading.practice() if practice else reading.sample(self.sample_name) if self.sound else Drawn()
        self.result = labkit.readiness(self.row, self.drawn.sample)
        self.walk = self.result.evidence.walk if self.result.evidence else ()
        self.severe_seen = self.result.evidence.severe_seen if self.result.evidence else None
        self.synthetic = bool(self.walk) and (practice or reading.is_practice_copied)
        self.passes = self.result.status is Status.READY
        self.ready = self.passes and not self.synthetic
        self.copied = self.started and is_copy(cells, given)
        self.own = self.started and not self.copied
        self.names_metric = bool(self.kind and words(self.row.metric))

    def _cautions(self, report: Mapping[str, int]) -> dict[str, int]:
        found = dict.fromkeys(cautions.CAUTIONS, 0)
        if self.sound:
            found |= cautions.of_entries(self.row)
        if self.sound and not (self.practice or has_counts(self.row) or report["cases_faults"]):
            found["left_out"] = report["cases_unclaimed"]
        if self.walk:
            found |= cautions.of_walk(self.row, self.drawn, self.result)
            found |= {"passed_over": report["cases_usable"] > 0} if self.practice else cautions.of_pasted(report)
        found["in_doubt"] = self.ready and any(found[name] for name in cautions.DOUBTS)
        return {name: int(caution) for name, caution in found.items()}

    def answers(self, report: Mapping[str, int]) -> dict[str, Value]:
        result, is_net = self.result, self.kind is Kind.SAFETY_NET
        unjudged = result.status in (Status.INCOMPLETE, Status.INVALID) and not result.evidence
        named: dict[str, Value] = {
            "row_number": self.number,
            "row_name": f"{_trimmed(self.cells['action'])} / {_trimmed(self.cells['record_type'])}",
            "state": State.WOULD_PASS if self.passes and self.synthetic else State[result.status.name],
            "detail": result.detail,
            "supported_threshold": _known(result.threshold, Say.NO_THRESHOLD),
        }
        flags = {
            "started": self.started,
            "sound": self.sound,
            "is_net": is_net,
            "own": self.own,
            "copied": self.copied,
            "synthetic": self.synthetic,
            "misfit": labkit.metric_misfits(self.row),
            "outgrown": bool(
                result.evidence and result.sample_needed and result.evidence.checked >= result.sample_needed
            ),
        }
        return {
            **(named if self.started else dict.fromkeys(named, "")),
            **{name: int(flag) for name, flag in flags.items()},
            **_figures(result),
            **self._cautions(report),
            "kind_metric": (Metric.RECALL if is_net else Metric.PRECISION) if self.names_metric else "",
            "sample_needed": "" if unjudged else result.sample_needed,
            "sample_unit": Say.REAL_YESES if is_net else Say.YESES,
        }


def _picked(number: Value, rows: int) -> int:
    return max(1, min(rows, int(number))) if is_number(number) else 1


def _page(judged: _Judged, answers: Mapping[str, Value]) -> Answers:
    basis = Basis.PRACTICE if judged.synthetic else Basis.WALKED if judged.walk else Basis.COUNTED
    facts: dict[str, Any] = {
        **{fact: answers[name] for fact, name in PAGE_FIGURES.items()},
        **{fact: judged.cells[name] if words(judged.cells[name]) else "" for fact, name in PAGE_ENTRIES.items()},
        "by_amount": 0,
        "reviewer_miss": 0,
        "ready": int(judged.ready),
        "reason": "",
        "basis": "",
        "severe_seen": _known(judged.severe_seen),
    }
    stated = dict(sign_off.answers([sign_off.Facts(**facts)]))
    del stated["page_reason"], stated["page_basis"], stated["page_doubts"]  # Each repeats a sentence.
    return {**stated, "signed_source": basis, **{f"signed_{name}": answers[name] for name in PAGE_CAUTIONS}}


def _tried(row: Assessment, *, chosen: bool) -> tuple[Value, ...]:
    errors = row.exposure.checked, row.exposure.errors, row.error_gate.bound
    outcome = Say.CHOSEN if chosen else row.verdict
    return row.setting.threshold, *errors, row.setting.severe, row.severe_gate.bound, row.harm, outcome


def _walk(judged: _Judged, answers: Mapping[str, Value]) -> Answers:
    found = judged.result.evidence
    chosen = found.nearest if found and judged.passes else None
    rows = [_tried(row, chosen=slot == chosen) for slot, row in enumerate(judged.walk)] or [("",) * len(_TRIED)] * SLOTS
    columns = {f"tried_{name}": column for name, column in zip(_TRIED, zip(*rows, strict=True), strict=True)}
    return {**columns, "viewed_walks": int(bool(judged.walk)), "viewed_review": answers["review_harm"]}


def _goals(rows: Sequence[_Judged], conflicts: Sequence[bool]) -> dict[str, int]:
    own = [one for one in rows if one.own]
    with_metric = [one.row for one in own if one.names_metric]
    with_limit = [one for one in own if words(one.row.action) and is_number(one.row.severe_limit)]
    return {
        "rows_complete": int(bool(own) and all(one.sound for one in own)),
        "metrics_fit": int(bool(with_metric) and not any(map(labkit.metric_misfits, with_metric))),
        "limits_agree": int(bool(with_limit) and not any(conflicts[one.number - 1] for one in with_limit)),
    }


def expected(given: Inputs) -> Answers:
    reading = Reading(given)
    rows = [_Judged(cells, number, given, reading) for number, cells in enumerate(rows_of(given), 1)]
    report = reading.report([one.sample_name for one in rows])
    answers = [one.answers(report) for one in rows]
    conflicts = labkit.severe_limit_conflicts([one.row for one in rows])
    signed, viewed = (_picked(number, len(rows)) for number in (given.page_row, given.walk_row))
    started = [one for one in rows if one.started]
    return {
        **{name: [one[name] for one in answers] for name in answers[0]},
        **_goals(rows, conflicts),
        **report,
        **_page(rows[signed - 1], answers[signed - 1]),
        **_walk(rows[viewed - 1], answers[viewed - 1]),
        "conflict": list(map(int, conflicts)),
        "signed_at": signed,
        "viewed_row": viewed,
        "focus_row": min(started, key=lambda one: one.sound).number if started else 0,
        "rows_started": len(started),
        "rows_ready": sum(one.ready and not found["in_doubt"] for one, found in zip(rows, answers, strict=True)),
        "prediction": yes_or_no(example_state(examples_of(given)[1]) is State.READY),
        "refund_metric": Metric.PRECISION,
        "small_sample": labkit.gate(0, 20, 0.01).verdict,
        "when_unproven": Say.KEEP_A_PERSON,
    }
