"""The live checks: for each task a hidden answer, a hidden value per known mistake, and a message beside it."""

from collections.abc import Iterator, Sequence

from labkit.model.cells import WORKINGS, Cells, Role
from labkit.model.design import Columns, Design, formulas_of, is_hidden
from labkit.model.fields import Choice, Explain, Goal, Prediction, Task
from labkit.model.formula import Reference, first_of, literal, parse, rename
from labkit.model.guards import guarded, ok_name
from labkit.model.lab import Table
from labkit.model.phrases import Check
from labkit.model.values import ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE
from labkit.numbers.require import is_number

SEEN_DECIMALS = 9
TASKS_CORRECT = "tasks_correct"
_SIGNS = {
    Check.LOST: '"!"',
    Check.NO_FORMULA: '"#"',
    Check.PEEKS: '"@"',
    Check.QUOTED: '"~"',
    Check.UNKNOWN_NAME: '"?"',
}
"""What stands for a cell that holds no result at all."""


def key_name(name: str) -> str:
    return f"key_{name}"


def check_name(name: str) -> str:
    return f"check_{name}"


def hint_name(name: str) -> str:
    return f"hint_{name}"


def slip_name(task: str, mistake: int) -> str:
    return f"slip_{task}_{mistake}"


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


def _displaced(design: Design, name: str, row: int) -> str:
    """Whether a cut and paste has moved a task's cell out of its column, or onto another task's. Empty if it cannot."""
    place = design.places[name]
    if place.rows > 1:
        other = 0 if row else 1
        return f"OR(ROW(@{name})-ROW({name}[{other}])<>{row - other},COLUMN(@{name})<>COLUMN({name}[{other}]))"
    singles = [one for one in design.tasks if design.places[one] == place and one != name and not place.table]
    return f"IFERROR(OR({','.join(f'ROW({name})=ROW({one})' for one in singles)}),0)" if singles else ""


def _seen(design: Design, name: str, row: int) -> str:
    """The learner's result as `grade` takes it: a number, with TRUE as 1; undefined; or one of the signs."""
    cell, first, undefined = f"@{name}", f"{name}[0]", literal(design.undefined)
    # Beside a cell that is surely a formula, since a program without ISFORMULA must accuse nobody.
    typed = f"_xlfn.ISFORMULA(@key_{name})>_xlfn.ISFORMULA({cell})"
    text = f"_xlfn.FORMULATEXT({first})"
    if row:  # The cells that a formula spills into may not count as formulas.
        for_one_row = f'AND(ISERROR(FIND(":",{text})),ISNUMBER(FIND(ROW({first}),{text})))'
        typed = f"IF({typed},IF(_xlfn.ISFORMULA({first}),{for_one_row},1),0)"
    error = f"IFERROR(CHOOSE(ERROR.TYPE({cell})-3,{_SIGNS[Check.LOST]},{_SIGNS[Check.UNKNOWN_NAME]}),{undefined})"
    may_peek = not row and not any(is_hidden(design.fields[used]) for used in design.uses[name])
    peeks = ",".join(f'ISNUMBER(FIND("{part}",LOWER({text})))' for part in (WORKINGS.lower(), key_name("")))
    displaced = _displaced(design, name, row)
    cases = [
        *[(f"IFERROR({displaced},1)", _SIGNS[Check.LOST])] * bool(displaced),
        (f"ISBLANK({cell})", '""'),
        (f"ISERROR({cell})", error),
        (typed, _SIGNS[Check.NO_FORMULA]),
        *[(f"OR({peeks})", _SIGNS[Check.PEEKS])] * may_peek,
        (f"ISTEXT({cell})", f"IF(ISNUMBER({cell}*1),{_SIGNS[Check.QUOTED]},{undefined})"),
    ]
    return first_of(cases, f"ROUND({cell}*1,{SEEN_DECIMALS})")


