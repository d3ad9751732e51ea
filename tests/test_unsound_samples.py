"""Ordinary slips with a score file never end in a plain approval."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from labkit import choose_threshold
from tests.helpers import refusal, run, shown

LIMIT = "--error-limit", "5%", "--wrong-weight", "5"


def cases(size=2000, seed=0, spread=1.5):
    random = np.random.default_rng(seed)
    label = (random.random(size) < 0.6).astype(int)
    score = 1 / (1 + np.exp(2 - 4 * label - random.normal(0, spread, size)))
    return pd.DataFrame({"id": range(size), "score": score.round(5), "label": label})


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(table, name="a.csv", **options):
        table.to_csv(name, index=False, **options)
        return name

    return save


def decision_on_the_page():
    return shown(Path("out.xlsx").read_bytes(), stored=True)("page_1")[1]


def result(*arguments):
    return json.loads(run("analyze", *arguments, "--json").stdout)


@pytest.mark.parametrize(
    ("slip", "options", "message"),
    [
        (lambda t: t.round(2).iloc[np.repeat(range(100), 8)], (), "repeat another's 'id'"),
        (lambda t: t.assign(Split=np.where(t.id < 1500, "test", "Train")), (), "trained on"),
        (lambda t: t.assign(sample_weight=50 - 49 * t.label), (), "stand for more cases"),
        (lambda t: t.assign(score=t.score * np.where(t.id < 1500, 1, 100)), (), "one scale"),
        (lambda t: t.assign(paid=t.label * 30), ("--amount", "paid"), "amount of 0"),
        (lambda t: t.assign(kind=np.where(t.id % 500, "", "a")), ("--by", "kind"), "merged cells"),
        (lambda t: t.assign(sum=np.where(t.id % 2, "1.313", "327")), ("--amount", "sum"), "decimals or thousands"),
    ],
)
def test_a_sure_sign_stops_the_run(saved, slip, options, message):
    assert message in refusal("analyze", saved(slip(cases())), *LIMIT, *options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("slip", "options", "message"),
    [
        (lambda t: t.assign(n=t.id % 7 + 1), (), "'n' says how many"),
        (lambda t: t.assign(reviewed=np.where(t.id % 9, "no", "yes")), (), "'reviewed' is no"),
        (lambda t: t.assign(type=np.where(t.id % 40, "car", "home")), (), "Give --by"),
        (lambda t: t.assign(Type=np.where(t.id < 1950, "car", "home")), (), "Give --by"),
        (lambda t: t, ("--review-weight", "8"), "may be swapped"),
        (lambda t: t, ("--error-limit", "95%"), "meant as a target"),
        (
            lambda t: t.assign(score=cases(seed=2).score),
            ("--error-limit", "48%", "--wrong-weight", "1"),
            "no better than chance",
        ),
    ],
)
def test_any_other_sign_is_printed_once_and_on_the_page(saved, slip, options, message):
    printed = run("analyze", saved(slip(cases())), *LIMIT, *options, "--out", "out.xlsx").output
    assert printed.count(message) == 1 and "Check before signing" in printed
    decision = decision_on_the_page()
    assert decision.startswith("Check before signing") and message in decision
    (on_first_sheet,) = shown(Path("out.xlsx").read_bytes(), stored=True)("decision")
    assert on_first_sheet.startswith("Check before signing") and "Approved" not in printed


@pytest.mark.slow
def test_harmless_columns_raise_nothing(saved):
    table = cases().assign(split="test", sample_weight=1, reviewed="yes", customer_id=7, kind=["a", "b"] * 1000)
    found = result(saved(table.assign(id=table.id // 2)), *LIMIT, "--by", "kind")
    assert (found["notes"], {one["status"] for one in found["groups"]}) == ([], {"approved"})


@pytest.mark.slow
def test_hidden_rows_and_errors_in_a_sheet(saved):
    cases().assign(severe=[0, 1] * 20 + ["#N/A"] * 1960).to_excel("a.xlsx", index=False)
    book = openpyxl.load_workbook("a.xlsx")
    book.active.row_dimensions.group(5, 14, hidden=True)
    book.save("a.xlsx")
    found = result("a.xlsx", *LIMIT, "--severe", "severe", "--severe-limit", "2%")
    lowest = found["groups"][0]["rows"][-1]
    assert "10 rows hidden" in found["notes"][0] and lowest["errors"] - 20 <= lowest["severe"] < lowest["errors"]


@pytest.mark.slow
def test_a_safety_net_for_one_of_several_classes(saved):
    table = cases()
    classes = np.where(table.label, "L", np.where(table.id % 2, "M", "S"))
    several = pd.DataFrame({"obs": classes, "pred": classes, "L": table.score, "M": 0.1, "S": 0.1})
    net = "--kind", "safety-net", "--error-limit", "10%"
    options = *net, "--score", "L", "--label", "obs", "--positive", "L"
    assert (
        result(saved(several, "b.csv"), *options)["groups"][0]["rows"]
        == result(saved(table), *net)["groups"][0]["rows"]
    )
    assert "one too many" in refusal("analyze", saved(several.drop(columns=["pred", "S"])), *options)


def test_scores_that_tail_off_above_zero_were_not_cut_off():
    table = cases()
    net = {"kind": "safety net", "error_limit": 0.1}
    assert not choose_threshold(0.5 + np.log(table.score / (1 - table.score)) / 25, table.label, **net).notes
    alerts = table[table.score > 0.3]
    with pytest.warns(UserWarning, match="No score is under 0.3"):
        choose_threshold(alerts.score, alerts.label, **net)


def test_a_blank_severe_flag_means_no_only_where_no_flag_says_no():
    table = cases()

    def severe(flags):
        flags = [*flags, *[None] * (len(table) - len(flags))]
        return choose_threshold(table.score, table.label, severe=flags, thresholds=[0]).closest.severe

    first = int(table.label.argmin())
    assert (severe([None] * first + [1]), severe([None] * first + [0])) == (1, (table.label == 0).sum() - 1)


@pytest.mark.slow
def test_decimal_commas_in_the_scores_make_a_point_in_the_amounts_a_thousands_mark(saved):
    table = cases().assign(total=lambda t: 500 + t.id)
    options = *LIMIT, "--amount", "total", "--thresholds", "0.5"
    german = table.assign(total=[f"{one:,}".replace(",", ".") for one in table.total])
    found = result(saved(german, "b.csv", sep=";", decimal=","), *options)
    assert found["groups"] == result(saved(table), *options)["groups"]


@pytest.mark.slow
def test_the_page_says_when_the_test_file_breaks_the_first_files_bound(saved):
    for spread, worse in ((1.5, False), (2.2, True)):
        test = saved(cases(8000, 1, spread), "b.csv")
        options = "--error-limit", "20%", "--wrong-weight", "5", "--thresholds", "0.8", "--out", "out.xlsx"
        printed = run("analyze", saved(cases()), *options, "--test", test).output
        decision = decision_on_the_page()
        assert "confirmed on the test file" in printed
        assert ("Go by the test" in printed, "Go by the test" in decision) == (worse, worse)


@pytest.mark.parametrize("share", [0.15, 0.45])
@pytest.mark.parametrize("digits", [2, 5])
def test_test_cases_that_partly_repeat_the_first_can_refute_but_not_confirm(share, digits):
    first = cases().round(digits)
    for spread, status in ((1.5, "approved"), (4, "not confirmed")):
        test = pd.concat([first.tail(int(2000 * share)), cases(int(2000 * (1 - share)), 1, spread).round(digits)])
        with pytest.warns(UserWarning, match="confirm nothing"):
            found = choose_threshold(
                first.score, first.label, error_limit=0.05, wrong_weight=5, test=(test.score, test.label)
            )
        assert (found.status, found.test is None) == (status, status == "approved")


def test_too_many_rows_are_refused_before_the_slow_reading(saved, monkeypatch):
    name = saved(cases())
    with Path(name).open("a") as file:
        file.write("# a comment\n")
    monkeypatch.setattr("labkit.tables.columns.MOST_ROWS", 1000)
    monkeypatch.setattr("labkit.tables.columns.Table._from_rows", None)
    assert "limit of 1,000 rows" in refusal("analyze", name)


def test_json_lines_are_held_to_the_limit_on_columns(tmp_path):
    record = {"score": 0.5, "label": 1} | dict.fromkeys(map(str, range(50_000)), 0)
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    assert "limit of 50,000 columns" in refusal("analyze", tmp_path / "a.jsonl", "--json")
