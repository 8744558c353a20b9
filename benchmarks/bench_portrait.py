"""From a portrait's file to its edit on disk, in a new process: `python -m dslvm_nb PHOTO --set ...`.

The photo is scikit-image's astronaut as a JPEG, at its own size and enlarged to 12 megapixels. Median of 3 runs.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from skimage.data import astronaut
from timing import median_seconds, report

SIZES = {"512 x 512": (512, 512), "3464 x 3464": (3464, 3464)}
SETTINGS = {"edit": ["--set", "age=50"], "edit and relight": ["--set", "age=50", "--set", "azimuth=40"]}

if __name__ == "__main__":
    results = {name: {} for name in SIZES}
    with TemporaryDirectory() as folder:
        for name, size in SIZES.items():
            Image.fromarray(astronaut()).resize(size).save(photo := Path(folder, "me.jpg"), quality=92)
            for what, settings in SETTINGS.items():
                command = [sys.executable, "-m", "dslvm_nb", photo, "--out", Path(folder, "out"), *settings]
                run = partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
                results[name][what] = median_seconds(run, repeats=3)
    report(results)
