"""Seeded fuzzing of our own parsers. `DSLVM_FUZZ=5000` tries that many inputs on each.

A well-formed input, however it is spelt, must give back what was written. A damaged one must give a finite result, or
an error that names it.
"""

import io
import json
import os
import zipfile
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from dslvm_nb import DSLVM, load, read_faces, read_grid, read_landmarks
from dslvm_nb.data.face import Scheme
from dslvm_nb.data.labels import read_labels
from dslvm_nb.faces.studio import Studio, describe, read_setting

pytestmark = pytest.mark.filterwarnings("error", "ignore::UserWarning", "ignore:Possible nested set")
N_INPUTS = int(os.environ.get("DSLVM_FUZZ", 60))
SCRAPS = [*"\0\n\r\t ,;|\"'#{}[]<>&.-+e=/\\0", "\ufeff", "\u2212", "\u0663", "\u00b2", "\x85", "nan", "inf", "null"]
SCRAPS += ["1e999", "9" * 5000, "[" * 5000, "x", "y", "x_0", "name", "age", ".jpg", "\n\n", "1,234", "1.234,5"]
WORDS = [
    "ann",
    "Bob",
    "Zo\u00eb",
    "\u674e",
    "\u0141ukasz",
    "7",
    "12",
    "-30",
    "0.5",
    "a b",
    "o'neil",
    "(1)",
    "[x]",
    "%s",
]


def pick(rng, options):
    return options[rng.integers(len(options))]


def generators(share=1):
    """A generator for each input. A failure's captured output ends with the seed."""
    for seed in range(int(share * N_INPUTS)):
        print("seed", seed)
        yield np.random.default_rng(seed)


@contextmanager
def result_or_error(*names):
    try:
        yield
    except (ValueError, OSError) as error:
        assert any(str(name) in str(error) for name in names)


def damaged(rng, whole):
    """Text or bytes with a few stretches cut, doubled, replaced or added."""
    for _ in range(rng.integers(1, 4)):
        start, scrap = rng.integers(len(whole) + 1), pick(rng, SCRAPS)
        end = start + pick(rng, [0, 1, 1, 4, 20, len(whole)])
        if isinstance(whole, bytes):
            scrap = pick(rng, [scrap.encode(), scrap.encode(), rng.bytes(1)])
        whole = whole[:start] + pick(rng, [scrap, scrap, whole[:0], 2 * whole[start:end]]) + whole[end:]
    return whole


def as_saved(rng, lines):
    """Lines as one editor or another would save them."""
    ending = pick(rng, ["\n", "\r\n", "\r"])
    return (ending.join(lines) + ending * rng.integers(3)).encode(pick(rng, ["utf-8", "utf-8-sig"]))


def landmark_lines(rng, kind, points):
    separator = pick(rng, [",", ", ", " , ", ";", "\t", " ", "|"] if kind in ("csv", "txt") else [" ", "\t", "  "])
    form, point = pick(rng, ["{:.2f}", "{:.6f}", "{:.8e}"]), "." if "," in separator else pick(rng, ".,")
    rows = [separator.join(form.format(value).replace(".", point) for value in row) for row in points]
    titles = [f"{axis}_{i}" for axis in "xyXY" for i in range(len(points))]
    parts = [f"<part name='{i:02}' x='{x}' y='{y}'/>" for i, (x, y) in enumerate(points)][:: pick(rng, [1, -1])]
    group = {"labels": [], "landmarks": {"points": points[:, ::-1].tolist()}}
    return {
        "pts": ["version: 1", f"n_points: {len(points)}", "{", *rows, "}"],
        "tem": [str(len(points)), *rows, "1", "0", "2", "0 1"],
        "csv": [*pick(rng, [[], ["Marked by Ann"]]), f"x{separator}y", *rows],
        "txt": [*pick(rng, [[], ["232194_1"], ["# a comment"], [str(len(points))]]), *rows],
        "wide.csv": [", ".join(["face", *titles]), ", ".join(map(str, [0, *points.T.flat, *-points.T.ravel()]))],
        "xml": [
            "<dataset><images><image file='a.jpg'><box>",
            *rng.permutation(parts),
            "</box></image></images></dataset>",
        ],
        "ljson": json.dumps(pick(rng, [group, {"groups": {"face": group}}]), indent=1).splitlines(),
    }[kind]


