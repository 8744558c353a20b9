"""menpofit's side of bench_appearance.py. It runs in an environment of its own, on the faces in the given .npz."""

import itertools
import sys

import numpy as np
from menpo.image import Image
from menpo.shape import PointCloud
from menpofit.aam import HolisticAAM
from timing import median_seconds, report

saved = np.load(sys.argv[1])
images = [Image(saved[f"image{i}"] / np.float32(255)) for i in range(len(saved["landmarks"]))]
for image, landmarks in zip(images, saved["landmarks"]):
    image.landmarks["face"] = PointCloud(landmarks[:, ::-1])  # menpo's points are (y, x)

models = []
options = {"diagonal": float(saved["diagonal"]), "scales": (1.0,), "max_appearance_components": 58}
build = median_seconds(lambda: models.append(HolisticAAM(images, group="face", **options)), int(sys.argv[2]), 0)
model = models[-1]
weights = itertools.cycle(np.random.default_rng(0).normal(size=(42, 2, 58)))
render = median_seconds(lambda: model.instance(*next(weights)), 41)
report({"build": build, "render": render, "pixels": int(model.appearance_models[0].n_features)})
