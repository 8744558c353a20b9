"""Whole default fits of large inputs, each once and in a process of its own. Memory is that process's peak resident
size, with the interpreter and the input; "before_mb" is the same when the fit began.

"yale": all 30 people in one model, as bare arrays. "yale_grid": six or all of them, as a grid with names. "subjects":
a grid of rendered heads under 72 lights, at 64 x 64 in colour as float32.
"rows": two tables of 30 columns with two planted causes in common and one each of
their own, 100 inducing points and 6 latent dimensions; "recovered" is the least share of a cause's variance that its
part of the latent space explains linearly. "pixels": two views of 192 rendered grey heads, enlarged to the stated
number of pixels and read from memory-mapped uint8 files.
"""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from timing import data_folder, median_seconds, report, run_script

from dslvm_nb import DSLVM, Grid, head_grid, read_grid


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def fitted(views: list | Grid, **options) -> tuple[DSLVM, dict]:
    model, before = DSLVM(progress=False, random_state=0, **options), peak_mb()
    seconds = median_seconds(lambda: model.fit(views), 1, 0)
    arrays = [views.images] if isinstance(views, Grid) else views
    memory = {"before_mb": before, "peak_mb": peak_mb(), "views_mb": sum(8e-6 * array.size for array in arrays)}
    return model, {"seconds": seconds, **memory, "shared": len(model.shared_dims_)}


def yale(people: int) -> dict:
    return fitted(list(read_grid(data_folder("yale"), subjects=slice(people)).views(random_state=0)))[1]


def yale_grid(people: int) -> dict:
    return fitted(read_grid(data_folder("yale"), subjects=slice(people)))[1]


def subjects(n: int) -> dict:
    return fitted(head_grid(n, lights=72, size=(64, 64)))[1]


def rows(n: int) -> dict:
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(n, 4))
    clean = [np.tanh(causes[:, [0, 1, 2 + v]] @ rng.normal(size=(3, 30)) / 2) for v in (0, 1)]
    model, result = fitted([rng.normal(table, 0.05) for table in clean], latent_dim=6, n_inducing=100)
    shares = []
    for cause, dims in zip(causes.T, [model.shared_dims_] * 2 + model.private_dims_):
        X = np.column_stack([model.latent_[:, dims], np.ones(n)])
        shares.append(1 - np.var(cause - X @ np.linalg.lstsq(X, cause)[0]) / cause.var())
    return result | {"recovered": min(shares), "private": [len(dims) for dims in model.private_dims_]}


def pixels(p: int) -> dict:
    side, views = round(p**0.5), []
    with tempfile.TemporaryDirectory() as folder:
        for v, view in enumerate(head_grid(6, lights=64, size=(100, 100), colour=False).views(random_state=0)):
            large = [Image.fromarray(np.uint8(255 * image)).resize((side, side)) for image in view]
            np.save(path := Path(folder) / f"{v}.npy", large)
            views.append(np.load(path, mmap_mode="r"))
        del large
        return fitted(views)[1]


SIZES = {
    "yale": [30],
    "yale_grid": [6, 30],
    "subjects": [10, 30, 100],
    "rows": [2000, 6000, 20_000],
    "pixels": [10_000, 100_000, 1_000_000],
}

if __name__ == "__main__":
    if sys.argv[1:]:
        report(globals()[sys.argv[1]](int(sys.argv[2])))
    else:
        script = Path(__file__)
        report({job: {n: run_script(sys.executable, script, job, n) for n in sizes} for job, sizes in SIZES.items()})
