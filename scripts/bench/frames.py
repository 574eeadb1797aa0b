"""Frames beside pandas: choosing, sorting, grouping, joining, and conversion from and to tables."""

import harness
import numpy
import pandas

random = numpy.random.default_rng(1)
SETUP = """
frame, labels = nf.read(path), nf.read(labels_path)
lists = { run = frame:column("run"):totable(), x = frame:column("x"):totable(), class = frame:column("class") }
"""
RECORDS = "records = frame:totable()"


def time_size(rows: int) -> None:
    frame = pandas.DataFrame(
        {
            "run": random.integers(0, rows // 20, rows),
            "class": random.choice(["barrel", "endcap", "gap"], rows),
            "x": random.normal(size=rows),
            "y": random.normal(size=rows),
        }
    )
    labels = pandas.DataFrame({"run": numpy.arange(rows // 20), "energy": random.normal(size=rows // 20)})
    lists = frame[["run", "x", "class"]].to_dict("list")
    records = frame.to_dict("records")
    paths = {"path": harness.scratch("frame.csv"), "labels_path": harness.scratch("labels.csv")}
    frame.to_csv(paths["path"], index=False)
    labels.to_csv(paths["labels_path"], index=False)
    jobs = {
        "where, by text": ("frame:where { class = 'gap' }", lambda: frame[frame["class"] == "gap"]),
        "where, by mask": ("frame:where(frame:column('x'):gt(0))", lambda: frame[frame["x"] > 0]),
        "sort by a number": ("frame:sort('x')", lambda: frame.sort_values("x")),
        "sort by text and integer": ("frame:sort { 'class', 'run' }", lambda: frame.sort_values(["class", "run"])),
        "means by integer": ("frame:group('run'):mean()", lambda: frame.groupby("run")[["x", "y"]].mean()),
        "means by text": ("frame:group('class'):mean()", lambda: frame.groupby("class").mean()),
        "means by both": ("frame:group { 'class', 'run' }:mean()", lambda: frame.groupby(["class", "run"]).mean()),
        "join": ("frame:join(labels)", lambda: frame.merge(labels, how="left")),
        "from lists": ("nf.frame(lists)", lambda: pandas.DataFrame(lists)),
        "from records": ("nf.frame(records)", lambda: pandas.DataFrame(records)),
        "to records": ("frame:totable()", lambda: frame.to_dict("records")),
    }
    for name, (code, peer) in jobs.items():
        if case := harness.case(f"{name}, {rows:,} rows", target=1):
            setup = SETUP + (RECORDS if "records" in code else "")
            count = case.lua("return " + code, setup=setup, result="#value", **paths)
            assert count == len(case.peer("pandas", peer))


for size in (200, 300_000):
    time_size(size)
