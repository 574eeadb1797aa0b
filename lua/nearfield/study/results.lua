--- Runs as a frame.
local column = require "nearfield.data.frame.column"
local frames = require "nearfield.data.frame"
local records = require "nearfield.study.record"
local summary = require "nearfield.summary"

local results = {}

---@class nearfield.Runs: nearfield.Frame
---@field failed integer
---@field study? string
---@field parameters string[] the names of those columns
---@field outputs string[] the same
---@field study_seed? integer the option `seed`

results.DETAILS = { "id", "identity", "attempts", "started", "seconds", "host", "folder" }

local TEXTS = { status = true, reason = true, why = true, host = true, folder = true }

--- A list with gaps as a column. One that mixes kinds of value becomes text.
---@param list any[]
---@param count integer
---@param name string
---@return nearfield.Column
local function to_column(list, count, name)
  local kind
  for _, value in pairs(list) do kind = kind and kind ~= type(value) and "mixed" or kind or type(value) end
  if kind == "mixed" then
    for i, value in pairs(list) do list[i] = records.text(value) end
  end
  return column.from_list(list, count, "nf.sweep", name)
end

---@param runs nearfield.Run[]
---@param field "values"|"results"
---@return string[] names sorted
---@return table<string, any[]> lists
local function gather(runs, field)
  local names, lists = {}, {}
  for i, run in ipairs(runs) do
    for name, value in pairs(run[field]) do
      if not lists[name] then names[#names + 1], lists[name] = name, {} end
      lists[name][i] = value
    end
  end
  table.sort(names)
  return names, lists
end

--- The failures in words, or nil if there are none, and their number.
---@param runs nearfield.Run[]
---@return string?, integer
local function describe_failures(runs)
  local count, first = 0, nil
  for _, run in ipairs(runs) do
    if run.status ~= "ok" and not records.UNFINISHED[run.status] then count, first = count + 1, first or run end
  end
  return first and ("%d of %s failed; the first, at %s: %s"):format(count, summary.count(#runs, "run"),
    first.parameters, first.reason), count
end

--- The parameters, `replicate` if there are several, the outputs, `status`, `reason`, `seed`, `why` if any run
--- has one, then other fields of the runs. The frame's `failed` counts the runs that did.
---@param runs nearfield.Run[]
---@param extra? string[] the other fields
---@return nearfield.Runs
function results.frame(runs, extra)
  local names, lists = gather(runs, "values")
  local output_names, output_lists = gather(runs, "results")
  local parameters, outputs = table.move(names, 1, #names, 1, {}), {}
  local has_replicates, has_why = false, false
  for _, run in ipairs(runs) do
    has_replicates, has_why = has_replicates or run.replicate > 1, has_why or run.why ~= nil
  end
  local function add_field(field, name)
    local list = {}
    for i, run in ipairs(runs) do list[i] = run[field] or TEXTS[field] and "" or nil end
    names[#names + 1], lists[name] = name, list
  end
  for i, run in ipairs(lists.seed and runs or {}) do
    if lists.seed[i] == nil then lists.seed[i] = run.seed end
  end
  if has_replicates then add_field("replicate", "replicate") end
  local notes, is_own = {}, { status = true, reason = true, seed = true, replicate = true }
  for _, output in ipairs(output_names) do
    local name = output
    while lists[name] or is_own[name] or name ~= output and output_lists[name] do name = name .. "_out" end
    if name ~= output then notes[#notes + 1] = ('the output "%s" is in the column "%s"'):format(output, name) end
    names[#names + 1], outputs[#outputs + 1], lists[name] = name, name, output_lists[output]
  end
  local fields = { "status", "reason" }
  fields[#fields + 1] = not lists.seed and "seed" or nil
  fields[#fields + 1] = has_why and "why" or nil
  for _, field in ipairs(table.move(extra or {}, 1, #(extra or {}), #fields + 1, fields)) do
    add_field(field, lists[field] and "run_" .. field or field)
  end
  local columns = {}
  for j, name in ipairs(names) do columns[j] = to_column(lists[name], #runs, name) end
  local failures, failed = describe_failures(runs)
  notes[#notes + 1] = failures
  local about = { notes = notes, _outputs = outputs }
  local frame = frames.assemble("nf.sweep", names, columns, about) --[[@as nearfield.Runs]]
  frame.failed, frame.parameters, frame.outputs = failed, parameters, outputs
  return frame
end

return results
