"""The one rule over a whole sample: every record type and model, the test cases, and the best model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from labkit.errors import InvalidValueError
from labkit.labels import category
from labkit.numbers import sanity, soundness
from labkit.numbers.choice import UNCONFIRMED, Group, Row, Terms, best_of, confirm, decide_on
from labkit.numbers.gates import assess
from labkit.numbers.harm import Kind
from labkit.numbers.models import Disagreement
from labkit.numbers.sample import Batch, Sample
from labkit.numbers.walk import USUAL_DEFAULT

REPEATS = "Many test cases seem to repeat those that choose the threshold, so they confirm nothing."


def refuse_predicted_net(kind: Kind) -> None:
    if kind is Kind.SAFETY_NET:
        raise InvalidValueError(
            "A predicted class is for an action, which accepts the confident predictions. For a safety net, give the "
            "chance of the class to catch as the score, and as the label whether a case is of that class."
        )


@dataclass(frozen=True)
class Analysis:
    """A result for each record type and model.

    `chosen`, `status`, `rows`, `closest`, `test` and `model` are the best model's. With several record types, ask one
    of them: `result["invoice"].chosen`.
    """

    groups: Sequence[Group]
    terms: Terms
    notes: Sequence[str] = ()

    def __getitem__(self, record_type: object) -> Group:
        """The best model's result for a record type."""
        for group in self.groups:
            if group.best and category(group.name) == category(str(record_type)):
                return group
        raise KeyError(record_type)

    @property
    def _only(self) -> Group:
        first, *others = (group for group in self.groups if group.best)
        if others:
            raise InvalidValueError(f"each record type has its own result: use result[{first.name!r}], or .groups")
        return first

    @property
    def chosen(self) -> float | None:
        return self._only.chosen

    @property
    def status(self) -> str:
        return self._only.status

    @property
    def rows(self) -> list[Row]:
        return self._only.rows

    @property
    def closest(self) -> Row:
        return self._only.closest

    @property
    def test(self) -> Row | None:
        return self._only.test

    @property
    def model(self) -> str:
        return self._only.model


def _group(name: str, model: str, batch: Batch, test: Batch | None, terms: Terms, *, probability: bool) -> Group:
    costs, limits = terms.costs, terms.limits
    cases = batch.cases(model, costs.kind)
    soundness.refuse_copies(cases, name)
    decision, review = decide_on(cases, terms)
    default = assess(cases.settings([USUAL_DEFAULT])[0], costs, limits) if probability else None
    group = Group(name, model, decision, review, default, severe_seen=len(cases.severe))
    if test is None:
        return group
    if not len(test):
        return confirm(group, None, terms)
    cases, cuts = test.cases(model, costs.kind), [row.setting.threshold or 0.0 for row in decision.rows]
    soundness.refuse_copies(cases, f"{name}, among the test cases")
    fresh = cases.settings([*cuts, terms.review_threshold])
    group = replace(group, fresh=fresh, fresh_severe_seen=len(cases.severe))
    return confirm(group, (fresh[cuts.index(group.threshold)], fresh[-1]), terms)


def _compared(groups: Sequence[Group], batch: Batch, terms: Terms) -> list[Group]:
    best = best_of(groups)

    def against_best(group: Group) -> Group:
        differs = (batch.models[group.model] >= group.threshold) != (batch.models[best.model] >= best.threshold)
        return group.compared(best, Disagreement.of(batch, differs, terms.costs.kind), terms.costs)

    return [group if group is best else against_best(group) for group in groups]


def analyse(sample: Sample, terms: Terms, test: Sample | None = None) -> Analysis:
    """Test cases that repeat the first can still refute a threshold, but cannot confirm one."""
    result = _analysed(sample, terms, test)
    if not test or not sanity.repeats(sample.batch, test.batch):
        return result
    if not any(group.best and group.status == UNCONFIRMED for group in result.groups):
        result = _analysed(sample, terms, None)
    return replace(result, notes=[REPEATS, *result.notes])


def _analysed(sample: Sample, terms: Terms, test: Sample | None) -> Analysis:
    """Each model gets an equal part of `terms.chance`, for each record type."""
    models = sample.batch.models
    notes = list(soundness.doubts_about(terms, by_amount=sample.batch.amounts is not None))
    terms = replace(terms, chance=terms.chance / len(models))
    known = set(map(category, sample.types))
    if strangers := [name for name in (test.types if test else ()) if category(name) not in known]:
        raise InvalidValueError(
            f"The test cases have the record type {strangers[0]!r}, which the first lack. Correct or remove those rows."
        )
    if test:
        soundness.refuse_other_scale(sample.batch, test.batch)
    automates = terms.limits.tightest and terms.costs.kind is Kind.ACTION
    for case, whole in {"case": sample.batch, **({"test case": test.batch} if test else {})}.items():
        soundness.refuse_label_as_score(whole)
        soundness.refuse_two_scales(whole)
        soundness.refuse_free_errors(whole, terms.costs.kind)
        if automates:
            soundness.refuse_only_yeses(whole, case)
        notes += soundness.doubts(whole, terms, case)
    probability = {model: bool(scores.min() >= 0 and scores.max() <= 1) for model, scores in models.items()}
    names = sample.ordered_types
    tests = test.by_type(names) if test else [None] * len(names)
    groups: list[Group] = []
    rankings: dict[str, dict[tuple[str, str], sanity.Ranking]] = {"the cases": {}, "the test cases": {}}
    for name, batch, fresh in zip(names, sample.by_type(names), tests, strict=True):
        for found, cases in zip(rankings.values(), (batch, fresh), strict=True):
            found |= {(name, model): sanity.ranking(cases.models[model], cases.positive) for model in models if cases}
        if automates:  # A small type may well be free of errors.
            soundness.refuse_only_yeses(batch, f"case of the type {name!r}", soundness.FEWEST_TO_DOUBT)
        rivals = [_group(name, model, batch, fresh, terms, probability=probability[model]) for model in models]
        groups += _compared(rivals, batch, terms)
    for label, found in rankings.items():
        soundness.refuse_reversed(found, label)
    notes += [
        f"For {one.name}, {one.model!r} ranks the cases no better than chance. Check that it is the score."
        for one in groups
        if one.best and one.chosen is not None and sanity.is_like_chance(rankings["the cases"][one.name, one.model])
    ]
    return Analysis(groups, terms, list(dict.fromkeys(notes)))
