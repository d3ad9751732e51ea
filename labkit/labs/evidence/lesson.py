"""What the learner sees and does, sheet by sheet."""

from labkit import Verdict
from labkit.labs.common import (
    FIRST_COLUMN_WIDE,
    VERDICT_TONES,
    Shared,
    at_most,
    beaten_by,
    bound_task,
    gate,
    predict,
    tied,
    winner,
)
from labkit.labs.evidence.answers import Inputs
from labkit.model.domains import CASES, COUNT, FINE_PERCENT, NAME, PERCENT, RATE, WHOLE, Domain
from labkit.model.fields import TEXT, Choice, Computed, Explain, Finding, Given, Mistake, Task, Working
from labkit.model.lab import Chart, Lesson, Sheet, Step, Table
from labkit.model.phrases import Word

# Inside these ranges the estimate behind `checks_needed` is within one check of the exact answer.
LIMIT = Domain("number", RATE.fmt, 0.0001, 0.2)
FEW_ERRORS = Domain("whole", WHOLE, 0, 20)


def bound_a_clean_sample(given: Inputs) -> Step:
    return Step(
        "Bound a clean sample",
        name="clean_checks",
        text="A bound says how high the true error rate could be, with 95% confidence. These samples have no errors. "
        'Under "Shortcut", divide 3 by the checks. Under "Exact bound", use '
        "BETAINV(0.95, errors + 1, checks − errors).",
        blocks=[
            Given("limit", "Limit", LIMIT, note="The highest error rate that the owner accepts."),
            Table(
                [
                    Given("clean_checks", "Checks, n", CASES),
                    Task(
                        "shortcut",
                        label="Shortcut",
                        formula="3/@clean_checks",
                        fmt=PERCENT,
                        hint="Divide 3 by this row's checks.",
                        example="A number and a cell can mix: =12/H2 shares 12 cakes among the guests in H2.",
                        answers_for=lambda g: [checks >= 3 for checks in g.clean_checks],
                    ),
                    Task(
                        "clean_bound",
                        label="Exact bound",
                        formula="BETAINV(0.95,1,@clean_checks)",
                        fmt=FINE_PERCENT,
                        hint="Use BETAINV, with 0 for the errors.",
                        example=Shared.BOUND_EXAMPLE,
                        mistakes=[
                            Mistake("BETAINV(0.975,1,@clean_checks)", Shared.TWO_SIDED),
                            Mistake("3/@clean_checks", "That is the shortcut again."),
                        ],
                    ),
                    Working("limit_line", formula="limit"),
                ],
                len(given.clean_checks),
            ),
        ],
        chart=Chart(
            title="How high the rate could be",
            kind="bars",
            x="clean_checks",
            x_title="Checks with no errors",
            series={"Shortcut": "shortcut", "Exact bound": "clean_bound"},
            y_title="Error rate",
            fmt="0.00%",
            alt="Bars of the shortcut and the exact bound for each number of checks.",
            x_fmt=WHOLE,
            level=("Limit", "limit_line"),
        ),
    )


SIZE_A_SAMPLE = Step(
    "Size a clean sample",
    name="clean_needed",
    text="How many checks with no error bring the bound down to the limit? Divide LN(0.05) by LN(1 − limit), and "
    "round up to a whole check. LN is a function, as SUM is, and 0.05 is the 5% of doubt that remains.",
    blocks=[
        Computed("size_limit", "Limit", "limit", RATE.fmt),
        Task(
            "clean_needed",
            label="Checks needed with no errors",
            formula="ROUNDUP(LN(0.05)/LN(1-size_limit),0)",
            fmt=WHOLE,
            hint="Divide LN(0.05) by LN(1 − limit), inside ROUNDUP.",
            example="=ROUNDUP(LN(2)/LN(1+H2),0) is the whole years that savings take to double, at the rate in H2.",
            mistakes=[
                Mistake("ROUNDDOWN(LN(0.05)/LN(1-size_limit),0)", "One check short. Always round up."),
                Mistake("LN(0.05)/LN(1-size_limit)", "Checks come whole. Round up."),
                Mistake("ROUNDUP(3/size_limit,0)", "That is the shortcut. Find the exact number."),
            ],
        ),
    ],
)


def bound_with_errors(given: Inputs) -> Step:
    # LN(1 - bound) × (n - k/2) hardly changes with n, so one bound gives the n for another. Exact tests settle it.
    scale = "(10000-@trial_errors/2)*LN(1-BETAINV(0.95,@trial_errors+1,10000-@trial_errors))"
    too_few = "IF(BETAINV(0.95,@trial_errors+1,{}-@trial_errors)>limit,1,0)"
    return Step(
        "Bound a sample with errors",
        name="trial_checks",
        text="With errors the shortcut fails, so use BETAINV(0.95, errors + 1, checks − errors). A sample passes if "
        "its bound is within the limit. It is over the limit if even errors ÷ checks is too high. Between the two, "
        "there is not enough evidence.",
        blocks=[
            Computed("trial_limit", "Limit", "limit", RATE.fmt),
            Given("trial_checks", "Checks made, n", CASES),
            Table(
                [
                    Given("trial_errors", "Errors, k", FEW_ERRORS),
                    bound_task(
                        "trial_bound",
                        "Bound",
                        "@trial_errors",
                        "trial_checks",
                        Mistake("3/trial_checks", "The shortcut holds only when there are no errors."),
                        answers_for=lambda g: [errors < g.trial_checks for errors in g.trial_errors],
                    ),
                    Working("estimate", formula=f"ROUNDUP(@trial_errors/2+{scale}/LN(1-limit),0)"),
                    Working("short_before", formula=too_few.format("@estimate-1")),
                    Working("short_at", formula=too_few.format("@estimate")),
                    Computed(
                        "checks_needed",
                        label="Checks needed to pass",
                        formula="@estimate-1+@short_before+@short_at",
                        fmt=WHOLE,
                        after=["clean_needed"],
                    ),
                ],
                len(given.trial_errors),
            ),
            Choice(
                "trial_verdict",
                label="What is the verdict on the last row?",
                options=(Verdict.PASSES, Verdict.OVER_LIMIT, Verdict.NOT_ENOUGH_EVIDENCE),
                formula=gate("trial_errors[-1]", "trial_checks", "trial_bound[-1]", "limit"),
                hint="A bound within the limit passes. If it is not within it, divide the errors by the checks.",
            ),
        ],
    )


