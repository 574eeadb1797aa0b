--- Does one run of a program, in a local worker or in a cluster job.
local fields = require "nearfield.study.fields"
local files = require "nearfield.study.files"
local guards = require "nearfield.study.guards"
local journal = require "nearfield.study.journal"
local json = require "nearfield.io.json"
local native = require "nearfield.native.run"
local native_io = require "nearfield.native.io"
local outputs = require "nearfield.study.outputs"

local launches = {}

local TAIL_BYTES = 1 << 22
local RETURNED = "/.returned"

--- All that a run needs, as plain data.
---@class nearfield.Launch
---@field words string[] with fields, unless it is a recipe's
---@field is_recipe? boolean
---@field templates table<string, string> texts by the name of their file
---@field env table<string, string>
---@field output? string|boolean a file, or false for no outputs
---@field has_parser? boolean
---@field timeout? number
---@field grace number
---@field here string the driver's working folder
---@field root string the study's folder
---@field guards table<string, nearfield.Guard> the files that must not change
---@field threads? integer for OMP_NUM_THREADS

--- A launch with no words yet. The driver sets its `root`.
---@param settings table the driver's
---@return nearfield.Launch
function launches.new(settings)
  return {
    words = {}, templates = {}, env = {}, guards = {}, timeout = settings.timeout, grace = settings.grace,
    here = assert(native.resolve(".")), root = "",
  }
end

--- The nearfield program that belongs to these modules, also under the stock interpreter.
---@return string
function launches.own_program()
  local module = assert(native.resolve(assert(package.searchpath("nearfield.native.run", package.cpath))))
  local host = package.loaded["nearfield.host"]
  return host and host.program or module:gsub("/lib/lua/5%.4/nearfield/native/run%.so$", "/bin/nearfield")
end

--- Ends the worker: what went wrong is not the run's doing, and is not recorded as its result.
---@param format string
---@param ... any
local function give_up(format, ...)
  error(format:format(...), 0)
end

--- Each try has a folder that no earlier one used, even one that was cut off.
---@param launch nearfield.Launch
---@param id integer
---@return string name
local function make_folder(launch, id)
  local name, try = tostring(id), 1
  while true do
    local made, message = native_io.mkdir(launch.root .. "/" .. name)
    if made then return name end
    if not files.kind(launch.root .. "/" .. name) then
      give_up("cannot make a folder in %s: %s", launch.root, message)
    end
    try = try + 1
    name = id .. "." .. try
  end
end

--- The value of each field for one run.
---@param launch nearfield.Launch
---@param task nearfield.Task
---@param folder string
---@return table<string, any>
function launches.fields(launch, task, folder)
  local built_in = { seed = task.seed, replicate = task.replicate, folder = folder, here = launch.here }
  return setmetatable(json.decode(task.parameters), { __index = built_in })
end

--- The text that holds a run's outputs, and what to call it; or nil and the result that says it is missing.
---@param launch nearfield.Launch
---@param folder string
---@param values table<string, any>
---@param is_all_needed? boolean
---@return string?, any
function launches.read_output(launch, folder, values, is_all_needed)
  local name = type(launch.output) == "string" and fields.fill(launch.output --[[@as string]], values)
  local text, is_whole = files.tail(files.anchor(folder, name or "stdout.log"), not is_all_needed and TAIL_BYTES or nil)
  if not text then return nil, outputs.failure("missing", "the run wrote no file %s", launch.output or "stdout.log") end
  -- A line that was cut must not pass for a shorter number.
  return is_whole and text or "..." .. text, name and launch.output or "standard output"
end

---@param launch nearfield.Launch
---@param folder string
---@param values table<string, any>
---@return nearfield.Result
local function read_result(launch, folder, values)
  local returned = launch.is_recipe and journal.read(folder .. RETURNED)[1]
  if returned then
    os.remove(folder .. RETURNED)
    return returned
  end
  if launch.has_parser then return { status = "unparsed" } end
  if launch.output == false then return { status = "ok" } end
  local text, source = launches.read_output(launch, folder, values, type(launch.output) == "string")
  if not text then return source end
  local result = outputs.from_text(text, source)
  if launch.is_recipe and result.status == "invalid" then
    return outputs.from_value { printed = outputs.last_line(text) }
  end
  return result
end

--- Writes the run's input files, sets its environment and returns its words.
---@param launch nearfield.Launch
---@param task nearfield.Task
---@param folder string
---@param values table<string, any>
---@return string[]
local function set_up(launch, task, folder, values)
  for name, template in pairs(launch.templates) do
    local file <close>, message = native.open(folder .. "/" .. name, "new")
    if file then message = select(2, native.write(file, fields.fill(template, values))) end
    if message then give_up("cannot write the input file %s: %s", name, message) end
  end
  native.set_variable("NEARFIELD_SEED", tostring(task.seed))
  native.set_variable("NEARFIELD_FOLDER", folder)
  native.set_variable("PWD", launch.is_recipe and launch.here or folder)
  if launch.threads then native.set_variable("OMP_NUM_THREADS", tostring(launch.threads)) end
  for name, value in pairs(launch.env) do native.set_variable(name, fields.fill(value, values)) end
  local words = {}
  for i, word in ipairs(launch.words) do words[i] = launch.is_recipe and word or fields.fill(word, values) end
  if launch.is_recipe then
    table.move({ task.parameters, tostring(task.seed), folder .. RETURNED }, 1, 3, #words + 1, words)
  end
  return words
end

---@param launch nearfield.Launch
---@param task nearfield.Task
---@return nearfield.Result
local function execute(launch, task)
  local name = make_folder(launch, task.id)
  local folder = launch.root .. "/" .. name
  local values = launches.fields(launch, task, folder)
  local ending, code = native.execute(set_up(launch, task, folder, values), launch.is_recipe and launch.here or folder,
    folder .. "/stdout.log", folder .. "/stderr.log", launch.timeout or 0, launch.grace)
  if ending == "stopped" then give_up("a worker was told to stop") end
  if ending == "broken" then give_up("cannot run in %s: %s", folder, native.explain(ending, code)) end
  local result
  if ending == "exit" and code == 0 then
    result = read_result(launch, folder, values)
  else
    result = outputs.from_ending(ending, code, launch.timeout)
    local complaint = result.status == "failed" and files.tail(folder .. "/stderr.log", 4096) or ""
    complaint = outputs.shorten(outputs.last_line((complaint:gsub("\n  called from [^\n]*", ""))))
    if complaint ~= "" then result = outputs.failure("failed", "%s: %s", result.reason, complaint) end
  end
  -- A program may have failed, or cut its own files short, for want of room.
  if native.is_full(folder) then give_up("the disk that holds %s is full", launch.root) end
  result.folder = name
  return result
end

--- Raises an error if the run could not be given a fair try, or was told to stop.
---@param launch nearfield.Launch
---@param task nearfield.Task
---@return nearfield.Result
function launches.execute(launch, task)
  return guards.around(launch.guards, launch.here, function() return execute(launch, task) end)
end

return launches
