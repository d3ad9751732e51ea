"""Every cell of one edition of a lab, by name."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from labkit.errors import DefinitionError
from labkit.model.cells import Cells, Edition, Role
from labkit.model.checks import all_done, check_cells, key_name, keys
from labkit.model.design import Design, formulas_of, is_hidden
from labkit.model.fields import Choice, Computed, Explain, Field, Finding, Free, Given, Task, Working
from labkit.model.formula import literal, rename
from labkit.model.guards import INPUTS_OK, guard_cells, guarded, ok_name
from labkit.model.help import help_cells
from labkit.model.lab import Chart, charts_of, placed_fields
from labkit.model.phrases import Check
from labkit.model.status_line import status_cells
from labkit.model.tryouts import Tryout, tryout_cells

_SHOWN = "shown_"


def stays_a_name(name: str) -> bool:
    """Whether formulas spell this name out: `IF(inputs_ok,…)` explains itself where an address would not."""
    return name.startswith((INPUTS_OK, _SHOWN))


def options_name(field: Field) -> str:
    return f"options_{field.name}"


def feed_name(column: str) -> str:
    return f"plot_{column}"


def plotted(chart: Chart) -> list[str]:
    """The columns that reach a chart through a feed, which turns anything but a number into a gap."""
    return [] if chart.kind == "line" else [*chart.columns, *([chart.x] if chart.kind == "scatter" else [])]


def _options(design: Design, field: Field, options: Iterable[str]) -> Cells:
    formulas = []
    for option in options:
        listed = design.places.get(option[1:]) if option.startswith("=") else None
        formulas += [f"{option[1:]}[{row}]" for row in range(listed.rows)] if listed else [literal(option)]
    return Cells(options_name(field), Role.GUARD, formulas, len(formulas))


def _answer(design: Design, field: Field, truth: dict[str, str]) -> Cells:
    """A cell that the learner fills, with its model answer."""
    name, formulas = field.name, formulas_of(field)
    if isinstance(field, Choice):
        formulas = [rename(formulas[0], truth)]
    formulas = [guarded(formula, design.levels[name]) for formula in formulas]
    values = [field.model or None] if isinstance(field, Explain) else []
    return Cells(name, Role.ANSWER, formulas, design.places[name].rows, values=values, hidden=False, answer=name)


def _follows_a_wait(design: Design, field: Field) -> bool:
    """Whether the line above it will already say that results are still to come."""
    step = design.places[field.name].step
    pairs = pairwise(one for one, _ in (placed_fields(step) if step else ()) if not is_hidden(one))
    return any(below is field and isinstance(above, Finding) and design.needs(above.name) for above, below in pairs)


def _supplied(design: Design, field: Field, truth: dict[str, str]) -> Iterator[Cells]:
    name, rows, level, needs = (
        field.name,
        design.places[field.name].rows,
        design.levels[field.name],
        design.needs(field.name),
    )
    live = isinstance(field, Computed) and field.live
    if is_hidden(field) or live or not needs:
        formulas = [guarded(formula if live else rename(formula, truth), level) for formula in formulas_of(field)]
        role = Role.CHECK if needs and not live else Role.SUPPORT
        yield Cells(name, role, formulas, rows, hidden=is_hidden(field), answer=name, array=getattr(field, "array", 0))
        return
    yield Cells(_SHOWN + name, Role.CHECK, [f"{ok_name(level)}*{all_done(needs)}"])
    announces = isinstance(field, Finding) and not design.places[name].table and not _follows_a_wait(design, field)
    waiting = guarded(literal(design.words(Check.NOT_YET)), level) if announces else '""'
    formula = f"IF({_SHOWN}{name},@{key_name(name)},{waiting})"
    yield Cells(name, Role.RESULT, [formula], rows, hidden=False, answer=name)


def _feeds(design: Design, truth: dict[str, str]) -> Iterator[Cells]:
    for name in dict.fromkeys(name for step in design.steps() for chart in charts_of(step) for name in plotted(chart)):
        needs = [*design.needs(name), *([name] if name in design.tasks else [])]
        value = f"@{truth.get(name, name)}"
        formula = f"IF(AND({all_done(needs)}=1,ISNUMBER({value})),{value},NA())"
        yield Cells(feed_name(name), Role.CHECK if needs else Role.SUPPORT, [formula], design.places[name].rows)


def _all_cells(design: Design, edition: Edition, tryouts: Sequence[Tryout]) -> Iterator[Cells]:
    truth = keys(design)
    inputs = design.columns(design.lab.solved(design.issued) if edition is Edition.WORKED else design.opening)
    for name, field in design.fields.items():
        if isinstance(field, Given | Free):
            yield Cells(name, Role.INPUT, rows=design.places[name].rows, values=inputs[name], hidden=False)
        elif isinstance(field, Task | Choice | Explain):
            yield _answer(design, field, truth)
        elif isinstance(field, Computed | Working | Finding):
            yield from _supplied(design, field, truth)
        if isinstance(field, Choice):
            yield _options(design, field, field.options)
        elif isinstance(field, Given) and field.domain.options:
            yield _options(design, field, field.domain.labels(design.words).values())
    tested = {(edit.name, edit.row) for tryout in tryouts for edit in tryout.edits}
    watching = {one.name: one for one in (*guard_cells(design, tested), *tryout_cells(design, tryouts))}
    yield from watching.values()
    yield from status_cells(design, watching)
    yield from check_cells(design)
    yield from help_cells(design)
    yield from _feeds(design, truth)


def edition_cells(design: Design, edition: Edition, tryouts: Sequence[Tryout] = ()) -> dict[str, Cells]:
    """Answer cells carry their model answer in every edition; only the worked one writes it."""
    cells: dict[str, Cells] = {}
    for one in _all_cells(design, edition, tryouts):
        if cells.setdefault(one.name, one) is not one:
            raise DefinitionError(f"{design.lab.name}: labkit needs the name {one.name} for itself. Choose another.")
    if edition is not Edition.GRADED:
        return cells
    # A working that needs no task can still hold part of an answer, so keep only those that the sheets use.
    visible = [name for name, one in cells.items() if one.role is Role.SUPPORT and not one.hidden]
    charts = [chart for step in design.steps() for chart in charts_of(step) if not plotted(chart)]
    visible += [name for chart in charts for name in chart.columns]
    used = frozenset(visible).union(*map(design.sources, visible))
    spare = {name for name, field in design.fields.items() if is_hidden(field)} - used
    spare |= {feed_name(name) for name in spare}
    return {name: one for name, one in cells.items() if one.role not in (Role.RESULT, Role.CHECK) and name not in spare}
