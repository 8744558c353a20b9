import numpy as np
import pytest

from dslvm_nb.core.checks import as_generator, check_choice, check_finite, check_memory, check_number, scale_image


@pytest.mark.parametrize("value", [-0.1, 0, 1.5, np.nan, np.inf, "0.5", None, True, [0.5]])
def test_a_number_out_of_range_or_of_the_wrong_type(value):
    with pytest.raises(ValueError, match=r"share must be a finite number in \(0, 1\]"):
        check_number("share", value, 0, 1, strict=True)


@pytest.mark.parametrize("value", [["a"], np.array(["a", "b"]), None, "A"])
def test_a_choice_of_the_wrong_type(value):
    with pytest.raises(ValueError, match="form must be one of 'a', 'b'"):
        check_choice("form", value, {"a": 1, "b": 2})


@pytest.mark.parametrize("make", [int, np.int64, np.random.default_rng, np.random.RandomState])
def test_every_kind_of_random_state_repeats(make):
    assert as_generator(make(1)).random() == as_generator(make(1)).random() != as_generator(make(2)).random()


def test_the_memory_limit_can_be_raised(monkeypatch):
    monkeypatch.setenv("DSLVM_MEMORY_GB", "16")
    check_memory(12e9, "This")
    monkeypatch.setenv("DSLVM_MEMORY_GB", "16GB")
    with pytest.raises(ValueError, match="must be a positive number, such as 16, not '16GB'"):
        check_memory(1, "This")


def test_infinity_is_refused_even_where_nan_means_missing():
    with pytest.raises(ValueError, match=r"infinity at index \[1\]"):
        check_finite("image", [np.nan, np.inf], allow_nan=True)


def test_scaling_goes_by_type_and_never_shares_memory():
    floats = np.array([0.0, 200.0])
    assert scale_image(floats).tolist() == [0, 200] and not np.shares_memory(scale_image(floats), floats)
    assert scale_image(np.uint8([1])) == 1 / 255 and scale_image([1]) == 1


@pytest.mark.filterwarnings("error")
def test_a_missing_value_from_r_is_scaled_quietly():
    missing = np.array([0x7FF00000000007A2], np.uint64).view(float)
    assert np.isnan(scale_image(missing)).all()
