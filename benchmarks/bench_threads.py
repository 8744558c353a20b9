"""Our own calls on one BLAS thread and with the default threading, taking turns in one process; medians of 7 rounds.

The inputs are those of the comparisons with the peers: the first six Yale people, and FG-NET.
"""

from threadpoolctl import ThreadpoolController
from timing import data_folder, in_turns, report

from dslvm_nb import DSLVM, AppearanceModel, read_faces, read_grid

if __name__ == "__main__":
    grid, faces = read_grid(data_folder("yale"), subjects=slice(6)), read_faces(data_folder("fgnet"))
    views, photos = list(grid.views(random_state=0)), grid.images[3, 2::4]
    model, appearance = DSLVM(progress=False, random_state=0).fit(views), AppearanceModel().fit(faces)
    work = {
        "A whole fit of a Yale group": (lambda: DSLVM(progress=False, random_state=0).fit(views), 1),
        "The same as a grid with names": (lambda: DSLVM(progress=False).fit(grid), 1),
        "Embedding 16 photos": (lambda: model.embed(photos, view=1), 9),
        "Transfer to 16 lights": (lambda: model.transfer(photos[0], photos), 9),
        "Building the appearance model": (lambda: AppearanceModel().fit(faces), 1),
        "A face from its code": (lambda: appearance.decode(appearance.codes_[0]), 99),
    }
    limited = ThreadpoolController().wrap
    report(
        {
            name: in_turns({"one": limited(limits=1)(call), "default": limited(limits=None)(call)}, 7, repeats)
            for name, (call, repeats) in work.items()
        }
    )
