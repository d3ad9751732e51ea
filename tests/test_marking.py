"""How one hand-in is marked."""

import re
from collections import Counter

import pytest
from openpyxl.workbook.defined_name import DefinedName

from labkit.course.hint_phrases import Hint
from labkit.grade.marking import mark
from labkit.grade.results import Outcome, Status
from labkit.labs import NAMES
from labkit.model.cells import Edition
from labkit.model.phrases import Check
from tests import answers
from tests.helpers import Filler, edit_part, needs, solved, through_libreoffice, workbook


def lost(filler):
    """The marks that are not right, by task."""
    result = mark("", filler if isinstance(filler, bytes) else filler.bytes())
    assert result.marks, result.reasons
    return {one.name: one for one in result.marks if one.outcome is not Outcome.RIGHT}


@pytest.mark.slow
@pytest.mark.parametrize("edition", [Edition.EXERCISE, Edition.GRADED])
@pytest.mark.parametrize("lab", NAMES)
def test_the_solution_earns_full_marks_and_a_blank_none(lab, edition):
    full, blank = mark("", solved(lab, edition, seed=11).bytes()), mark("", workbook(lab, edition, seed=11))
    assert full.points == full.max_points > 0
    assert (blank.status, blank.points) == (Status.GRADED, 0)


@pytest.mark.slow
@pytest.mark.parametrize("lab", NAMES)
def test_the_worked_editions_cells_earn_full_marks_in_the_exercise(lab):
    filler, worked = Filler(workbook(lab)), Filler(workbook(lab, Edition.WORKED))
    for name in filler.design.fields.keys() & filler.places.keys():
        filler.type(**{name: [worked.cell(name, row).value for row in range(len(filler.places[name]))]})
    assert lost(filler) == {}


@pytest.mark.slow
@pytest.mark.parametrize("lab", NAMES)
def test_each_known_mistake_is_diagnosed_and_charged_once(lab):
    right = solved(lab, Edition.GRADED)
    for name, task in right.design.tasks.items():
        for mistake in task.mistakes:
            marks = lost(right.formula(name, mistake.formula))
            assert {one: marks[one].hint for one in marks} == {name: mistake.hint}
        right.formula(name, task.formula)


@pytest.mark.slow
@needs("soffice")
@pytest.mark.parametrize("saved", [False, True], ids=["bare", "saved by LibreOffice"])
def test_no_answer_is_misjudged_and_few_go_to_review(saved, tmp_path):
    # The corpus ends with its hardest. `python -m tests.answers` takes all of it, both ways.
    corpus = list(answers.answers())
    given = corpus[-100::4] if saved else corpus[:-100:10] + corpus[-100:]
    files = answers.workbooks(given)
    results = answers.judgements(given, through_libreoffice(files, tmp_path) if saved else files)
    assert len(results) >= 25
    assert [result for result in results if result[1] == "misjudged"] == []
    assert Counter(fate for _, fate, _ in results)["review"] <= 0.02 * len(results)


def test_feedback_gives_the_cell_the_formula_and_the_input_that_breaks_it():
    filler = solved("threshold-walk").formula("acts", "IF(@scores>threshold,1,0)")
    wrong = lost(filler)["acts"]
    assert (wrong.cell, wrong.answer) == (f"Walk!{filler.cell('acts', 2).coordinate}", filler.cell("acts", 2).value)
    assert ("Threshold", "0.85") in wrong.counterexample.inputs
    assert (wrong.counterexample.expected, wrong.counterexample.actual) == ("1", "0")


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        (lambda filler: filler.type(acts=[1, 1, 0, 0, 0]), Hint.NOT_A_FORMULA),
        (lambda filler: filler.type(acts=[filler.cell("acts").value, None]), Hint.UNFILLED),
        (lambda filler: filler.formula("acts", "@key_acts"), Check.PEEKS),
        (lambda filler: filler.formula("acts", "slide:IF(@scores>=threshold,1,0)"), Check.SLID),
        (lambda filler: filler.formula("acts", "IF(@scores>=0.9,1,0)"), 'does not follow "Threshold"'),
    ],
)
def test_the_mistakes_that_any_task_can_have(change, hint):
    marks = lost(change(solved("threshold-walk")))
    assert list(marks) == ["acts"] and hint in marks["acts"].hint


def test_two_mistakes_in_a_chain_are_both_charged_and_a_blank_upstream_costs_nothing_below():
    filler = (
        solved("threshold-walk")
        .formula("acts", "IF(@scores>threshold,1,0)")
        .formula("recall", "SUMPRODUCT(acts,labels)/3")
    )
    assert list(lost(filler)) == ["acts", "recall"]
    assert list(lost(solved("threshold-walk").type(acts=[None] * 5))) == ["acts"]


