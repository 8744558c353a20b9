"""A wheel and a git install each hold the whole package, and run the command outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from dslvm_nb import load
from dslvm_nb.render.heads import head_grid
from dslvm_nb.studies.study import RESULTS

ROOT = Path(__file__).parents[1]
BUILD_INPUTS = ["pyproject.toml", "setup.py", "settings.ini", "MANIFEST.in", "README.md", ".gitignore"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(package):
    return {path.relative_to(package) for path in package.rglob("*.*") if "__pycache__" not in path.parts}


def wheel(source):
    """Built by way of the source distribution, so that a file missing from either shows."""
    run(sys.executable, "-m", "build", "--outdir", source.parent / "dist", source)
    return next(source.parent.glob("dist/*.whl"))


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("needs git")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "Snapshot"]):
        run("git", *step, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    grid = head_grid(4, lights=8, size=(24, 20), random_state=0)
    for subject, images in zip(grid.subjects, grid.images):
        (folder / subject).mkdir()
        for condition, image in zip(grid.conditions, images):
            Image.fromarray(np.uint8(255 * image)).save(folder / subject / f"{condition}.png")
    return folder


@pytest.mark.parametrize("distribute", [wheel, git_url])
def test_installed_package_runs_the_command(distribute, photos, tmp_path):
    source, installed, out = tmp_path / "source", tmp_path / "installed", tmp_path / "out"
    shutil.copytree(ROOT / "dslvm_nb", source / "dslvm_nb", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / RESULTS, source / RESULTS)
    for name in BUILD_INPUTS:
        shutil.copy(ROOT / name, source)
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target", installed, distribute(source))
    records = {"studies/results" / path for path in files_in(ROOT / RESULTS)}
    assert files_in(installed / "dslvm_nb") == files_in(ROOT / "dslvm_nb") | records

    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(installed)}}
    home = run(sys.executable, "-c", "import dslvm_nb; print(dslvm_nb.__file__)", **outside)
    assert Path(home.strip()).is_relative_to(installed)
    if distribute is wheel:  # the files are the same either way, so one fit will do
        run(sys.executable, "-m", "dslvm_nb", photos, "--out", out, **outside)
        assert np.isfinite(load(next(out.glob("*.npz"))).latent_).all()
        assert list(out.glob("*.png"))
