"""The looks of cells, the same in every lab. Every pair of ink and fill has a contrast of at least 4.5:1."""

from typing import NamedTuple

from labkit.model.fields import Tone

NAVY, INK, GREY, RULE = "17365D", "1F2933", "52606D", "D5DBE1"
PIXELS_PER_CHARACTER = 7
SERIES_COLOURS = ("1F5FA8", "D9730D", "52606D")


class Look(NamedTuple):
    size: int = 11
    bold: bool = False
    ink: str = INK
    fill: str | None = None
    box: str | None = None
    """The colour of a border all round."""
    underline: bool = False
    indent: int = 0
    open: bool = False
    """It may be typed in. All else that we supply is locked."""

    @property
    def padding(self) -> int:
        return 6 + 9 * self.indent


LOOKS = {
    "title": Look(18, bold=True, ink=NAVY),
    "heading": Look(13, bold=True, ink=NAVY),
    "text": Look(),
    "aside": Look(10, ink=GREY),
    "note": Look(10, ink=GREY, indent=1),
    "advice": Look(10, ink=GREY, indent=2),
    "status": Look(ink=GREY),
    "help": Look(10, fill="F1F4F7", box="9AA5B1", indent=1, open=True),
    "label": Look(underline=True),
    "header": Look(10, bold=True, ink="FFFFFF", fill=NAVY, indent=1),
    "input": Look(ink="0B3DB8", fill="FFF8DC", box="C9A94A", indent=1, open=True),
    "answer": Look(fill="EAF3FC", box="6D9BCF", indent=1, open=True),
    "entry": Look(9, fill="EAF3FC", box="6D9BCF", open=True),
    "optional entry": Look(9, box="B4C6DA", open=True),
    "entry header": Look(9, ink="FFFFFF", fill=NAVY, box=RULE),
    "optional header": Look(9, fill="E4E8EC", box="B4C6DA"),
    "pasted": Look(open=True, indent=1),
    "result": Look(underline=True, indent=1),
    "remark": Look(10, underline=True, indent=1),
    "finding": Look(bold=True, ink=NAVY),
    "ruled finding": Look(bold=True, ink=NAVY, underline=True),
    "progress": Look(10, bold=True, ink=NAVY),
}

TONES: dict[Tone, tuple[str, str | None]] = {
    "good": ("17662F", "E4F4E7"),
    "bad": ("9C1414", "FDE3E3"),
    "warn": ("7A3E00", "FFE9D1"),
    "quiet": (GREY, None),
    "next": ("FFFFFF", "1F5FA8"),
}
"""Ink and fill."""
