"""The tests to try: a path of edits, one input cell at a time, that ends back at the starting inputs.

No two of its states are alike, so a sheet can tell from the inputs alone which test is set and what comes next.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from labkit.model.cells import Cells, Quote, Role
from labkit.model.checks import all_done
from labkit.model.design import Design
from labkit.model.formula import first_of, literal
from labkit.model.guards import MOVED_COUNT, holds
from labkit.model.phrases import Testing
from labkit.model.values import Value

TEST_LINE = "test_line"


class Edit(NamedTuple):
    name: str
    row: int
    value: Value


class Tryout(NamedTuple):
    """The tests of one sheet's formulas."""

    sheet: int
    tasks: Sequence[str]
    edits: Sequence[Edit]
    tests: Sequence[int]
    """After how many edits each test is set. The edits beyond the last lead back."""


def invitation_name(sheet: int) -> str:
    return f"test_invitation_{sheet + 1}"


def _instruction(design: Design, edit: Edit, read_on: int) -> str:
    words, given, sheet = design.words, design.guarded[edit.name], design.places[edit.name].sheet
    back = design.starting[edit.name][edit.row] == edit.value
    phrase = Testing.CLEAR if edit.value is None else Testing.PUT_BACK if back else Testing.SET
    text = words(phrase, label=given.label, value=given.domain.show(edit.value))
    return text if sheet == read_on else words(Testing.ON_SHEET, edit=text, sheet=design.lesson.sheets[sheet].name)


def _states(design: Design, edits: Sequence[Edit]) -> Iterator[str]:
    """For the state after each edit but the last, a formula that is 1 while it holds."""
    issued, held = design.starting, dict[tuple[str, int], Value]()
    for name, row, value in edits[:-1]:
        held[name, row] = value
        moved = [holds(f"{name}[{row}]", value) for (name, row), value in held.items() if value != issued[name][row]]
        yield f"IF({MOVED_COUNT}={len(moved)},IFERROR(IF(AND({','.join(moved)}),1,0),0),0)"


def _steps(design: Design, tryout: Tryout) -> Iterator[Quote]:
    """What to do at the start, and then in each state. Where a test is set, its verdict comes before this."""
    words, read_on = design.words, tryout.sheet
    for done, edit in enumerate(tryout.edits):
        phrase = Testing.FIRST if not done else Testing.NEXT if done + 1 < len(tryout.edits) else Testing.LAST
        text = words(phrase, edit=_instruction(design, edit, read_on), total=len(tryout.tests))
        if done and done not in tryout.tests:
            number, total = bisect(tryout.tests, done) + 1, len(tryout.tests)
            text = f"{words(Testing.OVER if number > total else Testing.HALF_SET, number=number, total=total)} {text}"
        yield Quote(text, edit.name, edit.row)
        read_on = design.places[edit.name].sheet


def _tryout_cells(design: Design, tryout: Tryout) -> Iterator[Cells]:
    words, total, quotes = design.words, len(tryout.tests), list(_steps(design, tryout))
    states, ends, steps, at = (f"test_{part}_{tryout.sheet + 1}" for part in ("states", "ends", "steps", "state"))
    labels = {name: task.label for name, task in design.tasks.items() if name in tryout.tasks}
    verdicts = {f"done_{name}=0": words(Testing.FAILED, label=label, total=total) for name, label in labels.items()}
    verdicts[""] = words(Testing.PASSED, total=total)
    number, mark = f"&MATCH({at},{ends},0)&", words(Testing.MARK)
    *cases, (_, passed) = (
        (when, number.join(map(literal, f"{text} ".split("{number}")))) for when, text in verdicts.items()
    )
    verdict = first_of([(f"COUNTIF({ends},{at})=0", '""'), *cases], passed)
    longest = mark + max(verdicts.values(), key=len) + max((quotes[end].text for end in tryout.tests), key=len)
    yield Cells(states, Role.CHECK, list(_states(design, tryout.edits)), len(quotes) - 1)
    yield Cells(ends, Role.CHECK, rows=total, values=tryout.tests)
    yield Cells(steps, Role.CHECK, rows=len(quotes), quotes=quotes, messages=[mark + one.text for one in quotes])
    yield Cells(at, Role.CHECK, [f"IF(MAX({states})=1,MATCH(1,{states},0),0)"])
    line = f'IF({at}=0,"",{literal(mark)}&{verdict}&INDEX({steps},{at}+1))'
    yield Cells(f"{TEST_LINE}_{tryout.sheet + 1}", Role.CHECK, [line], messages=[longest])
    yield Cells(
        invitation_name(tryout.sheet), Role.CHECK, [f'IF({all_done(tryout.tasks)}=1,{literal(mark)}&{steps}[0],"")']
    )


def tryout_cells(design: Design, tryouts: Sequence[Tryout]) -> Iterator[Cells]:
    for tryout in tryouts:
        yield from _tryout_cells(design, tryout)
    if tryouts:
        yield Cells(TEST_LINE, Role.CHECK, ["&".join(f"{TEST_LINE}_{tryout.sheet + 1}" for tryout in tryouts)])
