"""The smaller methods, each beside what a Python user would call: samples, models, graphs and designs."""

from collections.abc import Callable

import harness
import numpy as np
from scipy import linalg, stats
from scipy.sparse import csgraph, csr_array
from scipy.spatial import cKDTree, distance
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

random = np.random.default_rng(1)


def time_all(size: str, setup: str, inputs: dict[str, object], cases: dict[str, tuple[str, str, Callable]]) -> None:
    for name, (code, peer, call) in cases.items():
        if case := harness.case(f"{name}, {size}", target=2):
            case.lua(f"return {code}", setup=setup, **inputs)
            case.peer(peer, call)


def kth(sample: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    return cKDTree(sample, balanced_tree=False).query(queries, [k], workers=harness.threads())[0][:, 0]


def log_ratios(b: np.ndarray, t: np.ndarray) -> np.ndarray:
    scale = np.vstack([b, t]).std(axis=0)
    return np.log(kth(b / scale, t / scale, 5) / kth(t / scale, t / scale, 6))


def smeared_statistics(b: np.ndarray, t: np.ndarray) -> list[float]:
    """A tenth of the 100 draws of noise, and none of the permutations."""
    return [log_ratios(*(x + random.normal(0, 0.1, x.shape) for x in (b, t))).mean() for _ in range(10)]


def median_gap(b: np.ndarray, t: np.ndarray, axis: int) -> np.ndarray:
    return np.median(t, axis) - np.median(b, axis)


def densest_balls(b: np.ndarray, t: np.ndarray) -> list[int]:
    """The fullest ball of 64 around any point, for 20 of the 1000 permutations."""
    pooled = np.vstack([b, t])
    near = cKDTree(pooled).query(pooled, 64, workers=harness.threads())[1]
    return [(random.permutation(len(pooled)) < len(t))[near].sum(axis=1).max() for _ in range(20)]


for rows in (500, 20_000):
    b, t = random.normal(size=(2, rows, 3))
    gap = "function(x, y) return y:median() - x:median() end"
    time_all(f"{rows:,} rows", "local u, v = b:column(1), t:column(1)", {"b": b, "t": t}, {
        "density": ("nf.density(b)", "cKDTree", lambda: 5 / (rows * 4.19 * kth(b, b, 6) ** 3)),
        "density ratio": ("nf.density_ratio(b, t)", "cKDTree", lambda: np.exp(3 * log_ratios(b, t))),
        "scores": ("nf.scores(b, t)", "cKDTree", lambda: stats.zscore(log_ratios(b, t))),
        "statistic": ("nf.ts(b, t)", "cKDTree", lambda: log_ratios(b, t).mean()),
        "permute medians": (
            f"nf.permute(u, v, {gap}, {{ permutations = 200 }})", "SciPy",
            lambda: stats.permutation_test((b[:, 0], t[:, 0]), median_gap, n_resamples=200),
        ),
    })
    if case := harness.case(f"test with noise, {rows:,} rows", target=2, repeats=1):
        case.lua("return nf.twosample(b, t, { noise = nf.noise.absolute(0.1) })", b=b, t=t)
        case.peer("cKDTree", lambda: smeared_statistics(b, t), factor=10)
    if case := harness.case(f"test with regions, {rows:,} rows", target=2, repeats=1):
        case.lua("return nf.twosample(b, t):regions()", b=b, t=t)
        case.peer("NumPy", lambda: densest_balls(b, t), factor=50)


def variogram(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    bins = (distance.pdist(x) * (15 / 0.47)).astype(int)
    return (np.bincount(bins, distance.pdist(y[:, None], "sqeuclidean")) / np.bincount(bins).clip(1))[:15] / 2


def leave_one_out(model: GaussianProcessRegressor) -> np.ndarray:
    return model.alpha_ / (linalg.lapack.dtrtri(model.L_, lower=True)[0] ** 2).sum(axis=0)


def draws(model: GaussianProcessRegressor, q: np.ndarray) -> np.ndarray:
    mean, covariance = model.predict(q, return_cov=True)
    return mean[:, None] + linalg.cholesky(covariance + 1e-9 * np.eye(len(q)), True) @ random.normal(size=(len(q), 100))


for sites in (100, 2000):
    x, q = random.random((sites, 2)), random.random((500, 2))
    y = np.sin(7 * x).sum(axis=1) + 0.1 * random.normal(size=sites)
    grid = np.dstack(np.meshgrid(*[np.linspace(0, 1, 60)] * 2)).reshape(-1, 2)
    peer = GaussianProcessRegressor(kernels.Matern(0.3, nu=2.5), alpha=0.01, optimizer=None).fit(x, y)
    setup = """local fixed = { kernel = "matern52", form = "radial", lengths = 0.3, variance = 1, noise = 0.01 }
        local model, onto = nf.krige(x, y, fixed), { grid = 60 }
        for key, value in pairs(fixed) do onto[key] = value end"""
    time_all(f"{sites:,} sites", setup, {"x": x, "y": y, "q": q}, {
        "variogram": ("nf.variogram(x, y)", "SciPy", lambda: variogram(x, y)),
        "leave one out": ("model:copy():loo()", "SciPy", lambda: leave_one_out(peer)),
        "add a site": ("model:copy():add({ { 0.5, 0.5 } }, 1)", "scikit-learn", lambda: peer.fit(x, y)),
        "covariance of 500": ("model:covariance(q)", "scikit-learn", lambda: peer.predict(q, return_cov=True)),
        "100 draws of 500": ("model:draw(q, { n = 100 })", "scikit-learn", lambda: draws(peer, q)),
        "interpolate": ("nf.interpolate(x, y, onto)", "scikit-learn", lambda: peer.fit(x, y).predict(grid, True)),
    })


def margins(links: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each point's two shortest links, and how much longer the second is."""
    first_two = np.argsort(links.data.reshape(-1, 6))[:, :2] + links.indptr[:-1, None]
    return links.indices[first_two], np.diff(links.data[first_two])


for count in (1000, 200_000):
    x = random.random((count, 2))
    lengths, ends = (part[:, 1:].ravel() for part in cKDTree(x).query(x, 7))
    links = csr_array((lengths, ends, np.arange(0, 6 * count + 1, 6)))
    links.sort_indices()
    back, left, labels = links.T.tocsr(), x[:, 0] < 0.5, random.integers(0, count // 10, count)
    setup = """local graph = nf.aggregate(x, nf.near.k(6))
        local back, left, score = graph:reverse(), x:column(1):lt(0.5), -graph:length()
        local classes = nf.classes(x, labels)
        local best, centres = graph:best_out(score), nf.redescribe(classes, nf.shape.centroid)"""
    time_all(f"{count:,} points", setup, {"x": x, "labels": labels + 1}, {
        "reverse links": ("graph:reverse()", "SciPy", lambda: links.T.tocsr()),
        "symmetrize": ("graph:symmetrize()", "SciPy", lambda: links + links.T),
        "mutual links": ("graph:mutual()", "SciPy", lambda: links * links.T),
        "union of graphs": ("graph:union(back)", "SciPy", lambda: links + back),
        "subgraph": ("graph:subgraph(left)", "SciPy", lambda: links[left][:, left]),
        "best links": ("graph:best_out(score)", "SciPy", lambda: links.argmin(axis=1, explicit=True)),
        "search": ("graph:search(1)", "SciPy", lambda: csgraph.dijkstra(links, indices=0, return_predecessors=True)),
        "ambiguities": ("nf.ambiguities(best)", "NumPy", lambda: margins(links)),
        "localize": ("nf.localize(centres, 7)", "NumPy", lambda: np.flatnonzero(labels == 6)),
        "centroids": (
            "nf.redescribe(nf.classes(x, labels), nf.shape.centroid)", "NumPy",
            lambda: [np.bincount(labels, axis) / np.bincount(labels).clip(1) for axis in x.T],
        ),
    })

for count in (64, 2**18):
    time_all(f"{count:,} points in 6-D", "", {"count": count}, {
        "Sobol": ("nf.sobol(count, 6)", "SciPy", lambda: stats.qmc.Sobol(6).random(count)),
    })
for count in (30, 300):
    time_all(f"{count:,} points in 6-D", "", {"count": count}, {
        "optimised Latin hypercube": (
            "nf.latin(count, 6)", "SciPy", lambda: stats.qmc.LatinHypercube(6, optimization="random-cd").random(count),
        ),
    })
