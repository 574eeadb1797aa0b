"""Minimisation beside SMT's EGO: the time of a pick, and how far above the minimum each ends, over 20 seeds.

Both start from as many runs and have the same budget. EGO_RESULTS names a folder that keeps EGO's lines.
"""

import os
import subprocess
from pathlib import Path

import harness
import kriging
import numpy

SEEDS = 20
CASES = [("branin", 2, 8, 25), ("camel", 2, 8, 25), ("hartmann", 3, 10, 30)]

OURS = """
local f, over, misses = nf.functions[name], {}, nf.zeros(seeds)
if f.dimension ~= dimension then f = f:with { dimension = dimension } end
for j, axis in ipairs(f.names) do over[axis] = nf.range(f.low[j], f.high[j]) end
for seed = 1, seeds do
  local found = nf.sample { over = over, run = f, goal = nf.goal.minimum(), start = start, budget = budget,
    seed = seed }
  misses[seed] = found.runs:column("value"):min()
end
return nf.stack { misses, { f.minima[1].value } }
"""


def ego(*arguments: str | int) -> numpy.ndarray:
    """For each seed, the seconds of a pick and the least value."""
    words = [str(argument) for argument in arguments]
    path = Path(os.environ.get("EGO_RESULTS", harness.scratch(""))) / "-".join(words)
    if not path.exists():
        program = [f"{kriging._prefix('SMT')}/bin/python", "-P", harness.ROOT / "scripts/bench/lib/ego.py"]
        path.write_bytes(subprocess.run([*program, *words], check=True, stdout=subprocess.PIPE).stdout)
    return numpy.loadtxt(path)


for name, dimension, start, budget in CASES:
    if case := harness.case(f"a pick, {name}, {budget} runs", target=10, repeats=1):
        inputs = {"name": name, "dimension": dimension, "start": start, "budget": budget, "seeds": SEEDS}
        *ours, least = case.lua(OURS, result="value", **inputs)
        case.seconds /= SEEDS * (budget - start)
        seconds, theirs = ego(name, start, budget, SEEDS).T
        case.peer_seconds("SMT EGO", seconds.mean())
        for who, found in {"Nearfield": numpy.array(ours), "SMT EGO": theirs}.items():
            print(f"{name}, {who}: {numpy.median(found) - least:.2g} above the least, at worst {found.max() - least:.2g}")
