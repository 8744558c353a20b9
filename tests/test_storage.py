import io
import json
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge

from dslvm_nb import load
from dslvm_nb.core.estimator import Model
from dslvm_nb.core.storage import save, saveable, write_whole
from dslvm_nb.data.face import FGNET


class Holder(Model):
    def __init__(self, option=3):
        self.option = option

    def fit(self, value):
        self.value_ = value
        return self

    @cached_property
    def helper(self):
        return Ridge()


@saveable
@dataclass(frozen=True)
class Part:
    name: str
    measure: object = None


@pytest.fixture
def path(tmp_path):
    Holder().fit(np.arange(50.0)).save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def round_trip(value, path, **functions):
    Holder().fit(value).save(path)
    return load(path, **functions).value_


def rewrite_manifest(path, **changes):
    with np.load(path) as archive:
        members = dict(archive)
    manifest = json.loads(members["manifest"].tobytes()) | changes
    np.savez(path, **members | {"manifest": np.frombuffer(json.dumps(manifest).encode(), np.uint8)})


def test_plain_values_keep_their_types_and_every_digit(path):
    value = {
        "numbers": [None, True, 2**80, 0.1 + 0.2, -0.0, float("inf"), float("nan"), np.float32(0.1), np.bool_(True)],
        (0, 1): ("Zoë 光", "a\x00", "\udcff", np.str_("left"), (), []),
        np.int64(7): {"array": "0"},
        "feature_names_in_": np.array(["age", "width"], dtype=object),
        "parts": [Part("nose"), Holder(option=Holder(5))],
    }
    assert repr(round_trip(value, path)) == repr(value)


def test_arrays_keep_their_bits_type_and_memory_order(path):
    table = np.asfortranarray(np.random.default_rng(0).normal(size=(6, 5)))
    arrays = [table, table[:3], table.astype(">f4"), np.zeros((0, 3), np.uint8), np.array(2.5), np.array(["a", "é"])]
    again = round_trip([*arrays, table], path)
    for before, after in zip(arrays, again):
        np.testing.assert_array_equal(after, before, strict=True)
        assert after.flags.writeable
    assert again[0].flags.f_contiguous and again[1].flags.f_contiguous and again[-1] is again[0]


@pytest.mark.parametrize(
    "make", [np.random.default_rng, np.random.RandomState, lambda seed: np.random.Generator(np.random.Philox(seed))]
)
def test_a_generator_goes_on_where_it_was(make, path):
    generator = make(0)
    generator.normal(size=3)
    np.testing.assert_array_equal(round_trip(generator, path).normal(size=5), generator.normal(size=5))


def test_a_generator_spawns_the_same_children(path):
    generator = np.random.default_rng(0)
    generator.spawn(2)
    assert round_trip(generator, path).spawn(1)[0].random() == generator.spawn(1)[0].random()


def test_cached_values_are_left_out_and_newer_options_take_their_defaults(path):
    model = Holder().fit(1)
    assert model.helper is not None
    del model.option
    model.save(path)
    assert vars(load(path)) == {"option": 3, "value_": 1}


def test_users_functions_are_handed_back_by_name(path):
    attributes = {"smile": Part("smile", np.ptp), "jaw width": len, "age": "years"}
    assert round_trip(attributes, path, attributes={"smile": np.ptp, "jaw width": len, "age": "years"}) == attributes
    assert load(path, smile=np.ptp, **{"jaw width": len}).value_ == attributes
    with pytest.raises(ValueError, match=r"load\(path, \*\*\{'jaw width': ...\}, smile=...\)"):
        load(path)
    with pytest.raises(ValueError, match="no function named 'frown'"):
        load(path, smile=np.ptp, frown=len, **{"jaw width": len})
    with pytest.raises(ValueError, match="smile must be a function"):
        load(path, smile=3)


def test_a_new_process_finds_the_module_of_a_kind(path):
    save(FGNET, path)
    assert b"dslvm_nb.data" not in path.read_bytes()
    code = "import sys, dslvm_nb; assert dslvm_nb.load(sys.argv[1]).n_points == 68"
    subprocess.run([sys.executable, "-c", code, path], check=True)


