"""The build's cache must never show a stale result."""

import importlib

import nbformat
import pytest


@pytest.fixture
def execute(monkeypatch, tmp_path):
    """The build's `execute` module, pointed at a small made-up project."""
    module = importlib.import_module("execute")
    for name, folder in {"ROOT": "", "NBS": "nbs", "CACHE": "cache", "PACKAGE": "dslvm_nb"}.items():
        monkeypatch.setattr(module, name, tmp_path / folder)
    files = {
        "dslvm_nb/a/top.py": "from ..b.low import x\nSCRIPT = 'draw.js'",
        "dslvm_nb/a/draw.js": "",
        "dslvm_nb/b/low.py": "from .near import y",
        "dslvm_nb/b/near.py": "",
        "dslvm_nb/b/other.py": "",
        "benchmarks/results/score.json": "1",
        "nbs/_theme/matplotlibrc": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return module


@pytest.mark.parametrize(
    ("code", "edited", "is_stale"),
    [
        ("from dslvm_nb.a.top import f", "dslvm_nb/b/near.py", True),
        ("from dslvm_nb.a.top import f", "dslvm_nb/a/draw.js", True),
        ("from dslvm_nb.a.top import f", "nbs/_theme/matplotlibrc", True),
        ("from dslvm_nb.a.top import f", "dslvm_nb/b/other.py", False),
        ("from dslvm_nb import f", "dslvm_nb/b/other.py", True),
        ("from dslvm_nb.b import other", "dslvm_nb/b/other.py", True),
        ("!python -m dslvm_nb", "dslvm_nb/b/other.py", True),
    ],
)
def test_a_page_runs_again_when_what_it_uses_changes(execute, tmp_path, code, edited, is_stale):
    before = execute.fingerprint([code])
    (tmp_path / edited).write_text("# edited")
    assert (execute.fingerprint([code]) != before) == is_stale


def test_outputs_are_reused_until_a_result_changes(execute, tmp_path):
    score = tmp_path / "benchmarks/results/score.json"
    code = f"import os\nprint(open({str(score)!r}).read(), os.getpid(), 'DSLVM_DATA' in os.environ)"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), tmp_path / "nbs/page.ipynb")

    def shown():
        return execute.executed(execute.Path("page.ipynb")).cells[0].outputs[0].text.split()

    assert shown() == shown()
    score.write_text("2")
    assert shown()[::2] == ["2", "False"]
