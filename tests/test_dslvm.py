"""What DSLVM finds, and what must not change it."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from dslvm_nb import DSLVM, BayesianGPLVM, Grid, head_grid, load, random_heads, read_grid, read_oil, render_head
from dslvm_nb.core.rows import renumber


def fit(views, latent_dim=8, **options):
    return DSLVM(latent_dim, progress=False, random_state=0, **{"max_iter": 40, **options}).fit(views)


def psnr(result, truth):
    return np.mean(-10 * np.log10(np.mean((result.clip(0, 1) - truth).reshape(len(truth), -1) ** 2, axis=1)))


def planted(n=80, widths=(12, 9), seed=0):
    """Tables with two causes in common and one each of their own."""
    rng = np.random.default_rng(seed)
    causes = rng.normal(size=(n, 4))
    clean = [np.tanh(causes[:, [0, 1, 2 + v]] @ rng.normal(size=(3, p)) / 2) for v, p in enumerate(widths)]
    return [table + 0.03 * rng.normal(size=table.shape) for table in clean], causes


def explained(X, y):
    X = np.column_stack([X, np.ones(len(X))])
    return 1 - np.var(y - X @ np.linalg.lstsq(X, y)[0], axis=0) / np.var(y, axis=0)


def counts(model):
    return len(model.shared_dims_), [len(dims) for dims in model.private_dims_]


@pytest.fixture(scope="module")
def grid():
    return head_grid(6, lights=16, size=(32, 28))


@pytest.fixture(scope="module")
def views(grid):
    return grid.select(conditions=np.arange(16) % 4 != 2).views(random_state=0)


@pytest.fixture(scope="module")
def model(views):
    """Told nothing, as in the paper. Grids with names are in test_named.py."""
    return fit(list(views))


@pytest.fixture(scope="module")
def relit(model, grid):
    return model.transfer(grid.images[3, 0], grid.images[0, 2::4])


def test_lights_and_people_are_found(model, views):
    for dims, names in zip([model.shared_dims_, *model.private_dims_], [views.conditions, *views.subjects]):
        assert np.array_equal(renumber(model.latent_[:, dims[0]]), renumber(names))
    assert np.array_equal(renumber(model.conditions_), renumber(views.conditions))
    assert "3 subjects in view 0, 3 subjects in view 1, 12 conditions" in str(model)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["a light for each row", "a face for each row"])
def test_rows_that_are_no_grid_are_not_tied(kind, seed):
    rng = np.random.default_rng(seed)
    heads, lights = random_heads(72, seed), rng.uniform(-60, 60, (36, 2))
    who = [3 * v + rng.permutation(np.arange(36) % 3) for v in (0, 1)]
    if kind == "a face for each row":
        who, lights = np.arange(72).reshape(2, 36), lights[np.arange(36) % 12]
    views = [np.array([render_head(heads[k], *at, size=(24, 20)) for k, at in zip(own, lights)]) for own in who]
    with warnings.catch_warnings(action="ignore"):
        model = fit(views, max_iter=1)
    assert model.conditions_ is None and model.subjects_ == [None, None] and "nothing" in str(model)


def test_training_improves_on_its_start(grid, views):
    """Without ties, the pictures owe much to the optimiser. This fails if it is skipped."""
    scores = []
    for max_iter in (1, None):
        model = fit(list(views), tie=False, max_iter=max_iter)
        scores.append(psnr(model.transfer(grid.images[3, 0], grid.images[0, 2::4]), grid.images[3, 2::4]))
    assert scores[1] > scores[0] + 3 and model.n_iter_ > 30


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(8))
def test_clean_linear_views_are_fitted(seed):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(100, 3))
    tables = [z @ rng.normal(size=(3, p)) + 0.05 * rng.normal(size=(100, p)) for p in (10, 30)]
    model = fit(tables, None, max_iter=None)
    assert explained(model.latent_[:, model.shared_dims_], z).min() > 0.99
    assert np.mean((model.predict(tables[0]) - tables[1]) ** 2) < 0.01 * tables[1].var(axis=0).mean()


@pytest.mark.parametrize("seed", range(8))
def test_a_linear_factor_beside_a_curved_one_is_kept(seed):
    rng = np.random.default_rng(seed)
    t, u = rng.uniform(-3, 3, 100), rng.normal(size=100) * [1, 5][seed % 2]
    table = np.column_stack([np.sin(t), t, u]) @ rng.normal(size=(3, 12)) + 0.02 * rng.normal(size=(100, 12))
    model = BayesianGPLVM(5, progress=False).fit([table])
    assert np.mean((model.decode(model.latent_) - table) ** 2) < 0.005 * table.var(axis=0).mean()


def test_new_lights_are_near_the_truth(relit, grid):
    assert psnr(relit, grid.images[3, 2::4]) > psnr(grid.images[3, [0] * 4], grid.images[3, 2::4]) + 10


@pytest.mark.parametrize(("gain", "shift"), [(1e-6, 0), (1e6, 0), (1, 1000)])
def test_rescaling_a_view_changes_only_the_scale(gain, shift, views, grid, model, relit):
    other = fit([views[0], views[1].astype(float) * gain + shift])
    result = other.transfer(grid.images[3, 0].astype(float) * gain + shift, grid.images[0, 2::4])
    assert counts(other) == counts(model) and psnr((result - shift) / gain, relit) > 45


@pytest.mark.parametrize("change", ["shuffle", "swap", "repeat"])
def test_the_order_of_rows_and_views_does_not_matter(change, views, grid, model, relit):
    rows = {"shuffle": np.random.default_rng(1).permutation(36), "repeat": np.tile(np.arange(36), 2)}
    other = fit(views[::-1] if change == "swap" else [view[rows[change]] for view in views])
    assert counts(other) == counts(model)
    assert psnr(other.transfer(grid.images[3, 0], grid.images[0, 2::4]), relit) > 38


def test_storage_of_the_input_does_not_matter_and_it_is_not_changed(views, tmp_path):
    pixels = [np.uint8(255 * view) for view in views]
    np.save(tmp_path / "view.npy", pixels[0])
    awkward = [np.load(tmp_path / "view.npy", mmap_mode="r"), np.asfortranarray(pixels[1])]
    models = [fit(arrays, max_iter=5) for arrays in (pixels, awkward, [(view / 255).tolist() for view in pixels])]
    before = models[1].decode(models[1].latent_, 1)
    assert np.array_equal(awkward[1], pixels[1])
    awkward[1][:] = 0
    assert np.array_equal(models[1].decode(models[1].latent_, 1), before)
    for other in models[1:]:
        np.testing.assert_allclose(other.latent_, models[0].latent_, atol=1e-5)


def test_one_image_in_any_form_gives_one_answer(model, grid):
    image = np.uint8(255 * grid.images[4, 2])
    for form in (image[None], image.ravel(), image.reshape(1, -1), image / 255, image.astype(np.uint16) * 257):
        np.testing.assert_allclose(model.embed(form, view=1), model.embed(image, view=1), atol=1e-8)


def test_a_constant_border_decodes_to_its_constant(views):
    padded = [np.pad(view, [(0, 0), (2, 0), (0, 0), (0, 0)], constant_values=0.25) for view in views]
    model = fit(padded, max_iter=5, decoder="exact")  # a warp between subjects may move the border
    np.testing.assert_allclose(model.decode(model.latent_ + 0.5, view=0)[:, :2], 0.25, atol=1e-8)


def test_missing_pixels_are_filled_in(model, grid):
    truth = grid.images[4, 2::4]
    hidden = truth.copy()
    hidden[:2, 16:], hidden[2:, :, :10] = np.nan, np.nan
    (x, doubt), (whole, least) = (model.embed(a, view=1, return_variance=True) for a in (hidden, truth))
    assert psnr(model.decode(x, 1), truth) > psnr(model.decode(whole, 1), truth) - 2
    assert np.all(doubt[:, model.private_dims_[0]] == 1) and np.all(least[:, model.shared_dims_] < 0.1)
    assert np.array_equal(model.embed(np.ma.masked_invalid(hidden), view=1), x)
    assert np.isfinite(model.transfer(hidden[0], hidden)).all()


def test_a_stranger_keeps_their_own_photo_and_face(model):
    stranger = head_grid(1, lights=16, size=(32, 28), random_state=5).images[0]
    np.testing.assert_allclose(model.transfer(stranger[0], stranger[0])[0], stranger[0], atol=1e-5)
    queries = head_grid(1, lights=16, size=(32, 28)).images[0, 1:]
    assert psnr(model.transfer(stranger[0], queries), stranger[1:]) > psnr(stranger[[0] * 15], stranger[1:]) + 3


@pytest.mark.parametrize("subjects", [3, 5])
def test_uneven_groups_and_gaps(subjects, grid):
    part = grid.select(subjects=slice(subjects))
    present = part.present.copy()
    present[0, [3, 9]] = False
    model = fit(Grid(part.images, part.subjects, part.conditions, present).views(random_state=0))
    assert psnr(model.transfer(grid.images[0, 0], grid.images[subjects - 1, [3, 9]]), grid.images[0, [3, 9]]) > 27


@pytest.mark.parametrize(("people", "lights", "gaps"), [(10, 6, 0), (16, 8, 0), (16, 8, 3)])
def test_many_people_under_few_lights(people, lights, gaps):
    images, present = head_grid(people, lights, size=(40, 34), random_state=1).images, np.ones((people, lights), bool)
    present[[2, 5, 9][:gaps], [1, 4, 3][:gaps]] = False
    model = fit(Grid(images, present=present).views(random_state=0), 14, max_iter=None)
    assert psnr(model.transfer(images[-1, 0], images[0, 1:]), images[-1, 1:]) > 35


def test_saving_changes_no_number(model, grid, tmp_path):
    model.save(tmp_path / "model.npz")
    a, b = grid.images[3, 2], grid.images[4, 6]
    for call in (
        lambda m: m.transfer(a, grid.images[0]),
        lambda m: m.morph(a, b),
        lambda m: m.predict(a, 1, 0),
        lambda m: m.decode(m.embed(b, 1), 1, return_variance=True),
    ):
        assert np.array_equal(call(load(tmp_path / "model.npz")), call(model))


def test_a_clone_repeats_the_fit(model, views):
    assert np.array_equal(clone(model).fit(list(views)).latent_, model.latent_)


@pytest.mark.parametrize("widths", [(12, 9), (2000, 4)])
def test_planted_causes_are_recovered(widths):
    tables, causes = planted(widths=widths)
    model = fit(tables, 6, max_iter=150, n_inducing=25)
    shared = explained(model.latent_[:, model.shared_dims_], causes)
    assert shared[:2].min() > 0.9 and shared[2:].max() < 0.15
    for v, table in enumerate(tables):
        assert explained(model.latent_[:, model.private_dims_[v]], causes[:, 2 + v]) > 0.75
        assert np.mean((model.decode(model.latent_, v) - table) ** 2) < 0.1 * table.var(axis=0).mean()


def test_units_and_order_of_columns_do_not_matter():
    tables, _ = planted()
    units = np.geomspace(1e-5, 1e5, 12)
    frame = pd.DataFrame(tables[0] * units + 3 * units, columns=list("abcdefghijkl"))
    plain, framed = fit(tables, 4, n_inducing=15), fit([frame, tables[1]], 4, n_inducing=15)
    assert np.array_equal(plain.uses_, framed.uses_)
    np.testing.assert_allclose(framed.predict(tables[1], 1, 0) / units - 3, plain.predict(tables[1], 1, 0), atol=0.02)
    assert np.array_equal(framed.embed(frame.iloc[:, ::-1], 0), framed.embed(frame, 0))
    assert np.array_equal(framed.embed(frame.iloc[3, ::-1], 0), framed.embed(frame[3:4], 0))
    gaps = frame.mask(np.eye(*frame.shape, dtype=bool))
    assert np.array_equal(framed.embed(gaps.convert_dtypes(), 0), framed.embed(gaps, 0))
    with pytest.raises(ValueError, match="has the columns"):
        framed.embed(frame.rename(columns={"a": "z"}), 0)


def test_a_series_beside_a_table_is_one_column():
    (table, _), causes = planted()
    model = fit([table, pd.Series(causes[:, 0])], 4, n_inducing=15)
    assert np.mean((model.predict(table)[:, 0] - causes[:, 0]) ** 2) < 0.1
    assert np.array_equal(model.embed(causes[:5, 0], 1), model.embed(causes[:5, :1], 1))


def test_yale_new_lights(data):
    grid = read_grid(data / "yale", subjects=slice(6, 12))
    views = grid.select(conditions=np.arange(64) % 4 != 2).views(random_state=0)
    model = fit(list(views), 14, max_iter=None)
    assert psnr(model.transfer(grid.images[3, 0], grid.images[0, 2::4]), grid.images[3, 2::4] / 255) > 26


def test_yale_with_gaps_and_few_lights(data):
    whole = read_grid(data / "yale", subjects=slice(12, 18), size=(64, 56)).select(conditions=np.arange(64) % 4 == 0)
    present = np.ones((6, 16), bool)
    present[[1, 2, 4, 5, 5], [3, 7, 9, 2, 12]] = False
    model = fit(Grid(whole.images, present=present).views(random_state=0), 14)
    assert psnr(model.transfer(whole.images[3, 0], whole.images[0, 1:]), whole.images[3, 1:] / 255) > 33


@pytest.mark.parametrize(("people", "lights"), [(7, 8), (10, 12), (20, 8)])
def test_yale_with_many_people_under_few_lights(data, people, lights):
    images = read_grid(data / "yale", subjects=slice(people), size=(64, 56)).images
    images = images[:, np.linspace(0, 63, lights).astype(int)]
    model = fit(Grid(images).views(random_state=0), 14, max_iter=None)
    assert psnr(model.transfer(images[-1, 0], images[0, 1:]), images[-1, 1:] / 255) > 30


def test_oil_flow_phases_separate(data):
    rows, labels = read_oil(folder=data / "oil")
    model = fit([rows], 10, n_inducing=50, max_iter=None)
    points = model.latent_ * np.sqrt(model.relevance_[0])
    nearest = np.argsort(np.sum((points - points[:, None]) ** 2, axis=2), axis=1)[:, 1]
    assert np.sum(labels[nearest] != labels) <= 2 and model.uses_.sum() <= 5
