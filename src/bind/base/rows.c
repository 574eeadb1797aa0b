#include "base/rows.h"
#include "bind/base/module.h"

#include <inttypes.h>
#include <string.h>

static const nf_array *check_positions(lua_State *L, int index, size_t count, const char *who,
                                       const char *axis) {
  const nf_array *positions = nf_lua_check_array(L, index, NF_INTEGER);
  const size_t size = nf_array_size(positions);
  const size_t bad = nf_integers_find_outside(positions->integers, size, 1, (int64_t)count);
  if (bad < size)
    nf_lua_fail(L, "%s: the %s must be from 1 to %zu, not %" PRId64, who, axis, count,
                positions->integers[bad]);
  return positions;
}

int nf_lua_take(lua_State *L) {
  const nf_array *from = nf_lua_check_any_array(L, 1);
  const nf_array *rows = check_positions(L, 2, from->rows, "array:take", "row");
  nf_array flat = *from;
  flat.rows = nf_array_size(rows);
  // A vector taken through a matrix of rows, such as a neighbour index, keeps that shape.
  flat.data = nf_lua_new_like(L, from->type, from->is_matrix ? &flat : rows)->data;
  nf_lua_call call;
  nf_lua_end(&call,
             nf_rows_take(nf_lua_begin(L, &call, "array:take"), from, rows->integers, &flat));
  return 1;
}

static int put(lua_State *L) {
  nf_array *to = nf_lua_check_writable(L, 1, "array:put");
  const nf_array *rows = check_positions(L, 2, to->rows, "array:put", "row");
  const nf_array *from = nf_lua_check_array(L, 3, to->type);
  luaL_argcheck(L, rows != to && from != to, 1, "must differ from the other arguments");
  if (from->columns != to->columns || (from->rows != 1 && from->rows != nf_array_size(rows)))
    nf_lua_fail(L, "array:put: %zu×%zu values do not fit %zu×%zu places", from->rows, from->columns,
                nf_array_size(rows), to->columns);
  nf_rows_put(from, rows->integers, nf_array_size(rows), to);
  return 0;
}

static int take_columns(lua_State *L) {
  const nf_array *from = nf_lua_check_any_array(L, 1);
  const nf_array *columns = check_positions(L, 2, from->columns, "array:column", "column");
  const bool as_vector = lua_toboolean(L, 3);
  nf_array *to = nf_lua_new_matrix(L, from->type, from->rows, nf_array_size(columns));
  to->is_matrix = !as_vector || to->columns != 1;
  for (size_t i = 0; i < to->columns; i++)
    nf_columns_copy(from, (size_t)columns->integers[i] - 1, 1, to, i);
  return 1;
}

// Copies a whole array into another of its type, with its first value at a given row and column.
static int paste(lua_State *L) {
  nf_array window = *nf_lua_check_writable(L, 1, "array:put");
  const nf_array *from = nf_lua_check_array(L, 2, window.type);
  const size_t row = nf_lua_check_size(L, 3);
  const size_t column = nf_lua_check_size(L, 4);
  luaL_argcheck(L, row + from->rows <= window.rows && column + from->columns <= window.columns, 2,
                "does not fit");
  window.data = (char *)window.data + row * window.columns * nf_type_size(window.type);
  if (from->columns == window.columns)
    memmove(window.data, from->data, nf_array_size(from) * nf_type_size(from->type));
  else
    nf_columns_copy(from, 0, from->columns, &window, column);
  return 0;
}

// Pushes an array whose values Lua is about to paste in.
static int blank(lua_State *L) {
  nf_lua_new_sized(L, luaL_checkoption(L, 1, NULL, nf_lua_type_names), 2);
  return 1;
}

// A read-only view of the values from a flat position on, in any shape that fits.
static int view(lua_State *L) {
  nf_array part = *nf_lua_check_any_array(L, 1);
  const size_t size = nf_array_size(&part);
  const size_t begin = nf_lua_check_size(L, 2);
  part.rows = nf_lua_check_size(L, 3);
  part.is_matrix = !lua_isnoneornil(L, 4);
  part.columns = part.is_matrix ? nf_lua_check_size(L, 4) : 1;
  luaL_argcheck(L, begin <= size && (!part.columns || part.rows <= (size - begin) / part.columns),
                3, "does not fit");
  part.data = (char *)part.data + begin * nf_type_size(part.type);
  nf_lua_push_view(L, 1, part);
  return 1;
}

static int transpose(lua_State *L) {
  const nf_array *from = nf_lua_check_any_array(L, 1);
  nf_array_transpose(from, nf_lua_new_matrix(L, from->type, from->columns, from->rows));
  return 1;
}

static int find(lua_State *L) {
  const nf_array *mask = nf_lua_check_array(L, 1, NF_BOOLEAN);
  const size_t found = nf_mask_count(mask->booleans, nf_array_size(mask));
  nf_mask_find(mask->booleans, nf_lua_new_vector(L, NF_INTEGER, found)->integers, found);
  return 1;
}

static int order(lua_State *L) {
  const nf_array *array = nf_lua_check_any_array(L, 1);
  const bool descending = lua_toboolean(L, 2);
  int64_t *rows = nf_lua_new_vector(L, NF_INTEGER, array->rows)->integers;
  nf_lua_call call;
  nf_lua_end(&call, nf_rows_order(nf_lua_begin(L, &call, "array:order"), array, descending, rows));
  return 1;
}

static int groups(lua_State *L) {
  const nf_array *array = nf_lua_check_any_array(L, 1);
  int64_t *labels = nf_lua_new_vector(L, NF_INTEGER, array->rows)->integers;
  size_t count = 0;
  nf_lua_call call;
  nf_lua_end(&call, nf_rows_group(nf_lua_begin(L, &call, "array:groups"), array, labels, &count));
  int64_t *firsts = nf_lua_new_vector(L, NF_INTEGER, count)->integers;
  for (size_t row = 0, seen = 0; seen < count; row++)
    if ((size_t)labels[row] > seen)
      firsts[seen++] = (int64_t)row + 1;
  return 2;
}

static int locate(lua_State *L) {
  const nf_array *values = nf_lua_check_array(L, 1, NF_NUMBER);
  const nf_array *edges = nf_lua_check_array(L, 2, NF_NUMBER);
  for (size_t i = 1; i < nf_array_size(edges); i++)
    if (!(edges->numbers[i - 1] <= edges->numbers[i]))
      nf_lua_fail(L, "array:locate: the edges must ascend, but edge %zu does not", i + 1);
  int64_t *places = nf_lua_new_like(L, NF_INTEGER, values)->integers;
  nf_lua_call call;
  nf_lua_end(&call,
             nf_values_locate(nf_lua_begin(L, &call, "array:locate"), values, edges, places));
  return 1;
}

void nf_lua_add_rows(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"take", nf_lua_take}, {"put", put},       {"take_columns", take_columns},
      {"paste", paste},      {"blank", blank},   {"view", view},
      {"find", find},        {"order", order},   {"transpose", transpose},
      {"groups", groups},    {"locate", locate}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
