"""The analysis's sheets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from labkit import Kind, Verdict
from labkit.labs import common
from labkit.labs.analysis import formulas
from labkit.labs.analysis.answers import BEST, CHOSEN, DEFAULT, NO_THRESHOLD, REVIEW_ALL, Inputs
from labkit.labs.analysis.carry_over import action_rows
from labkit.labs.analysis.columns import LIMIT, PASSES, THRESHOLD, WEIGHT_LABELS, heading, record_types, shown
from labkit.labs.common import VERDICT_TONES, share
from labkit.model.domains import COUNT, FINE_PERCENT, PERCENT, RATE, WEIGHT, WHOLE, Domain
from labkit.model.fields import TEXT, Computed, Field, Formulas, Given, Record, Working
from labkit.model.formula import literal
from labkit.model.lab import Block, Chart, Gallery, Lesson, Sheet, Step, Table
from labkit.numbers.walk import USUAL_DEFAULT


def _owner_inputs(given: Inputs) -> list[Block]:
    """A limit that was given may be changed but not blanked: a blank limit never passes."""
    error_label, effort_label = WEIGHT_LABELS[Kind(given.kind)]
    per = "per yes" if given.kind == Kind.ACTION else "per real positive"
    severe = Given(
        "severe_limit",
        "Severe limit",
        replace(LIMIT, optional=given.severe_limit is None),
        note=f"Severe errors {per}.",
    )
    return [
        Given("error_weight", error_label, WEIGHT, note="The harm of one error that no person sees."),
        Given("effort_weight", effort_label, WEIGHT, note="The cost of taking a person's time once."),
        Given("reviewer_miss", "Share that reviewers let through", RATE),
        Given("error_limit", "Error limit", replace(LIMIT, optional=given.error_limit is None), note=f"Errors {per}."),
        *[severe] * given.has_severe,
        Given(
            "capacity",
            "Capacity",
            replace(COUNT, optional=given.capacity is None),
            note="The cases of each record type, in this file, that people can take.",
        ),
    ]


def _charts(given: Inputs) -> Step:
    risk = heading(given, "risk")[0]
    harm_chart = Chart(
        "Harm against threshold",
        "scatter",
        "chart_threshold",
        "Threshold",
        {"Harm": "chart_harm", CHOSEN: "chart_chosen_harm"},
        "Harm",
        WHOLE,
        "A line of harm at each candidate threshold, with the chosen one marked.",
        x_top=1 if given.probabilities else None,
    )
    risk_chart = Chart(
        f"{risk} against coverage",
        "scatter",
        "chart_coverage",
        "Coverage",
        {risk: "chart_risk", CHOSEN: "chart_chosen_risk"},
        risk,
        PERCENT,
        f"A line of {risk.lower()} against coverage, with the chosen threshold marked.",
        x_fmt="0%",
        x_top=1,
    )
    names = "CHOOSE(charted," + ",".join(f"tally_type[{start}]" for start, _ in given.blocks("tally")) + ")"
    picker: list[Block] = [
        Given(
            "charted",
            "Record type to chart",
            Domain("whole", "0", 1, len(given.types)),
            note="Its place in the decision table.",
        ),
        Computed("charted_type", "Now showing", names, TEXT, span=4),
    ]
    return Step("See the trade-off", "", [*picker * (len(given.types) > 1), Gallery([harm_chart, risk_chart])])


def _chart_columns(given: Inputs) -> dict[str, Formulas]:
    def column(name: str) -> list[str]:
        offset = f"(charted-1)*{given.candidates}+" if len(given.types) > 1 else ""
        return [f"INDEX({name},{offset}{row + 1})" for row in range(given.candidates)]

    return {
        "chart_threshold": column("threshold"),
        **{f"chart_{name}": column(f"walk_{name}") for name in ("harm", "risk", "coverage", "mark")},
        **{f"chart_chosen_{name}": f'IF(@chart_mark="","",@chart_{name})' for name in ("harm", "risk")},
    }


def _comparison(given: Inputs, pool: dict[str, Formulas]) -> Step:
    rows = [(at, option) for at in range(len(given.types)) for option in given.options]
    best = f'IF(closest_verdict[{{0}}]={PASSES},closest_threshold[{{0}}],"{NO_THRESHOLD}")'
    thresholds = {BEST: best, DEFAULT: str(USUAL_DEFAULT), REVIEW_ALL: f'"{NO_THRESHOLD}"'}
    everything = "1E+99" if given.kind == Kind.ACTION else "-1E+99"
    pool |= {"option_cut": f"IF(ISNUMBER(@option_threshold),@option_threshold,{everything})"}
    pool |= formulas.measures(
        given, "option", "tally", formulas.runs(given, "tally", len(given.options)), "@option_cut"
    )
    missing = f'AND(@option="{BEST}",@option_threshold="{NO_THRESHOLD}")'
    columns = [
        record_types(given, "option_type", len(given.options), span=2),
        Computed("option", "Option", [literal(option) for _, option in rows], TEXT, span=2),
        Computed(
            "option_threshold", "Threshold", [thresholds[option].format(at) for at, option in rows], THRESHOLD.fmt
        ),
    ]
    for measure in ("coverage", "workload", "errors", "checked", "risk", "harm"):
        label, fmt = heading(given, measure)
        columns.append(Computed(f"option_{measure}_shown", label, f'IF({missing},"",@option_{measure})', fmt))
    return Step(
        "Set it beside the alternatives",
        "The alternatives have not been through the gates.",
        [Table(columns, len(rows))],
    )


def _confirmation(given: Inputs, pool: dict[str, Formulas]) -> Step:
    pool |= formulas.measures(given, "confirm", "test", formulas.runs(given, "test"), "@confirm_threshold")
    pool["confirm_error_gate"] = formulas.gate("@confirm_errors", "@confirm_checked", "@confirm_bound", "error_limit")
    columns = [
        record_types(given, "confirm_type", span=2),
        Computed("confirm_threshold", "Threshold", "@closest_threshold", THRESHOLD.fmt),
        *shown(given, pool, "confirm", "errors", "checked"),
        Computed("confirm_bound", "Bound", common.bound("@confirm_errors", "@confirm_checked"), FINE_PERCENT),
    ]
    if given.has_severe:
        pool["confirm_severe_gate"] = formulas.gate(
            "@confirm_severe", "@confirm_checked", "@confirm_severe_bound", "severe_limit"
        )
        columns += shown(given, pool, "confirm", "severe")
        columns.append(
            Computed(
                "confirm_severe_bound",
                "Severe bound",
                common.bound("@confirm_severe", "@confirm_checked"),
                FINE_PERCENT,
            )
        )
    verdict = formulas.overall(["@confirm_error_gate", *["@confirm_severe_gate"] * given.has_severe])
    columns.append(Computed("confirm_verdict", "On the test file", verdict, TEXT, span=2, tones=VERDICT_TONES))
    text = (
        "One threshold for each type, picked on the first file, faces the test file with the plain 95% bound. "
        "If you try another after seeing this, you need a fresh test file."
    )
    return Step("Confirm it on the test file", text, [Table(columns, len(given.types))])


def _decision(given: Inputs, per_type: dict[str, Formulas], per_option: dict[str, Formulas]) -> Sheet:
    per_type |= {
        "closest_row": [f"MATCH(0,walk_rank{run},0)" for run in formulas.runs(given, "walk")],
        "closest_verdict": formulas.closest(given, "walk_verdict"),
        "closest_threshold": formulas.closest(given, "threshold"),
    }
    passed = ",".join(
        f"@{name}={PASSES}" for name in ("closest_verdict", *["confirm_verdict"] * bool(given.test_sizes))
    )
    columns = [
        record_types(given, "decision_type", span=2),
        Computed(
            "approved", "Approved threshold", f'IF(AND({passed}),@closest_threshold,"{NO_THRESHOLD}")', THRESHOLD.fmt
        ),
        Computed(
            "decision",
            "Decision",
            formulas.decision(given),
            TEXT,
            span=8,
            tones={"Approved": "good", "No": "warn"},
            room=150,
        ),
    ]
    confidence = Computed(
        "confidence",
        "Confidence for each candidate",
        f"1-0.05/{given.candidates}",
        FINE_PERCENT,
        note=(
            f"The {given.candidates} candidates share one 5% chance of a wrong approval (Bonferroni), for each record "
            "type."
        ),
    )
    steps = [
        Step(
            "Set the weights and limits",
            "The owner should fix these before looking at the results.",
            _owner_inputs(given),
        ),
        Step("Read the decision", "", [Table(columns, len(given.types)), confidence]),
        *([_confirmation(given, per_type)] if given.test_sizes else []),
        _comparison(given, per_option),
        _charts(given),
    ]
    use = "An action: a yes changes something." if given.kind == Kind.ACTION else "A safety net: a yes alerts a person."
    return Sheet(
        "Decision", "Which threshold can you defend?", f"{given.source} {use}", steps, widths=(90, *(96,) * 10)
    )


def _walk(given: Inputs, pool: dict[str, Formulas]) -> list[Sheet]:
    rows, blocks = len(given.threshold), formulas.runs(given, "tally", given.candidates)
    pool |= formulas.measures(given, "walk", "tally", blocks, "@threshold") | formulas.ranking(given)
    places = ((at, row + 1) for at in range(len(given.types)) for row in range(given.candidates))
    marks = [f'IF(AND(@walk_tier=0,closest_row[{at}]={row}),"{CHOSEN}","")' for at, row in places]
    walk = [
        record_types(given, "walk_type", given.candidates),
        Given("threshold", "Threshold", THRESHOLD),
        *shown(given, pool, "walk", "tp", "fp", "fn", "tn"),
        Computed("walk_precision", "Precision", share("@walk_tp", "@walk_tp+@walk_fp"), PERCENT),
        Computed("walk_recall", "Recall", share("@walk_tp", "@walk_tp+@walk_fn"), PERCENT),
        *shown(given, pool, "walk", "coverage", "workload", "harm"),
        Computed("walk_mark", "Choice", marks, TEXT, tones={CHOSEN: "good"}),
    ]

    def gated(errors: str, bound: str, label: str, name: str) -> list[Field]:
        verdict = formulas.gate(errors, "@walk_checked", f"@{bound}", f"{name}_limit")
        return [
            Computed(bound, label, common.bound(errors, "@walk_checked", "confidence"), FINE_PERCENT),
            Computed(f"{name}_gate", f"{name.capitalize()} gate", verdict, TEXT, tones=VERDICT_TONES),
        ]

    fits = (
        f'IF(ISNUMBER(capacity),IF(@walk_workload<=capacity,{PASSES},"{Verdict.OVER_CAPACITY}"),"{Verdict.NO_LIMIT}")'
    )
    gates = [
        record_types(given, "gate_type", given.candidates),
        Computed("gate_threshold", "Threshold", "@threshold", THRESHOLD.fmt),
        *shown(given, pool, "walk", "errors", "checked", "risk"),
        *gated("@walk_errors", "walk_bound", "Bound", "error"),
        *(
            [
                *shown(given, pool, "walk", "severe"),
                *gated("@walk_severe", "walk_severe_bound", "Severe bound", "severe"),
            ]
            if given.has_severe
            else []
        ),
        Computed("capacity_gate", "Capacity gate", fits, TEXT, tones=VERDICT_TONES),
    ]
    changing = (
        "The system says yes at or above the threshold. You may change any, but the guarantee holds only for "
        "candidates fixed before you saw the results: confirm a new one on fresh data."
    )
    passing = (
        "A gate passes when its bound, at the shared confidence, is within the limit. Harm cannot make up for a "
        "failure."
    )
    gate_widths = (150, 96, 88, 96, 88, 88, 156, *(76, 88, 156) * given.has_severe, 120)
    return [
        Sheet(
            "Walk",
            "The threshold walk",
            changing,
            [Step("Compare the candidates", "", [Table(walk, rows)])],
            widths=(150, *(94,) * 9, 124, 80),
        ),
        Sheet(
            "Gates", "The gates", passing, [Step("Test each candidate", "", [Table(gates, rows)])], widths=gate_widths
        ),
    ]


def _tally(given: Inputs, table: str, name: str) -> Sheet:
    labels = {"positives": "Real yeses", "negatives": "Real nos", "severe": "Severe if wrong"}
    columns = [
        Record(f"{table}_type", "Record type", Domain("text")),
        Record(f"{table}_score", "Score, from", THRESHOLD),
        *(Record(f"{table}_{column}", label, COUNT) for column, label in labels.items()),
    ]
    text = (
        f"Scores are floored to {given.decimals} decimal places, or to a candidate threshold where that is nearer. "
        "Counts are exact at every threshold that the walk accepts. Nothing else from the file is kept."
    )
    step = Step("Leave this as it is", "", [Table(columns, len(getattr(given, f"{table}_score")))])
    return Sheet(name, f"{name}: cases by type and score", text, [step], widths=(240, 150, 130, 130, 130))


def _workings(columns: Mapping[str, Formulas], rows: int) -> Sequence[Working]:
    return [Working(name, name, formula, rows) for name, formula in columns.items()]


def lesson(given: Inputs) -> Lesson:
    per_type, per_option, per_candidate = (dict[str, Formulas]() for _ in range(3))
    sheets = [
        _decision(given, per_type, per_option),
        *_walk(given, per_candidate),
        action_rows(given, per_type),
        _tally(given, "tally", "Tally"),
        *([_tally(given, "test", "Test tally")] if given.test_sizes else []),
    ]
    limits = "error_limit,severe_limit" if given.has_severe else "error_limit"
    sample = (
        f'IF(COUNT({limits})=0,"undefined",IF(MIN({limits})=1,1,'
        f"{common.clean_sample(f'MIN({limits})', '1-confidence')}))"
    )
    workings = [
        *_workings(per_type, len(given.types)),
        *_workings(per_option, len(given.types) * len(given.options)),
        *_workings(per_candidate, len(given.threshold)),
        *_workings(_chart_columns(given), given.candidates),
        *_workings({"sample_needed": sample}, 1),
        *_workings(
            {"also_exact": list(map(literal, given.also_exact))} if given.also_exact else {}, len(given.also_exact)
        ),
    ]
    return Lesson(sheets, workings, formulas.exact_thresholds(given))
