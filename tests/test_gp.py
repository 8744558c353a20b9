"""The bound and the diversity prior against GPy, finite differences, Monte Carlo and their limiting cases."""

import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from autograd import grad, value_and_grad
from scipy.special import logsumexp

from dslvm_nb.gp import psi
from dslvm_nb.gp.bound import JITTER, collapsed_bound, kl_divergence, sparse_posterior
from dslvm_nb.gp.diversity import FORMS, diversity
from dslvm_nb.gp.gradients import whiten
from dslvm_nb.gp.kernels import ard_kernel
from dslvm_nb.gp.likelihood import log_likelihood, predict

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))  # what is checked here is what is timed there
from objective import evidence
from peer_gpy import gpy_gradient, gpy_model


def problem(widths, n=20, q=3, m=7, seed=0):
    rng = np.random.default_rng(seed)
    point = {
        "mu": rng.normal(size=(n, q)),
        "S": rng.uniform(0.02, 0.8, (n, q)),
        "Z": rng.normal(size=(m, q)),
        "alpha": rng.uniform(0.2, 2, (len(widths), q)),
        "variance": rng.uniform(0.5, 2, len(widths)),
        "noise": rng.uniform(0.05, 0.5, len(widths)),
    }
    return [rng.normal(size=(n, width)) for width in widths], point


def one_view(width=4, **sizes):
    """The arguments of `collapsed_bound`, up to the factor."""
    (Y,), p = problem([width], **sizes)
    return p["mu"], p["S"], p["Z"], p["alpha"][0], p["variance"][0], p["noise"][0], Y


