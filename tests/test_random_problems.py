"""Small random problems, fitted at full length. A few run by default; `DSLVM_PROBLEMS=200` runs that many."""

import os
import re

import numpy as np
import pandas as pd
import pytest

from dslvm_nb import DSLVM, Controls, Gallery, Grid, load

pytestmark = pytest.mark.filterwarnings("error", "ignore::UserWarning")
SEEDS = range(int(os.environ.get("DSLVM_PROBLEMS", 3)))
TABLES, PICTURES = [(1,), (3,), (8,), (50,)], [(2, 2), (9, 8), (8, 8, 3), (18, 16)]
FAIR_REFUSALS = "No (shared|private) factor was found|must be of a view that uses"
MOST_SPANS = 3  # how far past the training values a result may lie, in units of their range


KNOWN_FAULTS = {
    42: "an RBF decoder of three rows overshoots between them",
    86: "a row of one number cannot tell a subject from a condition, and transfer overshoots",
}


def pick(rng, options):
    return options[rng.integers(len(options))]


def view_of(causes, shape, rng):
    """A linear or a curved function of the causes, clean or noisy, on an odd scale."""
    view = np.tensordot(causes, rng.normal(size=(causes.shape[-1], *shape)), 1)
    view = pick(rng, [view, np.sin(view)]) + pick(rng, [0, 0.01, 0.2, 3]) * rng.normal(size=view.shape)
    if view[(0,) * (causes.ndim - 1)].size > 1 and rng.random() < 0.3:
        view[..., 0] = 1
    if len(shape) > 1 and rng.random() < 0.3:
        return np.uint8(255 * (view - view.min()) / np.ptp(view))
    units = 10.0 ** rng.integers(-6, 7, shape if len(shape) == 1 and rng.random() < 0.5 else None)
    return (view + pick(rng, [0, 100])) * units


def random_views(rng, shapes):
    """Views with a cause in common and one each of their own. Tables may have holes, or lack whole rows."""
    n, views = pick(rng, [3, 4, 6, 10, 20, 40, 60]), []
    common = rng.normal(size=n)
    rows = np.r_[:3, rng.integers(n, size=n - 3)] if rng.random() < 0.2 else np.arange(n)
    for v in range(rng.integers(1, 4)):
        view = view_of(np.column_stack([common, rng.normal(size=n)]), pick(rng, shapes), rng)[rows]
        if view.ndim == 2:
            holes = rng.random(view.shape) < pick(rng, [0, 0.1, 0.5])
            holes |= rng.random((n, 1)) < pick(rng, [0, 0.3])
            holes[:, 0] &= v > 0  # so that no row is missing from every view
            holes[:3] = False
            view[holes] = np.nan
        views.append(view)
    return views


def random_grid(rng):
    """Subjects on a turntable or under lamps. The first subject and the first condition have no gaps."""
    n, m = pick(rng, [(1, 3), (1, 12), (2, 2), (3, 4), (7, 3), (2, 15), (5, 12)])
    who, angle = np.meshgrid(rng.normal(size=n), np.linspace(0, pick(rng, [2, 6]), m), indexing="ij")
    causes = np.dstack([who, np.sin(angle), np.cos(angle), who * np.sin(angle)])
    images = view_of(causes, pick(rng, TABLES + 2 * PICTURES), rng)
    if n > 2:  # a twin, a subject who never changes, or a blank one
        images[-1] = pick(rng, [images[-1], images[-1], images[0], images[-1, 0], images[0].min(axis=0)])
    present = rng.random((n, m)) >= pick(rng, [0, 0.3])
    present[0], present[:, 0] = True, True
    return Grid(images, [f"subject {s}" for s in range(n)], np.degrees(angle[0]).round(), present)


