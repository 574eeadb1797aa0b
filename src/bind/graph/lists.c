// Reading lists. In Lua, rows, items and links all count from 1.
#include "bind/graph/module.h"

static size_t check_row(lua_State *L, int index, size_t count) {
  const lua_Integer row = luaL_checkinteger(L, index);
  luaL_argcheck(L, row >= 1 && (size_t)row <= count, index, "out of range");
  return (size_t)row - 1;
}

static int64_t *copy_items(const uint32_t *items, size_t count, int64_t *to) {
  for (size_t i = 0; i < count; i++)
    to[i] = (int64_t)items[i] + 1;
  return to + count;
}

static int describe(lua_State *L) {
  const nf_lists *lists = nf_lua_check_lists(L, 1);
  lua_pushinteger(L, (lua_Integer)nf_lists_total(lists));
  lua_pushboolean(L, lists->symmetric);
  return 2;
}

static int sizes(lua_State *L) {
  const nf_lists *lists = nf_lua_check_lists(L, 1);
  int64_t *out = nf_lua_new_vector(L, NF_INTEGER, lists->count)->integers;
  for (size_t row = 0; row < lists->count; row++)
    out[row] = (int64_t)nf_lists_size(lists, row);
  return 1;
}

static int longest(lua_State *L) {
  const nf_lists *lists = nf_lua_check_lists(L, 1);
  size_t most = 0;
  for (size_t row = 0; row < lists->count; row++)
    most = nf_lists_size(lists, row) > most ? nf_lists_size(lists, row) : most;
  lua_pushinteger(L, (lua_Integer)most);
  return 1;
}

static int one_row(lua_State *L) {
  const nf_lists *lists = nf_lua_check_lists(L, 1);
  const size_t row = check_row(L, 2, lists->count);
  const size_t size = nf_lists_size(lists, row);
  copy_items(nf_lists_row(lists, row), size, nf_lua_new_vector(L, NF_INTEGER, size)->integers);
  return 1;
}

static int many_rows(lua_State *L) {
  const nf_lists *lists = nf_lua_check_lists(L, 1);
  const nf_array *rows = nf_lua_check_integers(L, 2, SIZE_MAX, 1, lists->count);
  size_t total = 0;
  for (size_t i = 0; i < nf_array_size(rows); i++)
    total += nf_lists_size(lists, (size_t)rows->integers[i] - 1);
  int64_t *out = nf_lua_new_vector(L, NF_INTEGER, total)->integers;
  for (size_t i = 0; i < nf_array_size(rows); i++) {
    const size_t row = (size_t)rows->integers[i] - 1;
    out = copy_items(nf_lists_row(lists, row), nf_lists_size(lists, row), out);
  }
  return 1;
}

static int ends(lua_State *L) {
  const nf_lists *lists = nf_lua_check_lists(L, 1);
  int64_t *first = nf_lua_new_vector(L, NF_INTEGER, lists->count)->integers;
  int64_t *last = nf_lua_new_vector(L, NF_INTEGER, lists->count)->integers;
  for (size_t row = 0; row < lists->count; row++) {
    const size_t size = nf_lists_size(lists, row);
    first[row] = size > 0 ? (int64_t)nf_lists_row(lists, row)[0] + 1 : 0;
    last[row] = size > 0 ? (int64_t)nf_lists_row(lists, row)[size - 1] + 1 : 0;
  }
  return 2;
}

static int all_items(lua_State *L) {
  const nf_lists *lists = nf_lua_check_lists(L, 1);
  const size_t total = nf_lists_total(lists);
  copy_items(lists->items, total, nf_lua_new_vector(L, NF_INTEGER, total)->integers);
  return 1;
}

static int owners(lua_State *L) {
  const nf_lists *lists = nf_lua_check_lists(L, 1);
  int64_t *out = nf_lua_new_vector(L, NF_INTEGER, nf_lists_total(lists))->integers;
  for (size_t row = 0; row < lists->count; row++)
    for (size_t at = lists->offsets[row], end = lists->offsets[row + 1]; at < end; at++)
      out[at] = (int64_t)row + 1;
  return 1;
}

static int find(lua_State *L) {
  const nf_lists *lists = nf_lua_check_lists(L, 1);
  const size_t row = check_row(L, 2, lists->count);
  const size_t at = nf_lists_find(lists, row, (uint32_t)check_row(L, 3, lists->range));
  if (at == SIZE_MAX)
    lua_pushnil(L);
  else
    lua_pushinteger(L, (lua_Integer)at + 1);
  return 1;
}

static int from_labels(lua_State *L) {
  const size_t count = nf_lua_check_count(L, 2);
  const nf_array *labels = nf_lua_check_integers(L, 1, SIZE_MAX, 0, count);
  luaL_argcheck(L, nf_array_size(labels) <= NF_MOST_OBJECTS, 1, "too many");
  nf_lists *members = nf_lua_new_lists(L);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "nf.classify");
  nf_lua_end_lists(
      &call, nf_lists_from_labels(task, labels->integers, nf_array_size(labels), count, members),
      members);
  return 1;
}

const luaL_Reg nf_lua_list_functions[] = {
    {"describe", describe}, {"sizes", sizes},
    {"longest", longest},   {"row", one_row},
    {"rows", many_rows},    {"ends", ends},
    {"items", all_items},   {"owners", owners},
    {"find", find},         {"from_labels", from_labels},
    {NULL, NULL},
};
