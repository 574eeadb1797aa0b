// The parts of nearfield.native.run. A failure of the system returns nil and a message, as in io.
#ifndef NF_BIND_RUN_MODULE_H
#define NF_BIND_RUN_MODULE_H

#include "bind/common/bind.h"

extern const luaL_Reg nf_lua_descriptor_functions[];
extern const luaL_Reg nf_lua_path_functions[];
extern const luaL_Reg nf_lua_database_functions[];

// Pushes a handle and returns its descriptor, -1, for the caller to set.
int *nf_lua_new_descriptor(lua_State *L);
int nf_lua_check_descriptor(lua_State *L, int index);

#endif
