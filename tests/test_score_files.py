"""Score files as people have them give what a clean one gives, or a message that names the cause."""

import openpyxl
import pytest

from labkit.errors import LabkitError
from labkit.tables import columns, scores
from labkit.tables.scores import Columns, read_scores

CLEAN = "id,score,label,type\n1,0.29,1,Café\n2,0.5,0,Thé\n3,0.875,1,Café\n"


def read(folder, text, encoding="utf-8", **names):
    (folder / "scores.csv").write_bytes(text.encode(encoding))
    return read_scores(folder / "scores.csv", Columns(**names), lambda done, total: None)


def contents(scored):
    return scored.scores.tolist(), scored.positive.tolist(), [scored.types[code] for code in scored.type_codes]


WANTED = [0.29, 0.5, 0.875], [True, False, True], ["Café", "Thé", "Café"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t").replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Model scores, March\n\nExported by the score team\n" + CLEAN.replace("\n2", "\n\n,,,\n  \n2") + "\n\n",
        'id, Score ,LABEL,Type \n1, "0,29", Yes,Café\n2,0.5 ,NO,Thé\n3,8.75e-1,yes , CAFÉ\n',
        "score,label,type\n29%,true,Café\n50 %,FALSE,Thé\n87.5%,True,Café\n",
        "y_prob,y_true,type,\n0.29,+1,Café\n0.5,-1.0,Thé,\n0.875,1.0,Café,,\n",
        'score,label,type,"two\nlines"\n0.29,1,Café,"a, ""b""\nc"\n0.5,0,Thé,5" pipe\n0.875,1,Café,"x\ny"',
    ],
    ids=range(10),
)
def test_the_same_result_however_it_was_saved(tmp_path, text, encoding):
    assert contents(read(tmp_path, text, encoding, by="type")) == WANTED


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["°C", "ÀÉÎ", "€5", "ß"])
def test_a_short_file_with_one_odd_character(tmp_path, name, encoding):
    assert read(tmp_path, f"score;label;type\n0,5;1;{name}\n", encoding, by="type").types == [name]


def test_xlsx_with_a_title_and_a_cover_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "About these scores"
    sheet = book.create_sheet()
    for row in (
        [],
        [None, "Export"],
        [None, "Score", "Label", "Type"],
        [None, 0.29, True, "Café"],
        [],
        [None, "0.5", 0, "Thé"],
        [None, 0.875, 1.0, "Café"],
    ):
        sheet.append(row)
    book.save(tmp_path / "scores.xlsx")
    assert contents(read_scores(tmp_path / "scores.xlsx", Columns(by="type"), print)) == WANTED
    sheet["B7"] = None
    book.save(tmp_path / "scores.xlsx")
    with pytest.raises(LabkitError, match="row 7: the score is missing"):
        read_scores(tmp_path / "scores.xlsx", Columns(), print)


def test_a_late_accent_and_a_late_fault_in_a_file_of_many_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "_BLOCK_BYTES", 2**14)
    long = "score,label,type\n" + "0.5,1,Tea\n\n" * 40_000
    assert read(tmp_path, long + "0.5,0,Thé\n", "cp1252", by="type").types == ["Tea", "Thé"]
    with pytest.raises(LabkitError, match="row 80002: the score 'x'"):
        read(tmp_path, long + "x,0,Tea\n")


def test_any_other_pair_of_labels_needs_positive(tmp_path):
    text = "score,label\n0.1,>50K\n0.2,<=50K\n"
    with pytest.raises(LabkitError, match=r"'>50K', '<=50K'.*--positive"):
        read(tmp_path, text)
    assert read(tmp_path, text, positive=">50k").positive.tolist() == [True, False]
    assert read(tmp_path, CLEAN, positive="0").positive.tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "4,,1,Thé\n", "row 5: the score is missing"),
        (CLEAN + "4,,,Thé\n", "row 5: the score is missing"),
        (CLEAN + "4,NaN,1,Thé\n", "row 5: the score 'NaN' is not a number"),
        (CLEAN + "4,1e999,1,Thé\n", "row 5: the score"),
        ("Title\n\n" + CLEAN + "\n4,0.3,NA,Thé\n", "row 8: the label is missing"),
        (CLEAN + "4,0.3\n", "row 5: the label is missing"),
        (CLEAN + "4,0.3,2,Thé\n", "row 5: the label '2' is one too many"),
        (CLEAN + "4,0.3,-1,Thé\n", "row 5: the label '-1' is one too many"),
        (CLEAN + "4,0,3,1,Thé\n", "row 5: it has more cells than the header"),
        (CLEAN + '4,0.3,1,"Thé\n5,0.4,1,Thé\n', "quotation mark"),
        ('score,label\n"1,234",1\n850,0\n', "row 2: the score 1,234 could mean decimals or thousands"),
        ("score,label\n85,1\n60%,0\n", "row 2: the score 85 could mean a percentage"),
        ("svm,nn,label\n0.1,0.2,1\n", "no obvious score column. Its columns are 'svm', 'nn', 'label'"),
        ("score_a,score_b,label\n0.1,0.2,1\n", "no obvious score column"),
        ("score,label\n", "no rows"),
        ("", "is empty"),
    ],
    ids=range(16),
)
def test_what_is_missing_or_ambiguous_is_refused_with_its_place(tmp_path, text, message):
    with pytest.raises(LabkitError, match=message):
        read(tmp_path, text)


def test_the_limits(tmp_path, monkeypatch):
    with pytest.raises(LabkitError, match="limit of 50 record types"):
        read(tmp_path, "score,label,id\n" + "".join(f"0.5,1,{row}\n" for row in range(99)), by="id")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = "score"
    book.save(tmp_path / "stray.xlsx")
    with pytest.raises(LabkitError, match="reaches XFD1000000"):
        read_scores(tmp_path / "stray.xlsx", Columns(), print)
    monkeypatch.setattr(scores, "MOST_ROWS", 2)
    with pytest.raises(LabkitError, match="limit of 2 rows"):
        read(tmp_path, CLEAN)
