"""Kriging beside george, scikit-learn, SMT, DiceKriging and gstat. KRIGING_JOBS names a folder to keep their times."""

import os
from pathlib import Path

import harness
import kriging
import numpy
import scipy.linalg
import scipy.stats

FOLDER = Path(os.environ.get("KRIGING_JOBS") or harness.scratch("kriging")) / f"times on {harness.threads()} threads"
LOW = numpy.array([0.05, 100, 63070, 990, 63.1, 700, 1120, 9855])
HIGH = numpy.array([0.15, 50000, 115600, 1110, 116, 820, 1680, 12045])
QUERIES = 10_000


def borehole(x: numpy.ndarray) -> numpy.ndarray:
    rw, r, tu, hu, tl, hl, length, kw = x.T
    return 2 * numpy.pi * tu * (hu - hl) / (numpy.log(r / rw) * (1 + tu / tl) + 2 * length * tu / (rw**2 * kw))


def borehole_data(sites: int, queries: int = QUERIES) -> dict[str, numpy.ndarray]:
    x = LOW + (HIGH - LOW) * scipy.stats.qmc.LatinHypercube(8, seed=sites).random(sites)
    return {"x": x, "y": borehole(x), "q": numpy.random.default_rng(1).uniform(LOW, HIGH, (queries, 8))}


def terrain(x: numpy.ndarray) -> numpy.ndarray:
    return sum(numpy.sin(3**k * x[:, 0] + k) * numpy.cos(3**k * x[:, 1] - k) / 2**k for k in range(1, 6))


def terrain_data(sites: int, queries: int) -> dict[str, numpy.ndarray]:
    random = numpy.random.default_rng(2)
    x = random.uniform(size=(sites, 2))
    return {"x": x, "y": terrain(x) + 0.02 * random.normal(size=sites), "q": random.uniform(size=(queries, 2))}


def peer_result(name: str, job: str, data: dict[str, numpy.ndarray], repeats: int = 1) -> numpy.ndarray:
    return kriging.run(name, [kriging.write_job(FOLDER / job, **data)], repeats=repeats)[0]


def show_error(name: str, mean: numpy.ndarray, truth: numpy.ndarray) -> None:
    print(f"  RMSE of {name}: {numpy.sqrt(numpy.mean((mean - truth) ** 2)):.4f}")


if case := harness.case("borehole, fit 1000 sites"):
    data = borehole_data(1000)
    show_error("Nearfield", case.lua("return nf.krige(x, y)", result="(value:predict(q))", **data), borehole(data["q"]))
    for peer, target in {"george": 10, "scikit-learn": 30}.items():
        result = peer_result(peer, "borehole", data)
        case.peer_seconds(peer, result[0, 0], target)
        show_error(peer, result[1:, 0], borehole(data["q"]))

if case := harness.case("borehole, 10,000 predictions with variance", target=1 / 1.5):
    case.lua("return model:predict(q)", setup="model = nf.krige(x, y)", **borehole_data(1000))
    factor, sides = numpy.eye(1000, order="F"), numpy.ones((1000, QUERIES), order="F")
    case.peer("bare dtrsm", lambda: scipy.linalg.blas.dtrsm(1.0, factor, sides, lower=True, overwrite_b=True))

for sites in (50, 200):
    for queries in (1000, QUERIES):
        if case := harness.case(f"borehole, fit {sites} sites and predict {queries:,}", target=5):
            data = borehole_data(sites, queries)
            case.lua("return nf.krige(x, y):predict(q)", **data)
            for peer in ("george", "scikit-learn", "DiceKriging"):
                case.peer_seconds(peer, peer_result(peer, f"borehole {sites} {queries}", data, 2)[0].sum())

if case := harness.case("local, 10,000 sites, 20 neighbours, 100,000 queries", target=5):
    data = terrain_data(10_000, 100_000)
    fixed = 'kernel = "exponential", form = "radial", lengths = 0.1, variance = 1, nugget = 0.01, neighbors = 20'
    mean = case.lua(f"return (nf.krige(x, y, {{ {fixed} }}):predict(q))", result="value", **data)
    result = peer_result("gstat", "terrain", data)
    case.peer_seconds("gstat", result[0].sum())
    numpy.testing.assert_allclose(mean, result[1:, 0], atol=1e-8)

if case := harness.case("large, fit 100,000 sites in 2-D and predict a million", repeats=1):
    data = terrain_data(100_000, 1_000_000)
    show_error("Nearfield", case.lua("return (nf.krige(x, y):predict(q))", result="value", **data), terrain(data["q"]))

if case := harness.case("draws, 100 on 100,000 points from 200 sites", repeats=1):
    case.lua("return model:draw(q, { n = 100 })", setup="model = nf.krige(x, y)", **terrain_data(200, 100_000))
