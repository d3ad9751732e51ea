"""The core of the walk: one threshold, then four, then one for each use."""

from labkit.labs.common import NONE, Metric, beaten_by, predict, share, winner
from labkit.labs.threshold_walk.answers import Inputs
from labkit.labs.threshold_walk.further import THRESHOLDS, further_sheets, metric_mistakes
from labkit.labs.threshold_walk.story import Outcome, Story, Subject, subjects
from labkit.model.domains import BINARY, PERCENT, SCORE
from labkit.model.fields import TEXT, Choice, Computed, Finding, Given, Mistake, Task, Working
from labkit.model.formula import literal
from labkit.model.lab import Chart, Lesson, Sheet, Step, Table
from labkit.numbers.walk import USUAL_DEFAULT

_SHORT = "Does the range reach the last row?"


def decide(given: Inputs) -> Step:
    rows = range(len(given.scores))
    cases = [
        Given("scores", "Score", SCORE),
        Given("labels", "Real delay", BINARY),
        Task(
            "acts",
            label="Model acts",
            formula="IF(@scores>=threshold,1,0)",
            fmt="0",
            hint="Give 1 when the score reaches the threshold cell, and 0 otherwise.",
            example='IF picks one of two results: =IF(A2>=$H$1,"pass","fail"). The $ signs keep H1 fixed as you copy.',
            mistakes=[
                Mistake("IF(@scores>threshold,1,0)", "Does a score equal to the threshold act?"),
                Mistake("IF(@scores<threshold,1,0)", "That is the wrong way round: high scores act."),
            ],
        ),
        Computed("caught", "Caught", 'IF(ISBLANK(@acts),"",IFERROR(@acts*@labels,""))', "0", live=True),
        Computed("subject", "Subject (made up)", list(map(literal, subjects(given.labels))), TEXT, span=3),
        Computed(
            "outcome",
            "Outcome",
            "IF(@acts=1,IF(@labels=1,Outcome.CAUGHT,Outcome.WRONG_YES),IF(@labels=1,Outcome.MISSED,Outcome.LEFT_ALONE))",
            TEXT,
            tones={Outcome.WRONG_YES: "bad", Outcome.MISSED: "warn"},
        ),
        Working("email_number", formula=[str(row + 1) for row in rows]),
        Working("delay_score", formula="@scores*@labels"),
        Working("other_score", formula="@scores*(1-@labels)"),
        Working("threshold_line", formula="threshold"),
    ]
    return Step(
        "Decide each one",
        text="The model acts when a score is at or above the threshold. Write an IF that gives 1 or 0, pin the "
        "threshold with $, and copy it down.",
        blocks=[Given("threshold", "Threshold", SCORE), Table(cases, len(rows), fewest_rows=2)],
        chart=Chart(
            "Scores against the threshold",
            kind="stacked",
            x="email_number",
            x_title="Row, from the top",
            series={"{positives}": "delay_score", "others": "other_score"},
            y_title="Score",
            fmt="0.00",
            alt="A bar for each score, coloured by its label, with a line at the threshold.",
            top=1,
            level=("threshold", "threshold_line"),
        ),
        label_width=390,  # So that an unpinned reference slides onto blanks, and shows at once.
    )


def measure(given: Inputs) -> Step:
    in_precision, in_recall = metric_mistakes("caught_total", "acted_total", "SUM(labels)", sum(given.labels))
    caught_short = "SUM(caught[:-1])"
    return Step(
        "Measure it",
        text="Precision is how often a yes is right; recall, how many {positives} are caught. With nothing to divide "
        "by, show a word.",
        blocks=[
            Task(
                "acted_total",
                label="Acted on, in all",
                formula="SUM(acts)",
                fmt="0",
                hint="Add up the column that you wrote.",
                example="SUM adds a range, so it counts its ones: =SUM(H2:H9).",
                mistakes=[Mistake("SUM(acts[:-1])", _SHORT), Mistake("COUNT(acts)", "That counts the zeros too.")],
            ),
            Task(
                "caught_total",
                label="Caught, in all",
                formula="SUM(caught)",
                fmt="0",
                hint="Add up the column of catches.",
                example="SUM adds a range, so it counts its ones: =SUM(H2:H9).",
                mistakes=[
                    Mistake(caught_short, _SHORT),
                    Mistake("SUM(labels)", "Those are all the {positives}. Count the caught ones."),
                ],
            ),
            Task(
                "precision",
                label="Precision: caught ÷ acted on",
                formula=share("caught_total", "acted_total"),
                fmt=PERCENT,
                hint="Divide one of your two totals by the other.",
                example='/ divides: =H2/H3. To show a word in place of #DIV/0!, write =IF(H3=0,"undefined",H2/H3).',
                mistakes=[*in_precision, Mistake(share(caught_short, "SUM(acts[:-1])"), _SHORT)],
            ),
            Task(
                "recall",
                label="Recall: caught ÷ {positives}",
                formula=share("caught_total", "SUM(labels)"),
                fmt=PERCENT,
                hint="Divide your catches by the sum of the {positives}.",
                example="A SUM can stand in a division: =H2/SUM(G2:G9).",
                mistakes=[*in_recall, Mistake(share("caught_total", "SUM(labels[:-1])"), _SHORT)],
            ),
        ],
        label_width=220,
    )


