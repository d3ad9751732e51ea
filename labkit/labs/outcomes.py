"""From a model metric to a business outcome: a population, a period, a procedure and a guardrail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from random import Random

import labkit
from labkit import Closure, Incident, Release, Response
from labkit.labs.common import FIRST_COLUMN_WIDE, at_most, cycled, share, zero_for_undefined
from labkit.model.domains import BINARY, COUNT, MOMENT, PERCENT, RATE, WHOLE, Domain
from labkit.model.fields import TEXT, Choice, Computed, Explain, Finding, Given, Mistake, Prediction, Task, Working
from labkit.model.lab import Chart, Lab, Lesson, Probe, Rule, Sheet, Step, Table
from labkit.model.values import Answers, from_serial, to_serial
from labkit.numbers.counts import ratio

MAYBE_MOMENT = replace(MOMENT, optional=True)
DAY_MINUTES = 1440
LIVE_TEST = "Run a live test"


def at(minutes: float) -> float:
    """So many minutes after the lesson's working day begins."""
    return to_serial(datetime(2026, 3, 2, 9) + timedelta(minutes=minutes))


def times(minutes: Sequence[float | None]) -> tuple[float | None, ...]:
    return tuple(None if one is None else at(one) for one in minutes)


@dataclass(frozen=True)
class Inputs:
    cohort_start: float = at(0)
    cohort_end: float = at(480)
    observed_until: float = at(540)
    window_minutes: int = 30
    arrived: tuple[float, ...] = tuple(map(at, (-10, 5, 40, 95, 130, 200, 255, 320, 410, 470)))
    answered: tuple[float | None, ...] = times((5, 17, 70, 126, 140, None, 263, 365, 432, 495))
    urgent: tuple[int, ...] = (1, 1, 1, 1, 0, 1, 1, 1, 1, 1)
    eligible: tuple[int, ...] = (1, 1, 1, 1, 1, 1, 0, 1, 1, 1)
    window_days: int = 7
    closed: tuple[float | None, ...] = times((60, 180, 300, None, 420, 1500))
    reopened: tuple[float | None, ...] = times((None, 180 + 2 * DAY_MINUTES, 300 + 9 * DAY_MINUTES, None, None, None))
    arm_urgent: tuple[int, ...] = (100, 100)
    arm_in_time: tuple[int, ...] = (80, 86)
    arm_closed: tuple[int, ...] = (96, 90)
    arm_reopened: tuple[int, ...] = (4, 9)
    reopen_limit: float = 0.05


