local installed = require "install.installed"
local support = require "support"

describe("the rock", function()
  it("builds from a clone, without root or HDF5 and with clang, and works once the clone is gone", function()
    local folder <close> = support.folder()
    local home = installed.succeed({ "realpath", folder.path }):match("[^\n]+")
    -- A repository of its own holds the files as they are now, committed or not.
    installed.succeed({ "sh", "-ec", [[
      git init --quiet --bare origin
      GIT_DIR=origin GIT_WORK_TREE=$0 git add --all
      GIT_DIR=origin GIT_WORK_TREE=$0 git -c user.name=spec -c user.email=spec commit --quiet --message files
      git clone --quiet "file://$PWD/origin" clone]], support.root }, { folder = home })
    installed.succeed { "chown", "-R", "nobody", home }
    local function as_nobody(...)
      installed.succeed({ "setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", "env", "-i",
        "HOME=" .. home, "USER=nobody", "CMAKE_BUILD_PARALLEL_LEVEL=2", "PATH=/usr/bin:/bin", ... },
        { folder = home .. "/clone" })
    end
    -- LuaRocks keeps these settings. Clang's warnings do not depend on optimisation, and its time does.
    as_nobody("cmake", "-B", "build.luarocks", "-DCMAKE_C_COMPILER=clang", "-DCMAKE_C_FLAGS_RELEASE=-O0",
      "-DNEARFIELD_WERROR=ON", "-DNEARFIELD_HDF5=OFF")
    as_nobody("luarocks", "--lua-version=5.4", "--local", "make")
    installed.succeed { "rm", "-r", home .. "/clone" }

    local tree = home .. "/.luarocks"
    installed.check(tree, tree .. "/lib/luarocks/rocks-5.4/nearfield/dev-1/share/nearfield/examples",
      installed.paths(tree))
    local data = folder:write("data.h5", "\137HDF\r\n\26\n")
    support.contains(support.execute({ tree .. "/bin/nearfield", "-e", "nf.read(...)", data }).stderr, "no HDF5")
  end)
end)
