"""Writes marking.xlsx: first what needs a person, grouped by question, and then every automatic mark."""

from collections.abc import Mapping, Sequence
from typing import Any

from labkit.grade.decisions import Slot
from labkit.grade.entries import ACCEPT, CHANGED, COLUMNS, Entry, Ref, row_digest, ruling_digest
from labkit.grade.results import PENALTY, WHOLE, Outcome, Result, Writing, figure
from labkit.numbers.require import is_number
from labkit.sheets.listing import Frame, Item, listing_bytes

_TONES = {CHANGED: "bad", "review": "warn", "mark": "warn", "done": "good"}
_LOOKS = {"points": "number to fill", "comment": "text to fill"} | dict.fromkeys(
    ("lab", "task", "learner_id", "file", "ref"), "quiet"
)
_HELP = {
    "Any row": "Type points, a comment, or both, in the blue cells. Part marks are allowed. Your points replace "
    "labkit's. The learner reads your comment. Save, close, and run the same labkit grade command again.",
    "review": "labkit could not judge this, and the learner has no total until you do. The row says why.",
    "mark": "Prose, or a criterion of the rubric, that carries points. The learner has no total until you give them.",
    "read": "It carries no points, so a comment is optional. The course file can give prose and the rubric some.",
    CHANGED: "The answer has changed since you marked it, and earlier_answer shows what it was. Your entry does not "
    'count until you change it, or clear the word "changed".',
    "kept": "Your entry for a hand-in or a task that is not in this run. It counts again when that is.",
    WHOLE: f'The hand-in as a whole. Points here replace its total, before any late penalty. "{ACCEPT}" sets the '
    "doubts aside and keeps the sum.",
    PENALTY: "The points taken off for lateness. Type 0 to waive them.",
    "Sorting": "Sort and filter with the buttons in the header, so that rows stay whole. Columns that you add are "
    "kept, as values.",
}


def _described(slot: Slot) -> dict[str, Any]:
    result, mark = slot.result, slot.mark
    if mark:
        reason = f"\nTo review: {mark.hint}" if mark.outcome is Outcome.REVIEW else ""
        gives = f"\ngives {mark.model_gives}" if mark.model_gives else ""
        return {
            "question": mark.label + (f" ({mark.cell})" if mark.cell and not mark.writing else "") + reason,
            "answer": mark.answer,
            "model": mark.model + gives,
            "labkit": result.automatic(mark) if slot.most or not mark.writing else None,
        }
    if slot.task == PENALTY:
        late = f"Days late: {result.days_late}" if result.days_late else "Late"
        return {"question": "Points off", "answer": late, "labkit": result.before_penalty * result.penalty_rate}
    advice = f'Type "{ACCEPT}" to keep the sum, or type a total.' if result.marks else "Type a total."
    return {
        "question": "The whole hand-in",
        "answer": "\n".join(filter(None, [result.unreadable, *result.doubts])),
        "model": f'Type "{ACCEPT}" to set the file aside.' if result.unreadable else advice * bool(result.doubts),
        "labkit": result.task_points if result.marks else None,
    }


def _need(slot: Slot) -> str:
    """What the row asks of a person, whether or not they have done it."""
    result, mark = slot.result, slot.mark
    if result.superseded:
        return ""
    if mark and mark.writing:
        return "mark" if result.automatic(mark) is None else "read" if mark.outcome is Outcome.WRITTEN else ""
    unsure = result.automatic(mark) is None if mark else slot.task == WHOLE and (result.doubts or result.unreadable)
    return "review" if unsure else ""


def _cells(slot: Slot) -> dict[str, Any]:
    result, entry, need = slot.result, slot.entry, _need(slot)
    cells = {"learner": result.learner.name, "learner_id": result.learner_id, "lab": result.lab, "task": slot.task}
    ref = Ref(row_digest(cells), result.digest, slot.shown)
    row = cells | _described(slot) | {"to_do": need, "out_of": slot.most, "file": _file(result, slot)}
    if entry:
        decision = entry.decision
        row |= {**entry.extras, "points": ACCEPT if decision.accepted else decision.points, "comment": decision.comment}
        if result.decisions[slot.task].outdated and (decision.rules or decision.comment):
            ref = ref._replace(judged=entry.judged, ruling=ruling_digest(decision))
            earlier = entry.cells.get("earlier_answer" if entry.is_flagged else "answer")
            row |= {"to_do": CHANGED, "earlier_answer": earlier}
        elif decision.rules or (decision.comment and need in ("", "read")):
            row["to_do"] = "done"
    if is_number(row["labkit"]):
        row["labkit"] = float(figure(row["labkit"]))
    return row | {"ref": str(ref)}


def _file(result: Result, slot: Slot) -> str:
    """Where a person may have to open it, or it is all that tells the learner from another."""
    return result.file if slot.task == WHOLE or _need(slot) == "review" or not result.learner_id else ""


def _kept(entry: Entry) -> dict[str, Any]:
    ref = entry.ref if entry.is_flagged or entry.ref is None else Ref(*entry.ref[:3])
    return {**entry.cells, "to_do": "kept", "ref": str(ref or "")}


def _has_row(slot: Slot) -> bool:
    """A blank that is worth nothing leaves nothing to decide."""
    return bool(slot.entry or slot.most or not slot.mark or slot.mark.outcome is not Outcome.BLANK)


def _in_order(slots: Sequence[Slot]) -> list[Slot]:
    """A learner's action rows stand together with their rubric, which judges them as one."""
    labs: dict[str, int] = {}
    questions: dict[tuple[str, str], int] = {}
    places: list[tuple[int, int, int, tuple[str, ...], int]] = []
    for slot in slots:
        result, writing = slot.result, slot.mark.writing if slot.mark else None
        outdated = slot.entry and result.decisions[slot.task].outdated
        section = 1 if writing else 0 if outdated or _need(slot) else 2
        together = writing in (Writing.ROW, Writing.CRITERION)
        question = questions.setdefault((result.lab, "" if together else slot.task), len(questions))
        who = result.learner.name.casefold(), result.learner_id, result.file
        places.append((section, labs.setdefault(result.lab, len(labs)), question, who, len(places)))
    return [slots[place[-1]] for place in sorted(places)]


def _item(title: str, value: Any) -> Item:
    plain = value if value is None or isinstance(value, str) or is_number(value) else str(value)
    return Item(plain, _TONES.get(value, "cell") if title == "to_do" else _LOOKS.get(title, "cell"))


def marking_sheet(slots: Sequence[Slot], unpaired: Sequence[Entry]) -> bytes:
    rows: list[Mapping[str, Any]] = [*map(_cells, _in_order(list(filter(_has_row, slots)))), *map(_kept, unpaired)]
    entries = [*(slot.entry for slot in slots if slot.entry), *unpaired]
    widths = COLUMNS | {title: 150 for entry in entries for title in entry.extras}
    table = [[Item(title, "header") for title in widths]]
    table += [[_item(title, row.get(title)) for title in widths] for row in rows]
    guide = [[Item("How to mark", "title")], *([Item(term), Item(text)] for term, text in _HELP.items())]
    return listing_bytes(
        [(Frame("Marking", tuple(widths.values()), table=True), table), (Frame("How to mark", (110, 620)), guide)]
    )
