"""`labkit.numbers.short_walk` as formulas. Each `walk_` name holds every row's candidates, one row after another."""

from collections.abc import Callable, Iterator
from functools import cache

from labkit import Kind
from labkit.labs import common
from labkit.labs.action_table.pasted import HUGE, Source, over_sample
from labkit.model.fields import Working
from labkit.model.formula import first_of, literal
from labkit.numbers.bounds import CHANCE
from labkit.numbers.score_shapes import EDGE
from labkit.numbers.short_walk import SLOTS, short_shares

_SHARES = list(map(literal, short_shares(Kind.ACTION)))
TOP_SHARE = _SHARES[0]
_TIE = "1E-9"
_DECIMALS = 14


def _total(name: str, counted: Callable[[Source], str], when: str) -> Working:
    return Working(name, formula=f"IF(@{when}=1,{over_sample(lambda cases: f'SUM({counted(cases)})')},0)", array=1)


def _severe(cases: Source) -> str:
    return f'{cases.exposed}*({cases.says_yes(cases.severe)}+@blank_is_severe*({cases.severe}=""))'


def _highest_no(cases: Source) -> str:
    return f"MAX(IF({cases.in_sample}*(1-{cases.positive})=1,{cases.score},-{HUGE}))"


def _lowest(cases: Source) -> str:
    return f"MIN(IF({cases.in_sample}=1,{cases.score},{HUGE}))"


def _at_the_edge(cases: Source) -> str:
    """The cases just above the lowest score, and a huge negative number for any that is no probability."""
    near = f"({cases.score}>@lowest_score)*({cases.score}<@lowest_score+{EDGE})"
    return f"{cases.in_sample}*({near}-1E+9*({cases.score}>1))"


def _overlapping(cases: Source) -> str:
    """The real yeses that tie with the highest real no, and a huge number for any that scores below it."""
    return f"{cases.in_sample}*{cases.positive}*(({cases.score}=@highest_no)+1E+9*({cases.score}<@highest_no))"


def _sample() -> Iterator[Working]:
    """The row's cases in all, and the ranks at which its candidates stand."""
    yield _total("sample_size", lambda cases: cases.in_sample, "reads")
    yield _total("sample_yeses", lambda cases: f"{cases.in_sample}*{cases.positive}", "reads")
    yield Working("only_yeses", formula="IF(AND(@sample_size>0,@sample_yeses=@sample_size),@reads,0)")
    yield Working("walks", formula="IF(AND(@sample_size>0,ISNUMBER(@error_limit)),@reads-@only_yeses,0)")
    yield Working("highest_no", formula=f"IF(@walks=1,{over_sample(_highest_no)},0)", array=1)
    yield _total("sample_overlap", _overlapping, "walks")
    yield Working("net_walks", formula="@walks*@is_net")
    yield Working("lowest_score", formula=f"IF(@net_walks=1,{over_sample(_lowest)},0)", array=1)
    yield _total("sample_edge", _at_the_edge, "net_walks")
    yield _total("sample_marked", lambda cases: f'{cases.in_sample}*({cases.severe}<>"")', "walks")
    yield _total("marked_yes", lambda cases: f"{cases.in_sample}*{cases.says_yes(cases.severe)}", "walks")
    yield Working("blank_is_severe", formula="IF(AND(@marked_yes>0,@marked_yes=@sample_marked),0,@walks)")
    yield _total("sample_severe", _severe, "walks")
    fewest, gaps = common.clean_sample("@tightest", TOP_SHARE), SLOTS - 1
    first = f"IF({fewest}<=@pool,{fewest},ROUNDUP(@pool/{SLOTS},0))"
    net_step = f"MAX(1,ROUNDUP(ROUND(@error_limit*@pool/{gaps},9),0))"
    formulas = {
        "from_yeses": "IF(@is_net*@sample_yeses>0,1,0)",
        "pool": "IF(@from_yeses=1,@sample_yeses,@sample_size)",
        "first_rank": f"IF(@from_yeses=1,@pool-{gaps}*{net_step},IFERROR({first},ROUNDUP(@pool/{SLOTS},0)))",
        "rank_step": f"IF(@from_yeses=1,{net_step},ROUNDUP((@pool-@first_rank)/{gaps},0))",
    }
    yield from (Working(name, formula=f"IF(@walks=1,{formula},0)") for name, formula in formulas.items())


def _at_or_above(counted: Callable[[Source], str], cuts: str) -> str:
    """FREQUENCY counts up from the lowest bin, so scores and cuts change sign, and MMULT adds the bins up.

    It adds them by their cuts, not their places, since LibreOffice fills any one of several equal bins.
    """
    bins = over_sample(lambda cases: f"FREQUENCY(IF({counted(cases)}=1,-{cases.score},{HUGE}),-{cuts})")
    without_overflow = f"MMULT(1*(TRANSPOSE(slots)=slots[:{SLOTS}]),{bins})"
    return f"MMULT(1*(TRANSPOSE({cuts})>={cuts}),{without_overflow})"


