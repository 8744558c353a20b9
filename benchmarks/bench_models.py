"""What one evaluation of the objective and its gradient costs in each of the six models that Xiong et al. compare.

The first six Yale people, 192 rows of 32,256 pixels in each view, with 14 latent dimensions and 50 inducing points.
Models of one view take view 1. In the variational models all rows share their variances, but for the two marked
"row variances". A cost is the CPU time of a fit of 60 iterations less that of a fit of 10, over the difference in
their evaluations, on one thread. Each fit's time is the least of 3.
"""

import time
import warnings
from functools import partial

from threadpoolctl import threadpool_limits
from timing import data_folder, report

from dslvm_nb import DSLVM, GPLVM, BayesianGPLVM, DeepGP, HmGPLVM, read_grid

MODELS = {  # each with its number of views
    "GPLVM": (GPLVM, 1),
    "BGPLVM": (partial(BayesianGPLVM, n_inducing=50), 1),
    "DeepGP": (partial(DeepGP, n_inducing=50), 1),
    "hmGPLVM": (HmGPLVM, 2),
    "MRD": (partial(DSLVM.paper, n_inducing=50, row_variances=False, diversity=0), 2),
    "DSLVM as printed": (partial(DSLVM.paper, n_inducing=50, row_variances=False), 2),
    "MRD, row variances": (partial(DSLVM.paper, n_inducing=50, diversity=0), 2),
    "DSLVM as printed, row variances": (partial(DSLVM.paper, n_inducing=50), 2),
}


def timed_fit(make, views, max_iter):
    start = time.process_time()
    model = make(14, max_iter=max_iter, progress=False, random_state=0).fit(views)
    return time.process_time() - start, model.n_evaluations_


def measure(make, views):
    (short, few), (long, many) = (min(timed_fit(make, views, steps) for _ in range(3)) for steps in (10, 60))
    return {"views": len(views), "seconds": (long - short) / (many - few)}


if __name__ == "__main__":
    views = list(read_grid(data_folder("yale"), subjects=slice(6)).views(random_state=0))
    warnings.simplefilter("ignore", UserWarning)  # from the usual start, MRD shares nothing
    with threadpool_limits(1):
        report({name: measure(make, views[-count:]) for name, (make, count) in MODELS.items()})
