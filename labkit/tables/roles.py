"""Which columns a name could mean, and which could hold the scores, the labels or the model's own answers."""

import re
from collections.abc import Collection, Mapping, Sequence

from labkit.labels import MISSING, NO, YES, category
from labkit.spelling import fold
from labkit.tables.columns import Table
from labkit.tables.delimited import Row, is_number
from labkit.tables.text import column_key, to_rate

# As scikit-learn, H2O, Azure and R spell them: whole titles, then words that count anywhere in a title.
_SCORES = {"p", "yscore", "yprob", "yproba", "predprob", "predproba", "phat", "decisionfunction"}
_SCORE_WORDS = {
    "score", "scores", "probability", "probabilities", "prob", "probs", "proba", "confidence", "conf", "logit",
}  # fmt: skip
_LABELS = {
    "groundtruth", "ytrue", "ytest", "yval", "yvalid", "yactual", "y", "actual", "actuals", "target", "correct",
    "iscorrect", "class", "outcome", "obs", "observed", "gold", "true", "trueclass", "actualclass", "truevalue",
}  # fmt: skip
_LABEL_WORDS = {"label", "labels", "truth"}
_SURELY_TRUE = re.compile("true|truth|actual|gold|obs|correct|^y(test|val)")
_PREDICTION = re.compile(r"\b(y?pred(s|ict\w*|label|class)?|scored|y ?hat|model (label|class))\b")
_CLASS_CHANCE = re.compile(
    r"(?:p|prob|proba)(\d+|true|false)|(.+)_predicted_proba"
    r"|(?:p|prob|proba|probability|\.pred|scored probabilities)[ _.](?!val(?:ue)?$|id$)(?:(?:for )?class[ _.])?(.+)"
)


def _words(title: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title[:200]))))


def _names_score(title: str) -> bool:
    named = column_key(title) in _SCORES or bool(_SCORE_WORDS & {*_words(title).split()})
    return named or class_of(title) is not None


def names_prediction(title: str) -> bool:
    return bool(_PREDICTION.search(_words(title)))


def _names_label(title: str) -> bool:
    named = column_key(title) in _LABELS or bool(_LABEL_WORDS & {*_words(title).split()})
    return named and not names_prediction(title) and not _names_score(title)


def class_of(title: str) -> str | None:
    """The class whose chance a column such as `p1` or `.pred_spam` holds."""
    match = _CLASS_CHANCE.fullmatch(fold(title))
    return category(match[match.lastindex or 0]) if match else None


def by_name(name: str, titles: Row) -> list[int]:
    """An exact name beats a looser one."""
    exact = [at for at, title in enumerate(titles) if fold(title) == fold(name)]
    return exact or [at for at, title in enumerate(titles) if column_key(title) == column_key(name) != ""]


def by_name_or_position(name: str, titles: Row) -> list[int]:
    position = int(match[1]) if (match := re.fullmatch(r"#?([0-9]{1,6})", name.strip())) else 0
    named = [] if position and name.startswith("#") and name not in titles else by_name(name, titles)
    return named or ([position - 1] if 0 < position <= len(titles) else [])


def header_score(row: Row, names: Sequence[str], *, score: bool, label: bool) -> int:
    """How many columns `row` has, of those named and of the roles that are left to find."""
    row = [title[:200] for title in row if not is_number(title)]
    found = [by_name(name, row) for name in names]
    for wanted, fits in ((score, _names_score), (label, _names_label)):
        found.append([at for at, title in enumerate(row) if wanted and fits(title)])
    return len({columns[0] for columns in found if columns})


def _has_fractions(table: Table, at: int) -> bool:
    return any(is_number(cell) and not category(cell).lstrip("-").isdigit() for cell in table.sample(at))


def _is_yes_or_no(table: Table, at: int) -> bool:
    return {*map(category, table.sample(at))} <= YES | NO


def _bare_pair(table: Table) -> list[int]:
    """The score and the label of a table with no header, where its two columns cannot be the other way round."""
    orders = [[0, 1], [1, 0]] if table.titles == ["", ""] else []
    return next((one for one in orders if _has_fractions(table, one[0]) and _is_yes_or_no(table, one[1])), [])


def is_same_class(one: str, other: str) -> bool:
    return one == other or {one, other} <= YES or {one, other} <= NO