def random_problem(seed):
    """What to fit, the rows of each view that the model will have, and the model."""
    rng, options = np.random.default_rng(seed), {}
    if seed % 3 == 0:
        given = views = random_views(rng, TABLES)
        options["kernel"] = pick(rng, ["auto", "auto", "linear", "rbf", "linear+rbf"])
        if rng.random() < 0.3:
            frames = (pd.DataFrame(view).rename(index="row {}".format, columns="column {}".format) for view in views)
            given = {f"table {v}": frame.dropna(how="all") for v, frame in enumerate(frames)}
    elif seed % 3 == 1:
        given = views = random_views(rng, TABLES + 2 * PICTURES)
    else:
        given = random_grid(rng)
        views = [given.images[given.present]]
        if given.present.shape in ((7, 3), (2, 15), (5, 12)) and rng.random() < 0.4:
            given = views = given.views(random_state=seed)
    return given, list(views), DSLVM(pick(rng, [None, None, 1, 2, 5]), progress=False, random_state=seed, **options)


def answers(model, views):
    """The result of every public call, by its name and the view that it shows, if any. Variances are named so."""
    found, few, last = {}, [view[:5] for view in views], len(views) - 1

    def ask(name, view, call):
        try:
            found[name, view] = call()
        except ValueError as error:
            if not re.search(FAIR_REFUSALS, str(error)):
                raise

    for name in ("latent_", "latent_variance_", "relevance_", "variance_explained_", "noise_", "bound_"):
        found[name, None] = getattr(model, name)
    given = dict(enumerate(few))
    found["embed", None], found["embed variance", None] = model.embed(given, return_variance=True)
    found["score", None] = model.score(given)
    filled, doubts = model.impute(given, return_variance=True)
    drawn = model.sample(3, random_state=0)
    drawn = list(drawn.values()) if isinstance(drawn, dict) else drawn if last else [drawn]
    for v, rows in enumerate(few):
        x = model.embed(rows[:3], v)
        found["decode", v], found[f"decode variance {v}", None] = model.decode((x + x[0]) / 2, v, return_variance=True)
        found["impute", v], found[f"impute variance {v}", None] = filled[v], doubts[v]
        found["sample", v], found[f"loadings {v}", None] = drawn[v], model.loadings(v)
    one, others = few[last][:1], few[0][:3]
    ask("transfer", last, lambda: model.transfer(one, others, last, 0))
    ask("change", last, lambda: model.change(one, model.latent_[:2], view=last))
    ask("morph", last, lambda: model.morph(one, few[last][2:3], 3, last))
    for search in ("same_condition", "same_subject"):
        ask(search, None, lambda name=search: getattr(Gallery().fit(model, others, 0), name)(one, 2, last))
    label = model.latent_[:, model.shared_dims_[:1]].sum(axis=1)
    ask("edit", last, lambda: Controls().fit(model, label=label).edit(one, last, label=np.median(label)))
    if last:
        ask("predict", last, lambda: model.predict(others, 0, last))
        ask("predict variance", None, lambda: model.predict(others, 0, last, return_variance=True)[1])
    return found


def assert_sane(found, views):
    for (name, v), result in found.items():
        result = np.asarray(result, float)
        assert np.isfinite(result).all(), name
        assert "variance" not in name or result.min() >= 0, name
        if v is not None:
            rows, axis = views[v] / (255 if views[v].dtype == np.uint8 else 1), 0 if views[v].ndim == 2 else None
            low, high = np.nanmin(rows, axis), np.nanmax(rows, axis)
            room = MOST_SPANS * (high - low) + 1e-9 * abs(high)
            assert result.shape[1:] == rows.shape[1:], name
            assert np.all((low - room <= result) & (result <= high + room)), name
            if name == "impute":
                np.testing.assert_allclose(np.where(np.isnan(rows[:5]), np.nan, result), rows[:5], rtol=1e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_call_is_sane_and_the_same_once_saved(seed, tmp_path, request):
    if seed in KNOWN_FAULTS:
        request.applymarker(pytest.mark.xfail(reason=KNOWN_FAULTS[seed], raises=AssertionError))
    given, views, model = random_problem(seed)
    found = answers(model.fit(given), views)
    assert_sane(found, views)
    model.save(tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert str(loaded) == str(model)
    again = answers(loaded, views)
    assert again.keys() == found.keys()
    for key, result in found.items():
        np.testing.assert_allclose(again[key], result, rtol=1e-12, err_msg=key[0])
