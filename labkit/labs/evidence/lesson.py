"""What the learner sees and does, sheet by sheet."""

from labkit import Verdict
from labkit.labs import common
from labkit.labs.common import NONE, VERDICT_TONES, beaten_by, bound_task, predict, winner
from labkit.labs.evidence.answers import Inputs
from labkit.model.domains import CASES, COUNT, FINE_PERCENT, NAME, PERCENT, RATE, WHOLE, Domain
from labkit.model.fields import TEXT, Choice, Computed, Explain, Finding, Given, Mistake, Task, Working
from labkit.model.lab import Chart, Lesson, Sheet, Step, Table

VERDICTS = (Verdict.PASSES, Verdict.OVER_LIMIT, Verdict.NOT_ENOUGH_EVIDENCE)
# Inside these ranges the estimate in `checks_needed` is within one check of the exact answer.
LIMIT = Domain("number", RATE.fmt, 0.0001, 0.2)
FEW_ERRORS = Domain("whole", WHOLE, 0, 20)


def no_errors(given: Inputs) -> Sheet:
    columns = [
        Given("clean_checks", "Checks, n", CASES),
        Task("shortcut", "3 ÷ n", "3/@clean_checks", PERCENT, "Three, over this row's checks."),
        Task(
            "clean_bound",
            "Exact bound",
            "BETAINV(0.95,1,@clean_checks)",
            FINE_PERCENT,
            "With no errors, k is 0.",
            [
                Mistake("BETAINV(0.975,1,@clean_checks)", "The bound is one-sided: use 0.95."),
                Mistake("3/@clean_checks", "That is the shortcut again."),
            ],
        ),
    ]
    chart = Chart(
        "How high the rate could be",
        "bars",
        "clean_checks",
        "Checks with no errors",
        {"3 ÷ n": "shortcut", "Exact bound": "clean_bound"},
        "Error rate",
        PERCENT,
        "Bars of the shortcut and the exact bound for each number of checks.",
        x_fmt=WHOLE,
        level=("Limit", "limit_line"),
    )
    trial = [
        Given("trial_errors", "Errors, k", FEW_ERRORS),
        bound_task(
            "trial_bound",
            "Bound",
            "@trial_errors",
            "trial_checks",
            Mistake("3/trial_checks", "The shortcut holds only when there are no errors."),
        ),
        Computed(
            "checks_needed", "Checks needed", "@estimate-1+@short_before+@short_at", WHOLE, after=["clean_needed"]
        ),
    ]
    last_errors = f"trial_errors[{len(given.trial_errors) - 1}]"
    steps = [
        predict(
            f"{given.clean_checks[0]:,} checks find no error. Does that show that the rate is "
            f"within {RATE.show(given.limit)}?",
            "clean_bound[0]<=limit",
        ),
        Step(
            "Bound a clean sample",
            "With k errors in n checks, BETAINV(0.95, k+1, n−k) says how high the true rate "
            "could be, with 95% confidence. When k is 0, a shortcut comes close. Fill both columns.",
            [Table(columns, len(given.clean_checks))],
            chart=chart,
        ),
        Step(
            "Size a sample",
            "A clean sample shows a limit once (1 − limit) to the power n is 0.05 or less. Solve for n "
            "with LN, and round up to a whole check. Then bound a sample that has errors in it. A gate passes when "
            "the bound is within the limit. If not, it is over the limit when the observed rate k ÷ n is too, and "
            "otherwise there is not enough evidence.",
            [
                Given("limit", "Limit", LIMIT),
                Task(
                    "clean_needed",
                    "Checks needed with no errors",
                    "ROUNDUP(LN(0.05)/LN(1-limit),0)",
                    WHOLE,
                    "Divide LN(0.05) by LN(1 − limit).",
                    [
                        Mistake("ROUNDDOWN(LN(0.05)/LN(1-limit),0)", "One check short. Always round up."),
                        Mistake("LN(0.05)/LN(1-limit)", "Checks come whole. Round up."),
                        Mistake("ROUNDUP(3/limit,0)", "That is the shortcut. Find the exact number."),
                    ],
                ),
                Given("trial_checks", "Checks made, n", CASES),
                Table(trial, len(given.trial_errors)),
                Choice(
                    "trial_verdict",
                    "What does the gate say of the last row?",
                    VERDICTS,
                    common.gate(last_errors, "trial_checks", f"trial_bound[{len(given.trial_errors) - 1}]", "limit"),
                    "A bound within the limit passes. If it is not, look at the observed rate.",
                ),
            ],
        ),
    ]
    return Sheet("Samples", "Evidence: how many checks?", "Finding no errors does not mean that there are none.", steps)


