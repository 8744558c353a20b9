"""Calls on tables and portraits, at a usual size and at ten times that, each timed once after a small run.

Tables are two views of 40 and 25 columns with four planted causes and a tenth of the cells missing. The portrait is
scikit-image's astronaut, enlarged; the other faces are rendered heads of 240 x 200. Mappers take 40 codes.
"""

import io
from functools import partial

import numpy as np
from PIL import Image
from skimage.data import astronaut
from timing import median_seconds, report

import dslvm_nb as ds


def tables(rows: int) -> dict:
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(rows, 4))
    views = [rng.normal(causes[:, [0, 1, 2 + v]] @ rng.normal(size=(3, p)), 0.5) for v, p in enumerate([40, 25])]
    for view in views:
        view[rng.random(view.shape) < 0.1] = np.nan
    model = ds.DSLVM(progress=False, random_state=0)
    return {
        "fit": partial(model.fit, views),
        "impute": partial(model.impute, views, return_variance=True),
        "embed": partial(model.embed, dict(enumerate(views))),
        "predict": partial(model.predict, {0: views[0]}, to_view=1, return_variance=True),
        "score": partial(model.score, views),
        "sample": partial(model.sample, rows),
        "plot_latent": lambda: ds.plot_latent(model, causes[:, 0] > 0).savefig(io.BytesIO()),
        "table_explorer": partial(ds.table_explorer, model),
    }


def mappers(rows: int) -> dict:
    rng = np.random.default_rng(0)
    q = rng.random(rows)
    codes = rng.normal(np.sin(3 * np.outer(q, rng.normal(size=40))))
    kinds = [ds.RBFMapper, ds.MLPMapper, ds.MDNMapper, ds.SVRMapper, ds.GTM]
    calls = {f"{kind.__name__}.fit": partial(kind().fit, q, codes) for kind in kinds}
    return calls | {"GTMTransformer.fit": partial(ds.GTMTransformer().fit, codes)}


def portrait(pixels: int) -> dict:
    side = round(pixels**0.5)
    photo = np.asarray(Image.fromarray(astronaut()).resize((side, side)))
    face, mirrored = (ds.find_faces(image)[0] for image in (photo, photo[:, ::-1]))
    editor, relighter, panel = ds.FaceEditor.builtin(), ds.Relighter.builtin(), ds.portrait_panel(face)
    return {
        "find_faces": partial(ds.find_faces, photo),
        "FaceEditor.edit": partial(editor.edit, face, age=45, smile=1),
        "Relighter.edit": partial(relighter.edit, face, azimuth=40),
        "morph, 8 steps": partial(ds.morph, face, mirrored),
        "transform": partial(ds.transform, face, face, mirrored, 0.5),
        "editor_widget": partial(ds.editor_widget, editor, face),
        "a slider of portrait_panel": partial(setattr, panel.sliders["age"], "value", 45),
    }


def faces(n: int) -> dict:
    heads = ds.head_faces(n, size=(240, 200))
    rows = [[face.image for face in heads[first : first + 10]] for first in range(0, n, 10)]
    return {
        "align": partial(ds.align, heads),
        "average": partial(ds.average, heads),
        "FaceEditor.fit": partial(ds.FaceEditor().fit, heads),
        "sheet": lambda: ds.sheet(rows).savefig(io.BytesIO()),
    }


def seconds(calls: dict) -> dict:
    return {name: median_seconds(call, 1, 0) for name, call in calls.items()}


USUAL = {tables: (700, "rows"), mappers: (700, "rows"), portrait: (1_200_000, "pixels"), faces: (30, "faces")}

if __name__ == "__main__":
    results = {}
    for work, (size, unit) in USUAL.items():
        _, usual, tenfold = (seconds(work(n)) for n in (size // 3, size, 10 * size))
        results[f"{work.__name__}, {size:,} {unit}"] = {name: [usual[name], tenfold[name]] for name in usual}
    report(results)
