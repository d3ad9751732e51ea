"""The action table, from pasted scores to a page to sign."""

import subprocess
from collections import Counter
from functools import cache
from random import Random

import numpy as np
import pytest

import labkit
from labkit import ActionRow, Sample, Status
from labkit.course.course import Course
from labkit.grade.marking import mark
from labkit.labs.action_table.entries import COLUMNS
from labkit.labs.action_table.inputs import CREDIT_NOTES, INVOICES, examples_of, with_rows
from labkit.labs.action_table.pasted import FIRST_ROW, MOST_CASES
from labkit.labs.action_table.synthetic import made_up, practice
from labkit.model.cells import Edition
from labkit.model.lab import Probe
from labkit.sheets.libreoffice import convert
from labkit.verify.compare import Verification
from labkit.verify.opened import Opened
from tests.helpers import Filler, needs, shown, through_libreoffice, workbook

pytestmark = pytest.mark.slow
LAB, READY = "action-table", "Ready for the owner's sign-off"
ISSUED = Course().design(LAB).issued
SCORES, LABELS, SEVERE = made_up(400, 7)
NET = INVOICES | {"action": "Flag", "kind": "safety net", "metric": "recall", "yes_weight": 1, "no_weight": 5}


def filled(*rows, **cases):
    return Filler(workbook(LAB)).type(**{name: [row.get(name) for row in rows] for name in COLUMNS}, **cases)


@pytest.fixture(scope="module")
def sheet():
    """Reads the workbook at any rows and cases, once it has agreed with the library there."""
    verification = Verification(Opened.from_bytes(workbook(LAB, Edition.WORKED)))

    def at(*rows, **cases):
        given = with_rows(ISSUED, rows, **{name: tuple(v) if type(v) is list else v for name, v in cases.items()})
        scenario, engine = verification.scenario(Probe("", given)), verification.engine
        engine.set_values(verification.opened.writes(scenario.inputs))
        assert [str(one)[-600:] for one in verification.compare(scenario, engine.value)] == []
        return lambda name: list(map(engine.value, verification.places[name]))

    return at


def test_the_exercise_opens_empty_and_the_worked_edition_ready():
    exercise, worked = (shown(workbook(LAB, edition), stored=True) for edition in (Edition.EXERCISE, Edition.WORKED))
    assert (exercise("action"), exercise("status")) == ([None] * 12, [""] * 12)
    assert worked("status")[:2] == [
        READY,
        "Not enough evidence: even with no errors, a fresh sample needs 149 yeses, about 300 cases at your rate",
    ]
    assert len(exercise("case_score")) == MOST_CASES


def test_the_threshold_and_its_harm_are_those_of_the_pasted_cases(sheet):
    read = sheet(INVOICES | {"severe_limit": 0.04}, NET, case_score=SCORES, case_label=LABELS, case_severe=SEVERE)
    assert read("status")[:2] == [READY, READY]
    action, net = (labkit.confusion_counts(SCORES, LABELS, cut) for cut in read("supported_threshold")[:2])
    assert read("row_harm")[:2] == [20 * action.fp + action.fn + action.tn, 5 * net.fn + net.fp]
    assert read("manual_harm")[:2] == [400, LABELS.count(0)]


def test_a_filtered_export_supports_no_threshold_below_its_lowest_score(sheet):
    read = sheet(
        INVOICES | {"severe_limit": 0.05},
        case_score=[0.853 + at / 10_000 for at in range(300)],
        case_label=[1] * 299 + [0],
    )
    assert read("supported_threshold")[0] == 0.853


def test_labels_may_be_spelt_three_ways_and_a_header_is_named(sheet):
    plain = sheet(NET, case_score=SCORES, case_label=LABELS)("row_harm")
    for no, yes in ((False, True), ("No", "YES"), ("false", "True"), ("0", "1")):
        read = sheet(NET, case_score=("score", *SCORES), case_label=("label", *((no, yes)[one] for one in LABELS)))
        assert read("row_harm") == plain
        assert read("cases_report") == ["400 cases read. Header rows left out: 1. "]


