std = "lua54"
max_line_length = 110
codes = true

files["tests"] = { std = "+busted" }
-- Stubs declare arguments without using them.
files["lua/types"] = { unused = false, unused_args = false }
