"""Beyond the core: the walk by hand, and the scores that blend its two measures."""

from collections.abc import Iterator

from labkit.labs.common import NONE, Metric, beaten_by, share, winner, zero_for_undefined
from labkit.labs.threshold_walk.answers import Inputs
from labkit.model.domains import PERCENT, Domain
from labkit.model.fields import Choice, Computed, Explain, Finding, Given, Mistake, Task, Working
from labkit.model.lab import Sheet, Step, Table
from labkit.model.words import Phrases
from labkit.numbers.walk import USUAL_DEFAULT

THRESHOLDS = ("=walk_threshold", NONE)
_METRICS = (Metric.PRECISION, Metric.RECALL, Metric.ACCURACY, Metric.F1)


class Slip(Phrases):
    IS_RECALL = "That is recall. Precision divides by those acted on."
    IS_PRECISION = "That is precision. Recall divides by the {positives}."
    TYPED_COUNT = "Is the number of {positives} typed in? The labels can change."


def metric_mistakes(caught: str, acted: str, delays: str, typed_delays: int) -> tuple[list[Mistake], list[Mistake]]:
    """The known mistakes in precision, and those in recall."""
    precision = [zero_for_undefined(caught, acted), Mistake(share(caught, delays), Slip.IS_RECALL)]
    recall = [
        zero_for_undefined(caught, delays),
        Mistake(share(caught, acted), Slip.IS_PRECISION),
        Mistake(f"{caught}/{typed_delays}", Slip.TYPED_COUNT),
    ]
    return precision, recall


def _best_by(score: str, rows: int) -> Iterator[Working]:
    """The threshold with the best F-score, and the highest of equals."""
    yield Working(f"{score}_known", formula=f"COUNT(@walk_{score})", rows=rows)
    yield Working(f"{score}_ranked", formula=f"IF(@{score}_known=1,ROUND(@walk_{score},9),-1)", rows=rows)
    rank = beaten_by((f"{score}_ranked", ">"), ("walk_threshold", ">"), among=f"{score}_known")
    yield Working(f"{score}_rank", formula=rank, rows=rows)
    yield Working(f"{score}_pick", formula=winner("walk_threshold", f"{score}_rank"))


def by_hand(given: Inputs) -> Step:
    rows = len(given.walk_threshold)
    in_precision, in_recall = metric_mistakes("@hand_caught", "@hand_acted", "delays", sum(given.labels))
    walk = [
        Computed("hand_threshold", "Threshold", "@walk_threshold", "0.00##"),
        Computed("hand_acted", "Acted on", "@walk_acted", "0"),
        Computed("hand_caught", "Caught", "@walk_caught", "0"),
        Task(
            "walk_precision",
            label="Precision",
            formula=share("@hand_caught", "@hand_acted"),
            fmt=PERCENT,
            hint="Divide this row's catches by those it acts on.",
            example='/ divides: =H2/G2. To show a word in place of #DIV/0!, write =IF(G2=0,"undefined",H2/G2).',
            mistakes=in_precision,
        ),
        Task(
            "walk_recall",
            label="Recall",
            formula=share("@hand_caught", "delays"),
            fmt=PERCENT,
            hint="Divide this row's catches by the {positives}.",
            example="To divide every row by one cell, pin it: =H2/$G$1.",
            mistakes=in_recall,
        ),
        Task(
            "walk_f1",
            label="F1",
            formula=share("2*@hand_caught", "@hand_acted+delays"),
            fmt="0.000",
            hint="Twice the product of the two, over their sum.",
            example="Brackets keep a sum together: =2*G2*H2/(G2+H2).",
            mistakes=[
                Mistake(
                    "(@walk_precision+@walk_recall)/2", "That is the plain mean. F1 leans to the weaker of the two."
                ),
                zero_for_undefined("2*@hand_caught", "@hand_acted+delays"),
            ],
            zero_may_be_undefined=True,
        ),
        Working("default_rank", formula="IF(@walk_acted=default_acted,0,1)"),
    ]
    default = "The usual default of {default} acts on {default_acted:n} {cases}"
    return Step(
        "Walk the threshold yourself",
        text="Fill in the first row from its counts, then copy it down. F1 is 2 × precision × recall ÷ (precision + "
        "recall).",
        blocks=[
            Computed("delays", "All the {positives}", "SUM(labels)", "0"),
            Table(walk, rows),
            *_best_by("f1", rows),
            Finding(
                "about_f1",
                "F1 picks {f1_pick:g}, whatever a yes sets off. It cannot tell the two uses apart.",
                cases={("f1_pick", NONE): "No row has an F1."},
            ),
            Working("default_acted", formula=f"SUMPRODUCT(--(scores>={USUAL_DEFAULT}))"),
            Working("default_twin", formula=winner("walk_threshold", "default_rank")),
            Finding(
                "about_default",
                default + ", the same ones as {default_twin:g}. A default is a choice too.",
                cases={("default_twin", NONE): default + ", which matches no row here."},
                after=["walk_precision", "walk_recall"],
            ),
        ],
        label_width=500,  # So that an unpinned reference slides onto blanks.
    )


