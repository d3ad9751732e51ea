"""Formulas over names: finding the names, renaming them, and building sentences."""

import re
from collections.abc import Callable, Container, Iterable, Mapping
from decimal import ROUND_HALF_UP, Context, Decimal
from enum import StrEnum
from functools import lru_cache
from string import Formatter
from typing import NamedTuple

from labkit.model.values import Value, as_text
from labkit.model.words import term_id
from labkit.numbers.require import is_number

STRING_PATTERN = r'"(?:[^"]|"")*"'
_TOKEN = re.compile(rf"{STRING_PATTERN}|(@?)\b([a-z][a-z0-9_]*)(?:\[(-?\d*)(:?)(-?\d*)\])?")
_TERM = re.compile(rf"{STRING_PATTERN}|\b([A-Z][a-z]\w*\.[A-Z][A-Z0-9_]*)")
_LONGEST_LITERAL = 250
# Added before rounding, so that every application takes an exact half the same way.
_NUDGE = 1e-9
_WIDE = Context(prec=60)


class Reference(NamedTuple):
    name: str
    this_row: bool
    rows: slice


@lru_cache(maxsize=8192)
def parse(formula: str) -> tuple[str | Reference, ...]:
    """The formula as plain text and references, in turn."""
    parts: list[str | Reference] = []
    position = 0
    for match in _TOKEN.finditer(formula):
        at, name, start, colon, stop = match.groups()
        if name:
            first, last = int(start) if start else None, int(stop) if stop else None
            rows = slice(first, last if colon or first is None else first + 1 or None)
            parts += [formula[position : match.start()], Reference(name, bool(at), rows)]
            position = match.end()
    return (*parts, formula[position:])


@lru_cache(maxsize=8192)
def _names(formula: str) -> tuple[str, ...]:
    return tuple({part.name: None for part in parse(formula) if isinstance(part, Reference)})


def names_in(formulas: Iterable[str]) -> list[str]:
    return list({name: None for formula in formulas for name in _names(formula)})


def rename(formula: str, names: Mapping[str, str]) -> str:
    return _TOKEN.sub(lambda m: m[0].replace(m[2], names[m[2]], 1) if m[2] in names else m[0], formula)


def inline(formula: str, present: Container[str], definition: Callable[[str], str]) -> str:
    """The formula with each absent name replaced by its definition. Empty where that cannot be done."""
    failed = False

    def spelt(match: re.Match[str]) -> str:
        nonlocal failed
        if not match[2] or match[2] in present:
            return match[0]
        inner = inline(definition(match[2]), present, definition)
        # A column's formula stands for one row only.
        failed |= not inner or (
            not match[1] and any(isinstance(one, Reference) and one.this_row for one in parse(inner))
        )
        return f"({inner})"

    text = _TOKEN.sub(spelt, formula.removeprefix("="))
    return "" if failed else text


def literal(value: Value) -> str:
    """A value as formula text. Whatever a string holds, it stays a string. A term stays a term, until it is worded."""
    if isinstance(value, StrEnum):
        return term_id(value)
    if is_number(value):
        return f"{value:.15G}"
    text = "" if value is None else str(value)
    pieces = [text[at : at + _LONGEST_LITERAL] for at in range(0, len(text), _LONGEST_LITERAL)] or [""]
    return "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)


@lru_cache(maxsize=8192)
def _around_terms(formula: str) -> tuple[str, ...]:
    """Plain text and terms, in turn."""
    parts, position = [], 0
    for match in _TERM.finditer(formula):
        if term := "Word.UNDEFINED" if match[0] == '"undefined"' else match[1]:
            parts += [formula[position : match.start()], term]
            position = match.end()
    return (*parts, formula[position:])


@lru_cache(maxsize=1024)
def _as_operand(label: str) -> str:
    text = literal(label)
    return f"({text})" if len(text) > _LONGEST_LITERAL else text


def with_terms(formula: str, label: Callable[[str], str]) -> str:
    """The formula with each term, such as `Verdict.PASSES`, as a string. `"undefined"` is a term too."""
    parts = list(_around_terms(formula))
    parts[1::2] = [_as_operand(label(term)) for term in parts[1::2]]
    return "".join(parts)


def strings_in(formula: str) -> list[str]:
    return [text[1:-1].replace('""', '"') for text in re.findall(STRING_PATTERN, formula.replace('"&"', ""))]


def first_of(cases: Iterable[tuple[str, str]], otherwise: str) -> str:
    """Nested IFs, which give the result of the first true condition."""
    for condition, result in reversed(list(cases)):
        otherwise = f"IF({condition},{result},{otherwise})"
    return otherwise


def _number_formula(name: str, spec: str) -> str:
    percent = spec.endswith("%")
    number = f"{name}{'*100' if percent else ''}+{_NUDGE:G}"
    fewest = first_of([(f"ROUND({number},4)=ROUND({number},{places})", str(places)) for places in (0, 2)], "4")
    shown = f"FIXED({number},{fewest if spec == 'g' else spec[1:-1] or 0})" + ('&"%"' if percent else "")
    return f"IF(ISNUMBER({name}),{shown},{name})"


def _number_text(value: float, spec: str) -> str:
    percent = spec.endswith("%")
    number = Decimal(repr(value * (100 if percent else 1) + _NUDGE))

    def rounded(places: int) -> Decimal:
        return number.quantize(Decimal(10) ** -places, ROUND_HALF_UP, _WIDE) + 0

    places = (
        next(places for places in (0, 2, 4) if rounded(places) == rounded(4)) if spec == "g" else int(spec[1:-1] or 0)
    )
    return f"{rounded(places):,f}" + ("%" if percent else "")


@lru_cache(maxsize=4096)
def sentence_formula(template: str) -> str:
    """The formula text that words `template` from live cells. FIXED works in every locale, and TEXT does not.

    A number's format is `n` (whole), `g` (0, 2 or 4 decimals, as it needs), or like `.2f` or `.1%`.
    """
    pieces = []
    for text, name, spec, _ in Formatter().parse(template):
        if text:
            pieces.append(literal(text))
        if name:
            pieces.append(_number_formula(name, spec) if spec else name)
    return "&".join(pieces) or '""'


def sentence_text(template: str, value_of: Callable[[str], Value]) -> str:
    """What `sentence_formula` should show, worded in Python."""
    pieces = []
    for text, name, spec, _ in Formatter().parse(template):
        value = value_of(name) if name else ""
        pieces += [text, _number_text(value, spec) if spec and is_number(value) else as_text(value)]
    return "".join(pieces)
