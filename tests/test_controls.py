"""Named controls and retrieval, against rendered truth and planted factors."""

import warnings

import numpy as np
import pytest
from sklearn.base import clone

from dslvm_nb import DSLVM, Controls, Gallery, MLPMapper, condition_angles, head_grid, load
from dslvm_nb.core.rows import farthest_points
from dslvm_nb.studies.metrics import psnr

SIZE = (40, 32)
NEW_LIGHTS = np.array([(-55, 5), (-20, 30), (15, -25), (35, 20), (60, -10)])


@pytest.fixture(scope="module")
def grid():
    return head_grid(4, lights=32, size=SIZE)


@pytest.fixture(scope="module")
def truth():
    """The four training heads, and then two strangers, under new lights."""
    return head_grid(6, lights=NEW_LIGHTS, size=SIZE).images


@pytest.fixture(scope="module")
def views(grid):
    return grid.views(random_state=0)


@pytest.fixture(scope="module")
def model(views):
    return DSLVM(random_state=0, progress=False).fit(views)


@pytest.fixture(scope="module")
def labels(views):
    """Ten rows, and their azimuths and elevations."""
    angles = condition_angles(views.conditions)
    rows = farthest_points(angles, 10)
    return rows, *angles[rows].T


@pytest.fixture(scope="module")
def controls(model, labels):
    return Controls().fit(model, labels[0], azimuth=labels[1], elevation=labels[2])


@pytest.fixture(scope="module")
def dial():
    """A model of two tables that share an angle, the first table, and the angle."""
    rng, angle = np.random.default_rng(0), np.arange(0, 360, 6.0)
    circle = np.column_stack([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    tables = [circle @ rng.normal(size=(2, 6)) + rng.normal(0, 0.01, (60, 6)) for _ in range(2)]
    return DSLVM(4, random_state=0, progress=False).fit(tables), tables[0], angle


def test_new_lights_are_made_and_read(controls, grid, truth):
    for head in (0, 3):
        edited = controls.edit(grid.images[head, 0], azimuth=NEW_LIGHTS[:, 0], elevation=NEW_LIGHTS[:, 1])
        assert psnr(edited, truth[head]).mean() > 32
        read = np.column_stack([*controls.measure(truth[head]).values()])
        assert np.median(np.linalg.norm(read - NEW_LIGHTS, axis=1)) < 10


def test_a_control_left_out_keeps_its_value(controls, truth):
    before, after = controls.measure(truth[0, 1]), controls.measure(controls.edit(truth[0, 1], azimuth=30))
    assert abs(after["azimuth"] - 30) < 6 and abs(after["elevation"] - before["elevation"]) < 6


def test_units_order_and_the_form_of_the_labels_change_nothing(model, labels, controls, truth):
    rows, azimuth, elevation = labels
    columns = np.full((2, len(model.latent_)), np.nan)
    columns[:, rows] = np.radians(azimuth), 1000 + elevation
    other = Controls().fit(model, up=columns[1], across=columns[0]).measure(truth[0])
    expected = controls.measure(truth[0])
    assert np.allclose(np.degrees(other["across"]), expected["azimuth"], atol=1)
    assert np.allclose(other["up"] - 1000, expected["elevation"], atol=1)


def test_a_value_out_of_range_warns_and_uses_the_end(controls, truth):
    low, high = controls.ranges_["azimuth"]
    with pytest.warns(UserWarning, match=f"azimuth=500 is outside the training range, {low:.4g} to {high:.4g}"):
        far = controls.edit(truth[0, 0], azimuth=500)
    assert np.array_equal(far, controls.edit(truth[0, 0], azimuth=high))


@pytest.mark.parametrize("first", [0, -180])
def test_an_angle_wraps_round(dial, first):
    model, table, angle = dial
    angle = (angle - first) % 360 + first
    controls = Controls(periods={"angle": 360}).fit(model, range(0, 60, 10), angle=angle[::10])
    assert np.allclose(controls.ranges_["angle"], (first, first + 360))
    assert abs((controls.measure(table, view=0)["angle"] - angle + 180) % 360 - 180).max() < 8
    with warnings.catch_warnings(action="error"):
        turned = controls.edit(table[20], view=0, angle=[-6, 354, 714])
    assert abs(turned - table[59]).max() < 0.1 * abs(table).max()


def test_an_arc_has_ends(model, labels):
    controls = Controls(periods={"azimuth": 360}).fit(model, labels[0], azimuth=labels[1], elevation=labels[2])
    assert np.allclose(controls.to_latent(azimuth=330, elevation=0), controls.to_latent(azimuth=-30, elevation=0))
    with pytest.warns(UserWarning, match="azimuth=170 is outside"):
        controls.to_latent(azimuth=170, elevation=0)


def test_labels_in_the_wrong_order_warn(dial):
    model, _, angle = dial
    with pytest.warns(UserWarning, match="order of the training rows"):
        Controls().fit(model, angle=np.random.default_rng(0).permutation(angle))


def test_another_mapper_is_used_and_left_unfitted(dial):
    model, _, angle = dial
    controls = clone(Controls(MLPMapper(3, random_state=0), periods={"angle": 360})).fit(model, angle=angle)
    assert isinstance(controls.mapper_, MLPMapper) and not hasattr(controls.mapper, "n_rows_")
    assert controls.explained_ > 0.95


@pytest.mark.parametrize(
    ("options", "call", "message"),
    [
        ({}, {}, "Name each control"),
        ({}, {"view": [1, 2], "rows": [0, 1]}, "may not be called view"),
        ({}, {"a": [1, 2]}, "one value for each of 60 rows"),
        ({}, {"a": [1, 2], "rows": [0, 60]}, "rows must be distinct row numbers"),
        ({}, {"a": [1, 2], "rows": [3, 3]}, "rows must be distinct row numbers"),
        ({}, {"a": [1, np.nan], "rows": [0, 1]}, "a has 1 different"),
        ({}, {"a": [1, np.inf], "rows": [0, 1]}, "infinity"),
        ({}, {"a": ["left", "right"], "rows": [0, 1]}, "numbers"),
        ({"periods": {"b": 360}}, {"a": [1, 2], "rows": [0, 1]}, "periods must map"),
        ({"periods": {"a": -1}}, {"a": [1, 2], "rows": [0, 1]}, "periods"),
        ({"mapper": "rbf"}, {"a": [1, 2], "rows": [0, 1]}, "mapper must be"),
    ],
)
def test_bad_labels_are_refused(dial, options, call, message):
    with pytest.raises(ValueError, match=message):
        Controls(**options).fit(dial[0], **call)


def test_bad_calls_are_refused(controls, model, truth):
    photo, gallery = truth[0, 0], Gallery().fit(model, truth[0])
    for call, message in [
        (lambda: controls.edit(photo, azimut=3), "Give values for the controls"),
        (lambda: controls.edit(photo, azimuth=np.nan), "NaN"),
        (lambda: controls.edit(photo, azimuth=[1, 2], elevation=[1, 2, 3]), "equally long"),
        (lambda: controls.edit(truth[0], azimuth=3), "one image"),
        (lambda: controls.to_latent(azimuth=3), "needs all of"),
        (lambda: Controls().measure(photo), "not fitted"),
        (lambda: Gallery().fit(DSLVM(), photo), "not fitted"),
        (lambda: Gallery().fit(model, photo[:-1]), "shape"),
        (lambda: gallery.same_subject(photo, k=6), "holds 5 photos"),
        (lambda: gallery.same_condition(photo, k=0), "k must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_retrieval_across_both_views(model, truth):
    photos, (person, light) = np.concatenate(truth[:4]), np.divmod(np.arange(20), 5)
    gallery = Gallery().fit(model, photos)
    assert np.all(light[gallery.same_condition(photos, k=4)] == light[:, None])
    assert np.all(person[gallery.same_subject(photos, k=5)] == person[:, None])
    assert np.array_equal(gallery.same_subject(photos[7]), gallery.same_subject(photos)[7:8])


def test_strangers_and_their_lights_are_told_apart(model, truth):
    gallery, strangers = Gallery().fit(model, np.concatenate(truth)), np.concatenate(truth[4:])
    assert np.mean(gallery.same_subject(strangers, k=3) // 5 == np.repeat([4, 5], 5)[:, None]) >= 0.9
    assert np.mean(gallery.same_condition(strangers, k=6) % 5 == np.tile(range(5), 2)[:, None]) >= 0.9


def test_a_gallery_of_more_than_one_batch_keeps_its_order(dial):
    model, table, _ = dial
    found = Gallery().fit(model, np.tile(table, (5, 1)), view=0).same_condition(table, k=5, view=0)
    assert np.array_equal(np.sort(found), np.arange(300).reshape(5, 60).T)


def test_saving_changes_no_number(controls, model, truth, tmp_path):
    gallery, photos = Gallery().fit(model, np.concatenate(truth)), truth[1]
    controls.save(tmp_path / "controls.npz")
    gallery.save(tmp_path / "gallery.npz")
    again, index = load(tmp_path / "controls.npz"), load(tmp_path / "gallery.npz")
    assert again.ranges_ == controls.ranges_ and str(again) == str(controls)
    assert np.array_equal(again.edit(photos[0], azimuth=35), controls.edit(photos[0], azimuth=35))
    assert np.array_equal(again.measure(photos)["elevation"], controls.measure(photos)["elevation"])
    assert np.array_equal(index.same_subject(photos, 30), gallery.same_subject(photos, 30))


def test_a_control_finds_its_own_subspace_among_three_views():
    rng = np.random.default_rng(0)
    s, t = rng.uniform(-1, 1, (2, 80, 1))
    mixes = rng.normal(size=(4, 1, 6))
    clean = [s @ mixes[0] + t @ mixes[1], s @ mixes[2], t @ mixes[3]]
    noisy = [view + rng.normal(0, 0.01, view.shape) for view in clean]
    model = DSLVM(5, n_inducing=15, max_iter=150, random_state=0, progress=False).fit(noisy)
    controls = Controls().fit(model, range(12), s=s[:12, 0])
    assert np.array_equal(controls.dims_, model.subset_dims_[0, 1])
    assert np.allclose(controls.edit(clean[0][20], view=0, s=0.3), 0.3 * mixes[0] + t[20] * mixes[1], atol=0.1)
    with pytest.raises(ValueError, match="a view that uses the dimensions"):
        controls.measure(clean[2], view=2)
