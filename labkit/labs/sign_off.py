"""The page that an owner signs, for the action table and the analysis alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from labkit.model.fields import TEXT, Computed, Field, Finding, Formulas, Free, Given, Working
from labkit.model.formula import literal
from labkit.model.lab import Step, Table
from labkit.model.sheet_kinds import Line, OwnerPages
from labkit.model.values import Answers, Value, as_text
from labkit.model.words import Phrases
from labkit.numbers.require import is_number

T = TypeVar("T")
_Case = tuple[str, str | float, str]
"""A fact, a value of it, and the sentence for that value."""
_GAP, _LONG_GAP = "_" * 6, "_" * 48


@dataclass(frozen=True, kw_only=True)
class Facts(Generic[T]):
    """What a page states, as formulas or as the library's values. "" is unknown, and prints as a gap to fill in."""

    action: T
    record_type: T
    is_net: T
    wrong_yes: T
    wrong_no: T
    yes_weight: T
    no_weight: T
    by_amount: T
    """1 where an unseen error's weight is for each unit of the case's amount."""
    reviewer_miss: T
    severe_means: T
    error_limit: T
    severe_limit: T
    capacity: T
    owner: T
    agreed: T
    ready: T
    """1 only for an approval: never for a what-if, or for made-up cases."""
    reason: T
    """Why it is not ready."""
    basis: T
    """Where the cases and the threshold came from, in whole sentences."""
    threshold: T
    cases: T
    real_yeses: T
    workload: T
    harm: T
    manual_harm: T
    checked: T
    errors: T
    error_bound: T
    severe_errors: T
    severe_bound: T
    severe_seen: T
    """The cases on which a severe error could have been made."""
    model: T | str = ""
    """Whose scores the threshold is for, where there were several to choose from."""
    doubts: T | str = ""
    """What the owner should check though every limit is met, in sentences that each end in a space."""


class Heading(Phrases):
    SHEET = "Sign-off"
    TITLE = "Sign-off for an automated decision"
    WORKFLOW = "Workflow"
    DECISION = "Decision"
    THRESHOLD = "Threshold"
    WRONG_YES = "A wrong yes"
    WRONG_NO = "A wrong no"
    HARM = "Harm"
    WORKLOAD = "Workload"
    ERRORS = "Errors"
    SEVERE = "Severe errors"
    LIMITS = "Limits"
    AGREED = "Agreed on"
    SAMPLE = "Sample"
    SIGNATURE = "Signature"
    DATE = "Date"


class Signed(Phrases):
    WORKFLOW = "{@page_action}. Record type: {@page_record_type}."
    MODEL = "Model: {@page_model}."
    ACTION = "A yes changes something with no person looking. Every no goes to a person."
    NET = "A yes alerts a person. After a no, nobody looks."
    READY = "Ready to sign: the system may say yes when the score is at or above this threshold."
    IN_DOUBT = (
        "Check before signing. {@page_doubts}If you accept that, the system may say yes when the score is at or above "
        "this threshold."
    )
    NOT_READY = "Not approved: a person keeps deciding every case, and no threshold may be used. {@page_reason}"
    WRONG_YES = "{@page_wrong_yes} (weight {@page_yes_weight:g})"
    WRONG_NO = "{@page_wrong_no} (weight {@page_no_weight:g})"
    REVIEWED = "{@page_wrong_no} (weight {@page_no_weight:g}, counted for every case that goes to a person)"
    HARM = "{@page_harm:g} on this sample, against {@page_manual_harm:g} for leaving every case to people."
    WEIGHING = "Reviewers are taken to let {@page_reviewer_miss:g}% of errors through."
    BY_AMOUNT = (
        "An unseen error's weight is for each unit of its case's amount. Reviewers are taken to let "
        "{@page_reviewer_miss:g}% of errors through."
    )
    WORKLOAD = "{@page_workload:n} of {@page_cases:n} cases reach a person."
    WITHIN = "{@page_workload:n} of {@page_cases:n} cases reach a person. The capacity is {@page_capacity:n}."
    WRONG = "{@page_errors:n} of its {@page_checked:n} checked yeses were wrong."
    MISSED = "It missed {@page_errors:n} of {@page_checked:n} real yeses."
    WRONG_AT_MOST = "With 95% confidence, at most {@page_error_bound:g}% of its yeses are wrong."
    MISSES_AT_MOST = "With 95% confidence, it misses at most {@page_error_bound:g}%."
    UNBOUNDED = "The sample puts no bound on this rate."
    SEVERE_MEANS = "Severe means: {@page_severe_means}."
    SEVERE = "Severe errors among those {@page_checked:n}: {@page_severe_errors:n}."
    SEVERE_SEEN = "It got {@page_severe_errors:n} of the {@page_severe_seen:n} severe cases in the sample wrong."
    SEVERE_MISSED = "It missed {@page_severe_errors:n} of the {@page_severe_seen:n} severe cases in the sample."
    SEVERE_AT_MOST = "With 95% confidence, at most {@page_severe_bound:g}% of its yeses are severe errors."
    SEVERE_MISSES_AT_MOST = "With 95% confidence, severe misses are at most {@page_severe_bound:g}% of all real yeses."
    NOT_MEASURED = "Not measured."
    LIMITS = "Errors at most {@page_error_limit:g}%, severe errors at most {@page_severe_limit:g}%."
    ERROR_LIMIT = "Errors at most {@page_error_limit:g}%. No severe limit is agreed."
    SEVERE_LIMIT = "Severe errors at most {@page_severe_limit:g}%. No error limit is agreed."
    NO_LIMITS = "None agreed."
    OWNER = "Their owner: {@page_owner}."
    SAMPLE = "{@page_cases:n} cases, of which {@page_real_yeses:n} ({@page_share:.1%}) are real yeses. {@page_basis}"
    UNLABELLED = "{@page_cases:n} cases; the share of real yeses was not counted. {@page_basis}"
    NO_SAMPLE = "None yet."
    ASSUMED = (
        "The figures assume a random sample of future cases, each counted once: not balanced, and not only those that "
        "somebody reviewed."
    )


