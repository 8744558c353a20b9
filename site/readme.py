"""Write README.md from the executed front page."""

import re

import nbformat
from execute import run
from layout import FRONT_PAGE, NBS, PICTURE, ROOT
from nbformat import NotebookNode
from pages import NBDEV_DIRECTIVE, as_jpeg, directives, heading


def parts(cell: NotebookNode) -> list[str]:
    """A cell as Markdown, without its widgets. The picture of the cell marked `#| readme` is kept as a file."""
    if cell.cell_type == "markdown":
        return [cell.source]
    if "readme" in directives(cell):
        caption = re.search(r'fig-cap: "(.*)"', cell.source)[1]
        return [f"![{caption}]({PICTURE.relative_to(NBS).as_posix()})", f"*{caption}*"]
    is_hidden = NBDEV_DIRECTIVE.search(cell.source) or re.search(r"^#\| *(echo: false|code-fold)", cell.source, re.M)
    code = [] if is_hidden else [f"```python\n{cell.source}\n```"]
    shown = [output.get("data", {}) for output in cell.outputs]
    return code + [data["text/markdown"] for data in shown if "text/markdown" in data]


def readme(notebook: NotebookNode) -> str:
    title, summary, rest = heading(notebook)
    blocks = [f"# dslvm_nb\n\n**{title}.** {summary}", rest]
    blocks += [part for cell in notebook.cells[1:] for part in parts(cell)]
    text = re.sub(r'^<div class="site-only[\s\S]*?^</div>$', "", "\n\n".join(blocks), flags=re.M)
    text = re.sub(r"\]\((?!https?:|#)", "](nbs/", re.sub(r"\n{3,}", "\n\n", text)).strip()
    return f"<!-- Written by `make readme` from nbs/index.ipynb: edit that. -->\n\n{text}\n"


if __name__ == "__main__":
    front_page = nbformat.read(NBS / FRONT_PAGE, as_version=4)
    run(front_page, NBS)
    [pictured] = [cell for cell in front_page.cells if "readme" in directives(cell)]
    PICTURE.write_bytes(as_jpeg(pictured.outputs[-1].data["image/png"]))
    (ROOT / "README.md").write_text(readme(front_page), encoding="utf-8")
