"""Chosen columns of a large table, a batch at a time."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from labkit.errors import LabkitError
from labkit.tables.cell_text import as_numpy, text_array
from labkit.tables.delimited import Row, SplitError, csv_rows, is_number, split_lines, unescaped
from labkit.tables.grid import count_hidden_rows, sheet_rows
from labkit.tables.header import COMMENT, TOP_ROWS, Header, HeaderScore, text_header
from labkit.tables.source import Source
from labkit.tables.text import UTF_8, WESTERN

MOST_ROWS = 20_000_000
BLOCK_BYTES, ROWS_PER_BATCH = 4 * 2**20, 50_000
Result = TypeVar("Result")


class Batch(NamedTuple):
    rows: NDArray[np.int64]
    """As a spreadsheet would number them. Empty rows and comments are left out."""
    columns: dict[int, Any]
    """Arrow arrays of text or of numbers, by position."""


Job = Callable[[Iterator[Batch]], Result]


class IrregularError(Exception):
    """Arrow is fast, but takes only regular files."""


class Table(ABC):
    path: Path
    titles: Row
    top: list[Row]
    """The first rows below the header, which show what each column holds."""
    guessed_encoding = False

    @abstractmethod
    def read(self, wanted: Sequence[int], job: Job[Result]) -> Result:
        """What `job` makes of the batches. It starts again if the file turns out to need a more careful reading."""

    def sample(self, at: int) -> list[str]:
        return [row[at] for row in self.top if at < len(row) and row[at].strip()]

    def hidden_rows(self) -> int:
        return 0

    def refuse_more_rows(self, count: int) -> None:
        if count > MOST_ROWS:
            raise LabkitError(
                f"{self.path} has more than the limit of {MOST_ROWS:,} rows. Analyze a random sample of it."
            )

    def _from_rows(self, rows: Iterable[Row], header: Header, wanted: Sequence[int]) -> Iterator[Batch]:
        shift, start = int(header.row_names), header.index + 1
        width, places = len(header.cells) + shift, [at + shift for at in wanted]
        first = [] if shift else self.sample(0)
        numbers_first = bool(first) and all(map(is_number, first))
        numbered = enumerate(islice(rows, start, None), start + 1)
        while True:
            numbers, cells, number, size = [], [], 0, 0
            for number, row in islice(numbered, ROWS_PER_BATCH):
                if len(row) != width or row[0][:1] in "#" or row[0].isspace():
                    if not "".join(row).strip() or _is_comment(row, width, places, numbers_first=numbers_first):
                        continue
                    self._refuse_misfit(number, row, width, header)
                    row += [""] * (width - len(row))
                numbers.append(number)
                cells.append(picked := [row[at] for at in places])
                if (size := size + sum(map(len, picked))) > BLOCK_BYTES:
                    break
            if not number:
                return
            self.refuse_more_rows(number - start)
            if numbers:
                yield Batch(
                    np.array(numbers), dict(zip(wanted, map(text_array, zip(*cells, strict=True)), strict=True))
                )

    def _refuse_misfit(self, number: int, row: Row, width: int, header: Header) -> None:
        if "".join(row[width:]).strip():
            raise SplitError(
                f"{self.path}, row {number}: it has more cells than the header. "
                f"Put any value that contains {header.separator!r} in quotation marks."
            )
        if len(row) < width and (header.row_names or header.separator == " "):
            raise SplitError(f"{self.path}, row {number}: it has fewer cells than the others. Fill each gap with NA.")


def _is_comment(row: Row, width: int, wanted: Sequence[int], *, numbers_first: bool) -> bool:
    """A case may start with # too, in an ID or a text."""
    if not COMMENT.match(row[0]):
        return row[0].startswith("#") and len(row) == 1
    return len(row) != width or numbers_first or not any(is_number(row[at]) for at in wanted)


class SheetTable(Table):
    def __init__(self, path: Path, score: HeaderScore) -> None:
        self.path, (self.header, self.rows) = path, sheet_rows(path, score)
        self.titles, self.top = self.header.cells, list(islice(self.rows(), self.header.index + 1, TOP_ROWS))

    def read(self, wanted: Sequence[int], job: Job[Result]) -> Result:
        return job(self._from_rows(self.rows(), self.header, wanted))

    def hidden_rows(self) -> int:
        return count_hidden_rows(self.path)


