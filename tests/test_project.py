"""The shape of the project: the package matches its notebooks, and imports run one way."""

import ast
import json
import re
import shutil
import subprocess
import sys
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    "core",
    "gp",
    "pictures",
    "data",
    "render",
    "mappers",
    "ties",
    "latent",
    "baselines",
    "controls",
    "faces",
    "explore",
    "studies",
]
DRAWING = {"matplotlib", "ipywidgets", "anywidget", "traitlets"}
DEVELOPMENT_ONLY = {"nbdev", "fastcore", "execnb", "pytest", "GPy", "gpflow", "menpo", "menpofit", "pandas"}


def modules(root):
    return {path.relative_to(root): path.read_text(encoding="utf-8") for path in root.glob("dslvm_nb/**/*.py")}


def imports(path, source):
    """The absolute name of everything that a module imports, inside its functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), ".".join(path.parent.parts))
            yield from (f"{module}.{alias.name}" for alias in node.names)


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, check=True).stdout


def test_package_is_what_the_notebooks_export(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=tmp_path, check=True)
    exported, committed = modules(tmp_path), modules(ROOT)
    differing = sorted(str(path) for path in exported | committed if exported.get(path) != committed.get(path))
    assert not differing, f"Run `make export`: {differing}"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_notebooks_are_committed_without_outputs():
    """Only what git is about to keep counts, so a reader may run and save a notebook in any editor."""
    found = subprocess.run(["git", "grep", "--cached", "-l", '"output_type"', "nbs"], cwd=ROOT, capture_output=True)
    assert found.returncode == 1, f"Run `make export` and add these again: {found.stdout + found.stderr}"


def test_notebooks_use_no_markup_that_only_quarto_reads():
    for path in ROOT.glob("nbs/**/*.ipynb"):
        cells = json.loads(path.read_bytes())["cells"]
        prose = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
        assert not re.findall(r"^:::|\{#\w|\)\{fig-", prose, re.M), path


@pytest.mark.parametrize("command", ["nbdev-readme", "nbdev-contributing"])
def test_nbdev_leaves_our_documents_alone(command, tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    for name in "pyproject.toml", "README.md", "CONTRIBUTING.md":
        shutil.copy(ROOT / name, tmp_path)
    subprocess.run([Path(sys.executable).with_name(command)], cwd=tmp_path, check=True)
    assert all(path.read_bytes() == (ROOT / path.name).read_bytes() for path in tmp_path.glob("*.md"))


def test_every_folder_has_a_place_in_the_layers():
    assert {path.parts[1] for path in modules(ROOT) if len(path.parts) > 2} <= set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    for path, source in modules(ROOT).items():
        for name in imports(path, source) if path.parts[1] == layer else ():
            library, *inside = name.split(".")
            assert library != "dslvm_nb" or inside[0] in allowed, f"{path} imports {name}"
            assert library != "skimage" or layer == "studies", f"{path} imports {name}"
            assert library not in DRAWING or "explore" in allowed, f"{path} imports {name}"


def test_package_imports_no_development_tool():
    for path, source in modules(ROOT).items():
        assert not {name.split(".")[0] for name in imports(path, source)} & DEVELOPMENT_ONLY, path


def test_every_module_imports_beside_the_others():
    """Two modules that gave a saved class the same name would each import alone, but not together."""
    for path in modules(ROOT):
        import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__"))


def test_importing_the_package_loads_no_library():
    loaded = run_python("import sys, dslvm_nb; dir(dslvm_nb); print(*sys.modules)").split()
    assert "dslvm_nb" in loaded and "numpy" not in loaded


def test_a_misspelt_name_is_an_import_error():
    with pytest.raises(ImportError, match="laod"):
        from dslvm_nb import laod  # noqa: F401
