"""The command: one line for a mistake, and nobody's files overwritten."""

import io
import itertools
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage.data import astronaut, coins

import dslvm_nb
from dslvm_nb import load
from dslvm_nb.__main__ import OUTPUTS, main, morphing_sheet, relighting_sheet

SMALL = ["--size", "24", "20", "--latent-dim", "7"]


def test_it_replaces_only_what_it_wrote(tmp_path, capsys, monkeypatch):
    few = dslvm_nb.head_grid(4, lights=10, size=(16, 14), colour=False)
    monkeypatch.setattr(dslvm_nb, "head_grid", lambda *_, **__: few)
    monkeypatch.setattr(dslvm_nb, "DSLVM", partial(dslvm_nb.DSLVM, max_iter=25))
    arguments = ["--out", str(tmp_path), *SMALL]
    assert main(arguments) == 0 and main([*arguments, "--seed", "1"]) == 0
    assert all((tmp_path / name).stat().st_size for name in OUTPUTS)
    assert "warning" not in capsys.readouterr().err
    model = load(tmp_path / "model.npz")
    assert model.random_state == 1 and np.size(model.shared_dims_)

    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    earlier = (tmp_path / "model.npz").read_bytes()
    monkeypatch.setattr("dslvm_nb.core.optimise._climb", press_ctrl_c)
    assert main(arguments) == 130 and (tmp_path / "model.npz").read_bytes() == earlier

    (tmp_path / "morphing.png").write_bytes(b"retouched")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(arguments) == 1 and "morphing.png was not written by this command" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(("subjects", "conditions"), [(1, 5), (2, 2), (4, 8)])
def test_a_small_folder_with_a_gap_gets_its_sheets(subjects, conditions, tmp_path):
    photos = np.uint8(255 * dslvm_nb.head_grid(subjects, conditions, size=(24, 20)).images)
    for s, c in list(np.ndindex(subjects, conditions))[1:]:
        (tmp_path / f"in/p{s}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(photos[s, c]).save(tmp_path / f"in/p{s}/light{c}.png")
    assert main([str(tmp_path / "in"), "--out", str(tmp_path / "out")]) == 0
    assert (tmp_path / "out/morphing.png").exists() == (subjects > 1)
    model = load(tmp_path / "out/model.npz")
    np.testing.assert_allclose(model.transfer(photos[0, 1], photos[-1, -1])[0], photos[0, -1] / 255, atol=0.01)


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing"],
        ["."],
        ["--seed", "-1"],
        ["--latent-dim", "0"],
        ["--pattern", "x"],
        ["--out", "model.npz", *SMALL],
        ["--out", ".", *SMALL],
    ],
)
def test_a_mistake_gives_one_line(arguments, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.npz").write_text("mine")
    assert main(arguments) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_advice_names_the_commands_own_options(tmp_path, capsys):
    for subject in ("ann", "bob"):
        Image.new("L", (30, 40)).save(tmp_path / f"{subject}_left.png")
    assert main([str(tmp_path), "--out", str(tmp_path / "out")]) == 1
    assert "--pattern '{subject}_{condition}'" in capsys.readouterr().err


def test_large_photos_are_shrunk(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("dslvm_nb.__main__.MAX_SIDE", 12)
    assert main([lamp_photos(tmp_path / "in"), "--out", str(tmp_path / "out")]) == 0
    assert "(12, 10, 3)" in capsys.readouterr().out


def test_a_sheet_shows_photos_and_results_at_one_size(monkeypatch):
    monkeypatch.setattr("dslvm_nb.__main__.TILE_SIDE", 12)
    monkeypatch.setattr("dslvm_nb.explore.plots.sheet", lambda rows, **_: itertools.chain(*rows))
    grid = dslvm_nb.head_grid(2, 3, size=(24, 20))
    model = dslvm_nb.DSLVM(progress=False).fit(grid)
    for make in (relighting_sheet, morphing_sheet):
        assert {tile.shape for tile in make(model, grid) if tile is not None} == {(12, 10, 3)}


def test_an_unknown_option_gives_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["--bogus"])
    assert len(capsys.readouterr().err.splitlines()) == 1


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def lamp_photos(folder, names=("ann", "bob")):
    photos = np.uint8(255 * dslvm_nb.head_grid(len(names), 3, size=(24, 20)).images)
    for (s, name), c in itertools.product(enumerate(names), range(3)):
        (folder / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(photos[s, c]).save(folder / name / f"light{c}.png")
    return str(folder)


def test_a_failing_run_leaves_the_earlier_files_whole(tmp_path, monkeypatch):
    arguments = [lamp_photos(tmp_path / "in"), "--out", str(tmp_path / "out")]
    assert main(arguments) == 0
    before = contents(tmp_path)

    def refuse(*_, **__):
        raise ValueError("No shared factor was found.")

    monkeypatch.setattr(dslvm_nb.DSLVM, "transfer", refuse)
    assert main([*arguments, "--seed", "1"]) == 1
    assert contents(tmp_path) == before and len(list((tmp_path / "out").iterdir())) == len(OUTPUTS) + 1


def test_it_names_the_subjects_in_any_encoding(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed := io.BytesIO(), "cp1252", write_through=True))
    assert main([lamp_photos(tmp_path / "in", ["Łukasz", "Zoë"]), "--out", str(tmp_path / "out")]) == 0
    shown = printed.getvalue().decode("cp1252")
    assert re.search(r"subjects.*\\u0141ukasz", shown) and "Zoë" in shown and "{condition}/{subject}" in shown


@pytest.fixture
def portraits(tmp_path, monkeypatch):
    """A working folder with in/ann.jpg, a grey in/bob.png, in/coins.png with no face, and in/cut.jpg."""
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "in").mkdir()
    photo = Image.fromarray(astronaut()[:256, 110:340])
    photo.save(folder / "ann.jpg")
    photo.convert("L").save(folder / "bob.png")
    Image.fromarray(coins()).save(folder / "coins.png")
    (folder / "cut.jpg").write_bytes((folder / "ann.jpg").read_bytes()[:900])
    return folder


