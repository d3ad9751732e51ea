"""What the learner sees and does, sheet by sheet."""

from labkit.labs.common import FIRST_COLUMN_WIDE, NONE, beaten_by, predict, share, winner, zero_for_undefined
from labkit.labs.scorecard.answers import Inputs
from labkit.model.domains import AMOUNT, COUNT, NAME, PERCENT, WEIGHT, WHOLE
from labkit.model.fields import TEXT, Choice, Computed, Explain, Finding, Given, Mistake, Task, Working
from labkit.model.lab import Chart, Lesson, Rule, Sheet, Step, Table

CANDIDATES = ("=detector", NONE)
CASES = "@true_pos+@false_pos+@false_neg+@true_neg"


def penalty_task(name: str, label: str, costs: tuple[str, str], misses: str, false_alarms: str) -> Task:
    miss, false = costs
    return Task(
        name,
        label,
        f"{miss}*{misses}+{false}*{false_alarms}",
        AMOUNT,
        "Cost the misses, cost the false alarms, and add.",
        [
            Mistake(f"{miss}*{false_alarms}+{false}*{misses}", "The costs are swapped. A miss is an FN."),
            Mistake(f"{miss}*{misses}+{false_alarms}", "Is each false alarm multiplied by its cost's cell?"),
        ],
    )


def the_scorecard(given: Inputs) -> Sheet:
    rows, yeses, urgent = len(given.detector), "@true_pos+@false_pos", "@true_pos+@false_neg"
    total = given.true_pos[0] + given.false_pos[0] + given.false_neg[0] + given.true_neg[0]
    counts = [
        Given("detector", "Detector", NAME),
        Given("true_pos", "Caught (TP)", COUNT),
        Given("false_pos", "False alarms (FP)", COUNT),
        Given("false_neg", "Missed (FN)", COUNT),
        Given("true_neg", "Rightly left (TN)", COUNT),
    ]
    metrics = [
        Computed("metric_detector", "Detector", "@detector", TEXT),
        Task(
            "accuracy",
            "Accuracy",
            f"(@true_pos+@true_neg)/({CASES})",
            PERCENT,
            "Both kinds of right call, over all four counts.",
            [
                Mistake(
                    f"(@true_pos+@true_neg)/{total}",
                    "Is the total typed in? Add the four counts.",
                )
            ],
        ),
        Task(
            "precision",
            "Precision",
            share("@true_pos", yeses),
            PERCENT,
            "Catches, over all escalations.",
            [Mistake(share("@true_pos", urgent), "That is recall."), zero_for_undefined("@true_pos", yeses)],
        ),
        Task(
            "recall",
            "Recall",
            share("@true_pos", urgent),
            PERCENT,
            "Catches, over all urgent incidents.",
            [Mistake(share("@true_pos", yeses), "That is precision.")],
        ),
    ]
    costs = [
        Computed("cost_detector", "Detector", "@detector", TEXT),
        penalty_task("penalty", "Penalty", ("miss_cost", "false_cost"), "@false_neg", "@false_pos"),
        Task(
            "escalations",
            "Escalations",
            yeses,
            WHOLE,
            "Every yes reaches the team, right or wrong.",
            [Mistake("@true_pos", "False alarms take the team's time too.")],
        ),
        Computed(
            "fit",
            "Against capacity",
            'IF(@escalations<=capacity,"Fits","Over capacity")',
            TEXT,
            span=2,
            tones={"Fits": "good", "Over": "bad"},
        ),
    ]
    chart = Chart(
        "What each penalty is made of",
        "stacked",
        "detector",
        "Detector",
        {"Misses": "miss_part", "False alarms": "false_part"},
        "Penalty",
        WHOLE,
        "A bar for each detector's penalty, split into misses and false alarms.",
    )
    steps = [
        predict("Will the most accurate detector have the lowest penalty?", "most_accurate=cheapest"),
        Step(
            "Score each detector",
            "Fill the first blue row from the counts, then fill down. Where you would divide by "
            'zero, show "undefined". Change a count to test your formulas, and put it back.',
            [Table(counts, rows, fewest_rows=2), Table(metrics, rows)],
        ),
        Step(
            "Price the mistakes",
            "The penalty is each miss at the miss cost, plus each false alarm at its cost. Escalations are the "
            f"catches plus the false alarms. Try a false-alarm cost of {given.false_cost + 1:g} to test your formula.",
            [
                Given("miss_cost", "Cost of a miss", WEIGHT),
                Given("false_cost", "Cost of a false alarm", WEIGHT),
                Given("capacity", "Capacity", COUNT, note="The escalations that the team can take."),
                Table(costs, rows),
            ],
            chart=chart,
        ),
        Step(
            "Choose",
            "Take the lowest penalty that fits. On a tie, take the one that escalates more.",
            [
                Choice(
                    "may_ship",
                    "Which detector may ship?",
                    CANDIDATES,
                    winner("detector", "ship_rank"),
                    "Rule out what is over capacity, then compare penalties. Accuracy has no vote.",
                ),
                Finding(
                    "saving_result",
                    "{cheapest} has the lowest penalty, which saves {saving:g} against choosing the "
                    "most accurate, {most_accurate}.",
                    after=["may_ship"],
                ),
            ],
        ),
    ]
    scenario = "Each detector reads the same support incidents and escalates those that it takes to be urgent."
    return Sheet("Scorecard", "The scorecard", scenario, steps, widths=(120, *(84,) * 4, *(76,) * 5))


