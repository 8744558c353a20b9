"""The widgets in the chapters on mappers and on the appearance model, each saved as a page of its own."""

import numpy as np
import pytest
from driving import error, pixels, points, press, reading, values, variables, widget

from dslvm_nb import AppearanceModel, RBFMapper, head_faces, mapper_widget
from dslvm_nb.explore.mapper_widget import mdn_widget, modes_widget, rbf_widget
from dslvm_nb.mappers.mixtures import log_density


@pytest.fixture
def show(visit, tmp_path):
    def open_widget(made, title):
        made.save(tmp_path / "widget.html")
        return widget(visit(tmp_path.as_uri() + "/", "widget.html"), title)

    return open_widget


def test_the_default_mappers_give_one_result(tmp_path):
    for name in "ab":
        mapper_widget().save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_the_rbf_widget_starts_at_the_papers_network(show):
    rng = np.random.default_rng(0)
    q = np.sort(rng.uniform(-2, 2, 120))
    b = np.sin(2 * q) + rng.normal(0, 0.2, 120)
    shown = show(rbf_widget(q, b), "An RBF network")
    paper = RBFMapper(7, widths="mixture", ridge=0, line=False).fit(q[::2], b[::2])
    x, curve = points(shown, "curve")
    np.testing.assert_allclose(curve[x < q[-2]], paper.predict(x[x < q[-2]]), atol=0.01)
    before = reading(shown, "held-out error")
    press(shown, "width", "ArrowRight", "ArrowRight")
    assert values(shown)["width"] == 2 and reading(shown, "held-out error") < before


def test_the_mdn_widget_follows_the_training(show):
    x, y, network, stages = (variables("mappers/08b_bishop_mdn.ipynb")[k] for k in ("x", "y", "network", "stages"))
    shown = show(mdn_widget(x, y, network, stages), "A mixture density network")
    for key, step in (("Home", 0), ("End", max(stages))):
        press(shown, "steps of training", key)
        expected = log_density(network(stages[step], x), y).mean()
        assert reading(shown, "mean log-density") == pytest.approx(expected, abs=0.006)


def test_the_modes_widget_shows_the_decoded_face(show):
    model = AppearanceModel(4, n_pixels=1500).fit(head_faces(12, size=(48, 40)))
    shown = show(modes_widget(model), "The modes")
    shown.get_by_role("radio", name="2").check(force=True)
    press(shown, "standard deviations", "Home")
    asked, opposite = (model.decode([0, sign * 3 * model.spread_[1], 0, 0]).image for sign in (-1, 1))
    assert error(pixels(shown, "Both"), asked) < 5 < error(pixels(shown, "Both"), opposite)
