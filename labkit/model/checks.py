"""The live checks: for each task a hidden answer, a hidden value per known mistake, and a message beside it."""

from collections.abc import Iterator, Sequence

from labkit.model.cells import Cells, Role
from labkit.model.design import Columns, Design, formulas_of
from labkit.model.fields import Choice, Explain, Goal, Prediction, Task
from labkit.model.formula import Reference, first_of, literal, parse, rename
from labkit.model.guards import guarded, ok_name
from labkit.model.lab import Table
from labkit.model.values import ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE, UNDEFINED
from labkit.numbers.require import is_number

TO_DO, CORRECT, HINT, WAITING = "To do", "Correct", "Hint: ", "Fix the input first"
TYPED = "Still the answer for the starting inputs. Point at cells; type no numbers."
SLID = "The first row is right. Did a reference slide as you filled down? Pin it with $."
BROKEN = "The formula gives an error or a word where a number belongs."
TASKS_CORRECT = "tasks_correct"


def key_name(name: str) -> str:
    return f"key_{name}"


def check_name(name: str) -> str:
    return f"check_{name}"


def progress_name(sheet: int) -> str:
    return f"progress_{sheet + 1}"


def table_tasks(table: Table) -> list[Task]:
    return [column for column in table.columns if isinstance(column, Task)]


def all_done(names: Sequence[str]) -> str:
    return "*".join(f"done_{name}" for name in names) or "1"


def keys(design: Design) -> dict[str, str]:
    """Where the right value of each field is kept, for those whose visible cell may be blank or wrong."""
    return {
        name: key_name(name)
        for name, field in design.fields.items()
        if isinstance(field, Task | Choice | Goal) or (design.places[name].sheet >= 0 and design.needs(name))
    }


def can_slide(design: Design, task: Task) -> bool:
    """Whether filling the task down needs a reference pinned."""
    references = (part for part in parse(task.formula) if isinstance(part, Reference))
    return design.places[task.name].rows > 1 and any(not part.this_row for part in references)


def _diagnoses(design: Design, task: Task) -> list[tuple[str, str]]:
    """Conditions and hints for a wrong answer, most telling first. A mistake must fit every filled row."""
    name = task.name

    def fits(column: str) -> str:
        return f'SUMPRODUCT((seen_{name}<>"")*(seen_{name}<>{column}))=0'

    earlier = [design.fields[source] for source in design.needs(name)]
    cases = [(f"done_{field.name}=0", f'Get "{field.label}" right first.') for field in earlier]
    # Narrow mistakes first: at an edge, such as nothing acted on, a broad one gives the same value by chance.
    for index, mistake in sorted(enumerate(task.mistakes), key=lambda pair: not pair[1].narrow):
        cases.append((fits(f"slip_{name}_{index}"), mistake.hint))
    cases.append((fits(f"start_{name}"), TYPED))
    if can_slide(design, task):
        cases.append((f"right_{name}[0]=1", SLID))
    return [*cases, (f'seen_{name}[0]="{UNDEFINED}"', BROKEN)]


def _task_cells(design: Design, task: Task, truth: dict[str, str], starting: Columns) -> Iterator[Cells]:
    name, rows, ok = task.name, design.places[task.name].rows, ok_name(design.levels[task.name])
    cell, key, seen = f"@{name}", f"@key_{name}", f"@seen_{name}"
    shown = first_of([(f"ISBLANK({cell})", '""'), (f"ISNUMBER({cell})", f"ROUND({cell},9)")], f'"{UNDEFINED}"')
    yield Cells(f"seen_{name}", Role.CHECK, [shown], rows)
    close = f"ABS({cell}-{key})<={RELATIVE_TOLERANCE:G}*ABS({key})+{ABSOLUTE_TOLERANCE:G}"
    wordless = f'AND({seen}="{UNDEFINED}",{key}=0)'
    same = f"OR({seen}={key},{wordless})" if task.zero_may_be_undefined else f"{seen}={key}"
    right = first_of([(f"{ok}=0", "0"), (f"COUNT({cell},{key})=2", f"IF({close},1,0)"), (same, "1")], "0")
    yield Cells(f"right_{name}", Role.CHECK, [right], rows)
    yield Cells(f"done_{name}", Role.CHECK, [f"MIN(right_{name})"])
    starts = [round(value, 9) if is_number(value) else value for value in starting[name]]
    yield Cells(f"start_{name}", Role.CHECK, rows=rows, values=starts)
    for index, mistake in enumerate(task.mistakes):
        slip = f'IFERROR(ROUND({rename(mistake.formula.removeprefix("="), truth)},9),"{UNDEFINED}")'
        yield Cells(f"slip_{name}_{index}", Role.CHECK, [slip], rows)
    cases = [(condition, literal(hint)) for condition, hint in _diagnoses(design, task)]
    yield Cells(f"why_{name}", Role.CHECK, [f'IF(done_{name}=1,"",{first_of(cases, literal(task.hint))})'])


