"""A whole fit, and embedding new photos, beside GPy's MRD on the first six Yale people.

"fit": a default DSLVM on all 64 lights, as bare arrays, from the uint8 photos to a usable model; the median of 3.
GPy's MRD has 60 inducing points and 1000 iterations of L-BFGS. They take minutes and each costs the same, so 100 are
timed and multiplied by 10. "embed": 16 photos of a person in view 1, by a model fitted without their lights,
against `infer_newX` of that GPy model; the median of 9 for ours and of 3 for GPy.
"""

import numpy as np
from objective import pca_point, standardised
from peer_gpy import gpy_model
from sklearn.base import clone
from timing import compare, data_folder, median_seconds, report

from dslvm_nb import DSLVM, read_grid
from dslvm_nb.gp.bound import JITTER

if __name__ == "__main__":
    grid = read_grid(data_folder("yale"), subjects=slice(6))
    views, photos = list(grid.views(random_state=0)), grid.images[3, 2::4]
    ours = DSLVM(latent_dim=14, progress=False, random_state=0)
    fit = median_seconds(lambda: ours.fit(views), 3, 0)
    blind = clone(ours).fit(list(grid.select(conditions=np.arange(64) % 4 != 2).views(random_state=0)))
    embed = median_seconds(lambda: blind.embed(photos, view=1), 9)

    tables = [standardised(view) for view in views]
    theirs = gpy_model(tables, pca_point(tables, 14, 60), JITTER)
    their_fit = 10 * median_seconds(lambda: theirs.optimize("lbfgsb", max_iters=100), 1, 0)
    mean = views[1].mean(axis=0)
    new = ((photos - mean) / np.std(views[1] - mean)).reshape(len(photos), -1)
    their_embed = median_seconds(lambda: theirs.bgplvms[1].infer_newX(new), 3, 0)
    results = {"fit": compare(fit, GPy=their_fit), "embed": compare(embed, GPy=their_embed)}
    report(results | {"evaluations": ours.n_evaluations_})