@pytest.mark.parametrize("value", [Ridge(), {1, 2}, np.array([None]), [len, max]])
def test_what_cannot_be_saved_is_refused_and_the_old_file_kept(value, path):
    before = path.read_bytes()
    with pytest.raises(ValueError, match="Cannot save.*value_"):
        Holder().fit(value).save(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("failure", [OSError("No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(failure, path, monkeypatch):
    def fail(file, **members):
        file.write(b"half")
        raise failure

    before = path.read_bytes()
    monkeypatch.setattr(np, "savez", fail)
    with pytest.raises(type(failure)):
        Holder().fit(1).save(path)
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == before


def test_saving_again_keeps_a_private_file_private(path):
    path.chmod(0o600)
    assert round_trip(1, path) == 1 and path.stat().st_mode & 0o777 == 0o600


def test_saving_needs_a_fit_and_a_folder(tmp_path):
    with pytest.raises(NotFittedError, match="call fit first"):
        Holder().save(tmp_path / "model.npz")
    for target in (tmp_path, tmp_path / "absent" / "model.npz"):
        with pytest.raises(ValueError, match="a folder that exists"):
            Holder().fit(1).save(target)


def test_a_truncated_file_is_refused(path):
    whole = path.read_bytes()
    for length in range(0, len(whole), 37):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="model.npz: it is truncated"):
            load(path)


def test_a_changed_byte_never_changes_the_model_silently(path):
    whole = path.read_bytes()
    for at in range(0, len(whole), 3):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x11]) + whole[at + 1 :])
        try:
            model = load(path)
        except ValueError as error:
            assert "Cannot load" in str(error)
        else:
            assert model.option == 3 and model.value_.tolist() == list(range(50))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 99}, "format 99.*Upgrade"),
        ({"format": "other"}, "not one that dslvm_nb wrote"),
        ({"model": {"object": ["collections.Counter", {}]}}, "not a known kind"),
        ({"model": {"builtin": "write_whole"}}, "not a known kind"),
        ({"model": {"array": "99"}}, "damaged"),
        ({"model": {"set": []}}, "damaged"),
    ],
)
def test_a_manifest_that_we_did_not_write_is_refused(changes, message, path):
    rewrite_manifest(path, **changes)
    with pytest.raises(ValueError, match=message):
        load(path)


def test_foreign_archives_and_pickles_are_refused(path):
    np.savez(path, weights=np.ones(3))
    with pytest.raises(ValueError, match="not one that dslvm_nb wrote"):
        load(path)
    np.savez(path, manifest=np.array([{}]))
    with pytest.raises(ValueError, match="not a saved model"):
        load(path)


def test_oversized_contents_are_refused(path, monkeypatch):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**15,)})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("1.npy", header.getvalue())
    with pytest.raises(ValueError, match="damaged"):
        load(path)
    monkeypatch.setenv("DSLVM_MEMORY_GB", "1e-7")
    with pytest.raises(ValueError, match="needs .* GB of memory"):
        load(path)
    np.savez_compressed(path, manifest=np.zeros(10**7, np.uint8))
    with pytest.raises(ValueError, match="would unpack to 10,000,128"):
        load(path)


def test_the_summary_is_short_and_shows_users_text_as_text():
    model = Holder(option="<b>").fit(["<i>Zoë</i>", np.zeros((500, 3)), list(range(1000))])
    shown = model._repr_mimebundle_()
    assert shown["text/plain"] == "Holder(option='<b>')\n  value_  [<i>Zoë</i>, array of shape (500, 3), 1000 items]"
    assert "<" not in shown["text/html"].removeprefix("<pre>").removesuffix("</pre>")


def test_errors_say_where_they_looked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=re.escape(f"no folder {tmp_path / 'models'}")):
        save(1, "models/one.npz")
    with pytest.raises(FileNotFoundError) as missing:
        load("one.npz")
    assert missing.value.filename == str(tmp_path / "one.npz")


def test_a_refused_write_names_the_target_and_leaves_nothing(tmp_path):
    target = tmp_path / "one.npz"
    with pytest.raises(OSError) as refused, write_whole(target):
        target.mkdir()  # so that the finished file cannot take its name
    assert ".part" not in str(refused.value) and list(tmp_path.iterdir()) == [target]
