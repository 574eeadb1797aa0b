// Arrays to and from Lua values, and access to single values.
#include "bind/base/module.h"

#include <limits.h>
#include <string.h>

const char *const nf_lua_type_names[] = {"number", "integer", "boolean", NULL};
static const lua_Integer LARGEST_EXACT = (lua_Integer)1 << 53;

size_t nf_lua_check_size(lua_State *L, int index) {
  const lua_Integer size = luaL_checkinteger(L, index);
  luaL_argcheck(L, size >= 0, index, "cannot be negative");
  return (size_t)size;
}

nf_array *nf_lua_new_sized(lua_State *L, nf_type type, int index) {
  const size_t rows = nf_lua_check_size(L, index);
  if (lua_isnoneornil(L, index + 1))
    return nf_lua_new_vector(L, type, rows);
  return nf_lua_new_matrix(L, type, rows, nf_lua_check_size(L, index + 1));
}

nf_array *nf_lua_check_writable(lua_State *L, int index, const char *who) {
  nf_array *array = nf_lua_check_any_array(L, index);
  if (nf_lua_is_view(array))
    nf_lua_fail(L,
                "%s: this array is a read-only view; change a :copy() of it, or for a row of a "
                "matrix use a:set(i, j, value)",
                who);
  return array;
}

static void push_value(lua_State *L, const nf_array *array, size_t at) {
  if (array->type == NF_NUMBER)
    lua_pushnumber(L, array->numbers[at]);
  else if (array->type == NF_INTEGER)
    lua_pushinteger(L, array->integers[at]);
  else
    lua_pushboolean(L, array->booleans[at]);
}

// Stores the value at `index`, of Lua type `kind`. Returns false if the array cannot hold it.
static bool store_value(lua_State *L, int index, int kind, nf_array *array, size_t at) {
  int fits = kind == (array->type == NF_BOOLEAN ? LUA_TBOOLEAN : LUA_TNUMBER);
  if (!fits)
    return false;
  if (array->type == NF_NUMBER) {
    array->numbers[at] = lua_tonumber(L, index);
  } else if (array->type == NF_BOOLEAN) {
    array->booleans[at] = (uint8_t)lua_toboolean(L, index);
  } else {
    const lua_Integer value = lua_tointegerx(L, index, &fits);
    array->integers[at] = fits ? value : array->integers[at];
  }
  return fits;
}

// ---- From lists ----

typedef struct {
  const char *who;
  nf_array *array;
  bool rounded; // an integer was too large to become a number exactly
  bool lenient; // a value that does not fit ends the attempt instead of raising
} list_reader;

static bool read_run(lua_State *L, list_reader *reader, int list, size_t row, size_t count) {
  nf_array *array = reader->array;
  for (size_t i = 0; i < count; i++) {
    const int kind = lua_rawgeti(L, list, (lua_Integer)i + 1);
    const size_t at = row * count + i;
    if (!store_value(L, -1, kind, array, at)) {
      const char *wanted = array->type == NF_BOOLEAN ? "true or false" : "a number";
      if (reader->lenient)
        return false;
      if (array->is_matrix)
        nf_lua_fail(L, "%s: row %zu, column %zu must be %s, not a %s value", reader->who, row + 1,
                    i + 1, wanted, luaL_typename(L, -1));
      nf_lua_fail(L, "%s: row %zu must be %s, not a %s value", reader->who, i + 1, wanted,
                  luaL_typename(L, -1));
    }
    if (array->type == NF_NUMBER && __builtin_fabs(array->numbers[at]) >= (double)LARGEST_EXACT)
      reader->rounded |= lua_isinteger(L, -1);
    lua_pop(L, 1);
  }
  return true;
}

