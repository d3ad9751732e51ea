"""What the learner sees and does, sheet by sheet."""

from labkit import Kind, Status
from labkit.labs import common
from labkit.labs.action_table.answers import KEEP_A_PERSON, NO_ALERT_COUNT, SPARE_ROWS, Inputs
from labkit.labs.action_table.status import FLAGS, ROW_WORKINGS, STATUS, WORDING, when_sound
from labkit.model.domains import CASES, COUNT, DAY, FINE_PERCENT, PERCENT, RATE, WEIGHT, WHOLE, Domain
from labkit.model.fields import TEXT, Choice, Computed, Entry, Explain, Finding, Goal, Prediction, Tone, Working
from labkit.model.formula import literal
from labkit.model.lab import Lesson, Sheet, Step, Table
from labkit.model.values import show
from labkit.numbers.readiness import METRICS

PROSE = Domain("text", high=200)
DECIDE = [
    Entry("action", "Action", PROSE, note="What the system does on a yes. Repeat the same words for each record type."),
    Entry("record_type", "Record type", PROSE, note="The kind of case that this row covers."),
    Entry(
        "kind",
        "Kind",
        Domain("text", options=tuple(Kind)),
        note="Action: a yes changes something. Safety net: a yes alerts a person.",
    ),
    Entry(
        "wrong_yes", "What a wrong yes does", PROSE, note="What happens when the system says yes and should not have."
    ),
    Entry("wrong_no", "What a wrong no does", PROSE, note="What happens when the system says no and should not have."),
    Entry(
        "metric",
        "Metric",
        Domain("text", options=tuple(METRICS)),
        note="The metric that you will choose the threshold by.",
    ),
    Entry(
        "yes_weight",
        "Weight of a wrong yes",
        WEIGHT,
        note="The wrong weight of an action, or the false-alarm weight of a safety net.",
    ),
    Entry(
        "no_weight",
        "Weight of a wrong no",
        WEIGHT,
        note="The review weight of an action, or the miss weight of a safety net.",
    ),
    Entry(
        "threshold",
        "Threshold",
        Domain("number", "0.00####", -1e12, 1e12),
        note="The threshold that your walk supports.",
    ),
    Entry(
        "severe_means", "What counts as severe", PROSE, note="The kind of error that the owner will hardly tolerate."
    ),
    Entry("severe_limit", "Severe limit", RATE, note="The most severe errors per case checked, such as 0.5%."),
    Entry("owner", "Owner", PROSE, note="The role that owns the limit."),
]
EVIDENCE = [
    Entry("cases", "Cases in all", CASES, note="Every case in the sample."),
    Entry(
        "checked",
        "Cases checked",
        COUNT,
        note="Action: the yeses that were checked. Safety net: the cases that really needed an alert.",
    ),
    Entry("errors", "Errors", COUNT, note="Among the cases checked. Action: wrong yeses. Safety net: misses."),
    Entry("severe_errors", "Severe errors", COUNT, note="How many of those errors were severe."),
    Entry(
        "said_yes",
        "Times it said yes",
        COUNT,
        note="Optional. For an action, leave it blank if every yes was checked. A safety net with a capacity needs it.",
    ),
    Entry("error_limit", "Error limit", RATE, note="Optional. The most errors per case checked, such as 1%."),
    Entry("capacity", "Capacity", COUNT, note="Optional. How many of the sample's cases people could handle."),
    Entry("limit_agreed", "Limit agreed on", DAY, note="Optional. A date, such as 2026-02-02."),
    Entry("evidence_gathered", "Evidence gathered on", DAY, note="Optional. A date, such as 2026-03-02."),
]
STATUS_TONES: dict[str, Tone] = {
    "Ready": "good",
    "Inc": "quiet",
    "Inv": "bad",
    "Lim": "bad",
    "Over": "bad",
    "Not": "warn",
}
ROW_NAME = 'IF(@started=0,"",TRIM(@action)&" / "&TRIM(@record_type))'


def start(given: Inputs) -> Sheet:
    errors, checked = (show((*column, None, None)[1]) for column in (given.errors, given.checked))
    steps = [
        Step(
            "Predict",
            "Two worked examples head the table. Answer before you look at them.",
            [
                Prediction(
                    "prediction",
                    f"The second made {errors} errors in {checked} checks. Will it be ready for sign-off?",
                    ("Yes", "No"),
                    f'IF(status[1]={literal(WORDING[Status.READY])},"Yes","No")',
                    after=["rows_complete"],
                ),
            ],
        ),
        Step(
            "Warm up",
            "",
            [
                Choice(
                    "refund_metric",
                    "A yes pays a refund with nobody looking. Which metric leads?",
                    ("precision", "recall", "accuracy"),
                    '"precision"',
                    "Does the yes change something, or alert someone?",
                ),
                Choice(
                    "may_differ",
                    "One action covers invoices and credit notes. What may differ between the two?",
                    ("The threshold", "The severe limit", "Both", "Neither"),
                    '"The threshold"',
                    "Scores behave differently by type. Does the owner's tolerance?",
                ),
                Choice(
                    "when_unproven",
                    "A row has too little evidence. What happens to the action for now?",
                    ("Automate it anyway", "Raise the limit", KEEP_A_PERSON),
                    literal(KEEP_A_PERSON),
                    "Not yet shown to be safe is not the same as safe.",
                ),
            ],
        ),
    ]
    scenario = (
        "Pick a workflow of your own in which a score decides something. You will give each action and record type a "
        'row: first what you decide, then the evidence, then the result. An honest "not ready" is a full answer.'
    )
    return Sheet("Start", "The action table", scenario, steps)


