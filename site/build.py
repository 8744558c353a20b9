"""Execute the notebooks, render them into _site/, and write README.md from the front page."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from pathlib import Path

import nbformat
import yaml
from execute import executed
from layout import FRONT_PAGE, NBS, SECTIONS, SITE, STAGE, all_pages, section
from nbclient.exceptions import CellExecutionError
from pages import as_page
from readme import write_readme
from tools import copy_katex, quarto

# Quarto adds these for Jupyter's own widgets and for old browsers. The site needs neither, and must work offline.
OUTSIDE_SCRIPTS = re.compile(r"<script[^>]* src=\"https://[^>]*></script>|<script[^>]*>define\('jquery'.*?</script>")


def stage(page: Path, run: bool) -> str:
    """Write a page where Quarto will read it. Returns what went wrong, if anything did."""
    try:
        notebook = executed(page) if run else nbformat.read(NBS / page, as_version=4)
    except CellExecutionError as error:
        return f"nbs/{page} failed:\n{error}"
    if run and page == FRONT_PAGE:
        write_readme(notebook)
    (STAGE / page).parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(as_page(notebook, page), STAGE / page)
    return ""


def write_sidebar(pages: list[Path]) -> None:
    groups = groupby((page for page in pages if page != FRONT_PAGE), section)
    contents = [{"section": SECTIONS[name], "contents": [page.as_posix() for page in group]} for name, group in groups]
    contents.insert(0, {"text": "Front page", "href": FRONT_PAGE.name})
    (STAGE / "sidebar.yml").write_text(yaml.safe_dump({"website": {"sidebar": {"contents": contents}}}))


def build(chosen: list[Path], jobs: int) -> None:
    pages, render = all_pages(), [*quarto(), "render"]
    if not chosen:
        shutil.rmtree(STAGE, ignore_errors=True)
    shutil.copytree(NBS, STAGE, ignore=shutil.ignore_patterns("*.ipynb", ".*", "out"), dirs_exist_ok=True)
    copy_katex(STAGE / "katex")
    write_sidebar(pages)
    with ProcessPoolExecutor(jobs) as pool:
        failures = list(filter(None, pool.map(stage, pages, [page in (chosen or pages) for page in pages])))
    if failures:
        sys.exit("\n".join(failures))
    subprocess.run([*render, *map(str, chosen), "--log-level", "warning"], cwd=STAGE, check=True)
    shutil.rmtree(SITE, ignore_errors=True)
    shutil.copytree(STAGE / "_site", SITE)
    for path in SITE.rglob("*.html"):
        path.write_text(OUTSIDE_SCRIPTS.sub("", path.read_text("utf-8")), "utf-8")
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
