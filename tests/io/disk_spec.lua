local disk = require "nearfield.io.disk"
local nf = require "nearfield"
local support = require "support"

describe("the disk", function()
  it("makes, lists and describes folders and files", function()
    local folder <close> = support.folder()
    for _ = 1, 2 do disk.mkdir(folder:file "a/b/", "test") end
    disk.write(folder:file "a/c", "x\0y", "test")
    assert.same({ "b", "c" }, disk.list(folder:file "a", "test"))
    assert.equal("x\0y", disk.read(folder:file "a/c", "test"))
    assert.same({ "folder", 3 }, { disk.stat(folder:file "a/b").kind, disk.stat(folder:file "a/c").size })
    assert.is_nil((disk.stat(folder:file "none")))
    support.fails(function() disk.mkdir(folder:file "a/c", "test") end, "cannot make the folder")
    support.fails(function() disk.list(folder:file "none", "test") end, "No such file")
  end)

  it("keeps the old file when a write fails", function()
    local folder <close> = support.folder()
    local path = folder:write("a.csv", "old")
    support.fails(function() nf.write(path, { t = { "a\0" } }) end, "a.csv", "zero byte")
    assert.equal("old", folder:read "a.csv")
    assert.same({ "a.csv" }, disk.list(folder.path, "test"))
    support.fails(function() nf.write(folder:file "no/a.csv", { 1 }) end, "nf.write", "No such file")
    support.fails(function() nf.write(folder:file "a.h5", { 1 }) end, "cannot write .h5")
  end)

  it("writes through a link and keeps permissions", function()
    local folder <close> = support.folder()
    support.execute { "chmod", "600", folder:write("a.csv", "old") }
    support.execute { "ln", "-s", "a.csv", folder:file "link.csv" }
    nf.write(folder:file "link.csv", { 1 })
    assert.equal("1.0\n", folder:read "a.csv")
    assert.equal("600\n", support.execute { "stat", "-c%a", folder:file "a.csv" }.stdout)
  end)
end)

describe("nf.files", function()
  it("lists the files that fit, with no other mark as a wildcard", function()
    local folder <close> = support.folder()
    for _, name in ipairs { "run (2).csv", "run (1).csv", "run (é).csv", "run (10).csv", ".hidden.csv", "runxcsv" } do
      folder:write(name, "1\n")
    end
    local files = require("nearfield").files
    assert.same({ folder:file("run (1).csv"), folder:file("run (2).csv"), folder:file("run (é).csv") },
      files(folder:file("run (?).csv")))
    assert.equal(4, #files(folder:file("*.csv")))
    support.fails(function() files(folder:file("absent/*.csv")) end, "nf.files", "cannot list")
  end)
end)
