"""Doubts about a file that is not what this class was issued, and answers that are word for word another's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from labkit.course.course import Course, default_points
from labkit.grade.results import Issue, Outcome, Result, Writing
from labkit.model.cells import Edition
from labkit.spelling import fold

_Trait = TypeVar("_Trait", bound=Hashable)


class _Lab:
    """One lab's hand-ins. The course file is the reference where it speaks, and most of the class otherwise."""

    def __init__(self, lab: str, results: Sequence[Result], course: Course | None, *, numbered: bool) -> None:
        self.issues = [(one.who, one.issue) for one in results if one.issue and one.issue.edition is not Edition.WORKED]
        self.several = len({who for who, _ in self.issues}) > 1
        self.personal = numbered or self._usual(lambda issue: issue.personal)
        self.edition = self._usual(lambda issue: issue.edition)
        self.draw, self.points = self._usual(_draw), self._usual(_points)
        self.course_seed = course.seed_digest if course else ""
        # The course file does not know a seed from --seed, and a file of format 1 does not record its own.
        self.seed_is_known = self.course_seed and not self._usual(
            lambda issue: issue.seed is None or issue.seed_from_option
        )
        self.lab, self.course = lab, course or Course()
        self.given = None if course is None else course.points.get(lab, {})

    @cached_property
    def defaults(self) -> dict[str, float]:
        return default_points(self.course.design(self.lab))

    def _usual(self, trait: Callable[[Issue], _Trait]) -> _Trait | None:
        """What more than half of them have, counting each learner once."""
        counts = Counter(value for _, value in {(who, trait(issue)) for who, issue in self.issues})
        return next((value for value, count in counts.items() if 2 * count > counts.total()), None)

    def _seed_doubt(self, issue: Issue) -> str:
        if self.course_seed and issue.seed == self.course_seed:
            return ""
        if self.seed_is_known and (issue.seed is not None or self.draw is not None):
            return "This copy was not built with the course file's seed. It may be from another term."
        if self.draw is not None and _draw(issue) != self.draw:
            return "This copy was not built with the seed that most of the class had. It may be from another term."
        return ""

    def _differs_from_course(self, points: Mapping[str, float], given: Mapping[str, float]) -> bool:
        """The course file may have gained a task or changed its points since the build, but then for everyone."""
        for name, wanted in {**self.defaults, **given}.items():
            found = points.get(name, 0)
            if found not in (wanted, self.defaults.get(name, 0)) and not (
                self.several and self.points is not None and (name in given or name not in points)
            ):
                return True
        return False

    def _points_doubt(self, issue: Issue) -> str:
        if self.given is None and _points(issue) == self.points:
            return ""
        intended = {name: worth for name, worth in {**self.defaults, **(self.given or {})}.items() if worth}
        as_intended = dict(_points(issue)) == intended
        if self.given is not None and as_intended:
            return ""
        if _points(issue) != self.points and (self.points is not None or not (as_intended or issue.seed is None)):
            return "The points recorded in this copy are not those of the rest of the class."
        if self.given is not None and issue.seed is not None and self._differs_from_course(issue.points, self.given):
            return "The points recorded in this copy are not those of the course file."
        return ""

    def doubts(self, issue: Issue) -> Iterator[str]:
        if issue.edition is Edition.EXERCISE and self.edition is Edition.GRADED:
            yield "This is a practice copy, which holds the answers. Most of the class had graded ones."
        if self.personal and not issue.personal:
            yield "This is a generic copy, in a class where each learner was issued their own."
        else:
            yield self._seed_doubt(issue)
        yield self._points_doubt(issue)


def _draw(issue: Issue) -> tuple[str, str]:
    """Alike for copies of one build. In format 1, only a generic copy's own numbers tell one seed from another."""
    return ("seed", issue.seed) if issue.seed is not None else ("numbers", "" if issue.personal else issue.variant)


def _points(issue: Issue) -> frozenset[tuple[str, float]]:
    return frozenset(item for item in issue.points.items() if item[1])


def flag_odd_copies(results: Sequence[Result], course: Course | None, *, numbered: bool) -> None:
    """`course` is None without a course file. `numbered`: the batch is small, but the gradebook lists copies."""
    for name in {one.lab for one in results if one.lab}:
        own = [one for one in results if one.lab == name]
        lab = _Lab(name, own, course, numbered=numbered)
        for one in own:
            if one.issue and one.issue.edition is not Edition.WORKED:
                one.class_doubts += filter(None, lab.doubts(one.issue))


class Identical(NamedTuple):
    lab: str
    question: str
    answer: str
    results: list[Result]


def identical_answers(results: Sequence[Result]) -> list[Identical]:
    """Prose and rows that several learners share, but for case and spacing. They are listed, and cost nothing."""
    found = defaultdict[tuple[str, str, str], dict[Hashable, tuple[Result, str, str]]](dict)
    for result in results:
        for mark in () if result.superseded else result.written:
            if mark.outcome is Outcome.WRITTEN and mark.answer and mark.writing is not Writing.CRITERION:
                question = "A row of the table" if mark.writing is Writing.ROW else mark.label
                found[result.lab, question, fold(mark.answer)][result.who] = result, question, mark.answer
    shared = ((lab, list(by.values())) for (lab, _, _), by in found.items() if len(by) > 1)
    return [Identical(lab, *own[0][1:], [one[0] for one in own]) for lab, own in shared]
