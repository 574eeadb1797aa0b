--- The text that a frame prints as.
local summary = require "nearfield.summary"

local SHOWN_COLUMNS_AT_EACH_END, SHOWN_CHARACTERS = 5, 31

---@param value any
---@return any
local function shown(value)
  return type(value) == "string" and summary.line(value, SHOWN_CHARACTERS) or value
end

---@param frame nearfield.Frame
---@return string
return function(frame)
  local names = frame:names()
  local title = ("frame of %s and %s%s"):format(summary.count(#frame, "row"),
    summary.count(#names, "column"), frame:file() and ", from " .. frame:file() or "")
  local rows, positions, hidden = { { "" } }, summary.ends(#frame), {}
  for line, i in ipairs(positions) do rows[line + 1] = { i or "…" } end
  for _, j in ipairs(summary.ends(#names, SHOWN_COLUMNS_AT_EACH_END)) do
    local name = j and names[j]
    table.insert(rows[1], shown(name or "…"))
    for line, i in ipairs(positions) do
      table.insert(rows[line + 1], not (i and j) and "…" or shown(frame:column(j --[[@as integer]])[i]))
    end
    if not j then
      local first, last = SHOWN_COLUMNS_AT_EACH_END + 1, #names - SHOWN_COLUMNS_AT_EACH_END
      hidden = table.move(names, first, math.min(last, first + 40), 1, {})
      hidden[#hidden + 1] = last > first + 40 and "…" or nil
    end
  end
  if #names > 0 then title = title .. "\n" .. summary.table(rows) end
  if #hidden > 0 then title = title .. "\n  not shown: " .. table.concat(hidden, ", ") end
  return summary.text(title, nil, frame.notes)
end
