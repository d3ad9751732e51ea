"""What the library makes of an analysis's inputs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from labkit.labs import sign_off
from labkit.labs.analysis.inputs import Inputs
from labkit.labs.analysis.phrases import HARM_PLACES, REWEIGHED, WORSE_ON_TEST, Mark, Option, Outcome
from labkit.model.lab import Probe
from labkit.model.values import Answers, Value
from labkit.numbers.bounds import CHANCE
from labkit.numbers.choice import APPROVED, UNCONFIRMED, Group, Terms, best_of, confirm, figures
from labkit.numbers.counts import comparable, ratio
from labkit.numbers.fallback import decide, rival_harm, starting_shares
from labkit.numbers.gates import Assessment, Decision, Limits, Setting, Verdict, assess
from labkit.numbers.harm import Kind
from labkit.numbers.models import Disagreement
from labkit.numbers.tally import Count
from labkit.numbers.walk import USUAL_DEFAULT

Row = dict[str, Value]
COMPARED = ("threshold", "coverage", "workload", "errors", "checked", "risk", "harm")


def outcome_of(group: Group) -> str:
    """A key of `REASONS`."""
    if group.status == APPROVED:
        return Outcome.CONFIRMED if group.test_verdict else Verdict.PASSES
    return Outcome.UNCONFIRMED if group.status == UNCONFIRMED else group.decision.reason


def _setting(given: Inputs, row: int, whole: Count) -> Setting:
    return given.count("above", row).setting(given.threshold[row], whole, Kind(given.kind))


def _review(given: Inputs, whole: Count) -> Setting:
    nothing = Count(0, 0, 0, None if whole.amount is None else 0)
    if given.is_action:
        return nothing.setting(math.inf, whole, Kind.ACTION)
    return whole.setting(-math.inf, whole, Kind.SAFETY_NET)


def _group(given: Inputs, at: int) -> tuple[Group, int]:
    """The result under the agreed limits and today's weights, and its threshold's row of the tally, from 1."""
    costs, limits, whole = given.costs, given.agreed_limits, given.count("all", at)
    settings = {short: _setting(given, given.short_row[short] - 1, whole) for short in given.shortlists[at]}
    short, setting = min(settings.items(), key=lambda one: comparable(costs.harm(one[1].counts, one[1].amounts).total))
    review = assess(_review(given, whole), costs, limits)
    row = assess(setting, costs, limits, confidence=given.short_confidence[short], rival_harm=rival_harm(review))
    group = Group(given.group_type[at], given.group_model[at], Decision((row,), row), review, severe_seen=whole.severe)
    if given.tested:
        fresh, pair = given.count("fresh_all", at), None
        if fresh.yeses + fresh.nos:
            pair = given.count("fresh", short).setting(group.threshold, fresh, costs.kind), _review(given, fresh)
        group = confirm(group, pair, Terms(costs, limits))
    return group, given.short_row[short]


def _walk(given: Inputs, at: int, limits: Limits) -> Decision:
    costs, whole = given.costs, given.count("all", at)
    settings = [_setting(given, row, whole) for row in given.blocks[at]]
    shares = starting_shares(settings, costs.kind, limits, CHANCE / len(given.models))
    return decide(settings, assess(_review(given, whole), costs, limits), costs, limits, shares)


def _stacked(prefix: str, rows: Sequence[Mapping[str, Value]], length: int = 0) -> dict[str, list[Value]]:
    return {f"{prefix}{name}": [row[name] for row in rows] + [""] * (length - len(rows)) for name in rows[0]}


def _walk_rows(given: Inputs, walk: Decision) -> Iterator[Row]:
    mark = Mark.WHAT_IF if given.limits != given.agreed_limits else Mark.CHOSEN if walk.chosen else Mark.CLOSEST
    for row in walk.rows:
        yield figures(row) | {"chance": 1 - row.confidence, "mark": mark if row is walk.closest else ""}


def _options(given: Inputs, group: Group, walk: Decision) -> list[Row]:
    def shown(row: Assessment | None, **others: Value) -> Row:
        found = figures(row) if row else {}
        return {name: found.get(name, "") for name in (*COMPARED, "verdict")} | others

    tried = None
    if given.tried_threshold is not None:
        higher = [row for row in walk.rows if (row.setting.threshold or 0) >= given.tried_threshold]
        tried = higher[-1] if higher else walk.rows[0]
    rows = [
        shown(group.decision.closest),
        shown(walk.closest if given.limits != given.agreed_limits else None),
        shown(tried),
    ]
    if given.usual_yeses:
        whole = given.count("all", given.viewed)
        usual = given.count("usual", given.viewed).setting(USUAL_DEFAULT, whole, Kind(given.kind))
        rows.append(shown(assess(usual, given.costs, Limits()), verdict=Option.UNGATED))
    return [*rows, shown(group.review, threshold=Mark.NONE, verdict=Option.UNGATED)]


def _against_best(given: Inputs, at: int, found: Sequence[tuple[Group, int]], best: int) -> Row:
    (group, row), (rival, rivals_row) = found[at], found[best]
    if at == best:
        return {"gap": "", "margin": "", "remark": Mark.BEST if group.decision.chosen else Mark.ONLY_NEAREST}
    differs = Disagreement(given.differ_effort[at], given.differ_amount[at], given.differ_squares[at])
    compared = group.compared(rival, differs, given.costs)
    if (row, rivals_row) != (given.issued_row[at], given.issued_best[at]):
        return {"gap": compared.harm_gap, "margin": "", "remark": Mark.NOT_COMPARED}
    remark = Mark.WITHIN_ERROR if compared.within_sampling_error else Mark.BEYOND_ERROR
    return {"gap": compared.harm_gap, "margin": compared.margin, "remark": remark}


def _models(given: Inputs, found: Sequence[tuple[Group, int]], bests: Sequence[int]) -> Answers:
    models = len(given.models)
    rows = [_against_best(given, at, found, bests[at // models]) for at in range(len(found))]
    bars = {}
    for place, (group, _) in enumerate(found[(given.charted - 1) * models :][:models], 1):
        row = group.decision.closest
        shares = ratio(row.harm, group.review.harm), row.exposure.risk, 1 - row.exposure.coverage
        bars[f"bars_{place}"] = [*shares, row.setting.counts.accuracy]
    close = [
        row["remark"] is Mark.WITHIN_ERROR and bool(group.decision.chosen)
        for row, (group, _) in zip(rows, found, strict=True)
    ]
    close_rival = [int(any(close[start : start + models])) for start in range(0, len(found), models)]
    return {**_stacked("model_", rows), **bars, "close_rival": close_rival}


def _group_row(group: Group) -> Row:
    return group.closest | {"harm": comparable(group.decision.closest.harm), "review": group.review.harm}


def _test_row(given: Inputs, at: int, group: Group) -> Row:
    found = group.test or {"errors": 0, "checked": 0, "severe": 0}
    names = ("errors", "checked", "bound", "severe", "severe_bound")
    review = _review(given, given.count("fresh_all", at)) if group.tested else None
    harm = {
        "harm": group.tested.harm if group.tested else 0,
        "review": given.costs.harm(review.counts, review.amounts).total if review else 0,
    }
    return harm | {name: found.get(name) for name in names} | {"verdict": group.test_verdict}


def _outcome(given: Inputs, at: int, group: Group, row: int) -> str:
    outcome = outcome_of(group)
    if given.limits != given.agreed_limits:
        return Outcome.OTHER_LIMITS
    if outcome is Outcome.CONFIRMED and not given.issued_held[at]:
        first_choice = given.issued_best[at] if given.compares else given.issued_row[at]
        return outcome if row == first_choice else Outcome.RETESTED
    return outcome


def _approves(outcome: str) -> bool:
    return outcome in (Verdict.PASSES, Outcome.CONFIRMED)


def _entered(cells: Sequence[Value]) -> Value:
    return "" if cells[0] is None else cells[0]


def _shared_facts(given: Inputs, group: Group) -> Row:
    """What the page to sign and the action table's row both state."""
    weights, limits = (given.error_weight, given.effort_weight), given.agreed_limits
    entries = ("action", "wrong_yes", "wrong_no", "severe_means", "owner")
    return {name: _entered(getattr(given, name)) for name in entries} | {
        "record_type": group.name,
        "yes_weight": weights[not given.is_action],
        "no_weight": weights[given.is_action],
        "error_limit": limits.error or "",
        "severe_limit": limits.severe or "",
        "capacity": "" if limits.capacity is None else limits.capacity,
        "threshold": group.threshold,
    }


