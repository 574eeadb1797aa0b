// The loops of frames that touch Lua values: lists to columns, and columns of text.
#include "bind/common/bind.h"

#include <limits.h>
#include <math.h>

enum { LIST = 1, COUNT = 2, KEY = 3 };

static void new_list(lua_State *L, size_t count) {
  lua_createtable(L, count < INT_MAX ? (int)count : 0, 0);
}

// Pushes list[row], and above it list[row][key] if there is a key. Returns the top one's type.
static inline int push_item(lua_State *L, bool has_key, size_t row) {
  const int kind = lua_rawgeti(L, LIST, (lua_Integer)row + 1);
  if (!has_key)
    return kind;
  luaL_argcheck(L, kind == LUA_TTABLE, LIST, "a list of tables expected");
  lua_pushvalue(L, KEY);
  return lua_rawget(L, -2);
}

static bool is_gap(lua_State *L, int kind) {
  return kind == LUA_TNIL || (kind == LUA_TNUMBER && isnan(lua_tonumber(L, -1)));
}

// Each fill_ function pushes a column and returns how many rows it could take.
static size_t fill_texts(lua_State *L, bool has_key, size_t count) {
  new_list(L, count);
  const int top = lua_gettop(L);
  for (size_t i = 0; i < count; i++) {
    const int kind = push_item(L, has_key, i);
    if (kind != LUA_TSTRING) {
      if (!is_gap(L, kind))
        return i;
      lua_pushliteral(L, "");
    }
    lua_rawseti(L, top, (lua_Integer)i + 1);
    lua_settop(L, top);
  }
  return count;
}

static size_t fill_exact(lua_State *L, bool has_key, size_t count, nf_type type) {
  const nf_array *values = nf_lua_new_vector(L, type, count);
  const int top = lua_gettop(L);
  for (size_t i = 0; i < count; i++) {
    const int kind = push_item(L, has_key, i);
    if (type == NF_BOOLEAN ? kind != LUA_TBOOLEAN : !lua_isinteger(L, -1))
      return i;
    if (type == NF_BOOLEAN)
      values->booleans[i] = (uint8_t)lua_toboolean(L, -1);
    else
      values->integers[i] = lua_tointeger(L, -1);
    lua_settop(L, top);
  }
  return count;
}

static size_t fill_numbers(lua_State *L, bool has_key, size_t count, int wanted) {
  double *numbers = nf_lua_new_vector(L, NF_NUMBER, count)->numbers;
  const int top = lua_gettop(L);
  for (size_t i = 0; i < count; i++) {
    const int kind = push_item(L, has_key, i);
    if (kind == wanted)
      numbers[i] = kind == LUA_TNUMBER ? lua_tonumber(L, -1) : lua_toboolean(L, -1);
    else if (is_gap(L, kind))
      numbers[i] = NAN;
    else
      return i;
    lua_settop(L, top);
  }
  return count;
}

static int column(lua_State *L) {
  luaL_checktype(L, LIST, LUA_TTABLE);
  const size_t count = (size_t)luaL_checkinteger(L, COUNT);
  const bool has_key = !lua_isnoneornil(L, KEY);
  size_t first = 0;
  int kind = LUA_TNIL;
  for (lua_settop(L, KEY); first < count; first++, lua_settop(L, KEY)) {
    kind = push_item(L, has_key, first);
    if (!is_gap(L, kind))
      break;
  }
  if (kind == LUA_TBOOLEAN || lua_isinteger(L, -1)) {
    if (fill_exact(L, has_key, count, kind == LUA_TBOOLEAN ? NF_BOOLEAN : NF_INTEGER) == count)
      return 1;
  }
  const size_t filled =
      kind == LUA_TSTRING
          ? fill_texts(L, has_key, count)
          : fill_numbers(L, has_key, count, kind == LUA_TBOOLEAN ? kind : LUA_TNUMBER);
  if (filled == count)
    return 1;
  lua_pushnil(L);
  lua_pushinteger(L, (lua_Integer)filled + 1);
  lua_pushinteger(L, (lua_Integer)first + 1);
  return 3;
}

static int last_position(lua_State *L) {
  luaL_checktype(L, LIST, LUA_TTABLE);
  lua_settop(L, LIST);
  lua_Integer last = 0;
  for (lua_pushnil(L); lua_next(L, LIST); lua_settop(L, LIST + 1)) {
    const lua_Integer position = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    if (position < 1) {
      lua_pushnil(L);
      lua_pushvalue(L, LIST + 1);
      return 2;
    }
    last = position > last ? position : last;
  }
  lua_pushinteger(L, last);
  return 1;
}

static int label_texts(lua_State *L) {
  enum { LABELS = 2, DISTINCT, SEEN, RECENT = 256 };
  luaL_checktype(L, LIST, LUA_TTABLE);
  lua_settop(L, LIST);
  const size_t count = lua_rawlen(L, LIST);
  int64_t *labels = nf_lua_new_vector(L, NF_INTEGER, count)->integers;
  lua_newtable(L);
  lua_newtable(L);
  // Equal short texts are one object, so an address that was met lately saves the look-up.
  struct {
    const void *address;
    int64_t label;
  } recent[RECENT] = {0};
  lua_Integer distinct = 0;
  for (size_t i = 0; i < count; i++, lua_settop(L, SEEN)) {
    luaL_argcheck(L, lua_rawgeti(L, LIST, (lua_Integer)i + 1) == LUA_TSTRING, LIST, "not all text");
    const void *address = lua_topointer(L, -1);
    const size_t slot = (uint64_t)(uintptr_t)address * UINT64_C(0x9E3779B97F4A7C15) >> 56;
    if (recent[slot].address != address) {
      lua_pushvalue(L, -1);
      const bool is_new = lua_rawget(L, SEEN) == LUA_TNIL;
      recent[slot].address = address;
      recent[slot].label = is_new ? ++distinct : lua_tointeger(L, -1);
      if (is_new) {
        lua_copy(L, -2, -1);
        lua_rawseti(L, DISTINCT, distinct);
        lua_pushinteger(L, distinct);
        lua_rawset(L, SEEN);
      }
    }
    labels[i] = recent[slot].label;
  }
  lua_settop(L, DISTINCT);
  return 2;
}

static int take_texts(lua_State *L) {
  luaL_checktype(L, LIST, LUA_TTABLE);
  const nf_array *rows = nf_lua_check_array(L, 2, NF_INTEGER);
  new_list(L, rows->rows);
  for (size_t i = 0; i < rows->rows; i++) {
    lua_rawgeti(L, LIST, rows->integers[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

NF_LUA_MODULE(frame) {
  static const luaL_Reg functions[] = {{"column", column},
                                       {"last_position", last_position},
                                       {"label_texts", label_texts},
                                       {"take_texts", take_texts},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
