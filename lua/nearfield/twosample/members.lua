--- Reads the option `statistic` into the list of single statistics that it stands for.
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local significance = require "nearfield.twosample.significance"

local members = {}

members.NAMES = { "kl", "henze", "scan", "energy", "mmd", "combined" }

---@class nearfield.twosample.Member
---@field kind "kl"|"henze"|"scan"|"energy"|"mmd"|"function"
---@field name string
---@field tail "both"|"upper"|"lower"
---@field weight number in a combination
---@field lower? number the share of the weight that goes to the lower of two tails
---@field k? integer
---@field width? number
---@field evaluate? fun(b: any, t: any): number

-- Each width with its weight.
local WIDTHS = { { 0.1, 4 }, { 0.5, 0.6 }, { 1, 2.5 } }
local WIDER_K = 4
-- With more trial rows than this for each benchmark row, KL at the wider k would cost several times all the rest.
local MOST_TRIAL_RATIO = 20

local WEIGHT = { "weight", "number", above = 0, default = 1, help = "its weight in the combination" }
local K = { "k", "integer", min = 1, help = "how many neighbours (default: the test's k)" }
local SCHEMAS = {}
for kind, own in pairs {
  kl = { K, { "lower", "number", above = 0, below = 1, help = "the share of its weight for the lower tail" } },
  henze = { K }, scan = {}, energy = {}, combined = {},
  mmd = { { "width", "number", min = 0.001, max = 10, help = "the kernel's sd over the median distance" } },
  ["function"] = { significance.TAIL },
} do
  SCHEMAS[kind] = options.schema("nf.twosample statistic " .. kind, own, { WEIGHT })
end

--- What "combined" stands for. A statistic weighs more if few of the others would make up for it. KL at a small k
--- rises at narrow features, and at a larger one falls when the trial sample is the wider.
---@param k integer
---@param sizes { benchmark: integer, trial: integer }
---@return table[] entries
local function standard_set(k, sizes)
  local wider = math.min(WIDER_K * k, sizes.benchmark, sizes.trial - 1)
  local set = { { "kl", weight = 1.25, lower = 0.2 }, { "kl", k = wider, weight = 1.75, lower = 0.8 },
    { "henze", k = wider }, { "scan" }, { "energy", weight = 2.5 }, { "mmd" } }
  if sizes.trial > MOST_TRIAL_RATIO * sizes.benchmark then table.remove(set, 2) end
  return set
end

---@class nearfield.twosample.MemberList
---@field [integer] nearfield.twosample.Member
---@field who string
---@field k integer
---@field sizes { benchmark: integer, trial: integer }
local List = {}
List.__index = List

--- Adds a member, in place of an earlier one of the same name.
---@param member table
function List:put(member)
  local at = #self + 1
  for i, other in ipairs(self) do
    if other.name == member.name then at = i end
  end
  self[at] = member
end

--- Adds a name, a function, or a table of either with its options.
---@param entry any
---@param name? string the key that it stands under
---@param scale number multiplies its weight
function List:add(entry, name, scale)
  local given = collections.merged(type(entry) == "table" and entry or { entry })
  local what = options.argument(self.who, given[1], { "a statistic", "string|function", choices = members.NAMES })
  given[1] = nil
  local kind = type(what) == "function" and "function" or what
  local member = SCHEMAS[kind]:check(given, ('%s: in the statistic "%s"'):format(self.who, name or kind))
  member.kind, member.weight = kind, member.weight * scale
  if kind == "combined" then
    for _, part in ipairs(standard_set(self.k, self.sizes)) do self:add(part, nil, member.weight) end
    return
  elseif kind == "mmd" and not member.width then
    for _, width in ipairs(WIDTHS) do self:add({ kind, width = width[1], weight = width[2] }, nil, member.weight) end
    return
  elseif kind == "function" then
    member.evaluate, name = what, name or ("function %d"):format(#self + 1)
  elseif kind == "kl" or kind == "henze" then
    member.k = member.k or self.k
  end
  member.tail = member.tail or kind == "kl" and "both" or "upper"
  member.name = name or kind .. (member.k and ", k = " .. member.k or "")
    .. (member.width and (", width = %.14g"):format(member.width) or "")
  self:put(member)
end

--- The single statistics that an option stands for: those listed in order, then those under names by name.
---@param who string
---@param statistic string|function|table
---@param k integer
---@param sizes { benchmark: integer, trial: integer }
---@return nearfield.twosample.Member[]
function members.list(who, statistic, k, sizes)
  local list = setmetatable({ who = who, k = k, sizes = sizes }, List)
  local entries, names = type(statistic) == "table" and statistic or { statistic }, {}
  for key, value in pairs(entries) do
    if type(key) == "string" then table.insert(names, key) end
    -- A value that cannot be a statistic is an option of the one before it, as in { "mmd", width = 1 }.
    if type(key) == "string" and (type(value) == "number" or key == "tail") then
      entries, names = { statistic }, {}
      break
    end
  end
  table.sort(names)
  for _, entry in ipairs(entries) do list:add(entry, nil, 1) end
  for _, name in ipairs(names) do list:add(entries[name], name, 1) end
  if #list == 0 then errors.raise(who, 'option "statistic" is an empty list') end
  return list
end

return members
