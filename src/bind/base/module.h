// The parts of nearfield.native.base. Each adds its functions to the table on top of the stack.
#ifndef NF_BIND_BASE_MODULE_H
#define NF_BIND_BASE_MODULE_H

#include "bind/common/bind.h"

void nf_lua_add_values(lua_State *L);
void nf_lua_add_elementwise(lua_State *L);
void nf_lua_add_rows(lua_State *L);
void nf_lua_add_reductions(lua_State *L);
void nf_lua_add_sampling(lua_State *L);

// The names of the types, in the order of nf_type.
extern const char *const nf_lua_type_names[];

// Replaces the flat or nested list at `index` by an array, and returns it.
nf_array *nf_lua_convert_list(lua_State *L, int index, const char *who);

// A size or count, which cannot be negative.
size_t nf_lua_check_size(lua_State *L, int index);

// Pushes an array of `rows` and `columns` from the arguments at `index` and the next. Nil columns
// make a vector.
nf_array *nf_lua_new_sized(lua_State *L, nf_type type, int index);

// The array at `index`, which must not be a read-only view.
nf_array *nf_lua_check_writable(lua_State *L, int index, const char *who);

// Reads (array, row numbers) and returns those rows.
int nf_lua_take(lua_State *L);

#endif
