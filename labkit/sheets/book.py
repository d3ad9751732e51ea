"""A workbook's contents: formulas, stored values and defined names."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from labkit.model.values import Value
from labkit.sheets.address import Address, Area


class Cell(NamedTuple):
    value: Value = None
    """A constant, or the stored result of the formula."""
    formula: str = ""
    array: Area | None = None
    """The cells that an array or spilled formula fills."""


EMPTY = Cell()
ValueAt = Callable[[Address], Value]


@dataclass
class Book:
    sheets: list[str]
    cells: dict[Address, Cell]
    names: dict[str, str] = field(default_factory=dict)
    """What each name refers to, by its lower-case spelling; a sheet's own name is `sheet!name`."""

    def at(self, address: Address) -> Cell:
        return self.cells.get(address, EMPTY)

    def area(self, name: str) -> Area | None:
        """The cells that a workbook-level name covers; None when it is missing or broken."""
        area = Area.parse(self.names.get(name, ""))
        return area if area and area.sheet in self.sheets else None
