"""Files that a released version saved must open, whole, in every later one."""

import json

import numpy as np
import pytest
from saved.make import HERE, answer

import dslvm_nb
from dslvm_nb.core.estimator import Model
from dslvm_nb.core.schema import SCHEMA

FILES = sorted(HERE.glob("*.v*.npz"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_it_still_gives_the_same_answer(path):
    np.testing.assert_allclose(answer(dslvm_nb.load(path)), np.load(path.with_suffix(".npy")), rtol=1e-3, atol=1e-3)


def objects(node):
    """The kind and the fields of every object in a manifest."""
    if isinstance(node, dict) and "object" in node:
        yield node["object"]
    for item in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from objects(item)


def read_members(path):
    with np.load(path) as archive:
        return dict(archive), json.loads(archive["manifest"].tobytes())


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_saved_again_it_has_just_the_schemas_fields(path, tmp_path):
    model = dslvm_nb.load(path)
    model.save(again := tmp_path / "model.npz")
    np.testing.assert_array_equal(answer(dslvm_nb.load(again)), answer(model))
    for kind, fields in objects(read_members(again)[1]):
        always, fitted = set(SCHEMA[kind].always.split()), set(SCHEMA[kind].fitted.split())
        assert set(fields) in (always, always | fitted), kind


@pytest.mark.parametrize("kind", ["DSLVM", "MRD", "HmGPLVM", "GPLVM", "BayesianGPLVM", "DeepGP"])
def test_an_old_latent_model_keeps_its_points_and_their_roles(kind):
    members, manifest = read_members(path := HERE / f"{kind}.v1.npz")
    model, old = dslvm_nb.load(path), manifest["model"]["object"][1]
    for name in ("latent_", "relevance_", "uses_", "shared_dims_"):
        np.testing.assert_array_equal(getattr(model, name), members[old[name]["array"]])
    for dims, node in zip(model.private_dims_, old["private_dims_"], strict=True):
        np.testing.assert_array_equal(dims, members[node["array"]])


def test_a_missing_field_is_damage(tmp_path):
    members, manifest = read_members(HERE / "RBFMapper.v1.npz")
    del manifest["model"]["object"][1]["centres_"]
    np.savez(tmp_path / "model.npz", **members | {"manifest": np.frombuffer(json.dumps(manifest).encode(), np.uint8)})
    with pytest.raises(ValueError, match="damaged.*lacks centres_"):
        dslvm_nb.load(tmp_path / "model.npz")


def test_every_kind_of_model_has_a_file():
    public = {name: getattr(dslvm_nb, name) for name in dslvm_nb.__all__}
    kinds = {name for name, value in public.items() if isinstance(value, type) and issubclass(value, Model)}
    assert kinds == {path.name.partition(".")[0] for path in FILES}
