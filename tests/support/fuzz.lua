local fuzz = {}

local TOKENS = { ",", ";", "\t", " ", "\n", "\r", '"', "'", "#", "\0", "\255", "\xFF\xFE", "-", ".", "e", "0", "9",
  "99999999999999999999", "1e999", "NA", "(", ")", "[", "]", "{", "}", ":", "null", "U", "S", "V", "f2", "True" }

--- The text with a few random insertions, cuts, repeats and replacements.
function fuzz.mutate(text)
  for _ = 1, math.random(4) do
    local at, kind = math.random(#text + 1), math.random(6)
    local before, token = text:sub(1, at - 1), TOKENS[math.random(#TOKENS)]
    if kind == 1 then
      text = before .. token .. text:sub(at)
    elseif kind == 2 then
      text = before .. text:sub(at + math.random(20))
    elseif kind == 3 then
      text = before .. text:sub(at, at + math.random(40)):rep(math.random(3)) .. text:sub(at)
    else
      token = kind == 4 and string.char(math.random(0, 255)) or token
      text = before .. token .. text:sub(at + #token)
    end
  end
  return text
end

--- How many cases to try: NEARFIELD_FUZZ_TIMES multiplies the usual number.
function fuzz.fuzz_cases(usual)
  return usual * (tonumber(os.getenv "NEARFIELD_FUZZ_TIMES") or 1)
end

--- Whether an error is Lua's own, raised inside the library, and not a message for the user.
function fuzz.is_internal(message)
  return type(message) ~= "string" or message:find("attempt to ") or message:find("bad argument")
    or message:gsub("%S*tests/[%w_/]+%.lua:%d+:", ""):find("nearfield/[%w_/]+%.lua:%d+:") or false
end

return fuzz
