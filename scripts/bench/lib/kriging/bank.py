"""A second bank of problems, on designs of several kinds and in raw units.

The functions are the usual ones of computer experiments, as collected by Surjanovic and Bingham.
"""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy
from numpy import cos, exp, log, pi, sin, sqrt
from scipy.stats import qmc
from sklearn import datasets
from sklearn.gaussian_process.kernels import Matern

Array = numpy.ndarray
Function = Callable[[Array], Array]
QUERIES = 500


def stretch(unit: Array, *ranges: tuple[float, float]) -> Array:
    low, high = numpy.array(ranges).T
    return (low + unit[:, : len(low)] * (high - low)).T


def piston(unit: Array) -> Array:
    mass, area, volume, spring, pressure, ambient, gas = stretch(
        unit, (30, 60), (0.005, 0.02), (0.002, 0.01), (1e3, 5e3), (9e4, 11e4), (290, 296), (340, 360)
    )
    force, work = pressure * area + 19.62 * mass - spring * volume / area, pressure * volume * ambient / gas
    moved = area / (2 * spring) * (sqrt(force**2 + 4 * spring * work) - force)
    return 2 * pi * sqrt(mass / (spring + area**2 * work / moved**2))


def circuit(unit: Array) -> Array:
    b1, b2, f, c1, c2, gain = stretch(unit, (50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300))
    load = gain * (c2 + 9)
    return ((12 * b2 / (b1 + b2) + 0.74) * load + 11.35 * f + 0.74 * f * load / c1) / (load + f)


def wing(unit: Array) -> Array:
    area, fuel, aspect, sweep, pressure = stretch(unit, (150, 200), (220, 300), (6, 10), (-0.175, 0.175), (16, 45))
    taper, chord, load, gross, paint = stretch(unit[:, 5:], (0.5, 1), (8, 18), (2.5, 6), (1700, 2500), (0.025, 0.08))
    shape = (aspect / cos(sweep) ** 2) ** 0.6 * taper**0.04 * (chord / cos(sweep)) ** -0.3
    return 0.036 * area**0.758 * fuel**0.0035 * shape * pressure**0.006 * (load * gross) ** 0.49 + area * paint


def franke(unit: Array) -> Array:
    x, y = 9 * unit[:, :2].T
    hills = 0.75 * exp(-((x - 2) ** 2 + (y - 2) ** 2) / 4) + 0.75 * exp(-((x + 1) ** 2) / 49 - (y + 1) / 10)
    return hills + 0.5 * exp(-((x - 7) ** 2 + (y - 3) ** 2) / 4) - 0.2 * exp(-((x - 4) ** 2) - (y - 7) ** 2)


def gramacy_lee(unit: Array) -> Array:
    x = 0.5 + 2 * unit[:, 0]
    return sin(10 * pi * x) / (2 * x) + (x - 1) ** 4


def ridge_and_dip(unit: Array) -> Array:
    x, y = 8 * unit.T - 2
    return x * exp(-(x**2) - y**2)


def dette_pepelyshev(unit: Array) -> Array:
    x, y, z = unit[:, :3].T
    tail = sum(i * log(1 + unit[:, 2:i].sum(1)) for i in range(4, 9))
    return 4 * (x - 2 + 8 * y - 8 * y**2) ** 2 + (3 - 4 * y) ** 2 + 16 * sqrt(z + 1) * (2 * z - 1) ** 2 + tail


def sobol_g(unit: Array) -> Array:
    damping = numpy.array([0, 1, 4.5, 9, 99])
    return ((abs(4 * unit - 2) + damping) / (1 + damping)).prod(1)


def robot_arm(unit: Array) -> Array:
    return abs((unit[:, 4:] * exp(2j * pi * unit[:, :4].cumsum(1))).sum(1))


def currin(unit: Array) -> Array:
    x, y = unit.T
    ratio = numpy.polyval([2300, 1900, 2092, 60], x) / numpy.polyval([100, 500, 4, 20], x)
    return (1 - exp(-0.5 / numpy.maximum(y, 1e-9))) * ratio


def ishigami(unit: Array) -> Array:
    x, y, z = pi * (2 * unit.T - 1)
    return sin(x) * (1 + 0.1 * z**4) + 7 * sin(y) ** 2


def step(unit: Array) -> Array:
    return (unit.mean(1) > 0.45) + 0.3 * sin(4 * unit[:, 0])


def cone(unit: Array) -> Array:
    return numpy.linalg.norm(unit - 0.4, axis=1)


class Case(NamedTuple):
    """`function` is a function, a Matérn smoothness for paths of that process, or None for measured data."""

    name: str
    function: Function | float | None
    dimension: int
    design: str
    sites: int
    noise: float = 0  # in standard deviations of the function
    designs: int = 10


