"""MOFA+ and GPy on the protocols for tables. These are scores, not times.

MOFA+ is mofapy2 0.7.5 with 14 factors (12 for oil's 12 columns), Gaussian likelihoods and "fast" convergence. It has no
call for new rows, so they get the posterior mean under its loadings and noise.
GPy has its default RBF kernel and start, at most 30 inducing points and 500 iterations: `BayesianGPLVM` for one
table and `MRD` for two, with `infer_newX` for new rows.
"""

import sys
import tempfile
from pathlib import Path

import GPy
import numpy as np
from timing import peer_python, report, run_script

from dslvm_nb.studies.tables import PROTOCOLS


def run_mofa(views: list) -> tuple[dict, dict]:
    """The arrays that MOFA+ learns from these tables, and its report of the time that it took."""
    python = peer_python("mofapy2", ["mofapy2==0.7.5"])
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "given.npz"), Path(folder, "found.npz")
        np.savez(given, *views)
        times = run_script(python, Path(__file__).with_name("peer_mofa.py"), given, found)
        return dict(np.load(found)), times


class Mofa:
    def __init__(self, views: list) -> None:
        found, ends = run_mofa(views)[0], np.cumsum([view.shape[1] for view in views])[:-1]
        self.latent_ = found["latent"]
        self.loadings, self.precisions = (np.split(found[key], ends, axis=-1) for key in ("loadings", "precisions"))

    def embed(self, rows: dict) -> np.ndarray:
        weighted = {v: self.loadings[v] * self.precisions[v] for v in rows}
        precision = np.eye(self.latent_.shape[1]) + sum(weighted[v] @ self.loadings[v].T for v in rows)
        return np.linalg.solve(precision, sum(weighted[v] @ rows[v].T for v in rows)).T

    def predict(self, rows: dict, to_view: int) -> np.ndarray:
        return self.embed(rows) @ self.loadings[to_view]

    def impute(self, views: list) -> list:
        return [self.latent_ @ loadings for loadings in self.loadings]


class Gpy:
    def __init__(self, views: list, q: int = 14) -> None:
        np.random.seed(0)  # noqa: NPY002  GPy draws its start from the global generator
        options = {"num_inducing": min(30, len(views[0]))}
        model = GPy.models.MRD(views, q, **options) if views[1:] else GPy.models.BayesianGPLVM(views[0], q, **options)
        model.optimize("lbfgsb", max_iters=500)
        self.views = getattr(model, "bgplvms", [model])

    def embed(self, rows: dict) -> np.ndarray:
        [(v, given)] = rows.items()
        return np.array(self.views[v].infer_newX(given)[0].mean)

    def transform(self, rows: np.ndarray) -> np.ndarray:
        return self.embed({0: rows}) / self.views[0].kern.lengthscale.values

    def predict(self, rows: dict, to_view: int) -> np.ndarray:
        return self.views[to_view].predict(self.embed(rows))[0]


JOBS = [("MOFA+", Mofa, name) for name in PROTOCOLS if name not in ("embed Guo", "predict from ten mice")]
JOBS += [("GPy", Gpy, name) for name in ("embed Guo", "predict nutrimouse")]

if __name__ == "__main__":
    results = {}
    for peer, method, protocol in JOBS:
        scores = results.setdefault(protocol, {})[peer] = PROTOCOLS[protocol][0](method)
        print(protocol, peer, scores, file=sys.stderr)
    report(results)
