#include "bind/common/bind.h"

#include <limits.h>
#include <string.h>

typedef struct {
  void (*release)(void *object); // NULL once closed
  double object[];               // Lua aligns userdata no more strictly than this
} handle;

static int close_handle(lua_State *L) {
  handle *held = luaL_checkudata(L, 1, lua_tostring(L, lua_upvalueindex(1)));
  if (held->release)
    held->release(held->object);
  held->release = NULL;
  return 0;
}

static void push_handle_metatable(lua_State *L, const char *name) {
  if (!luaL_newmetatable(L, name))
    return;
  static const luaL_Reg closers[] = {
      {"__gc", close_handle}, {"__close", close_handle}, {"close", close_handle}, {NULL, NULL}};
  lua_pushstring(L, name);
  luaL_setfuncs(L, closers, 1);
  lua_pushvalue(L, -1);
  lua_setfield(L, -2, "__index");
}

void *nf_lua_new_handle(lua_State *L, const nf_lua_handle_type *type) {
  handle *held = lua_newuserdatauv(L, sizeof *held + type->size, 1);
  memset(held->object, 0, type->size);
  held->release = type->release;
  push_handle_metatable(L, type->name);
  lua_setmetatable(L, -2);
  return held->object;
}

void *nf_lua_check_handle(lua_State *L, int index, const nf_lua_handle_type *type) {
  handle *held = luaL_checkudata(L, index, type->name);
  if (!held->release)
    nf_lua_fail(L, "this %s is closed", type->name);
  return held->object;
}

void nf_lua_note_memory(lua_State *L, size_t bytes) {
  const size_t kilobytes = bytes >> 10;
  if (kilobytes > 0 && lua_gc(L, LUA_GCISRUNNING))
    lua_gc(L, LUA_GCSTEP, kilobytes < INT_MAX ? (int)kilobytes : INT_MAX);
}
