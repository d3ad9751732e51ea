"""A file of scored, labelled cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from labkit.errors import LabkitError
from labkit.labels import (
    ALL_RECORDS,
    LONGEST_TYPE,
    Coded,
    category,
    listed,
    record_types,
    right_predictions,
    severe_flags,
    unmarked_as_severe,
    yes_values,
)
from labkit.tables import misreadings, provenance, roles
from labkit.tables.cases import Choice, read_choices, title_of
from labkit.tables.columns import Table
from labkit.tables.delimited import is_number
from labkit.tables.formats import open_table
from labkit.tables.source import Progress
from labkit.tables.text import column_key, guess_notes

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Columns:
    """The columns, by name or by position, and the positive label, that the user gave."""

    score: Sequence[str] = ()
    """One for each model."""
    label: str | None = None
    by: str | None = None
    severe: str | None = None
    positive: str | None = None
    predicted: str | None = None
    amount: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "score", (self.score,) if isinstance(self.score, str) else tuple(self.score or ()))

    @property
    def named(self) -> list[tuple[str, str]]:
        """Each option that names a column, with that name."""
        others = [(option, getattr(self, option)) for option in ("label", "predicted", "by", "severe", "amount")]
        return [("score", name) for name in self.score] + [pair for pair in others if pair[1] is not None]


@dataclass(frozen=True)
class Scored:
    """One entry per case."""

    models: Mapping[str, Scores]
    """Each model's scores, by the title of its column."""
    positive: NDArray[np.bool_]
    """A real yes; or, with a predicted class, a right prediction."""
    severe: NDArray[np.bool_]
    type_codes: NDArray[np.uint8]
    types: list[str]
    description: str
    """Which columns were read, and how."""
    amounts: Scores | None = None
    notes: Sequence[str] = ()
    columns: Columns = field(default_factory=Columns)
    """With the obvious ones named too, so that a second file is read from the same."""
    signs: Sequence[provenance.Sign] = ()


