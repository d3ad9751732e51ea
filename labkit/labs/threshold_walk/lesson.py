"""What the learner sees and does, sheet by sheet."""

from labkit.labs.common import NONE, predict, share, winner, zero_for_undefined
from labkit.labs.threshold_walk.answers import OUTCOMES, Inputs
from labkit.labs.threshold_walk.workings import workings
from labkit.model.domains import BINARY, PERCENT, SCORE, Domain
from labkit.model.fields import TEXT, Choice, Computed, Explain, Finding, Given, Mistake, Task
from labkit.model.lab import Chart, Lesson, Sheet, Step, Table
from labkit.numbers.walk import USUAL_DEFAULT

METRICS = ("precision", "recall", "accuracy", "F1")
THRESHOLDS = ("=walk_threshold", NONE)


def metric_mistakes(caught: str, acted: str, delays: str, typed_delays: int) -> tuple[list[Mistake], list[Mistake]]:
    """The known mistakes in precision, and those in recall."""
    precision = [
        zero_for_undefined(caught, acted),
        Mistake(share(caught, delays), "That is recall. Precision divides by the emails acted on."),
    ]
    recall = [
        zero_for_undefined(caught, delays),
        Mistake(share(caught, acted), "That is precision. Recall divides by the real delays."),
        Mistake(f"{caught}/{typed_delays}", "Is the number of delays typed in? The labels can change."),
    ]
    return precision, recall


