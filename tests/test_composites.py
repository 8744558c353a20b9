"""Averages, morphs, transforms and saved faces: odd photos, bad input, and real ones."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import LinearNDInterpolator
from scipy.ndimage import gaussian_filter
from test_guides import run

import dslvm_nb as ds
from dslvm_nb.pictures.warp import covering, source_maps, warp_picture


@pytest.fixture(scope="module")
def faces():
    return ds.head_faces(3, variation=1)


def enlarged(face, factor):
    image = cv2.resize(face.image, None, fx=factor, fy=factor)
    return replace(face, image=image, landmarks=(face.landmarks + 0.5) * factor - 0.5)


@pytest.mark.parametrize("whole_pixels", [False, True])
def test_the_map_is_scipys_interpolation(whole_pixels):
    rng = np.random.default_rng(0)
    target = rng.uniform(-20, 320, (40, 2))
    target = target.round() if whole_pixels else target
    source = target + rng.normal(0, 4, target.shape)
    ours = np.vstack([at for _, at in source_maps(source, target, (290, 300))])
    points, moves = covering(target, source - target, (290, 300))
    assert abs(ours - LinearNDInterpolator(points, points + moves)(*np.meshgrid(range(300), range(290)))).max() < 0.01


def test_shrinking_averages_fine_detail_away():
    stripes, points = np.tile(np.uint8([0, 255]), (400, 200)), np.array([(0.0, 0), (400, 10), (100, 390)])
    assert np.ptp(warp_picture(stripes, points, points / 4.3, (80, 80))) < 0.02


@pytest.mark.parametrize("kind", ["grey", "uint8", "uint16", "float64"])
def test_every_kind_of_photo_gives_float32_of_its_own_shape(faces, kind):
    def convert(image):
        if kind.startswith("uint"):
            return np.rint(image * np.iinfo(kind).max).astype(kind)
        return image[..., 1] if kind == "grey" else image.astype(kind)

    a, b, c = (replace(face, image=convert(face.image)) for face in faces)
    before = a.image.copy()
    for made in [ds.average([a, b]), *ds.morph(a, b, 3), ds.transform(a, b, c, -2), *ds.align([a, b])]:
        assert made.image.dtype == np.float32 and made.image.shape == a.image.shape
        assert made.image.min() >= 0 and 0.5 < made.image.max() <= 1
    assert np.array_equal(a.image, before)
    assert np.allclose(ds.average([a]).image, faces[0].image[..., 1] if kind == "grey" else faces[0].image, atol=0.003)


def test_sizes_schemes_and_colours_may_differ(faces):
    a, b, c = faces
    odd = replace(enlarged(b, 2), image=enlarged(b, 2).image[..., 0]).to_scheme("london")
    assert ds.average([a, odd, c]).image.shape == (96, 80, 3)
    assert abs(ds.average([a, odd, c]).landmarks - ds.average(faces).landmarks).mean() < 0.5
    assert {frame.image.shape for frame in ds.morph(odd, a, 3)} == {(192, 160, 3)}
    assert ds.transform(odd, a, c, 0.5).image.shape == (192, 160)


def test_each_part_of_a_transform_stays_out_of_the_others(faces):
    a, b, c = faces
    assert np.array_equal(ds.transform(a, b, c, 1, shape=0).landmarks, a.landmarks)
    assert np.allclose(ds.transform(a, b, c, 1, shape=0).image[:60, :3], a.image[:60, :3], atol=0.002)  # the wall
    more, less = (ds.transform(a, b, c, amount, colour=0, texture=0).landmarks for amount in (0.5, -0.5))
    assert np.allclose(more + less, 2 * a.landmarks) and abs(more - less).max() > 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda a, b: ds.average([]), "no faces"),
        (lambda a, b: ds.average([a, a.image]), "Face"),
        (lambda a, b: ds.average([a, b], [1]), "one for each face"),
        (lambda a, b: ds.average([a, b], [2, -1]), "transform"),
        (lambda a, b: ds.average([a, replace(b, image=b.image * np.nan)]), "NaN"),
        (lambda a, b: ds.average([a, replace(b, image=255 * b.image)]), "runs up to"),
        (lambda a, b: ds.average([a, ds.Face(b.image, b.landmarks[:40])]), "40 landmarks"),
        (lambda a, b: ds.morph(a, ds.Face(b.image, b.landmarks[:, ::-1])), "same order"),
        (lambda a, b: ds.morph(a, b, 1), "steps"),
        (lambda a, b: ds.morph(a, b, 10**7), "fewer"),
        (lambda a, b: ds.transform(a, a, b, 50), "0.5 for 50%"),
        (lambda a, b: ds.transform(a, a, b, np.nan), "amount"),
        (lambda a, b: ds.align([a], size=100), "height, width"),
        (lambda a, b: ds.align([a], eyes=[(0.4, 0.5), (0.6, 0.5)]), "in pixels"),
    ],
)
def test_bad_input_names_its_cause(faces, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(*faces[:2])


@pytest.mark.parametrize("ending", [".pts", ".tem", ".csv", ".txt"])
def test_a_face_is_saved_as_it_came(faces, ending, tmp_path):
    for name in ("in", "out"):
        (tmp_path / name).mkdir()
    faces[0].save(tmp_path / "in/ann.png")
    (tmp_path / "in/ann.pts").unlink()
    ds.write_landmarks(tmp_path / f"in/ann{ending}", faces[0].landmarks, "1\n0\n2\n3 4" if ending == ".tem" else "")
    (face,) = ds.read_faces(tmp_path / "in")
    ds.average([face, face]).save(tmp_path / "out/mean.png")
    (again,) = ds.read_faces(tmp_path / "out")
    assert again.template == face.template and np.allclose(again.landmarks, faces[0].landmarks)
    assert abs(again.image / 255 - faces[0].image).max() < 1 / 255
    face.to_scheme("london").save(tmp_path / "out/other.jpg")
    assert "3 4" not in (tmp_path / f"out/other{ending}").read_text().splitlines()  # lines join the old points


def test_a_save_that_fails_writes_nothing(faces, tmp_path):
    face = faces[0]
    too_bright, far = replace(face, image=255 * face.image), replace(face, landmarks=face.landmarks + 1e6)
    for bad, name in [(face, "a.tem"), (face, "missing/a.png"), (too_bright, "a.png"), (far, "a.png")]:
        with pytest.raises(ValueError):
            bad.save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def copy_london(data, folder, n):
    folder.mkdir()
    for file in [*sorted((data / "london").glob("*_03.*"))[: 2 * n], data / "london/london_info.csv"]:
        shutil.copy(file, folder)
    return folder


def test_londons_composites_keep_their_grain(data, tmp_path):
    def cheek_grain(face):
        x, y = face.landmarks[[0, 87, 109]].mean(0).astype(int)
        green = face.image[y - 15 : y + 15, x - 15 : x + 15, 1]
        return np.std(green - gaussian_filter(green, 1))

    people = ds.align(ds.read_faces(copy_london(data, tmp_path / "mine", 8)))
    own = np.array([cheek_grain(face) for face in people])
    assert 0.8 < cheek_grain(ds.average(people)) / own.mean() < 1.2
    assert cheek_grain(ds.average(people, texture=False)) / own.mean() < 0.6
    assert 0.75 < cheek_grain(ds.morph(*people[:2], 3)[1]) / own[:2].mean() < 1.25


def test_the_stimulus_guide_on_london(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = copy_london(data, tmp_path / "mine", 4)
    for file in sorted(mine.glob("*_03.*"))[2:6]:
        file.unlink()
    results = run("06_stimuli.ipynb", mine)["results"]
    table = pd.read_csv(results / "stimuli.csv")
    assert len(table) == 10 and all((results / file).exists() for file in table.file)
    original, made = (
        path.read_text().split()[1 + 2 * 189 :] for path in (mine / "001_03.tem", results / "001_03_+50.tem")
    )
    assert made == original
