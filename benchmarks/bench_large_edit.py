"""Editing a colour photo of 6000 x 4000 pixels, whose face is about 1700 pixels wide.

The photo is a London portrait, enlarged and with its sides extended. The editor is fitted to 40 other London faces.
Each edit is the median of 3. "peak_mb" is the most that one edit allocates, as tracemalloc counts it, of which the
float32 result is 288 MB.
"""

import tracemalloc
from dataclasses import replace
from functools import partial

import cv2
from timing import data_folder, median_seconds, report

from dslvm_nb import FaceEditor, read_faces

WIDTH, HEIGHT = 6000, 4000


def enlarged(face):
    scale, margin = HEIGHT / len(face.image), (WIDTH - HEIGHT) // 2
    photo = cv2.copyMakeBorder(cv2.resize(face.image, (HEIGHT, HEIGHT)), 0, 0, margin, margin, cv2.BORDER_REPLICATE)
    return replace(face, image=photo, landmarks=(face.landmarks + 0.5) * scale - 0.5 + [margin, 0])


def measure(edit) -> dict:
    seconds = median_seconds(edit, 3)
    tracemalloc.start()
    edit()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {"seconds": seconds, "peak_mb": peak / 1e6}


if __name__ == "__main__":
    face, *training = read_faces(data_folder("london"))[:41]
    editor, large = FaceEditor().fit(training), enlarged(face)
    values = {name: editor.ranges_[name][1] for name in ("mouth_width", "aspect_ratio", "age")}
    report({name: measure(partial(editor.edit, large, **{name: value})) for name, value in values.items()})
