"""Signs that a sample is not what its user thinks: scores that run backwards, and cases that are not fresh."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labkit.numbers.cases import Cases, Flags, Scores
from labkit.numbers.sample import Batch

_MOST_RANKED, _MOST_COMPARED = 2000, 200_000
_CLEAR, _CLEAR_WHEN_STARK, _STARK = 4, 2.8, 0.05
"""Standard errors under chance: rare enough that scores which tell nothing do not look reversed."""
_TELLING, _SOME_SIGN = 0.06, 2.33
_RUN, _FEWEST_COPIED, _FEWEST_UNLIKE, _MANY_COPIED = 16, 50, 16, 0.15
_FEWEST_VALUES, _TOO_ALIKE = 20, 1e-6
_FINEST, _ROOM_FOR_DRIFT, _FEW_SHARED = 9, 1.3, 0.02
_MIXER = np.uint64(0x9E3779B97F4A7C15)
Keys = NDArray[np.uint64]


class Ranking(NamedTuple):
    """Pairs of a real yes and a real no, and by how many more than half of them the yes scores higher."""

    pairs: int
    excess: float
    variance: float
    """Of `excess`, were the scores pure chance."""


def ranking(scores: Scores, positive: Flags) -> Ranking:
    yeses, nos = (np.sort(one[:: len(one) // _MOST_RANKED + 1]) for one in (scores[positive], scores[~positive]))
    pairs = len(yeses) * len(nos)
    wins = (nos.searchsorted(yeses).sum() + nos.searchsorted(yeses, "right").sum()) / 2
    return Ranking(pairs, float(wins) - pairs / 2, pairs * (len(yeses) + len(nos) + 1) / 12)


def reversed_share(rankings: Sequence[Ranking]) -> float | None:
    """The share of pairs in which the real yes scores higher (the AUC), if that is clearly under a half."""
    pairs, excess, variance = map(sum, zip(*rankings, strict=True))
    share = 0.5 + excess / max(1, pairs)
    return share if excess < -(_CLEAR_WHEN_STARK if share < _STARK else _CLEAR) * math.sqrt(variance) else None


def is_like_chance(one: Ranking) -> bool:
    """Whether there are cases enough to tell, and they show no sign that the scores know the labels."""
    noise = math.sqrt(one.variance)
    return 0 < noise < _TELLING * one.pairs and one.excess < _SOME_SIGN * noise


def _off_grid(values: Scores) -> bool:
    """Whether ascending, distinct scores are a model's own. A designed sample on a grid may repeat as it likes."""
    return len(values) >= _FEWEST_COPIED and len(np.unique(np.diff(values).astype(np.float32))) > len(values) / 2


def copies(ordered: Scores) -> int:
    """How many times over ascending scores hold every case, as after a join or a file appended to itself."""
    head = ordered[:_MOST_COMPARED]
    starts = np.flatnonzero(np.diff(head, prepend=-np.inf))
    times = int(np.gcd.reduce(starts))
    return times if times > 1 and _off_grid(head[starts]) else 1


def spare_copies(cases: Cases) -> int:
    """How many cases repeat another, where many do.

    Different cases that tie differ in their labels about as often as neighbours do. Copies never differ.
    """
    first = np.append(True, cases.ordered[1:] != cases.ordered[:-1])
    if np.count_nonzero(first) > (1 - _MANY_COPIED) * len(cases):
        return 0
    values, sizes = cases.ordered[first], np.diff(np.flatnonzero(first), append=len(cases))
    exposed = cases.exposed.searchsorted(values, "right") - cases.exposed.searchsorted(values)
    tied, mixed = sizes > 1, (exposed > 0) & (exposed < sizes)
    unlike_neighbours = (((exposed[1:] > 0) != (exposed[:-1] > 0)) & (tied[1:] | tied[:-1])).sum()
    spare = int(len(cases) - len(values) - sizes.max())
    copied = unlike_neighbours >= max(_FEWEST_UNLIKE, 20 * mixed.sum()) and spare >= _MANY_COPIED * len(cases)
    return spare if copied and _off_grid(values) else 0


