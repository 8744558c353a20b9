"""What the site offers for download: the wheel, the source, and each page as a notebook that stands alone."""

import base64
import copy
import os
import posixpath
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from layout import NBS, READ_THE_BOOK, ROOT
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
WHEEL, SOURCE_ARCHIVE = f"dslvm_nb-{VERSION}-py3-none-any.whl", f"dslvm_nb-{VERSION}.tar.gz"
ADDRESS = os.environ.get("SITE_URL", "").rstrip("/")
REPOSITORY = os.environ.get("GITHUB_REPOSITORY", "")  # owner/name
BOOK_LIBRARIES = {"pytest": "pytest", "pandas": "pandas", "skimage": "scikit-image"}  # module: distribution


def build_packages(folder: Path, installed: Path) -> None:
    """Write the source archive and the wheel in `folder`, and install that wheel in `installed`."""
    shutil.rmtree(installed, ignore_errors=True)
    shutil.rmtree(folder, ignore_errors=True)
    built = subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], capture_output=True, text=True)
    if built.returncode:
        sys.exit(built.stdout + built.stderr)
    install = ["install", "--quiet", "--disable-pip-version-check", "--no-deps", "--target", installed]
    subprocess.run([sys.executable, "-m", "pip", *install, folder / WHEEL], check=True)


def install_cell(code: str) -> NotebookNode:
    """A cell that installs what `code` needs and is not there yet."""
    needs = {"dslvm_nb": f"{ADDRESS}/{WHEEL}" if ADDRESS else f"./{WHEEL}"}
    needs |= {name: library for name, library in BOOK_LIBRARIES.items() if name in code or "dslvm_nb.studies" in code}
    lines = ["from importlib.util import find_spec", ""]
    for name, requirement in needs.items():
        lines += [f'if not find_spec("{name}"):', f"    %pip install --quiet {requirement}"]
    return new_code_cell("\n".join(lines), id="install")


def standalone_markdown(text: str, page: Path) -> str:
    """Markdown that holds its own pictures, and links to the site if its address is known."""

    def embed(match: re.Match[str]) -> str:
        encoded = base64.b64encode((NBS / page.parent / match[1]).read_bytes()).decode()
        return f"](data:image/{match[2].replace('jpg', 'jpeg')};base64,{encoded})"

    def to_site(match: re.Match[str]) -> str:
        return f"]({ADDRESS}/{posixpath.normpath(f'{page.parent.as_posix()}/{match[1]}')}.html"

    text = re.sub(r"\]\(([\w./]+\.(jpg|png))\)", embed, text)
    return re.sub(r"\]\(([\w./]+)\.ipynb", to_site, text) if ADDRESS else text


def as_download(executed: NotebookNode, page: Path) -> NotebookNode:
    """The notebook without outputs, ready to run anywhere. A page that reads the others holds its text instead."""
    notebook, cells = copy.deepcopy(executed), []
    for cell in notebook.cells:
        if cell.cell_type == "code" and page in READ_THE_BOOK:
            cells += [new_markdown_cell(output.data["text/markdown"]) for output in cell.outputs]
        else:
            cells.append(cell)
    for cell in cells:
        cell.metadata = {}
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        else:
            cell.source = standalone_markdown(cell.source, page)
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    notebook.cells = [cells[0], install_cell(code), *cells[1:]]
    return notebook


def offer(page: Path) -> str:
    """The row of links under a page's title, as HTML."""
    root = "../" * (len(page.parts) - 1)
    links = [
        f'<a class="notebook" href="{page.name}" download>Download this notebook</a>',
        f'<a class="wheel" href="{root}{WHEEL}" download>The wheel</a>',
        f'<a href="{root}{SOURCE_ARCHIVE}" download>The source</a>',
    ]
    if REPOSITORY:  # Colab opens only what is on GitHub, so the workflow pushes these notebooks to a branch
        colab = f"https://colab.research.google.com/github/{REPOSITORY}/blob/generated-notebooks/{page.as_posix()}"
        source = f"https://github.com/{REPOSITORY}/blob/main/nbs/{page.as_posix()}"
        links += [f'<a href="{colab}">Open in Colab</a>', f'<a href="{source}">On GitHub</a>']
    return f'<nav class="downloads" aria-label="Downloads">{" ".join(links)}</nav>'