def _without_other_classes(found: list[int], classes: Mapping[int, str], positive: str | None) -> list[int]:
    """Of `p0` and `p1`, only one is the chance of a yes. But `p1` and `p2` may as well be two models."""
    wanted = "1" if positive is None else category(positive)
    mine = [at for at, name in classes.items() if is_same_class(name, wanted)]
    sure = {*classes.values()} <= YES | NO or (len(classes) == 2 and bool(mine) and wanted not in YES | NO)
    return [at for at in found if not sure or at in mine or at not in classes]


def _holds_chances(table: Table, at: int) -> bool:
    sample = table.sample(at)
    return _has_fractions(table, at) and all((rate := to_rate(cell)) is not None and rate <= 1 for cell in sample)


def _may_be_feature(table: Table, at: int) -> bool:
    """`credit_score` holds no chances, and is named for something else than a model."""
    title = table.titles[at]
    plain = column_key(title) in _SCORES | _SCORE_WORDS or names_prediction(title) or "model" in _words(title)
    return not plain and not _holds_chances(table, at)


def score_columns(
    table: Table, taken: Collection[int], labels: Collection[str], positive: str | None, *, predicted: bool
) -> list[int]:
    """H2O and R head each class's chance with the bare name of the class, which is one of the `labels`."""
    free = {at: title for at, title in enumerate(table.titles) if at not in taken}
    bare = {*labels, category(positive or "")} | (YES | NO if {*labels} <= YES | NO else set())
    classes = {at: name for at, title in free.items() if (name := class_of(title)) is not None}
    named = {at: category(title) for at, title in free.items() if title and category(title) in bare}
    named = {at: name for at, name in named.items() if _holds_chances(table, at)}
    classes |= named if len(named) > 1 or positive else {}
    found = [
        at
        for at, title in free.items()
        if at in classes or _names_score(title) or (names_prediction(title) and _has_fractions(table, at))
    ]
    numeric = [at for at in found if not table.sample(at) or any(map(is_number, table.sample(at)))]
    found = numeric or found or _bare_pair(table)[:1]
    if len(numeric) == 1 and _may_be_feature(table, numeric[0]):
        found += [at for at in free if _holds_chances(table, at)]
    classes = {at: classes[at] for at in found if at in classes}
    if predicted:
        return [at for at in found if at not in classes]
    if positive is None and found and all(classes.get(at) in {*labels} - YES - NO for at in found) and len(found) > 1:
        return []  # Which of them is wanted follows from --positive.
    return _without_other_classes(found, classes, positive)


def _is_azure_truth(title: str, titles: Row) -> bool:
    return title.endswith("_orig") and f"{title.removesuffix('_orig')}_predicted" in titles


def label_columns(table: Table, taken: Collection[int]) -> list[int]:
    titles = table.titles
    found = [
        at
        for at, title in enumerate(titles)
        if at not in taken and (_names_label(title) or _is_azure_truth(title, titles))
    ]
    return [at for at in found if not _has_fractions(table, at)] or found or _bare_pair(table)[1:]


def is_surely_true(title: str) -> bool:
    """Unlike `label`, `class` and `y`, which may as well head the model's answer, or a feature."""
    return bool(_SURELY_TRUE.search(column_key(title)))


def prediction_columns(table: Table, taken: Collection[int]) -> list[int]:
    """Those that may hold the model's own answers, which some tools call `label`."""
    return [
        at
        for at, title in enumerate(table.titles)
        if at not in taken and (names_prediction(title) or _names_label(title)) and not _has_fractions(table, at)
    ]


def unexplained_flags(table: Table, taken: Collection[int]) -> list[int]:
    """Those that may hold just two values, and are not named as something else. A rare one may not show at the top."""
    return [
        at
        for at, title in enumerate(table.titles)
        if at not in taken
        and len({*map(category, table.sample(at))} - MISSING) <= 2
        and not names_prediction(title)
        and not {"severe", "weight"} & {*_words(title).split()}
    ]


def class_columns(table: Table, classes: Sequence[str], taken: Collection[int]) -> list[int]:
    """For each class, the one column that holds its chance; or none, if any class lacks that."""
    titles = {at: class_of(title) or category(title) for at, title in enumerate(table.titles) if at not in taken}
    if len(classes) > len(titles):
        return []
    found = [[at for at, title in titles.items() if is_same_class(title, name)] for name in classes]
    return [columns[0] for columns in found] if all(len(columns) == 1 for columns in found) else []
