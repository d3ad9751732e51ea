"""What the learner sees and does, sheet by sheet."""

from labkit.labs.common import at_most, share, zero_for_undefined
from labkit.labs.rare_events.answers import BANDS, FEWER_FLAGS, HIGH, LOW, MIDDLE, MORE_RECALL, NEITHER, Inputs
from labkit.model.domains import AMOUNT, CASES, COUNT, PERCENT, RATE
from labkit.model.fields import Choice, Explain, Finding, Given, Mistake, Prediction, Task, Working
from labkit.model.lab import Chart, Lesson, Rule, Sheet, Step, Table


def the_lake(given: Inputs) -> Sheet:
    predict = Prediction(
        "prediction",
        f"A detector finds {RATE.show(given.match_recall)} of duplicate suppliers and flags "
        f"{RATE.show(given.false_flag_rate)} of other pairs. If {RATE.show(given.prevalence)} of pairs are duplicates, "
        "what share of its flags is right?",
        BANDS,
        f'IF(ISNUMBER(pair_precision),IF(ROUND(pair_precision,9)<0.25,"{LOW}",IF(ROUND(pair_precision,9)>0.75,"{HIGH}","{MIDDLE}")),"{LOW}")',
    )
    net = [
        Given("trout", "Trout in the lake", COUNT),
        Given("other_fish", "Other fish in the lake", COUNT),
        Given("landed", "Fish landed", COUNT),
        Given("trout_landed", "Trout among them", COUNT),
        Task(
            "net_precision",
            "Precision",
            share("trout_landed", "landed"),
            PERCENT,
            "What share of the catch is trout?",
            [
                Mistake(share("trout_landed", "trout"), "That is recall. Precision looks only at the catch."),
                zero_for_undefined("trout_landed", "landed"),
            ],
        ),
        Task(
            "net_recall",
            "Recall",
            share("trout_landed", "trout"),
            PERCENT,
            "What share of the lake's trout was landed?",
            [
                Mistake(share("trout_landed", "landed"), "That is precision. Recall looks at all the trout."),
                Mistake(f"trout_landed/{given.trout}", "Is the number of trout typed in?"),
            ],
        ),
        Task(
            "net_f1",
            "F1",
            share("2*trout_landed", "landed+trout"),
            "0.000",
            "Twice the product of the two, over their sum.",
            [Mistake("(net_precision+net_recall)/2", "That is the plain mean. F1 leans to the weaker of the two.")],
            zero_may_be_undefined=True,
        ),
    ]
    clinic = [
        Given("patients", "Patients", CASES),
        Given("ill", "Of whom are ill", COUNT),
        Given("ill_found", "Ill patients found", COUNT, note="Everyone else is called healthy."),
        Task(
            "clinic_accuracy",
            "Accuracy",
            "(patients-ill+ill_found)/patients",
            PERCENT,
            "Count every right call, the healthy included, over all patients.",
            [Mistake("(patients-ill)/patients", "An ill patient who is found is a right call too.")],
        ),
        Task(
            "clinic_recall",
            "Recall",
            share("ill_found", "ill"),
            PERCENT,
            "What share of the ill is found?",
            [Mistake("ill_found/patients", "Recall is per ill patient, not per patient.")],
        ),
        Choice(
            "revealing_metric",
            "Which metric shows up a test that finds nobody?",
            ("accuracy", "recall"),
            '"recall"',
            "Which one ignores the crowd of healthy people?",
        ),
        Finding(
            "clinic_result",
            "Accuracy is {clinic_accuracy:.1%} of {patients:n} patients, while recall is "
            "{clinic_recall:.0%} of {ill:n} ill.",
        ),
    ]
    steps = [
        Step("Predict", "Go with your instinct. You will work this out on the next sheet.", [predict]),
        Step(
            "Cast a net",
            'The net is meant for trout. Where you would divide by zero, show "undefined". F1 is 2 × '
            "precision × recall ÷ (precision + recall). To test your formulas, add trout to the lake; then set the "
            "trout landed to 0, and the fish landed too. Put them back.",
            net,
        ),
        Step(
            "Call everyone healthy",
            "Score a test that never raises a false alarm. Then let it find one ill patient, "
            "to test your formulas, and put that back.",
            clinic,
        ),
    ]
    return Sheet(
        "Lake", "Rare events: the lake and the clinic", "Two small cases first, where you can count everything.", steps
    )


