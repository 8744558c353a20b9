"""JupyterLab's settings for `make lab`."""

from nbdev.clean import clean_nb


def save_without_outputs(model: dict, **_: object) -> None:
    """Outputs may hold the reader's photos, and the notebooks are tracked by git."""
    if model["type"] == "notebook":
        model["content"]["metadata"].pop("widgets", None)
        clean_nb(model["content"], clear_all=True)


c = get_config()  # noqa: F821
c.ContentsManager.pre_save_hook = save_without_outputs
c.LabApp.default_url = "/lab/tree/index.ipynb"
