"""Trivial commands beside GNU parallel with a job log, and a study of 100,000 Lua runs."""

import os
import subprocess
import tempfile

import harness

COMMANDS = 2000
FOLDER = harness.scratch("studies")
os.makedirs(FOLDER, exist_ok=True)


def parallel() -> None:
    """Runs the commands with a new job log."""
    log = os.path.join(tempfile.mkdtemp(dir=FOLDER), "log")
    words = ["parallel", "--will-cite", f"-j{harness.threads()}", "--joblog", log, "/bin/echo", ":::"]
    subprocess.run([*words, *map(str, range(1, COMMANDS + 1))], check=True, stdout=subprocess.PIPE)


SWEEP = """made = (made or 0) + 1
return nf.sweep { over = { x = nf.integers(1, count) }, run = nf.command { "/bin/echo", "{x}" },
  study = ("%s/%d.study"):format(folder, made) }"""

for name, setup in {"": "", ", holding 1 GB": "held = nf.random(1):uniform(1 << 27)"}.items():
    if case := harness.case(f"{COMMANDS} commands{name}", target=3):
        total = case.lua(SWEEP, setup=setup, result='value:column("value"):sum()', count=COMMANDS,
                         folder=tempfile.mkdtemp(dir=FOLDER))
        assert total == COMMANDS * (COMMANDS + 1) / 2
        case.peer("GNU parallel", parallel, repeats=1)

STUDY = os.path.join(FOLDER, "large.study")
LARGE = f"""nf.sweep {{ over = {{ x = nf.integers(1, 1000), y = nf.range(0, 1, 100) }}, study = "{STUDY}",
  run = function(p) return p.x * p.y end }}"""

for name, arguments, repeats in [
    ("first start", ["-e", LARGE], 1),
    ("resume", ["-e", LARGE], 2),
    ("status", ["status", STUDY], 3),
    ("export", ["export", STUDY], 2),
]:
    if case := harness.case(f"100,000 Lua runs, {name}", repeats=repeats):
        if name != "first start" and not os.path.exists(STUDY):
            subprocess.run([harness.PROGRAM, "-e", LARGE], check=True)
        case.command(*arguments)