def by_type(given: Inputs) -> Sheet:
    columns = [
        Given("record_type", "Record type", NAME),
        Given("type_checks", "Checks", CASES),
        Given("type_errors", "Errors", COUNT),
        bound_task("type_bound", "Bound", "@type_errors", "@type_checks"),
        Computed(
            "type_verdict",
            "Gate",
            common.gate("@type_errors", "@type_checks", "@type_bound", "limit"),
            TEXT,
            span=2,
            tones=VERDICT_TONES,
            after=["held_back"],
        ),
    ]
    pooled = (
        "Pooled, {pooled_errors:n} errors in {pooled_checks:n} bound the rate at {pooled_bound:.3%}: {pooled_verdict}. "
    )
    steps = [
        Step(
            "Bound each type, then all together",
            "The counts are illustrative.",
            [
                Computed("type_limit", "Limit, from the first sheet", "limit", RATE.fmt),
                Table(columns, len(given.record_type), fewest_rows=2),
                Computed("pooled_checks", "Checks in all", "SUM(type_checks)", WHOLE),
                Computed("pooled_errors", "Errors in all", "SUM(type_errors)", WHOLE),
                bound_task(
                    "pooled_bound",
                    "Bound for all types pooled",
                    "pooled_errors",
                    "pooled_checks",
                    Mistake("SUM(type_bound)/COUNT(type_bound)", "Bounds do not average. Pool the counts."),
                ),
            ],
        ),
        Step(
            "Choose",
            "",
            [
                Choice(
                    "held_back",
                    "Which type fails the gate by most, and must stay with a person?",
                    ["=record_type", NONE],
                    winner("record_type", "worst_rank"),
                    "Set each type's own bound against the limit.",
                ),
                Finding(
                    "type_result",
                    pooled + "Alone, {held_back} could be as high as {worst_bound:.1%}.",
                    cases={("held_back", NONE): pooled + "Every type passes alone."},
                ),
                Explain(
                    "why_by_type",
                    "In a sentence: why report each record type apart?",
                    "A large, easy type dominates the pooled rate, so a small type can be far over the limit unseen.",
                ),
            ],
        ),
    ]
    scenario = "One action runs on several kinds of record, and the report gives one error rate for them all."
    return Sheet("Types", "Evidence: one rate hides another", scenario, steps, widths=common.FIRST_COLUMN_WIDE)


def workings(given: Inputs) -> list[Working]:
    trials, types = len(given.trial_errors), len(given.record_type)
    # LN(1 - bound) × (n - k/2) hardly changes with n, so one bound gives the n for another. Exact tests settle it.
    scale = "(10000-@trial_errors/2)*LN(1-BETAINV(0.95,@trial_errors+1,10000-@trial_errors))"
    short = "IF(BETAINV(0.95,@trial_errors+1,{}-@trial_errors)>limit,1,0)"
    return [
        Working("limit_line", "Limit", "limit", len(given.clean_checks)),
        Working("estimate", "Estimate", f"ROUNDUP(@trial_errors/2+{scale}/LN(1-limit),0)", trials),
        Working("short_before", "One fewer is too few", short.format("@estimate-1"), trials),
        Working("short_at", "The estimate is too few", short.format("@estimate"), trials),
        Working("type_fails", "Fails", "IF(@type_bound>limit,1,0)", types),
        Working("worst_rank", "Worse types", beaten_by(("type_bound", ">"), among="type_fails"), types),
        Working("worst_bound", "Highest bound", "MAX(type_bound)"),
        Working(
            "pooled_verdict", "Pooled gate", common.gate("pooled_errors", "pooled_checks", "pooled_bound", "limit")
        ),
    ]


def lesson(given: Inputs) -> Lesson:
    return Lesson(
        [no_errors(given), by_type(given)],
        workings(given),
        [
            common.at_most("trial_errors", "trial_checks", "errors cannot outnumber checks"),
            common.at_most("type_errors", "type_checks", "errors cannot outnumber checks"),
        ],
        [
            (
                'What do you do differently after "over the limit" and after "not enough evidence"?',
                "Over the limit calls for a better model or a stricter threshold. Not enough evidence calls for a "
                "larger, fresh sample. In both cases a person keeps deciding meanwhile.",
            )
        ],
    )
