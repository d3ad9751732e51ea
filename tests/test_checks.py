"""What the checks say, in real LibreOffice and in the engine."""

import re

import pytest
from openpyxl.formula.translate import Translator

from labkit.grade.marking import mark
from labkit.grade.results import Outcome
from labkit.labs import NAMES
from labkit.model import checks
from labkit.model.cells import Edition, Role
from labkit.model.help import help_name, picker_name, step_tasks
from labkit.model.phrases import Check, Guard, Help
from labkit.model.scenarios import trials
from labkit.model.values import CellError
from labkit.sheets.address import compile_formula
from labkit.sheets.engine import Engine
from labkit.verify.opened import Opened
from tests.helpers import Filler, edit_part, needs, shown, solved, through_libreoffice, workbook


def check_of(design, task):
    table = design.places[task].table
    return checks.check_name(checks.table_tasks(table)[0].name if table else task)


def hint_of(design, task):
    check = check_of(design, task)
    return check.replace("check_", "hint_", 1) if design.places[task].table else check


def revealing_inputs(opened, task, mistake):
    """The first inputs at which the engine gives this mistake's own hint."""
    design, engine = opened.design, Engine(opened.book)
    for row, at in enumerate(opened.places[task]):
        engine.set_formula(at, compile_formula(mistake.formula, opened.places, at.sheet, row))
    for given in (trial.given for trial in trials(design)):
        engine.set_values(opened.writes(opened.design.columns(given)))
        if any(mistake.hint in engine.value(at) for at in opened.places[hint_of(design, task)]):
            return given
    pytest.fail(f"no probe reveals {mistake.formula} in {task}")


@pytest.mark.slow
@needs("soffice")
@pytest.mark.parametrize("lab", NAMES)
def test_blank_then_each_mistake_then_right_then_changed_inputs(lab, tmp_path):
    right = solved(lab).bytes()
    opened = Opened.from_bytes(right)
    design = opened.design
    mistakes = [(name, mistake) for name, task in design.tasks.items() for mistake in task.mistakes]
    flawed = [
        Filler(right).formula(name, one.formula).inputs(revealing_inputs(opened, name, one)).bytes()
        for name, one in mistakes
    ]
    other = list(design.lab.probes(design.issued))[1].inputs
    starting = design.answers(design.issued)
    typed = [Filler(right).type(**{name: starting[name]}).bytes() for name in design.tasks]
    steps = [workbook(lab), right, Filler(right).inputs(other).bytes(), *flawed, *typed]
    blank, correct, changed, *rest = (shown(data, stored=True) for data in through_libreoffice(steps, tmp_path))
    beside = {name: check_of(design, name) for name in design.marked}

    assert blank("tasks_correct") == [0]
    assert all(text.startswith(Check.TO_DO) for check in beside.values() for text in blank(check))
    for name, cells in opened.cells.items():
        if cells.role is Role.RESULT:
            assert set(blank(name)) <= {"", Check.NOT_YET}
        elif name.startswith("plot_") and cells.role is Role.CHECK:
            assert set(blank(name)) == {CellError("#N/A")}

    assert correct("tasks_correct") == [len(design.marked)]
    assert re.match(r"(\d+) of \1 correct", correct("progress_1")[0])
    assert {text for check in beside.values() for text in correct(check)} <= {Check.CORRECT, Check.HOLDS}
    assert {text for name in design.tasks for text in changed(beside[name])} <= {Check.HOLDS}

    for (name, mistake), read in zip(mistakes, rest, strict=False):
        assert mistake.hint in read(hint_of(design, name))[0], mistake
        assert read("tasks_correct")[0] < len(design.marked)
    for name, read in zip(design.tasks, rest[len(mistakes) :], strict=True):
        assert read(hint_of(design, name))[0].endswith(Check.NO_FORMULA), name


SLIPS = [
    ("threshold-walk", "acts", 'IF(@scores>=threshold,"1","0")', Check.QUOTED),
    ("threshold-walk", "precision", '"1"', Check.QUOTED),
    ("threshold-walk", "precision", "caught_total/acted_total*100", Check.TIMES_100),
    ("threshold-walk", "recall", "ROUND(caught_total/SUM(labels),2)", Check.ROUNDED),
    ("harm-table", "risk_bound", "BETAINV(0.95,K+1,N-K)", Check.UNKNOWN_NAME),
    ("threshold-walk", "precision", "#REF!/acted_total", Check.LOST),
    ("harm-table", "harm", "slide:wrong_weight*@wrong+review_weight*@reviewed", Check.SLID),
]


@pytest.mark.parametrize(("lab", "task", "formula", "hint"), SLIPS)
def test_a_beginners_slip_has_a_hint_of_its_own(lab, task, formula, hint):
    filler = solved(lab).formula(task, formula)
    assert shown(filler.bytes())(hint_of(filler.design, task))[0].endswith(hint)


@pytest.mark.slow
@needs("soffice")
def test_libreoffice_names_those_slips_and_one_typed_row_but_not_a_spill(tmp_path):
    fillers = [solved(lab).formula(task, formula) for lab, task, formula, _ in SLIPS]
    fillers += [
        solved("harm-table"),
        solved("harm-table").formula("harm", "spill:wrong_weight*wrong+review_weight*reviewed"),
    ]
    fillers[-2].cell("harm", 1).value = 500
    *slips, typed, spilt = (
        shown(one, stored=True) for one in through_libreoffice([one.bytes() for one in fillers], tmp_path)
    )
    for (_, task, _, hint), filler, read in zip(SLIPS, fillers, slips, strict=False):
        assert read(hint_of(filler.design, task))[0].endswith(hint)
    assert typed("check_harm")[0] == Check.HOLDS and typed("hint_harm") == [Check.HINT + Check.NO_FORMULA]
    assert spilt("check_harm") == [Check.HOLDS] * 2