def _candidates(block: str) -> dict[str, str]:
    """Array formulas for one row, whose candidates are the slice `block` of each name."""
    cut, said, errors, severe, handed, harm = (
        f"walk_{name}{block}" for name in ("cut", "said", "errors", "severe", "handed", "harm")
    )
    rank = f"(@first_rank+slots[:{SLOTS}]*@rank_step)"
    ranks = f"IF({rank}<1,1,IF({rank}>@pool,@pool,{rank}))"

    def largest(cases: Source) -> str:
        return f"LARGE(IF({cases.in_sample}*({cases.positive}>=@from_yeses)=1,{cases.score},-{HUGE}),{ranks})"

    def unseen(counted: Callable[[Source], str], total: str) -> str:
        """An action errs at or above its cut, and a safety net below."""
        return f"@is_net*{total}+(1-2*@is_net)*{_at_or_above(counted, cut)}"

    checked = f"(@is_net*MAX(1,@sample_yeses)+@is_action*{said})"
    workload = f"(@is_net*{said}+@is_action*(@sample_size-{said}))"
    # Each verdict's place in NEAREST_TO_PASSING.
    standing = [
        (f"({errors}/{checked}>@error_limit)+({severe}/{checked}>@severe_limit)>0", "4"),
        (f"{handed}=0", "3"),
        (f"{workload}>@most_workload", "2"),
        (f"(@sample_size>@most_workload)+({harm}<@review_harm-{_TIE})=0", "1"),
    ]
    return {
        "cut": over_sample(largest),
        "said": _at_or_above(lambda cases: cases.in_sample, cut),
        "errors": unseen(lambda cases: cases.exposed, "@sample_yeses"),
        "severe": unseen(_severe, "@sample_severe"),
        "harm": f"@error_weight*{errors}+@effort_weight*({workload}-@is_net*(@sample_yeses-{errors}))",
        "standing": first_of(standing, "0"),
    }


def chance_at(is_net: str, own: str, handed: str) -> str:
    """What a candidate is tested with."""
    return f"IF({is_net}=1,{CHANCE},{own}+{handed})"


def _handed(row: int, slot: int) -> str:
    """What a candidate hands on: all that it was tested with if it passes, or nothing.

    Its bound is within a limit exactly when so few errors would be that unlikely at the limit.
    """
    at = row * SLOTS + slot
    chance = chance_at(f"is_net[{row}]", _SHARES[slot], f"walk_handed[{at - 1}]" if slot else "0")
    checked = f"IF(is_net[{row}]=1,sample_yeses[{row}],walk_said[{at}])"
    luck = ",".join(
        f"BINOMDIST(walk_{errors}[{at}],{checked},{limit}[{row}],TRUE)"
        for errors, limit in (("errors", "error_limit"), ("severe", "severe_limit"))
    )
    return f"IF(walks[{row}]=1,IF(MAX({luck})<={chance},{chance},0),0)"


def _nearest(block: str) -> str:
    """The slot of least harm among those nearest to passing: an action's highest, a safety net's lowest."""
    standing, harm, slots = f"walk_standing{block}", f"walk_harm{block}", f"slots[:{SLOTS}]"
    among = f"IF({standing}=MIN({standing}),{harm},{HUGE})"
    best = f"{among}<=MIN({among})+{_TIE}"
    return f"IF(@is_net=1,MAX(IF({best},{slots},0)),MIN(IF({best},{slots},{SLOTS})))"


def nearest(name: str) -> str:
    return f"INDEX(walk_{name},@nearest_at)"


def _tidy_cut() -> Iterator[Working]:
    """The nearest candidate, rounded down to the fewest decimals that let in no lower case, if there is one."""
    cut, decimals = nearest("cut"), f"slots[:{_DECIMALS}]"
    below = over_sample(lambda cases: f"MAX(IF({cases.in_sample}*({cases.score}<@exact_cut)=1,{cases.score},-{HUGE}))")
    down = f"ROUND(ROUND(@exact_cut,{decimals})-(ROUND(@exact_cut,{decimals})>@exact_cut)/10^{decimals},{decimals})"
    yield Working("exact_cut", formula=f"IF(@walks=1,{cut},0)")
    yield Working("next_score", formula=f"IF(@walks=1,{below},0)", array=1)
    tidy = f"MIN(IF({down}>@next_score,{down},@exact_cut))"
    yield Working("tidy_cut", formula=f"IF(AND(@walks=1,@next_score>-{HUGE}),{tidy},@exact_cut)", array=1)


def row_workings(rows: int) -> list[Working]:
    """Columns of a table with a row for each of the action table's."""
    blocks = [f"[{row * SLOTS}:{(row + 1) * SLOTS}]" for row in range(rows)]
    arrays = list(map(_candidates, blocks))
    slots = [f"IF(@walks=1,{_nearest(block)},0)" for block in blocks]
    handed = "IF(@nearest_slot=0,0,INDEX(walk_handed,@nearest_at-1))"
    return [
        *_sample(),
        *(
            Working(f"walk_{name}", formula=[f'IF(@walks=1,{one[name]},"")' for one in arrays], array=SLOTS)
            for name in arrays[0]
        ),
        Working("nearest_slot", formula=slots, array=1),
        Working("nearest_at", formula=[f"@walks*@nearest_slot+{row * SLOTS + 1}" for row in range(rows)]),
        Working(
            "chance", formula=f"IF(@walks=1,{chance_at('@is_net', 'INDEX(shares,@nearest_slot+1)', handed)},{CHANCE})"
        ),
        *_tidy_cut(),
    ]


@cache
def workings(rows: int) -> list[Working]:
    handed = [_handed(row, slot) for row in range(rows) for slot in range(SLOTS)]
    return [
        Working("slots", formula=list(map(str, range(SLOTS + 1))), rows=SLOTS + 1),
        Working("shares", formula=_SHARES, rows=SLOTS),
        Working("walk_handed", formula=handed, rows=len(handed)),
    ]
