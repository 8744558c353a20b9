"""The appearance model beside menpofit's HolisticAAM, at scale, and under the face editor.

"build": FG-NET's 1002 photos, grey and already in memory, at 10,000 pixels and one scale, with 58 components; the
median of 3. "render": one face from 58 weights, a different one each time; the median of 41.
"faces": the time of one fit, and the peak that it allocates as tracemalloc counts it, for more and more faces. Beyond
the first 1002 they are the same photos with their landmarks jittered by a pixel or two, so that no two rows are alike.
"editor": fitting to people 001-040, and one call on a colour photo of the stated size.
"""

import itertools
import tempfile
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from timing import compare, data_folder, median_seconds, peer_python, report, run_script

from dslvm_nb import AppearanceModel, FaceEditor, read_faces


def beside_menpofit(faces: list, repeats: int = 3) -> dict:
    model = AppearanceModel().fit(faces)
    python = peer_python(
        "menpofit", ["menpofit==0.7.1", "scipy<1.14", "opencv-python-headless<4.13"]
    )  # for fast resizing
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            path := Path(folder) / "faces.npz",
            landmarks=[face.landmarks for face in faces],
            diagonal=np.linalg.norm(np.ptp(model.frame_.points, axis=0)),
            **{f"image{i}": face.image for i, face in enumerate(faces)},
        )
        theirs = run_script(python, Path(__file__).with_name("peer_menpofit.py"), path, repeats)
    codes = itertools.cycle(model.codes_)
    return {
        "pixels": {"dslvm_nb": len(model.mean_texture_), "menpofit": theirs["pixels"]},
        "build": compare(median_seconds(lambda: AppearanceModel().fit(faces), repeats, 0), menpofit=theirs["build"]),
        "render": compare(median_seconds(lambda: model.decode(next(codes)), 41), menpofit=theirs["render"]),
    }


def at_scale(faces: list, n: int) -> dict:
    rng = np.random.default_rng(0)
    copies = itertools.islice(itertools.cycle(faces), max(n - len(faces), 0))
    many = faces[:n] + [replace(face, landmarks=rng.normal(face.landmarks, 1.5)) for face in copies]
    seconds = median_seconds(lambda: AppearanceModel().fit(many), 1, 0)
    tracemalloc.start()
    AppearanceModel().fit(many)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {"seconds": seconds, "peak_mb": peak / 1e6}


def editor_seconds(training: list, face) -> dict:
    editor, unlabelled = FaceEditor().fit(training), replace(face, labels={})
    return {
        "photo": " x ".join(map(str, face.image.shape)),
        "fit": median_seconds(lambda: FaceEditor().fit(training), 3, 0),
        "edit_mouth_width": median_seconds(lambda: editor.edit(face, mouth_width=0.45), 21),
        "edit_age": median_seconds(lambda: editor.edit(face, age=50), 21),
        "measure": median_seconds(lambda: editor.measure(unlabelled), 21),
        "prototype": median_seconds(lambda: editor.prototype(mouth_width=0.45), 21),
    }


if __name__ == "__main__":
    photos = read_faces(data_folder("fgnet"))
    grey = [replace(face, image=np.asarray(Image.fromarray(face.image).convert("L"))) for face in photos]
    results = beside_menpofit(grey) | {"faces": {n: at_scale(grey, n) for n in (1000, 3000, 10_000)}}
    unseen = next(face for face in photos[498:] if face.image.ndim == 3)
    report(results | {"editor": editor_seconds(photos[:498], unseen)})
