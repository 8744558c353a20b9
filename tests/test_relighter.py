"""The relighter on odd portraits and grids, with bad input, and on real photos."""

from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

import dslvm_nb as ds
from dslvm_nb.render.heads import BACKDROP

HEAD = ds.Head.random(77)


@pytest.fixture(scope="module")
def light():
    return ds.Relighter.builtin()


@pytest.fixture(scope="module")
def face():
    return ds.head_face(HEAD, elevation=0, size=(144, 120))


def test_the_builtin_file_is_small():
    assert len((files("dslvm_nb.faces") / "relighter.npz").read_bytes()) <= 1_000_000


def test_the_wall_and_the_hue_stay(light, face):
    relit = light.edit(face, azimuth=70, elevation=10)
    is_wall = abs(face.image - BACKDROP).max(2) < 0.01
    assert abs(relit.image - face.image)[is_wall].mean() < 0.002
    x, y = face.landmarks[[2, 31, 48]].mean(0).astype(int)  # the cheek that is now in shadow
    before, after = face.image[y, x], relit.image[y, x]
    assert after.sum() < 0.7 * before.sum() and np.allclose(after / after.sum(), before / before.sum(), atol=0.02)
    assert relit.scheme == face.scheme and relit.labels == face.labels
    assert np.array_equal(relit.image, light.edit(face, azimuth=70, elevation=10).image)


def test_grey_stays_grey(light, face):
    grey = np.uint8(255 * face.image[..., 1])
    flat, tripled = (
        light.edit(replace(face, image=image), azimuth=40).image for image in (grey, np.dstack([grey] * 3))
    )
    assert flat.shape == grey.shape and flat.dtype == np.float32 and np.ptp(tripled, axis=2).max() < 1e-6


def test_like_takes_another_portraits_light(light, face):
    other = ds.head_face(ds.Head.random(78), azimuth=-50, elevation=20, roll=10)
    truth = ds.render_head(HEAD, -50, 20, size=(144, 120))
    errors = [np.mean((image - truth)[:110] ** 2) for image in (light.edit(face, like=other).image, face.image)]
    assert errors[0] < errors[1] / 4


@pytest.mark.parametrize("average", [False, True])
def test_a_grid_with_gaps_and_plain_names(face, average, tmp_path):
    angles = [(0, 0), (-50, 0), (50, 0), (0, 40), (0, -30), (25, 20)]
    images, present = ds.head_grid(2, angles, (72, 60), colour=False).images, np.ones((2, 6), bool)
    present[1, 2] = False
    light = ds.Relighter(32, average=average).fit(ds.Grid(images, present=present), angles)
    relit, truth = light.edit(face, 50, 0).image, ds.render_head(HEAD, 50, 0, size=(144, 120))
    assert np.mean((relit - truth)[:110] ** 2) < np.mean((face.image - truth)[:110] ** 2) / 3
    light.save(tmp_path / "light.npz")
    assert np.allclose(ds.load(tmp_path / "light.npz").edit(face, 50, 0).image, relit, atol=1e-4)


def test_an_angle_out_of_range_warns(light, face):
    with pytest.warns(UserWarning, match="azimuth=150 is outside"):
        assert np.array_equal(light.edit(face, 150, 0).image, light.edit(face, 90, 0).image)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda light, face: light.edit(face), "azimuth="),
        (lambda light, face: light.edit(face.image, 30), "find_faces"),
        (lambda light, face: light.edit(face, like=face.image), "like must be a Face"),
        (lambda light, face: light.edit(face, "left"), "azimuth"),
        (lambda light, face: light.edit(replace(face, landmarks=face.landmarks + 900), 30), "photo"),
        (lambda light, face: ds.Relighter().edit(face, 30), "fit"),
        (lambda light, face: ds.Relighter().fit([face]), "Grid"),
        (lambda light, face: ds.Relighter().fit(ds.Grid(np.ones((1, 3, 40, 40)))), "angles="),
        (lambda light, face: ds.Relighter().fit(ds.Grid(np.zeros((1, 2, 40, 40))), [(0, 0), (9, 9)]), "No face"),
    ],
)
def test_bad_input_names_its_cause(light, face, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(light, face)


def test_londons_wall_gets_no_halo(light, data):
    for name in ("004_03", "030_03"):
        face = ds.find_faces(data / f"london/{name}.jpg")[0]
        photo, change = face.image / 255, abs(light.edit(face, -70, 10).image - face.image / 255).max(2)
        is_wall = (photo.min(2) > 0.7) & (np.ptp(photo, axis=2) < 0.03)
        assert np.mean(change[is_wall] > 0.04) < 0.003 and change.max() > 0.2
