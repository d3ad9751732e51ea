"""The labs' variants and their ties."""

from collections import Counter

import pytest

from labkit.course.course import Course, variant
from labkit.grade.marking import mark
from labkit.grade.results import Outcome
from labkit.labs import NAMES
from labkit.model.cells import Edition
from labkit.model.fields import Choice
from tests.helpers import Filler, shown, workbook_bytes


@pytest.mark.parametrize("lab", [lab for lab in NAMES if lab != "action-table"])
def test_no_option_is_right_in_most_variants_where_the_numbers_decide(lab):
    base = Course().design(lab)
    answers = [base.answers(variant(base, str(seed)), sentences=False) for seed in range(200)]
    choices = [name for name, field in base.marked.items() if isinstance(field, Choice) and base.sources(name)]
    assert choices
    for name in choices:
        assert max(Counter(one[name] for one in answers).values()) <= 0.7 * len(answers), name


TWINS = {"true_pos": (60, 60, 0), "false_pos": (10, 10, 0), "false_neg": (40, 40, 100), "true_neg": (890, 890, 900)}


@pytest.mark.parametrize(
    ("lab", "inputs", "choice", "right", "wrong"),
    [
        ("scorecard", TWINS, "may_ship", ["A", "B"], "Never escalate"),
        ("scorecard", TWINS, "tight_ship", ["A", "B"], "None of them"),
        ("evidence", {"type_checks": (20, 20), "type_errors": (2, 2)}, "held_back", ["Credit notes"], "None of them"),
    ],
)
def test_either_of_two_identical_rows_is_a_right_choice(lab, inputs, choice, right, wrong):
    course = Course(inputs={lab: inputs})
    design = course.design(lab)
    filler = Filler(workbook_bytes(design, course.stamp(design, Edition.EXERCISE))).solve()
    for pick in (*right, wrong):
        data = filler.type(**{choice: pick}).bytes()
        outcome = next(one.outcome for one in mark("", data).marks if one.name == choice)
        assert (outcome is Outcome.RIGHT) == (shown(data)(f"check_{choice}") == ["Correct"]) == (pick != wrong)
