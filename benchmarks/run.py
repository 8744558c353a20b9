"""Time the package beside its peers, and record the results in benchmarks/results/NAME.json.

A benchmark is a script bench_NAME.py. Its docstring states the method, and it ends by calling `timing.report`.
It runs in a new process with the libraries' default threading and, if it has a peer, on one thread too.
"""

import argparse
import ast
import compileall
import json
import os
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from timing import run_script

from dslvm_nb.studies.run import hardware

HERE = Path(__file__).resolve().parent
WITH_PEERS = ("objective", "fit", "appearance", "table_fit", "morph")
SCORES_ONLY = ("table_peers",)  # no times, so one threading will do
THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)


def measure(name: str, script: Path) -> dict:
    unlimited = {key: value for key, value in os.environ.items() if key not in THREAD_LIMITS}
    libraries = {library: version(library) for library in ("dslvm_nb", "numpy", "scipy", "autograd")}
    threadings = {}
    if name in WITH_PEERS + SCORES_ONLY:
        threadings["one_thread"] = unlimited | dict.fromkeys(THREAD_LIMITS, "1")
    if name not in SCORES_ONLY:
        threadings["default_threads"] = unlimited
    return {
        "command": f"python benchmarks/run.py {name}",
        "method": ast.get_docstring(ast.parse(script.read_text())),
        "hardware": hardware(),
        "software": {"python": platform.python_version(), **libraries},
        **{key: run_script(sys.executable, script, environment=variables) for key, variables in threadings.items()},
    }


def show(results: dict, indent: str = "  ") -> None:
    for key, value in results.items():
        if isinstance(value, dict):
            print(f"{indent}{key}")
            show(value, indent + "  ")
        else:
            print(f"{indent}{key}: {value:.4g}" if isinstance(value, float) else f"{indent}{key}: {value}")


def main() -> None:
    scripts = {path.stem.removeprefix("bench_"): path for path in sorted(HERE.glob("bench_*.py"))}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(scripts)}; by default all")
    parser.add_argument("--out", type=Path, default=HERE / "results", help="the folder for the results")
    options = parser.parse_args()
    if unknown := set(options.names) - set(scripts):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}: choose from {', '.join(scripts)}")
    options.out.mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(HERE.parent / "dslvm_nb", quiet=1)  # as pip does when it installs a wheel
    failed = []
    for name in options.names or scripts:
        print(name, flush=True)
        try:
            record = measure(name, scripts[name])
        except subprocess.CalledProcessError:  # the script has said why; the others can still run
            failed.append(name)
            continue
        (options.out / f"{name}.json").write_text(json.dumps(record, indent=1) + "\n")
        show({threads: record[threads] for threads in ("one_thread", "default_threads") if threads in record})
    if failed:
        sys.exit(f"Not recorded: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
