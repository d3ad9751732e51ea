"""The analysis's formulas. Its tables stack one block of rows per record type, so most have a formula per row."""

from collections.abc import Sequence

from labkit import Kind, Verdict
from labkit.labs import common
from labkit.labs.analysis.answers import CONFIRMED, NOT_CONFIRMED, PASSED, REASONS, Inputs
from labkit.model.fields import Formulas
from labkit.model.formula import first_of, literal, sentence_formula
from labkit.model.lab import Rule
from labkit.numbers.gates import NEAREST_TO_PASSING

_THRESHOLDS_PER_RULE = 25


def runs(given: Inputs, table: str, repeat: int = 1) -> list[str]:
    """Each type's block of a table as a slice, such as `[0:20]`."""
    return [f"[{start}:{stop}]" for start, stop in given.blocks(table) for _ in range(repeat)]


def measures(given: Inputs, prefix: str, table: str, blocks: Sequence[str], threshold: str) -> dict[str, Formulas]:
    """The harm model, over a tally, for the columns named `prefix_…`."""

    def counted(column: str, test: str) -> list[str]:
        return [f"SUMPRODUCT(({table}_score{run}{test}{threshold})*{table}_{column}{run})" for run in blocks]

    action = given.kind == Kind.ACTION
    tp, fp, fn, tn, errors, checked, workload = (
        f"@{prefix}_{n}" for n in ("tp", "fp", "fn", "tn", "errors", "checked", "workload")
    )
    at_stake, effort = (tn, f"({fn}+{tn})") if action else (tp, fp)
    formulas: dict[str, Formulas] = {
        "tp": counted("positives", ">="),
        "fp": counted("negatives", ">="),
        "fn": counted("positives", "<"),
        "tn": counted("negatives", "<"),
        "severe": counted("severe", ">=" if action else "<"),
        "errors": fp if action else fn,
        "checked": f"{tp}+{fp if action else fn}",
        "workload": f"{fn}+{tn}" if action else f"{tp}+{fp}",
        "risk": common.share(errors, checked),
        "coverage": common.share(f"({tp}+{fp}+{fn}+{tn}-{workload})", f"{tp}+{fp}+{fn}+{tn}"),
        "harm": f"error_weight*({errors}+reviewer_miss*{at_stake})+effort_weight*{effort}",
    }
    return {f"{prefix}_{name}": formula for name, formula in formulas.items()}


def gate(errors: str, checked: str, bound: str, limit: str) -> str:
    return f'IF(ISNUMBER({limit}),{common.gate(errors, checked, bound, limit)},"{Verdict.NO_LIMIT}")'


def overall(gates: Sequence[str], over_capacity: str = "") -> str:
    """One verdict from several gates, as `labkit.numbers.gates.overall` gives it."""

    def tests(verdict: Verdict) -> str:
        return ",".join(f'{one}="{verdict}"' for one in gates)

    cases = {Verdict.NO_LIMIT: f"AND({tests(Verdict.NO_LIMIT)})"}
    cases |= {failure: f"OR({tests(failure)})" for failure in (Verdict.OVER_LIMIT, Verdict.NOT_ENOUGH_EVIDENCE)}
    cases |= {Verdict.OVER_CAPACITY: over_capacity} if over_capacity else {}
    return first_of([(test, literal(verdict)) for verdict, test in cases.items()], literal(Verdict.PASSES))


def ranking(given: Inputs) -> dict[str, Formulas]:
    """Orders each type's candidates: nearest to passing, then least harm, then the more cautious threshold."""
    order = ("walk_tier", "<"), ("walk_rounded", "<"), ("threshold", ">" if given.kind == Kind.ACTION else "<")
    tiers = [(f'@walk_verdict="{verdict}"', str(tier)) for tier, verdict in enumerate(NEAREST_TO_PASSING)]
    return {
        "walk_verdict": overall(
            ["@error_gate", *["@severe_gate"] * given.has_severe], f'@capacity_gate="{Verdict.OVER_CAPACITY}"'
        ),
        "walk_tier": first_of(tiers[:-1], tiers[-1][1]),
        "walk_rounded": "ROUND(@walk_harm,9)",
        "walk_rank": [common.beaten_by(*order, rows=run) for run in runs(given, "walk", given.candidates)],
    }


def closest(given: Inputs, column: str) -> list[str]:
    """For each type, the cell of a walk column in its first-ranked row."""
    return [f"INDEX({column}{run},@closest_row)" for run in runs(given, "walk")]


def decision(given: Inputs) -> str:
    failures = [(f'@closest_verdict="{verdict}"', sentence_formula(text)) for verdict, text in REASONS.items()]
    if not given.test_sizes:
        return first_of(failures, literal(PASSED))
    unconfirmed = sentence_formula(NOT_CONFIRMED.format("{@confirm_verdict}"))
    return first_of([*failures, (f'@confirm_verdict="{Verdict.PASSES}"', literal(CONFIRMED))], unconfirmed)


def exact_thresholds(given: Inputs) -> list[Rule]:
    """The tally gives exact counts only at these thresholds, so the sheet accepts no others."""

    def rule(rows: range) -> Rule:
        cells = [f"threshold[{row}]" for row in rows]
        special = "+SUMPRODUCT(--(also_exact={0}))" if given.also_exact else ""
        return Rule(
            f"a threshold must be a multiple of {10.0**-given.decimals:.{max(0, given.decimals)}f}, the precision of "
            "the tally",
            "AND(" + ",".join(f"(ROUND({{0}},{given.decimals})={{0}}){special}>0".format(cell) for cell in cells) + ")",
            lambda now: all(
                round(cut, given.decimals) == cut or cut in given.also_exact
                for cut in now.threshold[rows.start : rows.stop]
            ),
        )

    total = len(given.threshold)
    return [
        rule(range(start, min(start + _THRESHOLDS_PER_RULE, total))) for start in range(0, total, _THRESHOLDS_PER_RULE)
    ]
