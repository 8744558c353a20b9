"""Finding pages and widgets, and reading what they show."""

import base64
import io
import json
import re
import time
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image

ROOT = Path(__file__).parents[2]
NBS, SITE = ROOT / "nbs", ROOT / "_site"
PAGES = sorted(
    path.relative_to(NBS).with_suffix(".html").as_posix()
    for path in NBS.rglob("*.ipynb")
    if ".ipynb_checkpoints" not in path.parts
)


@cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@cache
def anchors(path):
    return {node["id"] for node in parsed(path).find_all(id=True)}


@cache
def variables(notebook):
    """Run a notebook here, for the fitted models behind the widgets on its page."""
    namespace = {"__name__": "notebook"}
    for cell in json.loads((NBS / notebook).read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), namespace)
    return namespace


def widget(page, title):
    return page.get_by_role("group", name=title, exact=True).first


def values(widget):
    return json.loads(widget.get_attribute("data-values"))


def press(widget, label, *keys):
    for key in keys:
        widget.get_by_role("slider", name=label).press(key)


def pixels(widget, title):
    """A picture panel, as (h, w, 3) floats from 0 to 1."""
    address = widget.get_by_role("img", name=title, exact=True).evaluate("canvas => canvas.toDataURL()")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGB")) / 255


def points(chart, label):
    """The x and y of a labelled mark."""
    outline = chart.locator(f'path[data-label="{label}"]').get_attribute("d")
    return np.array(re.findall(r"[ML]([-+.e\d]+),([-+.e\d]+)", outline), float).T


def reading(widget, label):
    return float(widget.locator(f'.dslvm-readout[data-label="{label}"] b').text_content().replace("−", "-"))


def error(shown, image):
    """The root mean square difference, in grey levels out of 255."""
    return 255 * np.sqrt(np.mean((shown - np.atleast_3d(np.clip(image, 0, 1))) ** 2))


def eventually(condition):
    for _ in range(900):
        if result := condition():
            return result
        time.sleep(0.2)
    pytest.fail("JupyterLab did not answer")


def open_in_lab(context, lab, notebook=""):
    """A tab that shows a notebook, or else what JupyterLab opens with, once its kernel is ready."""
    page = context.new_page()
    page.set_default_timeout(180_000)
    place = notebook and f"lab/workspaces/{Path(notebook).stem}/tree/{notebook}"
    page.goto(f"{lab.url}{place}?token={lab.token}")
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'")
    return page
