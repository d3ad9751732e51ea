"""Whether what stands in a drop-down's cell is a given option."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from labkit.model.values import Value, agrees, as_text
from labkit.numbers.require import is_number
from labkit.spelling import fold
from labkit.tables.text import to_rate


def _number(value: Value) -> float | None:
    if is_number(value):
        return value
    text = as_text(value).strip()
    size = to_rate(text.removeprefix("-"))
    return -size if size and text.startswith("-") else size


def same_option(picked: Value, option: Value) -> bool:
    """A drop-down enters the option "0.90" as the number 0.9. Any other text must match, but for case and spacing."""
    first, second = _number(picked), _number(option)
    if first is not None and second is not None and (is_number(picked) or is_number(option)):
        return agrees(first, second)
    return fold(as_text(picked)) == fold(as_text(option))


def nearly(picked: Value, option: Value) -> bool:
    """Whether the two differ only in accents and spaces, as when an option is typed and not picked."""

    def bare(value: Value) -> str:
        return re.sub(r"[\s\u0300-\u036f]", "", unicodedata.normalize("NFKD", fold(as_text(value))))

    return bare(picked) == bare(option)


def read_alike(first: str, second: str) -> bool:
    """Whether a drop-down's cell could not tell two options apart, as with "0.9" and "0.90"."""
    number = _number(first)
    return same_option(first, second) or (number is not None and same_option(number, second))


def as_issued(answer: Value, today: Sequence[str], issued: Sequence[str]) -> Value:
    """Today's answer as an issued file spells it; None where that cannot be told.

    A term is already in its issued words. A plain option that has since been reworded is known by its place.
    """
    if answer in issued or answer not in today:
        return answer
    in_place = len(today) == len(issued) and all(
        new == old or old not in today for new, old in zip(today, issued, strict=True)
    )
    same_place = issued[today.index(str(answer))] if in_place else None
    # Where several were reworded they may have been reordered too, so the place alone is not enough.
    alone = sum(new not in issued for new in today) == 1
    return same_place if alone or get_close_matches(str(answer), issued, n=1) == [same_place] else None
