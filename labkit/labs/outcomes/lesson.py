"""What the learner sees and does, sheet by sheet."""

from dataclasses import replace

from labkit import Release, Response
from labkit.labs.common import FIRST_COLUMN_WIDE, at_most, predict, share, zero_for_undefined
from labkit.labs.outcomes.answers import DAY_MINUTES, LIVE_TEST, Inputs
from labkit.model.domains import BINARY, COUNT, MOMENT, PERCENT, RATE, WHOLE, Domain
from labkit.model.fields import TEXT, Choice, Computed, Explain, Finding, Given, Mistake, Task, Working
from labkit.model.lab import Chart, Lesson, Rule, Sheet, Step, Table

MAYBE_MOMENT = replace(MOMENT, optional=True)


def the_log(given: Inputs) -> Sheet:
    minutes, stamped = f"ROUND((@answered-@arrived)*{DAY_MINUTES},3)", '@counted=1,@answered<>""'
    in_cohort = f"ROUND((@arrived-cohort_start)*{DAY_MINUTES},3)>=0,ROUND((@arrived-cohort_end)*{DAY_MINUTES},3)<0"
    log = [
        Given("arrived", "Arrived", MOMENT),
        Given("answered", "Qualified first response", MAYBE_MOMENT),
        Given("urgent", "Urgent", BINARY),
        Given("eligible", "Eligible", BINARY),
        Computed("counted", "Counted", f"IF(AND({in_cohort}),@urgent*@eligible,0)", "0"),
        Task(
            "in_time",
            "In time",
            f"IF(AND({stamped},{minutes}<=window_minutes),1,0)",
            "0",
            "Give 1 for a counted incident with a response inside the window, else 0.",
            [
                Mistake(
                    f"IF(AND({stamped},{minutes}<window_minutes),1,0)",
                    "Exactly on the window counts. Use <=, and ROUND the minutes.",
                ),
                Mistake(
                    f"IF(AND(@counted=1,{minutes}<=window_minutes),1,0)",
                    "A blank response is a failure, not a fast one.",
                ),
                Mistake(
                    f'IF(AND(@answered<>"",{minutes}<=window_minutes),1,0)', "Only a counted incident can be in time."
                ),
            ],
        ),
        Computed(
            "response",
            "Outcome",
            f'IF(@counted=0,"{Response.OUTSIDE}",IF(@in_time=1,"{Response.IN_TIME}",'
            f'IF(@answered="","{Response.MISSING}","{Response.LATE}")))',
            TEXT,
            tones={Response.IN_TIME: "good", Response.LATE: "bad", Response.MISSING: "bad", Response.OUTSIDE: "quiet"},
        ),
    ]
    missing = 'SUMPRODUCT(counted*(answered=""))'
    steps = [
        predict(
            "A new system answers more urgent incidents in time. Is that enough to release it?",
            "1=0",
            after=["release"],
        ),
        Step(
            "Fix the population and the period",
            "An incident is counted if it arrived within the cohort, is eligible "
            "for the service, and was judged urgent by people, apart from the model.",
            [
                Given("cohort_start", "Cohort starts", MOMENT, span=2),
                Given(
                    "cohort_end",
                    "Cohort ends",
                    MOMENT,
                    span=2,
                    note="An arrival at this very minute belongs to the next one.",
                ),
                Given(
                    "observed_until",
                    "Log read at",
                    MOMENT,
                    span=2,
                    note="Late enough for the last arrival to get its full window.",
                ),
                Given("window_minutes", "Window, in minutes", Domain("whole", WHOLE, 1, 100_000)),
            ],
        ),
        Step(
            "Mark each incident",
            'Give 1 when three things hold (use AND): the incident is counted, its response is not "", and its '
            "minutes are within the window. For the minutes, multiply the difference of the two times by "
            f"{DAY_MINUTES} and ROUND to 3 places, or a response exactly on the window may fail. The log is "
            "illustrative.",
            [Table(log, len(given.arrived))],
        ),
        Step(
            "Compute the primary rate",
            'Divide the incidents in time by those counted; with none counted, it is "undefined". A missing timestamp '
            'is a failure, and is also reported apart: count the counted rows whose response is "" (try COUNTIFS).',
            [
                Task(
                    "primary_rate",
                    "Share answered in time",
                    share("SUM(in_time)", "SUM(counted)"),
                    PERCENT,
                    "Incidents in time, over incidents counted.",
                    [
                        Mistake(
                            share("SUM(in_time)", f"SUM(counted)-{missing}"),
                            "A missing timestamp stays in the denominator.",
                        ),
                        Mistake("SUM(in_time)/COUNT(arrived)", "Divide by the counted incidents only."),
                        zero_for_undefined("SUM(in_time)", "SUM(counted)"),
                    ],
                ),
                Task(
                    "missing_stamps",
                    "Counted, with no timestamp",
                    missing,
                    "0",
                    'Count the rows that are counted and have a response of "".',
                    [Mistake('SUMPRODUCT(--(answered=""))', "Only among the counted incidents.")],
                ),
                Finding(
                    "primary_result",
                    "{in_time_total:n} of {counted_total:n} were answered in time. Of the rest, "
                    "{missing_stamps:n} had no timestamp.",
                    after=["primary_rate"],
                ),
            ],
        ),
    ]
    scenario = (
        "A model metric describes predictions. A business metric describes an outcome, and between the two stand the "
        "decision policy, the queue and people's work."
    )
    return Sheet(
        "Outcome", "Outcomes: the primary rate", scenario, steps, widths=(140, 140, 72, 72, 76, 72, 110, 110, 110, 110)
    )


