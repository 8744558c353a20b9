"""Every page, wide at the root and on a phone under a sub-path."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from driving import PAGES, ROOT, SITE, anchors, parsed
from playwright.sync_api import expect

UNRENDERED = ".math:not(:has(.katex)), .katex-error, .katex [style*='204, 0, 0'], .katex [style*='#cc0000']"
WEIGHT = """() => ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type))
    .reduce((bytes, entry) => bytes + entry.decodedBodySize, 0)"""


@pytest.mark.parametrize("phone", [False, True], ids=["root", "phone-sub-path"])
@pytest.mark.parametrize("path", PAGES)
def test_page_renders(visit, root_url, sub_path_url, path, phone):
    page = visit(sub_path_url if phone else root_url, path, phone)
    expect(page.locator(".dslvm-widget")).to_have_count(len(parsed(SITE / path).select(".dslvm-state")), timeout=60_000)
    assert page.locator(UNRENDERED).all_text_contents() == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page is wider than the screen"
    assert page.evaluate(WEIGHT) < 5_000_000


@pytest.mark.parametrize("path", PAGES)
def test_links_lead_somewhere(path):
    broken = []
    for link in parsed(SITE / path).select("a[href]"):
        address = urlsplit(link["href"])
        if not address.scheme:
            target = ((SITE / path).parent / unquote(address.path)).resolve() if address.path else SITE / path
            found = target.is_relative_to(SITE.resolve()) and target.exists()
            found = found and (target.suffix != ".ipynb" or link.has_attr("download"))
            if not found or (address.fragment and unquote(address.fragment) not in anchors(target)):
                broken.append(link["href"])
    assert broken == []


@pytest.mark.parametrize("path", PAGES)
def test_no_markup_is_left_as_text(path):
    texts = parsed(SITE / path).main.find_all(string=True)
    prose = " ".join(
        t for t in texts if not t.find_parent(["pre", "code", "script", "style"]) and not t.find_parent(class_="math")
    )
    assert re.findall(r".{0,30}(?:\$|\\[a-z]{3}|:::|\{#|\]\().{0,30}", prose) == []
    assert str(ROOT) not in parsed(SITE / path).main.get_text()


@pytest.mark.parametrize("path", PAGES)
def test_every_picture_has_alt_text(path):
    assert [image["src"] for image in parsed(SITE / path).main.select("img") if not image.get("alt")] == []


def test_index_covers_both_papers():
    rows = parsed(SITE / "reference/03_papers.html").select("tbody tr")
    assert len(rows) == (36 + 1 + 3 + 11) + (2 + 6 + 13)
    assert [row.get_text(" ", strip=True) for row in rows if not row.a] == []


def test_front_page_opens_with_a_portrait(visit, root_url):
    box = visit(root_url, "index.html").locator("main img").first.bounding_box()
    assert box["y"] + box["height"] < 900
