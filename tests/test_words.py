"""A course's words replace every string that a learner reads, and change nothing else."""

import tomllib
from dataclasses import replace

import pytest

from labkit.course.course import Course
from labkit.course.file import read_course
from labkit.course.words_file import catalogue
from labkit.grade.marking import mark
from labkit.labs import NAMES
from labkit.model.cells import Edition
from labkit.model.design import Design
from labkit.model.words import Words
from labkit.sheets.layout import lay_out
from labkit.sheets.page import text_height
from tests.helpers import Filler, read_csv, refusal, run, shown, solved, workbook_bytes
from tests.pseudo import english_in, every_string, translated, write_words


def course_with(folder, words, more=""):
    write_words(folder / "words.toml", words)
    (folder / "course.toml").write_text(f'words = "words.toml"\n{more}', "utf-8")
    return folder / "course.toml"


@pytest.fixture(scope="module")
def foreign(tmp_path_factory):
    """Every edition of a variant of every lab, with every string replaced."""
    folder = tmp_path_factory.mktemp("foreign")
    course = course_with(folder, every_string(Course()), "seed = 11")
    run("build", "--course", course, "--out", folder / "practice")
    run("build", "--course", course, "--out", folder / "graded", "--graded")
    return folder


def spoil(filler):
    """Wrong in many ways: known mistakes, typed numbers, blanks and other options."""
    design = filler.design
    for number, (name, task) in enumerate(design.tasks.items()):
        if number % 3 == 0:
            filler.formula(name, task.mistakes[0].formula if task.mistakes else f"1+({task.formula})")
        elif number % 3 == 1:
            filler.type(**{name: 7 if number % 2 else None})
    for name in [name for name, field in design.marked.items() if hasattr(field, "options")][::2]:
        filler.type(**{name: 12345})
    if "owner" in design.givens:
        filler.type(owner=None)
    return filler


def outcomes(data, course=None):
    result = mark("", data, course)
    return result.points, result.max_points, [(one.name, one.outcome) for one in result.marks]


@pytest.mark.slow
@pytest.mark.parametrize("lab", NAMES)
def test_no_english_is_left_in_a_workbook(foreign, lab):
    editions = list(foreign.glob(f"practice/*/{lab}*.xlsx")) + list(foreign.glob(f"graded/learner/{lab}.xlsx"))
    assert len(editions) == len(Edition)
    assert [text for path in editions for text in english_in(path)] == []


@pytest.mark.slow
@pytest.mark.parametrize("build", ["practice", "graded"])
def test_no_english_is_left_in_the_handout(foreign, build):
    assert english_in(foreign / build / "learner" / "handout.html") == []


@pytest.mark.slow
def test_no_english_is_left_in_feedback(foreign):
    course = read_course(foreign / "course.toml")
    for lab in NAMES:
        filler = Filler((foreign / "graded" / "learner" / f"{lab}.xlsx").read_bytes(), course).solve()
        design = course.design(lab)
        filler.inputs(design.lab.solved(design.issued))  # The learner's own entries, in the course's language.
        spoil(filler).save(foreign / "in" / f"{translated(lab)}.xlsx")
    run("grade", foreign / "in", "--course", foreign / "course.toml", "--out", foreign / "marks")
    assert [row["status"] for row in read_csv(foreign / "marks" / "grades.csv")] == ["graded"] * len(NAMES)
    pages = list((foreign / "marks" / "feedback").glob("*.html"))
    assert pages and sorted({text for page in pages for text in english_in(page)}) == []


@pytest.mark.slow
def test_reworded_workbooks_verify_without_their_course_file(foreign):
    run("verify", foreign / "practice" / "learner")


@pytest.mark.slow
@pytest.mark.parametrize("lab", NAMES)
def test_the_words_change_no_mark(foreign, lab):
    course = read_course(foreign / "course.toml")
    ours = solved(lab, seed=11)
    theirs = Filler((foreign / "practice" / "learner" / f"{lab}.xlsx").read_bytes(), course).solve()
    points, most, _ = perfect = outcomes(ours.bytes())
    assert points == most and outcomes(theirs.bytes()) == perfect
    assert shown(theirs.bytes())("tasks_correct") == shown(ours.bytes())("tasks_correct")
    spoilt, data = outcomes(spoil(ours).bytes()), spoil(theirs).bytes()
    assert spoilt[0] < most and outcomes(data) == outcomes(data, course) == spoilt


@pytest.mark.slow
def test_english_is_seen_where_it_is_left(tmp_path):
    keys = ["common.frame.pick", "common.check.to_do", "common.frame.page", "harm-table.setting.value_1"]
    keys.append(next(key for key in catalogue(Course()) if key.startswith("harm-table.chart") and "y_title" in key))
    course = Course(words=Words(every_string(Course()) | {key: f"left{'x' * n}" for n, key in enumerate(keys)}))
    design = course.design("harm-table")
    (tmp_path / "lab.xlsx").write_bytes(workbook_bytes(design, course.stamp(design, Edition.EXERCISE)))
    assert {f"left{'x' * n}" for n in range(len(keys))} <= set(english_in(tmp_path / "lab.xlsx"))


