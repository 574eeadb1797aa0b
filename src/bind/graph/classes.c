// Classes, and the curves through them.
#include "graph/classes.h"
#include "bind/graph/module.h"
#include "graph/curves.h"

static int components(lua_State *L) {
  const nf_lists *graph = nf_lua_check_graph(L, 1);
  const size_t least_size = nf_lua_check_count(L, 2);
  const uint8_t *included =
      lua_isnoneornil(L, 3) ? NULL : nf_lua_check_sized(L, 3, NF_BOOLEAN, graph->count)->booleans;
  int64_t *labels = nf_lua_new_vector(L, NF_INTEGER, graph->count)->integers;
  size_t count = 0;
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "nf.classify");
  nf_lua_end(&call, nf_graph_components(task, graph, included, least_size, labels, &count));
  lua_pushinteger(L, (lua_Integer)count);
  return 2;
}

static int sinks(lua_State *L) {
  const nf_lists *graph = nf_lua_check_graph(L, 1);
  const int64_t *labels = nf_lua_check_sized(L, 2, NF_INTEGER, graph->count)->integers;
  const size_t count = nf_lua_check_count(L, 3);
  int64_t *found = nf_lua_new_vector(L, NF_INTEGER, count)->integers;
  uint8_t *cyclic = nf_lua_new_vector(L, NF_BOOLEAN, count)->booleans;
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "nf.classify");
  nf_lua_end(&call, nf_graph_sinks(task, graph, labels, count, found, cyclic));
  return 2;
}

static int unwrap(lua_State *L) {
  const nf_lists *members = nf_lua_check_lists(L, 1);
  luaL_checkany(L, 3);
  const nf_places places = nf_lua_check_places(L, 2, &(size_t){members->range});
  const size_t dimension = places.space.dimension;
  const double *origin = nf_lua_check_sized(L, 3, NF_NUMBER, dimension)->numbers;
  double *unwrapped = nf_lua_new_matrix(L, NF_NUMBER, members->range, dimension)->numbers;
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "nf.redescribe");
  nf_lua_end(&call, nf_classes_unwrap(task, members, &places, origin, unwrapped));
  return 1;
}

static int trace(lua_State *L) {
  nf_tracing tracing = {.forward = nf_lua_check_graph(L, 1), .backward = nf_lua_check_graph(L, 2)};
  const size_t objects = tracing.forward->count;
  luaL_argcheck(L, tracing.backward->count == objects, 2, "a graph on as many objects expected");
  const size_t count = nf_lua_check_count(L, 4);
  tracing.labels = nf_lua_check_integers(L, 3, objects, 0, count)->integers;
  const nf_places places = nf_lua_check_places(L, 5, &(size_t){objects});
  // The engine trusts that members and labels agree, so the members are made here.
  nf_lists *members = nf_lua_new_lists(L);
  nf_lists *paths = nf_lua_new_lists(L);
  uint8_t *closed = nf_lua_new_vector(L, NF_BOOLEAN, count)->booleans;
  tracing.places = &places;
  tracing.members = members;
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "nf.redescribe");
  nf_status status = nf_lists_from_labels(task, tracing.labels, objects, count, members);
  if (status == NF_OK)
    status = nf_curves_trace(task, &tracing, paths, closed);
  nf_lists_free(members);
  nf_lua_end_lists(&call, status, paths);
  return 2;
}

typedef struct {
  const nf_lists *paths;
  const uint8_t *closed;
  size_t span;
  nf_places places;
} curve_arguments;

static curve_arguments check_curves(lua_State *L) {
  curve_arguments given = {.paths = nf_lua_check_lists(L, 1), .span = nf_lua_check_count(L, 3)};
  luaL_argcheck(L, given.span > 0, 3, "out of range");
  given.closed = nf_lua_check_sized(L, 2, NF_BOOLEAN, given.paths->count)->booleans;
  given.places = nf_lua_check_places(L, 4, &(size_t){given.paths->range});
  return given;
}

// Adds a vector, or a matrix if `columns` is not 0, to the table on top of the stack.
static double *add_feature(lua_State *L, const char *name, size_t rows, size_t columns) {
  const nf_array *feature = columns ? nf_lua_new_matrix(L, NF_NUMBER, rows, columns)
                                    : nf_lua_new_vector(L, NF_NUMBER, rows);
  lua_setfield(L, -2, name);
  return feature->numbers;
}

static int measure_curves(lua_State *L) {
  const curve_arguments given = check_curves(L);
  const size_t count = given.paths->count;
  const size_t dimension = given.places.space.dimension;
  lua_newtable(L);
  nf_curve_measures out = {0};
  out.length = add_feature(L, "length", count, 0);
  out.curvature = add_feature(L, "curvature", count, 0);
  out.centroid = add_feature(L, "centroid", count, dimension);
  out.direction = add_feature(L, "direction", count, dimension);
  out.start_tangent = add_feature(L, "start_tangent", count, dimension);
  out.finish_tangent = add_feature(L, "finish_tangent", count, dimension);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "nf.redescribe");
  nf_lua_end(&call,
             nf_curves_measure(task, given.paths, given.closed, &given.places, given.span, &out));
  return 1;
}

static int curve_vertices(lua_State *L) {
  const curve_arguments given = check_curves(L);
  const size_t total = nf_lists_total(given.paths);
  const size_t dimension = given.places.space.dimension;
  double *positions = nf_lua_new_matrix(L, NF_NUMBER, total, dimension)->numbers;
  double *tangents = nf_lua_new_matrix(L, NF_NUMBER, total, dimension)->numbers;
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "curves:vertices");
  nf_lua_end(&call, nf_curves_vertices(task, given.paths, given.closed, &given.places, given.span,
                                       positions, tangents));
  return 2;
}

const luaL_Reg nf_lua_class_functions[] = {
    {"components", components},
    {"sinks", sinks},
    {"unwrap", unwrap},
    {"trace", trace},
    {"measure_curves", measure_curves},
    {"curve_vertices", curve_vertices},
    {NULL, NULL},
};
