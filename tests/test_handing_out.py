"""One upload gets each learner their own copy, and tells nobody about anyone else."""

import io
import re
import zipfile

import openpyxl
import pytest

from labkit.course import copies
from labkit.course.course import Course
from labkit.errors import DefinitionError
from labkit.labs import NAMES
from labkit.model.cells import Edition
from labkit.sheets import blank, engine, restamp, write
from labkit.sheets.package import sheet_part
from labkit.sheets.stamp import Learner
from labkit.verify.opened import Opened
from labkit.verify.verified import verified_copies, verified_workbook
from tests.helpers import read_csv, run
from tests.test_roster import roster

pytestmark = pytest.mark.slow
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (9),Current Score\n,,,,,Manual Posting,\n"
    '    Points Possible,,,,,10,(read only)\n"Exemple, Zoé",7310411,sis-4471,zexemple,A,7,70\n'
    '"Specimen, Quincy",7310412,sis-4472,qspecimen,A,EX,\n'
)
MOODLE = (
    "Identifier,Full name,Email address,Status,Grade,Maximum grade\n"
    "Participant 501,Zoé Ex_emple,zoe@example.org,No submission,,10.00\n"
    "Participant 502,Quincy Specimen,quincy@example.org,No submission,,10.00\n"
)


def build(folder, text, *options, encoding="utf-8"):
    listed = roster(folder, text, encoding)
    return run("build", "threshold-walk", "--graded", "--roster", listed, "--out", folder / "term", *options)


