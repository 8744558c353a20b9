"""The time and memory of one evaluation of the objective and its gradient, against the number of rows.

Two random tables of 30 columns, 10 latent dimensions, 100 inducing points, and the diversity prior on q(X) in its
fixed form. "row_variances" has a variance for every entry of q(X), "shared_variances" one for each latent dimension.
Times are medians of 5 evaluations. Memory is the peak that one evaluation allocates, as tracemalloc counts it.
"""

import tracemalloc

import numpy as np
from autograd import value_and_grad
from objective import both_variances, evaluation, evidence, pca_point
from timing import median_seconds, report

from dslvm_nb.gp.diversity import diversity

ROWS = [200, 600, 2000, 6000, 20_000]


def measure(n: int) -> dict:
    views = list(np.random.default_rng(0).standard_normal((2, n, 30)))
    bound, results = evidence(views), {}

    def objective(p):
        return bound(p) + diversity(p["mu"])

    for name, point in both_variances(pca_point(views, 10, 100)).items():
        seconds = median_seconds(evaluation(objective, point), 5)
        tracemalloc.start()
        value_and_grad(objective)(point)
        results[name] = {"seconds": seconds, "peak_mb": tracemalloc.get_traced_memory()[1] / 1e6}
        tracemalloc.stop()
    return results


if __name__ == "__main__":
    report({str(n): measure(n) for n in ROWS})
