"""What the whole test costs beside the engine's part of it, and what reuse saves for many trial samples."""

import harness
import numpy

random = numpy.random.default_rng(1)
ENGINE = """local pool <close> = require("nearfield.native.twosample").pool(b, t, { name = "bench", k = 5 })
    return pool:observed(), pool:null(1, 1, 1000)"""


def beside_own(case: harness.Case, name: str, own: str, code: str, **inputs: object) -> None:
    """Times `code` against other code of ours."""
    case.lua(own, **inputs)
    case.peer_seconds(name, case.seconds)
    case.lua(code, **inputs)


for name, size, dimension, repeats in [("20,000", 20_000, 2, 10), ("a million", 1_000_000, 4, 1)]:
    if case := harness.case(f"two-sample test, {name} in each sample, {dimension}-D", repeats=repeats):
        b, t = random.normal(size=(2, size, dimension))
        beside_own(case, "the engine alone", ENGINE, "return nf.twosample(b, t)", b=b, t=t)

if case := harness.case("two-sample test, 20,000 in each sample, one decimal", repeats=10):
    b, t = random.normal(size=(2, 20_000, 2))
    case.lua("return nf.twosample(b, t)", b=b, t=t)
    case.peer_seconds("unrounded", case.seconds)
    case.lua("return nf.twosample(b, t)", b=b.round(1), t=t.round(1))

if case := harness.case("50 trial samples of 2000 against 20,000, 4-D", repeats=1):
    code = """local trials = {} for i = 1, 50 do trials[i] = t:slice(i, -1, 50) end
        return nf.twosamples(b, trials, { reuse = %s })"""
    b, t = random.normal(size=(20_000, 4)), random.normal(size=(100_000, 4))
    beside_own(case, "without reuse", code % "false", code % "true", b=b, t=t)
