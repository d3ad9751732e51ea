"""What users stored with a released format opens whole. Never regenerate these files: add a migration instead."""

import pytest

from labkit.jobs.course_file import read_course
from labkit.jobs.grade.marking import mark
from labkit.sheets.stamp import FORMAT_VERSION
from tests.helpers import ROOT, Filler, refusal, run, workbook

FORMATS = [ROOT / "tests" / "stored" / f"format-{version}" for version in range(1, FORMAT_VERSION + 1)]


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_stored_files_load_verify_and_earn_their_marks(folder):
    assert read_course(folder / "course.toml").design("harm-table").issued.automated == (900, 700)
    run("verify", folder)
    results = [mark(path.name, path.read_bytes()) for path in folder.glob("*-filled.xlsx")]
    assert results and all(result.points == result.max_points > 0 for result in results)


def test_a_newer_format_and_a_damaged_stamp_are_refused(tmp_path):
    newer = Filler(workbook("evidence")).type(labkit_stamp=f"labkit format {FORMAT_VERSION + 1}")
    assert "upgrade labkit" in refusal("verify", newer.save(tmp_path / "newer.xlsx"))
    damaged = Filler(workbook("evidence"))
    damaged.cell("labkit_stamp", 2).value = "{}"
    assert "Workings sheet" in refusal("verify", damaged.save(tmp_path / "damaged.xlsx"))
