"""Rebuild a model that ships in the package, from the sets in $DSLVM_DATA: python scripts/builtin.py atlas|editor"""

import argparse
from pathlib import Path

import numpy as np

from dslvm_nb.data.schemes import ATLAS_FILE
from dslvm_nb.studies import portrait_protocols as protocols

PACKAGE = Path(__file__).parents[1] / "dslvm_nb"


def atlas():
    arrays = protocols.train_atlas()._asdict()
    np.savez(PACKAGE / "data" / ATLAS_FILE, **{name: array.astype(np.float32) for name, array in arrays.items()})


if __name__ == "__main__":
    builders = {"atlas": atlas}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=builders)
    builders[parser.parse_args().model]()
