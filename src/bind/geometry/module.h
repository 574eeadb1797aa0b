// The parts of nearfield.native.geometry. lua/types/geometry.lua documents each function.
#ifndef NF_BIND_GEOMETRY_MODULE_H
#define NF_BIND_GEOMETRY_MODULE_H

#include "bind/graph/lists.h"
#include "geometry/lattice.h"

extern const luaL_Reg nf_lua_field_functions[];
extern const luaL_Reg nf_lua_basin_functions[];
extern const luaL_Reg nf_lua_outline_functions[];

// The lattice at `index`, which must be of `count` objects in that dimension.
const nf_lattice *nf_lua_check_lattice(lua_State *L, int index, size_t count, size_t dimension);

// Integers from `low` to `high`.
const nf_array *nf_lua_check_range(lua_State *L, int index, int64_t low, size_t high);

// Numbers, one for each of `count` objects.
const double *nf_lua_check_values(lua_State *L, int index, size_t count);

#endif