def compare(given: Inputs) -> Step:
    rows = len(given.walk_threshold)
    beats = "(p_ranked>=@p_ranked)*(r_ranked>=@r_ranked)*((p_ranked>@p_ranked)+(r_ranked>@r_ranked))"
    return Step(
        "Compare the rows",
        text="A row is beaten if another is better on one measure and no worse on the other.",
        blocks=[
            Choice(
                "beaten_threshold",
                label="Which threshold is beaten? If several are, give the lowest.",
                options=THRESHOLDS,
                formula=winner("walk_threshold", "beaten_rank"),
                hint="Work up from the lowest, against each other row.",
                fmt="0.00##",
            ),
            Working("beaten", formula=f"IF(@ranked*SUMPRODUCT({beats})>0,1,0)", rows=rows),
            Working("beaten_rank", formula=beaten_by(("walk_threshold", "<"), among="beaten"), rows=rows),
            Choice(
                "rewrite_metric",
                label="Which metric leads for {action}?",
                options=_METRICS,
                formula="Metric.PRECISION",
                hint="Which mistake changes a record that nobody checks?",
            ),
            Choice(
                "route_metric",
                label="Which metric leads for {alert}?",
                options=_METRICS,
                formula="Metric.RECALL",
                hint="A person can dismiss a false alarm. What can't they fix?",
            ),
            Explain(
                "why_two",
                label="In a sentence: why can one model need two thresholds?",
                model="A wrong yes corrupts a record when the model acts alone but costs a glance when a person reads "
                "it, so the first use guards precision and the second guards recall.",
            ),
        ],
    )


def tilt(given: Inputs) -> Step:
    rows = len(given.walk_threshold)
    columns = [
        Computed("beta_threshold", "Threshold", "@walk_threshold", "0.00##"),
        Computed("beta_caught", "Caught", "@walk_caught", "0"),
        Computed("beta_wrong", "Wrong yes", "@walk_wrong", "0"),
        Computed("beta_missed", "Missed", "@walk_missed", "0"),
        Task(
            "walk_fbeta",
            label="F-beta",
            formula=share("(1+beta^2)*@beta_caught", "(1+beta^2)*@beta_caught+beta^2*@beta_missed+@beta_wrong"),
            fmt="0.000",
            hint="Beta squared weighs the misses; wrong yeses weigh 1.",
            example="^ raises to a power: =(1+$H$1^2)*G2 multiplies G2 by one plus the square of H1.",
            mistakes=[
                Mistake(
                    share("(1+beta)*@beta_caught", "(1+beta)*@beta_caught+beta*@beta_missed+@beta_wrong"),
                    "Beta is squared wherever it appears.",
                )
            ],
            zero_may_be_undefined=True,
        ),
    ]
    squared = "(rewrite_caught*route_wrong-route_caught*rewrite_wrong)"
    squared += "/(route_caught*rewrite_missed-rewrite_caught*route_missed)"
    picks = "At a beta of {beta:g}, F-beta picks {fbeta_pick:g}. "
    return Step(
        "Tilt the balance",
        text="F-beta is (1 + beta²) × caught ÷ ((1 + beta²) × caught + beta² × missed + wrong yeses). Fill the column, "
        "then move beta and see which threshold comes out best.",
        blocks=[
            Given("beta", "Beta", Domain("number", "0.0##", 0.01, 100)),
            Table(columns, rows),
            *_best_by("fbeta", rows),
            *(
                Working(f"{use}_{count}", formula=winner(f"beta_{count}", f"{use}_rank"))
                for use in ("rewrite", "route")
                for count in ("caught", "wrong", "missed")
            ),
            Working("crossover", formula=f'IFERROR(IF({squared}>0,SQRT({squared}),"undefined"),"undefined")'),
            Finding(
                "about_beta",
                picks + "It ranks {rewrite_threshold:g} and {route_threshold:g} equally at a beta of "
                "{crossover:.3f}. Beta is a preference, not a limit on risk.",
                cases={("crossover", "undefined"): picks + "Beta is a preference, not a limit on risk."},
            ),
        ],
    )


def further_sheets(given: Inputs) -> list[Sheet]:
    return [
        Sheet(
            "F1",
            title="can one score choose?",
            scenario="F1 blends precision and recall into one number, which many teams maximise.",
            steps=[by_hand(given), compare(given)],
            further=True,
        ),
        Sheet(
            "F-beta",
            title="leaning to one side",
            scenario="F-beta is F1 with a lean. A beta below 1 favours precision, and one above 1 favours recall.",
            steps=[tilt(given)],
            further=True,
        ),
    ]
