"""Ten times the usual size, beside ten runs at the usual size. Caches alone make the large run up to twice as slow."""

import harness

SITES = 'x = nf.random(1):uniform(n, 2); y = (7 * x):sin():sum("rows") + 0.1 * nf.random(2):normal(n)'
FIELD = """local axis = nf.linspace(0, 20, math.floor(n ^ 0.5))
    x = nf.grid { axis, axis }; y = x:column(1):sin() * x:column(2):cos()"""
FRAME = "frame = nf.frame { key = nf.random(1):integers(1, n // 10, n), value = nf.random(2):normal(n) }"

for name, usual, setup, code in [
    ("write and read CSV", 10**6, FRAME, "nf.write(path, frame); nf.read(path)"),
    ("group and sort", 10**6, FRAME, 'frame:group("key"):mean(); frame:sort("value")'),
    ("neighbours", 500_000, SITES, "nf.knn(x, { k = 5 })"),
    ("test with regions", 20_000, SITES, "nf.twosample(x, nf.random(3):uniform(n, 2)):regions()"),
    ("graph and search", 200_000, SITES, "nf.aggregate(x, nf.near.k(6)):symmetrize():search(1)"),
    ("flow bundles", 10**6, FIELD + "; flow = nf.gradient(x, y)", "return nf.flows(x, flow).bundles"),
    ("contours", 10**6, FIELD, "nf.contours(x, y)"),
    ("pockets on a grid", 10**6, FIELD, "nf.pockets(x, y)"),
    ("pockets of noisy points", 100_000, SITES, "nf.pockets(x, y)"),
    ("kriging with its summary", 20_000, SITES, "tostring(nf.krige(x, y))"),
    ("a picture of points", 10**6, SITES, 'nf.plot.points(x):save(path .. ".png")'),
]:
    if case := harness.case(f"{name}, ten times {usual:,}", target=0.5, repeats=1):
        case.lua(code, setup, n=usual, path=harness.scratch("growth.csv"))
        case.peer_seconds(f"ten runs in {case.peak_bytes / 1e6:.0f} MB", 10 * case.seconds)
        case.lua(code, setup, n=10 * usual, path=harness.scratch("growth.csv"))
