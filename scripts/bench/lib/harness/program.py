"""Runs the nearfield program on inputs made in Python."""

import functools
import math
import numbers
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[4]
PROGRAM = str(ROOT / "build/nearfield")


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory(prefix="nearfield-bench.")


def scratch_folder() -> Path:
    return Path(_scratch().name)


def output(*arguments: object) -> str:
    return subprocess.run([PROGRAM, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def _literal(value: Any, folder: str) -> str:
    """Lua source for a value. An array goes through a .npy file."""
    import numpy  # not before the thread count and BLAS kernel are set

    if isinstance(value, numpy.ndarray):
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".npy", delete=False) as file:
            numpy.save(file, value)
        return f"nf.read({_literal(file.name, folder)})"
    if value is None:
        return "nil"
    if isinstance(value, (bool, numpy.bool_)):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(value)
    if isinstance(value, numbers.Real):
        return float(value).hex() if math.isfinite(value) else f"({numpy.sign(numpy.nan_to_num(value))} / 0)"
    if isinstance(value, (str, Path)):
        return '"' + "".join(f"\\{byte}" for byte in os.fsencode(value)) + '"'
    if isinstance(value, dict):
        items = (f"[{_literal(key, folder)}] = {_literal(item, folder)}" for key, item in value.items())
    else:
        items = (_literal(item, folder) for item in value)
    return "{" + ", ".join(items) + "}"


def time_lua(code: str, setup: str, result: str | None, inputs: dict, limits: dict) -> tuple[float, int, Any]:
    """Returns the best seconds, the peak bytes of the process, and the value of `result`."""
    import numpy

    with tempfile.TemporaryDirectory(dir=scratch_folder()) as folder:
        saved = Path(folder, "result.npy")
        job = {"code": code, "setup": setup, "result": result, "saved": saved, "inputs": inputs, **limits}
        path = Path(folder, "job.lua")
        path.write_text("return " + _literal(job, folder))
        seconds, peak, *number = output(Path(__file__).with_name("timer.lua"), path).splitlines()[-1].split()
        value = float(number[0]) if number else numpy.load(saved) if result else None
    return float(seconds), int(peak), value
