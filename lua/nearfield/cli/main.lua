--- The nearfield program. A plain recipe loads little else, to keep start-up short.
local guard = require "nearfield.cli.guard"
local host = require "nearfield.host"

---@param format string
---@param ... any
local function usage_error(format, ...)
  require("nearfield.cli.console").usage_error("nearfield: " .. format, ...)
end

--- Code that is typed, not kept in a file, starts with `nf` and `help`.
local function set_globals()
  local nf = require "nearfield"
  rawset(_G, "nf", nf)
  rawset(_G, "help", nf.help)
end

--- Sets the global `arg` as the stock interpreter does, and calls a chunk with the words after `at`.
---@param words string[]
---@param at integer
---@param chunk function?
---@param problem? string why there is no chunk
local function run_chunk(words, at, chunk, problem)
  if not chunk then error(problem, 0) end
  rawset(_G, "arg", table.move(words, 0, #words, -at, {}))
  chunk(table.unpack(words, at + 1))
end

---@param word string what was meant as a command or a recipe
---@param problem string why it cannot be opened
local function refuse_missing(word, problem)
  local folder = word:match("^(.*/)") or ""
  local known = word:find("[./]") and {} or require("nearfield.cli.dispatch").names()
  local recipes = host.list(folder .. ".")
  table.sort(recipes)
  for _, file in ipairs(recipes) do known[#known + 1] = file:match(".+%.lua$") end
  local hint = require("nearfield.errors").suggest(word:sub(#folder + 1), known)
  local nearest = hint:match('^did you mean "(.*)"')
  hint = nearest and ('did you mean "%s%s"?'):format(folder, nearest) or "see nearfield --help"
  if word:find("[./]") then usage_error("cannot open %s; %s", problem, hint) end
  usage_error('there is no command or recipe "%s"; %s', word, hint)
end

---@param words string[]
---@param at integer the position of a command or a recipe
---@return integer? status
local function run_named(words, at)
  local word = words[at]
  if not word:find("[./]") then
    local dispatch = require "nearfield.cli.dispatch"
    local command = dispatch.find(word)
    if command then return dispatch.run(word, command, { table.unpack(words, at + 1) }) end
  end
  local chunk, problem = loadfile(word, "t")
  local unreadable = problem and (problem:match("^cannot open (.*)") or problem:match("^cannot read (.*)"))
  if unreadable then refuse_missing(word, unreadable) end
  run_chunk(words, at, chunk, problem)
end

--- Applies each leading --threads.
---@param words string[]
---@return integer position of the first other word
local function take_threads(words)
  local at = 1
  while words[at] and (words[at] .. "="):find("^%-%-threads=") do
    local joined = words[at]:match("=(.*)")
    local count = math.tointeger(tonumber(joined or words[at + 1] or ""))
    if not count or count < 1 then usage_error("--threads takes a whole number, at least 1") end
    require("nearfield").threads(count)
    at = at + (joined and 1 or 2)
  end
  return at
end

---@param words string[]
---@param at integer
---@return integer? status
local function run(words, at)
  local word = words[at]
  if word == "-" then
    set_globals()
    return run_chunk(words, at, loadfile(nil, "t"))
  end
  if word == "--complete" then
    for _, next_word in ipairs(require("nearfield.cli.complete")(words[at + 1] or "")) do print(next_word) end
    return
  end
  if word == "--help" or word == "-h" then return print(require("nearfield.cli.about").help()) end
  if word == "--version" then return print(require("nearfield.cli.about").version()) end
  if word == "-e" then
    local code = words[at + 1] or usage_error("-e needs Lua code")
    set_globals()
    words[at + 1] = "-e"
    return run_chunk(words, at + 1, load(code, "=(command line)", "t"))
  end
  if word:find("^%-") then
    local hint = require("nearfield.errors").suggest(word, require("nearfield.cli.about").FLAGS)
    usage_error("unknown option %s; %s", word, hint)
  end
  return run_named(words, at)
end

---@param words string[] the command line, with the program at 0
---@return integer status
return function(words)
  local wants_prompt
  local status = guard.run(function()
    local at = take_threads(words)
    wants_prompt = words[at] == nil and host.interactive
    if wants_prompt then return set_globals() end
    words[at] = words[at] or "-"
    return run(words, at)
  end)
  if wants_prompt then require("nearfield.cli.prompt").run() end
  return status
end
