"""Most formulas need no rewriting beyond their names. The engine's tokens show that ten times sooner than a tree."""

from collections.abc import Container
from functools import lru_cache

from labkit.sheets.address import Address, Area, qualified
from labkit.sheets.book import Names
from labkit.sheets.functions import ASK_OF_A_FORMULA, ONE_VALUE, SPREAD_BY_ENGINE, TAKE_RANGES
from labkit.sheets.references import meaning
from labkit.sheets.syntax import function_name, tokens

_MARKS = frozenset(("+", "-", "*", "/", "^", "&", "%", "=", "<>", "<", "<=", ">", ">=", "TRUE", "FALSE"))
_ONE_VALUE = {
    **ONE_VALUE,
    **dict.fromkeys((*TAKE_RANGES, "ROWS"), ()),
    **dict.fromkeys((*ASK_OF_A_FORMULA, "ROW"), (0,)),
}


@lru_cache(maxsize=16384)
def as_is(formula: str, names: Names, at: Address, array: bool = False) -> str:
    """What `plain` would make of a formula that gives ranges only to functions that take them. Otherwise empty.

    In an array formula, what such a function is given may itself be applied to each cell.
    """
    parts = tokens(formula)
    # Of the innermost function: the arguments that take one value, and which of them this is.
    single: Container[int] = (0,)
    argument, in_call, outer = 0, False, list[tuple[Container[int], int, bool]]()
    for index, text in enumerate(parts):
        if text in _MARKS or text[0] == '"':
            continue
        if text == "," and in_call:
            argument += 1
        elif text == ")" and outer:
            single, argument, in_call = outer.pop()
        elif text[-1] == "(":
            outer.append((single, argument, in_call))
            if in_call := text != "(":
                if (function := function_name(text[:-1])) not in _ONE_VALUE:
                    return ""
                reduced = array and not single and function in SPREAD_BY_ENGINE
                single, argument, parts[index] = () if reduced else _ONE_VALUE[function], 0, f"{function}("
        elif not text[0].isdigit() or ":" in text:
            area = meaning(text, names, at)
            if not isinstance(area, Area) or (argument in single and area.size > 1):
                return ""
            parts[index] = qualified(area)
    return "".join(parts)
