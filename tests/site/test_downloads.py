"""Running the book: from a page's code, from its notebook, and in JupyterLab.

The build itself runs every notebook from the wheel that the site offers, in a folder outside the clone.
"""

import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import downloads
import nbformat
import pytest
from driving import NBS, PAGES, ROOT, SITE, eventually, open_in_lab, parsed
from execute import executed
from layout import FRONT_PAGE, READ_THE_BOOK
from playwright.sync_api import expect
from readme import readme

NOTEBOOKS = [Path(path).with_suffix(".ipynb") for path in PAGES]


def code_cells(path):
    return [cell.source for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def statements(cells):
    return [line.strip() for cell in cells for line in cell.splitlines() if line.strip() and not line.startswith("#|")]


@pytest.mark.parametrize("path", sorted(set(NOTEBOOKS) - {FRONT_PAGE}), ids=str)
def test_a_page_shows_all_its_code_in_running_order(path):
    shown = [block.code.text for block in parsed(SITE / path.with_suffix(".html")).select(".cell-code")]
    assert statements(shown) == statements(code_cells(NBS / path))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=str)
def test_the_download_is_the_code_that_the_build_ran(path):
    assert parsed(SITE / path.with_suffix(".html")).select_one(".downloads .notebook")["href"] == path.name
    install, *code = code_cells(SITE / path)
    assert downloads.WHEEL in install and code == ([] if path in READ_THE_BOOK else code_cells(NBS / path))


def test_a_downloaded_notebook_installs_the_package_and_runs(visit, root_url, tmp_path):
    page = visit(root_url, "gp/01_kernel.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this notebook").click()
    download.value.save_as(tmp_path / "chapter.ipynb")
    text = (tmp_path / "chapter.ipynb").read_text("utf-8")
    (tmp_path / "chapter.ipynb").write_text(
        text.replace(downloads.ADDRESS + "/" if downloads.ADDRESS else root_url, root_url)
    )

    # A new environment that has this one's libraries, but not the package: a .pth file adds no other .pth file.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "new"], check=True)
    libraries = next((tmp_path / "new").glob("lib/*/site-packages"))
    (libraries / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))
    python, env = (
        tmp_path / "new/bin/python",
        os.environ | {"PYTHONPATH": "", "PIP_IGNORE_INSTALLED": "1", "PIP_NO_DEPS": "1"},
    )
    subprocess.run(
        [python, "-m", "IPython", "-c", "%run chapter.ipynb"], cwd=tmp_path, env=env | {"MPLBACKEND": "Agg"}, check=True
    )
    assert (libraries / "dslvm_nb/gp").is_dir()


def test_with_a_known_address_pages_link_to_github_and_colab(monkeypatch):
    monkeypatch.setattr(downloads, "REPOSITORY", "owner/name")
    monkeypatch.setattr(downloads, "ADDRESS", "https://example.org/book")
    page = Path("gp/01_kernel.ipynb")
    assert "github/owner/name/blob/generated-notebooks/gp/01_kernel.ipynb" in downloads.offer(page)
    assert "github.com/owner/name/blob/main/nbs/gp/01_kernel.ipynb" in downloads.offer(page)
    assert f"https://example.org/book/{downloads.WHEEL}" in downloads.install_cell("").source
    assert downloads.standalone_markdown("[a](../b/c.ipynb#D)", page) == "[a](https://example.org/book/b/c.html#D)"


def test_the_source_archive_has_the_book_and_no_results_of_a_reader():
    with tarfile.open(SITE / downloads.SOURCE_ARCHIVE) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert names >= {"Makefile", "site/build.py", *(f"nbs/{path.as_posix()}" for path in NOTEBOOKS)}
    assert not [name for name in names if re.search(r"/out/|checkpoints", name)]


def test_the_readme_is_the_front_page():
    assert (ROOT / "README.md").read_text("utf-8") == readme(executed(FRONT_PAGE)), "Run `make readme`"


@pytest.fixture
def context(browser):
    with browser.new_context(viewport={"width": 1300, "height": 900}) as context:
        yield context


def test_jupyterlab_opens_at_the_front_page(context, lab):
    expect(open_in_lab(context, lab).get_by_role("heading", name="Change one thing about a picture")).to_be_visible()


def test_in_jupyterlab_a_link_leads_to_its_section(context, lab):
    cells = [nbformat.v4.new_markdown_cell("[there](gp/06_jensen.ipynb#Choosing-q)")]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), lab.folder / "link.ipynb")
    page = open_in_lab(context, lab, "link.ipynb")
    page.get_by_role("link", name="there").click()
    expect(page.get_by_role("heading", name="Choosing q")).to_be_in_viewport(timeout=60_000)


def test_running_and_saving_in_jupyterlab_changes_no_byte(context, lab):
    path = lab.folder / "gp/01_kernel.ipynb"
    before, written = path.read_bytes(), path.stat().st_mtime
    page = open_in_lab(context, lab, "gp/01_kernel.ipynb")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(page.locator(".jp-MarkdownCell details:not([open])").last).to_be_attached()  # the answers are folded
    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    eventually(lambda: path.stat().st_mtime > written)
    assert path.read_bytes() == before
