"""GP classification beside scikit-learn's: the time of a Laplace fit, and held-out log losses."""

import sys
import warnings
from collections.abc import Callable

import harness
import numpy
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.metrics import log_loss

Sample = tuple[NDArray, NDArray]

warnings.simplefilter("ignore")


def clouds(rows: int, classes: int, side: float) -> Sample:
    """Unit normal clouds around the corners of a polygon, in mixed units."""
    labels = numpy.arange(rows) % classes
    angles = 2 * numpy.pi * labels / classes
    corners = numpy.c_[numpy.cos(angles), numpy.sin(angles)] * side / (2 * numpy.sin(numpy.pi / classes))
    return (corners + numpy.random.default_rng(1).normal(size=(rows, 2))) * [1, 100], labels


def interaction(rows: int) -> Sample:
    """Two noisy classes that depend on three of eight inputs."""
    x = numpy.random.default_rng(1).normal(size=(rows, 9))
    return x[:, :8], (x[:, 0] + x[:, 1] * x[:, 2] + 0.5 * x[:, 8] > 0).astype(int)


def shuffled(sample: Sample) -> Sample:
    order = numpy.random.default_rng(1).permutation(len(sample[1]))
    return sample[0][order], sample[1][order]


def compare(name: str, method: str, rows: int, make: Callable[[], Sample], target: float | None) -> None:
    """Fits the first rows, and reports the log loss on the others. The peer gets standardised inputs."""
    if not (case := harness.case(f"{method}, {name}, {rows} rows", target=target, repeats=1 if rows > 200 else 3)):
        return
    x, y = make()
    ours = case.lua("return nf.gpclassify(x, y, { method = method })", result="value:predict(queries)",
                    x=x[:rows], y=y[:rows], queries=x[rows:], method=method)
    scaled = (x - x[:rows].mean(0)) / x[:rows].std(0)
    kernel = ConstantKernel() * RBF(numpy.ones(x.shape[1]))
    peer = case.peer("scikit-learn", lambda: GaussianProcessClassifier(kernel).fit(scaled[:rows], y[:rows]))
    theirs = log_loss(y[rows:], peer.predict_proba(scaled[rows:]))
    print(f"{case.name}: log loss {log_loss(y[rows:], ours):.4f}, scikit-learn's {theirs:.4f}", file=sys.stderr)


compare("moons", "laplace", 100, lambda: datasets.make_moons(2100, noise=0.25, random_state=1), 5)
compare("moons", "laplace", 1000, lambda: datasets.make_moons(3000, noise=0.25, random_state=1), 5)
compare("interaction in 8-D", "laplace", 500, lambda: interaction(2500), 5)
compare("3 overlapping clouds", "laplace", 300, lambda: clouds(2300, 3, 2.5), 5)
compare("6 overlapping clouds", "laplace", 300, lambda: clouds(2300, 6, 3), 5)
compare("wine", "laplace", 100, lambda: shuffled(datasets.load_wine(return_X_y=True)), 5)
compare("breast cancer", "laplace", 300, lambda: shuffled(datasets.load_breast_cancer(return_X_y=True)), 5)
compare("3 separate clouds", "hmc", 150, lambda: clouds(2150, 3, 7), None)
compare("5 separate clouds", "hmc", 300, lambda: clouds(2300, 5, 7), None)
compare("iris", "hmc", 75, lambda: shuffled(datasets.load_iris(return_X_y=True)), None)
compare("wine", "hmc", 100, lambda: shuffled(datasets.load_wine(return_X_y=True)), None)
