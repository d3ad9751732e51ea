import json
import re
import subprocess
import sys

import openpyxl
import pytest

from labkit.labs import NAMES
from labkit.model.cells import Edition
from labkit.sheets import libreoffice
from labkit.verify import files
from tests.helpers import Filler, edit_part, refusal, run, solved, workbook


def walk():
    return Filler(workbook("threshold-walk", Edition.WORKED))


def differences(path):
    return json.loads(run("verify", path, "--json", code=1).stdout)["files"][0]["differences"]


@pytest.mark.slow
def test_a_difference_names_its_cell_formula_inputs_and_values(tmp_path):
    filler = walk().formula("acts", 'IF(inputs_ok,IF(@scores>threshold,1,0),"")')
    path = filler.save(tmp_path / "walk.xlsx")
    first = differences(path)[0]
    assert (first["sheet"], first["cell"], first["formula"]) == (
        "Walk",
        filler.cell("acts", 2).coordinate,
        filler.cell("acts", 2).value,
    )
    assert (first["inputs"]["threshold"], first["expected"], first["actual"]) == ([0.85], 1, 0)
    assert "expected 1, but formualizer gives 0" in run("verify", path, code=1).stdout


@pytest.mark.slow
def test_a_stale_stored_value_is_a_difference_and_none_stored_is_not(tmp_path):
    stale = edit_part(
        workbook("harm-table", Edition.WORKED),
        "xl/worksheets/sheet1.xml",
        lambda xml: xml.replace("<v>500</v>", "<v>5</v>"),
    )
    (tmp_path / "stale.xlsx").write_bytes(stale)
    assert [(one["kind"], one["expected"], one["actual"]) for one in differences(tmp_path / "stale.xlsx")] == [
        ("stale", 500, 5)
    ]
    run("verify", Filler(stale).save(tmp_path / "bare.xlsx"))


@pytest.mark.slow
def test_a_task_may_be_solved_another_way(tmp_path):
    run("verify", walk().formula("acts", "--(@scores>=threshold)").save(tmp_path / "walk.xlsx"))


@pytest.mark.slow
@pytest.mark.parametrize("lab", NAMES)
def test_blank_and_rightly_filled_exercises_pass(lab, tmp_path):
    (tmp_path / "blank.xlsx").write_bytes(workbook(lab))
    solved(lab).save(tmp_path / "filled.xlsx")
    assert run("verify", tmp_path).stdout.count("ok  ") == 2


@pytest.mark.slow
def test_a_blank_task_in_a_worked_edition_and_a_wrong_one_in_an_exercise_fail(tmp_path):
    assert differences(walk().type(recall=None).save(tmp_path / "a.xlsx"))[0]["name"] == "recall"
    assert differences(solved("harm-table").type(harm=[1000, 500]).save(tmp_path / "b.xlsx"))[0]["name"] == "harm"


@pytest.mark.slow
def test_saved_inputs_may_be_changed_or_even_unusable(tmp_path):
    run("verify", walk().type(scores=[0.1, 0.2, 0.3, 0.4, 0.5], threshold=0.3).save(tmp_path / "a.xlsx"))
    run("verify", walk().type(threshold="high").save(tmp_path / "b.xlsx"))


