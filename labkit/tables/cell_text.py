"""Turns a column of text into scores, or into a few categories. Nothing is dropped or guessed."""

import re
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labkit.tables.text import fold, plain_text

LARGEST_SCORE = 1e12
Rows = NDArray[np.int64]
Refuse = Callable[[int, str], NoReturn]
"""Stops with a message about this row."""
_NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,3}|%)?$"
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0*)?")
# The first row of each spelling is kept, to find those that could be read two ways.
_SPELLINGS = {
    "thousands comma": r"^[+-]?[1-9]\d{0,2},\d{3}%?$",
    "thousands point": r"^[+-]?[1-9]\d{0,2}\.\d{3}%?$",
    "decimal comma": r"^[+-]?(0?,|\d{4,},|\d+,(\d{0,2}|\d{4,})(\D|$))",
    "percent": r"%$",
    "over one": r"^\+?([2-9]|[1-9]\d+)([.,]\d*)?$",
}


def as_numpy(array: Any) -> NDArray[Any]:
    """Arrow's own conversion imports pandas where that is installed, which takes longer than reading the file."""
    return (
        np.from_dlpack(pc.cast(array, pa.uint8())).astype(bool) if array.type == pa.bool_() else np.from_dlpack(array)
    )


class ScoreColumn:
    def __init__(self, refuse: Refuse) -> None:
        self.refuse = refuse
        self.seen: dict[str, tuple[int, str]] = {}

    def _unreadable(self, text: Any, rows: Rows, bad: NDArray[np.bool_]) -> None:
        if bad.any():
            value = plain_text(text[int(bad.argmax())].as_py())[:40]
            problem = (
                f"the score {value!r} is not a number within ±{LARGEST_SCORE:g}" if value else "the score is missing"
            )
            self.refuse(int(rows[bad.argmax()]), f"{problem}. Correct it, or delete the row")

    def _respelt(self, text: Any, rows: Rows) -> Any:
        text = pc.replace_substring(pc.utf8_trim(text, " \t\u00a0\u202f\"'"), "\u2212", "-")
        text = pc.replace_substring_regex(text, r"[\s\x{A0}\x{202F}]+%", "%")
        self._unreadable(text, rows, ~as_numpy(pc.match_substring_regex(text, _NUMBER)))
        for spelling, pattern in _SPELLINGS.items():
            if spelling not in self.seen and (found := as_numpy(pc.match_substring_regex(text, pattern))).any():
                self.seen[spelling] = int(rows[found.argmax()]), text[int(found.argmax())].as_py()
        # As an exponent, 29% is exactly the number 0.29, which dividing by 100 would not give.
        return pc.replace_substring(pc.replace_substring(text, ",", "."), "%", "e-2")

    def read(self, text: Any, rows: Rows) -> NDArray[np.float64]:
        try:
            scores = as_numpy(pc.cast(text, pa.float64()))
        except pa.ArrowInvalid:
            scores = as_numpy(pc.cast(self._respelt(text, rows), pa.float64()))
        self._unreadable(text, rows, ~(np.abs(scores) <= LARGEST_SCORE))
        return scores

    def finish(self) -> None:
        commas = "decimal comma" in self.seen
        for spelling, ambiguous, readings in (
            ("thousands comma", not commas, "decimals or thousands"),
            ("thousands point", commas, "decimals or thousands"),
            ("over one", "percent" in self.seen, "a percentage like the others, or not"),
        ):
            if ambiguous and spelling in self.seen:
                row, value = self.seen[spelling]
                self.refuse(
                    row, f"the score {value} could mean {readings}. Write every score one way, with a decimal point"
                )


def category(text: str) -> str:
    """One spelling for `Yes`, ` yes` and `"YES"`, and for `1`, `+1` and `1.0`."""
    folded = fold(text).strip("\"' ").replace("\u2212", "-")
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(folded)) else folded


class CategoryColumn:
    def __init__(self, most: int, too_many: Callable[[int, list[str]], NoReturn]) -> None:
        self.most, self.too_many = most, too_many
        self.codes: dict[str, int] = {}
        self.spellings: list[str] = []
        self.first_rows: list[int] = []

    def read(self, text: Any, rows: Rows) -> NDArray[np.uint8]:
        encoded = pc.dictionary_encode(text)
        indices, codes = as_numpy(encoded.indices), []
        for index, value in enumerate(encoded.dictionary):
            key = category(value.as_py())
            if key not in self.codes:
                self.codes[key] = len(self.codes)
                self.spellings.append(plain_text(value.as_py()).strip('"'))
                self.first_rows.append(int(rows[(indices == index).argmax()]))
                if len(self.codes) > self.most:
                    self.too_many(self.first_rows[-1], self.spellings)
            codes.append(self.codes[key])
        return np.take(np.array(codes, np.uint8), indices)
