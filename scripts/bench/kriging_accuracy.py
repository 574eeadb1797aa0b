"""Default fits against the peers', on two banks of problems. KRIGING_JOBS names a folder that keeps their results."""

import os
from pathlib import Path

import harness
import kriging
import numpy
from harness import program
from kriging import bank

QUICK_PEERS = ["scikit-learn", "scikit-learn RBF", "DiceKriging"]
HEADINGS = ["Problem", "Median RMSE / sd", "Best peer", "Ratio", "Worst RMSE / sd", "95% coverage", "Judged noisy"]
FIRST_SEED, MOST_DICE_SITES = 1000, 400


def rmse(mean: numpy.ndarray, truth: numpy.ndarray) -> float:
    return float(numpy.sqrt(numpy.mean((mean - truth) ** 2)) / truth.std())


def study(case: Path, peers: list[str]) -> str:
    jobs = sorted(case.iterdir())
    for job in jobs:
        kriging.write_job(job, *(numpy.load(job / f"{name}.npy") for name in "xyq"))
    program.output(kriging.HERE / "answers.lua", *jobs)
    truth = numpy.array([numpy.load(job / "truth.npy") for job in jobs])
    mean, low, high, noise = numpy.array([numpy.load(job / "answers.npy") for job in jobs]).transpose(2, 0, 1)
    ours, medians = list(map(rmse, mean, truth)), {}
    for peer in peers:
        if peer != "DiceKriging" or len(numpy.load(jobs[0] / "y.npy")) <= MOST_DICE_SITES:
            results = kriging.run(peer, jobs, noisy=case.name.startswith("noisy"))
            medians[peer] = numpy.median([rmse(result[1:, 0], own) for result, own in zip(results, truth)])
    best = min(medians, key=medians.__getitem__)
    cells = [case.name, f"{numpy.median(ours):.2g}", best, f"{numpy.median(ours) / medians[best]:.2f}"]
    cells += [f"{max(ours):.2f}", f"{numpy.mean((low <= truth) & (truth <= high)):.1%}"]
    return "| " + " | ".join([*cells, f"{numpy.count_nonzero(noise[:, 0])} of {len(jobs)}"]) + " |"


def report(folder: Path, peers: list[str]) -> None:
    print("\n| " + " | ".join(HEADINGS) + " |\n" + "|---" * len(HEADINGS) + "|")
    for path in sorted(folder.iterdir()):
        print(study(path, peers), flush=True)


def write_bank(folder: Path) -> None:
    for case in bank.CASES:
        for design in range(case.designs):
            job = folder / f"{case.name}, {case.design} {case.sites}" / str(design)
            job.mkdir(parents=True, exist_ok=True)
            for name, values in zip(["x", "y", "q", "truth"], bank.problem(case, FIRST_SEED + design)):
                numpy.save(job / f"{name}.npy", values)


root = Path(os.environ.get("KRIGING_JOBS") or harness.scratch("kriging"))
program.output(kriging.HERE / "designs.lua", root / "accuracy")
report(root / "accuracy", [*QUICK_PEERS, "george", "SMT"])
write_bank(root / "bank")
report(root / "bank", QUICK_PEERS)
