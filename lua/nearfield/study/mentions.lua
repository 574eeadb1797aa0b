--- Finds the user's files that some code names, and those that the scripts among them name in turn.
local disk = require "nearfield.io.disk"
local files = require "nearfield.study.files"
local native = require "nearfield.native.run"

local mentions = {}

local LONGEST_SCRIPT = 1 << 20
local MOST_FILES = 1000
local SCRIPT_ENDINGS = " awk bash c cc cpp jar jl js lua m pl py r rb sh tcl "
local RESULT_ENDINGS = " html log md pdf png svg "
local SYSTEM_FOLDERS = " bin dev etc lib lib64 proc sbin sys usr "
local WORD = "[%w_./+\128-\255-]+"

--- Whether a file is a program or a script.
---@param path string
---@return boolean
function mentions.is_code(path)
  local about = disk.stat(path)
  local ending = path:match("%.(%w+)$") or "?"
  return about ~= nil and (about.is_executable or SCRIPT_ENDINGS:find(" " .. ending:lower() .. " ", 1, true) ~= nil)
end

---@param path string
---@return boolean
local function is_result(path)
  return RESULT_ENDINGS:find(" " .. (path:match("%.(%w+)$") or "?") .. " ", 1, true) ~= nil
end

--- The words of some code that look like paths, and the files of the modules that it imports. What it redirects
--- output to is left out.
---@param text string
---@return table<string, true>
local function words_of(text)
  local words = {}
  text = text:gsub("%f[-=>]>>?[ \t]*%S+", " ")
  for word in text:gmatch(WORD) do words[word] = word:find("[./]") and word:find("[%a\128-\255]") and true or nil end
  for module in text:gmatch("%f[%w]require[%s(]*[\"']([%w_./-]+)") do words[module:gsub("%.", "/") .. ".lua"] = true end
  for line in ("\n" .. text):gmatch("\n[ \t]*([fi][^\n]*)") do
    local package, names = line:match("^from +([%w_.]+) +import(.*)")
    for name in (names or line:match("^import (.*)") or ""):gmatch("[%w_.]+") do
      for _, module in ipairs { package or name, package and package .. "." .. name } do
        local stem = module:gsub("^%.+", ""):gsub("%.", "/")
        words[stem .. ".py"], words[stem .. "/__init__.py"] = true, true
      end
    end
  end
  return words
end

--- The file that a word names, from a folder. In `"$HERE/mesh.dat"`, the word `HERE/mesh.dat` names `mesh.dat`.
---@param word string
---@param folder string
---@return string?
local function locate(word, folder)
  local candidates = { word:find("^/") and word or folder .. "/" .. word }
  candidates[2] = word:find("^[%w_]*/") and folder .. "/" .. word:match("/(.*)") or nil
  for _, path in ipairs(candidates) do
    local is_system = SYSTEM_FOLDERS:find(" " .. (path:match("^/(%w+)/") or "?") .. " ", 1, true)
    if not (is_system or is_result(path)) and utf8.len(path) and files.kind(path) == "file" then return path end
  end
end

---@class nearfield.Mentions
---@field roles table<string, nearfield.Role> by path
---@field package own table<string, any> names that stand for files in a run's own folder
---@field package seen table<string, true> by full path
---@field package count integer
local Mentions = {}
Mentions.__index = Mentions

---@param own? table<string, any> names that stand for files in a run's own folder
---@return nearfield.Mentions
function mentions.new(own)
  -- The recipe that holds the sweep is edited to grow it.
  local recipe = native.resolve((rawget(_G, "arg") or {})[0] or ".")
  return setmetatable({ roles = {}, own = own or {}, seen = { [recipe or ""] = true }, count = 0 }, Mentions)
end

--- Adds the files that a script names, apart from its comment lines.
---@param path string
function Mentions:follow(path)
  local text, is_whole = files.tail(path, mentions.is_code(path) and LONGEST_SCRIPT or 0)
  self.seen[native.resolve(path) or ""] = true
  if not (text and is_whole) or text:find("\0", 1, true) then return end
  text = ("\n" .. text):gsub("\n[ \t]*#[^\n]*", ""):gsub("\n[ \t]*%-%- [^\n]*", "")
  self:scan(text, path:match("^(.*)/") or ".")
end

--- Adds the files that the words of a text name.
---@param text string
---@param folder string where relative paths start
function Mentions:scan(text, folder)
  for word in pairs(words_of(text)) do
    local found = not self.own[word:gsub("^%./", "")] and self.count < MOST_FILES and locate(word, folder)
    if found and not self.seen[native.resolve(found) or ""] then
      -- A path from the working folder still holds when that is moved.
      local path = files.relative(found)
      self.roles[path], self.count = self.roles[path] or "guess", self.count + 1
      self:follow(path)
    end
  end
end

--- Adds what the texts in some Lua code name, as a whole or in their words.
---@param texts table<string, true|"held">
---@param scripts table<string, true> Lua files that count by their code already
---@param source? string the code's own file, from whose folder paths may also start
function Mentions:add_texts(texts, scripts, source)
  local folder = source and source:match("^(.*)/")
  for path in pairs(scripts) do self.seen[native.resolve(path) or ""] = true end
  for text, way in pairs(texts) do
    -- A table of settings also names what the recipe will write after the sweep, so its paths are only guesses.
    if files.may_be_path(text) and (way ~= "held" or files.kind(text) and not is_result(text)) then
      self.roles[text] = way == "held" and "guess" or "mention"
    end
    if #text < LONGEST_SCRIPT then
      self:scan(text, ".")
      if folder then self:scan(text, folder) end
    end
  end
end

return mentions
