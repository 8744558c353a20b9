"""The appearance model's length, given as a share of the variance."""

import pytest

from dslvm_nb import AppearanceModel, head_faces, load


@pytest.fixture(scope="module")
def faces():
    return head_faces(80, size=(32, 28), random_state=0, variation=2, colour=False)


@pytest.mark.parametrize("share", [0.8, 0.95, 0.9999])
def test_a_share_gives_the_shortest_code_that_keeps_it(faces, share, tmp_path):
    model = AppearanceModel(share, n_pixels=300).fit(faces)
    assert AppearanceModel(len(model.spread_) - 1, n_pixels=300).fit(faces).explained_ < share <= model.explained_
    model.save(tmp_path / "model.npz")
    assert load(tmp_path / "model.npz").n_components == share


@pytest.mark.parametrize("wrong", [0.0, 1.0, 2.5, float("nan"), True, "mle"])
def test_other_lengths_are_refused(faces, wrong):
    with pytest.raises(ValueError, match="n_components must be a whole number"):
        AppearanceModel(wrong).fit(faces)
