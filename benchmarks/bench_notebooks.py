"""The seconds that each notebook takes from its first cell to its last, once, with the start of its kernel."""

import nbclient
import nbformat
from timing import ROOT, median_seconds, report


def seconds(path) -> float:
    client = nbclient.NotebookClient(nbformat.read(path, 4), resources={"metadata": {"path": path.parent}})
    return round(median_seconds(client.execute, 1, 0), 1)


if __name__ == "__main__":
    paths = [path for path in sorted((ROOT / "nbs").rglob("*.ipynb")) if ".ipynb_checkpoints" not in path.parts]
    report({path.relative_to(ROOT / "nbs").as_posix(): seconds(path) for path in paths})
