#include "bind/common/bind.h"

#include <string.h>

double nf_lua_field_number(lua_State *L, int table, const char *key) {
  if (lua_getfield(L, table, key) != LUA_TNUMBER)
    nf_lua_fail(L, "'%s' must be a number", key);
  const double value = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return value;
}

lua_Integer nf_lua_field_integer(lua_State *L, int table, const char *key) {
  int is_whole = 0;
  lua_getfield(L, table, key);
  const lua_Integer value = lua_tointegerx(L, -1, &is_whole);
  if (!is_whole)
    nf_lua_fail(L, "'%s' must be a whole number", key);
  lua_pop(L, 1);
  return value;
}

bool nf_lua_field_boolean(lua_State *L, int table, const char *key) {
  lua_getfield(L, table, key);
  const bool value = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return value;
}

int nf_lua_field_choice(lua_State *L, int table, const char *key, const char *const choices[]) {
  const char *text = lua_getfield(L, table, key) == LUA_TSTRING ? lua_tostring(L, -1) : "";
  for (int i = 0; choices[i]; i++) {
    if (strcmp(text, choices[i]) == 0) {
      lua_pop(L, 1);
      return i;
    }
  }
  nf_lua_fail(L, "'%s' cannot be '%s'", key, text);
}

nf_array *nf_lua_field_array(lua_State *L, int table, const char *key, nf_type type) {
  luaL_checkstack(L, 4, key);
  lua_getfield(L, table, key);
  return nf_lua_opt_array(L, lua_gettop(L), type);
}
