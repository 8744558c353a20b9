"""The GTM as a scikit-learn transformer."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from dslvm_nb import GTMTransformer, load

pytestmark = pytest.mark.filterwarnings("error")
X, SPECIES = load_iris(return_X_y=True)


@pytest.fixture
def model():
    return GTMTransformer(n_centres=3, decay=3, max_iter=5)


def test_scikit_learn_checks(model):
    estimator_checks.check_estimator(model, on_skip=None)
    estimator_checks.check_dataframe_column_names_consistency("GTMTransformer", model)
    estimator_checks.check_transformer_get_feature_names_out_pandas("GTMTransformer", model)


def test_labels_are_ignored(model):
    np.testing.assert_array_equal(model.fit_transform(X, SPECIES), model.fit(X).transform(X))


def test_grid_search_with_and_without_labels(model):
    folds = KFold(3, shuffle=True, random_state=0)
    pipeline = make_pipeline(model, LogisticRegression())
    assert GridSearchCV(pipeline, {"gtmtransformer__latent_dim": [1, 2]}, cv=folds).fit(X, SPECIES).best_score_ > 0.85
    rng = np.random.default_rng(0)
    sheet = rng.uniform(size=(150, 2)) @ rng.normal(size=(2, 8)) + rng.normal(0, 0.01, (150, 8))
    assert GridSearchCV(model, {"latent_dim": [1, 2]}, cv=folds).fit(sheet).best_params_ == {"latent_dim": 2}


def test_samples_follow_the_density_that_is_scored(model):
    model.set_params(latent_dim=1).fit(X[:, 2:3])
    grid = np.linspace(-3, 11, 281)
    density = np.exp([model.score([[value]]) for value in grid])
    cdf = (density.cumsum() - density / 2) * 0.05
    assert np.isclose(cdf[-1], 1, atol=1e-3)
    assert kstest(model.sample(3000, random_state=0)[:, 0], lambda v: np.interp(v, grid, cdf)).pvalue > 0.01


def test_frames_keep_their_names_through_a_file(model, tmp_path):
    frame = pd.DataFrame(X, columns=list("abcd"))
    model.fit(frame).save(tmp_path / "gtm.npz")
    loaded = load(tmp_path / "gtm.npz")
    assert loaded.feature_names_in_.tolist() == list("abcd")
    places = loaded.set_output(transform="pandas").transform(frame)
    assert list(places) == ["gtmtransformer0", "gtmtransformer1"] and np.array_equal(places, model.transform(frame))
    assert np.mean((loaded.inverse_transform(places) - X) ** 2) < 0.1 * X.var(axis=0).mean()
    model.set_output(transform="pandas").save(tmp_path / "gtm.npz")
    assert isinstance(load(tmp_path / "gtm.npz").transform(frame), pd.DataFrame)


def test_bad_input_is_refused(model):
    with pytest.raises(ValueError, match="rows of X are the same"):
        model.fit(np.ones((5, 3)))
    with pytest.raises(ValueError, match=r"shape \(rows, 2\)"):
        model.fit(X).inverse_transform(X)
