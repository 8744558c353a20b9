"""Finding faces, converting their landmarks, and folders that nobody has marked."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import ExifTags, Image
from skimage import data as samples

import dslvm_nb
from dslvm_nb import Face, FaceEditor, Scheme, find_faces, read_faces, write_landmarks
from dslvm_nb.data.face import SCHEMES
from dslvm_nb.data.public import MESH_FILE, find_folder
from dslvm_nb.data.recognise import recognise
from dslvm_nb.data.schemes import to_scheme

PHOTO = samples.astronaut()[:256, 110:340]
EYES = np.array([[94, 99], [137, 102]])  # the darkest pixel of each pupil


def eyes(face):
    return np.array([face.scheme.point(face.landmarks, name) for name in ("left_eye", "right_eye")])


@pytest.fixture(scope="module")
def face():
    return find_faces(PHOTO)[0]


@pytest.mark.parametrize(
    "pixels",
    [PHOTO, PHOTO / 255, PHOTO * np.uint16(257), PHOTO[..., 1], np.asfortranarray(PHOTO), Image.fromarray(PHOTO)],
    ids=["uint8", "float", "uint16", "grey", "fortran", "pillow"],
)
def test_every_kind_of_array_gives_the_eyes(pixels):
    (found,) = find_faces(pixels)
    assert abs(eyes(found) - EYES).max() < 3 and np.array_equal(found.image, pixels)


@pytest.mark.parametrize("degrees", [-30, 30])
def test_a_tilted_face(degrees, face):
    (found,) = find_faces(Image.fromarray(PHOTO).rotate(degrees, Image.BICUBIC))
    c, s, middle = np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), np.array([114.5, 127.5])
    assert abs((face.landmarks - middle) @ [[c, -s], [s, c]] + middle - found.landmarks).mean() < 0.7


def test_a_tight_crop():
    (found,) = find_faces(PHOTO[80:165, 75:155])
    assert abs(eyes(found) + (75, 80) - EYES).max() < 3


def test_small_and_large_faces_in_one_photo_come_largest_first():
    canvas = Image.fromarray(samples.rocket()).resize((3000, 2000))
    canvas.paste(Image.fromarray(PHOTO), (2500, 100))
    canvas.paste(Image.fromarray(PHOTO).resize((6 * 230, 6 * 256)), (200, 300))
    large, small = find_faces(canvas)
    assert abs(eyes(small) - (2500, 100) - EYES).max() < 3 and abs((eyes(large) - (202.5, 302.5)) / 6 - EYES).max() < 3


def test_no_face():
    for pixels in (samples.coffee(), samples.coins(), np.zeros((50, 50)), np.ones((1, 1)), np.ones((2, 3000))):
        assert find_faces(pixels) == []


def test_threads_do_not_mix_their_photos(face):
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(find_faces, [PHOTO, PHOTO[:, ::-1]] * 2))
    assert all(np.allclose(faces[0].landmarks, face.landmarks, atol=1e-3) for faces in found[::2])


@pytest.mark.parametrize(
    "photo, message",
    [
        (PHOTO.astype(float), "floats from 0 to 1"),
        (PHOTO[None], "one image"),
        (np.full((9, 9), np.nan), "NaN"),
        ("missing.jpg", "missing.jpg"),
    ],
)
def test_a_bad_photo_is_named(photo, message):
    with pytest.raises(ValueError, match=message):
        find_faces(photo)


def test_the_models_may_be_in_any_folder_and_are_checked(tmp_path, face):
    for name in ("whole", "cut"):
        shutil.copytree(find_folder("face_models", "find_faces"), tmp_path / name, copy_function=shutil.copyfile)
    assert np.allclose(find_faces(PHOTO, models=tmp_path / "whole")[0].landmarks, face.landmarks)
    (tmp_path / "cut" / MESH_FILE.name).write_bytes(b"TFL3")
    with pytest.raises(ValueError, match="checksum of face_landmark.tflite"):
        find_faces(PHOTO, models=tmp_path / "cut")


def test_any_scheme_converts_to_any_other(face):
    direct = {name: to_scheme(face, name) for name in SCHEMES}
    for name, converted in direct.items():
        assert recognise(converted.landmarks) == SCHEMES[name] and abs(eyes(converted) - EYES).max() < 3
    for source, target in permutations(SCHEMES, 2):
        by_way_of = to_scheme(replace(direct[source], scheme=None), target)
        assert abs(by_way_of.landmarks - direct[target].landmarks).mean() < 1, (source, target)
    assert np.allclose(to_scheme(direct["mesh478"], "mesh").landmarks, face.landmarks)
    assert np.allclose(direct["dlib70"].landmarks[2:], direct["ibug68"].landmarks)


def test_lips_part_in_a_scheme_whose_faces_never_smiled(face):
    london = to_scheme(face, "london").landmarks
    assert london[101, 1] - london[96, 1] == pytest.approx(face.landmarks[14, 1] - face.landmarks[13, 1], rel=0.15)


def test_points_numbered_from_the_right_stay_so(face):
    mirrored = replace(face, landmarks=face.landmarks * [-1, 1])
    assert np.allclose(to_scheme(mirrored, "fgnet").landmarks * [-1, 1], to_scheme(face, "fgnet").landmarks)


def test_only_built_in_schemes_convert(face):
    three = Scheme("three", 3, {})
    with pytest.raises(ValueError, match="'three' is not built in"):
        to_scheme(Face(PHOTO, face.landmarks[:3], scheme=three), "mesh")
    with pytest.raises(ValueError, match="ibug68 order, not fgnet"):
        to_scheme(replace(to_scheme(face, "ibug68"), scheme="fgnet"), "mesh")


def test_london_to_fgnet_by_geometry_agrees_with_the_detector(data, tmp_path):
    for file in (data / "london").glob("003_03.*"):  # the atlas did not learn from her
        shutil.copy(file, tmp_path)
    (marked,) = read_faces(tmp_path)
    apart = to_scheme(marked, "fgnet").landmarks - to_scheme(find_faces(marked.image)[0], "fgnet").landmarks
    assert np.linalg.norm(apart, axis=1).mean() < 0.03 * np.ptp(eyes(marked)[:, 0])


def test_a_folder_with_no_landmark_files(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(PHOTO)).save(tmp_path / "phone.jpg", exif=exif)
    Image.fromarray(PHOTO).convert("L").save(tmp_path / "grey.png")
    two = Image.fromarray(np.hstack([PHOTO, PHOTO]))
    two.paste(Image.fromarray(PHOTO).resize((150, 167)), (260, 30))
    two.save(tmp_path / "two.png")
    (tmp_path / "labels.csv").write_text("name,age\ngrey,1\nphone,2\ntwo,3\n")
    with pytest.warns(UserWarning, match="no landmark files.*found by the face detector.*several faces in .*two.png"):
        faces = read_faces(tmp_path, scheme="london")
    assert [face.labels["age"] for face in faces] == [1, 2, 3]
    assert all(face.scheme.name == "london" and abs(eyes(face) - EYES).max() < 3 for face in faces)

    with pytest.raises(ValueError, match="your own scheme 'three'"):
        read_faces(tmp_path, scheme=Scheme("three", 3, {}))
    Image.fromarray(samples.coins()).save(tmp_path / "coins.png")
    with pytest.raises(ValueError, match="No face was found in .*coins.png"):
        read_faces(tmp_path, labels=False)


def test_landmark_files_in_an_unknown_order_are_set_aside(tmp_path, face):
    Image.fromarray(PHOTO).save(tmp_path / "ann.png")
    write_landmarks(tmp_path / "ann.csv", face.landmarks[:98])
    with pytest.warns(UserWarning, match="98 points of .*ann.csv.*scheme=.*found by the face detector"):
        (found,) = read_faces(tmp_path, max_side=128)
    assert abs(2 * eyes(found) + 0.5 - EYES).max() < 3


def test_landmark_files_under_other_names_are_not_passed_over(tmp_path, face):
    Image.fromarray(PHOTO).save(tmp_path / "ann.png")
    write_landmarks(tmp_path / "ann_points.pts", face.landmarks)
    with pytest.raises(ValueError, match="No landmark file for .*ann.png"):
        read_faces(tmp_path)


@pytest.mark.parametrize("name", ["mesh", "mesh478", "dlib70"])
def test_the_detectors_and_webmorphs_orders_are_recognised(name, tmp_path, face):
    Image.fromarray(PHOTO).save(tmp_path / "ann.png")
    write_landmarks(tmp_path / "ann.tem", to_scheme(face, name).landmarks)
    assert read_faces(tmp_path)[0].scheme.name == name


def test_the_shipped_models_are_small():
    sizes = [file.stat().st_size for file in Path(dslvm_nb.__file__).parent.rglob("*.npz")]
    assert len(sizes) == 3 and sum(sizes) < 3e6


@pytest.mark.parametrize("scheme", ["mesh", "london"])
def test_the_built_in_editor_lessens_a_smile_in_any_scheme(scheme, face):
    editor, given = FaceEditor.builtin(), to_scheme(face, scheme)
    edited = editor.shift(given, smile=-1)
    before, after = editor.measure(face), editor.measure(find_faces(edited.image)[0])  # read from the pixels alone
    assert edited.scheme == given.scheme and before["smile"] > 1.5
    assert after["smile"] < before["smile"] - 0.4 and after["mouth_width"] < before["mouth_width"] - 0.02


def test_the_guide_on_a_grey_phone_photo(tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(PHOTO[..., 1])).save(photo := tmp_path / "me.jpg", exif=exif)
    cells = json.loads((Path(__file__).parents[1] / "nbs/guides/04_portrait.ipynb").read_bytes())["cells"]
    code, before = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "code"), photo.read_bytes()
    exec(code.replace("\nphoto = None", "\nphoto = 'me.jpg'"), {})
    assert np.shape(Image.open("out/portrait/older_and_relit.png")) == PHOTO.shape[:2] and photo.read_bytes() == before
