"""What must hold for every lab's definition, and the lesson's figures as the workbooks show them."""

from dataclasses import replace

import pytest
from pytest import approx

import labkit
from labkit.course.course import Course, variant
from labkit.errors import DefinitionError
from labkit.labs import NAMES, evidence, find_lab
from labkit.labs.action_table.answers import example_state
from labkit.labs.action_table.inputs import examples_of
from labkit.model.cells import WORKINGS, Edition
from labkit.model.design import Design
from labkit.model.fields import Choice, Computed, Explain, Prediction
from labkit.model.lab import Lesson, Probe, Sheet, Step
from labkit.model.phrases import Guard
from labkit.model.scenarios import spoiled, wander
from labkit.model.values import CellError
from labkit.sheets.engine import Engine
from labkit.verify.compare import Verification
from labkit.verify.guarantees import require_sound
from labkit.verify.opened import Opened
from tests.effort import effort
from tests.helpers import Filler, shown, workbook

every_lab = pytest.mark.parametrize("lab", NAMES)
FIGURES = {
    "threshold-walk": {
        "acts": [1, 1, 0, 0, 0], "walk_precision": [1, 1, 2 / 3, 3 / 4], "walk_recall": [1 / 3, 2 / 3, 2 / 3, 1],
        "walk_f1": [0.5, 0.8, 2 / 3, 6 / 7], "rewrite_threshold": [0.9], "route_threshold": [0.7], "f1_pick": [0.7],
        "beaten_threshold": [0.8], "default_twin": [0.7], "crossover": [(2 / 3) ** 0.5],
    },
    "harm-table": {
        "harm": [1000, 500], "harm_per_decision": [1, 0.5], "coverage": [0.9, 0.7], "risk": [0.01, 2 / 700],
        "review_all": [1000], "break_even": [200 / 7], "harm_with_misses": [1420, 1060], "lead_now": [360],
        "gate_harm": [1000, 500, 450], "risk_bound": [0.01739, 0.00897, 0.00910],
        "severe_bound": [0.01165, 0.00427, 0.00557], "may_ship": ["Strict"],
    },
    "rare-events": {
        "net_f1": [8 / 11], "clinic_accuracy": [0.999], "clinic_recall": [0], "matches": [100], "found": [95],
        "false_flags": [999.9], "pair_precision": [0.08677], "pair_accuracy": [0.998995],
    },
    "evidence": {
        "shortcut": [0.1, 0.03, 0.01], "clean_bound": [0.09503, 0.02951, 0.00994], "checks_needed": [299, 473, 628],
        "pooled_bound": [0.00774], "worst_bound": [0.28262],
    },
    "scorecard": {
        "accuracy": [0.95, 0.94, 0.9], "precision": [6 / 7, 9 / 14, "undefined"], "penalty": [810, 250, 2000],
        "saving": [560], "may_ship": ["B"], "overflow": [0, 40, 0], "tight_ship": ["A"], "first_penalty": [60, 140],
        "second_penalty": [110, 130], "tie_miss_cost": [8 / 3],
    },
    "outcomes": {"arm_rate": [0.8, 0.86], "gain_points": [6], "gain_relative": [0.075]},
}  # fmt: skip


@pytest.mark.parametrize("lab", FIGURES)
def test_the_lessons_figures_are_stored_in_the_worked_edition(lab):
    read = shown(workbook(lab, Edition.WORKED), stored=True)
    for name, figures in FIGURES[lab].items():
        assert read(name) == approx(figures, abs=5e-6), name


@every_lab
def test_a_lab_asks_for_a_prediction_first_then_choices_and_prose(lab):
    fields = list(Course().design(lab).fields.values())
    assert isinstance(fields[0], Prediction) or lab == "action-table"  # It opens on the learner's own row.
    assert any(type(field) is Choice for field in fields) and any(isinstance(field, Explain) for field in fields)


def test_the_core_fits_in_half_an_hour():
    core = [lab for lab in map(find_lab, NAMES) if lab.core]
    assert sum(lab.minutes for lab in core) <= 30
    assert sum(effort(lab.name).marked for lab in core) <= 12
    assert sum(effort(lab.name).words for lab in core) <= 1000


@every_lab
def test_a_labs_minutes_follow_from_what_it_asks(lab):
    assert find_lab(lab).minutes == round(effort(lab).minutes)


def test_what_lies_beyond_the_core_is_worth_nothing_by_default():
    design = Course().design("harm-table")
    points = Course().stamp(design, Edition.GRADED).points
    assert {name for name in points if points[name]} == {"harm", "least_harmful"} and "may_ship" in points


@every_lab
def test_our_labs_meet_the_guarantees(lab):
    require_sound(Course().design(lab))


@every_lab
def test_no_typed_number_survives_the_probes(lab):
    design = Course().design(lab)
    probes = list(design.lab.probes(design.issued))
    assert [probe.label for probe in probes if design.problems(probe.inputs)] == []
    answers = [design.answers(probe.inputs) for probe in probes if probe.marks]
    for name in design.tasks:
        assert all(len(set(cell)) > 1 for cell in zip(*(one[name] for one in answers), strict=True)), name