def test_what_cannot_be_verified_is_an_error(tmp_path):
    assert "no .xlsx workbook" in refusal("verify", tmp_path)
    assert "does not exist" in refusal("verify", tmp_path / "absent")
    good = workbook("evidence")
    openpyxl.Workbook().save(tmp_path / "foreign.xlsx")
    for name, data in {"empty": b"", "cut": good[: len(good) // 2], "good": good}.items():
        (tmp_path / f"{name}.xlsx").write_bytes(data)
    result = run("verify", tmp_path, code=2)
    for message in ("empty.xlsx is empty", "cut.xlsx is damaged", "foreign.xlsx is not a labkit workbook"):
        assert message in result.stderr
    assert "good.xlsx" in result.stdout


def test_a_workbook_with_thousands_of_added_formulas_is_refused(tmp_path):
    filler = walk()
    for _ in range(3000):
        filler.book["F-beta"].append(["=1"])
    assert "limit of 2,000 added formulas" in refusal("verify", filler.save(tmp_path / "walk.xlsx"))


def test_a_lost_name_is_an_error(tmp_path):
    filler = walk()
    filler.book.defined_names["recall"].attr_text = "Walk!#REF!"
    assert "cells named recall" in refusal("verify", filler.save(tmp_path / "walk.xlsx"))


@pytest.mark.slow
def test_a_missing_libreoffice_gets_a_clear_message(tmp_path, monkeypatch):
    monkeypatch.setattr(libreoffice, "find_soffice", lambda: None)
    assert "LibreOffice was not found" in refusal("verify", walk().save(tmp_path / "walk.xlsx"), "--libreoffice")


@pytest.mark.slow
@pytest.mark.parametrize("edition", [Edition.EXERCISE, Edition.WORKED])
def test_the_plain_formula_that_the_lesson_dictates_passes_and_a_lucky_one_fails(edition, tmp_path):
    filler = Filler(workbook("evidence", edition))
    filler.formula("type_bound", "BETAINV(0.95,@type_errors+1,@type_checks-@type_errors)")
    run("verify", filler.save(tmp_path / "plain.xlsx"))
    filler = Filler(workbook("rare-events", edition))
    filler.formula("clinic_recall", 'IF(ill_found=ill,"undefined",ill_found/ill)')
    assert differences(filler.save(tmp_path / "lucky.xlsx"))[0]["name"] == "clinic_recall"


@pytest.mark.parametrize(
    ("setting", "message"), [('calcMode="manual"', "calculation is manual"), ('fullPrecision="0"', "as displayed")]
)
def test_a_setting_that_keeps_results_from_their_formulas_fails(setting, message, tmp_path):
    data = edit_part(workbook("evidence"), "xl/workbook.xml", lambda xml: xml.replace("<calcPr", f"<calcPr {setting}"))
    (tmp_path / "lab.xlsx").write_bytes(data)
    assert message in run("verify", tmp_path, code=1).stdout


@pytest.mark.parametrize(
    ("part", "damage", "named"),
    [
        ("xl/styles.xml", lambda xml: xml[: len(xml) // 2], "xl/styles.xml"),
        ("xl/styles.xml", lambda xml: xml.replace('fontId="1"', 'fontId="999"'), "xl/styles.xml"),
        ("xl/styles.xml", lambda xml: re.sub("<numFmts.*</numFmts>", "", xml), "xl/styles.xml"),
        ("xl/styles.xml", lambda xml: re.sub("<dxfs.*</dxfs>", "", xml), "xl/styles.xml"),
        ("xl/worksheets/sheet1.xml", lambda xml: xml.replace(' s="1"', ' s="9999"'), "xl/styles.xml"),
        ("xl/charts/chart1.xml", lambda xml: xml[:-9], "xl/charts/chart1.xml"),
        ("xl/_rels/workbook.xml.rels", lambda xml: xml.replace("styles.xml", "gone.xml"), "xl/gone.xml"),
    ],
)
def test_damage_outside_the_cells_is_an_error_that_names_its_part(part, damage, named, tmp_path):
    (tmp_path / "lab.xlsx").write_bytes(edit_part(workbook("evidence"), part, damage))
    assert f"damaged in its part {named}" in refusal("verify", tmp_path)


@pytest.mark.slow
def test_only_an_unaltered_file_is_spared_the_slow_probes(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(workbook("action-table"))
    Filler(workbook("action-table")).formula("sample_marked", "0").save(tmp_path / "b.xlsx")
    same, altered = json.loads(run("verify", tmp_path, "--json", code=1).stdout)["files"]
    assert same["ok"] and same["compared"] < altered["compared"]
    assert "result" in {one["kind"] for one in altered["differences"]}


@pytest.mark.slow
def test_a_large_batch_is_shared_among_workers_and_reported_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_FEWEST_TO_SPAWN", 2)
    (tmp_path / "a.xlsx").write_bytes(workbook("evidence"))
    solved("evidence").formula("shortcut", "2/@clean_checks").save(tmp_path / "b.xlsx")
    (tmp_path / "c.xlsx").write_bytes(workbook("scorecard"))
    assert [one["ok"] for one in json.loads(run("verify", tmp_path, "--json", code=1).stdout)["files"]] == [1, 0, 1]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited only on Linux")
def test_a_formula_that_eats_memory_costs_no_other_file_its_result(tmp_path):
    walk().save(tmp_path / "walk-worked.xlsx")
    hungry = walk().type(precision='=SUMPRODUCT(LEN(REPT("x",30000)&mine!A1:A60000))')
    mine = hungry.book.create_sheet("mine")
    for row in range(60_000):
        mine.append([row])
    hungry.save(tmp_path / "walk.xlsx")
    done = subprocess.run([sys.executable, "-m", "labkit", "verify", tmp_path], capture_output=True, text=True)
    assert (done.returncode, "walk-worked.xlsx" in done.stdout) == (2, True)
    assert "walk.xlsx is past the limit of 1 GB" in done.stderr
