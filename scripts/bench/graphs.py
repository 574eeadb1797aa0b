"""Neighbourhood graphs, classes and the flow analysis, beside SciPy, scikit-learn and vectorised NumPy."""

import harness
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from sklearn.cluster import DBSCAN

OFFSETS = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j]


def components(count: int, starts: np.ndarray, ends: np.ndarray) -> tuple[int, np.ndarray]:
    links = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(count, count))
    return connected_components(links, directed=False)


def scipy_radius(x: np.ndarray, radius: float) -> int:
    pairs = cKDTree(x, balanced_tree=False).query_pairs(radius, output_type="ndarray")
    return components(len(x), pairs[:, 0], pairs[:, 1])[0]


def scipy_nearest(x: np.ndarray, k: int) -> int:
    index = cKDTree(x, balanced_tree=False).query(x, k + 1, workers=harness.threads())[1]
    return components(len(x), np.repeat(np.arange(len(x)), k), index[:, 1:].ravel())[0]


def windows(side: int, i: int, j: int) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """The cells that have a neighbour at (i, j), and those neighbours. Rows are y."""
    here = (slice(max(-j, 0), side - max(j, 0)), slice(max(-i, 0), side - max(i, 0)))
    there = (slice(max(j, 0), side + min(j, 0)), slice(max(i, 0), side + min(i, 0)))
    return here, there


