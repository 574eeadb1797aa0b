"""The table of ratios, worst first, as Markdown."""

import math
from collections.abc import Iterator

from . import Case


def _duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{_figure(seconds / size)} {unit}"
    return f"{_figure(seconds * 1e6)} µs"


def _figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def _comparisons(case: Case) -> Iterator[tuple[str | None, float | None]]:
    """Pairs of a peer's name and the target against it."""
    shared = [name for name in case.peers if name not in case.targets]
    if shared or not case.peers:
        yield min(shared, key=case.peers.get, default=None), case.target
    yield from case.targets.items()


def _row(case: Case, peer: str | None, target: float | None) -> tuple[float, list[str]]:
    """The margin over the target, and the cells."""
    memory = f"{case.peak_bytes / 1e6:.0f} MB" if case.peak_bytes else ""
    cells = [case.name, _duration(case.seconds), memory]
    if peer is None:
        return math.inf, cells + ["", "", ""]
    ratio = case.peers[peer] / case.seconds
    verdict = "" if target is None else f"{target:g}×" + (" MISSED" if ratio < target else "")
    cells += [f"{peer} {_duration(case.peers[peer])}", f"{_figure(ratio)}×", verdict]
    return ratio / (target or 1), cells


def table(cases: list[Case]) -> str:
    ranked = sorted(_row(case, *pair) for case in cases if case.seconds for pair in _comparisons(case))
    rows = [["Case", "Nearfield", "Peak memory", "Peer", "Speed-up", "Target"], *(cells for _, cells in ranked)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