@pytest.mark.parametrize("kind", ["pts", "tem", "csv", "txt", "wide.csv", "xml", "ljson"])
def test_landmark_files(kind, tmp_path):
    path = tmp_path / f"ann.{kind}"
    for rng in generators():
        points = rng.uniform(-20, pick(rng, [90, 4000]), (rng.integers(3, 13), 2)).round(2)
        path.write_bytes(whole := as_saved(rng, landmark_lines(rng, kind, points)))
        assert np.array_equal(read_landmarks(path), points)
        path.write_bytes(damaged(rng, whole))
        with result_or_error(path):
            found = read_landmarks(path)
            assert found.shape[1:] == (2,) and np.isfinite(found).all()
            assert kind not in ("pts", "tem") or len(found) == len(points)


def test_label_tables(tmp_path):
    path, names = tmp_path / "labels.csv", ["ann", "bob", "007", "Zo\u00eb"]
    for rng in generators(3):
        separator, columns = pick(rng, [",", ", ", ";", "\t", "|", " "]), rng.permutation(4)
        point, ending = "." if separator in ", " else pick(rng, ".,"), pick(rng, ["", ".jpg", ".PNG"])
        truth = [{"age": float(rng.integers(90)), "smile": rng.integers(-99, 99) / 4, "hair": "red"} for _ in names]
        del pick(rng, truth)[pick(rng, ["age", "smile", "hair"])]
        rows = [["Name", "Age", "smile", "hair"]]
        for i in rng.permutation(len(names)):
            cells = [str(truth[i].get(label, "NA")).replace(".", point) for label in ("age", "smile", "hair")]
            rows.append([names[i] + ending, *cells])
        quoted = pick(rng, ["{}", '"{}"']).format
        lines = [separator.join(quoted(row[column]) for column in columns) for row in rows]
        path.write_bytes(whole := as_saved(rng, pick(rng, [[], ["Our faces", ""], ["# 4 rows"]]) + lines))
        assert read_labels(path, names) == truth
        path.write_bytes(damaged(rng, whole))
        with result_or_error(path):
            values = [value for labels in read_labels(path, names) for value in labels.values()]
            assert all(isinstance(value, str) or np.isfinite(value) for value in values)


def put(folder, name, shade=0):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (8, 8), shade).save(folder / name, "PNG")


def test_folder_and_file_names(tmp_path):
    for trial, rng in enumerate(generators(0.3)):
        subjects, conditions = (rng.choice(WORDS, rng.integers(2, 4), replace=False).tolist() for _ in range(2))
        layout = pick(rng, ["", "all/", "a b/c.d/"]) + pick(rng, ["{s}/{c}", "{s}__{c}", "{s}/{s}_{c}"])
        shades, folder = {}, tmp_path / str(trial)
        for s in subjects:
            for c in conditions:
                shades[s, c] = len(shades)
                put(folder, layout.format(s=s, c=c) + pick(rng, [".png", ".PNG", ".jpg"]), shades[s, c])
        grid = read_grid(folder)
        assert np.array_equal(grid.select(subjects, conditions).images[:, :, 0, 0].ravel(), list(shades.values()))
        for _ in range(3):
            name = damaged(rng, layout.format(s=subjects[0], c=conditions[0]))[:80].replace("\0", "").replace("..", "")
            put(folder, name.lstrip("/") + "_.png")
        with result_or_error(folder, "_.png"):
            assert read_grid(folder).present.any()


