#include "bind/graph/module.h"

size_t nf_lua_check_count(lua_State *L, int index) {
  const lua_Integer count = luaL_checkinteger(L, index);
  luaL_argcheck(L, count >= 0 && (size_t)count <= NF_MOST_OBJECTS, index, "out of range");
  return (size_t)count;
}

const nf_array *nf_lua_check_integers(lua_State *L, int index, size_t size, int64_t least,
                                      size_t most) {
  const nf_array *array = size == SIZE_MAX ? nf_lua_check_array(L, index, NF_INTEGER)
                                           : nf_lua_check_sized(L, index, NF_INTEGER, size);
  bool outside = false;
  for (size_t i = 0; i < nf_array_size(array); i++)
    outside |= (array->integers[i] < least) | (array->integers[i] > (int64_t)most);
  if (outside)
    luaL_argerror(L, index,
                  lua_pushfstring(L, "numbers from %I to %I expected", (lua_Integer)least,
                                  (lua_Integer)most));
  return array;
}

NF_LUA_MODULE(graph) {
  lua_newtable(L);
  luaL_setfuncs(L, nf_lua_list_functions, 0);
  luaL_setfuncs(L, nf_lua_graph_functions, 0);
  luaL_setfuncs(L, nf_lua_column_functions, 0);
  luaL_setfuncs(L, nf_lua_class_functions, 0);
  return 1;
}
