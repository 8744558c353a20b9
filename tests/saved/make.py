"""Write a small saved file and its expected output for each kind named, in today's format. No file is ever remade."""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np

import dslvm_nb as ds
from dslvm_nb.core.schema import VERSION
from dslvm_nb.faces import search
from dslvm_nb.faces.search import frame_for

HERE = Path(__file__).parent
Q = np.linspace(0, 1, 40)


def inputs():
    """The pictures that the expected outputs answer, as they were rendered when the first files were made."""
    with np.load(HERE / "inputs.npz") as arrays:
        return arrays["photos"], ds.Face(arrays["face"], arrays["landmarks"], scheme="fgnet")


def answer(model):
    """Something that depends on all that a model has learned."""
    photos, face = inputs()
    if isinstance(model, ds.GTMTransformer):
        return model.inverse_transform([[-0.5], [0.5]])
    if isinstance(model, ds.DSLVM) and model.view_names_:
        return model.decode(model.embed({"first": np.eye(4)}), "second")
    if isinstance(model, ds.DSLVM) and model.views_[0].shape != photos[0].shape:
        return model.decode(model.latent_[17])  # pictures between photos may improve
    if isinstance(model, ds.DSLVM):
        return model.transfer(photos[0], photos[1:])
    if isinstance(model, ds.Controls):
        return model.edit(photos[0], azimuth=20)
    if isinstance(model, ds.Relighter):
        head = ds.Face(ds.render_head(ds.Head()), np.load(HERE / "mesh.npy"), scheme="mesh")
        own = model.measure(head)  # an edit may improve, but the two pictures that it rests on must stay
        x = model.controls_.to_latent(azimuth=[own["azimuth"], 30], elevation=own["elevation"])
        return model.controls_.model_.decode(x)
    if isinstance(model, ds.Gallery):
        return model.same_condition(photos, k=1)
    if isinstance(model, ds.FaceEditor):
        return model.prototype(age=35, exact=False).image
    if isinstance(model, ds.AppearanceModel):
        return model.encode(face)
    if isinstance(model, ds.LandmarkFinder):
        return model.find(face.image, face.landmarks[[31, 36]]).landmarks
    return model.decode(model.latent_[:2], view=0) if hasattr(model, "latent_") else model.predict(Q[::8])


def models(grid, faces):
    views, codes = grid.views(random_state=0), np.column_stack([np.sin(4 * Q), Q**2])
    options = {"latent_dim": 5, "max_iter": 20, "progress": False, "random_state": 0}
    yield (dslvm := ds.DSLVM(**options | {"latent_dim": None}).fit(grid))
    yield ds.Controls().fit(dslvm, azimuth=ds.condition_angles(dslvm.conditions_)[:, 0])
    yield ds.Gallery().fit(dslvm, grid.images[0])
    yield from (kind(**options).fit(views[:1]) for kind in (ds.GPLVM, ds.BayesianGPLVM, ds.DeepGP))
    yield from (kind(**options).fit(views) for kind in (ds.MRD, ds.HmGPLVM))
    yield ds.GTMTransformer(1).fit(np.random.default_rng(0).normal(codes, 0.05))
    for kind in (ds.SampleAverageMapper, ds.RBFMapper, ds.MLPMapper, ds.MDNMapper, ds.SVRMapper, ds.GTM):
        yield kind().fit(Q, np.random.default_rng(0).normal(codes, 0.05))
    yield ds.AppearanceModel(n_components=6, n_pixels=300).fit(faces)
    yield ds.FaceEditor(n_components=8, n_pixels=300, random_state=0).fit(faces)
    yield ds.Relighter(face_width=16, average=True).fit(ds.head_grid(1, lights=7))
    with patch.object(search, "frame_for", lambda shape, _, margin: frame_for(shape, 400, margin=margin)):
        yield ds.LandmarkFinder().fit(faces)  # with fewer pixels than usual, to keep its file small


def variants():
    """Models whose decoders are of other kinds, by the word that their files' names carry."""
    options = {"max_iter": 20, "progress": False, "random_state": 0}
    rng = np.random.default_rng(0)
    tables = [rng.normal(Q[:, None] * rng.normal(size=4), 0.05) for _ in range(2)]
    tables[0][3, 1] = np.nan
    yield "tables", ds.DSLVM(3, **options).fit({"first": tables[0], "second": tables[1]})
    yield "turning", ds.DSLVM(**options).fit(ds.chair_grid(2, size=(32, 32)).select(conditions=np.arange(0, 31, 2)))


if __name__ == "__main__":
    grid, faces = (
        ds.head_grid(4, lights=12, size=(16, 14), colour=False),
        ds.head_faces(25, size=(48, 40), colour=False),
    )
    if not (HERE / "inputs.npz").exists():
        face = faces[0]
        np.savez(
            HERE / "inputs.npz", photos=grid.images[[2, 0, 1], [0, 3, 8]], face=face.image, landmarks=face.landmarks
        )
    named = [(type(model).__name__, model) for model in models(grid, faces)]
    for kind, model in [*named, *((f"DSLVM.{word}", model) for word, model in variants())]:
        if kind in sys.argv[1:] and not (path := HERE / f"{kind}.v{VERSION}.npz").exists():
            model.save(path)
            np.save(path.with_suffix(".npy"), answer(model))
