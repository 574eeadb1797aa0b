"""Proximity graphs, hulls, regions, gradients, contours and pockets beside their Python peers."""

import contourpy
import harness
import numpy as np
from scipy import ndimage, sparse, spatial
from scipy.sparse.csgraph import minimum_spanning_tree
from skimage import measure, morphology, segmentation

random = np.random.default_rng(1)


def delaunay_edges(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    offsets, ends = spatial.Delaunay(x).vertex_neighbor_vertices
    starts = np.repeat(np.arange(len(x)), np.diff(offsets))
    return starts[starts < ends], ends[starts < ends]


def gabriel_count(x: np.ndarray) -> int:
    a, b = delaunay_edges(x)
    nearest = spatial.cKDTree(x).query((x[a] + x[b]) / 2, workers=harness.threads())[1]
    return int(((nearest == a) | (nearest == b)).sum())


def spanning_length(x: np.ndarray) -> float:
    if x.shape[1] > 3:
        return minimum_spanning_tree(np.triu(spatial.distance.cdist(x, x))).sum()
    a, b = delaunay_edges(x)
    lengths = np.linalg.norm(x[a] - x[b], axis=1)
    return minimum_spanning_tree(sparse.coo_matrix((lengths, (a, b)), (len(x), len(x)))).sum()


def wavy(lines: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    axis = np.linspace(-1, 1, lines)
    x, y = np.meshgrid(axis, axis)
    return axis, np.column_stack([x.ravel(), y.ravel()]), np.sin(9 * x + 3 * y * y) * np.cos(7 * y) + x / 3


for count, dimension, target in [(1_000_000, 2, 2), (1000, 2, 2), (100_000, 3, 2), (3000, 4, 2)]:
    if case := harness.case(f"Delaunay, {count:,} in {dimension}-D", target, repeats=1 if count > 1000 else 3):
        x = random.uniform(size=(count, dimension))
        case.lua("return nf.aggregate(x, nf.near.delaunay())", x=x)
        case.peer("SciPy Delaunay", lambda: spatial.Delaunay(x))

for count, dimension in [(200_000, 2), (1500, 5)]:
    if case := harness.case(f"Gabriel, {count:,} in {dimension}-D", 2, repeats=1):
        x = random.normal(size=(count, dimension))
        ours = case.lua("return nf.aggregate(x, nf.near.gabriel())", result="value.link_count / 2", x=x)
        assert ours == case.peer("SciPy Delaunay, cKDTree", lambda: gabriel_count(x))

if case := harness.case("relative neighbours, 200,000 in 2-D", 2, repeats=1):
    x = random.normal(size=(200_000, 2))
    case.lua("return nf.aggregate(x, nf.near.relative())", x=x)
    case.peer("SciPy Delaunay alone", lambda: spatial.Delaunay(x))

for count, dimension in [(200_000, 2), (3000, 10)]:
    if case := harness.case(f"spanning tree, {count:,} in {dimension}-D", 2, repeats=1):
        x = random.normal(size=(count, dimension)) + 6 * random.integers(0, 3, (count, 1))
        ours = case.lua("return nf.aggregate(x, nf.near.spanning())", result="value:length():sum() / 2", x=x)
        assert np.isclose(ours, case.peer("SciPy minimum_spanning_tree", lambda: spanning_length(x)))

for dimension, classes in [(2, 1), (3, 1), (2, 2000)]:
    count = 1_000_000 if classes == 1 else 100_000
    if case := harness.case(f"hulls, {count:,} in {dimension}-D, {classes} classes", 2):
        x, labels = random.uniform(size=(count, dimension)), np.arange(count) * classes // count + 1
        case.lua("return nf.redescribe(classes, nf.shape.hull)", "classes = nf.classes(x, labels)", x=x, labels=labels)
        case.peer("SciPy ConvexHull", lambda: [spatial.ConvexHull(part).volume for part in np.split(x, classes)])

axis, x, z = wavy(1000)
FIELD = "field = nf.field(x, { z = z })"

if case := harness.case("gradient, 1000×1000 field", 2):
    case.lua('return nf.gradient(field, "z")', FIELD, x=x, z=z.ravel())
    case.peer("NumPy gradient", lambda: np.gradient(z, axis[1] - axis[0]))

if case := harness.case("contours, 1000×1000 field, 10 levels", 2):
    levels = np.linspace(-1, 1, 10)
    case.lua('return nf.contours(field, "z", { levels = levels })', FIELD, x=x, z=z.ravel(), levels=levels)
    case.peer("contourpy", lambda: contourpy.contour_generator(axis, axis, z).multi_lines(levels))
    case.peer("scikit-image", lambda: [measure.find_contours(z, level) for level in levels])

if case := harness.case("regions, 1000×1000 field", 2):
    labels = measure.label(np.floor(2 * z).astype(int) + 10, connectivity=1)
    setup = "classes = nf.classes(x, labels)"
    case.lua("return nf.redescribe(classes, nf.shape.region)", setup, x=x, labels=labels.ravel())
    case.peer("scikit-image", lambda: [(r.area, r.perimeter, r.euler_number) for r in measure.regionprops(labels)])

for name, values in {"clean": z, "noisy": z + random.normal(0, 0.02, z.shape)}.items():
    if case := harness.case(f"pockets with basins, 1000×1000, {name}", 2, repeats=2):
        case.lua("return nf.pockets(x, z)", x=x, z=values.ravel())
        case.peer(
            "scikit-image h_minima, watershed",
            lambda: segmentation.watershed(values, ndimage.label(morphology.h_minima(values, 0.1))[0], 2),
        )

for dimension in (2, 6):
    if case := harness.case(f"pockets of one field on a landscape, 4000 in {dimension}-D"):
        x = random.uniform(size=(4000, dimension))
        setup = "landscape = nf.landscape(x)"
        case.lua("return landscape:pockets(z, { noise = 0 })", setup, x=x, z=np.sin(7 * x).sum(axis=1))