def numpy_classes(u: np.ndarray, v: np.ndarray) -> tuple[int, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Steps 1 to 3 with shifted slices, so that no edge list is ever built."""
    side = len(u)
    best, jump = np.full(u.shape, -np.inf), np.zeros(u.shape, np.int32)
    for i, j in OFFSETS:
        here, there = windows(side, i, j)
        a, b, length = u[here] + u[there], v[here] + v[there], np.hypot(i, j)
        with np.errstate(invalid="ignore"):
            cosine = (a * i + b * j) / (np.sqrt(a * a + b * b) * length)
        score = cosine - 0.03 * length
        wins = (cosine > 0.8) & (score > best[here])
        np.copyto(best[here], score, where=wins)
        np.copyto(jump[here], j * side + i, where=wins)
    starts = np.flatnonzero(jump)
    ends = starts + jump.ravel()[starts]
    return *components(u.size, starts, ends), starts, ends, best.ravel()[starts]


def numpy_edge_classes(u: np.ndarray, v: np.ndarray) -> int:
    """Steps 1 to 3 on a list of edges, which like ours would serve any neighbourhood graph."""
    index, flow = np.arange(u.size, dtype=np.int32).reshape(u.shape), (u.ravel(), v.ravel())
    starts, ends = (np.concatenate([index[windows(len(u), *at)[end]].ravel() for at in OFFSETS]) for end in (0, 1))
    x, y = (axis.ravel().astype(float) for axis in np.indices(u.shape)[::-1])
    dx, dy = x[ends] - x[starts], y[ends] - y[starts]
    a, b = (component[starts] + component[ends] for component in flow)
    length = np.sqrt(dx * dx + dy * dy)
    cosine = (a * dx + b * dy) / (np.sqrt(a * a + b * b) * length)
    aligned = np.flatnonzero(cosine > 0.8)
    starts, ends, score = starts[aligned], ends[aligned], cosine[aligned] - 0.03 * length[aligned]
    top = np.full(u.size, -np.inf)
    np.maximum.at(top, starts, score)
    wins = score == top[starts]
    return components(u.size, starts[wins], ends[wins])[0]


def touching(labels: np.ndarray) -> np.ndarray:
    """The pairs of different labels in neighbouring cells, with repeats. -1 is no label."""
    pairs = []
    for at in OFFSETS[4:]:
        a, b = (labels[window] for window in windows(len(labels), *at))
        differ = (a != b) & (a >= 0) & (b >= 0)
        pairs.append((a[differ], b[differ]))
    return np.concatenate(pairs, axis=1)


def numpy_bundles(points: np.ndarray, u: np.ndarray, v: np.ndarray) -> int:
    """All six steps. Curves get no order, tangents or curvature, which bundling does not need."""
    class_count, classes, starts, ends, score = numpy_classes(u, v)
    sinks = classes.copy()
    sinks[starts] = -1
    basins = components(class_count, *touching(sinks.reshape(u.shape)))[1][classes]
    top, before = np.full(u.size, -np.inf), np.full(u.size, -1)
    np.maximum.at(top, ends, score)
    wins = score == top[ends]
    before[ends[wins]] = starts[wins]
    ends = np.flatnonzero(before >= 0)
    count, labels = components(u.size, before[ends], ends)
    size, basin = np.bincount(labels), np.empty(count, int)
    basin[labels] = basins
    dx, dy = (axis[ends] - axis[before[ends]] for axis in points.T)
    length, east, north = (np.bincount(labels[ends], w, count) for w in (np.sqrt(dx * dx + dy * dy), dx, dy))
    x, y = (np.bincount(labels, axis) / size for axis in points.T)
    a, b = touching(np.where(size[labels] > 1, labels, -1).reshape(u.shape))
    beside = coo_array((np.ones(len(a), bool), (a, b)), shape=(count, count)).tocsr().tocoo()
    a, b = beside.row, beside.col
    offset = (np.hypot(x[a] - x[b], y[a] - y[b]) + abs(length[a] - length[b]) / 2) / np.minimum(length[a], length[b])
    joined = (east[a] * east[b] + north[a] * north[b] >= 0) & (offset < 0.1) | (basin[a] == basin[b])
    return components(count, a[joined], b[joined])[0] - int((size == 1).sum())


def wavy_field(side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    x, y = np.meshgrid(np.linspace(0, 1, side), np.linspace(0, 1, side))
    u, v = np.zeros_like(x), np.zeros_like(x)
    for a, b, phase in np.random.default_rng(1).normal(size=(12, 3)) * 12:
        wave = np.cos(a * x + b * y + phase)
        u, v = u + a * wave, v + b * wave
    return np.column_stack([x.ravel(), y.ravel()]), u, v


for name, size, dimension, radius in [
    ("radius, 1e6 points in 2-D", 1_000_000, 2, 0.0015),
    ("radius, 2e5 points in 3-D", 200_000, 3, 0.02),
    ("radius, 2000 points in 2-D", 2000, 2, 0.03),
]:
    if case := harness.case(name, target=4 if size == 1_000_000 else 2):
        x = np.random.default_rng(1).random((size, dimension))
        ours = case.lua("return #nf.classify(nf.aggregate(x, nf.near.radius(r)))", result="value", x=x, r=radius)
        assert ours == case.peer("SciPy", lambda: scipy_radius(x, radius), repeats=2)
        if size == 1_000_000:
            clustering = DBSCAN(eps=radius, min_samples=1, n_jobs=harness.threads())
            assert ours == case.peer("DBSCAN", lambda: clustering.fit(x).labels_.max() + 1, repeats=1, target=10)

if case := harness.case("3 nearest, 2e5 points in 3-D", target=2):
    x = np.random.default_rng(1).normal(size=(200_000, 3))
    ours = case.lua("return #nf.classify(nf.aggregate(x, nf.near.k(3)))", result="value", x=x)
    assert ours == case.peer("SciPy", lambda: scipy_nearest(x, 3))

for side in (1000, 100):
    if case := harness.case(f"flow classes, {side} grid", target=3 if side == 1000 else 2, repeats=10):
        points, u, v = wavy_field(side)
        flow = np.column_stack([u.ravel(), v.ravel()])
        ours = case.lua("return #nf.flows(points, flow).classes", result="value", points=points, flow=flow)
        assert ours == case.peer("NumPy slices", lambda: numpy_classes(u, v)[0])
        assert ours == case.peer("NumPy edges", lambda: numpy_edge_classes(u, v), target=case.target)
    if case := harness.case(f"flow bundles, {side} grid", target=3 if side == 1000 else 2, repeats=10):
        points, u, v = wavy_field(side)
        flow = np.column_stack([u.ravel(), v.ravel()])
        ours = case.lua("return #nf.flows(points, flow).bundles", result="value", points=points, flow=flow)
        assert ours == case.peer("NumPy slices", lambda: numpy_bundles(points, u, v))

if case := harness.case("another field, 21 grid", target=2):
    points, u, v = wavy_field(21)
    flow = np.column_stack([u.ravel(), v.ravel()])
    code = "return #run:rerun { field = run.field:with { flow = flow } }.classes"
    ours = case.lua(code, setup="local run = nf.flows(points, flow)", result="value", points=points, flow=flow)
    assert ours == case.peer("NumPy slices", lambda: numpy_classes(u, v)[0])

SPARSE = "local graph = nf.aggregate(x, nf.near.radius(0.002)); local classes = nf.classify(graph)"

if case := harness.case("Lua predicate, 2e5 points", target=2):
    x = np.random.default_rng(1).random((200_000, 2))
    code = "return graph:filter(function(i, j) return height[j] > height[i] end).link_count"
    ours = case.lua(code, setup=SPARSE + "; local height = x:column(2)", result="value", x=x)
    pairs, height = cKDTree(x).query_pairs(0.002, output_type="ndarray"), x[:, 1]
    links = np.concatenate([pairs, pairs[:, ::-1]]).tolist()
    assert ours == case.peer("Python", lambda: sum(map(lambda link: height[link[1]] > height[link[0]], links)))

if case := harness.case("Lua shape, 2e5 points", target=2):
    x = np.random.default_rng(1).random((200_000, 2))
    code = "return nf.redescribe(classes, function(members) return { top = height[members]:max() } end)"
    ours = case.lua(code, setup=SPARSE + "; local height = x:column(2)", result="value.features.top:sum()", x=x)
    labels, height = components(len(x), *cKDTree(x).query_pairs(0.002, output_type="ndarray").T)[1], x[:, 1]

    def python_tops() -> list[float]:
        groups = np.split(np.argsort(labels), np.cumsum(np.bincount(labels))[:-1])
        return [height[members].max() for members in groups]

    assert np.isclose(ours, np.sum(case.peer("Python", python_tops)))
