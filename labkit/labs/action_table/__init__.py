"""The deliverable: one row for each action and record type of the learner's own workflow."""

from labkit.labs.action_table.answers import Inputs, expected, probes, solved, teaches, vary
from labkit.labs.action_table.lesson import lesson
from labkit.model.lab import Lab

LAB = Lab(
    "action-table",
    "The action table",
    "Decide, for each action in your own workflow, whether it is ready.",
    10,
    Inputs(),
    lesson,
    expected,
    probes,
    vary=vary,
    teaches=teaches,
    solved=solved,
    core=True,
)
