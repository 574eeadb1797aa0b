// Covariances, and the tables that stand for a process, a posterior and a prediction.
#include "bind/gp/module.h"

double *nf_lua_field_numbers(lua_State *L, int table, const char *key, size_t size) {
  const nf_array *array = nf_lua_field_array(L, table, key, NF_NUMBER);
  if (!array || nf_array_size(array) != size)
    nf_lua_fail(L, "'%s' must hold %zu numbers", key, size);
  return array->numbers;
}

double *nf_lua_set_numbers(lua_State *L, const char *key, size_t rows, size_t columns) {
  luaL_checkstack(L, 4, key);
  const nf_array *array = columns ? nf_lua_new_matrix(L, NF_NUMBER, rows, columns)
                                  : nf_lua_new_vector(L, NF_NUMBER, rows);
  lua_setfield(L, -2, key);
  return array->numbers;
}

void nf_lua_set_number(lua_State *L, const char *key, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, key);
}

const nf_array *nf_lua_check_points(lua_State *L, int index, const nf_covariance *covariance) {
  const nf_array *points = nf_lua_check_array(L, index, NF_NUMBER);
  luaL_argcheck(L, points->columns == covariance->dimension, index, "wrong number of columns");
  return points;
}

static nf_trend check_trend(lua_State *L, int table, size_t dimension) {
  const nf_array *columns = nf_lua_field_array(L, table, "monomials", NF_INTEGER);
  if (!columns)
    return (nf_trend){0};
  for (size_t i = 0; i < nf_array_size(columns); i++)
    luaL_argcheck(L, columns->integers[i] < (int64_t)dimension, table, "no such trend column");
  return (nf_trend){nf_array_size(columns) / 2, columns->integers,
                    nf_lua_field_numbers(L, table, "centers", dimension),
                    nf_lua_field_numbers(L, table, "scales", dimension)};
}

nf_process nf_lua_check_process(lua_State *L, int table) {
  luaL_checktype(L, table, LUA_TTABLE);
  const nf_covariance *covariance = nf_lua_field_covariance(L, table);
  const nf_array *values = nf_lua_field_array(L, table, "values", NF_NUMBER);
  luaL_argcheck(L, values && nf_array_size(values) > 0, table, "values expected");
  const size_t n = values->rows, stride = n + NF_SITES_PADDING;
  const bool has_noise = nf_lua_field_boolean(L, table, "known_noise");
  return (nf_process){
      .covariance = covariance,
      .parameters = nf_lua_field_numbers(L, table, "parameters", covariance->parameter_count + 1),
      .trend = check_trend(L, table, covariance->dimension),
      .sites = {n, stride,
                nf_lua_field_numbers(L, table, "sites", covariance->axis_count * stride)},
      .points = nf_lua_field_numbers(L, table, "points", n * covariance->dimension),
      .values = values->numbers,
      .known_noise = has_noise ? nf_lua_field_numbers(L, table, "known_noise", n) : NULL,
      .offset = nf_lua_field_number(L, table, "offset")};
}

nf_posterior nf_lua_check_posterior(lua_State *L, int table, const nf_process *process) {
  const size_t n = process->sites.count, p = process->trend.count;
  return (nf_posterior){nf_lua_field_numbers(L, table, "factor", n * n),
                        nf_lua_field_numbers(L, table, "basis", p * n),
                        nf_lua_field_numbers(L, table, "triangle", p * p),
                        nf_lua_field_number(L, table, "jitter")};
}

nf_prediction nf_lua_new_prediction(lua_State *L, int wanted, size_t queries, size_t sets,
                                    size_t dimension) {
  luaL_checktype(L, wanted, LUA_TTABLE);
  luaL_checkstack(L, 4, "prediction");
  const bool variance = nf_lua_field_boolean(L, wanted, "variance");
  const bool gradient = nf_lua_field_boolean(L, wanted, "gradient");
  lua_newtable(L);
  return (nf_prediction){
      nf_lua_set_numbers(L, "mean", queries, sets > 1 ? sets : 0),
      variance ? nf_lua_set_numbers(L, "variance", queries, 0) : NULL,
      gradient ? nf_lua_set_numbers(L, "mean_gradient", queries, sets * dimension) : NULL,
      gradient && variance ? nf_lua_set_numbers(L, "variance_gradient", queries, dimension) : NULL};
}

