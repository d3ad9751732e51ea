"""What the owner should know of a row, though it breaks no limit. Each is here as words, as a formula and in Python."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from labkit import ActionRow, Kind, Readiness
from labkit.labs.action_table.reading import Drawn
from labkit.labs.action_table.walk import nearest
from labkit.model.fields import Working
from labkit.numbers.gates import LOOSE_LIMIT
from labkit.numbers.readiness import kind_of
from labkit.numbers.require import is_number
from labkit.numbers.row_evidence import FEW_TIED
from labkit.numbers.score_shapes import CROWDED_EDGE, FEWEST_AT_EDGE, LOWEST_UNCUT, is_cut_off

_SOME_SIGN, _CLEAR = 2.33, 3
"""In standard errors."""


class Caution(NamedTuple):
    formula: str
    """Not 0 where it applies."""
    flag: str
    doubt: str = ""
    """On the page to sign, where it puts an approval in doubt."""


_PASTED = "@walks*(1-@practice)"
CAUTIONS = {
    "left_out": Caution(
        "@reads*(1-@practice)*cases_unclaimed",
        "Some pasted cases are in no row's sample: see Cases. ",
        "Pasted cases not counted, since no row names their sample: {signed_left_out:n}. ",
    ),
    "shared": Caution(
        f"{_PASTED}*IF(cases_unnamed<cases_usable,cases_unnamed,0)",
        "Cases with no sample count too. ",
        "Cases that name no sample, and so may be of another type: {signed_shared:n}. ",
    ),
    "repeated": Caution(
        f"{_PASTED}*cases_repeated",
        "Cases seem pasted twice. ",
        "Some cases seem to be pasted more than once, which would make every bound too low. ",
    ),
    "borrowed": Caution(
        f"{_PASTED}*(1-@synthetic)*cases_borrowed",
        "Practice cases are among them. ",
        "Some of the cases are the synthetic ones for practice. ",
    ),
    "mixed": Caution(
        f"{_PASTED}*cases_mixed",
        "Scores seem to be on two scales. ",
        "Some scores run up to 1 and others far above, as if they were on two scales. ",
    ),
    "cut_off": Caution(
        f"IF(AND(@lowest_score>={LOWEST_UNCUT},@sample_edge>=MAX({FEWEST_AT_EDGE},{CROWDED_EDGE}*@sample_size)),"
        "@net_walks,0)",
        "Low scores seem left out. ",
        "The scores stop abruptly, well above 0. If lower ones were left out, so were their misses. ",
    ),
    "separated": Caution(
        f"IF(AND(@sample_overlap<={FEW_TIED}*@sample_yeses,@sample_yeses>0),@walks,0)",
        "Labels mirror the scores. ",
        "No real no outscores a real yes, as if the labels were the system's own answers. ",
    ),
    "like_chance": Caution(
        f"IF(ISNUMBER(@sorting),IF(AND(@sorting>-{_CLEAR},@sorting<{_SOME_SIGN}),@passes,0),0)",
        "Sorts no better than chance. ",
        "At this threshold the scores sort the cases no better than chance. ",
    ),
    "backwards": Caution(
        f"IF(ISNUMBER(@sorting),IF(@sorting<=-{_CLEAR},1,0),0)",
        "Labels or scores seem reversed. ",
        "Higher scores go with fewer real yeses, so the labels or the scores may be reversed. ",
    ),
    "misses_severe": Caution(
        "IF(@walks*@is_net*@sample_marked*@sample_severe>0,IF(@found_severe/@sample_severe>@error_limit,1,0),0)",
        "Misses many of the severe cases. ",
        "It misses a greater share of the severe cases than the error limit. ",
    ),
    "no_severe": Caution(
        "IF(AND(@sample_marked>0,@sample_severe=0,@sample_yeses>0),@walks,0)",
        "No possible error is marked severe. ",
        "No case that it could get wrong is marked severe. If nobody looked, the severe limit is untested. ",
    ),
    "loose": Caution(
        f"IF(@sound=1,IF(MAX(@error_limit,@severe_limit)>={LOOSE_LIMIT},1,0),0)",
        "A limit is a rate of errors, not a target. ",
        "A limit allows errors in half the cases or more, and may have been meant as a target. ",
    ),
    "swapped": Caution(
        "IF(@sound=1,IF(@error_weight<@effort_weight,1,0),0)",
        "Weights seem swapped. ",
        "The mistake that nobody sees weighs less than a person's look, so the weights may be swapped. ",
    ),
    "unmarked": Caution("IF(@sample_marked<@sample_size,@blank_is_severe,0)", "Unmarked cases count as severe. "),
    "overruled": Caution("IF(ISNUMBER(@threshold),@walks,0)", "Your threshold is not used. "),
    "passed_over": Caution("IF(cases_usable>0,@walks*@practice,0)", "Reads the practice cases, not yours. "),
}
DOUBTS = {name: one.doubt for name, one in CAUTIONS.items() if one.doubt}


def row_workings() -> list[Working]:
    said, errors = nearest("said"), "@found_errors"
    found = f"IF(@is_net=1,@sample_yeses-{errors},{said}-{errors})"
    spread = f"{said}*(@sample_size-{said})*@sample_yeses*(@sample_size-@sample_yeses)/@sample_size"
    sorting = f'IF(@walks=1,IFERROR(({found}*@sample_size-{said}*@sample_yeses)/SQRT({spread}),""),"")'
    return [
        Working("sorting", formula=sorting),
        *(Working(name, formula=one.formula) for name, one in CAUTIONS.items()),
        Working("in_doubt", formula=f"IF(AND(@state=State.READY,{'+'.join(f'@{name}' for name in DOUBTS)}>0),1,0)"),
    ]


def _sorting(result: Readiness) -> float | None:
    """How many more real yeses the threshold says yes to than chance would, in standard errors."""
    found = result.evidence
    if not found or found.nearest is None:
        return None
    counts = found.walk[found.nearest].setting.counts
    said, real, cases = counts.tp + counts.fp, counts.tp + counts.fn, counts.total
    spread = said * (cases - said) * real * (cases - real) / cases
    return (counts.tp * cases - said * real) / math.sqrt(spread) if spread else None


def of_entries(row: ActionRow) -> dict[str, int]:
    """For a row that is complete and valid."""
    weights = [weight for weight in (row.yes_weight, row.no_weight) if is_number(weight)]
    unseen, effort = weights if kind_of(row) is Kind.ACTION else weights[::-1]
    loose = any(is_number(limit) and limit >= LOOSE_LIMIT for limit in (row.error_limit, row.severe_limit))
    return {"loose": loose, "swapped": unseen < effort}


def of_walk(row: ActionRow, drawn: Drawn, result: Readiness) -> dict[str, int]:
    found, sorting = result.evidence, _sorting(result)
    missed = found.severe_errors / found.severe_seen if found and found.severe_seen else 0
    return {
        "cut_off": kind_of(row) is Kind.SAFETY_NET and is_cut_off(np.array(drawn.sample.scores)),
        "separated": drawn.sample.is_separated,
        "like_chance": sorting is not None and -_CLEAR < sorting < _SOME_SIGN and result.threshold is not None,
        "backwards": sorting is not None and sorting <= -_CLEAR,
        "misses_severe": kind_of(row) is Kind.SAFETY_NET and is_number(row.error_limit) and missed > row.error_limit,
        "no_severe": bool(found and found.severe_seen == 0 and found.real_yeses),
        "unmarked": drawn.unmarked,
        "overruled": is_number(row.threshold),
    }


def of_pasted(report: Mapping[str, int]) -> dict[str, int]:
    """For a walk over the pasted cases."""
    unnamed = report["cases_unnamed"]
    return {
        "shared": unnamed if unnamed < report["cases_usable"] else 0,
        "repeated": report["cases_repeated"],
        "mixed": report["cases_mixed"],
        "borrowed": report["cases_borrowed"] and not report["cases_copied"],
    }
