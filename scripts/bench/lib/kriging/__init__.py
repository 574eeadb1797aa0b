"""Runs the kriging peers, each in a process and an environment of its own, as their Pythons differ.

A job is a folder with the text files x, y and q. A peer writes NAME there: its seconds to fit and to predict,
then a mean and a variance for each query.
"""

import os
import subprocess
from pathlib import Path

import harness
import numpy

HERE = Path(__file__).parent
ENVIRONMENTS = {
    "george": ["python=3.11", "george", "scipy"],
    "smt": ["smt"],
    "r": ["r-gstat", "r-dicekriging"],
}
HOMES = {"george": "george", "SMT": "smt", "DiceKriging": "r", "gstat": "r"}


def _prefix(peer: str) -> str:
    """The peer's environment, which is made beside the common one if it is missing."""
    common = os.environ["NEARFIELD_PEERS"]
    if peer not in HOMES:
        return common
    prefix = f"{common}-{HOMES[peer]}"
    script, library = 'source "$0"; conda_environment "$@"', harness.ROOT / "scripts/lib/common.sh"
    subprocess.run(["bash", "-c", script, library, prefix, *ENVIRONMENTS[HOMES[peer]]], check=True)
    return prefix


def write_job(folder: Path, x: numpy.ndarray, y: numpy.ndarray, q: numpy.ndarray) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, values in {"x": x, "y": y, "q": q}.items():
        numpy.savetxt(folder / name, values)
    return folder


def run(peer: str, folders: list[Path], noisy: bool = False, repeats: int = 1) -> list[numpy.ndarray]:
    """What the peer writes for each job. Jobs that it has done already are not repeated."""
    if open_jobs := [folder for folder in folders if not (folder / peer).exists()]:
        is_r = HOMES.get(peer) == "r"
        program = [f"{_prefix(peer)}/bin/{'Rscript' if is_r else 'python'}", HERE / ("peers.R" if is_r else "peers.py")]
        subprocess.run([*program, peer, str(int(noisy)), str(repeats), *open_jobs], check=True)
    return [numpy.loadtxt(folder / peer) for folder in folders]
