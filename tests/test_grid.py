"""Dealing a grid into views."""

from collections import Counter

import numpy as np
import pytest

from dslvm_nb.data.grid import Grid, condition_angles


def coded_grid(n_subjects=5, n_conditions=40, gaps=()):
    """Each image holds its own subject and condition."""
    images = np.indices((n_subjects, n_conditions), np.uint8).transpose(1, 2, 0)[..., None]
    present = np.ones((n_subjects, n_conditions), bool)
    for gap in gaps:
        present[gap] = False
    return Grid(images, [f"s{i}" for i in range(n_subjects)], [f"c{j}" for j in range(n_conditions)], present)


def test_rows_share_their_condition_and_are_named_truly():
    views = coded_grid().views(random_state=0)
    assert [view.shape for view in views] == [(120, 2, 1)] * 2
    for view, subjects in zip(views, views.subjects):
        assert view.dtype == np.uint8
        assert [f"s{s}" for s in view[:, 0, 0]] == list(subjects)
        assert [f"c{c}" for c in view[:, 1, 0]] == list(views.conditions)
    assert [set(names) for names in views.subjects] == [{"s0", "s1", "s2"}, {"s3", "s4"}]


def test_partners_are_independent_and_repeatable():
    grid = coded_grid(6, 240)
    pairs = Counter(zip(*grid.views(random_state=1).subjects))
    assert len(pairs) == 9 and 55 < min(pairs.values()) <= max(pairs.values()) < 105  # 80 expected, sd 7.3
    assert np.array_equal(grid.views(random_state=1), grid.views(random_state=1))
    assert not np.array_equal(grid.views(random_state=1), grid.views(random_state=2))


def test_every_photo_is_used_and_no_gap_is():
    grid = coded_grid(4, 3, gaps=[(0, 1), (3, 2)])
    used = {tuple(image.ravel()) for view in grid.views(random_state=0) for image in view}
    assert used == set(map(tuple, np.argwhere(grid.present)))
    assert grid.gaps == [("s0", "c1"), ("s3", "c2")]


def test_a_condition_that_a_group_lacks_is_reported():
    with pytest.warns(UserWarning, match="c1"):
        assert list(coded_grid(2, 3, gaps=[(0, 1)]).views().conditions) == ["c0", "c2"]
    with pytest.raises(ValueError, match="no condition in common"):
        coded_grid(2, 2, gaps=[(0, 0), (1, 1)]).views()


def test_groups_and_selections_by_name_position_slice_or_mask():
    grid = coded_grid(5, 4)
    views = grid.views([["s4"], np.array([0, 1]), slice(2, 4)])
    assert [set(names) for names in views.subjects] == [{"s4"}, {"s0", "s1"}, {"s2", "s3"}]
    part = grid.select(["s3", -1], np.arange(4) % 2 == 1)
    assert (part.subjects, part.conditions) == (["s3", "s4"], ["c1", "c3"])
    assert part.images[1, 0].ravel().tolist() == [4, 1]


@pytest.mark.parametrize(
    "groups, message",
    [
        ([["s0"], ["x"]], "No subject 'x'"),
        ([[0], [9]], "No subject 9"),
        ([[0], []], "at least one"),
        ([0, 1], "a list"),
        (3, "a list"),
    ],
)
def test_bad_groups(groups, message):
    with pytest.raises(ValueError, match=message):
        coded_grid().views(groups)


def test_an_array_alone_makes_a_grid(monkeypatch):
    grid = Grid(np.zeros((2, 3, 400, 400)))
    assert (grid.subjects, grid.conditions, grid.gaps) == (["0", "1"], ["0", "1", "2"], [])
    monkeypatch.setenv("DSLVM_MEMORY_GB", "0.001")
    with pytest.raises(ValueError, match="Dealing 6 photos needs"):
        grid.views()


def test_bad_grids_and_names():
    for images, message in [
        ("photos", "read_grid"),
        ([np.zeros((2, 4)), np.zeros((3, 4))], "of one size"),
    ]:
        with pytest.raises(ValueError, match=message):
            Grid(images)
    with pytest.raises(ValueError, match="repeated: a"):
        Grid(np.zeros((2, 1, 4)), ["a", "a"], ["x"], np.ones((2, 1)))
    with pytest.raises(ValueError, match=r"\(2, 1, \.\.\.\)"):
        Grid(np.zeros((1, 2, 4)), ["a", "b"], ["x"], np.ones((2, 1)))
    with pytest.raises(ValueError, match="left"):
        condition_angles(["35", "left"])
