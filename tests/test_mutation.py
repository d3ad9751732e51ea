"""A seeded sample. For every formula: python -m tests.mutation"""

from collections import Counter

import pytest

from labkit.labs import NAMES
from tests.mutation import outcomes


@pytest.mark.slow
@pytest.mark.parametrize("lab", NAMES)
def test_verify_catches_every_mutant_that_changes_behaviour(lab):
    results = list(outcomes(lab, sample=3))
    assert [result for result in results if result[1] == "missed"] == []
    tally = Counter((part, outcome) for part, outcome, *_ in results)
    assert tally["results", "caught by behaviour"] > 0 and tally["checks", "caught by text"] > 0
    assert tally["tasks", "caught by text"] == 0
