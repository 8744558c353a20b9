"""Each widget, on rendered data, saved as one file and opened in headless Chromium: the seconds that Python takes to
make it from a fitted model, the time from the request to its first drawing, and the time of a move. A move is a key
press or slider step, through to the drawn picture and the page's layout, with every control away from its start."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import timing
from playwright.sync_api import sync_playwright

import dslvm_nb as ds

FIRST_DRAWING = """new MutationObserver(() => {
    if (document.querySelector(".dslvm-widget")) window.drawnAt ??= performance.now();
}).observe(document, { childList: true, subtree: true })"""
MOVES = """() => [0.3, 0.71, 0.43, 0.93, 0.07, 0.57].flatMap((share) =>
    [...document.querySelectorAll("[type=range], [role=slider]")].map((control) => {
        const start = performance.now();
        control.value = share * control.max;
        control.dispatchEvent(control.max ? new Event("input") : new KeyboardEvent("keydown", { key: "ArrowUp" }));
        document.body.offsetHeight;
        return performance.now() - start;
    }))"""


def measure(browser, make, path):
    start = time.perf_counter()
    make().save(path)
    seconds = time.perf_counter() - start
    page = browser.new_page()
    page.add_init_script(FIRST_DRAWING)
    page.goto(path.as_uri())
    first, moves = page.wait_for_function("window.drawnAt").json_value(), page.evaluate(MOVES)
    page.close()
    times = {"first_drawing_ms": first, "median_move_ms": np.median(moves), "slowest_move_ms": max(moves)}
    return {"python_seconds": seconds, "megabytes": path.stat().st_size / 1e6} | times


if __name__ == "__main__":
    grid = ds.head_grid(10, lights=32, size=(168, 140))
    model = ds.DSLVM(progress=False, random_state=0).fit(grid)
    editor, face = ds.FaceEditor().fit(ds.head_faces(100)), ds.head_face(ds.Head.random(1003), size=(264, 220))
    widgets = {
        "kernel": ds.kernel_widget,
        "bound": ds.bound_widget,
        "diversity": ds.diversity_widget,
        "mappers": ds.mapper_widget,
        "explorer": lambda: ds.latent_explorer(model),
        "transfer": lambda: ds.transfer_widget(model, grid.images[5:8, 0], grid.images[0, ::4]),
        "editor": lambda: ds.editor_widget(editor, face),
    }
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        timing.report({name: measure(browser, make, Path(folder, f"{name}.html")) for name, make in widgets.items()})