def test_photos_are_paired_with_their_own_landmarks(tmp_path):
    for trial, rng in enumerate(generators(0.3)):
        names, folder = rng.choice(WORDS, 3, replace=False).tolist(), tmp_path / str(trial)
        photo, marks = pick(rng, [("{}.png", "{}.txt"), ("a/{}.png", "b/{}.png.csv"), ("a/{}/1.png", "b/{}/1.TXT")])
        for i, name in enumerate(names):
            put(folder, photo.format(name), i)
            (path := folder / marks.format(pick(rng, [name, name.upper()]))).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{i} 2\n7 2\n4 6\n")
        faces = read_faces(folder, Scheme("three", 3, {}))
        assert sorted((face.image[0, 0], face.landmarks[0, 0]) for face in faces) == [(0, 0), (1, 1), (2, 2)]


def test_patterns(tmp_path):
    for name in [
        "ann_left",
        "ann_right",
        "bob_left",
        "bob_right",
        "a/long name that fits no pattern, however read",
    ]:
        put(tmp_path, f"{name}.png")
    pieces = [*"_/*+?()[].|\\^$", ".*", "{2,}", "{99999999999}", "(?i)", "{subject}", "{condition}", ".png"]
    for rng in generators(3):
        parts = ["{subject}", "_", "{condition}"]
        for _ in range(rng.integers(1, 3)):
            parts.insert(rng.integers(len(parts) + 1), pick(rng, pieces))
        with result_or_error("pattern"):
            assert read_grid(tmp_path, "".join(parts)).present.any()


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "PPM", "BMP", "GIF", "WEBP"])
def test_damaged_photos(kind, tmp_path):
    put(tmp_path, "ann/left.png")
    put(tmp_path, "bob/left.png")
    Image.fromarray(np.arange(192, dtype=np.uint8).reshape(8, 8, 3)).save(whole := io.BytesIO(), kind)
    for rng in generators(0.2):
        (tmp_path / "bob/left.png").write_bytes(damaged(rng, whole.getvalue()))
        with result_or_error("left.png"):
            assert read_grid(tmp_path).images.shape[:4] == (2, 1, 8, 8)


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    return DSLVM(2, kernel="linear", max_iter=3, progress=False).fit([rng.normal(size=(40, 1)) + rng.random((40, 20))])


def test_a_damaged_model_is_refused_or_unchanged(model, tmp_path):
    model.save(path := tmp_path / "model.npz")
    whole, expected = path.read_bytes(), model.decode(model.latent_)
    headers = [i for i in range(len(whole)) if whole.startswith((b"PK", b"\x93NUMPY"), i)]
    for rng in generators(2):
        flipped = bytearray(whole)
        flipped[min(pick(rng, headers) + rng.integers(80), len(whole) - 1)] = rng.integers(256)
        path.write_bytes(pick(rng, [flipped, flipped, damaged(rng, whole)]))
        with result_or_error(path):
            loaded = load(path)
            assert np.array_equal(loaded.decode(loaded.latent_), expected)


def test_a_sound_archive_with_damaged_members(model, tmp_path):
    model.save(path := tmp_path / "model.npz")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = np.load(io.BytesIO(members["manifest.npy"])).tobytes()
    for rng in generators():
        np.save(edited := io.BytesIO(), np.frombuffer(damaged(rng, manifest), np.uint8))
        name = pick(rng, list(members))
        changes = pick(rng, [{"manifest.npy": edited.getvalue()}, {name: damaged(rng, members[name])}])
        with zipfile.ZipFile(path, "w") as archive:
            for name, contents in (members | changes).items():
                archive.writestr(name, contents)
        with result_or_error(path):
            assert isinstance(load(path), DSLVM)


def test_the_commands_settings():
    studio = Studio.builtin()
    for rng in generators(5):
        name, values = pick(rng, list(studio.ranges)), (rng.permutation(200)[:3] / 8 - 9).tolist()
        text = pick(rng, ["=", " = "]).join([name, pick(rng, [",", ", "]).join(map(str, values))])
        assert read_setting(studio, text) == (name, values)
        with result_or_error("NAME=VALUE", " must be "):
            name, values = read_setting(studio, damaged(rng, text))
            assert np.isfinite(values).all() and name in studio.ranges
            assert "/" not in describe({name: values[0]})[0]  # it becomes part of a file's name
