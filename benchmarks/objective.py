"""The objective that GPy and GPflow also compute, and a realistic point at which to evaluate it."""

from collections.abc import Callable

import numpy as np
from autograd import value_and_grad

from dslvm_nb.core.threads import one_blas_thread
from dslvm_nb.gp.bound import JITTER, collapsed_bound, kl_divergence


def evidence(views: list, jitter: float = JITTER) -> Callable:
    """The bound of MRD, as a function of the parameters. Each wide view is reduced to a square factor once."""
    factors = [np.linalg.qr(Y.T, mode="r").T if Y.shape[1] > len(Y) else Y for Y in views]

    def bound(p):
        fits = [
            collapsed_bound(
                p["mu"], p["S"], p["Z"], p["alpha"][v], p["variance"][v], p["noise"][v], factor, Y.shape[1], jitter
            )
            for v, (factor, Y) in enumerate(zip(factors, views))
        ]
        return sum(fits) - kl_divergence(p["mu"], p["S"])

    return bound


def standardised(images: np.ndarray) -> np.ndarray:
    Y = images.reshape(len(images), -1).astype(float)
    Y -= Y.mean(axis=0)
    return Y / Y.std()


def pca_point(views: list, q: int, m: int) -> dict:
    """Principal components as means, some of them as inducing inputs, and weights that fall as their variances do."""
    scores, spread, _ = np.linalg.svd(np.hstack(views), full_matrices=False)
    mu = scores[:, :q] * np.sqrt(len(scores))
    return {
        "mu": mu,
        "S": np.full(mu.shape, 0.05),
        "Z": np.random.default_rng(0).permutation(mu)[:m],
        "alpha": np.tile((spread[:q] / spread[0]) ** 2, (len(views), 1)),
        "variance": np.ones(len(views)),
        "noise": np.full(len(views), 0.05),
    }


def both_variances(point: dict) -> dict:
    """The same q(X) described in two ways: a variance for every entry, and one for each dimension."""
    return {"row_variances": point, "shared_variances": point | {"S": point["S"][0]}}


def evaluation(objective: Callable, point: dict) -> Callable:
    """A call that finds the value and its gradient, on one BLAS thread as in a fit of ordinary size."""
    return one_blas_thread()(lambda: value_and_grad(objective)(point))
