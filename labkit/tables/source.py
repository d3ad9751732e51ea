"""A large text file, gzipped or not, as a stream of bytes or of lines."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from labkit.errors import LabkitError
from labkit.tables.delimited import LONGEST_LINE
from labkit.tables.text import UTF_8, encoding_of, unreadable_text

MOST_BYTES = 4 * 2**30
Progress = Callable[[int, int], None]
_SAMPLE_BYTES = 2**18


class Source:
    def __init__(self, path: Path, progress: Progress, encoding: str | None) -> None:
        self.path, self.progress, self.given = path, progress, encoding
        with path.open("rb") as file:
            self.gzipped = file.read(2) == b"\x1f\x8b"
        with self.stream() as stream:
            sample = next(self._blocks(stream), b"")
        self.encoding, self._settled = encoding_of(sample, path, encoding), bool(encoding) or not sample.isascii()
        try:
            self.start = sample.decode(self.encoding, "replace")
        except UnicodeError as error:
            raise unreadable_text(path, encoding) from error
        if len(sample) >= _SAMPLE_BYTES and self.start.count("\n") > 1:
            self.start = self.start[: self.start.rindex("\n") + 1]
        if "\0" in self.start[:1000]:
            raise unreadable_text(path, encoding)

    @contextmanager
    def stream(self) -> Iterator[Any]:
        with pa.OSFile(str(self.path)) as self._file:
            try:
                yield pa.CompressedInputStream(self._file, "gzip") if self.gzipped else self._file
            except OSError as error:
                if not self.gzipped:
                    raise
                raise LabkitError(f"{self.path} is a damaged or unfinished gzip file. Copy it again.") from error

    def advance(self, unpacked: int) -> None:
        """Reports progress. A small gzip file can hold more than the limit."""
        if unpacked > MOST_BYTES:
            raise LabkitError(
                f"{self.path} unpacks to more than the limit of {MOST_BYTES // 2**20:,} MB. Analyze a random sample."
            )
        size = self.path.stat().st_size
        self.progress(min(unpacked // (4 if self.gzipped else 1), size), size)  # Gzip leaves about a quarter.

    def _blocks(self, stream: Any) -> Iterator[bytes]:
        """Each ends on a whole character."""
        file = io.BufferedReader(stream)
        while block := file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES):
            yield block[: len(block) // 2 * 2] if b"\0" in block[:1000] else block

    def settle_encoding(self) -> bool:
        """Any encoding fits plain ASCII, so looks for the first part that is not. Returns whether that changed it."""
        if self._settled:
            return False
        self._settled = True
        with self.stream() as stream:
            for number, block in enumerate(self._blocks(stream)):
                self.advance(number * _SAMPLE_BYTES)
                if not block.isascii():
                    self.encoding = encoding_of(block, self.path)
                    break
        return self.encoding != UTF_8

    def line_counts(self) -> Iterator[int]:
        """How many lines there are so far, block by block."""
        with self.stream() as stream:
            count = 0
            for number, block in enumerate(self._blocks(stream)):
                self.advance(number * _SAMPLE_BYTES)
                yield (count := count + block.count(b"\n"))

    def lines(self) -> Iterator[str]:
        with self.stream() as stream:
            file, read, due = io.TextIOWrapper(stream, self.encoding, "replace", newline=""), 0, 0
            for line in iter(partial(file.readline, LONGEST_LINE), ""):
                if (read := read + len(line)) > due:
                    due = read + _SAMPLE_BYTES
                    self.advance(read)
                    if len(line) == LONGEST_LINE:
                        raise LabkitError(
                            f"{self.path} has a line past the limit of {LONGEST_LINE // 2**20} MB. "
                            "Save it without its longest column."
                        )
                yield line
