#include "bind/base/module.h"

#include <omp.h>
#include <unistd.h>

static int threads(lua_State *L) {
  if (!lua_isnoneornil(L, 1)) {
    const lua_Integer count = luaL_checkinteger(L, 1);
    luaL_argcheck(L, count >= 1 && count <= 1024, 1, "from 1 to 1024 expected");
    omp_set_num_threads((int)count);
  }
  lua_pushinteger(L, omp_get_max_threads());
  return 1;
}

static int levels(lua_State *L) {
  lua_newtable(L);
  for (int level = 0; level <= (int)nf_level_detect(); level++) {
    lua_pushstring(L, nf_level_name((nf_level)level));
    lua_rawseti(L, -2, level + 1);
  }
  return 1;
}

static int level(lua_State *L) {
  if (!lua_isnoneornil(L, 1)) {
    const lua_Integer position = luaL_checkinteger(L, 1);
    luaL_argcheck(L, position >= 1 && position <= nf_level_detect() + 1, 1, "no such level");
    nf_lua_set_level(L, (nf_level)(position - 1));
  }
  lua_pushstring(L, nf_level_name(nf_lua_level(L)));
  return 1;
}

static int wall_clock(lua_State *L) {
  lua_pushnumber(L, omp_get_wtime());
  return 1;
}

static int is_terminal(lua_State *L) {
  lua_pushboolean(L, isatty((int)luaL_checkinteger(L, 1)));
  return 1;
}

NF_LUA_MODULE(base) {
  static const luaL_Reg functions[] = {
      {"threads", threads},  {"levels", levels},           {"level", level},
      {"clock", wall_clock}, {"is_terminal", is_terminal}, {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_pushliteral(L, NF_VERSION);
  lua_setfield(L, -2, "version");
  nf_lua_add_values(L);
  nf_lua_add_elementwise(L);
  nf_lua_add_rows(L);
  nf_lua_add_reductions(L);
  nf_lua_add_sampling(L);
  return 1;
}
