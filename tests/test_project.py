"""The shape of the project: the package matches its notebooks, and imports run one way."""

import ast
import json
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


def test_notebooks_hold_no_outputs():
    notebooks = [path for path in ROOT.glob("nbs/**/*.ipynb") if ".ipynb_checkpoints" not in path.parts]
    executed = [
        path.name for path in notebooks if any(c.get("outputs") for c in json.loads(path.read_bytes())["cells"])
    ]
    assert notebooks and not executed, f"Run `make export`: {executed}"


def test_every_folder_has_a_place_in_the_layers():
    assert {path.parts[1] for path in modules(ROOT) if len(path.parts) > 2} <= set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    for path, source in modules(ROOT).items():
        for name in imports(path, source) if path.parts[1] == layer else ():
            library, *inside = name.split(".")
            assert library != "dslvm_nb" or inside[0] in allowed, f"{path} imports {name}"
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
