"""Ctrl-C or an error at any moment of a fit leaves a whole model: newly fitted, or as it was."""

import inspect
import itertools
import sys
import warnings

import numpy as np
import pytest
from sklearn.base import clone

import dslvm_nb as ds
from dslvm_nb.core.checks import learned

ROWS = np.sin(np.linspace(0, 3, 12)[:, None] * [1, 2, 3, 4])
QUIET = {"max_iter": 2, "progress": False, "random_state": 0}
NETWORK = ds.MLPMapper(2, decay=1, max_iter=2)
CASES = {
    "dslvm": (ds.DSLVM(2, **QUIET), lambda: ([ROWS, ROWS**2],)),
    "gplvm": (ds.GPLVM(2, **QUIET), lambda: ([ROWS],)),
    "mlp": (NETWORK, lambda: (ROWS[:, 0], ROWS)),
    "mdn": (ds.MDNMapper(1, n_hidden=2, decay=1, max_iter=2, random_state=0), lambda: (ROWS[:, 0], ROWS)),
    "gtm": (ds.GTM(n_centres=3, decay=1, max_iter=2), lambda: (ROWS[:, 0], ROWS)),
    "editor": (ds.FaceEditor(3, mapper=NETWORK, n_pixels=100), lambda: (ds.head_faces(5, size=(24, 20)),)),
}


def fit_with_ctrl_c(model, data, at):
    """Fit, pressing Ctrl-C at the package's call number `at`. Returns whether the fit raised, and the calls made."""
    calls = itertools.count()

    def press(frame, event, argument):
        module = frame.f_globals.get("__name__", "")
        ours = module.startswith("dslvm_nb.") and module != "dslvm_nb.core.interrupts"
        if ours and not frame.f_code.co_flags & inspect.CO_GENERATOR and next(calls) == at:
            raise KeyboardInterrupt

    earlier = sys.gettrace()
    sys.settrace(press)
    try:
        model.fit(*data)
    except KeyboardInterrupt:
        return True, next(calls)
    finally:
        sys.settrace(earlier)
    return False, next(calls)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", CASES)
def test_ctrl_c_at_any_moment(name):
    template, make_data = CASES[name]
    data = make_data()
    fitted = clone(template).fit(*data)
    n_calls, names = fit_with_ctrl_c(clone(template), data, at=None)[1], learned(fitted).keys()
    for at in np.linspace(0, n_calls - 1, 6, dtype=int):
        for model, earlier in ((clone(template), {}), (fitted, learned(fitted))):
            with warnings.catch_warnings(record=True) as said:
                warnings.simplefilter("always")
                raised = fit_with_ctrl_c(model, data, at)[0]
            assert learned(model).keys() == (earlier.keys() if raised else names)
            if raised:
                assert all(value is earlier[key] for key, value in learned(model).items())
            else:
                assert any("interrupted" in str(warning.message) for warning in said)


def test_a_refit_that_fails_halfway_keeps_the_earlier_fit(monkeypatch):
    def out_of_memory(*_):
        raise MemoryError

    mapper = clone(NETWORK).fit(ROWS[:, 0], ROWS)
    expected = mapper.predict(0.5)
    monkeypatch.setattr("dslvm_nb.mappers.base.column_names", out_of_memory)  # once the new weights are in place
    with pytest.raises(MemoryError):
        mapper.fit(ROWS[:, 1], -ROWS)
    monkeypatch.undo()
    assert np.array_equal(mapper.predict(0.5), expected)
