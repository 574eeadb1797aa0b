"""Whole commands on CSV files beside Python scripts, start-up included, and the library in a stock lua5.4."""

import os
import subprocess
import sys

import harness
import numpy

COMPARE = """import sys, numpy, pandas, scipy.spatial
b, t = (pandas.read_csv(path).to_numpy() for path in sys.argv[1:])
pooled = numpy.vstack([b, t])
pooled /= pooled.std(axis=0)
lengths, near = (part[:, 1:] for part in scipy.spatial.cKDTree(pooled).query(pooled, 33, workers=-1))
for permutation in range(20):
    is_trial = numpy.random.permutation(len(pooled)) < len(t)
    labels, logs = is_trial[near[is_trial]], numpy.log(lengths[is_trial])
    r_b, r_t = (logs[numpy.arange(len(t)), (side.cumsum(axis=1) == 5).argmax(axis=1)] for side in (~labels, labels))
    print((r_b - r_t).mean())"""
KRIGE = """import sys, pandas
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
data, at = (pandas.read_csv(path) for path in sys.argv[1:])
model = GaussianProcessRegressor(1.0 * kernels.Matern([1, 1], nu=2.5) + kernels.WhiteKernel(), normalize_y=True)
at["mean"], at["sd"] = model.fit(data[["a", "b"]], data["c"]).predict(at, return_std=True)
print(at.to_csv())"""
STOCK = {
    "LUA_PATH_5_4": f"{harness.ROOT}/lua/?.lua;{harness.ROOT}/lua/?/init.lua;;",
    "LUA_CPATH_5_4": f"{harness.ROOT}/build/lib/lua/5.4/?.so;;",
}
random = numpy.random.default_rng(1)


def saved(name: str, rows: numpy.ndarray) -> str:
    numpy.savetxt(harness.scratch(name), rows, "%.8g", ",", header=",".join("abc"[: rows.shape[1]]), comments="")
    return harness.scratch(name)


def run(*words: str, **variables: str) -> None:
    subprocess.run(words, check=True, stdout=subprocess.PIPE, env=os.environ | variables)


for rows in (500, 20_000):
    files = [saved(name, random.normal(size=(rows, 3))) for name in ("b.csv", "t.csv")]
    # The script counts 20 permutations, and the command 1000 with a search for regions.
    if case := harness.case(f"nearfield compare, {rows:,} rows", target=2):
        case.command("compare", *files)
        case.peer("Python, 20 permutations", lambda: run(sys.executable, "-c", COMPARE, *files), repeats=1)
    if case := harness.case(f"require in lua5.4, {rows:,} rows", target=0.9):
        code = 'local nf = require "nearfield" print(nf.twosample(nf.read "{}", nf.read "{}").p)'.format(*files)
        case.seconds = harness.best_time(lambda: run("lua5.4", "-e", code, **STOCK), case.repeats)[0]
        case.peer("nearfield", lambda: run(harness.PROGRAM, "-e", code))

for rows in (50, 1000):
    if case := harness.case(f"nearfield krige, {rows:,} rows", target=2):
        x = random.random((rows, 2))
        y = numpy.sin(7 * x).sum(axis=1) + 0.1 * random.normal(size=rows)
        data, at = saved("data.csv", numpy.column_stack([x, y])), saved("at.csv", random.random((5000, 2)))
        case.command("krige", data, "--y", "c", "--at", at)
        case.peer("Python", lambda: run(sys.executable, "-c", KRIGE, data, at), repeats=1)
