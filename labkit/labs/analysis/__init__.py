"""The workbook that `labkit analyze` writes. It is defined, and verified, as a lab with no tasks."""

from labkit.labs.analysis.answers import expected, probes
from labkit.labs.analysis.inputs import Inputs, upgraded
from labkit.labs.analysis.lesson import lesson
from labkit.model.lab import Lab

# The first release shared the 5% equally among 20 round candidates, and had no rival in reviewing everything. Its
# rows for the action table took the limits as typed, and the counts that had picked the threshold.
_REVISED = ("walk_chance", "short_harm", "row_metric", "row_error_limit", "row_severe_limit")

LAB = Lab(
    "analysis",
    "Threshold analysis",
    "Choose a threshold that you can defend.",
    0,
    Inputs(),
    lesson,
    expected,
    probes,
    revised=dict.fromkeys(_REVISED, 2) | {"page_doubts": 3},
    upgraded=upgraded,
)
