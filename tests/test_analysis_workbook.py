"""The workbook that `labkit analyze` writes, as an owner edits it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labkit import Kind, choose_threshold
from labkit.labs.analysis import LAB
from labkit.labs.analysis.inputs import MOST_PAGES, inputs_of
from labkit.model.cells import Edition
from labkit.model.design import Design
from labkit.model.lab import Probe
from labkit.sheets.stamp import Stamp
from labkit.verify.compare import Verification
from labkit.verify.opened import Opened
from labkit.verify.verified import verified_workbook
from tests.helpers import ROOT, Filler, needs, run, shown
from tests.helpers import workbook as lab_workbook
from tests.test_choose_threshold import bands, drawn, kinds, samples

STORED = ROOT / "tests" / "stored" / "format-1"
WEIGHTS = {Kind.ACTION: ("wrong_weight", "review_weight"), Kind.SAFETY_NET: ("miss_weight", "false_alarm_weight")}


def seeded(examples):
    return settings(derandomize=True, deadline=None, max_examples=examples, database=None)


def inputs(*cases, **options):
    return inputs_of(choose_threshold(*cases, **options), "Made up.", has_severe="severe" in options)


def workbook(*cases, **options):
    issued = inputs(*cases, **options)
    return verified_workbook(Design(LAB, issued), Stamp(LAB.name, Edition.WORKED, issued.stamped))


def after(data, **changes):
    return shown(Filler(data).type(**changes).bytes())


def page(read, number=1):
    return " ".join(map(str, read(f"page_{number}")))


def everything(sample, kind, types, models, extras):
    """The arguments of `choose_threshold`, with any of its further columns and limits."""
    shape, size, seed = sample
    random = np.random.default_rng(seed)

    def cases(seed):
        scores, labels = drawn(shape, size, seed)
        rivals = {"=a {b}": scores, "c": np.where(random.random(size) < 0.1, random.permutation(scores), scores)}
        further = {"severe": random.random(size) < 0.3, "amount": random.exponential(3, size).round(2)}
        return {
            "scores": dict(list(rivals.items())[:models]),
            "labels": labels,
            "by": np.arange(size) % types,
            **{name: column for name, column in further.items() if name in extras},
        }

    limits = {"error_limit": 0.08, "capacity": size // 2 // types, "reviewer_miss": 0.2}
    return {
        **cases(seed),
        **{name: limit for name, limit in limits.items() if name in extras},
        **({"severe_limit": 0.03} if "severe" in extras else {}),
        **({"test": cases(seed + 1)} if "test" in extras and size > 7 else {}),
        "kind": kind,
    }


EXTRAS = ["severe", "amount", "test", "error_limit", "capacity", "reviewer_miss"]
with_a_no = samples.filter(lambda sample: sample[1] == 1 or not drawn(*sample)[1].all())  # Others may be refused.
arguments = st.builds(
    everything, with_a_no, kinds, st.integers(1, 3), st.integers(1, 2), st.sets(st.sampled_from(EXTRAS))
)
weights = st.sampled_from([0, 0.5, 1, 3, 20, 100, 5000])


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*may be swapped")
@seeded(60)
@given(arguments, weights, weights)
def test_other_weights_give_what_the_rule_gives_among_the_same_candidates(options, error, effort):
    issued = inputs(**options)
    found = LAB.expected(replace(issued, error_weight=error, effort_weight=effort))
    for at, rows in enumerate(issued.blocks):
        again = options | dict(zip(WEIGHTS[options["kind"]], (error, effort), strict=True))
        group = choose_threshold(**again, thresholds=[issued.threshold[row] for row in rows]).groups[at]
        assert found["group_verdict"][at] == group.decision.reason
        assert found["group_harm"][at] == pytest.approx(group.closest.harm, abs=1e-6)
        assert "amount" in options or found["group_threshold"][at] == group.threshold


@pytest.mark.slow
@seeded(16)
@given(arguments, weights, weights)
def test_the_formulas_give_the_librarys_results_whatever_the_options(options, error, effort):
    check = Verification(Opened.from_bytes(workbook(**options)))
    edited = replace(check.design.issued, error_weight=error, effort_weight=effort)
    scenario = check.scenario(Probe("other weights", edited))
    check.engine.set_values(check.opened.writes(scenario.inputs))
    assert {"decision", "approved", "walk_verdict", "page_error_bound"} <= set(scenario.expected)
    assert list(check.compare(scenario, check.engine.value)) == []


@pytest.mark.parametrize("usual", [1e-4, 1e4, 1e10])
@pytest.mark.slow
def test_amounts_of_any_size_are_verified(usual):
    amounts = np.random.default_rng(0).exponential(usual, 3000)
    read = shown(workbook(*drawn(), amount=amounts, kind="safety net", reviewer_miss=0.17, error_limit=0.05))
    assert read("page_harm")[0] == pytest.approx(read("group_harm")[0], rel=1e-4)


@pytest.fixture(scope="module")
def unconfirmed():
    """0.9 passes and does least harm, but fails on the test file. 0.95 would pass on both."""
    first = bands((0.95, 800, 0), (0.9, 1000, 4), (0.1, 0, 300))
    return workbook(*first, error_limit=0.01, test=bands((0.95, 700, 0), (0.9, 900, 13), (0.1, 0, 200)))


@pytest.mark.parametrize(
    "edit", [{"error_limit": 0.02}, {"error_limit": 0.0099}, {"capacity": 5000}, {"error_weight": 900}], ids=str
)
def test_no_edit_turns_a_refusal_by_the_test_file_into_an_approval(unconfirmed, edit):
    assert shown(unconfirmed)("decision")[0].startswith("Not confirmed")
    read = after(unconfirmed, **edit)
    assert read("decision")[0].startswith("What-if") and read("approved") == ["none"]
    assert "Not approved" in page(read) and "Ready" not in page(read) and read("row_checked") == [""]


def test_a_threshold_of_the_owners_is_shown_as_a_what_if(unconfirmed):
    read = after(unconfirmed, tried_threshold=0.93)
    assert read("decision")[0].startswith("Not confirmed") and read("compared_option")[2].startswith("What-if")
    assert (read("compared_threshold")[2], read("compared_harm")[2]) == (0.95, 1304)


@pytest.mark.parametrize(
    "edit", [{"threshold": 0.9501}, {"fresh_nos": [0, 0]}, {"short_confidence": 0.5}, {"above_nos": [4, 0]}], ids=str
)
@pytest.mark.slow
def test_the_tally_is_locked_and_a_changed_one_gives_no_result(unconfirmed, edit):
    cell = Filler(unconfirmed).cell(*edit)
    assert cell.protection.locked and cell.parent.protection.sheet
    read = after(unconfirmed, **edit)
    assert read("decision") == read("approved") == [""] and "what-if" in read("input_check_1")[0]
    assert "Ready" not in page(read)


@pytest.mark.slow
def test_the_weights_are_free_to_explore_and_review_stays_a_rival():
    data = workbook(*bands((0.95, 800, 1), (0.9, 1000, 4), (0.1, 0, 300)), error_limit=0.01)
    assert [after(data, error_weight=weight)("approved")[0] for weight in (100, 500, 900)] == [0.9, 0.95, "none"]
    assert "no better than review" in after(data, error_weight=900)("decision")[0]
    assert after(data, error_limit=None)("approved") == after(data, error_limit="low")("approved") == [""]


@pytest.mark.slow
def test_the_page_tells_the_owner_when_other_weights_made_the_approval():
    data = workbook(*bands((0.9, 1960, 40), (0.1, 0, 500)), error_limit=0.05)
    assert "Check before signing. This was not approved at the weights" in page(after(data, error_weight=10))


@pytest.mark.slow
def test_the_page_shows_a_tiny_threshold_whole():
    filler = Filler(workbook(*bands((3e-28, 400, 0), (1e-40, 0, 400)), error_limit=0.05))
    formats = {filler.cell("page_1", row).number_format for row in range(len(filler.places["page_1"]))}
    assert any("E+00" in one for one in formats)


@pytest.mark.slow
def test_a_looser_limit_shows_what_it_would_give():
    read = after(workbook(*bands((0.95, 800, 0), (0.9, 1000, 30)), error_limit=0.01, wrong_weight=5), error_limit=0.05)
    assert read("compared_threshold")[:2] == [0.95, 0.9] and read("walk_mark") == ["", "What-if"]


@pytest.mark.slow
def test_the_page_says_when_a_rival_is_within_sampling_error_while_that_is_known():
    scores, labels = drawn()
    models = {"one": scores, "twin": scores + np.random.default_rng(3).normal(0, 0.002, 3000)}
    data = workbook(models, labels, error_limit=0.05)
    assert "within sampling error" in page(shown(data))
    assert any("Run labkit analyze" in remark for remark in after(data, error_weight=2)("model_remark"))


@pytest.mark.slow
def test_the_page_to_sign_names_the_model_and_states_the_workflow():
    scores, labels = drawn()
    models = {"rough": scores + np.random.default_rng(1).normal(0, 0.2, 3000), "good": scores}
    data = workbook(models, labels, kind="safety net", error_limit=0.05)
    text = page(after(data, action="Flag the claim", owner="Head of claims"))
    assert all(part in text for part in ("Ready to sign", "good", "Flag the claim", "misses at most"))
    assert shown(data)("model_remark") == ["The gap in harm is beyond sampling error", "Least harm"]


@pytest.mark.slow
def test_a_confirmed_threshold_pasted_into_the_action_table_is_ready_there():
    (scores, labels), fresh = drawn(), drawn(seed=1)
    test = {"scores": fresh[0], "labels": fresh[1], "severe": fresh[0] < 0.1}
    data = workbook(scores, labels, severe=scores < 0.1, error_limit=0.05, severe_limit=0.01, test=test)
    words = {"action": "Pay it", "wrong_yes": "We overpay", "wrong_no": "A clerk looks", "severe_means": "Fraud"}
    read, table = after(data, **words, owner="Controller"), Filler(lab_workbook("action-table"))
    (sheet,) = (one for one in Opened.from_bytes(data).design.lesson.sheets if one.name == "Action rows")
    decide, (_, *evidence) = (step.blocks[0].columns for step in sheet.steps)
    for first, block in (("action", decide), ("threshold", evidence)):
        corner = table.cell(first)
        for offset, column in enumerate(block):
            corner.offset(0, offset).value = read(column.name)[0]
    there = shown(table.bytes())
    assert there("status")[0].startswith("Ready") and there("threshold")[0] == read("approved")[0]
    assert there("row_harm")[0] == read("confirm_harm")[0]


@pytest.mark.slow
def test_with_many_record_types_the_page_is_that_of_the_one_on_view():
    names = [f"type {at % (MOST_PAGES + 1)}" for at in range(3000)]
    data = workbook(*drawn(), by=names, error_limit=0.1)
    assert "Record type: type 7." in page(after(data, charted=8))


@pytest.mark.parametrize("name", ["analysis.xlsx", "analysis-by-type.xlsx"])
@pytest.mark.slow
def test_an_analysis_of_the_first_release_has_its_counts_verified_and_its_verdicts_left_out(tmp_path, name):
    assert "A rebuild brings the new rule" in run("verify", STORED / name).stdout
    filler = Filler((STORED / name).read_bytes())
    assert {"approved", "decision", "walk_bound"} <= set(Verification(filler.opened).left_out)
    run("verify", filler.type(error_weight=3, error_limit=0.5, threshold=0.77).save(tmp_path / "edited.xlsx"))
    broken = Filler((STORED / name).read_bytes()).formula("walk_harm", "@walk_fp")
    assert "walk_harm" in run("verify", broken.save(tmp_path / "broken.xlsx"), code=1).stdout


@pytest.mark.slow
@needs("soffice")
def test_libreoffice_agrees_with_every_option_in_use(tmp_path):
    for kind in Kind:
        options = everything(("piled up at 1", 3000, 1), kind, 2, 2, EXTRAS)
        (tmp_path / f"{kind}.xlsx").write_bytes(workbook(**options))
    run("verify", tmp_path, "--libreoffice")
