"""An instructor's own lab is treated like ours, and held to the same guarantees."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from labkit.course.file import read_course
from labkit.grade.marking import mark
from labkit.model.cells import Edition
from tests.helpers import ROOT, Filler, read_csv, refusal, run, workbook_bytes
from tests.pseudo import english_in, every_string, write_words

PAGE = (ROOT / "docs" / "adding-a-lab.md").read_text("utf-8")
EXAMPLE = re.findall(r"(?ms)^```python\n(.*?)^```", PAGE)[0]
RELEASED = (ROOT / "tests" / "stored" / "format-1" / "spam_filters.py.txt").read_text("utf-8")


def course_with(folder, source, more=""):
    (folder / "labs").mkdir(exist_ok=True)
    (folder / "labs" / "spam_filters.py").write_text(source, "utf-8")
    (folder / "course.toml").write_text(f'labs = ["labs/spam_filters.py"]\n{more}', "utf-8")
    return folder / "course.toml"


@pytest.mark.slow
@pytest.mark.parametrize("source", [EXAMPLE, RELEASED], ids=["today", "as first released"])
def test_the_manuals_example_is_built_verified_graded_and_in_the_pages(tmp_path, source):
    path = course_with(tmp_path, source, "[spam-filters]\nemails = 400\n[points.spam-filters]\nprecision = 3")
    assert "spam-filters" in run("list", "--course", path).stdout
    run("build", "--course", path, "--out", tmp_path / "out")
    run("verify", tmp_path / "out", "--course", path)
    assert ["Spam filters" in page.read_text("utf-8") for page in (tmp_path / "out").rglob("*.html")] == [True] * 2
    filler = Filler((tmp_path / "out" / "learner" / "spam-filters.xlsx").read_bytes(), read_course(path))
    assert filler.cell("emails").value == 400
    filler.solve().save(tmp_path / "in" / "right.xlsx")
    filler.formula("precision", "@spam/emails").save(tmp_path / "in" / "wrong.xlsx")
    run("grade", tmp_path / "in", "--course", path, "--out", tmp_path / "marks")
    assert [row["points"] for row in read_csv(tmp_path / "marks" / "grades.csv")] == ["3", "0"]
    pages = (tmp_path / "marks" / "feedback").glob("*.html")
    assert sum("Only blocked mail counts." in page.read_text("utf-8") for page in pages) == 1


@pytest.mark.slow
def test_a_class_gets_variants_of_it_from_any_folder(tmp_path):
    path = course_with(tmp_path, EXAMPLE, "seed = 2")
    (tmp_path / "class.csv").write_text("Name,ID\n" + "".join(f"Learner {n},{n}\n" for n in range(4)))
    build = ["build", "--course", "../course.toml", "--roster", "../class.csv", "--graded", "--out", "../out"]
    subprocess.run([sys.executable, "-m", "labkit", *build], cwd=tmp_path / "labs", check=True, capture_output=True)
    copies = [Filler(one.read_bytes(), read_course(path)) for one in (tmp_path / "out").glob("learner/*/*.xlsx")]
    assert len({one.design.issued for one in copies}) == 4
    assert [mark("", one.solve().bytes(), read_course(path)).points for one in copies] == [1] * 4


@pytest.mark.slow
def test_its_words_can_be_replaced(tmp_path):
    write_words(tmp_path / "words.toml", every_string(read_course(course_with(tmp_path, EXAMPLE))))
    run("build", "--course", course_with(tmp_path, EXAMPLE, 'words = "words.toml"\nseed = 1'), "--out", tmp_path)
    assert english_in(tmp_path / "learner" / "spam-filters.xlsx") == []


def test_prose_with_a_variants_number_written_in_cannot_be_replaced(tmp_path):
    source = EXAMPLE.replace('"Fill in the first row, then fill down."', 'f"Start at {given.blocked[0]}."')
    write_words(tmp_path / "words.toml", {"spam-filters.step.emails.text": "Empieza en 50."})
    path = course_with(tmp_path, source, 'words = "words.toml"\nseed = 1')
    assert "spam-filters.step.emails.text cannot be replaced" in refusal("build", "--course", path, "--out", tmp_path)


@pytest.mark.parametrize("named", ["spam-filters", "labs/spam_filters.py", "spam_filters", "common", "..cli", "{path}"])
def test_a_hand_in_never_loads_code(tmp_path, monkeypatch, named):
    course = read_course(course_with(tmp_path, EXAMPLE))
    source, design = tmp_path / "labs" / "spam_filters.py", course.design("spam-filters")
    stamp = replace(course.stamp(design, Edition.EXERCISE), lab=named.format(path=source))
    source.write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n{EXAMPLE}", "utf-8")
    shutil.copy(source, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert "give --course" in mark("", workbook_bytes(design, stamp)).unreadable
    assert not (tmp_path / "ran").exists()


def edited(*pairs):
    source = RELEASED
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source


RESULT = '        Finding("result"'
COMPUTED = "Computed, Finding, Given"


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (("expected, probes)", "expected, lambda given: [])"), "it has no probes"),
        (("expected, probes)", "expected, lambda given: [Probe('same', given)])"), "it has no probes"),
        (('return {"precision"', 'return {"other"'), "expected gives no precision"),
        (("Finding, Given", COMPUTED, RESULT, f'Computed("ok", "OK", "emails-1"),{RESULT}'), "expected gives no ok"),
        (("for spam, n in rows]", "for spam, n in rows][:1]"), "1 values for precision, which has 2 rows"),
        (('Finding("result"', 'Finding("f1"'), "the name f1 looks like a cell or a value to a spreadsheet. Try my_f1"),
        (('Finding("result"', 'Finding("Result"'), "the name Result must be up to 60 lower-case"),
        (('Finding("result"', 'Finding("key_precision"'), "labkit needs the name key_precision"),
        (('Sheet("Filters"', 'Sheet("A/B"'), "the sheet name 'A/B'"),
        (('"@spam/emails"', '"@spam/@blocked"'), "no input reveals the mistake @spam/@blocked in precision"),
        (("Inputs(90, (30,)", "Inputs(9, (30,)"), "the probe 'other counts' is impossible"),
        (('share("@spam", "@blocked")', 'share("@spam", "emails")'), "does not agree with the library"),
        (('share("@spam", "@blocked")', 'share("@spam", "@blockd")'), "unknown name blockd"),
        (("    rows = len(given.blocked)", "    rows = len(given.blockd)"), "spam_filters.py, line 46: AttributeError"),
        (("def expected(given):", "def expected(given)"), "SyntaxError"),
        (("    PERCENT,", "    COUNT,"), "the fmt of precision must be a number format"),
        (("LAB = ", "MINE = "), "must end with LAB = Lab("),
        (('Lab("spam-filters"', 'Lab("evidence"'), "needs a new name"),
        (('Lab("spam-filters"', 'Lab("../spam"'), "needs a new name"),
        (("@dataclass(frozen=True)", "@dataclass"), "frozen"),
        (("(50, 80)", "(50, 800)"), "its own inputs are impossible"),
        (("    emails: int = 500\n", "    email: int = 500\n"), "no attribute 'emails'"),
        (("(50, 80)", "[50, 80]"), "mutable default"),
        (
            (
                *("Finding, Given", "Choice, Finding, Given", 'return {"precision"', 'return {"pick": 3, "precision"'),
                *(RESULT, f'Choice("pick", "Pick", ["1", "2"], "3"),{RESULT}'),
            ),
            "the answer to pick, 3, is not among its options",
        ),
        (("(49, 60)", "(49,)"), "spam needs 2 values"),
    ],
)
def test_a_lab_that_falls_short_is_refused_with_a_message_for_its_author(tmp_path, edits, message):
    assert message in refusal("build", "--course", course_with(tmp_path, edited(*edits)), "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_cell_that_only_repeats_another_or_a_term_needs_no_expected(tmp_path):
    cells = 'Computed("again", "Again", "emails"), Computed("fixed", "Fixed", "Word.YES", "text"),'
    path = course_with(tmp_path, edited("Finding, Given", COMPUTED, RESULT, cells + RESULT))
    run("build", "--course", path, "--out", tmp_path)
    design = read_course(path).design("spam-filters")
    assert [design.answers(design.issued)[name] for name in ("again", "fixed")] == [(500,), ("Yes",)]
