"""Finding or installing what the site needs besides Python: Quarto, and KaTeX for formulas that work offline."""

import shutil
import subprocess
import sys
from pathlib import Path

from layout import TOOLS

KATEX = "0.16.22"


def command(program: str, package: str, home: str) -> list[str]:
    """How to run a program: the one on PATH, or else conda-forge's, installed under .tools/."""
    if found := shutil.which(program):
        return [found]
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    if conda is None:
        sys.exit(
            f"The site needs {program}. Install it from {home}, or install micromamba and the build will fetch it."
        )
    prefix = TOOLS / program
    if not (prefix / "bin" / program).exists():
        subprocess.run(
            [conda, "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", package], check=True
        )
    return [conda, "run", "-p", str(prefix), program]  # `run` activates the environment, which Quarto needs


def quarto() -> list[str]:
    """The command that runs Quarto."""
    return command("quarto", "quarto=1.9", "https://quarto.org")


def copy_katex(destination: Path) -> None:
    """Put KaTeX's script, style sheet and fonts in a folder."""
    prefix = TOOLS / f"katex-{KATEX}"
    source = prefix / "node_modules" / "katex"
    if not (source / "dist" / "katex.min.js").exists():
        npm = command("npm", "nodejs", "https://nodejs.org")
        subprocess.run(
            [*npm, "install", "--silent", "--ignore-scripts", "--prefix", prefix, f"katex@{KATEX}"], check=True
        )
    shutil.copytree(
        source / "dist/fonts",
        destination / "fonts",
        ignore=shutil.ignore_patterns("*.ttf", "*.woff"),
        dirs_exist_ok=True,
    )
    for name in "dist/katex.min.js", "dist/katex.min.css", "LICENSE":
        shutil.copy(source / name, destination)
