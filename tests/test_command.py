"""The command: one line for a mistake, and nobody's files overwritten."""

import re
from functools import partial

import numpy as np
import pytest
from PIL import Image

import dslvm_nb
from dslvm_nb import load
from dslvm_nb.__main__ import OUTPUTS, main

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


@pytest.mark.parametrize(
    "name, advice",
    [("{}__left.png", "are 40 x 30, .* with --size 192 144."), ("{}_left.png", "--pattern '{subject}_{condition}'")],
)
def test_advice_names_the_commands_own_options(name, advice, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("dslvm_nb.latent.inputs.MAX_COLUMNS", 1000 if "__" in name else 2000)
    for subject in ("ann", "bob"):
        Image.new("L", (30, 40)).save(tmp_path / name.format(subject))
    assert main([str(tmp_path), "--out", str(tmp_path / "out")]) == 1
    assert re.search(advice, capsys.readouterr().err)


def test_an_unknown_option_gives_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["--bogus"])
    assert len(capsys.readouterr().err.splitlines()) == 1
