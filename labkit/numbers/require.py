"""Checks on arguments, which refuse a bad one by name."""

import math
from numbers import Integral, Real
from typing import TypeGuard

from labkit.errors import InvalidValueError


def is_number(value: object) -> TypeGuard[float]:
    """Whether `value` is a finite number. A boolean is not one."""
    # The plain types come first because the abstract ones are slow to test.
    real = type(value) in (int, float) or (isinstance(value, Real) and not isinstance(value, bool))
    return real and math.isfinite(value)  # type: ignore[arg-type]


def counts(**named: object) -> None:
    for name, value in named.items():
        whole = type(value) is int or isinstance(value, Integral)
        if not (whole and is_number(value) and value >= 0):
            raise InvalidValueError(f"{name} must be a non-negative integer, not {value!r}")


def weights(**named: object) -> None:
    for name, value in named.items():
        if not (is_number(value) and value >= 0):
            raise InvalidValueError(f"{name} must be a finite, non-negative number, not {value!r}")


def shares(**named: object) -> None:
    for name, value in named.items():
        if not (is_number(value) and 0 <= value <= 1):
            raise InvalidValueError(f"{name} must be a share from 0 to 1, not {value!r}")


def part_of(**named: int) -> None:
    """Two counts, of which the first is included in the second."""
    counts(**named)
    (part_name, part), (whole_name, whole) = named.items()
    if part > whole:
        raise InvalidValueError(f"{part_name} ({part}) cannot exceed {whole_name} ({whole})")
