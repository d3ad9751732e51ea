"""One learner's feedback, worded once and then shown as a page, a workbook or a comment.

Doubts and the reasons for a review are left out. They are the instructor's, and may concern another learner.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from labkit.course.feedback_phrases import Feedback as Say
from labkit.grade.results import PENALTY, WHOLE, Mark, Outcome, Result, Writing, figure
from labkit.grade.totals import Total
from labkit.model.words import Words
from labkit.sheets.listing import Frame, Item, listing_bytes
from labkit.sheets.stamp import Learner

_VERDICTS = {
    Outcome.RIGHT: Say.RIGHT,
    Outcome.WRONG: Say.WRONG,
    Outcome.BLANK: Say.BLANK,
    Outcome.REVIEW: Say.TO_REVIEW,
}
_TONES = {Outcome.RIGHT: "good", Outcome.WRONG: "bad", Outcome.BLANK: "warn", Outcome.REVIEW: "warn"}


class Line(NamedTuple):
    text: str
    lead: str = ""
    look: str = "plain"
    """Or "code", or "aside"."""

    def __str__(self) -> str:
        return f"{self.lead} {self.text}".lstrip()


class Card(NamedTuple):
    label: str
    cell: str
    verdict: str
    points: str
    tone: str
    lines: list[Line]


class Section(NamedTuple):
    """One hand-in."""

    title: str
    file: str
    points: str
    lines: list[Line]
    cards: list[Card]
    own_words: list[Card]
    further: list[Card]
    """The tasks that carry no points, as far as they were tried."""


@dataclass(frozen=True)
class Feedback:
    results: Sequence[Result]
    total: Total
    titles: Mapping[str, str]
    words: Words

    @property
    def learner(self) -> Learner:
        return min(self.results, key=lambda one: one.submitter is None).learner

    @property
    def title(self) -> str:
        return self.words(Say.TITLE, learner=self.learner.name)

    @property
    def id_line(self) -> str:
        """Tells namesakes apart."""
        known = any(one.learner_id for one in self.results)
        return self.words(Say.ID, id=self.learner.key) if known else ""

    @property
    def headings(self) -> tuple[str, str]:
        return self.words(Say.OWN_WORDS), self.words(Say.FURTHER)

    def total_lines(self) -> list[str]:
        total, words = self.total, self.words
        said = Say.NO_TOTAL if total.points is None or not total.most else Say.TOTAL
        missing = (words(Say.MISSING, lab=self.titles[lab]) for lab in total.missing)
        return [words(said, points=figure(total.points), most=figure(total.most)), *missing]

    def _comment(self, result: Result, name: str) -> Iterator[Line]:
        if comment := result.decision(name).comment:
            yield Line(comment, self.words(Say.COMMENT))

    def _about_hand_in(self, result: Result) -> Iterator[Line]:
        words = self.words
        if result.unreadable or result.superseded:
            yield Line(words(Say.UNREADABLE if result.unreadable else Say.SUPERSEDED))
        elif result.points is None:
            yield Line(words(Say.NO_MARK))
        elif result.decision(WHOLE).points is not None:
            yield Line(words(Say.SET_BY_HAND))
        if result.late and not result.superseded:
            yield Line(words(Say.DAYS_LATE if result.days_late else Say.LATE, days=result.days_late))
        if result.points is not None and result.penalty:
            yield Line(words(Say.PENALTY, points=figure(result.penalty)))
        yield from self._comment(result, PENALTY)
        yield from self._comment(result, WHOLE)

    def _correction(self, mark: Mark, *, with_model: bool) -> Iterator[Line]:
        words = self.words
        if found := mark.counterexample:
            yield Line(words(Say.COUNTEREXAMPLE, scenario=found.scenario, actual=found.actual, expected=found.expected))
            yield from (Line(f"{label}: {values}", look="aside") for label, values in found.inputs)
        yield from (
            Line(words(Say.CHANGED_INPUT, input=one.label, issued=one.issued, found=one.found)) for one in mark.changed
        )
        if mark.changed:
            yield Line(words(Say.COST_OF_CHANGE))
        elif mark.outcome is Outcome.WRONG and mark.hint:
            yield Line(mark.hint, words(Say.HINT))
        if mark.model and with_model:
            lead = {None: words(Say.RIGHT_ANSWER), Writing.PROSE: words(Say.MODEL_ANSWER)}.get(mark.writing, "")
            yield Line(mark.model, lead, "aside" if mark.writing else _look(mark.model))
        if mark.model_gives and with_model:
            yield Line(words(Say.GIVES, values=mark.model_gives))

    def _card(self, result: Result, mark: Mark) -> Card:
        words, worth, earned = self.words, result.worth.get(mark.name, 0), result.earned(mark)
        by_hand = result.decision(mark.name).points is not None
        verdict = Say.BY_HAND if by_hand else Say.TO_REVIEW if earned is None else _VERDICTS.get(mark.outcome)
        tone = ("good" if earned == worth else "warn" if earned else "bad") if by_hand else _TONES.get(mark.outcome, "")
        if not worth and mark.outcome is Outcome.WRONG:
            verdict, tone = Say.NOT_YET, "warn"
        lines = []
        if mark.answer and mark.writing is not Writing.CRITERION:
            lines.append(Line(mark.answer, "" if mark.writing else words(Say.YOU_WROTE), _look(mark.answer)))
        if (mark.writing and mark.writing is not Writing.ROW) or tone not in ("good", ""):
            lines += self._correction(mark, with_model=earned is not None)
        points = "" if earned is None else words(Say.TASK_POINTS, points=figure(earned), most=figure(worth))
        lines += self._comment(result, mark.name)
        return Card(
            mark.label,
            mark.cell,
            words(verdict) if verdict else "",
            points if worth else words(Say.NO_POINTS) if mark.writing else "",
            tone,
            lines,
        )

    def sections(self) -> Iterator[Section]:
        """A file that is in two downloads is one hand-in."""
        by_bytes = {one.digest: one for one in sorted(self.results, key=lambda one: not one.superseded)}
        for result in (one for one in self.results if not one.superseded or by_bytes[one.digest] is one):
            said = self.words(Say.POINTS, points=figure(result.points), most=figure(result.max_points))
            shown = [] if result.superseded else [one for one in result.answers if _worth_showing(result, one)]
            yield Section(
                self.titles.get(result.lab) or self.words(Say.HAND_IN),
                result.sent.original if result.sent else PurePosixPath(result.file).name,
                "" if result.points is None else said,
                list(self._about_hand_in(result)),
                [self._card(result, mark) for mark in shown if not mark.writing and result.worth.get(mark.name)],
                [self._card(result, mark) for mark in shown if mark.writing],
                [self._card(result, mark) for mark in shown if not mark.writing and not result.worth.get(mark.name)],
            )

    def comment(self) -> Iterator[str]:
        """For a gradebook's column of comments: the totals, and what a person wrote."""
        yield from self.total_lines()
        for result in self.results:
            if result.points is not None:
                points, most = figure(result.points), figure(result.max_points)
                yield self.words(Say.LAB_POINTS, lab=self.titles[result.lab], points=points, most=most)
                yield from map(str, self._about_hand_in(result))
                yield from (
                    f"{one.label}: {line.text}" for one in result.answers for line in self._comment(result, one.name)
                )

    def workbook(self) -> bytes:
        rows = [[Item(self.title, "title")], [Item(self.id_line, "aside")]]
        rows += [[Item(line, "heading")] for line in self.total_lines()]
        for section in self.sections():
            rows += [[], [Item(section.title, "heading"), Item(None, "text"), Item(section.points, "heading")]]
            rows.append(
                [Item(section.file, "aside"), Item(None, "text"), Item("\n".join(map(str, section.lines)), "text")]
            )
            rows += map(_card_row, section.cards)
            for heading, cards in ((Say.OWN_WORDS, section.own_words), (Say.FURTHER, section.further)):
                rows += [[], [Item(self.words(heading), "heading")], *map(_card_row, cards)] if cards else []
        return listing_bytes([(Frame("labkit", (230, 120, 520)), rows)])


def _card_row(card: Card) -> list[Item]:
    return [
        Item(f"{card.label}\n{card.cell}".strip()),
        Item(f"{card.verdict}\n{card.points}".strip(), card.tone or "cell"),
        Item("\n".join(map(str, card.lines))),
    ]


def _look(answer: str) -> str:
    return "code" if answer.startswith("=") else "plain"


def _worth_showing(result: Result, mark: Mark) -> bool:
    tried = mark.writing is not Writing.CRITERION and mark.outcome not in (Outcome.BLANK, Outcome.REVIEW)
    return tried or bool(result.worth.get(mark.name)) or mark.name in result.decisions
