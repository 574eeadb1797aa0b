local installed = require "install.installed"
local support = require "support"

describe("the Debian package", function()
  it("names what it needs, installs, works, and leaves nothing when removed", function()
    assert(not io.open("/usr/bin/nearfield"), "this would replace the Nearfield that is installed here")
    local folder <close> = support.folder()
    installed.succeed({ "cpack", "-B", folder.path }, { folder = support.prefix })
    local package = support.list(folder.path, "%.deb$")[1]
    local needs = installed.succeed { "dpkg-deb", "--field", package, "Depends" }
    for _, name in ipairs { "liblua5.4-0", "lua-argparse", "libopenblas0-openmp", "libedit2", "libhdf5", "gnuplot" } do
      support.contains(needs, name)
    end
    assert.is_nil(needs:find("%-dev"))

    do
      local function purge() support.execute { "dpkg", "--purge", "nearfield" } end
      local _ <close> = setmetatable({}, { __close = purge })
      installed.succeed { "dpkg", "--install", package }
      installed.check("/usr", "/usr/share/nearfield/examples")
    end
    assert.is_nil((io.open("/usr/share/lua/5.4/nearfield")))
  end)
end)
