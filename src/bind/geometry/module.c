#include "bind/geometry/module.h"

#include "base/rows.h"
#include "geometry/hull.h"
#include "geometry/proximity.h"

#include <string.h>

const nf_array *nf_lua_check_range(lua_State *L, int index, int64_t low, size_t high) {
  const nf_array *array = nf_lua_check_array(L, index, NF_INTEGER);
  const size_t size = nf_array_size(array);
  luaL_argcheck(L, nf_integers_find_outside(array->integers, size, low, (int64_t)high) == size,
                index, "out of range");
  return array;
}

const double *nf_lua_check_values(lua_State *L, int index, size_t count) {
  return nf_lua_check_sized(L, index, NF_NUMBER, count)->numbers;
}

static int proximity(lua_State *L) {
  static const char *const rules[] = {"delaunay", "gabriel", "relative", "spanning", NULL};
  const char *who = luaL_checkstring(L, 1);
  const nf_proximity rule = (nf_proximity)luaL_checkoption(L, 3, NULL, rules);
  size_t count = SIZE_MAX, copies = 0;
  const nf_places places = nf_lua_check_places(L, 2, &count);
  if (nf_array_find_nonfinite(nf_lua_check_any_array(L, -2)) < count * places.space.dimension)
    nf_lua_fail(L, "%s: every position must be finite", who);
  nf_lists *graph = nf_lua_new_lists(L);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, who);
  nf_lua_end_lists(&call, nf_graph_proximity(task, &places, count, rule, graph, &copies), graph);
  lua_pushinteger(L, (lua_Integer)copies);
  return 2;
}

static void *push_zeros(lua_State *L, nf_type type, size_t count) {
  return memset(nf_lua_new_vector(L, type, count)->data, 0, count * nf_type_size(type));
}

static int hulls(lua_State *L) {
  const nf_lists *members = nf_lua_check_lists(L, 1);
  const nf_array *points = nf_lua_check_array(L, 2, NF_NUMBER);
  luaL_argcheck(L, points->rows == members->range && points->columns > 0, 2, "wrong size");
  nf_hulls found;
  found.volumes = push_zeros(L, NF_NUMBER, members->count);
  found.surfaces = push_zeros(L, NF_NUMBER, members->count);
  found.is_corner = push_zeros(L, NF_BOOLEAN, points->rows);
  nf_lua_call call;
  nf_lua_end(&call, nf_hulls_find(nf_lua_begin(L, &call, "nf.shape.hull"), members, points->numbers,
                                  points->columns, &found));
  return 3;
}

NF_LUA_MODULE(geometry) {
  static const luaL_Reg functions[] = {{"proximity", proximity}, {"hulls", hulls}, {NULL, NULL}};
  luaL_newlib(L, functions);
  luaL_setfuncs(L, nf_lua_field_functions, 0);
  luaL_setfuncs(L, nf_lua_basin_functions, 0);
  luaL_setfuncs(L, nf_lua_outline_functions, 0);
  return 1;
}