static void push_list(lua_State *L, const nf_array *array, size_t begin, size_t count) {
  lua_createtable(L, count < INT_MAX ? (int)count : 0, 0);
  for (size_t i = 0; i < count; i++) {
    push_value(L, array, begin + i);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

// Pushes a row of a nested list as a table, or whatever else stands there. Returns its Lua type.
static int push_row(lua_State *L, int list, size_t row) {
  const int kind = lua_rawgeti(L, list, (lua_Integer)row + 1);
  const nf_array *vector = kind == LUA_TUSERDATA ? nf_lua_test_array(L, -1) : NULL;
  if (!vector || vector->is_matrix)
    return kind;
  push_list(L, vector, 0, vector->rows);
  lua_remove(L, -2);
  return LUA_TTABLE;
}

static bool read_list(lua_State *L, list_reader *reader, int list) {
  const nf_array *array = reader->array;
  if (!array->is_matrix)
    return read_run(L, reader, list, 0, array->rows);
  const int top = lua_gettop(L);
  for (size_t row = 0; row < array->rows; row++) {
    if (push_row(L, list, row) != LUA_TTABLE)
      nf_lua_fail(L, "%s: row %zu must be a list, not a %s value", reader->who, row + 1,
                  luaL_typename(L, -1));
    if (lua_rawlen(L, -1) != array->columns)
      nf_lua_fail(L, "%s: row %zu has %zu values, but row 1 has %zu", reader->who, row + 1,
                  (size_t)lua_rawlen(L, -1), array->columns);
    if (!read_run(L, reader, top + 1, row, array->columns))
      return false;
    lua_settop(L, top);
  }
  return true;
}

static size_t list_length(lua_State *L, int index, const char *who) {
  const size_t length = lua_rawlen(L, index);
  lua_pushnil(L);
  if (length == 0 && lua_next(L, index))
    nf_lua_fail(L, "%s: expected a list of values, not a table with named keys", who);
  lua_pop(L, length > 0);
  return length;
}

nf_array *nf_lua_convert_list(lua_State *L, int index, const char *who) {
  const int top = lua_gettop(L);
  nf_array shape = {.rows = list_length(L, index, who), .columns = 1};
  int first = push_row(L, index, 0);
  if (first == LUA_TTABLE) {
    shape.is_matrix = true;
    shape.columns = list_length(L, top + 1, who);
    first = lua_rawgeti(L, top + 1, 1);
  }
  lua_settop(L, top);
  list_reader reader = {.who = who};
  reader.array = nf_lua_new_like(L, first == LUA_TBOOLEAN ? NF_BOOLEAN : NF_NUMBER, &shape);
  read_list(L, &reader, index);
  // Huge integers, such as event numbers, keep their digits if every value is whole.
  if (reader.rounded) {
    list_reader exact = {who, nf_lua_new_like(L, NF_INTEGER, &shape), false, true};
    if (read_list(L, &exact, index))
      lua_remove(L, top + 1);
    lua_settop(L, top + 1);
  }
  lua_replace(L, index);
  return nf_lua_check_any_array(L, index);
}

static int from_list(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  nf_lua_convert_list(L, 1, luaL_checkstring(L, 2));
  lua_settop(L, 1);
  return 1;
}

static int to_table(lua_State *L) {
  const nf_array *array = nf_lua_check_any_array(L, 1);
  if (!array->is_matrix) {
    push_list(L, array, 0, array->rows);
    return 1;
  }
  lua_createtable(L, array->rows < INT_MAX ? (int)array->rows : 0, 0);
  for (size_t row = 0; row < array->rows; row++) {
    push_list(L, array, row * array->columns, array->columns);
    lua_rawseti(L, -2, (lua_Integer)row + 1);
  }
  return 1;
}

// ---- Whole arrays ----

enum { FILL_GRAIN = 1 << 20 };

static nf_status repeat_first(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  int64_t *values = context;
  const int64_t first = values[0];
  for (size_t i = begin + 1; i <= end; i++)
    values[i] = first;
  return NF_OK;
}

static int full(lua_State *L) {
  nf_array *array = nf_lua_new_sized(L, luaL_checkoption(L, 1, NULL, nf_lua_type_names), 3);
  const size_t size = nf_array_size(array);
  luaL_argcheck(L, size == 0 || store_value(L, 2, lua_type(L, 2), array, 0), 2, "wrong type");
  if (array->type == NF_BOOLEAN)
    memset(array->data, lua_toboolean(L, 2), size);
  nf_lua_call call;
  if (array->type != NF_BOOLEAN && size > 1)
    nf_lua_end(&call, nf_parallel_for(nf_lua_begin(L, &call, "nf.full"), NULL, size - 1, FILL_GRAIN,
                                      repeat_first, array->integers));
  return 1;
}

static int counting(lua_State *L) {
  nf_array *array = nf_lua_new_vector(L, NF_INTEGER, nf_lua_check_size(L, 1));
  const uint64_t first = (uint64_t)luaL_checkinteger(L, 2);
  const uint64_t step = (uint64_t)luaL_checkinteger(L, 3);
  for (size_t i = 0, count = array->rows; i < count; i++)
    array->integers[i] = (int64_t)(first + i * step);
  return 1;
}

static int convert(lua_State *L) {
  const nf_array *array = nf_lua_check_any_array(L, 1);
  const nf_type type = luaL_checkoption(L, 2, NULL, nf_lua_type_names);
  if (type == NF_INTEGER && !nf_array_is_whole(array))
    return 0;
  nf_array_convert(array, 0, nf_array_size(array), type, nf_lua_new_like(L, type, array)->data);
  return 1;
}

static int to_bytes(lua_State *L) {
  const nf_array *array = nf_lua_check_any_array(L, 1);
  lua_pushlstring(L, array->data, nf_array_size(array) * nf_type_size(array->type));
  return 1;
}

static int find_nonfinite(lua_State *L) {
  const nf_array *array = nf_lua_check_any_array(L, 1);
  const size_t at = nf_array_find_nonfinite(array);
  if (at == nf_array_size(array))
    return 0;
  lua_pushinteger(L, (lua_Integer)(at / array->columns) + 1);
  lua_pushinteger(L, (lua_Integer)(at % array->columns) + 1);
  return 2;
}

static int shape(lua_State *L) {
  const nf_array *array = nf_lua_check_any_array(L, 1);
  lua_pushinteger(L, (lua_Integer)array->rows);
  lua_pushinteger(L, (lua_Integer)array->columns);
  return 2;
}

static int is_matrix(lua_State *L) {
  lua_pushboolean(L, nf_lua_check_any_array(L, 1)->is_matrix);
  return 1;
}

static int type_name(lua_State *L) {
  lua_pushstring(L, nf_lua_type_names[nf_lua_check_any_array(L, 1)->type]);
  return 1;
}

// ---- Single values ----

static size_t check_position(lua_State *L, int index, size_t count, const char *who,
                             const char *axis) {
  const lua_Integer position = lua_type(L, index) == LUA_TNUMBER ? lua_tointeger(L, index) : 0;
  if (position < 1 || (size_t)position > count)
    nf_lua_fail(L, "%s: the %s must be from 1 to %zu, not %s", who, axis, count,
                lua_isnone(L, index) ? "nil" : luaL_tolstring(L, index, NULL));
  return (size_t)position - 1;
}

// The flat position that arguments 2 and 3 name. One column needs no number.
static size_t check_place(lua_State *L, const nf_array *array, bool has_column, const char *who) {
  const size_t row = check_position(L, 2, array->rows, who, "row");
  if (!has_column && array->columns != 1)
    nf_lua_fail(L, "%s: a matrix needs a row and a column, as in a:set(i, j, value)", who);
  return row * array->columns +
         (has_column ? check_position(L, 3, array->columns, who, "column") : 0);
}

static int get(lua_State *L) {
  const nf_array *array = nf_lua_check_any_array(L, 1);
  push_value(L, array, check_place(L, array, !lua_isnoneornil(L, 3), "array:get"));
  return 1;
}

static int set(lua_State *L) {
  nf_array *array = nf_lua_check_any_array(L, 1);
  if (nf_lua_is_view(array))
    nf_lua_check_writable(L, 1, "array:set");
  const int value = lua_gettop(L) > 3 ? 4 : 3;
  const size_t at = check_place(L, array, value == 4, "array:set");
  if (!store_value(L, value, lua_type(L, value), array, at))
    nf_lua_fail(L, "array:set: an array of %ss cannot hold %s; see a:astype",
                nf_lua_type_names[array->type],
                lua_isnone(L, value) ? "nil" : luaL_tolstring(L, value, NULL));
  return 0;
}

// Calls the method `name`, from the upvalue, with this function's arguments.
static int delegate(lua_State *L, const char *name) {
  lua_getfield(L, lua_upvalueindex(1), name);
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, 1);
  return 1;
}

static int index_array(lua_State *L) {
  const int kind = lua_type(L, 2);
  if (kind == LUA_TSTRING) {
    lua_rawget(L, lua_upvalueindex(1));
    return 1;
  }
  if (kind != LUA_TNUMBER) {
    const nf_array *rows = nf_lua_test_array(L, 2);
    return rows && rows->type == NF_INTEGER ? nf_lua_take(L) : delegate(L, "take");
  }
  const nf_array *array = nf_lua_check_any_array(L, 1);
  const size_t row = (size_t)lua_tointeger(L, 2) - 1;
  if (row >= array->rows)
    return 0;
  if (array->is_matrix) {
    char *values = (char *)array->data + row * array->columns * nf_type_size(array->type);
    nf_lua_push_view(L, 1, (nf_array){array->type, false, array->columns, 1, {values}});
  } else {
    push_value(L, array, row);
  }
  return 1;
}

static int assign(lua_State *L) {
  return lua_type(L, 2) == LUA_TNUMBER && !nf_lua_check_any_array(L, 1)->is_matrix
             ? set(L)
             : delegate(L, "put");
}

static int length(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)nf_lua_check_any_array(L, 1)->rows);
  return 1;
}

void nf_lua_add_values(lua_State *L) {
  static const luaL_Reg functions[] = {{"from_list", from_list},
                                       {"full", full},
                                       {"counting", counting},
                                       {"convert", convert},
                                       {NULL, NULL}};
  static const luaL_Reg methods[] = {{"get", get},          {"set", set},
                                     {"shape", shape},      {"is_matrix", is_matrix},
                                     {"type", type_name},   {"totable", to_table},
                                     {"tobytes", to_bytes}, {"find_nonfinite", find_nonfinite},
                                     {NULL, NULL}};
  static const luaL_Reg metamethods[] = {
      {"__index", index_array}, {"__newindex", assign}, {"__len", length}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
  luaL_newmetatable(L, "nearfield.array");
  luaL_newlib(L, methods);
  lua_pushvalue(L, -1);
  lua_setfield(L, -4, "methods");
  luaL_setfuncs(L, metamethods, 1);
  lua_setfield(L, -2, "metatable");
}
