"""Rebuild the files that ship with the package. All but the relighter need London and FG-NET in $DSLVM_DATA.

python scripts/builtin.py              # all of them
python scripts/builtin.py editor sheet
"""

import argparse
from pathlib import Path

import numpy as np

from dslvm_nb.data.schemes import ATLAS_FILE
from dslvm_nb.faces import relighter as lights
from dslvm_nb.studies import portrait_protocols as protocols

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "dslvm_nb"
LARGE = 10_000
STEPS_IN_SPREAD = {"float16": 8, "float32": 8, "float64": 128}  # pictures are the first two; shapes and codes the last


def rounded(array, finer):
    """A large array, rounded to a small share of its spread so that it compresses well."""
    if array.dtype.kind != "f" or array.size < LARGE:
        return array
    step = 2.0 ** np.floor(np.log2(array.std(dtype=float) / STEPS_IN_SPREAD[array.dtype.name] / finer))
    return (np.round(array.astype(float) / step) * step + 0.0).astype(array.dtype)  # adding 0 turns -0 into 0


def save_rounded(model, path, finer=1):
    model.save(path)
    with np.load(path) as archive:
        members = {name: rounded(array, finer) for name, array in archive.items()}
    np.savez_compressed(path, **members)


def atlas():
    mean, modes, noise = protocols.train_atlas()
    np.savez_compressed(PACKAGE / "data" / ATLAS_FILE, mean=mean, modes=modes.astype(np.float16), noise=noise)


def editor():
    neutral, smiling = protocols.neutral_and_smiling()
    save_rounded(protocols.train_editor([*neutral, *smiling]), PACKAGE / "faces" / "builtin_editor.npz")


def relighter():
    save_rounded(lights.learn_builtin(), PACKAGE / "faces" / lights.BUILTIN_FILE, finer=64)  # a ratio shows noise


def sheet():
    protocols.london_sheet().savefig(ROOT / "nbs/studies/london_builtin.jpg", dpi=180, pil_kwargs={"quality": 85})


if __name__ == "__main__":
    builders = {builder.__name__: builder for builder in (atlas, editor, relighter, sheet)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(builders)}")
    names = parser.parse_args().names or list(builders)
    if unknown := set(names) - set(builders):
        parser.error(f"nothing is called {', '.join(sorted(unknown))}")
    for name in names:
        builders[name]()
