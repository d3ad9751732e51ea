"""The labs, one package each."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from importlib import import_module
from typing import Any

from labkit.errors import LabkitError
from labkit.model.lab import Lab

NAMES = ["threshold-walk", "harm-table", "action-table", "rare-events", "evidence", "scorecard", "outcomes"]
"""In teaching order. Each is the `LAB` of the package or module of that name."""


def nearest(word: str, valid: Iterable[str]) -> str:
    return get_close_matches(word.lower(), list(valid), n=1, cutoff=0)[0]


def find_lab(name: str, among: Sequence[str] = NAMES) -> Lab[Any]:
    if name not in among:
        raise LabkitError(f"There is no lab called {name!r}. Did you mean {nearest(name, among)}? See labkit list.")
    lab: Lab[Any] = import_module(f"{__name__}.{name.replace('-', '_')}").LAB
    return lab
