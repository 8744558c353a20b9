"""The editor's widget, saved as one file: its preview against the true edit, and its sliders under a finger."""

from dataclasses import replace

import numpy as np
import pytest
from driving import error, pixels, press, values, widget

import dslvm_nb as ds


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    faces = ds.head_faces(30, size=(96, 80))
    faces = [replace(face, labels=face.labels | {"group": "abc"[i % 3]}) for i, face in enumerate(faces)]
    editor = ds.FaceEditor(n_pixels=2000, attributes=["group"]).fit(faces)
    face = ds.head_face(replace(ds.Head.random(1003), age=30), size=(144, 120))
    face.labels["group"] = "b"
    ds.editor_widget(editor, face).save(path := tmp_path_factory.mktemp("editor") / "editor.html")
    return editor, face, path


@pytest.fixture
def page(browser, saved):
    with browser.new_page(viewport={"width": 360, "height": 400}, has_touch=True, is_mobile=True) as page:
        page.goto(saved[2].as_uri())
        yield page


@pytest.mark.filterwarnings("ignore:.*outside the training range")
def test_several_sliders_together_are_near_the_true_edit_and_add_no_speckle(page, saved):
    editor, face, _ = saved
    shown = widget(page, "The face editor")
    assert np.array_equal(pixels(shown, "After"), pixels(shown, "Before"))
    moved = {"aspect_ratio": "Home", "eye_distance": "End", "mouth_width": "End", "age": "End"}
    for name, key in moved.items():
        press(shown, name.replace("_", " "), key)
    preview, true = pixels(shown, "After"), editor.edit(face, **{name: values(shown)[name] for name in moved}).image
    assert error(preview, true) < 0.35 * error(face.image, true)
    red_less_green = [np.diff(image[..., 0] - image[..., 1]).std() for image in (preview, true)]
    assert red_less_green[0] < 1.1 * red_less_green[1]


def test_the_picture_never_jumps_as_one_slider_overtakes_another(page):
    shown = widget(page, "The face editor")
    press(shown, "aspect ratio", *["ArrowRight"] * 4)
    press(shown, "age", "Home")
    pictures = []
    for _ in range(20):
        press(shown, "age", "ArrowRight")
        pictures.append(pixels(shown, "After"))
    changes = [error(a, b) for a, b in zip(pictures, pictures[1:])]
    assert max(np.divide(changes[1:], changes[:-1])) < 2.5


def swipe(page, x, y, dx, dy):
    touch = page.context.new_cdp_session(page)
    for i in range(11):
        point = {"x": x + dx * i / 10, "y": y + dy * i / 10}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove" if i else "touchStart", "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_scroll_that_starts_on_a_slider_leaves_it_and_a_drag_moves_it(page):
    shown = widget(page, "The face editor")
    slider, start = shown.get_by_role("slider", name="aspect ratio"), values(shown)
    assert slider.evaluate("input => input.style.getPropertyValue('--mark')") == "0.5"
    box = slider.bounding_box()
    swipe(page, box["x"] + 20, box["y"] + 14, 60, 0)
    assert (dragged := values(shown))["aspect_ratio"] < start["aspect_ratio"]
    swipe(page, box["x"] + box["width"] - 20, box["y"] + 14, 3, -120)
    page.wait_for_function("scrollY > 0")
    assert values(shown) == pytest.approx(dragged)
