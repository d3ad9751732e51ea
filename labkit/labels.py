"""What a column of labels, flags or record types means, whether it came from a file, a list or an array."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from labkit.errors import InvalidValueError
from labkit.spelling import fold, plain_text

YES, NO = frozenset({"1", "true", "yes", "y", "t"}), frozenset({"0", "-1", "false", "no", "n", "f"})
ALL_RECORDS = "All records"
NO_TYPE, LONGEST_TYPE = "(blank)", 60
_MOSTLY_BLANK = 0.8
MISSING = {"", "na", "n/a", "#n/a", "nan", "<na>", "null", "?", "-"}
_DECIMAL = re.compile(r"[+-]?\d+[.,]\d+(e[+-]?\d{1,2})?")
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0*)?")
_KEEP_THE_SAMPLE_HONEST = (
    "Find out the true label of each. Leaving them out can approve a bad threshold, as when only reviewed cases "
    "have labels. If they are too many, draw a random sample of all the cases, and label the whole sample"
)
Refuse = Callable[[int | None, str], NoReturn]
"""Stops with a message about this place, or about the whole column."""


def category(text: str) -> str:
    """One spelling for `Yes`, ` yes` and `"YES"`, and for `1`, `+1`, `1.0` and `1.000e+00`."""
    folded = fold(unicodedata.normalize("NFKC", text)).strip("\"' ").replace("\u2212", "-")
    if "e" in folded and _DECIMAL.fullmatch(folded):
        folded = repr(float(folded.replace(",", ".")) + 0)
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(folded)) else folded


def listed(values: Sequence[str], most: int = 40) -> str:
    return ", ".join(repr(plain_text(value)[:40]) for value in values[:most]) + (", …" if len(values) > most else "")


@dataclass(frozen=True)
class Coded:
    """A column as its distinct values, in order of appearance, and each case's index into them."""

    codes: NDArray[Any]
    spellings: list[str]
    first_places: list[int]
    refuse: Refuse

    @cached_property
    def values(self) -> list[str]:
        return list(map(category, self.spellings))

    def each(self, meanings: Sequence[Any]) -> NDArray[Any]:
        """For every case, what its value means."""
        return np.take(np.array(meanings), self.codes)


class Coder:
    """Gives one code to all the spellings of a value."""

    def __init__(self) -> None:
        self.spellings: list[str] = []
        self.first_places: list[int] = []
        self._by_value: dict[str, int] = {}

    def code(self, text: str, place: int) -> int:
        code = self._by_value.setdefault(category(text), len(self.spellings))
        if code == len(self.spellings):
            self.spellings.append(plain_text(text).strip('"'))
            self.first_places.append(place)
        return code


def _distinct(values: Iterable[Any]) -> tuple[list[Any], NDArray[np.intp], NDArray[np.intp]]:
    """The distinct values, where each first stands, and each case's index into them."""
    array = np.asarray(values) if hasattr(values, "dtype") else None
    if array is not None and array.dtype.kind in "biuf":
        distinct = np.unique(array)
        indices = np.searchsorted(distinct, array)
        found = distinct.tolist()
    else:
        seen: dict[Any, int] = {}
        items = values if array is None else array.tolist()
        indices = np.fromiter((seen.setdefault(item, len(seen)) for item in items), np.intp)
        found = list(seen)
    first = np.full(len(found), len(indices))
    np.minimum.at(first, indices, np.arange(len(indices)))
    return found, first, indices


def coded(values: Iterable[Any], name: str) -> Coded:
    """A list, a NumPy array or a pandas column, which messages call `name`."""

    def refuse(place: int | None, problem: str) -> NoReturn:
        as_keywords = re.sub(r"(?<= )--(?=\w)(\w+)", r"`\1`", problem)
        raise InvalidValueError(f"{name}{'' if place is None else [place]}: {as_keywords}.")

    if isinstance(values, str | bytes) or getattr(values, "ndim", 1) != 1:
        refuse(None, "give one value for each case")
    try:
        found, first, indices = _distinct(values)
    except TypeError:
        refuse(None, "give one number or text for each case")
    coder, codes = Coder(), np.zeros(len(found), np.min_scalar_type(len(found)))
    for at in np.argsort(first):
        value = found[at]
        absent = value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))
        codes[at] = coder.code("" if absent else str(value), int(first[at]))
    return Coded(np.take(codes, indices), coder.spellings, coder.first_places, refuse)


def _refuse_missing(column: Coded, what: str, advice: str) -> None:
    missing = [value in MISSING and not (value == "-" and "+" in column.values) for value in column.values]
    if any(missing):
        column.refuse(
            column.first_places[missing.index(True)],
            f"the {what} is missing, for {column.each(missing).sum():,} of {len(column.codes):,} cases. {advice}",
        )