def differences(lab, probes):
    verification = Verification(Opened.from_bytes(workbook(lab, Edition.WORKED)))
    for scenario in map(verification.scenario, probes):
        verification.engine.set_values(verification.opened.writes(scenario.inputs))
        yield from map(str, verification.compare(scenario, verification.engine.value))


@pytest.mark.parametrize("lab", [lab for lab in NAMES if lab != "action-table"])
@pytest.mark.slow
def test_formulas_and_library_agree_on_random_inputs(lab):
    assert next(differences(lab, wander(Course().design(lab), seed=2, steps=400)), None) is None


def test_checks_needed_is_exact_across_its_whole_domain():
    limits = [0.0001, 0.0007, 0.003, 0.02, 0.05, 0.11, 0.17, 0.2]
    probes = (
        Probe("", evidence.Inputs(limit=limit, trial_errors=(k, k + 1, k + 2)))
        for limit in limits
        for k in range(0, 21, 3)
    )
    assert next(differences("evidence", probes), None) is None


@every_lab
@pytest.mark.parametrize("bad", [None, "n/a", -1])
def test_a_bad_input_gives_a_message_and_no_result_or_error(lab, bad):
    opened = Opened.from_bytes(workbook(lab, Edition.WORKED))
    design, engine = opened.design, Engine(opened.book)
    for name, given in design.guarded.items():
        if not given.domain.accepts(bad):
            engine.set_values(opened.writes(opened.design.columns(spoiled(design, name, bad))))
            line = engine.value(opened.places[f"input_check_{design.places[name].sheet + 1}"][0])
            assert line.startswith(Guard.UNSOUND) and given.label in line
            dependants = (one for one in design.fields if name in design.sources(one) and one in opened.places)
            assert {engine.value(at) for one in dependants for at in opened.places[one]} <= {""}
            assert not any(isinstance(engine.value(at), CellError) for at in opened.book.cells if at.sheet != WORKINGS)


def test_a_slip_in_part_two_leaves_parts_one_and_three_alone():
    read = shown(Filler(workbook("harm-table", Edition.WORKED)).type(model_errors=1).bytes())
    assert (read("harm"), read("harm_with_misses"), read("may_ship")) == ([1000, 500], ["", ""], ["Strict"])


def test_changed_inputs_move_the_verdict_and_the_chart():
    read = shown(Filler(workbook("harm-table", Edition.WORKED)).type(wrong_weight=20, severe_limit=0.001).bytes())
    assert (read("harm"), read("plot_wrong_part"), read("least_harmful")) == ([280, 340], [180, 40], ["Relaxed"])
    assert read("part_three_result")[0].startswith("No setting qualifies")


def test_an_unknown_name_is_refused_when_the_lab_is_designed():
    lesson = Lesson([Sheet("S", "T", "", [Step("S", "", [Computed("double", "Double", "2*nothing")])])])
    with pytest.raises(DefinitionError, match="unknown name nothing"):
        Design(replace(evidence.LAB, lesson=lambda _: lesson), evidence.LAB.inputs)


def lesson_holds(lab, given, answers):
    """Each lab's point, said apart from its own `teaches`."""
    if lab == "threshold-walk":
        walk = labkit.threshold_walk(given.scores, given.labels, given.walk_threshold)
        return labkit.best_threshold(walk, "action") > labkit.best_threshold(walk, "safety net")
    if lab == "harm-table":
        cheapest = answers["gate_harm"].index(min(answers["gate_harm"]))
        gates = {answers["error_gate"][cheapest], answers["severe_gate"][cheapest]}
        more_harm = (given.automated[0] - given.automated[1]) * (answers["harm"][0] - answers["harm"][1]) > 0
        return more_harm and gates != {"passes"} and "Chosen" in answers["verdict"]
    if lab == "action-table":
        return [example_state(one).name for one in examples_of(given)] == ["READY", "NOT_ENOUGH_EVIDENCE"]
    if lab == "rare-events":
        return answers["pair_accuracy"] > 0.99 and answers["pair_precision"] < 0.25
    if lab == "evidence":
        return answers["pooled_bound"] <= given.limit < max(answers["type_bound"])
    if lab == "scorecard":
        cheapest = answers["penalty"].index(min(answers["penalty"]))
        return answers["accuracy"][cheapest] < max(answers["accuracy"]) and answers["overflow"][cheapest] > 0
    return answers["gain_points"] > 0 and answers["arm_reopen_rate"][1] > answers["arm_reopen_rate"][0]


@pytest.mark.slow
@every_lab
def test_a_thousand_seeds_give_tidy_numbers_that_teach_the_lesson(lab):
    base = Course().design(lab)
    drawn = [variant(base, str(seed)) for seed in range(1000)]
    assert len(set(drawn)) > 400
    for given in drawn:
        assert not base.problems(given)
        assert lesson_holds(lab, given, base.lab.expected(given))
        for name, column in base.columns(given).items():
            if base.fields[name].domain.kind == "number":
                assert all(value is None or value == float(f"{value:.2g}") for value in column), name