def entries(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def sent(folder, name="handout-class.zip"):
    return entries((folder / "term" / "instructor" / name).read_bytes())


def numbers(folder, by="ID", title="Lab copy"):
    rows = read_csv(folder / "term" / "instructor" / "copy-numbers.csv")
    return {row[by]: row[title] for row in rows if row[by]}


def test_a_class_zip_has_each_learner_s_variant_under_their_number_and_names_nobody(tmp_path):
    build(tmp_path, CANVAS, "--seed", 5)
    files, given = sent(tmp_path), numbers(tmp_path)
    names = ("threshold-walk.xlsx", "handout.html")
    assert list(files) == [f"{number}/{name}" for number in sorted(given.values()) for name in names]
    for row in read_csv(tmp_path / "term" / "instructor" / "learners.csv"):
        own = Opened.from_bytes((tmp_path / "term" / "learner" / row["folder"] / names[0]).read_bytes())
        copy = Opened.from_bytes(files[f"{given[own.stamp.learner.key]}/{names[0]}"])
        assert copy.design.issued == own.design.issued and copy.stamp.seed_from_option
        assert copy.stamp.learner is None and copies.number_of(copy.stamp.copy) == row["copy"]
    parts = [part for name, data in files.items() for part in (entries(data).values() if ".xlsx" in name else [data])]
    assert not re.search(rb"(?i)exemple|specimen|quincy|731041|sis-447", b"".join(parts))


@pytest.mark.parametrize("name", ["Al_x0041_", "<b>&amp; \\1 O'Neil", "Łucja " * 33])
def test_a_restamped_copy_holds_what_one_written_for_that_learner_does(name):
    course, learner = Course(seed=3), Learner(name.strip(), ("7", "x" * 200))
    design = course.design("evidence", learner)
    stamps = [course.stamp(design, Edition.EXERCISE, learner, copy=copy) for copy in ("12345-abc", "")]
    numbered, named = verified_copies(design, stamps, course)
    direct = verified_workbook(design, stamps[1], course)
    assert b"Copy 12345." in entries(numbered)[sheet_part(0)]
    assert Opened.from_bytes(named).stamp == Opened.from_bytes(direct).stamp
    ours, theirs = (openpyxl.load_workbook(io.BytesIO(data)).worksheets[0] for data in (named, direct))
    assert list(ours.values) == list(theirs.values)
    assert all(ours.row_dimensions[row].height >= one.height for row, one in theirs.row_dimensions.items())


@pytest.mark.parametrize(
    ("module", "function", "old", "new"),
    [
        (write, "finish", "<f>IF(", "<f>1+IF("),
        (write, "finish", '"><v>0.9', '"><v>0.1'),
        (restamp, "_with_text", "<f>IF(", "<f>1+IF("),
    ],
)
def test_a_file_that_is_spoilt_as_it_is_written_does_not_pass(monkeypatch, module, function, old, new):
    def spoilt(*arguments, real=getattr(module, function)):  # noqa: B008
        xml = real(*arguments)
        return xml.replace(old, new) if isinstance(xml, str) else {name: xml[name].replace(old, new) for name in xml}

    monkeypatch.setattr(module, function, spoilt)
    design = Course().design("threshold-walk")
    with pytest.raises(DefinitionError, match="does not agree"):
        verified_copies(design, [Course().stamp(design, Edition.WORKED, copy=copy) for copy in ("12345-abc", "")])


@pytest.mark.parametrize("lab", NAMES)
def test_a_copy_does_not_depend_on_which_were_written_before_it(lab):
    def written(seed):
        design = Course(seed=seed).design(lab)
        return verified_workbook(design, Course().stamp(design, Edition.EXERCISE, Learner("Al")))

    in_turn = list(map(written, [0, 1, 2, 0]))
    blank._blank.cache_clear()
    engine._kept.cache_clear()
    assert (written(2), in_turn[3]) == (in_turn[2], in_turn[0])


def test_the_column_of_numbers_carries_no_other_mark_back(tmp_path):
    build(tmp_path, CANVAS)
    rows = read_csv(tmp_path / "term" / "instructor" / "copy-numbers.csv")
    assert list(rows[0]) == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Lab copy"]
    assert (rows[0]["Student"].strip(), rows[0]["Lab copy"]) == ("Points Possible", "0")


def test_numbers_outlast_a_late_joiner_a_corrected_name_and_a_new_seed(tmp_path):
    build(tmp_path, CANVAS)
    before = numbers(tmp_path)
    build(tmp_path, CANVAS.replace("Quincy", "Quincey").replace('"Ex', '"Late, Al",5,,al,A,,\n"Ex'), "--seed", 2)
    assert before.items() < numbers(tmp_path).items()


def test_numbers_that_the_gradebook_already_shows_are_kept(tmp_path):
    build(tmp_path, 'Student,ID,Lab copy (31)\nPoints Possible,,0.00\nAl,1,"48,213.00"\nBo,2,\n')
    given = numbers(tmp_path, title="Lab copy (31)")
    assert given["1"] == "48213" and {name[:5] for name in sent(tmp_path)} == {*given.values()}


def test_no_two_learners_share_a_number():
    learners = [Learner("", (str(number),)) for number in range(5000)]
    given = copies.numbered(learners, 1, {"0": "12345", "1": "12345"})
    assert len({*given.values()}) == 5000 and given[learners[0]] == "12345"


def test_moodle_gets_a_zip_for_its_feedback_upload(tmp_path):
    assert "feedback files in a zip" in build(tmp_path, MOODLE).stderr
    files = sent(tmp_path, "handout-moodle.zip")
    fields = {name: name.split("_", 4) for name in files if name.endswith(".xlsx")}  # As Moodle splits them.
    assert {(*one[2:],) for one in fields.values()} == {("assignsubmission", "file", "threshold-walk.xlsx")}
    owners = {one[1]: Opened.from_bytes(files[name]).stamp.learner.key for name, one in fields.items()}
    assert owners == {"501": "zoe@example.org", "502": "quincy@example.org"}


def test_a_moodle_assignment_for_groups_gets_numbered_copies(tmp_path):
    build(tmp_path, MOODLE.replace("Status", "Group").replace("No submission", "Red"))
    assert not (tmp_path / "term" / "instructor" / "handout-moodle.zip").exists()
    assert len(numbers(tmp_path, "Email address")) == 2


def test_a_worksheet_in_another_language(tmp_path):
    text = "Identificador,Nombre completo,Calificación,Máxima\nParticipante 7,Ana,,10.00\nParticipante 8,Luis,,10.00\n"
    build(tmp_path, text, "--id-column", "Identificador")
    assert {name.split("_")[1] for name in sent(tmp_path, "handout-moodle.zip")} == {"7", "8"}


def test_brightspace_s_last_column_stays_last(tmp_path):
    build(tmp_path, "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n#1,Li,Wei,#\n#2,Li,Wei,#\n")
    rows = read_csv(tmp_path / "term" / "instructor" / "copy-numbers.csv")
    assert list(rows[0])[-2:] == ["Lab copy Text Grade", "End-of-Line Indicator"]
    assert [(row["OrgDefinedId"], row["End-of-Line Indicator"]) for row in rows] == [("#1", "#"), ("#2", "#")]


@pytest.mark.parametrize("named", [False, True])
def test_an_encoding_is_named_or_the_guess_is_told(tmp_path, named):
    result = build(tmp_path, "Name,ID\n王芳,1\n李娜,2\n", *["--encoding", "gbk"] * named, encoding="gbk")
    names = [row["learner"] for row in read_csv(tmp_path / "term" / "instructor" / "learners.csv")]
    assert (names == ["王芳", "李娜"]) is named and ("--encoding" in result.stderr) is not named
