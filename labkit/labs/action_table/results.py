"""The sheets that show what the table found: every row's result, one row's walk, and its page to sign."""

from collections.abc import Sequence

from labkit import Verdict
from labkit.labs import common, sign_off, walk_formulas
from labkit.labs.action_table import walk
from labkit.labs.action_table.cautions import CAUTIONS, DOUBTS
from labkit.labs.action_table.entries import THRESHOLD
from labkit.labs.action_table.phrases import Say, State
from labkit.labs.action_table.status import bound_on, with_evidence
from labkit.model.domains import AMOUNT, FINE_PERCENT, PERCENT, WHOLE, Domain
from labkit.model.fields import TEXT, Computed, Field, Finding, Formulas, Free, Tone, Working
from labkit.model.formula import first_of, literal
from labkit.model.lab import Chart, Gallery, Sheet, Step, Table
from labkit.numbers.gates import NEAREST_TO_PASSING
from labkit.numbers.short_walk import SLOTS

_BOUND = "0.00%"
_TONES: dict[str, Tone] = {
    **dict.fromkeys(State, "bad"),
    **dict.fromkeys((State.INCOMPLETE, State.NO_EVIDENCE, State.NO_ERROR_LIMIT, State.WOULD_PASS), "quiet"),
    State.NOT_ENOUGH_EVIDENCE: "warn",
    State.READY: "good",
    Say.IN_DOUBT: "warn",
}


def part(name: str, text: str, unless: str, value: str | float = 0) -> Finding:
    """A piece of a sentence, left out while the cell `unless` holds `value`."""
    return Finding(name, text, cases={(unless, value): ""}, hidden=True)


def quoted(parts: Sequence[Finding], row: str = "") -> str:
    """The template that joins these pieces. In a table, `row` is @."""
    return "".join(f"{{{row}{one.name}}}" for one in parts)


def status_of(name: str, row: str, rows: int) -> Finding:
    """The status of the row whose number is in the cell `row`."""
    return Finding(name, "", cases={(row, at + 1): f"{{status_text[{at}]}}" for at in range(rows)}, hidden=True)


def _picked(name: str, picker: str, rows: int) -> Working:
    return Working(name, formula=f"IF(ISNUMBER({picker}),MAX(1,MIN({rows},INT({picker}))),1)")


def _status() -> list[Field]:
    reasons: dict[tuple[str, str | float], str] = {
        ("@state", State.INCOMPLETE): ": fill in {@detail}",
        ("@state", State.INVALID): ": {@detail}",
        ("@state", State.NO_EVIDENCE): ": gather at least {@sample_needed:n} {@sample_unit}",
        ("@state", State.NOT_ENOUGH_EVIDENCE): ": {@shortfall}",
        ("@state", State.OVER_CAPACITY): ": {@workload:n} cases would need a person",
    }
    shortfall = Finding(
        "shortfall",
        "even with no errors, a fresh sample needs {@sample_needed:n} {@sample_unit}{@at_your_rate}",
        cases={
            (
                "@outgrown",
                1,
            ): "with errors this common, a fresh sample needs well over {@found_checked:n} {@sample_unit}"
        },
        hidden=True,
    )
    flags = [part(f"{name}_flag", text, f"@{name}") for name, text in _FLAGS.items()]
    return [
        shortfall,
        part("at_your_rate", ", about {@cases_needed:n} cases at your rate", "@cases_needed", ""),
        Finding("reason", "", cases=reasons, hidden=True),
        part("practice_note", " (practice only, on synthetic cases)", "@synthetic"),
        Finding(
            "status_text", "{@state}{@reason}{@practice_note}", cases={("@in_doubt", 1): Say.IN_DOUBT}, hidden=True
        ),
        Computed("status", Say.STATUS, "@status_text", TEXT, tones=_TONES, room=130),
        *flags,
        Finding("flags_text", quoted(flags, "@"), hidden=True),
        Computed("flags", "Flags", "@flags_text", TEXT, room=100),
    ]


