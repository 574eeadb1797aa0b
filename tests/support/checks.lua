local assert = require "luassert"

local checks = {}

local function plain(value)
  local convertible = type(value) == "userdata" or type(value) == "table" and getmetatable(value)
  return convertible and value.totable and value:totable() or value
end

local function show(value)
  return math.type(value) == "float" and ("%.17g"):format(value) or tostring(value)
end

local function difference(expected, actual, tolerance, place)
  expected, actual = plain(expected), plain(actual)
  if type(expected) == "table" and type(actual) == "table" then
    if #expected ~= #actual then return ("%s has %d items, not %d"):format(place, #actual, #expected) end
    for key, item in pairs(expected) do
      local found = difference(item, actual[key], tolerance, ("%s[%s]"):format(place, key))
      if found then return found end
    end
    return nil
  end
  if expected == actual or expected ~= expected and actual ~= actual then return nil end
  if type(expected) == "number" and type(actual) == "number" and math.abs(expected) < math.huge then
    local allowed = (tolerance.absolute or 0) + (tolerance.relative or 0) * math.abs(expected)
    if math.abs(actual - expected) <= allowed then return nil end
  end
  return ("%s is %s, not %s"):format(place, show(actual), show(expected))
end

--- Asserts that numbers, nested lists or arrays agree. NaN matches only NaN.
--- `tolerance` is an absolute one (1e-12 by default) or `{ absolute =, relative = }`.
function checks.close(expected, actual, tolerance)
  if type(tolerance) ~= "table" then tolerance = { absolute = tolerance or 1e-12 } end
  local found = difference(expected, actual, tolerance, "the value")
  if found then error(found, 2) end
end

--- Asserts that `text` holds `part`, taken literally.
function checks.contains(text, part)
  if not tostring(text):find(part, 1, true) then error(("expected %q in:\n%s"):format(part, text), 2) end
end

--- Asserts that `body` raises an error that holds each of the given texts, and returns the message.
function checks.fails(body, ...)
  local ok, message = pcall(body)
  assert.is_false(ok, "expected an error")
  for _, part in ipairs { ... } do checks.contains(message, part) end
  return message
end

local function run_labelled(label, body, ...)
  local ok, failure = xpcall(body, function(raised)
    if type(raised) == "table" and raised.message then raised = raised.message end
    return debug.traceback(("%s: %s"):format(label, raised), 2)
  end, ...)
  if not ok then error(failure, 0) end
end

--- Calls `body(seed)` for seeds 1 to `cases`, with math.random seeded alike. A failure names its seed.
function checks.property(cases, body)
  for seed = 1, cases do
    math.randomseed(seed)
    run_labelled("with seed " .. seed, body, seed)
  end
end

--- Calls `body(level)` on each vector level that this processor has.
function checks.each_level(body)
  local nf = require "nearfield"
  local original = nf.vector_level()
  local _ <close> = setmetatable({}, { __close = function() nf.vector_level(original) end })
  for _, level in ipairs { "baseline", "avx2", "avx512" } do
    if level == original or pcall(nf.vector_level, level) then
      nf.vector_level(level)
      run_labelled("on level " .. level, body, level)
    end
  end
end

--- Returns what `body()` returns when run on `count` threads.
function checks.with_threads(count, body)
  local nf = require "nearfield"
  local original = nf.threads()
  local _ <close> = setmetatable({}, { __close = function() nf.threads(original) end })
  nf.threads(count)
  return body()
end

return checks
