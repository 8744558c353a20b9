"""Bad input to DSLVM gets an error that names the cause, and loses nothing."""

import itertools

import numpy as np
import pandas as pd
import pytest

from dslvm_nb import DSLVM, head_grid
from dslvm_nb.latent.objective import Problem

TABLE = np.random.default_rng(0).normal(size=(10, 4))
FRAME = pd.DataFrame(TABLE, columns=list("abcd"))


def spoiled(value):
    table = TABLE.copy()
    table[7, 2] = value
    return table


@pytest.fixture(scope="module")
def views():
    return [np.uint8(255 * view) for view in head_grid(4, lights=12, size=(24, 20)).views(random_state=0)]


@pytest.fixture(scope="module")
def model(views):
    return DSLVM(6, max_iter=10, progress=False, random_state=0).fit(views)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (TABLE, r"one array of shape \(10, 4\).*fit\(\[Y\]\)"),
        (TABLE.tolist(), "Put the views in a list"),
        ([], "list of 1 to"),
        ([TABLE, TABLE[:8]], r"\(10, 4\), \(8, 4\)"),
        ([TABLE[:2]], "at least 3"),
        ([TABLE, np.ones((10, 5))], r"views\[1\] is constant"),
        ([TABLE.reshape(10, 2, 2), spoiled(np.nan).reshape(10, 2, 2)], r"views\[1\] contains NaN at index \[7, 1, 0\]"),
        ([np.where(np.arange(10)[:, None] == 7, np.nan, TABLE)] * 2, "Row 7 is all NaN in every view"),
        ({"rna": FRAME.assign(b=np.nan)}, r"Column b of views\['rna'\] is all NaN"),
        ({1: TABLE, 0: TABLE}, "names of views must be text"),
        ([spoiled(-np.inf)], "infinity"),
        ([[["a", "b"]] * 4], "real numbers"),
        ([[np.ones((4, 4)), np.ones((4, 5)), np.ones((4, 4))]], "rows of one size"),
        ([FRAME, FRAME[::-1], TABLE], "every view must be a frame"),
        ([FRAME, FRAME.iloc[[0, 0, 1, 2]]], "no name may be repeated"),
        ([FRAME.assign(name="Ann")], r"columns \['name'\]"),
        ([FRAME.assign(day=pd.Timestamp(0))], r"columns \['day'\] hold times"),
        ([np.broadcast_to(0.0, (6000, 6000))], "The limits are"),
    ],
)
def test_bad_views(bad, message, model):
    before = model.latent_
    with pytest.raises(ValueError, match=message):
        model.fit(bad)
    assert model.latent_ is before


@pytest.mark.parametrize(
    "options",
    [
        {"latent_dim": 0},
        {"latent_dim": 2.5},
        {"n_inducing": -1},
        {"n_inducing": 10**6},
        {"max_iter": 0},
        {"diversity": -1},
        {"diversity": np.nan},
        {"diversity_on": "latnet"},
        {"diversity_on": "latent", "diversity": 0},
        {"diversity_form": "normalised"},
        {"start": "pca"},
        {"max_columns": "all"},
        {"decoder": "full"},
        {"kernel": "matern"},
        {"n_inducing": 5, "kernel": "linear"},
        {"tie": "no"},
        {"random_state": -1},
    ],
)
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        DSLVM(**options).fit([TABLE, TABLE])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m, a: m.embed(a[:, :20], 0), r"\(24, 20, 20, 3\).*\(24, 20, 3\)"),
        (lambda m, a: m.transfer(a[0], a.astype(float)), "scaled to 0-1"),
        (lambda m, a: m.embed(np.full(a[0].shape, np.nan), 0), "all NaN"),
        (lambda m, a: m.embed(np.full(a[0].shape, np.inf), 0), "infinity"),
        (lambda m, a: m.transfer("face.png", a), "must be an array"),
        (lambda m, a: m.embed(a), r"view must be one of \[0, 1\]"),
        (lambda m, a: m.transfer(a[0], a, like_view=2), "like_view must be"),
        (lambda m, a: m.transfer(a[:2], a), "face must be one image"),
        (lambda m, a: m.decode(np.zeros(5), 0), r"\(6,\) or \(k, 6\)"),
        (lambda m, a: m.decode(np.full(6, np.nan), 0), "NaN"),
        (lambda m, a: m.decode(np.broadcast_to(0.0, (10**6, 6)), 0), "GB of memory"),
        (lambda m, a: m.morph(a[0], a[1], steps=1), "steps"),
        (lambda m, a: m.change(a[0], m.latent_, dims=[9]), "dims must be"),
        (lambda m, a: DSLVM().transfer(a[0], a), "not fitted"),
        (lambda m, a: DSLVM().fit(a, a), r"not fit\(Y, Z\)"),
    ],
)
def test_bad_calls(call, message, model, views):
    with pytest.raises(ValueError, match=message):
        call(model, views[0])


def test_bytes_are_refused_by_a_model_of_floats_to_255(views):
    model = DSLVM(4, max_iter=2, progress=False).fit([view.astype(float) for view in views])
    with pytest.raises(ValueError, match="scale of the training images"):
        model.embed(views[0], 0)


def test_unpaired_views_share_nothing():
    a, b = head_grid(6, lights=16, size=(24, 20)).views(random_state=0)
    with pytest.warns(UserWarning, match="No shared factor was found"):
        model = DSLVM(6, max_iter=20, progress=False, random_state=0).fit([a, np.random.default_rng(0).permutation(b)])
    for call in (lambda: model.transfer(b[0], a), lambda: model.predict(a), lambda: model.morph(b[0], b[1])):
        with pytest.raises(ValueError, match="No shared factor was found"):
            call()


def test_a_view_that_ends_as_noise_says_so():
    noise = np.random.default_rng(0).normal(size=(60, 200))
    with pytest.warns(UserWarning, match="explained as noise"):
        DSLVM(2, n_inducing=10, progress=False, random_state=0).fit([noise])


@pytest.mark.parametrize(("when", "refit"), [(3, False), (25, True)])
def test_ctrl_c_keeps_a_usable_model(when, refit, views, monkeypatch):
    model = DSLVM(6, max_iter=40, progress=False, random_state=0)
    if refit:
        model.fit(views[::-1])
    calls, bound = itertools.count(), Problem.bound

    def interrupted(self, params):
        if next(calls) == when:
            raise KeyboardInterrupt
        return bound(self, params)

    monkeypatch.setattr(Problem, "bound", interrupted)
    with pytest.warns(UserWarning, match="interrupted"):
        model.fit(views)
    assert model.n_evaluations_ <= when + 1
    assert np.mean((model.decode(model.latent_, 1) - views[1] / 255) ** 2) < 1e-3