def assert_finite_differences(function, args, step=1e-6):
    gradients = grad(lambda args: function(*args))(args)
    for i, gradient in enumerate(gradients):
        direction = np.random.default_rng(i).normal(size=np.shape(args[i]))
        up, down = (function(*args[:i], args[i] + h * direction, *args[i + 1 :]) for h in (step, -step))
        assert np.shape(gradient) == np.shape(args[i])
        assert np.sum(gradient * direction) == pytest.approx((up - down) / (2 * step), rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("shared", [False, True], ids=["row variances", "shared variances"])
@pytest.mark.parametrize("widths", [[4], [60], [60, 5], [3, 40, 8]], ids=["narrow", "wide", "MRD", "three views"])
def test_bound_and_gradient_are_gpys(widths, shared):
    views, point = problem(widths)
    if shared:
        point["S"][:] = point["S"][0]
    model = gpy_model(views, point, jitter=0)
    expected = gpy_gradient(model)
    if shared:
        point["S"], expected["S"] = point["S"][0], expected["S"].sum(axis=0)
    value, gradient = value_and_grad(evidence(views, jitter=0))(point)
    assert value == pytest.approx(np.sum(model.log_likelihood()), rel=1e-11)
    for name in point:
        np.testing.assert_allclose(gradient[name], expected[name], rtol=1e-7, atol=1e-8, err_msg=name)


def test_bound_is_gpys_when_jitter_alone_keeps_the_inducing_points_apart():
    views, point = problem([60, 5], n=50, q=2, m=40)
    point["alpha"] /= 10
    model = gpy_model(views, point, JITTER)
    value, gradient = value_and_grad(evidence(views))(point)
    assert value == pytest.approx(np.sum(model.log_likelihood()), rel=1e-7)
    expected = gpy_gradient(model)["mu"]
    np.testing.assert_allclose(gradient["mu"], expected, atol=1e-4 * abs(expected).max())


def test_sparse_prediction_is_gpys():
    views, point = problem([4])
    mu, S, Z, alpha, variance, noise, Y = one_view()
    new = np.random.default_rng(1).normal(size=(6, 3))
    posterior = sparse_posterior(mu, S, Z, alpha, variance, noise, Y)
    mean, spread = predict(posterior, ard_kernel(new, Z, alpha, variance), variance)
    their_mean, their_spread = gpy_model(views, point, JITTER).predict_noiseless(new)
    np.testing.assert_allclose(mean, their_mean, rtol=1e-7)
    np.testing.assert_allclose(spread, their_spread[:, 0], rtol=1e-7)


@pytest.mark.parametrize("variances", [np.s_[:], np.s_[0], np.s_[:1], np.s_[0, 0]], ids=["n,q", "q", "1,q", "scalar"])
@pytest.mark.parametrize("sizes", [{}, {"q": 1}, {"m": 1}, {"n": 1}, {"n": 3, "m": 3}], ids=str)
def test_gradient_matches_finite_differences(variances, sizes):
    mu, S, *rest = one_view(**sizes)
    assert_finite_differences(lambda *args: collapsed_bound(*args, 2.5, jitter=1e-3), (mu, S[variances], *rest))


def test_inducing_points_at_known_inputs_give_the_exact_likelihood():
    mu, S, _, alpha, variance, noise, Y = one_view()
    exact = log_likelihood(ard_kernel(mu, mu, alpha, variance), noise, Y, 4)
    assert collapsed_bound(mu, 0 * S, mu, alpha, variance, noise, Y, 4, jitter=1e-12) == pytest.approx(exact, rel=1e-9)


def test_bound_lies_below_monte_carlo_estimates_of_what_it_bounds():
    mu, S, Z, alpha, variance, noise, Y = one_view(width=2, n=3, q=1)
    white = np.random.default_rng(1).normal(size=(2000, 3, 1))
    under_q, under_prior = (
        np.array([log_likelihood(ard_kernel(X, X, alpha, variance), noise, Y, 2) for X in draws])
        for draws in (mu + np.sqrt(S) * white, white)
    )
    bound = collapsed_bound(mu, S, Z, alpha, variance, noise, Y, 2)
    assert bound < under_q.mean()
    assert bound - kl_divergence(mu, S) < logsumexp(under_prior, b=1 / len(white))


def test_rescaling_a_view_only_shifts_the_bound():
    mu, S, Z, alpha, variance, noise, Y = one_view()
    Z = np.vstack([Z, Z])  # so that the jitter matters
    plain = collapsed_bound(mu, S, Z, alpha, variance, noise, Y, 4)
    for scale in (1e-6, 1e6):
        scaled = collapsed_bound(mu, S, Z, alpha, variance * scale**2, noise * scale**2, Y * scale, 4)
        assert scaled + Y.size * np.log(scale) == pytest.approx(plain, rel=1e-7)


@pytest.mark.parametrize("kept", [0, psi.KEPT], ids=["recomputed", "kept"])
def test_blocks_of_rows_change_nothing(monkeypatch, kept):
    args = one_view()
    evaluate = value_and_grad(lambda args: collapsed_bound(*args, 4))
    value, gradients = evaluate(args)
    monkeypatch.setattr(psi, "BLOCK", 100)
    monkeypatch.setattr(psi, "KEPT", kept)
    blocked_value, blocked_gradients = evaluate(args)
    assert blocked_value == pytest.approx(value, rel=1e-12)
    for blocked, whole in zip(blocked_gradients, gradients):
        np.testing.assert_allclose(blocked, whole, rtol=1e-8)


def test_many_rows_form_nothing_square():
    n = 8000
    args = one_view(n=n, m=70)
    tracemalloc.start()
    grad(lambda args: collapsed_bound(*args, 4) + diversity(args[0]))(args)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n * (70 * 71 // 2) < 8 * n * n


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(30))
def test_tied_rows_and_coinciding_inducing_points_stay_finite(seed):
    rng = np.random.default_rng(seed)
    mu, S, _, alpha, variance, _, Y = one_view(n=60, seed=seed)
    mu = mu[rng.integers(rng.integers(1, 6), size=60)]
    S = (S if seed % 2 else S[0]) * 10.0 ** rng.uniform(-8, 0)
    args = (mu, S, mu[:30], alpha * 10.0 ** rng.uniform(-8, 3, 3), variance, 10.0 ** rng.uniform(-5, 1), Y)
    value, gradients = value_and_grad(lambda a: collapsed_bound(*a, 4) + diversity(*a[:2], FORMS[seed % 3]))(args)
    assert all(np.isfinite(x).all() for x in (value, *gradients))


@pytest.mark.parametrize("K", [[[1, 2], [2, 1]], [[1, np.nan], [np.nan, 1]], [[np.inf, 0], [0, 1]]], ids=str)
def test_a_matrix_that_is_no_covariance_is_refused(K):
    with pytest.raises(np.linalg.LinAlgError, match="positive definite"):
        whiten(np.array(K, dtype=float))


def test_read_only_and_fortran_ordered_arguments_give_the_same_bound():
    args = one_view()
    frozen = [np.array(x, order="F") for x in args]
    for x in frozen:
        x.flags.writeable = False
    assert collapsed_bound(*frozen, 4) == pytest.approx(collapsed_bound(*args, 4), rel=1e-12)


@pytest.mark.parametrize("block_rows", [256, 6])
@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_diversity_gradient_matches_finite_differences(form, shared, block_rows):
    mu, S, *_ = one_view()
    args = (mu, S[0] if shared else S)
    assert_finite_differences(lambda mu, S: diversity(mu, S, form, 0.5, block_rows=block_rows), args)


def test_two_points_score_the_log_squared_sine_of_their_angle():
    pair = np.array([[0.0, 0.0], [0.3, 0.4]])
    assert diversity(pair, bandwidth=0.5, jitter=0) == pytest.approx(np.log(1 - np.exp(-0.5)))
    assert diversity(100 * pair) == pytest.approx(0, abs=1e-9)


def test_blocks_count_every_row_once():
    far_apart, S = 100.0 * np.arange(23)[:, None], np.linspace(0.1, 1, 23)[:, None]
    assert diversity(far_apart, S, "printed", block_rows=5) == pytest.approx(-np.log(4 * np.pi * S).sum() / 2)


@pytest.mark.parametrize("option", [{"form": "normalized"}, {"bandwidth": 0}, {"block_rows": 1}], ids=str)
def test_a_bad_diversity_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        diversity(np.zeros((3, 2)), **option)