// A field of the table on top of the stack, from 1 to `most`.
static size_t field_count(lua_State *L, const char *key, size_t most) {
  const lua_Integer value = nf_lua_field_integer(L, lua_gettop(L), key);
  if (value < 1 || (size_t)value > most)
    nf_lua_fail(L, "'%s' must be from 1 to %zu", key, most);
  return (size_t)value;
}

static void push_item(lua_State *L, int list, size_t position) {
  lua_settop(L, 5);
  luaL_argcheck(L, lua_geti(L, list, (lua_Integer)position + 1) == LUA_TTABLE, list, "no table");
}

// covariance(dimension, parameter_count, terms, factors, axes)
static int new_covariance(lua_State *L) {
  static const char *const shapes[] = {"matern52", "matern32",  "exponential", "gaussian",
                                       "powexp",   "spherical", "nugget",      NULL};
  const size_t dimension = (size_t)luaL_checkinteger(L, 1), count = (size_t)luaL_checkinteger(L, 2);
  const size_t term_count = lua_rawlen(L, 3), factor_count = lua_rawlen(L, 4);
  const size_t axis_count = lua_rawlen(L, 5);
  luaL_argcheck(L, term_count > 0, 3, "terms expected");
  nf_covariance *covariance =
      lua_newuserdatauv(L,
                        sizeof *covariance + term_count * sizeof(nf_term) +
                            factor_count * sizeof(nf_factor) + axis_count * sizeof(nf_axis),
                        0);
  luaL_newmetatable(L, NF_LUA_COVARIANCE);
  lua_setmetatable(L, -2);
  lua_replace(L, 1);
  nf_term *terms = (nf_term *)(covariance + 1);
  nf_factor *factors = (nf_factor *)(terms + term_count);
  nf_axis *axes = (nf_axis *)(factors + factor_count);
  *covariance =
      (nf_covariance){dimension, count, term_count, factor_count, axis_count, terms, factors, axes};
  for (size_t t = 0; t < term_count; t++) {
    push_item(L, 3, t);
    terms[t] =
        (nf_term){field_count(L, "variance", count) - 1, field_count(L, "first", factor_count) - 1,
                  field_count(L, "last", factor_count)};
  }
  for (size_t f = 0; f < factor_count; f++) {
    push_item(L, 4, f);
    factors[f] = (nf_factor){
        (nf_shape)nf_lua_field_choice(L, 6, "shape", shapes), field_count(L, "power", count) - 1,
        field_count(L, "first", axis_count) - 1, field_count(L, "last", axis_count)};
  }
  for (size_t a = 0; a < axis_count; a++) {
    push_item(L, 5, a);
    axes[a] =
        (nf_axis){field_count(L, "column", dimension) - 1, field_count(L, "length", count) - 1,
                  nf_lua_field_number(L, 6, "period"), nf_lua_field_boolean(L, 6, "is_sine")};
  }
  lua_settop(L, 1);
  return 1;
}

// embed(covariance, points)
static int embed(lua_State *L) {
  const nf_covariance *covariance = luaL_checkudata(L, 1, NF_LUA_COVARIANCE);
  const nf_array *points = nf_lua_check_points(L, 2, covariance);
  const nf_array *sites =
      nf_lua_new_matrix(L, NF_NUMBER, covariance->axis_count, points->rows + NF_SITES_PADDING);
  nf_sites_embed(covariance, points->numbers, points->rows, sites->numbers);
  return 1;
}

// prior(who, process, queries)
static int prior(lua_State *L) {
  const nf_array *queries = nf_lua_check_points(L, 3, nf_lua_field_covariance(L, 2));
  const nf_process process = nf_lua_check_process(L, 2);
  const nf_array *matrix = nf_lua_new_matrix(L, NF_NUMBER, queries->rows, process.sites.count);
  nf_lua_call call;
  nf_lua_end(&call, nf_covariance_cross(nf_lua_begin(L, &call, luaL_checkstring(L, 1)),
                                        process.covariance, process.parameters, &process.sites,
                                        queries->numbers, queries->rows, matrix->numbers));
  return 1;
}

const luaL_Reg nf_lua_process_functions[] = {
    {"covariance", new_covariance}, {"embed", embed}, {"prior", prior}, {NULL, NULL}};
