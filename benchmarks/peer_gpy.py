"""GPy's models at given parameters, for the benchmarks and as the tests' independent answer."""

import GPy
import numpy as np
from GPy.inference.latent_function_inference import InferenceMethodList, VarDTC


def gpy_model(views: list, params: dict, jitter: float):
    """MRD, or the Bayesian GP-LVM if there is one view. `alpha`, `variance` and `noise` have a row for each view."""
    n_inducing, q = params["Z"].shape
    latent = {"X": params["mu"].copy(), "X_variance": params["S"].copy(), "Z": params["Z"].copy()}
    kernels = [GPy.kern.RBF(q, v, alpha**-0.5, ARD=True) for alpha, v in zip(params["alpha"], params["variance"])]
    likelihoods = [GPy.likelihoods.Gaussian(variance=noise) for noise in params["noise"]]
    methods = [VarDTC(const_jitter=jitter * variance) for variance in params["variance"]]  # GPy's jitter is absolute
    if len(views) == 1:
        parts = {"kernel": kernels[0], "likelihood": likelihoods[0], "inference_method": methods[0]}
        return GPy.models.BayesianGPLVM(views[0], q, num_inducing=n_inducing, **latent, **parts)
    parts = {"kernel": kernels, "likelihoods": likelihoods, "inference_method": InferenceMethodList(methods)}
    return GPy.models.MRD(views, q, num_inducing=n_inducing, **latent, **parts)


def gpy_gradient(model) -> dict:
    """The gradient of GPy's bound, in our parameters."""
    views = getattr(model, "bgplvms", [model])
    return {
        "mu": model.X.mean.gradient,
        "S": model.X.variance.gradient,
        "Z": model.Z.gradient,
        "alpha": np.array([-v.kern.lengthscale.gradient * v.kern.lengthscale.values**3 / 2 for v in views]),
        "variance": np.array([v.kern.variance.gradient[0] for v in views]),
        "noise": np.array([v.likelihood.variance.gradient[0] for v in views]),
    }