class TextTable(Table):
    def __init__(self, source: Source, score: HeaderScore) -> None:
        self.path, self.source = source.path, source
        self.header = header = text_header(source.start, score, source.path, from_programs=True)
        rows = split_lines(unescaped(io.StringIO(source.start, newline="")), header.separator)
        below = islice(rows, header.index + 1, header.index + TOP_ROWS)
        self.titles, self.top = (
            header.cells,
            [row[header.row_names :] for row in below if not COMMENT.match("".join(row[:1]))],
        )

    def read(self, wanted: Sequence[int], job: Job[Result]) -> Result:
        try:
            return job(self._from_arrow(wanted))
        except IrregularError:
            return self.read(wanted, job) if self.source.settle_encoding() else self._read_carefully(wanted, job)
        finally:
            self.guessed_encoding = self.source.encoding == WESTERN and not self.source.given

    def _read_carefully(self, wanted: Sequence[int], job: Job[Result]) -> Result:
        """By the first convention for quotation marks under which every row fits the header."""
        for count in self.source.line_counts():  # This reading is slow, so a file that is too long is refused first.
            self.refuse_more_rows(count - self.header.index - 1)
        lines, rows = self.source.lines, partial(csv_rows, separator=self.header.separator, path=self.path)
        readings, failures = [rows(lines()), rows(unescaped(lines()))], []
        if self.header.separator == "\t":
            readings.append(rows(lines(), quoted=False))
        for reading in readings:
            try:
                return job(self._from_rows(reading, self.header, wanted))
            except SplitError as error:
                failures.append(error)
        raise failures[0]

    def _from_arrow(self, wanted: Sequence[int]) -> Iterator[Batch]:
        shift, start = int(self.header.row_names), self.header.index + 1
        names, count = list(map(str, range(len(self.titles) + shift))), 0
        reading = pyarrow.csv.ReadOptions(
            column_names=names,
            skip_rows_after_names=start,
            block_size=BLOCK_BYTES,
            encoding="utf8" if self.source.encoding == UTF_8 else self.source.encoding,
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.header.separator, newlines_in_values=True, ignore_empty_lines=False
        )
        converting = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
        try:
            with self.source.stream() as stream:
                for number, batch in enumerate(pyarrow.csv.open_csv(stream, reading, parsing, converting)):
                    self.refuse_more_rows(count := count + batch.num_rows)
                    self.source.advance(number * BLOCK_BYTES)
                    _refuse_irregular(batch.columns)
                    rows = np.arange(start + count - batch.num_rows, start + count) + 1
                    columns = {at: batch.column(at + shift) for at in wanted}
                    yield from _without_empty_rows(Batch(rows, columns), batch.columns)
        except (pa.ArrowInvalid, UnicodeError) as error:
            raise IrregularError from error


def _refuse_irregular(columns: Sequence[Any]) -> None:
    """A comment, or a cell of several lines, which may be rows that a quotation mark swallowed."""
    texts = [column.buffers()[2].to_pybytes() for column in columns]
    if any(b"\n" in text or b"\r" in text for text in texts) or (
        b"#" in texts[0] and pc.any(pc.match_substring_regex(columns[0], f"^{COMMENT.pattern}")).as_py()
    ):
        raise IrregularError


def _without_empty_rows(batch: Batch, every_column: Sequence[Any]) -> Iterator[Batch]:
    narrowest = min(batch.columns.values(), key=lambda column: column.nbytes)
    if not as_numpy(pc.binary_length(pc.utf8_trim_whitespace(narrowest))).all():
        filled = reduce(pc.or_, (pc.match_substring_regex(column, r"[^\s\x{A0}]") for column in every_column))
        batch = Batch(batch.rows[as_numpy(filled)], {at: pc.filter(one, filled) for at, one in batch.columns.items()})
    if len(batch.rows):
        yield batch
