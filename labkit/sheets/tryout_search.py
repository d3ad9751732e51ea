"""Derives each sheet's tests to try: a few edits that expose the ways in which its formulas can be wrong."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import cycle, pairwise
from typing import Any, NamedTuple

from labkit.model.design import Columns, Design, formulas_of
from labkit.model.fields import Task
from labkit.model.formula import Reference, names_in, parse
from labkit.model.lab import Lab
from labkit.model.moves import Move, Path, moves
from labkit.model.scenarios import common_start, movable
from labkit.model.tryouts import Tryout
from labkit.model.values import Value, agrees, means_undefined
from labkit.numbers.require import is_number
from labkit.sheets.address import Address, compile_formula
from labkit.sheets.book import Book, Cell
from labkit.sheets.engine import Engine

_MOST_EDITS = 28
"""On one sheet, those that put an input back included."""
_Read = Callable[[str], tuple[Value, ...]]


class _Suspicion(NamedTuple):
    """A way to be wrong, and whether a move has led to results that would show it."""

    task: str
    shown: Callable[[_Read, dict[str, tuple[Value, ...]], Move | None], bool]
    """From the results now, the tasks' results before, and the move between them."""


def _rounding_first(design: Design, task: Task) -> Iterator[str]:
    """The formula, with a score rounded before it is compared."""
    for part, following in pairwise(parse(task.formula)):
        if isinstance(part, Reference) and part.this_row and (sign := str(following)[:1]) in ("<", ">"):
            given = design.guarded.get(part.name)
            if given and given.domain.kind == "number":
                yield task.formula.replace(f"@{part.name}{sign}", f"ROUND(@{part.name},2){sign}")


def _wrong_formulas(design: Design) -> dict[str, tuple[str, str]]:
    """Each with its task, under a name of its own."""
    return {
        f"wrong_{name}_{index}": (name, formula)
        for name, task in design.tasks.items()
        for index, formula in enumerate([*(one.formula for one in task.mistakes), *_rounding_first(design, task)])
    }


def _typeable(design: Design, name: str) -> set[str]:
    """The inputs that a task could have typed in. Not those behind an earlier task, nor a long column's own rows."""
    found = set()
    for part in (one for text in formulas_of(design.fields[name]) for one in parse(text) if isinstance(one, Reference)):
        if part.name not in design.tasks and not (
            part.this_row and design.places[name].rows > 2 and part.name in design.guarded
        ):
            found |= {part.name} if part.name in design.guarded else _typeable(design, part.name)
    return found


def _suspicions(design: Design, task: Task, wrong: Sequence[str]) -> Iterator[_Suspicion]:
    name = task.name

    def differs(other: str) -> _Suspicion:
        def alike(actual: Value, right: Value) -> bool:
            return task.accepts(actual, design.undefined if means_undefined(right) else right)

        return _Suspicion(name, lambda read, *_: not all(map(alike, read(other), read(name))))

    def follows(aim: Callable[[Move], bool]) -> _Suspicion:
        def shown(read: _Read, before: Columns, move: Move | None) -> bool:
            return move is not None and aim(move) and not all(map(agrees, read(name), before[name]))

        return _Suspicion(name, shown)

    def follows_input(given: str, **how: object) -> _Suspicion:
        return follows(lambda move: move == move._replace(name=given, **how))  # type: ignore[arg-type]

    def gives(test: Callable[[Value], bool]) -> _Suspicion:
        return _Suspicion(name, lambda read, *_: any(map(test, read(name))))

    def survives_a_zero(column: str) -> _Suspicion:
        def shown(read: _Read, *_: object) -> bool:
            return any(value == 0 and is_number(result) for result, value in zip(read(name), cycle(read(column))))

        return _Suspicion(name, shown)

    yield from map(differs, wrong)
    yield follows(lambda _: True)
    for given in (one for one in movable(design) if one.name in design.sources(name)):
        rows = design.places[given.name].rows
        if given.domain.kind == "moment" and rows > 1 and given.name in design.uses[name]:
            yield from (follows_input(given.name, how=how) for how in ("hour", "day"))  # Either may be dropped.
        elif given.name in _typeable(design, name):
            yield follows_input(given.name)
            if rows > 2 and rows != design.places[name].rows:
                yield follows_input(given.name, rows=(rows - 1,))  # A range may stop short.
    yield gives(lambda value: is_number(value) and not agrees(value, float(round(value, 3))))
    yield gives(lambda value: is_number(value) and not agrees(value, float(round(value))))
    if design.undefined in task.formula:  # The test for nothing to divide by may be missing, or on the wrong count.
        yield gives(means_undefined)
        yield from map(survives_a_zero, (name, *design.uses[name]))


