"""From an executed notebook to the page that Quarto renders."""

import ast
import base64
import io
import re
from itertools import takewhile
from pathlib import Path

import yaml
from layout import FRONT_PAGE
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook, new_raw_cell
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
        if output.get("name") == "stdout":
            output.text = re.sub(r"\r[^\n]*\r", "", output.text)  # a progress bar, drawn and wiped
            if not output.text.strip():
                continue
        if len(data.get("image/png", "")) > 200_000:
            data["image/jpeg"] = base64.b64encode(as_jpeg(data.pop("image/png"))).decode()
            output.metadata["image/jpeg"] = output.metadata.pop("image/png", {})
        if "text/markdown" in data:
            data["text/markdown"] = with_heading_ids(data["text/markdown"])
        kept.append(output)
    return kept


def only_imports(source: str) -> bool:
    starts_with_import = re.match(r"(#.*\n)*(import|from) ", source) is not None
    return starts_with_import and all(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.parse(source).body)


def with_heading_ids(text: str) -> str:
    """Give each heading the id that JupyterLab gives it, so that one link serves both."""

    def label(match: re.Match[str]) -> str:
        if not match[1]:  # a block of code, whose comments are no headings
            return match[0]
        name = re.sub(r'[`*$"\\]', "", match[1]).replace(" ", "-")
        return f'{match[0]} {{id="{name}"}}'

    return re.sub(r"^```[\s\S]*?^```|^##+ (.*)", label, text, flags=re.M)


def shown_code(cell: NotebookNode, page: Path) -> str:
    """A code cell with Quarto's options for it. Every cell stays in its place, folded if it teaches nothing."""
    marks, source = directives(cell), NBDEV_DIRECTIVE.sub("", cell.source)
    options = {"classes": "exported"} if marks & {"export", "exports", "exporti"} else {}
    if page != FRONT_PAGE:  # whose examples stand alone
        source = source.replace("#| echo: false", "#| code-fold: true")
    if only_imports(source):  # never folded, since all else needs them
        source = re.sub(r"^#\| code-.*\n", "", source, flags=re.M)
    elif marks & {"export", "exporti", "hide"} and "#| code-" not in source:
        names = ", ".join(re.findall(r"^(?:class|def) (\w+)", source, re.M))
        options |= {"code-fold": "true"} | ({"code-summary": f"The source of {names}"} if names else {})
    if caption := re.search(r"^#\| fig-cap: (.*)", source, re.M):
        options["fig-alt"] = caption[1].replace("$", "")
    return "".join(f"#| {name}: {value}\n" for name, value in options.items()) + source


def with_result_first(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Lift the opening picture or widget above the code that makes it. The code keeps its order."""
    kinds = [cell.cell_type for cell in cells]
    start = kinds.index("code") if "code" in kinds else len(cells)
    for cell in takewhile(lambda cell: cell.cell_type == "code", cells[start:]):
        if any({"image/png", "image/jpeg", "text/html"} & set(output.get("data", ())) for output in cell.outputs):
            captions = "".join(re.findall(r"^#\| fig-.*\n", cell.source, re.M))
            result = new_code_cell(f"{captions}#| echo: false\nNone", outputs=cell.outputs)
            cell.outputs = []
            return [*cells[:start], result, *cells[start:]]
    return cells


def as_page(notebook: NotebookNode, page: Path) -> NotebookNode:
    """The notebook with a title block, an anchor on each cell of prose, and outputs that need no kernel."""
    title, summary, rest = heading(notebook)
    options = {"title": title, "subtitle": summary} | ({"toc": False} if page == FRONT_PAGE else {})
    cells = [new_raw_cell(f"---\n{yaml.safe_dump(options)}---")]
    notebook.cells[0].source = rest
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = f"```{{=html}}\n<a id='at-{cell.id}'></a>\n```\n\n{with_heading_ids(cell.source)}"
        elif "default_exp" in directives(cell) or (page == FRONT_PAGE and "hide" in directives(cell)):
            continue
        else:
            cell.source, cell.outputs = shown_code(cell, page), static_outputs(cell.outputs)
            cell.execution_count, cell.metadata = None, {}
        cells.append(cell)
    return new_notebook(cells=with_result_first(cells), metadata={"kernelspec": notebook.metadata.kernelspec})