def the_release(given: Inputs) -> Sheet:
    within = "IF(COUNT(@closed,@reopened)=2,IF(ROUND(@reopened-@closed,6)<=window_days,1,0),0)"
    closures = [
        Given("closed", "First closed", MAYBE_MOMENT, span=2),
        Given("reopened", "Reopened", MAYBE_MOMENT, span=2),
        Computed("state", "State", 'IF(@closed="","Still open","Closed")', TEXT),
        Computed("reopened_in_window", "Inside the window", within, "0"),
    ]
    counts = [
        Computed("arm", "System", ['"A, current"', '"B, new"'], TEXT),
        Given("arm_urgent", "Urgent", COUNT),
        Given("arm_in_time", "In time", COUNT),
        Given("arm_closed", "Closed", COUNT),
        Given("arm_reopened", "Reopened", COUNT),
        Computed("arm_open", "Still open", "@arm_urgent-@arm_closed", WHOLE),
    ]
    rates = [
        Computed("rate_arm", "System", "@arm", TEXT),
        Task("arm_rate", "Primary rate", share("@arm_in_time", "@arm_urgent"), PERCENT, "In time, over urgent."),
        Task(
            "arm_reopen_rate",
            "Reopen rate",
            share("@arm_reopened", "@arm_closed"),
            PERCENT,
            "Reopened, over closed.",
            [Mistake(share("@arm_reopened", "@arm_urgent"), "Only a closed incident can be reopened.")],
        ),
    ]
    gain = "(arm_rate[1]-arm_rate[0])"
    guardrail_holds = "IF(ISNUMBER(arm_reopen_rate[1]),arm_reopen_rate[1]<=reopen_limit,1=0)"
    gained = (
        f'IF(ISNUMBER(gain_points),IF(ROUND(gain_points,9)>0,"{Release.ALLOWED}","{Release.NO_GAIN}"),'
        f'"{Release.NO_GAIN}")'
    )
    chart = Chart(
        "The outcome and its guardrail",
        "bars",
        "arm",
        "System",
        {"In time": "arm_rate", "Reopened": "arm_reopen_rate"},
        "Share",
        "0%",
        "Bars of the primary rate and the reopen rate for each system.",
        top=1.12,
    )
    steps = [
        Step(
            "Measure the guardrail",
            "A guardrail has a limit, a denominator and a window, all agreed beforehand. Here "
            "it is reopens within the window, per closed incident. This illustrative log ran for the whole window.",
            [
                Given("window_days", "Window, in days", Domain("whole", WHOLE, 1, 3650)),
                Table(closures, len(given.closed)),
                Task(
                    "reopen_rate",
                    "Reopen rate",
                    share("SUM(reopened_in_window)", "COUNT(closed)"),
                    PERCENT,
                    "Reopens inside the window, over incidents closed.",
                    [
                        Mistake(share("COUNT(reopened)", "COUNT(closed)"), "A reopen after the window does not count."),
                        Mistake(
                            "SUM(reopened_in_window)/COUNT(reopened_in_window)", "An open incident cannot be reopened."
                        ),
                    ],
                ),
                Computed(
                    "still_open",
                    "Still open",
                    "COUNTBLANK(closed)",
                    "0",
                    note="Reported beside the rate: never closing would flatter it.",
                ),
            ],
        ),
        Step(
            "Compare two systems",
            "Give the gain both ways: in percentage points (write 2 for two points) and relative "
            "to A. The closures, the reopens and their limit are illustrative.",
            [
                Table(counts, 2, fewest_rows=2),
                Table(rates, 2),
                Task(
                    "gain_points",
                    "Gain, in points",
                    f'IFERROR(100*{gain},"undefined")',
                    "+0.0;-0.0;0.0",
                    "B's rate less A's, times 100.",
                    [
                        Mistake(gain, "Multiply by 100 to get points."),
                        Mistake(f"100*{gain}/arm_rate[0]", "That is the relative gain."),
                    ],
                ),
                Task(
                    "gain_relative",
                    "Gain, relative to A",
                    f'IFERROR({gain}/arm_rate[0],"undefined")',
                    "+0.0%;-0.0%;0.0%",
                    "The difference, over A's rate.",
                    [
                        Mistake(f"{gain}/arm_rate[1]", "Relative to A, the current system."),
                        Mistake(gain, "That is the plain difference."),
                    ],
                ),
            ],
            chart=chart,
        ),
        Step(
            "Decide",
            "",
            [
                Given("reopen_limit", "Limit on the reopen rate", RATE),
                Choice(
                    "release",
                    "What becomes of B's release?",
                    tuple(Release),
                    f'IF({guardrail_holds},{gained},"{Release.BLOCKED}")',
                    "Look at B's guardrail before its gain.",
                ),
                Finding(
                    "release_result",
                    "B: {release}. It differs from A by {gain_points:.1f} points, or {gain_relative:.1%}, "
                    "and reopens {arm_reopened[1]:n} of {arm_closed[1]:n} closed incidents.",
                ),
                Choice(
                    "offline_next",
                    "A model wins offline, on a test set kept apart from the data that chose its threshold. What next?",
                    ("Release it", LIVE_TEST, "Tune on the test set"),
                    f'"{LIVE_TEST}"',
                    "Offline results know nothing of queues or people.",
                ),
                Explain(
                    "no_cause",
                    "In a sentence: why do these counts not prove that B caused the difference?",
                    "Samples this small differ by chance, the two systems may share a queue, and their incidents may "
                    "not be alike.",
                ),
            ],
        ),
    ]
    scenario = "A team can answer faster by closing incidents carelessly. A guardrail watches for that."
    return Sheet("Release", "Outcomes: the guardrail and the release", scenario, steps, widths=FIRST_COLUMN_WIDE)


