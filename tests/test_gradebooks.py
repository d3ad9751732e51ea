"""A mark goes to the right person, in the right column, and the gradebook keeps what a person decided."""

import unicodedata
import zipfile
from random import Random

import pytest

from labkit.lms.names import same_name
from labkit.sheets.stamp import Learner
from tests.hand_ins import KIM, SAM, ZOE, Marking, grade, hand_in, unzipped, zipped
from tests.helpers import read_csv, run

ONE = ("--labs", "evidence")
WITH_MARKS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Lab 1.1 (501),Lab 11 (777),Current Score
    Points Possible,,,,,,10.00,10.00,(read only)
"One, Learner",101,,one,S1,+2 days extension,4.00,EX,
"Two, Learner",102,,two,S1,- quiet room,5.00,9.50,
"Three, Learner",103,,three,S1,,6.00,N/A,
"Four, Learner",104,,four,S1,,7.00,,
"""
MOODLE = "Identifier,Full name,Group,Status,Grade,Maximum grade,Grade can be changed,Feedback comments\n"


def canvas(*people):
    rows = "".join(f'"{one.name}",{one.key},A,\n' for one in people)
    return f"Student,ID,Section,Evidence (1)\nPoints Possible,,,8\n{rows}"


def fill(folder, export, files, *options, column="Evidence (1)", separator=","):
    (folder / "export.csv").write_text(export, "utf-8")
    _, printed = grade(folder, files, "--gradebook", folder / "export.csv", *options)
    rows = read_csv(folder / "marks" / "gradebook-filled.csv", separator)
    return [row[column] for row in rows["Points Possible" in export :]], printed


def refused(folder, export, files, *options):
    (folder / "export.csv").write_text(export, "utf-8")
    printed = grade(folder, files, "--gradebook", folder / "export.csv", *options, code=2)[1]
    assert not (folder / "marks").exists()
    return printed


def test_a_name_matches_in_any_order_and_spelling_but_not_as_an_anagram():
    random = Random(1)
    for _ in range(200):
        first, last = ("".join(random.sample("abcdéfghïjklmnöp", 5)) for _ in range(2))
        spelt = random.choice([f"{last}, {first}", last + first, f"{first} {last}".upper()])
        assert same_name(f"{first} {last}", unicodedata.normalize(random.choice(["NFC", "NFD"]), spelt))
        assert not same_name(f"{first} {last}", f"{first[::-1]} {last}")


def test_a_file_named_for_may_does_not_get_amys_row(tmp_path):
    people = Learner("Lee, Amy", ("1",)), ZOE
    files = {"May Lee.xlsx": hand_in(), unicodedata.normalize("NFD", "Zoé Exemple.xlsx"): hand_in()}
    marks, printed = fill(tmp_path, canvas(*people), files)
    assert marks == ["", "8"] and "Not matched in the gradebook: May Lee" in printed


@pytest.mark.slow
def test_names_in_a_zip_from_macos(tmp_path):
    name = unicodedata.normalize("NFD", "Zoé Exemple.xlsx").encode()
    path = zipped(tmp_path / "mac.zip", {"x" * len(name): hand_in()})
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    assert not zipfile.ZipFile(path).infolist()[0].flag_bits & 0x800
    (tmp_path / "export.csv").write_text(canvas(ZOE), "utf-8")
    run("grade", path, "--gradebook", tmp_path / "export.csv", "--out", tmp_path / "marks")
    assert read_csv(tmp_path / "marks" / "gradebook-filled.csv")[1]["Evidence (1)"] == "8"


@pytest.mark.slow
def test_the_downloads_own_name_is_no_learners(tmp_path):
    (tmp_path / "export.csv").write_text(canvas(Learner("Other, Ann", ("4101",)), SAM))
    path = zipped(tmp_path / "stat_4101_01_week2.zip", {"Sam Sample.xlsx": hand_in(), "mine.xlsx": hand_in()})
    path = path.rename(tmp_path / "stat_4101_101_week2.zip")
    run("grade", path, "--gradebook", tmp_path / "export.csv", "--out", tmp_path / "marks")
    assert [row["Evidence (1)"] for row in read_csv(tmp_path / "marks" / "gradebook-filled.csv")] == ["8", "", "8"]


def test_a_moodle_groups_number_is_no_participants(tmp_path):
    people = [(1, "Ann Lee", "Red"), (2, "Bo Ek", "Blue"), (3, "Cy Wu", "Blue")]
    export = MOODLE + "".join(
        f"Participant {n},{name},{group},Submitted for grading,,8,Yes,\n" for n, name, group in people
    )
    files = {
        "Blue_1_assignsubmission_file/lab.xlsx": hand_in(),
        "Gone_2_assignsubmission_file/lab.xlsx": hand_in(shortcut=0),
    }
    assert fill(tmp_path, export, files, column="Grade")[0] == ["", "8", "8"]
    assert "Blue_1_assignsubmission_file_feedback.html" in unzipped(tmp_path / "marks" / "return-moodle.zip")


def test_blind_marking_names_nobody(tmp_path):
    export = "Identifier,Status,Grade,Maximum grade\n" + "".join(
        f"Participant {n},Submitted for grading,,8\n" for n in (5, 6)
    )
    files = {
        "Participant_5_assignsubmission_file_lab.xlsx": hand_in(SAM),
        "Participant_6_assignsubmission_file_lab.xlsx": hand_in(KIM, shortcut=0),
    }
    assert fill(tmp_path, export, files, column="Grade")[0] == ["8", "7"]
    assert "Sample" not in (tmp_path / "marks" / "summary.html").read_text("utf-8")


def test_an_anonymous_canvas_download(tmp_path):
    files = {"anon_Ab3De_501_lab.xlsx": hand_in(SAM), "LATE_anon_12345_502_lab.xlsx": hand_in(KIM, shortcut=0)}
    marks, _ = fill(tmp_path, canvas(Learner("Other, Ann", ("12345",)), SAM, KIM), files, "--late", "50%")
    assert marks == ["", "8", "3.5"]
    assert unzipped(tmp_path / "marks" / "return-canvas.zip").keys() == files.keys()


def test_an_anonymous_borrower_does_not_replace_the_owners_hand_in(tmp_path):
    files = {"anon_Ab3De_501_lab.xlsx": hand_in(SAM), "anon_Zz9Yy_502_lab.xlsx": hand_in(SAM, shortcut=0)}
    assert fill(tmp_path, canvas(SAM, KIM), files)[0] == ["", ""]
    assert [row["status"] for row in read_csv(tmp_path / "marks" / "grades.csv")] == ["needs review"] * 2


def test_a_spanish_worksheet_keeps_its_scale_and_locks_when_matched_by_email(tmp_path):
    export = (
        "Identificador,Nombre completo,Correo,Calificación,Calificación máxima,Puede cambiarse,Fecha,"
        "Comentarios de retroalimentación\nParticipante 7,Kim Specimen,k@example.org,,100.00,No,-,\n"
        "Participante 8,Sam Sample,s@example.org,,100.00,Sí,-,\n"
    )
    files = {f"{one}.xlsx": hand_in(Learner("Learner", (f"{one}@example.org",))) for one in "ks"}
    marks, printed = fill(
        tmp_path, export, files, "--id-column", "Correo", "--column", "Calificación", column="Calificación"
    )
    assert marks == ["", "100"] and "no Status in English" in printed
    assert "8 of 8" in (tmp_path / "marks" / "gradebook-filled.csv").read_text("utf-8")


def test_a_file_named_for_one_learner_and_issued_to_another(tmp_path):
    assert fill(tmp_path, canvas(SAM, KIM), {"Kim Specimen.xlsx": hand_in(SAM)})[0] == ["", ""]


@pytest.mark.parametrize(("options", "second"), [((), "9.50"), (("--overwrite",), "10")])
def test_only_the_empty_cell_of_the_named_column_is_filled(tmp_path, options, second):
    files = {
        f"{name}learner_{101 + n}_50{n}_a.xlsx": hand_in() for n, name in enumerate(["one", "two", "three", "four"])
    }
    _, printed = fill(tmp_path, WITH_MARKS, files, "--column", "Lab 11", *options, column="Notes")
    wanted = WITH_MARKS.replace("7.00,,", "7.00,10,").replace("9.50", second)
    assert (tmp_path / "marks" / "gradebook-filled.csv").read_text("utf-8") == wanted
    assert printed.count("is left as it was") == 3 - len(options)


def test_two_columns_of_one_title_are_refused(tmp_path):
    export, files = WITH_MARKS.replace("Lab 1.1", "Lab 11"), {"fourlearner_104_500_a.xlsx": hand_in()}
    assert '--column "#8"' in refused(tmp_path, export, files, "--column", "Lab 11")
    assert fill(tmp_path, export, files, "--column", "#8", *ONE, column="Lab 11 (777)")[0][-1] == "10"


def test_a_locked_row_is_never_overwritten(tmp_path):
    export = MOODLE + "Participant 1,Ann Lee,,Submitted for grading,2.00,8.00,No,Kept\n"
    files = {"Ann Lee_1_assignsubmission_file/lab.xlsx": hand_in()}
    fill(tmp_path, export, files, "--overwrite", column="Grade")
    assert (tmp_path / "marks" / "gradebook-filled.csv").read_text("utf-8") == export


def test_a_regrade_of_one_lab_is_not_the_whole_total(tmp_path):
    export, files, column = canvas(ZOE, SAM, KIM), {"samplesam_12_500_a.xlsx": hand_in()}, ("--column", "Evidence")
    assert "--labs" in refused(tmp_path, export, files, *column)
    marks, printed = fill(tmp_path, export, files, *column, "--labs", "evidence,scorecard")
    assert marks == ["", "", ""] and "scorecard was not handed in" in printed
    marks, _ = fill(tmp_path, export, files, *column, "--labs", "evidence,scorecard", "--missing", "zero")
    assert marks[0] == marks[2] == "" and 0 < float(marks[1]) < 8


def test_a_zero_for_a_missing_lab_never_replaces_a_mark(tmp_path):
    export = canvas(SAM, KIM).replace("13,A,", "13,A,6")
    files = {"samplesam_12_500_a.xlsx": hand_in()}
    assert fill(tmp_path, export, files, "--missing", "zero", "--overwrite")[0] == ["8", "6"]


def test_no_zero_for_work_that_may_exist(tmp_path):
    statuses = ["Submitted for grading"] * 4 + [
        "Draft (not submitted)",
        "No submission - Extension granted until: May",
        "No submission",
    ]
    export = MOODLE + "".join(f"Participant {n},Ann {'abcdefg'[n]},,{one},,8,Yes,\n" for n, one in enumerate(statuses))
    files = {f"Ann {'abcdefg'[n]}_{n}_assignsubmission_file/lab.xlsx": hand_in() for n in (0, 1, 2, 4)}
    marks, printed = fill(tmp_path, export, files, "--missing", "zero", column="Grade")
    assert marks == ["8", "8", "8", "", "", "", "0"] and "draft" in printed
    assert fill(tmp_path, export, files | {"whose.xlsx": hand_in()}, "--missing", "zero", column="Grade")[0][-1] == ""


def test_a_rerun_replaces_only_labkits_own_moodle_comment(tmp_path):
    export = MOODLE + "Participant 1,Ann Lee,,Submitted for grading,,8,Yes,<p>Mine</p>\n"
    name = "Ann Lee_1_assignsubmission_file/lab.xlsx"
    fill(tmp_path, export, {name: hand_in(shortcut=0)}, column="Grade")
    export = (tmp_path / "marks" / "gradebook-filled.csv").read_text("utf-8")
    (comment,), _ = fill(tmp_path, export, {name: hand_in()}, "--overwrite", column="Feedback comments")
    assert comment.startswith("<p>Mine</p>") and "8 of 8" in comment and "7 of 8" not in comment
    edited = export.replace("<p>Total", "<p>See me.</p><p>Total")
    (comment,), _ = fill(tmp_path, edited, {name: hand_in()}, "--overwrite", column="Feedback comments")
    assert comment.index("See me.") < comment.index("7 of 8") < comment.index("replace those") < comment.index("8 of 8")


@pytest.mark.parametrize(
    ("header", "rows", "id_column", "title", "mark"),
    [
        (
            "Identificador;Nombre completo;Estado;Calificación;Calificación máxima;La calificación puede ser cambiada",
            "Participante 7;Kim Specimen;Enviado;;10,00;Sí\nParticipante 8;Sam Sample;Enviado;;10,00;Sí",
            "Identificador", "Calificación", "8,75",
        ),
        (
            "OrgDefinedId,Last Name,First Name,Lab Points Grade <Numeric MaxPoints:16>,End-of-Line Indicator",
            "#13,Specimen,Kim,,#\n#12,Sample,Sam,,#", "OrgDefinedId", "Lab", "14",
        ),
        (
            "Last Name,First Name,Username,Student ID,Lab [Total Pts: 40 Score] |123",
            "Specimen,Kim,kim,13,\nSample,Sam,sam,12,Needs Grading", "Username", "Lab", "35",
        ),
        ("学号,成绩", "13,\n12,", "学号", "成绩", "7"),
    ],
    ids=["Spanish Moodle", "Brightspace", "Blackboard", "plain"],
)  # fmt: skip
def test_any_gradebook(tmp_path, header, rows, id_column, title, mark):
    separator = ";" if ";" in header else ","
    column = next(one for one in header.split(separator) if one.startswith(title))
    name = "Sam Sample_8_assignsubmission_file_a.xlsx" if ";" in header else "a.xlsx"
    export, files = f"{header}\n{rows}\n", {name: hand_in(SAM, shortcut=0)}
    assert "--id-column" in refused(tmp_path, export, files)
    options = "--id-column", id_column, "--column", title
    marks, printed = fill(tmp_path, export, files, *options, column=column, separator=separator)
    assert marks == ["", mark]
    assert ("unscaled" in printed) == (mark == "7")


def test_a_maximum_that_the_export_lacks_can_be_given(tmp_path):
    options = "--id-column", "ID", "--column", "Mark", "--out-of", "20"
    assert fill(tmp_path, "ID,Mark\n12,\n", {"a.xlsx": hand_in(SAM)}, *options, column="Mark")[0] == ["20"]


def test_a_lab_that_one_learner_sent_early_gives_the_others_no_zero(tmp_path):
    files = {f"{name}_{11 + n}_50{n}_a.xlsx": hand_in() for n, name in enumerate(["exemplezoe", "samplesam"])}
    files["samplesam_12_600_b.xlsx"] = hand_in(lab="scorecard")
    marks, _ = fill(tmp_path, canvas(ZOE, SAM, KIM), files, "--missing", "zero", column="The scorecard")
    assert [bool(mark) for mark in marks] == [False, True, False]
    assert fill(tmp_path, canvas(ZOE, SAM, KIM), files, "--missing", "zero")[0] == ["8", "8", "0"]


def test_a_regrade_of_one_does_not_list_the_whole_class(tmp_path):
    others = [Learner(f"Other {letter}", (str(100 + n),)) for n, letter in enumerate("abcdefghijkl")]
    _, printed = fill(tmp_path, canvas(SAM, *others), {"a.xlsx": hand_in(SAM)})
    assert "12 of the 13 learners have no hand-in" in printed and "Other" not in printed


def test_update_replaces_only_what_labkit_gave_and_lists_it(tmp_path):
    files = {"exemplezoe_11_500_a.xlsx": hand_in(), "samplesam_12_501_a.xlsx": hand_in()}
    assert fill(tmp_path, canvas(ZOE, SAM, KIM), files, "--missing", "zero")[0] == ["8", "8", "0"]
    export = (
        canvas(ZOE, SAM, KIM).replace("11,A,", "11,A,8.00").replace("12,A,", "12,A,5.00").replace("13,A,", "13,A,0.00")
    )
    files["specimenkim_13_502_a.xlsx"] = hand_in(shortcut=0)
    assert fill(tmp_path, export, files)[0] == ["8.00", "5.00", "0.00"]
    marks, printed = fill(tmp_path, export, files, "--update")
    assert marks == ["8.00", "5.00", "7"] and "changes from 0.00 to 7 for Specimen, Kim" in printed


def test_a_lab_from_an_earlier_download_is_not_missing(tmp_path):
    first, second = ({f"samplesam_12_{n}00_a.xlsx": hand_in(lab=lab)} for n, lab in ((5, "evidence"), (6, "scorecard")))
    options = "--column", "Evidence", "--missing", "zero", "--overwrite"
    labs = "--labs", "evidence,scorecard"
    fill(tmp_path, canvas(SAM), first, *options, *labs)
    marks, printed = fill(tmp_path, canvas(SAM), second, *options, *labs)
    assert marks == [""] and "samplesam_12_500_a.xlsx" in printed
    assert "not handed in" not in next(tmp_path.glob("marks/feedback/*")).read_text("utf-8")
    assert (
        "--labs evidence,scorecard"
        in grade(tmp_path, second, "--gradebook", tmp_path / "export.csv", *options, code=2)[1]
    )
    assert fill(tmp_path, canvas(SAM), first | second, *options)[0] == ["8"]


@pytest.mark.parametrize(
    "name", ["5003-8812 - {name} - Jan 3, 2027 1159 PM/lab.xlsx", "Week 2_{login}_attempt_2027-01-03-23-59-00_lab.xlsx"]
)
def test_other_systems_downloads_say_who_sent_a_copy(tmp_path, name):
    export = "Username,Name,ID,Mark\nzoe,Zoé Exemple,11,\nsam,Sam Sample,12,\nkim,Kim Specimen,13,\n"
    sam, zoe = name.format(name="Sam Sample", login="sam"), name.format(name="Zoé Exemple", login="zoe")
    files = {sam: hand_in(KIM), zoe: hand_in(), "index.html": b"<p>"}
    options = "--id-column", "Username", "--column", "Mark", "--missing", "zero"
    assert fill(tmp_path, export, files, *options, column="Mark")[0] == ["8", "", "0"]


def test_a_shortened_name_is_not_taken_for_a_group(tmp_path):
    assert fill(tmp_path, canvas(SAM, KIM), {"samples_12_500_a.xlsx": hand_in(KIM)})[0] == ["", ""]
    assert fill(tmp_path, canvas(SAM, KIM), {"teamred_12_500_a.xlsx": hand_in(KIM)})[0] == ["8", ""]


def test_groups_whose_names_lose_characters_in_a_download(tmp_path):
    groups = ["R&D", "C++", "C#"]
    export = MOODLE + "".join(f"Participant {n},Ann {'abc'[n]},{one},,,8,Yes,\n" for n, one in enumerate(groups))
    files = {f"{name}_9{n}_assignsubmission_file/a.xlsx": hand_in() for n, name in enumerate(["RD", "C++"])}
    assert fill(tmp_path, export, files, column="Grade")[0] == ["8", "8", ""]


def test_no_zero_where_a_status_in_another_language_may_mean_work(tmp_path):
    statuses = ["Enviado"] * 4 + [
        "Sin entrega - Prórroga hasta: 9 de mayo de 2027",
        "Sin entrega - Retrasada por: 4 días",
    ]
    export = "Identificador,Nombre completo,Estado,Calificación,Calificación máxima\n"
    export += "".join(f"Participante {n},Ann {'abcdef'[n]},{one},,8.00\n" for n, one in enumerate(statuses))
    files = {f"Ann {'abc'[n]}_{n}_assignsubmission_file/a.xlsx": hand_in() for n in range(3)}
    options = "--id-column", "Identificador", "--column", "Calificación", "--missing", "zero"
    marks, printed = fill(tmp_path, export, files, *options, column="Calificación")
    assert marks == ["8", "8", "8", "", "", "0"] and "Ann d (3)" in printed


def test_all_of_an_anonymous_senders_files_go_in_one_row(tmp_path):
    files = {
        "anon_Aaaaa_501_a.xlsx": hand_in(SAM),
        "anon_Aaaaa_502_b.xlsx": hand_in(SAM, "scorecard"),
        "anon_Bbbbb_503_a.xlsx": hand_in(SAM, shortcut=0),
        "anon_Bbbbb_504_b.xlsx": hand_in(KIM, "scorecard"),
    }
    options = "--column", "Evidence", "--missing", "zero"
    assert fill(tmp_path, canvas(SAM, KIM), files, *options)[0] == ["", ""]
    Marking(tmp_path / "marks").enter("ok", to_do="review").save()
    sam, kim = fill(tmp_path, canvas(SAM, KIM), files, *options)[0]
    assert sam == "8" and 7 < float(kim) < 8
