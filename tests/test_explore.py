"""Plots and widgets on awkward models and inputs. What they draw in a browser is tested in tests/site."""

import base64
import tracemalloc
import zlib
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib import font_manager
from PIL import Image

import dslvm_nb as ds
from dslvm_nb.controls.controls import Controls
from dslvm_nb.explore.planes import flatten


def fit(views, **options):
    return ds.DSLVM(8, **options, progress=False, random_state=0).fit(views)


@pytest.fixture(scope="module")
def grid():
    return ds.head_grid(4, lights=16, size=(24, 20), colour=False)


@pytest.fixture(scope="module")
def views(grid):
    return grid.views(groups=[[0], [1, 2]], random_state=0)


@pytest.fixture(scope="module")
def model(views):
    return fit(views)


def test_explorer_offers_only_the_planes_that_a_view_has(model):
    assert set(ds.latent_explorer(model, view=0).values) == {"shared_x", "shared_y"}  # one subject
    assert set(ds.latent_explorer(model, view=1).values) == {"shared_x", "shared_y", "private_x", "private_y"}


def test_two_subjects_stand_at_the_ends_of_the_private_plane(model):
    explorer, ends = ds.latent_explorer(model, view=1), []
    for x in -1, 1:
        explorer.values = {"private_x": x, "private_y": 0}
        ends.append(explorer.point[model.private_dims_[1]])
    subjects = np.unique(model.latent_[:, model.private_dims_[1]], axis=0)
    assert np.allclose(np.unique(ends, axis=0), subjects, atol=0.02)


def test_one_named_control_is_a_slider_in_its_unit(model, views):
    controls = Controls().fit(model, azimuth=ds.condition_angles(views.conditions)[:, 0])
    explorer = ds.latent_explorer(model, view=1, controls=controls)
    explorer.values = {"azimuth": 30}
    assert np.allclose(explorer.point[controls.dims_], controls.to_latent(azimuth=30)[0, controls.dims_], atol=0.05)


