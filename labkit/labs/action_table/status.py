"""`labkit.numbers.readiness` as formulas. They must cope with whatever a learner types, or leaves out."""

from labkit import Kind, Verdict
from labkit.labs import common, walk_formulas
from labkit.labs.action_table.entries import COLUMNS, METRICS
from labkit.labs.action_table.pasted import HUGE
from labkit.labs.action_table.phrases import Say, State
from labkit.labs.action_table.walk import TOP_SHARE, nearest
from labkit.model.domains import DAY
from labkit.model.formula import first_of, literal
from labkit.numbers import readiness
from labkit.numbers.bounds import CHANCE
from labkit.numbers.readiness import COUNTS, DECISIONS, Fault, Missing


def _blank(*names: str) -> str:
    return f'TRIM({"&".join(f"@{name}" for name in names)})=""'


def _is(name: str, *terms: str) -> str:
    return "OR(" + ",".join(f"LOWER(TRIM(@{name}))=LOWER({literal(term)})" for term in terms) + ")"


def _flag(condition: str) -> str:
    return f"IF(@moved=1,0,IF({condition},1,0))"


def _unless(condition: str, *names: str) -> str:
    """True when any of the cells is filled in but is not a number that meets `condition`."""
    tests = (f"IF(ISNUMBER(@{n}),IF({condition.format(f'@{n}')},0,1),IF({_blank(n)},0,1))" for n in names)
    return f"{'+'.join(tests)}>0"


def _moved() -> str:
    """A reference follows a cell that is cut and pasted, which would join one row's words to another's evidence."""
    rows, text = "+".join(f"ROW(@{name})" for name in COLUMNS), "&".join(f"@{name}" for name in COLUMNS)
    return f"IFERROR(IF({rows}+0*LEN({text})={len(COLUMNS)}*ROW(@action),0,1),1)"


def _missing() -> str:
    def lacking(*names: str) -> list[tuple[str, str]]:
        return [(_blank(name), literal(Missing[name.upper()])) for name in names]

    needs_alerts = f"AND(@is_net=1,NOT({_blank('capacity')}),{_blank('said_yes')})"
    cases = [("@moved=1", '""'), *lacking(*DECISIONS), ("@has_counts=0", '""'), *lacking("threshold", *COUNTS[:-1])]
    return first_of([*cases, (needs_alerts, literal(Missing.SAID_YES))], '""')


def _fault() -> str:
    fewest, most = "@checked-@is_net*@errors", "@cases-@is_net*@errors"
    malformed = {
        Fault.KIND: "@is_action+@is_net=0",
        Fault.WEIGHT: _unless("{0}>=0", "yes_weight", "no_weight"),
        Fault.THRESHOLD: f"NOT(OR(ISNUMBER(@threshold),{_blank('threshold')}))",
        Fault.LIMIT: _unless("AND({0}>0,{0}<1)", "severe_limit", "error_limit"),
        Fault.COUNT: _unless("AND({0}>=0,{0}=ROUND({0},0))", *COUNTS, "capacity"),
        Fault.DATE: _unless(f"AND({{0}}>={DAY.low},{{0}}<={DAY.high})", "limit_agreed", "evidence_gathered"),
    }
    impossible = {
        Fault.NO_CASES: "@cases<1",
        Fault.CHECKED: "@checked>@cases",
        Fault.ERRORS: "@errors>@checked",
        Fault.SEVERE: "@severe_errors>@errors",
        Fault.YESES: f"IF(ISNUMBER(@said_yes),OR(@said_yes<{fewest},@said_yes>{most}),FALSE)",
    }
    first, last = ([(test, literal(fault)) for fault, test in tests.items()] for tests in (malformed, impossible))
    return first_of([("@moved=1", "Say.MOVED"), ('@missing<>""', '""'), *first, ("@has_counts=0", '""'), *last], '""')


def _when(flag: str, formula: str) -> str:
    return f'IF(@{flag}=1,{formula},"")'


def with_evidence(formula: str) -> str:
    return _when("has_evidence", formula)


def _either(walked: str, counted: str) -> str:
    return with_evidence(f"IF(@walks=1,{walked},{counted})")


def _either_gate(verdict: Verdict) -> str:
    return f"OR(@error_verdict={literal(verdict)},@severe_verdict={literal(verdict)})"


def _state() -> str:
    late = "IF(COUNT(@limit_agreed,@evidence_gathered)=2,INT(@limit_agreed)>INT(@evidence_gathered),FALSE)"
    cases = [
        ('@missing<>""', State.INCOMPLETE),
        ('OR(@fault<>"",@blocked+@only_yeses>0)', State.INVALID),
        ("NOT(ISNUMBER(@error_limit))", State.NO_ERROR_LIMIT),
        ("@has_evidence=0", State.NO_EVIDENCE),
        (late, State.LIMIT_SET_LATE),
        (_either_gate(Verdict.OVER_LIMIT), State.OVER_LIMIT),
        (_either_gate(Verdict.NOT_ENOUGH_EVIDENCE), State.NOT_ENOUGH_EVIDENCE),
        ('@workload=""', State.INCOMPLETE),
        ("@workload>@most_workload", State.OVER_CAPACITY),
        ("AND(@found_cases<=@most_workload,ROUND(@found_harm-@review_harm,9)>=0)", State.NO_BETTER_THAN_REVIEW),
        ("@synthetic=1", State.WOULD_PASS),
    ]
    return _when("started", first_of([(test, literal(state)) for test, state in cases], literal(State.READY)))


