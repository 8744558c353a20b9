"""The seconds that one frame takes from a model that turns: four rendered chairs at 128 x 128 in colour, photographed
from every third azimuth. A first frame between two photos also finds their flows; a further frame reuses them. Each
figure is the median over the gaps between photos. The morph is between two of the chairs, for each of 20 frames."""

import statistics
from functools import partial

import numpy as np
from timing import median_seconds, report

import dslvm_nb as ds

if __name__ == "__main__":
    grid = ds.chair_grid(4, size=(128, 128)).select(conditions=np.arange(0, 31, 3))
    model, plain = (ds.DSLVM(decoder=decoder, progress=False).fit(grid) for decoder in ("auto", "exact"))
    assert model.decoders_[0].turns

    def frame(model: ds.DSLVM, t: float) -> float:
        ends = model.latent_[: len(grid.conditions)]
        points = (1 - t) * ends[:-1] + t * ends[1:]
        return statistics.median(median_seconds(partial(model.decode, x), 1, 0) for x in points)

    report(
        {
            "a first frame between two photos": frame(model, 0.5),
            "a further frame between them": frame(model, 0.3),
            "a frame of a morph": median_seconds(lambda: model.morph(*grid.images[:2, 0], steps=20), 5) / 20,
            "a frame of the plain decoder": frame(plain, 0.5),
        }
    )