@pytest.mark.parametrize(
    ("column", "value", "named"),
    [
        ("case_score", "0,91", "Text scores"),
        ("case_score", None, "Blank scores"),
        ("case_label", None, "unknown labels"),
        ("case_label", 2, "unknown labels"),
        ("case_severe", "x", "Unknown severe marks"),
    ],
)
def test_an_unreadable_case_is_named_and_stops_the_verdict(sheet, column, value, named):
    cases = {"case_score": list(SCORES), "case_label": list(LABELS), "case_severe": list(SEVERE)}
    cases[column][5] = cases[column][9] = value
    read = sheet(NET, CREDIT_NOTES, **cases)
    assert f"{named}: 2, from row {FIRST_ROW + 5}." in read("cases_report")[0]
    assert read("status")[0] == "Invalid: some pasted cases cannot be read"
    assert read("status")[1].startswith("Not enough evidence")


def test_every_edit_reaches_every_result_without_passing_through_an_array_formula():
    design = Course().design(LAB)
    arrays = {name for name, field in design.fields.items() if getattr(field, "array", 0)}
    inputs = {name for name in (*design.givens, *design.free) if not getattr(design.fields[name], "supplied", False)}

    @cache
    def plainly(name):
        return {name}.union(*(plainly(used) for used in design.uses[name] if used not in (*arrays, name)))

    assert [name for name in design.fields.keys() - arrays if design.sources(name) & inputs - plainly(name)] == []


def test_the_report_quotes_the_sheets_own_rows():
    assert Opened.from_bytes(workbook(LAB)).places["case_score"][0].row == FIRST_ROW


def test_rows_past_the_limit_blank_rows_and_stray_samples_are_named(sheet):
    assert "past the limit of 10,000: at least 2" in sheet(NET, case_beyond=[0.1, 0.2])("cases_report")[0]
    read = sheet(NET, case_sample=[None, None, "Invoices"], case_score=[0.1, None, 0.2], case_label=[1, None, 0])
    assert "Blank rows skipped: 1. Cases whose sample no row names: 1" in read("cases_report")[0]


def test_a_row_reads_its_own_sample_and_the_cases_with_none(sheet):
    samples = ["invoice", "Order", None, "Order"] * 100
    rows = NET, NET | {"record_type": "Order"}, NET | {"sample": "order"}, NET | {"record_type": "Memo"}
    read = sheet(*rows, case_sample=samples, case_score=SCORES, case_label=LABELS)
    assert read("found_cases")[:4] == [200, 300, 300, 100]


def test_a_sample_of_real_yeses_alone_supports_nothing(sheet):
    read = sheet(INVOICES, case_score=SCORES, case_label=[1] * 400)
    assert read("status")[0].startswith("Invalid: every case is a real yes")


def test_the_result_and_the_page_say_what_is_doubtful_about_a_sample(sheet):
    samples, mirrored = ["Invoices"] * 35 + ["Invoice"] * 365, [int(score >= 0.5) for score in SCORES]
    read = sheet(
        INVOICES | {"threshold": 0.3, "severe_limit": 0.05}, case_sample=samples, case_score=SCORES, case_label=mirrored
    )
    assert all(flag in read("flags")[0] for flag in ("in no row's sample", "mirror", "Unmarked", "is not used"))
    decision = read("page_1")[1]
    assert (
        decision.startswith("Check before signing. Pasted cases not counted, since no row names their sample: 35")
        and "outscores" in decision
    )
    assert "no severe mark" in read("page_1")[-1]


def test_a_block_pasted_twice_is_flagged_unless_it_is_another_sample(sheet):
    twice = {"case_score": SCORES[:150] * 2, "case_label": LABELS[:150] * 2}
    read = sheet(NET, **twice)
    assert "pasted twice" in read("flags")[0] and "more than once" in str(read("page_1"))
    assert "twice" not in sheet(NET, case_sample=["Invoice"] * 150 + ["Order"] * 150, **twice)("flags")[0]


def pasted(scores=SCORES, labels=LABELS, **others):
    return {"case_score": tuple(scores), "case_label": tuple(labels), **others}


