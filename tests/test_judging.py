"""The edges of judging a formula: TRUE and FALSE, other programs, and the second opinion."""

import re
from dataclasses import replace

import openpyxl
import pytest

from labkit.course.course import Course
from labkit.course.hint_phrases import Hint, Trying
from labkit.grade.bench import bench_for
from labkit.grade.marking import mark
from labkit.grade.results import Outcome
from labkit.grade.second_opinion import settle
from labkit.labs import NAMES
from labkit.model.cells import Edition
from labkit.model.scenarios import stock
from labkit.model.words import Words, key_of
from labkit.sheets import engine
from labkit.sheets.address import Address, Area
from labkit.sheets.as_is import as_is
from labkit.sheets.book import Book, Cell
from labkit.sheets.copies import Copies
from labkit.sheets.engine import Engine
from labkit.sheets.read import read_book
from labkit.verify.opened import Opened
from tests import answers
from tests.answers import Answer
from tests.helpers import ROOT, Filler, edit_part, needs, solved, through_libreoffice, workbook
from tests.test_marking import lost


def with_truths():
    return solved("threshold-walk").formula("acts", "@scores>=threshold")


@pytest.mark.slow
def test_true_and_false_are_right_and_a_sum_that_skips_them_is_charged_once():
    marks = lost(with_truths().formula("caught_total", "SUMPRODUCT(acts,labels)"))
    assert list(marks) == ["acted_total"] and "TRUE and FALSE" in marks["acted_total"].hint
    assert lost(with_truths().formula("acted_total", "SUMPRODUCT(--acts)")) == {}
    assert lost(with_truths().formula("acted_total", "COUNTIF(acts,TRUE)")) == {}


def test_true_and_false_that_are_wrong_cost_nothing_below():
    assert list(lost(solved("threshold-walk").formula("acts", "@scores>threshold"))) == ["acts"]


@pytest.mark.slow
@needs("soffice")
def test_a_sum_of_true_and_false_is_right_where_the_learners_program_counted_them(tmp_path):
    assert lost(through_libreoffice([with_truths().bytes()], tmp_path)[0]) == {}


def test_this_row_of_a_table_is_its_cell_beside_it_and_an_error_elsewhere():
    table = "\n    table COUNTS = detector, true_pos, false_pos, false_neg, true_neg"
    beside = answers.entered(solved("scorecard"), "recall", "COUNTS[@true_pos]/(@true_pos+COUNTS[@false_neg])" + table)
    below = answers.entered(solved("scorecard"), "escalations", "COUNTS[@true_pos]+COUNTS[@false_pos]" + table)
    assert lost(beside) == {}
    assert lost(below)["escalations"].counterexample.actual == "#VALUE!"


@pytest.mark.parametrize(("typed", "outcome"), [("Credit  Notés", Outcome.REVIEW), ("Credit.notes", Outcome.WRONG)])
def test_a_choice_typed_with_other_accents_goes_to_review(typed, outcome):
    assert lost(solved("evidence").type(held_back=typed))["held_back"].outcome is outcome


def test_results_rounded_by_the_workbooks_setting_do_not_dispute_a_right_formula():
    filler = solved("threshold-walk")
    stored = rf'(r="{filler.cell("recall").coordinate}".*?</f>)<v ?/?>(</v>)?'
    data = edit_part(filler.bytes(), "xl/worksheets/sheet1.xml", lambda xml: re.sub(stored, r"\1<v>0.667</v>", xml))
    assert list(lost(data)) == ["recall"]
    assert (
        lost(edit_part(data, "xl/workbook.xml", lambda xml: xml.replace("<calcPr", '<calcPr fullPrecision="0"'))) == {}
    )


def test_a_file_of_format_1_is_diagnosed_by_todays_mistakes():
    filler = Filler((ROOT / "tests/stored/format-1/scorecard-filled.xlsx").read_bytes())
    marks = lost(filler.formula("penalty", "miss_cost*@false_pos+false_cost*@false_neg"))
    assert list(marks) == ["penalty"] and "swapped" in marks["penalty"].hint


def test_hints_and_counterexamples_are_in_the_courses_words():
    course = Course(words=Words({key_of(phrase): f"<{phrase.name}>" for phrase in (*Hint, *Trying)}))
    data = solved("rare-events").formula("matches", "pairs*0.0001").bytes()
    wrong = next(one for one in mark("", data, course).marks if one.name == "matches")
    assert (wrong.hint, wrong.counterexample.scenario) == ("<IGNORES_AN_INPUT>", "<OTHER>")


@pytest.mark.parametrize("lab", [lab for lab in NAMES if Course().design(lab).tasks])
def test_every_variant_is_tried_on_the_same_inputs_and_most_are_in_scope(lab):
    designs = [replace(Course(), seed=seed).design(lab) for seed in (None, 1, 2)]
    first, *others = ([trial.inputs for trial in stock(design)] for design in designs)
    assert len(first) > 40 and all(other == first for other in others)
    for name in designs[0].tasks:
        assert sum(all(trial.scope[name]) for trial in stock(designs[0])) >= 20, name


def test_a_formula_that_a_classmate_wrote_is_not_tried_again():
    first, second = (solved("scorecard", Edition.GRADED, seed=seed).bytes() for seed in (1, 2))
    mark("", first)
    built = bench_for.cache_info().misses
    assert lost(second) == {} and bench_for.cache_info().misses == built


