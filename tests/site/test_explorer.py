"""The explorer beside Python, where pictures move. It needs no built site."""

import numpy as np
import pytest
from driving import error, pixels, values, widget

import dslvm_nb as ds

GRIDS = {
    "lights": lambda: ds.head_grid(3, lights=8, size=(96, 80)),
    "turntable": lambda: ds.chair_grid(2, size=(64, 64)).select(conditions=np.arange(0, 31, 2)),
}
GREY_LEVELS = {"lights": 1.5, "turntable": 3}  # a turntable's pictures are sent as lossy WebP


@pytest.mark.parametrize("name", GRIDS)
def test_a_press_shows_what_python_decodes_and_moves_one_ring(name, visit, tmp_path):
    model = ds.DSLVM(progress=False).fit(GRIDS[name]())
    explorer = ds.latent_explorer(model)
    explorer.save(tmp_path / "explorer.html")
    shown = widget(visit(tmp_path.as_uri(), "/explorer.html"), "The latent explorer")

    def press(plane, across, down):
        pad = shown.locator(".dslvm-pad").nth(plane)
        box = pad.bounding_box()
        pad.page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])

    for places in np.random.default_rng(0).uniform(0.2, 0.8, (4, 2, 2)):
        for plane, place in enumerate(places):
            press(plane, *place)
        explorer.values = values(shown)
        assert error(pixels(shown, "Decoded"), model.decode(explorer.point)[0]) < GREY_LEVELS[name]
        uncertainty = min(100 * np.sqrt(model.decoders_[0].variance(explorer.point[None])[0]), 100)
        assert float(shown.get_by_role("meter").get_attribute("aria-valuenow")) == pytest.approx(uncertainty, abs=0.1)

    press(1, 0.002, 0.5)  # the private ring now hangs over the shared plane
    before = values(shown)
    press(0, 0.99, 0.5)
    assert values(shown)["shared_x"] > 1.2 and values(shown)["private_x"] == before["private_x"]
