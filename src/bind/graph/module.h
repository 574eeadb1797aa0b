// The parts of nearfield.native.graph. lua/types/graph.lua documents each function.
#ifndef NF_BIND_GRAPH_MODULE_H
#define NF_BIND_GRAPH_MODULE_H

#include "bind/graph/lists.h"

extern const luaL_Reg nf_lua_list_functions[];
extern const luaL_Reg nf_lua_graph_functions[];
extern const luaL_Reg nf_lua_column_functions[];
extern const luaL_Reg nf_lua_class_functions[];

// A number of objects or classes.
size_t nf_lua_check_count(lua_State *L, int index);

// `size` integers from `least` to `most`; any number of them if `size` is SIZE_MAX.
const nf_array *nf_lua_check_integers(lua_State *L, int index, size_t size, int64_t least,
                                      size_t most);

#endif