def _are_yes_or_no(values: Iterable[str]) -> bool:
    return {*values} <= YES | NO and not {"0", "-1"} <= {*values}


def yes_values(labels: Coded, positive: object = None) -> list[bool]:
    """Which of the distinct labels are a real yes."""
    _refuse_missing(labels, "label", _KEEP_THE_SAMPLE_HONEST)
    values, found = labels.values, listed(labels.spellings, 12)
    wanted = "1" if positive is None else category(str(positive))
    if _are_yes_or_no(values) and wanted in YES | NO:
        return [(value in YES) == (wanted in YES) for value in values]
    if len(values) > 2:
        known = (YES | NO) & {*values}
        odd = next((at for at, value in enumerate(values) if len(known) > 1 and value not in known), 2)
        labels.refuse(
            labels.first_places[odd],
            f"the label {labels.spellings[odd][:40]!r} is one too many. There must be two, and there are {found}. "
            "If one stands for a label that is not known, find that out: leaving such cases out can approve a bad "
            "threshold. If the score is the confidence in a predicted class, give that class with --predicted",
        )
    if positive is None:
        labels.refuse(None, f"the labels are {found}. Say which of them is a real yes, with --positive")
    if wanted not in values:
        labels.refuse(None, f"no label is {str(positive)!r}, only {found}. Check its spelling, and the sample")
    return [value == wanted for value in values]


def real_yeses(labels: Coded, positive: object = None) -> NDArray[np.bool_]:
    return labels.each(yes_values(labels, positive))


def right_predictions(labels: Coded, predicted: Coded) -> NDArray[np.bool_]:
    _refuse_missing(labels, "label", _KEEP_THE_SAMPLE_HONEST)
    _refuse_missing(predicted, "predicted class", "Give the class that the model chose for each")
    truths, guesses = labels.values, predicted.values
    if _are_yes_or_no(truths) and _are_yes_or_no(guesses):
        truths, guesses = ([str(value in YES) for value in values] for values in (truths, guesses))
    if not {*truths} & {*guesses}:
        predicted.refuse(
            None,
            f"no predicted class ({listed(predicted.spellings, 5)}) is among the labels "
            f"({listed(labels.spellings, 5)}). Spell the classes alike in both, or check --predicted and --label",
        )
    number = {value: np.int32(at) for at, value in enumerate({*truths, *guesses})}
    right: NDArray[np.bool_] = labels.each([number[one] for one in truths]) == predicted.each(
        [number[one] for one in guesses]
    )
    return right


def _unchecked(flags: Coded, types: Coded | None) -> str:
    """The cases that nobody looked at. Where some flags say no in so many words, a type with none was skipped."""
    if flags.values == [""]:
        return "every case"
    if types and "" in flags.values and NO & {*flags.values}:
        filled = np.bincount(types.codes[flags.codes != flags.values.index("")], minlength=len(types.spellings))
        return "" if filled.all() else f"every case of {types.spellings[filled.argmin()] or NO_TYPE!r}"
    return ""


def unmarked_as_severe(flags: Coded) -> int:
    """A blank means no where only the severe cases are marked. Beside a written no, it means that nobody has said."""
    is_unknown = "" in flags.values and NO & {*flags.values}
    return int((flags.codes == flags.values.index("")).sum()) if is_unknown else 0


def severe_flags(flags: Coded, types: Coded | None = None) -> NDArray[np.bool_]:
    if cases := _unchecked(flags, types):
        flags.refuse(
            None,
            f"the severe flag is blank for {cases}, which is no evidence that none is severe. "
            "Write 0 where a case was checked and is not severe, or leave out --severe",
        )
    for value, place in zip(flags.values, flags.first_places, strict=True):
        if value not in YES | NO | {"", "severe"}:
            flags.refuse(place, f"the severe flag holds {value[:40]!r}. Use 1 or 0, yes or no, or a blank for no")
    severe = YES | {"severe"} | ({""} if unmarked_as_severe(flags) else set())
    return flags.each([value in severe for value in flags.values])


def record_types(types: Coded) -> list[str]:
    for name, place in zip(types.spellings, types.first_places, strict=True):
        if len(name) > LONGEST_TYPE:
            types.refuse(
                place, f"the record type is over the limit of {LONGEST_TYPE} characters. Shorten it, or check --by"
            )
    if types.values[1:2] == [""] and (types.codes == 1).mean() > _MOSTLY_BLANK:
        types.refuse(
            types.first_places[1],
            "the record type is blank here and for most cases, as merged cells leave it. Fill it in on every row",
        )
    return [name or NO_TYPE for name in types.spellings]
