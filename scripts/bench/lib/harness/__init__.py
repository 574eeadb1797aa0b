"""Times Nearfield beside its peers. A suite is a plain script:

    import harness

    if case := harness.case("knn, 20,000 points", target=2):
        x = numpy.random.default_rng(1).normal(size=(20_000, 4))
        case.lua("return nf.knn(x, { k = 5 })", x=x)
        case.peer("cKDTree", lambda: cKDTree(x).query(x, 6, workers=harness.threads()))
"""

import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import program
from .program import PROGRAM, ROOT

__all__ = ["PROGRAM", "ROOT", "best_time", "case", "compile_peer", "scratch", "threads"]

# A quick call is repeated for at least this long, and a slow one is not repeated past the limit.
LEAST_SECONDS = 0.2
MOST_SECONDS = 5.0
# Idle threads spin for a moment, which would slow whatever is timed next.
SETTLE_SECONDS = 0.1

cases = []
wanted = []


def threads() -> int:
    """The thread count to give a peer that does not read OMP_NUM_THREADS."""
    return int(os.environ["OMP_NUM_THREADS"])


def scratch(name: str) -> str:
    """A path in a folder that is removed after the run."""
    return str(program.scratch_folder() / name)


def compile_peer(source: str, *flags: str) -> str:
    """Builds a C++ file in scripts/bench/ for this processor, and returns the result's path."""
    output = scratch(os.path.basename(source) + ".out")
    command = ["g++", "-O3", "-march=native", "-fopenmp", ROOT / "scripts/bench" / source]
    subprocess.run([*command, "-o", output, *flags], check=True)
    return output


def best_time(call: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """The least seconds of several calls, and the last result."""
    best, count, started = float("inf"), 0, time.perf_counter()
    while True:
        before = time.perf_counter()
        result = call()
        now = time.perf_counter()
        best, count, spent = min(best, now - before), count + 1, now - started
        if repeats == 1 or spent > MOST_SECONDS or count >= repeats and spent > LEAST_SECONDS:
            return best, result


@dataclass
class Case:
    name: str
    target: float | None
    repeats: int
    seconds: float | None = None
    peak_bytes: int | None = None
    peers: dict = field(default_factory=dict)
    targets: dict = field(default_factory=dict)

    def lua(self, code: str, /, setup: str = "", result: str | None = None, **inputs: object) -> Any:
        """Times `code` in the real program, after `setup`, with `nf` and the inputs as globals.

        Arrays, numbers, text, lists and dicts arrive exactly. `result` is a Lua expression over `value`,
        which is what `code` returned; its number or array is returned, to check against a peer's.
        """
        limits = {"repeats": self.repeats, "least": LEAST_SECONDS, "most": MOST_SECONDS}
        time.sleep(SETTLE_SECONDS)
        self.seconds, self.peak_bytes, value = program.time_lua(code, setup, result, inputs, limits)
        return value

    def command(self, *arguments: object) -> str:
        """Times a whole run of the program, and returns what it printed."""
        self.seconds, output = best_time(lambda: program.output(*arguments), self.repeats)
        return output

    def peer(
        self, name: str, call: Callable, /, repeats: int | None = None, factor: float = 1, target: float | None = None
    ) -> Any:
        """Times `call()` and returns its result. `factor` scales up a peer that does part of the job.

        The fastest peer is held against the case's target. A peer with its own target gets its own row.
        """
        time.sleep(SETTLE_SECONDS)
        seconds, result = best_time(call, repeats or self.repeats)
        self.peer_seconds(name, seconds * factor, target)
        return result

    def peer_seconds(self, name: str, seconds: float, target: float | None = None) -> None:
        """Records a peer that timed itself."""
        self.peers[name] = seconds
        if target is not None:
            self.targets[name] = target


def case(name: str, target: float | None = None, repeats: int = 3) -> Case | None:
    """A new case, or None if --only leaves it out. `target` is the least speed-up that will do."""
    if wanted and not any(text in name for text in wanted):
        return None
    cases.append(Case(name, target, repeats))
    return cases[-1]
