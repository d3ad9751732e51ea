"""What a file's other columns say of how its cases were drawn. A sure sign stops an approval; others are doubts."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from labkit.labels import MISSING, NO, YES, category
from labkit.tables.cases import title_of
from labkit.tables.cell_text import as_numpy, as_text
from labkit.tables.columns import Batch, Table
from labkit.tables.delimited import is_number
from labkit.tables.text import column_key

_IDS = {"id", "caseid", "recordid", "rowid", "exampleid", "uuid"}
_SPLITS = {"split", "set", "subset", "partition", "dataset", "datasplit"}
_WEIGHTS = {"sampleweight", "sampleweights", "samplingweight", "caseweight"}
_COUNTS = {"weight", "weights", "n", "count", "freq", "frequency", "cases"}
_CHECKS = {"reviewed", "checked", "verified", "labelled", "labeled", "audited"}
_TYPES = {"type", "recordtype"}
_TRAINING = {"train", "training"}
_MOST_VALUES, _MANY_REPEATED, _MOST_IDS = 1000, 0.05, 100_000
_OR_REMOVE = "If that column means something else, save the file without it."


class Sign(NamedTuple):
    text: str
    sure: bool = False


def _repeated_ids(title: str, ids: Any, types: NDArray[np.uint8]) -> Iterator[Sign]:
    """One case may have a row under each record type."""
    encoded = pc.dictionary_encode(ids[:_MOST_IDS])
    codes, known = as_numpy(encoded.indices).astype(np.int64), as_numpy(pc.binary_length(ids[:_MOST_IDS])) > 0
    keys = (codes * 256 + types[: len(codes)])[known]
    if (spare := len(keys) - len(np.unique(keys))) > max(1, _MANY_REPEATED * len(keys)):
        yield Sign(
            f"{spare / len(keys):.0%} of the rows repeat another's {title!r}, which would make the evidence look "
            f"stronger than it is. Keep each case once. {_OR_REMOVE}",
            sure=True,
        )


def _from_values(title: str, values: set[str]) -> Iterator[Sign]:
    key, varies = column_key(title), len(values) > 1 and all(map(is_number, values))
    if key in _SPLITS and values & _TRAINING:
        advice = "Keep only the cases that it never saw."
        yield Sign(f"{title!r} says that the model was trained on some of these cases. {advice} {_OR_REMOVE}", True)
    elif key in _WEIGHTS and varies:
        advice = "The bounds need a random sample, with a row for each case."
        yield Sign(f"{title!r} says that some rows stand for more cases than others. {advice} {_OR_REMOVE}", True)
    elif key in _COUNTS and varies:
        yield Sign(f"Each row counts as one case. If {title!r} says how many it stands for, no figure here holds.")
    elif key in _TYPES and len(values) > 1:
        yield Sign(f"All of {title!r} are pooled, so a rare one may be over the limit unseen. Give --by.")
    elif key in _CHECKS and values & NO and values <= YES | NO:
        yield Sign(f"{title!r} is no for some cases. If their labels were filled in unseen, errors are hidden.")


def signs(table: Table, taken: Collection[int], types: NDArray[np.uint8]) -> list[Sign]:
    telling = _IDS | _SPLITS | _WEIGHTS | _COUNTS | _CHECKS | (set() if types.any() else _TYPES)
    keys = {
        at: key for at, title in enumerate(table.titles) if at not in taken and (key := column_key(title)) in telling
    }
    ids = {at for at, key in keys.items() if key in _IDS}
    # Types that differ in the first rows need no second reading of the file.
    first = {at: {*map(category, table.sample(at))} - MISSING for at, key in keys.items() if key in _TYPES}
    unsettled = {at for at in keys.keys() - ids if len(first.get(at, ())) < 2}
    values = first | {at: set[str]() for at in unsettled}

    def job(batches: Iterator[Batch]) -> list[Sign]:
        """IDs are compared in the first batch only, since there may be millions."""
        found: list[Sign] = []
        for number, (_, columns) in enumerate(batches):
            for at in ids if not number else ():
                found += _repeated_ids(title_of(table, at), as_text(columns[at]), types)
            if not unsettled:
                break
            for at in unsettled:
                if len(seen := values[at]) < _MOST_VALUES:
                    seen.update(map(category, as_text(pc.unique(columns[at]))[:_MOST_VALUES].to_pylist()))
        return found

    found = table.read(sorted(ids | unsettled), job) if ids | unsettled else []
    found += [sign for at, seen in values.items() for sign in _from_values(title_of(table, at), seen - MISSING)]
    if hidden := table.hidden_rows():
        found.append(Sign(f"The file has {hidden:,} rows hidden, as by a filter. Hidden cases are counted too."))
    return found
