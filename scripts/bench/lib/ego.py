"""Minimises a test function with SMT's EGO, in SMT's own environment: ego.py FUNCTION START BUDGET SEEDS.

It prints a line for each seed: the processor seconds for each pick, and the least value found.
"""

import sys
import time

import numpy
from smt.applications import EGO
from smt.design_space import DesignSpace
from smt.surrogate_models import KRG

HARTMANN_RATES = numpy.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
HARTMANN_CENTERS = 1e-4 * numpy.array([[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]])


def branin(x: numpy.ndarray) -> numpy.ndarray:
    a, b = x.T
    valley = b - 5.1 / (4 * numpy.pi**2) * a**2 + 5 / numpy.pi * a - 6
    return valley**2 + 10 * (1 - 1 / (8 * numpy.pi)) * numpy.cos(a) + 10


def camel(x: numpy.ndarray) -> numpy.ndarray:
    a, b = x.T
    return (4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + 4 * (b**2 - 1) * b**2


def hartmann(x: numpy.ndarray) -> numpy.ndarray:
    depths = (HARTMANN_RATES * (x[:, None, :] - HARTMANN_CENTERS) ** 2).sum(axis=2)
    return -numpy.exp(-depths) @ numpy.array([1, 1.2, 3, 3.2])


FUNCTIONS = {
    "branin": (branin, [[-5, 10], [0, 15]]),
    "camel": (camel, [[-2, 2], [-1, 1]]),
    "hartmann": (hartmann, [[0, 1]] * 3),
}


def minimise(name: str, start: int, budget: int, seed: int) -> tuple[float, float]:
    function, limits = FUNCTIONS[name]
    surrogate = KRG(design_space=DesignSpace(numpy.array(limits, float), seed=seed), print_global=False)
    ego = EGO(n_iter=budget - start, n_doe=start, criterion="EI", surrogate=surrogate, seed=seed)
    before = time.process_time()
    least = ego.optimize(fun=lambda x: function(x)[:, None])[1]
    return (time.process_time() - before) / (budget - start), float(least[0])


if __name__ == "__main__":
    first, total, seeds = map(int, sys.argv[2:])
    for each in range(1, seeds + 1):
        print(*minimise(sys.argv[1], first, total, each), flush=True)