_PROSE = ("action", "record_type", "wrong_yes", "wrong_no", "severe_means", "owner")
_AS_GIVEN = ("is_net", "by_amount", "ready", "reason", "basis", "model", "doubts")
_PERCENTS = ("reviewer_miss", "error_limit", "severe_limit")
_BOUNDS = ("error_bound", "severe_bound")


def _formula(name: str, formula: str) -> str:
    """A fact as the page shows it. A bound is rounded up, so that "at most" stays true."""
    if name in _AS_GIVEN:
        return formula or '""'
    gap, shown = literal(_LONG_GAP if name in _PROSE else _GAP), formula
    if name in _PROSE:  # The page's sentences bring their own full stops.
        shown = f'IF(RIGHT({formula},1)=".",LEFT({formula},LEN({formula})-1),{formula}&"")'
    elif name in _PERCENTS:
        shown = f"100*({formula})"
    elif name in _BOUNDS:
        shown = f"ROUNDUP(ROUND(100*({formula}),7),IF({formula}<0.001,4,2))"
    if formula == '""':
        return gap
    return f'IF({formula}="",{gap},{shown})' if name in _PROSE else f"IF(ISNUMBER({formula}),{shown},{gap})"


def _value(name: str, value: Value) -> Value:
    if name in _AS_GIVEN:
        return value
    if name in _PROSE:
        return as_text(value).removesuffix(".") if as_text(value) else _LONG_GAP
    if not is_number(value):
        return _GAP
    if name in _BOUNDS:
        scale = 10**4 if value < 0.001 else 100
        return math.ceil(round(round(100 * value, 7) * scale, 6)) / scale
    return 100 * value if name in _PERCENTS else value


def _sentence(name: str, usual: str, *cases: _Case) -> Finding:
    others = {(f"@page_{fact}", value): text for fact, value, text in cases}
    return Finding(f"page_{name}_line", usual, cases=others, hidden=True)


def _paragraph(*sentences: Finding) -> list[Finding]:
    """The sentences, and last the cell that joins them."""
    joined = " ".join(f"{{@{one.name}}}" for one in sentences)
    return [*sentences, Finding(f"{sentences[0].name}s", joined, hidden=True)]