def result(rows: int) -> Sheet:
    name = 'IF(@started-@moved=1,TRIM(@action)&" / "&TRIM(@record_type),"")'
    metric = 'IF(@names_metric=0,"",IF(@is_net=1,Metric.RECALL,Metric.PRECISION))'
    threshold = 'IF(@started=0,"",IF(@passes=1,@found_threshold,Say.NO_THRESHOLD))'
    coverage = 'IF(@workload="",Say.UNKNOWN,1-@workload/@found_cases)'
    risk = common.share("@found_errors", "@found_checked")
    columns = [
        Computed("row_number", "Row", [f'IF(@started=1,{row + 1},"")' for row in range(rows)], "0"),
        Computed("row_name", "Action / record type", name, TEXT, room=45),
        Computed("kind_metric", "Metric", metric, TEXT),
        Computed("supported_threshold", "Threshold", threshold, THRESHOLD.fmt),
        Computed("row_harm", "Harm", with_evidence('IF(@found_harm="",Say.UNKNOWN,@found_harm)'), AMOUNT),
        Computed("manual_harm", "Harm if people do all", "@review_harm", AMOUNT),
        Computed("coverage", "Coverage", with_evidence(coverage), PERCENT),
        Computed("row_checked", "Checked", "@found_checked", WHOLE),
        Computed("risk", "Risk", with_evidence(risk), _BOUND),
        Computed("risk_bound", "Risk bound", bound_on("@found_errors"), FINE_PERCENT),
        Computed("severe_bound", "Severe bound", bound_on("@found_severe"), FINE_PERCENT),
        *_status(),
    ]
    summary = "{rows_ready:n} of {rows_started:n} rows are ready. Any other still needs a person."
    step = Step(
        "Read the result",
        "A bound is how high a rate could be, with 95% confidence. Where no threshold passes, the figures are for the "
        "nearest miss. The next sheet is the page for the owner.",
        [Finding("summary", summary), Table(columns, rows)],
    )
    return Sheet("Result", "Result", "", [step], widths=(40, 112, 74, 76, 66, 72, 72, 64, 64, 80, 80, 232, 180))


_ENTRY = "{}[{}]", "TRIM({}[{}])"
"""An entry, and its text. TRIM stands inside CHOOSE, which in Gnumeric turns a blank into 0."""
PAGE_ENTRIES = {
    **{name: name for name in ("action", "record_type", "wrong_yes", "wrong_no", "severe_means", "owner")},
    **{name: name for name in ("yes_weight", "no_weight", "error_limit", "severe_limit", "capacity")},
    "agreed": "limit_agreed",
}
PAGE_FIGURES = {
    "is_net": "is_net",
    "threshold": "found_threshold",
    "cases": "found_cases",
    "real_yeses": "found_yeses",
    "workload": "workload",
    "harm": "found_harm",
    "manual_harm": "review_harm",
    "checked": "found_checked",
    "errors": "found_errors",
    "error_bound": "risk_bound",
    "severe_errors": "found_severe",
    "severe_bound": "severe_bound",
}
"""The facts on the page that are a cell of the row, each with that cell's name."""
PAGE_CAUTIONS = DOUBTS | {"unmarked": " Cases with no severe mark count as severe."}
_FLAGS = {
    "misfit": "Metric does not fit the kind. ",
    "conflict": "Severe limit differs by type. ",
    "copied": "A copy of an example. ",
    **{name: one.flag for name, one in CAUTIONS.items()},
}


def page(rows: int) -> tuple[Sheet, list[Field]]:
    """The sheet, and the hidden cells that it needs."""

    def of(name: str) -> str:
        return f"INDEX({name},signed_at)"

    def entry(name: str) -> str:
        """Cell by cell, as the row's results read it, so that the two stay together if rows are moved or deleted."""
        cell, text = (f"CHOOSE(signed_at,{','.join(form.format(name, row) for row in range(rows))})" for form in _ENTRY)
        return f'IFERROR(IF({text}="","",{cell}),"")'

    basis = [
        (f"{of('synthetic')}=1", "Basis.PRACTICE"),
        (f"{of('walks')}=1", "Basis.WALKED"),
    ]
    facts: dict[str, Formulas] = {
        **{fact: of(name) for fact, name in PAGE_FIGURES.items()},
        **{fact: f"signed_{fact}_entry" for fact in PAGE_ENTRIES},
        "by_amount": "0",
        "reviewer_miss": "0",
        "ready": f"IF({of('state')}=State.READY,1,0)",
        "reason": "signed_reason",
        "basis": "signed_basis",
        "doubts": "signed_doubts",
        "severe_seen": f'IF({of("walks")}*{of("sample_marked")}>0,{of("sample_severe")},"")',
    }
    picker = Free("page_row", "Row to print", Domain("whole", "0", 1, rows))
    hidden = [_picked("signed_at", "page_row", rows), status_of("signed_reason", "signed_at", rows)]
    hidden += [Working(f"signed_{fact}_entry", formula=entry(name)) for fact, name in PAGE_ENTRIES.items()]
    *doubts, unmarked = [part(f"signed_{name}_line", text, f"signed_{name}") for name, text in PAGE_CAUTIONS.items()]
    hidden += [
        Working("signed_source", formula=first_of(basis, "Basis.COUNTED")),
        *(Working(f"signed_{name}", formula=of(name)) for name in PAGE_CAUTIONS),
        *doubts,
        unmarked,
        Finding("signed_doubts", quoted(doubts), hidden=True),
        Finding("signed_basis", "{signed_source}" + quoted([unmarked]), hidden=True),
    ]
    return sign_off.sheet(sign_off.Facts(**facts), 1, picker), hidden