def the_suppliers(given: Inputs) -> Sheet:
    count = [
        Given("pairs", "Pairs compared", CASES),
        Given("prevalence", "Share that really match", RATE),
        Given("match_recall", "Recall", RATE),
        Given("false_flag_rate", "False flags per non-match", RATE),
        Task("matches", "Real matches", "pairs*prevalence", AMOUNT, "The share that match, of all pairs."),
        Task("found", "Matches found", "matches*match_recall", AMOUNT, "Recall is the share of real matches found."),
        Task(
            "false_flags",
            "False flags",
            "(pairs-matches)*false_flag_rate",
            AMOUNT,
            "Apply the rate to the pairs that do not match.",
            [Mistake("pairs*false_flag_rate", "Nearly. A real match cannot be a false flag.")],
        ),
        Task(
            "pair_precision",
            "Precision",
            share("found", "found+false_flags"),
            "0.00%",
            "What share of all flags is right?",
            [
                Mistake(share("found", "false_flags"), "The flags include the right ones."),
                Mistake(share("found", "matches"), "That is recall."),
            ],
        ),
        Task(
            "pair_accuracy",
            "Accuracy",
            "(pairs-false_flags-(matches-found))/pairs",
            "0.0000%",
            "Take both kinds of mistake from all pairs.",
            [Mistake("1-false_flags/pairs", "A missed match is a mistake too.")],
        ),
        Finding("pair_result", "Accuracy is {pair_accuracy:.4%}, yet only {found:g} of {flags:g} flags are right."),
    ]
    curve = [
        Given("prevalences", "Share that match", RATE),
        Task(
            "curve_precision",
            "Precision",
            share("@prevalences*match_recall", "@prevalences*match_recall+(1-@prevalences)*false_flag_rate"),
            "0.00%",
            "Per pair: matches found, over matches found plus false flags.",
            [
                Mistake(
                    share("@prevalences*match_recall", "@prevalences*match_recall+false_flag_rate"),
                    "False flags come only from the share that does not match.",
                )
            ],
        ),
    ]
    chart = Chart(
        "Precision against prevalence",
        "bars",
        "prevalences",
        "Share of pairs that match",
        {"Precision": "curve_precision"},
        "Precision",
        "0%",
        "Bars of precision for each prevalence in the table to the left.",
        top=1.12,
        x_fmt=RATE.fmt,
    )
    # Halving the false flags scales the odds of a right flag by 2; finding every match, by 1 / recall.
    no_odds = "OR(prevalence=0,prevalence=1,false_flag_rate=0,match_recall=0.5)"
    remedy = f'IF({no_odds},"{NEITHER}",IF(match_recall>0.5,"{FEWER_FLAGS}","{MORE_RECALL}"))'
    steps = [
        Step("Count the flags", "These are expected counts, so they need not be whole. Do not round them.", count),
        Step(
            "Change only the prevalence",
            "Keep the detector as it is. Per pair, it finds share × recall, and wrongly flags (1 − share) × the "
            "false-flag rate. Find its precision from those two.",
            [Table(curve, len(given.prevalences))],
            chart=chart,
        ),
        Step(
            "Choose a remedy",
            "One remedy finds every match, for a recall of 100%. The other halves the false flags per non-match. Try "
            "each in the inputs at the top, and put them back.",
            [
                Choice(
                    "remedy",
                    "Which would raise precision more?",
                    (MORE_RECALL, FEWER_FLAGS, NEITHER),
                    remedy,
                    "Set recall to 100% and note precision. Undo that, and halve the false-flag rate.",
                ),
                Explain(
                    "why_precision_falls",
                    "In a sentence: why does precision fall when nothing in the detector changed?",
                    "False flags come from the non-matches, and when those far outnumber the matches even a tiny "
                    "rate of them swamps the real finds.",
                ),
            ],
        ),
    ]
    scenario = (
        "A detector compares supplier records in pairs and flags duplicates for a clerk. Hardly any pair matches."
    )
    return Sheet("Suppliers", "Rare events: duplicate suppliers", scenario, steps)


def lesson(given: Inputs) -> Lesson:
    return Lesson(
        [the_lake(given), the_suppliers(given)],
        [Working("flags", "Flags in all", "found+false_flags")],
        [
            Rule("the lake needs at least one fish", "trout+other_fish>0", lambda g: g.trout + g.other_fish > 0),
            at_most("trout_landed", "landed", "the trout landed cannot outnumber the fish landed"),
            at_most("trout_landed", "trout", "the trout landed cannot outnumber the trout in the lake"),
            Rule(
                "the net cannot land more other fish than there are",
                "landed-trout_landed<=other_fish",
                lambda g: g.landed - g.trout_landed <= g.other_fish,
            ),
            at_most("ill", "patients", "the ill cannot outnumber the patients"),
            at_most("ill_found", "ill", "the ill patients found cannot outnumber the ill"),
        ],
        [
            (
                "A vendor reports high precision on a test set that is half duplicates. What do you ask?",
                "For recall and the false-flag rate. Those carry over to our prevalence; the precision does not.",
            )
        ],
    )
