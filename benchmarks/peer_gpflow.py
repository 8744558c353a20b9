"""Time GPflow's Bayesian GP-LVM at the parameters in an .npz file. Runs in GPflow's own environment."""

import sys

import check_shapes
import gpflow
import numpy as np
import tensorflow as tf
from timing import median_seconds, report

check_shapes.set_enable_check_shapes(False)
given = np.load(sys.argv[1])
gpflow.config.set_default_jitter(float(given["jitter"] * given["variance"][0]))
kernel = gpflow.kernels.SquaredExponential(variance=given["variance"][0], lengthscales=given["alpha"][0] ** -0.5)
model = gpflow.models.BayesianGPLVM(given["Y"], given["mu"], given["S"], kernel, inducing_variable=given["Z"])
model.likelihood.variance.assign(given["noise"][0])


def evaluate():
    with tf.GradientTape() as tape:
        bound = model.elbo()
    return bound, tape.gradient(bound, model.trainable_variables)


compiled = {"graph": tf.function(evaluate), "xla": tf.function(evaluate, jit_compile=True)}
seconds = {name: median_seconds(lambda call=call: call()[0].numpy(), 15, warm_up=3) for name, call in compiled.items()}
report({"bound": float(model.elbo()), "seconds": seconds})
