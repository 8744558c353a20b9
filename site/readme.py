"""The README, written from the executed front page."""

import re

from layout import NBS, PICTURE, ROOT
from nbformat import NotebookNode
from pages import NBDEV_DIRECTIVE, as_jpeg, directives, heading


def parts(cell: NotebookNode) -> list[str]:
    """A cell as Markdown. The picture of the cell marked `#| readme` stands in for the widgets."""
    if cell.cell_type == "markdown":
        return [cell.source]
    shown = [output.get("data", {}) for output in cell.outputs]
    if "readme" in directives(cell):
        PICTURE.write_bytes(as_jpeg(shown[-1]["image/png"]))
        return [f"![Rendered heads, relit and edited]({PICTURE.relative_to(NBS).as_posix()})"]
    is_hidden = NBDEV_DIRECTIVE.search(cell.source) or re.search(r"^#\| *(echo: false|code-fold)", cell.source, re.M)
    code = [] if is_hidden else [f"```python\n{cell.source}\n```"]
    return code + [data["text/markdown"] for data in shown if "text/markdown" in data]


def write_readme(notebook: NotebookNode) -> None:
    title, summary, rest = heading(notebook)
    blocks = [
        f"# dslvm_nb\n\n**{title}.** {summary}",
        rest,
        *(part for cell in notebook.cells[1:] for part in parts(cell)),
    ]
    text = re.sub(r"^::: \{\.site-only[\s\S]*?^:::$", "", "\n\n".join(blocks), flags=re.M)
    text = re.sub(r"\]\((?!https?:|#)", "](nbs/", re.sub(r"\n{3,}", "\n\n", text)).strip()
    note = "<!-- Written by `make site` from nbs/index.ipynb: edit that. -->"
    (ROOT / "README.md").write_text(f"{note}\n\n{text}\n", encoding="utf-8")
