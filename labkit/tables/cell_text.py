"""Turns a column of text into numbers, or into categories. Nothing is dropped or guessed."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labkit.labels import Coded, Coder, Refuse
from labkit.spelling import plain_text

LARGEST_NUMBER = 1e12
_POINT_CURRENCIES = ("$", "£", "¥", "₹", "₩")
Rows = NDArray[np.int64]
_NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,3}|%)?$"
_SPACE = r"[\s\x{A0}\x{202F}]"
# Each way of grouping digits that cannot be a decimal mark, with the mark to drop.
_GROUPINGS = {
    r"^[+-]?\d{1,3}((,\d{3})+\.\d+|(,\d{3}){2,})$": ",",
    r"^[+-]?\d{1,3}((\.\d{3})+,\d+|(\.\d{3}){2,})$": r"\.",
    r"^[+-]?\d{1,3}([ '’\x{A0}\x{202F}]\d{3})+([.,]\d+)?$": r"[ '’\x{A0}\x{202F}]",  # noqa: RUF001
}
# The first row of each spelling is kept, to find those that could be read two ways.
_SPELLINGS = {
    "thousands comma": r"^[+-]?[1-9]\d{0,2},\d{3}%?$",
    "thousands point": r"^[+-]?[1-9]\d{0,2}\.\d{3}%?$",
    "decimal comma": r"^[+-]?(0?,|\d{4,},|\d+,(\d{0,2}|\d{4,})(\D|$))",
    "decimal point": r"^[+-]?(0?\.|\d{4,}\.|\d+\.(\d{0,2}|\d{4,})(\D|$))",
    "under a thousand": r"^\d{1,3}$",
    "percent": r"%$",
    "over one": r"^\+?([2-9]|[1-9]\d+)([.,]\d*)?$",
}
_OTHER_ADVICE = {
    r"[\[{]": "Give the one number that is meant a column of its own",
    r"(?i)(sub|grand )?total|sum|mean|average|\w*(score|prob)": "If this row is a total or a second header, remove it",
}


def as_numpy(array: Any) -> NDArray[Any]:
    """Arrow's own conversion imports pandas where that is installed, which takes longer than reading the file."""
    return (
        np.from_dlpack(pc.cast(array, pa.uint8())).astype(bool) if array.type == pa.bool_() else np.from_dlpack(array)
    )


def text_array(cells: Sequence[str]) -> Any:
    """`pa.array` would import pandas too."""
    encoded = [cell.encode(errors="replace") for cell in cells]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(ends), pa.py_buffer(b"".join(encoded)))


def as_text(column: Any) -> Any:
    text = pc.cast(column, pa.string())
    return pc.coalesce(text, text_array([""])[0]) if text.null_count else text


class NumberColumn:
    """Scores. A subclass may narrow what is allowed."""

    noun, least, allowed = "score", -LARGEST_NUMBER, f"a number within ±{LARGEST_NUMBER:g}"
    advice = "Correct it. A case that the model could not score still counts, so give it the lowest score"

    def __init__(self, refuse: Refuse) -> None:
        self.refuse = refuse
        self.seen: dict[str, tuple[int, str]] = {}
        self.parts: list[NDArray[np.float64]] = []
        self.grouped: dict[str, list[NDArray[np.intp]]] = {}
        """For each spelling that a subclass may settle as thousands, the cases that have it."""

    def _unreadable(self, column: Any, rows: Rows, bad: NDArray[np.bool_]) -> None:
        if bad.any():
            value = plain_text(str(column[int(bad.argmax())].as_py())[:200])[:40]
            problem = f"{value!r} is not {self.allowed}" if value else "is missing"
            advice = next((text for pattern, text in _OTHER_ADVICE.items() if re.match(pattern, value)), self.advice)
            self.refuse(int(rows[bad.argmax()]), f"the {self.noun} {problem}. {advice}")

    def _bare(self, text: Any, rows: Rows) -> Any:
        text = pc.replace_substring(pc.utf8_trim(pc.utf8_normalize(text, "NFKC"), " \t\"'"), "\u2212", "-")
        return pc.replace_substring_regex(text, f"{_SPACE}+%", "%")

    def _respelt(self, text: Any, rows: Rows) -> Any:
        text = self._bare(text, rows)
        if not (plain := as_numpy(pc.match_substring_regex(text, _NUMBER))).all():
            for pattern, mark in _GROUPINGS.items():
                text = pc.if_else(
                    pc.match_substring_regex(text, pattern), pc.replace_substring_regex(text, mark, ""), text
                )
            plain = as_numpy(pc.match_substring_regex(text, _NUMBER))
        self._unreadable(text, rows, ~plain)
        for spelling, pattern in _SPELLINGS.items():
            wanted = spelling not in self.seen or spelling in self.grouped
            if wanted and (found := as_numpy(pc.match_substring_regex(text, pattern))).any():
                self.seen.setdefault(spelling, (int(rows[found.argmax()]), text[int(found.argmax())].as_py()))
                self.grouped.get(spelling, []).append(sum(map(len, self.parts)) + np.flatnonzero(found))
        # As an exponent, 29% is exactly the number 0.29, which dividing by 100 would not give.
        return pc.replace_substring(pc.replace_substring(text, ",", "."), "%", "e-2")

    def _may_be_grouped(self, column: Any) -> bool:
        """Whether text that reads as plain numbers still needs a look at its spelling."""
        return False

    def add(self, column: Any, rows: Rows) -> None:
        try:
            numbers = as_numpy(
                pc.cast(self._respelt(column, rows) if self._may_be_grouped(column) else column, pa.float64())
            )
        except pa.ArrowInvalid:
            numbers = as_numpy(pc.cast(self._respelt(column, rows), pa.float64()))
        self._unreadable(column, rows, ~((numbers >= self.least) & (numbers <= LARGEST_NUMBER)))
        self.parts.append(numbers)

    def _ambiguities(self) -> dict[str, bool]:
        commas = "decimal comma" in self.seen
        return {"thousands comma": not commas, "thousands point": commas, "over one": "percent" in self.seen}

    def finish(self) -> NDArray[np.float64]:
        for spelling, ambiguous in self._ambiguities().items():
            readings = "a percentage like the others, or not" if spelling == "over one" else "decimals or thousands"
            if ambiguous and spelling in self.seen:
                row, value = self.seen[spelling]
                self.refuse(
                    row,
                    f"the {self.noun} {value} could mean {readings}. "
                    f"Write every {self.noun} one way, with a decimal point and no thousands mark",
                )
        parts, self.parts = self.parts, []
        return np.concatenate(parts)


