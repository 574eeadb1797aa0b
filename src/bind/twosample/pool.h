// What the files of the two-sample binding share.
#ifndef NF_BIND_TWOSAMPLE_POOL_H
#define NF_BIND_TWOSAMPLE_POOL_H

#include "bind/common/bind.h"
#include "twosample/null.h"

// The pool at `index`. *name is the public function that made it.
const nf_pool *nf_lua_check_pool(lua_State *L, int index, const char **name);

// Gives the handle on top of the stack its methods.
void nf_lua_set_methods(lua_State *L, const luaL_Reg *methods);

// Pushes the values for the seed, first and last permutation in arguments 2 to 4, a row for each.
int nf_lua_push_null(lua_State *L, const char *name, const nf_pool *pool, nf_measure measure);

// Methods of a pool, each of which returns a statistic.
int nf_lua_new_henze(lua_State *L);
int nf_lua_new_mmd(lua_State *L);
int nf_lua_new_scan(lua_State *L);

#endif