CASES = [
    Case("piston", piston, 7, "Latin", 70),
    Case("piston", piston, 7, "random", 1000, designs=1),
    Case("circuit", circuit, 6, "Latin", 20),
    Case("circuit", circuit, 6, "clustered", 80),
    Case("wing weight", wing, 10, "Latin", 100),
    Case("Franke", franke, 2, "Latin", 10),
    Case("Franke", franke, 2, "random", 50),
    Case("Franke", franke, 2, "grid", 49),
    Case("Franke", franke, 2, "clustered", 100),
    Case("Gramacy-Lee", gramacy_lee, 1, "Latin", 15),
    Case("Gramacy-Lee", gramacy_lee, 1, "random", 40),
    Case("ridge and dip", ridge_and_dip, 2, "Latin", 60),
    Case("Dette-Pepelyshev", dette_pepelyshev, 8, "Latin", 80),
    Case("Sobol g", sobol_g, 5, "Latin", 100),
    Case("Sobol g", sobol_g, 5, "random", 400, designs=2),
    Case("robot arm", robot_arm, 8, "Latin", 120),
    Case("Currin", currin, 2, "Latin", 20),
    Case("Currin", currin, 2, "grid", 25),
    Case("Ishigami", ishigami, 3, "grid", 64),
    Case("Ishigami", ishigami, 3, "grid", 216, designs=4),
    Case("step", step, 1, "random", 30),
    Case("step", step, 2, "Latin", 80),
    Case("step", step, 2, "grid", 100),
    Case("cone", cone, 3, "random", 60),
    Case("path 0.5", 0.5, 2, "random", 100),
    Case("path 1.5", 1.5, 2, "clustered", 100),
    Case("path 1.5", 1.5, 2, "grid", 64),
    Case("path 2.5", 2.5, 3, "random", 80),
    Case("path 2.5", 2.5, 3, "grid", 125),
    Case("noisy path 1.5", 1.5, 2, "random", 120, 0.3),
    Case("noisy Franke", franke, 2, "random", 30, 0.2),
    Case("noisy Franke", franke, 2, "grid", 100, 0.2),
    Case("noisy Franke", franke, 2, "clustered", 400, 0.5, designs=3),
    Case("noisy Gramacy-Lee", gramacy_lee, 1, "random", 60, 0.1),
    Case("noisy piston", piston, 7, "Latin", 70, 0.1),
    Case("noisy wing weight", wing, 10, "random", 60, 0.3),
    Case("noisy circuit", circuit, 6, "random", 40, 0.03),
    Case("noisy diabetes", None, 10, "measured", 150),
    Case("noisy wine", None, 12, "measured", 100),
    Case("noisy iris", None, 3, "measured", 75),
]


def design_of(case: Case, random: numpy.random.Generator) -> Array:
    shape = (case.sites, case.dimension)
    if case.design == "Latin":
        return qmc.LatinHypercube(case.dimension, seed=random).random(case.sites)
    if case.design == "grid":
        lines = round(case.sites ** (1 / case.dimension))
        axes = [numpy.linspace(0.04 * random.random(), 1 - 0.04 * random.random(), lines) for _ in range(shape[1])]
        return numpy.stack(numpy.meshgrid(*axes), -1).reshape(shape)
    unit = random.random(shape)
    if case.design == "clustered":
        crowd = 2 * case.sites // 3
        unit[:crowd] = 0.9 * unit[-4:][random.integers(4, size=crowd)] + 0.1 * unit[:crowd]
    return unit


def path_at(unit: Array, smoothness: float, random: numpy.random.Generator) -> Array:
    covariance = Matern(random.uniform(0.2, 0.6, unit.shape[1]), nu=smoothness)(unit)
    return numpy.linalg.cholesky(covariance + 1e-12 * numpy.eye(len(unit))) @ random.normal(size=len(unit))


def measured(name: str) -> tuple[Array, Array]:
    """Disease progression, a wine's alcohol, or a petal's width, from scikit-learn's data sets."""
    if "diabetes" in name:
        return datasets.load_diabetes(return_X_y=True, scaled=False)
    table = datasets.load_wine().data if "wine" in name else datasets.load_iris().data[:, ::-1]
    return table[:, 1:], table[:, 0]


def problem(case: Case, seed: int) -> tuple[Array, Array, Array, Array]:
    """The sites, their values, the queries, and the truth there, which for measured data is a measurement."""
    random, count = numpy.random.default_rng([seed, zlib.crc32(case.name.encode())]), case.sites
    if case.function is None:
        x, y = measured(case.name)
        order = random.permutation(len(y))
        x, y = x[order], y[order]
    else:
        unit = numpy.vstack([design_of(case, random), random.random((QUERIES, case.dimension))])
        y = case.function(unit) if callable(case.function) else path_at(unit, case.function, random)
        y[:count] += case.noise * y.std() * random.normal(size=count)
        x = (unit + random.choice([0, -0.5, 100], case.dimension)) * 10.0 ** random.integers(-6, 7, case.dimension)
    return x[:count], y[:count], x[count:], y[count:]
