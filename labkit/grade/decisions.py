"""Pairs each entry of the marking sheet with the answer that it judged."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from labkit.grade.entries import ACCEPT, Entry, refuse_bad_entries
from labkit.grade.results import PENALTY, WHOLE, Mark, Result, Writing, digest, figure
from labkit.lms.names import name_key, run_together, same_name
from labkit.spelling import fold, plain_text


@dataclass
class Slot:
    """Something that a person may decide: an answer's mark, a hand-in's total, or its late penalty."""

    result: Result
    task: str
    shown: str
    """A digest of what there is to judge. For a whole hand-in, that of each doubt follows a dot."""
    mark: Mark | None = None
    entry: Entry | None = None

    @property
    def most(self) -> float:
        return self.result.worth.get(self.task, 0) if self.mark else self.result.max_points or 0

    def is_judged_by(self, entry: Entry) -> bool:
        """Doubts that a person set aside may go, but a new one needs a new look."""
        (judged, *set_aside), (shown, *doubts) = entry.judged.split("."), self.shown.split(".")
        return not judged or (judged == shown and (not entry.decision.rules or {*doubts} <= {*set_aside}))


def _slots(result: Result) -> Iterator[Slot]:
    variant = result.issue.variant if result.issue else ""
    answers = [Slot(result, one.name, digest(variant, one.basis or one.answer), one) for one in result.answers]
    whole = digest([one.shown for one in answers] or result.digest)
    yield Slot(result, WHOLE, ".".join([whole, *(digest(doubt)[:4] for doubt in result.doubts)]))
    if result.penalty_rate and result.lab:
        yield Slot(result, PENALTY, digest(result.days_late))
    yield from (one for one in answers if one.task not in result.skipped)


def _is_same_file(entry: Entry, slot: Slot) -> bool:
    return entry.ref is not None and entry.ref.file == slot.result.digest


def _tail(file: str) -> list[str]:
    """What stays of a path when the command is run from elsewhere, or on a new download."""
    return [part for part in file.split("/")[-2:] if not part.lower().endswith(".zip")]


def _is_theirs(entry: Entry, slot: Slot) -> bool:
    """Two of three must agree: the ID, the name and the file. Any one may change from run to run, or be shared."""
    learner, wanted = slot.result.learner, entry.text("learner_id")
    issued = slot.result.issued_to if slot.result.issued_to and not slot.result.doubts else learner
    by_name = same_name(entry.text("learner"), learner.name) or entry.text("learner") == learner.name
    if entry.ref is None:
        return (by_name or not entry.text("learner")) and (
            fold(wanted) in map(fold, learner.ids) if wanted else by_name
        )
    by_id = wanted in (*learner.ids, *issued.ids, slot.result.learner_id)
    if not wanted:  # Only a file's name stood for them. Two learners' files may have one name, or the same bytes.
        was, now = entry.text("file"), plain_text(slot.result.file)
        return was == now or (_is_same_file(entry, slot) and _tail(was) == _tail(now))
    return by_id + by_name + (_is_same_file(entry, slot) and (by_id or wanted.isdigit() != learner.key.isdigit())) > 1


def _problem(entry: Entry, slot: Slot) -> str:
    points, result = entry.decision.points, slot.result
    if entry.decision.accepted and slot.task != WHOLE:
        return f'"{ACCEPT}" is for a row whose task is {WHOLE}. Type a number of points here.'
    if entry.decision.accepted and result.lab and not result.marks:
        return "labkit could not mark this hand-in, so there is no sum to accept. Type its total."
    if points is not None and not result.lab:
        return f'an unreadable file takes no points. Grade a readable copy, or type "{ACCEPT}" to set it aside.'
    if points and slot.mark and slot.mark.writing is Writing.ROW:
        return "a row of the table takes only a comment. Its points go in the rubric's rows, below it."
    if points is not None and points > slot.most + 1e-9:
        remedy = f" Give it points under [points.{result.lab}] in the course file." if not slot.most else ""
        return f"{figure(points)} is more than the {figure(slot.most)} that {slot.task} is worth.{remedy}"
    return ""


class _Pairing:
    def __init__(self, slots: Sequence[Slot]) -> None:
        self.problems: list[str] = []
        self.by_sign = defaultdict[tuple[str, str, str], list[Slot]](list)
        signs: dict[int, set[str]] = {}
        for slot in slots:
            if (at := id(slot.result)) not in signs:
                learner = slot.result.learner
                signs[at] = {slot.result.digest, name_key(learner.name), *run_together(learner.name), *learner.ids}
            for sign in signs[at]:
                self.by_sign[slot.result.lab, slot.task, sign].append(slot)

    def candidates(self, entry: Entry) -> list[Slot]:
        signs = (entry.ref.file if entry.ref else "", entry.text("learner_id"), name_key(entry.text("learner")))
        near = (self.by_sign.get((fold(entry.text("lab")), entry.text("task"), sign), ()) for sign in signs)
        theirs = [
            slot for slot in {id(one): one for found in near for one in found}.values() if _is_theirs(entry, slot)
        ]
        known = entry.text("learner_id") or entry.text("file")
        exact = [slot for slot in theirs if known in (slot.result.learner_id, plain_text(slot.result.file))]
        return (exact if known else []) or theirs

    def pair(self, entries: Sequence[Entry]) -> list[Entry]:
        """Returns those that belong to no hand-in of this run."""
        left = [(entry, self.candidates(entry)) for entry in entries]
        for entry, slots in left:
            if entry.ref is None and len(slots) != 1:
                count = "more than one answer; give its learner_id" if slots else "no answer in this run"
                self.problems.append(f"{entry.place}: this row's learner, lab and task match {count}.")
        # Never guess between two people.
        left = [(entry, slots if len({one.result.who for one in slots}) == 1 else []) for entry, slots in left]
        closest_first: list[Callable[[Entry, Slot], bool]] = [
            lambda entry, slot: (entry.ref is None or _is_same_file(entry, slot)) and slot.is_judged_by(entry),
            lambda entry, slot: slot.is_judged_by(entry),
            lambda entry, slot: True,
        ]
        for fits in closest_first:
            left = [
                (entry, slots) for entry, slots in left if not self.place(entry, slots, fits, fits is closest_first[0])
            ]
        return [entry for entry, _ in left]

    def place(self, entry: Entry, slots: Sequence[Slot], fits: Callable[[Entry, Slot], bool], exact: bool) -> bool:
        fitting = [slot for slot in slots if fits(entry, slot)]
        if slot := next((one for one in fitting if one.entry is None), None):
            current = slot.is_judged_by(entry)
            slot.entry, slot.result.decisions[slot.task] = entry, replace(entry.decision, outdated=not current)
            if current and (problem := _problem(entry, slot)):
                self.problems.append(f"{entry.place}: {problem}")
            return True
        twin = fitting[0].entry if fitting and exact else None
        if twin and (twin.decision, twin.extras) != (entry.decision, entry.extras):
            self.problems.append(
                f"{entry.place}: {twin.place.rpartition('!')[2]} marks the same answer. Delete one row."
            )
        return twin is not None


def apply_entries(results: Sequence[Result], entries: Sequence[Entry]) -> tuple[list[Slot], list[Entry]]:
    """Gives each result its decisions. Returns all that a person may decide, and the entries that found no answer."""
    slots = [slot for result in results if not result.superseded for slot in _slots(result)]
    pairing = _Pairing(slots if entries else ())
    unpaired = pairing.pair(entries)
    refuse_bad_entries(pairing.problems)
    return slots, unpaired
