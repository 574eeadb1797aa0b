--- Results as bytes. A worker writes each to a file before it tells anyone, so that it outlives the driver.
local native = require "nearfield.native.run"

local journal = {}

local LAYOUT = "<jjdds4s4s4s4s4"
local DIGEST_BYTES = 32

---@param result nearfield.Result
---@return string
function journal.encode(result)
  local body = LAYOUT:pack(result.id or 0, result.attempt or 0, result.started or 0, result.seconds or 0,
    result.status, result.reason or "", result.outputs or "", result.host or "", result.folder or "")
  return ("<s4"):pack(body) .. native.digest(body)
end

---@param text string
---@return string?
local function unless_empty(text)
  return text ~= "" and text or nil
end

--- Adds to a list the whole results at the start of some bytes, and returns how many bytes they took.
---@param bytes string
---@param results nearfield.Result[]
---@return integer
function journal.decode(bytes, results)
  local used = 0
  while used + 4 <= #bytes do
    local body_end = used + 4 + ("<I4"):unpack(bytes, used + 1)
    local body = bytes:sub(used + 5, body_end)
    if native.digest(body) ~= bytes:sub(body_end + 1, body_end + DIGEST_BYTES) then break end
    local id, attempt, started, seconds, status, reason, outputs, host, folder = LAYOUT:unpack(body)
    results[#results + 1] = {
      id = id, attempt = attempt, started = started, seconds = seconds, status = status,
      reason = unless_empty(reason), outputs = unless_empty(outputs), host = unless_empty(host),
      folder = unless_empty(folder),
    }
    used = body_end + DIGEST_BYTES
  end
  return used
end

--- The whole results in a file; none if it is absent.
---@param path string
---@return nearfield.Result[]
function journal.read(path)
  local file <close>, results = native.open(path, "read"), {}
  journal.decode(file and native.read(file, 0) or "", results)
  return results
end

return journal
