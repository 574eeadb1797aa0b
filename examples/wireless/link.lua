-- The simulator of a two-antenna link, how to read its output, and the closed form that it should agree with.
local nf = require "nearfield"

local link = {}

local folder = debug.getinfo(1, "S").source:match("^@(.*/)") or ""

--- Compiles the simulator into the working folder, and returns the command that runs it.
---@param bits integer for each run
---@return any command
function link.command(bits)
  local source <close> = assert(io.open(folder .. "alamouti.c"))
  local compiler = assert(io.popen("cc -O2 -x c -o alamouti - -lm", "w"))
  compiler:write(source:read("a"))
  assert(compiler:close(), "cannot compile alamouti.c with cc")
  return nf.command { "./alamouti", "{snr1}", "{snr2}", tostring(bits), "{seed}", timeout = 600 }
end

--- The logarithm of the error rate, and its standard error. No errors in n bits puts the rate below 3/n.
---@param run { errors: number, bits: number, sd: number }
---@return number|table value, number? error
function link.log_rate(run)
  if run.errors == 0 then return { below = math.log(3 / run.bits, 10) } end
  return math.log(run.errors / run.bits, 10), run.sd / run.errors / math.log(10)
end

--- The exact probability of a bit error at each row of two signal-to-noise ratios in dB.
---@param points nearfield.Array
---@return nearfield.Array
function link.exact(points)
  local g1, g2 = 10 ^ (points:column(1) / 10), 10 ^ (points:column(2) / 10)
  local m1, m2 = (g1 / (1 + g1)):sqrt(), (g2 / (1 + g2)):sqrt()
  return (1 + m1 * m2 / (m1 + m2)) / (2 * (1 + g1) * (1 + m1) * (1 + g2) * (1 + m2))
end

return link
