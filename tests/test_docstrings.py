"""Every public call has a NumPy-style docstring that agrees with its signature, and an example that runs."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path

import matplotlib
import pytest

import dslvm_nb
from dslvm_nb.core.estimator import Model

matplotlib.use("Agg")
PUBLIC = {name: getattr(dslvm_nb, name) for name in dslvm_nb.__all__}
PACKAGE = Path(dslvm_nb.__file__).parent
WITH_EXAMPLES = [
    path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("*.py")) if ">>>" in path.read_text("utf-8")
]


def sections(thing):
    _, *parts = re.split(r"^(.+)\n-{3,}\n", inspect.getdoc(thing) or "", flags=re.M)
    return dict(zip(parts[::2], parts[1::2]))


def methods(cls):
    ours = {name for base in cls.__mro__ if base.__module__.startswith("dslvm_nb") for name in vars(base)}
    found = {name: getattr(cls, name) for name in sorted(ours) if not re.match(r"_|set_\w+_request", name)}
    return {name: member for name, member in found.items() if inspect.isfunction(member) or inspect.ismethod(member)}


CALLS = PUBLIC | {
    f"{name}.{key}": method
    for name, thing in PUBLIC.items()
    if inspect.isclass(thing)
    for key, method in methods(thing).items()
}


@pytest.mark.parametrize("name", CALLS)
def test_docstring_has_its_parts(name):
    call, (owner, _, method) = CALLS[name], name.partition(".")
    found, signature = sections(call), inspect.signature(call)
    heads = " ".join(re.findall(r"^(\S.*?)(?: : .*)?$", found.get("Parameters", ""), re.M))
    assert set(re.findall(r"\w+", heads)) == set(signature.parameters) - {"self"}
    if inspect.isclass(call):
        assert "Attributes" in found or not issubclass(call, Model)
    else:
        assert "Returns" in found or signature.return_annotation is None
    assert ">>>" in found.get("Examples", "") or (method and "Examples" in sections(PUBLIC[owner]))


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=str)
def test_examples_run(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = import_module(".".join(["dslvm_nb", *path.with_suffix("").parts]))
    failed, tried = doctest.testmod(module, globs={}, optionflags=doctest.ELLIPSIS)  # each imports what it uses
    assert tried and not failed