def bound_each_type(given: Inputs) -> Step:
    rows = len(given.record_type)
    return Step(
        "Bound each type, then all together",
        text="Use BETAINV(0.95, errors + 1, checks − errors) on each type, and then on the totals. The counts are "
        "illustrative.",
        blocks=[
            Computed("type_limit", "Limit, from the first sheet", "limit", RATE.fmt),
            Table(
                [
                    Given("record_type", "Record type", NAME),
                    Given("type_checks", "Checks, n", CASES),
                    Given("type_errors", "Errors, k", COUNT),
                    bound_task(
                        "type_bound",
                        "Bound",
                        "@type_errors",
                        "@type_checks",
                        answers_for=lambda g: [k < n for k, n in zip(g.type_errors, g.type_checks, strict=True)],
                    ),
                    Computed(
                        "type_verdict",
                        label="Verdict",
                        formula=gate("@type_errors", "@type_checks", "@type_bound", "limit"),
                        fmt=TEXT,
                        span=2,
                        tones=VERDICT_TONES,
                        after=["held_back"],
                    ),
                    Working("type_fails", formula="IF(@type_bound>limit,1,0)"),
                    Working("worst_rank", formula=beaten_by(("type_bound", ">"), among="type_fails")),
                    tied("worst_types", "record_type", "worst_rank", rows),
                ],
                rows,
                fewest_rows=2,
            ),
            Computed("pooled_checks", "Checks in all", "SUM(type_checks)", WHOLE),
            Computed("pooled_errors", "Errors in all", "SUM(type_errors)", WHOLE),
            bound_task(
                "pooled_bound",
                "Bound for all types together",
                "pooled_errors",
                "pooled_checks",
                Mistake("SUM(type_bound)/COUNT(type_bound)", "Bounds do not average. Use the total counts."),
                answers_for=lambda g: sum(g.type_errors) < sum(g.type_checks),
            ),
            Choice(
                "held_back",
                label="Which type's bound is furthest over the limit, so that a person must keep it?",
                options=["=record_type", Word.NONE],
                formula=winner("record_type", "worst_rank"),
                ties="worst_types",
                hint="Set each type's own bound against the limit.",
            ),
        ],
    )


EXPLAIN_IT = Step(
    "Say what the total hides",
    name="why_by_type",
    text="",
    blocks=[
        Working("worst_bound", formula="MAX(type_bound)"),
        Working("pooled_verdict", formula=gate("pooled_errors", "pooled_checks", "pooled_bound", "limit")),
        Finding(
            "type_result",
            label="With 95% confidence, the overall rate is no higher than about {pooled_bound:.3%} (verdict: "
            "{pooled_verdict}). For {held_back} alone, it could be as high as {worst_bound:.1%}.",
            cases={
                ("held_back", Word.NONE): "With 95% confidence, the overall rate is no higher than about "
                "{pooled_bound:.3%} (verdict: {pooled_verdict}). Every type passes alone."
            },
        ),
        Explain(
            "why_by_type",
            label="In a sentence: why report each record type apart?",
            model="A large, easy type dominates the pooled rate, so a small type can be far over the limit unseen.",
        ),
    ],
)


def lesson(given: Inputs) -> Lesson:
    guess = predict(
        "{few_checks} checks find no error. Does that show that the rate is within {wanted_rate}?",
        "clean_bound[0]<=limit",
    )
    return Lesson(
        [
            Sheet(
                "Samples",
                title="Evidence: how many checks?",
                scenario="People check a sample of a model's actions. Finding no errors does not mean that there are "
                "none.",
                steps=[guess, bound_a_clean_sample(given), SIZE_A_SAMPLE, bound_with_errors(given)],
            ),
            Sheet(
                "Types",
                title="Evidence: one rate hides another",
                scenario="One action runs on several kinds of record, and the report gives one error rate for all.",
                steps=[bound_each_type(given), EXPLAIN_IT],
                widths=FIRST_COLUMN_WIDE,
            ),
        ],
        rules=[
            at_most("trial_errors", "trial_checks", "errors cannot outnumber checks"),
            at_most("type_errors", "type_checks", "errors cannot outnumber checks"),
        ],
        discussion=[
            (
                'What do you do differently after "over the limit" and after "not enough evidence"?',
                "Over the limit calls for a better model or a stricter threshold. Not enough evidence calls for a "
                "larger, fresh sample. In both cases a person keeps deciding meanwhile.",
            )
        ],
        facts={"few_checks": CASES.show(given.clean_checks[0]), "wanted_rate": RATE.show(given.limit)},
    )