def _names_fitting(kind: Kind) -> str:
    return _is("metric", *(metric for metric in METRICS if readiness.METRICS[metric] is kind))


def _entered() -> dict[str, str]:
    """What follows from the row's own cells."""
    name = f"IF({_blank('sample')},@record_type,@sample)"
    fits = f"IF(@is_net=1,{_names_fitting(Kind.SAFETY_NET)},{_names_fitting(Kind.ACTION)})"
    return {
        "moved": _moved(),
        "started": f"IF(@moved=1,1,IF({_blank(*COLUMNS)},0,1))",
        "is_action": _flag(_is("kind", Kind.ACTION)),
        "is_net": _flag(_is("kind", Kind.SAFETY_NET)),
        "has_counts": _flag(f"NOT({_blank(*COUNTS)})"),
        "missing": _missing(),
        "fault": _fault(),
        "sound": 'IF(@missing&@fault="",1,0)',
        "names_metric": "(@is_action+@is_net)*" + _flag(f"NOT({_blank('metric')})"),
        "misfit": f"IF(@names_metric=0,0,IF({fits},0,1))",
        "action_key": 'IF(@moved=1,"",LOWER(TRIM(@action)))',
        "has_limit": 'IF(AND(@action_key<>"",ISNUMBER(@severe_limit)),1,0)',
        "limit_key": "IF(@has_limit=1,ROUND(@severe_limit,12),0)",
        "conflict": "IF(@has_limit*SUMPRODUCT(has_limit*(action_key=@action_key)*(limit_key<>@limit_key))>0,1,0)",
        "sample_name": f'IF(@moved=1,"",IF(ISNUMBER({name}),{name},TRIM({name})))',
        "practice": _flag(_is("sample", Say.PRACTICE)),
        "blocked": "IF((1-@has_counts)*(1-@practice)*cases_faults>0,1,0)",
        "reads": "@sound*(1-@has_counts)*(1-@blocked)",
        "tightest": _when("sound", "IF(ISNUMBER(@error_limit),MIN(@error_limit,@severe_limit),@severe_limit)"),
        "error_weight": _when("sound", "IF(@is_net=1,@no_weight,@yes_weight)"),
        "effort_weight": _when("sound", "IF(@is_net=1,@yes_weight,@no_weight)"),
        "most_workload": f"IF(ISNUMBER(@capacity),@capacity,{HUGE})",
    }


def _found() -> dict[str, str]:
    """The evidence at one threshold, whether it was walked to or counted."""
    said = nearest("said")
    effort = "@workload-@is_net*(@checked-@errors)"
    harm = f'IF(OR(@workload="",@checked=0),"",@error_weight*@errors*@checkable/@checked+@effort_weight*({effort}))'
    chance = f"IF(@has_counts+@is_net>0,{CHANCE},{TOP_SHARE})"
    error_gate = common.gate("@found_errors", "@found_checked", "@risk_bound", "@error_limit")
    severe_gate = common.gate("@found_severe", "@found_checked", "@severe_bound", "@severe_limit")
    needed = common.clean_sample("@tightest", chance)
    whole = "ROUNDUP(ROUND(@sample_needed*@found_cases/@checkable,9),0)"
    return {
        "has_evidence": "@sound*@has_counts+@walks",
        "synthetic": "@walks*MAX(@practice,cases_copied)",
        "found_threshold": _either("@tidy_cut", "@threshold"),
        "found_cases": _either("@sample_size", "@cases"),
        "found_yeses": _either("@sample_yeses", _when("is_net", "@checked")),
        "found_checked": _either(f"IF(@is_net=1,@sample_yeses,{said})", "@checked"),
        "found_errors": _either(nearest("errors"), "@errors"),
        "found_severe": _either(nearest("severe"), "@severe_errors"),
        "checkable": _either("@found_checked", "IF(AND(@is_action=1,ISNUMBER(@said_yes)),@said_yes,@checked)"),
        "workload": with_evidence(
            f'IF(@is_action=1,@found_cases-@checkable,IF(@walks=1,{said},IF(ISNUMBER(@said_yes),@said_yes,"")))'
        ),
        "found_harm": _either(nearest("harm"), harm),
        "review_harm": with_evidence("@effort_weight*(@found_cases-IF(@is_net=1,@found_yeses,0))"),
        "error_verdict": with_evidence(f'IF(ISNUMBER(@error_limit),{error_gate},"")'),
        "severe_verdict": with_evidence(severe_gate),
        "sample_needed": f'IF(@sound-@blocked-@only_yeses=1,IFERROR({needed},"undefined"),"")',
        "sample_unit": "IF(@is_net=1,Say.REAL_YESES,Say.YESES)",
        "cases_needed": with_evidence(f'IFERROR(ROUNDUP({whole},2-LEN({whole})),"")'),
        "state": _state(),
        "detail": first_of(
            [
                ("@started=0", '""'),
                ('@missing&@fault<>""', "@missing&@fault"),
                ("@blocked=1", literal(Fault.UNREADABLE)),
                ("@only_yeses=1", literal(Fault.ONLY_YESES)),
                ("@state=State.INCOMPLETE", literal(Missing.SAID_YES)),
            ],
            '""',
        ),
        "passes": "IF(OR(@state=State.READY,@state=State.WOULD_PASS),1,0)",
        "outgrown": "IF(COUNT(@found_checked,@sample_needed)=2,IF(@found_checked>=@sample_needed,1,0),0)",
    }


def bound_on(errors: str) -> str:
    return with_evidence(walk_formulas.bound_at(errors, "@found_checked", "@chance"))


ROW_WORKINGS = _entered() | _found()
