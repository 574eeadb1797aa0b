-- For `luarocks --lua-version 5.4 make` in a checkout. CMake finds the libraries that docs/install.md lists, and names
-- any that is missing. argparse, which only command lines need, may be the system's or a rock.
rockspec_format = "3.0"
package = "nearfield"
version = "dev-1"
source = { url = "git+file://." }
description = { summary = "Two-sample tests, spatial aggregation, kriging and adaptive sampling" }
supported_platforms = { "linux" }
dependencies = { "lua ~> 5.4" }
build = {
  type = "cmake",
  variables = {
    CMAKE_INSTALL_PREFIX = "$(PREFIX)",
    NEARFIELD_INSTALL_LUA = "$(LUADIR)",
    NEARFIELD_INSTALL_MODULES = "$(LIBDIR)",
  },
}
