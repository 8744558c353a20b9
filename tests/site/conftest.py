"""A browser, and the built site served on loopback. `make test-site` builds it first."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from driving import SITE
from playwright.sync_api import sync_playwright


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="session")
def root_url():
    assert (SITE / "index.html").exists(), "Build the site first: make site"
    with serving(SITE) as url:
        yield url


@pytest.fixture(scope="session")
def sub_path_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    shutil.copytree(SITE, folder / "some" / "project")
    with serving(folder) as url:
        yield url + "some/project/"


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)  # with none on PATH, Playwright's own


@pytest.fixture
def visit(browser):
    """Open an address, wide or as a phone. An error, or a request that leaves the site, fails the test."""
    contexts, problems = [], []

    def open_page(base, path="", phone=False):
        size = {"width": 360, "height": 740} if phone else {"width": 1400, "height": 900}
        contexts.append(browser.new_context(viewport=size, has_touch=phone))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.route(
            lambda url: not url.startswith(base), lambda route: (problems.append(route.request.url), route.abort())
        )
        page.on(
            "console", lambda message: message.type == "error" and problems.append((message.text, message.location))
        )
        page.on("pageerror", lambda error: problems.append(error.message))
        page.goto(base + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems
