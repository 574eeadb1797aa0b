--- The settings that a sweep runs.
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local records = require "nearfield.study.record"
local spaces = require "nearfield.study.space"
local summary = require "nearfield.summary"

local designs = {}

local MOST_RUNS = 2000000
local MOST_GRID_POINTS = 100000000
local BLOCK = 1024
local MOST_MISSES = 100000

---@type nearfield.Option[]
designs.OPTIONS = {
  { "over", "table|frame", required = true, help = "each parameter's list or range; or a list of settings" },
  {
    "design", "string", choices = { "grid", "random", "latin", "sobol" },
    help = "how settings are chosen (default: grid, or sobol if samples is given)",
  },
  { "samples", "integer", min = 1, max = MOST_RUNS, help = "how many settings a sampled design has" },
  { "where", "function", help = "a constraint: whether to run a setting" },
  { "replicates", "integer", default = 1, min = 1, max = MOST_RUNS, help = "runs of each setting" },
}

--- Gathers the distinct settings that meet the constraint.
---@class nearfield.Selection
---@field settings table[]
---@field texts string[] the canonical text of each
---@field repeats integer
---@field offer fun(values: table): boolean

---@param who string
---@param chosen table the sweep's options
---@return nearfield.Selection
local function new_selection(who, chosen)
  local selection, seen = { settings = {}, texts = {}, repeats = 0 }, {}
  function selection.offer(values)
    if chosen.where and not chosen.where(values) then return false end
    local text = records.canonical(values)
    if seen[text] then
      selection.repeats = selection.repeats + 1
      return false
    end
    seen[text] = true
    table.insert(selection.settings, values)
    table.insert(selection.texts, text)
    if #selection.settings * chosen.replicates > MOST_RUNS then
      errors.raise(who, "a sweep has at most %d runs", MOST_RUNS)
    end
    return true
  end
  return selection
end

---@param who string
---@param space nearfield.Space
---@param chosen table
---@return nearfield.Selection
local function grid(who, space, chosen)
  local total = 1.0
  for j, range in ipairs(space.ranges) do
    total = total * (range:size() or errors.raise(who,
      'a grid needs a count or a step in the range of "%s"; or give "samples"', space.names[j]))
  end
  if total > (chosen.where and MOST_GRID_POINTS or MOST_RUNS / chosen.replicates) then
    errors.raise(who, 'the grid has %.0f runs, and a sweep at most %d; "samples" takes a part of it',
      total * chosen.replicates, MOST_RUNS)
  end
  local selection = new_selection(who, chosen)
  for number = 0, math.floor(total) - 1 do
    local values, rest = collections.merged(space.fixed), number
    for j = space.dimension, 1, -1 do
      local range = space.ranges[j]
      local size = math.floor(assert(range:size()))
      values[space.names[j]], rest = range:get(rest % size + 1), rest // size
    end
    selection.offer(values)
  end
  return selection
end

--- Offers points until there are enough settings, and returns how many it took.
---@param selection nearfield.Selection
---@param space nearfield.Space
---@param points nearfield.Array
---@param wanted integer
---@return integer
local function offer_points(selection, space, points, wanted)
  local before = #selection.settings
  for _, point in ipairs(points:totable()) do
    if #selection.settings < wanted then selection.offer(space:from_unit(point)) end
  end
  return #selection.settings - before
end

--- Follows an endless sequence, so that more samples extend fewer.
---@param who string
---@param space nearfield.Space
---@param chosen table
---@return nearfield.Selection
local function sequence(who, space, chosen)
  local nf = require "nearfield"
  local selection, random = new_selection(who, chosen), nf.random { seed = chosen.seed, stream = "design" }
  local drawn, misses = 0, 0
  while #selection.settings < chosen.samples and misses < MOST_MISSES do
    local points = chosen.design == "random" and random:uniform(BLOCK, space.dimension)
      or nf.sobol(BLOCK, space.dimension, { seed = chosen.seed, skip = drawn })
    drawn = drawn + BLOCK
    misses = offer_points(selection, space, points, chosen.samples) > 0 and 0 or misses + BLOCK
  end
  return selection
end

--- Enlarges the hypercube until enough of it is left by the constraint and by repeats.
---@param who string
---@param space nearfield.Space
---@param chosen table
---@return nearfield.Selection
local function latin(who, space, chosen)
  local size = chosen.samples
  while true do
    local selection = new_selection(who, chosen)
    local points = require("nearfield.study.cube").latin(size, space.dimension, { seed = chosen.seed })
    local found = offer_points(selection, space, points, chosen.samples)
    if found == chosen.samples or size > chosen.samples + MOST_MISSES then return selection end
    size = math.ceil(size * math.max(chosen.samples / math.max(found, 1), 1 + (size / chosen.samples) / 20))
    size = math.min(size, 2 * chosen.samples + MOST_MISSES)
  end
end

---@param who string
---@param list table[]
---@param chosen table
---@return nearfield.Selection, string[] names
local function listed(who, list, chosen)
  local selection, names = new_selection(who, chosen), {}
  for i, values in ipairs(list) do
    local own = spaces.names_of(who, options.argument(who, values, { "setting " .. i, "table" }))
    names = i == 1 and own or names
    if table.concat(own, " ") ~= table.concat(names, " ") then
      errors.raise(who, "setting %d has other parameters than setting 1", i)
    end
    for _, name in ipairs(names) do spaces.check_value(who, name, values[name]) end
    selection.offer(values)
  end
  return selection, names
end

---@param who string
---@param chosen table the checked options, with `seed`
---@return nearfield.Request[] requests each setting's replicates in turn
---@return string[] names of the parameters
---@return string[] notes
function designs.requests(who, chosen)
  local is_frame = options.class_of(chosen.over) == "frame"
  local is_listed, is_sampled = is_frame or type(chosen.over[1]) == "table", chosen.samples ~= nil
  if is_listed and (chosen.design or is_sampled) then
    errors.raise(who, 'a list of settings takes no "design" or "samples"')
  elseif chosen.design and is_sampled == (chosen.design == "grid") then
    errors.raise(who, 'design "%s" %s "samples"', chosen.design, is_sampled and "takes no" or "needs")
  end
  local selection, names
  if is_listed then
    selection, names = listed(who, is_frame and chosen.over:totable() or chosen.over, chosen)
  else
    local space = spaces.new(who, chosen.over)
    local design = (not is_sampled or space.dimension == 0) and grid or chosen.design == "latin" and latin or sequence
    selection, names = design(who, space, chosen), space.columns
  end
  local found, notes = #selection.settings, {}
  if found == 0 then errors.raise(who, chosen.where and 'no setting meets "where"' or "there are no settings") end
  if is_sampled and found < chosen.samples then
    notes[1] = ("found only %s of the %d asked for"):format(summary.count(found, "distinct setting"), chosen.samples)
  elseif not is_sampled and selection.repeats > 0 then
    notes[1] = ('left out %s; "replicates" repeats runs'):format(summary.count(selection.repeats, "repeated setting"))
  end
  local requests = {}
  for i, values in ipairs(selection.settings) do
    for replicate = 1, chosen.replicates do
      local key = records.key(selection.texts[i], replicate)
      requests[#requests + 1] = { values = values, replicate = replicate, key = key }
    end
  end
  return requests, names, notes
end

return designs
