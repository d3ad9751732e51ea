"""The analysis's sheets, of which the first holds the owner's inputs and the decision."""

from dataclasses import replace

from labkit.labs.analysis import carry_over, formulas, groups, tally, walk
from labkit.labs.analysis.columns import (
    WEIGHT_LABELS,
    columns,
    count_width,
    harm_width,
    name_column,
    threshold_domain,
    threshold_width,
)
from labkit.labs.analysis.groups import of_best
from labkit.labs.analysis.inputs import MOST_PAGES, Inputs
from labkit.labs.analysis.phrases import Mark, Measure, Option, Outcome, checked_unit, reasons
from labkit.labs.common import Metric
from labkit.model.domains import COUNT, DAY, RATE, WEIGHT, Domain
from labkit.model.fields import TEXT, Computed, Entry, Field, Finding, Formulas, Given, Working
from labkit.model.formula import first_of, literal
from labkit.model.lab import Block, Lesson, Sheet, Step, Table
from labkit.numbers.gates import Verdict
from labkit.numbers.harm import Kind

_LIMIT = Domain("number", RATE.fmt, 1e-7, 0.999999)
_PROSE = Domain("text", high=200)


def _owner_inputs(given: Inputs) -> Step:
    """A limit that was given may be changed but not blanked: a blank limit never passes."""

    def limit(name: str, label: str, domain: Domain, note: str) -> Given:
        agreed = getattr(given, name)
        fixed = "None was agreed." if agreed is None else f"Agreed: {domain.show(agreed)}."
        return Given(name, label, replace(domain, optional=agreed is None), note=f"{note} {fixed}")

    error_label, effort_label = WEIGHT_LABELS[Kind(given.kind)]
    per = "per yes" if given.is_action else "per real yes"
    each = ", for each unit of its amount" * bool(given.all_amount)
    blocks: list[Block] = [
        Given("error_weight", error_label, WEIGHT, note=f"The harm of one error that no person sees{each}."),
        Given("effort_weight", effort_label, WEIGHT, note="The cost of taking a person's time once."),
        Given("reviewer_miss", "Share that reviewers let through", RATE),
        limit("error_limit", "Error limit", _LIMIT, f"Errors {per}."),
        *[limit("severe_limit", "Severe limit", _LIMIT, f"Severe errors {per}.")] * given.has_severe,
        limit("capacity", "Capacity", COUNT, "The cases of each record type, in this file, that people can take."),
    ]
    text = (
        "Explore the weights freely. An approval belongs to the limits that were fixed before the results: change one, "
        "and the result is only a what-if."
    )
    return Step("Set the weights and limits", text, blocks)


def _limits_kept(given: Inputs) -> Working:
    agreed = dict(zip(("error_limit", "severe_limit", "capacity"), given.agreed, strict=True))
    tests = [
        f"COUNT({name})=0" if value is None else f"{name}={literal(value)}"
        for name, value in agreed.items()
        if given.has_severe or name != "severe_limit"
    ]
    return Working("limits_kept", formula=f"IF(AND({','.join(tests)}),1,0)")


def _outcome(given: Inputs) -> str:
    verdict = of_best(given, "group_verdict")
    cases = [("limits_kept=0", literal(Outcome.OTHER_LIMITS))]
    if not given.tested:
        return first_of(cases, verdict)
    first_choice = of_best(given, "issued_best" if given.compares else "issued_row")
    cases += [
        (f"{verdict}<>Verdict.PASSES", verdict),
        ("@confirm_verdict<>Verdict.PASSES", literal(Outcome.UNCONFIRMED)),
        (f"AND({of_best(given, 'issued_held')}=0,{of_best(given, 'group_row')}<>{first_choice})", "Outcome.RETESTED"),
    ]
    return first_of(cases, literal(Outcome.CONFIRMED))


def _decision(given: Inputs) -> Step:
    unit = checked_unit(is_action=given.is_action)
    of_tests = () if given.tested else (Outcome.CONFIRMED, Outcome.UNCONFIRMED, Outcome.RETESTED)
    texts = reasons(in_doubt=bool(given.doubts))
    cases: dict[tuple[str, str | float], str] = {
        ("@outcome", outcome): text.replace("{checked_unit}", unit)
        for outcome, text in texts.items()
        if outcome not in (Verdict.PASSES, *of_tests)
    }
    approved = f"IF({carry_over.APPROVES.format('@outcome')},{of_best(given, 'group_threshold')},Mark.NONE)"
    model = name_column("chosen_model", "Model", of_best(given, "group_model"), given.models, 1)
    table: list[Field] = [
        name_column("decision_type", "Record type", of_best(given, "group_type"), given.types),
        Computed("approved", "Approved threshold", approved, threshold_domain(given).fmt),
        *[model] * given.compares,
        Finding(
            "decision",
            texts[Verdict.PASSES],
            note="Decision",
            cases=cases,
            span=8 - given.compares,
            tones={"Approved": "good", "Check": "warn", "No": "warn", "What-if": "warn"},
        ),
        Working("outcome", formula=_outcome(given)),
        *carry_over.basis(given),
    ]
    return Step("Read the decision", "", [Table(table, len(given.types))])