OWN_PLAN = Sheet(
    "Your plan",
    "Outcomes: your own plan",
    "Write down, before any test, how you would judge a model in your own workflow.",
    [
        Step(
            "Specify it",
            "",
            [
                Explain(
                    "own_outcome",
                    "Your primary outcome: its population, period and procedure.",
                    "The share of eligible urgent incidents arriving in one calendar month that get a qualified first "
                    "response within the window, with urgency audited apart from the model and missing timestamps "
                    "failing.",
                ),
                Explain(
                    "own_capacity",
                    "Your capacity limit: how much work, for whom, in what period.",
                    "No more escalations per shift than the on-call team handled on its busiest shift last quarter.",
                ),
                Explain(
                    "own_guardrail",
                    "Your guardrail: its limit, denominator and window.",
                    "Reopens within a week of first closure may not exceed one in twenty closed incidents, with those "
                    "still open reported beside the rate.",
                ),
            ],
        ),
    ],
)


def lesson(given: Inputs) -> Lesson:
    workings = [
        Working("in_time_total", "In time", "SUM(in_time)"),
        Working("counted_total", "Counted", "SUM(counted)"),
    ]
    rules = [
        Rule(
            "the log must be read at least a full window after the cohort ends",
            f"ROUND((observed_until-cohort_end)*{DAY_MINUTES},3)>=window_minutes",
            lambda g: round((g.observed_until - g.cohort_end) * DAY_MINUTES, 3) >= g.window_minutes,
        ),
        Rule(
            "a response cannot come before its arrival",
            'SUMPRODUCT((answered<>"")*(answered<arrived))=0',
            lambda g: all(b is None or b >= a for a, b in zip(g.arrived, g.answered, strict=True)),
        ),
        Rule(
            "a reopen must follow a closure",
            'SUMPRODUCT((reopened<>"")*((closed="")+(reopened<closed)))=0',
            lambda g: all(b is None or (a is not None and b >= a) for a, b in zip(g.closed, g.reopened, strict=True)),
        ),
        at_most("arm_in_time", "arm_urgent", "incidents in time cannot outnumber urgent ones"),
        at_most("arm_closed", "arm_urgent", "closed incidents cannot outnumber urgent ones"),
        at_most("arm_reopened", "arm_closed", "reopened incidents cannot outnumber closed ones"),
    ]
    discussion = [
        (
            "Recall rose, and response times did not move. How?",
            "The policy may have ignored the new flags, the queue may have been full, or people may have had no time. "
            "A prediction helps only if every later stage acts on it.",
        ),
        (
            "Why must urgency be judged apart from the model?",
            "Otherwise the incidents that it misses drop out of the denominator, and a worse model scores better.",
        ),
    ]
    return Lesson([the_log(given), the_release(given), OWN_PLAN], workings, rules, discussion)
