"""One evaluation of the bound and its whole gradient, in double precision, beside GPy and GPflow.

Yale: the first six people as two views of 192 rows and 32,256 pixels, 14 latent dimensions, 100 inducing points,
against GPy's MRD. Oil flow: 1000 rows, 12 columns, 10 latent dimensions, 50 inducing points, against the Bayesian
GP-LVMs of GPy and of GPflow (compiled as a graph and with XLA, shape checks off, whichever is faster).
All get the same data, parameters and jitter, and must return the same bound. Work that each does only once (forming
a factor of the data, compiling) is left out. GPy and we take turns, 9 rounds of 3 evaluations; times are medians.

"row_variances" has a variance for every entry of q(X): exactly the peers' work. "shared_variances" has one for each
latent dimension. It gives the same bound at this point, but has fewer parameters, and the peers have no such shortcut.
"floor_seconds" is the time of that evaluation's matrix products and exponentials alone, on arrays made in advance.
"""

import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from objective import both_variances, evaluation, evidence, pca_point, standardised
from peer_gpy import gpy_model
from timing import compare, data_folder, in_turns, peer_python, report, run_script

from dslvm_nb.core.threads import one_blas_thread
from dslvm_nb.data.public import read_oil
from dslvm_nb.data.read_grid import read_grid
from dslvm_nb.gp.bound import JITTER


def gpy_evaluation(views: list, point: dict) -> tuple[float, Callable]:
    model = gpy_model(views, point, JITTER)
    bound, start, step = float(np.sum(model.log_likelihood())), model.optimizer_array.copy(), itertools.count(1)
    # The call that GPy's optimisers make. The point moves a little each time, or GPy would answer from its cache.
    return bound, lambda: model._objective_grads(start + 1e-9 * next(step))


def time_gpflow(views: list, point: dict) -> tuple[float, float]:
    # GPflow needs NumPy 1, under which the newest TensorFlow crashes.
    python = peer_python("gpflow", ["gpflow==2.11.2", "tensorflow==2.18.1", "tensorflow-probability==0.25.0"])
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "point.npz", Y=views[0], jitter=JITTER, **point)
        result = run_script(python, Path(__file__).with_name("peer_gpflow.py"), path)
    return result["bound"], min(result["seconds"].values())


def floor_work(n: int, m: int, q: int, r: int, shared: bool) -> Callable:
    """The products and exponentials of one view with a factor of r columns. A symmetric product counts as half."""
    tables = [(n, m), (m, m), (m, m), (n, m) if shared else (n, m * (m + 1) // 2)]
    k = 1 + 2 * q
    shapes = [shape for a, b in tables for shape in [(a, k, b), (k, b, a), (k, a, b)]]  # each table, there and back
    shapes += [(m, n, m // 2), (n, m, m)] if shared else []
    shapes += [(m, m, m)] * 6 + [(m, n, r), (n, r, m), (m, m, r), (m, m, r), (m, r, m // 2)]  # collapsing q(U)
    rng = np.random.default_rng(0)
    products = [(rng.random((a, b)), rng.random((b, c)), np.empty((a, c))) for a, b, c in shapes]
    exponents = [(-10 * rng.random(shape), np.empty(shape)) for shape in tables]
    return one_blas_thread()(lambda: ([np.matmul(*x) for x in products], [np.exp(*x) for x in exponents]))


def measure(views: list, q: int, m: int, gpflow: bool = False) -> dict:
    point, objective, (n, p) = pca_point(views, q, m), evidence(views), views[0].shape
    (bound, gpy), forms = gpy_evaluation(views, point), both_variances(point)
    calls, peers = {"GPy": gpy}, {}
    for name, params in forms.items():
        np.testing.assert_allclose(objective(params), bound, rtol=1e-8)
        calls[name] = evaluation(objective, params)
        calls[f"{name} floor"] = floor_work(n, m, q, min(n, p), shared=params["S"].ndim == 1)
    if gpflow:
        their_bound, peers["GPflow"] = time_gpflow(views, point)
        np.testing.assert_allclose(their_bound, bound, rtol=1e-8)
    seconds, results = in_turns(calls, 9, 3), {}
    for name in forms:
        floor = len(views) * seconds[f"{name} floor"]
        results[name] = compare(seconds[name], GPy=seconds["GPy"], **peers)
        results[name] |= {"floor_seconds": floor, "times_floor": seconds[name] / floor}
    return results


if __name__ == "__main__":
    faces = read_grid(data_folder("yale"), subjects=slice(6)).views([[0, 1, 2], [3, 4, 5]], random_state=0)
    flow, _ = read_oil(folder=data_folder("oil"))
    report(
        {
            "yale": measure([standardised(view) for view in faces], 14, 100),
            "oil": measure([standardised(flow)], 10, 50, gpflow=True),
        }
    )
