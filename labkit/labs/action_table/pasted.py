"""The pasted cases as formulas read them: which rows cannot be used, and which belong to a sample.

No formula stands beside a pasted row. Each count is one array formula over the columns.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from labkit.labs.action_table.synthetic import PRACTICE_CASES
from labkit.model.fields import Working
from labkit.model.formula import literal
from labkit.numbers.score_shapes import DROP, FEW, FEWEST_UNDER_ONE

MOST_CASES, MOST_BEYOND, FIRST_ROW = 10_000, 20_000, 10
FEW_CASES = 500
"""While no more rows are used, the formulas look at no more, which makes them twenty times as quick."""
YES_WORDS, NO_WORDS = ("yes", "true", "1"), ("no", "false", "0")
"""As programs export them, so they are read whatever the course's own words for yes and no."""
FAULTS = ("text_score", "blank_score", "bad_label", "bad_severe", "bad_sample")
RUN, MOST_ALIKE = 8, 20
"""So many scores in a row, with no more pairs of them equal, each with itself too, do not come round by chance."""
FEWEST_PAIRS = 12
"""So many runs of equal scores are not all of even length by chance."""
FEWEST_BORROWED = 50
"""So many scores do not equal the practice cases beside them by chance."""
HUGE = "1E+300"
_USUAL_YESES = ("1", "TRUE", "Word.YES")
_YESES = (*_USUAL_YESES, *map(literal, YES_WORDS))


class Source(NamedTuple):
    """Columns of cases, as formula text. The practice cases have no sample, and only 1 and 0."""

    sample: str
    score: str
    label: str
    severe: str

    @property
    def scored(self) -> str:
        """Text compares above any number, and ISNUMBER of a range is not safe in every program."""
        return f'({self.score}<{HUGE})*({self.score}<>"")'

    @property
    def in_sample(self) -> str:
        """1 for the cases that this row of the action table reads."""
        named = _any_of(self.sample, "@sample_name", '@sample_name&" "', '""')
        return f"{named}*{self.scored}" if self.sample else self.scored

    def says_yes(self, column: str) -> str:
        """Comparing text is most of the work, so the rarer spellings are tried only where some case has one."""
        usual, rare = _any_of(column, *_USUAL_YESES), _any_of(column, *_YESES)
        return f"(1*IF(cases_rare=0,{usual},{rare}))" if self.sample else column

    @property
    def positive(self) -> str:
        return self.says_yes(self.label)

    @property
    def exposed(self) -> str:
        """The cases on which the system can err unseen: real nos for an action, real yeses for a safety net."""
        return f"{self.in_sample}*({self.positive}=@is_net)"


def _any_of(column: str, *values: str) -> str:
    return f"({'+'.join(f'({column}={value})' for value in values)}>0)"


_COLUMNS = ("case_sample", "case_score", "case_label", "case_severe")
_PRACTICE = Source("", "practice_score", "practice_label", "practice_severe")
_FEW, _ALL = Source(*(f"{name}[:{FEW_CASES}]" for name in _COLUMNS)), Source(*_COLUMNS)


def _over_pasted(formula: Callable[[Source], str]) -> str:
    return f"IF(cases_few=1,{formula(_FEW)},{formula(_ALL)})"


def over_sample(formula: Callable[[Source], str]) -> str:
    """`formula` over the cases that this row of the action table reads from."""
    return f"IF(@practice=1,{formula(_PRACTICE)},{_over_pasted(formula)})"


def _unknown(column: str) -> str:
    return (
        f"(1-{_any_of(column, '1', '0', 'TRUE', 'FALSE', 'Word.YES', 'Word.NO', *map(literal, YES_WORDS + NO_WORDS))})"
    )


def _tests(cases: Source, rows: int) -> dict[str, str]:
    """For each thing to report, 1 in the pasted rows that show it."""
    sample, score, label, severe = cases
    scored = f"IFERROR({cases.scored},0)"
    unnamed = "*".join(f'({sample}<>sample_name[{row}])*({sample}<>sample_name[{row}]&" ")' for row in range(rows))
    return {
        "usable": scored,
        "headers": f'IFERROR(({score}<>"")*({score}=cases_header),0)',
        "text_score": f'IFERROR(({score}<>"")*({score}<>cases_header)*({score}>={HUGE}),1)',
        "blank_score": f'IFERROR(1*({score}=""),0)*IFERROR(1*(({sample}<>"")+({label}<>"")+({severe}<>"")>0),1)',
        "bad_label": f'{scored}*IFERROR(1*(({label}="")+{_unknown(label)}>0),1)',
        "bad_severe": f'{scored}*IFERROR(({severe}<>"")*{_unknown(severe)},1)',
        "bad_sample": f'IFERROR(0*({sample}=""),1)',
        "rare": "+".join(
            f"IFERROR(({_any_of(column, *_YESES)}-{_any_of(column, *_USUAL_YESES)}),0)" for column in (label, severe)
        ),
        "unnamed": f'{scored}*IFERROR(1*({sample}=""),0)',
        "unclaimed": f'{scored}*IFERROR(({sample}<>"")*{unnamed},0)',
    }


