"""Where the site's files are, and the order in which its pages are read."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NBS, STAGE, SITE = ROOT / "nbs", ROOT / "_stage", ROOT / "_site"
TOOLS, CACHE = ROOT / ".tools", ROOT / ".site_cache"
PICTURE = NBS / "_theme" / "readme.jpg"

FRONT_PAGE, SOURCE_PAGE = Path("index.ipynb"), Path("reference/08_source.ipynb")
PAPERS_PAGE, API_PAGE = Path("reference/03_papers.ipynb"), Path("reference/05_api.ipynb")
READ_THE_BOOK = {PAPERS_PAGE, Path("reference/04_errata.ipynb")}  # these gather their text from the other notebooks

# Each section lists the starts of its pages' paths. A page belongs to the first section that it matches.
MAIN_PATH = {
    "Start here": "guides/00 guides/01",
    "1. Gaussian processes": "gp/0",
    "2. The paper's model": "paper/",
    "3. Attribute mappers": "mappers/00 mappers/03 mappers/04_ mappers/05_ mappers/07_ mappers/08 mappers/11_",
    "4. Editing faces": "faces/00 faces/03_ faces/04 faces/05 faces/06 faces/09 faces/21",
}
GUIDES = {"Guides": "guides/"}
EXTENSIONS = {
    "Gradients and fast forms": "gp/1",
    "Our shared model": "latent/0 latent/10 ties/",
    "Tables, and more factors": "gp/2 latent/1 latent/2",
    "Things that move": "pictures/1 latent/3",
    "Warping, and a photo's detail": "pictures/",
    "The baselines": "baselines/",
    "Controls and search": "controls/",
    "More on mappers": "mappers/02 mappers/04 mappers/05 mappers/06 mappers/07 mappers/09 mappers/1",
    "More on editing": "faces/03 faces/11 faces/12 faces/08 faces/13 faces/14 faces/15 faces/07 faces/10 faces/2",
    "Portraits": "data/1 faces/3",
}
RESULTS = {"Results": "studies/0 studies/33 studies/23 studies/29 studies/25_p studies/35 studies/30 studies/40"}
REFERENCE = {"Reference": "reference/"}
SOURCE = {
    "Reading files": "data/",
    "Rendering heads and chairs": "render/",
    "Fitting and saving": "core/ api mappers/01",
    "Checking and applying edits": "faces/",
    "Plots and widgets": "explore/",
    "Running the studies": "studies/",
}


def sections() -> dict[str, list[Path]]:
    """Every notebook but the front page, relative to nbs/, under its section's title and in reading order."""
    paths = (path.relative_to(NBS) for path in NBS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
    left, found = sorted(set(paths) - {FRONT_PAGE}), {}
    for title, starts in (MAIN_PATH | GUIDES | RESULTS | EXTENSIONS | REFERENCE | SOURCE).items():
        found[title] = [page for start in starts.split() for page in left if page.as_posix().startswith(start)]
        left = [page for page in left if page not in found[title]]
    if left:
        raise ValueError(f"Give these notebooks a section in site/layout.py: {', '.join(map(str, left))}")
    return found


def all_pages() -> list[Path]:
    return [FRONT_PAGE, *(page for pages in sections().values() for page in pages)]


def sidebar() -> list[dict]:
    """The sidebar, as Quarto takes it. The pages of SOURCE are reached through the Source page alone."""
    pages = sections()

    def listed(part: dict[str, str]) -> list[dict]:
        return [{"section": title, "contents": [page.as_posix() for page in pages[title]]} for title in part]

    extensions = {"section": "Extensions", "contents": listed(EXTENSIONS)}
    front = {"text": "Front page", "href": FRONT_PAGE.name}
    return [front, *listed(MAIN_PATH), "---", *listed(GUIDES), extensions, *listed(RESULTS | REFERENCE)]
