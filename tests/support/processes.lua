local processes = {}

--- The full path of the program that runs the specs.
processes.program = require("nearfield.host").program

--- Words as one shell command line.
function processes.quote(words)
  local quoted = {}
  for i, word in ipairs(words) do quoted[i] = "'" .. tostring(word):gsub("'", [['\'']]) .. "'" end
  return table.concat(quoted, " ")
end

local function scratch_file(content)
  local path = os.tmpname()
  local file <close> = assert(io.open(path, "wb"))
  file:write(content)
  return setmetatable({ path = path }, { __close = function() os.remove(path) end })
end

--- Runs any program and returns `{ status =, stdout =, stderr = }`.
--- `how` may hold `folder` (a path or a support.folder), `env` (a table of variables) and `stdin` (text).
function processes.execute(words, how)
  how = how or {}
  local input <close> = scratch_file(how.stdin or "")
  local messages <close> = scratch_file("")
  local command = { "env", "-C", how.folder and (how.folder.path or how.folder) or "." }
  for name, value in pairs(how.env or {}) do command[#command + 1] = name .. "=" .. value end
  table.move(words, 1, #words, #command + 1, command)
  local line = ("exec %s <%s 2>%s"):format(processes.quote(command), input.path, messages.path)
  local pipe = assert(io.popen(line))
  local stdout = pipe:read("a")
  local _, ending, code = pipe:close()
  local stderr <close> = assert(io.open(messages.path, "rb"))
  return { status = ending == "signal" and 128 + code or code, stdout = stdout, stderr = stderr:read("a") }
end

--- Runs nearfield with the given arguments, as `execute` does.
function processes.run(arguments, how)
  return processes.execute({ processes.program, table.unpack(arguments) }, how)
end

--- The folder that holds bin/, lib/ and share/.
processes.prefix = processes.program:match("^(.*)/bin/[^/]*$")

--- Runs the stock interpreter with Nearfield on its paths, as `execute` does.
function processes.stock_lua(arguments, how)
  -- Sanitized modules need their runtime loaded first.
  local maps <close> = assert(io.open("/proc/self/maps"))
  return processes.execute({
    "LD_PRELOAD=" .. (maps:read("a"):match("/%S*libasan%.so%S*") or ""),
    "LUA_PATH_5_4=" .. ("@/share/lua/5.4/?.lua;@/share/lua/5.4/?/init.lua;;"):gsub("@", processes.prefix),
    "LUA_CPATH_5_4=" .. processes.prefix .. "/lib/lua/5.4/?.so;;",
    "lua5.4", table.unpack(arguments),
  }, how)
end

--- Runs nearfield on a pseudo-terminal. All that it shows is in `stdout`.
function processes.on_terminal(arguments, how)
  local command = processes.quote { processes.program, table.unpack(arguments) }
  return processes.execute({ "TERM=xterm", "SHELL=/bin/sh", "script", "-qec", command, "/dev/null" }, how)
end

return processes
