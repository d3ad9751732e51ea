import pytest

from labkit.labs import NAMES
from tests.mutation import outcomes


@pytest.mark.parametrize("part", range(2))
@pytest.mark.parametrize("lab", NAMES)
def test_verify_catches_every_mutant_that_changes_behaviour(lab, part):
    results = list(outcomes(lab, part, parts=2))
    assert len(results) > 100
    assert [result for result in results if result[0] == "missed"] == []