@pytest.mark.parametrize("lab", NAMES)
def test_every_variant_has_the_same_keys_and_english(lab):
    """So that a number in a replaced sentence is a placeholder, and follows the variant."""
    base = Course().design(lab)
    others = [Course(seed=seed).design(lab) for seed in range(6)]
    others += [Design(base.lab, probe.inputs) for probe in base.lab.probes(base.issued) if probe.marks]
    english = base.wording.english
    assert (
        sorted({key for one in others for key, text in one.wording.english.items() if english.get(key) != text}) == []
    )


def test_words_writes_every_string_and_reads_back_as_no_change(tmp_path):
    run("words", tmp_path / "words.toml")
    assert tomllib.loads((tmp_path / "words.toml").read_text("utf-8"))["common"]["check"]["to_do"] == "To do"
    (tmp_path / "course.toml").write_text('words = "words.toml"')
    assert read_course(tmp_path / "course.toml").words.replaced == {}
    assert "already exists" in refusal("words", tmp_path / "words.toml")


def test_words_keeps_what_a_course_has_replaced_and_lists_only_its_labs(tmp_path):
    path = course_with(tmp_path, {"common.check.to_do": 'Por "hacer"'}, 'labs = ["evidence"]')
    run("words", tmp_path / "again.toml", "--course", path)
    again = tomllib.loads((tmp_path / "again.toml").read_text("utf-8"))
    assert again["common"]["check"]["to_do"] == 'Por "hacer"' and again.keys() & set(NAMES) == {"evidence"}


def test_our_names_are_worded_and_an_instructors_own_are_kept(tmp_path):
    words = {"evidence.record_type.value_1": "Credit notes", "evidence.record_type.value_2": "Abonos"}
    worded, english = (
        one.design("evidence").issued for one in (read_course(course_with(tmp_path, words, "seed = 4")), Course(seed=4))
    )
    names = tuple({"Invoices": "Credit notes", "Credit notes": "Abonos"}[name] for name in english.record_type)
    assert worded == replace(english, record_type=names)
    course = read_course(course_with(tmp_path, words, '[evidence]\nrecord_type = ["Mine", "Credit notes"]'))
    assert course.design("evidence").issued.record_type == ("Mine", "Abonos")


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("common.check.todo", "x", "is not a known key. Did you mean common.check.to_do"),
        ("common.check.progress", "{done} de {total}", "has {done}, which is not one of its placeholders: {corr"),
        ("common.check.progress", "{total", "has {, which"),
        ("common.check.correct", "{x}", "it has none"),
        ("common.check.correct", 3, "must be text"),
        ("common.check.correct", " ", "must be text"),
        ("common.check.correct", "a\x07", "printable"),
        ("common.questions.sheet", "Why?", "none of"),
        ("common.word.yes", "no", "read alike"),
        ("harm-table.setting.value_1", "strict", "harm-table.setting.value_2 read alike"),
        ("harm-table.setting.value_1", "None of them", "common.word.none read alike"),
        ("harm-table.setting.value_1", "x" * 41, "up to 40 characters"),
    ],
)
def test_a_fault_in_the_words_is_named(tmp_path, key, text, message):
    error = refusal("list", "--course", course_with(tmp_path, {key: text}))
    assert "words.toml" in error and key in error and message in error


@pytest.mark.parametrize("text", ["=1+1", '"quoted" & <b>', "#N/A", "_x0041_ 100%"])
@pytest.mark.slow
def test_words_stay_text(tmp_path, text):
    keys = ["common.check.to_do", "common.word.undefined", "evidence.lab.purpose", "evidence.shortcut.label"]
    run("build", "evidence", "--course", course_with(tmp_path, dict.fromkeys(keys, text)), "--out", tmp_path)
    assert shown((tmp_path / "learner" / "evidence.xlsx").read_bytes())("check_clean_needed") == [text]


@pytest.mark.parametrize(
    "text", ["Ein sehr viel längeres Etikett " * 6, "閾値を超えた件数" * 8, "सीमा से ऊपर के मामले " * 8]
)
def test_a_row_grows_to_fit_its_words(text):
    def row_height(words):
        course = Course(words=Words(words))
        design = course.design("evidence")
        pages = lay_out(design, course.stamp(design, Edition.EXERCISE)).pages
        page, box = next((p, b) for p in pages for b in p.boxes if b.text == design.fields["shortcut"].label)
        assert page.heights[box.at.row] >= text_height(box.text, page.width(box.at.column, box.span), box.look)
        return page.heights[box.at.row]

    assert row_height({"evidence.shortcut.label": text}) > 2 * row_height({})
