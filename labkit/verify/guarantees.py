"""What every lab must meet before it is built, whoever wrote it. Each message is for the lab's author."""

from collections.abc import Iterator
from itertools import chain, compress

from labkit.errors import DefinitionError
from labkit.model.cells import Edition
from labkit.model.checks import SEEN_DECIMALS, slip_name
from labkit.model.design import Design
from labkit.model.fields import Choice, Computed, Finding, Goal, Task
from labkit.model.picks import same_option
from labkit.model.scenarios import trials
from labkit.sheets.engine import Engine
from labkit.sheets.layout import lay_out
from labkit.sheets.names import name_fault, sheet_name_fault
from labkit.sheets.stamp import Stamp


def _in_names(design: Design) -> Iterator[str]:
    for name, field in design.fields.items():
        if fault := name_fault(name):
            yield f"the name {name} {fault}"
        if not isinstance(getattr(field, "fmt", ""), str):
            yield f'the fmt of {name} must be a number format, such as "0" or "0.0%"'
    names = [sheet.name.casefold() for sheet in design.lesson.sheets]
    for sheet in design.lesson.sheets:
        if fault := sheet_name_fault(sheet.name) or ("is used twice" if names.count(sheet.name.casefold()) > 1 else ""):
            yield f"the sheet name {sheet.name!r} {fault}"


def _in_inputs(design: Design) -> Iterator[str]:
    for problem in design.problems(design.issued):
        yield f"its own inputs are impossible ({problem.name}: {problem.message})"


def _in_expected(design: Design) -> Iterator[str]:
    answers = design.answers(design.lab.solved(design.issued))
    for name, field in design.fields.items():
        if isinstance(field, Finding) and name not in answers:
            lacking = (used for used in design.uses[name] if used not in answers and used not in design.givens)
            yield f"expected gives no {next(lacking, 'value')} for the sentence {name}. Add the library's value for it"
        elif isinstance(field, Task | Choice | Goal | Computed) and name not in answers:
            yield f"expected gives no {name}, so its formula cannot be checked. Add the library's value for it"
        elif name in answers and len(answers[name]) != design.places[name].rows:
            yield f"expected gives {len(answers[name])} values for {name}, which has {design.places[name].rows} rows"


def _in_choices(design: Design) -> Iterator[str]:
    known = design.starting | design.answers(design.issued, sentences=False)
    for name, choice in design.fields.items():
        if isinstance(choice, Choice) and all(one[1:] in known for one in choice.options if one.startswith("=")):
            offered = (known[one[1:]] if one.startswith("=") else [one] for one in choice.options)
            if not any(same_option(known[name][0], option) for option in chain(*offered)):
                yield f"the answer to {name}, {known[name][0]!r}, is not among its options"


def _in_probes(design: Design) -> Iterator[str]:
    probes = list(design.lab.probes(design.issued))
    if design.guarded and all(probe.inputs == design.issued for probe in probes):
        yield "it has no probes, so a typed answer would pass. Make probes yield other inputs"
    for probe in probes:
        for problem in design.problems(probe.inputs):
            yield f"the probe {probe.label!r} is impossible ({problem.name}: {problem.message})"
    for name in design.tasks:
        if len({trial.answers[name] for trial in trials(design)}) == 1:
            yield f"no input changes the answer to {name}, so a typed answer would pass. Add a probe that does"


def _in_mistakes(design: Design) -> Iterator[str]:
    unseen = {(name, index) for name, task in design.tasks.items() for index in range(len(task.mistakes))}
    if not unseen:
        return
    layout = lay_out(design, Stamp(design.lab.name, Edition.WORKED, {}))
    engine, places = Engine(layout.book), layout.places
    for trial in trials(design):
        engine.set_values(
            pair for name, values in trial.inputs.items() for pair in zip(places[name], values, strict=True)
        )
        for name, index in sorted(unseen):
            right = (round(one, SEEN_DECIMALS) if isinstance(one, float) else one for one in trial.answers[name])
            accepted = map(design.tasks[name].accepts, map(engine.value, places[slip_name(name, index)]), right)
            if not all(compress(accepted, trial.scope[name])):
                unseen.remove((name, index))
        if not unseen:
            return
    for name, index in sorted(unseen):
        formula = design.tasks[name].mistakes[index].formula
        yield f"no input reveals the mistake {formula} in {name}. Add a probe at which it goes wrong"


def require_sound(design: Design) -> None:
    for faults in (_in_names, _in_inputs, _in_expected, _in_choices, _in_probes, _in_mistakes):
        for fault in faults(design):
            raise DefinitionError(f"{design.lab.name} cannot be built: {fault}.")
