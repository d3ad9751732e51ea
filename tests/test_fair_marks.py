"""Copies that are not what the class was issued, repeated hand-ins, and what feedback says."""

from dataclasses import replace

import pytest

from labkit.course.copies import token
from labkit.course.course import Course
from labkit.grade import marking
from labkit.grade.handins import HandIn
from labkit.grade.isolation import unfinished
from labkit.model.cells import Edition
from labkit.model.picks import as_issued
from tests.hand_ins import KIM, SAM, ZOE, grade, hand_in, zipped
from tests.helpers import ROOT, Filler, read_csv, run, solved, workbook, workbook_bytes


def issued(learner, course, copy="", **stamped):
    design = course.design("evidence", learner)
    stamp = replace(course.stamp(design, Edition.GRADED, learner, copy=copy), **stamped)
    return Filler(workbook_bytes(design, stamp), course).solve().bytes()


def statuses(folder, hand_ins, course=None):
    (folder / "course.toml").write_text(course or "")
    options = () if course is None else ("--course", folder / "course.toml")
    rows, _ = grade(folder, {f"{n}.xlsx": data for n, data in enumerate(hand_ins)}, *options)
    return [row["points"] or "review" for row in rows.values()]


def page(folder):
    (path,) = folder.glob("marks/feedback/*.html")
    return path.read_text("utf-8")


def test_last_terms_seed(tmp_path):
    files = [hand_in(ZOE, seed=1), hand_in(SAM, seed=2), hand_in(KIM, seed=2)]
    assert statuses(tmp_path, files) == statuses(tmp_path, files, "") == ["review", "8", "8"]
    assert statuses(tmp_path, files, "seed = 1") == ["8", "review", "review"]
    assert statuses(tmp_path, files[:1], "seed = 2") == ["review"]


def test_a_build_made_with_the_seed_option_grades(tmp_path):
    files = [issued(one, Course(seed=seed, seed_from_option=True)) for one, seed in ((ZOE, 5), (SAM, 5), (KIM, 6))]
    assert statuses(tmp_path, files, "seed = 1") == ["8", "8", "review"]
    assert statuses(tmp_path, [files[0], hand_in(SAM, seed=1), hand_in(KIM, seed=1)], "seed = 1") == [
        "review",
        "8",
        "8",
    ]


def test_a_generic_copy_in_a_rostered_class(tmp_path):
    assert statuses(tmp_path, [hand_in(ZOE), hand_in(SAM), hand_in()]) == ["8", "8", "review"]


@pytest.mark.parametrize("change", [{"shortcut": 50}, {"shortcut": 0}, {"why_by_type": 1, "shortcut": 1.5}])
def test_altered_points(tmp_path, change):
    course = Course()
    altered = issued(KIM, course, points={**course.stamp(course.design("evidence"), Edition.GRADED).points, **change})
    assert statuses(tmp_path, [hand_in(ZOE), hand_in(SAM), altered]) == ["8", "8", "review"]
    assert statuses(tmp_path, [hand_in(ZOE), altered]) == ["8", "review"]
    assert statuses(tmp_path, [altered], "") == ["review"]


def test_points_may_change_after_handing_out(tmp_path):
    built = [
        issued(one, Course(points={"evidence": {"shortcut": points}})) for one, points in ((ZOE, 2), (SAM, 2), (KIM, 3))
    ]
    assert statuses(tmp_path, built, "[points.evidence]\nshortcut = 3") == ["10"] * 3


@pytest.mark.slow
def test_format_1_keeps_its_marks_under_a_seeded_course(tmp_path):
    stored = [path.read_bytes() for path in sorted((ROOT / "tests/stored/format-1").glob("*[ks]-filled.xlsx"))]
    assert statuses(tmp_path, stored, "seed = 4") == [f"{marking.mark('', data).max_points:g}" for data in stored]


@pytest.mark.parametrize("seed", ["", "seed = 3"])
def test_a_classmates_numbered_copy(tmp_path, seed):
    (tmp_path / "course.toml").write_text(seed)
    (tmp_path / "canvas.csv").write_text('Student,ID,Lab copy (1)\nSam Sample,12,"11,111.00"\nKim Specimen,13,22222\n')
    files = {"samplesam_12_500_a.xlsx": issued(KIM, Course(seed=3), copy=token("22222", 3, KIM))}
    rows, _ = grade(tmp_path, files, "--gradebook", tmp_path / "canvas.csv", "--course", tmp_path / "course.toml")
    assert [(row["status"], row["issued_to"]) for row in rows.values()] == [("needs review", "Kim Specimen")]


