"""Neighbour search, the building of the index included, beside nanoflann, cKDTree and brute force."""

import ctypes
import functools
from collections.abc import Callable

import harness
import numpy
from numpy.typing import NDArray
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors

Points = NDArray[numpy.float64]
Shape = Callable[[numpy.random.Generator, int, int], Points]

# Smaller in many dimensions, where the peers' time grows as the square.
SIZES = {2: 100_000, 4: 100_000, 8: 40_000, 16: 10_000, 64: 6_000}


def gaussian(random: numpy.random.Generator, n: int, d: int) -> Points:
    return random.normal(size=(n, d))


def clustered(random: numpy.random.Generator, n: int, d: int) -> Points:
    """Fifty clusters of unequal sizes and widths."""
    cluster = random.choice(50, size=n, p=random.dirichlet(numpy.ones(50)))
    widths = 10 ** random.uniform(-2, -0.7, size=(50, 1))
    return gaussian(random, 50, d)[cluster] + widths[cluster] * gaussian(random, n, d)


def heavy_tailed(random: numpy.random.Generator, n: int, d: int) -> Points:
    return random.standard_cauchy(size=(n, d))


def sheet(random: numpy.random.Generator, n: int, d: int) -> Points:
    """A curved surface of two dimensions."""
    return numpy.sin(random.uniform(size=(n, 2)) @ gaussian(random, 2, d) * 3)


@functools.cache
def nanoflann_library() -> ctypes.CDLL:
    library = ctypes.CDLL(harness.compile_peer("neighbors_nanoflann.cpp", "-shared", "-fPIC"))
    library.knn.argtypes = [ctypes.c_void_p] * 2 + [ctypes.c_size_t] * 4 + [ctypes.c_void_p] * 2
    return library


def nanoflann(library: ctypes.CDLL, x: Points, queries: Points, k: int) -> Points:
    """The squared distances."""
    index, squares = numpy.empty((len(queries), k), numpy.uint32), numpy.empty((len(queries), k))
    sizes = x.shape[1], len(x), len(queries), k
    library.knn(x.ctypes.data, queries.ctypes.data, *sizes, index.ctypes.data, squares.ctypes.data)
    return squares


def time_knn(name: str, shape: Shape, n: int, d: int, k: int, query_count: int = 0) -> None:
    case = harness.case(f"knn, {name}, {n:,} points, D = {d}, k = {k}", target=2, repeats=2)
    if not case:
        return
    drawn = shape(numpy.random.default_rng(d), n + query_count, d)
    x, given = drawn[:n], {"q": drawn[n:]} if query_count else {}
    # From the points themselves, a peer finds each point too.
    queries, wanted = (drawn[n:], k) if query_count else (x, k + 1)
    code = "return select(2, nf.knn(x, { k = k, queries = q }))"
    ours = case.lua(code, result="value:column(k)", x=x, k=k, **given)
    library = nanoflann_library()
    squares = case.peer("nanoflann", lambda: nanoflann(library, x, queries, wanted))
    numpy.testing.assert_allclose(ours, numpy.sqrt(squares[:, -1]), rtol=1e-12)
    case.peer("cKDTree", lambda: cKDTree(x).query(queries, wanted, workers=harness.threads()))
    if d == 64:
        brute = NearestNeighbors(n_neighbors=wanted, algorithm="brute")
        case.peer("scikit-learn", lambda: brute.fit(x).kneighbors(queries), target=2)


def time_small(n: int) -> None:
    """Many samples in turn, because a processor learns every branch of one small search."""
    case = harness.case(f"knn, 100 samples of {n:,} points, D = 2, k = 5", target=2)
    if not case:
        return
    samples = [gaussian(numpy.random.default_rng(seed), n, 2) for seed in range(100)]
    case.lua("for _, x in ipairs(samples) do nf.knn(x, { k = 5 }) end", samples=samples)
    library = nanoflann_library()
    case.peer("nanoflann", lambda: [len(nanoflann(library, x, x, 6)) for x in samples])
    case.peer("cKDTree", lambda: [len(cKDTree(x).query(x, 6)) for x in samples])


for d, n in SIZES.items():
    for k in (5, 32):
        time_knn("Gaussian", gaussian, n, d, k)
        time_knn("clustered", clustered, n, d, k)

time_knn("heavy tails", heavy_tailed, 40_000, 4, 5)
time_knn("heavy tails", heavy_tailed, 20_000, 8, 5)
time_knn("a sheet", sheet, 40_000, 16, 5)
time_knn("a sheet", sheet, 20_000, 64, 5)
time_knn("large", gaussian, 2_000_000, 4, 5)
time_knn("1,000,000 queries", gaussian, 100_000, 2, 25, query_count=1_000_000)

time_small(100)
time_small(1000)

if case := harness.case("index, 1000 queries, 1,000,000 points, D = 4, k = 5", target=2):
    x, q = numpy.split(gaussian(numpy.random.default_rng(1), 1_001_000, 4), [1_000_000])
    case.lua("return index:knn { k = 5, queries = q }", setup="index = nf.index(x)", x=x, q=q)
    tree = cKDTree(x)
    case.peer("cKDTree", lambda: tree.query(q, 5, workers=harness.threads()))

if case := harness.case("radius, 1,000,000 points, D = 2, 7 neighbours each", target=2, repeats=2):
    x = numpy.random.default_rng(1).uniform(size=(1_000_000, 2))
    ours = case.lua("return nf.radius(x, { radius = 0.0015 })", result="#value.index", x=x)
    pairs = case.peer("cKDTree", lambda: cKDTree(x).query_pairs(0.0015, output_type="ndarray"))
    assert ours == 2 * len(pairs)
