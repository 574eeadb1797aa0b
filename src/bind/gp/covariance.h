// What other bindings need to use a covariance made by nearfield.gp.layout. Link with nf_gp.
#ifndef NF_BIND_GP_COVARIANCE_H
#define NF_BIND_GP_COVARIANCE_H

#include "bind/common/bind.h"
#include "gp/covariance.h"

#define NF_LUA_COVARIANCE "nearfield.covariance"

// The field `covariance` of a table, which keeps it alive.
static inline const nf_covariance *nf_lua_field_covariance(lua_State *L, int table) {
  lua_getfield(L, table, "covariance");
  const nf_covariance *covariance = luaL_checkudata(L, -1, NF_LUA_COVARIANCE);
  lua_pop(L, 1);
  return covariance;
}

#endif
