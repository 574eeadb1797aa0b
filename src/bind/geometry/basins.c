#include "geometry/basins.h"
#include "bind/geometry/module.h"

static void release_basins(void *basins) {
  nf_basins_free(basins);
}

static const nf_lua_handle_type BASINS = {"nearfield.basins", sizeof(nf_basins), release_basins};

static void push_minima(lua_State *L, const nf_basins *basins, const double *values) {
  int64_t *bottoms = nf_lua_new_vector(L, NF_INTEGER, basins->count)->integers;
  double *persistence = nf_lua_new_vector(L, NF_NUMBER, basins->count)->numbers;
  int64_t *passes = nf_lua_new_matrix(L, NF_INTEGER, basins->count, 3)->integers;
  for (size_t i = 0; i < basins->count; i++) {
    bottoms[i] = basins->bottoms[i] + 1;
    persistence[i] = INFINITY;
    passes[3 * i] = passes[3 * i + 1] = passes[3 * i + 2] = 0;
  }
  for (const nf_merger *m = basins->mergers; m < basins->mergers + basins->merger_count; m++) {
    const size_t i = m->dying;
    persistence[i] = values[m->pass] - values[basins->bottoms[i]];
    passes[3 * i] = m->pass + 1;
    passes[3 * i + 1] = bottoms[m->sides[0]];
    passes[3 * i + 2] = bottoms[m->sides[1]];
  }
}

static int find_basins(lua_State *L) {
  lua_settop(L, 5);
  const char *who = luaL_checkstring(L, 1);
  const nf_lists *graph = nf_lua_check_graph(L, 4);
  size_t count = graph->count;
  const nf_places places = nf_lua_check_places(L, 2, &count);
  const double *values = nf_lua_check_values(L, 3, count);
  const uint8_t *included =
      lua_isnil(L, 5) ? NULL : nf_lua_check_sized(L, 5, NF_BOOLEAN, count)->booleans;
  for (size_t i = 0; included && i < count; i++)
    luaL_argcheck(L, included[i] || nf_lists_size(graph, i) == 0, 5, "leaves out a linked object");
  nf_basins *basins = nf_lua_new_handle(L, &BASINS);
  nf_lua_call call;
  nf_lua_end(&call,
             nf_basins_find(nf_lua_begin(L, &call, who), graph, &places, values, included, basins));
  nf_lua_note_memory(L, count * sizeof *basins->labels);
  push_minima(L, basins, values);
  return 4;
}

static int merge_basins(lua_State *L) {
  const nf_basins *basins = nf_lua_check_handle(L, 2, &BASINS);
  const uint8_t *keep = nf_lua_check_sized(L, 3, NF_BOOLEAN, basins->count)->booleans;
  int64_t *labels = nf_lua_new_vector(L, NF_INTEGER, basins->objects)->integers;
  nf_lua_call call;
  nf_lua_begin(L, &call, luaL_checkstring(L, 1));
  nf_lua_end(&call, nf_basins_merge(basins, keep, labels));
  return 1;
}

static int around(lua_State *L) {
  const nf_lists *graph = nf_lua_check_graph(L, 2);
  const double *values = nf_lua_check_values(L, 3, graph->count);
  const nf_array *objects = nf_lua_check_range(L, 4, 1, graph->count);
  const double *levels = lua_isnoneornil(L, 5) ? NULL : nf_lua_check_values(L, 5, objects->rows);
  double *found = nf_lua_new_vector(L, NF_NUMBER, objects->rows)->numbers;
  nf_lua_call call;
  nf_lua_end(&call, nf_graph_around(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), graph, values,
                                    objects->integers, levels, objects->rows, found));
  return 1;
}

const luaL_Reg nf_lua_basin_functions[] = {
    {"basins", find_basins}, {"merge", merge_basins}, {"around", around}, {NULL, NULL}};