@pytest.mark.slow
def test_a_later_moodle_download_counts(tmp_path):
    name = "Sam Sample_5_assignsubmission_file/lab.xlsx"
    late = zipped(tmp_path / "a.zip", {name: hand_in(SAM, shortcut=0)}, at=(2026, 10, 9, 9, 0, 0))
    run("grade", late, zipped(tmp_path / "b.zip", {name: hand_in(SAM)}), "--out", tmp_path / "marks")
    rows = read_csv(tmp_path / "marks" / "grades.csv")
    assert [(row["status"], row["points"]) for row in rows] == [("graded", "7"), ("superseded", "")]


def test_an_earlier_upload_does_not_stand_in_for_a_damaged_later_one(tmp_path):
    files = {"samplesam_12_500_lab.xlsx": hand_in(SAM), "samplesam_12_600_lab-1.xlsx": b"cut short"}
    assert [row["status"] for row in grade(tmp_path, files)[0].values()] == ["needs review", "unreadable"]


@pytest.mark.parametrize(("late", "message"), [("10", "such as 10%"), ("1", "such as 10%"), ("10%", "who was late")])
def test_a_penalty_that_cannot_be_applied_is_refused(tmp_path, late, message):
    assert message in grade(tmp_path, {"a.xlsx": hand_in()}, "--late", late, code=2)[1]


def test_identical_prose_is_listed_and_costs_nothing(tmp_path):
    texts = ((ZOE, "It hides a type."), (SAM, "it  hides a TYPE."), (KIM, "Mine."))
    assert statuses(tmp_path, [hand_in(one, why_by_type=text) for one, text in texts]) == ["8"] * 3
    listed = (
        (tmp_path / "marks" / "summary.html").read_text("utf-8").partition("Identical answers")[2].partition("<h2>")[0]
    )
    assert ZOE.name in listed and SAM.name in listed and KIM.name not in listed


def test_feedback_says_when_a_changed_input_cost_a_choice(tmp_path):
    filler = solved("harm-table", Edition.GRADED)
    right = filler.cell("least_harmful").value
    other = filler.design.answers(replace(filler.design.issued, wrong_weight=2))["least_harmful"][0]
    statuses(tmp_path, [filler.type(wrong_weight=2, least_harmful=other).bytes()])
    assert "from 100 to 2" in page(tmp_path) and f"<b>Right answer:</b> {right}" in page(tmp_path)
    statuses(tmp_path, [filler.type(wrong_weight=90).bytes()])
    assert "You changed" not in page(tmp_path)


def test_a_task_without_points_is_shown_apart_and_holds_nothing_up(tmp_path):
    filler = solved("threshold-walk", Edition.GRADED).formula("walk_fbeta", "1+0*beta")
    assert statuses(tmp_path, [filler.bytes()]) != ["review"]
    core, _, further = page(tmp_path).partition("Going further")
    assert "not right yet" in further and 'class="card bad"' not in core + further
    at = filler.cell("walk_fbeta")
    assert statuses(tmp_path, [filler.type(walk_fbeta=f"={at.coordinate}").bytes()]) != ["review"]


def test_an_error_of_labkits_own_is_not_blamed_on_the_learner():
    doubts = [
        unfinished(HandIn("a.xlsx", hand_in), error, Course()).doubts[0] for error in (KeyError("x"), TimeoutError())
    ]
    assert ["runaway" in one for one in doubts] == [False, True]


def test_a_blank_copy_attached_after_the_filled_one_is_no_zero(tmp_path):
    blank = workbook("evidence", Edition.GRADED, None, SAM)
    rows, _ = grade(tmp_path, {"samplesam_12_500_mine.xlsx": hand_in(SAM), "samplesam_12_501_lab.xlsx": blank})
    assert [row["status"] for row in rows.values()] == ["needs review"] * 2


def test_a_lone_generic_copy_where_the_gradebook_lists_copies(tmp_path):
    export = "Student,ID,Lab copy (1)\nSam Sample,12,11111\nKim Specimen,13,22222\nAnn Lee,14,33333\n"
    (tmp_path / "canvas.csv").write_text(export)
    files = {"samplesam_12_500_a.xlsx": hand_in()}
    for more, status in (({}, "needs review"), ({"leeann_14_501_a.xlsx": hand_in()}, "graded")):
        rows, _ = grade(tmp_path, files | more, "--gradebook", tmp_path / "canvas.csv")
        assert {row["status"] for row in rows.values()} == {status}


def test_a_task_skipped_after_handing_out_no_longer_counts(tmp_path):
    assert statuses(tmp_path, [hand_in(SAM), hand_in(KIM, shortcut=0)], 'skip = ["evidence.shortcut"]') == ["7", "7"]


def test_options_both_reworded_and_reordered_are_not_matched_by_place():
    issued = "Paying a false claim", "Holding a true one"
    assert as_issued("Paying false claims", ("Paying false claims", "Holding true ones"), issued) == issued[0]
    assert as_issued("Paying false claims", ("Holding true ones", "Paying false claims"), issued) is None
