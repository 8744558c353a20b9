"""Where the site's files are, and the order in which its pages are read."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NBS, STAGE, SITE = ROOT / "nbs", ROOT / "_proc", ROOT / "_site"
TOOLS, CACHE = ROOT / ".tools", ROOT / ".site_cache"
PICTURE = NBS / "_theme" / "readme.jpg"  # the README's, which the build writes

SECTIONS = {
    "guides": "Start here",
    "gp": "1. Gaussian processes",
    "latent": "2. Shared and private factors",
    "ties": "2a. Rows without names",
    "pictures": "2b. Keeping a photo's detail",
    "baselines": "2c. The baselines",
    "controls": "2d. Controls and search",
    "mappers": "3. Attribute mappers",
    "faces": "4. Editing faces",
    "studies": "5. Results",
    "data": "A. Reading",
    "render": "B. Rendering",
    "core": "C. Fitting and saving",
    "explore": "D. Plots and widgets",
    "": "E. The package's surface",
    "reference": "Reference",
}
FRONT_PAGE = Path("index.ipynb")


def section(page: Path) -> str:
    """A page's key in `SECTIONS`. Pages in any other folder go with those at the top of nbs/."""
    return page.parts[0] if page.parts[0] in SECTIONS else ""


def all_pages() -> list[Path]:
    """Every notebook, relative to nbs/, in reading order."""
    pages = (path.relative_to(NBS) for path in NBS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
    return sorted(pages, key=lambda page: (page != FRONT_PAGE, list(SECTIONS).index(section(page)), page))
