"""The one rule, through `labkit.choose_threshold`."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import beta, binom
from sklearn.metrics import confusion_matrix

from labkit import InvalidValueError, Kind, choose_threshold
from labkit.numbers.candidates import rounded
from labkit.numbers.fallback import shares_among
from tests.simulation import WORLDS, just_over, simulate

seeded = settings(derandomize=True, deadline=None, max_examples=25, database=None)
SHAPES = {
    "uniform": lambda random, n: random.random(n),
    "piled up at 1": lambda random, n: 1 - random.random(n) ** 12,
    "margins": lambda random, n: random.normal(0, 3, n),
    "points": lambda random, n: random.integers(300, 90_000, n).astype(float),
    "hundredths": lambda random, n: random.integers(0, 101, n) / 100,
    "a hair off": lambda random, n: np.nextafter(random.integers(-99, 99, n) / 100, random.choice([-9, 9], n)),
    "tiny": lambda random, n: random.random(n) ** 40 * 1e-7,
    "constant": lambda random, n: np.full(n, 0.29),
}
samples = st.tuples(st.sampled_from(list(SHAPES)), st.sampled_from([1, 7, 300, 3000]), st.integers(0, 99))
kinds = st.sampled_from(list(Kind))


def drawn(shape="uniform", size=3000, seed=0):
    random = np.random.default_rng(seed)
    scores = SHAPES[shape](random, size)
    return scores, random.random(size) < expit(16 * (pd.Series(scores).rank(pct=True).to_numpy() - 0.4))


def bands(*rows):
    """Scores and labels from (score, real yeses, real nos)."""
    cases = [(score, label) for score, yeses, nos in rows for label in [1] * yeses + [0] * nos]
    return [list(column) for column in zip(*cases, strict=True)]


@seeded
@given(samples, kinds)
def test_candidates_are_few_short_and_counted_as_scikit_learn_counts(sample, kind):
    scores, labels = drawn(*sample)
    rows = choose_threshold(scores, labels, kind=kind, error_limit=0.05).rows
    cuts = [row.threshold for row in rows]
    assert 1 <= len(cuts) <= 100 and cuts == sorted(set(cuts), reverse=True)
    assert all(float(f"{cut:.14g}") == cut for cut in cuts)
    for row in rows[::25]:
        expected = confusion_matrix(labels, scores >= row["threshold"], labels=[False, True])
        assert [row.tn, row.fp, row.fn, row.tp] == expected.ravel().tolist()


@pytest.mark.parametrize(
    ("scores", "cut"),
    [([0.4, 0.72], 0.7), ([0.7, 0.72], 0.72), ([0.29], 0), ([-1.26, -1.234], -1.24), ([1e-20, 3.7e-20], 3e-20)],
)
def test_a_threshold_is_rounded_as_far_as_leaves_its_cases_alike(scores, cut):
    assert rounded(np.array(scores), scores[-1]) == cut


def test_an_actions_candidates_do_not_depend_on_the_labels():
    scores, labels = drawn()
    one, other = (choose_threshold(scores, each, error_limit=0.02).rows for each in (labels, scores > 0.9))
    assert [row.threshold for row in one] == [row.threshold for row in other]


def test_a_pass_hands_on_its_share_and_a_failure_hands_on_nothing():
    errors = [0, 0, 0, 90, 0, 0, 0, 0, 0, 0, 100]
    scores, labels = bands(*((20 - at, 50 if at == 0 else 1000, wrong) for at, wrong in enumerate(errors)))
    rows = choose_threshold(scores, labels, error_limit=0.025, thresholds=range(10, 21)).rows
    # The first is dropped. Of the other ten, the highest has 1%, and the rest 2% evenly and 2% among three starts.
    even, start = 2 / 9, 2 / 3
    expected = [0, 1, 1 + even, 1 + 2 * even + start, even, even, 2 * even + start]
    assert [100 * (1 - row.confidence) for row in rows[:7]] == pytest.approx(expected)
    assert [row.error_gate for row in rows[:5]] == [
        "not enough evidence",
        "passes",
        "passes",
        "over the limit",
        "not enough evidence",
    ]
    assert rows[7].bound == pytest.approx(beta.ppf(1 - (3 * even + start) / 100, 91, 7000 + 50))


@pytest.mark.parametrize("candidates", range(1, 101, 3))
def test_the_shares_add_up_to_the_five_percent(candidates):
    assert sum(shares_among(candidates)) == pytest.approx(0.05) and min(shares_among(candidates)) > 0


def test_bad_luck_at_the_very_top_does_not_hide_the_thresholds_below_it():
    scores = np.arange(6000) / 6000
    labels = (scores >= 0.9) & (np.arange(6000) % 30 != 0)
    assert choose_threshold(scores, labels, error_limit=0.1, wrong_weight=10).closest.checked == 600
    assert choose_threshold(scores, labels, error_limit=0.1, wrong_weight=10).status == "approved"


def test_one_threshold_fixed_beforehand_has_the_whole_five_percent():
    assert choose_threshold(*bands((0.9, 299, 0), (0.1, 0, 50)), error_limit=0.01, thresholds=[0.5]).chosen == 0.5
    assert choose_threshold(*bands((0.9, 298, 0), (0.1, 0, 50)), error_limit=0.01, thresholds=[0.5]).chosen is None


@seeded
@given(samples, st.sampled_from([None, 0.7]), st.booleans())
@pytest.mark.slow
def test_a_safety_net_gets_the_best_of_all_its_scores(sample, capacity, weighed):
    scores, labels = drawn(*sample)
    scores = np.array([float(f"{score:.10g}") for score in scores])
    amount = np.random.default_rng(1).exponential(1, len(scores)) if weighed else np.ones(len(scores))
    capacity = capacity and int(capacity * len(scores))
    result = choose_threshold(scores, labels, miss_weight=3, error_limit=0.05, capacity=capacity, amount=amount)
    alerts = scores >= np.unique(scores)[:, None]
    harm = 3 * (~alerts & labels) @ amount + (alerts & ~labels).sum(axis=1)
    room = len(scores) if capacity is None else capacity
    fits = (binom.cdf((~alerts & labels).sum(axis=1), labels.sum(), 0.05) <= 0.05) & (alerts.sum(axis=1) <= room)
    fits &= harm < ((~labels).sum() if room >= len(scores) else np.inf)
    assert (result.chosen is not None) == fits.any()
    assert not fits.any() or result.closest.harm == pytest.approx(harm[fits].min())


def test_rare_real_yeses_at_the_very_top_of_a_large_sample_are_found():
    scores = np.arange(200_000) / 200_000
    result = choose_threshold(scores, scores >= 0.997, error_limit=0.05)
    assert result.status == "approved" and result.closest.tp == 500


def test_reviewing_everything_is_a_rival_unless_it_is_over_capacity():
    cases = bands((0.9, 1960, 40), (0.1, 0, 500))
    result = choose_threshold(*cases, error_limit=0.05)
    assert (result.chosen, result.status, result.closest.harm) == (None, "no better than review", 4500)
    assert choose_threshold(*cases, error_limit=0.05, wrong_weight=50).status == "no better than review"  # A tie.
    assert choose_threshold(*cases, error_limit=0.05, wrong_weight=49).chosen == 0.9
    assert choose_threshold(*cases, error_limit=0.05, capacity=2499).chosen == 0.9
    assert choose_threshold(*cases, error_limit=0.05, capacity=499).status == "over capacity"


def test_capacity_alone_limits_the_suggestion():
    free, limited = (choose_threshold(*drawn(), capacity=capacity) for capacity in (None, 1300))
    assert free.closest.workload > 1300 >= limited.closest.workload
    assert (limited.chosen, limited.status) == (None, "no limit set")


@pytest.mark.slow
@pytest.mark.parametrize("kind", list(Kind))
@pytest.mark.parametrize("world", WORLDS)
def test_wrong_approvals_are_rare_and_harm_is_near_the_better_rivals(world, kind):
    runs, found = 100, simulate(WORLDS[world], kind, 4000, 0.05, 100)
    # A safety net spends the whole 5%, so only an excess beyond chance is a fault.
    assert found.wrong * runs <= binom.ppf(0.99, runs, 0.05)
    assert found.harm_ratio <= 1.05 and found.approved > 0.2


@pytest.mark.slow
@pytest.mark.parametrize("models", [1, 3])
def test_risk_just_over_the_limit_everywhere_is_seldom_approved(models):
    assert simulate(just_over(0.02), Kind.ACTION, 3000, 0.02, 200, models).wrong <= 0.05


def test_lists_arrays_and_columns_give_one_result():
    scores, labels = drawn()
    table = pd.DataFrame({"p": scores, "y": np.where(labels, "Spam", "ham")}, index=np.arange(3000)[::-1])
    results = [
        choose_threshold(scores, labels, error_limit=0.02),
        choose_threshold(scores.tolist(), [1 if label else -1 for label in labels], error_limit=0.02),
        choose_threshold(table.p, table.y, positive="spam", error_limit=0.02),
        choose_threshold(table.p.convert_dtypes(), table.y.astype("category"), positive="Spam", error_limit=0.02),
    ]
    assert results[0].status == "approved" and all(one.rows == results[0].rows for one in results)
    assert pd.DataFrame(results[0].rows).harm.min() <= results[0].closest.harm


def test_each_predicted_class_gets_its_threshold():
    truth = ["cat"] * 600 + ["dog"] * 1100 + ["bird"] * 100
    said = ["cat"] * 600 + ["dog"] * 1200
    sure = [0.55] * 600 + [0.95] * 1000 + [0.6] * 200
    result = choose_threshold(sure, truth, predicted=said, by=said, error_limit=0.01)
    assert [result[name].closest.checked for name in ("Cat", "dog")] == [600, 1000]
    assert result["dog"].chosen == 0.9
    with pytest.raises(InvalidValueError, match=r"result\['cat'\]"):
        _ = result.chosen


@pytest.mark.parametrize("kind", list(Kind))
def test_an_amount_weighs_each_error_while_the_gates_count_cases(kind):
    scores, labels = drawn()
    amount = np.random.default_rng(2).exponential(3, len(scores))
    plain, weighed = (
        choose_threshold(scores, labels, kind=kind, thresholds=[0.5], error_limit=0.1, reviewer_miss=0.25, amount=one)
        for one in (None, amount)
    )
    yes = scores >= 0.5
    action = 100 * (amount[yes & ~labels].sum() + 0.25 * amount[~yes & ~labels].sum()) + (~yes).sum()
    net = 20 * (amount[~yes & labels].sum() + 0.25 * amount[yes & labels].sum()) + (yes & ~labels).sum()
    assert weighed.closest.harm == pytest.approx(action if kind is Kind.ACTION else net)
    assert weighed.closest.bound == plain.closest.bound


@pytest.mark.parametrize("kind", list(Kind))
def test_models_share_the_five_percent_and_their_gap_has_a_paired_margin(kind):
    scores, labels = drawn()
    noise = np.random.default_rng(3).normal(0, 1, len(scores))
    models = pd.DataFrame({"rough": scores + 0.2 * noise, "good": scores, "twin": scores + 0.001 * noise})
    result = choose_threshold(models, labels, kind=kind, error_limit=0.05)
    rough, *close = result.groups
    assert result.model in ("good", "twin") and min(row.confidence for row in rough.rows) >= 1 - 0.05 / 3 - 1e-9
    assert rough.within_sampling_error is False and {one.within_sampling_error for one in close} == {None, True}

    def harms(group):
        yes = models[group.model] >= group.threshold
        return 100 * (yes & ~labels) + ~yes if kind is Kind.ACTION else 20 * (~yes & labels) + (yes & ~labels)

    gaps = harms(rough) - harms(result["all records"])
    assert (rough.harm_gap, rough.margin) == pytest.approx((gaps.sum(), 1.96 * np.std(gaps) * len(gaps) ** 0.5))


@pytest.mark.parametrize("kind", list(Kind))
def test_a_reversed_score_stops_with_what_to_check(kind):
    scores, labels = drawn(size=200)
    for arguments in (
        {"scores": 1 - scores},
        {"scores": {"a": scores, "b": -scores}},
        {"scores": scores, "test": (-drawn(seed=1)[0], drawn(seed=1)[1])},
    ):
        with pytest.raises(InvalidValueError, match=r"worse than chance.*which label is the real yes"):
            choose_threshold(labels=labels, kind=kind, error_limit=0.2, **arguments)


@pytest.mark.parametrize("kind", list(Kind))
def test_cases_that_are_all_there_twice_are_not_twice_the_evidence(kind):
    scores, labels = drawn(size=900)
    joined = np.repeat(np.arange(900), np.random.default_rng(0).integers(1, 4, 900))
    twice = np.tile(scores, 2), np.tile(labels, 2)
    oversampled = np.repeat(np.arange(900), np.where(labels == (kind is Kind.SAFETY_NET), 3, 1))
    for cases, test, message in (
        (twice, None, "every case seems to be there 2 times"),
        ((scores[joined], labels[joined]), None, "seem to be copies of others"),
        (drawn(seed=1), twice, "among the test cases"),
        ((scores[oversampled], labels[oversampled]), None, "every real .* 3 times"),
    ):
        with pytest.raises(InvalidValueError, match=message):
            choose_threshold(*cases, kind=kind, error_limit=0.05, test=test)
    grid = np.repeat(np.arange(300) / 300, 10)
    assert choose_threshold(grid, grid > 0.3, kind=kind, error_limit=0.05).status == "approved"


@seeded
@given(st.sampled_from([60, 400, 3000]), st.integers(0, 99))
def test_different_cases_that_tie_are_not_taken_for_copies(leaves, seed):
    random = np.random.default_rng(seed)
    scores = random.choice(random.beta(0.5, 0.5, leaves), 3000)
    assert choose_threshold(scores, random.random(3000) < scores, error_limit=0.05).rows


def test_a_test_file_that_is_the_first_rounded_and_shuffled_confirms_nothing():
    (scores, labels), rows = drawn(), np.random.default_rng(0).permutation(3000)
    with pytest.warns(UserWarning, match="confirm nothing"):
        assert choose_threshold(scores, labels, test=(scores[rows].round(3), labels[rows])).test is None


def test_columns_that_cannot_be_what_was_meant_stop_the_choice():
    (scores, labels), (fresh, fresh_labels) = drawn(), drawn(seed=1)
    for arguments, message in (
        ({"scores": {"model": scores, "truth": labels}}, "'truth' are the labels themselves"),
        ({"scores": scores, "test": (100 * fresh, fresh_labels)}, "one scale"),
        ({"scores": scores, "by": labels}, "Every case of the type"),
    ):
        with pytest.raises(InvalidValueError, match=message):
            choose_threshold(labels=labels, error_limit=0.05, **arguments)


def test_labels_that_nobody_checked_raise_a_doubt():
    scores, labels = drawn()
    for arguments, message in (
        ({"labels": labels & (scores > 0.35), "kind": "safety net"}, "stop abruptly at a score of 0.35"),
        ({"labels": scores >= 0.5}, "came from the model"),
        (
            {"labels": labels, "severe": scores > 9, "severe_limit": 0.01},
            "No case that it could get wrong is marked severe",
        ),
    ):
        with pytest.warns(UserWarning, match=message):
            choose_threshold(scores, **arguments)


def test_a_file_cut_off_at_a_score_approves_nothing_far_below_it():
    scores, labels = drawn(size=6000)
    assert 0.84 < choose_threshold(scores[scores > 0.853], labels[scores > 0.853], error_limit=0.05).chosen <= 0.854
    with pytest.warns(UserWarning, match="so were their misses"):
        choose_threshold(scores[scores > 0.3], labels[scores > 0.3], kind="safety net")
    with pytest.warns(UserWarning, match="Every case is a real yes"):
        choose_threshold(scores[labels], labels[labels])


@pytest.mark.parametrize("shape", ["uniform", "margins"])
def test_a_sample_filtered_down_to_its_real_yeses_approves_and_confirms_nothing(shape):
    scores, labels = drawn(shape, seed=1)
    filtered = scores[labels], labels[labels]
    for cases, test, message in ((filtered, None, "Every case"), (drawn(shape), filtered, "Every test case")):
        with pytest.raises(InvalidValueError, match=f"{message} is a real yes"):
            choose_threshold(*cases, error_limit=0.01, test=test)


def test_types_that_differ_in_scores_and_in_yeses_do_not_look_reversed():
    scores, labels = bands((0.3, 400, 0), (0.2, 50, 50), (0.9, 50, 0), (0.8, 0, 450))
    assert choose_threshold(scores, labels, by=["a"] * 500 + ["b"] * 500, error_limit=0.02)["a"].chosen == 0.3


@pytest.mark.parametrize("shape", ["uniform", "hundredths"])
@pytest.mark.parametrize("copy", ["shuffled", "its head", "70% old"])
def test_test_cases_that_mostly_repeat_the_first_confirm_nothing(shape, copy):
    scores, labels = drawn(shape, 6000)
    rows = {
        "shuffled": np.random.default_rng(0).permutation(4000),
        "its head": np.arange(900),
        "70% old": np.arange(1200, 5200),
    }[copy]
    with pytest.warns(UserWarning, match="confirm nothing"):
        result = choose_threshold(scores[:4000], labels[:4000], error_limit=0.05, test=(scores[rows], labels[rows]))
    assert result.test is None


@seeded
@given(samples, st.sampled_from([40, 2000]), st.booleans())
def test_fresh_test_cases_are_never_taken_for_repeats(sample, size, ordered):
    shape, first, seed = sample
    scores, labels = drawn(shape, first + size, seed)
    one, other = (
        part[np.argsort(scores[part])] if ordered else part for part in np.split(np.arange(first + size), [first])
    )
    assert choose_threshold(scores[one], labels[one], error_limit=0.05, test=(scores[other], labels[other])).test


def test_the_test_cases_must_bear_out_both_the_limit_and_the_saving():
    first = bands((0.9, 1000, 0), (0.1, 0, 100))
    statuses = [
        choose_threshold(*first, error_limit=0.05, test=bands((0.9, 800, wrong), (0.1, 0, 70))).groups[0].test_verdict
        for wrong in (1, 16, 90)
    ]
    assert statuses == ["passes", "no better than review", "over the limit"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": [0.1, float("nan")]}, "scores must be"),
        ({"labels": [1]}, "equally long"),
        ({"labels": [1, None]}, r"labels\[1\]"),
        ({"kind": "action", "miss_weight": 3}, "miss_weight does not apply"),
        ({"error_limit": 5}, "error_limit must be a rate"),
        ({"severe_limit": 0.1}, "needs severe"),
        ({"severe_limit": 0.1, "severe": [None, None]}, "severe"),
        ({"amount": [3, -2]}, r"amount\[1\] is negative"),
        ({"predicted": [0, 1], "kind": "safety net"}, "predicted class is for an action"),
        ({"thresholds": []}, "at least one"),
        ({"by": ["a", "b"], "test": ([0.5], [1])}, "scores, labels, by"),
        ({"scores": pd.Series([0.1, 0.9]), "labels": pd.Series([1, 0], index=[1, 0])}, "different orders"),
    ],
)
def test_a_bad_argument_is_refused_by_name(arguments, message):
    with pytest.raises(InvalidValueError, match=message):
        choose_threshold(**{"scores": [0.1, 0.9], "labels": [0, 1]} | arguments)