def test_a_photo_gets_a_sheet_and_an_editor(portraits):
    assert main(["in/ann.jpg", "--out", "out"]) == 0
    assert np.std(Image.open("out/ann_sheet.png")) > 20 and "smile" in Path("out/ann_editor.html").read_text("utf-8")


def test_a_folder_gets_every_combination_at_full_size(portraits, capsys):
    before = contents(portraits)
    arguments = ["in", "--out", "out", "--set", "mouth_width=0.4,0.45", "--set", "azimuth=-40"]
    assert main(arguments) == 0
    assert re.fullmatch(r".*skipped coins. No face.*\n.*skipped cut. Cannot read.*\n", capsys.readouterr().err)
    made, light = dslvm_nb.read_faces("out"), dslvm_nb.Relighter.builtin()
    assert [face.name for face in made] == [
        f"{name}_mouth_width={width}_azimuth=-40" for name in ("ann", "bob") for width in (0.4, 0.45)
    ]
    assert [face.image.shape for face in made] == [(256, 230, 3)] * 2 + [(256, 230)] * 2
    widths = [dslvm_nb.FaceEditor.builtin().measure(face)["mouth_width"] for face in made]
    assert widths == pytest.approx([0.4, 0.45] * 2, abs=1e-4)
    assert all(light.measure(face)["azimuth"] < -20 for face in made) and contents(portraits) == before


def test_a_portraits_results_replace_only_their_own(portraits, capsys):
    for gender in ("male", "female", "male"):
        assert main(["in/ann.jpg", "--out", "out", "--set", f"gender={gender}"]) == 0
    Path("out/ann_gender=male.jpg").write_bytes(b"retouched")
    before = contents(Path("out"))
    assert main(["in/ann.jpg", "--out", "out", "--set", "gender=female,male"]) == 1
    assert "ann_gender=male.jpg was not written" in capsys.readouterr().err and contents(Path("out")) == before


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("in/coins.png", "No face was found in in/coins.png"),
        ("in/nobody.jpg", "There is no photo or folder .*nobody.jpg"),
        ("--set smile=1", "needs a PHOTO"),
        ("in --set smlie=1", "one of .*smile"),
        ("in --set smile", "NAME=VALUE"),
        ("in --set smile=nan", "not 'nan'"),
        ("in --set gender=man", "female or male"),
        ("in --set smile=0 --set smile=1", "set twice"),
        ("in/ann.jpg --size 9 9", "--size is for fitting"),
        ("in --set smile=1 --out in/edited", "is inside in"),
    ],
)
def test_a_mistake_with_portraits_gives_one_line(arguments, message, portraits, capsys):
    before = contents(Path())
    assert main(arguments.split()) == 1
    assert re.fullmatch(f"dslvm_nb: .*{message}.*\n", capsys.readouterr().err) and contents(Path()) == before


def test_an_edit_loads_no_drawing_library(portraits):
    code = "import sys, dslvm_nb.__main__ as m; m.main(['in/ann.jpg', '--set', 'smile=1']); print(*sys.modules)"
    home = {"PYTHONPATH": str(Path(dslvm_nb.__file__).parents[1])}
    loaded = subprocess.run([sys.executable, "-c", code], env=os.environ | home, capture_output=True, text=True).stdout
    assert "cv2" in loaded.split() and not {"matplotlib", "ipywidgets", "skimage"} & set(loaded.split())