ROUNDED = [round(score, 2) for score in SCORES]
TWICE_AND_SORTED = list(zip(*sorted([*zip(SCORES[:200], LABELS[:200], strict=True)] * 2), strict=True))
EASY = INVOICES | {"error_limit": 0.1, "severe_limit": 0.1}
SLIPS = {
    "no better than chance": (NET | {"capacity": 399, "no_weight": 1}, pasted(sorted(SCORES))),
    "Labels mirror": (EASY, pasted([*ROUNDED, 0.5, 0.5], [*(int(one > 0.5) for one in ROUNDED), 0, 1])),
    "Practice cases are among": (EASY, pasted(("score", *practice()[0][:-1]), ("label", *practice()[1][:-1]))),
    "pasted twice": (EASY, pasted(*TWICE_AND_SORTED)),
    "No possible error is marked severe": (EASY, pasted(case_severe=LABELS)),
    "not a target": (NET | {"error_limit": 0.9}, pasted()),
    "no sample count too": (EASY, pasted(case_sample=("Invoice",))),
    "two scales": (EASY, pasted(score * (100 if at % 3 else 1) for at, score in enumerate(SCORES))),
    "Low scores seem left out": (
        NET,
        pasted(*zip(*(one for one in zip(SCORES, LABELS, strict=True) if one[0] > 0.2), strict=True)),
    ),
    "Weights seem swapped": (NET | {"yes_weight": 5, "no_weight": 1}, pasted()),
}


@pytest.mark.parametrize("flag", SLIPS)
def test_an_ordinary_slip_is_ready_nowhere(sheet, flag):
    read = sheet(SLIPS[flag][0], **SLIPS[flag][1])
    assert flag in read("flags")[0] and read("rows_ready") == [0]
    assert all("Check before signing" in text for text in (read("status")[0], read("focus")[0], read("page_1")[1]))


@needs("soffice")
def test_libreoffice_flags_the_same_slips(tmp_path):
    files = [filled(row, **{name: list(one) for name, one in cases.items()}).bytes() for row, cases in SLIPS.values()]
    for flag, saved in zip(SLIPS, through_libreoffice(files, tmp_path), strict=True):
        read = shown(saved, stored=True)
        assert flag in read("flags")[0] and read("status")[0].startswith("Check before signing")


@pytest.mark.parametrize("digits", [1, 2, 3])
@pytest.mark.parametrize("order", [list, sorted])
def test_honest_samples_raise_no_doubt(sheet, digits, order):
    for seed in range(10, 13):
        scores, labels, severe = zip(*order(zip(*made_up(450, seed), strict=True)), strict=True)
        read = sheet(EASY, **pasted((round(one, digits) for one in scores), labels, case_severe=severe))
        assert (read("status")[0], read("flags")[0]) == (READY, "")


def test_cases_that_a_row_cannot_use_are_flagged(sheet):
    assert "reversed" in sheet(EASY, **pasted(labels=(1 - one for one in LABELS)))("flags")[0]
    assert "not yours" in sheet(EASY | {"sample": "practice"}, **pasted())("flags")[0]
    read = sheet(EASY, case_sample=SCORES, case_score=LABELS, case_label=SEVERE)
    assert "see Cases" in read("flags")[0] and "Scores belong in column B" in read("cases_report")[0]


def test_a_safety_net_that_misses_the_severe_cases_is_flagged(sheet):
    lowest = sorted(score for score, label in zip(SCORES, LABELS, strict=True) if label)[2]
    severe = [int(score <= lowest) for score in SCORES]
    row = NET | {"no_weight": 0.1, "severe_limit": 0.1, "error_limit": 0.1}
    read = sheet(row, case_score=SCORES, case_label=LABELS, case_severe=severe)
    assert "Misses many of the severe" in read("flags")[0] and "missed 3 of the 3 severe" in str(read("page_1"))


def test_a_blank_severe_mark_means_no_only_where_the_severe_cases_alone_are_marked(sheet):
    def severe_errors(marks):
        return sheet(INVOICES, case_score=SCORES, case_label=LABELS, case_severe=marks)("tried_severe")[-1]

    assert severe_errors([mark or None for mark in SEVERE]) == severe_errors(SEVERE) < LABELS.count(0)
    assert severe_errors([None] * LABELS.index(1) + [0]) == severe_errors([]) == LABELS.count(0)


