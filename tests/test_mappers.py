"""What every mapper promises: shapes, units, saving, clear errors, and scikit-learn's conventions."""

import itertools
import pkgutil

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from dslvm_nb import GTM, MDNMapper, MLPMapper, RBFMapper, SampleAverageMapper, SVRMapper, load
from dslvm_nb.mappers.ranges import WildValues

pytestmark = pytest.mark.filterwarnings("error")

KINDS = [SampleAverageMapper, RBFMapper, MLPMapper, MDNMapper, SVRMapper, GTM]
QUICK = [  # sizes are given, so that no search runs
    SampleAverageMapper(7),
    RBFMapper(6, ridge=0.1),
    MLPMapper(4, decay=0.1, max_iter=3),
    MDNMapper(2, n_hidden=3, decay=3, max_iter=3, random_state=0),
    SVRMapper(1, width=2, epsilon=0.1),
    GTM(n_centres=4, decay=3, max_iter=3),
]
NOT_APPLICABLE = {
    "check_fit1d": "a 1-D q is one attribute",
    "check_fit2d_predict1d": "a 1-D query of several attributes is one row",
    "check_fit_score_takes_y": "the target is called codes",
}


@pytest.fixture(params=QUICK, ids=lambda mapper: type(mapper).__name__)
def mapper(request):
    return clone(request.param)


def problem(n=60, k=1):
    rng = np.random.default_rng(0)
    q = rng.uniform(-1, 1, (n, k))
    return q, curve(q) + rng.normal(0, 0.05, (n, 3))


def curve(q):
    t = q.mean(axis=1)
    return np.column_stack([t, np.sin(2 * t), t**2])


@pytest.mark.parametrize("kind", KINDS)
def test_defaults_find_a_curve(kind):
    grid = np.linspace(-0.9, 0.9, 50)[:, None]
    error = kind(random_state=0).fit(*problem(150)).predict(grid) - curve(grid)
    assert np.sqrt(np.mean(error**2)) < (0.06 if kind is SampleAverageMapper else 0.025)


def test_scikit_learn_checks(mapper):
    check_estimator(mapper, expected_failed_checks=NOT_APPLICABLE, on_skip=None)


def test_grid_search(mapper):
    q, codes = problem()
    search = GridSearchCV(mapper, {"random_state": [0, 1]}, cv=2, error_score="raise").fit(q[:, 0], codes)
    assert search.best_score_ > 0.6


def test_answers_have_the_form_of_the_question(mapper):
    q, codes = problem()
    rows = mapper.fit(q[:, 0], codes).predict([0.1, 0.2])
    assert rows.shape == (2, 3) and mapper.predict([0.1]).shape == (1, 3)
    for scalar in (0.1, np.float64(0.1), np.array(0.1)):
        np.testing.assert_allclose(mapper.predict(scalar), rows[0], strict=True)
    assert mapper.fit(q, codes[:, 0]).predict([0.1, 0.2]).shape == (2,) and np.ndim(mapper.predict(0.1)) == 0
    assert mapper.fit(*problem(k=2)).predict([0.1, 0.2]).shape == (3,)


def test_units_and_row_order_change_nothing(mapper):
    q, codes = problem(k=2)
    expected = mapper.fit(q, codes).predict(q)
    order, scale, shift = np.random.default_rng(1).permutation(60), np.array([1e-6, 1, 1e6]), np.array([1e-3, -50, 0])
    other_q = q * [1e6, 1e-6] + [3e7, 0]
    found = mapper.fit(other_q[order], (codes * scale + shift)[order]).predict(other_q)
    np.testing.assert_allclose((found - shift) / scale, expected, atol=1e-5)


def test_constant_columns(mapper):
    q, codes = problem()
    mapper.fit(np.column_stack([q, np.ones(60)]), np.column_stack([codes, np.full(60, 0.1)]))
    assert np.all(mapper.predict([[0.3, 1], [50, 1]])[:, 3] == 0.1)
    assert np.all(mapper.fit(q, np.full(60, 7)).predict(q) == 7)


