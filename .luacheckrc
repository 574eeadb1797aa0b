std = "lua54"
codes = true

files["tests"] = { std = "+busted" }
-- Stubs declare arguments without using them, and a function type cannot be broken across lines.
files["lua/types"] = { unused = false, unused_args = false, max_line_length = false }
