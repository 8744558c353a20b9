"""Fit MOFA+ to the tables in one .npz file, and write its factors to another. Runs in mofapy2's own environment."""

import sys
import time

import numpy as np
from mofapy2.run.entry_point import entry_point
from timing import report

tables = list(np.load(sys.argv[1]).values())
start = time.perf_counter()
mofa = entry_point()
mofa.set_data_options(scale_views=False)
mofa.set_data_matrix([[table] for table in tables], likelihoods=["gaussian"] * len(tables))
mofa.set_model_options(factors=min(14, sum(table.shape[1] for table in tables)))
mofa.set_train_options(convergence_mode="fast", seed=0, quiet=True)
mofa.build()
mofa.run()
seconds = time.perf_counter() - start

nodes = mofa.model.nodes
loadings = np.vstack(nodes["W"].getExpectation()).T
precisions = np.hstack([np.asarray(tau).max(axis=0) for tau in nodes["Tau"].getExpectation()])
np.savez(sys.argv[2], latent=nodes["Z"].getExpectation(), loadings=loadings, precisions=precisions)
report({"seconds": seconds})
