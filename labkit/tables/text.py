"""Text from users' files."""

import codecs
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from itertools import filterfalse
from pathlib import Path

from labkit.errors import LabkitError
from labkit.spelling import fold, plain_text

UTF_8, WESTERN = "utf-8-sig", "cp1252"
_CODECS = {"utf-8": UTF_8, "utf-16le": "utf-16", "utf-16be": "utf-16", "windows-1252": WESTERN}
_RATE = re.compile(r"(\d*[.,]?\d+(?:[eE][+-]?\d{1,2})?)\s*(%?)")


def encoding_of(sample: bytes, path: Path, given: str | None = None) -> str:
    if given:
        return _CODECS.get(codecs.lookup(given).name, given)
    if sample.isascii():
        return UTF_8
    from bs4.dammit import UnicodeDammit

    # A byte-order mark, else the first of these that fits. Statistical detectors misread short files.
    reading = UnicodeDammit(sample, user_encodings=["utf-8", "windows-1252"])
    encoding = reading.original_encoding or "utf-8"
    if encoding not in _CODECS or reading.contains_replacement_characters:
        raise unreadable_text(path)
    return _CODECS[encoding]


def unreadable_text(path: Path, given: str | None = None) -> LabkitError:
    problem = f"is not text in {given}" if given else "is not text that labkit can read"
    return LabkitError(f"{path} {problem}. Save it as CSV UTF-8, or name its encoding with --encoding.")


def guess_notes(path: Path, texts: Iterable[str]) -> list[str]:
    """For a file read as Western for want of better: no detector can tell single-byte encodings apart."""
    examples = [plain_text(text)[:40] for text in list(dict.fromkeys(filterfalse(str.isascii, texts)))[:3]]
    note = (
        f"{path} is not UTF-8, so it was read as Western European (Windows-1252), giving {', '.join(examples)}. "
        "If that is garbled, run again with --encoding, such as gbk, shift_jis or cp1251."
    )
    return [note] if examples else []


def refuse_larger(path: Path, most_bytes: int) -> None:
    if path.stat().st_size > most_bytes:
        raise LabkitError(
            f"{path} is larger than the limit of {most_bytes // 2**20:,} MB. Check that it is the right file."
        )


def column_key(title: str) -> str:
    return re.sub(r"[\W_]", "", fold(unicodedata.normalize("NFKC", title)))


def to_rate(text: str) -> float | None:
    """`0.01`, `0,01` or `1%` as a number."""
    match = _RATE.fullmatch(unicodedata.normalize("NFKC", text).strip())
    return float(Decimal(match[1].replace(",", ".")) / (100 if match[2] else 1)) if match else None
