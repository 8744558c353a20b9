"""The widgets on the built site: each responds, by keyboard and by touch, and shows what Python computes."""

import numpy as np
import pytest
from driving import PAGES, SITE, error, pixels, points, press, reading, values, variables, widget
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from dslvm_nb import RBFMapper, latent_explorer
from dslvm_nb.explore.mapper_widget import folded_problem

WITH_WIDGETS = [path for path in PAGES if (SITE / path).exists() and "dslvm-state" in (SITE / path).read_text("utf-8")]
DRAWN = """(root) => [...root.querySelectorAll(".dslvm-panel path, .dslvm-picture, .dslvm-shading")]
    .map((node) => node.getAttribute("d") ?? node.toDataURL()).join()"""
GP_PAGE = "explore/02_gp_widgets.html"


def all_widgets(page):
    page.wait_for_function("[...document.querySelectorAll('.dslvm-static')].every((el) => el.lastChild.dataset.values)")
    return page.locator(".dslvm-widget").all()


@pytest.mark.parametrize("path", WITH_WIDGETS)
def test_every_control_changes_the_picture_by_keyboard(visit, root_url, path):
    for shown in all_widgets(visit(root_url, path)):
        start = shown.evaluate(DRAWN)
        controls = shown.locator("[role=slider], [type=range], [type=radio]:checked")
        assert controls.count()
        for control in controls.all():
            assert control.get_attribute("aria-label")
            # It may begin at its right-hand end, or on a subject, whose picture holds for a few steps round about.
            for key in ["ArrowRight"] * 10 + ["ArrowLeft"] * 20:
                if shown.evaluate(DRAWN) == start:
                    control.press(key)
            assert shown.evaluate(DRAWN) != start, control.get_attribute("aria-label")
            shown.get_by_role("button", name="Reset").press("Enter")
            assert shown.evaluate(DRAWN) == start


@pytest.mark.parametrize("path", WITH_WIDGETS)
def test_every_control_answers_a_finger_and_fits_a_phone(visit, sub_path_url, path):
    for shown in all_widgets(visit(sub_path_url, path, phone=True)):
        assert shown.evaluate("(root) => root.scrollWidth <= root.clientWidth && root.offsetWidth <= innerWidth")
        for control in shown.locator(".dslvm-pad, [type=range]").all():
            pictures, box = set(), control.bounding_box()
            for x in 0.5, 0.08:
                control.tap(position={"x": x * box["width"], "y": 14})
                pictures.add(shown.evaluate(DRAWN))
            assert len(pictures) == 2
        for group in shown.get_by_role("radiogroup").all():
            before = shown.evaluate(DRAWN)
            group.get_by_role("radio", checked=False).last.tap()
            assert shown.evaluate(DRAWN) != before


def test_kernel_matches_scikit_learn(visit, root_url):
    shown = widget(visit(root_url, GP_PAGE), "The kernel")
    press(shown, "length scale ℓ₁", "ArrowRight", "ArrowRight")
    press(shown, "noise", "ArrowRight")
    (x, y), (grid, mean), now = points(shown, "data"), points(shown, "mean"), values(shown)
    peer = GaussianProcessRegressor(RBF(now["length_1"]), alpha=now["noise"] ** 2, optimizer=None).fit(x[:, None], y)
    expected, deviation = peer.predict(grid[:, None], return_std=True)
    assert np.allclose(mean, expected, atol=2e-3)
    assert np.allclose(points(shown, "two standard deviations")[1, : len(grid)], expected - 2 * deviation, atol=2e-3)
    assert reading(shown, "log likelihood") == pytest.approx(peer.log_marginal_likelihood_value_, abs=0.06)


def test_bound_matches_titsias_formula(visit, root_url):
    shown = widget(visit(root_url, GP_PAGE), "The bound")
    press(shown, "number of inducing points", "ArrowRight", "ArrowRight")
    press(shown, "their reach", "ArrowLeft")
    (x, y), Z = points(shown, "data"), np.unique(points(shown, "inducing inputs")[0])[:, None]
    k, noise, X = RBF(2.5**-0.5), 0.3**2 * np.eye(len(x)), x[:, None]
    Q = k(X, Z) @ np.linalg.solve(k(Z), k(Z, X))
    bound = multivariate_normal(cov=Q + noise).logpdf(y) - np.trace(k(X) - Q) / (2 * noise[0, 0])
    assert len(Z) == values(shown)["count"] == 7
    assert reading(shown, "bound") == pytest.approx(bound, abs=0.1)
    assert reading(shown, "gap") == pytest.approx(multivariate_normal(cov=k(X) + noise).logpdf(y) - bound, abs=0.1)


