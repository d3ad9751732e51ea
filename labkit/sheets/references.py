"""The references in a formula as a file holds it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from labkit.model.formula import STRING_PATTERN
from labkit.sheets.address import AREA_PATTERN, SHEET_PATTERN, Address, Area, quote, reference, unquote
from labkit.sheets.book import Book

_TOKEN = re.compile(
    rf"{STRING_PATTERN}|#[A-Z/0]+[!?]?|(?P<function>[\w.]+)\(|(?P<mark>[(),{{}}])"
    rf"|(?:(?P<sheet>{SHEET_PATTERN})!)?(?:(?P<area>{AREA_PATTERN})(?![\w.(\[])|(?P<name>[^\W\d][\w.]*))"
    r"|[\d.]+(?:E[+-]?\d+)?"
)
_SPILL = re.compile(rf"(?:_xlfn\.)?ANCHORARRAY\((?:({SHEET_PATTERN})!)?({AREA_PATTERN})\)")
_PREFIXES = re.compile(r"^(?:_XLFN\.|_XLWS\.)+")
ONE_VALUE_FUNCTIONS = frozenset(
    [
        "ABS",
        "BETA.INV",
        "BETAINV",
        "IF",
        "IFERROR",
        "IFNA",
        "INT",
        "ISBLANK",
        "ISERROR",
        "ISNUMBER",
        "ISTEXT",
        "LN",
        "NOT",
        "POWER",
        "ROUND",
        "ROUNDDOWN",
        "ROUNDUP",
        "SINGLE",
        "SQRT",
    ]
)
_CRITERIA = {
    "COUNTIF": (1,),
    "SUMIF": (1,),
    "AVERAGEIF": (1,),
    "COUNTIFS": range(1, 255, 2),
    "SUMIFS": range(2, 255, 2),
}
_DEEPEST_NAME = 8


class Call(NamedTuple):
    function: str
    argument: int

    @property
    def is_criterion(self) -> bool:
        return self.argument in _CRITERIA.get(self.function, ())

    @property
    def wants_one_value(self) -> bool:
        return not self.function or self.function in ONE_VALUE_FUNCTIONS or self.is_criterion


class Token(NamedTuple):
    span: tuple[int, int]
    calls: tuple[Call, ...]
    """The calls that enclose it, outermost first. A plain bracket has no function."""
    function: str = ""
    area: Area | None = None
    name: str = ""
    """The key in `Book.names` that a name would have if it belonged to the sheet."""


@lru_cache(maxsize=4096)
def tokens(formula: str, home: str) -> tuple[Token, ...]:
    """The functions, areas and names of a formula on the sheet `home`. An array constant is the function `{`."""
    return tuple(_scan(formula, home))


def _scan(formula: str, home: str) -> Iterator[Token]:
    calls: tuple[Call, ...] = ()
    for match in _TOKEN.finditer(formula):
        function, mark, sheet, area, name = match.groups()
        if function or mark in ("(", "{"):
            function = _PREFIXES.sub("", function.upper()) if function else mark.strip("(")
            if function:
                yield Token(match.span(), calls, function)
            calls += (Call(function, 0),)
        elif mark and calls:
            calls = calls[:-1] + ((Call(calls[-1].function, calls[-1].argument + 1),) if mark == "," else ())
        elif area:
            yield Token(match.span(), calls, area=Area.on(unquote(sheet) if sheet else home, area))
        elif name:
            yield Token(match.span(), calls, name=f"{unquote(sheet) if sheet else home}!{name}".lower())


def _spilled_range(match: re.Match[str], book: Book, home: str) -> str:
    anchor = Area.on(unquote(match[1]) if match[1] else home, match[2])
    area = book.at(Address(anchor.sheet, anchor.top, anchor.left)).array or anchor
    return f"{quote(area.sheet)}!{area.a1}"


def with_addresses(formula: str, book: Book, at: Address, *, array: bool, depth: int = 0) -> str:
    """The formula with each name and spill reference replaced by its cells.

    Outside an array formula, a column given where one value belongs means its cell in this row.
    """
    if "ANCHORARRAY" in formula:
        formula = _SPILL.sub(lambda match: _spilled_range(match, book, at.sheet), formula)
    text, position = "", 0
    for token in tokens(formula, at.sheet):
        area, replacement = token.area, None
        if token.name and (meaning := book.names.get(token.name) or book.names.get(token.name.rpartition("!")[2])):
            area = Area.parse(meaning)
            if area or depth < _DEEPEST_NAME:
                replacement = meaning if area else f"({with_addresses(meaning, book, at, array=True, depth=depth + 1)})"
        if area and area.left == area.right and area.top != area.bottom and area.top <= at.row <= area.bottom:
            single = token.calls and token.calls[-1].function == "SINGLE"
            if single or (not array and all(call.wants_one_value for call in token.calls)):
                replacement = reference([Address(area.sheet, at.row, area.left)])
        if token.function == "SINGLE":
            replacement = "("
        if replacement:
            text, position = text + formula[position : token.span[0]] + replacement, token.span[1]
    return text + formula[position:]


def skeleton(formula: str, book: Book, at: Address) -> list[object]:
    """A formula's structure, the same however an application spells it. The wording of messages is left out."""
    text = re.sub(STRING_PATTERN, lambda match: '""' if match[0] == '""' else '"."', formula)
    text, parts = with_addresses(text, book, at, array=True), list[object]()
    position = 0
    for token in tokens(text, at.sheet):
        if token.area:
            parts += [text[position : token.span[0]], token.area]
            position = token.span[1]
    number = re.compile(r"\d+\.?\d*(?:E[+-]?\d+)?")
    return [
        number.sub(lambda match: repr(float(match[0])), part.replace(" ", "").upper())
        if isinstance(part, str)
        else part
        for part in (*parts, text[position:])
    ]