def the_log(given: Inputs) -> Sheet:
    minutes, stamped = f"ROUND((@answered-@arrived)*{DAY_MINUTES},3)", '@counted=1,@answered<>""'
    in_cohort = f"ROUND((@arrived-cohort_start)*{DAY_MINUTES},3)>=0,ROUND((@arrived-cohort_end)*{DAY_MINUTES},3)<0"
    log = [
        Given("arrived", "Arrived", MOMENT),
        Given("answered", "Qualified first response", MAYBE_MOMENT),
        Given("urgent", "Urgent", BINARY),
        Given("eligible", "Eligible", BINARY),
        Computed("counted", "Counted", f"IF(AND({in_cohort}),@urgent*@eligible,0)", "0"),
        Task("in_time", "In time", f"IF(AND({stamped},{minutes}<=window_minutes),1,0)", "0",
             "Give 1 for a counted incident with a response inside the window, else 0.",
             [Mistake(f"IF(AND({stamped},{minutes}<window_minutes),1,0)", "Exactly on the window counts. Use <=, and ROUND the minutes."),
              Mistake(f"IF(AND(@counted=1,{minutes}<=window_minutes),1,0)", "A blank response is a failure, not a fast one."),
              Mistake(f'IF(AND(@answered<>"",{minutes}<=window_minutes),1,0)', "Only a counted incident can be in time.")]),
        Computed("response", "Outcome", f'IF(@counted=0,"{Response.OUTSIDE}",IF(@in_time=1,"{Response.IN_TIME}",'
                 f'IF(@answered="","{Response.MISSING}","{Response.LATE}")))', TEXT,
                 tones={Response.IN_TIME: "good", Response.LATE: "bad", Response.MISSING: "bad", Response.OUTSIDE: "quiet"}),
    ]  # fmt: skip
    missing = 'SUMPRODUCT(counted*(answered=""))'
    steps = [
        Step("Predict", "Pick from the drop-down before you work anything out.", [
            Prediction("prediction", "A new system answers more urgent incidents in time. Is that enough to release it?",
                       ("Yes", "No"), '"No"', after=["release"]),
        ]),
        Step("Fix the population and the period", "An incident is counted if it arrived within the cohort, is eligible "
             "for the service, and was judged urgent by people, apart from the model.", [
            Given("cohort_start", "Cohort starts", MOMENT, span=2),
            Given("cohort_end", "Cohort ends", MOMENT, span=2, note="An arrival at this very minute belongs to the next one."),
            Given("observed_until", "Log read at", MOMENT, span=2, note="Late enough for the last arrival to get its full window."),
            Given("window_minutes", "Window, in minutes", Domain("whole", WHOLE, 1, 100_000)),
        ]),
        Step("Mark each incident", f"Give 1 when a counted incident had a response within the window, and 0 otherwise. "
             f"Times are in days, so multiply their difference by {DAY_MINUTES}, and ROUND it to 3 places: exactly on "
             "the window must count. A missing timestamp is a failure. The log is illustrative.",
             [Table(log, len(given.arrived))]),
        Step("Compute the primary rate", 'With no counted incidents the rate is "undefined".', [
            Task("primary_rate", "Share answered in time", share("SUM(in_time)", "SUM(counted)"), PERCENT,
                 "Incidents in time, over incidents counted.",
                 [Mistake(share("SUM(in_time)", f"SUM(counted)-{missing}"), "A missing timestamp stays in the denominator."),
                  Mistake("SUM(in_time)/COUNT(arrived)", "Divide by the counted incidents only."),
                  zero_for_undefined("SUM(in_time)", "SUM(counted)")]),
            Task("missing_stamps", "Counted, with no timestamp", missing, "0", 'Count the rows that are counted and have a response of "".',
                 [Mistake('SUMPRODUCT(--(answered=""))', "Only among the counted incidents.")]),
            Finding("primary_result", "{in_time_total:n} of {counted_total:n} were answered in time. Of the rest, "
                    "{missing_stamps:n} had no timestamp.", after=["primary_rate"]),
        ]),
    ]  # fmt: skip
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
        Task("arm_reopen_rate", "Reopen rate", share("@arm_reopened", "@arm_closed"), PERCENT, "Reopened, over closed.",
             [Mistake(share("@arm_reopened", "@arm_urgent"), "Only a closed incident can be reopened.")]),
    ]  # fmt: skip
    gain = "(arm_rate[1]-arm_rate[0])"
    guardrail_holds = "IF(ISNUMBER(arm_reopen_rate[1]),arm_reopen_rate[1]<=reopen_limit,1=0)"
    gained = f'IF(ISNUMBER(gain_points),IF(ROUND(gain_points,9)>0,"{Release.ALLOWED}","{Release.NO_GAIN}"),"{Release.NO_GAIN}")'
    chart = Chart(
        "The outcome and its guardrail", "bars", "arm", "System", {"In time": "arm_rate", "Reopened": "arm_reopen_rate"},
        "Share", "0%", "Bars of the primary rate and the reopen rate for each system.", top=1.12,
    )  # fmt: skip
    steps = [
        Step("Measure the guardrail", "A guardrail has a limit, a denominator and a window, all agreed beforehand. Here "
             "it is reopens within the window, per closed incident. This illustrative log ran for the whole window.", [
            Given("window_days", "Window, in days", Domain("whole", WHOLE, 1, 3650)),
            Table(closures, len(given.closed)),
            Task("reopen_rate", "Reopen rate", share("SUM(reopened_in_window)", "COUNT(closed)"), PERCENT,
                 "Reopens inside the window, over incidents closed.",
                 [Mistake(share("COUNT(reopened)", "COUNT(closed)"), "A reopen after the window does not count."),
                  Mistake("SUM(reopened_in_window)/COUNT(reopened_in_window)", "An open incident cannot be reopened.")]),
            Computed("still_open", "Still open", "COUNTBLANK(closed)", "0", note="Reported beside the rate: never closing would flatter it."),
        ]),
        Step("Compare two systems", "Give the gain both ways: in percentage points (write 2 for two points) and relative "
             "to A. The closures, the reopens and their limit are illustrative.", [
            Table(counts, 2, fewest_rows=2),
            Table(rates, 2),
            Task("gain_points", "Gain, in points", f'IFERROR(100*{gain},"undefined")', "+0.0;-0.0;0.0", "B's rate less A's, times 100.",
                 [Mistake(gain, "Multiply by 100 to get points."), Mistake(f"100*{gain}/arm_rate[0]", "That is the relative gain.")]),
            Task("gain_relative", "Gain, relative to A", f'IFERROR({gain}/arm_rate[0],"undefined")', "+0.0%;-0.0%;0.0%",
                 "The difference, over A's rate.",
                 [Mistake(f"{gain}/arm_rate[1]", "Relative to A, the current system."), Mistake(gain, "That is the plain difference.")]),
        ], chart=chart),
        Step("Decide", "", [
            Given("reopen_limit", "Limit on the reopen rate", RATE),
            Choice("release", "What becomes of B's release?", tuple(Release), f'IF({guardrail_holds},{gained},"{Release.BLOCKED}")',
                   "Look at B's guardrail before its gain."),
            Finding("release_result", "B: {release}. It differs from A by {gain_points:.1f} points, or {gain_relative:.1%}, "
                    "and reopens {arm_reopened[1]:n} of {arm_closed[1]:n} closed incidents."),
            Choice("offline_next", "A model wins offline, on a test set kept apart from the data that chose its threshold. What next?",
                   ("Release it", LIVE_TEST, "Tune on the test set"), f'"{LIVE_TEST}"', "Offline results know nothing of queues or people."),
            Explain("no_cause", "In a sentence: why do these counts not prove that B caused the difference?",
                    "Samples this small differ by chance, the two systems may share a queue, and their incidents may "
                    "not be alike."),
        ]),
    ]  # fmt: skip
    scenario = "A team can answer faster by closing incidents carelessly. A guardrail watches for that."
    return Sheet("Release", "Outcomes: the guardrail and the release", scenario, steps, widths=FIRST_COLUMN_WIDE)


