"""A named run of cells, ready to be given an address."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from labkit.model.values import Value

WORKINGS = "Workings"
"""The hidden sheet."""


class Edition(StrEnum):
    WORKED = "worked"
    EXERCISE = "exercise"
    GRADED = "graded"
    """An exercise with no checks, and nothing that holds an answer."""


class Role(Enum):
    INPUT = auto()
    ANSWER = auto()
    """The learner fills it."""
    SUPPORT = auto()
    """A formula over inputs alone, which every edition has."""
    RESULT = auto()
    """Shown once the tasks behind it are correct."""
    GUARD = auto()
    """Watches the inputs."""
    CHECK = auto()
    """Holds or tests an answer."""


class Quote(NamedTuple):
    """Text that waits for addresses: `{cell}` is this row of `name`, and `{formula}` is `formula` as typed there."""

    text: str
    name: str = ""
    row: int = 0
    formula: str = ""


@dataclass(frozen=True)
class Cells:
    name: str
    role: Role
    formulas: Sequence[str] = ()
    """Over names, with no equals sign: one for all rows, or one per row."""
    rows: int = 1
    _: KW_ONLY
    values: Sequence[Value] = ()
    quotes: Sequence[Quote] = ()
    hidden: bool = True
    answer: str = ""
    """The name of the library's result that it should equal."""
    messages: Sequence[str] = ()
    """What it may say, so that its row can be given room."""
    array: int = 0
    """How many cells each formula fills, where they are array formulas."""

    def is_written(self, edition: Edition) -> bool:
        return self.role is not Role.ANSWER or edition is Edition.WORKED