def _row_check(design: Design, tasks: Sequence[Task]) -> Cells:
    """The message beside a row of one or more tasks."""
    level = max(design.levels[task.name] for task in tasks)
    cases, messages = [(f"{ok_name(level)}=0", literal(WAITING))], []
    for task in tasks:
        prefix = HINT + (f"{task.label}. " if len(tasks) > 1 else "")
        cases.append((f'AND(@right_{task.name}=0,@seen_{task.name}<>"")', f"{literal(prefix)}&why_{task.name}"))
        messages += [prefix + hint for _, hint in [*_diagnoses(design, task), ("", task.hint)]]
    cases += [
        (f"@right_{task.name}=0", literal(TO_DO + (f": {task.label}" if len(tasks) > 1 else ""))) for task in tasks
    ]
    formula, rows = first_of(cases, literal(CORRECT)), design.places[tasks[0].name].rows
    return Cells(check_name(tasks[0].name), Role.CHECK, [formula], rows, hidden=False, messages=messages)


def _message(name: str, cases: Sequence[tuple[str, str]], otherwise: str) -> Cells:
    formula = first_of([(condition, literal(text)) for condition, text in cases], literal(otherwise))
    return Cells(check_name(name), Role.CHECK, [formula], hidden=False, messages=[otherwise, *dict(cases).values()])


def _choice_cells(design: Design, choice: Choice, starting: Columns) -> Iterator[Cells]:
    name, ok = choice.name, ok_name(design.levels[choice.name])
    # Compared as text, since a drop-down enters a setting named 2024 as a number.
    right = f'IFERROR(IF({name}&""=key_{name}&"",{ok},0),0)'
    yield Cells(f"done_{name}", Role.CHECK, [right])
    cases = [(f"ISBLANK({name})", TO_DO), (f"{ok}=0", WAITING)]
    if isinstance(choice, Prediction):
        cases += [(f"{all_done(design.needs(name))}=0", "Noted. Come back when you have the numbers.")]
        cases += [(f"done_{name}=1", "Noted. Your prediction held.")]
        yield _message(name, cases, "Noted. The numbers say otherwise: what surprised you?")
        return
    stale = f'IFERROR(IF({name}&""={literal(starting[name][0])}&"",1,0),0)=1'
    cases += [(f"done_{name}=1", CORRECT), (stale, f"{HINT}Right for the starting inputs, but not for these.")]
    yield _message(name, cases, HINT + choice.hint)


def _progress(design: Design) -> Iterator[Cells]:
    yield Cells(TASKS_CORRECT, Role.CHECK, ["+".join(f"done_{name}" for name in design.marked)])
    optional = sum(map(design.is_optional, design.marked))
    rest = f" of {len(design.marked)} tasks correct" + (f" ({optional} optional)" if optional else "")
    for index in range(len(design.lesson.sheets)):
        yield Cells(progress_name(index), Role.CHECK, [f"{TASKS_CORRECT}&{literal(rest)}"], hidden=False)


def check_cells(design: Design) -> Iterator[Cells]:
    if not design.marked:
        return
    truth, starting = keys(design), design.answers(design.issued, sentences=False)
    for name, field in design.fields.items():
        place = design.places[name]
        if name in truth:
            formulas = [guarded(rename(formula, truth), design.levels[name]) for formula in formulas_of(field)]
            yield Cells(key_name(name), Role.CHECK, formulas, place.rows, answer=name)
        if isinstance(field, Task):
            yield from _task_cells(design, field, truth, starting)
            tasks = table_tasks(place.table) if place.table else [field]
            if field is tasks[0]:
                yield _row_check(design, tasks)
        elif isinstance(field, Choice):
            yield from _choice_cells(design, field, starting)
        elif isinstance(field, Goal):
            yield Cells(f"done_{name}", Role.CHECK, [f"IF(key_{name}=1,1,0)"])
            yield _message(name, [(f"done_{name}=1", CORRECT), (field.begun, HINT + field.hint)], TO_DO)
        elif isinstance(field, Explain):
            yield _message(name, [(f"ISBLANK({name})", TO_DO)], "Noted. A person reads this one.")
    yield from _progress(design)
