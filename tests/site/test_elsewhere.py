"""The explorer and the editor away from the site: in a running JupyterLab, and saved as single files."""

import json

import nbformat
import pytest
from driving import error, eventually, open_in_lab, pixels, press, values, variables, widget
from playwright.sync_api import expect

import dslvm_nb
from dslvm_nb.core.storage import save
from dslvm_nb.explore.widget import INK, Widget, chart, choice, frames, mark, readout, slider

CELL = """import json, pathlib, dslvm_nb
shown = dslvm_nb.{call}(*(dslvm_nb.load(name + ".npz") for name in {arguments}))
shown.observe(lambda change: pathlib.Path("{call}.json").write_text(json.dumps(change.new)), "values")
shown"""


class Editor:
    title, picture, control, call = "The face editor", "After", "aspect ratio", "editor_widget"
    notebook, arguments, presses = "explore/04_editor_widget.ipynb", ["editor", "face"], 36
    tolerance = 3  # grey levels; the script draws a preview

    @staticmethod
    def in_python(settings, editor, face):
        return editor.edit(face, aspect_ratio=settings["aspect_ratio"]).image


class Explorer:
    title, picture, control, call = "The latent explorer", "Decoded", "Shared", "latent_explorer"
    notebook, arguments, presses = "explore/06_explorer.ipynb", ["model"], 9
    tolerance = 3

    @staticmethod
    def in_python(settings, model):
        explorer = dslvm_nb.latent_explorer(model)
        explorer.values = settings
        return model.decode(explorer.point, view=0)[0]


@pytest.fixture(params=[Editor, Explorer], ids=lambda case: case.call)
def case(request):
    return request.param


def move_and_compare(shown, case):
    """Press an arrow key until the picture is far from where it began, and compare it with Python's."""
    before = pixels(shown, case.picture)
    press(shown, case.control, *["ArrowLeft"] * case.presses)
    expected = case.in_python(values(shown), *map(variables(case.notebook).get, case.arguments))
    assert error(pixels(shown, case.picture), expected) < min(case.tolerance, error(before, expected) / 2)


def write_notebook(path, *sources):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)), metadata=kernel), path)


def test_in_jupyterlab(browser, lab, case):
    folder = lab.folder
    for name in case.arguments:
        save(variables(case.notebook)[name], folder / f"{name}.npz")
    write_notebook(folder / f"{case.call}.ipynb", CELL.format(call=case.call, arguments=case.arguments))

    with browser.new_context(viewport={"width": 1300, "height": 1100}) as context:
        page = open_in_lab(context, lab, f"{case.call}.ipynb")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        shown = widget(page, case.title)
        move_and_compare(shown, case)
        heard = folder / f"{case.call}.json"
        eventually(lambda: heard.exists() and json.loads(heard.read_text() or "{}") == values(shown))


LINE = """from dslvm_nb.explore.widget import INK, Widget, chart, frames, mark, slider
import ipywidgets
def line(title):
    panel = chart("y", [mark("line", [0, 1], frames([[0, 0], [0, 1], [0, 2]], "slope"), INK)], (0, 1), (0, 2))
    return Widget(title, "Tilt it.", [slider("slope", "slope", [0, 1, 2], start=0)], [panel])
shown = line("A line")
shown"""


def test_python_moves_a_widget_which_still_works_when_its_notebook_is_opened_again(browser, plain_lab):
    panel = "import dslvm_nb as ds; ds.portrait_panel(ds.head_face(ds.Head()))"
    sources = [LINE, 'shown.values = {"slope": 1}', panel, 'ipywidgets.VBox([line("In a box")])']
    write_notebook(path := plain_lab.folder / "saved.ipynb", *sources)
    with browser.new_context(viewport={"width": 1300, "height": 2600}) as context:
        page = open_in_lab(context, plain_lab, "saved.ipynb")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        eventually(lambda: values(widget(page, "A line")) == {"slope": 1})
        widget(page, "In a box").wait_for()
        expect(page.get_by_text("Save full size")).to_be_visible()
        expect(page.get_by_alt_text("The portrait")).to_be_hidden()
        page.evaluate("jupyterapp.commands.execute('notebook:clear-cell-output')")  # the box is ipywidgets' own
        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        eventually(lambda: "dslvm-static" in path.read_text("utf-8"))
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        page.close()

        page = open_in_lab(context, plain_lab, "saved.ipynb")
        press(widget(page, "A line"), "slope", "End")
        assert values(widget(page, "A line")) == {"slope": 2}
        expect(page.get_by_alt_text("The portrait")).to_be_visible()
        page.get_by_text("model not found").wait_for(state="attached")  # the panel's alone, or this would raise
        expect(page.get_by_text("model not found")).to_be_hidden()


def test_saved_as_one_file(visit, tmp_path, case):
    getattr(dslvm_nb, case.call)(*map(variables(case.notebook).get, case.arguments)).save(tmp_path / "one.html")
    move_and_compare(widget(visit((tmp_path / "one.html").as_uri()), case.title), case)


def test_names_and_labels_stay_text(visit, tmp_path):
    text = """Zoë's <b>"best"</b> </script> <!-- & $1"""
    curve = mark("line", [0, 1], frames([[0, 1], [1, 0]], text), INK, label=text)
    controls = [slider(text, text, [0, 1], 0), choice("pick", text, [text, "other"])]
    panels = [chart(text, [curve], (0, 1), (0, 1), xlabel=text)]
    Widget(text, text, controls, panels, [readout(text, frames(1))]).save(tmp_path / "one.html")
    page = visit((tmp_path / "one.html").as_uri())
    assert widget(page, text).text_content().count(text) == 9
    assert page.title() == text