def _confirmation(given: Inputs) -> Step:
    def above(part: str) -> str:
        return f"INDEX(fresh_{part},{of_best(given, 'group_short')})"

    def whole(part: str) -> str:
        return of_best(given, f"fresh_all_{part}")

    seen = formulas.exposure(given, "confirm")
    no_rival = groups.over_agreed_capacity(given, f"{of_best(given, 'all_yeses')}+{of_best(given, 'all_nos')}")
    pool: dict[str, Formulas] = {
        "threshold": of_best(given, "group_threshold"),
        **formulas.counts(given, above, whole),
        **{name: seen[name] for name in ("errors", "checked")},
        **formulas.bounds(given, "confirm", "@confirm_errors", "@confirm_checked"),
        "harm": formulas.harm(given, above, whole),
        "review": formulas.review_harm(given, whole),
        "verdict": formulas.verdict(
            "confirm",
            "@confirm_errors",
            "@confirm_checked",
            groups.agreed_rates(given),
            over_capacity="",
            rival=groups.rival(no_rival, "@confirm_review"),
        ),
    }
    spans = {"threshold": 1, "errors": 1, "checked": 1, "bound": 1 if given.has_severe else 2, "severe_bound": 1}
    shown = spans | {"harm": 1, "review": 1, "verdict": 2}
    table = [
        name_column("confirm_type", "Record type", "@decision_type", given.types),
        *columns(given, "confirm", pool, shown),
    ]
    text = "One threshold for each type, picked on the first file, faces the agreed limits again, at the plain 95%."
    return Step("Confirm it on the test file", text, [Table(table, len(given.types))])


def _pickers(given: Inputs) -> list[Block]:
    pickers = {
        "charted": ("Record type on view", given.types, "Its place in the decision table"),
        "charted_model": ("Model on view", given.models, "Its place on the Models sheet"),
    }
    blocks: list[Block] = [
        Given(name, label, Domain("whole", "0", 1, len(names)), note=f"{note}, from 1 to {len(names)}.")
        for name, (label, names, note) in pickers.items()
        if len(names) > 1
    ]
    return [*blocks, Computed("charted_type", "Now showing", "view_name", TEXT, span=6)] if blocks else []


def _first_sheet(given: Inputs) -> Sheet:
    tried = Given(
        "tried_threshold",
        "Try a threshold",
        replace(threshold_domain(given), optional=True),
        note="It is counted as the nearest candidate at or above it, and approves nothing.",
    )
    entries = [Entry(name, label, _PROSE, span=2) for name, label in carry_over.DESCRIBED.items()]
    entries.append(Entry("limit_agreed", "Limits agreed on", DAY))
    pages = "" if given.paged else f" With over {MOST_PAGES} record types, it is the page of the one on view."
    steps = [
        _owner_inputs(given),
        _decision(given),
        *([_confirmation(given)] if given.tested else []),
        Step("Set it beside the alternatives", "", [*_pickers(given), tried, walk.alternatives(given)]),
        walk.charts(given),
        Step("Describe the workflow", f"These words go on the Sign-off sheet, to print.{pages}", [Table(entries, 1)]),
    ]
    use = "An action: a yes changes something." if given.is_action else "A safety net: a yes alerts a person."
    widths = (104, 104, threshold_width(given), *(max(92, count_width(given)),) * 3, *(harm_width(given),) * 3, 80, 96)
    return Sheet(
        "Decision", "Which threshold can you defend?", f"{given.source} {given.doubts}{use}", steps, widths=widths
    )


def lesson(given: Inputs) -> Lesson:
    counts = tally.sheets(given)
    sheets = [
        _first_sheet(given),
        *([groups.models_sheet(given)] if given.compares else []),
        carry_over.page_to_sign(given),
        walk.sheet(given),
        carry_over.action_rows(given),
        *counts,
    ]
    workings = [
        _limits_kept(given),
        Working("fewest_checks", formula=literal(given.sample_needed or 0)),
        *groups.workings(given),
        *walk.workings(given),
    ]
    return Lesson(sheets, workings, [tally.seal(given, counts)], terms=(Outcome, Mark, Option, Measure, Metric))
