"""The portrait panel, driven in JupyterLab."""

import io

import nbformat
import numpy as np
from driving import eventually, open_in_lab
from PIL import Image
from playwright.sync_api import expect
from skimage.data import astronaut, coins


def upload(page, name, pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a photo").click()
    chooser.value.set_files({"name": name, "mimeType": "image/png", "buffer": file.getvalue()})


def test_upload_slide_and_save(browser, lab):
    cells = [nbformat.v4.new_code_cell("import dslvm_nb\ndslvm_nb.portrait_panel(out='saved')")]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), lab.folder / "panel.ipynb")
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        page = open_in_lab(context, lab, "panel.ipynb")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        status = page.locator(".widget-html-content")
        upload(page, "<b>coins.png", coins())
        expect(status).to_have_text("No face was found in <b>coins.png.", timeout=60_000)
        upload(page, "me.png", astronaut())
        expect(status).to_contain_text("Showing me.png", timeout=60_000)

        after = page.locator("img.widget-image").last
        unedited = after.screenshot()
        track = page.locator(".widget-slider", has_text="azimuth").locator(".noUi-base")
        track.click(position={"x": 0.85 * track.bounding_box()["width"], "y": 1})
        eventually(lambda: after.screenshot() != unedited)
        for n in (1, 2):
            page.get_by_role("button", name="Save full size").click()
            expect(status).to_contain_text(f"me_{n}.png", timeout=60_000)

        ratio = (np.asarray(Image.open(lab.folder / "saved/me_1.png")) + 1.0) / (astronaut() + 1.0)
        left_cheek, right_cheek = ratio[120:135, 185:200].mean(), ratio[120:135, 250:265].mean()
        assert left_cheek < 0.8 * right_cheek and np.all(ratio[400:] == 1)
        page.get_by_role("button", name="Reset").click()
        eventually(lambda: after.screenshot() == unedited)
