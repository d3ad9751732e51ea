"""What the learner sees and does, sheet by sheet."""

from dataclasses import replace
from functools import cache

from labkit import Verdict
from labkit.labs import common
from labkit.labs.action_table import cases_sheets, cautions, copies, pasted, results, walk
from labkit.labs.action_table.answers import example_state
from labkit.labs.action_table.entries import BANDS, ENTRIES, WIDTHS
from labkit.labs.action_table.inputs import Inputs, Row, examples_of
from labkit.labs.action_table.phrases import Basis, Column, Say, State
from labkit.labs.action_table.status import ROW_WORKINGS
from labkit.labs.common import Metric
from labkit.model.domains import Domain
from labkit.model.fields import TEXT, Choice, Computed, Explain, Field, Finding, Goal, Prediction, Working
from labkit.model.formula import literal
from labkit.model.lab import Criterion, Lesson, Sheet, Step, Table
from labkit.model.phrases import Word
from labkit.model.sheet_kinds import EntrySheet
from labkit.model.values import Value, show
from labkit.numbers.readiness import Fault, Missing
from labkit.numbers.require import is_number
from labkit.numbers.short_walk import SLOTS

_EXAMPLES_ACROSS = 3
GOALS = [
    Goal(
        "rows_complete",
        "You have a row of your own, and each one is complete and valid.",
        "IF(AND(SUM(own)>0,SUMPRODUCT(own,sound)=SUM(own)),1,0)",
        "See the Result sheet: a row is incomplete or invalid. A copy of an example does not count.",
        begun="rows_started>0",
    ),
    Goal(
        "metrics_fit",
        "Each metric fits its row's kind.",
        "IF(AND(SUMPRODUCT(own,names_metric)>0,SUMPRODUCT(own,misfit)=0),1,0)",
        "See the flags on the Result sheet. Which mistake does nobody see?",
        begun="SUMPRODUCT(own,names_metric)>0",
    ),
    Goal(
        "limits_agree",
        "Each action has one severe limit, whatever the record type.",
        "IF(AND(SUMPRODUCT(own,has_limit)>0,SUMPRODUCT(own,conflict)=0),1,0)",
        "See the flags on the Result sheet. Thresholds vary by type; the severe limit does not.",
        begun="SUMPRODUCT(own,has_limit)>0",
    ),
]
RUBRIC = [
    Criterion(
        "judge_consequences",
        "Consequences",
        "Names who is hurt by a wrong yes and a wrong no, and how.",
        'Restates "false positive".',
        ("action", "kind", "wrong_yes", "wrong_no"),
    ),
    Criterion(
        "judge_weights",
        "Weights",
        "Their ratio follows from those consequences.",
        "Equal, or copied from the example.",
        ("wrong_yes", "wrong_no", "yes_weight", "no_weight"),
    ),
    Criterion(
        "judge_severe",
        "Severe",
        "Two checkers would sort the same errors as severe.",
        '"A big mistake."',
        ("action", "severe_means", "severe_limit", "error_limit"),
    ),
    Criterion(
        "judge_owner", "Owner", "A role that answers for the outcome.", "Whoever built the model.", ("action", "owner")
    ),
    Criterion(
        "judge_next_step",
        "Next step",
        "Follows from the status, and keeps a person on the action meanwhile.",
        "Moves the limit to fit the results.",
        ("action", "record_type", "status", "next_step"),
    ),
]


@cache
def _row_workings(rows: int) -> list[Working]:
    statuses = (Working(name, formula=formula) for name, formula in ROW_WORKINGS.items())
    return [*statuses, *walk.row_workings(rows), *cautions.row_workings()]


def decide(rows: int, hidden: list[Field]) -> Sheet:
    unfinished = "IFERROR(MATCH(1,unfinished,0),IFERROR(MATCH(1,started,0),0))"
    describe = Step(
        "Describe one action",
        'Fill in one blue row; select a cell for help. With no data, type "{practice}" under Sample. '
        "Each action and record type gets its own row.",
        [
            Working("focus_row", formula=unfinished),
            results.status_of("focus_status", "focus_row", rows),
            Finding("focus", "Row {focus_row}: {focus_status}.", cases={("focus_row", 0): ""}),
            Table(ENTRIES, rows, fewest_rows=2),
        ],
        name="describe",
    )
    check = Step("Check your table", "These are marked. Being ready is not.", [*GOALS, *hidden])
    scenario = 'Pick a decision that a score makes in your own work. An honest "not ready" is a full answer.'
    return EntrySheet("Decide", "The action table", scenario, [describe, check], widths=WIDTHS, bands=BANDS)


