--- What any installation must do, from an empty folder and without the checkout.
local assert = require "luassert"
local support = require "support"

local installed = {}

local RECIPE = 'local p = require("nearfield").parameters { x = 1 } return { square = p.x * p.x }'

local IN_STOCK_LUA = [[
local nf = require "nearfield"
print(package.searchpath("nearfield", package.path), require("nearfield.study.launch").own_program())
print(nf.sweep { over = { x = { 2, 3 } }, run = nf.recipe "square.lua" }:column("square"):sum() == 13)
print(nf.knn({ 0, 1, 3 }, { k = 1 }):get(3, 1), #nf.krige({ 1, 2, 3 }, { 1, 4, 9 }))
nf.help "array:sqrt"]]

--- Runs a program that must succeed, and returns what it prints.
function installed.succeed(words, how)
  local ran = support.execute(words, how)
  assert.equal(0, ran.status, support.quote(words) .. "\n" .. ran.stdout .. ran.stderr)
  return ran.stdout
end

--- The variables with which the stock interpreter finds the modules under a prefix.
function installed.paths(prefix)
  return {
    LUA_PATH_5_4 = ("@/share/lua/5.4/?.lua;@/share/lua/5.4/?/init.lua;;"):gsub("@", prefix),
    LUA_CPATH_5_4 = prefix .. "/lib/lua/5.4/?.so;;",
  }
end

function installed.check(prefix, examples, paths)
  local folder <close> = support.folder()
  local program, how = prefix .. "/bin/nearfield", { folder = folder }
  support.contains(installed.succeed({ program, examples .. "/two_sample.lua" }, how), "excess")
  assert.is_true(folder:exists("two_sample.png"))
  for _, path in ipairs(support.list(examples, "^pockets.*%.lua$")) do
    local quick = support.read(path):find("%f[%w_]quick%s*=") and "--quick" or nil
    support.contains(installed.succeed({ program, path, quick }, how), "pocket")
  end
  support.contains(installed.succeed({ program, "new", "sweep" }, how), "sweep.lua")
  support.contains(installed.succeed({ program, "help", "krige" }, how), "nugget")

  folder:write("square.lua", RECIPE)
  support.contains(installed.succeed({ "lua5.4", "-e", IN_STOCK_LUA }, { folder = folder, env = paths }),
    ("%s/share/lua/5.4/nearfield/init.lua\t%s\ntrue\n2\t3\narray:sqrt()"):format(prefix, program))
end

return installed
