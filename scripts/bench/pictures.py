"""Pictures of few and of many marks, saved as PNG, beside Matplotlib."""

import harness
import matplotlib
import numpy

matplotlib.use("agg")
from matplotlib import pyplot  # noqa: E402

generator = numpy.random.default_rng(1)
path = harness.scratch("picture.png")


def draw(method: str, *arguments: object, **options: object) -> None:
    figure, axes = pyplot.subplots(figsize=(6, 4), dpi=200)
    getattr(axes, method)(*arguments, **options)
    figure.savefig(path)
    pyplot.close(figure)


for count in (1000, 1_000_000):
    x, y = generator.normal(size=(2, count))
    walk = y.cumsum()
    cells = generator.normal(size=(int(count**0.5),) * 2)
    pictures = {
        "points": ("points(x, y)", lambda: draw("plot", x, y, ".", markersize=1)),
        "coloured points": ("points(x, y, { values = x })", lambda: draw("scatter", x, y, s=1, c=x)),
        "a line": ("lines(nf.sequence(#walk), walk)", lambda: draw("plot", walk)),
        "a histogram": ("histogram(x, { bins = 50 })", lambda: draw("hist", x, 50)),
        "a heat map": ("heatmap(cells)", lambda: draw("imshow", cells)),
    }
    for name, (layer, peer) in pictures.items():
        if case := harness.case(f"{name}, {count:,} values", target=1):
            case.lua(f"nf.plot.{layer}:save(path)", path=path, x=x, y=y, walk=walk, cells=cells)
            case.peer("Matplotlib", peer)
