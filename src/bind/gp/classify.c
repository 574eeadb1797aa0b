// Laplace's approximation as a handle, and predictions of both kinds of classifier.
#include "bind/gp/classify.h"
#include "classify/laplace.h"
#include "classify/latents.h"

#include <string.h>

nf_labeled nf_lua_check_labeled(lua_State *L, int table) {
  luaL_checktype(L, table, LUA_TTABLE);
  const nf_covariance *covariance = nf_lua_field_covariance(L, table);
  const lua_Integer functions = nf_lua_field_integer(L, table, "functions");
  const nf_array *labels = nf_lua_field_array(L, table, "labels", NF_INTEGER);
  luaL_argcheck(L, labels && nf_array_size(labels) > 0 && functions > 0, table, "labels expected");
  const size_t n = nf_array_size(labels), stride = n + NF_SITES_PADDING;
  for (size_t i = 0; i < n; i++)
    luaL_argcheck(L, labels->integers[i] < functions, table, "no such class");
  return (nf_labeled){
      covariance,
      {n, stride, nf_lua_field_numbers(L, table, "sites", covariance->axis_count * stride)},
      (size_t)functions,
      labels->integers,
      nf_lua_field_number(L, table, "constant")};
}

static void release_laplace(void *object) {
  nf_laplace_close(object);
}

static const nf_lua_handle_type LAPLACE = {"nearfield.laplace", sizeof(nf_laplace),
                                           release_laplace};

// laplace(who, labeled)
static int new_laplace(lua_State *L) {
  const nf_labeled data = nf_lua_check_labeled(L, 2);
  nf_laplace *laplace = nf_lua_new_handle(L, &LAPLACE);
  lua_pushvalue(L, 2);
  lua_setiuservalue(L, -2, 1);
  laplace->data = data;
  nf_lua_call call;
  nf_lua_begin(L, &call, luaL_checkstring(L, 1));
  nf_lua_end(&call, nf_laplace_open(laplace));
  nf_lua_note_memory(L,
                     (data.functions + 2) * data.sites.count * data.sites.count * sizeof(double));
  return 1;
}

static const double *check_parameters(lua_State *L, int index, const nf_laplace *laplace) {
  const nf_array *parameters = nf_lua_check_array(L, index, NF_NUMBER);
  luaL_argcheck(L, nf_array_size(parameters) == laplace->data.covariance->parameter_count, index,
                "wrong number of parameters");
  return parameters->numbers;
}

// laplace_evaluate(who, laplace, parameters, tolerance)
static int evaluate(lua_State *L) {
  nf_laplace *laplace = nf_lua_check_handle(L, 2, &LAPLACE);
  const double *parameters = check_parameters(L, 3, laplace), tolerance = luaL_checknumber(L, 4);
  nf_lua_call call;
  nf_lua_end(&call, nf_laplace_evaluate(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), laplace,
                                        parameters, tolerance));
  lua_pushnumber(L, laplace->value);
  return 1;
}

// laplace_gradient(who, laplace)
static int gradient(lua_State *L) {
  nf_laplace *laplace = nf_lua_check_handle(L, 2, &LAPLACE);
  const size_t count = laplace->data.covariance->parameter_count;
  nf_lua_call call;
  nf_lua_end(&call,
             nf_laplace_differentiate(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), laplace));
  memcpy(nf_lua_new_vector(L, NF_NUMBER, count)->numbers, laplace->gradient,
         count * sizeof(double));
  return 1;
}

// laplace_refine(who, laplace, tolerance)
static int refine(lua_State *L) {
  nf_laplace *laplace = nf_lua_check_handle(L, 2, &LAPLACE);
  const double tolerance = luaL_checknumber(L, 3);
  nf_lua_call call;
  nf_lua_end(&call,
             nf_laplace_refine(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), laplace, tolerance));
  return 0;
}

// laplace_maximize(who, laplace, parameters, search)
static int maximize(lua_State *L) {
  nf_laplace *laplace = nf_lua_check_handle(L, 2, &LAPLACE);
  const double *start = check_parameters(L, 3, laplace);
  const size_t count = laplace->data.covariance->parameter_count;
  nf_search search = nf_lua_check_search(L, 4, count);
  double *parameters = nf_lua_new_vector(L, NF_NUMBER, count)->numbers;
  memcpy(parameters, start, count * sizeof(double));
  nf_lua_call call;
  nf_lua_end(&call, nf_laplace_maximize(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), laplace,
                                        &search, parameters));
  return 1;
}

// Reads the queries and whether moments are wanted, at 4 and 5, and pushes a table for the results.
static nf_class_request new_request(lua_State *L, const nf_labeled *data) {
  const nf_array *queries = nf_lua_check_points(L, 4, data->covariance);
  const bool moments = lua_toboolean(L, 5);
  const size_t count = queries->rows, functions = data->functions;
  lua_newtable(L);
  return (nf_class_request){queries->numbers, count,
                            nf_lua_set_numbers(L, "probabilities", count, functions),
                            moments ? nf_lua_set_numbers(L, "mean", count, functions) : NULL,
                            moments ? nf_lua_set_numbers(L, "variance", count, functions) : NULL};
}

// laplace_predict(who, laplace, normals, queries, moments)
static int predict(lua_State *L) {
  const nf_laplace *laplace = nf_lua_check_handle(L, 2, &LAPLACE);
  const nf_array *normals = nf_lua_check_array(L, 3, NF_NUMBER);
  luaL_argcheck(L, normals->rows == laplace->data.functions && normals->columns % 16 == 0, 3,
                "wrong shape");
  const nf_class_request request = new_request(L, &laplace->data);
  nf_lua_call call;
  nf_lua_end(&call,
             nf_laplace_predict(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), laplace,
                                &(nf_normal_design){normals->columns, normals->numbers}, &request));
  return 1;
}

// average(who, labeled, draws, queries, moments)
static int average(lua_State *L) {
  lua_settop(L, 5);
  const nf_labeled data = nf_lua_check_labeled(L, 2);
  luaL_checktype(L, 3, LUA_TTABLE);
  const size_t count = (size_t)nf_lua_field_integer(L, 3, "count");
  const nf_latent_draws draws = {
      count, nf_lua_field_numbers(L, 3, "parameters", count * data.covariance->parameter_count),
      nf_lua_field_numbers(L, 3, "whitened", count * data.functions * data.sites.count),
      (uint64_t)nf_lua_field_integer(L, 3, "seed")};
  const nf_class_request request = new_request(L, &data);
  nf_lua_call call;
  nf_lua_end(&call, nf_latents_predict(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), &data,
                                       &draws, &request));
  return 1;
}

const luaL_Reg nf_lua_classify_functions[] = {
    {"laplace", new_laplace},       {"laplace_evaluate", evaluate},
    {"laplace_gradient", gradient}, {"laplace_maximize", maximize},
    {"laplace_predict", predict},   {"laplace_refine", refine},
    {"average", average},           {NULL, NULL}};
