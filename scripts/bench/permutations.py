"""The two-sample test beside two baselines, each on the same threads, with the search included.

The authors' way builds new scikit-learn trees for each permutation. The pooled baseline searches the pooled
points once with SciPy, and then walks the neighbour lists in Numba for each permutation.
"""

import time

import harness
import numba
import numpy
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors

K = 5
LIST_LENGTH = 48
SIZE = 20_000
FIVE_SIGMA = 3_500_000


def gaussians(benchmark_size: int, trial_size: int, dimension: int) -> dict[str, numpy.ndarray]:
    random = numpy.random.default_rng(dimension)
    return {"b": random.normal(size=(benchmark_size, dimension)), "t": random.normal(size=(trial_size, dimension))}


def standardized(b: numpy.ndarray, t: numpy.ndarray) -> numpy.ndarray:
    pooled = numpy.vstack([b, t])
    return (pooled - pooled.mean(axis=0)) / pooled.std(axis=0)


def authors_way(b: numpy.ndarray, t: numpy.ndarray, permutations: int) -> list[float]:
    pooled, random, null = standardized(b, t), numpy.random.default_rng(1), []
    for _ in range(permutations):
        benchmark, trial = numpy.split(random.permutation(pooled), [len(b)])
        to_benchmark = NearestNeighbors(n_jobs=harness.threads()).fit(benchmark).kneighbors(trial, K)[0]
        to_trial = NearestNeighbors(n_jobs=harness.threads()).fit(trial).kneighbors(trial, K + 1)[0]
        ratios = numpy.log(to_benchmark[:, -1] / to_trial[:, -1])
        null.append(b.shape[1] * ratios.mean() + numpy.log(len(b) / (len(t) - 1)))
    return null


@numba.njit
def mean_log_ratio(neighbors: numpy.ndarray, logs: numpy.ndarray, is_trial: numpy.ndarray) -> float:
    """A walk that runs off its list adds nothing for that sample: 1 in a billion does, at equal sizes."""
    total, count = 0.0, 0
    for point in range(len(neighbors)):
        if not is_trial[point]:
            continue
        count += 1
        benchmarks = trials = 0
        for step in range(neighbors.shape[1]):
            label = is_trial[neighbors[point, step]]
            trials += label
            benchmarks += 1 - label
            if label * trials + (1 - label) * benchmarks == K:
                total += (1 - 2 * label) * logs[point, step]
                if min(trials, benchmarks) == K:
                    break
    return total / count


@numba.njit(parallel=True)
def walk_null(neighbors: numpy.ndarray, logs: numpy.ndarray, labels: numpy.ndarray, count: int) -> numpy.ndarray:
    null = numpy.empty(count)
    for permutation in numba.prange(count):
        null[permutation] = mean_log_ratio(neighbors, logs, numpy.random.permutation(labels))
    return null


def pooled_baseline(b: numpy.ndarray, t: numpy.ndarray, permutations: int) -> tuple[float, numpy.ndarray, float]:
    """The observed TS, its null, and the seconds that each permutation took after the search."""
    pooled = standardized(b, t)
    distances, neighbors = cKDTree(pooled).query(pooled, LIST_LENGTH + 1, workers=harness.threads())
    neighbors, logs = neighbors[:, 1:].astype(numpy.int32), b.shape[1] * numpy.log(distances[:, 1:])
    labels, offset = (numpy.arange(len(pooled)) >= len(b)).astype(numpy.int8), numpy.log(len(b) / (len(t) - 1))
    started = time.perf_counter()
    null = walk_null(neighbors, logs, labels, permutations) + offset
    seconds = (time.perf_counter() - started) / permutations
    return mean_log_ratio(neighbors, logs, labels) + offset, null, seconds


pooled_baseline(**gaussians(100, 100, 2), permutations=2)  # compiles

for dimension, target, authors_target in [(2, 30, 750), (8, 15, 3900)]:
    if case := harness.case(f"KL, 20,000 + 20,000 points, D = {dimension}", target=target, repeats=2):
        samples = gaussians(SIZE, SIZE, dimension)
        ours = case.lua("return nf.twosample(b, t)", result="{ value.ts, value.null:std() }", **samples)
        ts, null, _ = case.peer("pooled baseline", lambda: pooled_baseline(**samples, permutations=1000))
        assert abs(ours[0] - ts) < 1e-9 and abs(ours[1] / null.std() - 1) < 0.15
        case.peer("the authors' way", lambda: authors_way(**samples, permutations=2), factor=500, target=authors_target)

for sizes in [(100_000, 200), (200, 100_000)]:
    if case := harness.case("KL, {:,} against {:,} points, D = 4".format(*sizes), target=2, repeats=1):
        samples = gaussians(*sizes, 4)
        case.lua("return nf.twosample(b, t)", **samples)
        case.peer("the authors' way", lambda: authors_way(**samples, permutations=4), factor=250)

if case := harness.case("KL, a million + a million points, D = 4", repeats=1):
    case.lua("return nf.twosample(b, t)", **gaussians(1_000_000, 1_000_000, 4))

if case := harness.case("combined, 20,000 + 20,000 points, D = 2", target=1, repeats=2):
    samples = gaussians(SIZE, SIZE, 2)
    case.lua('return nf.twosample(b, t, { statistic = "combined" })', **samples)
    case.peer("pooled baseline, KL alone", lambda: pooled_baseline(**samples, permutations=1000))

if case := harness.case("KL, 3.5 million permutations, 20,000 + 20,000 points, D = 2", target=70, repeats=1):
    samples = gaussians(SIZE, SIZE, 2)
    code = f"return nf.twosample(b, t, {{ permutations = {FIVE_SIGMA} }})"
    assert case.lua(code, result="value.permutations", **samples) == FIVE_SIGMA
    each = min(pooled_baseline(**samples, permutations=500)[2] for _ in range(3))
    case.peer_seconds("pooled baseline", each * FIVE_SIGMA)
