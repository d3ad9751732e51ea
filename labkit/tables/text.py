"""Text from users' files."""

import re
import unicodedata
from decimal import Decimal
from pathlib import Path

from labkit.errors import LabkitError

UTF_8 = "utf-8-sig"
_CODECS = {"utf-8": UTF_8, "utf-16le": "utf-16", "utf-16be": "utf-16", "windows-1252": "cp1252"}
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u200b\ufeff\ufffe\uffff]")
_RATE = re.compile(r"(\d*[.,]?\d+(?:[eE][+-]?\d{1,2})?)\s*(%?)")


def encoding_of(sample: bytes, path: Path) -> str:
    if not sample:
        return UTF_8
    from bs4.dammit import UnicodeDammit

    # A byte-order mark, else the first of these that fits. Statistical detectors misread short files.
    reading = UnicodeDammit(sample, user_encodings=["utf-8", "windows-1252"])
    encoding = reading.original_encoding or "utf-8"
    if encoding not in _CODECS or reading.contains_replacement_characters:
        raise LabkitError(f"{path} is not a text file that labkit can read. Save it as CSV UTF-8.")
    return _CODECS[encoding]


def refuse_larger(path: Path, most_bytes: int) -> None:
    if path.stat().st_size > most_bytes:
        raise LabkitError(
            f"{path} is larger than the limit of {most_bytes // 2**20:,} MB. Check that it is the right file."
        )


def read_text(path: Path, most_bytes: int) -> str:
    refuse_larger(path, most_bytes)
    data = path.read_bytes()
    return data.decode(encoding_of(data, path))


def plain_text(text: str) -> str:
    """One line, with single spaces and nothing that a workbook cannot hold."""
    return " ".join(_UNPRINTABLE.sub(" ", unicodedata.normalize("NFC", text)).split())


def fold(text: str) -> str:
    """For matching headers and labels, whatever their letter case and spacing."""
    return plain_text(text).casefold()


def column_key(title: str) -> str:
    return re.sub(r"[\W_]", "", fold(unicodedata.normalize("NFKC", title)))


def to_rate(text: str) -> float | None:
    """`0.01`, `0,01` or `1%` as a number."""
    match = _RATE.fullmatch(unicodedata.normalize("NFKC", text).strip())
    return float(Decimal(match[1].replace(",", ".")) / (100 if match[2] else 1)) if match else None
