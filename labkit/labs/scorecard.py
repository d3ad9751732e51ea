"""Rank detectors by what their mistakes cost, then ask apart from that whether people can take the work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

import labkit
from labkit import Counts, Evaluation, Kind
from labkit.labs.common import FIRST_COLUMN_WIDE, NONE, beaten_by, cycled, share, winner, zero_for_undefined
from labkit.model.domains import AMOUNT, COUNT, NAME, PERCENT, WEIGHT, WHOLE
from labkit.model.fields import TEXT, Choice, Computed, Explain, Finding, Given, Mistake, Prediction, Task, Working
from labkit.model.lab import Chart, Lab, Lesson, Probe, Rule, Sheet, Step, Table
from labkit.model.values import Answers, as_column
from labkit.numbers.counts import comparable

CANDIDATES = ("=detector", NONE)
CASES = "@true_pos+@false_pos+@false_neg+@true_neg"


@dataclass(frozen=True)
class Inputs:
    detector: tuple[str, ...] = ("A", "B", "Never escalate")
    true_pos: tuple[int, ...] = (60, 90, 0)
    false_pos: tuple[int, ...] = (10, 50, 0)
    false_neg: tuple[int, ...] = (40, 10, 100)
    true_neg: tuple[int, ...] = (890, 850, 900)
    miss_cost: float = 20
    false_cost: float = 1
    capacity: int = 150
    tight_capacity: int = 100
    other_miss_cost: tuple[float, ...] = (1, 3)
    other_false_cost: tuple[float, ...] = (2, 2)
    tie_false_cost: float = 2


def penalty_task(name: str, label: str, costs: tuple[str, str], misses: str, false_alarms: str) -> Task:
    miss, false = costs
    return Task(
        name, label, f"{miss}*{misses}+{false}*{false_alarms}", AMOUNT, "Cost the misses, cost the false alarms, and add.",
        [Mistake(f"{miss}*{false_alarms}+{false}*{misses}", "The costs are swapped. A miss is an FN."),
         Mistake(f"{miss}*{misses}+{false_alarms}", "Is each false alarm multiplied by its cost's cell?")],
    )  # fmt: skip


def the_scorecard(given: Inputs) -> Sheet:
    rows, yeses, urgent = len(given.detector), "@true_pos+@false_pos", "@true_pos+@false_neg"
    counts = [
        Given("detector", "Detector", NAME),
        Given("true_pos", "Caught (TP)", COUNT),
        Given("false_pos", "False alarms (FP)", COUNT),
        Given("false_neg", "Missed (FN)", COUNT),
        Given("true_neg", "Rightly left (TN)", COUNT),
    ]
    metrics = [
        Computed("metric_detector", "Detector", "@detector", TEXT),
        Task("accuracy", "Accuracy", f"(@true_pos+@true_neg)/({CASES})", PERCENT, "Both kinds of right call, over all four counts.",
             [Mistake(f"(@true_pos+@true_neg)/{given.true_pos[0] + given.false_pos[0] + given.false_neg[0] + given.true_neg[0]}",
                      "Is the total typed in? Add the four counts.")]),
        Task("precision", "Precision", share("@true_pos", yeses), PERCENT, "Catches, over all escalations.",
             [Mistake(share("@true_pos", urgent), "That is recall."), zero_for_undefined("@true_pos", yeses)]),
        Task("recall", "Recall", share("@true_pos", urgent), PERCENT, "Catches, over all urgent incidents.",
             [Mistake(share("@true_pos", yeses), "That is precision.")]),
    ]  # fmt: skip
    costs = [
        Computed("cost_detector", "Detector", "@detector", TEXT),
        penalty_task("penalty", "Penalty", ("miss_cost", "false_cost"), "@false_neg", "@false_pos"),
        Task("escalations", "Escalations", yeses, WHOLE, "Every yes reaches the team, right or wrong.",
             [Mistake("@true_pos", "False alarms take the team's time too.")]),
        Computed("fit", "Against capacity", 'IF(@escalations<=capacity,"Fits","Over capacity")', TEXT, span=2,
                 tones={"Fits": "good", "Over": "bad"}),
    ]  # fmt: skip
    chart = Chart(
        "What each penalty is made of", "stacked", "detector", "Detector", {"Misses": "miss_part", "False alarms": "false_part"},
        "Penalty", WHOLE, "A bar for each detector's penalty, split into misses and false alarms.",
    )  # fmt: skip
    steps = [
        Step("Predict", "Pick from the drop-down before you work anything out.", [
            Prediction("prediction", "Will the most accurate detector have the lowest penalty?", ("Yes", "No"),
                       'IF(most_accurate=cheapest,"Yes","No")'),
        ]),
        Step("Score each detector", "Fill the first blue row from the counts, then fill down. Where you would divide by "
             'zero, show "undefined". Change a count to test your formulas, and put it back.',
             [Table(counts, rows, fewest_rows=2), Table(metrics, rows)]),
        Step("Price the mistakes", "The penalty is each miss at the miss cost, plus each false alarm at its cost. "
             f"Try a false-alarm cost of {given.false_cost + 1:g} to test your formula.", [
            Given("miss_cost", "Cost of a miss", WEIGHT),
            Given("false_cost", "Cost of a false alarm", WEIGHT),
            Given("capacity", "Capacity", COUNT, note="The escalations that the team can take."),
            Table(costs, rows),
        ], chart=chart),
        Step("Choose", "Take the lowest penalty that fits. On a tie, take the one that escalates more.", [
            Choice("may_ship", "Which detector may ship?", CANDIDATES, winner("detector", "ship_rank"),
                   "Rule out what is over capacity, then compare penalties. Accuracy has no vote."),
            Finding("saving_result", "{cheapest} has the lowest penalty, which saves {saving:g} against choosing the "
                    "most accurate, {most_accurate}.", after=["may_ship"]),
        ]),
    ]  # fmt: skip
    scenario = "Each detector reads the same support incidents and escalates those that it takes to be urgent."
    return Sheet("Scorecard", "The scorecard", scenario, steps, widths=(120, *(84,) * 4, *(76,) * 5))


def what_if(given: Inputs) -> Sheet:
    rows, (first, second, *_) = len(given.detector), given.detector
    squeezed = [
        Computed("tight_detector", "Detector", "@detector", TEXT),
        Computed("tight_missed", "Missed (FN)", "@false_neg", WHOLE),
        Computed("tight_false", "False alarms (FP)", "@false_pos", WHOLE),
        Computed("tight_caught", "Caught (TP)", "@true_pos", WHOLE),
        Task("overflow", "Over by", "MAX(0,@tight_caught+@tight_false-tight_capacity)", WHOLE,
             "Escalations less the smaller capacity.",
             [Mistake("@tight_caught+@tight_false-tight_capacity", "What fits is over by 0, not by less. Try MAX.")]),
    ]  # fmt: skip
    other_costs = ("@other_miss_cost", "@other_false_cost")
    cheaper = 'IF(ROUND(@first_penalty-@second_penalty,9)=0,"A tie",IF(@first_penalty<@second_penalty,detector[0],detector[1]))'
    repriced = [
        Given("other_miss_cost", "Cost of a miss", WEIGHT),
        Given("other_false_cost", "Cost of a false alarm", WEIGHT),
        penalty_task("first_penalty", f"Penalty of {first}", other_costs, "tight_missed[0]", "tight_false[0]"),
        penalty_task("second_penalty", f"Penalty of {second}", other_costs, "tight_missed[1]", "tight_false[1]"),
        Computed("cheaper", "Lower", cheaper, TEXT),
    ]
    extra_alarms, fewer_misses = "(tight_false[1]-tight_false[0])", "tight_missed[0]-tight_missed[1]"
    steps = [
        Step("Shrink the team", "By how many escalations is each detector over the smaller capacity? Give 0 if it fits.", [
            Given("tight_capacity", "Smaller capacity", COUNT),
            Table(squeezed, rows),
            Choice("tight_ship", "Which detector may ship now?", CANDIDATES, winner("detector", "tight_rank"),
                   "No penalty is low enough to make up for being over capacity."),
            Explain("remedies", "Give two remedies for a detector that is over capacity, and what each would need evaluated again.",
                    "Raise its threshold, then measure its misses, false alarms and penalty again on fresh data. Or add "
                    "people, then check the cost and the response times at the busiest hour."),
        ]),
        Step("Change the costs", f"Price {first} and {second} again under each pair of costs. Then find the cost of a "
             "miss at which they tie.", [
            Table(repriced, len(given.other_miss_cost)),
            Given("tie_false_cost", "With a false alarm at", WEIGHT),
            Task("tie_miss_cost", "they tie when a miss costs", share(f"tie_false_cost*{extra_alarms}", fewer_misses), "0.000",
                 "The cost of the extra false alarms, over the misses that they prevent.",
                 [Mistake(share(extra_alarms, fewer_misses), "The extra false alarms have a cost each.")]),
            Explain("proxy", "In a sentence: what does the penalty leave out?",
                    "It is a proxy that adds up costs as if every miss were equally bad, and it knows nothing of "
                    "queues or of incidents arriving in bursts."),
        ]),
    ]  # fmt: skip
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
    discussion = [("Why not add a cost for being over capacity to the penalty?",
                   "Then a large enough saving could buy its way past the limit, and the work would still not get done. "
                   "Report harm and feasibility apart.")]  # fmt: skip
    return Lesson([the_scorecard(given), what_if(given)], workings, [every_row_has_cases], discussion)


def expected(given: Inputs) -> Answers:
    rows = list(zip(given.true_pos, given.false_pos, given.false_neg, given.true_neg, strict=True))

    def scored(miss_cost: float, false_cost: float, capacity: int) -> list[Evaluation]:
        return [
            labkit.evaluate_counts(*row, miss_cost=miss_cost, false_cost=false_cost, capacity=capacity) for row in rows
        ]

    def best(results: list[Evaluation], *, must_fit: bool = True) -> str:
        fitting = [at for at, result in enumerate(results) if result.within_capacity or not must_fit]
        at = min(fitting, key=lambda at: (comparable(results[at].penalty), -results[at].escalations), default=None)
        return NONE if at is None else given.detector[at]

    results, tight = (
        scored(given.miss_cost, given.false_cost, room) for room in (given.capacity, given.tight_capacity)
    )
    repriced = [scored(*costs, 0) for costs in zip(given.other_miss_cost, given.other_false_cost, strict=True)]
    gaps = [comparable(first.penalty - second.penalty) for first, second, *_ in repriced]
    accurate = max(range(len(rows)), key=lambda at: results[at].accuracy or 0)
    metrics = ("accuracy", "precision", "recall", "penalty", "escalations")
    return {
        **dict.fromkeys(("metric_detector", "cost_detector", "tight_detector"), given.detector),
        **{metric: [getattr(result, metric) for result in results] for metric in metrics},
        "prediction": "Yes" if given.detector[accurate] == best(results, must_fit=False) else "No",
        "fit": ["Fits" if result.within_capacity else "Over capacity" for result in results],
        "miss_part": [result.penalty for result in scored(given.miss_cost, 0, 0)],
        "false_part": [result.penalty for result in scored(0, given.false_cost, 0)],
        "may_ship": best(results),
        "cheapest": best(results, must_fit=False),
        "most_accurate": given.detector[accurate],
        "saving": round(results[accurate].penalty - min(result.penalty for result in results), 6),
        "tight_missed": given.false_neg,
        "tight_false": given.false_pos,
        "tight_caught": given.true_pos,
        "overflow": [result.over_capacity for result in tight],
        "tight_ship": best(tight),
        "first_penalty": [pair[0].penalty for pair in repriced],
        "second_penalty": [pair[1].penalty for pair in repriced],
        "cheaper": [given.detector[gap > 0] if gap else "A tie" for gap in gaps],
        "tie_miss_cost": labkit.break_even_weight(
            Counts(*rows[0]), Counts(*rows[1]), kind=Kind.SAFETY_NET, effort_weight=given.tie_false_cost
        ),
    }


def with_counts(given: Inputs, rows: list[tuple[int, int, int, int]]) -> Inputs:
    true_pos, false_pos, false_neg, true_neg = zip(*cycled(rows, len(given.detector)), strict=True)
    return replace(given, true_pos=true_pos, false_pos=false_pos, false_neg=false_neg, true_neg=true_neg)


def probes(given: Inputs) -> Iterator[Probe[Inputs]]:
    pairs = len(given.other_miss_cost)
    repriced = replace(
        given, miss_cost=7.5, false_cost=given.false_cost + 2, capacity=61, tight_capacity=33, tie_false_cost=0.8,
        other_miss_cost=cycled((11, 0.5), pairs), other_false_cost=cycled((1.5, 6), pairs),
    )  # fmt: skip
    yield Probe("other costs and capacities", repriced)
    # Every detector reads the same incidents, so a formula may take the totals from any row.
    yield Probe(
        "other counts and costs", with_counts(repriced, [(44, 17, 13, 526), (29, 8, 28, 535), (52, 73, 5, 470)])
    )
    yield Probe("nothing escalated", with_counts(repriced, [(0, 0, 12, 70)]))
    yield Probe("no urgent incidents", with_counts(repriced, [(0, 61, 0, 40)]))


def vary(given: Inputs, random: Random) -> Inputs:
    urgent = random.randrange(80, 160, 10)

    def detector(recall: int, false_alarms: int) -> tuple[int, int, int, int]:
        caught = urgent * recall // 10
        return caught, false_alarms, urgent - caught, 1000 - urgent - false_alarms

    careful, keen = (
        detector(random.randint(5, 7), random.randrange(5, 20, 5)),
        detector(9, random.randrange(40, 100, 5)),
    )
    others = [detector(random.randint(1, 4), random.randrange(5, 40, 5)) for _ in given.detector[3:]]
    fewer, more = (sum(one[:2]) // 10 * 10 + 10 for one in (careful, keen))
    varied = with_counts(given, [*random.sample([careful, keen], 2), *others, detector(0, 0)])
    return replace(varied, miss_cost=random.choice((10, 15, 20, 25, 30)), capacity=more, tight_capacity=fewer + 10)


def teaches(given: Inputs) -> bool:
    """The most accurate detector loses on penalty, and the winner no longer fits the smaller team."""
    answers = expected(given)
    accuracies = as_column(answers["accuracy"])
    return (
        len(set(accuracies[:2])) == 2
        and answers["prediction"] == "No"
        and answers["cheapest"] == answers["may_ship"] != answers["tight_ship"] != NONE
    )


LAB = Lab(
    "scorecard", "The scorecard", "Rank detectors by cost, and keep capacity apart from it.", 20,
    Inputs(), lesson, expected, probes, vary=vary, teaches=teaches,
)  # fmt: skip
