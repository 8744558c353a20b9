"""A browser, and the built site served on loopback. `make test-site` builds it first."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from driving import NBS, ROOT, SITE, eventually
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
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[offline])  # with none on PATH, Playwright's own


@pytest.fixture(scope="session")
def tabs(browser):
    """A wide tab and a phone's, kept for the whole run: opening one for each page would take most of the time."""
    wide = browser.new_page(viewport={"width": 1400, "height": 900})
    return {False: wide, True: browser.new_page(viewport={"width": 360, "height": 740}, has_touch=True)}


@pytest.fixture
def visit(tabs):
    """Open an address, wide or as a phone. An error, or a request that leaves the site, fails the test."""
    problems = []

    def open_page(base, path="", phone=False):
        page = tabs[phone]
        page.set_default_timeout(90_000)
        listeners = {
            "request": lambda request: request.url.startswith((base, "data:", "blob:")) or problems.append(request.url),
            "console": lambda message: message.type == "error" and problems.append((message.text, message.location)),
            "pageerror": lambda error: problems.append(error.message),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
            cleanup.callback(page.remove_listener, event, listener)
        page.goto(base + path)
        return page

    with ExitStack() as cleanup:
        yield open_page
    assert not problems


@contextmanager
def jupyterlab(folder, *settings):
    """A JupyterLab server of our own."""
    token = secrets.token_hex()
    places = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"]
    private = dict.fromkeys(places, str(folder / ".jupyter"))
    offline = ["--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser", "--log-level=ERROR"]
    options += [*settings, "--LabApp.extension_manager=readonly"]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options, *offline],
        cwd=folder,
        env=os.environ | private | {"JUPYTER_TOKEN": token},
    )
    try:
        eventually(lambda: list(folder.glob(".jupyter/jpserver-*-open.html")))
        url = json.loads(next(folder.glob(".jupyter/jpserver-*.json")).read_text())["url"]
        yield SimpleNamespace(folder=folder, url=url, token=token)
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """JupyterLab as `make lab` sets it up, on a copy of the notebooks."""
    folder = tmp_path_factory.mktemp("lab")
    shutil.copytree(NBS, folder, ignore=shutil.ignore_patterns("out"), dirs_exist_ok=True)
    with jupyterlab(folder, "--config", ROOT / "site/lab_config.py") as server:
        yield server


@pytest.fixture
def plain_lab(tmp_path):
    """JupyterLab as a user starts it, which saves a notebook with its outputs."""
    with jupyterlab(tmp_path) as server:
        yield server