def test_saving_changes_no_number(mapper, tmp_path):
    q, codes = problem()
    mapper.fit(pd.DataFrame(q, columns=["age"]), codes).save(tmp_path / "mapper.npz")
    loaded = load(tmp_path / "mapper.npz")
    assert np.array_equal(loaded.predict(q), mapper.predict(q)) and str(loaded) == str(mapper)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2, 3], [1, 2]), "q has 3 rows and codes has 2"),
        (([1, np.nan, 3], [1, 2, 3]), r"q contains NaN at index \[1\]"),
        (([1, 2, 3], [[1, 1], [2, np.inf], [3, 3]]), r"codes contains infinity at index \[1, 1\]"),
        (([2, 2, 2], [1, 2, 3]), "same value"),
        ((["a", "b"], [1, 2]), "q must be numbers"),
        (([1, 2], np.ones((2, 2, 2))), "codes must be numbers in shape"),
        (([1, 2, 3], [1, 2, 3], ["a", "b"]), "one label for each of the 3 rows"),
        (([1, 2, 3], [1, 2, 3], ["a", "a", "a"]), "one group"),
    ],
)
def test_bad_data_is_refused_and_the_last_fit_kept(mapper, arguments, message):
    before = mapper.fit(*problem(20)).predict(0.5)
    with pytest.raises(ValueError, match=message):
        mapper.fit(*arguments)
    assert np.array_equal(mapper.predict(0.5), before)


@pytest.mark.parametrize("wrong", [[999], [1987], [-999, 999, 999, 1987]])
def test_wild_labels_are_left_out_with_a_warning(mapper, wrong):
    q, codes = problem()
    ages, grid = 40 + 25 * q[:, 0], np.linspace(20, 60, 9)
    expected = mapper.fit(ages[len(wrong) :], codes[len(wrong) :]).predict(grid)
    ages[: len(wrong)] = wrong
    with pytest.warns(WildValues, match=f"Left out {len(wrong)} of 60 rows.*row 0 has {wrong[0]}"):
        mapper.fit(ages, codes)
    assert np.array_equal(mapper.predict(grid), expected) and 15 < mapper.q_range_.min() < mapper.q_range_.max() < 65


def test_beyond_its_range_a_mapper_goes_straight_on(mapper):
    q, _ = problem()
    found = mapper.fit(q, 2 * q[:, 0] + np.random.default_rng(1).normal(0, 0.05, 60)).predict([1.5, 2, 2.5, -2])
    assert np.isclose(found[1], (found[0] + found[2]) / 2)
    if isinstance(mapper, SampleAverageMapper | GTM):
        assert found[0] == found[2]
    else:
        np.testing.assert_allclose(found, [3, 4, 5, -4], rtol=0.25)


def test_bad_queries_are_refused(mapper):
    q, codes = problem(k=2)
    frame = pd.DataFrame(q, columns=["age", "width"])
    mapper.fit(frame, codes)
    for query, message in [(0.5, "expecting 2"), (frame[["width", "age"]], "as in fit"), ([0, np.nan], "NaN")]:
        with pytest.raises(ValueError, match=message):
            mapper.predict(query)


def test_every_option_is_checked(mapper):
    for name in mapper.get_params():
        for value in (-1, "auto"):
            with pytest.raises(ValueError, match=name):
                clone(mapper).set_params(**{name: value}).fit(*problem(20))


@pytest.mark.parametrize("kind", KINDS)
def test_small_random_problems(kind):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        n, k, d = rng.choice([2, 3, 5, 12, 40]), rng.integers(1, 5), rng.choice([1, 2, 20])
        q = rng.normal(size=(n, k)) if seed % 2 else np.arange(n * k).reshape(n, k) // k % 3
        codes = np.sin(q @ rng.normal(size=(k, d))) + rng.choice([0, 0.3]) * rng.standard_cauchy((n, d))
        q, codes = q * 10.0 ** rng.integers(-8, 9, k), codes * 10.0 ** rng.integers(-8, 9, d)
        cheap = {"max_iter": 2} | ({"n_components": seed, "n_hidden": 20} if kind is MDNMapper and seed else {})
        mapper = kind(random_state=seed, **(cheap if "max_iter" in kind().get_params() else {}))
        assert np.isfinite(mapper.fit(q, codes).predict(np.vstack([q, 1e4 * q]))).all()


@pytest.mark.parametrize(
    ("kind", "inner_call"),
    [(MLPMapper, "mlp.mlp_loss"), (MDNMapper, "mdn.mdn_objective"), (GTM, "gtm.gtm_step")],
)
@pytest.mark.parametrize("searching", [True, False])
def test_ctrl_c_leaves_a_usable_mapper(kind, inner_call, searching, monkeypatch):
    target, calls = f"dslvm_nb.mappers.{inner_call}", itertools.count()
    real = pkgutil.resolve_name(target)

    def interrupted_once(*args, **options):
        if next(calls) == 2:
            raise KeyboardInterrupt
        return real(*args, **options)

    monkeypatch.setattr(target, interrupted_once)
    mapper = kind(max_iter=8) if searching else clone(next(quick for quick in QUICK if type(quick) is kind))
    with pytest.warns(UserWarning, match="interrupted"):
        mapper.fit(*problem())
    assert mapper.score(*problem()) > 0.6
    assert 2 < next(calls) < 40