def sign_off(rows: int) -> Sheet:
    metric = f'IF(@is_action=1,"{Kind.ACTION.metric}",IF(@is_net=1,"{Kind.SAFETY_NET.metric}",""))'
    coverage = f'IF(@workload="","{NO_ALERT_COUNT}",(@cases-@workload)/@cases)'
    columns = [
        Computed("signed_row", "Action / record type", ROW_NAME, TEXT, room=55),
        Computed("signed_threshold", "Threshold", when_sound("@threshold"), "0.00####"),
        Computed("kind_metric", "Metric for its kind", metric, TEXT),
        Computed("coverage", "Coverage", when_sound(coverage), PERCENT),
        Computed("signed_checked", "Cases checked", when_sound("@checked"), WHOLE),
        Computed("risk", "Risk", when_sound(common.share("@errors", "@checked")), FINE_PERCENT),
        Computed("risk_bound", "Risk bound", when_sound(common.bound("@errors", "@checked")), FINE_PERCENT),
        Computed("severe_bound", "Severe bound", when_sound(common.bound("@severe_errors", "@checked")), FINE_PERCENT),
        Computed("signed_limit", "Severe limit", when_sound("@severe_limit"), RATE.fmt),
        Computed(
            "sample_needed",
            "Sample needed",
            when_sound(f'IFERROR({common.clean_sample("@tightest")},"undefined")'),
            WHOLE,
        ),
        Computed("signed_status", "Status", '@status&IF(@flags="","",". "&@flags)', TEXT, tones=STATUS_TONES, room=90),
        Computed("signed_owner", "Owner, to sign and date", "TRIM(@owner)", TEXT, room=20),
    ]
    summary = "{rows_ready:n} of {rows_started:n} rows ready for sign-off. Every other row still needs a person."
    step = Step(
        "Read the result",
        "Risk is errors per case checked, and a bound is how high its rate could be, with 95% confidence. The sample "
        "needed is how many checks with no errors would show the tightest limit. Print this sheet for the owners.",
        [Finding("summary", summary), Table(columns, rows)],
    )
    widths = (170, 80, 85, 80, 72, 80, 80, 80, 68, 70, 215, 165)
    return Sheet("Sign-off", "Result and sign-off", "Nothing to type here.", [step], widths=widths)


def finish() -> Sheet:
    step = Step(
        "Check your table",
        "These are marked. Whether a row is ready is not.",
        [
            Goal(
                "rows_complete",
                "You have a row of your own, and each one is complete and valid.",
                "IF(AND(SUM(own)>0,SUMPRODUCT(own,sound)=SUM(own)),1,0)",
                "add a row, and read its status.",
            ),
            Goal(
                "metrics_fit",
                "Each of your rows names a metric that fits its kind.",
                "IF(AND(SUMPRODUCT(own,names_metric)>0,SUMPRODUCT(own,misfit)=0),1,0)",
                "ask which mistake nobody sees.",
            ),
            Goal(
                "limits_agree",
                "Each of your actions has one severe limit, whatever the record type.",
                "IF(AND(SUMPRODUCT(own,has_limit)>0,SUMPRODUCT(own,conflict)=0),1,0)",
                "give each action one limit.",
            ),
            Explain(
                "next_step",
                "In a sentence: what must happen next for your least ready row?",
                "Credit notes stay with a clerk until a fresh sample, large enough to show the limit that the "
                "controller has already agreed, comes back clean.",
            ),
        ],
    )
    return Sheet("Finish", "Before you hand in", "Your rows are the ones that are not worked examples.", [step])


def lesson(given: Inputs) -> Lesson:
    rows = len(given.examples) + SPARE_ROWS
    evidence = [
        Computed("evidence_row", "Action / record type", ROW_NAME, TEXT, room=55),
        *EVIDENCE,
        Computed("status", "Status", STATUS, TEXT, tones=STATUS_TONES, room=80),
        Computed("flags", "Flags", FLAGS, TEXT, tones={"Metric": "warn", "Severe": "warn"}, room=55),
    ]
    decide = Step(
        "Describe each action",
        "Use the first empty row, and fill every column. Select a cell for help. The worked examples are illustrative.",
        [Table(DECIDE, rows, fewest_rows=2)],
    )
    gather = Step(
        "Add the evidence",
        "The first four counts are needed and the rest is optional. The status says what is still missing.",
        [Table(evidence, rows)],
    )
    identity = '@action_key&"|"&LOWER(TRIM(@record_type))'
    own = f"IF(OR({','.join(f'{identity}={literal(example)}' for example in given.examples)}),0,@started)"
    return Lesson(
        [
            start(given),
            Sheet(
                "Decide",
                "Decide",
                "One score may drive two actions. Each gets its own row, metric and threshold.",
                [decide],
                widths=(135, 95, 85, 150, 150, 80, 72, 72, 80, 150, 68, 108),
            ),
            Sheet(
                "Evidence",
                "Evidence",
                "Each row here continues the same row of the Decide sheet.",
                [gather],
                widths=(170, 68, 72, 64, 64, 68, 64, 74, 92, 92, 240, 177),
            ),
            sign_off(rows),
            finish(),
        ],
        [
            *(Working(name, name, formula, rows) for name, formula in (ROW_WORKINGS | {"own": own}).items()),
            Working("rows_started", "Rows started", "SUM(started)"),
            Working("rows_ready", "Rows ready", f"SUMPRODUCT(--(status={literal(WORDING[Status.READY])}))"),
        ],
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