class _Rig:
    """The tasks, the wrong formulas and what they rest on, alone in an engine."""

    def __init__(self, design: Design, wrong: dict[str, tuple[str, str]]) -> None:
        wanted = [*design.tasks, *names_in(formula for _, formula in wrong.values())]
        names = sorted(set(wanted).union(*map(design.sources, wanted)))
        formulas = {name: formulas_of(design.fields[name]) for name in names}
        formulas |= {name: [formula] for name, (_, formula) in wrong.items()}
        rows = {name: design.places[wrong[name][0] if name in wrong else name].rows for name in formulas}
        self.places = {
            name: [Address("Rig", row + 1, column) for row in range(rows[name])] for column, name in enumerate(rows, 1)
        }
        cells = {
            at: Cell(formula=compile_formula(texts[row % len(texts)], self.places, at.sheet, row))
            for name, texts in formulas.items()
            for row, at in enumerate(self.places[name] if texts else ())
        }
        self.engine, self.inputs = Engine(Book(["Rig"], cells)), [name for name in names if name in design.givens]

    def at(self, columns: Columns) -> _Read:
        self.engine.set_values(
            pair for name in self.inputs for pair in zip(self.places[name], columns[name], strict=True)
        )
        return lru_cache(None)(lambda name: tuple(map(self.engine.value, self.places[name])))


def _start(design: Design, sheet: int, seen: frozenset[Any]) -> Path:
    own = [name for name in design.tasks if design.places[name].sheet == sheet]
    earlier = [one for name in own for one in design.needs(name) if one in design.tasks]
    return Path(design, list(dict.fromkeys([*own, *earlier])), seen, design.starting)


def _is_void(results: Sequence[Value]) -> bool:
    return all(value == 0 or means_undefined(value) for value in results)


class _Progress(NamedTuple):
    path: Path
    unsettled: list[_Suspicion]
    moves: tuple[Move, ...] = ()
    blinds: bool = False
    """The last move has emptied an input or a result, which hides what other moves would show."""

    @property
    def cost(self) -> int:
        """The cells to change, and to put back."""
        return len(self.path.edits) + len(self.path.state)

    def after(self, rig: _Rig, tried: Iterable[Move]) -> Iterator["_Progress"]:
        read = rig.at(self.path.columns)
        before = {one.task: read(one.task) for one in self.unsettled}
        for move in tried:
            if path := self.path.moved(move):
                read = rig.at(path.columns)
                left = [one for one in self.unsettled if not one.shown(read, before, move)]
                blinds = move.empties or any(_is_void(read(task)) > _is_void(before[task]) for task in before)
                yield _Progress(path, left, (*self.moves, move), blinds)


def _best_move(rig: _Rig, now: _Progress) -> _Progress | None:
    """The one that settles most for its cost. Those that blind come last."""

    def rank(one: _Progress) -> tuple[bool, float]:
        return one.blinds, (len(one.unsettled) - len(now.unsettled)) / max(one.cost - now.cost, 1)

    design = now.path.design
    behind = frozenset[str]().union(*(design.sources(one.task) for one in now.unsettled))
    tried = (move for given in movable(design) if given.name in behind for move in moves(design, given.name))
    useful = (one for one in now.after(rig, tried) if one.cost <= _MOST_EDITS and rank(one)[1] < 0)
    return next((one for one in sorted(useful, key=rank) if one.path.home()), None)


def _replayed(rig: _Rig, start: _Progress, moves: Iterable[Move], best: _Progress) -> _Progress:
    """These moves in place of the best, where they settle as much and can be undone."""
    other = start
    for move in moves:
        other = next(other.after(rig, [move]), other)
    return other if set(other.unsettled) <= set(best.unsettled) and other.path.home() else best


def _search(rig: _Rig, path: Path, suspicions: list[_Suspicion]) -> _Progress:
    read = rig.at(path.columns)
    start = _Progress(path, [one for one in suspicions if not one.shown(read, {}, None)])
    best = unblinded = start
    while better := _best_move(rig, best):
        if unblinded is best and not better.blinds:
            unblinded = better
        best = better
    if hidden := _best_move(rig, unblinded._replace(unsettled=best.unsettled)):  # One blinding move may hide another.
        best = _replayed(rig, start, (*hidden.moves, *best.moves[len(unblinded.moves) :]), best)
    for spare in best.moves[::-1]:  # A later move may have made an earlier one needless.
        shorter = _replayed(rig, start, [one for one in best.moves if one is not spare], best)
        best = shorter if shorter.cost <= best.cost else best
    return best


@lru_cache(maxsize=64)
def _recipes(lab: Lab[Any], start: Any) -> dict[int, tuple[Move, ...]]:
    design, recipes, seen = Design(lab, start), {}, frozenset[Any]()
    wrong = _wrong_formulas(design)
    rig = _Rig(design, wrong)
    for sheet in sorted({design.places[name].sheet for name in design.tasks}):
        suspicions = [
            suspicion
            for name, task in design.tasks.items()
            if design.places[name].sheet == sheet
            for suspicion in _suspicions(design, task, [one for one in wrong if wrong[one][0] == name])
        ]
        best = _search(rig, _start(design, sheet, seen), suspicions)
        recipes[sheet], seen = best.moves, (best.path.home() or best.path).seen
    return recipes


@lru_cache(maxsize=16)
def tryouts(design: Design) -> list[Tryout]:
    """The moves are found once for a lab, and applied to each variant's own numbers."""
    found, seen = [], frozenset[Any]()
    for sheet, recipe in _recipes(design.lab, common_start(design)).items() if design.tasks else ():
        paths = [_start(design, sheet, seen)]
        for move in recipe:
            paths += filter(None, [paths[-1].moved(move)])
        for path in paths[:0:-1]:
            if whole := path.home():
                found.append(Tryout(sheet, whole.tasks, whole.edits, whole.tests))
                seen = whole.seen
                break
    return found
