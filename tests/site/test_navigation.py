"""Finding one's way: the reading order, the search, anchors, folds, and small screens."""

import re
from collections import Counter
from urllib.parse import urljoin

import layout
import pytest
from driving import PAGES, SITE, parsed
from playwright.sync_api import expect

API, FORMULAS = "reference/05_api.html", "gp/09_diversity.html"
MAIN_PATH = [page.with_suffix(".html").as_posix() for title in layout.MAIN_PATH for page in layout.sections()[title]]


def linked(path, selector):
    return {urljoin(path, link["href"]) for link in parsed(SITE / path).select(selector)}


def test_the_main_path_is_short_and_each_page_leads_to_the_next():
    pages = ["index.html", *MAIN_PATH]
    assert len(pages) <= 40
    for page, following in zip(pages, pages[1:]):
        assert linked(page, ".nav-page-next a") == {following}


def test_every_page_is_in_the_sidebar_or_on_the_source_page():
    listed = linked("index.html", "#quarto-sidebar a[href]")
    source = linked("reference/08_source.html", "main section li a")
    assert listed | source >= set(PAGES) and not listed & source


def test_each_method_has_one_anchor():
    counts = Counter(node["id"] for node in parsed(SITE / API).main.select("[id]"))
    assert max(counts.values()) == 1
    assert "DSLVM.transfer" in counts and "FaceEditor.edit" in counts
    assert parsed(SITE / API).select_one('#MRD a[href="#DSLVM.transfer"]') and "MRD.transfer" not in counts


def first_result(page, words):
    page.locator(".aa-Input").fill(words)
    result = page.locator(".aa-Item a[href]").first
    answered = "new URL(document.querySelector('.aa-Item a[href]')?.href ?? location).searchParams.get('q')"
    page.wait_for_function(f"(words) => {answered} === words", arg=words)
    return result


@pytest.fixture
def search(visit, sub_path_url):
    page = visit(sub_path_url, "reference/08_source.html")
    page.locator("#quarto-search button").click()
    return page


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ("Xiong Eq. 19", r"gp/09_diversity.html.*#xiong-19"),
        ("Jayne Eq. 2", r"faces/.*#jayne-2"),
        ("Jayne Table 6", r"studies/23_jayne.html"),
        ("DSLVM.transfer", r"05_api.html.*#DSLVM.transfer"),
        ("ARD", r"gp/01_kernel.html"),
        ("probability product kernel", r"gp/09_diversity.html"),
    ],
)
def test_search_puts_the_right_page_first(search, words, place):
    first_result(search, words).click()
    search.wait_for_url(re.compile(place))


def test_search_finds_every_equation_by_its_number(search):
    rows = parsed(SITE / "reference/03_papers.html").select("tbody tr")[:36]
    for number, row in enumerate(rows, 1):
        path, anchor = row.a["href"].removeprefix("../").split("#")
        assert re.search(f"{path}.*#{anchor}$", first_result(search, f"Eq. {number}").get_attribute("href"))


@pytest.mark.parametrize("phone", [False, True])
@pytest.mark.parametrize("link", [f"{FORMULAS}#xiong-19", f"{API}#DSLVM.transfer", "gp/06_jensen.html#Choosing-q"])
def test_a_link_lands_just_below_the_top_bar(visit, root_url, link, phone):
    visit(root_url, link, phone).wait_for_function("""() => {
        const { top } = document.querySelector("a:target, :target > :is(h2, h4)").getBoundingClientRect();
        return top >= document.querySelector("#quarto-header").getBoundingClientRect().bottom && top < 300;
    }""")


def test_on_a_phone_a_wide_formula_scrolls_and_keeps_its_number(visit, root_url):
    formulas = visit(root_url, FORMULAS, phone=True).locator(".katex-display:has(.tag)")
    wide = [formula for formula in formulas.all() if formula.evaluate("(f) => f.scrollWidth > f.clientWidth + 20")]
    assert wide
    for formula in wide:
        number, box = formula.locator(".tag").bounding_box(), formula.bounding_box()
        assert box["x"] + box["width"] - 5 < number["x"] and number["x"] + number["width"] <= 360
        assert "radial-gradient" in formula.evaluate("(f) => getComputedStyle(f).backgroundImage")


def test_on_a_phone_lists_keep_their_bullets(visit, root_url):
    path = next(path for path in MAIN_PATH if parsed(SITE / path).select("main li .math.inline"))
    items = visit(root_url, path, phone=True).locator("main li:has(.math.inline)")
    assert set(items.evaluate_all("(items) => items.map((item) => getComputedStyle(item).overflowX)")) == {"visible"}


def test_a_figure_enlarges_when_tapped(visit, root_url):
    page = visit(root_url, FORMULAS, phone=True)
    page.locator(".cell-output-display img").first.tap()
    expect(page.locator(".gslide.current img")).to_be_visible()


def test_folds_open_by_keyboard(visit, root_url):
    page = visit(root_url, FORMULAS)
    for fold in page.locator("details.code-fold").first, page.locator("details:has-text('Answer')").last:
        fold.locator("summary").press("Enter")
        expect(fold).to_have_attribute("open", "")
    page.locator("#quarto-sidebar").get_by_role("button", name="Reference").press("Enter")
    expect(page.locator("#quarto-sidebar").get_by_role("link", name="Errata")).to_be_visible()


def test_a_laptop_has_the_contents_list(browser, root_url):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.goto(root_url + FORMULAS)
        expect(page.locator("#TOC").get_by_role("link").first).to_be_in_viewport(ratio=1)