def quiz() -> Sheet:
    steps = [
        Step(
            "Predict",
            "Two worked examples stand on the next sheet. Answer before you look at them.",
            [
                Prediction(
                    "prediction",
                    "The second made {errors} errors in {checked} checks. Will it be ready for sign-off?",
                    (Word.YES, Word.NO),
                    "IF(example_2[-1]=State.READY,Word.YES,Word.NO)",
                    after=["rows_complete"],
                ),
            ],
        ),
        Step(
            "Test yourself",
            "",
            [
                Choice(
                    "refund_metric",
                    "A yes pays a refund with nobody looking. Which metric leads?",
                    (Metric.PRECISION, Metric.RECALL, Metric.ACCURACY),
                    "Metric.PRECISION",
                    "Does the yes change something, or alert someone?",
                ),
                Choice(
                    "small_sample",
                    "Twenty checks find no error, against a limit of 1%. What does the gate say?",
                    (Verdict.PASSES, Verdict.OVER_LIMIT, Verdict.NOT_ENOUGH_EVIDENCE),
                    common.gate("0", "20", "BETAINV(0.95,1,20)", "0.01"),
                    "How often would a system that errs 5% of the time get twenty right?",
                ),
                Choice(
                    "when_unproven",
                    "A row has too little evidence. What happens to the action for now?",
                    (Say.AUTOMATE, Say.RAISE_THE_LIMIT, Say.KEEP_A_PERSON),
                    "Say.KEEP_A_PERSON",
                    "Not yet shown to be safe is not the same as safe.",
                ),
            ],
        ),
        Step(
            "Plan",
            "",
            [
                Explain(
                    "next_step",
                    "In a sentence: what must happen next for your least ready row?",
                    "Credit notes stay with a clerk until a fresh sample, large enough to show the limit that the "
                    "controller has already agreed, comes back clean.",
                )
            ],
        ),
    ]
    return Sheet("Quiz", "Reading a status", "", steps, further=True)


def examples_sheet(examples: list[Row]) -> Sheet:
    def shown(value: Value, domain: Domain) -> Value:
        term = next((option for option in domain.options if option == value), None)
        return term or (domain.show(value) if is_number(value) else value)

    def cells(example: Row) -> list[str]:
        return [*(literal(shown(example[one.name], one.domain)) for one in ENTRIES), literal(example_state(example))]

    headings = [literal(label) for label in (*Column, Say.STATUS)]
    columns = [
        Computed(f"example_{number}", "Example", cells(one), TEXT, span=3) for number, one in enumerate(examples, 1)
    ]
    tables = [
        Table(
            [Computed(f"example_entries_{at}", "Entry", headings, TEXT, span=2), *columns[at : at + _EXAMPLES_ACROSS]],
            len(headings),
        )
        for at in range(0, len(columns), _EXAMPLES_ACROSS)
    ]
    step = Step(
        "Compare with the examples",
        "One score may drive two actions, each with its own metric and threshold. These are illustrative, and a copy "
        "earns no marks.",
        tables,
        name="examples",
    )
    return Sheet("Examples", "Worked examples", "", [step], widths=(100,) * 11, further=True)


def lesson(given: Inputs) -> Lesson:
    rows, examples = given.rows, examples_of(given)
    page, for_page = results.page(rows)
    unfinished = Working("unfinished", formula="@started*(1-@sound)")
    hidden = [*_row_workings(rows), *copies.row_workings(examples), unfinished]
    return Lesson(
        [
            decide(rows, for_page),
            cases_sheets.cases(),
            results.result(rows),
            page,
            results.walk_sheet(rows),
            quiz(),
            examples_sheet(examples),
            cases_sheets.practice(),
        ],
        [
            *(replace(working, rows=rows) for working in hidden),
            *walk.workings(rows),
            *pasted.tallies(rows),
            Working("rows_started", formula="SUM(started)"),
            Working("rows_ready", formula="SUMPRODUCT(--(state=State.READY))-SUM(in_doubt)"),
        ],
        facts={
            "errors": show(examples[1]["errors"]),
            "checked": show(examples[1]["checked"]),
            "most_cases": f"{pasted.MOST_CASES:,}",
            "slots": SLOTS,
            "practice": Say.PRACTICE,
        },
        terms=[State, Say, Basis, Column, Metric, Missing, Fault],
        rubric=RUBRIC,
        discussion=[
            (
                "A row made no errors and is still not ready. Is that fair?",
                "Yes. A handful of clean checks is what a poor system would often show too. The status gives the size "
                "of a fresh sample that could tell them apart.",
            ),
            (
                "Why a fresh sample, and not more checks until it passes?",
                "Stopping at the first pass gives luck many chances. Fix the size first, then look once.",
            ),
        ],
    )
