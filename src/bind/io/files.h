// What the parts of the module nearfield.native.io share.
#ifndef NF_BIND_IO_FILES_H
#define NF_BIND_IO_FILES_H

#include "bind/common/bind.h"
#include "io/input.h"
#include "io/output.h"

// The open input or output at `index`.
nf_input *nf_lua_check_input(lua_State *L, int index);
nf_output *nf_lua_check_output(lua_State *L, int index);

// Begins a call whose messages start with the label of the input or output at stack position 1.
nf_task *nf_lua_begin_on_file(lua_State *L, nf_lua_call *call);

// The argument as a count or an offset of at most `most`.
size_t nf_lua_check_size(lua_State *L, int index, size_t most);

// Pushes zeroed scratch that the collector owns.
void *nf_lua_new_scratch(lua_State *L, size_t count, size_t size);

extern const luaL_Reg nf_lua_csv_functions[];
extern const luaL_Reg nf_lua_binary_functions[];
extern const luaL_Reg nf_lua_json_functions[];
extern const luaL_Reg nf_lua_folder_functions[];

#endif
