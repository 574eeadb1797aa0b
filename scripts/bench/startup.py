"""Start-up may take ten times that of the stock interpreter, which is a speed-up of 0.1."""

import subprocess

import harness

recipe = harness.scratch("recipe.lua")
with open(recipe, "w") as file:
    file.write('local nf = require "nearfield"\nprint(nf.array { 1, 2 } * nf.parameters { r = 1.5 }.r)\n')

for name, arguments in {
    "nothing": ["-e", ""],
    "one array": ["-e", 'print(require("nearfield").array { 1, 2 }:sum())'],
    "a recipe with a parameter and an array": [recipe, "--r", "2"],
}.items():
    if case := harness.case(f"start-up, {name}", target=0.1, repeats=100):
        case.command(*arguments)
        case.peer("lua5.4", lambda: subprocess.run(["lua5.4", "-e", ""], check=True, stdout=subprocess.PIPE))
