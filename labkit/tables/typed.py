"""Parquet and JSON Lines, whose columns have types, and whose rows are numbered from 1."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labkit.errors import LabkitError
from labkit.tables.cell_text import as_text, text_array
from labkit.tables.columns import BLOCK_BYTES, Batch, IrregularError, Job, Result, Table
from labkit.tables.header import TOP_ROWS, Header, refuse_wide
from labkit.tables.roles import by_name_or_position
from labkit.tables.source import Progress, Source

_ROWS_PER_BATCH, _BYTES_PER_BATCH = 2**18, 2**26


def _numbered(table: Table, batches: Iterable[Any], wanted: Sequence[int]) -> Iterator[Batch]:
    count = 0
    for batch in batches:
        table.refuse_more_rows(count := count + batch.num_rows)
        if batch.num_rows:
            columns = {at: _plain(batch.column(table.titles[at])) for at in wanted}
            yield Batch(np.arange(count - batch.num_rows, count) + 1, columns)


def _plain(column: Any) -> Any:
    """Text, unless it is already what a score needs. As text, a 32-bit 0.7 is 0.7, and so reaches that threshold."""
    if pa.types.is_nested(column.type):
        return text_array([_cell_text(one.as_py())[:40] for one in column])
    if pa.types.is_float16(column.type):
        column = pc.cast(column, pa.float32())
    return column if column.type == pa.float64() and not column.null_count else as_text(column)


class ParquetTable(Table):
    def __init__(self, path: Path, progress: Progress) -> None:
        self.path, self.progress = path, progress
        with self._opened() as file:
            self.refuse_more_rows(file.metadata.num_rows)
            self.titles = file.schema_arrow.names
            refuse_wide(path, [self.titles])
            first = next(file.iter_batches(TOP_ROWS, columns=self.titles), None)
            self.top = [list(map(_cell_text, row.values())) for row in first.to_pylist()] if first else []

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        from pyarrow.parquet import ParquetFile

        try:
            with pa.OSFile(str(self.path)) as file:
                yield ParquetFile(file, buffer_size=2**16, pre_buffer=False)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError, KeyError) as error:
            raise LabkitError(f"{self.path} is not a whole Parquet file of plain columns. Write it again.") from error

    def _batches(self, wanted: Sequence[int]) -> Iterator[Batch]:
        widest = max((sum(len(row[at]) for at in wanted) for row in self.top), default=0)
        with self._opened() as file:
            size = min(_ROWS_PER_BATCH, _BYTES_PER_BATCH // (widest + 1) + 1)
            batches = file.iter_batches(size, columns=[self.titles[at] for at in wanted])
            for batch in _numbered(self, batches, wanted):
                yield batch
                self.progress(int(batch.rows[-1]), file.metadata.num_rows)

    def read(self, wanted: Sequence[int], job: Job[Result]) -> Result:
        return job(self._batches(wanted))


def _cell_text(value: object) -> str:
    return "" if value is None else str(value)


class JsonLinesTable(Table):
    def __init__(self, source: Source, names: Sequence[str]) -> None:
        self.path, self.source = source.path, source
        self.first = list(islice(self._records(), TOP_ROWS))
        for name in names:
            # A key such as "severe" may stand only in the few records where it is true.
            if not any(by_name_or_position(name, list(record)) for record in self.first):
                self.first += islice((one for one in self._records(holding=name) if name in one), 1)
        self.titles = list(dict.fromkeys(key for record in self.first for key in record))
        refuse_wide(self.path, [self.titles])
        self.top = [[_cell_text(record.get(title)) for title in self.titles] for record in self.first]

    @staticmethod
    def fits(source: Source) -> bool:
        start = "".join(source.start[:200].split())
        return start.startswith(('{"', '[{"'))

    def _records(self, holding: str = "") -> Iterator[dict[str, Any]]:
        number = 0
        for count, line in enumerate(self.source.lines(), 1):
            self.refuse_more_rows(count)
            number += not line.isspace()
            if holding not in line or line.isspace():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            # By default, pandas writes a whole table as one object of columns.
            if not isinstance(record, dict) or (
                record and all(isinstance(one, dict | list) for one in record.values())
            ):
                raise LabkitError(
                    f"{self.path}, row {number}: it is not one whole JSON object. Save the file as JSON Lines, with "
                    'a case to a line; in pandas, to_json(orient="records", lines=True).'
                )
            yield record

    def _type(self, title: str) -> Any:
        kinds = {type(record.get(title)) for record in self.first}
        return (
            pa.float64()
            if float in kinds
            else pa.int64()
            if int in kinds
            else pa.bool_()
            if bool in kinds
            else pa.string()
        )

    def _from_arrow(self, wanted: Sequence[int]) -> Iterator[Batch]:
        from pyarrow.json import ParseOptions, ReadOptions, open_json

        schema = pa.schema([(self.titles[at], self._type(self.titles[at])) for at in wanted])
        parsing = ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
        try:
            with self.source.stream() as stream:
                batches = open_json(stream, ReadOptions(block_size=BLOCK_BYTES), parsing)
                for number, batch in enumerate(_numbered(self, batches, wanted)):
                    self.source.advance(number * BLOCK_BYTES)
                    for column in batch.columns.values():
                        column.validate(full=True)
                    yield batch
        except pa.ArrowInvalid as error:
            raise IrregularError from error

    def read(self, wanted: Sequence[int], job: Job[Result]) -> Result:
        try:
            return job(self._from_arrow(wanted))
        except IrregularError:
            self.source.settle_encoding()
        # The first cell keeps a record from being taken for a comment or an empty row.
        rows = (["record", *(_cell_text(record.get(title)) for title in self.titles)] for record in self._records())
        return job(self._from_rows(rows, Header(self.titles, -1, row_names=True), wanted))