def own_answers(scores: Scores, positive: Flags) -> tuple[float, float] | None:
    """The highest no and lowest yes, where a cut gives every label, with cases crowding it from both sides."""
    some, flags = scores[:: len(scores) // _MOST_RANKED + 1], positive[:: len(scores) // _MOST_RANKED + 1]
    if some[~flags].max(initial=-np.inf) >= some[flags].min(initial=np.inf):  # Spares nearly every sample a sort.
        return None
    nos, yeses = (np.unique(scores[one]) for one in (~positive, positive))
    if min(len(nos), len(yeses)) < _FEWEST_COPIED or nos[-1] >= yeses[0] or not _off_grid(nos):
        return None
    crowded = yeses[0] - nos[-1] < (yeses[_FEWEST_VALUES] - nos[-_FEWEST_VALUES]) / 4
    return (nos.item(-1), yeses.item(0)) if crowded else None


def _mixed(keys: Keys) -> Keys:
    product = keys * _MIXER
    product ^= product >> np.uint64(29)
    return product


def _decimals(scores: Scores) -> int:
    head = scores[:_MOST_RANKED]
    return next((places for places in range(_FINEST) if (head.round(places) == head).all()), _FINEST)


def _keys(batch: Batch, other: Batch) -> Keys:
    """One number for each case. Scores count only as finely as both keep them, so that a copy saved again matches."""
    keys = batch.positive.astype(np.uint64)
    for scores, others in zip(batch.models.values(), other.models.values(), strict=True):
        places = _decimals(others)
        alike = scores.round(places) if places < _decimals(scores) else scores
        keys = _mixed(keys) + (alike + 0.0).astype(np.float32).view(np.uint32)
    return _mixed(keys)


def _runs(keys: Keys) -> Keys:
    """One number for each run of 16 neighbouring cases."""
    for step in range(_RUN.bit_length() - 1):
        keys = _mixed(keys[: -(2**step)]) + keys[2**step :]
    return keys


def _counts(first: Keys, second: Keys) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """How often each key is in either. Large samples are thinned by key, which keeps a case with its twins."""
    if (largest := max(len(first), len(second))) > _MOST_COMPARED:
        most = np.uint64(2**64 * _MOST_COMPARED // largest)
        first, second = first[first < most], second[second < most]
    keys, places = np.unique(np.concatenate([first, second]), return_inverse=True)
    ones, others = (np.bincount(part, minlength=len(keys)) for part in np.split(places, [len(first)]))
    return ones, others


def _mostly_twins(first: NDArray[np.intp], second: NDArray[np.intp]) -> bool:
    """Fresh cases miss the first sample about as often as its own cases are alone in it (Good 1953)."""
    alone = int((first == 1).sum())
    due = alone * second.sum() / max(1, first.sum())
    return bool(min(alone, due) >= _FEWEST_VALUES and second[first == 0].sum() < due / 2)


def _many_twins(first: NDArray[np.intp], second: NDArray[np.intp]) -> bool:
    """Fresh cases meet a lone case of the first sample about as often as its own cases come in pairs."""
    due = 2 * int((first == 2).sum()) * second.sum() / max(1, first.sum())
    beyond_chance = ((first == 1) & (second > 0)).sum() - _ROOM_FOR_DRIFT * due
    noise = math.sqrt((due + 1) * (1 + 2 * second.sum() / max(1, first.sum())))
    return bool(beyond_chance > max(_FEWEST_VALUES, _CLEAR * noise, _FEW_SHARED * second.sum()))


def _too_alike(first: NDArray[np.intp], second: NDArray[np.intp]) -> bool:
    """Shared cases take the sampling noise out of two histograms. This sees a shuffled copy of coarse scores."""
    sizes, freedom = (int(first.sum()), int(second.sum())), len(first) - 1
    if freedom < _FEWEST_VALUES or not min(sizes):
        return False
    gaps = (first / sizes[0] - second / sizes[1]) ** 2 / (first + second)
    noise = float(gaps.sum()) * math.prod(sizes) / freedom
    shared = (1 - noise) * sum(sizes) / 2
    return shared > sizes[1] / 2 and (noise * math.exp(1 - noise)) ** (freedom / 2) < _TOO_ALIKE


def _is_unsorted(batch: Batch) -> bool:
    """Two sorted samples of coarse scores share many runs by chance."""
    steps = np.diff(next(iter(batch.models.values()))[:_MOST_COMPARED])
    return bool(4 * min((steps > 0).sum(), (steps < 0).sum()) > len(steps))


def repeats(first: Batch, second: Batch) -> bool:
    """Whether `second` holds many cases of `first`, beyond what coarse scores share by chance."""
    ones, others = _keys(first, second), _keys(second, first)
    if len(ones) == len(others) and (ones == others).all():
        return True
    counts = _counts(ones, others)
    if _too_alike(*counts) or _mostly_twins(*counts) or _many_twins(*counts):
        return True
    return _is_unsorted(first) and _many_twins(*_counts(_runs(ones), _runs(others)))
