"""The five baselines: one interface, GPy's numbers, and clear refusals."""

import numpy as np
import pytest
from sklearn.base import clone

from dslvm_nb import DSLVM, GPLVM, MRD, BayesianGPLVM, DeepGP, HmGPLVM, head_grid, load
from dslvm_nb.baselines.point_latents import covariance, log_joint
from dslvm_nb.latent.model import SharedModel
from dslvm_nb.latent.objective import NOISE_FLOOR

BASELINES = [GPLVM, BayesianGPLVM, DeepGP, MRD, HmGPLVM]


@pytest.fixture(scope="module")
def views():
    return head_grid(4, lights=12, size=(24, 20)).views(random_state=0)


def own_views(kind, views):
    return views if issubclass(kind, SharedModel) else views[:1]


@pytest.fixture(scope="module", params=BASELINES)
def fitted(request, views):
    return request.param(6, max_iter=40, progress=False, random_state=0).fit(own_views(request.param, views))


def test_embedding_and_decoding_rebuilds_the_photos(fitted, views):
    rebuilt = fitted.decode(fitted.embed(views[0], 0), 0)
    assert rebuilt.shape == views[0].shape
    assert np.mean((rebuilt - views[0]) ** 2) < 0.1 * views[0].var(axis=0).mean()


def test_saving_changes_no_number(fitted, views, tmp_path):
    fitted.save(tmp_path / "model.npz")
    again = load(tmp_path / "model.npz")
    assert type(again) is type(fitted) and again.get_params() == fitted.get_params()
    points = fitted.embed(views[0][:3], 0)
    np.testing.assert_array_equal(again.embed(views[0][:3], 0), points)
    np.testing.assert_array_equal(*(model.decode(points, 0, return_variance=True) for model in (again, fitted)))


def test_a_clone_repeats_the_fit(fitted, views):
    np.testing.assert_array_equal(clone(fitted).fit(own_views(type(fitted), views)).latent_, fitted.latent_)


def test_missing_pixels_are_filled_in(fitted, views):
    covered = views[0][:4].copy()
    covered[:, 16:] = np.nan
    error = fitted.decode(fitted.embed(covered, 0), 0) - views[0][:4]
    assert np.mean(error[:, 16:] ** 2) < 0.5 * views[0][:, 16:].var(axis=0).mean()


@pytest.mark.parametrize("kind", [GPLVM, BayesianGPLVM, DeepGP])
def test_one_view_models_offer_no_call_that_needs_two(kind):
    assert not hasattr(kind, "transfer") and not hasattr(kind, "predict")


def test_gplvm_objective_is_gpys():
    import GPy

    rng = np.random.default_rng(0)
    X, Y, alpha = rng.normal(size=(15, 2)), rng.normal(size=(15, 4)), np.array([0.5, 2.0])
    peer = GPy.models.GPLVM(Y, 2, X=X.copy(), kernel=GPy.kern.RBF(2, 1.3, alpha**-0.5, ARD=True))
    peer.likelihood.variance = 0.2
    K = covariance({"X": X, "alpha0": alpha, "variance0": 1.3, "noise0": 0.2 - NOISE_FLOOR}, 0)
    assert log_joint(X, [K], [Y], [4]) + np.sum(X**2) / 2 == pytest.approx(peer.log_likelihood())


def test_gplvm_decodes_as_an_exact_gaussian_process(views):
    model = GPLVM(4, max_iter=20, progress=False).fit(views[:1])
    [decoder], X, rows = model.decoders_[0].processes, model.latent_, views[0].reshape(len(views[0]), -1).astype(float)
    K = decoder.kernel(X, X) + decoder.noise * np.eye(len(X))
    expected = rows.mean(axis=0) + decoder.kernel(X / 2, X) @ np.linalg.solve(K, rows - rows.mean(axis=0))
    np.testing.assert_allclose(model.decode(X / 2).reshape(rows.shape), expected, atol=2e-3)


def test_mrd_is_the_papers_model_without_its_prior(views):
    options = {"n_inducing": 10, "max_iter": 20, "progress": False}
    mrd = MRD(4, start="pca", max_columns=None, **options).fit(views)
    assert mrd.bound_ == DSLVM.paper(4, diversity=0, **options).fit(views).bound_


@pytest.mark.parametrize("kind", BASELINES)
def test_the_wrong_number_of_views_is_refused(kind, views):
    with pytest.raises(ValueError, match=f"{kind.__name__} was given"):
        kind().fit(views[:1] if issubclass(kind, SharedModel) else views)


@pytest.mark.parametrize("kind", BASELINES)
@pytest.mark.parametrize("option", ["latent_dim", "max_iter", "max_columns"])
def test_a_negative_option_is_refused(kind, option, views):
    with pytest.raises(ValueError, match=option):
        kind(**{option: -1}).fit(own_views(kind, views))


@pytest.mark.parametrize("options", [{"penalty": "tarce"}, {"weight": -1}])
def test_a_bad_penalty_is_refused(options, views):
    with pytest.raises(ValueError, match=next(iter(options))):
        HmGPLVM(**options).fit(views)


@pytest.mark.parametrize("kind", [GPLVM, DeepGP, HmGPLVM])
def test_too_many_rows_for_an_exact_model_are_refused(kind):
    with pytest.raises(ValueError, match="up to 2000 rows"):
        kind().fit(own_views(kind, list(np.random.default_rng(0).normal(size=(2, 2001, 3)))))


def test_point_latents_share_nothing_with_noise(views):
    noise = np.random.default_rng(0).random(views[1].shape)
    with pytest.warns(UserWarning, match="No shared factor"), pytest.raises(ValueError, match="No shared factor"):
        HmGPLVM(6, max_iter=20, progress=False, random_state=0).fit([views[0], noise]).predict(views[0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [10, 60])
def test_a_deep_gp_survives_noise_alone(rows):
    noise = np.random.default_rng(1).normal(size=(rows, 3))
    model = DeepGP(4, n_inducing=20, progress=False).fit([noise])
    assert np.isfinite(model.decode(model.embed(noise))).all()
