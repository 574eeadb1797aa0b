// The methods that scale to many points: local prediction, prior paths and the variogram.
#include "bind/gp/module.h"
#include "bind/neighbors/space.h"
#include "gp/local.h"
#include "gp/paths.h"
#include "gp/variogram.h"

// predict_locally(who, process, request, wanted)
static int predict_locally(lua_State *L) {
  lua_settop(L, 4);
  lua_getfield(L, 3, "tree");
  const nf_tree *tree = nf_lua_check_tree(L, 5);
  const nf_process process = nf_lua_check_process(L, 2);
  const size_t dimension = process.covariance->dimension, n = process.sites.count;
  const nf_array *values = nf_lua_field_array(L, 3, "values", NF_NUMBER);
  const nf_array *queries = nf_lua_field_array(L, 3, "queries", NF_NUMBER);
  luaL_argcheck(L, values && values->rows == n && values->columns > 0 && nf_tree_count(tree) == n,
                3, "a row for each site expected");
  luaL_argcheck(L, !queries || queries->columns == dimension, 3, "wrong number of columns");
  const nf_local_request request = {
      .tree = tree,
      .neighbors = (size_t)nf_lua_field_integer(L, 3, "neighbors"),
      .places = queries ? nf_lua_field_numbers(L, 3, "places",
                                               queries->rows * nf_tree_space(tree)->dimension)
                        : NULL,
      .queries = queries ? queries->numbers : process.points,
      .count = queries ? queries->rows : n,
      .values = values->numbers,
      .sets = values->columns,
      .share = queries ? 1 : nf_lua_field_number(L, 3, "share")};
  const nf_prediction result = nf_lua_new_prediction(L, 4, request.count, request.sets, dimension);
  nf_lua_call call;
  nf_lua_end(&call, nf_local_predict(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), &process,
                                     &request, &result));
  return 1;
}

// waves(process, request)
static int new_waves(lua_State *L) {
  lua_settop(L, 2);
  const nf_process process = nf_lua_check_process(L, 1);
  const nf_covariance *covariance = process.covariance;
  const double *spacings = nf_lua_field_numbers(L, 2, "spacings", covariance->dimension);
  const size_t count = (size_t)nf_lua_field_integer(L, 2, "count");
  const size_t paths = (size_t)nf_lua_field_integer(L, 2, "paths");
  luaL_argcheck(L, count % NF_SITES_PADDING == 0 && count >= covariance->term_count && paths > 0, 2,
                "whole vectors of waves expected");
  lua_pushvalue(L, 2);
  lua_pushinteger(L, NF_WAVES_BATCH);
  lua_setfield(L, -2, "batch");
  const nf_waves waves = {.count = count,
                          .paths = paths,
                          .seed = (uint64_t)nf_lua_field_integer(L, 2, "seed"),
                          .frequencies =
                              nf_lua_set_numbers(L, "frequencies", nf_waves_batches(paths),
                                                 covariance->axis_count * count),
                          .amplitudes = nf_lua_set_numbers(L, "amplitudes", paths, 2 * count)};
  nf_lua_call call;
  nf_lua_end(&call, nf_waves_draw(nf_lua_begin(L, &call, "model:paths"), covariance,
                                  process.parameters, spacings, &waves));
  return 1;
}

// add_waves(who, process, waves, queries, prediction)
static int add_waves(lua_State *L) {
  lua_settop(L, 5);
  const nf_process process = nf_lua_check_process(L, 2);
  const nf_array *queries = nf_lua_check_points(L, 4, process.covariance);
  const size_t count = (size_t)nf_lua_field_integer(L, 3, "count");
  const size_t paths = (size_t)nf_lua_field_integer(L, 3, "paths"), size = queries->rows * paths;
  const nf_waves waves = {
      .count = count,
      .paths = paths,
      .seed = (uint64_t)nf_lua_field_integer(L, 3, "seed"),
      .first = (size_t)nf_lua_field_integer(L, 3, "first"),
      .nugget = nf_lua_field_number(L, 3, "nugget"),
      .origin = process.points,
      .frequencies = nf_lua_field_numbers(
          L, 3, "frequencies", nf_waves_batches(paths) * process.covariance->axis_count * count),
      .amplitudes = nf_lua_field_numbers(L, 3, "amplitudes", paths * 2 * count)};
  double *values = nf_lua_field_numbers(L, 5, "mean", size);
  double *gradients = nf_lua_field_boolean(L, 5, "mean_gradient")
                          ? nf_lua_field_numbers(L, 5, "mean_gradient", size * queries->columns)
                          : NULL;
  nf_lua_call call;
  nf_lua_end(&call, nf_waves_add(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), process.covariance,
                                 &waves, queries->numbers, queries->rows, values, gradients));
  return 0;
}

// variogram(points, values, space, edges)
static int variogram(lua_State *L) {
  const nf_array *points = nf_lua_check_array(L, 1, NF_NUMBER);
  const nf_array *values = nf_lua_check_array(L, 2, NF_NUMBER);
  const nf_array *edges = nf_lua_check_array(L, 4, NF_NUMBER);
  const nf_space space = nf_lua_check_space(L, 3, points->columns);
  luaL_argcheck(L, nf_array_size(values) == points->rows, 2, "a value for each point expected");
  luaL_argcheck(L, edges->rows >= 2, 4, "two edges expected");
  const nf_array *sums = nf_lua_new_matrix(L, NF_NUMBER, edges->rows - 1, NF_VARIOGRAM_SUMS);
  nf_lua_call call;
  nf_lua_end(&call, nf_variogram_sum(nf_lua_begin(L, &call, "nf.variogram"), &space,
                                     points->numbers, values->numbers, points->rows, edges->numbers,
                                     edges->rows - 1, sums->numbers));
  return 1;
}

const luaL_Reg nf_lua_large_functions[] = {{"predict_locally", predict_locally},
                                           {"waves", new_waves},
                                           {"add_waves", add_waves},
                                           {"variogram", variogram},
                                           {NULL, NULL}};
