"""Reading and writing CSV, .npy, JSON and HDF5, beside pandas, NumPy and h5py."""

import json
import os

import h5py
import harness
import numpy
import pandas

random = numpy.random.default_rng(1)


def table(kind: str, rows: int) -> pandas.DataFrame:
    """Eight columns: every digit of a double, tiny doubles, or rounded values with integers and text."""
    frame = pandas.DataFrame(random.normal(size=(rows, 8)), columns=list("abcdefgh"))
    if kind == "tiny doubles":
        return frame * 1e-30
    if kind == "mixed":
        frame = (frame * 30).round(4)
        frame["a"] = random.integers(0, 10**9, rows)
        frame["h"] = random.choice(["barrel", "endcap", "gap"], rows)
    return frame


def time_csv(kind: str, rows: int) -> None:
    path, copy = harness.scratch("table.csv"), harness.scratch("copy.csv")
    reading = harness.case(f"read CSV, {rows:,} × 8, {kind}", target=2)
    writing = harness.case(f"write CSV, {rows:,} × 8, {kind}", target=2)
    if not (reading or writing):
        return
    frame = table(kind, rows)
    frame.to_csv(path, index=False)
    if reading:
        ours = reading.lua("return nf.read(path)", result="value:column('b')", path=path)
        assert numpy.array_equal(ours, frame["b"])
        reading.peer("pandas", lambda: pandas.read_csv(path))
    if writing:
        code = "os.remove(copy); nf.write(copy, frame)"
        writing.lua(code, setup="frame = nf.read(path)", path=path, copy=copy)
        assert open(path).read() == open(copy).read()
        writing.peer("pandas", lambda: (os.remove(copy), frame.to_csv(copy, index=False)))


def time_binary(rows: int) -> None:
    matrix = random.normal(size=(rows, 8))
    path = harness.scratch("matrix.npy")
    if case := harness.case(f"read .npy, {rows:,} × 8", target=1):
        numpy.save(path, matrix)
        case.lua("return nf.read(path)", path=path)
        case.peer("NumPy", lambda: numpy.load(path))
    if case := harness.case(f"write .npy, {rows:,} × 8, new file", target=1):
        case.lua("os.remove(path); nf.write(path, matrix)", path=path, matrix=matrix)
        case.peer("NumPy", lambda: (os.remove(path), numpy.save(path, matrix)))
    if case := harness.case(f"write .npy, {rows:,} × 8, over an old file", target=1):
        case.lua("nf.write(path, matrix)", path=path, matrix=matrix)
        case.peer("NumPy", lambda: numpy.save(path, matrix))
    path = harness.scratch("events.h5")
    for name, columns in [("plain", None), ("compound", ["b", "e", "g"])]:
        if case := harness.case(f"read HDF5, {rows:,} × 8, {name}", target=1):
            with h5py.File(path, "w") as file:
                file["x"] = numpy.rec.fromarrays(matrix.T, names=list("abcdefgh")) if columns else matrix
            case.lua("return nf.read(path, { columns = columns })", path=path, columns=columns)
            case.peer("h5py", lambda: read_hdf5(path, columns))


def read_hdf5(path: str, columns: list[str] | None) -> numpy.ndarray:
    with h5py.File(path) as file:
        return file["x"].fields(columns)[:] if columns else file["x"][:]


for size in (100, 200_000):
    for content in ("doubles", "mixed"):
        time_csv(content, size)
time_csv("tiny doubles", 50_000)
for size in (100, 1_000_000):
    time_binary(size)

if case := harness.case("read JSON, 50,000 × 8", target=1):
    saved = harness.scratch("table.json")
    with open(saved, "w") as stream:
        json.dump(table("doubles", 50_000).to_dict("list"), stream)
    case.lua("return nf.read(path)", path=saved)
    case.peer("pandas", lambda: pandas.read_json(saved, precise_float=True))
