"""The workbook that `labkit analyze` writes. It is defined, and verified, as a lab with no tasks."""

from labkit.labs.analysis.answers import Inputs, expected, probes
from labkit.labs.analysis.lesson import lesson
from labkit.model.lab import Lab

LAB = Lab(
    "analysis", "Threshold analysis", "Choose a threshold that you can defend.", 0, Inputs(), lesson, expected, probes
)