def _diagnoses(design: Design, task: Task, starting: Columns) -> list[tuple[str, str]]:
    """Conditions and hints for a wrong answer, most telling first. A mistake must fit every filled row."""
    name, words = task.name, design.words

    def fits(column: str) -> str:
        return f'SUMPRODUCT((seen_{name}<>"")*(seen_{name}<>{column}))=0'

    cases = [(f"SUMPRODUCT(--(seen_{name}={sign}))>0", words(hint)) for hint, sign in _SIGNS.items()]
    unknown_name = cases.pop()  # That error may come from an earlier task.
    for earlier in (design.fields[source] for source in design.needs(name)):
        cases.append((f"done_{earlier.name}=0", words(Check.EARLIER, label=earlier.label)))
        if len(starting[earlier.name]) > 1 and set(starting[earlier.name]) <= {0, 1}:
            skipped = f"COUNT({earlier.name})<COUNT(key_{earlier.name})"
            cases.append((skipped, words(Check.TRUE_IS_SKIPPED, label=earlier.label)))
    cases.append(unknown_name)
    # Narrow mistakes first: at an edge, such as nothing acted on, a broad one gives the same value by chance.
    for index, mistake in sorted(enumerate(task.mistakes), key=lambda pair: not pair[1].narrow):
        cases.append((fits(slip_name(name, index)), mistake.hint))
    cases.append((fits(f"start_{name}"), words(Check.TYPED)))
    if "%" in task.fmt:
        seen, key = f"seen_{name}[0]", f"key_{name}[0]"
        slips = {
            Check.TIMES_100: f"ABS({seen}-100*{key})<1E-6",
            Check.ROUNDED: f"OR({','.join(f'{seen}=ROUND({key},{places})' for places in (2, 3, 4))})",
        }
        cases += [(f"IFERROR(AND(right_{name}[0]=0,{seen}<>0,{test}),0)", words(hint)) for hint, test in slips.items()]
    if can_slide(design, task):
        cases.append((f"right_{name}[0]=1", words(Check.SLID)))
    return [*cases, (f"seen_{name}[0]={literal(design.undefined)}", words(Check.BROKEN))]


def _task_cells(design: Design, task: Task, truth: dict[str, str], starting: Columns) -> Iterator[Cells]:
    name, rows, ok = task.name, design.places[task.name].rows, ok_name(design.levels[task.name])
    cell, key, seen = f"@{name}", f"@key_{name}", f"@seen_{name}"
    undefined = literal(design.undefined)
    yield Cells(f"seen_{name}", Role.CHECK, [_seen(design, name, row) for row in range(rows)], rows)
    close = f"ABS({cell}-{key})<={RELATIVE_TOLERANCE:G}*ABS({key})+{ABSOLUTE_TOLERANCE:G}"
    wordless = f"AND({seen}={undefined},{key}=0)"
    same = f"OR({seen}={key},{wordless})" if task.zero_may_be_undefined else f"{seen}={key}"
    right = first_of([(f"{ok}=0", "0"), (f"COUNT({seen},{key})=2", f"IF({close},1,0)"), (same, "1")], "0")
    yield Cells(f"right_{name}", Role.CHECK, [right], rows)
    yield Cells(f"done_{name}", Role.CHECK, [f"MIN(right_{name})"])
    starts = [round(value, SEEN_DECIMALS) if is_number(value) else value for value in starting[name]]
    yield Cells(f"start_{name}", Role.CHECK, rows=rows, values=starts)
    for index, mistake in enumerate(task.mistakes):
        slip = f"IFERROR(ROUND({rename(mistake.formula.removeprefix('='), truth)},{SEEN_DECIMALS}),{undefined})"
        yield Cells(slip_name(name, index), Role.CHECK, [slip], rows)
    cases = [(condition, literal(hint)) for condition, hint in _diagnoses(design, task, starting)]
    yield Cells(f"why_{name}", Role.CHECK, [f'IF(done_{name}=1,"",{first_of(cases, literal(task.hint))})'])


def _verdicts(design: Design, tasks: Sequence[Task], starting: Columns) -> Iterator[Cells]:
    """The message beside each row of one or more tasks. A table's hint stands once, in a line below it."""
    words, first = design.words, tasks[0].name
    level, place = max(design.levels[task.name] for task in tasks), design.places[first]
    hints, messages = [], []
    for task in tasks:
        prefix = words(Check.HINT) + (f"{task.label}. " if len(tasks) > 1 else "")
        wrong = f'SUMPRODUCT((right_{task.name}=0)*(seen_{task.name}<>""))>0'
        hints.append((wrong, f"{literal(prefix)}&why_{task.name}"))
        messages += [prefix + hint for _, hint in [*_diagnoses(design, task, starting), ("", task.hint)]]
    if place.table:
        line = guarded(first_of(hints, '""'), level)
        yield Cells(hint_name(first), Role.CHECK, [line], hidden=False, messages=messages)
        below = words(Check.HINT) + words(Check.BELOW)
        hints = [(f'AND(@right_{task.name}=0,@seen_{task.name}<>"")', literal(below)) for task in tasks]
        messages = [below]
    to_do = {task.name: words(Check.TO_DO) + (f": {task.label}" if len(tasks) > 1 else "") for task in tasks}
    cases = [(f"{ok_name(level)}=0", literal(words(Check.WAITING))), *hints]
    cases += [(f"@right_{name}=0", literal(text)) for name, text in to_do.items()]
    formula = first_of(cases, literal(words(Check.HOLDS)))
    messages += [*to_do.values(), words(Check.HOLDS), words(Check.WAITING)]
    yield Cells(check_name(first), Role.CHECK, [formula], place.rows, hidden=False, messages=messages)