OWN_PLAN = Sheet("Your plan", "Outcomes: your own plan", "Write down, before any test, how you would judge a model in your own workflow.", [
    Step("Specify it", "", [
        Explain("own_outcome", "Your primary outcome: its population, period and procedure.",
                "The share of eligible urgent incidents arriving in one calendar month that get a qualified first "
                "response within the window, with urgency audited apart from the model and missing timestamps failing."),
        Explain("own_capacity", "Your capacity limit: how much work, for whom, in what period.",
                "No more escalations per shift than the on-call team handled on its busiest shift last quarter."),
        Explain("own_guardrail", "Your guardrail: its limit, denominator and window.",
                "Reopens within a week of first closure may not exceed one in twenty closed incidents, with those "
                "still open reported beside the rate."),
    ]),
])  # fmt: skip


def lesson(given: Inputs) -> Lesson:
    workings = [
        Working("in_time_total", "In time", "SUM(in_time)"),
        Working("counted_total", "Counted", "SUM(counted)"),
    ]
    rules = [
        Rule("the log must be read at least a full window after the cohort ends",
             f"ROUND((observed_until-cohort_end)*{DAY_MINUTES},3)>=window_minutes",
             lambda g: round((g.observed_until - g.cohort_end) * DAY_MINUTES, 3) >= g.window_minutes),
        Rule("a response cannot come before its arrival", 'SUMPRODUCT((answered<>"")*(answered<arrived))=0',
             lambda g: all(b is None or b >= a for a, b in zip(g.arrived, g.answered, strict=True))),
        Rule("a reopen must follow a closure", 'SUMPRODUCT((reopened<>"")*((closed="")+(reopened<closed)))=0',
             lambda g: all(b is None or (a is not None and b >= a) for a, b in zip(g.closed, g.reopened, strict=True))),
        at_most("arm_in_time", "arm_urgent", "incidents in time cannot outnumber urgent ones"),
        at_most("arm_closed", "arm_urgent", "closed incidents cannot outnumber urgent ones"),
        at_most("arm_reopened", "arm_closed", "reopened incidents cannot outnumber closed ones"),
    ]  # fmt: skip
    discussion = [
        ("Recall rose, and response times did not move. How?",
         "The policy may have ignored the new flags, the queue may have been full, or people may have had no time. "
         "A prediction helps only if every later stage acts on it."),
        ("Why must urgency be judged apart from the model?",
         "Otherwise the incidents that it misses drop out of the denominator, and a worse model scores better."),
    ]  # fmt: skip
    return Lesson([the_log(given), the_release(given), OWN_PLAN], workings, rules, discussion)


def _moment(serial: float | None) -> datetime | None:
    return None if serial is None else from_serial(serial)


def expected(given: Inputs) -> Answers:
    log = zip(given.arrived, given.answered, given.urgent, given.eligible, strict=True)
    primary = labkit.response_rate(
        [
            Incident(from_serial(arrived), _moment(answered), bool(urgent), bool(eligible))
            for arrived, answered, urgent, eligible in log
        ],
        cohort_start=from_serial(given.cohort_start),
        cohort_end=from_serial(given.cohort_end),
        observed_until=from_serial(given.observed_until),
        window=timedelta(minutes=given.window_minutes),
    )
    closures = list(map(Closure, map(_moment, given.closed), map(_moment, given.reopened)))
    guardrail = labkit.reopen_rate(closures, window=timedelta(days=given.window_days))
    rates = list(map(ratio, given.arm_in_time, given.arm_urgent))
    reopen_rates = list(map(ratio, given.arm_reopened, given.arm_closed))
    comparison = labkit.compare_outcomes(rates[0], rates[1], guardrail=reopen_rates[1], limit=given.reopen_limit)
    return {
        **dict.fromkeys(("arm", "rate_arm"), ("A, current", "B, new")),
        "prediction": "No",
        "counted": [int(response is not Response.OUTSIDE) for response in primary.responses],
        "in_time": [int(response is Response.IN_TIME) for response in primary.responses],
        "response": primary.responses,
        "primary_rate": primary.rate,
        "missing_stamps": primary.missing,
        "in_time_total": primary.in_time,
        "counted_total": primary.counted,
        "reopened_in_window": list(map(int, guardrail.reopened)),
        "reopen_rate": guardrail.rate,
        "still_open": guardrail.still_open,
        "arm_open": [urgent - closed for urgent, closed in zip(given.arm_urgent, given.arm_closed, strict=True)],
        "arm_rate": rates,
        "arm_reopen_rate": reopen_rates,
        "gain_points": comparison.points,
        "gain_relative": comparison.relative,
        "release": comparison.release,
        "offline_next": LIVE_TEST,
    }


