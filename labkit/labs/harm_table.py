"""A thousand decisions: weigh the mistakes, allow for reviewers who miss some, then apply the gates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

import labkit
from labkit import Costs, Counts, Limits, Setting, Verdict
from labkit.labs import common
from labkit.labs.common import FIRST_COLUMN_WIDE, NONE, VERDICT_TONES, beaten_by, cycled, share, winner
from labkit.model.domains import AMOUNT, CASES, COUNT, FINE_PERCENT, NAME, PERCENT, RATE, WEIGHT, WHOLE
from labkit.model.fields import TEXT, Choice, Computed, Explain, Finding, Given, Mistake, Prediction, Task, Working
from labkit.model.lab import Chart, Lab, Lesson, Probe, Rule, Sheet, Step, Table
from labkit.model.values import Answers, as_column
from labkit.numbers.counts import comparable

CHOSEN, RUNNER_UP, OUT = "Chosen", "Passes, but is not the first choice", "Out, whatever its harm"


@dataclass(frozen=True)
class Inputs:
    decisions: int = 1000
    wrong_weight: float = 100
    review_weight: float = 1
    setting: tuple[str, ...] = ("Relaxed", "Strict")
    automated: tuple[int, ...] = (900, 700)
    wrong: tuple[int, ...] = (9, 2)
    model_errors: int = 30
    reviewer_miss: float = 0.2
    error_limit: float = 0.01
    severe_limit: float = 0.005
    extra_setting: tuple[str, ...] = ("Bold",)
    extra_automated: tuple[int, ...] = (850,)
    extra_wrong: tuple[int, ...] = (3,)
    severe: tuple[int, ...] = (5, 0, 2)


def harm_task(name: str, given: Inputs, wrong: str, reviewed: str, weights: tuple[str, str]) -> Task:
    wrong_weight, review_weight = weights
    return Task(
        name, "Harm", f"{wrong_weight}*{wrong}+{review_weight}*{reviewed}", AMOUNT,
        "Weigh the wrong actions, weigh the reviews, and add the two.",
        [
            Mistake(f"{wrong_weight}*{wrong}", "Reviews cost something too."),
            Mistake(f"{wrong_weight}*{wrong}+{reviewed}", "Is each review multiplied by the review weight's cell?"),
            Mistake(f"{given.wrong_weight:.15G}*{wrong}+{review_weight}*{reviewed}",
                    "Is the wrong weight typed in? Point at its cell."),
        ],
    )  # fmt: skip


def part_one(given: Inputs) -> Sheet:
    rows, (first, second, *_) = len(given.setting), given.setting
    harms = [
        Given("setting", "Setting", NAME),
        Given("automated", "Automated", COUNT),
        Given("wrong", "Wrong", COUNT),
        Computed("reviewed", "Reviewed", "decisions-@automated", WHOLE),
        harm_task("harm", given, "@wrong", "@reviewed", ("wrong_weight", "review_weight")),
        Computed("harm_per_decision", "Per decision", "@harm/decisions", "0.00"),
    ]
    rates = [
        Computed("rate_setting", "Setting", "@setting", TEXT),
        Computed("rate_automated", "Automated", "@automated", WHOLE),
        Computed("rate_wrong", "Wrong", "@wrong", WHOLE),
        Task("coverage", "Coverage", "@rate_automated/decisions", PERCENT, "What share of all decisions is automated?",
             [Mistake("@reviewed/decisions", "That is the share that is reviewed."),
              Mistake(f"@rate_automated/{given.decisions}", "Is the number of decisions typed in?")]),
        Task("risk", "Risk", share("@rate_wrong", "@rate_automated"), "0.00%",
             "What share of the automated decisions is wrong?",
             [Mistake("@rate_wrong/decisions", "Risk is per automated decision, not per decision."),
              common.zero_for_undefined("@rate_wrong", "@rate_automated")]),
    ]  # fmt: skip
    chart = Chart(
        "What each setting's harm is made of", "stacked", "setting", "Setting",
        {"Wrong actions": "wrong_part", "Reviews": "review_part"}, "Harm", WHOLE,
        "A bar for each setting's harm, split into wrong actions and reviews.",
    )  # fmt: skip
    steps = [
        Step("Predict", "Pick from the drop-down before you work anything out.", [
            Prediction("prediction", "Will the setting that automates most do the least harm?", ("Yes", "No"),
                       'IF(least_harmful=most_automated,"Yes","No")'),
        ]),
        Step(
            "Weigh the harm",
            "Harm is each wrong action at the wrong weight, plus each review at the review weight. Write it in the "
            "first blue cell and fill down. A $ before the row number keeps a reference still.",
            [
                Given("decisions", "Decisions in all", CASES),
                Given("wrong_weight", "Wrong weight", WEIGHT, note="The harm of one wrong automatic action."),
                Given("review_weight", "Review weight", WEIGHT, note="The effort of one review."),
                Table(harms, rows, fewest_rows=2),
            ],
            chart=chart,
        ),
        Step(
            "Find coverage and risk",
            "Coverage is the share of all decisions that is automated. Risk is the share of the automated ones that is "
            'wrong, and "undefined" if none is automated.',
            [Table(rates, rows)],
        ),
        Step("Choose", "On equal harm, take the setting that automates less.", [
            Choice("least_harmful", "Which setting does the least harm?", ["=setting"], winner("setting", "harm_rank"),
                   "Compare the harm column, not the coverage."),
            Finding("part_one_result", "{least_harmful} does the least harm: {lowest_harm:g}. Judging by automation "
                    "picks {most_automated}, at {automated_harm:g}. Reviewing everything costs {review_all:g}."),
        ]),
        Step(
            "Try other weights",
            f"Set the wrong weight to {given.wrong_weight / 5:g} and watch the order. Then try a review weight of "
            f"{given.review_weight + 1:g}, and then an automated count and a wrong count of 0, to test your formulas. "
            "Put every input back when you are done.",
        ),
        Step(
            "Find the tipping point",
            f"At what wrong weight do {first} and {second} do equal harm? Set the extra reviews of one against the "
            "extra wrong actions of the other.",
            [
                Task("break_even", "Break-even wrong weight",
                     share("review_weight*(reviewed[1]-reviewed[0])", "wrong[0]-wrong[1]"), "0.00",
                     "The cost of the extra reviews, over the wrong actions that they prevent.",
                     [Mistake(share("(reviewed[1]-reviewed[0])", "wrong[0]-wrong[1]"), "The extra reviews have a weight.")]),
                Finding("tipping_point", "Under a wrong weight of {break_even:.2f}, {lighter} wins. Over it, {heavier} does.",
                        cases={("tips", 0): "No positive wrong weight changes the order of these two."}),
            ],
            optional=True,
        ),
    ]  # fmt: skip
    scenario = (
        "A model settles some decisions alone and sends the rest to a person. Each setting splits them differently."
    )
    return Sheet("1 Harm", "Part 1: what do the mistakes cost?", scenario, steps, widths=FIRST_COLUMN_WIDE)


def part_two(given: Inputs) -> Sheet:
    weighed = "miss_wrong_weight*({})+miss_review_weight*@miss_reviewed"
    columns = [
        Computed("miss_setting", "Setting", "@setting", TEXT),
        Computed("miss_wrong", "Wrong", "@wrong", WHOLE),
        Computed("miss_reviewed", "Reviewed", "@reviewed", WHOLE),
        Computed("errors_in_review", "Errors in review", "model_errors-@wrong", WHOLE),
        Task("harm_with_misses", "Harm", weighed.format("@miss_wrong+reviewer_miss*@errors_in_review"), AMOUNT,
             "Add the errors let through to the wrong actions, then weigh as before.",
             [Mistake(weighed.format("@miss_wrong"), "That is part 1's harm. Add what reviewers let through."),
              Mistake(weighed.format("@miss_wrong+reviewer_miss*@miss_reviewed"),
                      "Reviewers can only miss the errors among their cases."),
              Mistake(weighed.format("@miss_wrong+reviewer_miss*model_errors"), "Only the errors in review can be let through.")]),
    ]  # fmt: skip
    chart = Chart(
        "Harm when reviewers miss errors", "stacked", "setting", "Setting",
        {"Wrong actions": "miss_wrong_part", "Reviews": "miss_review_part", "Let through": "let_through_part"},
        "Harm", WHOLE, "A bar for each setting's harm, split into wrong actions, reviews and errors let through.",
    )  # fmt: skip
    step = Step(
        "Charge for what slips through",
        "Reviewers let a share m of the errors in review through, and each costs the wrong weight. Add that to the "
        "harm, then try other values of m.",
        [
            Given("model_errors", "Model errors in all", COUNT, note="Illustrative. The same at every threshold."),
            Given("reviewer_miss", "Share let through, m", RATE, note="Illustrative."),
            Computed("miss_wrong_weight", "Wrong weight, from part 1", "wrong_weight"),
            Computed("miss_review_weight", "Review weight, from part 1", "review_weight"),
            Table(columns, len(given.setting)),
            Finding("part_two_result", "{miss_winner} does the least harm. {setting[0]} minus {setting[1]} is now "
                    "{gap_now:g}: the gap of {gap_before:g} from part 1, less {gap_slope:g} × m."),
        ],
        chart=chart,
    )  # fmt: skip
    scenario = (
        "People who check a machine's answers come to trust them. This is automation bias, and it weakens review."
    )
    return Sheet("2 Reviewers", "Part 2: reviewers miss things", scenario, [step], widths=FIRST_COLUMN_WIDE)


def part_three(given: Inputs) -> Sheet:
    known, extra = range(len(given.setting)), range(len(given.extra_setting))

    def both(column: str) -> list[str]:
        return [*(f"{column}[{row}]" for row in known), *(f"extra_{column}[{row}]" for row in extra)]

    def bound_task(name: str, label: str, errors: str, other: Mistake) -> Task:
        formula, mistakes = common.bound(errors, "@gate_automated"), common.bound_mistakes(errors, "@gate_automated")
        return Task(name, label, formula, FINE_PERCENT, "Here n is the automated decisions.", [*mistakes, other])

    newcomers = [
        Given("extra_setting", "Setting", NAME),
        Given("extra_automated", "Automated", COUNT),
        Given("extra_wrong", "Wrong", COUNT),
        Computed("extra_reviewed", "Reviewed", "decisions-@extra_automated", WHOLE),
        Computed(
            "extra_harm", "Harm", "wrong_weight*@extra_wrong+review_weight*@extra_reviewed", AMOUNT, after=["harm"]
        ),
    ]
    bounds = [
        Computed("gate_setting", "Setting", both("setting"), TEXT),
        Computed("gate_automated", "Automated", both("automated"), WHOLE),
        Computed("gate_wrong", "Wrong", both("wrong"), WHOLE),
        Given("severe", "Of which severe", COUNT),
        bound_task("risk_bound", "Risk bound", "@gate_wrong",
                   Mistake("BETAINV(0.95,@gate_wrong+1,decisions-@gate_wrong)", "Only automated decisions count in n.")),
        bound_task("severe_bound", "Severe bound", "@severe",
                   Mistake("BETAINV(0.95,@severe+1,@gate_automated-@gate_wrong)", "Here k is the severe errors, both times.")),
    ]  # fmt: skip
    verdicts = [
        Computed("verdict_setting", "Setting", "@gate_setting", TEXT, after=["may_ship"]),
        Computed("gate_harm", "Harm", both("harm"), AMOUNT, after=["may_ship"]),
        Computed("error_gate", "Error gate", common.gate("@gate_wrong", "@gate_automated", "@risk_bound", "error_limit"),
                 TEXT, span=2, tones=VERDICT_TONES, after=["may_ship"]),
        Computed("severe_gate", "Severe gate", common.gate("@severe", "@gate_automated", "@severe_bound", "severe_limit"),
                 TEXT, span=2, tones=VERDICT_TONES, after=["may_ship"]),
        Computed("verdict", "Verdict",
                 [f'IF(@qualifies=0,"{OUT}",IF(MATCH(0,ship_rank,0)={row + 1},"{CHOSEN}","{RUNNER_UP}"))' for row in range(len(known) + len(extra))],
                 TEXT, span=4, tones={CHOSEN: "good", OUT: "bad"}, after=["may_ship"]),
    ]  # fmt: skip
    steps = [
        Step("Meet the limits, and a new setting", "The limits, the new setting and the severe counts are illustrative.", [
            Given("error_limit", "Error limit", RATE, note="Wrong actions per automated decision."),
            Given("severe_limit", "Severe limit", RATE, note="Severe errors per automated decision."),
            Table(newcomers, len(extra)),
        ]),
        Step(
            "Bound each rate",
            "A sample can flatter a setting. With k errors in n automated decisions, BETAINV(0.95, k+1, n−k) says how "
            "high the true rate could be, with 95% confidence. Fill both columns.",
            [Table(bounds, len(known) + len(extra))],
        ),
        Step("Choose what may ship", "A gate passes when its bound is within the limit. Take the least harm among the "
             "settings that pass both.", [
            Choice("may_ship", "Which setting may ship?", ["=gate_setting", NONE], winner("gate_setting", "ship_rank"),
                   "Strike out each setting with a bound over its limit. Only then compare harm."),
            Table(verdicts, len(known) + len(extra)),
            Finding("part_three_result", "{may_ship} may ship: it does the least harm among the settings that pass "
                    "both gates.", cases={("may_ship", NONE): "No setting qualifies: each fails a gate, as the table "
                    "shows. That is a normal result, and a person keeps deciding."}),
            Explain("why_gates", "In a sentence: why can low harm not make up for a failed gate?",
                    "Harm averages over many decisions, while the limit is a line that the owner drew beforehand, "
                    "so savings elsewhere do not pay for crossing it."),
        ]),
    ]  # fmt: skip
    scenario = (
        "Before seeing any results, the business owner fixed two limits. No harm figure can buy its way past them."
    )
    return Sheet("3 Gates", "Part 3: the gates", scenario, steps, widths=(120, *(84,) * 9))


def workings(given: Inputs) -> list[Working]:
    rows, candidates = len(given.setting), len(given.setting) + len(given.extra_setting)
    passes = f'"{Verdict.PASSES}"'
    parts = {"wrong_part": "wrong_weight*@wrong", "review_part": "review_weight*@reviewed"}
    missed = {f"miss_{name}": formula for name, formula in parts.items()}
    missed["let_through_part"] = "wrong_weight*reviewer_miss*@errors_in_review"
    columns = {
        "harm_rounded": "ROUND(@harm,9)",
        "harm_rank": beaten_by(("harm_rounded", "<"), ("automated", "<")),
        "automation_rank": beaten_by(("automated", ">")),
        "miss_rounded": "ROUND(@harm_with_misses,9)",
        "miss_rank": beaten_by(("miss_rounded", "<"), ("automated", "<")),
    }
    gated = {
        "qualifies": f"IF(AND(@error_gate={passes},@severe_gate={passes}),1,0)",
        "gate_rounded": "ROUND(@gate_harm,9)",
        "ship_rank": beaten_by(("gate_rounded", "<"), ("gate_automated", "<"), among="qualifies"),
    }
    cells = {
        "lowest_harm": "MIN(harm)",
        "most_automated": winner("setting", "automation_rank"),
        "automated_harm": winner("harm", "automation_rank"),
        "review_all": "review_weight*decisions",
        "tips": "IF(ISNUMBER(break_even),IF(break_even>0,1,0),0)",
        "lighter": "IF(automated[0]>automated[1],setting[0],setting[1])",
        "heavier": "IF(automated[0]>automated[1],setting[1],setting[0])",
        "miss_winner": winner("setting", "miss_rank"),
        "gap_now": "ROUND(harm_with_misses[0]-harm_with_misses[1],6)",
        "gap_before": "ROUND(harm[0]-harm[1],6)",
        "gap_slope": "wrong_weight*(wrong[0]-wrong[1])",
    }
    return [
        *(Working(name, name, formula, rows, after=["harm"]) for name, formula in parts.items()),
        *(Working(name, name, formula, rows, after=["harm_with_misses"]) for name, formula in missed.items()),
        *(Working(name, name, formula, rows) for name, formula in columns.items()),
        *(Working(name, name, formula, candidates) for name, formula in gated.items()),
        *(Working(name, name, formula) for name, formula in cells.items()),
    ]


def rules(given: Inputs) -> list[Rule]:
    rows = len(given.setting)
    return [
        common.at_most("automated", "decisions", "no setting can automate more decisions than there are"),
        common.at_most("wrong", "automated", "wrong actions cannot outnumber automated ones"),
        common.at_most("extra_automated", "decisions", "no setting can automate more decisions than there are"),
        common.at_most("extra_wrong", "extra_automated", "wrong actions cannot outnumber automated ones"),
        Rule(
            "the model's errors must cover each setting's wrong actions, and the rest must fit among its reviews",
            "SUMPRODUCT((model_errors<wrong)+(model_errors-wrong>decisions-automated))=0",
            lambda g: all(
                0 <= g.model_errors - w <= g.decisions - a for a, w in zip(g.automated, g.wrong, strict=True)
            ),
        ),
        Rule(
            "severe errors cannot outnumber wrong actions",
            f"SUMPRODUCT(--(severe[:{rows}]>wrong))+SUMPRODUCT(--(severe[{rows}:]>extra_wrong))=0",
            lambda g: all(severe <= wrong for severe, wrong in zip(g.severe, g.wrong + g.extra_wrong, strict=True)),
        ),
    ]


def lesson(given: Inputs) -> Lesson:
    discussion = [
        ("Who should set the weights and the limits, and when?",
         "The business owner, before seeing results. A limit chosen afterwards is simply the result, renamed."),
        ("Does sending a case to a person make it safe?",
         "Only as far as the person catches errors. The more reviewers let through, the less a stricter setting gains."),
    ]  # fmt: skip
    return Lesson([part_one(given), part_two(given), part_three(given)], workings(given), rules(given), discussion)


def expected(given: Inputs) -> Answers:
    def batch(automated: int, wrong: int, in_review: int = 0) -> Counts:
        return Counts(tp=automated - wrong, fp=wrong, fn=given.decisions - automated - in_review, tn=in_review)

    def least(harms: list[labkit.Harm]) -> str:
        return given.setting[min(range(rows), key=lambda row: (comparable(harms[row].total), given.automated[row]))]

    rows, costs = len(given.setting), Costs.action(wrong_weight=given.wrong_weight, review_weight=given.review_weight)
    names, automated = given.setting + given.extra_setting, given.automated + given.extra_automated
    batches = list(map(batch, automated, given.wrong + given.extra_wrong))
    with_errors = [batch(a, w, given.model_errors - w) for a, w in zip(given.automated, given.wrong, strict=True)]
    harms = [costs.harm(counts) for counts in batches[:rows]]
    missed = [replace(costs, reviewer_miss=given.reviewer_miss).harm(counts) for counts in with_errors]
    all_missed = [replace(costs, reviewer_miss=1).harm(counts).let_through for counts in with_errors]
    limits = Limits(error=given.error_limit, severe=given.severe_limit)
    decision = labkit.choose_setting(list(map(Setting, names, batches, given.severe)), costs, limits)
    seen = [row.exposure for row in decision.rows]
    most = given.automated.index(max(given.automated))
    break_even = labkit.break_even_weight(batches[0], batches[1], kind=costs.kind, effort_weight=given.review_weight)
    lighter = 0 if given.automated[0] > given.automated[1] else 1
    return {
        **dict.fromkeys(("rate_setting", "miss_setting"), given.setting),
        **dict.fromkeys(("rate_wrong", "miss_wrong"), given.wrong),
        **dict.fromkeys(("reviewed", "miss_reviewed"), tuple(one.workload for one in seen[:rows])),
        **dict.fromkeys(("wrong_part", "miss_wrong_part"), tuple(harm.unseen for harm in harms)),
        **dict.fromkeys(("review_part", "miss_review_part"), tuple(harm.effort for harm in harms)),
        **dict.fromkeys(("gate_setting", "verdict_setting"), names),
        "prediction": "Yes" if least(harms) == given.setting[most] else "No",
        "harm": [harm.total for harm in harms],
        "harm_per_decision": [harm.total / given.decisions for harm in harms],
        "rate_automated": given.automated,
        "coverage": [one.coverage for one in seen[:rows]],
        "risk": [one.risk for one in seen[:rows]],
        "least_harmful": least(harms),
        "lowest_harm": min(harm.total for harm in harms),
        "most_automated": given.setting[most],
        "automated_harm": harms[most].total,
        "review_all": costs.harm(batch(0, 0)).total,
        "break_even": break_even,
        "tips": int((break_even or 0) > 0),
        "lighter": given.setting[lighter],
        "heavier": given.setting[1 - lighter],
        "miss_wrong_weight": given.wrong_weight,
        "miss_review_weight": given.review_weight,
        "errors_in_review": [counts.tn for counts in with_errors],
        "harm_with_misses": [harm.total for harm in missed],
        "let_through_part": [harm.let_through for harm in missed],
        "miss_winner": least(missed),
        "gap_now": round(missed[0].total - missed[1].total, 6),
        "gap_before": round(harms[0].total - harms[1].total, 6),
        "gap_slope": all_missed[1] - all_missed[0],
        "extra_reviewed": [one.workload for one in seen[rows:]],
        "extra_harm": [row.harm for row in decision.rows[rows:]],
        "gate_automated": automated,
        "gate_wrong": [one.errors for one in seen],
        "gate_harm": [row.harm for row in decision.rows],
        "risk_bound": [row.error_gate.bound for row in decision.rows],
        "severe_bound": [row.severe_gate.bound for row in decision.rows],
        "error_gate": [row.error_gate.verdict for row in decision.rows],
        "severe_gate": [row.severe_gate.verdict for row in decision.rows],
        "verdict": [
            CHOSEN if row is decision.chosen else RUNNER_UP if row.verdict is Verdict.PASSES else OUT
            for row in decision.rows
        ],
        "may_ship": decision.chosen.setting.name if decision.chosen else NONE,
    }


def probes(given: Inputs) -> Iterator[Probe[Inputs]]:
    rows, total = len(given.setting), len(given.severe)

    def counted(automated: list[int], wrong: list[int], severe: list[int], **others: float) -> Inputs:
        automations, wrongs = cycled(automated, total), cycled(wrong, total)
        return replace(
            given, automated=automations[:rows], wrong=wrongs[:rows], extra_automated=automations[rows:],
            extra_wrong=wrongs[rows:], severe=cycled(severe, total), **{"decisions": 2300, "model_errors": 61, **others},  # type: ignore[arg-type]
        )  # fmt: skip

    yield Probe("another review weight", replace(given, review_weight=given.review_weight + 1))
    yield Probe("another wrong weight", replace(given, wrong_weight=given.wrong_weight / 5 + 0.25, reviewer_miss=0.35))
    yield Probe(
        "other counts and weights",
        counted([1310, 2170, 1755], [7, 41, 13], [1, 11, 6], wrong_weight=37, review_weight=0.75, error_limit=0.015),
    )
    yield Probe("nothing automated", counted([0], [0], [0], review_weight=3, reviewer_miss=0.5))
    yield Probe(
        "equal harm",
        counted([2000, 1900, 1800], [3, 2, 1], [0], wrong_weight=100, review_weight=1, reviewer_miss=0),
        marks=False,
    )
    yield Probe("every automated decision wrong", counted([4], [4], [4], error_limit=1, severe_limit=1), marks=False)
    yield Probe(
        "rates exactly at the limits", counted([200], [4], [2], error_limit=0.02, severe_limit=0.01), marks=False
    )


def vary(given: Inputs, random: Random) -> Inputs:
    rows, extra = len(given.setting), len(given.extra_setting)
    decisions = max(1000, common.tidy_near(given.decisions, random))
    loosest, strictest = random.randrange(86, 96), random.randrange(60, 76)
    percents = [loosest, *sorted(random.choices(range(strictest + 1, loosest), k=rows - 2), reverse=True), strictest]
    percents += random.choices(range(strictest + 5, loosest), k=extra)
    automated = tuple(decisions * percent // 100 for percent in percents)
    fewest, most = random.randint(0, 3) * decisions // 1000, random.randint(7, 20) * decisions // 1000
    wrong = (most, *sorted(random.choices(range(fewest + 2, most), k=rows - 2), reverse=True), fewest)
    wrong += tuple(max(2, fewest + random.randint(0, 2)) for _ in range(extra))
    severe = tuple(0 if row == rows - 1 else random.randint((count + 1) // 2, count) for row, count in enumerate(wrong))
    return replace(
        given, decisions=decisions, wrong_weight=random.choice((60, 80, 100, 120, 150)),
        automated=automated[:rows], wrong=wrong[:rows], extra_automated=automated[rows:], extra_wrong=wrong[rows:],
        severe=severe, model_errors=most + random.randrange(10, 40), reviewer_miss=random.choice((0.1, 0.15, 0.2, 0.25)),
        error_limit=random.choice((0.01, 0.012, 0.015)), severe_limit=random.choice((0.003, 0.004, 0.005)),
    )  # fmt: skip


def teaches(given: Inputs) -> bool:
    """More automation does more harm, with or without reviewers' misses, and the least harmful row fails a gate."""
    answers = {name: as_column(value) for name, value in expected(given).items()}
    least = min(zip(answers["gate_harm"], answers["verdict"], strict=True))
    return (
        answers["automated_harm"][0] == max(answers["harm"]) != answers["lowest_harm"][0]  # type: ignore[type-var]
        and answers["miss_winner"] == answers["least_harmful"]
        and least[1] == OUT
        and answers["may_ship"] != (NONE,)
    )


LAB = Lab(
    "harm-table", "The harm table", "Choose a setting by what its mistakes cost, within limits.", 10,
    Inputs(), lesson, expected, probes, vary=vary, teaches=teaches, core=True,
)  # fmt: skip