class AmountColumn(NumberColumn):
    noun, least, allowed = "amount", 0, f"a number from 0 to {LARGEST_NUMBER:g}"
    advice = "Give what is at stake in each case, with no sign"

    def __init__(self, refuse: Refuse) -> None:
        super().__init__(refuse)
        self.currency, self.grouped = "", {"thousands comma": [], "thousands point": []}

    def _may_be_grouped(self, column: Any) -> bool:
        unsettled = column.type == pa.string() and "decimal point" not in self.seen
        return unsettled and bool(pc.any(pc.match_substring(column, ".")).as_py())

    def beside(self, scores: NumberColumn) -> None:
        """Decimal commas in the scores show what a point means, unless the amounts have decimals of their own."""
        if "decimal comma" in scores.seen and "decimal point" not in self.seen and "thousands point" in self.seen:
            self.seen.setdefault("decimal comma", scores.seen["decimal comma"])

    def _thousands(self) -> str:
        """The spelling that is thousands, where the other amounts, or their currency, show the decimal mark."""
        comma, point = "decimal comma" in self.seen, "decimal point" in self.seen
        if comma:
            return "" if point else "thousands point"
        return "thousands comma" if point or self.currency in _POINT_CURRENCIES else ""

    def _ambiguities(self) -> dict[str, bool]:
        found = super()._ambiguities()
        may_be_whole = bool(self.currency) or "under a thousand" in self.seen
        found["thousands point"] |= may_be_whole and "decimal point" not in self.seen
        return {spelling: ambiguous and spelling != self._thousands() for spelling, ambiguous in found.items()}

    def finish(self) -> NDArray[np.float64]:
        amounts = super().finish()
        for cases in self.grouped.get(self._thousands(), ()):
            amounts[cases] = (amounts[cases] * 1000).round()
        return amounts

    def _bare(self, text: Any, rows: Rows) -> Any:
        symbols = pc.dictionary_encode(pc.replace_substring_regex(text, r"\P{Sc}", ""))
        for at, symbol in enumerate(symbols.dictionary.to_pylist()):
            self.currency = self.currency or symbol
            if symbol not in ("", self.currency):
                row = int(rows[(as_numpy(symbols.indices) == at).argmax()])
                self.refuse(row, f"the amounts are in both {self.currency} and {symbol}. Convert them to one currency")
        return super()._bare(pc.replace_substring_regex(text, r"\p{Sc}", ""), rows)


class CategoryColumn:
    def __init__(self, refuse: Refuse, most: int, too_many: Callable[[int, list[str]], NoReturn]) -> None:
        self.refuse, self.most, self.too_many = refuse, most, too_many
        self.coder = Coder()
        self.known: dict[str, int] = {}
        self.parts: list[NDArray[Any]] = []

    def add(self, column: Any, rows: Rows) -> None:
        encoded = pc.dictionary_encode(column)
        indices, texts = as_numpy(encoded.indices), as_text(encoded.dictionary).to_pylist()
        if new := [at for at, text in enumerate(texts) if text not in self.known]:
            # Arrow numbers the values in order of appearance.
            for at, row in zip(new, rows[np.maximum.accumulate(indices).searchsorted(new)].tolist(), strict=True):
                if "\ufffd" in texts[at]:
                    self.refuse(row, "a character cannot be read. Name the file's encoding with --encoding")
                self.known[texts[at]] = self.coder.code(texts[at][:1000], row)
                if len(self.coder.spellings) > self.most:
                    self.too_many(row, self.coder.spellings)
        codes = np.array([self.known[text] for text in texts], np.min_scalar_type(len(self.coder.spellings)))
        self.parts.append(np.take(codes, indices))

    def finish(self) -> Coded:
        return Coded(np.concatenate(self.parts), self.coder.spellings, self.coder.first_places, self.refuse)