def _spoken(harm: float) -> float:
    places = next((places for below, places in HARM_PLACES.items() if comparable(harm) < below), -6)
    return round(comparable(harm) * (1 + 1e-14), places)


def _page(given: Inputs, group: Group, outcome: str) -> sign_off.Facts[Value]:
    row, severe = group.closest, given.has_severe
    reweighed = not given.issued_approved[given.group_type.index(group.name)]
    return sign_off.Facts(
        **_shared_facts(given, group),
        model=group.model if given.compares else "",
        doubts=given.doubts + REWEIGHED * reweighed + WORSE_ON_TEST * group.is_worse_on_test,
        is_net=int(not given.is_action),
        by_amount=int(bool(given.all_amount)),
        reviewer_miss=given.reviewer_miss,
        agreed=_entered(given.limit_agreed),
        ready=int(_approves(outcome) and not given.synthetic),
        reason="",
        basis="",
        cases=group.review.exposure.total,
        real_yeses=row.tp + row.fn,
        workload=row.workload,
        harm=_spoken(row.harm),
        manual_harm=_spoken(group.review.harm),
        checked=row.checked,
        errors=row.errors,
        error_bound=row.bound,
        severe_errors=row.severe if severe else "",
        severe_bound=row.severe_bound if severe else "",
        severe_seen=group.severe_seen if severe else "",
    )


