"""What a person enters in marking.xlsx counts, and is never lost."""

import io
from random import Random

import pytest

from labkit.labs import find_lab
from labkit.model.cells import Edition
from tests.hand_ins import KIM, SAM, Marking, grade, hand_in, text_of, unzipped
from tests.helpers import Filler, needs, schema_errors, solved, through_libreoffice

A, B = "samplesam_12_500_a.xlsx", "specimenkim_13_501_a.xlsx"
PROSE = {"task": "why_by_type"}


@pytest.fixture
def mark(tmp_path):
    """Grades two learners, or other files. Returns each one's points, or the refusal."""
    (tmp_path / "course.toml").write_text("[points.evidence]\nwhy_by_type = 2")

    def graded(files=None, *options, code=0):
        files = files or {A: hand_in(SAM, why_by_type="Sam's."), B: hand_in(KIM, why_by_type="Kim's.")}
        rows, printed = grade(tmp_path, files, "--course", tmp_path / "course.toml", *options, code=code)
        return printed if code else [row["points"] for row in rows.values()]

    assert graded() == ["", ""]
    return graded


@pytest.fixture
def out(tmp_path):
    return tmp_path / "marks"


def both_marked(out):
    return Marking(out).enter(1.5, "=Good <b>", learner_id="12", **PROSE).enter("0,5", learner_id="13", **PROSE)


def test_entries_reach_the_totals_and_the_feedback_and_outlast_reruns(mark, out):
    first = Marking(out).rows[0]
    assert (first["to_do"].value, first["answer"].value, first["out_of"].value) == ("mark", "Sam's.", 2)
    assert first["model"].value
    both_marked(out).enter(0.25, learner_id="13", task="shortcut").save()
    assert mark() == mark() == mark(None, "--force") == ["9.5", "7.75"]
    assert "=Good &lt;b&gt;" in next(out.glob("feedback/Sample*")).read_text("utf-8")


def test_entries_outlast_any_sort_of_rows_and_columns(mark, out):
    both_marked(out).save()
    for seed in range(3):
        marking, random = Marking(out), Random(seed)
        header, *rows = marking.sheet.iter_rows(values_only=True)
        order = random.sample(range(len(header)), len(header))
        marking.sheet.delete_rows(1, len(rows) + 1)
        for number, row in enumerate([header, *random.sample(rows, len(rows))], 1):
            for column, at in enumerate(order, 1):
                marking.sheet.cell(number, column, row[at])
        marking.save()
        assert mark() == ["9.5", "8.5"]


@pytest.mark.slow
@needs("soffice")
def test_entries_outlast_a_save_in_libreoffice(mark, out, tmp_path):
    Marking(out).enter("=1/2", "Two\nlines", **PROSE).save()
    for _ in range(2):
        (out / "marking.xlsx").write_bytes(through_libreoffice([(out / "marking.xlsx").read_bytes()], tmp_path)[0])
        assert mark() == ["8.5", "8.5"]
    assert Marking(out).find(**PROSE)[0]["comment"].value == "Two\nlines"


def test_entries_outlast_a_batch_without_them(mark, out):
    both_marked(out).save()
    for _ in range(2):
        assert mark({"other_14_502_a.xlsx": hand_in()}) == ["8"]
    assert len(Marking(out).find(to_do="kept")) == 2
    assert mark() == ["9.5", "8.5"]


@pytest.mark.slow
def test_an_entry_follows_a_new_upload_unless_its_answer_changed(mark, out):
    both_marked(out).save()
    files = {
        "samplesam_12_600_b.xlsx": hand_in(SAM, why_by_type="Sam's.", shortcut=0),
        "specimenkim_13_601_b.xlsx": hand_in(KIM, why_by_type="Better."),
    }
    assert mark(files) == mark(files) == ["8.5", ""]
    marking = Marking(out)
    (row,) = marking.find(to_do="changed")
    assert [row[title].value for title in ("answer", "earlier_answer", "points")] == ["Better.", "Kim's.", 0.5]
    row["to_do"].value = None
    marking.save()
    assert mark(files) == mark(files) == ["8.5", "8.5"]


@pytest.mark.slow
def test_an_override_is_flagged_when_a_helper_cell_changes(mark, out):
    def with_helper(formula):
        filler = solved("evidence", Edition.GRADED, None, SAM).type(clean_needed="=Z99")
        filler.cell("clean_needed").parent["Z99"] = formula
        return {A: filler.bytes()}

    assert mark(with_helper("=1")) == ["7"]
    Marking(out).enter(0.5, task="clean_needed").save()
    assert (mark(with_helper("=1")), mark(with_helper("=2"))) == (["7.5"], [""])


@pytest.mark.parametrize("typed", ["good", -1, 2.5, "50%", "ok", True, "nan", "1/2"])
def test_a_bad_entry_names_its_cell_and_changes_nothing(mark, out, typed):
    marking = Marking(out).enter(typed, learner_id="13", **PROSE)
    marking.save()
    before = marking.path.read_bytes()
    assert marking.find(learner_id="13", **PROSE)[0]["points"].coordinate in mark(code=2)
    assert marking.path.read_bytes() == before


def test_a_sort_of_some_columns_only_is_refused(mark, out):
    marking = both_marked(out)
    one, other = (row["ref"] for row in marking.find(**PROSE))
    one.value, other.value = other.value, one.value
    marking.save()
    assert "partial sort" in mark(code=2)


def test_a_damaged_sheet_or_one_saved_in_another_format_stops_the_run(mark, out):
    (out / "marking.ods").write_bytes(b"newer")
    assert "marking.ods" in mark(code=2)
    (out / "marking.ods").replace(out / "marking.xlsx")
    assert "damaged" in mark(None, "--force", code=2)