def test_typing_over_a_supplied_formula_costs_nothing():
    assert lost(solved("harm-table").type(reviewed=[100, None])) == {}


def test_choices_are_marked_against_the_issued_inputs():
    filler = solved("harm-table").type(wrong_weight=20, may_ship=" strict ")
    assert lost(filler) == {}
    assert list(lost(filler.type(least_harmful="Relaxed"))) == ["least_harmful"]
    assert list(lost(filler.formula("least_harmful", "key_least_harmful"))) == ["least_harmful"]
    assert lost(solved("threshold-walk").type(rewrite_threshold="0,90")) == {}


@pytest.mark.slow
def test_the_deliverable_is_marked_for_completeness_and_consistency():
    def edited(name, value):
        filler = solved("action-table")
        filler.cell(name, 1).value = value
        return list(lost(filler))

    assert edited("owner", None) == edited("errors", 61) == ["rows_complete"]
    assert edited("metric", "recall") == ["metrics_fit"]
    assert edited("severe_limit", 0.03) == ["limits_agree"]
    assert edited("errors", 30) == []


def test_prose_is_gathered_and_earns_nothing():
    with_prose, without = (mark("", solved("evidence").type(why_by_type=text).bytes()) for text in ("Because.", None))
    assert with_prose.prose[0][1] == "Because." and with_prose.points == without.points


def test_helper_cells_own_names_and_a_sorted_table():
    filler = solved("threshold-walk")
    helper = filler.book.create_sheet("My notes")
    acts, labels = (filler.opened.book.names[name] for name in ("acts", "labels"))
    helper["A1"], helper["A2"] = f"=SUMPRODUCT({acts},{labels})", "=A2+1"
    filler.book.defined_names["Hits"] = DefinedName("Hits", attr_text="'My notes'!$A$1")
    filler.formula("precision", "HITS/SUM(acts)").type(scores=[0.4, 0.72, 0.85, 0.91, 0.97], labels=[0, 1, 0, 1, 1])
    assert lost(filler) == {}


def test_a_filled_down_formula_as_excel_stores_it():
    filler = solved("threshold-walk")
    cells = filler.places["acts"]

    def share(xml):
        xml = re.sub(
            rf'(r="{cells[0].a1}"[^>]*>)<f>', rf'\1<f t="shared" si="0" ref="{cells[0].a1}:{cells[-1].a1}">', xml
        )
        return re.sub(
            rf'(r="(?:{"|".join(at.a1 for at in cells[1:])})"[^>]*>)<f>[^<]*</f>', r'\1<f t="shared" si="0"/>', xml
        )

    assert lost(edit_part(filler.bytes(), "xl/worksheets/sheet1.xml", share)) == {}


def test_a_spilled_formula_as_excel_stores_it():
    filler = solved("threshold-walk").formula("acts", "spill:--(scores>=threshold)")
    for row, stored in enumerate([1, 0, 0, 0], 1):
        filler.cell("acts", row).value = stored
    assert lost(filler.formula("recall", "SUMPRODUCT(_xlfn.ANCHORARRAY(acts[0]),labels)/SUM(labels)")) == {}


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("IFERROR(NEWFUNCTION(acts,labels),0)", "NEWFUNCTION"),
        ("SUM(ROUND(FILTER(labels,acts=1),0))/9", "range"),
        ("SUM(EMAILS[CAUGHT])/SUM(acts)", "table"),
        ("IFERROR(precision+1,0)", "circular"),
        ("SUM(((acts", "cannot read"),
    ],
)
def test_what_the_engine_cannot_be_trusted_on_goes_to_review_with_its_cell(formula, reason):
    filler = solved("threshold-walk").formula("precision", formula)
    result = mark("", filler.bytes())
    assert (result.status, result.points) == (Status.NEEDS_REVIEW, None)
    assert result.reasons[0].startswith(f"Walk!{filler.cell('precision').coordinate}") and reason in result.reasons[0]


def test_a_stored_value_that_the_engine_disputes_goes_to_review():
    filler = solved("threshold-walk")
    cell = filler.cell("recall").coordinate
    data = edit_part(
        filler.bytes(),
        "xl/worksheets/sheet1.xml",
        lambda xml: re.sub(rf'(r="{cell}".*?</f>)<v ?/?>(</v>)?', r"\1<v>0.25</v>", xml),
    )
    assert "stored 0.25" in mark("", data).reasons[0]


def test_a_worked_edition_and_deleted_cells_go_to_review():
    assert "worked edition" in mark("", workbook("evidence", Edition.WORKED)).reasons[0]
    for name in ("limit", "shortcut", "held_back"):
        filler = solved("evidence")
        filler.book.defined_names[name].attr_text = "#REF!"
        assert "deleted" in mark("", filler.bytes()).reasons[0]