def one_threshold(given: Inputs) -> list[Step]:
    caught, caught_short = "SUMPRODUCT(acts,labels)", "SUMPRODUCT(acts[:-1],labels[:-1])"
    in_precision, in_recall = metric_mistakes(caught, "SUM(acts)", "SUM(labels)", sum(given.labels))
    short = "Does each range reach the last email?"
    in_precision.append(Mistake(share(caught_short, "SUM(acts[:-1])"), short))
    in_recall.append(Mistake(share(caught_short, "SUM(labels[:-1])"), short))
    outcome = 'IF(@acts=1,IF(@labels=1,"{}","{}"),IF(@labels=1,"{}","{}"))'.format(*OUTCOMES.values())
    emails = [
        Given("scores", "Score", SCORE),
        Given("labels", "Real delay", BINARY),
        Task(
            "acts",
            "Model acts",
            "IF(@scores>=threshold,1,0)",
            "0",
            "Give 1 when the score reaches the threshold cell, and 0 otherwise.",
            [Mistake("IF(@scores>threshold,1,0)", "Does a score equal to the threshold act?")],
        ),
        Computed("outcome", "Outcome", outcome, TEXT, span=2, tones={"Wrong": "bad", "Missed": "warn"}),
    ]
    chart = Chart(
        "Scores against the threshold",
        "stacked",
        "email_number",
        "Email, from the top",
        {"Real delay": "delay_score", "Not a delay": "other_score"},
        "Score",
        "0.00",
        "A bar for each email's score, coloured by its label, with a line at the threshold.",
        top=1,
        level=("Threshold", "threshold_line"),
    )
    tie, lowest = SCORE.show(given.scores[len(given.scores) // 2]), SCORE.show(min(given.scores))
    return [
        Step(
            "Decide each email",
            "The model acts when a score is at or above the threshold. In the first blue cell, write an IF formula "
            "that gives 1 or 0, then fill it down. A $ before the row number keeps a reference still as you fill.",
            [Given("threshold", "Threshold", SCORE), Table(emails, len(given.scores), fewest_rows=2)],
            chart=chart,
            label_width=330,  # So that an unpinned reference slides onto blanks, not into a circular reference.
        ),
        Step(
            "Measure it",
            "An email is caught when the model acts on a real delay; SUMPRODUCT of those two columns counts them. "
            'Where you would divide by zero, show the word "undefined". Leave rounding to the cell format.',
            [
                Task(
                    "precision",
                    "Precision: caught ÷ acted on",
                    share(caught, "SUM(acts)"),
                    PERCENT,
                    "Of the emails acted on, what share are real delays?",
                    in_precision,
                ),
                Task(
                    "recall",
                    "Recall: caught ÷ real delays",
                    share(caught, "SUM(labels)"),
                    PERCENT,
                    "Of the real delays, what share were acted on?",
                    in_recall,
                ),
                Finding(
                    "at_threshold",
                    "At {threshold:g} the model acts on {acted_now:n} of "
                    f"{len(given.scores)} emails and catches "
                    "{caught_now:n} of {delays:n} real delays.",
                    after=["precision", "recall"],
                ),
            ],
        ),
        Step(
            "Test your formulas",
            f"A formula can be right by luck. Set the threshold to {tie}, which equals a score. Now try {lowest}, "
            "which takes every email, and keep it while you flip the last label. Then try 1, which should take none. "
            f"Finish by putting the label back, and the threshold at {SCORE.show(given.threshold)}.",
        ),
    ]


def the_walk(given: Inputs) -> list[Step]:
    in_precision, in_recall = metric_mistakes("@walk_caught", "@walk_acted", "delays", sum(given.labels))
    walk = [
        Given("walk_threshold", "Threshold", SCORE),
        Computed("walk_acted", "Acts on", "SUMPRODUCT(--(scores>=@walk_threshold))", "0"),
        Computed("walk_caught", "Caught", "SUMPRODUCT((scores>=@walk_threshold)*labels)", "0"),
        Task(
            "walk_precision",
            "Precision",
            share("@walk_caught", "@walk_acted"),
            PERCENT,
            "Divide this row's catches by the emails it acts on.",
            in_precision,
        ),
        Task(
            "walk_recall",
            "Recall",
            share("@walk_caught", "delays"),
            PERCENT,
            "Divide this row's catches by the real delays.",
            in_recall,
        ),
        Task(
            "walk_f1",
            "F1",
            share("2*@walk_caught", "@walk_acted+delays"),
            "0.000",
            "Twice the product of the two, over their sum.",
            [
                Mistake(
                    "(@walk_precision+@walk_recall)/2", "That is the plain mean. F1 leans to the weaker of the two."
                ),
                zero_for_undefined("2*@walk_caught", "@walk_acted+delays"),
            ],
            zero_may_be_undefined=True,
        ),
    ]
    chart = Chart(
        "Precision and recall at each threshold",
        "bars",
        "walk_threshold",
        "Threshold",
        {"Precision": "walk_precision", "Recall": "walk_recall"},
        "Share",
        "0%",
        "Bars of precision and recall for each threshold in the table to the left.",
        top=1.12,
        x_fmt="0.00",
    )
    default = f"The usual default of {USUAL_DEFAULT} acts on {{default_acted:n}} emails"
    return [
        Step(
            "Walk the threshold",
            "Fill in the first row, then fill down. F1 is 2 × precision × recall ÷ (precision + recall).",
            [
                Computed("delays", "Real delays in all", "SUM(labels)", "0"),
                Table(walk, len(given.walk_threshold), fewest_rows=2),
                Finding(
                    "about_default",
                    default + ", the same ones as {default_twin:g}. A default is a choice too.",
                    cases={("default_twin", NONE): default + ", which matches no row here."},
                    after=["walk_precision", "walk_recall"],
                ),
            ],
            chart=chart,
        ),
        Step(
            "Choose for each use",
            "One use rewrites the delivery date with nobody looking: like a car alarm, it does harm when it goes off "
            "for nothing. The other routes the email to a person: like a smoke detector, it does harm when it stays "
            "quiet. Take the best row on the metric that matters, and break a tie on the other. If rows tie on both, "
            "take the higher for rewriting and the lower for routing.",
            [
                Choice(
                    "beaten_threshold",
                    "A row is beaten if another is better on one metric and no worse on the other. Which is the "
                    "lowest beaten threshold?",
                    THRESHOLDS,
                    winner("walk_threshold", "beaten_rank"),
                    "More than one row may be beaten. Work up from the lowest threshold.",
                    "0.00##",
                ),
                Choice(
                    "rewrite_metric",
                    "Which metric leads for rewriting dates?",
                    METRICS,
                    '"precision"',
                    "Which mistake changes a record that nobody checks?",
                ),
                Choice(
                    "rewrite_threshold",
                    "Which threshold for rewriting dates?",
                    THRESHOLDS,
                    winner("walk_threshold", "rewrite_rank"),
                    "Avoid wrong yeses first. Among equals, catch the most.",
                    "0.00##",
                ),
                Choice(
                    "route_metric",
                    "Which metric leads for routing to a person?",
                    METRICS,
                    '"recall"',
                    "A person can dismiss a false alarm. What can they not fix?",
                ),
                Choice(
                    "route_threshold",
                    "Which threshold for routing to a person?",
                    THRESHOLDS,
                    winner("walk_threshold", "route_rank"),
                    "Avoid misses first. Among equals, raise the fewest false alarms.",
                    "0.00##",
                ),
                Finding(
                    "two_uses",
                    "Rewriting dates calls for {rewrite_threshold:g}, and routing for "
                    "{route_threshold:g}. F1 picks {f1_pick:g} for both, because it cannot tell the uses apart.",
                    cases={("rewrite_threshold", NONE): "No row has both metrics defined, so none can be chosen."},
                ),
                Explain(
                    "why_two",
                    "In a sentence: why can one model need two thresholds?",
                    "A wrong yes corrupts a date when the model acts alone but costs a glance when a person reads "
                    "it, so the first use guards precision and the second guards recall.",
                ),
            ],
        ),
    ]


def f_beta(given: Inputs) -> Step:
    columns = [
        Computed("beta_threshold", "Threshold", "@walk_threshold", "0.00##"),
        Computed("beta_caught", "Caught", "@walk_caught", "0"),
        Computed("beta_wrong", "Wrong yeses", "@walk_acted-@walk_caught", "0"),
        Computed("beta_missed", "Missed", "delays-@walk_caught", "0"),
        Task(
            "walk_fbeta",
            "F-beta",
            share("(1+beta^2)*@beta_caught", "(1+beta^2)*@beta_caught+beta^2*@beta_missed+@beta_wrong"),
            "0.000",
            "Beta squared weighs the misses; wrong yeses weigh 1.",
            [
                Mistake(
                    share("(1+beta)*@beta_caught", "(1+beta)*@beta_caught+beta*@beta_missed+@beta_wrong"),
                    "Beta is squared wherever it appears.",
                )
            ],
            zero_may_be_undefined=True,
        ),
    ]
    picks = "At a beta of {beta:g}, F-beta picks {fbeta_pick:g}. "
    return Step(
        "Tilt the balance",
        "F-beta is (1 + beta²) × caught ÷ ((1 + beta²) × caught + beta² × missed + wrong yeses). Fill the column, "
        "then move beta and watch for the pick to change.",
        [
            Given("beta", "Beta", Domain("number", "0.0##", 0.01, 100)),
            Table(columns, len(given.walk_threshold)),
            Finding(
                "about_beta",
                picks + "It ranks {rewrite_threshold:g} and {route_threshold:g} equally at a beta of "
                "{crossover:.3f}. Beta is a preference, not a limit on risk.",
                cases={("crossover", "undefined"): picks + "Beta is a preference, not a limit on risk."},
            ),
        ],
        optional=True,
    )


def lesson(given: Inputs) -> Lesson:
    scenario = (
        f"A model has scored {len(given.scores)} emails for being a delay notice, and we know which really are (1) and "
        "which are not (0). Precision asks how often its yes is right; recall asks how many of the real delays it "
        "finds."
    )
    steps = [predict("On these emails, can a lower threshold give a higher precision?", "SUM(rises)>0")]
    return Lesson(
        [
            Sheet("Walk", "Walk the threshold", scenario, [*steps, *one_threshold(given), *the_walk(given)]),
            Sheet(
                "F-beta",
                "One score for both metrics",
                "F-beta folds precision and recall into one number. A beta "
                "below 1 favours precision, and one above 1 favours recall.",
                [f_beta(given)],
            ),
        ],
        workings(len(given.scores), len(given.walk_threshold)),
        discussion=[
            (
                "Who chose the threshold in a system that runs on the usual default?",
                "Nobody did, yet it fixes how many wrong yeses and misses there are. A default needs the same defence "
                "as any other row.",
            ),
            (
                "Why not maximise F1 and be done?",
                "F1 gives one pick whatever a yes sets off. The two uses pay for different mistakes, so at least one "
                "of them is usually served badly.",
            ),
        ],
    )
