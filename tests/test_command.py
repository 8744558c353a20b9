"""The command: one line for a mistake, and nobody's files overwritten."""

import numpy as np
import pytest

from dslvm_nb import load
from dslvm_nb.__main__ import OUTPUTS, main

SMALL = ["--size", "24", "20", "--latent-dim", "7"]


def test_it_replaces_only_what_it_wrote(tmp_path, capsys):
    arguments = ["--out", str(tmp_path), *SMALL]
    assert main(arguments) == 0 and main([*arguments, "--seed", "1"]) == 0
    assert all((tmp_path / name).stat().st_size for name in OUTPUTS)
    model = load(tmp_path / "model.npz")
    assert model.random_state == 1 and np.size(model.shared_dims_)

    (tmp_path / "morphing.png").write_bytes(b"retouched")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(arguments) == 1 and "morphing.png was not written by this command" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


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


def test_an_unknown_option_gives_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["--bogus"])
    assert len(capsys.readouterr().err.splitlines()) == 1