def _repeated() -> str:
    """1 if the first scores, after any header, come round again in the same sample: a block was pasted twice."""
    run, starts = range(1, RUN + 1), MOST_CASES - RUN
    first = f"case_score[1:{RUN + 1}]"
    again = "*".join(f"(case_score[{at}:{starts + at}]=case_score[{at}])" for at in run)
    times = f"SUM({again}*(case_sample[1:{starts + 1}]=case_sample[1]))"
    telling = f"AND(cases_faults=0,COUNT({first})={RUN},SUM(1*({first}=TRANSPOSE({first})))<={MOST_ALIKE})"
    return f"IFERROR(IF({telling},IF({times}>1,1,0),0),0)"


def _paired(rows: int) -> str:
    """1 if the score changes only at every second row: each case stands twice, as after a join, or a sort of two."""
    above, below = f"case_score[:{rows - 1}]", f"case_score[1:{rows}]"
    changes = f'({above}<>{below})*({below}<>"")'
    return f"IF(ABS(SUM({changes}*(-1)^ROW({above})))>=MAX({FEWEST_PAIRS},SUM({changes})),1,0)"


def _borrowed() -> str:
    """1 if many scores stand where they would in a copy of the practice cases, with or without its header."""
    alike = (f"SUMPRODUCT(1*(case_score[{top}:{PRACTICE_CASES + top}]=practice_score))" for top in (0, 1))
    return f"IFERROR(IF(MAX({','.join(alike)})>={FEWEST_BORROWED},1,0),0)"


def _two_scales() -> str:
    """Named samples may each have a scale of their own."""

    def count(test: str, value: float) -> str:
        return f'COUNTIF(case_score,"{test}"&{value})'

    below, above = (f"{count('>', low)}-{count('>=', low + 0.5)}" for low in (0.5, 1))
    tests = [
        "cases_faults=0",
        "COUNTA(case_sample)<=cases_headers",
        f"{count('<', 0)}=0",
        f"{below}>=MAX({FEWEST_UNDER_ONE},{DROP}*({above}))",
        f"{count('>', 2)}>{FEW}*cases_usable",
    ]
    return f"IF(AND({','.join(tests)}),1,0)"


def _relayed(name: str, formula: str) -> Iterator[Working]:
    """An array formula, behind a plain cell that hears of every edit. See `Working.array`."""
    yield Working(f"{name}_array", formula=formula, array=1)
    heard = ["cases_filled", "cases_beyond", *(["sample_name"] if "sample_name" in formula else [])]
    yield Working(name, formula=f"{name}_array+0*COUNTA({','.join(heard)})")


def tallies(rows: int) -> Iterator[Working]:
    """The counts behind the report on the pasted cases."""

    def filled(cases: Source) -> str:
        return f"COUNTA({','.join(cases)})"

    first_label = "case_label[0]"
    is_header = f'AND(NOT(ISNUMBER(case_score[0])),{first_label}<>"",{_unknown(first_label)}=1)'
    yield Working("cases_filled", formula=filled(_ALL))
    yield Working("cases_few", formula=f"IF({filled(_FEW)}=cases_filled,1,0)")
    yield Working("cases_header", formula=f'IFERROR(IF({is_header},case_score[0]&"",""),"")')
    few, whole = _tests(_FEW, rows), _tests(_ALL, rows)
    for name in few:
        applies = "COUNTA(case_sample)" if name in ("unclaimed", "unnamed", "bad_sample") else "cases_filled"
        count = f"IF({applies}=0,0,IF(cases_few=1,SUM({few[name]}),SUM({whole[name]})))"
        yield from _relayed(f"cases_{name}", count)
        if name in (*FAULTS, "unclaimed"):
            place = f"IF(cases_few=1,MATCH(1,{few[name]},0),MATCH(1,{whole[name]},0))"
            first = f"IF(cases_{name}=0,0,{place}+ROW(case_score[0])-1)"
            yield from _relayed(f"cases_{name}_at", first)
    yield Working("cases_beyond", formula="COUNTA(case_beyond)")
    yield Working("cases_faults", formula="+".join(f"cases_{name}" for name in (*FAULTS, "beyond")))
    last = _over_pasted(lambda cases: f"MAX({cases.scored}*ROW({cases.score}))")
    gaps = f"MAX(0,{last}-ROW(case_score[0])+1-cases_usable-cases_headers)"
    yield from _relayed("cases_gaps", f"IF(OR(cases_faults>0,cases_usable=0),0,{gaps})")
    paired = f"IF(cases_faults>0,0,IF(cases_few=1,{_paired(FEW_CASES)},{_paired(MOST_CASES)}))"
    yield from _relayed("cases_repeated", f"MAX({_repeated()},{paired})")
    yield Working("cases_borrowed", formula=_borrowed())
    yield Working("cases_mixed", formula=_two_scales())
    unread = "OR(COUNTA(case_label)=0,cases_unclaimed=cases_usable)"
    yield Working("cases_shifted", formula=f"IF(AND(COUNT(case_sample)>0,{unread}),1,0)")
    copied = "ABS(SUM(case_score)-SUM(practice_score))<1E-9"
    yield Working("cases_copied", formula=f"IFERROR(IF(AND(cases_usable=ROWS(practice_score),{copied}),1,0),0)")
