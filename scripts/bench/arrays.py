"""Array arithmetic, reductions, selection, sorting and random numbers beside NumPy."""

import harness
import numpy

generator = numpy.random.default_rng(1)

for rows in (1000, 1_000_000):
    a, b = generator.normal(size=(2, rows))
    m = generator.normal(size=(rows, 4))
    index = generator.integers(0, rows, rows)
    labels = generator.integers(0, 100, rows)
    mask = a > 0
    inputs = {"a": a, "b": b, "m": m, "index": index + 1, "labels": labels + 1}
    operations = {
        "a * b + a": ("a * b + a", lambda: a * b + a),
        "exp": ("a:exp()", lambda: numpy.exp(a)),
        "sin": ("a:sin()", lambda: numpy.sin(a)),
        "log of abs": ("a:abs():log()", lambda: numpy.log(numpy.abs(a))),
        "square": ("a ^ 2", lambda: a**2),
        "masks": ("a:gt(0) & b:lt(1)", lambda: (a > 0) & (b < 1)),
        "choose": ("mask:choose(a, b)", lambda: numpy.where(mask, a, b)),
        "sum": ("a:sum()", a.sum),
        "max": ("a:max()", a.max),
        "argmin": ("a:argmin()", a.argmin),
        "std": ("a:std()", lambda: a.std(ddof=1)),
        "median": ("a:median()", lambda: numpy.median(a)),
        "cumsum": ("a:cumsum()", a.cumsum),
        "standardize columns": (
            '(m - m:mean("columns")) / m:std("columns")',
            lambda: (m - m.mean(0)) / m.std(0, ddof=1),
        ),
        "norm of rows": ('m:norm("rows")', lambda: numpy.linalg.norm(m, axis=1)),
        "rows by mask": ("m[mask]", lambda: m[mask]),
        "values by index": ("a[index]", lambda: a[index]),
        "column": ("m:column(2)", lambda: m[:, 1].copy()),
        "beside": ("nf.beside { a, b }", lambda: numpy.column_stack([a, b])),
        "stack": ("nf.stack { m, m }", lambda: numpy.vstack([m, m])),
        "transpose": ("m:transpose()", lambda: m.T.copy()),
        "sort": ("a:sort()", lambda: numpy.sort(a)),
        "order": ("a:order()", lambda: numpy.argsort(a, kind="stable")),
        "unique": ("index:unique()", lambda: numpy.unique(index)),
        "sum by label": ('a:reduce(labels, "sum", 100)', lambda: numpy.bincount(labels, a, 100)),
        "histogram": ("a:histogram { bins = 50 }", lambda: numpy.histogram(a, 50)),
        "covariance": ("m:covariance()", lambda: numpy.cov(m.T)),
        "normal numbers": ("source:normal(#a)", lambda: generator.normal(size=rows)),
        "permutation": ("source:permutation(#a)", lambda: generator.permutation(rows)),
        "to a list": ("m:totable()", m.tolist),
    }
    for name, (code, peer) in operations.items():
        if case := harness.case(f"{name}, {rows:,} rows", target=1):
            used = {key: value for key, value in inputs.items() if key == "a" or key in code}
            case.lua(f"return {code}", setup="mask, source = a:gt(0), nf.random(1)", **used)
            case.peer("NumPy", peer)
    if case := harness.case(f"from a nested list, {rows:,} rows", target=1):
        nested = m.tolist()
        case.lua("return nf.array(nested)", setup="nested = m:totable()", m=m)
        case.peer("NumPy", lambda: numpy.array(nested))
    if case := harness.case(f"a loop over values, {rows:,} rows", target=1):
        case.lua("local a, sum = a, 0 for i = 1, #a do sum = sum + a[i] end return sum", a=a)
        case.peer("NumPy", lambda: sum(a[i] for i in range(rows)))

# Both sides spend their time in OpenBLAS.
for side in (20, 1000):
    m, v = generator.normal(size=(side, side)), generator.normal(size=side)
    tall, symmetric = generator.normal(size=(100 * side, 20)), m + m.T
    for name, (code, peer) in {
        "product": ("m:dot(m)", lambda: m @ m),
        "product with a vector": ("m:dot(v)", lambda: m @ v),
        "solve": ("m:solve(v)", lambda: numpy.linalg.solve(m, v)),
        "least squares": ("tall:solve(tall:column(1))", lambda: numpy.linalg.lstsq(tall, tall[:, 0])),
        "eigen": ("symmetric:eigen()", lambda: numpy.linalg.eigh(symmetric)),
    }.items():
        if case := harness.case(f"{name}, side {side}", target=1):
            case.lua(f"return {code}", m=m, v=v, tall=tall, symmetric=symmetric)
            case.peer("NumPy", peer)
