#include "geometry/outlines.h"
#include "bind/geometry/module.h"

#include <string.h>

enum { MOST_LEVELS = 1 << 20 };

static void release_outlines(void *outlines) {
  nf_outlines_free(outlines);
}

static const nf_lua_handle_type OUTLINES = {"nearfield.outlines", sizeof(nf_outlines),
                                            release_outlines};

static void *add_vector(lua_State *L, const char *name, nf_type type, size_t count) {
  void *data = nf_lua_new_vector(L, type, count)->data;
  lua_setfield(L, -2, name);
  return data;
}

static void add_measures(lua_State *L, const nf_outlines *outlines) {
  int64_t *pieces = add_vector(L, "pieces", NF_INTEGER, outlines->count);
  double *areas = add_vector(L, "areas", NF_NUMBER, outlines->count);
  double *lengths = add_vector(L, "lengths", NF_NUMBER, outlines->count);
  for (size_t i = 0, first = 0; i < outlines->count; first += outlines->paths[i++].size) {
    pieces[i] = outlines->paths[i].piece;
    nf_ring_measure(outlines->points + 2 * first, outlines->paths[i].size, &areas[i], &lengths[i]);
  }
}

static int return_outlines(lua_State *L, nf_outlines *outlines, bool are_rings) {
  lua_newtable(L);
  double *points = nf_lua_new_matrix(L, NF_NUMBER, outlines->point_count, 2)->numbers;
  lua_setfield(L, -2, "points");
  if (outlines->point_count > 0)
    memcpy(points, outlines->points, 2 * outlines->point_count * sizeof *points);
  int64_t *paths = add_vector(L, "paths", NF_INTEGER, outlines->point_count);
  int64_t *sizes = add_vector(L, "sizes", NF_INTEGER, outlines->count);
  int64_t *owners = add_vector(L, "owners", NF_INTEGER, outlines->count);
  uint8_t *closed = add_vector(L, "closed", NF_BOOLEAN, outlines->count);
  for (size_t i = 0; i < outlines->count; i++) {
    const nf_path path = outlines->paths[i];
    sizes[i] = (int64_t)path.size;
    owners[i] = path.owner;
    closed[i] = path.closed;
    for (size_t vertex = 0; vertex < path.size; vertex++)
      *paths++ = (int64_t)i + 1;
  }
  if (are_rings)
    add_measures(L, outlines);
  nf_outlines_free(outlines);
  return 1;
}

static int contours(lua_State *L) {
  lua_settop(L, 5);
  size_t count = SIZE_MAX;
  const nf_places places = nf_lua_check_places(L, 2, &count);
  luaL_argcheck(L, places.space.dimension == 2, 2, "points in the plane expected");
  const double *values = nf_lua_check_values(L, 3, count);
  const nf_array *levels = nf_lua_check_array(L, 4, NF_NUMBER);
  luaL_argcheck(L, nf_array_size(levels) <= MOST_LEVELS, 4, "too many levels");
  const nf_lattice *lattice = lua_isnil(L, 5) ? NULL : nf_lua_check_lattice(L, 5, count, 2);
  nf_outlines *found = nf_lua_new_handle(L, &OUTLINES);
  nf_lua_call call;
  nf_lua_end(&call,
             nf_contours_trace(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), lattice, &places,
                               count, values, levels->numbers, nf_array_size(levels), found));
  return return_outlines(L, found, false);
}

static int boundaries(lua_State *L) {
  lua_settop(L, 4);
  const nf_array *labels = nf_lua_check_range(L, 1, 0, NF_MOST_OBJECTS);
  const size_t count = nf_array_size(labels);
  const nf_lattice *lattice = lua_isnil(L, 4) ? NULL : nf_lua_check_lattice(L, 4, count, 2);
  const double *first = nf_lua_check_values(L, 2, 2 * count);
  const double *second = nf_lua_check_values(L, 3, lattice ? 2 * count : count);
  nf_outlines *found = nf_lua_new_handle(L, &OUTLINES);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, "nf.shape.region");
  nf_lua_end(&call,
             lattice
                 ? nf_boundaries_on_lattice(task, lattice, first, second, labels->integers, found)
                 : nf_boundaries_on_mesh(task, first, count, second, labels->integers, found));
  return return_outlines(L, found, true);
}

const luaL_Reg nf_lua_outline_functions[] = {
    {"contours", contours}, {"boundaries", boundaries}, {NULL, NULL}};
