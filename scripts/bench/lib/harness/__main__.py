"""Runs suites for scripts/bench/run."""

import argparse
import os
import re
import runpy
import subprocess
import sys
import traceback
from pathlib import Path

import harness
from harness import program, report

SUITES = sorted(path for kind in ("py", "lua") for path in (program.ROOT / "scripts/bench").glob("*." + kind))
TIMINGS = [path for path in SUITES if path.suffix == ".py" and path.stem != "kriging_accuracy"]


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench/run")
    parser.add_argument("suites", nargs="*")
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--studies", action="store_true")
    parser.add_argument("--list", action="store_true")
    split = words.index("--") if "--" in words else len(words)
    options = parser.parse_args(words[:split])
    options.passed = words[split + 1 :]
    named = []
    for name in options.suites:
        found = [path for path in SUITES if name in (path.stem, path.name)]
        named += found or parser.error(f"there is no suite {name}; see --list")
    options.suites = named or [path for path in SUITES if options.list or (path in TIMINGS) != options.studies]
    return options


def level_the_field(threads: int) -> None:
    """Gives the peers Nearfield's threads and BLAS kernel, before any of them loads, and says which."""
    for name in ("OMP", "OPENBLAS", "NUMBA"):
        os.environ[name + "_NUM_THREADS"] = str(threads)
    version = program.output("--version")
    if kernel := re.search(r"OpenBLAS.* (\w+) MAX_THREADS", version):
        os.environ["OPENBLAS_CORETYPE"] = kernel[1]

    import numpy
    import threadpoolctl

    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{version}processor: {processor[1] if processor else os.uname().machine}")
    for blas in threadpoolctl.threadpool_info():
        print(f"peers: NumPy {numpy.__version__}, {blas['internal_api']} {blas['version']}", blas.get("architecture"))


def run_suite(path: Path, options: argparse.Namespace) -> bool:
    """Returns whether the suite ran to its end."""
    print(f"\n{path.name}", flush=True)
    if path.suffix == ".lua":
        return subprocess.run([program.PROGRAM, path, *options.passed], check=False).returncode == 0
    try:
        runpy.run_path(str(path), run_name="__main__")
    except Exception:  # one broken suite must not cost the figures of the others
        traceback.print_exc()
        return False
    return True


def main() -> int:
    options = parse(sys.argv[1:])
    if options.list:
        print("\n".join(path.name for path in options.suites))
        return 0
    harness.wanted += options.only
    level_the_field(options.threads)
    finished = [run_suite(path, options) for path in options.suites if path.suffix == ".py" or not options.only]
    if harness.cases:
        print("\n" + report.table(harness.cases))
    return 0 if all(finished) else 1


sys.exit(main())
