-- Damaged models, studies and outputs give a result or a message. Tables are in tests/io/fuzz_spec.lua.
local json = require "nearfield.io.json"
local nf = require "nearfield"
local support = require "support"

--- Tries `read(seed)`, which must fail for some seeds but not for all, and never from inside the library.
local function fuzz(usual, read)
  local cases, refused = support.fuzz_cases(usual), 0
  support.property(cases, function(seed)
    local worked, message = pcall(read, seed)
    refused = refused + (worked and 0 or 1)
    assert.is_false(not worked and support.is_internal(message) and true, tostring(message))
  end)
  assert.is_true(refused > 0 and refused < cases)
end

local function any(list) return list[math.random(#list)] end

local VALUES = { -1, 0, 1, 3, 1 << 40, 1e308, -1e308, 1e-320, 0.5, "text", true, {}, { 1 }, { { 1 } }, { a = 1 },
  json.null }

--- Replaces one value anywhere in a tree.
local function damage(holder)
  local keys = {}
  for key in pairs(holder) do keys[#keys + 1] = key end
  table.sort(keys)
  local key = any(keys)
  if type(holder[key]) == "table" and next(holder[key]) and math.random(4) > 1 then return damage(holder[key]) end
  holder[key] = any(VALUES)
end

describe("a damaged", function()
  local folder
  setup(function() folder = support.folder() end)
  teardown(function() folder:remove() end)

  local x = nf.random(1):uniform(8, 2)
  local y, chains = x:sum("rows"), { method = "hmc", chains = 2, draws = 8, warmup = 20 }
  for kind, fit in pairs {
    ["kriging model"] = function() return nf.krige(x, y, { trend = "linear" }) end,
    ["sampled kriging model"] = function() return nf.krige(x, y, chains) end,
    ["classifier"] = function() return nf.gpclassify(x, y:gt(1), { method = "laplace" }) end,
    ["sampled classifier"] = function() return nf.gpclassify(x, y:gt(1), chains) end,
  } do
    it(kind .. " is refused or works", function()
      fit():save(folder:file("good.json"))
      local text = folder:read("good.json")
      fuzz(100, function(seed)
        local saved = json.decode(text)
        damage(saved)
        local model = nf.load(folder:write("bad.json", seed % 4 == 0 and support.mutate(text) or json.encode(saved)))
        return tostring(model), model:predict(x)
      end)
    end)
  end

  it("study is refused or read", function()
    local path = folder:file("good.study")
    nf.sweep { over = { x = { 1, 2, 3 }, name = { "a" } }, study = path, run = function(p) return 1 // (p.x - 2) end }
    -- The same bytes each time, so that a seed means one damage.
    local native = require "nearfield.native.run"
    local database <close> = native.open_database(path)
    for statement in ([[
      UPDATE study SET token = 't', created = 1
      UPDATE identities SET label = 'f', created = 1, parts = '{"the seed":1}', files = '{"a":{"size":1,"digest":"x"}}'
      UPDATE identities SET origin = '{"version":"0","inputs":[ ["b","y"] ]}'
      UPDATE runs SET started = 1, seconds = 0.5, host = 'h', reason = 'r', finish_order = id
      DELETE FROM failures
      DELETE FROM written
      VACUUM]]):gmatch("[^\n]+") do
      assert(native.query(database, statement))
    end
    local bytes, used = support.read(path), {}
    for at in bytes:gmatch("()[^\0]") do used[#used + 1] = at end
    fuzz(400, function()
      local at = any(used)
      local byte = any { '"', "1", "[", "x", string.char(math.random(0, 9)), string.char(math.random(0, 255)) }
      local study = nf.study(folder:write("bad.study", bytes:sub(1, at - 1) .. byte .. bytes:sub(at + 1)))
      return tostring(study), tostring(study:runs { details = true }), study:origin()
    end)
  end)

  it("output of a simulator has a status, and values only if it is ok or NaN", function()
    local outputs = require "nearfield.study.outputs"
    local SAMPLES = { "log\n+2.5e-1\n", 'step 1\n{"a": 1, "tag": "x", "b": [1, NaN]}', '{\n "fit": {"ok": true}\n}\n' }
    local seen = {}
    support.property(support.fuzz_cases(3000), function(seed)
      local result = outputs.from_text(support.mutate(SAMPLES[seed % #SAMPLES + 1]), "the output")
      seen[result.status] = true
      assert.truthy(result.status == "ok" and next((json.decode(result.outputs))) or utf8.len(result.reason))
      assert.truthy(not result.outputs or result.status == "ok" or result.status == "nan")
    end)
    assert.truthy(seen.ok and seen.nan)
  end)

  if not package.searchpath("nearfield.native.hdf5", package.cpath) then return end
  it("choice of HDF5 dataset, rows and columns is refused or read", function()
    assert.equal(0, support.execute({ support.prefix .. "/tests/hdf5_samples" }, { folder = folder }).status)
    local COUNTS = { 0, 1, 2, 3, 999, 1000, 1001, 100000, -1, 1 << 32, math.maxinteger }
    local COLUMNS = { 0, 1, 2, 3, 9, math.maxinteger, "x", "pt", "p_2", "jets", "note", "track.hits", "" }
    fuzz(150, function(seed)
      local dataset = seed % 3 > 0 and any { "swapped", "long", "empty", "run", "run/x", "/", "cube", "short" } or nil
      return tostring(nf.read(folder:file(dataset and "several.h5" or "compound.h5"), {
        dataset = seed % 5 == 0 and dataset and support.mutate(dataset) or dataset,
        rows = { any(COUNTS), any(COUNTS), any(COUNTS) },
        columns = any { { any(COLUMNS), any(COLUMNS) }, false } or nil,
      }))
    end)
  end)
end)
