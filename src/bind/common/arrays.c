// An array is one userdata with its values inside, so the collector sees its full size.
#include "base/memory.h"
#include "bind/common/bind.h"

static const char ARRAY_TYPE[] = "nearfield.array";
// Far above any machine's memory, and low enough that sizes never overflow.
static const size_t MOST_VALUES = (size_t)1 << 36;

// Marks a userdata as an array, which is quicker to check than its metatable.
static const uint64_t ARRAY_MARK = 0xa77a9f1e1d5eed01;

typedef struct {
  nf_array array;
  uint64_t mark;
  bool is_view;
} stored_array;

static void set_array_metatable(lua_State *L) {
  if (luaL_getmetatable(L, ARRAY_TYPE) == LUA_TNIL) {
    // The first array of a Lua state loads the methods.
    lua_pop(L, 1);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "nearfield.data.array");
    lua_call(L, 1, 0);
    luaL_getmetatable(L, ARRAY_TYPE);
  }
  lua_setmetatable(L, -2);
}

static void make_room(lua_State *L, const nf_array *shape, size_t bytes) {
  lua_gc(L, LUA_GCCOLLECT);
  if (!nf_memory_fits(bytes))
    nf_lua_fail(L, "not enough memory: an array of %zu by %zu takes %.1f GB, and %.1f GB are free",
                shape->rows, shape->columns, 1e-9 * (double)bytes,
                1e-9 * (double)nf_memory_available());
}

nf_array *nf_lua_new_like(lua_State *L, nf_type type, const nf_array *shape) {
  const size_t rows = shape->rows;
  const size_t columns = shape->columns;
  if (rows > MOST_VALUES || columns > MOST_VALUES || (columns && rows > MOST_VALUES / columns))
    nf_lua_fail(L, "an array of %zu by %zu is above the limit of 2^36 values", rows, columns);
  const size_t bytes = rows * columns * nf_type_size(type);
  if (!nf_memory_fits(bytes))
    make_room(L, shape, bytes);
  stored_array *stored = lua_newuserdatauv(L, sizeof *stored + NF_ALIGNMENT + bytes, 0);
  char *values = (char *)(stored + 1);
  values += -(uintptr_t)values % NF_ALIGNMENT;
  nf_memory_advise(values, bytes);
  *stored = (stored_array){.array = {type, shape->is_matrix, rows, columns, {values}},
                           .mark = ARRAY_MARK};
  set_array_metatable(L);
  return &stored->array;
}

nf_array *nf_lua_new_vector(lua_State *L, nf_type type, size_t rows) {
  return nf_lua_new_like(L, type, &(nf_array){.rows = rows, .columns = 1});
}

nf_array *nf_lua_new_matrix(lua_State *L, nf_type type, size_t rows, size_t columns) {
  return nf_lua_new_like(L, type, &(nf_array){.is_matrix = true, .rows = rows, .columns = columns});
}

void nf_lua_push_view(lua_State *L, int owner, nf_array view) {
  owner = lua_absindex(L, owner);
  stored_array *stored = lua_newuserdatauv(L, sizeof *stored, 1);
  *stored = (stored_array){view, ARRAY_MARK, true};
  lua_pushvalue(L, owner);
  lua_setiuservalue(L, -2, 1);
  set_array_metatable(L);
}

bool nf_lua_is_view(const nf_array *array) {
  return ((const stored_array *)array)->is_view;
}

nf_array *nf_lua_test_array(lua_State *L, int index) {
  stored_array *stored = lua_touserdata(L, index);
  const bool is_array =
      stored && lua_rawlen(L, index) >= sizeof *stored && stored->mark == ARRAY_MARK;
  return is_array ? &stored->array : NULL;
}

nf_array *nf_lua_check_any_array(lua_State *L, int index) {
  nf_array *array = nf_lua_test_array(L, index);
  return array ? array : luaL_checkudata(L, index, ARRAY_TYPE);
}

nf_array *nf_lua_check_array(lua_State *L, int index, nf_type type) {
  nf_array *given = nf_lua_check_any_array(L, index);
  if (given->type == type)
    return given;
  if (type == NF_INTEGER && !nf_array_is_whole(given))
    luaL_argerror(L, index, "whole numbers expected");
  index = lua_absindex(L, index);
  nf_array *converted = nf_lua_new_like(L, type, given);
  nf_array_convert(given, 0, nf_array_size(given), type, converted->data);
  lua_replace(L, index);
  return converted;
}

nf_array *nf_lua_opt_array(lua_State *L, int index, nf_type type) {
  return lua_isnoneornil(L, index) ? NULL : nf_lua_check_array(L, index, type);
}