def test_explorer_draws_pictures_on_any_scale(views):
    explorer = ds.latent_explorer(fit([255.0 * view for view in views], max_iter=5, tie=False))
    mean = explorer._spec["panels"][0]["mean"]
    planes = np.frombuffer(zlib.decompress(base64.b64decode(mean["packed"])), np.uint8).reshape(4, -1)
    drawn = mean["step"] * (planes.T.copy().view("<i4").ravel() // 2)
    assert np.allclose(drawn, (views[0].mean(axis=0).ravel() - views[0].min()) / np.ptp(views[0]), atol=0.01)


def test_explorer_refuses_what_it_cannot_draw(model, views):
    table = fit([view[:, 12, 5:15] for view in views], max_iter=5)
    with pytest.raises(ValueError, match="tables"):
        ds.transfer_widget(table, views[0][:2, 12, 5:15], views[0][:2, 12, 5:15])
    for wrong, options, message in [
        (ds.DSLVM(), {}, "fit"),
        (views, {}, "fitted DSLVM"),
        (model, {"view": 2}, "view"),
        (model, {"names": "light"}, "two names"),
        (model, {"controls": ["azimuth"]}, "Controls"),
        (table, {}, "table"),
    ]:
        with pytest.raises(ValueError, match=message):
            ds.latent_explorer(wrong, **options)


def test_transfer_widget_with_one_subject_has_no_morph(model, grid):
    shown = ds.transfer_widget(model, grid.images[:1, 0], grid.images[1, :3])
    with pytest.raises(ValueError, match="runs from 0 to 0"):
        shown.values = {"morph": 50}
    with pytest.raises(ValueError, match="300 pairs"):
        ds.transfer_widget(model, grid.images[0, 0], grid.images[1])


def test_editor_widget_starts_at_a_large_unlabelled_photo_as_it_is():
    editor = ds.FaceEditor(10, n_pixels=1500).fit(ds.head_faces(30, size=(48, 40), colour=False))
    face = ds.head_face(ds.Head.random(7), colour=False)
    photo = np.pad(np.rint(255 * face.image).astype(np.uint8).repeat(5, 0).repeat(5, 1), 600)
    face = replace(face, image=photo, landmarks=5 * face.landmarks + 602, labels={})
    assert ds.editor_widget(editor, face).values == editor.measure(face)


def test_a_ring_stays_a_ring():
    turn = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    places = flatten(np.c_[np.cos(turn), np.sin(turn), np.cos(2 * turn), np.sin(3 * turn) / 2])
    assert np.linalg.norm(places, axis=1).min() > 0.8


def test_a_missing_level_of_nesting_is_an_error(tmp_path):
    colour = np.zeros((4, 24, 20, 3))
    with pytest.raises(ValueError, match="another list"):
        ds.sheet(colour)
    with pytest.raises(ValueError, match="another list"):
        ds.save_gif(colour[0], tmp_path / "one.gif")
    with pytest.raises(ValueError, match="2 labels for 4 columns"):
        ds.sheet([colour], column_labels=["a", "b"])
    assert not list(tmp_path.iterdir())


def test_labels_are_not_read_as_formulas(tmp_path):
    figure = ds.sheet([np.zeros((1, 8, 8))], [r"$5 \of $6"], ["_a^"], title=r"$\x$")
    figure.savefig(tmp_path / "sheet.png")
    assert figure.axes[0].get_yticklabels()[0].get_text() == r"$5 \of $6"


@pytest.mark.parametrize("n_columns", [16, 64])
def test_long_labels_keep_apart_and_inside_the_sheet(n_columns):
    labels = [f"studio_lamp_{k:02}_from_the_upper_left" for k in range(n_columns)]
    figure = ds.sheet(np.zeros((2, n_columns, 12, 10)), labels[:2], labels, title="Lamps")
    figure.draw_without_rendering()
    axes = figure.axes[0]
    for label in [*axes.get_xticklabels(), *axes.get_yticklabels(), axes.title]:
        assert all(figure.bbox.contains(*corner) for corner in label.get_window_extent().corners())
    inches, label = axes.bbox.width / figure.dpi, axes.get_xticklabels()[0]
    assert inches > 8  # the labels have not squeezed the pictures
    assert 72 * inches / n_columns * np.sin(np.radians(label.get_rotation())) > 0.95 * label.get_fontsize()


@pytest.mark.parametrize(
    "text, shown", [("to the left", "to the left"), ("turned by 40 degrees", "turned by\n40 degrees")]
)
def test_labels_that_fit_in_one_line_or_two_stay_level(text, shown):
    figure = ds.sheet(np.zeros((1, 4, 8, 8)), column_labels=[text] * 4)
    assert {(label.get_text(), label.get_rotation()) for label in figure.axes[0].get_xticklabels()} == {(shown, 0)}


@pytest.mark.filterwarnings("error::UserWarning")  # matplotlib warns of each character that it draws as a box
def test_labels_are_drawn_in_a_font_that_has_them_or_else_numbered(tmp_path, monkeypatch):
    (tmp_path / "broken.ttf").write_text("no font")
    installed = [str(tmp_path / "broken.ttf"), f"{matplotlib.get_data_path()}/fonts/ttf/STIXGeneral.ttf"]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed)
    with pytest.warns(UserWarning, match="row 2 is 山田.*Install a font"):
        figure = ds.sheet(np.zeros((3, 1, 8, 8)), ["の", "山田", "Łukasz"], ["の"], title="の")  # STIX has の alone
    figure.savefig(tmp_path / "sheet.png")
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["の", "row 2", "Łukasz"]


def test_a_sheet_of_large_photos_is_small():
    photo = np.zeros((3000, 4000), np.uint8)
    photo[:, 2000:] = 200
    tracemalloc.start()
    figure = ds.sheet([[photo] * 3] * 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    canvas = figure.axes[0].images[0].get_array()
    assert peak < 6 * photo.nbytes  # the mosaic at full size would take 18 times
    assert canvas[len(canvas) // 4, np.array([1, 3, 5]) * canvas.shape[1] // 12, 0].tolist() == [0, 200, 0]


@pytest.mark.parametrize("failure", [OSError("No space left on device"), KeyboardInterrupt()])
def test_a_failed_gif_leaves_the_earlier_one_and_nothing_else(tmp_path, monkeypatch, failure):
    def fail_halfway(image, file, name):
        file.write(b"GIF89a")
        raise failure

    path, frames = tmp_path / "sweep.gif", np.random.default_rng(0).random((3, 8, 8))
    ds.save_gif(frames, path)
    earlier = path.read_bytes()
    monkeypatch.setitem(Image.SAVE_ALL, "GIF", fail_halfway)
    with pytest.raises(type(failure)):
        ds.save_gif(frames, path)
    assert path.read_bytes() == earlier and list(tmp_path.iterdir()) == [path]
