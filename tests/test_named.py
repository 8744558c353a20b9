"""DSLVM with names: a grid, its views, or subjects= and conditions=."""

import tracemalloc
from functools import cache

import numpy as np
import pandas as pd
import pytest

from dslvm_nb import DSLVM, Controls, Grid, chair_grid, head_grid, latent_explorer, load, read_grid
from dslvm_nb.studies.metrics import psnr
from dslvm_nb.studies.named import against_ridge, random_turntable, share_right

real_set = cache(read_grid)
NEW = np.arange(16) % 4 == 2


def fit(data, latent_dim=None, **names):
    return DSLVM(latent_dim, progress=False, random_state=0).fit(data, **names)


@pytest.fixture(scope="module")
def grid():
    return head_grid(6, lights=16, size=(32, 28))


@pytest.fixture(scope="module")
def seen(grid):
    return grid.select(conditions=~NEW)


@pytest.fixture(scope="module")
def model(seen):
    return fit(seen)


def new_light_score(model, grid):
    return psnr(model.transfer(grid.images[4, 0], grid.images[0, NEW]), grid.images[4, NEW]).mean()


def test_a_grid_is_one_view_subject_by_subject(model, seen):
    assert len(model.views_) == 1 and model.latent_.shape == model.latent_variance_.shape
    assert model.subjects_[0].tolist() == np.repeat(seen.subjects, 12).tolist()
    assert model.conditions_.tolist() == seen.conditions * 6
    points = model.latent_.reshape(6, 12, -1)
    assert not np.ptp(points[..., model.shared_dims_], axis=0).any()
    assert not np.ptp(points[..., model.private_dims_[0]], axis=1).any()
    assert psnr(model.decode(model.latent_), np.concatenate(seen.images)).min() > 50
    assert 0 < model.n_iter_ <= model.n_evaluations_ and 0 < model.noise_[0] < 0.1


def test_transfer_goes_through_the_latent_space(model, grid):
    x, queries = model.embed(grid.images[4, 0]), model.embed(grid.images[0, NEW])
    X = np.where(np.isin(range(x.shape[1]), model.shared_dims_), queries, x)
    np.testing.assert_allclose(model.transfer(grid.images[4, 0], grid.images[0, NEW]), model.decode(X), atol=2e-3)


@pytest.mark.parametrize("form", ["views", "arrays", "one array", "shuffled", "series"])
def test_every_way_to_give_the_names_does_as_well(form, seen, grid, model):
    views, order = seen.views(random_state=0), np.random.default_rng(0).permutation(72)
    photos, who, what = np.concatenate(seen.images), np.repeat(seen.subjects, 12), np.tile(np.arange(12), 6)
    other = {
        "views": lambda: fit(views),
        "arrays": lambda: fit(list(views), subjects=views.subjects, conditions=views.conditions),
        "one array": lambda: fit([photos], subjects=[who], conditions=what),
        "shuffled": lambda: fit([photos[order]], subjects=who[order], conditions=what[order]),
        "series": lambda: fit([photos], subjects=[pd.Series(who)], conditions=pd.Series(what, dtype="category")),
    }[form]()
    assert new_light_score(other, grid) == pytest.approx(new_light_score(model, grid), abs=0.5)


@pytest.mark.parametrize("n_views", [1, 2])
@pytest.mark.parametrize("known", ["subjects", "conditions"])
def test_half_of_the_names_are_used(known, n_views, seen, grid):
    views = seen.views([range(6)] if n_views == 1 else None, random_state=0)
    rows = np.arange(len(views.conditions)) != 5  # no whole grid is left to find
    names = {"subjects": [each[rows] for each in views.subjects], "conditions": views.conditions[rows]}
    model = fit([view[rows] for view in views], **{known: names[known]})
    dims, labels = (
        (model.private_dims_[0], names[known][0]) if known == "subjects" else (model.shared_dims_, names[known])
    )
    assert len(np.unique(model.latent_[:, dims[0]])) == len(set(labels))
    assert new_light_score(model, grid) > psnr(grid.images[4, [0] * 4], grid.images[4, NEW]).mean() + 6


def test_the_names_of_one_view_help_to_find_the_rest(seen):
    views = seen.views(random_state=0)
    model = fit(list(views), subjects=[views.subjects[0], None])
    assert len(set(model.conditions_)) == 12 and len(set(model.subjects_[1])) == 3


def test_views_that_were_changed_lose_their_names(seen):
    views = seen.views(random_state=0)
    views[1] = np.random.default_rng(0).permutation(views[1])
    with pytest.warns(UserWarning, match="No shared factor"):
        assert fit(views).conditions_ is None


@pytest.mark.parametrize("dealt", [False, True])
def test_anyone_morphs_into_anyone(dealt, seen, model):
    model = fit(seen.views(random_state=0)) if dealt else model
    for a, b in [(0, 1), (0, 5), (4, 2)]:
        frames = model.morph(seen.images[a, 3], seen.images[b, 7], steps=3)
        ends = seen.images[[a, b], 3]
        np.testing.assert_allclose(frames[::2], ends, atol=0.02)
        assert abs(frames[1] - ends.mean(axis=0)).mean() < abs(ends[0] - ends[1]).mean() / 4


def test_one_subject_is_relit_but_has_nobody_to_morph_into(grid):
    model = fit(grid.select(4, ~NEW))
    assert psnr(model.transfer(grid.images[4, 0], grid.images[4, NEW]), grid.images[4, NEW]).mean() > 32
    with pytest.raises(ValueError, match="No private factor"):
        model.morph(grid.images[4, 0], grid.images[4, 1])


