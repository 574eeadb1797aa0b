// nearfield.native.design: points that fill the unit cube.
#include "bind/common/bind.h"
#include "design/design.h"

static const lua_Integer MOST_POINTS = (lua_Integer)1 << NF_SOBOL_BITS;

static nf_array *new_points(lua_State *L, lua_Integer most_rows, lua_Integer most_columns) {
  const lua_Integer rows = luaL_checkinteger(L, 1);
  const lua_Integer columns = luaL_checkinteger(L, 2);
  luaL_argcheck(L, rows >= 0 && rows <= most_rows, 1, "out of range");
  luaL_argcheck(L, columns > 0 && columns <= most_columns, 2, "out of range");
  return nf_lua_new_matrix(L, NF_NUMBER, (size_t)rows, (size_t)columns);
}

static int sobol(lua_State *L) {
  const uint64_t seed = (uint64_t)luaL_checkinteger(L, 3);
  const lua_Integer first = luaL_checkinteger(L, 4);
  const bool is_scrambled = lua_toboolean(L, 5);
  luaL_argcheck(L, first >= 0 && first < MOST_POINTS, 4, "out of range");
  nf_sobol_fill(new_points(L, MOST_POINTS - first, NF_SOBOL_DIMENSIONS), (uint64_t)first,
                is_scrambled, seed);
  return 1;
}

static int latin(lua_State *L) {
  const uint64_t seed = (uint64_t)luaL_checkinteger(L, 3);
  nf_array *points = new_points(L, MOST_POINTS, MOST_POINTS);
  nf_lua_call call;
  nf_lua_end(&call, nf_latin_fill(nf_lua_begin(L, &call, "nf.latin"), points, seed));
  return 1;
}

NF_LUA_MODULE(design) {
  static const luaL_Reg functions[] = {{"sobol", sobol}, {"latin", latin}, {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_pushinteger(L, NF_SOBOL_DIMENSIONS);
  lua_setfield(L, -2, "sobol_dimensions");
  return 1;
}
