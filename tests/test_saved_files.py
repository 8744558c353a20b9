"""Files that a released version saved must open, whole, in every later one."""

import numpy as np
import pytest
from saved.make import HERE, answer

import dslvm_nb
from dslvm_nb.core.estimator import Model

FILES = sorted(HERE.glob("*.v*.npz"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_it_still_gives_the_same_answer(path):
    np.testing.assert_allclose(answer(dslvm_nb.load(path)), np.load(path.with_suffix(".npy")), rtol=1e-3, atol=1e-3)


def test_every_kind_of_model_has_a_file():
    public = {name: getattr(dslvm_nb, name) for name in dslvm_nb.__all__}
    kinds = {name for name, value in public.items() if isinstance(value, type) and issubclass(value, Model)}
    assert kinds == {path.name.partition(".")[0] for path in FILES}
