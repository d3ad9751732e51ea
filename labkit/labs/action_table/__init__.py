"""The deliverable: one row for each action and record type of the learner's own workflow."""

from labkit.labs.action_table.answers import expected
from labkit.labs.action_table.inputs import Inputs, opening, solved, teaches, upgraded, vary
from labkit.labs.action_table.lesson import lesson
from labkit.labs.action_table.probes import probes
from labkit.model.lab import Lab

LAB = Lab(
    "action-table",
    "The action table",
    "Decide whether an action of your own is ready.",
    8,
    Inputs(),
    lesson,
    expected,
    probes,
    vary=vary,
    teaches=teaches,
    solved=solved,
    opening=opening,
    upgraded=upgraded,
    core=True,
    revised=dict.fromkeys(("missing", "fault", "own", "summary", "prediction"), 2)
    | dict.fromkeys(("cases_repeated", "cases_shifted", "left_out", "separated", "rows_ready"), 3),
)
