// Functions that make or take one value for each link.
#include "bind/graph/module.h"
#include "graph/measure.h"
#include "graph/search.h"

#include <stdlib.h>

static nf_link_vector check_link_vector(lua_State *L, int table, size_t count, size_t *dimension) {
  luaL_checktype(L, table, LUA_TTABLE);
  const nf_array *values = nf_lua_field_array(L, table, "values", NF_NUMBER);
  const nf_array *periods = nf_lua_field_array(L, table, "periods", NF_NUMBER);
  if (!values || values->rows != count || (*dimension && values->columns != *dimension) ||
      (periods && nf_array_size(periods) != values->columns))
    nf_lua_fail(L, "'values' must have a row for each object, and a column for each axis");
  *dimension = values->columns;
  return (nf_link_vector){values->numbers, nf_lua_field_number(L, table, "from"),
                          nf_lua_field_number(L, table, "to"), periods ? periods->numbers : NULL};
}

static int measure(lua_State *L) {
  static const char *const kinds[] = {"components", "direction", "length", "cosine", NULL};
  const nf_lists *graph = nf_lua_check_graph(L, 1);
  nf_measure wanted = {.kind = (nf_measure_kind)luaL_checkoption(L, 2, NULL, kinds)};
  lua_settop(L, 5);
  wanted.a = check_link_vector(L, 3, graph->count, &wanted.dimension);
  luaL_argcheck(L, wanted.dimension > 0, 3, "no columns");
  if (wanted.kind == NF_COSINE)
    wanted.b = check_link_vector(L, 4, graph->count, &wanted.dimension);
  const size_t links = nf_lists_total(graph);
  nf_measured out = {.limit = luaL_optnumber(L, 5, 0)};
  if (wanted.kind == NF_COMPONENTS || wanted.kind == NF_DIRECTION)
    out.column = nf_lua_new_matrix(L, NF_NUMBER, links, wanted.dimension)->numbers;
  else if (lua_isnil(L, 5))
    out.column = nf_lua_new_vector(L, NF_NUMBER, links)->numbers;
  else
    out.exceeds = nf_lua_new_vector(L, NF_BOOLEAN, links)->booleans;
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "graph:length");
  nf_lua_end(&call, nf_graph_measure(task, graph, &wanted, out));
  return 1;
}

// Lua counts 0 and any array as true, which is never what a predicate that returns one means.
static void store_answer(lua_State *L, const nf_array *column, size_t link, const char *who) {
  const int type = lua_type(L, -1);
  const bool is_mask = column->type == NF_BOOLEAN;
  if (is_mask ? type != LUA_TBOOLEAN && type != LUA_TNIL : type != LUA_TNUMBER)
    nf_lua_fail(L, "%s: the function must return %s, not %s", who,
                is_mask ? "true or false" : "a number", lua_typename(L, type));
  if (is_mask)
    column->booleans[link] = (uint8_t)lua_toboolean(L, -1);
  else
    column->numbers[link] = lua_tonumber(L, -1);
  lua_pop(L, 1);
}

static int apply(lua_State *L) {
  const nf_lists *graph = nf_lua_check_graph(L, 1);
  luaL_checktype(L, 2, LUA_TFUNCTION);
  const nf_type type = lua_toboolean(L, 3) ? NF_BOOLEAN : NF_NUMBER;
  const char *who = luaL_checkstring(L, 4);
  const nf_array *column = nf_lua_new_vector(L, type, nf_lists_total(graph));
  size_t row = 0;
  for (size_t link = 0; link < column->rows; link++) {
    luaL_argcheck(L, graph->offsets, 1, "closed while in use");
    while (graph->offsets[row + 1] <= link)
      row++;
    lua_pushvalue(L, 2);
    lua_pushinteger(L, (lua_Integer)row + 1);
    lua_pushinteger(L, (lua_Integer)graph->items[link] + 1);
    lua_pushinteger(L, (lua_Integer)link + 1);
    lua_call(L, 3, 1);
    store_answer(L, column, link, who);
  }
  return 1;
}

static int choose(lua_State *L) {
  const nf_lists *graph = nf_lua_check_graph(L, 1);
  const size_t links = nf_lists_total(graph);
  const double *scores = nf_lua_check_sized(L, 3, NF_NUMBER, links)->numbers;
  const bool incoming = lua_toboolean(L, 4);
  const char *who = luaL_checkstring(L, 5);
  const nf_places places = nf_lua_check_places(L, 2, &(size_t){graph->count});
  uint8_t *keep = nf_lua_new_vector(L, NF_BOOLEAN, links)->booleans;
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, who);
  nf_lua_end(&call, nf_graph_choose(task, graph, &places, scores, incoming, keep));
  return 1;
}

static int nearby(lua_State *L) {
  static const char *const statistics[] = {"mean", "std", "median", "min", "max", NULL};
  const nf_lists *graph = nf_lua_check_graph(L, 1);
  const double *values = nf_lua_check_sized(L, 2, NF_NUMBER, nf_lists_total(graph))->numbers;
  const nf_nearby_statistic statistic =
      (nf_nearby_statistic)luaL_checkoption(L, 3, NULL, statistics);
  const size_t depth = nf_lua_check_count(L, 4);
  double *column = nf_lua_new_vector(L, NF_NUMBER, nf_lists_total(graph))->numbers;
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "graph:nearby");
  nf_lua_end(&call, nf_graph_nearby(task, graph, values, depth, statistic, column));
  return 1;
}

static nf_status search_from(nf_task *task, nf_search *job, const nf_array *starts) {
  for (size_t i = 0; i < job->graph->count; i++) {
    job->cost[i] = INFINITY;
    job->previous[i] = NF_NO_OBJECT;
  }
  for (size_t i = 0; i < nf_array_size(starts); i++)
    NF_TRY(nf_search_start(job, (uint32_t)(starts->integers[i] - 1)));
  return nf_search_run(task, job);
}

static int search(lua_State *L) {
  const nf_lists *graph = nf_lua_check_graph(L, 1);
  const nf_array *starts = nf_lua_check_integers(L, 2, SIZE_MAX, 1, graph->count);
  nf_search job = {.graph = graph, .limit = luaL_checknumber(L, 4)};
  job.costs = nf_lua_check_sized(L, 3, NF_NUMBER, nf_lists_total(graph))->numbers;
  job.previous = nf_lua_new_vector(L, NF_INTEGER, (graph->count + 1) / 2)->data;
  job.cost = nf_lua_new_vector(L, NF_NUMBER, graph->count)->numbers;
  int64_t *previous = nf_lua_new_vector(L, NF_INTEGER, graph->count)->integers;
  nf_lua_call call;
  const nf_status status = search_from(nf_lua_begin(L, &call, "graph:search"), &job, starts);
  free(job.heap);
  nf_lua_end(&call, status);
  for (size_t i = 0; i < graph->count; i++)
    previous[i] = job.previous[i] == NF_NO_OBJECT ? 0 : (int64_t)job.previous[i] + 1;
  return 2;
}

const luaL_Reg nf_lua_column_functions[] = {
    {"measure", measure}, {"apply", apply},   {"choose", choose},
    {"nearby", nearby},   {"search", search}, {NULL, NULL},
};
