"""Later runs into one folder: more work, fewer files, a newer export or a forgotten option change no mark unseen."""

import os
import subprocess
from itertools import count
from pathlib import Path
from random import Random
from unittest.mock import patch

import pytest

from tests.hand_ins import KIM, SAM, ZOE, Marking, hand_in, in_this_process, zipped
from tests.helpers import needs, read_csv, run
from tests.test_gradebooks import MOODLE, canvas

ON_TIME, LATE = "Submitted for grading", "Submitted for grading - 3 days late"
BOTH = "--labs", "evidence,scorecard"
_clock = count(1_700_000_000)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with patch("labkit.grade.isolation.in_parallel", in_this_process):
        yield


def download(name, files, day=1):
    return zipped(Path(name), files, (2026, 10, day, 9, 0, 0))


def export(text):
    Path("export.csv").write_text(text, "utf-8")
    os.utime("export.csv", (moment := next(_clock), moment))


def grade(*arguments, code=0):
    return run("grade", *arguments, "--gradebook", "export.csv", "--out", "marks", code=code).output


def marks(column="Evidence (1)"):
    return [
        row[column] for row in read_csv(Path("marks/gradebook-filled.csv")) if "Points Possible" not in row.values()
    ]


def counting(column):
    return {row["lab"]: row[column] for row in read_csv(Path("marks/grades.csv")) if row["status"] != "superseded"}


def worksheet(status, mark="", graded="-", submitted=None):
    submitted = submitted or {ON_TIME: "1 October", LATE: "5 October"}.get(status, "-")
    titles = MOODLE.replace("\n", ",Last modified (submission),Last modified (grade)\n")
    export(titles + f"Participant 1,Ann Lee,,{status},{mark},100,Yes,,{submitted},{graded}\n")


def two_moodle_downloads():
    first = {"Ann Lee_1_assignsubmission_file/a.xlsx": hand_in()}
    more = {"Ann Lee_1_assignsubmission_file/b.xlsx": hand_in(lab="scorecard")}
    return download("first.zip", first), download("later.zip", first | more, day=5)


def test_a_late_file_leaves_the_learners_earlier_ones_on_time():
    first, later = two_moodle_downloads()
    worksheet(ON_TIME)
    grade(first, *BOTH, "--late", "10%")
    worksheet(LATE)
    for downloads in ([first, later], [first, later], [later]):
        grade(*downloads, *BOTH, "--late", "10%")
        assert counting("days_late") == {"evidence": "", "scorecard": "3"}
        assert marks("Grade") == [f"{100 * (8 + 0.7 * 11) / 19:.2f}"]


def test_a_file_in_two_downloads_is_one_hand_in_whose_lateness_is_not_guessed():
    worksheet(LATE)
    grade(*two_moodle_downloads(), *BOTH, "--late", "10%")
    assert counting("status") == {"evidence": "needs review", "scorecard": "graded"}
    assert "Another version" not in next(Path("marks/feedback").iterdir()).read_text("utf-8")


def test_a_worksheet_from_before_the_download_hides_no_lateness():
    first, later = two_moodle_downloads()
    worksheet("No submission")
    assert "Export it again" in grade(first, *BOTH, "--late", "10%")
    worksheet(ON_TIME)
    grade(first, *BOTH, "--late", "10%")
    assert "Export it again" in grade(later, *BOTH, "--late", "10%")
    for status in (LATE, ON_TIME, "Reopened - Graded", LATE):
        worksheet(status)
        grade(later, *BOTH, "--late", "10%")
        assert counting("days_late") == {"evidence": "", "scorecard": "3"}
        assert set(counting("status").values()) == {"graded"}


def test_a_late_change_that_was_not_downloaded_takes_nothing_off_earlier_work():
    first, _ = two_moodle_downloads()
    worksheet(ON_TIME)
    grade(first, "--late", "10%")
    worksheet(LATE, "100.00")
    assert "Download the work again" in grade(first, "--late", "10%", "--update")
    assert marks("Grade") == ["100.00"]
    Marking(Path("marks")).enter("ok", task="hand-in").save()
    grade(first, "--late", "10%", "--update")
    assert (counting("status"), counting("days_late")) == ({"evidence": "graded"}, {"evidence": ""})


def test_an_older_worksheet_that_no_run_saw_lifts_no_penalty():
    first, _ = two_moodle_downloads()
    worksheet(LATE)
    grade(first, "--late", "10%")
    worksheet(ON_TIME)
    assert "times another change" in grade(first, "--late", "10%")
    assert marks("Grade") == [""]
    worksheet(LATE)
    grade(first, "--late", "10%")
    assert marks("Grade") == ["70"]