def test_gaps_are_filled_from_the_subjects_own_photos(grid):
    images, present = grid.images.copy(), np.random.default_rng(0).random((6, 16)) > 0.15
    images[~present] = np.nan
    model = fit(Grid(images, present=present))
    for s, c in np.argwhere(~present):
        face, query = images[s, present[s].argmax()], images[present[:, c].argmax(), c]
        assert psnr(model.transfer(face, query), grid.images[s, [c]]) > 26


def test_several_photos_of_one_cell_are_averaged(seen):
    photos = np.concatenate(seen.images[:2]).astype(float)
    noise = np.random.default_rng(0).normal(0, 0.02, photos.shape)
    who, what = np.divmod(np.tile(np.arange(24), 2), 12)
    model = fit([np.concatenate([photos + noise, photos - noise])], subjects=who, conditions=what)
    np.testing.assert_allclose(model.decode(model.latent_[:24]), photos, atol=5e-3)


@pytest.mark.parametrize(("subjects", "lights"), [(2, 2), (2, 6), (4, 5), (6, 12), (80, 16)])
def test_rendered_heads_keep_up_with_ridge(subjects, lights):
    scores = against_ridge(head_grid(subjects, lights + 4, (24, 20)), subjects, lights, np.random.default_rng(0))
    assert scores["model"] > scores["ridge"] - (1 if scores["ridge"] > 35 else 0.3)


@pytest.mark.parametrize("angles", [2, 31])
def test_rendered_chairs_keep_their_angles(angles):
    whole, rng = chair_grid(5, size=(32, 32)), np.random.default_rng(0)
    assert share_right(random_turntable(whole, 5, angles, 0.1, rng), rng) == 1


def test_a_hundred_subjects_are_all_known_in_little_memory():
    rng = np.random.default_rng(0)
    lights = rng.dirichlet(np.full(9, 0.3), 72)
    images = np.uint8(255 * np.einsum("ck,skhw->schw", lights, rng.random((100, 9, 20, 20))))
    tracemalloc.start()
    model = fit(Grid(images))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 7200**2 / 4  # far less than one matrix of rows by rows
    assert psnr(model.transfer(images[99, 0], images[:72, :72].diagonal().transpose(2, 0, 1)), images[99]).min() > 40


def test_a_grid_model_is_saved_controlled_and_explored(model, seen, grid, tmp_path):
    model.save(tmp_path / "model.npz")
    again = load(tmp_path / "model.npz")
    assert new_light_score(again, grid) == new_light_score(model, grid) and str(again) == str(model)
    controls = Controls().fit(model, light=np.tile(model.latent_[:12, 0], 6))
    assert controls.edit(seen.images[0, 0], light=0).shape == (1, 32, 28, 3)
    assert set(latent_explorer(model).values) == {"shared_x", "shared_y", "private_x", "private_y"}


@pytest.mark.filterwarnings("error", "ignore:View . was explained as noise", "ignore:No shared factor")
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g, y: DSLVM().fit(g, conditions=range(6)), "its own names"),
        (lambda g, y: DSLVM(tie=False).fit(g), "tie=True"),
        (lambda g, y: DSLVM.paper().fit([y, y], conditions=range(12)), "tie=True"),
        (lambda g, y: DSLVM().fit([y, y], conditions=range(11)), "each of the 12 rows"),
        (lambda g, y: DSLVM().fit([y, y], subjects=[0] * 12), "each of the 2 views"),
        (lambda g, y: DSLVM().fit([y], conditions=[*range(11), np.nan]), "no name for row 11"),
        (lambda g, y: DSLVM().fit(g.select(conditions=0)), "two conditions"),
        (lambda g, y: DSLVM().fit([y], subjects=[0, 1] * 6, conditions=range(12)), "conditions in common"),
        (lambda g, y: DSLVM().fit(Grid(g.images[:, [0, 0, 0]])), "looks the same under every condition"),
    ],
)
def test_bad_names_are_refused(call, message, seen):
    with pytest.raises(ValueError, match=message):
        call(seen, seen.images[0])


@pytest.mark.parametrize(("people", "lights"), [(2, 6), (2, 12), (4, 5), (6, 12), (6, 48), (30, 48)])
def test_yale_keeps_up_with_ridge(data, people, lights):
    grid, rng = real_set(data / "yale", size=(64, 56)), np.random.default_rng(100)
    scores = [against_ridge(grid, people, lights, rng) for _ in range(3 if people < 30 else 1)]
    assert np.mean([score["model"] - score["ridge"] for score in scores]) > -0.3


def test_one_yale_person(data):
    images = real_set(data / "yale", size=(64, 56)).images[:1, ::6]
    assert psnr(fit(Grid(images)).transfer(images[0, 0], images[0]), images[0]).min() > 45


@pytest.mark.parametrize(
    ("objects", "angles", "missing"),
    [
        (5, 12, 0),
        (5, 12, 0.1),
        (4, 8, 0),
        (18, 36, 0),
        (2, 72, 0.1),
    ],
)
def test_coil_has_no_swaps(data, objects, angles, missing):
    whole, rng = real_set(data / "coil20", size=(64, 64)), np.random.default_rng(100)
    for _ in range(3 if objects < 10 else 1):
        assert share_right(random_turntable(whole, objects, angles, missing, rng), rng) >= 0.97
