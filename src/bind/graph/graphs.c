// Making graphs, and finding the grid that points lie on.
#include "bind/graph/module.h"
#include "graph/grid.h"

static const char *const OPERATIONS[] = {"union", "intersection", "without", NULL};

static int from_pairs(lua_State *L) {
  const size_t count = nf_lua_check_count(L, 1);
  const nf_array *from = nf_lua_check_integers(L, 2, SIZE_MAX, 1, count);
  const size_t size = nf_array_size(from);
  const nf_array *to = nf_lua_check_integers(L, 3, size, 1, count);
  nf_pair *pairs = nf_lua_new_vector(L, NF_INTEGER, size)->data;
  for (size_t i = 0; i < size; i++)
    pairs[i] = (nf_pair){(uint32_t)(from->integers[i] - 1), (uint32_t)(to->integers[i] - 1)};
  nf_lists *graph = nf_lua_new_lists(L);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "nf.aggregate");
  nf_lua_end_lists(&call, nf_graph_from_pairs(task, count, pairs, size, graph), graph);
  return 1;
}

static int radius(lua_State *L) {
  const double reach = luaL_checknumber(L, 2);
  lua_settop(L, 3);
  size_t count = SIZE_MAX;
  const nf_places places = nf_lua_check_places(L, 1, &count);
  const nf_array *lines =
      lua_isnil(L, 3) ? NULL
                      : nf_lua_check_integers(L, 3, places.space.dimension, 1, NF_MOST_OBJECTS);
  nf_lists *graph = nf_lua_new_lists(L);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "nf.aggregate");
  const nf_status status = lines
                               ? nf_graph_grid(task, &places, lines->integers, count, reach, graph)
                               : nf_graph_radius(task, &places, count, reach, graph);
  nf_lua_end_lists(&call, status, graph);
  return 1;
}

static int nearest(lua_State *L) {
  const size_t k = nf_lua_check_count(L, 2);
  size_t count = SIZE_MAX;
  const nf_places places = nf_lua_check_places(L, 1, &count);
  nf_lists *graph = nf_lua_new_lists(L);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "nf.aggregate");
  nf_lua_end_lists(&call, nf_graph_nearest(task, &places, count, k, graph), graph);
  return 1;
}

static int filter(lua_State *L) {
  const nf_lists *graph = nf_lua_check_graph(L, 1);
  const uint8_t *keep = nf_lua_check_sized(L, 2, NF_BOOLEAN, nf_lists_total(graph))->booleans;
  nf_lists *kept = nf_lua_new_lists(L);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "graph:filter");
  nf_lua_end_lists(&call, nf_graph_filter(task, graph, keep, kept), kept);
  return 1;
}

static int induce(lua_State *L) {
  const nf_lists *graph = nf_lua_check_graph(L, 1);
  const uint8_t *included = nf_lua_check_sized(L, 2, NF_BOOLEAN, graph->count)->booleans;
  nf_lists *kept = nf_lua_new_lists(L);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "graph:subgraph");
  nf_lua_end_lists(&call, nf_graph_induce(task, graph, included, kept), kept);
  return 1;
}

static const nf_lists *push_reversed(lua_State *L, const nf_lists *graph) {
  nf_lists *reversed = nf_lua_new_lists(L);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "graph:reverse");
  nf_lua_end_lists(&call, nf_lists_transpose(task, graph, reversed), reversed);
  return reversed;
}

static int reverse(lua_State *L) {
  push_reversed(L, nf_lua_check_graph(L, 1));
  return 1;
}

static nf_lists *push_combined(lua_State *L, const nf_lists *a, const nf_lists *b,
                               nf_set_operation operation) {
  nf_lists *combined = nf_lua_new_lists(L);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "graph:union");
  nf_lua_end_lists(&call, nf_graph_combine(task, a, b, operation, combined), combined);
  return combined;
}

static int combine(lua_State *L) {
  const nf_lists *a = nf_lua_check_graph(L, 1);
  const nf_lists *b = nf_lua_check_graph(L, 2);
  luaL_argcheck(L, a->count == b->count, 2, "a graph on as many objects expected");
  push_combined(L, a, b, (nf_set_operation)luaL_checkoption(L, 3, NULL, OPERATIONS));
  return 1;
}

static int symmetrize(lua_State *L) {
  const nf_lists *graph = nf_lua_check_graph(L, 1);
  const nf_set_operation operation = lua_toboolean(L, 2) ? NF_INTERSECTION : NF_UNION;
  push_combined(L, graph, push_reversed(L, graph), operation)->symmetric = true;
  return 1;
}

static int contract(lua_State *L) {
  const nf_lists *graph = nf_lua_check_graph(L, 1);
  const size_t classes = nf_lua_check_count(L, 3);
  const int64_t *labels = nf_lua_check_integers(L, 2, graph->count, 0, classes)->integers;
  nf_lists *contracted = nf_lua_new_lists(L);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "nf.aggregate");
  nf_lua_end_lists(&call, nf_graph_contract(task, graph, labels, classes, contracted), contracted);
  return 1;
}

static void set_number(lua_State *L, const char *key, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, key);
}

static int find_grid(lua_State *L) {
  size_t count = SIZE_MAX;
  const nf_places places = nf_lua_check_places(L, 1, &count);
  nf_grid_axis *axes = lua_newuserdatauv(L, places.space.dimension * sizeof *axes, 0);
  double *cells = nf_lua_new_matrix(L, NF_NUMBER, count, places.space.dimension)->numbers;
  bool is_grid = false;
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "nf.field");
  nf_lua_end(&call, nf_grid_find(task, &places, count, axes, cells, &is_grid));
  if (!is_grid)
    return 0;
  lua_newtable(L);
  for (size_t axis = 0; axis < places.space.dimension; axis++) {
    const nf_grid_axis found = axes[axis];
    lua_createtable(L, 0, 5);
    set_number(L, "origin", found.origin);
    set_number(L, "step", found.step);
    set_number(L, "period", found.period);
    lua_pushinteger(L, (lua_Integer)found.lines);
    lua_setfield(L, -2, "lines");
    lua_pushboolean(L, found.even);
    lua_setfield(L, -2, "even");
    lua_rawseti(L, -2, (lua_Integer)axis + 1);
  }
  return 2;
}

const luaL_Reg nf_lua_graph_functions[] = {
    {"from_pairs", from_pairs}, {"radius", radius},     {"nearest", nearest},
    {"filter", filter},         {"reverse", reverse},   {"combine", combine},
    {"symmetrize", symmetrize}, {"contract", contract}, {"find_grid", find_grid},
    {"induce", induce},         {NULL, NULL},
};
