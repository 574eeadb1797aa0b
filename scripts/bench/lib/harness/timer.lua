-- Times the job written by program.py. The last line printed has the seconds, peak bytes and any number.
local nf = require "nearfield"

local globals = setmetatable({ nf = nf }, { __index = _G })
local job = assert(loadfile(arg[1], "t", globals))()
for name, input in pairs(job.inputs) do globals[name] = input end

local function compile(code, name)
  return assert(load(code, "=" .. name, "t", globals))
end

local function peak_bytes()
  local status <close> = assert(io.open("/proc/self/status"))
  return tonumber(status:read("a"):match("VmHWM:%s*(%d+)")) * 1024
end

-- One chunk, so that the timed code sees the locals of the set-up.
local timed = compile(job.setup .. "\nreturn function() " .. job.code .. "\nend", "code")()
local clock = nf.clock
local best, count, started = math.huge, 0, clock()
repeat
  globals.value = nil
  collectgarbage()
  local before = clock()
  globals.value = timed()
  local now = clock()
  best, count = math.min(best, now - before), count + 1
  local spent = now - started
until job.repeats == 1 or spent > job.most or count >= job.repeats and spent > job.least

local line = ("\n%.9g %d"):format(best, peak_bytes())
if job.result then
  local result = compile("return " .. job.result, "result")()
  if type(result) == "number" then
    line = line .. (" %.17g"):format(result)
  else
    nf.write(job.saved, nf.array(result))
  end
end
print(line)
