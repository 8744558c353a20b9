"""The readers on 2,000 colour JPEG photos of 96 x 80, beside loops that only load the same files.

The loops call Pillow on each photo and `numpy.loadtxt` on each landmark file. They pair, check and recognise nothing,
so they are a floor. Each face has 68 landmarks. The calls take turns, and the median of three rounds is kept.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from timing import compare, in_turns, report

import dslvm_nb as ds

SUBJECTS, CONDITIONS = 40, 50
LINES_BEFORE = {".pts": 3, ".tem": 1, ".csv": 1}


def fill(folder: Path, ending: str) -> None:
    face = ds.head_face(ds.Head())
    photo = Image.fromarray((255 * face.image).astype(np.uint8))
    for subject, condition in np.ndindex(SUBJECTS, CONDITIONS):
        photo.save(path := folder / f"{subject}__{condition}.jpg")
        ds.write_landmarks(path.with_suffix(ending), face.landmarks.round(3))


def only_load(folder: Path, ending: str = "") -> None:
    for path in folder.glob("*.jpg"):
        np.array(Image.open(path))
        if ending:
            separator = "," if ending == ".csv" else None
            np.loadtxt(path.with_suffix(ending), delimiter=separator, skiprows=LINES_BEFORE[ending], max_rows=68)


def beside_floor(reader, folder: Path, ending: str = "") -> dict:
    seconds = in_turns({"ours": partial(reader, folder), "floor": partial(only_load, folder, ending)}, rounds=3)
    return compare(seconds["ours"], floor=seconds["floor"])


results = {}
for ending in LINES_BEFORE:
    with TemporaryDirectory() as name:
        fill(Path(name), ending)
        results[f"read_faces, {ending}"] = beside_floor(ds.read_faces, Path(name), ending)
        if ending == ".csv":
            results["read_grid"] = beside_floor(ds.read_grid, Path(name))
report(results)