def _lines(threshold_fmt: str) -> list[tuple[Line, list[Finding] | str]]:
    """Each line of the page, with its sentences or its formula."""
    unmeasured = "checked", _GAP, Signed.NOT_MEASURED
    unbounded: list[_Case] = [
        ("checked", _GAP, ""),
        ("error_bound", _GAP, Signed.UNBOUNDED),
        ("error_bound", 100, Signed.UNBOUNDED),
    ]
    severe_unbounded: list[_Case] = [("severe_bound", _GAP, ""), ("severe_bound", 100, Signed.UNBOUNDED)]
    severe = [("severe_errors", _GAP, Signed.NOT_MEASURED), ("severe_seen", _GAP, Signed.SEVERE)]
    severe_missed = "is_net", 1, Signed.SEVERE_MISSED
    limits: list[_Case] = [
        ("limit_count", 0, Signed.NO_LIMITS),
        ("error_limit", _GAP, Signed.SEVERE_LIMIT),
        ("severe_limit", _GAP, Signed.ERROR_LIMIT),
    ]
    workload = [("workload", _GAP, Signed.NOT_MEASURED), ("capacity", _GAP, Signed.WORKLOAD)]
    weighing: list[_Case] = [("harm", _GAP, ""), ("by_amount", 1, Signed.BY_AMOUNT)]
    sample = [("cases", _GAP, Signed.NO_SAMPLE), ("real_yeses", _GAP, Signed.UNLABELLED)]
    workflow = _paragraph(
        _sentence("workflow", Signed.WORKFLOW),
        _sentence("kind", Signed.ACTION, ("is_net", 1, Signed.NET)),
        _sentence("model", Signed.MODEL, ("model", "", "")),
    )
    harm = _paragraph(
        _sentence("harm", Signed.HARM, ("harm", _GAP, Signed.NOT_MEASURED)),
        _sentence("weighing", Signed.WEIGHING, *weighing),
    )
    errors = _paragraph(
        _sentence("errors", Signed.WRONG, unmeasured, ("is_net", 1, Signed.MISSED)),
        _sentence("bound", Signed.WRONG_AT_MOST, *unbounded, ("is_net", 1, Signed.MISSES_AT_MOST)),
    )
    severe_errors = _paragraph(
        _sentence("severe_means", Signed.SEVERE_MEANS),
        _sentence("severe", Signed.SEVERE_SEEN, *severe, severe_missed),
        _sentence(
            "severe_bound", Signed.SEVERE_AT_MOST, *severe_unbounded, ("is_net", 1, Signed.SEVERE_MISSES_AT_MOST)
        ),
    )
    agreement = _paragraph(_sentence("limits", Signed.LIMITS, *limits), _sentence("owner", Signed.OWNER))
    cases = _paragraph(
        _sentence("sample", Signed.SAMPLE, *sample), _sentence("assumed", Signed.ASSUMED, ("cases", _GAP, ""))
    )
    decision = _sentence("decision", Signed.IN_DOUBT, ("ready", 0, Signed.NOT_READY), ("doubts", "", Signed.READY))
    return [
        (Line(Heading.WORKFLOW, 490), workflow),
        (Line(Heading.DECISION, 640, "ruled finding"), [decision]),
        (Line(Heading.THRESHOLD, look="ruled finding", fmt=threshold_fmt), "@page_threshold"),
        (Line(Heading.WRONG_YES, 220), [_sentence("wrong_yes", Signed.WRONG_YES)]),
        (Line(Heading.WRONG_NO, 260), [_sentence("wrong_no", Signed.REVIEWED, ("is_net", 1, Signed.WRONG_NO))]),
        (Line(Heading.HARM, 220), harm),
        (Line(Heading.WORKLOAD), [_sentence("workload", Signed.WITHIN, *workload)]),
        (Line(Heading.ERRORS, 130), errors),
        (Line(Heading.SEVERE, 370), severe_errors),
        (Line(Heading.LIMITS, 280), agreement),
        (Line(Heading.AGREED, fmt="yyyy-mm-dd"), "@page_agreed"),
        (Line(Heading.SAMPLE, 660), cases),
    ]


def sheet(
    facts: Facts[Formulas], pages: int, picker: Given | Free | None = None, threshold_fmt: str = "0.00" + "#" * 26
) -> OwnerPages:
    """A formula serves every page, through `@`; a list has one for each. `picker` stands beside them, unprinted."""
    hidden: list[Field] = [
        Working(
            f"page_{name}",
            formula=_formula(name, given) if isinstance(given, str) else [_formula(name, one) for one in given],
        )
        for name, given in vars(facts).items()
    ]
    hidden += [
        Working("page_share", formula='IF(COUNT(@page_real_yeses,@page_cases)=2,@page_real_yeses/@page_cases,"")'),
        Working("page_limit_count", formula="COUNT(@page_error_limit,@page_severe_limit)"),
    ]
    lines, contents = zip(*_lines(threshold_fmt), strict=True)
    hidden += [sentence for one in contents if isinstance(one, list) for sentence in one]
    names = [one[-1].name if isinstance(one, list) else one.removeprefix("@") for one in contents]
    printed = [
        Table([Computed(f"page_{page + 1}", "", [f"{name}[{page}]" for name in names], TEXT)], len(names))
        for page in range(pages)
    ]
    step = Step("", "", [*([picker] if picker else []), Table(hidden, pages), *printed], name="sign_off")
    for_a_pen = Line(Heading.SIGNATURE), Line(Heading.DATE)
    return OwnerPages(
        Heading.SHEET,
        Heading.TITLE,
        "",
        [step],
        widths=(110, 590, 30, 150, 70),
        key="sign_off",
        lines=[*lines, *for_a_pen],
    )


def answers(pages: Sequence[Facts[Value]]) -> Answers:
    """What the facts should be on each page. The sentences follow from them."""
    shown = [{name: _value(name, value) for name, value in vars(facts).items()} for facts in pages]
    for page in shown:
        part, whole = page["real_yeses"], page["cases"]
        page["share"] = part / whole if is_number(part) and is_number(whole) else ""
        page["limit_count"] = is_number(page["error_limit"]) + is_number(page["severe_limit"])
    return {f"page_{name}": [page[name] for page in shown] for name in shown[0]}