def _action_row(given: Inputs, group: Group, outcome: str) -> Row:
    evidence = dict.fromkeys(("threshold", "cases", "checked", "errors", "severe_errors", "said_yes"), "")
    row: Row = _shared_facts(given, group) | evidence | {"kind": Kind(given.kind)}
    if given.all_amount:
        row["yes_weight" if given.is_action else "no_weight"] = ""
    if (test := group.test) and _approves(outcome):
        row |= {
            "threshold": test.threshold,
            "cases": test.tp + test.fp + test.fn + test.tn,
            "checked": test.checked,
            "errors": test.errors,
            "severe_errors": test.severe if given.has_severe else "",
            "said_yes": test.tp + test.fp,
        }
    return row


def expected(given: Inputs) -> Answers:
    found, models = [_group(given, at) for at in range(len(given.group_rows))], len(given.models)
    groups = [group for group, _ in found]
    bests = [
        start + [one.model for one in rivals].index(best_of(rivals).model)
        for start in range(0, len(groups), models)
        for rivals in [groups[start : start + models]]
    ]
    decided = [(groups[at], _outcome(given, at, *found[at])) for at in bests]
    viewed, walk = groups[given.viewed], _walk(given, given.viewed, given.limits)
    walks = [_walk(given, at, given.limits) for at in range(len(groups))] if given.walks_all else [walk]
    paged = decided if given.paged else [decided[given.charted - 1]]
    pages = sign_off.answers([_page(given, *one) for one in paged])
    return {
        **_stacked("group_", [_group_row(one) for one in groups]),
        **_stacked("walk_", [row for one in walks for row in _walk_rows(given, one)], max(given.group_rows)),
        **_stacked("compared_", _options(given, viewed, walk)),
        **_stacked("row_", [_action_row(given, *one) for one in paged]),
        **(_stacked("confirm_", [_test_row(given, at, groups[at]) for at in bests]) if given.tested else {}),
        **(_models(given, found, bests) if given.compares else {}),
        # These two repeat sentences, which are compared where they are made.
        **{name: column for name, column in pages.items() if name not in ("page_reason", "page_basis")},
        "outcome": [outcome for _, outcome in decided],
        "approved": [group.threshold if _approves(outcome) else Mark.NONE for group, outcome in decided],
        "chosen_model": [group.model for group, _ in decided],
        "charted_type": ", ".join([viewed.name] * (len(given.types) > 1) + [viewed.model] * given.compares),
        "fewest_checks": given.sample_needed or 0,
    }


def probes(given: Inputs) -> Iterator[Probe[Inputs]]:
    whole = given.count("all", -1)
    yield Probe(
        "other weights, other limits, a threshold to try, and the last group on view",
        replace(
            given,
            error_weight=7.13,
            effort_weight=2.57,
            reviewer_miss=0.31,
            error_limit=0.2,
            severe_limit=0.1 if given.has_severe else None,
            capacity=(whole.yeses + whole.nos) * 3 // 4,
            tried_threshold=given.threshold[(given.blocks[-1].start + len(given.threshold)) // 2],
            charted=len(given.types),
            charted_model=len(given.models),
        ),
    )
