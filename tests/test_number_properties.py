"""The library against scikit-learn and SciPy's binomial distribution, on generated inputs."""

import math

from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binom
from sklearn import metrics

import labkit

seeded = settings(derandomize=True, deadline=None, max_examples=80, database=None)
scores = st.integers(-3, 12).map(lambda tenths: tenths / 10)
batches = st.lists(st.tuples(scores, st.integers(0, 1)), min_size=1, max_size=25)


@seeded
@given(batches, scores, st.floats(0.1, 4))
def test_counts_and_metrics_agree_with_scikit_learn(batch, threshold, beta):
    scored, labels = zip(*batch, strict=True)
    said = [int(score >= threshold) for score in scored]
    counts = labkit.confusion_counts(scored, labels, threshold)
    assert [[counts.tn, counts.fp], [counts.fn, counts.tp]] == metrics.confusion_matrix(
        labels, said, labels=[0, 1]
    ).tolist()
    for ours, theirs in [
        (counts.accuracy, metrics.accuracy_score(labels, said)),
        (counts.precision, metrics.precision_score(labels, said, zero_division=math.nan)),
        (counts.recall, metrics.recall_score(labels, said, zero_division=math.nan)),
        (counts.f1, metrics.f1_score(labels, said, zero_division=math.nan)),
        (counts.fbeta(beta), metrics.fbeta_score(labels, said, beta=beta, zero_division=math.nan)),
    ]:
        assert ours == (None if math.isnan(theirs) else approx(theirs))


@seeded
@given(batches.filter(lambda batch: any(label for _, label in batch)))
def test_the_default_walk_is_the_precision_recall_curve(batch):
    scored, labels = zip(*batch, strict=True)
    precision, recall, thresholds = metrics.precision_recall_curve(labels, scored)
    walk = labkit.threshold_walk(scored, labels)[::-1]
    assert [row.threshold for row in walk] == list(thresholds)
    assert [row.counts.precision for row in walk] == approx(precision[:-1])
    assert [row.counts.recall for row in walk] == approx(recall[:-1])


@seeded
@given(st.integers(0, 50), st.integers(1, 5000))
def test_at_the_bound_so_few_errors_have_a_five_percent_chance(errors, right):
    assert binom.cdf(errors, errors + right, labkit.upper_bound(errors, errors + right)) == approx(0.05)


@seeded
@given(st.floats(0.0001, 0.99), st.integers(0, 20))
def test_the_sample_size_is_the_least_that_passes(limit, errors):
    needed = labkit.sample_size(limit, errors=errors)
    assert labkit.gate(errors, needed, limit).passes
    assert not labkit.gate(errors, needed - 1, limit).passes