def with_waits(given: Inputs, waits: Sequence[int | None], reopens: Sequence[int | None]) -> Inputs:
    """The same arrivals and closures, with each response and reopen so many minutes later."""

    def later(start: float | None, minutes: int | None) -> float | None:
        return None if start is None or minutes is None else to_serial(from_serial(start) + timedelta(minutes=minutes))

    answered = tuple(map(later, given.arrived, cycled(waits, len(given.arrived))))
    return replace(
        given, answered=answered, reopened=tuple(map(later, given.closed, cycled(reopens, len(given.closed))))
    )


def probes(given: Inputs) -> Iterator[Probe[Inputs]]:
    rows, closures = len(given.arrived), len(given.closed)
    everyone = Inputs(
        at(0), at(600), at(700), 45, tuple(at(row * 37 % 600) for row in range(rows)), (), (1,) * rows, (1,) * rows,
        3, times([60 * row for row in range(closures)]), (), (140, 160), (91, 88), (125, 150), (11, 6), 0.04,
    )  # fmt: skip
    week = 3 * DAY_MINUTES
    yield Probe("every response exactly on another window", with_waits(everyone, [45], [week]))
    yield Probe("every response a minute late", with_waits(everyone, [46], [week + 1, 5]))
    mixed = replace(
        everyone, urgent=cycled((0, 1, 1), rows)[::-1], closed=(None, *everyone.closed[1:]), arm_in_time=(35, 120)
    )
    yield Probe("missing timestamps, some of them not counted", with_waits(mixed, [None, 12], [90, None, week + 9]))
    yield Probe("no timestamps at all", with_waits(replace(everyone, arm_reopened=(0, 7)), [None], [None]))
    nobody = replace(everyone, eligible=(0,) * rows, closed=(None,) * closures)
    zeros = replace(nobody, arm_urgent=(0, 0), arm_in_time=(0, 0), arm_closed=(0, 0), arm_reopened=(0, 0))
    yield Probe("nothing counted or closed", with_waits(zeros, [3], [None]))
    at_the_end = replace(everyone, arrived=cycled((at(600), at(0)), rows))
    yield Probe("arrivals on the cohort's edges", with_waits(at_the_end, [1], [1]))


def vary(given: Inputs, random: Random) -> Inputs:
    window, week, urgent = given.window_minutes, given.window_days * DAY_MINUTES, random.choice((100, 150, 200, 250))
    waits = [window, window + 1, None, *(random.randint(1, window * 3 // 2) for _ in given.arrived)][
        : len(given.arrived)
    ]
    reopens = [week // 3, week + 2 * DAY_MINUTES, *(random.choice((None, None, week // 7)) for _ in given.closed)][
        : len(given.closed)
    ]
    current = random.randrange(70, 86, 2)
    return replace(
        with_waits(given, random.sample(waits, len(waits)), random.sample(reopens, len(reopens))),
        arm_urgent=(urgent, urgent),
        arm_in_time=(urgent * current // 100, urgent * (current + random.randrange(4, 12, 2)) // 100),
        arm_closed=(urgent * 96 // 100, urgent * 90 // 100),
        arm_reopened=(urgent * random.randint(1, 4) // 100, urgent * random.randint(7, 14) // 100),
    )


def teaches(given: Inputs) -> bool:
    """The new system gains and is still blocked, and the log has a counted incident with no timestamp."""
    answers = expected(given)
    gains = given.arm_in_time[1] * given.arm_urgent[0] > given.arm_in_time[0] * given.arm_urgent[1]
    return gains and answers["release"] is Release.BLOCKED and answers["missing_stamps"] != 0


LAB = Lab(
    "outcomes", "Outcomes", "Judge a system by a business outcome and a guardrail.", 25,
    Inputs(), lesson, expected, probes, vary=vary, teaches=teaches,
)  # fmt: skip