def test_a_formula_that_would_fetch_something_is_never_sent_to_libreoffice():
    def can_be_sent(formula):
        filler = solved("rare-events").formula("matches", formula)
        book, at = read_book(filler.bytes()), filler.places["matches"][0]
        copies = Copies({at: book.at(at)}, book.scope, "copy")
        copies.ask([{}])
        return copies.add_to(openpyxl.Workbook())

    assert can_be_sent('LEN("")') and not can_be_sent('LEN(_xlfn.WEBSERVICE(""))')


@pytest.mark.slow
@needs("soffice")
def test_libreoffice_settles_what_the_engine_cannot_and_leaves_what_it_does_not_know():
    texts = ["RAWSUBTRACT(pairs*prevalence,0)", "RAWSUBTRACT(pairs,0)", "IFERROR(NEWFUNCTION(pairs),0)"]
    spelt = (text.replace("RAWSUBTRACT", "_xlfn.ORG.LIBREOFFICE.RAWSUBTRACT") for text in texts)
    results = [mark("", solved("rare-events").formula("matches", text).bytes()) for text in spelt]

    def outcomes():
        return [one.outcome for result in results for one in result.marks if one.name == "matches"]

    assert outcomes() == [Outcome.REVIEW] * 3
    settle(results)
    assert outcomes() == [Outcome.RIGHT, Outcome.WRONG, Outcome.REVIEW]


@pytest.mark.slow
@needs("soffice")
@needs("ssconvert")
def test_an_ods_from_gnumeric_loses_no_mark_to_a_function_that_libreoffice_cannot_read(tmp_path):
    given = [
        Answer("evidence", "clean_needed", "ROUNDUP(LN(0.05)/LN(1-limit),0)", True),
        Answer("evidence", "clean_needed", "CEILING(LOG(0.05,1-limit),1)", True),
        Answer("evidence", "pooled_bound", "BETAINV(0.95,4,997)", False),
        Answer("outcomes", "missing_stamps", 'COUNTIFS(counted,1,answered,"")', True),
        Answer("threshold-walk", "precision", "AVERAGEIFS(labels,acts,1)", True),
        Answer("threshold-walk", "precision", "AVERAGEIFS(labels,labels,1)", False),
    ]
    saved = answers.through_gnumeric(answers.workbooks(given), tmp_path)
    assert [one for one in answers.judgements(given, saved) if one[1] != "correct"] == []


ODD = [
    "SUM((scores,labels))",
    "SUM(scores labels)",
    "(scores)*2",
    "-(scores>0)",
    "ROW(scores)",
    "SUM(17:18)",
    "TRUE()+1",
]
ODD += ["SUM(ROUND(scores,1))", "SUM(scores[0]:scores[2])", "SUM( scores )", "ISNA(#N/A)", "SUM({1,2})", "SUM(scores))"]


@pytest.mark.slow
@pytest.mark.parametrize("lab", ["threshold-walk", "outcomes"])
def test_a_formula_taken_as_it_is_gives_what_its_rewritten_form_gives(lab, monkeypatch):
    opened = Opened.from_bytes(workbook(lab, Edition.WORKED))
    texts = [one.text for one in answers.answers() if one.lab == lab and "\n" not in one.text]
    texts = [text for text in texts if not text.startswith(("slide:", "array:", "spill:"))]
    at = opened.places[next(iter(opened.design.tasks))][0]
    for column, text in enumerate(texts + ODD * (lab == "threshold-walk"), 100):
        opened.book.cells[at._replace(column=column)] = Cell(formula=opened.compile(text, at.sheet, 0))
    formulas = {at: cell.formula for at, cell in opened.book.cells.items() if cell.formula}
    assert sum(bool(as_is(text, opened.book.scope, at)) for at, text in formulas.items()) > 0.9 * len(formulas)
    quick = Engine(opened.book)
    monkeypatch.setattr(engine, "as_is", lambda *_: "")
    rewritten = Engine(opened.book)
    for trial in stock(opened.design)[::6]:
        for one in (quick, rewritten):
            one.set_values(opened.writes(trial.inputs))
        assert [text for at, text in formulas.items() if quick.value(at) != rewritten.value(at)] == []


@pytest.mark.parametrize(
    ("formula", "result", "untouched"),
    [
        ("=SUM(IF(A1:A3>1,A1:A3,0))", 5, True),
        ("=MAX(IFERROR(6/(A1:A3-1),0))", 6, True),
        ("=IF(A1=1,SUM(IF(A1:A3>2,10,1)),0)", 12, True),
        ("=SUM(IF(A1:A3>1,ROUND(A1:A3/2,0),0))", 3, False),
        ("=SUM(ABS(IF(A1:A3>1,-1,2)))", 4, False),
        ("=IF(A1:A3>1,7,8)", 8, False),
    ],
)
def test_an_array_formula_in_one_cell_is_rewritten_only_where_the_engine_needs_that(formula, result, untouched):
    at = Address("S", 2, 2)
    cells = {Address("S", row, 1): Cell(row) for row in (1, 2, 3)}
    book = Book(["S"], cells | {at: Cell(None, formula, Area("S", 2, 2, 2, 2))})
    assert (Engine(book).value(at), bool(as_is(formula, book.scope, at, True))) == (result, untouched)