class _Reader:
    def __init__(self, table: Table, columns: Columns) -> None:
        self.table, self.columns = table, columns
        named = [Choice(option, roles.by_name_or_position(name, table.titles)) for option, name in columns.named]
        for choice, (option, name) in zip(named, columns.named, strict=True):
            if not choice.columns:
                self._lacks(f"no column {name!r}", option)
        self.taken = {at for choice in named for at in choice.columns}
        self.models = [choice for choice in named if choice.option == "score"]
        self.others = {choice.option: choice for choice in named if choice.option != "score"}
        if "label" not in self.others:
            found = roles.label_columns(table, self.taken) or self._lacks("no obvious label column", "label")
            self.others["label"] = Choice("label", found)
            self.taken |= {*found}
        predicted = "predicted" in self.others
        labels = {*map(category, table.sample(self.others["label"].columns[0]))}
        if not self.models and (
            found := roles.score_columns(table, self.taken, labels, columns.positive, predicted=predicted)
        ):
            self.models = [Choice("score", found)]
            self.taken |= {*found}
        self._refuse_shared_columns()

    def _lacks(self, problem: str, option: str) -> NoReturn:
        titles = self.table.titles
        if not any(titles):
            raise LabkitError(
                f"{self.table.path} has no header. Name each of its {len(titles)} columns that you need by position, "
                "as in --score 1 --label 2."
            )
        raise LabkitError(
            f"{self.table.path} has {problem}. Its columns are {listed(titles)}. Name one with --{option}."
        )

    def _refuse_shared_columns(self) -> None:
        used: dict[int, str] = {}
        for choice in (*self.models, *(self.others[one] for one in ("label", "predicted") if one in self.others)):
            if (at := choice.columns[0]) in used:
                raise LabkitError(
                    f"{self.table.path}: --{used[at]} and --{choice.option} are the same column, "
                    f"{title_of(self.table, at)!r}. Name a different one for each."
                )
            used[at] = choice.option

    def _title(self, option: str) -> str:
        return title_of(self.table, self.others[option].columns[0])

    def _model_names(self) -> list[str]:
        titles = [title_of(self.table, choice.columns[0]) for choice in self.models]
        return [
            title if titles.count(title) == 1 else f"{title} ({choice.columns[0] + 1})"
            for title, choice in zip(titles, self.models, strict=True)
        ]

    def _confidences(self, predicted: Coded) -> dict[str, Scores]:
        """Where each class has a column of chances, the confidence is the one in the predicted class's column."""
        found = roles.class_columns(self.table, predicted.values, self.taken)
        if not found:
            self._lacks("no obvious score column", "score")
        chances = read_choices(self.table, [Choice("score", [at]) for at in found])
        for code, one in enumerate(chances):
            np.copyto(chances[0], one, where=predicted.codes == code)
        return {"confidence": chances[0]}

    def _has_chances_of(self, labels: Coded) -> bool:
        """Then each label is one of the model's classes, and none stands for a case that nobody judged."""
        return bool(roles.class_columns(self.table, labels.values, self.others["label"].columns))

    def _yeses(self, labels: Coded, models: Mapping[str, Scores]) -> tuple[NDArray[np.bool_], str]:
        table, label = self.table, self.others["label"].columns
        wanted = category(self.columns.positive or "")
        if models and wanted in labels.values and len(labels.values) > 2 and self._has_chances_of(labels):
            meaning = f'where "{self.columns.positive}" alone is a real yes'
            return labels.each([one == wanted for one in labels.values]), meaning
        if "correct" not in column_key(self._title("label")):
            for scores in models.values() or [None]:
                misreadings.refuse_unnamed_predictions(table, {*label}, labels, scores)
        yes = yes_values(labels, self.columns.positive)
        if not models:
            self._lacks("no obvious score column", "score")
        if self.columns.label is None or not self.columns.score:
            for scores in models.values():
                guessed = self.columns.label is None
                misreadings.refuse_doubtful_labels(table, self.taken, label[0], labels, scores, guessed=guessed)
        spelt = (category(name) if is_number(name) else name for name in compress(labels.spellings, yes))
        names = ", ".join(spelt)[:LONGEST_TYPE]
        return labels.each(yes), f'where "{names}" is a real yes' if names else "none of them a real yes"

    def _resolved(self) -> Columns:
        def only(choices: Sequence[Choice]) -> list[str]:
            titles = {self.table.titles[at] for choice in choices for at in choice.columns}
            return list(filter(None, titles)) if len(titles) == 1 else []

        label = self.columns.label or next(iter(only([self.others["label"]])), None)
        return replace(self.columns, score=self.columns.score or only(self.models), label=label)

    def read(self) -> Scored:
        found = read_choices(self.table, [*self.models, *self.others.values()])
        models = dict(zip(self._model_names(), found, strict=False))
        read: dict[str, Any] = dict(zip(self.others, found[len(models) :], strict=True))
        place = "in " + ", ".join(f'"{name}"' for name in models) if models else "from each predicted class's column"
        if "predicted" in read:
            positive = right_predictions(read["label"], read["predicted"])
            meaning = f'where a case is right when "{self._title("predicted")}" equals its label'
            for name, scores in models.items():
                misreadings.refuse_chance_as_confidence(self.table, name, read["predicted"], scores)
            models = models or self._confidences(read["predicted"])
        else:
            positive, meaning = self._yeses(read["label"], models)
        types = record_types(read["by"]) if "by" in read else [ALL_RECORDS]
        amounts = f', and amounts in "{self._title("amount")}"' if "amount" in read else ""
        shown = [*types, *read["label"].spellings, *models, self._title("label")]
        codes = read["by"].codes if "by" in read else np.zeros(len(positive), np.uint8)
        unmarked = unmarked_as_severe(read["severe"]) if "severe" in read else 0
        blanks = f"; the {unmarked:,} with no severe flag count as severe" * bool(unmarked)
        return Scored(
            models,
            positive,
            severe_flags(read["severe"], read.get("by")) if "severe" in read else np.zeros(len(positive), bool),
            codes,
            types,
            f'scores {place} and labels in "{self._title("label")}", {meaning}{amounts}{blanks}',
            read.get("amount"),
            guess_notes(self.table.path, shown) if self.table.guessed_encoding else [],
            self._resolved(),
            provenance.signs(self.table, self.taken, codes),
        )


def read_scores(path: Path, columns: Columns, progress: Progress, *, encoding: str | None = None) -> Scored:
    if columns.predicted is not None and columns.positive is not None:
        raise LabkitError(
            "With --predicted, a case is right when the prediction equals the label. Leave out --positive."
        )
    names = [name for _, name in columns.named]
    score = partial(roles.header_score, names=names, score=not columns.score, label=columns.label is None)
    return _Reader(open_table(path, score, names, progress, encoding), columns).read()
