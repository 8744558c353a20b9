"""From an executed notebook to the page that Quarto renders."""

import ast
import base64
import io
import re
from pathlib import Path

import yaml
from layout import FRONT_PAGE, section
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook, new_raw_cell
from PIL import Image

NBDEV_DIRECTIVE = re.compile(r"^#\| *(default_exp|exports|exporti|export|hide|readme)\b.*\n?", re.M)
LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"


def directives(cell: NotebookNode) -> set[str]:
    return set(NBDEV_DIRECTIVE.findall(cell.source))


def heading(notebook: NotebookNode) -> tuple[str, str, str]:
    """The first cell's `# title`, its `> summary`, and whatever follows them."""
    title, summary, rest = re.match(r"# (.*)\s*((?:>.*\n?)*)([\s\S]*)", notebook.cells[0].source).groups()
    return title, " ".join(line.lstrip("> ") for line in summary.splitlines()), rest


def as_jpeg(png: str) -> bytes:
    buffer = io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB").save(buffer, "JPEG", quality=88, subsampling=0)
    return buffer.getvalue()


def static_outputs(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """The outputs without progress bars or anything that needs a kernel, and with large pictures made lighter."""
    kept = []
    for output in outputs:
        data = output.get("data", {})
        if output.get("name") == "stderr" or (data.pop(LIVE_WIDGET, None) and "text/html" not in data):
            continue
        if len(data.get("image/png", "")) > 200_000:
            data["image/jpeg"] = base64.b64encode(as_jpeg(data.pop("image/png"))).decode()
            output.metadata["image/jpeg"] = output.metadata.pop("image/png", {})
        kept.append(output)
    return kept


def only_imports(source: str) -> bool:
    starts_with_import = re.match(r"(#.*\n)*(import|from) ", source) is not None
    return starts_with_import and all(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.parse(source).body)


def exported(source: str) -> str:
    """An exported cell, marked as such, and folded if it is too long to read in passing."""
    names = ", ".join(re.findall(r"^(?:class|def) (\w+)", source, re.M))
    is_long = source.count("\n") >= 40 and "#| code-" not in source
    return "#| classes: exported\n" + f"#| code-fold: true\n#| code-summary: The source of {names}\n" * is_long + source


def as_page(notebook: NotebookNode, page: Path) -> NotebookNode:
    """The notebook with a title block, an anchor on each cell of prose, and its plumbing folded away at the end."""
    title, summary, rest = heading(notebook)
    options = {"title": title, "subtitle": summary} | ({"toc": False} if page == FRONT_PAGE else {})
    cells, plumbing = [new_raw_cell(f"---\n{yaml.safe_dump(options)}---")], []
    notebook.cells[0].source = rest
    for cell in notebook.cells:
        marks, source = directives(cell), NBDEV_DIRECTIVE.sub("", cell.source)
        if cell.cell_type == "markdown":
            cell.source = f"```{{=html}}\n<a id='at-{cell.id}'></a>\n```\n\n{cell.source}"
        elif cell.cell_type == "code":
            if marks & {"hide", "readme"} or not source.strip():
                continue
            is_guide = page == FRONT_PAGE or section(page) == "guides"
            if marks & {"export", "exporti"} or (only_imports(source) and not is_guide):
                plumbing.append(re.sub(r"^#\|.*\n", "", source, flags=re.M))
                continue
            cell.source = exported(source) if "exports" in marks else source
            cell.outputs, cell.execution_count, cell.metadata = static_outputs(cell.outputs), None, {}
        cells.append(cell)
    if plumbing:
        fold = '::: {.callout-note collapse="true" appearance="minimal" title="This page\'s imports and plumbing"}'
        cells.append(new_markdown_cell("\n".join([fold, "````python", "\n\n".join(plumbing), "````", ":::"])))
    return new_notebook(cells=cells, metadata={"kernelspec": notebook.metadata.kernelspec})
