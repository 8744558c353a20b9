"""Running a notebook, or reusing its outputs when nothing that it could depend on has changed."""

import hashlib
import importlib.metadata
import json
import os
import re
import sys
import tempfile
from pathlib import Path

import nbformat
from layout import CACHE, NBS, PICTURE, READ_THE_BOOK, ROOT, all_pages
from nbclient import NotebookClient
from traitlets.config import Config

PACKAGE = ROOT / "dslvm_nb"
INSTALLED = CACHE / "installed"  # the wheel that the site offers
UNUSED = {"__pycache__", "out"}  # folders that no notebook reads; the guides write their results in out


def files_under(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("*") if path.is_file() and not UNUSED & {*path.relative_to(folder).parts}}


def dependencies(code: str) -> set[Path]:
    """The files that code could use, directly or through its imports. In doubt, a file is included."""
    package = files_under(PACKAGE)
    found: set[Path] = set()
    unread = [code]
    while unread:
        text = unread.pop()
        named = {path for path in package if path.suffix != ".py" and path.name in text}
        for line in re.findall(r"^\s*(?:from|import) +(?:dslvm_nb|\.).*", text, re.M):
            module = re.match(r"\s*from (?:dslvm_nb)?\.+([\w.]+) import", line)
            tail = module and module[1].replace(".", "/") + ".py"
            named |= {path for path in package if tail and path.match(tail)} or package
        if re.search(r"pkgutil|subprocess|runpy|^\s*[!%]", text, re.M):
            named |= package
        if "benchmarks" in text:
            named |= files_under(ROOT / "benchmarks")
        unread += [path.read_text("utf-8") for path in named - found if path.suffix == ".py"]
        found |= named
    if "ipynb" in code:
        found |= {NBS / page for page in all_pages()}
    if "tests" in code or "import_module" in code:
        found |= files_under(ROOT / "tests") | package  # loading a saved file imports whatever it names
    return found | {
        path for path in files_under(NBS) if path.suffix not in (".ipynb", ".scss", ".html") and path != PICTURE
    }


def fingerprint(sources: list[str]) -> str:
    """A hash of the code, the files that it could use, this script and the installed libraries."""
    versions = sorted(f"{library.name} {library.version}" for library in importlib.metadata.distributions())
    digest = hashlib.sha256(json.dumps([sources, sys.version, versions]).encode())
    for path in sorted(dependencies("\n".join(sources)) | {Path(__file__).resolve()}):
        digest.update(os.path.relpath(path, ROOT).encode() + path.read_bytes())
    return digest.hexdigest()


def run(notebook: nbformat.NotebookNode, folder: Path, package: Path = ROOT) -> None:
    """Run a notebook in `folder`, with the dslvm_nb that is in `package`."""
    # Without DSLVM_DATA no page can show a picture from a data set that may not be redistributed.
    env = {name: value for name, value in os.environ.items() if name != "DSLVM_DATA"}
    env |= {"MATPLOTLIBRC": str(NBS / "_theme"), "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    env["PYTHONPATH"] = str(package)
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
    options = ["--InlineBackend.figure_formats=retina", "--log-level=ERROR"]
    with tempfile.TemporaryDirectory() as sockets:  # with TCP, two kernels that start together may pick one port
        config = Config(KernelManager={"transport": "ipc", "ip": f"{sockets}/kernel"})
        client = NotebookClient(notebook, kernel_name="python3", extra_arguments=options, config=config)
        client.store_widget_state, client.coalesce_streams = False, True
        client.execute(cwd=str(folder), env=env)


def executed(page: Path) -> nbformat.NotebookNode:
    """The notebook at `page`, with outputs. Changing only its prose does not run it again."""
    notebook = nbformat.read(NBS / page, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    key, saved = fingerprint([cell.source for cell in cells]), CACHE / page.with_suffix(".json")
    if outputs := saved.exists() and json.loads(saved.read_text()).get(key):
        for cell, shown in zip(cells, outputs):
            cell.outputs = nbformat.from_dict(shown)
    elif cells:
        print(f"running {page}", flush=True)
        with tempfile.TemporaryDirectory() as elsewhere:  # as a reader runs it, outside any clone
            run(notebook, (NBS / page).parent if page in READ_THE_BOOK else Path(elsewhere), INSTALLED)
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.with_suffix(".part").write_text(json.dumps({key: [cell.outputs for cell in cells]}))
        saved.with_suffix(".part").replace(saved)
    return notebook