def walk_sheet(rows: int) -> Sheet:
    def of(name: str) -> str:
        return f"INDEX({name},viewed_row)"

    def candidate(name: str, offset: str = "") -> str:
        return f"INDEX(walk_{name},viewed_row*{SLOTS}-{SLOTS - 1}+@slots{offset})"

    def shown(formula: str) -> str:
        return f'IF(viewed_walks=1,{formula},"")'

    def bound(errors: str) -> str:
        return shown(walk_formulas.bound_at(errors, "@tried_checked", "@tried_chance"))

    is_nearest = f"@slots={of('nearest_slot')}"
    verdicts = ",".join(map(literal, NEAREST_TO_PASSING[:-1]))
    verdict = f"IF(AND({is_nearest},{of('passes')}=1),Say.CHOSEN,CHOOSE({candidate('standing')}+1,{verdicts}))"
    chance = walk.chance_at(of("is_net"), "@shares", f"IF(@slots=0,0,{candidate('handed', '-1')})")
    checked = f"IF({of('is_net')}=1,{of('sample_yeses')},{candidate('said')})"
    tones: dict[str, Tone] = {**common.VERDICT_TONES, Verdict.NO_BETTER_THAN_REVIEW: "bad", Say.CHOSEN: "good"}
    columns = [
        Working("tried_chance", formula=shown(chance)),
        Computed("tried_cut", "Lowest score let in", shown(candidate("cut")), "0.00####"),
        Computed("tried_checked", "Checked", shown(checked), WHOLE),
        Computed("tried_errors", "Errors", shown(candidate("errors")), WHOLE),
        Computed("tried_bound", "Risk bound", bound("@tried_errors"), _BOUND),
        Computed("tried_severe", "Severe errors", shown(candidate("severe")), WHOLE),
        Computed("tried_severe_bound", "Severe bound", bound("@tried_severe"), _BOUND),
        Computed("tried_harm", "Harm", shown(candidate("harm")), AMOUNT),
        Computed("tried_verdict", "Verdict", shown(verdict), TEXT, tones=tones),
        Working("line_harm", formula="IF(viewed_walks=1,@tried_harm,NA())"),
        Working("line_review", formula="IF(viewed_walks=1,viewed_review,NA())"),
        Working("line_choice", formula="IF(@tried_verdict=Say.CHOSEN,@tried_harm,NA())"),
    ]
    sentence = Finding(
        "viewed",
        "{viewed_status}. Leaving everything to people does harm {viewed_review:g}.",
        cases={("viewed_walks", 0): "This row has no walk. It needs its entries, both limits and scored cases."},
    )
    chart = Chart(
        "Harm at each threshold",
        "line",
        "tried_cut",
        "Threshold",
        {"Harm": "line_harm", "Chosen": "line_choice"},
        "Harm",
        WHOLE,
        "The harm at each candidate threshold, with the chosen one marked, against leaving all to people.",
        x_fmt="0.00#",
        level=("People do all", "line_review"),
    )
    step = Step(
        "See how a threshold was found",
        "The sheet tries {slots} thresholds, and picks the least harm among those that pass. "
        "Trying many gives luck many chances, so an action's thresholds share one 5% of doubt.",
        [
            Free("walk_row", "Row of the table", Domain("whole", "0", 1, rows)),
            _picked("viewed_row", "walk_row", rows),
            Working("viewed_walks", formula=of("walks")),
            Working("viewed_review", formula=of("review_harm")),
            status_of("viewed_status", "viewed_row", rows),
            sentence,
            Gallery([chart]),
            Table(columns, SLOTS),
        ],
    )
    return Sheet("Walk", "One row's walk", "", [step], widths=(130, *(110,) * 6, 190), further=True)