def test_an_extension_outlasts_a_later_late_file():
    first, later = two_moodle_downloads()
    for status, submitted, downloads in ((LATE, "4 October", first), (ON_TIME, "4 October", first), (LATE, "", later)):
        worksheet(status, submitted=submitted)
        grade(downloads, *BOTH, "--late", "10%")
    assert counting("days_late") == {"evidence": "", "scorecard": "3"}


def test_an_extension_in_canvas_shows_in_the_later_download():
    export(canvas(SAM))
    data = hand_in()
    first = download("first.zip", {"samplesam_LATE_12_500_a.xlsx": data})
    grade(download("later.zip", {"samplesam_12_500_a.xlsx": data}, day=5), first, "--late", "10%")
    assert marks() == ["8"]


@pytest.mark.slow
@needs("soffice")
def test_an_ods_file_is_known_again_by_a_later_run():
    Path("a.xlsx").write_bytes(hand_in())
    subprocess.run(["soffice", f"-env:UserInstallation={Path.cwd().as_uri()}/lo", "--convert-to", "ods", "a.xlsx"])
    first = download("first.zip", {"Ann Lee_1_assignsubmission_file/a.ods": Path("a.ods").read_bytes()})
    worksheet(ON_TIME)
    for _ in range(2):
        grade(first, "--late", "10%")
        assert marks("Grade") == ["100"]


@pytest.mark.parametrize(("graded", "mark"), [("2 October", "100"), ("3 October", "87.50")])
def test_moodle_shows_whether_an_old_mark_was_put_back_or_the_new_one_never_imported(graded, mark):
    name = "Ann Lee_1_assignsubmission_file/a.xlsx"
    worksheet(ON_TIME)
    grade(download("first.zip", {name: hand_in(shortcut=0)}))
    for at in ("2 October", graded):
        worksheet(ON_TIME, "87.50", at)
        grade(download("later.zip", {name: hand_in()}, day=5), "--update")
    assert marks("Grade") == [mark]


def test_going_back_to_an_earlier_export_still_updates():
    export(canvas(SAM))
    grade(download("a.zip", {"samplesam_12_500_a.xlsx": hand_in(shortcut=0)}))
    download("a.zip", {"samplesam_12_501_a.xlsx": hand_in()})
    for moment, mark in ((1e9, "8"), (1.1e9, "7.00"), (1e9, "8")):
        export(canvas(SAM).replace("12,A,", "12,A,7.00"))
        os.utime("export.csv", (moment, moment))
        grade("a.zip", "--update")
        assert marks() == [mark]


def test_update_leaves_an_old_mark_that_a_person_put_back():
    files = {"exemplezoe_11_500_a.xlsx": hand_in()}
    export(canvas(ZOE, SAM))
    grade(download("a.zip", files), "--missing", "zero")
    zero = canvas(ZOE, SAM).replace("12,A,", "12,A,0.00")
    export(zero)
    files["samplesam_12_501_a.xlsx"] = hand_in()
    for _ in range(2):  # As when marking.xlsx is filled in between.
        grade(download("a.zip", files), "--update")
        assert marks() == ["8", "8"]
    export(zero)
    assert "--overwrite" in grade("a.zip", "--update")
    assert marks() == ["8", "0.00"]


def test_update_replaces_whichever_mark_from_one_export_was_imported():
    export(canvas(SAM))
    for upload, typed in enumerate(({"shortcut": 0}, {}), 500):
        grade(download("a.zip", {f"samplesam_12_{upload}_a.xlsx": hand_in(**typed)}))
    export(canvas(SAM).replace("12,A,", "12,A,7.00"))
    grade("a.zip", "--update")
    assert marks() == ["8"]


def test_a_regrade_of_one_keeps_their_review_and_the_others_pages():
    own = {"samplesam_12_501_a.xlsx": hand_in(SAM)}
    export(canvas(SAM, KIM))
    grade(download("all.zip", own | {"specimenkim_13_502_a.xlsx": hand_in(SAM)}))
    for _ in range(2):
        assert "handed in more than once" in grade(download("one.zip", own), "--labs", "evidence")
        assert (marks(), len(list(Path("marks/feedback").iterdir()))) == (["", ""], 2)
    Marking(Path("marks")).enter("ok", task="hand-in", learner_id="12").save()
    grade("one.zip", "--labs", "evidence")
    assert marks() == ["8", ""]


