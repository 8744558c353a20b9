"""The widgets of the first chapters, read back from a browser. They need no built site."""

import numpy as np
import pytest
from driving import points, press, reading, values, widget
from scipy.stats import norm

from dslvm_nb.explore.gp_widgets import bound_widget, conditioning_widget, gaussian_widget, gplvm_widget


@pytest.fixture
def show(visit, tmp_path):
    def saved_and_opened(made, title):
        made.save(tmp_path / "widget.html")
        return widget(visit(tmp_path.as_uri(), "/widget.html"), title)

    return saved_and_opened


def test_dragging_a_gaussian_moves_its_marginals_and_tilting_it_does_not(show):
    shown = show(gaussian_widget(), "A Gaussian")
    pad = shown.locator(".dslvm-pad")
    pad.click(position={"x": 0.3 * pad.bounding_box()["width"], "y": 0.2 * pad.bounding_box()["height"]})
    now = values(shown)
    assert (now["mean_1"], now["mean_2"]) == pytest.approx((-1.6, 2.4), abs=0.05)
    for _ in range(2):
        for label, mean, deviation in ("y₁ alone", now["mean_1"], now["deviation"]), ("y₂ alone", now["mean_2"], 1):
            x, density = points(shown, label)
            assert np.allclose(density, norm.pdf(x, mean, deviation), atol=0.015)  # blended between two frames
        press(shown, "correlation", "Home")


def test_the_conditional_is_a_slice_of_the_joint_density(show):
    shown = show(conditioning_widget(), "Conditioning")
    press(shown, "correlation", "ArrowLeft", "ArrowLeft")
    (y, density), now = points(shown, "after: the conditional"), values(shown)
    joint = np.exp(-(y**2 - 2 * now["correlation"] * now["seen"] * y) / (2 * (1 - now["correlation"] ** 2)))
    assert np.allclose(density, joint / np.trapezoid(joint, y), atol=2e-3)
    assert reading(shown, "mean") == pytest.approx(np.average(y, weights=joint), abs=0.01)


def test_the_gplvm_follows_the_arc_and_stiffens_into_a_line(show):
    shown = show(gplvm_widget(), "The GP-LVM")
    data, curve = points(shown, "data").T, points(shown, "every x").T
    assert np.linalg.norm(data[:, None] - curve, axis=2).min(axis=1).max() < 0.12
    press(shown, "flexibility", "Home")
    curve = points(shown, "every x").T
    across = np.linalg.svd(data - data.mean(axis=0))[2][1]
    assert np.abs(curve @ across).max() < 0.05


def test_inducing_inputs_stay_on_the_chart(show):
    shown = show(bound_widget(), "The bound")
    press(shown, "their reach", "End")
    left, _, width, _ = map(float, shown.locator("svg").first.get_attribute("viewBox").split())
    Z = points(shown, "inducing inputs")[0]
    assert left < Z.min() and Z.max() < left + width
