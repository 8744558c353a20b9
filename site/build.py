"""Run the notebooks from the wheel, and render them into _site/ beside their downloads."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nbformat
import yaml
from downloads import as_download, build_packages, offer
from execute import INSTALLED, executed
from layout import CACHE, NBS, ROOT, SITE, SOURCE, SOURCE_PAGE, STAGE, all_pages, sections, sidebar
from nbclient.exceptions import CellExecutionError
from pages import as_page, heading
from search import extend_search
from tools import copy_katex, quarto

DOWNLOADS = CACHE / "downloads"
# Quarto adds these for Jupyter's own widgets and for old browsers. The site needs neither, and must work offline.
OUTSIDE_SCRIPTS = re.compile(r"<script[^>]* src=\"https://[^>]*></script>|<script[^>]*>define\('jquery'.*?</script>")


def read(page: Path) -> nbformat.NotebookNode:
    return nbformat.read(NBS / page, as_version=4)


def source_list() -> nbformat.NotebookNode:
    """The Source page's list of the notebooks that the sidebar leaves out."""
    lines = []
    for name in SOURCE:
        lines += ["", f"## {name}", ""]
        for page in sections()[name]:
            title, summary, _ = heading(read(page))
            summary = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", summary)  # its links are relative to another folder
            lines.append(f"- [{title}](../{page.as_posix()}). {summary}")
    return nbformat.v4.new_markdown_cell("\n".join(lines), id="source-list")


def stage(page: Path, run: bool) -> str:
    """Write a page where Quarto will read it, and its download. Returns what went wrong, if anything did."""
    try:
        notebook = executed(page) if run else read(page)
    except CellExecutionError as error:
        return f"nbs/{page} failed:\n{error}"
    if page == SOURCE_PAGE:
        notebook.cells.append(source_list())
    for folder, form in (DOWNLOADS, as_download), (STAGE, as_page):
        (folder / page).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(form(notebook, page), folder / page)
    return ""


def finish(page: Path) -> None:
    """Mend what Quarto wrote, and add the links that it would have rewritten."""
    path = SITE / page.with_suffix(".html")
    text = OUTSIDE_SCRIPTS.sub("", path.read_text("utf-8"))
    end_of_title = text.index("</header>", text.index('id="title-block-header"'))
    path.write_text(text[:end_of_title] + offer(page) + text[end_of_title:], "utf-8")


def build(chosen: list[Path], jobs: int) -> None:
    pages, render = all_pages(), [*quarto(), "render"]
    if chosen and not (STAGE / "_site").exists():
        sys.exit("Build the whole site once first: make site")
    if not chosen:
        shutil.rmtree(STAGE, ignore_errors=True)
    shutil.copytree(NBS / "_theme", STAGE / "_theme", dirs_exist_ok=True)
    shutil.copy(ROOT / "_quarto.yml", STAGE)
    copy_katex(STAGE / "katex")
    (STAGE / "sidebar.yml").write_text(yaml.safe_dump({"website": {"sidebar": {"contents": sidebar()}}}))
    build_packages(DOWNLOADS, INSTALLED)
    with ProcessPoolExecutor(jobs) as pool:
        failures = list(filter(None, pool.map(stage, pages, [page in (chosen or pages) for page in pages])))
    if failures:
        sys.exit("\n".join(failures))
    for picture in NBS.glob("*/*.jpg"):
        shutil.copy(picture, STAGE / picture.relative_to(NBS))
    subprocess.run([*render, *map(str, chosen), "--log-level", "warning"], cwd=STAGE, check=True)
    shutil.rmtree(SITE, ignore_errors=True)
    shutil.copytree(STAGE / "_site", SITE)
    shutil.copytree(DOWNLOADS, SITE, dirs_exist_ok=True)
    for page in pages:
        if (SITE / page.with_suffix(".html")).exists():  # a partial build leaves new pages out
            finish(page)
    extend_search()
    print(f"Built _site/. To read it: {Path(sys.executable).name} -m http.server -d _site")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="rebuild only these, and leave other pages as they are")
    parser.add_argument("--jobs", type=int, default=min(4, os.cpu_count() or 1), help="notebooks to run at once")
    arguments = parser.parse_args()
    known = {NBS / page: page for page in all_pages()}
    if unknown := [str(path) for path in arguments.notebooks if path.resolve() not in known]:
        parser.error(f"not notebooks under nbs/: {', '.join(unknown)}")
    build([known[path.resolve()] for path in arguments.notebooks], arguments.jobs)