def what_if(given: Inputs) -> Sheet:
    rows, (first, second, *_) = len(given.detector), given.detector
    squeezed = [
        Computed("tight_detector", "Detector", "@detector", TEXT),
        Computed("tight_missed", "Missed (FN)", "@false_neg", WHOLE),
        Computed("tight_false", "False alarms (FP)", "@false_pos", WHOLE),
        Computed("tight_caught", "Caught (TP)", "@true_pos", WHOLE),
        Task(
            "overflow",
            "Over by",
            "MAX(0,@tight_caught+@tight_false-tight_capacity)",
            WHOLE,
            "Escalations less the smaller capacity.",
            [Mistake("@tight_caught+@tight_false-tight_capacity", "What fits is over by 0, not by less. Try MAX.")],
        ),
    ]
    other_costs = ("@other_miss_cost", "@other_false_cost")
    cheaper = (
        'IF(ROUND(@first_penalty-@second_penalty,9)=0,"A '
        'tie",IF(@first_penalty<@second_penalty,detector[0],detector[1]))'
    )
    repriced = [
        Given("other_miss_cost", "Cost of a miss", WEIGHT),
        Given("other_false_cost", "Cost of a false alarm", WEIGHT),
        penalty_task("first_penalty", f"Penalty of {first}", other_costs, "tight_missed[0]", "tight_false[0]"),
        penalty_task("second_penalty", f"Penalty of {second}", other_costs, "tight_missed[1]", "tight_false[1]"),
        Computed("cheaper", "Lower", cheaper, TEXT),
    ]
    extra_alarms, fewer_misses = "(tight_false[1]-tight_false[0])", "tight_missed[0]-tight_missed[1]"
    steps = [
        Step(
            "Shrink the team",
            "By how many escalations is each detector over the smaller capacity? Give 0 if it fits.",
            [
                Given("tight_capacity", "Smaller capacity", COUNT),
                Table(squeezed, rows),
                Choice(
                    "tight_ship",
                    "Which detector may ship now?",
                    CANDIDATES,
                    winner("detector", "tight_rank"),
                    "No penalty is low enough to make up for being over capacity.",
                ),
                Explain(
                    "remedies",
                    "Give two remedies for a detector that is over capacity, and what each would need evaluated again.",
                    "Raise its threshold, then measure its misses, false alarms and penalty again on fresh data. Or "
                    "add people, then check the cost and the response times at the busiest hour.",
                ),
            ],
        ),
        Step(
            "Change the costs",
            f"Price {first} and {second} again under each pair of costs. Then find the cost of a "
            "miss at which they tie.",
            [
                Table(repriced, len(given.other_miss_cost)),
                Given("tie_false_cost", "With a false alarm at", WEIGHT),
                Task(
                    "tie_miss_cost",
                    "they tie when a miss costs",
                    share(f"tie_false_cost*{extra_alarms}", fewer_misses),
                    "0.000",
                    "The cost of the extra false alarms, over the misses that they prevent.",
                    [Mistake(share(extra_alarms, fewer_misses), "The extra false alarms have a cost each.")],
                ),
                Explain(
                    "proxy",
                    "In a sentence: what does the penalty leave out?",
                    "It is a proxy that adds up costs as if every miss were equally bad, and it knows nothing of "
                    "queues or of incidents arriving in bursts.",
                ),
            ],
        ),
    ]
    scenario = "The winner rests on a capacity and on two costs that somebody chose. See how firm it is."
    return Sheet("What if", "The scorecard under pressure", scenario, steps, widths=FIRST_COLUMN_WIDE)


def lesson(given: Inputs) -> Lesson:
    rows, order = len(given.detector), (("penalty_rounded", "<"), ("escalations", ">"))
    columns = {
        "penalty_rounded": "ROUND(@penalty,9)",
        "fits": "IF(@escalations<=capacity,1,0)",
        "tight_fits": "IF(@overflow=0,1,0)",
        "penalty_rank": beaten_by(*order),
        "accuracy_rank": beaten_by(("accuracy", ">")),
        "ship_rank": beaten_by(*order, among="fits"),
        "tight_rank": beaten_by(*order, among="tight_fits"),
    }
    workings = [
        *(Working(name, name, formula, rows) for name, formula in columns.items()),
        Working("miss_part", "Misses", "miss_cost*@false_neg", rows, after=["penalty"]),
        Working("false_part", "False alarms", "false_cost*@false_pos", rows, after=["penalty"]),
        Working("cheapest", "Lowest penalty", winner("detector", "penalty_rank")),
        Working("most_accurate", "Most accurate", winner("detector", "accuracy_rank")),
        Working("saving", "Saving", f"ROUND({winner('penalty', 'accuracy_rank')}-MIN(penalty),6)"),
    ]
    every_row_has_cases = Rule(
        "each detector needs at least one case",
        f"SUMPRODUCT(--({CASES.replace('@', '')}=0))=0",
        lambda g: all(map(any, zip(g.true_pos, g.false_pos, g.false_neg, g.true_neg, strict=True))),
    )
    discussion = [
        (
            "Why not add a cost for being over capacity to the penalty?",
            "Then a large enough saving could buy its way past the limit, and the work would still not get done. "
            "Report harm and feasibility apart.",
        )
    ]
    return Lesson([the_scorecard(given), what_if(given)], workings, [every_row_has_cases], discussion)
