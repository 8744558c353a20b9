"""Entries that put the right page first when the search is for an equation, a public call or a defined term.

Quarto's search ranks a whole match of a title or section first, and equal matches in the order of its index.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from bs4 import BeautifulSoup
from layout import API_PAGE, MAIN_PATH, PAPERS_PAGE, SITE, sections

Entry = tuple[str, str, str, str]  # a name, a second name, what to say of it, and where it leads


def parsed(page: Path) -> BeautifulSoup:
    path = SITE / page.with_suffix(".html")  # a partial build leaves new pages out
    return BeautifulSoup(path.read_text("utf-8") if path.exists() else "", "html.parser")


def papers_items() -> Iterator[Entry]:
    for paper, table in zip(["Xiong", "Jayne"], parsed(PAPERS_PAGE).select("tbody"), strict=True):
        for name, subject, places in (row.select("td") for row in table.select("tr")):
            item = name.text.replace("\xa0", " ")
            for link in places.select("a")[:1]:
                yield f"{paper} {item}", item, f"{link.text}: {subject.text}.", link["href"].removeprefix("../")


def public_calls() -> Iterator[Entry]:
    address = API_PAGE.with_suffix(".html").as_posix()
    for section in parsed(API_PAGE).select("section.level3, section.level4"):
        yield section["id"], section["id"].split(".")[-1], section.p.text, f"{address}#{section['id']}"


def defined_terms() -> Iterator[Entry]:
    """Each term at the place where the main path first sets it in bold."""
    seen = set()
    for page in (page for title in MAIN_PATH for page in sections()[title]):
        for term in parsed(page).select("main p > strong"):
            if re.fullmatch(r"[\w -]+", term.text) and term.text.lower() not in seen:
                seen.add(term.text.lower())
                place = term.find_previous("a", id=True)["id"]
                acronym = re.match(r"\s\(([A-Z-]+)\)", str(term.next_sibling))
                yield (
                    term.text,
                    acronym[1] if acronym else term.text,
                    term.parent.text,
                    f"{page.with_suffix('.html').as_posix()}#{place}",
                )


def extend_search() -> None:
    index = SITE / "search.json"
    entries = [
        {"objectID": f"{href} {title}", "href": href, "title": title, "section": name, "text": text, "crumbs": []}
        for title, name, text, href in (*papers_items(), *public_calls(), *defined_terms())
    ]
    index.write_text(json.dumps(entries + json.loads(index.read_text("utf-8"))), "utf-8")