def test_a_sample_is_never_told_to_grow_to_less_than_it_has(sheet):
    [status, *_] = sheet(CREDIT_NOTES | {"cases": 400, "checked": 208, "errors": 8})("status")
    assert status.endswith("a fresh sample needs well over 208 yeses")


def test_cases_pasted_a_column_too_far_left_are_told_where_to_go(sheet):
    assert "Scores belong in column B" in sheet(NET, case_sample=SCORES, case_score=LABELS)("cases_report")[0]


@pytest.mark.parametrize("columns", [([0.1], [1, 0]), ([float("nan")], [1]), ([0.1], ["no"]), ([0.1], [1], [2])])
def test_the_library_refuses_a_malformed_sample(columns):
    with pytest.raises(labkit.InvalidValueError):
        Sample(*columns)


def test_synthetic_cases_never_make_a_row_ready(sheet):
    copied = dict(zip(("case_score", "case_label", "case_severe"), practice(), strict=True))
    for row, cases in ((INVOICES | {"sample": "Practice"}, {}), (INVOICES, copied)):
        read = sheet(row, **cases)
        assert read("status")[0] == "Real cases like these would pass (practice only, on synthetic cases)"
        assert "Not approved" in str(read("page_1")) and "synthetic" in str(read("page_1"))


def test_harm_and_the_error_limit_count(sheet):
    counted = CREDIT_NOTES | {"cases": 800, "checked": 724, "errors": 5, "yes_weight": 1000}
    missing = NET | {"threshold": 0.9, "cases": 900, "checked": 60, "errors": 55, "severe_errors": 0, "said_yes": 9}
    read = sheet(counted, missing | {"error_limit": None}, missing)
    assert (read("row_harm")[0], read("manual_harm")[0]) == (5076, 800)
    assert read("status")[:3] == ["No better than review", "No error limit agreed", "Over the limit"]
    assert read("supported_threshold")[:3] == ["none"] * 3


def test_sorting_or_clearing_rows_keeps_evidence_with_its_action(sheet):
    rows, cases = [NET, CREDIT_NOTES, INVOICES], {"case_score": SCORES, "case_label": LABELS}
    before = sheet(*rows, **cases)("row_harm")[:3]
    assert len(set(before)) == 3
    assert sheet(*rows[::-1], **cases)("row_harm")[:3] == before[::-1]
    assert sheet({}, *rows[1:], **cases)("row_harm")[:3] == ["", *before[1:]]


@pytest.mark.parametrize("becomes", ["#REF!", "another row"])
def test_a_cell_that_was_cut_and_pasted_gives_no_verdict(becomes):
    filler = filled(CREDIT_NOTES, CREDIT_NOTES | {"action": "Pay"})
    was, now = (f"'Decide'!${filler.cell('action').column_letter}${filler.places['action'][row].row}" for row in (1, 5))
    for cell in (cell for row in filler.book["Workings"].iter_rows() for cell in row if isinstance(cell.value, str)):
        cell.value = cell.value.replace(was, now if becomes == "another row" else becomes)
    first, second, *_ = shown(filler.bytes())("status")
    assert first.startswith("Not enough evidence") and second.startswith("Invalid: a cell was cut and pasted")


def test_the_sheet_agrees_with_the_library_whatever_is_typed(sheet):
    random = Random(0)
    odd = [None, " ", "x", "Safety Net ", "recall", "practice", -1, 0, 0.004, 0.5, 1, 2, 6, 500, 1500, 46000, 46001.5]
    counted = CREDIT_NOTES | {"cases": 2000, "checked": 1500, "errors": 6}
    for _ in range(25):
        bases = random.choices([counted, counted, counted | NET, INVOICES], k=12)
        rows = [base | {name: random.choice(odd) for name in random.sample(COLUMNS, 2)} for base in bases]
        sheet(*rows, page_row=random.choice(odd), walk_row=random.choice(odd))


