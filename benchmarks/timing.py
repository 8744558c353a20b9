"""What every benchmark shares. Standard library only, because it is also imported in the peers' environments."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def median_seconds(call: Callable[[], object], repeats: int = 7, warm_up: int = 1) -> float:
    """The median wall-clock time of `call`, after `warm_up` calls that fill caches and compile graphs."""
    seconds = []
    for _ in range(warm_up + repeats):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[warm_up:])


def in_turns(calls: dict[str, Callable[[], object]], rounds: int, repeats: int = 1) -> dict[str, float]:
    """The median time of each call when they take turns, so that a slow spell of the machine falls on all alike."""
    for call in calls.values():
        call()
    seconds = [[median_seconds(call, repeats, 0) for call in calls.values()] for _ in range(rounds)]
    return dict(zip(calls, map(statistics.median, zip(*seconds))))


def compare(ours: float, **peers: float) -> dict:
    """One row of results: everyone's seconds, and how many times faster we are than the fastest peer."""
    return {"seconds": {"dslvm_nb": ours, **peers}, "ratio": min(peers.values()) / ours}


def data_folder(name: str) -> Path:
    """The folder of one public data set."""
    folder = Path(os.environ.get("DSLVM_DATA", "")) / name
    if "DSLVM_DATA" not in os.environ or not folder.is_dir():
        sys.exit(f"This benchmark needs the {name} data: set DSLVM_DATA to the folder that holds {name}/.")
    return folder


def peer_python(name: str, requirements: Sequence[str]) -> Path:
    """The interpreter of an environment under .tools/ that has `requirements`, installed on first use."""
    folder = ROOT / ".tools" / name
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    wanted = "\n".join(requirements)
    if not installed.exists() or installed.read_text() != wanted:
        print(f"Installing {name} in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        install = [python, "-m", "pip", "install", "--quiet", "--no-compile", *requirements]
        subprocess.run(install, check=True, stdout=sys.stderr)
        installed.write_text(wanted)
    return python


def report(results: dict) -> None:
    """Hand a script's results to the `run_script` that started it."""
    print(json.dumps(results))


def run_script(python: Path | str, script: Path, *arguments: object, environment: dict | None = None) -> dict:
    """Run a script in a process of its own, and return what it passed to `report`."""
    command = [python, script, *map(str, arguments)]
    output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.splitlines()[-1])
