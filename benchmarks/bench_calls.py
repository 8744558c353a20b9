"""The seconds that everyday calls take, on six rendered heads under 32 lights at 144 x 120 in colour (52,000 values).

Imports and the command run in a new process. The baselines are fitted to four heads under 16 lights at 48 x 40, and
the mappers to 500 rows of 58 columns. Quick calls are medians of 5; the others are timed once.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from timing import median_seconds, report

import dslvm_nb as ds


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def measure(folder: Path) -> dict:
    grid, stranger = ds.head_grid(6, size=(144, 120)), ds.render_head(ds.Head.random(99), size=(144, 120))
    for subject, images in zip(grid.subjects, grid.images):
        (folder / "photos" / subject).mkdir(parents=True)
        for condition, image in zip(grid.conditions, images):
            Image.fromarray(np.uint8(255 * image)).save(folder / "photos" / subject / f"{condition}.png")
    grid, small = ds.read_grid(folder / "photos"), ds.head_grid(4, lights=16, size=(48, 40)).views(random_state=0)
    model, views, rng = ds.DSLVM(progress=False, random_state=0), grid.views(random_state=0), np.random.default_rng(0)
    face, many, q = grid.images[3, 0], rng.choice(views[0], 1000), rng.random(500)
    codes = np.sin(np.outer(q, rng.normal(size=58)) * 3) + rng.normal(size=(500, 58))
    gallery, holed = ds.Gallery(), many[0] / 255
    holed[40:80, 30:70] = np.nan
    once = {
        "from dslvm_nb import DSLVM": partial(python, "-c", "from dslvm_nb import DSLVM"),
        "the command": partial(python, "-m", "dslvm_nb", "--out", folder / "out"),
        "DSLVM.fit, a grid": partial(ds.DSLVM(progress=False).fit, grid),
        "DSLVM.fit, bare arrays": partial(model.fit, list(views)),
        "embed, 1000": lambda: model.embed(many, view=0),
        "decode, 1000": lambda: model.decode(rng.choice(model.latent_, 1000), view=0),
        "transfer, 1000": lambda: model.transfer(face, many),
        "transfer of a stranger, 1000": lambda: model.transfer(stranger, many),
        "morph, 1000 steps": lambda: model.morph(face, grid.images[4, 0], steps=1000),
        "predict, 1000": lambda: model.predict(many),
        "Controls.fit": lambda: ds.Controls().fit(model, azimuth=ds.condition_angles(views.conditions)[:, 0]),
        "Gallery.fit, 1000": lambda: gallery.fit(model, many),
    }
    for name in ("GPLVM", "BayesianGPLVM", "MRD", "DeepGP", "HmGPLVM"):
        tables = small if name in ("MRD", "HmGPLVM") else small[:1]
        once[f"{name}.fit"] = partial(getattr(ds, name)(latent_dim=6, progress=False, random_state=0).fit, tables)
    for name in ("SampleAverageMapper", "RBFMapper", "MLPMapper", "MDNMapper", "SVRMapper", "GTM"):
        once[f"{name}.fit"] = partial(getattr(ds, name)().fit, q, codes)
    quick = {
        "import dslvm_nb": partial(python, "-c", "import dslvm_nb"),
        "render_head": lambda: ds.render_head(ds.Head.random(int(rng.integers(1000))), size=(144, 120)),
        "read_grid, 192 files": lambda: ds.read_grid(folder / "photos"),
        "embed, 1": lambda: model.embed(many[0], view=0),
        "decode, 1": lambda: model.decode(model.latent_[0], view=0),
        "transfer, 1": lambda: model.transfer(face, many[0]),
        "transfer of a stranger, 1": lambda: model.transfer(stranger, many[0]),
        "morph, 8 steps": lambda: model.morph(face, grid.images[4, 0]),
        "embed, 1 with a hole": lambda: model.embed(holed, view=0),
        "predict, 1": lambda: model.predict(many[0]),
        "Gallery.same_condition, 1": lambda: gallery.same_condition(face),
        "save": lambda: model.save(folder / "model.npz"),
        "load": lambda: ds.load(folder / "model.npz"),
    }
    seconds = {name: median_seconds(call, 1, 0) for name, call in once.items()}
    return seconds | {name: median_seconds(call, 5) for name, call in quick.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        report(measure(Path(name)))
