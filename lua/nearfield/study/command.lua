--- nf.command: an outside program as what a study runs.
local disk = require "nearfield.io.disk"
local errors = require "nearfield.errors"
local fields = require "nearfield.study.fields"
local files = require "nearfield.study.files"
local guards = require "nearfield.study.guards"
local identities = require "nearfield.study.identity"
local launches = require "nearfield.study.launch"
local mentions = require "nearfield.study.mentions"
local native = require "nearfield.native.run"
local options = require "nearfield.options"
local outputs = require "nearfield.study.outputs"
local records = require "nearfield.study.record"

local commands = {}

local WHO = "nf.command"
local INTERPRETERS = " sh ash bash dash ksh zsh csh tcsh fish python pypy perl ruby lua node julia Rscript nearfield "

local SCHEMA = options.schema(WHO, {
  { "templates", "table", default = {}, help = "input files to write for each run: name = path or { text = }" },
  { "output", "string|boolean", help = "the file that holds the outputs, or false if there are none" },
  { "parse", "function", help = "turns the text of standard output, or of that file, into outputs" },
  { "env", "table", default = {}, help = "environment variables, which may have fields" },
}, require("nearfield.study.limits").OPTIONS)

---@class nearfield.Program
---@field words string[]
---@field settings table
local Command = { __name = "nearfield.command" }
Command.__index = Command

function Command:__tostring()
  return table.concat(self.words, " ")
end

---@param value any
---@param what string
---@return string
local function to_word(value, what)
  local word = records.text(options.argument(WHO, value, { what, "string|number" }))
  if word:find("\0", 1, true) then errors.raise(WHO, "%s holds a zero byte", what) end
  return word
end

--- A program to run for each setting, with no shell. Each word may hold `{name}` fields.
---@param given table the program and its arguments, then options
---@return nearfield.Program
function commands.command(given)
  if type(given) == "string" then errors.raise(WHO, 'give a list of words, as in { "./simulate", "{x}" }') end
  local words, named = {}, {}
  for key, value in pairs(options.argument(WHO, given, { "the command", "table" })) do
    if math.type(key) == "integer" then words[key] = value else named[key] = value end
  end
  for i in pairs(words) do words[i] = to_word(words[i], "word " .. i) end
  for i in pairs(words) do
    if i ~= 1 and not words[i - 1] then errors.raise(WHO, "word %d is nil", i - 1) end
  end
  if not words[1] then errors.raise(WHO, 'name a program, as in { "./simulate", "{x}" }') end
  return setmetatable({ words = words, settings = SCHEMA:check(named) }, Command)
end