def test_diversity_reads_the_determinant_of_the_points_it_draws(visit, root_url):
    shown = widget(visit(root_url, GP_PAGE), "The diversity prior")
    before = reading(shown, "log |K|")
    press(shown, "weight of the prior", "End")
    volume = np.linalg.slogdet(RBF(0.25 * np.sqrt(2))(points(shown, "now").T))[1]
    assert before < reading(shown, "log |K|") == pytest.approx(volume, abs=0.02)


def test_mappers_match_python(visit, root_url):
    shown = widget(visit(root_url, "explore/03_mapper_widget.html"), "The mappers")
    press(shown, "input q", "PageUp", "ArrowRight")
    q, b = np.array(
        shown.get_by_role("img", name="RBFMapper").locator("path").last.get_attribute("d")[1:].split("h")[0].split(","),
        float,
    )
    assert q == pytest.approx(values(shown)["q"], abs=1e-4)
    assert b == pytest.approx(RBFMapper().fit(*folded_problem()).predict(values(shown)["q"]), abs=1e-4)


def test_editor_matches_python(visit, root_url):
    editor, face = map(variables("explore/04_editor_widget.ipynb").get, ["editor", "face"])
    shown = widget(visit(root_url, "explore/04_editor_widget.html"), "The face editor")
    assert np.array_equal(pixels(shown, "After"), pixels(shown, "Before"))
    press(shown, "aspect ratio", "Home")
    one = editor.edit(face, aspect_ratio=values(shown)["aspect_ratio"]).image
    assert error(pixels(shown, "After"), one) < min(3, error(face.image, one) / 4)  # the script draws a preview
    press(shown, "mouth width", "End")
    press(shown, "age", "End")
    several = editor.edit(face, **{name: values(shown)[name] for name in ("aspect_ratio", "mouth_width", "age")}).image
    assert error(pixels(shown, "After"), several) < 0.6 * error(one, several)  # with several moved, it is a preview


def test_explorer_matches_python_after_a_drag(visit, root_url):
    model, explorer = map(variables("explore/06_explorer.ipynb").get, ["model", "explorer"])
    page = visit(root_url, "explore/06_explorer.html")
    shown = widget(page, "The latent explorer")
    before = pixels(shown, "Decoded")
    for pad in shown.locator(".dslvm-pad").all():
        pad.drag_to(pad, source_position={"x": 20, "y": 20}, target_position={"x": 170, "y": 130})
    explorer.values = values(shown)
    expected = model.decode(explorer.point)[0]
    assert error(pixels(shown, "Decoded"), expected) < 1.5 < 5 < error(before, expected)
    uncertainty = 100 * np.sqrt(model.decoders_[0].variance(explorer.point[None])[0])
    assert float(shown.get_by_role("meter").get_attribute("aria-valuenow")) == pytest.approx(uncertainty, abs=0.1)


def test_named_sliders_match_python(visit, root_url):
    model, controls = map(variables("explore/06_explorer.ipynb").get, ["model", "controls"])
    shown = all_widgets(visit(root_url, "explore/06_explorer.html"))[1]
    shown.get_by_role("slider", name="azimuth", exact=True).press("End")
    shown.get_by_role("slider", name="elevation", exact=True).press("Home")
    explorer = latent_explorer(model, controls=controls)
    explorer.values = values(shown)
    assert error(pixels(shown, "Decoded"), model.decode(explorer.point)[0]) < 1.5


@pytest.mark.parametrize(("position", "prefix"), [(0, ""), (1, "chair_")], ids=["heads", "chairs"])
def test_transfer_and_morph_match_python(visit, root_url, position, prefix):
    names = [prefix + name for name in ("model", "subjects", "queries")]
    model, subjects, queries = map(variables("explore/07_transfer_widget.ipynb").get, names)
    shown = all_widgets(visit(root_url, "explore/07_transfer_widget.html"))[position]
    shown.get_by_role("radio", name="query 1", exact=True).check()
    first, second = (model.transfer(photo, queries[1])[0] for photo in subjects[:2])
    assert error(pixels(shown, "Result"), first) < 5 < error(subjects[0], first)
    press(shown, "morph", *["ArrowRight"] * 3)
    assert error(pixels(shown, "Result"), model.morph(first, second, steps=3)[1]) < 5