@pytest.mark.parametrize(
    ("name", "gradebook", "column", "full"),
    [
        ("samplesam_12_50{}_a.xlsx", canvas(SAM), "Evidence (1)", "8"),
        ("Ann Lee_1_assignsubmission_file/a.xlsx", f"{MOODLE}Participant 1,Ann Lee,,{ON_TIME},,8,Yes,\n", "Grade", "8"),
    ],
)
def test_leaving_out_the_later_download_does_not_bring_back_older_work(name, gradebook, column, full):
    export(gradebook)
    first = download("first.zip", {name.format(1): hand_in(shortcut=0)})
    later = download("later.zip", {name.format(2): hand_in()}, day=5)
    grade(first)
    grade(later)
    for _ in range(2):
        assert "later.zip" in grade(first)
        assert marks(column) == [""]
    grade(first, later)
    assert marks(column) == [full]


def test_a_total_typed_for_one_version_does_not_choose_it_over_a_newer():
    worksheet(ON_TIME)
    name = "Ann Lee_1_assignsubmission_file/a.xlsx"
    grade(first := download("first.zip", {name: hand_in(shortcut=0)}))
    Marking(Path("marks")).enter(0, task="hand-in").save()
    grade(first, download("undated.zip", {name: hand_in()}))
    assert marks("Grade") == [""]


@pytest.mark.parametrize("option", [("--late", "10%"), ("--course", "course.toml")])
def test_an_option_that_changes_marks_cannot_be_forgotten(option):
    Path("course.toml").write_text("[points.evidence]\nshortcut = 3\n")
    export(canvas(SAM))
    grade(download("a.zip", {"samplesam_LATE_12_501_a.xlsx": hand_in()}), *option)
    assert " ".join(option) in grade("a.zip", code=2)
    grade(download("other.zip", {"samplesam_12_502_a.xlsx": hand_in(lab="scorecard")}))


def test_a_penalty_can_be_lifted():
    export(canvas(SAM))
    grade(download("a.zip", {"samplesam_LATE_12_501_a.xlsx": hand_in()}), "--late", "10%")
    grade("a.zip", "--late", "0")
    grade("a.zip")
    assert marks() == ["8"]


def test_a_lab_that_few_handed_in_is_not_dropped_from_the_total():
    export(canvas(ZOE, SAM, KIM))
    files = {
        f"{name}_50{at}_a.xlsx": hand_in()
        for at, name in enumerate(("exemplezoe_11", "samplesam_12", "specimenkim_13"))
    }
    download("a.zip", files | {"samplesam_12_600_b.xlsx": hand_in(lab="scorecard")})
    assert "--labs evidence,scorecard" in grade("a.zip", "--column", "Evidence", "--missing", "zero", code=2)
    Path("course.toml").write_text('labs = ["evidence"]')
    grade("a.zip", "--column", "Evidence", "--course", "course.toml")
    assert marks() == ["8"] * 3


def test_an_anonymous_download_gives_no_zero():
    export(canvas(SAM, KIM))
    assert "anonymous" in grade(download("a.zip", {"anon_Ab3dE_500_a.xlsx": hand_in(SAM)}), "--missing", "zero")
    assert marks() == ["8", ""]


def test_entries_for_a_task_that_is_then_skipped_are_kept_and_do_not_count():
    export(canvas(SAM))
    Path("course.toml").write_text("")
    grade(download("a.zip", {"samplesam_12_501_a.xlsx": hand_in()}), "--course", "course.toml")
    Marking(Path("marks")).enter(0.5, task="shortcut").save()
    for text, points in (('skip = ["evidence.shortcut"]', "7"), ("", "7.5")):
        Path("course.toml").write_text(text)
        grade("a.zip", "--course", "course.toml")
        assert counting("points") == {"evidence": points}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_a_final_mark_has_its_files_own_lateness_whichever_export_or_download_was_forgotten(seed):
    random, files, truth, earlier, statuses, downloads = Random(seed), {}, {}, {}, [], []
    for day in range(4):
        lab, task = random.choice([("evidence", "shortcut"), ("scorecard", "precision")])
        files[f"Ann Lee_1_assignsubmission_file/{lab}.xlsx"], truth[lab] = hand_in(lab=lab, **{task: day}), day
        statuses.append((ON_TIME + f" - {day} days late" * bool(day), "", "-", f"{day + 1} October"))
        downloads.append(download(f"{day}.zip", files, day=day + 1))
        slips = [(random.choice(statuses[:-1]), downloads), (statuses[-1], downloads[:-1])] if day else []
        for status, named in [*random.sample(slips, min(day, 2)), (statuses[-1], downloads)]:
            worksheet(*status)
            grade(*named, *BOTH, "--late", "10%")
            final = [row for row in read_csv(Path("marks/grades.csv")) if row["status"] == "graded"]
            late = {row["lab"]: int(row["days_late"] or 0) for row in final}
            expected = truth if named is downloads else earlier
            assert late.items() <= expected.items()
        assert late == truth
        earlier = late