---@param name string
---@return string path
local function find_program(name)
  local candidates = name:find("/", 1, true) and { name } or {}
  for folder in (candidates[1] and "" or os.getenv("PATH") or ""):gmatch("[^:]+") do
    candidates[#candidates + 1] = folder .. "/" .. name
  end
  for _, path in ipairs(candidates) do
    local about = disk.stat(path)
    if about and about.kind == "file" and about.is_executable then return path end
  end
  local is_there = files.kind(name) == "file"
  return errors.raise(WHO, 'cannot run "%s": %s', name,
    is_there and (name:find("/", 1, true) and "it is not executable" or ('write "./%s"'):format(name))
    or name:find(" ", 1, true) and "give each argument as a word of its own" or "there is no such program")
end

---@param given table
---@return table<string, string> texts by the name of their file
local function read_templates(given)
  local texts = {}
  for name, source in pairs(given) do
    options.argument(WHO, source, { "a template", "string|table" })
    if type(name) == "number" and type(source) == "string" then name = source:match("[^/]*$") end
    if type(name) ~= "string" or not name:find("^[^/\0]+$") or name:find("^%.%.?$") or name:find("^std...%.log$") then
      errors.raise(WHO, "%s cannot name an input file", errors.describe(name))
    end
    texts[name] = type(source) == "string" and disk.read(source, WHO)
      or options.argument(WHO, source.text, { "a template's text", "string" })
  end
  return texts
end

--- Runs start in folders of their own, so a word that names one of the user's files gets its full path.
---@param word string
---@param launch nearfield.Launch
---@return string word
---@return string? path that the word names, as the user would write it
local function anchor_word(word, launch)
  local flag, path = word:match("^(%-[%w_-]+=)(.*)")
  path = path or word
  local is_anchored = path:find("^{here}/") ~= nil
  path = path:gsub("^{here}/", "")
  local local_name = path:gsub("^%./", "")
  if fields.fill(path, {}) ~= path or fields.names(path)[1] or path:find("^%.*/?$")
    or not is_anchored and (launch.templates[local_name] or launch.output == local_name) then
    return word, nil
  end
  local kind = files.kind(path)
  local is_mine = kind == "file" or kind == "folder" and path:find("/", 1, true)
  if is_mine and not path:find("^/") then word = (flag or "") .. files.anchor("{here}", path) end
  return word, (kind == "file" and not path:find("[./]") or files.may_be_path(path)) and path or nil
end

--- The fields where text would be read as code: in the script of `sh -c` or `python -c`, in a script that is
--- filled in from a template, and in the words that `ssh` hands to a shell.
---@param words string[]
---@param templates table<string, string>
---@return string[]
local function code_fields(words, templates)
  local scripts, interpreter = {}, nil
  for i, word in ipairs(words) do
    local name, before = word:match("[^/]*$"):gsub("[%d.]+$", ""), words[i - 1] or ""
    if interpreter == "ssh" or interpreter and before:find("^%-%a*[ce]$") and not word:find("^%-") then
      scripts[#scripts + 1] = word
      interpreter = interpreter == "ssh" and interpreter or nil
    elseif interpreter and not word:find("^%-") and not before:find("^%-%a*o$") then
      scripts[#scripts + 1], interpreter = templates[word:gsub("^%./", "")], nil
    elseif name == "ssh" or INTERPRETERS:find(" " .. name .. " ", 1, true) then
      interpreter = name
    end
  end
  return fields.names(table.concat(scripts, "\n"))
end

---@param self nearfield.Program
---@param launch nearfield.Launch
---@param is_own_path table<integer, boolean> the words that have no fields left to name a file with
---@return fun(values: table): table<string, true>
local function admitter(self, launch, is_own_path)
  local in_code = code_fields(self.words, launch.templates)
  return function(values)
    for _, name in ipairs(in_code) do
      if type(values[name]) == "string" and values[name]:find("[^%w_.,:/+=@%%-]") then
        errors.raise(WHO, 'the script would read %s as code; pass it after the script, as in '
          .. '{ "sh", "-c", \'… "$1"\', "sh", "{%s}" }', errors.describe(values[name]), name)
      end
    end
    local named = {}
    for i, word in ipairs(launch.words) do
      local path = not is_own_path[i] and fields.fill(word, values):gsub("^%-[%w_-]+=", "")
      path = path and (path:match("^{here}/(.*)") or path:match("^/.*"))
      if path and files.kind(path) == "file" and utf8.len(path) then named[path] = true end
    end
    return named
  end
end

---@param parse function
---@param launch nearfield.Launch
---@return fun(result: nearfield.Result, task: nearfield.Task): nearfield.Result
local function finisher(parse, launch)
  return function(result, task)
    if result.status ~= "unparsed" then return result end
    local folder = launch.root .. "/" .. result.folder
    local values = launches.fields(launch, task, folder)
    local text, parsed = launches.read_output(launch, folder, values, true)
    if text then
      local ok, returned = pcall(parse, text, values)
      parsed = ok and outputs.from_parsed(returned) or outputs.failure("invalid", "%s", tostring(returned))
    end
    result.status, result.reason, result.outputs = parsed.status, parsed.reason, parsed.outputs
    return result
  end
end

--- Makes the command ready for a driver.
---@param names string[] of the parameters
---@param settings table the driver's
---@return nearfield.Runner
function Command:prepare(names, settings)
  local own, parts, is_own_path = self.settings, {}, {}
  local launch = launches.new(settings)
  launch.templates, launch.output, launch.has_parser = read_templates(own.templates), own.output, own.parse ~= nil
  local named = mentions.new(setmetatable({ [own.output or false] = true }, { __index = launch.templates }))
  local texts, scripts = {}, {}
  local function include(text, place, part)
    texts[#texts + 1] = text
    fields.check(WHO, text, place, names)
    parts[records.clean(part)] = native.digest((parts[part] or "") .. text)
  end
  for name, text in pairs(launch.templates) do include(text, "the template " .. name, "the template " .. name) end
  for name, value in pairs(own.env) do
    launch.env[to_word(name, "a variable's name")] = to_word(value, "the variable " .. name)
    include(launch.env[name], "the variable " .. name, "the variable " .. name)
  end
  if own.output ~= nil then include(tostring(own.output), 'option "output"', 'option "output"') end
  for i, word in ipairs(self.words) do
    include(word, "word " .. i, "the command")
    local path
    if i > 1 then
      launch.words[i], path = anchor_word(word, launch)
    elseif fields.names((word:gsub("^{here}/", "")))[1] then
      launch.words[1] = word:find("^[^/{].*/") and files.anchor("{here}", word) or word
    else
      local program = find_program((word:gsub("^{here}/", "./")))
      launch.words[1], launch.guards[program] = files.anchor("{here}", program), guards.new(program)
      parts["the program"], is_own_path[1] = launch.guards[program].digest, true
      scripts[#scripts + 1] = program
    end
    if path then
      is_own_path[i] = true
      if mentions.is_code(path) then
        identities.add_input(WHO, path, parts, launch.guards)
        scripts[#scripts + 1] = path
      else
        named.roles[path] = "argument"
      end
    end
  end

  local finish = own.parse and finisher(own.parse, launch)
  return {
    label = tostring(self), grace = settings.grace, launch = launch, guards = launch.guards, finish = finish,
    stem = ("%s-%s"):format(self.words[1]:match("[^/]*$"):gsub("[^%w_.-]", ""), parts["the command"]:sub(1, 6)),
    admit = admitter(self, launch, is_own_path),
    describe = function()
      for _, path in ipairs(scripts) do named:follow(path) end
      -- Runs start in their own folders, so only a full path in a longer text leads to a file of the user's.
      for path in (" " .. table.concat(texts, " ")):gsub("{here}/", "\0"):gmatch("[%s\"'=:(<]([/\0][^%s\"'{}:;,)]+)") do
        named:scan((path:gsub("^\0", "./")), ".")
      end
      if own.parse then
        local digest, parser_texts, parser_scripts = require("nearfield.study.fingerprint").of(own.parse)
        parts["the parser"] = digest
        named:add_texts(parser_texts, parser_scripts)
      end
      return { parts = parts, files = named.roles }
    end,
    execute = function(task)
      local result = launches.execute(launch, task)
      return finish and finish(result, task) or result
    end,
  }
end

return commands
