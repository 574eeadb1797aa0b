--- The rows of a frame in groups, and each group's statistics.
local column = require "nearfield.data.frame.column"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

local STATISTICS = { "sum", "mean", "std", "min", "max", "median" }

---@class nearfield.Groups
---@operator len: integer
---@field keys nearfield.Frame one row for each group, sorted
---@field labels nearfield.Array each row's group
---@field package _frame nearfield.Frame
---@field package _counts nearfield.Array
--- Each group's sum of the named columns, or of all that hold numbers.
---@field sum fun(self: nearfield.Groups, names?: string|string[]): nearfield.Frame
--- Each group's mean of the named columns, or of all that hold numbers.
---@field mean fun(self: nearfield.Groups, names?: string|string[]): nearfield.Frame
--- Each group's standard deviation of the named columns, or of all that hold numbers.
---@field std fun(self: nearfield.Groups, names?: string|string[]): nearfield.Frame
--- Each group's least value of the named columns, or of all that hold numbers.
---@field min fun(self: nearfield.Groups, names?: string|string[]): nearfield.Frame
--- Each group's greatest value of the named columns, or of all that hold numbers.
---@field max fun(self: nearfield.Groups, names?: string|string[]): nearfield.Frame
--- Each group's median of the named columns, or of all that hold numbers.
---@field median fun(self: nearfield.Groups, names?: string|string[]): nearfield.Frame
local Groups = { __name = "nearfield.groups" }
Groups.__index = Groups

local groups = {}

---@param frame nearfield.Frame
---@param names string[]
---@return nearfield.Groups
function groups.new(frame, names)
  if #names == 0 then errors.raise("frame:group", "name the columns to group by") end
  local labels, first_rows = column.groups(frames.columns_of(frame, names))
  local keys = frame:select(names):take(first_rows)
  local sorted_rows = keys:order()
  labels, keys = sorted_rows:order():take(labels), keys:take(sorted_rows)
  keys._origin = nil
  local counts = labels:reduce(labels, "count", #keys)
  return setmetatable({ keys = keys, labels = labels, _frame = frame, _counts = counts }, Groups)
end

--- One statistic of a column in each group. Missing values are skipped; a group with none left gets NaN.
---@param self nearfield.Groups
---@param who string
---@param name string
---@param statistic string
---@param notes table<string, string> gains a note under the column's name
---@return nearfield.Array
local function reduce(self, who, name, statistic, notes)
  local values = self._frame:column(name)
  if column.is_text(values) then errors.raise(who, 'column "%s" is text, and has no %s', name, statistic) end
  local results = values:reduce(self.labels, statistic, #self)
  local present = results:find_nonfinite() and values:eq(values):find() or values
  if #present == #values then return results end
  notes[name] = ('skipped %s of "%s"'):format(summary.count(#values - #present, "missing value"), name)
  local labels = self.labels:take(present)
  results = values:take(present):reduce(labels, statistic, #self)
  return labels:reduce(labels, "count", #self):gt(0):choose(results, 0 / 0)
end

--- The keys with further columns, each `{ name, source column, statistic }`.
---@param self nearfield.Groups
---@param who string
---@param wanted string[][]
---@return nearfield.Frame
local function tabulate(self, who, wanted)
  local names, columns, skipped = self.keys:names(), {}, {}
  for j, name in ipairs(names) do columns[j] = self.keys:column(name) end
  for _, item in ipairs(wanted) do
    names[#names + 1] = item[1]
    columns[#names] = item[3] == "count" and self._counts or reduce(self, who, item[2], item[3], skipped)
  end
  local result = frames.assemble(who, names, columns, { notes = self._frame.notes })
  for _, name in ipairs(self._frame:names()) do result.notes[#result.notes + 1] = skipped[name] end
  return result
end

--- The keys, and the number of rows in the column `count` (`rows` if a key is named so).
---@return nearfield.Frame
function Groups:count()
  return tabulate(self, "groups:count", { { self.keys:has("count") and "rows" or "count", "", "count" } })
end

for _, statistic in ipairs(STATISTICS) do
  rawset(Groups, statistic, function(self, names)
    local who, wanted = "groups:" .. statistic, {}
    local frame = names and self._frame or self._frame:drop(self.keys:names())
    for _, name in ipairs(frames.resolve(frame, who, names)) do
      if names or frame:type(name) ~= "text" then wanted[#wanted + 1] = { name, name, statistic } end
    end
    return tabulate(self, who, wanted)
  end)
end

--- Several statistics at once: `{ pt = { "mean", "std" } }` gives `count`, `pt_mean` and `pt_std`.
---@param statistics table<string, string|string[]>
---@return nearfield.Frame
function Groups:summarize(statistics)
  local who, by_name = "groups:summarize", {}
  for key, list in pairs(options.argument(who, statistics, { "the statistics", "table" })) do
    by_name[frames.resolve(self._frame, who, key)[1]] = type(list) == "table" and list or { list }
  end
  local wanted = { { self.keys:has("count") and "rows" or "count", "", "count" } }
  for _, name in ipairs(self._frame:names()) do
    for _, statistic in ipairs(by_name[name] or {}) do
      options.argument(who, statistic, { "a statistic", "string", choices = STATISTICS })
      wanted[#wanted + 1] = { name .. "_" .. statistic, name, statistic }
    end
  end
  return tabulate(self, who, wanted)
end

--- `for key, rows in groups:each() do … end`: each group's record of keys, and its frame.
---@return fun(): table?, nearfield.Frame?
function Groups:each()
  local rows, group, last = self.labels:order(), 0, 0
  return function()
    group = group + 1
    if group > #self then return nil end
    last = last + self._counts[group]
    return self.keys:row(group), self._frame:take(rows:slice(last - self._counts[group] + 1, last))
  end
end

function Groups:__len()
  return #self.keys
end

function Groups:__tostring()
  return ("%s by %s\n%s"):format(summary.count(#self, "group"), table.concat(self.keys:names(), ", "),
    tostring(self:count()):match("\n(.*)"))
end

require("nearfield.methods").guard("groups", Groups)

return groups