def _message(name: str, cases: Sequence[tuple[str, str]], otherwise: str) -> Cells:
    formula = first_of([(condition, literal(text)) for condition, text in cases], literal(otherwise))
    return Cells(check_name(name), Role.CHECK, [formula], hidden=False, messages=[otherwise, *dict(cases).values()])


def _picked(name: str, answers: Sequence[str]) -> str:
    """Whether a drop-down holds one of `answers`. It enters an option such as 2024 or 0.90 as a number."""
    tests = (f'IFERROR(IF({name}&""={one}&"",1,IF(ISNUMBER({name}),IF({name}={one}*1,1,0),0)),0)' for one in answers)
    return f"{'+'.join(tests)}>0"


def _choice_cells(design: Design, choice: Choice, starting: Columns) -> Iterator[Cells]:
    """A choice is marked at the starting inputs. One that fits the present inputs still lets results show."""
    name, ok, words = choice.name, ok_name(design.levels[choice.name]), design.words
    tied = [f"{choice.ties}[{row}]" for row in range(design.places[choice.ties].rows)] if choice.ties else []
    at_start = dict.fromkeys([starting[name][0], *filter(None, starting.get(choice.ties, ()))])
    right, fits = _picked(name, [f"({literal(one)})" for one in at_start]), _picked(name, [key_name(name), *tied])
    yield Cells(f"right_{name}", Role.CHECK, [f"IF(ISBLANK({name}),0,IF({right},1,0))"])
    yield Cells(f"done_{name}", Role.CHECK, [f"IF(ISBLANK({name}),0,IF(OR(right_{name}=1,{fits}),{ok},0))"])
    cases = [(f"ISERROR({name})", words(Check.HINT) + words(Check.LOST)), (f"ISBLANK({name})", words(Check.TO_DO))]
    if isinstance(choice, Prediction):
        cases += [(f"{all_done(design.needs(name))}=0", words(Check.GUESS_NOTED))]
        yield _message(name, [*cases, (f"right_{name}=1", words(Check.GUESS_HELD))], words(Check.GUESS_FAILED))
        return
    cases += [(f"AND(right_{name}=1,{fits})", words(Check.CORRECT)), (f"right_{name}=1", words(Check.HELD_AT_START))]
    cases += [(f"done_{name}=1", words(Check.HINT) + words(Check.MOVED))]
    yield _message(name, cases, words(Check.HINT) + choice.hint)


def _progress(design: Design) -> Iterator[Cells]:
    """The core is counted as one, and each sheet beyond it alone."""

    def count(names: Sequence[str]) -> str:
        return "+".join(f"{'right' if isinstance(design.marked[one], Choice) else 'done'}_{one}" for one in names)

    sheets = design.lesson.sheets
    yield Cells(TASKS_CORRECT, Role.CHECK, [count(list(design.marked))])
    for index, sheet in enumerate(sheets):
        counted = [index] if sheet.further else [at for at, one in enumerate(sheets) if not one.further]
        if names := [name for name in design.marked if design.places[name].sheet in counted]:
            text = design.words(Check.PROGRESS, total=len(names))
            formula = f"&({count(names)})&".join(map(literal, text.split("{correct}")))
            yield Cells(progress_name(index), Role.CHECK, [formula], hidden=False, messages=[text])


def check_cells(design: Design) -> Iterator[Cells]:
    if not design.marked:
        return
    truth, starting = keys(design), design.answers(design.issued, sentences=False)
    words = design.words
    for name, field in design.fields.items():
        place = design.places[name]
        if name in truth:
            formulas = [guarded(rename(formula, truth), design.levels[name]) for formula in formulas_of(field)]
            yield Cells(key_name(name), Role.CHECK, formulas, place.rows, answer=name)
        if isinstance(field, Task):
            yield from _task_cells(design, field, truth, starting)
            tasks = table_tasks(place.table) if place.table else [field]
            if field is tasks[0]:
                yield from _verdicts(design, tasks, starting)
        elif isinstance(field, Choice):
            yield from _choice_cells(design, field, starting)
        elif isinstance(field, Goal):
            yield Cells(f"done_{name}", Role.CHECK, [f"IF(key_{name}=1,1,0)"])
            yield _message(
                name,
                [(f"done_{name}=1", words(Check.CORRECT)), (field.begun, words(Check.HINT) + field.hint)],
                words(Check.TO_DO),
            )
        elif isinstance(field, Explain):
            yield _message(name, [(f"ISBLANK({name})", words(Check.TO_DO))], words(Check.PROSE_NOTED))
    yield from _progress(design)
