"""`labkit build`: every workbook is verified, and every page rendered, before any file is replaced."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from labkit.build import leftovers, pages
from labkit.build.handing_out import Route, folder_name, route_for
from labkit.build.leftovers import GUIDE, HANDOUT
from labkit.course.copies import token
from labkit.course.course import Course
from labkit.course.roster import Roster
from labkit.course.templates import check_overrides
from labkit.model.cells import Edition
from labkit.model.design import Design
from labkit.sheets.stamp import Learner
from labkit.system.files import Delivery, delivering
from labkit.system.seal import is_untouched
from labkit.system.workers import Progress, can_fork, results_of
from labkit.verify.guarantees import require_sound
from labkit.verify.opened import Opened
from labkit.verify.verified import verified_copies, verified_workbook

_FEWEST_FOR_WORKERS = 3
_WORKED = Path("instructor", "{}-worked.xlsx")
Files = dict[str, bytes]
_Pending = Iterator[tuple[Path, bytes]]


@dataclass(frozen=True)
class Order:
    """What to build."""

    course: Course
    out: Path
    only: Sequence[str] = ()
    """These labs alone, leaving the others' files as they are."""
    graded: bool = False
    force: bool = False

    @property
    def labs(self) -> Sequence[str]:
        return list(dict.fromkeys(self.only)) or self.course.labs

    @property
    def edition(self) -> Edition:
        return Edition.GRADED if self.graded else Edition.EXERCISE


@dataclass(frozen=True)
class Built:
    files: list[Path]
    removed: list[Path]
    """Untouched files from an earlier build, which are no part of this one."""
    strays: list[Path]
    """Files under learner/ that a person put there, or changed."""
    route: Route | None


class _Personal(NamedTuple):
    in_folder: Files
    in_zip: Files


def _with_kept(order: Order, designs: Sequence[Design], pattern: Path) -> list[Design]:
    """The labs that a page must cover: those being built, and those whose workbooks stay in the folder."""
    by_name = {design.lab.name: design for design in designs}
    for name in order.course.known_labs if order.only else ():
        path = order.out / pattern.with_name(pattern.name.format(name))
        if name not in by_name and path.is_file() and is_untouched(path):
            by_name[name] = Opened.from_bytes(path.read_bytes(), order.course).design
    return [by_name[name] for name in order.course.known_labs if name in by_name]


def _handout(order: Order, designs: Sequence[Design], learner: Learner | None) -> bytes:
    return pages.handout(order.course, designs, learner, graded=order.graded).encode()


def _workbooks(order: Order, designs: Sequence[Design], learner: Learner | None, copies: Sequence[str]) -> list[Files]:
    """For each of `copies`, a workbook of every lab. A copy with no token names its learner."""
    course, edition = order.course, order.edition
    by_lab = {
        f"{one.lab.name}.xlsx": verified_copies(
            one, [course.stamp(one, edition, learner, copy=copy) for copy in copies], course
        )
        for one in designs
    }
    return [{name: files[at] for name, files in by_lab.items()} for at in range(len(copies))]


def _personal_files(order: Order, person: tuple[Learner, str]) -> _Personal:
    """With a number, the zip gets a second copy that does not say whose it is."""
    learner, number = person
    designs = [order.course.design(name, learner) for name in order.labs]
    books = _workbooks(order, designs, learner, [token(number, order.course.seed, learner), ""] if number else [""])
    covered = _with_kept(order, designs, _folder(learner) / "{}.xlsx")
    return _Personal(
        books[-1] | {HANDOUT: _handout(order, covered, learner)},
        books[0] | {HANDOUT: _handout(order, designs, None if number else learner)},
    )


def _folder(learner: Learner) -> Path:
    return Path("learner", folder_name(learner))


def _worked(order: Order, design: Design) -> tuple[Path, bytes]:
    data = verified_workbook(design, order.course.stamp(design, Edition.WORKED), order.course)
    return _WORKED.with_name(_WORKED.name.format(design.lab.name)), data


def _guide(order: Order, designs: Sequence[Design], *, variants: bool) -> bytes:
    covered = _with_kept(order, designs, _WORKED)
    return pages.guide(order.course, covered, graded=order.graded, variants=variants).encode()


def _instructor_files(order: Order, designs: Sequence[Design]) -> _Pending:
    yield from (_worked(order, one) for one in designs)
    yield GUIDE, _guide(order, designs, variants=True)


def _deliver(files: Iterable[tuple[Path, bytes]], delivery: Delivery) -> None:
    for path, data in files:
        delivery.add(path, data)


def _deliver_to_class(
    order: Order, designs: Sequence[Design], route: Route, delivery: Delivery, progress: Progress
) -> None:
    for design in designs:  # Before the workers start, so that they inherit what it works out.
        require_sound(design)
    meanwhile = _instructor_files(order, designs)  # Written once they have started, so that no core waits for it.
    # By number, so that not even the order of the zip's entries follows the class list.
    people = sorted(((one, route.numbers.get(one, "")) for one in route.roster.learners), key=lambda pair: pair[1])
    work = partial(_personal_files, order)
    results = results_of(work, people) if len(people) >= _FEWEST_FOR_WORKERS else map(work, people)
    with delivery.archive(route.archive) as add:
        for done, ((learner, _), files) in enumerate(zip(people, results, strict=True), 1):
            for name, data in files.in_folder.items():
                delivery.add(_folder(learner) / name, data)
            for name, data in files.in_zip.items():
                add(route.entry(learner, name), data)
            progress(done, len(people))
            _deliver(meanwhile, delivery)
    _deliver(route.lists(), delivery)


def _both_editions(order: Order, lab: str) -> dict[Path, bytes]:
    design = order.course.design(lab)
    require_sound(design)
    files = dict([_worked(order, design)])
    return files | {Path("learner", name): data for name, data in _workbooks(order, [design], None, [""])[0].items()}


def _deliver_to_anyone(order: Order, designs: Sequence[Design], delivery: Delivery) -> None:
    work, files = partial(_both_editions, order), dict[Path, bytes]()
    for pair in results_of(work, order.labs) if can_fork() and len(designs) > 1 else map(work, order.labs):
        files |= pair
    files[GUIDE] = _guide(order, designs, variants=False)
    files[Path("learner", HANDOUT)] = _handout(order, _with_kept(order, designs, Path("learner", "{}.xlsx")), None)
    _deliver(sorted(files.items(), key=lambda pair: pair[0].parent), delivery)


def build(order: Order, roster: Roster | None = None, progress: Progress = lambda done, total: None) -> Built:
    if order.course.templates:
        check_overrides(order.course.templates)
    designs = [order.course.design(name) for name in order.labs]
    route = route_for(roster, order.out, order.course.seed) if roster else None
    with delivering(order.out, force=order.force) as delivery:
        delivery.adopt(leftovers.usual_places(order.out, order.course.known_labs))
        if route:
            _deliver_to_class(order, designs, route, delivery, progress)
        else:
            _deliver_to_anyone(order, designs, delivery)
        strays = leftovers.strays(delivery)
        leftovers.refuse_answers(strays if order.graded else (), order.labs)
    removed, _ = delivery.remove_leftovers(leftovers.outdated(delivery, order.only))
    return Built(list(delivery.files), removed, strays, route)