def choose(given: Inputs) -> Step:
    measured, precision, recall = ["precision", "recall"], ("p_ranked", ">"), ("r_ranked", ">")
    walk = [
        Given("walk_threshold", "Threshold", SCORE),
        Computed("walk_acted", "Acted on", "SUMPRODUCT(--(scores>=@walk_threshold))", "0"),
        Computed("walk_caught", "Caught", "SUMPRODUCT((scores>=@walk_threshold)*labels)", "0"),
        Computed("walk_missed", "Missed", "SUM(labels)-@walk_caught", "0"),
        Computed("walk_wrong", "Wrong yes", "@walk_acted-@walk_caught", "0"),
        Computed("row_precision", "Precision", share("@walk_caught", "@walk_acted"), PERCENT, after=measured),
        Computed("row_recall", "Recall", share("@walk_caught", "SUM(labels)"), PERCENT, after=measured),
        Working("ranked", formula="IF(COUNT(@row_precision,@row_recall)=2,1,0)"),
        Working("p_ranked", formula="IF(@ranked=1,@row_precision,-1)"),
        Working("r_ranked", formula="IF(@ranked=1,@row_recall,-1)"),
        Working("rises", formula="@ranked*SUMPRODUCT(ranked*(walk_threshold>@walk_threshold)*(p_ranked<@p_ranked))"),
        Working("rewrite_rank", formula=beaten_by(precision, recall, ("walk_threshold", ">"), among="ranked")),
        Working("route_rank", formula=beaten_by(recall, precision, ("walk_threshold", "<"), among="ranked")),
    ]
    return Step(
        "Choose a threshold for each use",
        text="Like a car alarm, {action} with nobody looking does harm when it goes off wrongly. Like a smoke "
        "detector, {alert} does harm when it stays quiet. Take the best row on the measure that guards against that "
        "harm, and break a tie on the other.",
        blocks=[
            Table(walk, len(given.walk_threshold), fewest_rows=2),
            Choice(
                "rewrite_threshold",
                label="Which threshold for {action}?",
                options=THRESHOLDS,
                formula=winner("walk_threshold", "rewrite_rank"),
                hint="Best precision, then best recall, then the highest.",
                fmt="0.00##",
            ),
            Choice(
                "route_threshold",
                label="Which threshold for {alert}?",
                options=THRESHOLDS,
                formula=winner("walk_threshold", "route_rank"),
                hint="Best recall, then best precision, then the lowest.",
                fmt="0.00##",
            ),
            Finding(
                "two_uses",
                "One model, two uses: {rewrite_threshold:g} for {action}, and {route_threshold:g} for {alert}.",
                cases={("rewrite_threshold", NONE): "No row has both measures defined, so none can be chosen."},
            ),
        ],
        chart=Chart(
            "Precision and recall at each threshold",
            kind="bars",
            x="walk_threshold",
            x_title="Threshold",
            series={"Precision": "row_precision", "Recall": "row_recall"},
            y_title="Share",
            fmt="0%",
            alt="Bars of precision and recall for each threshold in the table to the left.",
            top=1.12,
            x_fmt="0.00",
        ),
    )


def lesson(given: Inputs) -> Lesson:
    walk = Sheet(
        "Walk",
        title="Walk the threshold",
        scenario="A model has scored {count} {cases} for {scored_for}. We know which really are (1) and which are not "
        "(0).",
        steps=[
            predict("Can a lower threshold raise the share of yeses that are right?", "SUM(rises)>0"),
            decide(given),
            measure(given),
            choose(given),
        ],
        widths=(78, 80, 84, 70, 78, 76, 76, 132, 80, 86),
    )
    return Lesson(
        [walk, *further_sheets(given)],
        facts={
            **{noun.name.lower(): noun for noun in Story},
            "count": len(given.scores),
            "default": USUAL_DEFAULT,
        },
        terms=[Story, Subject, Outcome, Metric],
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