def random_table(random, cases):
    """Rows of both kinds over scores that are tied, crowded or logits."""
    shape = random.choice([lambda p: round(p, 1), lambda p: round(p**9, 12), lambda p: round(20 * p - 10, 6)])
    chances = [random.random() for _ in range(cases)]
    rows = [
        random.choice([INVOICES, NET])
        | {
            "yes_weight": random.choice([0, 1, 5, 50]),
            "error_limit": random.choice([0.05, 0.1, 0.3]),
            "severe_limit": random.choice([0.02, 0.2]),
            "capacity": random.choice([None, None, cases // 3]),
            "sample": random.choice("ab"),
        }
        for _ in range(12)
    ]
    return rows, {
        "case_sample": random.choices(["a", "b", None], k=cases),
        "case_score": list(map(shape, chances)),
        "case_label": [int(random.gauss(chance, 0.1) > 0.5) for chance in chances],
        "case_severe": [int(random.random() < 0.1) for _ in chances] if random.random() < 0.7 else [],
        "walk_row": random.randint(1, 12),
    }


def test_the_walk_agrees_with_the_library_on_random_cases(sheet):
    random, states = Random(1), Counter()
    for cases in (1, 3, 30, 200, 400, 500, 500):
        rows, pasted = random_table(random, cases)
        states.update(sheet(*rows, **pasted)("state"))
    assert len(states) >= 5 and states[READY] > 5


@needs("soffice")
def test_a_full_sheet_agrees_with_the_library_in_libreoffice(tmp_path):
    rows, cases = random_table(Random(3), MOST_CASES)
    [saved] = through_libreoffice([filled(*rows, **cases).bytes()], tmp_path, locale="de-DE")
    verification = Verification(Opened.from_bytes(saved))
    scenario = verification.scenario(Probe("", verification.design.with_columns(verification.saved)))
    assert READY in verification.opened.stored("state")
    found = verification.compare(scenario, lambda at: verification.book.at(at).value)
    assert [str(one)[-600:] for one in found if one.name not in verification.answers] == []


@needs("soffice")
def test_printing_gives_the_owners_page_alone(tmp_path):
    (tmp_path / "worked.xlsx").write_bytes(workbook(LAB, Edition.WORKED))
    [printed] = convert([tmp_path / "worked.xlsx"], tmp_path, to="pdf")
    text = subprocess.run(["pdftotext", "-layout", printed, "-"], capture_output=True, text=True, check=True).stdout
    assert text.count("\f") == 1
    for said in ("Ready to sign", "A supplier is paid a wrong sum (weight 20)", "against 500", "at most", "Signature"):
        assert said in text
    assert not any(word in text for word in ("tasks", "Delay notice", "Row to print"))


def test_a_copy_earns_nothing_and_a_row_with_no_data_everything():
    example = examples_of(ISSUED)[0]
    stopped = {name: f"{value}." if type(value) is str else value for name, value in example.items()}
    for copy in (example, example | {"action": example["action"] + "."}, stopped, example | {"action": "Mine"}):
        data = filled(copy).bytes()
        assert mark("", data).points == 0 == shown(data)("tasks_correct")[0]
    for row in (INVOICES, INVOICES | {"action": example["action"], "record_type": example["record_type"]}):
        result = mark("", filled(row).bytes())
        assert result.points == result.max_points == 3


@pytest.mark.parametrize("kind", ["action", "safety net"])
def test_a_rate_just_over_the_limit_is_approved_at_most_one_time_in_twenty(kind):
    random, approved, runs = np.random.default_rng(0), 0, 400
    row = ActionRow(**INVOICES | {"kind": kind, "yes_weight": 1, "no_weight": 1, "severe_limit": 0.5})
    for _ in range(runs):
        scores = random.random(2000)
        labels = random.random(2000) > (0.0501 if kind == "action" else 0.5)
        result = labkit.readiness(row, Sample(scores.tolist(), labels.tolist(), [False] * 2000))
        # A safety net's true miss rate is its threshold, since the scores are uniform.
        approved += result.status is Status.READY and (kind == "action" or result.threshold > 0.05)
    assert approved <= 0.05 * runs + 2 * (0.05 * 0.95 * runs) ** 0.5
