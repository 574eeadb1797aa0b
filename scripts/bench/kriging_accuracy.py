"""Default fits against the peers', on 20 designs of each function. KRIGING_JOBS names a folder that keeps their results."""

import os
from pathlib import Path

import harness
import kriging
import numpy
from harness import program

PEERS = ["scikit-learn", "scikit-learn RBF", "george", "SMT", "DiceKriging"]


def rmse(mean: numpy.ndarray, truth: numpy.ndarray) -> float:
    return float(numpy.sqrt(numpy.mean((mean - truth) ** 2)))


def study(case: Path) -> str:
    jobs = sorted(case.iterdir())
    for job in jobs:
        kriging.write_job(job, *(numpy.load(job / f"{name}.npy") for name in "xyq"))
    truth, mean, low, high = numpy.array([numpy.load(job / "answers.npy") for job in jobs]).transpose(2, 0, 1)
    ours = numpy.array(list(map(rmse, mean, truth)))
    medians = {}
    for peer in PEERS:
        results = kriging.run(peer, jobs, noisy=case.name.startswith("noisy"))
        medians[peer] = numpy.median([rmse(result[1:, 0], own) for result, own in zip(results, truth)])
    best = min(medians, key=medians.__getitem__)
    cells = [case.name, len(numpy.load(jobs[0] / "y.npy")), f"{numpy.median(ours):.3g}", f"{best} {medians[best]:.3g}"]
    cells += [f"{numpy.median(ours) / medians[best]:.2f}", f"{numpy.max(ours / truth.std(axis=1)):.2f}"]
    cells += [f"{numpy.mean((low <= truth) & (truth <= high)):.1%}"]
    return "| " + " | ".join(map(str, cells)) + " |"


folder = Path(os.environ.get("KRIGING_JOBS") or harness.scratch("kriging")) / "accuracy"
program.output(kriging.HERE / "designs.lua", folder)
print("| Function | Sites | Median RMSE | Best peer | Ratio | Worst RMSE / sd | 95% coverage |\n" + "|---" * 7 + "|")
for path in sorted(folder.iterdir()):
    print(study(path), flush=True)