def test_what_else_a_person_added_is_kept(mark, out):
    marking = both_marked(out)
    marking.sheet["Z1"], marking.sheet["Z2"] = "second marker", "agreed"
    marking.book.create_sheet("Mine")["A1"] = "my own notes"
    marking.save()
    mark()
    assert Marking(out).find(learner_id="12", **PROSE)[0]["second marker"].value == "agreed"
    (saved,) = out.glob("marking-saved/*.xlsx")
    assert "my own notes" in text_of(saved)


def test_a_late_penalty_can_be_waived(mark, out):
    files = {"samplesam_LATE_12_500_a.xlsx": hand_in(SAM)}
    assert mark(files, "--late", "25%") == ["6"]
    Marking(out).enter(0, task="late-penalty").save()
    assert mark(files, "--late", "25%") == ["8"]


def test_a_person_picks_between_two_versions(mark, out):
    files = {
        f"Sam Sample_5_assignsubmission_file/{n}.xlsx": hand_in(SAM, **typed)
        for n, typed in enumerate([{}, {"shortcut": 0}])
    }
    assert mark(files) == ["", ""]
    marking = Marking(out)
    marking.find(task="hand-in", labkit=7)[0]["points"].value = "OK"
    marking.save()
    assert mark(files) == mark(files) == ["", "7"]


@pytest.mark.slow
def test_the_rubric_earns_points_beside_the_learners_rows(tmp_path):
    lab = find_lab("action-table")
    criterion = lab.lesson(lab.inputs).rubric[0]
    (tmp_path / "course.toml").write_text(f"[points.action-table]\n{criterion.name} = 3")
    files, options = (
        {A: hand_in(SAM, "action-table"), B: hand_in(KIM, "action-table")},
        ("--course", tmp_path / "course.toml"),
    )
    grade(tmp_path, files, *options)
    marking = Marking(tmp_path / "marks")
    assert all(row["answer"].value and row["model"].value for row in marking.find(task="row-1"))
    assert criterion.strong in marking.find(task=criterion.name)[0]["model"].value
    marking.enter(2, task=criterion.name).save()
    row = grade(tmp_path, files, *options)[0][A]
    assert float(row["max_points"]) - float(row["points"]) == 1
    assert "Identical answers" in (tmp_path / "marks" / "summary.html").read_text("utf-8")


@pytest.mark.parametrize("names", [("Ann.xlsx", "Bob.xlsx"), ("ann/lab.xlsx", "bob/lab.xlsx")])
def test_an_entry_stays_with_its_learner_when_two_files_are_the_same_bytes(mark, out, names):
    files = dict.fromkeys(names, hand_in())
    mark(files)
    marking = Marking(out)
    marking.find(task="hand-in")[1]["points"].value = 0
    marking.save()
    assert mark(files) == ["8", "0"]
    assert mark({names[0]: hand_in()}) == ["8"]
    assert mark(files) == ["8", "0"]


@pytest.mark.slow
def test_the_sheet_and_returned_feedback_are_valid_and_keep_text_as_text(mark, out):
    text = "@SUM(1) <&> _x0041_"
    mark({A: hand_in(SAM, why_by_type=text, shortcut="=1/0")})
    (out / "returned.xlsx").write_bytes(unzipped(out / "return-canvas.zip")[A])
    for path in (out / "marking.xlsx", out / "returned.xlsx"):
        assert schema_errors(path) == []
        assert "@SUM(1) <&>" in text_of(path) and "=1/0" in text_of(path)
        assert not any(b"<f>" in part for part in unzipped(path).values())


@pytest.mark.slow
@needs("soffice")
def test_the_marker_sees_a_rows_status_and_no_report_holds_pasted_cases(tmp_path, out):
    filler = Filler(hand_in(SAM, "action-table")).type(case_sample="Employer secret", case_score=0.7654321)
    grade(tmp_path, {A: through_libreoffice([filler.bytes()], tmp_path)[0]})
    assert "Status: " in Marking(out).find(task="judge_next_step")[0]["answer"].value
    texts = [path.read_text("utf-8") for path in out.rglob("*") if path.suffix in (".html", ".csv")]
    texts += map(text_of, [out / "marking.xlsx", io.BytesIO(unzipped(out / "return-canvas.zip")[A])])
    assert len(texts) == 5 and not any("Employer secret" in text or "7654321" in text for text in texts)


def test_a_settled_review_reopens_only_for_a_new_doubt(mark, out):
    shared = {B: hand_in(SAM), A: hand_in(SAM)}
    mark(shared | {"other_14_502_a.xlsx": hand_in(SAM)})
    Marking(out).enter("ok", task="hand-in", learner_id="13").save()
    assert mark(shared) == ["8", ""]
    (out / "earlier-runs.json").unlink()
    assert mark({B: hand_in(SAM)}) == ["8"]
    Marking(out).enter("OK", "Asked her.", task="hand-in", learner_id="13").save()
    assert mark(shared) == ["", ""]


def test_an_unreadable_file_can_be_set_aside(tmp_path, out):
    files = {A: hand_in(SAM), "samplesam_12_501_notes.pdf": b"%PDF"}
    assert "notes.pdf" in grade(tmp_path, files)[1]
    Marking(out).enter("ok", to_do="review").save()
    assert "notes.pdf" not in grade(tmp_path, files)[1]


def test_notes_past_the_last_column_stop_the_run(mark, out):
    marking = both_marked(out)
    marking.sheet.cell(2, 101, "my note")
    marking.save()
    assert "more than 100 columns" in mark(code=2)