def test_true_and_false_count_as_one_and_zero_on_the_sheet_and_in_grade():
    data = solved("threshold-walk").formula("acts", "@scores>=threshold").bytes()
    read = shown(data)
    assert read("acts")[0] is True and read("check_acts") == [Check.HOLDS] * 5
    assert next(one for one in mark("", data).marks if one.name == "acts").outcome is Outcome.RIGHT
    assert "which SUM skips" in read("check_acted_total")[0]


def test_a_plain_formula_that_divides_by_zero_reads_correct():
    filler = solved("threshold-walk").formula("precision", "caught_total/acted_total").type(threshold=1)
    assert shown(filler.bytes())("check_precision") == [Check.HOLDS]


def test_a_mistake_upstream_is_pointed_to():
    read = shown(solved("threshold-walk").formula("acts", "IF(@scores>0,1,0)").bytes())
    assert read("check_precision") == ['Hint: Get "Model acts" right first.']


def test_a_choice_is_checked_where_it_is_marked_at_the_starting_inputs():
    read = shown(solved("harm-table").type(wrong_weight=20).bytes())
    assert read("check_least_harmful") == [Check.HELD_AT_START] and "Relaxed does" in read("part_one_result")[0]
    assert '("Wrong weight") on the sheet "Harm" started at 100' in read("input_check_1")[0]
    read = shown(solved("harm-table").type(wrong_weight=20, least_harmful="Relaxed").bytes())
    assert read("check_least_harmful") == [Check.HINT + Check.MOVED]
    assert read("progress_1")[0].startswith("1 of 2")


@pytest.mark.parametrize(("name", "shows_in"), [("recall", "check_recall"), ("threshold", "input_check_1")])
def test_a_cell_lost_by_cut_and_paste_says_to_undo(name, shows_in):
    filler = solved("threshold-walk")
    at, data = filler.places[name][0], filler.bytes()
    pinned = "'Walk'!" + re.sub(r"([A-Z]+)", r"$\1$", at.a1)
    data = edit_part(data, "xl/worksheets/sheet4.xml", lambda xml: xml.replace(pinned, "#REF!"))
    assert "Undo (Ctrl+Z)" in shown(data)(shows_in)[0]


@pytest.mark.parametrize(("name", "cut", "onto"), [("acts", "$C$17", "$C$18"), ("acted_total", "$D$28", "$D$29")])
def test_a_cell_that_libreoffice_moved_onto_another_says_to_undo(name, cut, onto):
    filler = solved("threshold-walk")
    moved = edit_part(
        filler.bytes(), "xl/worksheets/sheet4.xml", lambda xml: re.sub(rf"!{re.escape(cut)}(?!:)", f"!{onto}", xml)
    )
    assert shown(moved)(hint_of(filler.design, name))[0].endswith(Check.LOST)


def test_a_row_added_to_a_table_is_named_as_that():
    data = edit_part(
        workbook("threshold-walk"), "xl/worksheets/sheet4.xml", lambda xml: re.sub(r"ROWS\([^)]*\)", "6", xml, count=1)
    )
    assert shown(data)("input_check_1")[0].startswith(Guard.UNSOUND + "a row was added")


@pytest.mark.parametrize("lab", NAMES)
@pytest.mark.slow
def test_a_reference_that_slides_gets_a_hint_and_makes_no_circular_reference(lab):
    design = Filler(workbook(lab)).design
    for name, task in design.tasks.items():
        if checks.can_slide(design, task):
            read = shown(solved(lab).formula(name, "slide:" + task.formula).bytes())
            assert read(check_of(design, name))[0] == Check.HOLDS
            assert read(hint_of(design, name))[0].endswith(Check.SLID), name


@pytest.mark.parametrize("lab", NAMES)
def test_typing_what_the_help_dictates_solves_every_task(lab):
    opened = Opened.from_bytes(workbook(lab))
    design, places, engine = opened.design, opened.places, Engine(opened.book)
    for step in filter(step_tasks, design.steps()):
        for task in step_tasks(step):
            said = []
            for level in (Help.NUDGE, Help.EXAMPLE, Help.FORMULA):
                engine.set_values([(places[picker_name(step)][0], level.value)])
                said.append(engine.value(places[help_name(step)][0]))
            assert said[0].endswith(task.hint) and task.example and said[1].endswith(task.example)
            cell, formula = re.fullmatch(r"In (\w+), type (=.*?)(?: and copy it.*)?", said[2]).groups()
            assert cell == places[task.name][0].a1
            for at in places[task.name]:
                engine.set_formula(at, Translator(formula, cell).translate_formula(at.a1))
            assert set(map(engine.value, places[f"right_{task.name}"])) == {1}


@pytest.mark.parametrize("lab", NAMES)
def test_a_graded_edition_has_no_help_and_no_tests(lab):
    book = Opened.from_bytes(workbook(lab, Edition.GRADED)).book
    assert [name for name in book.names if name.startswith(("help_", "hint_", "test_", "check_", "key_"))] == []
    assert not any(Help.OFFER in f"{cell.value}{cell.formula}" for cell in book.cells.values())


@pytest.mark.parametrize("lab", NAMES)
def test_no_sheet_says_twice_running_that_a_result_is_to_come(lab):
    cells = Opened.from_bytes(workbook(lab)).book.cells
    waiting = {at for at, cell in cells.items() if cell.value == Check.NOT_YET and at.sheet != "Workings"}
    assert not waiting & {at._replace(row=at.row + 1) for at in waiting}
