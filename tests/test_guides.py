"""The two "your own" guides, run on other folders with only their setting changed."""

import json
import shutil
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import ExifTags, Image

import dslvm_nb as ds

GUIDES = Path(__file__).parents[1] / "nbs" / "guides"
matplotlib.use("agg")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def run(guide, folder):
    """Run the guide's cells, check that the folder is untouched, and return its variables."""
    cells = json.loads((GUIDES / guide).read_bytes())["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert code.count("\nfolder = None") == 1
    before, variables = contents(folder), {}
    exec(code.replace("\nfolder = None", f"\nfolder = {str(folder)!r}"), variables)
    assert contents(folder) == before
    return variables


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("people", [1, 3])
def test_photos_from_a_phone_held_upright(people, tmp_path):
    photos, exif = np.uint8(255 * ds.head_grid(people, lights=5, size=(240, 200)).images), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    for s, c in np.ndindex(people, 5):
        (tmp_path / f"mine/p{s}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.rot90(photos[s, c])).save(tmp_path / f"mine/p{s}/lamp{c}.jpg", exif=exif)
    variables = run("02_own_photos.ipynb", tmp_path / "mine")
    assert variables["relit"].shape[1:] == (192, 160, 3)
    assert len(ds.load(variables["results"] / "model.npz").latent_) == 5 * people


def test_results_never_land_in_the_readers_folder(tmp_path):
    for guide in ("02_own_photos.ipynb", "03_own_faces.ipynb"):
        with pytest.raises(ValueError, match="inside your folder"):
            run(guide, tmp_path)
    assert not list(tmp_path.iterdir())


def test_grey_yale_photos(data, tmp_path):
    for person in sorted((data / "yale").iterdir())[:3]:
        shutil.copytree(person, tmp_path / "mine" / person.name)
    assert run("02_own_photos.ipynb", tmp_path / "mine")["relit"].shape[1:] == (192, 168)


@pytest.mark.parametrize("labels", [True, False])
def test_london_faces(data, labels, tmp_path):
    (mine := tmp_path / "mine").mkdir()
    for file in [*sorted((data / "london").glob("0*_03.*"))[:80], *(data / "london").glob("*.csv" if labels else "-")]:
        shutil.copy(file, mine)
    variables = run("03_own_faces.ipynb", mine)
    assert ("older" in variables["edits"]) == labels and (variables["results"] / "editor.npz").exists()
