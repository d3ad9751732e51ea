"""The formulas behind the action table's status. They must cope with whatever a learner types, or leaves out."""

from labkit.labs import common
from labkit.model.domains import DAY
from labkit.model.formula import first_of, literal
from labkit.numbers.gates import Verdict
from labkit.numbers.harm import Kind
from labkit.numbers.readiness import METRICS, REQUIRED, SAID_YES, Fault, Status

OPTIONAL = ("said_yes", "error_limit", "capacity", "limit_agreed", "evidence_gathered")
MISFIT, CONFLICT = "Metric does not fit the kind. ", "Severe limit differs by type. "
WORDING = {status: status.capitalize() for status in Status} | {
    Status.INCOMPLETE: "Incomplete: fill in {detail}",
    Status.OVER_CAPACITY: "Over capacity: {workload} cases would need a person",
    Status.INVALID: "Invalid: {detail}",
    Status.NOT_ENOUGH_EVIDENCE: "Not enough evidence: a fresh sample of {sample} with no errors could show it",
}


def _blank(name: str) -> str:
    return f'TRIM(@{name})=""'


def _unless(condition: str, *names: str) -> str:
    """True when any of the cells is filled in but is not a number that meets `condition`."""
    tests = (f"IF(ISNUMBER(@{n}),IF({condition.format(f'@{n}')},0,1),IF({_blank(n)},0,1))" for n in names)
    return f"{'+'.join(tests)}>0"


def _missing() -> str:
    cases = [(_blank(name), literal(label)) for name, label in REQUIRED.items()]
    needs_alerts = f"AND(@is_net=1,NOT({_blank('capacity')}),{_blank('said_yes')})"
    return first_of([*cases, (needs_alerts, literal(SAID_YES))], '""')


def _fault() -> str:
    fewest, most = "@checked-@is_net*@errors", "@cases-@is_net*@errors"
    cases = {
        Fault.KIND: "@is_action+@is_net=0",
        Fault.WEIGHT: _unless("{0}>=0", "yes_weight", "no_weight"),
        Fault.THRESHOLD: "NOT(ISNUMBER(@threshold))",
        Fault.LIMIT: _unless("AND({0}>0,{0}<1)", "severe_limit", "error_limit"),
        Fault.COUNT: _unless(
            "AND({0}>=0,{0}=ROUND({0},0))", "cases", "checked", "errors", "severe_errors", "said_yes", "capacity"
        ),
        Fault.DATE: _unless(f"AND({{0}}>={DAY.low},{{0}}<={DAY.high})", "limit_agreed", "evidence_gathered"),
        Fault.NO_CASES: "@cases<1",
        Fault.CHECKED: "@checked>@cases",
        Fault.ERRORS: "@errors>@checked",
        Fault.SEVERE: "@severe_errors>@errors",
        Fault.YESES: f"IF(ISNUMBER(@said_yes),OR(@said_yes<{fewest},@said_yes>{most}),1=0)",
    }
    return first_of([('@missing<>""', '""'), *((test, literal(fault)) for fault, test in cases.items())], '""')


def _worded(status: Status, **cells: str) -> str:
    return literal(WORDING[status]).format(**{key: f'"&{cell}&"' for key, cell in cells.items()}).removesuffix('&""')


def when_sound(formula: str) -> str:
    """A figure, shown once its row is complete and valid."""
    return f'IF(@sound=1,{formula},"")'


def _either_gate(verdict: Verdict) -> str:
    return f'OR(@error_verdict="{verdict}",@severe_verdict="{verdict}")'


STATUS = first_of(
    [
        ("@started=0", '""'),
        ('@missing<>""', _worded(Status.INCOMPLETE, detail="@missing")),
        ('@fault<>""', _worded(Status.INVALID, detail="@fault")),
        ("@set_late=1", _worded(Status.LIMIT_SET_LATE)),
        (_either_gate(Verdict.OVER_LIMIT), _worded(Status.OVER_LIMIT)),
        (_either_gate(Verdict.NOT_ENOUGH_EVIDENCE), _worded(Status.NOT_ENOUGH_EVIDENCE, sample="@sample_needed")),
        ("IF(ISNUMBER(@capacity),@workload>@capacity,1=0)", _worded(Status.OVER_CAPACITY, workload="@workload")),
    ],
    _worded(Status.READY),
)
FLAGS = f'IF(@misfit=1,"{MISFIT}","")&IF(@conflict=1,"{CONFLICT}","")'


def _names_metric(kind: Kind) -> str:
    return "OR(" + ",".join(f'LOWER(TRIM(@metric))="{name}"' for name, fits in METRICS.items() if fits is kind) + ")"


ROW_WORKINGS = {
    "started": "IF(TRIM(" + "&".join(f"@{name}" for name in (*REQUIRED, *OPTIONAL)) + ')="",0,1)',
    "is_action": f'IF(LOWER(TRIM(@kind))="{Kind.ACTION}",1,0)',
    "is_net": f'IF(LOWER(TRIM(@kind))="{Kind.SAFETY_NET}",1,0)',
    "missing": _missing(),
    "fault": _fault(),
    "sound": 'IF(@missing&@fault="",1,0)',
    "set_late": (
        "IF(COUNT(@limit_agreed,@evidence_gathered)=2,IF(ROUNDDOWN(@limit_agreed,0)>ROUNDDOWN(@evidence_gathered,0),1,"
        "0),0)"
    ),
    "workload": when_sound(
        'IF(ISNUMBER(@said_yes),IF(@is_net=1,@said_yes,@cases-@said_yes),IF(@is_net=1,"",@cases-@checked))'
    ),
    "tightest": when_sound("IF(ISNUMBER(@error_limit),MIN(@error_limit,@severe_limit),@severe_limit)"),
    "error_verdict": when_sound(
        f'IF(ISNUMBER(@error_limit),{common.gate("@errors", "@checked", "@risk_bound", "@error_limit")},"")'
    ),
    "severe_verdict": when_sound(common.gate("@severe_errors", "@checked", "@severe_bound", "@severe_limit")),
    "names_metric": f"IF({_blank('metric')},0,@is_action+@is_net)",
    "misfit": f"@names_metric*IF(IF(@is_net=1,{_names_metric(Kind.SAFETY_NET)},{_names_metric(Kind.ACTION)}),0,1)",
    "action_key": "LOWER(TRIM(@action))",
    "has_limit": 'IF(AND(@action_key<>"",ISNUMBER(@severe_limit)),1,0)',
    "limit_key": "IF(@has_limit=1,ROUND(@severe_limit,12),0)",
    "conflict": "IF(@has_limit*SUMPRODUCT(has_limit*(action_key=@action_key)*(limit_key<>@limit_key))>0,1,0)",
}
