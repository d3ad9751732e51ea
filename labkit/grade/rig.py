"""A hand-in's tasks: what each rests on, and the bench on which to try it."""

from collections.abc import Collection, Iterable
from functools import cached_property

from labkit.grade.bench import Bench, Circuit, Fault, bench_for
from labkit.grade.precedents import Precedents
from labkit.model.cells import Role
from labkit.model.scenarios import trials
from labkit.sheets.address import Address
from labkit.sheets.book import Cell
from labkit.sheets.functions import HIDES_REFERENCES
from labkit.verify.opened import Opened

_FEEDBACK = (Role.CHECK, Role.GUARD, Role.RESULT)


class _Ends:
    """The cells behind which a search need not look: inputs, and the sheet's own feedback."""

    def __init__(self, rig: "Rig", fed: Collection[str] = ()) -> None:
        self.rig, self.fed = rig, fed

    def __contains__(self, at: object) -> bool:
        name = self.rig.owner(at) if isinstance(at, Address) else None
        return name in self.fed or name in self.rig.ends


class Rig:
    def __init__(self, opened: Opened) -> None:
        self.opened, self.design, self.book, self.places = opened, opened.design, opened.book, opened.places
        design = self.design
        self.tasks = [name for name in design.tasks if name in self.places]
        self.trials = trials(design)
        self.known = self.trials[0].columns.keys() & self.places.keys()
        """The names for which each trial has values."""
        self.moments = [name for name, given in design.guarded.items() if given.domain.kind == "moment"]
        self._names = {at: name for name, cells in self.places.items() for at in cells}
        cells = opened.cells.items()
        self._feedback = {name for name, one in cells if one.role in _FEEDBACK and not one.hidden}
        self.ends = self._feedback | {name for name, one in cells if one.hidden or one.role is Role.INPUT}
        self._guards = set(opened.guards)
        self._alone: dict[str, Bench] = {}
        self.precedents = Precedents(self.book, self._names)
        self.reach = {name: self.precedents.reach(self.places[name], _Ends(self)) for name in self.tasks}
        self.behind = {name: self._owners(self.reach[name].cells) - {name} for name in self.tasks}
        """The names that each of the learner's formulas rests on."""

    def owner(self, at: Address) -> str | None:
        """The name that a cell belongs to. A helper typed over the sheet's feedback is the learner's, and has none."""
        name = self._names.get(at)
        if name not in self._feedback:
            return name
        read = (self._names.get(behind) for behind in self.precedents.direct(at))
        if any(other and self.opened.cells[other].hidden for other in read):
            return name
        return name if self.opened.cells[name].role is Role.RESULT and not self.book.at(at).formula else None

    def _owners(self, cells: Iterable[Address]) -> set[str]:
        return set(filter(None, map(self.owner, cells)))

    def in_a_circle(self, task: str) -> bool:
        """Whether the task's own cells or helpers are circular. A circle further upstream is another task's."""
        if not self.reach[task].circular:
            return False
        others = self.behind[task] & self.behind.keys()
        own = self.precedents.reach(self.places[task], _Ends(self, others))
        return own.circular or any(task in self.behind[other] for other in others)

    def results_behind(self, task: str) -> set[str]:
        return {name for name in self.behind[task] if self.opened.cells[name].role is Role.RESULT}

    def reads_checks(self, task: str) -> bool:
        """Whether the learner's own cells, as against a supplied formula between, point at what holds an answer."""
        read = self._owners(self.precedents.reach(self.places[task], _Ends(self, self._supplied)).cells)
        cells = (self.opened.cells[name] for name in read)
        return any(one.role is Role.CHECK or (one.role is Role.SUPPORT and one.hidden) for one in cells)

    @cached_property
    def _supplied(self) -> set[str]:
        return {name for name in self.known if self.opened.cells[name].role is Role.SUPPORT}

    def _bench(self, task: str, own: dict[Address, Cell], starts: list[Address], fed: Collection[str]) -> Bench:
        ends = _Ends(self, fed)
        behind = self.precedents.reach(starts, ends).cells
        plains = (self.precedents.plain(at, self.book.at(at)) for at in behind if at not in ends)
        if any(found and found.functions & HIDES_REFERENCES for found in plains):
            behind = frozenset([*self.book.cells, *self._names])
        cells, read = {}, set[str]()
        for at in behind:
            name = self.owner(at)
            if name and name in fed:
                read.add(name)
            elif name in self._guards:
                cells[at] = Cell(1)
            elif name in self.design.givens or at not in ends:
                cell = self.book.at(at)
                cells[at] = cell._replace(value=None) if cell.formula or at in self.precedents.anchors else cell
        feeds = tuple((name, tuple(self.places[name])) for name in sorted(read))
        parts = frozenset((cells | own).items())
        return bench_for(Circuit(tuple(self.book.sheets), self.book.scope, parts, feeds, tuple(self.places[task])))

    @cached_property
    def _feedable(self) -> set[str]:
        """Hidden workings are withheld, like the checks. So are repeated names, which trials do not change."""
        roles = (Role.INPUT, Role.SUPPORT, Role.RESULT)
        cells = self.opened.cells
        return {
            name for name in self.known if name in self.tasks or (cells[name].role in roles and not cells[name].hidden)
        } - self._named

    @cached_property
    def _named(self) -> set[str]:
        """The supplied cells that only repeat the rows' names, and so differ between variants."""
        texts = self.design.givens.keys() - self.trials[0].inputs.keys()
        return {name for name in self._supplied if self.design.sources(name) & self.design.givens.keys() <= texts}

    def alone(self, task: str) -> Bench:
        """The task with the library's results in place of everything upstream, so that a mistake is charged once."""
        if task not in self._alone:
            self._alone[task] = self._bench(task, {}, self.places[task], self._feedable - {task})
        return self._alone[task]

    def as_written(self, task: str, but: Collection[str]) -> Bench:
        """The task on top of the learner's own formulas, whose ways it may rely on, `but` for these."""
        own = (name for name in self.behind[task] & self._feedable if name not in but and name not in self.ends)
        kept = {name for name in own if all(map(self.precedents.formula, self.places[name]))}
        return self._bench(task, {}, self.places[task], self._feedable - kept - {task})

    def with_formula(self, task: str, formula: str) -> Bench | None:
        """One of the lab's own formulas in the task's cells. None if the file lacks a name that it uses."""
        cells = enumerate(self.places[task])
        own = {at: Cell(formula=self.opened.compile(formula, at.sheet, row)) for row, at in cells}
        if not all(cell.formula for cell in own.values()):
            return None
        starts = [read for at, cell in own.items() for read in self.precedents.read_by(at, cell)]
        return self._bench(task, own, starts, self.known - {task})

    def truths_behind(self, bench: Bench) -> list[str]:
        """The tasks that a bench reads, and that the learner answered with TRUE and FALSE."""
        fed = (name for name, _ in bench.circuit.fed if name in self.tasks)
        return [name for name in fed if bool in map(type, self.alone(name).shows(self.trials[1]))]

    def faults(self, name: str, bench: Bench) -> list[Fault]:
        """The firm faults first. Nobody has to be right at a derived trial where the lab's own formula is not."""
        task = self.design.tasks[name]
        faults = bench.faults(task, self.trials, self.moments)
        if faults and all(fault.trial.derived for fault in faults if fault.firm):
            model = self.with_formula(name, task.formula)
            excused = {fault.trial for fault in model.faults(task, self.trials, self.moments)} if model else ()
            faults = [fault for fault in faults if not (fault.trial.derived and fault.trial in excused)]
        return sorted(faults, key=lambda fault: not fault.firm)
